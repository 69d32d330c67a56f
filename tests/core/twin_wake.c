/* When the next pass is wanted. */
#include "tests/core/twin_parts.h"

static int64_t for_prediction_ms(const struct twin *twin)
{
    int64_t first_ms = TQ_NEVER_MS;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (job->state == TWIN_RUNNING && job->traits.planned_ms < job->traits.limit_ms)
            first_ms = tq_min(first_ms, job->start_ms + job->traits.planned_ms);
    return first_ms;
}

static int64_t for_reservation_ms(const struct twin *twin)
{
    return tq_min(twin_reservation_end_ms(twin, twin->now_ms, false),
                  twin_reservation_end_ms(twin, twin->now_ms, true));
}

static int64_t next_multiple_ms(const struct twin *twin, bool matters, int64_t period_ms)
{
    return matters && period_ms ? (twin->now_ms / period_ms + 1) * period_ms : TQ_NEVER_MS;
}

static int64_t for_period_ms(const struct twin *twin)
{
    struct twin_amounts idle = twin_free_at(twin, twin->now_ms);
    int64_t idle_millicores = twin_sum(&idle, ~0U).of[TQ_MILLICORES];
    int queued = 0;
    bool any_is_small = false;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        if (twin_is_queued(job)) {
            queued++;
            any_is_small |= twin_vnode_millicores(job) <= idle_millicores;
        }
    }
    if (queued < 2 || !any_is_small)
        return TQ_NEVER_MS;
    return tq_min(next_multiple_ms(twin, twin_order_reads(twin) & TQ_READS_TIME,
                                   twin->rules->priority.period_ms),
                  next_multiple_ms(twin, twin->shares && !tq_shares_are_instant(twin->shares),
                                   twin->rules->fairshare.period_ms));
}

static int64_t for_core_time_ms(const struct twin *twin)
{
    int64_t first_ms = TQ_NEVER_MS;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        for (enum twin_level level = TWIN_OVER_SOFT; level <= TWIN_OVER_HARD; level++)
            if (twin_is_queued(job))
                first_ms = tq_min(first_ms, twin_core_time_falls_ms(twin, job, level));
    return first_ms;
}

/* An overrun is planned to end in a moment at every pass, so a promise for then wakes nobody. */
static int64_t for_promise_ms(const struct twin *twin)
{
    int64_t after_ms = twin->now_ms;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (job->state == TWIN_RUNNING && job->start_ms + job->traits.limit_ms <= twin->now_ms)
            after_ms = twin->now_ms + 1;
    int64_t first_ms = TQ_NEVER_MS;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (job->state == TWIN_BOOKED && job->start_ms > after_ms)
            first_ms = tq_min(first_ms, job->start_ms);
    return first_ms;
}

int64_t twin_wake_ms(struct twin *twin)
{
    /* In the order of their sights. */
    static int64_t (*const causes[])(const struct twin *) = { for_prediction_ms, for_reservation_ms,
                                                              for_period_ms, for_core_time_ms,
                                                              for_promise_ms };
    bool any_waits = false;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        any_waits |= twin_is_queued(job);
    int64_t first_ms = TQ_NEVER_MS;
    for (unsigned i = 0; i < TQ_COUNT_OF(causes) && twin->policy.rules && any_waits; i++) {
        int64_t wake_ms = causes[i](twin);
        if (twin_note(twin, TWIN_SAW_WAKE_FOR_PREDICTION + i, wake_ms < first_ms))
            first_ms = wake_ms;
    }
    return first_ms;
}
