#include "sim/loop.h"

#include <string.h>

#include "sim/happenings.h"
#include "sim/report.h"
#include "sim/steps.h"

static int64_t next_submit_ms(const struct tq_world *world)
{
    return tq_all_are_submitted(world) ? TQ_NEVER_MS
                                       : world->trace->jobs.items[world->now.submitted].submit_ms;
}

static bool has_end_now(const struct tq_world *world)
{
    return tq_attempts_next_end_ms(&world->attempts) == world->now.time_ms;
}

static size_t take_end(struct tq_world *world)
{
    size_t slot = tq_heap_pop(&world->attempts.ends);
    if (!world->is_plain)
        tq_attempts_unschedule(&world->attempts, slot);
    return slot;
}

static int play_round(struct tq_world *world)
{
    bool has_happenings = world->happening_ms == world->now.time_ms;
    while (has_end_now(world))
        if (tq_step_end(world, take_end(world)) != 0)
            return -1;
    if (has_happenings && tq_happen_to_nodes(world) != 0)
        return -1;
    while (next_submit_ms(world) == world->now.time_ms)
        if (tq_submit_next(world) != 0)
            return -1;
    if (has_happenings && tq_happen_to_jobs(world, false) != 0)
        return -1;
    return tq_step_pass(world);
}

/* Lists the attempts that end now. One that ends at its limit or its predicted time was expected
 * to, and goes at once. */
static int list_ending(struct tq_world *world)
{
    struct tq_attempts *attempts = &world->attempts;
    attempts->ending.count = 0;
    while (has_end_now(world)) {
        struct tq_heap_item end = attempts->ends.items[0];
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

static int play_round_per_event(struct tq_world *world)
{
    bool has_happenings = world->happening_ms == world->now.time_ms;
    if (list_ending(world) != 0 ||
        (has_happenings && (tq_happen_to_nodes(world) != 0 || tq_step_pass(world) != 0)))
        return -1;
    while (next_submit_ms(world) == world->now.time_ms)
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

static int play_events(struct tq_world *world)
{
    return world->config->passes == TQ_PASSES_PER_EVENT ? play_round_per_event(world)
                                                        : play_round(world);
}

/* A job of zero length brings another round at its instant, as a boot of no length does. */
static bool needs_round(const struct tq_world *world)
{
    return has_end_now(world) || world->happening_ms == world->now.time_ms;
}

/* Follows each round of a replay that is not plain. */
static int look_ahead(struct tq_world *world)
{
    int status = tq_impasse_resolve(world);
    tq_happenings_look_ahead(world);
    return status;
}

/* The first round may be the pass that the core asked for, alone. */
static int play_instant(struct tq_world *world, bool has_events)
{
    do {
        if ((has_events ? play_events(world) : tq_step_pass(world)) != 0 ||
            (!world->is_plain && look_ahead(world) != 0))
            return -1;
        has_events = true;
    } while (needs_round(world));
    return 0;
}

/* An instant with no submission and no end gives a sample only if it changes something. */
static bool needs_sample(const struct tq_world *world, const struct tq_sample *before,
                         int64_t earlier_starts)
{
    return world->attempts.start_count != earlier_starts ||
           memcmp(before, &world->now, sizeof *before) != 0;
}

static int play_quiet_instant(struct tq_world *world)
{
    if (world->wake_ms <= world->now.time_ms)
        return tq_failure(world->err, "the core asked for a pass at a time that has passed");
    world->now.time_ms = tq_min(world->wake_ms, world->happening_ms);
    struct tq_sample before = world->now;
    int64_t earlier_starts = world->attempts.start_count;
    if (play_instant(world, world->happening_ms == world->now.time_ms) != 0)
        return -1;
    return needs_sample(world, &before, earlier_starts) ? tq_report_instant(world) : 0;
}

static int play_busy_instant(struct tq_world *world, int64_t time_ms)
{
    world->now.time_ms = time_ms;
    return play_instant(world, true) != 0 ? -1 : tq_report_instant(world);
}

int tq_play_until(struct tq_world *world, int64_t until_ms)
{
    for (;;) {
        int64_t busy_ms = tq_min(next_submit_ms(world), tq_attempts_next_end_ms(&world->attempts));
        int64_t quiet_ms = tq_min(world->wake_ms, world->happening_ms);
        if (tq_min(busy_ms, quiet_ms) >= until_ms)
            return 0;
        if ((quiet_ms < busy_ms ? play_quiet_instant(world) : play_busy_instant(world, busy_ms)))
            return -1;
    }
}
