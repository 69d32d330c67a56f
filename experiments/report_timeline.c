#include "experiments/report_timeline.h"

#include <stdlib.h>

#define USUAL_STRIPS 128
/* With no more classes than this, no strip has nodes of two. */
#define MOST_CLASSES_APART 64
/* With no more than this, a small class gets enough strips to be seen and labelled. */
#define MOST_CLASSES_ENLARGED 12
#define LEAST_STRIPS_A_CLASS 7

struct tq_timeline_node {
    uint32_t node_class, strip;
    bool is_up;
};

static void set_up(struct tq_timeline *timeline, uint32_t number, int64_t time_ms, bool is_up)
{
    struct tq_timeline_node *node = &timeline->nodes[number];
    const struct tq_resources *capacity = &timeline->site->classes[node->node_class].capacity;
    int64_t sign = (int64_t)is_up - (int64_t)node->is_up;
    node->is_up = is_up;
    for (size_t resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        tq_levels_change(&timeline->levels, TQ_ROW_UP + resource, time_ms,
                         sign * capacity->of[resource]);
    tq_levels_change(&timeline->levels, TQ_ROW_STRIP + 2 * (size_t)node->strip + 1, time_ms,
                     sign * capacity->of[TQ_MILLICORES]);
}

static int64_t nodes_a_strip(const struct tq_timeline *timeline, uint32_t nodes_of_class)
{
    int64_t usual = tq_divide_up((int64_t)timeline->node_count, USUAL_STRIPS);
    if (timeline->site->class_count > MOST_CLASSES_ENLARGED)
        return usual;
    return tq_max(tq_min(usual, nodes_of_class / LEAST_STRIPS_A_CLASS), 1);
}

static bool make_strips(struct tq_timeline *timeline)
{
    const struct tq_site *site = timeline->site;
    int64_t room = 0;
    uint32_t number = 0;
    for (uint32_t c = 0; c < site->class_count; c++) {
        if (site->class_count <= MOST_CLASSES_APART)
            room = 0;
        for (uint32_t i = 0; i < site->classes[c].count; i++, number++, room--) {
            if (room == 0 && !TQ_PUSH(timeline->strips, (struct tq_strip){ number, number }))
                return false;
            room = room ? room : nodes_a_strip(timeline, site->classes[c].count);
            size_t strip = timeline->strips.count - 1;
            timeline->strips.items[strip].last = number;
            timeline->nodes[number] = (struct tq_timeline_node){ c, (uint32_t)strip, false };
        }
    }
    return true;
}

bool tq_timeline_init(struct tq_timeline *timeline, const struct tq_site *site, int64_t from_ms,
                      int64_t expected_ms)
{
    *timeline = (struct tq_timeline){ .site = site, .node_count = tq_site_node_count(site) };
    timeline->nodes = calloc(timeline->node_count + 1, sizeof *timeline->nodes);
    if (!timeline->nodes || !make_strips(timeline) ||
        !tq_levels_init(&timeline->levels, TQ_ROW_STRIP + 2 * timeline->strips.count, from_ms,
                        expected_ms))
        return false;
    uint32_t number = 0;
    for (const struct tq_node_class *c = site->classes; c < site->classes + site->class_count; c++)
        for (uint32_t i = 0; i < c->count; i++)
            set_up(timeline, number++, from_ms, i < c->count - c->elastic_count);
    return true;
}

void tq_report_timeline_free(struct tq_timeline *timeline)
{
    tq_levels_free(&timeline->levels);
    free(timeline->strips.items);
    free(timeline->nodes);
    free(timeline->node_changes.items);
}

static size_t size_band(int64_t millicores)
{
    size_t band = 0;
    for (int64_t most = TQ_MILLI; millicores > most && band + 1 < TQ_SIZE_BANDS; most *= 4)
        band++;
    return band;
}

/* The attempt takes its cores if `sign` is 1, and gives them up if it is -1. */
static void hold_cores(struct tq_timeline *timeline, const struct tq_attempt *attempt,
                       int64_t time_ms, int64_t sign)
{
    int64_t millicores = attempt->held.of[TQ_MILLICORES];
    if (timeline->node_count == 1)
        tq_levels_change(&timeline->levels, TQ_ROW_BAND + size_band(millicores), time_ms,
                         sign * millicores);
    for (size_t i = 0; i < attempt->run_count; i++) {
        const struct tq_run *run = &attempt->runs[i];
        size_t strip = timeline->nodes[run->node].strip;
        tq_levels_change(&timeline->levels, TQ_ROW_STRIP + 2 * strip, time_ms,
                         sign * run->held.of[TQ_MILLICORES]);
    }
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    if (attempt->start_ms != TQ_NO_TIME) {
        hold_cores(self, attempt, attempt->start_ms, 1);
        hold_cores(self, attempt, attempt->end_ms, -1);
    }
    return 0;
}

static int suspension_changed(void *self, const struct tq_attempt *attempt, int64_t time_ms,
                              bool is_suspended, struct tq_error *err)
{
    (void)err;
    hold_cores(self, attempt, time_ms, is_suspended ? -1 : 1);
    return 0;
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct tq_timeline *timeline = self;
    const struct tq_sample *last = &timeline->last_sample;
    if (sample->time_ms > timeline->levels.from_ms && last->waiting > timeline->most_waiting) {
        timeline->most_waiting = last->waiting;
        timeline->most_waiting_at_ms = tq_max(last->time_ms, timeline->levels.from_ms);
    }
    tq_levels_change(&timeline->levels, TQ_ROW_WAITING, sample->time_ms,
                     (int64_t)sample->waiting - (int64_t)last->waiting);
    for (size_t resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        tq_levels_change(&timeline->levels, TQ_ROW_HELD + resource, sample->time_ms,
                         sample->held.of[resource] - last->held.of[resource]);
    timeline->last_sample = *sample;
    return 0;
}

/* These are put by, so that a repair long after the last job does not stretch the charts. */
static int node_changed(void *self, const struct tq_node_change *change, struct tq_error *err)
{
    struct tq_timeline *timeline = self;
    return TQ_PUSH(timeline->node_changes, *change) ? 0 : tq_out_of_memory(err);
}

struct tq_observer tq_timeline_observer(struct tq_timeline *timeline)
{
    return (struct tq_observer){ .self = timeline,
                                 .attempt_ended = attempt_ended,
                                 .instant_ended = instant_ended,
                                 .node_changed = node_changed,
                                 .suspension_changed = suspension_changed };
}

void tq_timeline_finish(struct tq_timeline *timeline)
{
    for (size_t i = 0; i < timeline->node_changes.count; i++) {
        const struct tq_node_change *change = &timeline->node_changes.items[i];
        if (change->time_ms < timeline->levels.to_ms)
            set_up(timeline, change->node, change->time_ms,
                   change->power == TQ_POWER_ON && change->health != TQ_DOWN);
    }
}
