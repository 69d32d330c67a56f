#include "analysis/course.h"
#include "tests/analysis/stream.h"

#define RUN(stream, ...) stream_run(stream, (struct stream_attempt){ __VA_ARGS__ })
#define PREEMPTED .outcome = TQ_OUTCOME_PREEMPTED, .stop_reason = TQ_REASON_PREEMPTED

#define FOUR_CORES "nodes: {std: {count: 1, cores: 4, memory: 1000, gpus: 2}}\n"
#define PREEMPTING(modes) FOUR_CORES "policy: {preemption: [" modes "]}"

/* Held until 10, it runs `fetch` from 20 to 40, and after a gap two of `align`, one of them twice.
 * Its last task is dropped. */
static const struct tq_summary *score_workflow(struct stream *stream,
                                               struct tq_score_options options)
{
    *stream = stream_on(FOUR_CORES);
    fixture_job(stream->trace, 0, 20, 1);
    struct tq_task_spec tasks[] = { stream_task("fetch", 1), stream_task("align", 2),
                                    stream_task("ship", 1) };
    tasks[1].sweep = (struct tq_sweep){ 1, 2, 1 };
    stream_give_tasks(stream, tasks, TQ_COUNT_OF(tasks), 20);
    stream_begin(stream, options);
    RUN(stream, .eligible_s = 10, .start_s = 20, .end_s = 40);
    RUN(stream, .task = 1, .cores = 2, .gpus = 1, .eligible_s = 40, .start_s = 60, .end_s = 80,
        .outcome = TQ_OUTCOME_FAILED, .lost_s = 20);
    RUN(stream, .task = 1, .instance = 1, .cores = 2, .gpus = 1, .eligible_s = 40, .start_s = 70,
        .end_s = 90);
    RUN(stream, .task = 1, .number = 2, .cores = 2, .gpus = 1, .eligible_s = 80, .start_s = 80,
        .end_s = 100, .outcome = TQ_OUTCOME_FAILED, .lost_s = 20);
    stream_refuse(stream, 0, 2, TQ_REASON_DEPENDENCY, NULL);
    stream_end(stream, 0, TQ_OUTCOME_FAILED, 20, 100);
    return stream_finish(stream);
}

TEST(a_job_of_many_attempts_is_scored_once)
{
    struct stream stream;
    const struct tq_summary *summary = score_workflow(&stream, (struct tq_score_options){ 0 });
    CU_ASSERT(summary->all.jobs == 1 && summary->all.outcomes[TQ_OUTCOME_FAILED] == 1);
    CU_ASSERT(summary->all.wait.mean == 10000 && summary->held.mean == 10000);
    ASSERT_CLOSE(summary->all.bounded_slowdown, 90 / 60.0);
    ASSERT_CLOSE(summary->all.area_response_ms, 90000);
    CU_ASSERT(summary->all.core_ms == 140000 && summary->all.lost_core_ms == 80000);
    ASSERT_CLOSE(summary->use[TQ_MILLICORES], 140 / 400.0);

    const struct tq_effort *effort = summary->effort;
    CU_ASSERT(effort->instances == 4 && effort->attempts == 4 && effort->retries == 1);
    CU_ASSERT_EQUAL(effort->drops[TQ_REASON_DEPENDENCY], 1);
    CU_ASSERT(effort->wait.mean == 15000 && effort->wait.max == 30000);
    CU_ASSERT(effort->cores.useful_ms == 60000 && effort->gpus.useful_ms == 20000);
    CU_ASSERT_EQUAL(effort->gpus.lost_ms[TQ_OUTCOME_FAILED], 40000);
    CU_ASSERT_EQUAL(tq_work_total_ms(&effort->cores), summary->all.core_ms);
    stream_clear(&stream);
}

TEST(a_job_is_grouped_by_its_task_of_most_core_time)
{
    struct stream stream;
    const struct tq_breakdown *kinds =
        &score_workflow(&stream, (struct tq_score_options){ .by[TQ_BY_KIND] = true })
             ->by[TQ_BY_KIND];
    CU_ASSERT_STRING_EQUAL(kinds->groups->list.items[0].name, "high-cpu");
    CU_ASSERT(kinds->metrics[0].wait.max == 10000 && kinds->metrics[0].lost_core_ms == 80000);
    stream_clear(&stream);
}

TEST(lost_work_and_launching_count_as_delay)
{
    struct stream stream = stream_on(PREEMPTING("{mode: requeue}"));
    fixture_job(stream.trace, 0, 100, 1);
    stream_begin(&stream, (struct tq_score_options){ 0 });
    RUN(&stream, .end_s = 55, .launch_s = 5, .lost_s = 10, PREEMPTED);
    RUN(&stream, .number = 2, .eligible_s = 55, .start_s = 185, .end_s = 250, .launch_s = 5);
    stream_end(&stream, 0, TQ_OUTCOME_COMPLETED, 0, 250);
    const struct tq_summary *summary = stream_finish(&stream);
    CU_ASSERT(summary->all.wait.max == 0 && summary->all.bounded_slowdown == 2.5);
    const struct tq_work *cores = &summary->effort->cores;
    CU_ASSERT(cores->useful_ms == 100000 && cores->launch_ms == 10000);
    CU_ASSERT_EQUAL(cores->lost_ms[TQ_OUTCOME_PREEMPTED], 10000);
    CU_ASSERT(summary->effort->retries == 0 && summary->missing_limits == 1);
    stream_clear(&stream);
}

TEST(a_victim_shows_its_mode_by_what_becomes_of_it)
{
    struct stream stream =
        stream_on(PREEMPTING("{of: {user: u1}, mode: requeue}, "
                             "{of: {user: u2}, mode: checkpoint}, {mode: cancel}"));
    for (int i = 0; i < 4; i++)
        fixture_job(stream.trace, 0, 100, 1);
    stream_begin(&stream, (struct tq_score_options){ 0 });
    RUN(&stream, .row = 0, .end_s = 10, .lost_s = 10, PREEMPTED);
    RUN(&stream, .row = 1, .end_s = 10, PREEMPTED);
    RUN(&stream, .row = 2, .end_s = 10, .lost_s = 10, PREEMPTED);
    RUN(&stream, .row = 3, .end_s = 10, .lost_s = 10, .outcome = TQ_OUTCOME_PREEMPTED,
        .stop_reason = TQ_REASON_REQUEUED);
    stream_end(&stream, 2, TQ_OUTCOME_PREEMPTED, 0, 10);
    RUN(&stream, .row = 1, .number = 2, .start_s = 20, .end_s = 30, PREEMPTED);
    for (size_t row = 0; row < 4; row += row == 1 ? 2 : 1) {
        RUN(&stream, .row = row, .number = 2 + (row == 1), .start_s = 40, .end_s = 140);
        stream_end(&stream, row, TQ_OUTCOME_COMPLETED, 0, 140);
    }
    const struct tq_effort *effort = stream_finish(&stream)->effort;
    CU_ASSERT_EQUAL(effort->preemptions[TQ_PREEMPT_REQUEUE], 1);
    CU_ASSERT_EQUAL(effort->preemptions[TQ_PREEMPT_CHECKPOINT], 2);
    CU_ASSERT_EQUAL(effort->preemptions[TQ_PREEMPT_CANCEL], 1);
    CU_ASSERT(effort->preempted_jobs == 3 && effort->stops[TQ_REASON_REQUEUED] == 1);
    CU_ASSERT(effort->most_preemptions == 2 && effort->most_preempted_row == 1);
    CU_ASSERT_EQUAL(effort->retries, 0);
    stream_clear(&stream);
}

/* u1 has the machine from 0 to 130, but for 30 s from 10, when u2 has it. */
static const struct tq_summary *score_suspension(struct stream *stream, int64_t warmup_s)
{
    *stream = stream_on(PREEMPTING("{mode: suspend}"));
    fixture_job(stream->trace, 0, 100, 4)->user = fixture_text(stream->trace, "u1");
    fixture_job(stream->trace, 10, 30, 4)->user = fixture_text(stream->trace, "u2");
    stream_begin(stream, (struct tq_score_options){ .warmup_ms = warmup_s * TQ_SECOND_MS,
                                                    .wants_shares = true });
    struct stream_attempt low = { .cores = 4, .memory_mib = 500, .end_s = 130, .suspended_s = 30 };
    stream_suspend(stream, low, 10, true);
    RUN(stream, .row = 1, .cores = 4, .eligible_s = 10, .start_s = 10, .end_s = 40);
    stream_end(stream, 1, TQ_OUTCOME_COMPLETED, 10, 40);
    stream_suspend(stream, low, 40, false);
    stream_run(stream, low);
    stream_end(stream, 0, TQ_OUTCOME_COMPLETED, 0, 130);
    return stream_finish(stream);
}

TEST(a_suspended_job_holds_no_cores_but_keeps_its_memory_and_its_claim)
{
    struct stream stream;
    const struct tq_summary *summary = score_suspension(&stream, 0);
    CU_ASSERT(summary->use[TQ_MILLICORES] == 1 && summary->use[TQ_MEMORY_MIB] == 0.5);
    ASSERT_CLOSE(summary->all.bounded_slowdown, (1.3 + 1) / 2);
    CU_ASSERT_EQUAL(summary->effort->preemptions[TQ_PREEMPT_SUSPEND], 1);
    CU_ASSERT_EQUAL(summary->effort->cores.suspended_ms, 120000);
    struct tq_portion of_u2 = tq_division_parts(summary->division, TQ_USER, "u2");
    ASSERT_CLOSE(of_u2.received, 30 / 130.0);
    ASSERT_CLOSE(of_u2.due, 15 / 130.0);
    stream_clear(&stream);
}

TEST(a_warm_up_job_that_is_suspended_counts_only_in_use_and_shares)
{
    struct stream stream;
    const struct tq_summary *summary = score_suspension(&stream, 5);
    CU_ASSERT(summary->use[TQ_MILLICORES] == 1 && summary->effort->attempts == 1);
    CU_ASSERT_EQUAL(tq_effort_preemptions(summary->effort), 0);
    ASSERT_CLOSE(tq_division_parts(summary->division, TQ_USER, "u1").received, 95 / 125.0);
    stream_clear(&stream);
}

TEST(a_recorded_wait_is_not_compared_with_one_that_leaves_out_a_hold)
{
    struct stream stream = stream_on(PREEMPTING("{mode: requeue}"));
    for (int i = 0; i < 3; i++)
        fixture_job(stream.trace, 0, 10, 1)->recorded_start_ms = 70 * TQ_SECOND_MS;
    struct tq_error err;
    REQUIRE(tq_trace_add_details(stream.trace,
                                 &(struct tq_trace_details){ .eligible_ms = 60 * TQ_SECOND_MS },
                                 &stream.trace->jobs.items[2].details, &err) == 0);
    stream_begin(&stream, (struct tq_score_options){ 0 });
    for (size_t row = 0; row < 3; row++) {
        RUN(&stream, .row = row, .eligible_s = row ? 45 : 0, .start_s = 50, .end_s = 60);
        stream_end(&stream, row, TQ_OUTCOME_COMPLETED, 50, 60);
    }
    const struct tq_metrics *all = &stream_finish(&stream)->all;
    CU_ASSERT(all->recorded_wait.count == 2 && all->recorded_wait.mean == 40000);
    CU_ASSERT(all->paired_wait.count == 2 && all->paired_wait.mean == 27500);
    stream_clear(&stream);
}

TEST(the_commonest_message_comes_first_and_their_number_is_bounded)
{
    struct stream stream = stream_on(PREEMPTING("{mode: requeue}"));
    size_t count = TQ_MOST_REFUSALS + 10;
    for (size_t row = 0; row < count; row++)
        fixture_job(stream.trace, 0, 10, 1);
    stream_begin(&stream, (struct tq_score_options){ 0 });
    for (size_t row = 0; row < count; row++) {
        char message[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(message, row + 2 < count ? (int64_t)row : 7);
        stream_refuse(&stream, row, 0, TQ_REASON_FILTER, message);
        stream_end(&stream, row, TQ_OUTCOME_REJECTED, -1, 0);
    }
    const struct tq_summary *summary = stream_finish(&stream);
    CU_ASSERT(summary->rejections[TQ_REASON_FILTER] == count && summary->effort->instances == 0);
    CU_ASSERT_EQUAL(summary->refusals.list.count, TQ_MOST_REFUSALS);
    CU_ASSERT_STRING_EQUAL(summary->refusals.list.items[0].message, "7");
    CU_ASSERT_EQUAL(summary->refusals.list.items[0].count, 3);
    stream_clear(&stream);
}

TEST(time_at_work_equals_a_count_of_the_milliseconds)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t state = seed << 32;
        bool is_at_work[400] = { false };
        struct tq_course *course = tq_course_create();
        REQUIRE(course);
        for (int64_t to_ms = 40; to_ms < 400; to_ms += fixture_draw(&state, 20)) {
            int64_t from_ms = to_ms - fixture_draw(&state, 1 + fixture_draw(&state, 40));
            REQUIRE(tq_course_add_work(course, (struct tq_stretch){ from_ms, to_ms }));
            while (from_ms < to_ms)
                is_at_work[from_ms++] = true;
        }
        int64_t run_ms = 0;
        for (size_t i = 0; i < TQ_COUNT_OF(is_at_work); i++)
            run_ms += is_at_work[i];
        CU_ASSERT_EQUAL(course->run_ms, run_ms);
        tq_course_destroy(course);
    }
}
