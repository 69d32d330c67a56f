/* What is free when, worked out from every running and booked job each time. */
#include "tests/core/twin_parts.h"

static bool is_planned(const struct twin_job *job)
{
    return job->state == TWIN_RUNNING || job->state == TWIN_BOOKED;
}

static int64_t planned_end_ms(const struct twin *twin, const struct twin_job *job)
{
    int64_t end_ms = job->start_ms + job->traits.planned_ms;
    return job->state == TWIN_RUNNING ? tq_max(end_ms, twin->now_ms + 1) : end_ms;
}

/* Most of the twin's time would otherwise go on the nodes that a job is not on. */
static void take_from_its_nodes(struct twin_amounts *amounts, const struct twin_allocation *taken)
{
    for (int node = 0; node < TWIN_NODES; node++)
        if (taken->asked_millicores[node])
            for (int at = 0; at < TWIN_WIDTH; at++)
                amounts->on[node][at] -= taken->held.on[node][at];
}

struct twin_amounts twin_free_at(const struct twin *twin, int64_t time_ms)
{
    struct twin_amounts amounts = twin->capacity;
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (is_planned(job) && job->start_ms <= time_ms && time_ms < planned_end_ms(twin, job))
            take_from_its_nodes(&amounts, &job->allocation);
    return amounts;
}

static void cut_to_later_starts(const struct twin *twin, int64_t from_ms, int64_t until_ms,
                                struct twin_amounts *least)
{
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        if (!is_planned(job) || job->start_ms <= from_ms || job->start_ms >= until_ms)
            continue;
        struct twin_amounts then = twin_free_at(twin, job->start_ms);
        for (int node = 0; node < twin->node_count; node++)
            for (int at = 0; at < TWIN_WIDTH; at++)
                least->on[node][at] = tq_min(least->on[node][at], then.on[node][at]);
    }
}

struct twin_offer twin_offer_at(const struct twin *twin, const struct twin_job *job,
                                int64_t start_ms)
{
    struct twin_offer offer = { .job = job, .open = job->nodes };
    if (job->request.prefer)
        offer.preferred = twin_nodes_with(twin, job->request.prefer);
    twin_apply_reservations(twin, start_ms, false, &offer);
    offer.room = offer.idle = twin_free_at(twin, start_ms);
    cut_to_later_starts(twin, start_ms, start_ms + job->traits.planned_ms, &offer.room);
    return offer;
}

/* The first end after that time, of a job or a one-off reservation. */
static int64_t next_end_ms(const struct twin *twin, int64_t after_ms)
{
    int64_t next_ms = twin_reservation_end_ms(twin, after_ms, false);
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (is_planned(job) && planned_end_ms(twin, job) > after_ms)
            next_ms = tq_min(next_ms, planned_end_ms(twin, job));
    return next_ms;
}

/* Only an end can make room, so it tries now and then every end. While nothing else ends, a second
 * week of standing reservations offers no more than the first. */
int64_t twin_earliest_ms(const struct twin *twin, const struct twin_job *job)
{
    for (int64_t from_ms = twin->now_ms;; from_ms = next_end_ms(twin, from_ms)) {
        REQUIRE(from_ms != TQ_NEVER_MS);
        int64_t until_ms = tq_min(next_end_ms(twin, from_ms), from_ms + TWIN_WEEK_MS);
        for (int64_t time_ms = from_ms; time_ms < until_ms;
             time_ms = twin_reservation_end_ms(twin, time_ms, true)) {
            struct twin_offer offer = twin_offer_at(twin, job, time_ms);
            if (twin_fits(twin, &offer))
                return time_ms;
        }
    }
}

void twin_put(struct twin *twin, struct twin_job *job, int64_t start_ms)
{
    job->start_ms = start_ms;
    job->state = TWIN_BOOKED;
    if (start_ms > twin->now_ms)
        return;
    twin_count_passed_over(twin, job);
    job->started_over_soft_limit =
        twin_note(twin, TWIN_SAW_SECOND_ROUND_START, twin_level_of(twin, job) == TWIN_OVER_SOFT);
    job->state = TWIN_RUNNING;
    twin_bill(twin, job, TQ_TAKE);
    twin_decide(twin, TQ_DECISION_START, job);
}

static void note_preference(struct twin *twin, const struct twin_job *job, struct twin_offer offer)
{
    struct twin_allocation without;
    if (!offer.preferred)
        return;
    offer.preferred = 0;
    twin_note(twin, TWIN_SAW_PREFERENCE_DECIDE,
              twin_place(twin, &offer, NULL, &without) &&
                  memcmp(&without, &job->allocation, sizeof without) != 0);
}

static void note_reservations(struct twin *twin, struct twin_offer offer)
{
    if (offer.open == offer.job->nodes)
        return;
    offer.open = offer.job->nodes;
    if (!twin_fits(twin, &offer))
        return;
    twin_apply_reservations(twin, twin->now_ms, true, &offer);
    twin_note(twin, twin_fits(twin, &offer) ? TWIN_SAW_ONE_OFF_HOLD : TWIN_SAW_STANDING_HOLD, true);
}

bool twin_try_now(struct twin *twin, struct twin_job *job, const struct twin_offer *guard)
{
    struct twin_offer offer = twin_offer_at(twin, job, twin->now_ms);
    bool is_placed = twin_place(twin, &offer, guard, &job->allocation);
    if (!guard && is_placed)
        note_preference(twin, job, offer);
    else if (!guard)
        note_reservations(twin, offer);
    if (is_placed)
        twin_put(twin, job, twin->now_ms);
    return is_placed;
}

void twin_put_earliest(struct twin *twin, struct twin_job *job)
{
    if (twin_try_now(twin, job, NULL))
        return;
    int64_t start_ms = twin_earliest_ms(twin, job);
    struct twin_offer offer = twin_offer_at(twin, job, start_ms);
    REQUIRE(twin_place(twin, &offer, NULL, &job->allocation));
    twin_put(twin, job, start_ms);
}
