/* What a live driver does and a simulator does not: it is late, its attempts end as they like, and
 * it never stops. */
#include "core/state.h"
#include "tests/core/saga.h"

/* NOLINTNEXTLINE(*-reserved-identifier): the sanitizer's, for which GCC has no header */
size_t __sanitizer_get_current_allocated_bytes(void);

TEST(an_attempt_may_end_in_ways_that_nobody_asked_for)
{
    struct saga saga = saga_begin("nodes: {n: {cores: 1}}", NULL);
    for (uint64_t job = 1; job <= 4; job++)
        saga_submit(&saga, job, SAGA_JOB(saga_task(1, 1, 100)));
    saga_pass(&saga);
    ASSERT_TOLD(saga_finish(&saga, 1, 0, 0, TQ_OUTCOME_NODE_FAILED), "");
    ASSERT_TOLD(saga_pass(&saga), "start 1.0.0");
    ASSERT_TOLD(saga_finish(&saga, 1, 0, 0, TQ_OUTCOME_CANCELLED), "finish 1 cancelled");
    saga_pass(&saga);
    ASSERT_TOLD(saga_play(&saga, (struct tq_event){ TQ_EVENT_REQUEUE, .job = 2 }), "stop 2.0.0");
    saga.now_ms += TQ_DAY_MS;
    ASSERT_TOLD(saga_pass(&saga), "");
    ASSERT_TOLD(saga_finish(&saga, 2, 0, 0, TQ_OUTCOME_COMPLETED), "finish 2 completed");
    saga_pass(&saga);
    ASSERT_TOLD(saga_finish(&saga, 3, 0, 0, TQ_OUTCOME_TIMEOUT), "finish 3 timeout");
    saga_pass(&saga);
    saga.now_ms += TQ_DAY_MS;
    ASSERT_TOLD(saga_finish(&saga, 4, 0, 0, TQ_OUTCOME_COMPLETED), "finish 4 completed");
    saga_end(&saga);
}

/* Makes each pass that is wanted before then a little late, until one decides something. */
static const char *wait_until(struct saga *saga, int64_t until_s, int *passes)
{
    const char *told = saga_pass(saga);
    for (; !*told && saga->wake_ms + 3 < until_s * TQ_SECOND_MS && *passes < 1000; ++*passes) {
        saga->now_ms = saga->wake_ms + 3;
        told = saga_pass(saga);
    }
    if (!*told)
        saga->now_ms = until_s * TQ_SECOND_MS;
    return told;
}

/* The wide job waits for one that outlives its limit, and a narrow one is ready to slip in. */
static void overrun(const char *site, const char *preset)
{
    struct saga saga = saga_begin(site, preset);
    int passes = 0;
    saga_submit(&saga, 1, SAGA_JOB(saga_task(1, 1, 600)));
    ASSERT_TOLD(wait_until(&saga, 100, &passes), "start 1.0.0");
    saga_submit(&saga, 2, SAGA_JOB(saga_task(1, 2, 600)));
    saga_submit(&saga, 3, SAGA_JOB(saga_task(1, 1, 3600)));
    ASSERT_TOLD(wait_until(&saga, 900, &passes), "");
    saga_finish(&saga, 1, 0, 0, TQ_OUTCOME_TIMEOUT);
    ASSERT_TOLD(wait_until(&saga, 1000, &passes), "start 2.0.0");
    ASSERT_TOLD(wait_until(&saga, 1900, &passes), "");
    saga_finish(&saga, 2, 0, 0, TQ_OUTCOME_TIMEOUT);
    ASSERT_TOLD(wait_until(&saga, 2000, &passes), "start 3.0.0");
    CU_ASSERT(passes < 100);
    saga_end(&saga);
}

TEST(an_overrun_and_late_passes_cost_no_reservation_and_bring_no_storm_of_wakes)
{
    static const char *const presets[] = { "fcfs", "easy", "conservative", "slurm", "maui" };
    for (size_t i = 0; i < TQ_COUNT_OF(presets); i++)
        overrun("nodes: {n: {cores: 2}}", presets[i]);
    overrun("nodes: {n: {cores: 2}}\npolicy: {backfill: guaranteed}", NULL);
}

TEST(a_taker_waits_for_a_victim_that_outlives_its_grace)
{
    struct saga saga = saga_begin(
        "nodes: {n: {cores: 1}}\npolicy: {preemption: [{mode: requeue, grace: 10}]}", NULL);
    struct tq_job_spec spec = SAGA_JOB(saga_task(1, 1, 600));
    int passes = 0;
    saga_submit(&saga, 1, spec);
    saga_pass(&saga);
    saga_play(&saga, (struct tq_event){ TQ_EVENT_SUBMIT, 0, 2,
                                        .submission = { .priority = 1, .spec = &spec } });
    ASSERT_TOLD(saga_pass(&saga), "stop 1.0.0");
    ASSERT_TOLD(wait_until(&saga, 5000, &passes), "");
    saga_finish(&saga, 1, 0, 0, TQ_OUTCOME_PREEMPTED);
    ASSERT_TOLD(saga_pass(&saga), "start 2.0.0");
    CU_ASSERT(passes < 5);
    saga_end(&saga);
}

/* Each has a request, a limit, a name and a priority of its own. The second of a pair waits for the
 * first and for a job that never comes, and is modified. */
static void play_pair(struct saga *saga, uint64_t id)
{
    char name[32];
    snprintf(name, sizeof name, "job%d", (int)id);
    struct tq_credentials credentials = { .of[TQ_USER] = id % 3 ? "u1" : "u2" };
    struct tq_job_spec spec = SAGA_JOB(saga_task(1 + (int64_t)id / 2 % 2, 1, 10 + (int64_t)id));
    struct tq_event event = { TQ_EVENT_SUBMIT, 0, id,
                              .submission = { .priority = (int32_t)id,
                                              .credentials = &credentials,
                                              .spec = &spec,
                                              .wants_finish = true } };
    spec.name = name;
    ((struct tq_task_spec *)spec.tasks)->request.each.of[TQ_MEMORY_MIB] = (int64_t)id;
    saga_play(saga, event);
    const struct tq_dependency after[] = { { .on = id }, { .on = UINT64_MAX - id } };
    spec.after = after, spec.after_count = 2;
    event.job++;
    saga_play(saga, event);
    event.kind = TQ_EVENT_MODIFY, event.submission.priority++;
    saga_play(saga, event);
    saga_pass(saga);
    saga->now_ms += TQ_SECOND_MS;
    for (uint32_t instance = 0; instance < tq_task_instance_count(spec.tasks); instance++)
        saga_finish(saga, id, 0, instance, TQ_OUTCOME_COMPLETED);
    REQUIRE(strstr(saga_play(saga, (struct tq_event){ TQ_EVENT_CANCEL, .job = id + 1 }), "finish"));
    size_t count;
    tq_sched_take_changed(saga->sched, &count);
}

/* Unused shapes are swept some thousands at a time, so each round is longer than that. */
static size_t most_bytes_in_round(struct saga *saga, uint64_t round)
{
    const uint64_t pairs = 4500;
    size_t most = 0;
    for (uint64_t pair = round * pairs; pair < (round + 1) * pairs; pair++) {
        play_pair(saga, 2 + 2 * pair);
        size_t bytes = __sanitizer_get_current_allocated_bytes();
        most = bytes > most ? bytes : most;
    }
    return most;
}

TEST(memory_stays_flat_over_many_finished_jobs)
{
    static const char *const presets[] = { "easy", "conservative" };
    for (size_t i = 0; i < TQ_COUNT_OF(presets); i++) {
        struct saga saga = saga_begin(
            "nodes: {n: {count: 2, cores: 2, memory: 1T}}\n"
            "policy: {priority: {age: 1, fairshare: 1}, predictor: recent-mean,\n"
            "  preemption: [{mode: suspend}], limits: [{per: user, max_jobs: 3, max_waiting: 3}]}",
            presets[i]);
        tq_sched_track_changes(saga.sched);
        most_bytes_in_round(&saga, 0);
        size_t bytes = most_bytes_in_round(&saga, 1);
        CU_ASSERT(most_bytes_in_round(&saga, 2) < bytes + 8192);
        saga_end(&saga);
    }
}
