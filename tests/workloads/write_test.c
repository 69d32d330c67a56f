#include "workloads/write.h"

#include "tests/support/random.h"
#include "tests/workloads/traces.h"

#define HEAD "job,submit,runtime"

TEST(every_column_is_written_as_it_was_read)
{
    static const char text[] =
        HEAD ",limit,nodes,vnodes,cores,memory,disk,gpus,total_cores,total_memory,total_disk,"
             "total_gpus,features,exclusive,name,user,account,queue,qos,priority,after,kind,"
             "eligible,start,outcome,memory_use,machine_cores,unix_start_time,predicted,prefer\n"
             "a,0.5,1,2,3,,4,5M,6G,0.25,,,,,x|y,true,n,u,ac,q,qs,-7,z,k,8,9,out-of-memory,1G,10,11,"
             "12.5,p&q\n"
             "2,1,0,unlimited,,2,0.5,,,,,,,,,false,,,,,,0,,,,,,,10,11,,\n"
             "3,1,0,,,,,,,,96,1T,2T,8,,false,,,,,,0,,,,,,,10,11,,\n";
    CU_ASSERT(reads_as(text, text));
}

TEST(a_job_that_names_no_cores_is_written_so)
{
    static const char *const unchanged[] = {
        HEAD ",cores\na,0,1,\nb,0,1,1\n",
        HEAD ",cores\na,0,1,4\nb,0,1,\nc,0,1,1\n",
        HEAD ",total_cores\na,0,1,4\nb,0,1,\n",
        HEAD ",nodes\na,0,1,2\n",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(unchanged); at++)
        CU_ASSERT(reads_as(unchanged[at], unchanged[at]));
    CU_ASSERT(reads_as(HEAD ",cores\na,0,1,1\nb,0,1,1\n", HEAD "\na,0,1\nb,0,1\n"));
}

TEST(swf_lists_predictions_and_preferences_as_lost)
{
    struct tq_trace *trace = read_text(HEAD ",predicted,prefer\n1,0,5,9,ib\n2,0,5,9,\n");
    struct tq_swf_loss losses[TQ_MAX_SWF_LOSSES];
    REQUIRE(tq_trace_swf_losses(trace, losses) == 2);
    CU_ASSERT(strstr(losses[0].what, "features") && losses[0].jobs == 1);
    CU_ASSERT(strstr(losses[1].what, "predicted") && losses[1].jobs == 2);
    tq_trace_destroy(trace);
}

TEST(formulas_stay_text)
{
    CU_ASSERT(reads_as(HEAD ",name\n-1,0,1,=cmd()\n2,0,1,\"@x,y\"\n3,0,1,'tis\n4,0,1,''+1\n",
                       HEAD ",name\n'-1,0,1,'=cmd()\n2,0,1,\"'@x,y\"\n3,0,1,'tis\n4,0,1,''+1\n"));
}

static tq_text draw_text(struct tq_trace *trace, struct dice *dice)
{
    static const char *const pieces[] = { "'", "\"", "=", "-",  "@", " ", "\t", "\n",
                                          ",", ";",  "#", "NA", "0", "7", "é" };
    char text[32] = "";
    char *end = text;
    for (int64_t left = roll(dice, 1, 4); left > 0; left--)
        end = stpcpy(end, pieces[roll(dice, 0, TQ_COUNT_OF(pieces) - 1)]);
    tq_text number;
    struct tq_error err;
    REQUIRE(tq_trace_add_text(trace, text, strlen(text), &number, &err) == 0);
    return number;
}

TEST(any_name_survives_a_round_trip)
{
    struct tq_trace *trace = read_text(HEAD "\n1,0,1\n");
    struct tq_error err;
    struct dice dice = { 3 };
    for (int row = 0; row < 20000; row++) {
        struct tq_trace_job job = trace->jobs.items[0];
        job.id = -(int64_t)draw_text(trace, &dice);
        job.user = draw_text(trace, &dice);
        REQUIRE(tq_trace_add_job(trace, &job, &err) == 0);
    }
    char *text = written_by(tq_trace_write_csv, trace);
    struct tq_trace *copy = read_text(text);
    free(text);
    REQUIRE(copy->jobs.count == trace->jobs.count);
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *before = &trace->jobs.items[row];
        const struct tq_trace_job *after = &copy->jobs.items[row];
        char ids[2][TQ_NUMBER_TEXT_SIZE];
        REQUIRE(strcmp(tq_trace_job_id(trace, before, ids[0]),
                       tq_trace_job_id(copy, after, ids[1])) == 0);
        REQUIRE(strcmp(tq_trace_text(trace, before->user), tq_trace_text(copy, after->user)) == 0);
    }
    tq_trace_destroy(copy);
    tq_trace_destroy(trace);
}

TEST(swf_holds_a_flat_trace_whole)
{
    static const char text[] = HEAD
        ",limit,vnodes,memory,user,account,queue,start,outcome,memory_use,machine_cores,"
        "unix_start_time\n9,0.5,10,,4,3M,70,0,2,5,failed,1G,64,1000\n4,1,0,60,1,,,,,,,,64,1000\n";
    struct tq_trace *trace = read_text(text);
    struct tq_swf_loss losses[TQ_MAX_SWF_LOSSES];
    char *swf = written_by(tq_trace_write_swf, trace);
    CU_ASSERT_EQUAL(tq_trace_swf_losses(trace, losses), 0);
    CU_ASSERT(reads_as(swf, text));
    free(swf);
    tq_trace_destroy(trace);
}

TEST(swf_numbers_names_and_lists_what_it_loses)
{
    struct tq_trace *trace = read_text(HEAD ",limit,nodes,cores,memory,gpus,user\n"
                                            "a,0,5,unlimited,2,4,8G,1,ann\n9,1,5,,,0.5,,1,1\n"
                                            "c,2,5,,,,,,ann\n");
    char *swf = written_by(tq_trace_write_swf, trace);
    ASSERT_CONTAINS(swf, "\n1 0 -1 5 8 -1 -1 8 999999999999 2097152 -1 1 -1 -1 -1 -1 -1 -1\n");
    CU_ASSERT(reads_as(swf, HEAD ",limit,vnodes,memory,user\n1,0,5,unlimited,8,2G,1\n"
                                 "2,1,5,,1,,2\n3,2,5,,1,,1\n"));
    struct tq_swf_loss losses[TQ_MAX_SWF_LOSSES];
    const struct tq_swf_loss expected[] = {
        { "grouped", 2 },   { "fractions", 1 },  { "GPUs", 2 },
        { "unlimited", 1 }, { "renumbered", 2 }, { "users", 2 }
    };
    REQUIRE(tq_trace_swf_losses(trace, losses) == TQ_COUNT_OF(expected));
    for (size_t at = 0; at < TQ_COUNT_OF(expected); at++)
        CU_ASSERT(strstr(losses[at].what, expected[at].what) &&
                  losses[at].jobs == expected[at].jobs);
    free(swf);
    tq_trace_destroy(trace);
}

TEST(a_failed_write_is_reported)
{
    struct tq_trace *trace = read_text(HEAD "\n1,0,1\n");
    for (int is_swf = 0; is_swf < 2; is_swf++) {
        char room[4];
        struct tq_error err = { 0 };
        FILE *out = fmemopen(room, sizeof room, "w");
        REQUIRE(out && setvbuf(out, NULL, _IONBF, 0) == 0);
        CU_ASSERT_EQUAL((is_swf ? tq_trace_write_swf : tq_trace_write_csv)(trace, out, &err), -1);
        CU_ASSERT_EQUAL(err.kind, TQ_ERROR_FAILURE);
        fclose(out);
    }
    tq_trace_destroy(trace);
}
