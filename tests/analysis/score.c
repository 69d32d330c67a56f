#include "analysis/score.h"

#include <jansson.h>

#include "analysis/warnings.h"
#include "tests/analysis/fixture.h"

struct scene {
    struct tq_trace *trace;
    struct tq_config *config;
    struct tq_score *score;
    struct tq_observer observer;
};

static struct scene scene_on(int64_t cores)
{
    return (struct scene){ .trace = fixture_trace(), .config = fixture_pool(cores) };
}

static void begin(struct scene *scene, struct tq_score_options options)
{
    struct tq_error err;
    scene->score = tq_score_create(scene->trace, scene->config, &options, &err);
    REQUIRE(scene->score);
    scene->observer = tq_score_observer(scene->score);
}

static void run(struct scene *scene, size_t row, int64_t start_s, int64_t end_s)
{
    fixture_run(scene->observer, scene->trace, row, start_s, end_s);
}

static const struct tq_summary *finish(struct scene *scene)
{
    struct tq_error err;
    const struct tq_summary *summary = tq_score_finish(scene->score, &err);
    REQUIRE(summary);
    return summary;
}

static void clear(struct scene *scene)
{
    tq_score_destroy(scene->score);
    tq_config_destroy(scene->config);
    tq_trace_destroy(scene->trace);
}

static bool warns(const struct tq_summary *summary, const char *code)
{
    struct tq_warning warning;
    for (size_t cursor = 0; tq_next_warning(summary, &cursor, &warning);)
        if (strcmp(warning.code, code) == 0)
            return true;
    return false;
}

/* On 4 cores: a whole-machine job, two that wait for it, of which one is cut off, and a reject. */
static const struct tq_summary *score_story(struct scene *scene, struct tq_score_options options)
{
    *scene = scene_on(4);
    fixture_job(scene->trace, 1000, 100, 4)->recorded_start_ms = 1007 * TQ_SECOND_MS;
    fixture_job(scene->trace, 1020, 5, 1)->recorded_start_ms = 1200 * TQ_SECOND_MS;
    fixture_job(scene->trace, 1060, 300, 2)->limit_ms = 100 * TQ_SECOND_MS;
    fixture_job(scene->trace, 1070, 10, 5)->recorded_start_ms = 9000 * TQ_SECOND_MS;
    begin(scene, options);
    fixture_reject(scene->observer, 3, TQ_REASON_TOO_MANY_CORES);
    run(scene, 0, 1000, 1100);
    run(scene, 1, 1100, 1105);
    run(scene, 2, 1100, 1200);
    return finish(scene);
}

TEST(figures_follow_their_definitions)
{
    struct scene scene;
    const struct tq_summary *summary = score_story(&scene, (struct tq_score_options){ 0 });
    CU_ASSERT_EQUAL(summary->all.jobs, 4);
    CU_ASSERT_EQUAL(summary->all.outcomes[TQ_OUTCOME_COMPLETED], 2);
    CU_ASSERT_EQUAL(summary->all.outcomes[TQ_OUTCOME_TIMEOUT], 1);
    CU_ASSERT_EQUAL(summary->rejections[TQ_REASON_TOO_MANY_CORES], 1);
    CU_ASSERT_EQUAL(summary->missing_limits, 3);
    CU_ASSERT_EQUAL(summary->all.wait.mean, 40000);
    CU_ASSERT_EQUAL(summary->all.wait.max, 80000);
    ASSERT_CLOSE(summary->all.bounded_slowdown, (1 + 85 / 10.0 + 140 / 100.0) / 3);
    ASSERT_CLOSE(summary->all.area_response_ms, 1000 * (400 * 100 + 5 * 85 + 200 * 140) / 605.0);
    CU_ASSERT_EQUAL(summary->makespan_ms, 200000);
    ASSERT_CLOSE(summary->use[TQ_MILLICORES], 605 / 800.0);
    CU_ASSERT(isnan(summary->use[TQ_MILLIGPUS]));
    ASSERT_CLOSE(summary->work_cut, 400 / 1005.0);
    CU_ASSERT(warns(summary, "jobs-rejected") && warns(summary, "limits-cut-work"));
    CU_ASSERT(warns(summary, "record-exceeds-machine"));
    clear(&scene);
}

TEST(recorded_waits_are_compared_on_the_same_jobs)
{
    struct scene scene;
    const struct tq_metrics *all = &score_story(&scene, (struct tq_score_options){ 0 })->all;
    CU_ASSERT_EQUAL(all->recorded_wait.count, 2);
    CU_ASSERT_EQUAL(all->recorded_wait.mean, 93500);
    CU_ASSERT_EQUAL(all->paired_wait.count, 2);
    CU_ASSERT_EQUAL(all->paired_wait.p95, 76000);
    clear(&scene);
}

TEST(warm_up_jobs_count_only_in_use)
{
    struct scene scene;
    const struct tq_summary *summary =
        score_story(&scene, (struct tq_score_options){ .warmup_ms = 60 * TQ_SECOND_MS });
    CU_ASSERT_EQUAL(summary->warmup_jobs, 2);
    CU_ASSERT_EQUAL(summary->all.jobs, 2);
    CU_ASSERT_EQUAL(summary->all.wait.max, 40000);
    CU_ASSERT_EQUAL(summary->all.recorded_wait.count, 0);
    CU_ASSERT_EQUAL(summary->makespan_ms, 140000);
    ASSERT_CLOSE(summary->use[TQ_MILLICORES], (160 + 5 + 200) / 560.0);
    struct tq_error err;
    struct tq_score_options too_long = { .warmup_ms = 70 * TQ_SECOND_MS + 1 };
    CU_ASSERT_PTR_NULL(tq_score_create(scene.trace, scene.config, &too_long, &err));
    ASSERT_CONTAINS(err.cause, "no job to score");
    clear(&scene);
}

TEST(each_group_is_scored_alone)
{
    struct scene scene;
    const struct tq_metrics *sizes =
        score_story(&scene, (struct tq_score_options){ .by[TQ_BY_SIZE] = true })
            ->by[TQ_BY_SIZE]
            .metrics;
    CU_ASSERT(sizes[0].wait.median == 80000 && sizes[0].recorded_wait.median == 180000);
    CU_ASSERT(sizes[1].wait.median == 40000 && sizes[1].core_ms == 200000);
    CU_ASSERT(sizes[2].wait.median == 0 && sizes[2].bounded_slowdown == 1);
    CU_ASSERT(sizes[3].outcomes[TQ_OUTCOME_REJECTED] == 1 && isnan(sizes[3].bounded_slowdown));
    clear(&scene);
}

TEST(an_empty_trace_gives_nulls)
{
    struct scene scene = scene_on(4);
    begin(&scene, (struct tq_score_options){ .warmup_ms = 5, .by[TQ_BY_KIND] = true });
    const struct tq_summary *summary = finish(&scene);
    char text[4096] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    struct tq_error err;
    REQUIRE(out && tq_summary_write_json(summary, out, &err) == 0);
    tq_summary_write_text(summary, "empty", out);
    fclose(out);
    CU_ASSERT_PTR_NULL(strstr(text, "nan"));
    json_t *root = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
    CU_ASSERT(json_is_null(json_object_get(root, "makespan_s")));
    CU_ASSERT(json_is_null(json_object_get(root, "bounded_slowdown")));
    CU_ASSERT_EQUAL(json_array_size(json_object_get(root, "warnings")), 0);
    json_decref(root);
    clear(&scene);
}

/* Of 100 jobs of 100 s, so many wait, and the first is cut short by so much. */
static bool hundred_jobs_warn(size_t waiting, int64_t cut_s, const char *code)
{
    struct scene scene = scene_on(101);
    for (size_t row = 0; row < 100; row++)
        fixture_job(scene.trace, 0, 100, row == 0 ? 101 : 1);
    begin(&scene, (struct tq_score_options){ 0 });
    for (size_t row = 0; row < 100; row++)
        run(&scene, row, row < waiting, (row < waiting) + 100 - (row == 0 ? cut_s : 0));
    bool does = warns(finish(&scene), code);
    clear(&scene);
    return does;
}

TEST(warnings_begin_at_their_thresholds)
{
    CU_ASSERT(hundred_jobs_warn(1, 0, "little-waiting"));
    CU_ASSERT(!hundred_jobs_warn(2, 0, "little-waiting"));
    CU_ASSERT(!hundred_jobs_warn(2, 1, "limits-cut-work"));
    CU_ASSERT(hundred_jobs_warn(2, 2, "limits-cut-work"));
}
