#include "workloads/transform.h"

#include "tests/workloads/traces.h"

#define HEAD "job,submit,runtime"

static bool becomes(const char *text, struct tq_transform transform, const char *csv)
{
    struct tq_trace *trace = read_text_with(text, (struct tq_read_options){ .keep_order = true });
    struct tq_error err;
    bool is_same = tq_trace_transform(trace, &transform, &err) == 0 && writes_as(trace, csv);
    tq_trace_destroy(trace);
    return is_same;
}

static bool fails(const char *text, struct tq_transform transform, const char *cause_part)
{
    struct tq_trace *trace = read_text(text);
    struct tq_error err;
    bool has_failed = tq_trace_transform(trace, &transform, &err) < 0;
    tq_trace_destroy(trace);
    return has_failed && strstr(err.cause, cause_part);
}

TEST(a_window_is_half_open_and_counts_what_it_drops)
{
    struct tq_trace *trace =
        read_text(HEAD ",unix_start_time\na,9,1,100\nb,10,1,\nc,19,1,\nd,20,1,\n");
    struct tq_transform window = { .from = { TQ_BOUND_ON_CLOCK, 10000 },
                                   .to = { TQ_BOUND_DATE, 120000 } };
    struct tq_error err;
    CU_ASSERT_EQUAL(tq_trace_transform(trace, &window, &err), 0);
    CU_ASSERT(writes_as(trace, HEAD ",unix_start_time\nb,10,1,100\nc,19,1,100\n"));
    CU_ASSERT_EQUAL(rows_noted(trace, true, "outside"), 2);
    tq_trace_destroy(trace);
}

TEST(a_window_that_cannot_be_meant_is_refused)
{
    static const char text[] = HEAD "\na,5,1\nb,8,1\n";
    CU_ASSERT(fails(text, (struct tq_transform){ .to = { TQ_BOUND_DATE, 9000 } }, "what date"));
    CU_ASSERT(
        fails(text, (struct tq_transform){ .to = { TQ_BOUND_ON_CLOCK, 5000 } }, "5 s to 8 s"));
    CU_ASSERT(fails(HEAD "\na,2024-01-01,1\n",
                    (struct tq_transform){ .from = { TQ_BOUND_ON_CLOCK, 30 * TQ_DAY_MS } },
                    "as a date"));
    CU_ASSERT(fails(HEAD "\na,1700000000,1\n",
                    (struct tq_transform){ .from = { TQ_BOUND_ON_CLOCK, TQ_DAY_MS } },
                    "as a Unix time"));
}

TEST(scaling_rounds_down_and_keeps_recorded_waits_and_the_first_date)
{
    CU_ASSERT(becomes(HEAD ",eligible,start,unix_start_time\na,100,7,101,130,1000\nb,203,7,,,\n",
                      (struct tq_transform){ .arrival_factor = 0.5 },
                      HEAD ",eligible,start,unix_start_time\na,50,7,51,80,1050\nb,101,7,,,1050\n"));
    CU_ASSERT(fails(HEAD "\na,1700000000,1\n", (struct tq_transform){ .arrival_factor = 1e300 },
                    "year 9999"));
}

TEST(jobs_that_scaling_brings_together_stay_in_input_order)
{
    CU_ASSERT(becomes(HEAD "\na,11,1\nb,10,1\nc,2,1\n",
                      (struct tq_transform){ .arrival_factor = 0.5 },
                      HEAD "\nc,1,1\na,5,1\nb,5,1\n"));
}

TEST(exact_limits_are_at_least_a_second)
{
    CU_ASSERT(becomes(HEAD ",limit\na,0,0,9\nb,0,50,9\nc,0,5,unlimited\n",
                      (struct tq_transform){ .exact_limits = true },
                      HEAD ",limit\na,0,0,1\nb,0,50,50\nc,0,5,5\n"));
}

TEST(flattening_keeps_total_cores_and_counts_what_else_was_asked)
{
    struct tq_trace *trace =
        read_text(HEAD ",nodes,cores,total_cores,memory,gpus,features,exclusive\n"
                       "a,0,1,2,4,,8G,,,\nb,0,1,,,8,,1,,\nc,0,1,3,0.5,,,,ib,\nd,0,1,2,0.5,,,,,yes\n"
                       "e,0,1,2000000000,1000000000,,,,,\n");
    struct tq_error err;
    CU_ASSERT_EQUAL(tq_trace_flatten(trace, &err), 0);
    CU_ASSERT(writes_as(trace, HEAD ",vnodes,cores\na,0,1,8,1\nb,0,1,8,1\nc,0,1,1,1.5\nd,0,1,1,1\n"
                                    "e,0,1,2147483647,1\n"));
    CU_ASSERT_EQUAL(trace->requests.count, 4);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "GPUs"), 3);
    tq_trace_destroy(trace);
}

TEST(every_transform_keeps_predictions_preferences_and_default_cores)
{
    struct tq_trace *trace = read_text(HEAD ",nodes,cores,predicted,prefer\n"
                                            "a,0,5,,,,\nb,10,5,2,,4,ib\nc,20,5,2,1,4,\n");
    struct tq_transform all = { .from = { TQ_BOUND_ON_CLOCK, 1000 },
                                .arrival_factor = 2,
                                .exact_limits = true };
    struct tq_error err;
    CU_ASSERT(tq_trace_transform(trace, &all, &err) == 0 && tq_trace_flatten(trace, &err) == 0);
    CU_ASSERT(writes_as(trace, HEAD ",limit,vnodes,cores,predicted,prefer\n"
                                    "b,20,5,5,2,,4,ib\nc,40,5,5,2,1,4,\n"));
    tq_trace_destroy(trace);
}
