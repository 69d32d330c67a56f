/* Asks a replay what holds one job at some times. */
#include <stdlib.h>
#include <string.h>

#include "analysis/instance.h"
#include "experiments/explain_inquest.h"

struct prober {
    struct tq_inquest *inquest;
    struct tq_holders holders;
    size_t next_wait;
    int64_t stop_ms;
    bool has_stopped;
};

static bool waits_whole(struct prober *prober, int64_t time_ms)
{
    const tq_stretches *waits = &prober->inquest->waits;
    while (prober->next_wait < waits->count && waits->items[prober->next_wait].to_ms <= time_ms)
        prober->next_wait++;
    return prober->next_wait < waits->count && waits->items[prober->next_wait].from_ms <= time_ms;
}

/* The result may be `buffer`. */
static const char *task_of(const struct tq_trace *trace, const struct tq_why *why,
                           char buffer[TQ_NUMBER_TEXT_SIZE])
{
    const struct tq_job_structure *structure =
        tq_trace_structure(trace, &trace->jobs.items[why->job]);
    if (!structure || structure->spec.task_count == 1 || why->task >= structure->spec.task_count ||
        why->cause == TQ_CAUSE_DEPENDENCY || why->cause == TQ_CAUSE_HOLD)
        return "";
    return tq_task_title(&structure->spec, why->task, buffer);
}

static bool name_restraint(struct tq_timeline *timeline, const struct tq_why *why,
                           struct tq_probe *probe)
{
    const struct tq_trace *trace = timeline->rerun->trace;
    char buffer[TQ_NUMBER_TEXT_SIZE];
    probe->restraint.cause = why->cause;
    probe->restraint.text = tq_timeline_keep(timeline, tq_common_hold(why).text);
    probe->restraint.task = tq_timeline_keep(timeline, task_of(trace, why, buffer));
    probe->full_text =
        tq_timeline_keep(timeline, tq_waiter_hold(trace, &(struct tq_waiter){ .why = *why }).text);
    return probe->restraint.text && probe->restraint.task && probe->full_text;
}

static bool name_obstacles(struct prober *prober, const struct tq_waiting *waiting,
                           const struct tq_why *why, struct tq_probe *probe)
{
    if (tq_why_names_job(why, TQ_CAUSE_PRIORITY) || tq_why_names_job(why, TQ_CAUSE_DEPENDENCY)) {
        probe->role = why->cause == TQ_CAUSE_PRIORITY ? TQ_OBSTACLE_AHEAD : TQ_OBSTACLE_AWAITED;
        probe->obstacles[0].job = why->job_ahead;
        probe->obstacle_count = why->job_ahead != why->job;
        return true;
    }
    if (!tq_find_holders(waiting, why, &prober->holders))
        return false;
    probe->resource = prober->holders.resource;
    for (size_t i = 0; i < prober->holders.list.count; i++) {
        struct tq_holder holder = prober->holders.list.items[i];
        if (holder.job != why->job && probe->obstacle_count++ < TQ_HOLDERS_KEPT)
            probe->obstacles[probe->obstacle_count - 1] = holder;
    }
    return true;
}

/* A job with several tasks that wait goes by the first in the queue. */
static bool fill_probe(struct prober *prober, const struct tq_waiting *waiting,
                       struct tq_probe *probe)
{
    struct tq_timeline *timeline = prober->inquest->timeline;
    probe->restraint.is_running = !waits_whole(prober, probe->time_ms);
    for (size_t at = 0; at < waiting->count; at++) {
        const struct tq_why *why = &waiting->jobs[at];
        if (why->job != timeline->row)
            continue;
        if (why->cause <= TQ_CAUSE_NONE && why->eligible_ms != TQ_NO_TIME)
            probe->place = at + 1;
        return name_restraint(timeline, why, probe) && name_obstacles(prober, waiting, why, probe);
    }
    struct tq_why unexplained = { .job = timeline->row, .cause = TQ_CAUSE_NONE };
    return probe->restraint.is_running || name_restraint(timeline, &unexplained, probe);
}

static int answer(void *self, const struct tq_state *state, const struct tq_waiting *waiting,
                  struct tq_error *err)
{
    struct prober *prober = self;
    struct tq_probe probe = { .time_ms = state->now_ms, .restraint.task = NULL };
    if (!fill_probe(prober, waiting, &probe) || !TQ_PUSH(prober->inquest->probes, probe))
        return tq_out_of_memory(err);
    prober->has_stopped = state->now_ms == prober->stop_ms;
    return prober->has_stopped ? tq_failure(err, "the rest of the replay is not needed") : 0;
}

static int earliest_first(const void *a, const void *b)
{
    const struct tq_probe *x = a, *y = b;
    return (x->time_ms > y->time_ms) - (x->time_ms < y->time_ms);
}

int tq_inquest_probe(struct tq_inquest *inquest, const tq_times *times,
                     const struct tq_observer *observer, struct tq_error *err)
{
    struct prober prober = { .inquest = inquest,
                             .stop_ms = observer ? TQ_NO_TIME : times->items[times->count - 1] };
    struct tq_replay replay = { .trace = inquest->timeline->rerun->trace,
                                .config = inquest->timeline->rerun->config,
                                .observers = observer,
                                .observer_count = observer != NULL,
                                .inquiry = { times->items, times->count, &prober, answer } };
    int status = tq_simulate(&replay, err);
    free(prober.holders.list.items);
    if (inquest->probes.count > 0)
        qsort(inquest->probes.items, inquest->probes.count, sizeof(struct tq_probe),
              earliest_first);
    return prober.has_stopped ? 0 : status;
}
