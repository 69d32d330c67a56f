/* The plan says how many jobs each stream has and how much work they bring. They are drawn freely,
 * and then their run times are stretched alike until the work is right: with heavy tails, chance
 * alone would miss the load by tens of percent. */
#include "workloads/generate.h"

#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/table.h"
#include "workloads/generate_forms.h"
#include "workloads/generate_mmc.h"
#include "workloads/generate_plan.h"
#include "workloads/generate_structures.h"
#include "workloads/generate_users.h"
#include "workloads/structure.h"

#define LONGEST_GAP_IN_BURST_S 10

/* Each has its own random numbers, so that a change to one leaves the others as they were. */
enum purpose {
    FOR_USERS,
    FOR_JOBS,
    FOR_TIMES,
    FOR_FORMS,
    PURPOSE_COUNT
};

struct generator {
    struct tq_trace *trace;
    struct tq_error *err;
    struct tq_plan plan;
    struct tq_population population;
    struct tq_deck deck;
    gsl_rng *rng[PURPOSE_COUNT];
    struct tq_resources capacity;
    int64_t span_s;
    double plan_seconds; /* a stream has its rate times this many rows */
    double jobs_due;     /* from the streams so far, and a random start below 1 */
    double planned_work[TQ_RESOURCE_COUNT];
};

static int seed_streams(struct generator *generator, uint64_t seed)
{
    for (enum purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++) {
        generator->rng[purpose] = gsl_rng_alloc(gsl_rng_taus2);
        if (!generator->rng[purpose])
            return tq_out_of_memory(generator->err);
        /* GSL keeps 32 bits of a seed, and takes 0 for 1. */
        uint64_t hash = tq_hash_word(tq_hash_word(tq_hash_word(0, purpose + 1), seed), 0);
        gsl_rng_set(generator->rng[purpose], hash & UINT32_MAX);
    }
    return 0;
}

static int choose_length(struct generator *generator, const struct tq_generate_options *options)
{
    double full_rate = 0;
    for (size_t i = 0; i < generator->plan.group_count; i++)
        for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
            full_rate += generator->plan.groups[i].streams[kind].jobs_per_s;
    double jobs = (double)options->jobs;
    double job_rate = full_rate / tq_work_per_job(options);
    double span_s = jobs / (job_rate * options->load);
    if (span_s * TQ_SECOND_MS < (double)options->duration_ms) {
        span_s = (double)options->duration_ms / TQ_SECOND_MS;
        jobs = fmax(round(span_s * job_rate * options->load), 1);
    }
    if (jobs > TQ_MAX_TRACE_ROWS)
        return tq_bad_input(generator->err,
                            "that is %.0f jobs, and a trace may have at most 200,000,000", jobs);
    if (span_s * TQ_SECOND_MS > (double)TQ_LAST_TIME_MS)
        return tq_bad_input(generator->err, "the jobs would arrive until beyond the year 9999");
    generator->deck = tq_deck_for(options, (size_t)jobs);
    size_t rows = generator->deck.total;
    if (rows > TQ_MAX_TRACE_ROWS)
        return tq_bad_input(generator->err,
                            "that is %zu jobs and steps, and there may be at most 200,000,000",
                            rows);
    generator->span_s = (int64_t)ceil(span_s);
    generator->plan_seconds = (double)rows / full_rate;
    /* Away from 0 and 1, so that rounding errors cannot lose or add a job. */
    generator->jobs_due = gsl_ran_flat(generator->rng[FOR_JOBS], 0.001, 0.999);
    return TQ_RESERVE(generator->trace->jobs, rows) ? 0 : tq_out_of_memory(generator->err);
}

static int add_name(struct generator *generator, const char *prefix, uint32_t number, tq_text *text)
{
    char name[32];
    int length = snprintf(name, sizeof name, "%s%u", prefix, number);
    return tq_trace_add_text(generator->trace, name, (size_t)length, text, generator->err);
}

/* Adds up to `most` jobs like `job`: one user's runs of one program, seconds apart. */
static int add_burst(struct generator *generator, enum tq_kind kind, const struct tq_shapes *shapes,
                     size_t location, struct tq_trace_job job, size_t most)
{
    gsl_rng *rng = generator->rng[FOR_JOBS];
    gsl_rng *clock_rng = generator->rng[FOR_TIMES];
    const struct tq_user *user = tq_draw_user(&generator->population, kind, rng);
    const struct tq_shape *shape = tq_shape_at(shapes, tq_draw_size_quantile(user, rng));
    if (tq_trace_add_request(generator->trace, &shape->request, &job.request, generator->err) ||
        add_name(generator, "user", user->number, &job.user) != 0 ||
        add_name(generator, "account", user->account, &job.account) != 0)
        return -1;
    size_t size = tq_burst_size_at(shape, gsl_rng_uniform(rng));
    double mean_s = tq_kind_models[kind].mean_runtime_s;
    double typical_ms = tq_draw_runtime_s(user, mean_s, rng) * TQ_SECOND_MS;
    job.limit_ms = (int64_t)ceil(1.25 * typical_ms * tq_draw_padding(user, rng));
    int64_t submit_s = tq_draw_submit_s(user, generator->span_s, clock_rng);
    for (size_t i = 0; i < size && i < most; i++) {
        struct tq_trace_job row = job;
        row.submit_ms = submit_s * TQ_SECOND_MS;
        row.runtime_ms = (int64_t)ceil(typical_ms * gsl_ran_flat(rng, 0.75, 1.25));
        tq_deal_form(&generator->deck, location, mean_s, &row, generator->rng[FOR_FORMS]);
        if (tq_trace_add_job(generator->trace, &row, generator->err) != 0)
            return -1;
        submit_s += (int64_t)gsl_rng_uniform_int(clock_rng, LONGEST_GAP_IN_BURST_S + 1);
        submit_s = tq_min(submit_s, generator->span_s - 1);
    }
    return 0;
}

static double work_of_tasks(const struct tq_job_structure *structure, enum tq_resource resource)
{
    double work = 0;
    for (size_t i = 0; i < structure->spec.task_count; i++) {
        const struct tq_task_spec *task = &structure->spec.tasks[i];
        work += (double)tq_request_amount(&task->request, resource) *
                (double)tq_task_instance_count(task) * (double)structure->work[i].runtime_ms;
    }
    return work;
}

/* The amount times seconds of the jobs from `first` on. */
static double work_of(const struct tq_trace *trace, size_t first, enum tq_resource resource)
{
    double work = 0;
    for (size_t row = first; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        const struct tq_job_structure *structure = tq_trace_structure(trace, job);
        work += structure
                    ? work_of_tasks(structure, resource)
                    : (double)tq_request_amount(&trace->requests.items[job->request], resource) *
                          (double)job->runtime_ms;
    }
    return work / TQ_SECOND_MS;
}

static int64_t stretched_ms(int64_t duration_ms, double factor)
{
    return (int64_t)fmin(ceil((double)duration_ms * factor), (double)TQ_LAST_TIME_MS / 2);
}

static void stretch(struct tq_trace *trace, size_t first, double factor)
{
    for (size_t row = first; row < trace->jobs.count; row++) {
        struct tq_trace_job *job = &trace->jobs.items[row];
        job->runtime_ms = stretched_ms(job->runtime_ms, factor);
        job->limit_ms = stretched_ms(job->limit_ms, factor);
    }
}

static void stretch_to_work(struct tq_trace *trace, size_t first, enum tq_resource resource,
                            double work)
{
    if (first < trace->jobs.count)
        stretch(trace, first, work / work_of(trace, first, resource));
}

static int add_stream(struct generator *generator, const struct tq_planned_group *group,
                      enum tq_kind kind, const struct tq_trace_job *model)
{
    struct tq_trace *trace = generator->trace;
    const struct tq_stream *stream = &group->streams[kind];
    double expected_jobs = stream->jobs_per_s * generator->plan_seconds;
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
        generator->planned_work[r] += expected_jobs * stream->job_work[r];
    /* Carrying the fractions over gives each stream its due on average, and the total exactly. */
    generator->jobs_due += expected_jobs;
    size_t first = trace->jobs.count;
    size_t end = (size_t)generator->jobs_due;
    if (first == end)
        return 0;
    struct tq_shapes shapes;
    tq_list_shapes(&group->nodes, kind, &shapes);
    while (trace->jobs.count < end)
        if (add_burst(generator, kind, &shapes, group->nodes.location, *model,
                      end - trace->jobs.count) != 0)
            return -1;
    enum tq_resource resource = tq_kind_models[kind].resource;
    if (expected_jobs >= 1)
        stretch_to_work(trace, first, resource, expected_jobs * stream->job_work[resource]);
    return 0;
}

static int add_kind(struct generator *generator, enum tq_kind kind)
{
    struct tq_trace *trace = generator->trace;
    struct tq_trace_job model = { .recorded_start_ms = TQ_NO_TIME };
    if (tq_describe_generated(trace, &model, tq_kind_name(kind), 0, generator->err) != 0)
        return -1;
    enum tq_resource resource = tq_kind_models[kind].resource;
    size_t first = trace->jobs.count;
    double work_before = generator->planned_work[resource];
    for (size_t i = 0; i < generator->plan.group_count; i++)
        if (add_stream(generator, &generator->plan.groups[i], kind, &model) != 0)
            return -1;
    /* This makes up for the streams that were too thin to be stretched by themselves. */
    stretch_to_work(trace, first, resource, generator->planned_work[resource] - work_before);
    return 0;
}

static struct tq_generated_load find_busiest(const struct generator *generator, const double *work,
                                             double span_s)
{
    struct tq_generated_load found = { .span_ms = (int64_t)(span_s * TQ_SECOND_MS) };
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++) {
        double available = (double)generator->capacity.of[r] * span_s;
        if (available > 0 && work[r] / available > found.load) {
            found.busiest = r;
            found.load = work[r] / available;
        }
    }
    return found;
}

/* The load is 0 if all jobs are submitted at once. */
static struct tq_generated_load measure_load(const struct generator *generator)
{
    const struct tq_trace *trace = generator->trace;
    double work[TQ_RESOURCE_COUNT];
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
        work[r] = work_of(trace, 0, r);
    const struct tq_trace_job *first = trace->jobs.items;
    while (first->submit_ms == TQ_STEP_SUBMIT_MS)
        first++;
    int64_t span_ms = trace->jobs.items[trace->jobs.count - 1].submit_ms - first->submit_ms;
    return find_busiest(generator, work, (double)span_ms / TQ_SECOND_MS);
}

static void round_and_number(struct tq_trace *trace)
{
    for (size_t row = 0; row < trace->jobs.count; row++) {
        struct tq_trace_job *job = &trace->jobs.items[row];
        job->id = (int64_t)row + 1;
        tq_round_times(job);
    }
}

static int generate(struct generator *generator, const struct tq_site *site,
                    const struct tq_generate_options *options)
{
    if (seed_streams(generator, options->seed) != 0)
        return -1;
    if (options->model == TQ_MODEL_MMC)
        return tq_generate_mmc(generator->trace,
                               (double)generator->capacity.of[TQ_MILLICORES] / TQ_MILLI, options,
                               generator->rng[FOR_JOBS], generator->err);
    if (tq_plan_workload(site, options->mix, &generator->plan, generator->err) != 0 ||
        choose_length(generator, options) != 0 ||
        tq_population_create(&generator->population, options->users, generator->rng[FOR_USERS],
                             generator->err) != 0)
        return -1;
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        if (add_kind(generator, kind) != 0)
            return -1;
    if (tq_trace_sort(generator->trace, generator->err) != 0)
        return -1;
    double full_load =
        find_busiest(generator, generator->planned_work, generator->plan_seconds).load;
    double drawn_load = measure_load(generator).load;
    if (drawn_load > 0)
        stretch(generator->trace, 0, options->load * full_load / drawn_load);
    if (tq_fold_forms(generator->trace, options, generator->rng[FOR_FORMS], generator->err) != 0)
        return -1;
    round_and_number(generator->trace);
    return 0;
}

struct tq_trace *tq_generate(const struct tq_site *site, const struct tq_generate_options *options,
                             struct tq_generated_load *offered, struct tq_error *err)
{
    gsl_set_error_handler_off();
    struct generator generator = { .trace = tq_trace_create(),
                                   .err = err,
                                   .capacity = tq_site_capacity(site) };
    int status = generator.trace ? generate(&generator, site, options) : tq_out_of_memory(err);
    if (status == 0)
        *offered = measure_load(&generator);
    for (enum purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        gsl_rng_free(generator.rng[purpose]);
    tq_population_free(&generator.population);
    free(generator.plan.groups);
    if (status == 0)
        return generator.trace;
    tq_trace_destroy(generator.trace);
    return NULL;
}
