/* A driver and two policies written as the first release allowed: with initializers by position,
 * and knowing nothing of rules. They must keep working, so nothing here may be brought up to date.
 */
#include "core/search.h"
#include "core/state.h"
#include "tests/support/test.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static struct tq_verdict start_any(void *self, struct tq_job *job)
{
    struct tq_view *view = self;
    bool started = tq_view_place(view, job, NULL) &&
                   tq_view_start(view, job, &view->placer.runs, TQ_REASON_BACKFILLED);
    return (struct tq_verdict){ started, job->limit_ms, true };
}

static void pass(void *self, struct tq_view *view)
{
    (void)self;
    struct tq_job *first;
    while ((first = tq_queue_first(&view->queue)) && start_any(view, first).started) {
    }
    if (first && tq_queue_next(first))
        tq_search(view, &(struct tq_trial){ view, start_any, INT64_MAX, INT64_MAX }, false);
}

static int64_t emptiest_first(int64_t idle_millicores)
{
    return -idle_millicores;
}

TEST(a_program_written_against_the_first_release_works)
{
    static const struct tq_backfill greedy = { "greedy", { { 0 } }, false, NULL, NULL, pass };
    static const struct tq_placement emptiest = { "emptiest", NULL, emptiest_first, false };
    const struct tq_node_class node = { "n", 2, { { 4000 } }, NULL, NULL, 0, 0 };
    const struct tq_site site = { &node, 1 };
    const struct tq_policy policy = { &greedy, { 0 }, &emptiest, TQ_OVERRUN_KILL };
    struct tq_run run = { 0, 1, 3000, { { 3000 } }, 0 };
    struct tq_job_fact facts[] = {
        { 1, { { { 3000 } }, { { 0 } }, NULL, 1, false, false }, 0, 900, 0, true, 0, &run, 1 },
        { 2, { { { 4000 } }, { { 0 } }, NULL, 2, true, false }, 0, 900, 5, false, TQ_NO_TIME },
    };
    struct tq_error err;
    struct tq_sched *sched =
        tq_sched_restore(&site, &policy, &(struct tq_state){ 7, false, facts, 2 }, &err);
    REQUIRE(sched);
    struct tq_request request = { { { 1000 } }, { { 0 } }, NULL, 1, false, false };
    struct tq_decisions decisions;
    REQUIRE(tq_sched_step(sched, &(struct tq_event){ TQ_EVENT_SUBMIT, 8, 3, { &request, 50, 0 } },
                          &decisions, &err) == 0);
    REQUIRE(tq_sched_step(sched, &(struct tq_event){ TQ_EVENT_PASS, 8 }, &decisions, &err) == 0);
    REQUIRE(decisions.count == 1);
    CU_ASSERT(decisions.items[0].job == 3 && decisions.items[0].runs[0].node == 1);
    CU_ASSERT_EQUAL(decisions.items[0].deadline_ms, 58);
    tq_sched_destroy(sched);
}
