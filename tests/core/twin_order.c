/* The order of the queue. It asks for every priority anew, and ignores all that a standing says of
 * other times and other factors. */
#include "core/spots.h"
#include "tests/core/twin_parts.h"

unsigned twin_order_reads(const struct twin *twin)
{
    return twin->order->reads ? twin->order->reads(twin->rules) : 0;
}

void twin_order_init(struct twin *twin)
{
    const struct tq_rules *rules = twin->rules;
    twin->order = rules->priority.order ? rules->priority.order : &tq_rank;
    twin->order_self = rules->priority.script;
    if (twin->order->create) {
        twin->order_self = twin->order->create(rules, twin->site);
        REQUIRE(twin->order_self);
    }
    if (rules->fairshare.algorithm && twin_order_reads(twin) & TQ_READS_FAIRSHARE) {
        twin->shares = tq_shares_create(rules, twin->site);
        REQUIRE(twin->shares);
    }
}

void twin_order_free(struct twin *twin)
{
    if (twin->order->destroy)
        twin->order->destroy(twin->order_self);
    tq_shares_destroy(twin->shares);
}

void twin_join_shares(struct twin *twin, struct twin_job *job)
{
    if (twin->shares)
        job->holder = tq_shares_add_holder(twin->shares, &job->who, twin->now_ms);
    REQUIRE(job->holder != TQ_NO_NAME);
}

void twin_bill(struct twin *twin, const struct twin_job *job, enum tq_direction direction)
{
    struct tq_resources held = twin_sum(&job->allocation.held, ~0U);
    if (twin->shares)
        tq_shares_change(twin->shares, job->holder, &held, direction, twin->now_ms);
}

void twin_sort(struct twin_line *line, tq_wide (*key)(const struct twin_job *))
{
    for (int count = 0; line->jobs[count]; count++) {
        struct twin_job *job = line->jobs[count];
        int at = count;
        for (; at > 0 && key(line->jobs[at - 1]) > key(job); at--)
            line->jobs[at] = line->jobs[at - 1];
        line->jobs[at] = job;
    }
}

static tq_wide by_lot(const struct twin_job *job)
{
    return job->lot;
}

static tq_wide by_priority(const struct twin_job *job)
{
    return -job->priority;
}

static tq_wide by_tier(const struct twin_job *job)
{
    return job->who.queue ? -job->who.queue->tier : 0;
}

static tq_wide priority_of(const struct twin *twin, struct twin_job *job)
{
    int64_t period_ms = tq_max(twin->rules->priority.period_ms, 1);
    struct tq_standing standing = { .until_ms = TQ_NEVER_MS };
    struct tq_error err;
    if (twin->shares) {
        tq_shares_update(twin->shares, twin->now_ms);
        job->traits.fairshare = tq_shares_factor(twin->shares, job->holder);
    }
    if (twin->order->stand(twin->order_self, &job->traits, twin->now_ms / period_ms * period_ms,
                           &standing, NULL, &err) != 0)
        test_abandon(__FILE__, __LINE__, "the order failed");
    return standing.priority;
}

/* Whether two jobs that are in both lines have changed places. */
static bool has_changed(const struct twin *twin, const struct twin_line *before)
{
    int place_before[TWIN_JOBS] = { 0 };
    for (int at = 0; before->jobs[at]; at++)
        place_before[before->jobs[at] - twin->jobs] = at + 1;
    int last = 0;
    for (struct twin_job *const *job = twin->queue.jobs; *job; job++) {
        int place = place_before[*job - twin->jobs];
        if (place && place < last)
            return true;
        last = place ? place : last;
    }
    return false;
}

void twin_order_queue(struct twin *twin, enum twin_sight if_changed)
{
    struct twin_line before = twin->queue;
    struct twin_job **end = twin->queue.jobs;
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        if (twin_is_queued(job)) {
            job->priority = priority_of(twin, job);
            job->lot = tq_draw_lot(twin->rules->tie_seed, (uint64_t)(job - twin->jobs),
                                   job->traits.submit_ms);
            *end++ = job;
        }
    }
    *end = NULL;
    if (twin->rules->has_tie_seed)
        twin_sort(&twin->queue, by_lot);
    twin_sort(&twin->queue, by_priority);
    const struct twin_job *highest = twin->queue.jobs[0];
    twin_sort(&twin->queue, by_tier);
    twin_note(twin, TWIN_SAW_TIER_DECIDE, twin->queue.jobs[0] != highest);
    twin_note(twin, if_changed, has_changed(twin, &before));
}

void twin_count_passed_over(struct twin *twin, const struct twin_job *starting)
{
    if (!(twin_order_reads(twin) & TQ_READS_PASSED_OVER))
        return;
    for (struct twin_job **job = twin->queue.jobs; *job != starting; job++)
        if (twin_note(twin, TWIN_SAW_PASSING_OVER,
                      twin_is_queued(*job) && twin_level_of(twin, *job) == TWIN_WITHIN))
            (*job)->traits.passed_over++;
}
