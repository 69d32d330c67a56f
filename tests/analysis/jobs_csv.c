#include "analysis/jobs_csv.h"

#include "tests/analysis/fixture.h"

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
