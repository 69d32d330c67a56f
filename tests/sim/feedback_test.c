/* Feedback against its naive twin: the rule worked out for each pair of jobs, and an open replay of
 * the submit times that it gives. */
#include "sim/sim.h"
#include "tests/support/random.h"
#include "tests/support/test.h"
#include "workloads/read.h"

#define MOST_JOBS 40
#define MINUTE_MS (60 * TQ_SECOND_MS)
#define HEADER "job,submit,runtime,limit,cores,user,after\n"

/* By job, counted from 0. */
struct schedule {
    const struct tq_trace *trace;
    int64_t submit_ms[MOST_JOBS], start_ms[MOST_JOBS], end_ms[MOST_JOBS];
    int64_t sampled_ms;
};

static int see_attempt(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)err;
    struct schedule *schedule = self;
    int64_t job = schedule->trace->jobs.items[attempt->row].id;
    schedule->submit_ms[job] = tq_attempt_submit_ms(schedule->trace, attempt);
    schedule->start_ms[job] = attempt->start_ms;
    schedule->end_ms[job] = attempt->end_ms != TQ_NO_TIME ? attempt->end_ms : attempt->eligible_ms;
    CU_ASSERT(attempt->eligible_ms >= schedule->submit_ms[job]);
    return 0;
}

static int see_sample(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct schedule *schedule = self;
    CU_ASSERT(sample->time_ms > schedule->sampled_ms);
    schedule->sampled_ms = sample->time_ms;
    return 0;
}

static struct tq_trace *read_trace(const char *text)
{
    struct tq_error err;
    struct tq_trace *trace =
        tq_trace_read(test_text_file("trace", text), &(struct tq_read_options){ 0 }, &err);
    REQUIRE(trace);
    return trace;
}

static struct schedule replay(const struct tq_trace *trace, const char *setting, bool has_feedback)
{
    const char *settings[] = { "nodes.a={count: 1, cores: 4}", setting,
                               has_feedback ? "sim.feedback=true" : "sim.feedback=false" };
    struct tq_error err;
    struct tq_config *config = tq_config_load(
        &(struct tq_config_sources){ .settings = settings, .setting_count = 3 }, &err);
    REQUIRE(config);
    struct schedule schedule = { .trace = trace, .sampled_ms = -1 };
    struct tq_observer observer = { .self = &schedule,
                                    .attempt_ended = see_attempt,
                                    .instant_ended = see_sample };
    struct tq_replay asked = {
        .trace = trace, .config = config, .observers = &observer, .observer_count = 1, .check = true
    };
    CU_ASSERT_EQUAL(tq_simulate(&asked, &err), 0);
    tq_config_destroy(config);
    return schedule;
}

static struct tq_trace *random_trace(struct dice *dice, int least_minutes)
{
    static const char *const users[] = { "", "ann", "bob", "cy" };
    char text[64 * MOST_JOBS] = HEADER;
    int submit_s = 0;
    for (int job = 0; job < MOST_JOBS; job++) {
        submit_s += 600 * (int)roll(dice, 0, one_in(dice, 6) ? 20 : 2);
        char after[16] = "";
        if (job > 0 && one_in(dice, 10))
            snprintf(after, sizeof after, "%d", (int)roll(dice, 0, job - 1));
        int runtime_s = 600 * (int)roll(dice, least_minutes / 10, 8);
        int limit_s = 600 * (int)roll(dice, 3, 12);
        int cores = one_in(dice, 15) ? 5 : (int)roll(dice, 1, 4);
        snprintf(text + strlen(text), sizeof text - strlen(text), "%d,%d,%d,%d,%d,%s,%s\n", job,
                 submit_s, runtime_s, limit_s, cores, users[roll(dice, 0, 3)], after);
    }
    return read_trace(text);
}

static int64_t naive_submit_ms(const struct schedule *schedule, size_t row)
{
    const struct tq_trace *trace = schedule->trace;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    int64_t submit_ms = job->submit_ms;
    for (size_t before = 0; job->user && before < row; before++) {
        const struct tq_trace_job *other = &trace->jobs.items[before];
        if (other->user != job->user)
            continue;
        int64_t gap_ms = job->submit_ms - other->submit_ms;
        submit_ms = tq_max(submit_ms, schedule->submit_ms[before] + tq_min(gap_ms, TQ_HOUR_MS));
        if (gap_ms > 0 && gap_ms >= other->runtime_ms &&
            !trace->details.items[other->details].after)
            submit_ms = tq_max(submit_ms, schedule->end_ms[before] +
                                              tq_min(gap_ms - other->runtime_ms, TQ_HOUR_MS));
    }
    return submit_ms;
}

TEST(submissions_follow_the_rule)
{
    int put_off = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct tq_trace *trace = random_trace(&(struct dice){ seed }, 0);
        struct schedule closed =
            replay(trace, seed % 2 ? "sim.passes=per-event" : "policy.backfill=fcfs", true);
        for (size_t row = 0; row < MOST_JOBS; row++) {
            REQUIRE(closed.submit_ms[row] == naive_submit_ms(&closed, row));
            put_off += closed.submit_ms[row] > trace->jobs.items[row].submit_ms;
        }
        tq_trace_destroy(trace);
    }
    CU_ASSERT(put_off > 1000);
}

TEST(an_open_replay_of_those_submissions_gives_the_same_schedule)
{
    static const char *const settings[] = { "policy.backfill=easy", "policy.backfill=conservative",
                                            "policy.priority={xfactor: 10, age: 1000, size: 5}" };
    for (uint64_t seed = 0; seed < 90; seed++) {
        struct tq_trace *trace = random_trace(&(struct dice){ seed }, 10);
        struct schedule closed = replay(trace, settings[seed % 3], true);
        for (size_t row = 0; row < MOST_JOBS; row++)
            trace->jobs.items[row].submit_ms = closed.submit_ms[row];
        struct tq_error err;
        REQUIRE(tq_trace_sort(trace, &err) == 0);
        struct schedule open = replay(trace, settings[seed % 3], false);
        REQUIRE(memcmp(open.start_ms, closed.start_ms, sizeof open.start_ms) == 0);
        tq_trace_destroy(trace);
    }
}

static void assert_submitted_at(const char *text, const char *setting, const int64_t *minutes)
{
    struct tq_trace *trace = read_trace(text);
    struct schedule closed = replay(trace, setting, true);
    for (size_t row = 0; row < trace->jobs.count; row++)
        CU_ASSERT_EQUAL(closed.submit_ms[row], minutes[row] * MINUTE_MS);
    tq_trace_destroy(trace);
}

TEST(a_burst_moves_together_and_a_break_takes_up_the_delay)
{
    assert_submitted_at(HEADER "0,0,2h,2h,4,bob,\n1,0,30m,1h,1,ann,\n2,40m,1h,1h,1,ann,\n"
                               "3,45m,1h,1h,1,ann,\n4,6h,1h,1h,1,ann,\n",
                        "policy.backfill=easy", (const int64_t[]){ 0, 0, 160, 165, 360 });
}

TEST(a_job_that_waits_for_a_later_one_of_its_user_does_not_hold_that_back)
{
    assert_submitted_at(HEADER "0,0,1m,1h,1,ann,1\n1,10m,1m,1h,1,ann,\n", "policy.backfill=easy",
                        (const int64_t[]){ 0, 10 });
}

TEST(a_user_goes_on_each_time_that_a_job_is_stranded)
{
    const char *text = HEADER "0,0,2h,2h,1,bob,\n1,1m,1m,1h,1,ann,\n2,2m,1m,1h,1,ann,\n"
                              "3,4m,1m,1h,1,ann,\n";
    assert_submitted_at(text, "events=[{at: 1m, drain: a1}]", (const int64_t[]){ 0, 1, 120, 122 });
}

TEST(a_job_that_an_event_names_keeps_its_time)
{
    assert_submitted_at(HEADER "0,0,2h,2h,4,bob,\n1,0,1m,1h,1,ann,\n2,2m,1m,1h,1,ann,\n"
                               "3,3m,1m,1h,1,ann,\n",
                        "events=[{at: 5m, cancel: 2}]", (const int64_t[]){ 0, 0, 2, 123 });
}
