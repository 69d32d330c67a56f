#include "sim/loop.h"

#include <string.h>

#include "sim/happenings.h"
#include "sim/report.h"
#include "sim/steps.h"

static bool has_end_now(const struct tq_world *world)
{
    return tq_attempts_next_end_ms(&world->attempts) == world->now.time_ms;
}

/* Where many run, an attempt has left the cache by its end. So has its row, which observers read.
 * Unless this is inlined, the compiler drops it as having no effect. */
__attribute__((always_inline)) static inline void prefetch_next_end(const struct tq_world *world)
{
    const struct tq_attempts *attempts = &world->attempts;
    const struct tq_heap_item *next = attempts->ends.all.items;
    const struct tq_trace_job *job =
        &world->trace->jobs.items[attempts->slots.items[next->value].attempt.row];
    __builtin_prefetch(job);
    __builtin_prefetch(&job->recorded_outcome);
    /* One of these two follows it. */
    for (int i = 1; i <= 2; i++)
        for (size_t at = 0; at < offsetof(struct tq_slot, course) + 64; at += 64)
            __builtin_prefetch((const char *)&attempts->slots.items[next[i].value] + at);
}

static size_t take_end(struct tq_world *world)
{
    size_t slot = tq_ends_take(&world->attempts.ends);
    if (world->attempts.ends.is_heap)
        prefetch_next_end(world);
    if (TQ_SELDOM(!world->is_plain))
        tq_attempts_unschedule(&world->attempts, slot);
    return slot;
}

static int play_round(struct tq_world *world, bool has_ends)
{
    bool has_happenings = world->happening_ms == world->now.time_ms;
    for (; has_ends; has_ends = has_end_now(world))
        if (tq_step_end(world, take_end(world)) != 0)
            return -1;
    if (TQ_SELDOM(has_happenings) && tq_happen_to_nodes(world) != 0)
        return -1;
    while (world->submit_ms == world->now.time_ms)
        if (tq_submit_next(world) != 0)
            return -1;
    if (TQ_SELDOM(has_happenings) && tq_happen_to_jobs(world, false) != 0)
        return -1;
    /* Where nothing but a start can come of it, a pass needs a job that waits, or a wake to take
     * back, as when the last such job was withdrawn. */
    bool needs_pass = world->now.waiting > 0 || !world->is_plain || world->wake_ms != TQ_NEVER_MS;
    return needs_pass ? tq_step_pass(world) : 0;
}

/* Lists the attempts that end now. One that ends at its limit or its predicted time was expected
 * to, and goes at once. */
static int list_ending(struct tq_world *world)
{
    struct tq_attempts *attempts = &world->attempts;
    attempts->ending.count = 0;
    while (has_end_now(world)) {
        struct tq_heap_item end = *tq_ends_first(&attempts->ends);
        const struct tq_attempt *attempt = &attempts->slots.items[take_end(world)].attempt;
        int64_t ran_ms = attempt->end_ms - attempt->start_ms - attempt->suspended_ms;
        if (!TQ_PUSH(attempts->ending, end))
            return tq_out_of_memory(world->err);
        if ((ran_ms == attempt->limit_ms || ran_ms == attempt->planned_ms) &&
            tq_step_end(world, end.value) != 0)
            return -1;
    }
    return 0;
}

__attribute__((noinline)) static int play_round_per_event(struct tq_world *world)
{
    bool has_happenings = world->happening_ms == world->now.time_ms;
    bool is_quiet = !has_end_now(world) && world->submit_ms != world->now.time_ms;
    if (list_ending(world) != 0 || (has_happenings && tq_happen_to_nodes(world) != 0) ||
        ((has_happenings || is_quiet) && tq_step_pass(world) != 0))
        return -1;
    while (world->submit_ms == world->now.time_ms)
        if (tq_submit_next(world) != 0 || tq_step_pass(world) != 0)
            return -1;
    if (has_happenings && tq_happen_to_jobs(world, true) != 0)
        return -1;
    for (size_t i = 0; i < world->attempts.ending.count; i++) {
        struct tq_heap_item end = world->attempts.ending.items[i];
        bool is_under_way = world->attempts.slots.items[end.value].order == end.key.minor;
        if ((is_under_way && tq_step_end(world, end.value) != 0) || tq_step_pass(world) != 0)
            return -1;
    }
    return 0;
}

/* A job of zero length brings another round at its instant, as do a boot of no length and a
 * submission that an end has made due. `end_ms` is kept at the time of the next end. */
static int play_instant(struct tq_world *world, int64_t *end_ms)
{
    for (bool needs_round = true; needs_round;) {
        if ((TQ_SELDOM(world->config->passes == TQ_PASSES_PER_EVENT)
                 ? play_round_per_event(world)
                 : play_round(world, *end_ms == world->now.time_ms)) != 0)
            return -1;
        needs_round = false;
        if (TQ_SELDOM(!world->is_plain)) {
            if (tq_impasse_resolve(world) != 0)
                return -1;
            tq_happenings_look_ahead(world);
            needs_round = tq_min(world->happening_ms, world->submit_ms) == world->now.time_ms;
        }
        *end_ms = tq_attempts_next_end_ms(&world->attempts);
        needs_round |= *end_ms == world->now.time_ms;
    }
    return 0;
}

/* An instant with no submission and no end gives a sample only if it changes something. */
struct quiet_instant {
    struct tq_sample sample;
    int64_t start_count;
};

static int begin_quietly(struct tq_world *world, int64_t time_ms, struct quiet_instant *before)
{
    if (world->wake_ms <= world->now.time_ms)
        return tq_failure(world->err, "the core asked for a pass at a time that has passed");
    *before = (struct quiet_instant){ world->now, world->attempts.start_count };
    before->sample.time_ms = time_ms;
    return 0;
}

static bool has_changed(const struct tq_world *world, const struct quiet_instant *before)
{
    return world->attempts.start_count != before->start_count ||
           memcmp(&world->now, &before->sample, sizeof world->now) != 0;
}

int tq_play_until(struct tq_world *world, int64_t until_ms)
{
    struct quiet_instant before = { .start_count = 0 };
    for (int64_t end_ms = tq_attempts_next_end_ms(&world->attempts);;) {
        int64_t busy_ms = tq_min(world->submit_ms, end_ms);
        int64_t time_ms = tq_min(busy_ms, tq_min(world->wake_ms, world->happening_ms));
        if (time_ms >= until_ms)
            return 0;
        bool is_quiet = TQ_SELDOM(time_ms < busy_ms);
        if (is_quiet && begin_quietly(world, time_ms, &before) != 0)
            return -1;
        world->now.time_ms = time_ms;
        if (play_instant(world, &end_ms) != 0 ||
            ((!is_quiet || has_changed(world, &before)) && tq_report_instant(world) != 0))
            return -1;
    }
}
