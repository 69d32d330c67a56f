/* Limits, judged by counting over every job each time. */
#include "tests/core/twin_parts.h"

static bool applies(const struct tq_limit *limit, const struct tq_identity *who)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (limit->only.of[c].count && !tq_audience_entry(&limit->only, c, who))
            return false;
    return !tq_audience_has(&limit->except, who);
}

/* A listed account stands for those below it. */
static const char *counted_as(const struct tq_limit *limit, enum tq_credential credential,
                              const struct tq_identity *who)
{
    const char *listed = tq_audience_entry(&limit->only, credential, who);
    return listed ? listed : who->names.of[credential];
}

static bool count_together(const struct tq_limit *limit, const struct tq_identity *a,
                           const struct tq_identity *b)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (limit->per >> c & 1 && strcmp(counted_as(limit, c, a), counted_as(limit, c, b)) != 0)
            return false;
    return applies(limit, a) && applies(limit, b);
}

void twin_join_groups(const struct twin *twin, struct twin_job *job)
{
    for (size_t i = 0; i < twin->rules->limit_count; i++)
        for (const struct twin_job *other = twin->jobs; other <= job && !job->group[i]; other++)
            if (count_together(&twin->rules->limits[i], &job->who, &other->who))
                job->group[i] = other;
}

/* Core time comes in thousandths, so that it is exact. At a later time it is what it would be, had
 * it gone on falling as it does now. */
static tq_wide counts_for(const struct twin *twin, const struct twin_job *job,
                          enum tq_measure measure, int64_t time_ms)
{
    const struct tq_traits *traits = &job->traits;
    int64_t left_ms = traits->limit_ms;
    if (job->state == TWIN_RUNNING)
        left_ms = job->start_ms + left_ms > twin->now_ms ? job->start_ms + left_ms - time_ms : 0;
    switch (measure) {
    case TQ_MEASURE_JOBS:
        return 1;
    case TQ_MEASURE_NODES:
        return traits->nodes;
    case TQ_MEASURE_MILLICORES:
        return traits->asked.of[TQ_MILLICORES];
    case TQ_MEASURE_MEMORY_MIB:
        return traits->asked.of[TQ_MEMORY_MIB];
    case TQ_MEASURE_MILLIGPUS:
        return traits->asked.of[TQ_MILLIGPUS];
    default:
        return (tq_wide)traits->asked.of[TQ_MILLICORES] * left_ms;
    }
}

static bool exceeds(tq_wide amount, enum tq_measure measure, int64_t bound)
{
    return bound != TQ_NO_BOUND &&
           amount > (tq_wide)bound * (measure == TQ_MEASURE_CORE_MS ? 1000 : 1);
}

/* Whether the job and the running jobs of its group would together be over the bound. */
static bool is_over(const struct twin *twin, const struct twin_job *job, size_t limit,
                    enum tq_measure measure, int64_t bound, int64_t time_ms)
{
    if (!job->group[limit] || bound == TQ_NO_BOUND)
        return false;
    tq_wide amount = counts_for(twin, job, measure, time_ms);
    for (const struct twin_job *other = twin->jobs; other < twin->jobs + twin->job_count; other++)
        if (other->state == TWIN_RUNNING && other->group[limit] == job->group[limit])
            amount += counts_for(twin, other, measure, time_ms);
    return exceeds(amount, measure, bound);
}

enum twin_level twin_level_of(struct twin *twin, const struct twin_job *job)
{
    enum twin_level level = TWIN_WITHIN;
    for (size_t i = 0; i < twin->rules->limit_count; i++) {
        const struct tq_limit *limit = &twin->rules->limits[i];
        for (enum tq_measure m = 0; m < TQ_MEASURE_COUNT; m++) {
            if (twin_note(twin, TWIN_SAW_OVER_MEASURE + m,
                          is_over(twin, job, i, m, limit->hard[m], twin->now_ms)))
                return TWIN_OVER_HARD;
            if (is_over(twin, job, i, m, limit->soft[m], twin->now_ms))
                level = TWIN_OVER_SOFT;
        }
    }
    return level;
}

bool twin_is_alone_over_limit(const struct twin *twin, const struct twin_job *job)
{
    for (size_t i = 0; i < twin->rules->limit_count; i++)
        for (enum tq_measure m = 0; m < TQ_MEASURE_COUNT && job->group[i]; m++)
            if (exceeds(counts_for(twin, job, m, twin->now_ms), m, twin->rules->limits[i].hard[m]))
                return true;
    return false;
}

static bool is_unfinished(const struct twin_job *job)
{
    return job->state != TWIN_GONE;
}

static bool is_full(const struct twin *twin, const struct twin_job *job, size_t limit, int64_t most,
                    bool (*counts)(const struct twin_job *))
{
    int64_t count = 0;
    for (const struct twin_job *other = twin->jobs; other < twin->jobs + twin->job_count; other++)
        count += counts(other) && other->group[limit] == job->group[limit];
    return job->group[limit] && count >= most;
}

bool twin_is_one_too_many(const struct twin *twin, const struct twin_job *job)
{
    for (size_t i = 0; i < twin->rules->limit_count; i++)
        if (is_full(twin, job, i, twin->rules->limits[i].most_submitted, is_unfinished))
            return true;
    return false;
}

bool twin_has_waiting_limit(const struct twin *twin, const struct twin_job *job)
{
    for (size_t i = 0; i < twin->rules->limit_count; i++)
        if (job->group[i] && twin->rules->limits[i].most_waiting != TQ_NO_BOUND)
            return true;
    return false;
}

static bool has_room_in_queue(const struct twin *twin, const struct twin_job *job)
{
    for (size_t i = 0; i < twin->rules->limit_count; i++)
        if (is_full(twin, job, i, twin->rules->limits[i].most_waiting, twin_is_queued))
            return false;
    return true;
}

struct twin_job *twin_next_to_admit(struct twin *twin)
{
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (job->state == TWIN_KEPT_OUT &&
            !twin_note(twin, TWIN_SAW_KEPT_OUT, !has_room_in_queue(twin, job)))
            return job;
    return NULL;
}

/* Whether the job would then be over any limit on core time, at that level. */
static bool lacks_core_time(const struct twin *twin, const struct twin_job *job,
                            enum twin_level level, int64_t time_ms)
{
    const enum tq_measure measure = TQ_MEASURE_CORE_MS;
    for (size_t i = 0; i < twin->rules->limit_count; i++) {
        const struct tq_limit *limit = &twin->rules->limits[i];
        int64_t bound = level == TWIN_OVER_HARD
                            ? limit->hard[measure]
                            : tq_min(limit->soft[measure], limit->hard[measure]);
        if (is_over(twin, job, i, measure, bound, time_ms) ||
            (job->group[i] && exceeds(counts_for(twin, job, measure, time_ms), measure, bound)))
            return true;
    }
    return false;
}

/* Core time only falls, so it bisects the seconds. */
int64_t twin_core_time_falls_ms(const struct twin *twin, const struct twin_job *job,
                                enum twin_level level)
{
    int64_t over_s = twin->now_ms / 1000;
    int64_t within_s = 2 * TQ_UNLIMITED_MS / 1000;
    if (!lacks_core_time(twin, job, level, twin->now_ms) ||
        lacks_core_time(twin, job, level, within_s * 1000))
        return TQ_NEVER_MS;
    while (within_s - over_s > 1) {
        int64_t middle_s = (over_s + within_s) / 2;
        if (lacks_core_time(twin, job, level, middle_s * 1000))
            over_s = middle_s;
        else
            within_s = middle_s;
    }
    return within_s * 1000;
}
