#include "tests/workloads/traces.h"
#include "workloads/structure.h"
#include "workloads/write.h"

#define HEAD "job,submit,runtime"

static const struct tq_job_structure *structure_at(const struct tq_trace *trace, size_t row)
{
    const struct tq_job_structure *structure = tq_trace_structure(trace, &trace->jobs.items[row]);
    REQUIRE(structure);
    return structure;
}

/* Also when it is read again. */
static bool is_rewritten_as(const char *text, const char *expected)
{
    bool is_same = true;
    for (int round = 0; round < 2; round++) {
        struct tq_trace *trace = read_text(round ? expected : text);
        char *written = written_by(tq_trace_write_yaml, trace);
        if (strcmp(written, expected) != 0) {
            printf("\n%s", written);
            is_same = false;
        }
        free(written);
        tq_trace_destroy(trace);
    }
    return is_same;
}

TEST(jobs_that_need_no_more_than_a_row_stay_plain)
{
    struct tq_trace *trace =
        read_text("jobs:\n"
                  "- {runtime: 1m, nodes: 2, hold: false, together: true, exit_code: 0}\n"
                  "- {job: b, submit: 5, runtime: 1, command: ls, min_node_cores: 8}\n");
    CU_ASSERT_FALSE(tq_trace_has_structure(trace));
    CU_ASSERT(writes_as(trace, HEAD ",nodes,features,command\n1,0,60,2,,\nb,5,1,,cores>=8,ls\n"));
    tq_trace_destroy(trace);
}

TEST(a_job_file_is_told_from_a_table_with_a_title)
{
    static const char one_job[] = HEAD "\n1,0,5\n";
    CU_ASSERT(reads_as("\xef\xbb\xbf# job,submit,runtime\r\n---\r\nruntime: 5\r\n", one_job));
    CU_ASSERT(reads_as("{\"jobs\": [{\"runtime\": 5}]}", one_job));
    CU_ASSERT(reads_as("- runtime: 5", one_job));
    CU_ASSERT(reads_as("jobs: 1\nuser: u1\n" HEAD "\n1,0,5\n", one_job));
    CU_ASSERT(is_refused("Report: May\njob,submit\n1,0\n", 2, "no column runtime"));
}

TEST(every_key_reaches_the_structure)
{
    struct tq_trace *trace = read_text(
        "{name: n, template: t, location: l, hold: yes, hold_until: 1m, keep: no, preemptible: no,"
        " min_cores: 1, max_cores: 2.5, min_nodes: 3, max_nodes: 4, limit: 2h, priority: 0,"
        " tasks: [{name: p, type: prepare, runtime: 1},"
        "  {name: a, command: c, runtime: 7, queue: q, sweep: 2-9:3%5, vnodes: 2, together: false,"
        "   retries: 6, retry_memory_factor: 1.5, retry_time_factor: 2, rerunnable: false,"
        "   fail_fast: true, licenses: 'm:2', exit_code: 3, failing_attempts: 4, memory_use: 2G,"
        "   checkpoint_every: 5, exclusive: false}]}");
    const struct tq_job_structure *job = structure_at(trace, 0);
    const struct tq_job_spec *spec = &job->spec;
    CU_ASSERT(*spec->name == 'n' && *spec->template_name == 't' && *spec->location == 'l');
    CU_ASSERT(spec->is_held && spec->gives_back && spec->is_not_preemptible);
    CU_ASSERT(spec->hold_until_ms == TQ_MINUTE_MS && spec->limit_ms == 2 * TQ_HOUR_MS);
    CU_ASSERT(spec->least_millicores == 1000 && spec->most_millicores == 2500);
    CU_ASSERT(spec->least_nodes == 3 && spec->most_nodes == 4);
    CU_ASSERT_EQUAL(spec->states, TQ_STATES_PRIORITY | TQ_STATES_PREEMPTIBLE);
    const struct tq_task_spec *task = &spec->tasks[1];
    const struct tq_task_work *work = &job->work[1];
    CU_ASSERT(spec->tasks[0].role == TQ_TASK_PREPARE && spec->tasks[0].states == 0);
    CU_ASSERT(task->sweep.first == 2 && task->sweep.last == 9 && task->sweep.step == 3);
    CU_ASSERT(task->most_running == 5 && tq_task_instance_count(task) == 6);
    CU_ASSERT(task->retries == 6 && task->is_not_rerunnable && task->fails_job);
    CU_ASSERT(task->retry_memory_millifactor == 1500 && task->retry_time_millifactor == 2000);
    CU_ASSERT(*task->queue == 'q' && *task->licences->name == 'm' && task->licences->count == 2);
    CU_ASSERT(task->is_limit_missing && task->limit_ms == 7000);
    CU_ASSERT_EQUAL(task->states, TQ_STATES_EXCLUSIVE | TQ_STATES_RETRIES);
    CU_ASSERT(*work->command == 'c' && work->exit_code == 3 && work->failing_attempts == 4);
    CU_ASSERT(work->memory_use->from_ms == 0 && work->memory_use->memory_mib == 2048);
    CU_ASSERT_EQUAL(work->checkpoint_every_ms, 5000);
    CU_ASSERT(trace->jobs.items->runtime_ms == 7000 && trace->jobs.items->limit_ms == TQ_NO_TIME);
    tq_trace_destroy(trace);
}

TEST(a_default_gives_way_to_a_task_and_to_its_rivals)
{
    CU_ASSERT(is_rewritten_as("{runtime: 5, nodes: 2, cores: 4, sweep: 1-2, queue: q, tasks: ["
                              "{}, {vnodes: 3, sweep: null}, {total_cores: 9}, {type: release}]}",
                              "jobs:\n- job: 1\n  submit: 0\n  queue: q\n  tasks:\n"
                              "  - {runtime: 5, nodes: 2, cores: 4, sweep: 1-2}\n"
                              "  - {runtime: 5, vnodes: 3, cores: 4}\n"
                              "  - {runtime: 5, nodes: 2, total_cores: 9, sweep: 1-2}\n"
                              "  - {runtime: 5, nodes: 2, cores: 4, type: release}\n"));
}

TEST(each_form_of_a_value_is_read)
{
    static const char expected[] =
        "jobs:\n- {job: 1, submit: 0, runtime: 1, features: '(a|b)&memory<=1T&node=n[1,3],g', "
        "memory_use: '0:1G;60:2G', max_running: 2, sweep: '-2-8:5', licences: 'm:2;x:1'}\n";
    CU_ASSERT(is_rewritten_as("{runtime: 1, features: a|b, max_node_memory: 1T,"
                              " on_nodes: ['n[1, 3]', g], memory_use: [[0, 1G], [1m, 2G]],"
                              " sweep: {start: -2, end: 8, step: 5, max_running: 2},"
                              " licences: {m: 2, x: }}",
                              expected));
    CU_ASSERT(is_rewritten_as("{runtime: 1, features: a|b, max_node_memory: 1T,"
                              " on_nodes: 'n[1,3] g', memory_use: {0: 1G, '00:01:00': 2G},"
                              " sweep: '-2 - 8:5%2', licenses: ['m:2', x]}",
                              expected));
}

TEST(failing_attempts_fail_without_an_exit_code_and_none_means_none)
{
    CU_ASSERT(reads_as("- {runtime: 1, failing_attempts: 2}\n"
                       "- {runtime: 1, failing_attempts: 0, exit_code: 9}",
                       HEAD ",exit_code,failing_attempts\n1,0,1,1,2\n2,0,1,,\n"));
}

TEST(tasks_are_named_by_name_before_number_and_a_shared_name_means_all)
{
    CU_ASSERT(is_rewritten_as(
        "{runtime: 1, tasks: [{name: a}, {name: a, after: a}, {name: '1'}, {name: 'x;y'},"
        " {after: [a, 'afterany:1:4', start: ['x;y']]}, {after: {failure: [5, 5], start: "
        "'x\\;y'}}]}",
        "jobs:\n- job: 1\n  submit: 0\n  tasks:\n"
        "  - {name: a, runtime: 1}\n"
        "  - {name: a, after: a, runtime: 1}\n"
        "  - {name: 1, runtime: 1}\n"
        "  - {name: x;y, runtime: 1}\n"
        "  - {after: 'a; 2; end:1; end:x\\;y; start:x\\;y', runtime: 1}\n"
        "  - {after: 'failure:5; start:x\\;y', runtime: 1}\n"));
}

TEST(a_fault_has_its_line)
{
    static const struct {
        const char *text;
        unsigned long line;
        const char *cause_part;
    } cases[] = {
        { "runtime: 1\nretrys: 2", 2, "did you mean \"retries\"" },
        { "tasks:\n- runtime: 1\n  user: u1", 3, "belongs in a job" },
        { "tasks:\n- runtime: 1\n- name: b", 3, "the task has no runtime" },
        { "runtime: 1\ntasks:\n- name: fetch\n- after:\n  - fecth", 5, "mean \"fetch\"" },
        { "runtime: 1\ntasks:\n- after: 2", 3, "numbered from 1 to 1" },
        { "runtime: 1\ntasks:\n- {}\n- {name: a, after: b}\n- {name: b, after: a}", 4,
          "a -> b -> a" },
        { "- {runtime: 1}\n- {runtime: 1, after: x}", 2, "no job \"x\"" },
        { "- {runtime: 1}\n- {runtime: 1, after: 3}\n- {runtime: 1, after: 2}", 2, "2 -> 3 -> 2" },
        { "runtime: 1\nafter: {soon: 1}", 2, "use success, start" },
        { "runtime: 1\nsweep: 5-1", 2, "ends before it starts" },
        { "runtime: 1\nsweep: 0-1000000", 2, "1,000,000 instances" },
        { "runtime: 1\nsweep: 1-9%2\nmax_running: 3", 2, "differs from max_running" },
        { "runtime: 1\nmemory_use: 5:1G;5:2G", 2, "later than" },
        { "runtime: 1\nlicences: m:0", 2, "counts from 1" },
        { "runtime: 1\nlicences: a\nlicenses: b", 3, "two spellings" },
        { "runtime: 1\non_nodes: n[1-", 2, "names or ranges" },
        { "runtime: 1\nfeatures: a,b", 2, "write a&b" },
        { "runtime: 1\nnodes: 2\nvnodes: 2", 1, "both given" },
        { "runtime: 1\nmin_node_cores: 2\nmax_node_cores: 1", 1, "more than max_node_cores" },
        { "runtime: 1\nsubmit: 2024-01-01\nhold_until: 5", 3, "mix dates" },
        { "runtime: 1\n\ttasks:", 2, "tab" },
        { "tasks: []", 1, "needs a task" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++)
        CU_ASSERT(is_refused(cases[i].text, cases[i].line, cases[i].cause_part));
}

TEST(an_included_task_lies_between_the_jobs_defaults_and_its_own_keys)
{
    test_text_file("base.yaml", "{name: base, runtime: 1, cores: 2, memory: 1G}");
    test_text_file("saved.yaml", "{include: base.yaml, cores: 4, disk: 1T}");
    CU_ASSERT(
        is_rewritten_as("{gpus: 1, cores: 8, tasks: [{include: saved.yaml},"
                        " {include: saved.yaml, name: b, memory: 2G, disk: null}]}",
                        "jobs:\n- job: 1\n  submit: 0\n  tasks:\n"
                        "  - {name: base, runtime: 1, cores: 4, memory: 1G, disk: 1T, gpus: 1}\n"
                        "  - {name: b, runtime: 1, cores: 4, memory: 2G, gpus: 1}\n"));
}

static bool fails_in(const char *text, const char *file_part, const char *cause_part)
{
    struct tq_error err;
    struct tq_trace *trace =
        tq_trace_read(test_text_file("trace", text), &(struct tq_read_options){ 0 }, &err);
    tq_trace_destroy(trace);
    return !trace && strstr(err.file, file_part) && err.line == 1 && strstr(err.cause, cause_part);
}

TEST(includes_are_bounded_and_a_fault_names_the_included_file)
{
    test_text_file("ping.yaml", "include: pong.yaml");
    test_text_file("pong.yaml", "include: ./ping.yaml");
    CU_ASSERT(fails_in("include: ping.yaml", "pong.yaml", "forms a cycle"));
    CU_ASSERT(fails_in("include: .", "trace", "not a file"));
    test_text_file("deep0", "runtime: 1");
    for (int depth = 1; depth <= 16; depth++) {
        char name[16], text[32];
        snprintf(name, sizeof name, "deep%d", depth);
        snprintf(text, sizeof text, "include: deep%d", depth - 1);
        test_text_file(name, text);
    }
    CU_ASSERT(reads_as("include: deep15", HEAD "\n1,0,1\n"));
    CU_ASSERT(fails_in("include: deep16", "deep", "at most 16 deep"));
    CU_ASSERT(fails_in("tasks: [include: deep15, include: deep16]", "deep", "at most 16 deep"));
}

TEST(a_table_keeps_all_its_columns_through_a_job_file)
{
    static const char table[] =
        HEAD ",limit,nodes,cores,memory,gpus,features,exclusive,name,user,account,queue,qos,"
             "priority,after,kind,eligible,start,outcome,memory_use,machine_cores,unix_start_time,"
             "predicted,prefer,command\n"
             "null,1.5,2,unlimited,2,0.5,1G,1,a|b,true,\"x: #y\",u1,007,q,s,-3,,k,2,3,timeout,300M,"
             "64,-100,9,c,\"a\nb \"\"c\"\"\"\n"
             "7,2,0,,,,,,,false,,,,,,0,end:null,,,,,,64,-100,,,\n";
    struct tq_trace *trace = read_text(table);
    char *expected = written_by(tq_trace_write_csv, trace);
    char *job_file = written_by(tq_trace_write_yaml, trace);
    ASSERT_CONTAINS(job_file, "recorded_memory_use: 300M");
    ASSERT_CONTAINS(expected, "end:null");
    CU_ASSERT(reads_as(job_file, expected));
    free(job_file);
    free(expected);
    tq_trace_destroy(trace);
}
