#include "workloads/structure.h"

#include "tests/support/random.h"
#include "tests/workloads/traces.h"
#include "workloads/transform.h"
#include "workloads/write.h"

#define HEAD "job,submit,runtime"

/* Each row's dependencies, as "0s 2f|": the row and the kind's first letter, but 'b' to start. */
static bool links_as(const char *text, const char *expected, size_t unknown_count)
{
    struct tq_error err;
    struct tq_trace *trace = read_text(text);
    struct tq_links *links = tq_links_create(trace, &err);
    REQUIRE(links);
    char found[256] = "";
    for (size_t row = 0, count; row < trace->jobs.count; row++) {
        const struct tq_dependency *after = tq_links_of(links, row, &count);
        for (size_t i = 0; i < count; i++)
            sprintf(found + strlen(found), "%d%c ", (int)after[i].on, "sbfe"[after[i].kind]);
        sprintf(found + strlen(found), "|");
    }
    bool is_same = strcmp(found, expected) == 0 && tq_links_unknown_count(links) == unknown_count;
    if (!is_same)
        printf("\n%s\n", found);
    tq_links_destroy(links);
    tq_trace_destroy(trace);
    return is_same;
}

TEST(after_takes_kinds_separators_and_pbs_lists)
{
    CU_ASSERT(links_as(HEAD ",after\n1,0,1,\na b,1,1,\nc,2,1,\"1, failure:a b;AfterAny: 1\"\n"
                            "d,3,1,afterok:1:c:after:9:c\ne,4,1,c d\nf,5,1,?!\n",
                       "||0s 1f 0e |0s 2s 2b |2s 3s ||", 2));
}

#define ROWS 6

static int naive_match(const int *keys, int row, int wanted)
{
    for (int other = row - 1; other >= 0; other--)
        if (keys[other] == wanted)
            return other;
    for (int other = row + 1; other < ROWS; other++)
        if (keys[other] == wanted)
            return other;
    return -1;
}

TEST(a_name_means_the_latest_earlier_job_then_the_first_later_then_a_name)
{
    struct dice dice = { 1 };
    for (int round = 0; round < 300; round++) {
        int ids[ROWS], names[ROWS];
        int row = (int)roll(&dice, 0, ROWS - 1), wanted = (int)roll(&dice, 'a', 'f');
        char text[256] = HEAD ",name,after\n", expected[32] = "";
        for (int at = ROWS - 1; at >= 0; at--) {
            ids[at] = (int)roll(&dice, 'a', 'd');
            names[at] = (int)roll(&dice, 'c', 'f');
            sprintf(text + strlen(text), "%c,%d,1,%c,%c\n", ids[at], at, names[at],
                    at == row ? wanted : ' ');
        }
        int match = naive_match(ids, row, wanted);
        match = match < 0 ? naive_match(names, row, wanted) : match;
        for (int at = 0; at < ROWS; at++)
            sprintf(expected + strlen(expected), at == row && match >= 0 ? "%ds |" : "|", match);
        bool is_own = match < 0 && (ids[row] == wanted || names[row] == wanted);
        CU_ASSERT(is_own ? is_refused(text, 0, "dependency cycle")
                         : links_as(text, expected, match < 0));
    }
}

TEST(a_table_holds_a_job_that_is_its_own_task)
{
    static const char table[] =
        HEAD ",vnodes,exclusive,priority,memory_use,template,location,hold,hold_until,keep,"
             "preemptible,min_cores,max_cores,min_nodes,max_nodes,max_running,sweep,together,"
             "retries,retry_memory_factor,retry_time_factor,rerunnable,fail_fast,licences,"
             "exit_code,failing_attempts,checkpoint_every,command\n"
             "a,0,1,2,false,0,\"0:1G;60:2G\",t,l,true,5,false,true,1,2,3,4,5,1-9:2,false,0,1.5,2,"
             "false,true,\"m:2;x:1\",-1,2,30,'=run\n"
             "b,0,1,1,false,0,300M,,,,,,,,,,,,,,,,,,,,,,,\n";
    struct tq_trace *trace = read_text(table);
    char *job_file = written_by(tq_trace_write_yaml, trace);
    CU_ASSERT_EQUAL(trace->notes.count, 0);
    CU_ASSERT_PTR_NULL(tq_trace_structure(trace, &trace->jobs.items[1]));
    CU_ASSERT(writes_as(trace, table));
    CU_ASSERT(reads_as(job_file, table));
    free(job_file);
    tq_trace_destroy(trace);
}

TEST(a_cell_that_means_something_else_is_left_out_and_counted)
{
    struct tq_trace *trace =
        read_text(HEAD ",Exit Code,hold_until,Licenses,min_cores,max_cores,memory_use,retries\n"
                       "a,0,1,0:0,2024-01-01,(null),,,a:b,2\n"
                       "b,0,1,0,,:,4,2,,\n");
    CU_ASSERT(writes_as(trace, HEAD ",memory_use,retries\na,0,1,a:b,2\nb,0,1,,\n"));
    static const char *const causes[] = { "exit_code",  "hold_until", "licences",
                                          "contradict", "memory_use", "NA" };
    for (size_t i = 0; i < TQ_COUNT_OF(causes); i++)
        CU_ASSERT_EQUAL(rows_noted(trace, false, causes[i]), 1);
    tq_trace_destroy(trace);
}

TEST(new_columns_follow_the_files_decimal_mark_and_order_of_dates)
{
    CU_ASSERT(reads_as("job;submit;runtime;retry_time_factor;hold_until\n"
                       "a;1970-01-01;1;1,5;02/01/1970\nb;13/01/1970;1;;\n",
                       HEAD ",unix_start_time,hold_until,retry_time_factor\n"
                            "a,0,1,0,86400,1.5\nb,1036800,1,0,,\n"));
}

static struct tq_trace *transformed(const char *text, struct tq_transform transform)
{
    struct tq_error err;
    struct tq_trace *trace = read_text_with(text, (struct tq_read_options){ .keep_order = true });
    CU_ASSERT_EQUAL(tq_trace_transform(trace, &transform, &err), 0);
    return trace;
}

TEST(a_window_does_not_put_a_namesake_in_place_of_a_dropped_job)
{
    struct tq_trace *trace =
        transformed(HEAD ",name,after\na,30,1,,b\nb,20,1,,a;end:n\nc,10,1,n,\na,0,1,,\n",
                    (struct tq_transform){ .from = { TQ_BOUND_ON_CLOCK, 5000 } });
    CU_ASSERT(writes_as(trace, HEAD ",name,after\nc,10,1,n,\nb,20,1,,end:n\na,30,1,,b\n"));
    CU_ASSERT_EQUAL(rows_noted(trace, false, "after names a job outside"), 1);
    tq_trace_destroy(trace);
}

TEST(a_hold_moves_with_each_job_that_shares_it)
{
    struct tq_error err;
    struct tq_trace *trace = read_text(HEAD ",hold_until,name\na,100,1,300,\nb,200,1,,n\n");
    const struct tq_trace_job *jobs = trace->jobs.items;
    trace->details.items[jobs[1].details].structure =
        trace->details.items[jobs[0].details].structure;
    CU_ASSERT_EQUAL(
        tq_trace_transform(trace, &(struct tq_transform){ .arrival_factor = 0.5 }, &err), 0);
    CU_ASSERT(writes_as(trace, HEAD ",name,hold_until\na,50,1,,250\nb,100,1,n,200\n"));
    tq_trace_destroy(trace);
}

TEST(exact_limits_and_a_pool_reach_every_task)
{
    struct tq_error err;
    struct tq_trace *trace = transformed(
        "{limit: 1h, min_nodes: 2, location: l, tasks: [{runtime: 0, nodes: 2, cores: 3},"
        " {runtime: 9, limit: 1m, vnodes: 2, cores: 3, together: false, gpus: 1, memory_use: 1G}]}",
        (struct tq_transform){ .exact_limits = true });
    CU_ASSERT_EQUAL(tq_trace_flatten(trace, &err), 0);
    char *written = written_by(tq_trace_write_yaml, trace);
    CU_ASSERT_STRING_EQUAL(written,
                           "jobs:\n- job: 1\n  submit: 0\n  limit: 3600\n  tasks:\n"
                           "  - {runtime: 0, limit: 1, vnodes: 6, cores: 1}\n"
                           "  - {runtime: 9, limit: 9, vnodes: 2, cores: 3, together: false}\n");
    CU_ASSERT_EQUAL(rows_noted(trace, false, "GPUs"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "location"), 1);
    free(written);
    tq_trace_destroy(trace);
}
