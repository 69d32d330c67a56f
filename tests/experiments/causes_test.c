/* Each cause of waiting and of idleness, in a case whose answer is plain. */
#include "experiments/causes.h"

#include "analysis/score.h"
#include "config/yaml_read.h"
#include "tests/support/test.h"
#include "workloads/read.h"

#define FOUR_CORES "nodes: {a: {count: 1, cores: 4, memory: 8G}}\n"
#define TWO_NODES "nodes: {a: {count: 2, cores: 4, memory: 8G}}\n"
#define GPU_NODES(count) "nodes: {g: {count: " #count ", cores: 8, memory: 8G, gpus: 4}}\n"
#define HEADER "job,submit,runtime,nodes,cores,memory,gpus,user,after,sweep\n"

/* Samples may miss the edge of a stretch by a little. */
#define ASSERT_HOURS(actual, expected) CU_ASSERT(fabs((actual) - (expected)) < 0.02)
#define ASSERT_EXACT(actual, expected) CU_ASSERT(fabs((actual) - (expected)) < 1e-9)

static void assert_sums(const struct tq_causes *causes)
{
    double waited = 0, idle = 0, by_kind = 0, by_time = 0, idle_by_time = 0;
    for (int i = 0; i < TQ_WAIT_SOURCE_COUNT; i++)
        waited += causes->all.wait.by[i];
    for (int i = 0; i < TQ_IDLE_CAUSE_COUNT; i++)
        idle += causes->all.cores.by[i];
    for (size_t i = 0; i < causes->kind_count; i++)
        by_kind += causes->kinds[i].wait.job_hours;
    for (size_t i = 0; i < causes->interval_count; i++) {
        by_time += causes->intervals[i].wait.job_hours;
        idle_by_time += causes->intervals[i].cores.idle_hours;
    }
    ASSERT_EXACT(waited, causes->all.wait.job_hours);
    ASSERT_EXACT(by_kind, waited);
    ASSERT_EXACT(by_time, waited);
    ASSERT_EXACT(idle, causes->all.cores.idle_hours);
    ASSERT_EXACT(idle_by_time, idle);
}

/* The names of its kinds do not outlast the call. */
static struct tq_causes find_after(int64_t warmup_ms, const char *site, const char *jobs)
{
    struct tq_error err;
    struct tq_arena arena = { 0 };
    const struct tq_value *tree = tq_yaml_read_text(&arena, "site", site, &err);
    REQUIRE(tree);
    struct tq_config *config =
        tq_config_load(&(struct tq_config_sources){ .trees = &tree, .tree_count = 1 }, &err);
    struct tq_trace *trace = tq_trace_read("jobs", &(struct tq_read_options){ .text = jobs }, &err);
    REQUIRE(config && trace);
    struct tq_score_options options = { .warmup_ms = warmup_ms, .by[TQ_BY_KIND] = true };
    struct tq_score *score = tq_score_create(trace, config, &options, &err);
    struct tq_causes *causes = tq_causes_create(&err);
    REQUIRE(score && causes);
    struct tq_observer observers[] = { tq_score_observer(score), tq_causes_observer(causes) };
    struct tq_replay replay = {
        .trace = trace, .config = config, .observers = observers, .observer_count = 2
    };
    REQUIRE(tq_simulate(&replay, &err) == 0);
    const struct tq_summary *summary = tq_score_finish(score, &err);
    causes->most_samples = 200;
    REQUIRE(summary && tq_causes_finish(causes, summary, &err) == 0);
    assert_sums(causes);
    struct tq_causes found = *causes;
    tq_causes_destroy(causes);
    tq_score_destroy(score);
    tq_trace_destroy(trace);
    tq_config_destroy(config);
    tq_arena_free(&arena);
    return found;
}

static struct tq_cause_period find(const char *site, const char *jobs)
{
    return find_after(0, site, jobs).all;
}

TEST(with_nobody_waiting_there_is_no_demand_and_no_sample)
{
    struct tq_causes causes = find_after(0, FOUR_CORES, HEADER "1,0,1h,1,1,,,,,\n");
    CU_ASSERT_EQUAL(causes.sample_count, 0);
    ASSERT_EXACT(causes.all.cores.held_hours, 1);
    ASSERT_EXACT(causes.all.cores.by[TQ_IDLE_NO_DEMAND], 3);
    ASSERT_EXACT(causes.all.wait.job_hours, 0);
}

TEST(pieces_on_two_nodes_are_fragmentation)
{
    struct tq_cause_period all = find(TWO_NODES, HEADER "1,0,1h,2,3,,,,,\n2,0,0,1,2,,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_FRAGMENTATION], 2);
    ASSERT_EXACT(all.wait.by[TQ_WAIT_RESOURCES], 1);
}

TEST(pieces_that_would_not_do_together_are_draining)
{
    struct tq_cause_period all = find(TWO_NODES, HEADER "1,0,1h,2,3,,,,,\n2,0,0,1,4,,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_DRAINING], 2);
}

TEST(an_exclusive_job_finds_shared_nodes_fragmented)
{
    struct tq_cause_period all =
        find(TWO_NODES, "job,submit,runtime,nodes,cores,exclusive\n1,0,1h,2,1,no\n2,0,0,1,1,yes\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_FRAGMENTATION], 3);
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_DEMAND], 3);
}

TEST(only_what_is_asked_for_lacks_memory)
{
    struct tq_cause_period all = find(FOUR_CORES, HEADER "1,0,1h,1,1,8G,,,,\n2,0,0,1,2,1G,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_MEMORY], 2);
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_DEMAND], 1);
}

TEST(gpus_lack_cores_or_memory_and_cores_lack_gpus)
{
    struct tq_cause_period all = find(GPU_NODES(1), HEADER "1,0,1h,1,8,,,,,\n2,0,0,1,1,,3,,,\n");
    ASSERT_EXACT(all.gpus.by[TQ_IDLE_NO_CORES], 3);
    ASSERT_EXACT(all.gpus.by[TQ_IDLE_NO_DEMAND], 1);
    all = find(GPU_NODES(1), HEADER "1,0,1h,1,1,8G,,,,\n2,0,0,1,1,1G,4,,,\n");
    ASSERT_EXACT(all.gpus.by[TQ_IDLE_NO_MEMORY], 4);
    all = find(GPU_NODES(1), HEADER "1,0,1h,1,1,,4,,,\n2,0,0,1,5,,1,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_GPUS], 5);
    ASSERT_EXACT(all.gpus.idle_hours, 0);
}

TEST(gpus_on_two_nodes_are_fragmentation)
{
    struct tq_cause_period all = find(GPU_NODES(2), HEADER "1,0,1h,2,1,,2,,,\n2,0,0,1,1,,4,,,\n");
    ASSERT_EXACT(all.gpus.by[TQ_IDLE_FRAGMENTATION], 4);
}

TEST(a_node_is_drained_for_a_wide_job_that_another_waits_behind)
{
    struct tq_causes causes =
        find_after(0, TWO_NODES, HEADER "1,0,1h,1,4,,,,,\n2,0,0,2,4,,,,,\n3,0,2h,1,4,,,,,\n");
    ASSERT_HOURS(causes.all.cores.by[TQ_IDLE_DRAINING], 4);
    ASSERT_HOURS(causes.all.cores.by[TQ_IDLE_NO_DEMAND], 8);
    REQUIRE(causes.kind_count == 2 && causes.kinds[0].jobs == 2);
    ASSERT_EXACT(causes.kinds[0].wait.by[TQ_WAIT_PRIORITY], 1);
    ASSERT_EXACT(causes.kinds[1].wait.by[TQ_WAIT_RESOURCES], 1);
    ASSERT_EXACT(causes.intervals[0].wait.job_hours, 2 * 0.03);
    ASSERT_EXACT(causes.intervals[99].wait.job_hours, 0);
}

TEST(a_reservation_keeps_a_job_off_idle_nodes)
{
    struct tq_cause_period all =
        find(FOUR_CORES "reservations: [{name: r, start: 30m, duration: 30m}]",
             HEADER "1,0,1h,1,4,,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_RESERVATION], 4);
    ASSERT_EXACT(all.wait.by[TQ_WAIT_RESERVATIONS], 1);
}

TEST(a_limit_idles_only_what_its_jobs_ask_for)
{
    struct tq_cause_period all = find(FOUR_CORES "policy: {limits: [{per: user, max_jobs: 1}]}",
                                      HEADER "1,0,1h,1,1,,,u,,\n2,0,0,1,2,,,u,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_LIMITS], 2);
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_DEMAND], 1);
    ASSERT_EXACT(all.wait.by[TQ_WAIT_LIMITS], 1);
}

TEST(a_queue_makes_no_demand_on_nodes_that_it_may_not_use)
{
    struct tq_cause_period all = find(TWO_NODES "queues: {q: {default: true, nodes: a1}}",
                                      HEADER "1,0,1h,1,4,,,,,\n2,0,0,1,4,,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_DEMAND], 4);
}

TEST(a_dependent_job_waits_and_makes_no_demand)
{
    struct tq_cause_period all = find(FOUR_CORES, HEADER "1,0,1h,1,1,,,,,\n2,0,0,1,1,,,,1,\n");
    ASSERT_EXACT(all.wait.by[TQ_WAIT_DEPENDENCIES], 1);
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_DEMAND], 3);
}

TEST(nodes_that_are_down_or_drained_and_those_that_wait_for_them)
{
    struct tq_cause_period all =
        find(TWO_NODES "events: [{at: 0, down: a2, duration: 1h}]", HEADER "1,0,1h,2,4,,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NODES_DOWN], 8);
    ASSERT_EXACT(all.wait.by[TQ_WAIT_NODES_DOWN], 1);
    all = find(TWO_NODES "events: [{at: 0, drain: a2}]", HEADER "1,0,1h,1,3,,,,,\n");
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NODES_DOWN], 4);
    ASSERT_EXACT(all.cores.by[TQ_IDLE_NO_DEMAND], 1);
}

TEST(a_sweep_that_runs_does_not_wait_but_still_makes_demand)
{
    struct tq_cause_period all = find(FOUR_CORES, HEADER "1,0,1h,1,1,8G,,,,1-3\n");
    ASSERT_EXACT(all.wait.job_hours, 0);
    ASSERT_HOURS(all.cores.by[TQ_IDLE_NO_MEMORY], 2 + 1);
}

TEST(a_suspended_job_waits)
{
    struct tq_cause_period all =
        find(FOUR_CORES "policy: {preemption: [{mode: suspend}]}",
             "job,submit,runtime,cores,priority\n1,0,2h,4,0\n2,3600,1h,4,9\n");
    ASSERT_EXACT(all.wait.by[TQ_WAIT_PREEMPTION], 1);
    ASSERT_EXACT(all.cores.idle_hours, 0);
}

TEST(the_warm_up_is_left_out)
{
    struct tq_causes causes = find_after(
        TQ_HOUR_MS, FOUR_CORES, HEADER "1,0,2h,1,4,,,,,\n2,0,1h,1,4,,,,,\n3,3600,1h,1,2,,,,,\n");
    ASSERT_EXACT(causes.all.wait.job_hours, 2);
    ASSERT_EXACT(causes.all.cores.held_hours, 4 + 4 + 2);
}
