#include "tests/workloads/traces.h"
#include "workloads/history.h"
#include "workloads/structure.h"

/* The documents are written with apostrophes. The result lasts until the next call. */
static const char *json(const char *text)
{
    static char copy[2048];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

TEST(batsims_profiles_in_every_spelling)
{
    struct tq_trace *trace = read_text(
        json("\xef\xbb\xbf{'profiles': {'a': {'type': 'delay', 'delay': 1.5},"
             "'b': {'type': 'DelayProfile', 'delay': 2}, 'p': {'type': 'msg_par_hg', 'cpu': 1},"
             "'old': {'type': 'composed', 'nb': 2, 'seq': ['a', 'b']},"
             "'new': {'type': 'SequentialCompositionProfile', 'repeat': 3, 'seq': ['old', 'b']},"
             "'fork': {'type': 'ForkJoinCompositionProfile', 'profile_ids': ['a', 'b']},"
             "'mixed': {'type': 'composed', 'seq': ['a', 'p']},"
             "'loop': {'type': 'composed', 'seq': ['a', 'loop']}}, 'nb_res': 8, 'jobs': ["
             "{'id': 'x', 'subtime': 0.25, 'res': 2, 'walltime': 60, 'profile': 'new'},"
             "{'id': 7, 'subtime': 1, 'res': 1, 'walltime': -1, 'profile': 'fork'},"
             "{'id': 8, 'subtime': 1, 'res': 1, 'profile': 'mixed'},"
             "{'id': 9, 'subtime': 1, 'res': 1, 'profile': 'loop'},"
             "{'id': 10, 'subtime': 1, 'res': 1, 'profile': 'lost'},"
             "{'id': 11, 'subtime': 1, 'res': 0, 'profile': 'a'}]}"));
    CU_ASSERT(writes_as(trace, "job,submit,runtime,limit,vnodes,name,machine_cores\n"
                               "x,0.25,27,60,2,new,8\n7,1,2,,1,fork,8\n"));
    const char *const causes[] = { "no duration", "contains itself", "not defined", "no size" };
    for (size_t i = 0; i < TQ_COUNT_OF(causes); i++)
        CU_ASSERT_EQUAL(rows_noted(trace, true, causes[i]), 1);
    tq_trace_destroy(trace);
}

static void check_workflow(const char *text)
{
    struct tq_trace *trace = read_text(json(text));
    const struct tq_job_structure *structure = tq_trace_structure(trace, trace->jobs.items);
    REQUIRE(trace->jobs.count == 1 && structure && structure->spec.task_count == 2);
    const struct tq_task_spec *last = &structure->spec.tasks[1];
    CU_ASSERT(last->after_count == 1 && last->after[0].on == 0);
    CU_ASSERT_STRING_EQUAL(last->name, "b");
    CU_ASSERT_EQUAL(last->request.each.of[TQ_MILLICORES], 1500);
    CU_ASSERT_EQUAL(last->request.each.of[TQ_MEMORY_MIB], 2);
    CU_ASSERT(structure->work[0].runtime_ms == 1000 && structure->work[1].runtime_ms == 2500);
    CU_ASSERT_EQUAL(trace->header_cores, 4);
    tq_trace_destroy(trace);
}

TEST(wfcommons_layouts_give_the_same_job)
{
    check_workflow(
        "{'workflow': {'specification': {'tasks': [{'name': 'x', 'id': 'a', 'children': "
        "['b']}, {'name': 'x', 'id': 'b', 'parents': ['a']}]}, 'execution': {'tasks': ["
        "{'id': 'b', 'runtimeInSeconds': 2.5, 'coreCount': 1.5, 'memoryInBytes': 2e6},"
        "{'id': 'a', 'runtimeInSeconds': 1}], 'machines': [{'cpu': {'coreCount': 4}}]}}}");
    check_workflow("{'workflow': {'tasks': [{'name': 'a', 'id': '1', 'runtimeInSeconds': 1, "
                   "'children': ['b']}, {'name': 'b', 'id': '2', 'runtimeInSeconds': 2.5, 'cores': "
                   "1.5, 'memoryInBytes': 2e6}], 'machines': [{'cpu': {'count': 4}}]}}");
    check_workflow("{'workflow': {'jobs': [{'name': 'a', 'runtime': 1}, {'name': 'b', 'runtime': "
                   "2.5, 'cores': 1.5, 'memory': '2000', 'parents': ['a', 'lost']}], 'machines': "
                   "[{'cpu': {'count': 4}}]}}");
}

TEST(faulty_documents_are_refused)
{
    CU_ASSERT(is_refused(json("{'nb_res': 4,\n'jobs': [,]}"), 2, "not valid JSON"));
    CU_ASSERT(is_refused(json("{'nb_res': 4}"), 0, "needs a list"));
    CU_ASSERT(is_refused(json("{'workflow': {'specification': {'tasks': [{'id': 'a'}]}}}"), 0,
                         "no task has a run time"));
    CU_ASSERT(is_refused(json("{'workflow': {'jobs': [{'name': 'a', 'runtime': 1, 'parents': ['b'],"
                              "'children': ['b']}, {'name': 'b'}]}}"),
                         0, "cycle"));
    char deep[128] = "{\"nb_res\":";
    memset(deep + strlen(deep), '[', 64);
    CU_ASSERT(is_refused(deep, 0, "64 deep"));
}

TEST(a_job_file_in_json_is_still_one)
{
    struct tq_trace *trace = read_text(json("{'name': 'workflow', 'runtime': 5}"));
    CU_ASSERT_STRING_EQUAL(trace->format, "yaml");
    tq_trace_destroy(trace);
}

#define AT "'1970-01-01 00:00:"
#define GPUS "'detail': [{'gpus': ['0', '1']}, {'gpus': ['0']}]"

TEST(phillys_job_log)
{
    struct tq_trace *trace = read_text(json(
        "[{'status': 'Pass', 'vc': 'v', 'jobid': 'a', 'user': 'u', 'submitted_time': " AT "01', "
        "'attempts': [{'start_time': " AT "02', 'end_time': " AT "05', " GPUS "}, {'start_time': "
        "null}, {'start_time': " AT "10', 'end_time': " AT "30', " GPUS "}]},"
        "{'jobid': 'b', 'submitted_time': " AT "02', 'attempts': []},"
        "{'jobid': 'c', 'submitted_time': " AT "03', 'attempts': [{'start_time': " AT "04', "
        "'end_time': 'None', " GPUS "}]}]"));
    REQUIRE(trace->jobs.count == 2 && trace->rows_read == 3);
    const struct tq_trace_job *jobs = trace->jobs.items;
    CU_ASSERT(jobs[0].runtime_ms == 23000 && jobs[0].recorded_start_ms == 2000);
    CU_ASSERT_EQUAL(trace->requests.items[jobs[0].request].total.of[TQ_MILLIGPUS], 3000);
    CU_ASSERT_EQUAL(tq_job_extent(trace, &jobs[1]), TQ_RECORD_RUNNING);
    CU_ASSERT_EQUAL(rows_noted(trace, false, "several attempts"), 1);
    tq_trace_destroy(trace);
}
