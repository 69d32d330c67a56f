#include "workloads/generate.h"

#include <math.h>

#include "core/sched.h"
#include "policies/registry.h"
#include "tests/workloads/generated.h"
#include "workloads/generate_plan.h"

static const struct tq_generate_options usual = { .jobs = 5000, .load = 0.8, .users = 50 };

static int64_t span_ms(const struct tq_trace *trace)
{
    return trace->jobs.items[trace->jobs.count - 1].submit_ms - trace->jobs.items[0].submit_ms;
}

static double load_on(const struct tq_trace *trace, const struct tq_site *site, enum tq_resource r)
{
    double work = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        const struct tq_request *request = &trace->requests.items[job->request];
        work += (double)request->each.of[r] * request->vnodes * (double)job->runtime_ms;
    }
    return work > 0 ? work / (double)tq_site_capacity(site).of[r] / (double)span_ms(trace) : 0;
}

static double busiest_load(const struct tq_trace *trace, const struct tq_site *site)
{
    double load = 0;
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
        load = fmax(load, load_on(trace, site, r));
    return load;
}

static double share_of_kind(const struct tq_trace *trace, enum tq_kind kind)
{
    double jobs = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        tq_text name = trace->details.items[trace->jobs.items[row].details].kind;
        jobs += strcmp(tq_trace_text(trace, name), tq_kind_name(kind)) == 0;
    }
    return jobs / (double)trace->jobs.count;
}

static struct tq_site random_site(struct tq_node_class classes[4], unsigned *seed)
{
    static const uint32_t counts[] = { 0, 1, 1, 2, 3, 8, 50, 700 };
    static const int64_t millicores[] = { 1, 500, 1000, 1000, 2500, 6000, 64000, TQ_MAX_AMOUNT };
    static const int64_t mib[] = { 0, 0, 1, 3000, 65536, 262144, 2097152, TQ_MAX_AMOUNT };
    static const int64_t gpus[] = { 0, 0, 0, 0, 1, 3, 8, 64 };
    struct tq_site site = { classes, 1 + (size_t)rand_r(seed) % 4 };
    for (size_t i = 0; i < site.class_count; i++) {
        classes[i] = (struct tq_node_class){ .name = "n", .count = counts[rand_r(seed) % 8] };
        classes[i].count += i == 0;
        classes[i].capacity.of[TQ_MILLICORES] = millicores[rand_r(seed) % 8];
        classes[i].capacity.of[TQ_MEMORY_MIB] = mib[rand_r(seed) % 8];
        classes[i].capacity.of[TQ_MILLIGPUS] = gpus[rand_r(seed) % 8] * TQ_MILLI;
    }
    return site;
}

/* Such a node cannot be shared, so its cores fill up before its GPUs do. */
static bool has_sliver_of_a_core(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].capacity.of[TQ_MILLICORES] == 1)
            return true;
    return false;
}

static void assert_none_rejected(const struct tq_trace *trace, const struct tq_site *site)
{
    struct tq_error err;
    struct tq_policy policy = tq_default_policy();
    struct tq_sched *sched = tq_sched_create(site, &policy, &err);
    REQUIRE(sched);
    for (size_t i = 0; i < trace->requests.count; i++) {
        struct tq_event event = { .kind = TQ_EVENT_SUBMIT,
                                  .job = i,
                                  .submission = { &trace->requests.items[i], TQ_HOUR_MS, 0 } };
        struct tq_decisions decisions;
        REQUIRE(tq_sched_step(sched, &event, &decisions, &err) == 0);
        CU_ASSERT_EQUAL(decisions.count, 0);
    }
    tq_sched_destroy(sched);
}

TEST(any_site_gets_jobs_that_it_can_run_at_the_chosen_load)
{
    for (unsigned round = 0, seed = 1; round < 300; round++) {
        struct tq_node_class classes[4];
        struct tq_site site = random_site(classes, &seed);
        struct tq_generate_options options = {
            .jobs = 500, .load = 0.7, .users = 9, .seed = round
        };
        struct tq_trace *trace = generate(&site, options);
        CU_ASSERT_EQUAL(trace->jobs.count, 500);
        assert_none_rejected(trace, &site);
        double load = busiest_load(trace, &site);
        CU_ASSERT(load < 0.705 && (load > 0.695 || has_sliver_of_a_core(&site)));
        tq_trace_destroy(trace);
    }
}

static void assert_no_group_overloaded(const struct tq_plan *plan)
{
    double busiest = 0;
    for (size_t i = 0; i < plan->group_count; i++) {
        const struct tq_planned_group *group = &plan->groups[i];
        for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++) {
            double work = 0;
            for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
                work += group->streams[kind].jobs_per_s * group->streams[kind].job_work[r];
            if (work > 0)
                busiest =
                    fmax(busiest, work / (double)(group->nodes.node.of[r] * group->nodes.count));
        }
    }
    CU_ASSERT_DOUBLE_EQUAL(busiest, 1, 1e-9);
}

TEST(no_mix_overloads_a_group_of_nodes)
{
    size_t planned = 0;
    for (unsigned round = 0, seed = 2; round < 500; round++) {
        struct tq_node_class classes[4];
        struct tq_site site = random_site(classes, &seed);
        double mix[TQ_KIND_COUNT] = { 0 };
        for (size_t kind = 0; round % 2 && kind < TQ_KIND_COUNT; kind++)
            mix[kind] = rand_r(&seed) % 2 ? rand_r(&seed) % 100 : 0;
        struct tq_plan plan;
        struct tq_error err;
        if (tq_plan_workload(&site, mix, &plan, &err) == 0) {
            assert_no_group_overloaded(&plan);
            planned++;
        } else {
            ASSERT_CONTAINS(err.cause, "the mix has");
        }
        free(plan.groups);
    }
    CU_ASSERT(planned > 350);
}

TEST(a_mixed_site_gets_every_kind_and_both_sides_are_busy)
{
    struct tq_trace *trace = generate(&mixed, usual);
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        CU_ASSERT(share_of_kind(trace, kind) > 0.01);
    CU_ASSERT_DOUBLE_EQUAL(load_on(trace, &mixed, TQ_MILLIGPUS), 0.8, 0.005);
    CU_ASSERT(load_on(trace, &mixed, TQ_MILLICORES) > 0.75);
    bool has_fraction = false;
    bool outgrows_standard_nodes = false;
    for (size_t i = 0; i < trace->requests.count; i++) {
        const int64_t *each = trace->requests.items[i].each.of;
        has_fraction |= each[TQ_MILLIGPUS] % TQ_MILLI != 0;
        outgrows_standard_nodes |= each[TQ_MILLICORES] == TQ_MILLI && each[TQ_MEMORY_MIB] > 524288;
    }
    CU_ASSERT(has_fraction && outgrows_standard_nodes);
    tq_trace_destroy(trace);
}

TEST(a_mix_sets_the_shares_of_the_jobs)
{
    struct tq_generate_options options = usual;
    options.mix[TQ_KIND_GPU] = 1;
    options.mix[TQ_KIND_HIGH_CPU] = 6;
    options.mix[TQ_KIND_SERIAL] = 3;
    struct tq_trace *trace = generate(&mixed, options);
    CU_ASSERT_DOUBLE_EQUAL(share_of_kind(trace, TQ_KIND_GPU), 0.1, 0.001);
    CU_ASSERT_DOUBLE_EQUAL(share_of_kind(trace, TQ_KIND_HIGH_CPU), 0.6, 0.001);
    CU_ASSERT_DOUBLE_EQUAL(share_of_kind(trace, TQ_KIND_SERIAL), 0.3, 0.001);
    CU_ASSERT_DOUBLE_EQUAL(busiest_load(trace, &mixed), 0.8, 0.005);
    tq_trace_destroy(trace);
}

TEST(a_duration_bounds_the_submissions)
{
    struct tq_generate_options options = { .duration_ms = 10 * TQ_DAY_MS, .load = 1.3, .users = 5 };
    struct tq_trace *trace = generate(&mixed, options);
    CU_ASSERT(trace->jobs.items[trace->jobs.count - 1].submit_ms < 10 * TQ_DAY_MS);
    CU_ASSERT(span_ms(trace) > 9 * TQ_DAY_MS);
    CU_ASSERT_DOUBLE_EQUAL(busiest_load(trace, &mixed), 1.3, 0.005);
    tq_trace_destroy(trace);
}

TEST(the_smallest_workloads_have_their_exact_size)
{
    struct tq_generate_options options = usual;
    for (options.jobs = 1; options.jobs < 30; options.jobs++, options.seed++) {
        struct tq_trace *trace = generate(&mixed, options);
        CU_ASSERT_EQUAL(trace->jobs.count, options.jobs);
        tq_trace_destroy(trace);
    }
}

TEST(jobs_are_in_order_and_end_within_round_padded_limits)
{
    struct tq_trace *trace = generate(&mixed, usual);
    double used = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        CU_ASSERT_EQUAL(job->id, (int64_t)row + 1);
        CU_ASSERT(row == 0 || job->submit_ms >= job[-1].submit_ms);
        CU_ASSERT(job->runtime_ms >= TQ_SECOND_MS && job->runtime_ms <= job->limit_ms);
        CU_ASSERT_EQUAL(job->limit_ms % (5 * TQ_MINUTE_MS), 0);
        used += (double)job->runtime_ms / (double)job->limit_ms / (double)trace->jobs.count;
    }
    CU_ASSERT(used > 0.2 && used < 0.6);
    tq_trace_destroy(trace);
}

TEST(people_work_by_day_on_weekdays_and_in_bursts)
{
    struct tq_generate_options options = { .duration_ms = 28 * TQ_DAY_MS, .load = 1, .users = 50 };
    struct tq_trace *trace = generate(&mixed, options);
    size_t by_hour[24] = { 0 };
    size_t by_day[7] = { 0 };
    size_t repeats = 0;
    for (size_t row = 1; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        by_hour[job->submit_ms / TQ_HOUR_MS % 24]++;
        by_day[job->submit_ms / TQ_DAY_MS % 7]++;
        repeats += job->user == job[-1].user && job->request == job[-1].request;
    }
    CU_ASSERT(by_hour[13] + by_hour[14] > 2 * (by_hour[3] + by_hour[4]));
    CU_ASSERT(by_day[1] + by_day[2] > (by_day[5] + by_day[6]) * 5 / 4);
    CU_ASSERT(repeats > trace->jobs.count / 4);
    tq_trace_destroy(trace);
}

TEST(what_cannot_be_made_is_refused)
{
    struct tq_error err;
    struct tq_generated_load offered;
    CU_ASSERT_PTR_NULL(tq_generate(&(struct tq_site){ 0 }, &usual, &offered, &err));
    ASSERT_CONTAINS(err.cause, "no nodes");
    struct tq_generate_options options = { .duration_ms = INT64_MAX, .load = 1, .users = 1 };
    CU_ASSERT_PTR_NULL(tq_generate(&mixed, &options, &offered, &err));
    ASSERT_CONTAINS(err.cause, "at most 200,000,000");
    const struct tq_site tiny = { &(struct tq_node_class)NODES(1, 1, 0, 0), 1 };
    options = (struct tq_generate_options){ .jobs = 100000000, .load = 0.001, .users = 1 };
    CU_ASSERT_PTR_NULL(tq_generate(&tiny, &options, &offered, &err));
    ASSERT_CONTAINS(err.cause, "year 9999");
    options.mix[TQ_KIND_GPU] = 1;
    CU_ASSERT_PTR_NULL(tq_generate(&tiny, &options, &offered, &err));
    ASSERT_CONTAINS(err.cause, "gpu jobs, which need a node with GPUs");
}
