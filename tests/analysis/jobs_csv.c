#include "analysis/jobs_csv.h"

#include "tests/analysis/stream.h"

TEST(cores_are_summed_by_node_and_text_stays_text)
{
    struct tq_config *config = fixture_site("nodes: {std: {count: 3, cores: 8}}");
    struct tq_trace *trace = fixture_trace();
    fixture_job(trace, 1, 2, 5)->user = fixture_text(trace, "=a,b");
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    struct tq_error err;
    struct tq_jobs_csv *csv = out ? tq_jobs_csv_create(trace, config, out, "jobs", &err) : NULL;
    REQUIRE(csv);
    const struct tq_run runs[] = {
        { .node = 0, .vnodes = 2, .vnode_millicores = 500, .held = { { 8000 } } },
        { .node = 2, .vnodes = 1, .vnode_millicores = 500 },
        { .node = 2, .vnodes = 2, .vnode_millicores = 500 },
    };
    struct tq_attempt attempt = { .outcome = TQ_OUTCOME_COMPLETED,
                                  .eligible_ms = 1000,
                                  .start_ms = 1250,
                                  .end_ms = 3250,
                                  .runs = runs,
                                  .run_count = TQ_COUNT_OF(runs) };
    CU_ASSERT_EQUAL(tq_jobs_csv_observer(csv).attempt_ended(csv, &attempt, &err), 0);
    fclose(out);
    ASSERT_CONTAINS(text, "\n1,,,1,1,1,1.25,3.25,completed,std1*1+std3*1.5,0.25,2,5,0,0,0,,"
                          "\"'=a,b\",,,high-cpu,");
    tq_jobs_csv_destroy(csv);
    tq_trace_destroy(trace);
    tq_config_destroy(config);
}

TEST(a_row_names_its_instance_and_says_what_befell_it)
{
    struct stream stream = stream_on("nodes: {std: {count: 1, cores: 8, memory: 8G}}");
    fixture_job(stream.trace, 0, 20, 1);
    struct tq_task_spec tasks[] = { stream_task("part-***", 1), stream_task(NULL, 3) };
    tasks[0].sweep = (struct tq_sweep){ 10, 30, 5 };
    stream_give_tasks(&stream, tasks, TQ_COUNT_OF(tasks), 20);
    char text[2048] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    struct tq_error err;
    struct tq_jobs_csv *csv =
        out ? tq_jobs_csv_create(stream.trace, stream.config, out, "jobs", &err) : NULL;
    REQUIRE(csv);
    stream.observer = tq_jobs_csv_observer(csv);
    stream_run(&stream, (struct stream_attempt){ .instance = 2,
                                                 .number = 3,
                                                 .eligible_s = 40,
                                                 .start_s = 45,
                                                 .end_s = 60,
                                                 .launch_s = 1,
                                                 .suspended_s = 2,
                                                 .lost_s = 12,
                                                 .memory_mib = 512,
                                                 .outcome = TQ_OUTCOME_NODE_FAILED,
                                                 .stop_reason = TQ_REASON_NODE_DOWN });
    stream_refuse(&stream, 0, 1, TQ_REASON_DEPENDENCY, "=on, say");
    stream_refuse(&stream, 0, 0, TQ_REASON_NO_SUCH_QUEUE, NULL);
    fclose(out);
    ASSERT_CONTAINS(text, "\n1,part-020,20,3,0,40,45,60,node-failed,std1*1,5,20,1,512,");
    ASSERT_CONTAINS(text, ",1,2,12,its node went down,\n1,2,,1,0,0,,,cancelled,,,20,3,0,");
    ASSERT_CONTAINS(text, ",high-cpu,a dependency can no longer be met,,,,,,,\"'=on, say\"\n");
    ASSERT_CONTAINS(text, "\n1,,,1,0,0,,,rejected,");
    tq_jobs_csv_destroy(csv);
    stream_clear(&stream);
}
