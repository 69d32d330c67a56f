#include <math.h>

#include "tests/support/random.h"
#include "tests/workloads/generated.h"
#include "tests/workloads/traces.h"
#include "workloads/replicate.h"
#include "workloads/structure.h"
#include "workloads/write.h"

#define WEEK_MS (7 * TQ_DAY_MS)

struct log_shape {
    int jobs, users;
    int64_t span_s;
    bool has_links; /* with ids that repeat, and holds */
};

static struct tq_trace *random_log(uint64_t seed, struct log_shape shape)
{
    struct dice dice = { seed };
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    fputs("job,submit,runtime,cores,gpus,user,queue,name,eligible,start,after,hold_until\n", out);
    for (int row = 0; row < shape.jobs; row++) {
        long submit_s = 1000 + shape.span_s * row / (shape.jobs - 1);
        int ids = shape.has_links ? 40 : shape.jobs;
        const char *prefix = shape.has_links && seed % 2 ? "j" : "";
        fprintf(out, "%s%d,%ld,%ld,%ld,%d,u%ld,q%ld,n%d,%ld,%ld,", prefix, row % ids, submit_s,
                roll(&dice, 1, 9000), roll(&dice, 1, 8), one_in(&dice, 4),
                roll(&dice, 1, shape.users), roll(&dice, 1, 3), row, submit_s + 5, submit_s + 9);
        if (shape.has_links && row >= 30 && one_in(&dice, 2))
            fprintf(out, "end:%s%ld", prefix, (row - roll(&dice, 1, row % 5 ? 2 : 30)) % ids);
        if (shape.has_links && one_in(&dice, 5))
            fprintf(out, ",%ld\n", submit_s + 77);
        else
            fputs(",\n", out);
    }
    fclose(out);
    struct tq_trace *trace = read_text(text);
    free(text);
    return trace;
}

static struct tq_replicator *replicator_for(const struct tq_trace *source,
                                            struct tq_drawing drawing)
{
    struct tq_error err;
    struct tq_replicator *replicator = tq_replicator_create(source, &mixed, &drawing, &err);
    if (!replicator)
        test_abandon(__FILE__, __LINE__, err.cause);
    return replicator;
}

static struct tq_replicate draw(const struct tq_trace *source, struct tq_drawing drawing,
                                size_t number)
{
    struct tq_replicator *replicator = replicator_for(source, drawing);
    struct tq_replicate replicate;
    struct tq_error err;
    REQUIRE(tq_replicator_draw(replicator, number, &replicate, &err) == 0);
    tq_replicator_destroy(replicator);
    return replicate;
}

static struct tq_drawing settled(struct tq_trace *source, struct tq_drawing drawing)
{
    struct tq_replicator *replicator = replicator_for(source, drawing);
    drawing = *tq_replicator_drawing(replicator);
    tq_replicator_destroy(replicator);
    tq_trace_destroy(source);
    return drawing;
}

static bool refuses(struct tq_trace *source, struct tq_drawing drawing, const char *cause_part)
{
    struct tq_error err;
    struct tq_replicator *replicator = tq_replicator_create(source, &mixed, &drawing, &err);
    bool is_as_expected =
        !replicator && err.kind == TQ_ERROR_INPUT && strstr(err.cause, cause_part);
    tq_replicator_destroy(replicator);
    tq_trace_destroy(source);
    return is_as_expected;
}

/* The naive twin of the sums that resampling keeps. */
static double demand(const struct tq_trace *trace, enum tq_resource resource)
{
    const struct tq_trace_job *jobs = trace->jobs.items;
    double work = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_job_structure *structure = tq_trace_structure(trace, &jobs[row]);
        if (!structure)
            work += (double)tq_request_amount(&trace->requests.items[jobs[row].request], resource) *
                    (double)jobs[row].runtime_ms;
        for (size_t i = 0; structure && i < structure->spec.task_count; i++)
            work += (double)tq_request_amount(&structure->spec.tasks[i].request, resource) *
                    (double)tq_task_instance_count(&structure->spec.tasks[i]) *
                    (double)structure->work[i].runtime_ms;
    }
    return work / (double)tq_max(jobs[trace->jobs.count - 1].submit_ms - jobs[0].submit_ms, 1);
}

static double true_error(const struct tq_trace *source, const struct tq_trace *trace, double scale)
{
    double worst = 0;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        if (demand(source, resource) > 0)
            worst =
                fmax(worst, fabs(demand(trace, resource) / demand(source, resource) / scale - 1));
    return worst;
}

static int64_t shift_of(const struct tq_trace *source, const struct tq_replicate *replicate,
                        size_t row)
{
    return replicate->trace->jobs.items[row].submit_ms -
           source->jobs.items[replicate->source_rows[row]].submit_ms;
}

static bool is_faithful(const struct tq_trace *source, const struct tq_replicate *replicate,
                        size_t row)
{
    const struct tq_trace *trace = replicate->trace;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    const struct tq_trace_job *model = &source->jobs.items[replicate->source_rows[row]];
    const struct tq_trace_details *details = &trace->details.items[job->details];
    const struct tq_job_structure *structure = tq_trace_structure(trace, job);
    bool has_own_id = true;
    for (size_t earlier = 0; earlier < row; earlier++)
        has_own_id &= trace->jobs.items[earlier].id != job->id;
    return has_own_id && (row == 0 || job[-1].submit_ms <= job->submit_ms) &&
           job->runtime_ms == model->runtime_ms && job->recorded_start_ms == TQ_NO_TIME &&
           job->request == model->request && job->queue == model->queue &&
           details->name == source->details.items[model->details].name &&
           details->eligible_ms == job->submit_ms + 5000 &&
           !structure == !tq_trace_structure(source, model) &&
           (!structure || structure->spec.hold_until_ms == job->submit_ms + 77000);
}

TEST(none_gives_the_trace_without_its_starts)
{
    struct tq_trace *source = read_text("job,submit,runtime,start,after,machine_cores\n"
                                        "a,0,5,3,,8\na,1,5,9,,8\nb,2,5,20,a,8\n");
    struct tq_replicate replicate = draw(source, (struct tq_drawing){ 0 }, 3);
    for (size_t row = 0; row < source->jobs.count; row++)
        source->jobs.items[row].recorded_start_ms = TQ_NO_TIME;
    char *expected = written_by(tq_trace_write_csv, source);
    tq_trace_destroy(source);
    CU_ASSERT(writes_as(replicate.trace, expected));
    CU_ASSERT_STRING_EQUAL(replicate.trace->format, "csv");
    free(expected);
    tq_replicate_free(&replicate);
}

TEST(shaking_moves_jobs_a_little_and_within_the_span)
{
    for (int64_t span_s = 0; span_s <= 100000; span_s += 100000) {
        struct tq_trace *source = random_log(1, (struct log_shape){ 100, 1, span_s, false });
        struct tq_replicate replicate =
            draw(source, (struct tq_drawing){ .draw = TQ_DRAW_SHAKE }, 0);
        size_t moved = 0, reordered = 0;
        REQUIRE(replicate.trace->jobs.count == 100);
        for (size_t row = 0; row < 100; row++) {
            int64_t submit_s = replicate.trace->jobs.items[row].submit_ms / TQ_SECOND_MS;
            CU_ASSERT(is_faithful(source, &replicate, row));
            CU_ASSERT(llabs(shift_of(source, &replicate, row)) <= 300 * TQ_SECOND_MS);
            CU_ASSERT(submit_s >= 1000 && submit_s <= 1000 + tq_max(span_s, 300));
            moved += shift_of(source, &replicate, row) != 0;
            reordered += replicate.source_rows[row] != row;
        }
        CU_ASSERT(moved > 90);
        CU_ASSERT(span_s > 0 || reordered > 80);
        tq_replicate_free(&replicate);
        tq_trace_destroy(source);
    }
}

TEST(short_jobs_are_shaken_less)
{
    struct tq_drawing shake = { .draw = TQ_DRAW_SHAKE };
    CU_ASSERT(settled(read_text("job,submit,runtime\n1,0,600\n"), shake).shake_ms == 60000);
    CU_ASSERT(settled(read_text("job,submit,runtime\n1,0,0\n"), shake).shake_ms == 1000);
}

TEST(a_replicate_depends_only_on_its_seed_and_number)
{
    struct tq_trace *source = random_log(2, (struct log_shape){ 100, 12, 3000000, false });
    for (enum tq_draw method = TQ_DRAW_SHAKE; method <= TQ_DRAW_WEEKS; method++) {
        const uint64_t seeds[] = { 1, 1, 1, 1 + (UINT64_C(1) << 32), 0 };
        char *texts[TQ_COUNT_OF(seeds)];
        for (size_t i = 0; i < TQ_COUNT_OF(seeds); i++) {
            struct tq_replicate replicate =
                draw(source, (struct tq_drawing){ .draw = method, .seed = seeds[i] }, i == 2);
            texts[i] = written_by(tq_trace_write_csv, replicate.trace);
            CU_ASSERT((strcmp(texts[0], texts[i]) == 0) == (i <= 1));
            tq_replicate_free(&replicate);
        }
        for (size_t i = 0; i < TQ_COUNT_OF(seeds); i++)
            free(texts[i]);
    }
    tq_trace_destroy(source);
}

TEST(resampling_holds_each_load_and_moves_jobs_by_whole_weeks)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        int64_t span_s = (35 + (int64_t)seed) * 86400;
        struct tq_trace *source = random_log(seed, (struct log_shape){ 300, 15, span_s, false });
        struct tq_drawing drawing = { .draw = seed % 2 ? TQ_DRAW_USERS : TQ_DRAW_WEEKS,
                                      .growth = 0.6 * (double)(seed % 4 == 0) +
                                                0.4 * (double)(seed % 3) - 0.4 };
        struct tq_replicate replicate = draw(source, drawing, seed);
        double error = true_error(source, replicate.trace, 1 + drawing.growth);
        CU_ASSERT(error <= TQ_LOAD_TOLERANCE);
        CU_ASSERT_DOUBLE_EQUAL(replicate.load_error, error, 1e-9);
        size_t moved = 0;
        for (size_t row = 0; row < replicate.trace->jobs.count; row++) {
            CU_ASSERT(is_faithful(source, &replicate, row));
            CU_ASSERT(shift_of(source, &replicate, row) % WEEK_MS == 0);
            moved += shift_of(source, &replicate, row) != 0;
        }
        CU_ASSERT(moved > replicate.trace->jobs.count / 4);
        tq_replicate_free(&replicate);
        tq_trace_destroy(source);
    }
}

TEST(a_load_is_of_the_busiest_resource_and_counts_every_task)
{
    struct tq_trace *source = generate(
        &mixed,
        (struct tq_generate_options){
            .jobs = 1500, .load = 0.6, .users = 40, .workflow_share = 0.2, .sweep_share = 0.05 });
    struct tq_resources capacity = tq_site_capacity(&mixed);
    for (size_t number = 0; number < 4; number++) {
        struct tq_replicate replicate =
            draw(source, (struct tq_drawing){ .draw = TQ_DRAW_RESAMPLE, .load = 0.9 }, number);
        double load = 0;
        for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
            if (capacity.of[resource] > 0)
                load =
                    fmax(load, demand(replicate.trace, resource) / (double)capacity.of[resource]);
        CU_ASSERT_DOUBLE_EQUAL(load, 0.9, 0.9 * TQ_LOAD_TOLERANCE);
        CU_ASSERT(true_error(source, replicate.trace, 1.5) <= TQ_LOAD_TOLERANCE + 0.002);
        tq_replicate_free(&replicate);
    }
    tq_trace_destroy(source);
}

TEST(a_load_out_of_reach_is_reported)
{
    struct tq_trace *source = read_text("job,submit,runtime,gpus\n1,0,9,0\n2,0,9,1\n3,0,9,0\n");
    struct tq_replicate replicate =
        draw(source, (struct tq_drawing){ .draw = TQ_DRAW_RESAMPLE, .growth = 0.4 }, 0);
    CU_ASSERT(replicate.load_error > 0.25);
    CU_ASSERT_DOUBLE_EQUAL(replicate.load_error, true_error(source, replicate.trace, 1.4), 1e-9);
    tq_replicate_free(&replicate);
    tq_trace_destroy(source);
}

/* Returns the share of the dependencies that were kept. */
static double check_links(const struct tq_trace *source, const struct tq_replicate *replicate,
                          bool keeps_gaps)
{
    struct tq_error err;
    const struct tq_trace *trace = replicate->trace;
    struct tq_links *before = tq_links_create(source, &err), *after = tq_links_create(trace, &err);
    REQUIRE(before && after);
    CU_ASSERT(tq_links_unknown_count(after) == 0);
    size_t wanted = 0, kept = 0, had, has;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_dependency *old = tq_links_of(before, replicate->source_rows[row], &had);
        const struct tq_dependency *new = tq_links_of(after, row, &has);
        CU_ASSERT(is_faithful(source, replicate, row));
        wanted += had;
        kept += has;
        if (has == 0)
            continue;
        REQUIRE(had == 1 && has == 1);
        CU_ASSERT(replicate->source_rows[new->on] == old->on && new->kind == old->kind);
        CU_ASSERT(new->on < row);
        CU_ASSERT(!keeps_gaps ||
                  shift_of(source, replicate, row) == shift_of(source, replicate, new->on) ||
                  trace->jobs.items[row].submit_ms ==
                      trace->jobs.items[trace->jobs.count - 1].submit_ms);
    }
    CU_ASSERT(rows_noted(trace, false, "not drawn with it") == wanted - kept);
    tq_links_destroy(before);
    tq_links_destroy(after);
    return (double)kept / (double)wanted;
}

TEST(dependencies_stay_within_their_copy)
{
    for (uint64_t seed = 0; seed < 36; seed++) {
        enum tq_draw method = TQ_DRAW_SHAKE + seed % 3;
        int64_t span_s = (const int64_t[]){ 2, 5000, 3300000 }[seed / 3 % 3];
        struct tq_trace *source = random_log(seed, (struct log_shape){ 150, 6, span_s, true });
        bool resamples = method != TQ_DRAW_SHAKE;
        struct tq_replicate replicate = draw(
            source, (struct tq_drawing){ .draw = method, .growth = resamples ? 1.3 : 0 }, seed);
        CU_ASSERT(check_links(source, &replicate, resamples) >= (resamples ? 0.5 : 1));
        tq_replicate_free(&replicate);
        tq_trace_destroy(source);
    }
}

TEST(only_the_period_is_drawn_from)
{
    struct tq_trace *source = random_log(3, (struct log_shape){ 201, 12, 2000000, true });
    for (enum tq_draw method = TQ_DRAW_NONE; method <= TQ_DRAW_WEEKS; method++) {
        struct tq_drawing drawing = { .draw = method,
                                      .from_ms = source->jobs.items[50].submit_ms,
                                      .to_ms = source->jobs.items[150].submit_ms };
        struct tq_replicate replicate = draw(source, drawing, 0);
        for (size_t row = 0; row < replicate.trace->jobs.count; row++) {
            int64_t submit_ms = replicate.trace->jobs.items[row].submit_ms;
            CU_ASSERT(replicate.source_rows[row] >= 50 && replicate.source_rows[row] < 150);
            CU_ASSERT(submit_ms >= drawing.from_ms && submit_ms < drawing.to_ms);
        }
        CU_ASSERT(check_links(source, &replicate, false) > 0.5);
        tq_replicate_free(&replicate);
    }
    CU_ASSERT(refuses(source, (struct tq_drawing){ .from_ms = 1, .to_ms = 2 }, "no job"));
}

TEST(copies_of_a_user_are_other_people_unless_the_rules_name_them)
{
    struct tq_trace *source = random_log(4, (struct log_shape){ 100, 2, 3000000, false });
    const struct tq_user listed = { .name = "u1" };
    const struct tq_rules rules = { .users = &listed, .user_count = 1 };
    for (enum tq_draw method = TQ_DRAW_USERS; method <= TQ_DRAW_WEEKS; method++) {
        struct tq_replicate replicate =
            draw(source, (struct tq_drawing){ .draw = method, .growth = 9, .rules = &rules }, 0);
        CU_ASSERT(tq_trace_find_text(replicate.trace, "u2~2", 4) != 0);
        CU_ASSERT(tq_trace_find_text(replicate.trace, "u1~2", 4) == 0);
        tq_replicate_free(&replicate);
    }
    tq_trace_destroy(source);
}

TEST(growth_keeps_most_of_a_replicate)
{
    struct tq_trace *source = random_log(5, (struct log_shape){ 600, 60, 20000000, false });
    for (enum tq_draw method = TQ_DRAW_USERS; method <= TQ_DRAW_WEEKS; method++) {
        struct tq_replicate less = draw(source, (struct tq_drawing){ .draw = method }, 7);
        struct tq_replicate more =
            draw(source, (struct tq_drawing){ .draw = method, .growth = 0.3 }, 7);
        size_t shared = 0;
        for (size_t row = 0; row < less.trace->jobs.count; row++) {
            bool is_shared = false;
            for (size_t other = 0; other < more.trace->jobs.count; other++)
                is_shared |= less.source_rows[row] == more.source_rows[other] &&
                             shift_of(source, &less, row) == shift_of(source, &more, other);
            shared += is_shared;
        }
        CU_ASSERT(shared > less.trace->jobs.count * 2 / 3);
        tq_replicate_free(&less);
        tq_replicate_free(&more);
    }
    tq_trace_destroy(source);
}

/* Each of 20 users has a week to themselves. Blind shifts would leave 36% of the weeks empty. */
TEST(users_who_took_turns_seldom_coincide)
{
    struct tq_trace *source =
        random_log(6, (struct log_shape){ 200, 1, 139 * INT64_C(86400), false });
    for (size_t row = 0; row < source->jobs.count; row++) {
        struct tq_trace_job *job = &source->jobs.items[row];
        char name = (char)('a' + (job->submit_ms - source->jobs.items[0].submit_ms) / WEEK_MS);
        struct tq_error err;
        REQUIRE(tq_trace_add_text(source, &name, 1, &job->user, &err) == 0);
    }
    size_t empty_weeks = 0;
    for (size_t number = 0; number < 5; number++) {
        struct tq_replicate replicate =
            draw(source, (struct tq_drawing){ .draw = TQ_DRAW_USERS }, number);
        const struct tq_trace_job *jobs = replicate.trace->jobs.items;
        size_t jobs_by_week[20] = { 0 };
        for (size_t row = 0; row < replicate.trace->jobs.count; row++)
            jobs_by_week[(jobs[row].submit_ms - jobs[0].submit_ms) / WEEK_MS]++;
        for (size_t week = 0; week < TQ_COUNT_OF(jobs_by_week); week++)
            empty_weeks += jobs_by_week[week] == 0;
        tq_replicate_free(&replicate);
    }
    CU_ASSERT(empty_weeks < 20);
    tq_trace_destroy(source);
}

TEST(the_method_and_the_block_suit_the_trace)
{
    static const struct {
        struct log_shape shape;
        enum tq_draw draw;
        const char *block;
    } cases[] = {
        { { 99, 20, 28 * INT64_C(86400), false }, TQ_DRAW_USERS, "week" },
        { { 99, 5, 28 * INT64_C(86400), false }, TQ_DRAW_WEEKS, "week" },
        { { 99, 20, 27 * INT64_C(86400), false }, TQ_DRAW_USERS, "day" },
        { { 99, 1, 86400, false }, TQ_DRAW_WEEKS, "hour" },
        { { 99, 1, 0, false }, TQ_DRAW_WEEKS, "job" },
    };
    const struct tq_drawing resample = { .draw = TQ_DRAW_RESAMPLE };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct tq_drawing drawing = settled(random_log(i, cases[i].shape), resample);
        CU_ASSERT(drawing.draw == cases[i].draw);
        CU_ASSERT_STRING_EQUAL(tq_block_name(drawing.block_ms), cases[i].block);
    }
    struct tq_trace *lopsided = random_log(0, cases[0].shape);
    lopsided->jobs.items[50].runtime_ms = 100 * TQ_DAY_MS;
    CU_ASSERT(settled(lopsided, resample).draw == TQ_DRAW_WEEKS);
}

TEST(what_cannot_be_drawn_is_refused)
{
    static const struct {
        struct log_shape shape;
        struct tq_drawing drawing;
        const char *cause;
    } cases[] = {
        { { 9, 1, 99, false }, { .draw = TQ_DRAW_USERS }, "use --draw weeks" },
        { { 2, 1, 99, false }, { .draw = TQ_DRAW_WEEKS }, "--draw shake" },
        { { 9, 1, 99, false }, { .draw = TQ_DRAW_SEEDS }, "only a generated workload" },
        { { 9, 1, 99, false }, { .draw = TQ_DRAW_SHAKE, .load = 1 }, "use --draw resample" },
        { { 9, 1, 0, false }, { .draw = TQ_DRAW_WEEKS, .load = 1 }, "submitted at once" },
        { { 9, 1, 99, false }, { .draw = TQ_DRAW_WEEKS, .growth = 1e8 }, "200,000,000 rows" },
        { { 9, 1, 99, false }, { .draw = TQ_DRAW_WEEKS, .growth = -1 }, "leaves no jobs" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++)
        CU_ASSERT(refuses(random_log(i, cases[i].shape), cases[i].drawing, cases[i].cause));
}
