/* The accounting logs of Torque, PBS Pro and Grid Engine. */
#include "tests/workloads/traces.h"

#include "workloads/record.h"

/* 1700000000 is 22:13:20 UTC on 14 November 2023. These logs are five hours behind. */
#define BASE_MS INT64_C(1700000000000)
#define AT(minutes_seconds) "11/14/2023 17:" minutes_seconds ";"
#define JOB "user=ann queue=batch ctime=1700000000 qtime=1700000000 etime=1700000000 "
#define ENDED(pairs)                                                                               \
    AT("15:00") "E;1.head;" JOB "start=1700000010 end=1700000100 Exit_status=0 " pairs "\n"

/* "id submit start runtime outcome", with times from BASE_MS, for each job. */
static bool has_jobs(const struct tq_trace *trace, const char *expected)
{
    static const char *const extents[] = { NULL, "withdrawn", "running", "waiting" };
    char text[1024] = "", id[TQ_NUMBER_TEXT_SIZE];
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        const struct tq_trace_details *details = &trace->details.items[job->details];
        int64_t start_ms = details->extent == TQ_RECORD_WITHDRAWN ? details->withdrawn_ms
                           : details->extent == TQ_RECORD_WAITING ? BASE_MS
                                                                  : job->recorded_start_ms;
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s %g %g %g %s\n",
                 tq_trace_job_id(trace, job, id), (double)(job->submit_ms - BASE_MS) / 1000,
                 (double)(start_ms - BASE_MS) / 1000,
                 details->extent ? 0 : (double)job->runtime_ms / 1000,
                 details->extent ? extents[details->extent]
                                 : tq_outcome_name(job->recorded_outcome));
    }
    size_t counted = trace->jobs.count - rows_noted(trace, false, TQ_RANGE_NOTE);
    for (size_t at = 0; at < trace->notes.count; at++)
        counted += trace->notes.items[at].dropped ? trace->notes.items[at].rows : 0;
    CU_ASSERT_EQUAL(counted, trace->rows_read);
    if (strcmp(text, expected) != 0)
        fprintf(stderr, "got:\n%s", text);
    return strcmp(text, expected) == 0;
}

static bool gives_jobs(const char *log, const char *expected)
{
    struct tq_trace *trace = read_text(log);
    bool is_right = has_jobs(trace, expected);
    tq_trace_destroy(trace);
    return is_right;
}

/* "vnodes cores GPUs MiB limit hosts features" of the first job, with amounts in all. */
static bool gives_size(const char *log, const char *expected)
{
    struct tq_trace *trace = read_text(log);
    const struct tq_trace_job *job = trace->jobs.items;
    const struct tq_request *request = &trace->requests.items[job->request];
    char text[256];
    snprintf(text, sizeof text, "%u%s%s %ld %ld %ld %ld [%s] %s", request->vnodes,
             request->apart ? "n" : "v", request->exclusive ? "x" : "",
             tq_request_amount(request, TQ_MILLICORES) / 1000,
             tq_request_amount(request, TQ_MILLIGPUS) / 1000,
             tq_request_amount(request, TQ_MEMORY_MIB), tq_max(job->limit_ms, 0) / 1000,
             tq_trace_text(trace, trace->details.items[job->details].hosts),
             request->features ? request->features : "-");
    tq_trace_destroy(trace);
    if (strcmp(text, expected) != 0)
        fprintf(stderr, "got: %s\n", text);
    return strcmp(text, expected) == 0;
}

TEST(pbs_requests_are_read_in_each_dialect)
{
    static const char *const cases[][2] = {
        { ENDED("Resource_List.nodes=2:ppn=08:ib:gpus=1:shared Resource_List.pmem=1gb "
                "Resource_List.walltime=10:30"),
          "2n 16 2 16384 630 [] ib" },
        { ENDED("Resource_List.nodes=1:ppn=4:ib+n7:ppn=2#excl"), "2nx 6 0 0 0 [] -" },
        { ENDED("Resource_List.procs=12 Resource_List.nodect=1"), "12v 12 0 0 0 [] -" },
        { ENDED("Resource_List.select=3:ncpus=4:ngpus=1:mem=2gb Resource_List.place=free"),
          "3v 12 3 6144 0 [] -" },
        { ENDED("Resource_List.select=2:ncpus=4 Resource_List.place=scatter:excl"),
          "2nx 8 0 0 0 [] -" },
        { ENDED("Resource_List.walltime=soon"), "1v 1 0 0 0 [] -" },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(cases); at++)
        CU_ASSERT(gives_size(cases[at][0], cases[at][1]));
}

TEST(what_pbs_allocated_replaces_what_was_asked)
{
    static const char *const cases[][2] = {
        { ENDED("exec_host=a/0+b/0+a/1+a/2 Resource_List.nodes=4"), "2n 4 0 0 0 [a,b] -" },
        { ENDED("exec_host=a/0-3,6+b/1 exec_gpus=a-gpu/0-1+b-gpu/0"), "2n 6 3 0 0 [a,b] -" },
        { ENDED("exec_host=a/0 Resource_List.ncpus=8"), "1v 8 0 0 0 [a] -" },
        { ENDED("exec_host=a/0*4+a/1*4 Resource_List.select=2:ncpus=4"), "1v 8 0 0 0 [a] -" },
        { ENDED("exec_host=a/0*0 exec_vnode=(a[0]:ncpus=2:mem=1gb+a[1]:ncpus=2:ngpus=1)"),
          "1v 4 1 1024 0 [a] -" },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(cases); at++)
        CU_ASSERT(gives_size(cases[at][0], cases[at][1]));
}

/* clang-format off */
TEST(pbs_names_may_hold_spaces_and_semicolons)
{
    struct tq_trace *trace = read_text(ENDED("jobname=my run;2 account=\"x user=eve\" session=4"));
    const struct tq_trace_job *job = trace->jobs.items;
    CU_ASSERT_STRING_EQUAL(tq_trace_text(trace, trace->details.items[job->details].name),
                           "my run;2");
    CU_ASSERT_STRING_EQUAL(tq_trace_text(trace, job->account), "x user=eve");
    CU_ASSERT_STRING_EQUAL(tq_trace_text(trace, job->user), "ann");
    tq_trace_destroy(trace);
}

TEST(a_torque_rerun_keeps_the_last_attempt_despite_its_stale_start)
{
    struct tq_trace *trace = read_text(
        AT("13:20") "Q;1.head;queue=batch\n"
        AT("13:30") "S;1.head;" JOB "start=1700000010 exec_host=a/0-1\n"
        AT("14:00") "R;1.head;\n"
        AT("14:20") "S;1.head;" JOB "start=1700000010 exec_host=b/0-1\n"
        AT("15:00") "E;1.head;" JOB "start=1700000010 exec_host=b/0-1 end=1700000100 "
                    "Exit_status=0\n");
    CU_ASSERT(has_jobs(trace, "1 0 60 40 completed\n"));
    for (size_t at = 0; at < trace->notes.count; at++)
        CU_ASSERT_DOUBLE_EQUAL(trace->notes.items[at].core_ms,
                               strstr(trace->notes.items[at].cause, "attempt") ? 60000 : 0, 0);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "earlier attempt"), 1);
    tq_trace_destroy(trace);
}

TEST(pbs_jobs_that_did_not_finish_are_told_apart)
{
    struct tq_trace *trace = read_text(
        "3:10;E;9.head;the end of a line\n"
        AT("13:20") "Q;1.head;" JOB "Resource_List.ncpus=2\n"
        AT("13:20") "Q;2.head;" JOB "Resource_List.ncpus=2\n"
        AT("13:20") "Q;3.head;queue=batch\n"
        AT("13:30") "S;4.head;" JOB "start=1700000010 exec_host=a/0\n"
        AT("13:30") "S;5.head;" JOB "start=1700000010 exec_host=a/1\n"
        AT("13:40") "D;1.head;requestor=ann@login\n"
        AT("13:40") "D;3.head;requestor=ann@login\n"
        AT("13:50") "D;5.head;requestor=ann@login\n"
        AT("13:50") "B;R7.head;owner=ann\n"
        AT("13:50") "a;2.head;Priority=4\n");
    CU_ASSERT(has_jobs(trace, "1 0 20 0 withdrawn\n2 0 0 0 waiting\n4 0 10 0 running\n"
                              "5 0 10 20 cancelled\n"));
    CU_ASSERT_EQUAL(rows_noted(trace, true, "whose request the log does not give"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "cut short"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "reservation"), 1);
    tq_trace_destroy(trace);
}

TEST(an_array_is_its_members_whether_they_started_or_not)
{
    CU_ASSERT(gives_jobs(
        AT("13:20") "Q;7[].head;" JOB "array_indices=1-7:2 Resource_List.ncpus=1\n"
        AT("13:30") "S;7[].head;" JOB "start=1700000010 array_indices=1-7:2\n"
        AT("13:40") "D;7[5].head;requestor=ann@login\n"
        AT("14:00") "E;7[1].head;" JOB "start=1700000010 end=1700000040 Exit_status=0\n"
        AT("14:00") "E;8-2.head;" JOB "start=1700000010 end=1700000040 Exit_status=1\n"
        AT("14:20") "D;7[].head;requestor=ann@login\n"
        AT("14:20") "E;7[].head;" JOB "start=1700000010 end=1700000060 Exit_status=0\n",
        "7[1] 0 10 30 completed\n7[3] 0 60 0 withdrawn\n7[5] 0 20 0 withdrawn\n"
        "7[7] 0 60 0 withdrawn\n8[2] 0 10 30 failed\n"));
}

TEST(suspended_time_is_not_run_time)
{
    CU_ASSERT(gives_jobs(AT("13:30") "S;1.head;" JOB "start=1700000010\n"
                         AT("13:40") "z;1.head;resources_used.ncpus=1\n"
                         AT("14:10") "r;1.head;\n" ENDED(""), "1 0 10 60 completed\n"));
}

TEST(an_exit_status_is_read_by_its_system)
{
    CU_ASSERT(gives_jobs(
        AT("15:00") "E;1.h;" JOB "start=1700000010 end=1700000100 Exit_status=-11\n"
        AT("15:00") "E;2.h;" JOB "start=1700000010 end=1700000100 Exit_status=-27 run_count=1\n"
        AT("15:00") "E;3.h;" JOB "start=1700000010 end=1700000100 Exit_status=271\n"
        AT("15:00") "E;4.h;" JOB "start=1700000010 end=1700000100 Exit_status=271 "
                    "Resource_List.walltime=60\n"
        AT("15:00") "E;5.h;" JOB "start=0 end=1700000100 Exit_status=271\n"
        AT("15:00") "E;6.h;" JOB "start=1700000010 end=1700000100 Exit_status=-10 "
                    "Resource_List.walltime=60\n"
        AT("15:00") "E;7.h;" JOB "start=1700000010 end=1700000100 Exit_status=-10 "
                    "Resource_List.walltime=600\n",
        "1 0 10 90 timeout\n2 0 10 90 out-of-memory\n3 0 10 90 cancelled\n4 0 10 90 timeout\n"
        "5 0 100 0 withdrawn\n6 0 10 90 timeout\n7 0 10 90 out-of-memory\n"));
}

TEST(daily_files_join_in_any_order_and_may_repeat)
{
    const char *first = test_text_file("20231114",
        AT("13:20") "Q;2.head;" JOB "Resource_List.ncpus=1\n"
        AT("13:30") "S;1.head;" JOB "start=1700000010 exec_host=a/0\n");
    const char *second = test_text_file("20231115",
        "11/15/2023 17:13:20;D;2.head;requestor=ann@login\n");
    const char *third = test_text_file("20231116",
        "11/16/2023 17:13:20;E;1.head.example.org;" JOB "start=1700000010 end=1700172800 "
        "Exit_status=0\n");
    const char *more[] = { first, second, first };
    struct tq_read_options options = { .more_paths = (char **)more, .more_path_count = 3 };
    struct tq_error err;
    struct tq_trace *trace = tq_trace_read(third, &options, &err);
    REQUIRE(trace);
    CU_ASSERT(has_jobs(trace, "1 0 10 172790 completed\n2 0 86400 0 withdrawn\n"));
    tq_trace_destroy(trace);
    more[1] = test_text_file("plain.csv", "job,submit,runtime\n1,0,5\n");
    CU_ASSERT_PTR_NULL(tq_trace_read(third, &options, &err));
    ASSERT_CONTAINS(err.cause, "of one kind");
}

TEST(a_stamp_follows_a_change_of_the_clocks)
{
    CU_ASSERT(gives_jobs(
        AT("13:20") "Q;2.head;" JOB "Resource_List.ncpus=1\n"
        "11/14/2023 17:13:20;E;1.head;" JOB "start=1700000010 end=1700003600 Exit_status=0\n"
        "11/14/2023 17:14:20;D;2.head;requestor=ann@login\n",
        "1 0 10 3590 completed\n2 0 3660 0 withdrawn\n"));
}

TEST(a_job_number_that_comes_round_is_another_job)
{
    CU_ASSERT(gives_jobs(ENDED("")
        AT("20:00") "E;1.head;user=ann ctime=1700000200 start=1700000300 end=1700000400 "
                    "Exit_status=0\n", "1 0 10 90 completed\n1 200 300 100 completed\n"));
}

TEST(other_files_of_these_systems_are_refused_for_what_they_are)
{
    CU_ASSERT(is_refused("#!/bin/sh\n#PBS -l nodes=1\n./run\n", 0, "job script"));
    CU_ASSERT(is_refused(AT("13:20") "0008;PBS_Server;Job;1.head;Job Queued\n", 0, "daemon's log"));
    CU_ASSERT(is_refused(AT("13:20") "Q;1.head;queue=batch\n", 0, "every row was dropped"));
    CU_ASSERT(is_refused("# Version: 8\n# DO NOT MODIFY THIS FILE MANUALLY!\n", 0, "has no jobs"));
    CU_ASSERT(is_refused("====================\nqname  all.q\n", 0, "qacct"));
}

TEST(a_table_with_a_date_first_stays_a_table)
{
    struct tq_trace *trace = read_text("submit;user;job;runtime;name\n" AT("13:20") "a;1;5;x=1\n");
    CU_ASSERT_STRING_EQUAL(trace->format, "csv");
    tq_trace_destroy(trace);
}

#define SGE(name, times, failure, slots, category, task)                                           \
    "all.q:n1:staff:ann:" name ":sge:0:" times ":" failure ":90:1.5:0.1:2048.000000:0:0:0:0:9:0:" \
    "0:0.0:0:0:0:0:3:4:NONE:defaultdepartment:" slots ":1.6:0.1:0.0:" category ":0.0:" task       \
    ":1000.0:0:0"
#define RAN "1700000000:1700000010:1700000100"

TEST(grid_engine_rows_of_one_job_are_joined)
{
    struct tq_trace *trace = read_text("# Version: 8.1.9\n"
        SGE("mpi:1", RAN, "0:0", "mpi:8:0", "-pe mpi 8", "1.n2") "\n"
        SGE("mpi:1", RAN, "0:0", "mpi:8:0", "-pe mpi 8", "NONE") "\n"
        SGE("a:b:2", RAN, "0:3", "NONE:1:4", "NONE", "NONE") "\n"
        SGE("a:b:2", RAN, "37:137", "NONE:1:5", "-l h_rt=0:1:30", "NONE") "\n"
        SGE("again:3", RAN, "25:99", "NONE:1:0", "NONE", "NONE") "\n"
        SGE("again:3", "1700000100:1700000120:1700000125", "0:0", "NONE:1:0", "NONE", "NONE") "\n"
        SGE("lost:4", "0:0:0", "1:0", "NONE:1:0", "NONE", "NONE") "\n"
        "all.q:n1:staff:ann:cut:5:sge:0:17000");
    CU_ASSERT(has_jobs(trace, "1 0 10 90 completed\n2_4 0 10 90 failed\n2_5 0 10 90 timeout\n"
                              "3 0 120 5 completed\n"));
    CU_ASSERT_EQUAL(rows_noted(trace, true, "task of a parallel job"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "no start or end"), 1);
    CU_ASSERT_EQUAL(rows_noted(trace, true, "cut short"), 1);
    tq_trace_destroy(trace);
}

TEST(grid_engine_times_may_be_milliseconds_or_microseconds)
{
    CU_ASSERT(gives_jobs(
        SGE("univa:1", "1700000000250:1700000010500:1700000100000", "100:137", "NONE:1:0", "NONE",
            "NONE") ":default:ann@login:4096:0:login:/home/ann:qsub -l a=b job.sh:89.5:1\n",
        "1 0.25 10.5 89.5 cancelled\n"));
    CU_ASSERT(gives_jobs(
        "{\"job_number\":2,\"task_number\":3,\"qname\":\"all.q\",\"owner\":\"ann\",\"slots\":2,"
        "\"submission_time\":1700000000000000,\"start_time\":1700000010000000,"
        "\"end_time\":1700000100500000,\"failed\":0,\"exit_status\":0}\n",
        "2_3 0 10 90.5 completed\n"));
}

TEST(grid_engine_requests_come_from_the_category)
{
    CU_ASSERT(gives_size(SGE("a:1", RAN, "0:0", "smp:4:0",
                             "-U lab -l h_rt=2:00:00,h_vmem=8G,mem_free=2G,gpu=1 -pe smp 4", "NONE"),
                         "1v 4 1 8192 7200 [n1] -"));
    CU_ASSERT(gives_size(SGE("a:1", RAN, "0:0", "mpi:4:0",
                             "-l s_rt=600,h_vmem=512M -soft -l h_rt=5", "NONE"),
                         "4v 4 0 2048 600 [] -"));
    CU_ASSERT(gives_size(SGE("a:1", RAN, "0:0", "ompi:32:0", "-l exclusive=true", "NONE"),
                         "0nx 32 0 0 0 [] -"));
}
/* clang-format on */
