/* How much waiting and idleness there was in each interval, exactly. */
#include <stdlib.h>

#include "experiments/causes_store.h"

struct tq_node_tally {
    const struct tq_resources *capacity;
    struct tq_resources *counted_in; /* `up` or `down`; NULL while it is not on */
};

static void count_node(struct tq_node_tally *node, int64_t sign)
{
    for (int r = 0; node->counted_in && r < TQ_RESOURCE_COUNT; r++)
        node->counted_in->of[r] += sign * node->capacity->of[r];
}

bool tq_totals_by_time_init(struct tq_totals_by_time *totals)
{
    const struct tq_summary *summary = totals->summary;
    const struct tq_site *site = &summary->config->site;
    totals->now_ms = totals->causes->all.from_ms;
    if (tq_replay_is_plain(summary->trace, summary->config)) {
        totals->up = tq_site_capacity(site);
        return true;
    }
    totals->courses = calloc(summary->trace->jobs.count, sizeof(struct tq_course *));
    struct tq_node_tally *node = totals->nodes = calloc(tq_site_node_count(site), sizeof *node);
    for (size_t c = 0; node && c < site->class_count; c++) {
        const struct tq_node_class *own = &site->classes[c];
        for (uint32_t i = 0; i < own->count; i++, node++) {
            *node = (struct tq_node_tally){ &own->capacity,
                                            i + own->elastic_count < own->count ? &totals->up : NULL };
            count_node(node, 1);
        }
    }
    return totals->courses && totals->nodes;
}

void tq_totals_by_time_free(struct tq_totals_by_time *totals)
{
    for (size_t row = 0; totals->courses && row < totals->summary->trace->jobs.count; row++)
        tq_course_destroy(totals->courses[row]);
    free(totals->courses);
    free(totals->nodes);
}

static void count_idle(struct tq_totals_by_time *totals, int64_t to_ms, bool is_busy)
{
    double length_ms = (double)(to_ms - totals->now_ms);
    for (int idler = 0; idler < TQ_IDLER_COUNT; idler++) {
        enum tq_resource resource = tq_idler_resource(idler);
        struct tq_idle_totals *idle = &totals->idle[totals->interval][idler];
        idle->held += (double)totals->held.of[resource] * length_ms;
        idle->down += (double)totals->down.of[resource] * length_ms;
        *(is_busy ? &idle->idle_while_busy : &idle->idle_otherwise) +=
            (double)(totals->up.of[resource] - totals->held.of[resource]) * length_ms;
    }
    totals->now_ms = to_ms;
}

static void advance(struct tq_totals_by_time *totals, int64_t time_ms)
{
    static const struct tq_stretch never = { TQ_NEVER_MS, TQ_NEVER_MS };
    const struct tq_causes *causes = totals->causes;
    const struct tq_causes_store *store = causes->store;
    while (totals->now_ms < tq_min(time_ms, causes->all.to_ms)) {
        const struct tq_stretch *busy =
            totals->next_busy < store->busy.count ? &store->busy.items[totals->next_busy] : &never;
        bool is_busy = totals->now_ms >= busy->from_ms;
        int64_t interval_end_ms = causes->intervals[totals->interval].to_ms;
        count_idle(totals,
                   tq_min(tq_min(time_ms, interval_end_ms), is_busy ? busy->to_ms : busy->from_ms),
                   is_busy);
        totals->next_busy += totals->now_ms == busy->to_ms;
        totals->interval += totals->now_ms == interval_end_ms;
    }
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct tq_totals_by_time *totals = self;
    advance(totals, sample->time_ms);
    totals->held = sample->held;
    return 0;
}

static int node_changed(void *self, const struct tq_node_change *change, struct tq_error *err)
{
    (void)err;
    struct tq_totals_by_time *totals = self;
    struct tq_node_tally *node = &totals->nodes[change->node];
    advance(totals, change->time_ms);
    count_node(node, -1);
    node->counted_in = change->power != TQ_POWER_ON ? NULL
                       : change->health == TQ_DOWN  ? &totals->down
                                                    : &totals->up;
    count_node(node, 1);
    return 0;
}

static void count_wait(struct tq_totals_by_time *totals, size_t row, int64_t from_ms, int64_t to_ms)
{
    const struct tq_causes *causes = totals->causes;
    if (row < totals->summary->warmup_jobs || to_ms <= from_ms)
        return;
    size_t kind = tq_cause_kind_of(totals->summary, row);
    int64_t first = (from_ms - causes->all.from_ms) * (int64_t)causes->interval_count /
                    (causes->all.to_ms - causes->all.from_ms);
    for (size_t i = (size_t)first; i < causes->interval_count && causes->intervals[i].from_ms < to_ms;
         i++)
        totals->wait_ms[i][kind] += (double)(tq_min(to_ms, causes->intervals[i].to_ms) -
                                             tq_max(from_ms, causes->intervals[i].from_ms));
}

static int plain_attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    if (attempt->start_ms != TQ_NO_TIME)
        count_wait(self, attempt->row, attempt->eligible_ms, attempt->start_ms);
    return 0;
}

/* NULL without memory. */
static struct tq_course *course_of(struct tq_totals_by_time *totals, size_t row)
{
    if (!totals->courses[row])
        totals->courses[row] = tq_course_create();
    return totals->courses[row];
}

/* It has run since it started or last resumed. False without memory. */
static bool end_stint(struct tq_course *course, const struct tq_attempt *attempt, int64_t time_ms)
{
    const struct tq_past *past = tq_course_find_past(course, attempt);
    int64_t from_ms = past ? tq_max(past->changed_ms, attempt->start_ms) : attempt->start_ms;
    return tq_course_add_work(course, (struct tq_stretch){ from_ms, time_ms });
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    if (attempt->start_ms == TQ_NO_TIME)
        return 0;
    struct tq_course *course = course_of(self, attempt->row);
    return course && end_stint(course, attempt, attempt->end_ms) ? 0 : tq_out_of_memory(err);
}

static int suspension_changed(void *self, const struct tq_attempt *attempt, int64_t time_ms,
                              bool is_suspended, struct tq_error *err)
{
    struct tq_course *course = course_of(self, attempt->row);
    struct tq_past *past = course ? tq_course_past(course, attempt) : NULL;
    if (!past || (is_suspended && !end_stint(course, attempt, time_ms)))
        return tq_out_of_memory(err);
    past->changed_ms = time_ms;
    return 0;
}

/* It waited whenever nothing of it ran. */
static int job_ended(void *self, const struct tq_job_end *end, struct tq_error *err)
{
    (void)err;
    struct tq_totals_by_time *totals = self;
    struct tq_course *course = totals->courses[end->row];
    int64_t from_ms = totals->summary->trace->jobs.items[end->row].submit_ms;
    for (size_t i = 0; course && i < course->stretches.count; i++) {
        count_wait(totals, end->row, from_ms, course->stretches.items[i].from_ms);
        from_ms = course->stretches.items[i].to_ms;
    }
    count_wait(totals, end->row, from_ms, end->end_ms);
    tq_course_destroy(course);
    totals->courses[end->row] = NULL;
    return 0;
}

struct tq_observer tq_totals_by_time_observer(struct tq_totals_by_time *totals)
{
    return (struct tq_observer){ .self = totals,
                                 .attempt_ended =
                                     totals->courses ? attempt_ended : plain_attempt_ended,
                                 .instant_ended = instant_ended,
                                 .job_ended = job_ended,
                                 .node_changed = node_changed,
                                 .suspension_changed = suspension_changed };
}
