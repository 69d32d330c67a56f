/* The weighted sum, in Slurm's normalised form or Maui's raw one. A term that grows with the wait
 * has its slope rounded up, so that a tie with whole points goes to the longer wait. */
#include <stdlib.h>

#include "core/directory.h"
#include "policies/line.h"
#include "policies/registry.h"

/* So that the sum of all terms is within TQ_MAX_PRIORITY. */
#define MOST_OF_A_TERM (TQ_MAX_PRIORITY / 16)

struct fraction {
    tq_wide part, whole;
};

struct term {
    enum tq_term kind;
    int64_t weight;
    tq_wide most;        /* points */
    tq_wide exact_below; /* a smaller part can be weighted without overflow */
};

struct weighted {
    const struct tq_priority_settings *settings;
    /* Those with a weight, group after group and then those of no group. */
    struct term terms[TQ_TERM_COUNT];
    size_t term_count, group_ends[TQ_TERM_GROUP_COUNT];
    tq_wide age_slope;
    int64_t age_climb_ms;
    struct tq_resources capacity;
    int64_t node_count, longest_ms;
    int64_t highest[TQ_CREDENTIAL_COUNT], lowest[TQ_CREDENTIAL_COUNT]; /* priorities, or else 0 */
    tq_wide least_fairshare, most_fairshare; /* the points that any factor could give */
    bool can_cap_fairshare;
};

static unsigned reads(const struct tq_rules *rules)
{
    const struct tq_weight *terms = rules->priority.terms;
    return (terms[TQ_TERM_AGE].weight || terms[TQ_TERM_XFACTOR].weight ? TQ_READS_TIME : 0U) |
           (terms[TQ_TERM_FAIRSHARE].weight ? TQ_READS_FAIRSHARE : 0U) |
           (terms[TQ_TERM_BYPASS].weight ? TQ_READS_PASSED_OVER : 0U);
}

static tq_wide least_of(tq_wide a, tq_wide b)
{
    return a < b ? a : b;
}

static tq_wide weigh(const struct term *term, struct fraction value)
{
    if (value.whole <= 0)
        return 0;
    if (value.part >= term->exact_below) {
        double points =
            (double)value.part / (double)value.whole * (double)(term->weight * TQ_POINT);
        return points < (double)term->most ? (tq_wide)points : term->most;
    }
    tq_wide points = value.part * term->weight * TQ_POINT;
    return least_of(value.whole == 1 ? points : points / value.whole, term->most);
}

static tq_wide slope_of(int64_t weight, struct fraction each_ms)
{
    return (each_ms.part * weight * TQ_POINT + each_ms.whole - 1) / each_ms.whole;
}

static void add_term(struct weighted *sum, enum tq_term kind)
{
    struct tq_weight given = sum->settings->terms[kind];
    if (given.weight == 0)
        return;
    bool is_normalised = !sum->settings->is_raw && kind < TQ_TERM_FAIRSHARE;
    struct term term = { kind, given.weight,
                         is_normalised ? given.weight * TQ_POINT : MOST_OF_A_TERM,
                         ((tq_wide)1 << 78) / given.weight };
    if (given.millicap)
        term.most = weigh(&term, (struct fraction){ given.millicap, TQ_MILLI });
    sum->terms[sum->term_count++] = term;
    if (kind == TQ_TERM_AGE) {
        int64_t unit_ms = is_normalised ? tq_max(sum->settings->max_age_ms, 1) : TQ_MINUTE_MS;
        sum->age_slope = slope_of(term.weight, (struct fraction){ 1, unit_ms });
        sum->age_climb_ms = tq_line_climb_ms(sum->age_slope, term.most);
    } else if (kind == TQ_TERM_FAIRSHARE) {
        sum->can_cap_fairshare = term.most < sum->most_fairshare;
    }
}

static void note_priority(struct weighted *sum, enum tq_credential credential, int32_t priority)
{
    sum->highest[credential] = tq_max(sum->highest[credential], priority);
    sum->lowest[credential] = tq_min(sum->lowest[credential], priority);
}

static void survey(struct weighted *sum, const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++) {
        const struct tq_service *queue = &rules->queues[i].service;
        note_priority(sum, TQ_QUEUE, queue->priority);
        if (queue->bounds.most_limit_ms < TQ_UNLIMITED_MS)
            sum->longest_ms = tq_max(sum->longest_ms, queue->bounds.most_limit_ms);
    }
    if (sum->longest_ms == 0)
        sum->longest_ms = rules->priority.max_age_ms;
    for (size_t i = 0; i < rules->qos_count; i++)
        note_priority(sum, TQ_QOS, rules->qos[i].priority);
    for (size_t i = 0; i < rules->user_count; i++)
        note_priority(sum, TQ_USER, rules->users[i].priority);
    for (size_t i = 0; i < rules->account_count; i++) {
        const struct tq_account *account = &rules->accounts[i];
        note_priority(sum, TQ_ACCOUNT, account->priority);
        for (size_t m = 0; m < account->member_count; m++)
            if (account->members[m].has_priority)
                note_priority(sum, TQ_USER, account->members[m].priority);
    }
}

static void *create(const struct tq_rules *rules, const struct tq_site *site)
{
    static const enum tq_term last_of_group[] = { TQ_TERM_BYPASS, TQ_TERM_TIME, TQ_TERM_ACCOUNT };
    struct weighted *sum = calloc(1, sizeof *sum);
    if (!sum)
        return NULL;
    sum->settings = &rules->priority;
    sum->capacity = tq_site_capacity(site);
    sum->node_count = (int64_t)tq_site_node_count(site);
    survey(sum, rules);
    const struct tq_fairshare *algorithm = rules->fairshare.algorithm;
    sum->most_fairshare = rules->priority.terms[TQ_TERM_FAIRSHARE].weight * TQ_POINT;
    if (algorithm && algorithm->reach) {
        sum->most_fairshare *= (int64_t)algorithm->reach(&rules->fairshare) + 1;
        sum->least_fairshare = -sum->most_fairshare;
    }
    size_t group = 0;
    for (enum tq_term kind = 0; kind < TQ_TERM_COUNT; kind++) {
        add_term(sum, kind);
        if (group < TQ_TERM_GROUP_COUNT && kind == last_of_group[group])
            sum->group_ends[group++] = sum->term_count;
    }
    return sum;
}

/* Maui's processor equivalents. */
static struct fraction raw_size(const struct weighted *sum, const struct tq_traits *job)
{
    const int64_t *asked = job->asked.of;
    const int64_t *all = sum->capacity.of;
    int largest = TQ_MILLICORES;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (all[r] && (tq_wide)asked[r] * all[largest] > (tq_wide)asked[largest] * all[r])
            largest = r;
    return (struct fraction){ (tq_wide)asked[largest] * all[TQ_MILLICORES],
                              (tq_wide)all[largest] * TQ_MILLI };
}

static struct fraction normalised_size(const struct weighted *sum, const struct tq_traits *job)
{
    tq_wide millicores = sum->capacity.of[TQ_MILLICORES];
    tq_wide whole = 2 * millicores * sum->node_count;
    tq_wide part = least_of(
        job->nodes * millicores + (tq_wide)job->asked.of[TQ_MILLICORES] * sum->node_count, whole);
    return (struct fraction){ sum->settings->favours_small ? whole - part : part, whole };
}

static struct fraction amount_of(const struct weighted *sum, const struct tq_traits *job,
                                 enum tq_resource resource, int64_t unit)
{
    return (struct fraction){ job->asked.of[resource],
                              sum->settings->is_raw ? unit : job->queue_capacity->of[resource] };
}

/* A negative priority is normalised to no less than -1. */
static struct fraction priority_of(const struct weighted *sum, enum tq_credential credential,
                                   const struct tq_identity *who)
{
    int32_t priority = tq_identity_priority(who, credential);
    int64_t largest = tq_max(sum->highest[credential], priority < 0 ? -sum->lowest[credential] : 0);
    return (struct fraction){ priority, sum->settings->is_raw ? 1 : largest };
}

/* Of a term that the wait does not change. */
static struct fraction value_of(const struct weighted *sum, enum tq_term kind,
                                const struct tq_traits *job)
{
    const struct tq_identity *who = job->who;
    bool is_raw = sum->settings->is_raw;
    switch (kind) {
    case TQ_TERM_BYPASS:
        return (struct fraction){ job->passed_over, is_raw ? 1 : sum->settings->max_bypass };
    case TQ_TERM_SIZE:
        return is_raw ? raw_size(sum, job) : normalised_size(sum, job);
    case TQ_TERM_NODES:
        return (struct fraction){ job->nodes, is_raw ? 1 : sum->node_count };
    case TQ_TERM_CORES:
        return amount_of(sum, job, TQ_MILLICORES, TQ_MILLI);
    case TQ_TERM_MEMORY:
        return amount_of(sum, job, TQ_MEMORY_MIB, 1);
    case TQ_TERM_GPUS:
        return amount_of(sum, job, TQ_MILLIGPUS, TQ_MILLI);
    case TQ_TERM_TIME:
        return (struct fraction){ job->limit_ms, is_raw ? TQ_SECOND_MS : sum->longest_ms };
    case TQ_TERM_QUEUE:
        return priority_of(sum, TQ_QUEUE, who);
    case TQ_TERM_QOS:
        return priority_of(sum, TQ_QOS, who);
    case TQ_TERM_USER:
        return priority_of(sum, TQ_USER, who);
    case TQ_TERM_ACCOUNT:
        return priority_of(sum, TQ_ACCOUNT, who);
    default:
        return (struct fraction){ job->priority, 1 };
    }
}

/* Rises from `start` once the job is eligible, and has the term's most after `climb_ms`. */
static struct tq_line ramp(const struct term *term, tq_wide start, tq_wide slope, int64_t climb_ms,
                           int64_t eligible_ms, int64_t time_ms)
{
    if (time_ms < eligible_ms)
        return (struct tq_line){ start, 0, eligible_ms };
    if (time_ms - eligible_ms >= climb_ms)
        return tq_line_flat(term->most);
    return (struct tq_line){ start + slope * (time_ms - eligible_ms), slope,
                             tq_line_later_ms(eligible_ms, climb_ms) };
}

static struct tq_line xfactor_line(const struct weighted *sum, const struct term *term,
                                   const struct tq_traits *job, int64_t time_ms)
{
    const struct tq_priority_settings *settings = sum->settings;
    tq_wide whole = (tq_wide)tq_max(tq_max(job->limit_ms, settings->xfactor_least_limit_ms), 1) *
                    (settings->is_raw ? TQ_MILLI : tq_max(settings->max_millixfactor, 1));
    tq_wide start = weigh(term, (struct fraction){ (tq_wide)job->limit_ms * TQ_MILLI, whole });
    if (start == term->most)
        return tq_line_flat(start);
    tq_wide slope = slope_of(term->weight, (struct fraction){ TQ_MILLI, whole });
    return ramp(term, start, slope, tq_line_climb_ms(slope, term->most - start), job->eligible_ms,
                time_ms);
}

static struct tq_line line_of(const struct weighted *sum, const struct term *term,
                              const struct tq_traits *job, int64_t time_ms)
{
    if (term->kind == TQ_TERM_AGE)
        return ramp(term, 0, sum->age_slope, sum->age_climb_ms, job->eligible_ms, time_ms);
    if (term->kind == TQ_TERM_XFACTOR)
        return xfactor_line(sum, term, job, time_ms);
    if (term->kind == TQ_TERM_FAIRSHARE)
        return tq_line_flat(least_of(job->fairshare * term->weight, term->most));
    return tq_line_flat(weigh(term, value_of(sum, term->kind, job)));
}

static double as_points(tq_wide points)
{
    return (double)points / (double)TQ_POINT;
}

static void add_terms(const struct weighted *sum, size_t first, size_t end,
                      const struct tq_traits *job, int64_t time_ms, struct tq_line *total,
                      struct tq_terms *terms)
{
    for (const struct term *term = sum->terms + first; term < sum->terms + end; term++) {
        struct tq_line line = line_of(sum, term, job, time_ms);
        tq_line_add(total, line);
        if (terms)
            terms->items[terms->count++] =
                (struct tq_term_value){ tq_term_name(term->kind),
                                        as_points(line.points) / (double)term->weight,
                                        as_points(line.points) };
    }
}

static void note_bound(struct tq_terms *terms, const char *name, tq_wide before, tq_wide after)
{
    if (terms && before != after)
        terms->items[terms->count++] =
            (struct tq_term_value){ name, as_points(after), as_points(after - before) };
}

static struct tq_line sum_of_terms(const struct weighted *sum, const struct tq_traits *job,
                                   int64_t time_ms, struct tq_terms *terms)
{
    static const char *const cap_names[] = { "service_cap", "resources_cap", "credentials_cap" };
    struct tq_line total = tq_line_flat(0);
    size_t first = 0;
    for (size_t group = 0; group < TQ_TERM_GROUP_COUNT; group++) {
        if (!sum->settings->group_caps[group])
            continue;
        size_t start = group ? sum->group_ends[group - 1] : 0;
        struct tq_line capped = tq_line_flat(0);
        add_terms(sum, first, start, job, time_ms, &total, terms);
        first = sum->group_ends[group];
        add_terms(sum, start, first, job, time_ms, &capped, terms);
        tq_wide uncapped = capped.points;
        tq_line_cap(&capped, time_ms, sum->settings->group_caps[group] * TQ_POINT);
        note_bound(terms, cap_names[group], uncapped, capped.points);
        tq_line_add(&total, capped);
    }
    add_terms(sum, first, sum->term_count, job, time_ms, &total, terms);
    return total;
}

/* Whether no factor could bring the job to a cap or a bound. If so, ends `line` when one could. */
static bool is_clear_of_bounds(const struct weighted *sum, tq_wide fairshare_points,
                               int64_t time_ms, struct tq_line *line)
{
    const struct tq_priority_settings *settings = sum->settings;
    tq_wide others = line->points - fairshare_points;
    tq_wide headroom = settings->most * TQ_POINT - (others + sum->most_fairshare);
    if (sum->can_cap_fairshare || (settings->has_most && headroom <= 0) ||
        (settings->has_least && others + sum->least_fairshare < settings->least * TQ_POINT))
        return false;
    if (settings->has_most)
        tq_line_end_at_gain(line, time_ms, headroom);
    return true;
}

static void apply_bounds(const struct tq_priority_settings *settings, int64_t time_ms,
                         struct tq_line *line, struct tq_terms *terms)
{
    tq_wide unbounded = line->points;
    if (settings->has_least)
        tq_line_lift(line, time_ms, settings->least * TQ_POINT);
    if (settings->has_most)
        tq_line_cap(line, time_ms, settings->most * TQ_POINT);
    note_bound(terms, line->points > unbounded ? "least" : "most", unbounded, line->points);
}

static int stand(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    (void)err;
    const struct weighted *sum = self;
    int64_t weight = sum->settings->terms[TQ_TERM_FAIRSHARE].weight;
    struct tq_line line = sum_of_terms(sum, job, time_ms, terms);
    bool is_clear = is_clear_of_bounds(sum, job->fairshare * weight, time_ms, &line);
    if (!is_clear)
        apply_bounds(sum->settings, time_ms, &line, terms);
    /* A line too steep for the core is given a millisecond at a time. */
    if (line.slope > TQ_MAX_SLOPE)
        line = (struct tq_line){ line.points, 0, time_ms + 1 };
    *standing = (struct tq_standing){ line.points, line.slope, line.until_ms,
                                      is_clear || weight == 0, weight };
    if (terms)
        terms->total = as_points(line.points);
    return 0;
}

const struct tq_order tq_weighted = {
    .name = "weighted",
    .reads = reads,
    .create = create,
    .destroy = free,
    .stand = stand,
};
