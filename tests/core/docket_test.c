/* Queues deeper than the twin can play. A core that wants each booking in its job's record makes
 * them without a docket, and so stands in for the twin. */
#include "core/core.h"
#include "policies/registry.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define CORES 256

struct pair {
    struct dice dice;
    struct tq_sched *docketed, *plain;
    int64_t now_ms;
    uint64_t submitted, running[CORES];
    size_t running_count, backfilled;
};

static struct tq_decisions step_both(struct pair *pair, struct tq_event event)
{
    struct tq_decisions got;
    struct tq_decisions expected;
    struct tq_error err;
    event.time_ms = pair->now_ms;
    REQUIRE(tq_sched_step(pair->docketed, &event, &got, &err) == 0);
    REQUIRE(tq_sched_step(pair->plain, &event, &expected, &err) == 0);
    REQUIRE(got.count == expected.count);
    for (size_t i = 0; i < got.count; i++)
        REQUIRE(got.items[i].job == expected.items[i].job &&
                got.items[i].reason == expected.items[i].reason);
    return got;
}

/* Most are wide, so that the few that could start lie far apart. */
static void submit_burst(struct pair *pair, int64_t memory_mib)
{
    struct dice *dice = &pair->dice;
    struct tq_request request = { .vnodes = 1 };
    int64_t cores = one_in(dice, 200) ? roll(dice, 1, 40) : roll(dice, 90, CORES - 40);
    request.each.of[TQ_MILLICORES] = 1000 * cores;
    request.each.of[TQ_MEMORY_MIB] = memory_mib;
    struct tq_submission submission = { .request = &request, .limit_ms = roll(dice, 100, 3000) };
    for (int64_t count = one_in(dice, 5) ? roll(dice, 2, 6) : 1; count > 0; count--)
        step_both(pair, (struct tq_event){ TQ_EVENT_SUBMIT, 0, pair->submitted++,
                                           .submission = submission });
}

static void play_instant(struct pair *pair)
{
    pair->now_ms += roll(&pair->dice, 1, 20);
    if (pair->running_count > 0 && !one_in(&pair->dice, 4)) {
        uint64_t *job = &pair->running[roll(&pair->dice, 0, (int64_t)pair->running_count - 1)];
        step_both(pair, (struct tq_event){ .kind = TQ_EVENT_END, .job = *job });
        *job = pair->running[--pair->running_count];
    }
    struct tq_decisions starts = step_both(pair, (struct tq_event){ .kind = TQ_EVENT_PASS });
    for (size_t i = 0; i < starts.count; i++) {
        pair->running[pair->running_count++] = starts.items[i].job;
        pair->backfilled += starts.items[i].reason == TQ_REASON_BACKFILLED;
    }
}

TEST(a_docket_changes_no_decision_in_a_deep_queue)
{
    struct tq_node_class pool = { .name = "pool",
                                  .count = 1,
                                  .capacity = { { INT64_C(1000) * CORES, 100 } } };
    struct tq_site site = { &pool, 1 };
    struct tq_policy policy = { &tq_conservative, .placement = &tq_best_fit,
                                .overrun = TQ_OVERRUN_ALLOW };
    struct tq_error err;
    struct pair pair = { .dice = { 1 } };
    REQUIRE(pair.docketed = tq_sched_create(&site, &policy, &err));
    REQUIRE(pair.plain = tq_sched_create(&site, &policy, &err));
    pair.plain->view.wants_bookings = true;
    for (int burst = 0; burst < 1500; burst++)
        submit_burst(&pair, 0);
    /* Late on, jobs ask for memory, and the docket gives way. */
    for (int instant = 0; instant < 80; instant++) {
        for (int burst = 0; burst < 10; burst++)
            submit_burst(&pair, instant < 60 ? 0 : 60);
        play_instant(&pair);
    }
    CU_ASSERT(pair.backfilled > 10);
    tq_sched_destroy(pair.docketed);
    tq_sched_destroy(pair.plain);
}
