/* A pass: its two rounds, under each backfill policy. */
#include "tests/core/twin_parts.h"

/* What the first round leaves for the second. Bookings are in the jobs. */
struct round {
    struct twin_job *first; /* the first job that it left waiting, or NULL */
    int64_t reserved_ms;    /* for that job, under easy */
};

static bool is_policy(const struct twin *twin, const struct tq_backfill *backfill)
{
    return twin->policy.backfill == backfill;
}

static bool waits_at(struct twin *twin, const struct twin_job *job, enum twin_level level)
{
    return job->state == TWIN_WAITING && twin_level_of(twin, job) == level;
}

static struct twin_job *first_at(struct twin *twin, enum twin_level level)
{
    struct twin_job **job = twin->queue.jobs;
    while (*job && !waits_at(twin, *job, level))
        job++;
    return *job;
}

/* Returns the first job that does not fit, or NULL. */
static struct twin_job *start_in_order(struct twin *twin, enum twin_level level)
{
    struct twin_job *job;
    while ((job = first_at(twin, level)) && twin_try_now(twin, job, NULL))
        if (twin->shares && tq_shares_are_instant(twin->shares))
            twin_order_queue(twin, TWIN_SAW_OVERTAKING_IN_A_PASS);
    return job;
}

static tq_wide by_planned_time(const struct twin_job *job)
{
    return job->traits.planned_ms;
}

static tq_wide by_most_cores(const struct twin_job *job)
{
    return -twin_vnode_millicores(job);
}

static void put_in_backfill_order(struct twin *twin, struct twin_line *line)
{
    const struct twin_job *was_first = line->jobs[0];
    if (twin->rules->backfill_order == TQ_BACKFILL_SHORTEST)
        twin_sort(line, by_planned_time);
    if (twin->rules->backfill_order == TQ_BACKFILL_BEST_FIT)
        twin_sort(line, by_most_cores);
    twin_note(twin, TWIN_SAW_BACKFILL_REORDERED, line->jobs[0] != was_first);
}

static struct twin_line later_jobs(struct twin *twin, const struct round *round)
{
    struct twin_line line = { { 0 } };
    int64_t depth = twin->rules->backfill_depth;
    int64_t count = 0;
    for (struct twin_job **job = twin->queue.jobs; *job; job++)
        if (*job != round->first && twin_is_queued(*job) &&
            twin_level_of(twin, *job) == TWIN_WITHIN &&
            !twin_note(twin, TWIN_SAW_DEPTH_REACHED, depth && count == depth))
            line.jobs[count++] = *job;
    put_in_backfill_order(twin, &line);
    return line;
}

static bool try_later_job(struct twin *twin, const struct round *round, struct twin_job *job)
{
    if (!is_policy(twin, &tq_easy) || !round->first ||
        twin->now_ms + job->traits.planned_ms <= round->reserved_ms)
        return twin_try_now(twin, job, NULL);
    struct twin_offer guard = twin_offer_at(twin, round->first, round->reserved_ms);
    return twin_try_now(twin, job, &guard);
}

static bool is_due_a_booking(struct twin *twin, const struct twin_job *job)
{
    int64_t booked = 0;
    int64_t in_its_queue = 0;
    for (struct twin_job **other = twin->queue.jobs; *other; other++) {
        booked += (*other)->state == TWIN_BOOKED;
        in_its_queue += (*other)->state == TWIN_BOOKED && (*other)->who.queue == job->who.queue;
    }
    int64_t depth = twin->policy.backfill_settings[0];
    bool is_due = (is_policy(twin, &tq_conservative) && (depth == 0 || booked < depth)) ||
                  (is_policy(twin, &tq_easy_per_queue) && in_its_queue == 0);
    twin_note(twin, TWIN_SAW_SEVERAL_BOOKINGS, is_due && booked > 0);
    return is_due;
}

static void backfill(struct twin *twin, struct round *round)
{
    if (is_policy(twin, &tq_easy))
        round->reserved_ms = twin_earliest_ms(twin, round->first);
    else
        twin_put_earliest(twin, round->first);
    if (twin->rules->backfill_order != TQ_BACKFILL_BY_PRIORITY)
        for (struct twin_job **job = twin->queue.jobs; *job; job++)
            if (waits_at(twin, *job, TWIN_WITHIN) && is_due_a_booking(twin, *job))
                twin_put_earliest(twin, *job);
    struct twin_line later = later_jobs(twin, round);
    for (struct twin_job **job = later.jobs; *job; job++) {
        if (!waits_at(twin, *job, TWIN_WITHIN))
            continue;
        if (is_due_a_booking(twin, *job))
            twin_put_earliest(twin, *job);
        else
            try_later_job(twin, round, *job);
    }
}

static void first_round(struct twin *twin, struct round *round)
{
    if (is_policy(twin, &tq_guaranteed)) {
        twin_settle_promises(twin);
        return;
    }
    round->first = start_in_order(twin, TWIN_WITHIN);
    if (round->first && !is_policy(twin, &tq_fcfs))
        backfill(twin, round);
}

static void second_round(struct twin *twin, struct round *round)
{
    if (!is_policy(twin, &tq_fcfs)) {
        struct twin_line line = twin->queue;
        if (!is_policy(twin, &tq_guaranteed))
            put_in_backfill_order(twin, &line);
        for (struct twin_job **job = line.jobs; *job; job++)
            if (waits_at(twin, *job, TWIN_OVER_SOFT))
                try_later_job(twin, round, *job);
    } else if (!round->first) {
        start_in_order(twin, TWIN_OVER_SOFT);
    }
}

static bool has_reserved_for_held_job(struct twin *twin, const struct round *round)
{
    for (struct twin_job **job = twin->queue.jobs; *job; job++)
        if ((*job == round->first || (*job)->state == TWIN_BOOKED) &&
            twin_level_of(twin, *job) != TWIN_WITHIN)
            return true;
    return false;
}

/* Returns whether the pass must begin again. */
static bool play(struct twin *twin, struct round *round,
                 void (*which)(struct twin *, struct round *))
{
    int started = twin->decision_count;
    which(twin, round);
    return twin->decision_count > started &&
           (twin_next_to_admit(twin) || (round->first && has_reserved_for_held_job(twin, round)));
}

void twin_pass(struct twin *twin)
{
    for (bool again = true; again;) {
        for (struct twin_job *job; (job = twin_next_to_admit(twin));) {
            job->state = TWIN_WAITING;
            job->traits.eligible_ms = twin->now_ms;
        }
        twin_order_queue(twin, TWIN_SAW_OVERTAKING);
        struct round round = { 0 };
        again = play(twin, &round, first_round) || play(twin, &round, second_round);
        twin_note(twin, TWIN_SAW_PASS_BEGIN_AGAIN, again);
        for (struct twin_job **job = twin->queue.jobs; *job; job++)
            if ((*job)->state == TWIN_BOOKED && !is_policy(twin, &tq_guaranteed))
                (*job)->state = TWIN_WAITING;
    }
}
