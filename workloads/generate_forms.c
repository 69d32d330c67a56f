#include "workloads/generate_forms.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "workloads/generate_structures.h"

#define URGENT_PRIORITY 1000
/* Of the kind's mean run time. Urgent jobs have no long tail. */
#define URGENT_WORK (1.0 / 12)
#define URGENT_SPREAD 0.6
#define URGENT_PADDING 1.5
#define SCATTER_SHARE 0.25 /* of workflows */
#define MEAN_FURTHER_STEPS 3
/* How far to look for a step of a kind that the workflow lacks. */
#define STEPS_IN_SIGHT 8

double tq_work_per_job(const struct tq_generate_options *options)
{
    return 1 + options->urgent_share * (URGENT_WORK - 1) +
           (options->sweep_share + options->workflow_share * SCATTER_SHARE) * (TQ_SWEEP_WORK - 1) +
           options->workflow_share * MEAN_FURTHER_STEPS;
}

struct tq_deck tq_deck_for(const struct tq_generate_options *options, size_t jobs)
{
    const double shares[] = {
        [TQ_FORM_URGENT] = options->urgent_share,
        [TQ_FORM_SWEEP] = options->sweep_share,
        [TQ_FORM_WORKFLOW] = options->workflow_share * (1 - SCATTER_SHARE),
        [TQ_FORM_SCATTER] = options->workflow_share * SCATTER_SHARE,
    };
    struct tq_deck deck = { 0 };
    size_t dealt = 0;
    double share = 0;
    for (size_t form = 0; form < TQ_COUNT_OF(shares); form++) {
        share += shares[form];
        deck.left[form] = (size_t)round(fmin(share, 1) * (double)jobs) - dealt;
        dealt += deck.left[form];
    }
    deck.left[TQ_FORM_PLAIN] = jobs - dealt;
    deck.left[TQ_FORM_STEP] =
        MEAN_FURTHER_STEPS * (deck.left[TQ_FORM_WORKFLOW] + deck.left[TQ_FORM_SCATTER]);
    deck.total = jobs + deck.left[TQ_FORM_STEP];
    return deck;
}

static enum tq_form draw_form(struct tq_deck *deck, gsl_rng *rng)
{
    enum tq_form form = TQ_FORM_PLAIN;
    if (deck->left[form] < deck->total)
        for (size_t card = gsl_rng_uniform_int(rng, deck->total); card >= deck->left[form]; form++)
            card -= deck->left[form];
    deck->left[form]--;
    deck->total--;
    return form;
}

void tq_deal_form(struct tq_deck *deck, size_t location, double mean_runtime_s,
                  struct tq_trace_job *job, gsl_rng *rng)
{
    enum tq_form form = draw_form(deck, rng);
    job->id = (int64_t)(location * TQ_FORM_COUNT + form);
    if (form == TQ_FORM_URGENT) {
        double factor = URGENT_WORK * gsl_ran_flat(rng, 1 - URGENT_SPREAD, 1 + URGENT_SPREAD);
        job->runtime_ms = (int64_t)ceil(factor * mean_runtime_s * TQ_SECOND_MS);
        job->limit_ms = (int64_t)(URGENT_PADDING * (double)job->runtime_ms);
    } else if (form == TQ_FORM_SWEEP || form == TQ_FORM_SCATTER) {
        job->runtime_ms *= TQ_SWEEP_WORK;
        job->limit_ms *= TQ_SWEEP_WORK;
    } else if (form == TQ_FORM_STEP) {
        job->submit_ms = TQ_STEP_SUBMIT_MS;
    }
}

static enum tq_form form_of(const struct tq_trace_job *job)
{
    return (enum tq_form)(job->id % TQ_FORM_COUNT);
}

static int64_t location_of(const struct tq_trace_job *job)
{
    return job->id / TQ_FORM_COUNT;
}

static bool is_main_step(const struct tq_trace_job *job)
{
    return form_of(job) == TQ_FORM_WORKFLOW || form_of(job) == TQ_FORM_SCATTER;
}

struct rows {
    struct tq_trace_job **items;
    size_t count, room;
};

static struct tq_trace_job *take(struct rows *rows, size_t index)
{
    struct tq_trace_job *row = rows->items[index];
    rows->items[index] = rows->items[--rows->count];
    return row;
}

/* Rows of one kind share their details. */
static bool has_kind_of(const struct tq_steps *steps, const struct tq_trace_job *row)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].details == row->details)
            return true;
    return false;
}

static void add_step(struct tq_steps *steps, struct rows *spare, gsl_rng *rng)
{
    size_t index = gsl_rng_uniform_int(rng, spare->count);
    for (int tries = 1; tries < STEPS_IN_SIGHT && has_kind_of(steps, spare->items[index]); tries++)
        index = gsl_rng_uniform_int(rng, spare->count);
    steps->items[steps->count++] = *take(spare, index);
}

/* In random order, or the rare kinds would all go to the earliest. */
static int share_out_steps(struct tq_trace *trace, struct rows *workflows, struct rows *spare,
                           gsl_rng *rng, struct tq_error *err)
{
    while (workflows->count) {
        size_t due = (spare->count + workflows->count / 2) / workflows->count;
        if (due > 1 && workflows->count > 1)
            due += gsl_rng_uniform_int(rng, 3) - 1;
        struct tq_trace_job *job = take(workflows, gsl_rng_uniform_int(rng, workflows->count));
        struct tq_steps steps = { .items[0] = *job, .count = 1 };
        while (steps.count <= due && steps.count < TQ_MOST_STEPS && spare->count)
            add_step(&steps, spare, rng);
        if (tq_make_workflow(trace, job, &steps, form_of(job) == TQ_FORM_SCATTER, rng, err) != 0)
            return -1;
    }
    return 0;
}

/* A job never spans two locations, so each has its own workflows and steps. */
static int fold_workflows(struct tq_trace *trace, gsl_rng *rng, struct tq_error *err)
{
    struct rows workflows[TQ_MAX_LOCATIONS] = { 0 };
    struct rows spare[TQ_MAX_LOCATIONS] = { 0 };
    int status = 0;
    for (size_t row = 0; status == 0 && row < trace->jobs.count; row++) {
        struct tq_trace_job *job = &trace->jobs.items[row];
        struct rows *rows = &(is_main_step(job) ? workflows : spare)[location_of(job)];
        if ((is_main_step(job) || form_of(job) == TQ_FORM_STEP) && !TQ_PUSH(*rows, job))
            status = tq_out_of_memory(err);
    }
    for (size_t location = 0; location < TQ_MAX_LOCATIONS; location++) {
        if (status == 0)
            status = share_out_steps(trace, &workflows[location], &spare[location], rng, err);
        free(workflows[location].items);
        free(spare[location].items);
    }
    return status;
}

static int make_urgent(struct tq_trace *trace, struct tq_trace_job *job, const char *queue,
                       struct tq_error *err)
{
    job->priority = URGENT_PRIORITY;
    if (queue && tq_trace_add_text(trace, queue, strlen(queue), &job->queue, err) != 0)
        return -1;
    return tq_describe_generated(trace, job, "urgent", 0, err);
}

int tq_fold_forms(struct tq_trace *trace, const struct tq_generate_options *options, gsl_rng *rng,
                  struct tq_error *err)
{
    if (fold_workflows(trace, rng, err) != 0)
        return -1;
    size_t count = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        struct tq_trace_job job = trace->jobs.items[row];
        enum tq_form form = form_of(&job);
        if ((form == TQ_FORM_URGENT && make_urgent(trace, &job, options->urgent_queue, err) != 0) ||
            (form == TQ_FORM_SWEEP && tq_make_sweep(trace, &job, rng, err) != 0))
            return -1;
        if (form != TQ_FORM_STEP)
            trace->jobs.items[count++] = job;
    }
    trace->rows_read = trace->jobs.count = count;
    return 0;
}
