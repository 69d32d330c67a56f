/* Generated workflows, sweeps and urgent jobs. */
#include "tests/workloads/generated.h"
#include "workloads/structure.h"

static const struct tq_generate_options varied = { .jobs = 4000,
                                                   .load = 0.8,
                                                   .users = 50,
                                                   .workflow_share = 0.2,
                                                   .sweep_share = 0.1,
                                                   .urgent_share = 0.05,
                                                   .urgent_queue = "fast" };

static bool is_of_kind(const struct tq_trace *trace, size_t row, const char *kind)
{
    tq_text name = trace->details.items[trace->jobs.items[row].details].kind;
    return strcmp(tq_trace_text(trace, name), kind) == 0;
}

static const struct tq_job_structure *structure_at(const struct tq_trace *trace, size_t row)
{
    return tq_trace_structure(trace, &trace->jobs.items[row]);
}

static double load_on(const struct tq_trace *trace, enum tq_resource r)
{
    const struct tq_trace_job *jobs = trace->jobs.items;
    int64_t work = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_job_structure *structure = structure_at(trace, row);
        if (!structure)
            work += tq_request_amount(&trace->requests.items[jobs[row].request], r) *
                    jobs[row].runtime_ms;
        for (size_t i = 0; structure && i < structure->spec.task_count; i++)
            work += tq_request_amount(&structure->spec.tasks[i].request, r) *
                    tq_task_instance_count(&structure->spec.tasks[i]) *
                    structure->work[i].runtime_ms;
    }
    return (double)work / (double)tq_site_capacity(&mixed).of[r] /
           (double)(jobs[trace->jobs.count - 1].submit_ms - jobs[0].submit_ms);
}

TEST(every_instance_counts_towards_the_load)
{
    static const double shares[][3] = { { 0.2, 0.1, 0.05 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
    for (size_t i = 0; i < TQ_COUNT_OF(shares); i++) {
        struct tq_generate_options options = varied;
        options.workflow_share = shares[i][0];
        options.sweep_share = shares[i][1];
        options.urgent_share = shares[i][2];
        struct tq_trace *trace = generate(&mixed, options);
        CU_ASSERT_DOUBLE_EQUAL(load_on(trace, TQ_MILLIGPUS), 0.8, 0.002);
        CU_ASSERT(load_on(trace, TQ_MILLICORES) > 0.75 && load_on(trace, TQ_MILLICORES) < 0.8);
        tq_trace_destroy(trace);
    }
}

TEST(each_form_has_its_share_of_the_jobs)
{
    struct tq_trace *trace = generate(&mixed, varied);
    size_t workflows = 0;
    size_t sweeps = 0;
    size_t urgent = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        CU_ASSERT(job->id == (int64_t)row + 1 && job->submit_ms >= (row ? job[-1].submit_ms : 0));
        workflows += is_of_kind(trace, row, "workflow");
        if (is_of_kind(trace, row, "sweep")) {
            int64_t instances = tq_task_instance_count(structure_at(trace, row)->spec.tasks);
            CU_ASSERT(instances >= 2 && instances <= 256);
            sweeps++;
        }
        if (is_of_kind(trace, row, "urgent")) {
            CU_ASSERT(job->priority == 1000 && job->runtime_ms < TQ_HOUR_MS);
            CU_ASSERT_STRING_EQUAL(tq_trace_text(trace, job->queue), "fast");
            urgent++;
        }
    }
    CU_ASSERT(trace->jobs.count == 4000 && trace->rows_read == 4000);
    CU_ASSERT(workflows == 800 && sweeps == 400 && urgent == 200);
    tq_trace_destroy(trace);
}

struct census {
    size_t chains, fans_out, fans_in, scatters, with_and_without_gpus;
};

static void count_workflow(const struct tq_job_structure *structure, struct census *census)
{
    size_t after_first = 0;
    size_t after_previous = 0;
    size_t with_gpus = 0;
    size_t count = structure->spec.task_count;
    for (size_t i = 0; i < count; i++) {
        const struct tq_task_spec *task = &structure->spec.tasks[i];
        CU_ASSERT(structure->work[i].runtime_ms <= task->limit_ms);
        after_first += task->after_count == 1 && task->after->on == 0;
        after_previous += task->after_count == 1 && task->after->on == i - 1;
        with_gpus += task->request.each.of[TQ_MILLIGPUS] > 0;
        census->fans_in += task->after_count > 1;
        census->scatters += task->sweep.step > 0;
    }
    census->chains += after_previous == count - 1;
    census->fans_out += after_first > 1;
    census->with_and_without_gpus += with_gpus > 0 && with_gpus < count;
}

TEST(workflows_come_in_every_layout_and_mix_kinds_from_first_to_last)
{
    struct tq_trace *trace = generate(&mixed, varied);
    struct census halves[2] = { 0 };
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (is_of_kind(trace, row, "workflow"))
            count_workflow(structure_at(trace, row), &halves[row * 2 / trace->jobs.count]);
    for (const struct census *half = halves; half < halves + 2; half++) {
        CU_ASSERT(half->chains > 50 && half->fans_out > 50 && half->fans_in > 50);
        CU_ASSERT(half->scatters > 50 && half->with_and_without_gpus > 50);
    }
    tq_trace_destroy(trace);
}

TEST(no_job_needs_two_locations)
{
    static const char *const locations[] = { "a", "b", "c", "d" };
    struct tq_node_class classes[] = { NODES(1, 8, 32, 0), NODES(1, 8, 32, 0), NODES(1, 8, 16, 2),
                                       NODES(1, 8, 2048, 0) };
    for (size_t i = 0; i < TQ_COUNT_OF(classes); i++)
        classes[i].location = locations[i];
    struct tq_trace *trace = generate(&(struct tq_site){ classes, 4 }, varied);
    for (size_t i = 0; i < trace->requests.count; i++)
        CU_ASSERT_EQUAL(trace->requests.items[i].vnodes, 1);
    struct census census = { 0 };
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (is_of_kind(trace, row, "workflow"))
            count_workflow(structure_at(trace, row), &census);
    CU_ASSERT(census.chains > 0 && census.with_and_without_gpus == 0);
    tq_trace_destroy(trace);
}

TEST(the_smallest_varied_workloads_have_their_exact_size)
{
    struct tq_generate_options options = varied;
    options.workflow_share = 0.6;
    options.sweep_share = 0.35;
    for (options.jobs = 1; options.jobs < 30; options.jobs++, options.seed++) {
        struct tq_trace *trace = generate(&mixed, options);
        CU_ASSERT_EQUAL(trace->jobs.count, options.jobs);
        tq_trace_destroy(trace);
    }
}
