#include "core/node_set.h"
#include "tests/core/saga.h"

static const char *find_on(struct saga *saga, uint64_t job, uint32_t node)
{
    const struct tq_node_set hosts = { .ranges = &(struct tq_node_range){ node, node + 1 },
                                       .range_count = 1 };
    return saga_play(
        saga, (struct tq_event){ TQ_EVENT_FOUND_RUNNING, .job = job, .submission.hosts = &hosts });
}

static void start_one_out_of_turn(const char *preset)
{
    struct saga saga = saga_begin("nodes: {n: {count: 2, cores: 2}}", preset);
    saga_submit(&saga, 1, SAGA_JOB(saga_task(1, 2, 100)));
    ASSERT_TOLD(saga_pass(&saga), "start 1.0.0");
    saga_submit(&saga, 2, SAGA_JOB(saga_task(1, 2, 100)));
    saga_submit(&saga, 3, SAGA_JOB(saga_task(1, 2, 100)));
    ASSERT_TOLD(find_on(&saga, 3, 0), "");
    ASSERT_TOLD(find_on(&saga, 3, 1), "start 3.0.0");
    ASSERT_TOLD(find_on(&saga, 3, 1), "");
    ASSERT_TOLD(saga_pass(&saga), "");

    /* Its next attempt has a plan by then, and the core is one that was restored. */
    saga_finish(&saga, 3, 0, 0, TQ_OUTCOME_PREEMPTED);
    ASSERT_TOLD(find_on(&saga, 2, 1), "start 2.0.0");
    ASSERT_TOLD(saga_pass(&saga), "");
    saga_rebuild(&saga);
    saga_finish(&saga, 1, 0, 0, TQ_OUTCOME_COMPLETED);
    ASSERT_TOLD(find_on(&saga, 3, 0), "start 3.0.0");
    ASSERT_TOLD(saga_pass(&saga), "");
    ASSERT_TOLD(find_on(&saga, 9, 0), "job 9 cannot be found running: it is not known");
    saga_end(&saga);
}

TEST(a_waiting_job_that_is_found_running_starts_on_its_hosts_or_not_at_all)
{
    static const char *const presets[] = { NULL, "conservative", "guaranteed" };
    for (size_t i = 0; i < TQ_COUNT_OF(presets); i++)
        start_one_out_of_turn(presets[i]);
}
