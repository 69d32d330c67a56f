#include "tests/workloads/traces.h"

#define HEAD "job,submit,runtime"

TEST(predictions_and_preferences_are_read_as_people_write_them)
{
    CU_ASSERT(reads_as("job;submit;runtime;Prefer;Predicted\na;0;1; ib|a100 ;1h\nb;0;1; ;NA\n"
                       "c;0;1;;0,5\nd;0;1;;0\n",
                       HEAD ",predicted,prefer\na,0,1,3600,ib|a100\nb,0,1,,\nc,0,1,0.5,\n"
                            "d,0,1,0.001,\n"));
}

TEST(a_prediction_waits_for_other_cells_to_show_the_decimal_mark)
{
    CU_ASSERT(reads_as("job;submit;runtime;predicted\na;0;1;1.200\nb;0;0,5;\n",
                       HEAD ",predicted\na,0,1,1200\nb,0,0.5,\n"));
    CU_ASSERT(reads_as("job;submit;runtime;predicted\na;0;1;1.200\nb;0;0.5;\n",
                       HEAD ",predicted\na,0,1,1.2\nb,0,0.5,\n"));
}

TEST(other_content_under_those_names_is_left_out_and_counted)
{
    struct tq_trace *trace = read_text("job;submit;runtime;predicted;prefer\na;0;1;short;a,b\n"
                                       "b;0;1;-3;(a\nc;0;1;1,234;caf\xe9\nd;0;1;1e30;\n");
    CU_ASSERT(writes_as(trace, HEAD "\na,0,1\nb,0,1\nc,0,1\nd,0,1\n"));
    CU_ASSERT_EQUAL(rows_noted(trace, false, "predicted"), 4);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "prefer"), 3);
    tq_trace_destroy(trace);
}

TEST(those_columns_never_refuse_a_file)
{
    CU_ASSERT(reads_as("job;submit;runtime;predicted\na;0;1;0.5\nb;0;0,5;\n",
                       HEAD ",predicted\na,0,1,0.5\nb,0,0.5,\n"));
    CU_ASSERT(reads_as(HEAD ",predicted,prefer\na,0,1\n", HEAD "\na,0,1\n"));
    CU_ASSERT(reads_as(HEAD ",prefer,prefer\na,0,1,x,y\n" HEAD ",prefer,prefer\n",
                       HEAD ",prefer\na,0,1,x\n"));
}

TEST(jobs_with_one_prediction_share_their_details)
{
    struct tq_trace *trace = read_text(HEAD ",predicted\na,0,1,5\nb,0,1,\nc,0,1,5s\nd,0,1,6\n");
    const struct tq_trace_job *jobs = trace->jobs.items;
    CU_ASSERT_EQUAL(trace->details.count, 3);
    CU_ASSERT(jobs[0].details == jobs[2].details && jobs[1].details == 0);
    CU_ASSERT_EQUAL(trace->details.items[jobs[3].details].predicted_ms, 6000);
    tq_trace_destroy(trace);
}

TEST(only_a_job_that_names_no_cores_takes_a_default)
{
    struct tq_trace *trace =
        read_text(HEAD ",nodes,cores,total_cores\na,0,1,2,,\nb,0,1,2,1,\nc,0,1,2,,2\nd,0,1,,NA,\n");
    for (size_t row = 0; row < trace->jobs.count; row++)
        CU_ASSERT_EQUAL(trace->requests.items[trace->jobs.items[row].request].has_default_cores,
                        row == 0 || row == 3);
    tq_trace_destroy(trace);
}
