/* The first round of `guaranteed`. A promise is a booking that outlasts the pass. */
#include "tests/core/twin_parts.h"

/* Takes back the promise of a job that is over a limit. */
static bool loses_promise(struct twin *twin, struct twin_job *job, bool *any_lost)
{
    if (twin_level_of(twin, job) == TWIN_WITHIN)
        return false;
    job->state = TWIN_WAITING;
    twin->left_since_pass = *any_lost = true;
    return twin_note(twin, TWIN_SAW_PROMISE_LOST, true);
}

static bool promise_holds(const struct twin *twin, const struct twin_job *job)
{
    struct twin_amounts left = twin_offer_at(twin, job, job->start_ms).room;
    twin_subtract(&left, &job->allocation.held);
    for (int node = 0; node < TWIN_NODES; node++)
        for (int at = 0; at < TWIN_WIDTH; at++)
            if (left.on[node][at] < 0)
                return false;
    return job->start_ms >= twin->now_ms;
}

static tq_wide by_start(const struct twin_job *job)
{
    return job->start_ms;
}

/* Starts the jobs that are due, and moves those whose place an overrun has taken. */
static void keep(struct twin *twin, bool *any_lost)
{
    struct twin_line promised = { { 0 } };
    struct twin_job **end = promised.jobs;
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        if (job->state == TWIN_BOOKED) {
            job->state = TWIN_WAITING;
            *end++ = job;
        }
    }
    twin_sort(&promised, by_start);
    for (struct twin_job **job = promised.jobs; *job; job++) {
        bool is_broken = twin_note(twin, TWIN_SAW_PROMISE_BROKEN, !promise_holds(twin, *job));
        if ((is_broken || (*job)->start_ms == twin->now_ms) && loses_promise(twin, *job, any_lost))
            continue;
        if (is_broken)
            twin_put_earliest(twin, *job);
        else
            twin_put(twin, *job, (*job)->start_ms);
    }
}

static void compress(struct twin *twin, bool *any_lost)
{
    for (struct twin_job **job = twin->queue.jobs; *job; job++) {
        if ((*job)->state != TWIN_BOOKED || loses_promise(twin, *job, any_lost))
            continue;
        (*job)->state = TWIN_WAITING;
        int64_t start_ms = twin_earliest_ms(twin, *job);
        REQUIRE(start_ms <= (*job)->start_ms);
        if (start_ms < (*job)->start_ms)
            twin_put_earliest(twin, *job);
        else
            twin_put(twin, *job, start_ms);
    }
}

void twin_settle_promises(struct twin *twin)
{
    for (bool any_lost = true; any_lost;) {
        any_lost = false;
        keep(twin, &any_lost);
        if (twin->left_since_pass)
            compress(twin, &any_lost);
        for (struct twin_job **job = twin->queue.jobs; *job; job++)
            if ((*job)->state == TWIN_WAITING && twin_level_of(twin, *job) == TWIN_WITHIN)
                twin_put_earliest(twin, *job);
        for (struct twin_job **job = twin->queue.jobs; *job; job++)
            if ((*job)->state == TWIN_BOOKED)
                loses_promise(twin, *job, &any_lost);
    }
}
