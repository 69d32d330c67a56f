#include "analysis/demand.h"

#include "tests/analysis/fixture.h"

static double peak_cores(const struct tq_trace *trace)
{
    struct tq_resources *amounts = tq_request_amounts(trace);
    double peak;
    struct tq_error err;
    REQUIRE(amounts && tq_recorded_peak(trace, amounts, TQ_MILLICORES, &peak, &err) == 0);
    free(amounts);
    return peak / TQ_MILLI;
}

/* Counts what is running at every start. */
static double naive_peak_cores(const struct tq_trace *trace)
{
    const struct tq_trace_job *jobs = trace->jobs.items;
    int64_t peak = 0;
    for (size_t at = 0; at < trace->jobs.count; at++) {
        int64_t now_ms = jobs[at].recorded_start_ms, level = 0;
        for (size_t i = 0; i < trace->jobs.count; i++)
            if (jobs[i].recorded_start_ms != TQ_NO_TIME && jobs[i].recorded_start_ms <= now_ms &&
                now_ms < jobs[i].recorded_start_ms + jobs[i].runtime_ms)
                level += trace->requests.items[jobs[i].request].vnodes;
        peak = tq_max(peak, level);
    }
    return (double)peak;
}

TEST(jobs_back_to_back_do_not_overlap)
{
    struct tq_trace *trace = fixture_trace();
    fixture_job(trace, 0, 10, 4)->recorded_start_ms = 0;
    fixture_job(trace, 0, 10, 4)->recorded_start_ms = 10 * TQ_SECOND_MS;
    fixture_job(trace, 0, 0, 9)->recorded_start_ms = 5 * TQ_SECOND_MS;
    CU_ASSERT_EQUAL(peak_cores(trace), 4);
    trace->jobs.items[1].recorded_start_ms--;
    CU_ASSERT_EQUAL(peak_cores(trace), 8);
    tq_trace_destroy(trace);
}

TEST(there_is_no_peak_without_a_schedule_that_ran)
{
    struct tq_trace *trace = fixture_trace();
    fixture_job(trace, 0, 10, 4);
    CU_ASSERT(isnan(peak_cores(trace)));
    trace->jobs.items[0].recorded_start_ms = 0;
    trace->arrival_factor = 0.5;
    CU_ASSERT(isnan(peak_cores(trace)));
    tq_trace_destroy(trace);
}

TEST(slices_find_the_same_peak_as_counting)
{
    for (uint64_t seed = 0; seed < 400; seed++) {
        uint64_t state = seed << 32;
        struct tq_trace *trace = fixture_trace();
        int64_t span_s = INT64_C(1) << fixture_draw(&state, 14);
        int64_t longest_s = INT64_C(2) << fixture_draw(&state, 10);
        fixture_job(trace, 0, 1, 1)->recorded_start_ms = seed % 8 ? 0 : TQ_LAST_TIME_MS;
        for (int64_t left = fixture_draw(&state, 120); left > 0; left--) {
            int64_t runtime_s = fixture_draw(&state, longest_s);
            struct tq_trace_job *job =
                fixture_job(trace, 0, runtime_s, 1 + (uint32_t)fixture_draw(&state, 16));
            if (fixture_draw(&state, 10) > 0)
                job->recorded_start_ms = fixture_draw(&state, span_s) * TQ_SECOND_MS;
        }
        CU_ASSERT_EQUAL(peak_cores(trace), naive_peak_cores(trace));
        tq_trace_destroy(trace);
    }
}

TEST(a_peak_is_found_among_many_like_bursts_even_if_starts_precede_submissions)
{
    const int64_t bursts = 4, jobs = 5000;
    for (int64_t lead_s = 0; lead_s <= 2; lead_s += 2) {
        struct tq_trace *trace = fixture_trace();
        for (int64_t burst = 0; burst < bursts; burst++)
            for (int64_t job = 0; job < jobs; job++) {
                int64_t submit_s = 10 + burst * 1000000 + job / 1000;
                fixture_job(trace, submit_s, 3, burst == 1 ? 2 : 1)->recorded_start_ms =
                    (submit_s - job % 2 * lead_s) * TQ_SECOND_MS;
            }
        CU_ASSERT_EQUAL(peak_cores(trace), 2 * 3000);
        tq_trace_destroy(trace);
    }
}
