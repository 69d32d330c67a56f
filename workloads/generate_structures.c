#include "workloads/generate_structures.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

#include "workloads/generate_users.h"
#include "workloads/structure.h"

#define MOST_INSTANCES 256
#define MOST_WIDE_INSTANCES 16
#define SHORTEST_INSTANCE_MS TQ_MINUTE_MS

enum layout {
    LAYOUT_CHAIN,
    LAYOUT_FAN_OUT, /* the first task, then all others */
    LAYOUT_FAN_IN,  /* all others, then the last */
    LAYOUT_DIAMOND, /* both */
    LAYOUT_COUNT
};

struct sketch {
    struct tq_task_spec tasks[TQ_MOST_STEPS];
    struct tq_task_work work[TQ_MOST_STEPS];
    struct tq_dependency on_task[TQ_MOST_STEPS]; /* each on the task of its index */
    size_t count;
};

int tq_describe_generated(struct tq_trace *trace, struct tq_trace_job *job, const char *kind,
                          uint32_t structure, struct tq_error *err)
{
    struct tq_trace_details details = { .eligible_ms = TQ_NO_TIME, .structure = structure };
    if (tq_trace_add_text(trace, kind, strlen(kind), &details.kind, err) != 0)
        return -1;
    return tq_trace_add_details(trace, &details, &job->details, err);
}

/* Evenly spread in the logarithm. */
static int64_t draw_instances(const struct tq_trace *trace, const struct tq_trace_job *row,
                              gsl_rng *rng)
{
    int most =
        trace->requests.items[row->request].vnodes > 1 ? MOST_WIDE_INSTANCES : MOST_INSTANCES;
    int64_t drawn = (int64_t)exp2(gsl_ran_flat(rng, log2(TQ_SWEEP_WORK), log2(most + 1)));
    return tq_max(tq_min(drawn, row->runtime_ms / SHORTEST_INSTANCE_MS), 2);
}

static void add_task(const struct tq_trace *trace, struct sketch *sketch, struct tq_trace_job row,
                     int64_t instances)
{
    row.runtime_ms /= instances;
    row.limit_ms /= instances;
    tq_round_times(&row);
    size_t index = sketch->count++;
    sketch->tasks[index] = (struct tq_task_spec){ .request = trace->requests.items[row.request],
                                                  .limit_ms = row.limit_ms };
    if (instances > 1)
        sketch->tasks[index].sweep = (struct tq_sweep){ 1, instances, 1 };
    sketch->work[index] = (struct tq_task_work){ .runtime_ms = row.runtime_ms };
    sketch->on_task[index] = (struct tq_dependency){ .on = index };
}

static void link_tasks(struct sketch *sketch, enum layout layout)
{
    bool fans_out = layout == LAYOUT_FAN_OUT || layout == LAYOUT_DIAMOND;
    bool fans_in = layout == LAYOUT_FAN_IN || layout == LAYOUT_DIAMOND;
    for (size_t i = 1; i < sketch->count; i++) {
        size_t first = layout == LAYOUT_CHAIN ? i - 1 : 0;
        size_t end = layout == LAYOUT_CHAIN ? i : fans_out;
        if (fans_in && i == sketch->count - 1) {
            first = fans_out && i > 1;
            end = i;
        }
        sketch->tasks[i].after = &sketch->on_task[first];
        sketch->tasks[i].after_count = end - first;
    }
}

static int give_tasks(struct tq_trace *trace, struct tq_trace_job *job, const struct sketch *sketch,
                      const char *kind, struct tq_error *err)
{
    struct tq_job_structure structure = {
        .spec = { .tasks = sketch->tasks, .task_count = sketch->count }, .work = sketch->work
    };
    uint32_t number;
    job->runtime_ms = sketch->work[0].runtime_ms;
    job->limit_ms = sketch->tasks[0].limit_ms;
    if (tq_trace_add_request(trace, &sketch->tasks[0].request, &job->request, err) != 0 ||
        tq_trace_add_structure(trace, &structure, &number, err) != 0)
        return -1;
    return tq_describe_generated(trace, job, kind, number, err);
}

int tq_make_sweep(struct tq_trace *trace, struct tq_trace_job *job, gsl_rng *rng,
                  struct tq_error *err)
{
    struct sketch sketch = { 0 };
    add_task(trace, &sketch, *job, draw_instances(trace, job, rng));
    return give_tasks(trace, job, &sketch, "sweep", err);
}

int tq_make_workflow(struct tq_trace *trace, struct tq_trace_job *job, const struct tq_steps *steps,
                     bool scatters, gsl_rng *rng, struct tq_error *err)
{
    static const char *const names[TQ_MOST_STEPS] = { "step1", "step2", "step3", "step4",
                                                      "step5", "step6", "step7", "step8" };
    struct sketch sketch = { 0 };
    /* The main step comes second, so that there is one before it and, mostly, one after. */
    for (size_t i = 0; i < steps->count; i++) {
        size_t step = i < 2 && steps->count > 1 ? 1 - i : i;
        const struct tq_trace_job *row = &steps->items[step];
        add_task(trace, &sketch, *row, scatters && !step ? draw_instances(trace, row, rng) : 1);
        sketch.tasks[i].name = names[i];
    }
    link_tasks(&sketch,
               scatters ? LAYOUT_CHAIN : (enum layout)gsl_rng_uniform_int(rng, LAYOUT_COUNT));
    return give_tasks(trace, job, &sketch, "workflow", err);
}
