#include "experiments/reading.h"

#include <assert.h>
#include <stdlib.h>

#include "core/base/names.h"

/* The scored jobs, as indexes of their terms, group after group. */
struct roll {
    uint32_t *jobs;
    size_t *starts; /* of each group, and of what would follow */
    struct tq_names names;
};

struct reader {
    const struct tq_dials *dials;
    const struct tq_job_terms *terms;
    size_t term_count;
    const struct tq_scored *scored;
    struct roll rolls[TQ_GROUPING_COUNT + 1]; /* the last has one group of all */
};

/* SIZE_MAX if the job is not scored. */
static size_t group_of(const struct reader *reader, const struct tq_groups *groups, size_t job)
{
    const uint32_t *sources = reader->dials->source_rows;
    uint32_t row = sources ? sources[reader->terms[job].row] : reader->terms[job].row;
    return reader->dials->is_unscored[row] ? SIZE_MAX : groups ? groups->of_row[row] : 0;
}

/* A counting sort. False without memory. */
static bool call_roll(const struct reader *reader, const struct tq_groups *groups,
                      struct roll *roll)
{
    size_t count = groups ? groups->list.count : 1;
    roll->jobs = calloc(reader->term_count + 1, sizeof *roll->jobs);
    roll->starts = calloc(count + 2, sizeof *roll->starts);
    if (!roll->jobs || !roll->starts)
        return false;
    for (size_t job = 0, group; job < reader->term_count; job++)
        if ((group = group_of(reader, groups, job)) != SIZE_MAX)
            roll->starts[group + 2]++;
    for (size_t group = 0; group < count; group++)
        roll->starts[group + 2] += roll->starts[group + 1];
    for (size_t job = 0, group; job < reader->term_count; job++)
        if ((group = group_of(reader, groups, job)) != SIZE_MAX)
            roll->jobs[roll->starts[group + 1]++] = (uint32_t)job;
    for (size_t group = 0; groups && group < count; group++)
        if (tq_names_add(&roll->names, groups->list.items[group].name) == TQ_NO_NAME)
            return false;
    return true;
}

static double wait_percentile_s(const struct reader *reader, const uint32_t *jobs, size_t count,
                                size_t percent)
{
    int64_t *waits_ms = reader->scored->scratch;
    for (size_t i = 0; i < count; i++)
        waits_ms[i] = reader->scored->wait_ms[reader->terms[jobs[i]].row];
    return tq_percentile_of(waits_ms, count, percent) / TQ_SECOND_MS;
}

static double read_sums(const struct reader *reader, enum tq_metric metric, const uint32_t *jobs,
                        size_t count)
{
    struct tq_sums sums = { 0 };
    const int64_t *put_offs_ms = reader->dials->summary->put_off_ms;
    double wait_ms = 0, put_off_ms = 0, area_lost = 0;
    for (size_t i = 0; i < count; i++) {
        const struct tq_job_terms *terms = &reader->terms[jobs[i]];
        tq_sums_add(&sums, terms);
        wait_ms += (double)reader->scored->wait_ms[terms->row];
        put_off_ms += put_offs_ms ? (double)put_offs_ms[terms->row] : 0;
        if (reader->scored->extras)
            area_lost += reader->scored->extras[terms->row].area_lost;
        else if (terms->outcome != TQ_OUTCOME_COMPLETED)
            area_lost += terms->area;
    }
    switch (metric) {
    case TQ_METRIC_RESPONSE:
        return tq_ratio(sums.area_response, sums.area) / TQ_SECOND_MS;
    case TQ_METRIC_WAIT_MEAN:
        return tq_ratio(wait_ms, (double)count) / TQ_SECOND_MS;
    case TQ_METRIC_PUT_OFF:
        return tq_ratio(put_off_ms, (double)count) / TQ_SECOND_MS;
    case TQ_METRIC_SLOWDOWN:
        return tq_ratio(sums.slowdown, (double)count);
    case TQ_METRIC_COMPLETED:
        return tq_ratio((double)sums.outcomes[TQ_OUTCOME_COMPLETED], (double)count);
    default:
        return area_lost / TQ_MILLI / TQ_HOUR_MS;
    }
}

static double gpu_hours(const struct reader *reader, bool is_lost, const uint32_t *jobs,
                        size_t count)
{
    double gpu_ms = 0;
    for (size_t i = 0; reader->scored->gpu_work && i < count; i++) {
        const struct tq_gpu_work *work = &reader->scored->gpu_work[reader->terms[jobs[i]].row];
        gpu_ms += is_lost ? work->lost_ms : work->useful_ms;
    }
    return gpu_ms / TQ_HOUR_MS;
}

static double read_jobs(const struct reader *reader, enum tq_metric metric, const uint32_t *jobs,
                        size_t count)
{
    static const size_t percents[TQ_METRIC_COUNT] = { [TQ_METRIC_WAIT_MEDIAN] = 50,
                                                      [TQ_METRIC_WAIT_P90] = 90,
                                                      [TQ_METRIC_WAIT_P95] = 95,
                                                      [TQ_METRIC_WAIT_P99] = 99,
                                                      [TQ_METRIC_WAIT_MAX] = 100 };
    if (metric == TQ_METRIC_LOST_GPUS || metric == TQ_METRIC_USEFUL_GPUS)
        return gpu_hours(reader, metric == TQ_METRIC_LOST_GPUS, jobs, count);
    return percents[metric] ? wait_percentile_s(reader, jobs, count, percents[metric])
                            : read_sums(reader, metric, jobs, count);
}

static double read_replay(const struct tq_dials *dials, enum tq_metric metric)
{
    const struct tq_summary *summary = dials->summary;
    double preemptions = summary->effort ? (double)tq_effort_preemptions(summary->effort) : 0;
    switch (metric) {
    case TQ_METRIC_LOST_GPUS:
        return dials->lost_milligpu_ms / TQ_MILLI / TQ_HOUR_MS;
    case TQ_METRIC_PREEMPTIONS:
        return preemptions;
    case TQ_METRIC_PREEMPTIONS_MEAN:
        return tq_ratio(preemptions, (double)summary->all.jobs);
    case TQ_METRIC_PREEMPTIONS_MAX:
        return summary->effort ? (double)summary->effort->most_preemptions : 0;
    case TQ_METRIC_ALLOCATED_CORES:
        return summary->allocated[TQ_MILLICORES];
    case TQ_METRIC_ALLOCATED_GPUS:
        return summary->allocated[TQ_MILLIGPUS];
    case TQ_METRIC_MAKESPAN:
        return summary->makespan_ms / TQ_SECOND_MS;
    case TQ_METRIC_THROUGHPUT:
        return tq_ratio((double)summary->all.outcomes[TQ_OUTCOME_COMPLETED],
                        summary->makespan_ms / TQ_DAY_MS);
    case TQ_METRIC_STRANDED_GPUS:
        return tq_ratio(dials->stranded_milligpu_ms,
                        (double)tq_site_capacity(&summary->config->site).of[TQ_MILLIGPUS] *
                            summary->makespan_ms);
    case TQ_METRIC_COST:
        return summary->fleet ? tq_fleet_total(summary->fleet)->cost : NAN;
    case TQ_METRIC_ENERGY:
        return summary->fleet ? tq_fleet_total(summary->fleet)->kilowatt_hours : NAN;
    default:
        return summary->use[metric - TQ_METRIC_USE_CORES];
    }
}

static bool read_gauge(struct reader *reader, const struct tq_gauge *gauge, double *value)
{
    if (!tq_metric_is_of_jobs(gauge->metric) ||
        (gauge->metric == TQ_METRIC_LOST_GPUS && !gauge->has_group)) {
        *value = read_replay(reader->dials, gauge->metric);
        return true;
    }
    struct roll *roll = &reader->rolls[gauge->has_group ? gauge->by : TQ_GROUPING_COUNT];
    if (!roll->jobs &&
        !call_roll(reader, gauge->has_group ? reader->dials->cohorts->by[gauge->by] : NULL, roll))
        return false;
    assert(roll->jobs);
    size_t group = gauge->has_group ? tq_names_find(&roll->names, gauge->group) : 0;
    *value = group == TQ_NO_NAME
                 ? NAN
                 : read_jobs(reader, gauge->metric, roll->jobs + roll->starts[group],
                             roll->starts[group + 1] - roll->starts[group]);
    return true;
}

bool tq_read_gauges(const struct tq_dials *dials, const struct tq_gauge *gauges, size_t count,
                    double *values)
{
    struct reader reader = { .dials = dials, .scored = tq_score_waits(dials->score) };
    reader.terms = tq_score_terms(dials->score, &reader.term_count);
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < count; i++)
        has_memory = read_gauge(&reader, &gauges[i], &values[i]);
    for (size_t i = 0; i < TQ_COUNT_OF(reader.rolls); i++) {
        free(reader.rolls[i].jobs);
        free(reader.rolls[i].starts);
        tq_names_free(&reader.rolls[i].names);
    }
    return has_memory;
}
