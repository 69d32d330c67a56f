#include "analysis/metrics.h"

#include <stdlib.h>
#include <string.h>

/* Rows `list[first]` to `list[first + count - 1]`; or, with no list, those rows themselves. */
struct rows {
    const uint32_t *list;
    size_t first, count;
};

enum wait_source {
    SIMULATED,
    SIMULATED_IF_RECORDED,
    RECORDED
};

int64_t tq_recorded_wait_ms(const struct tq_scored *scored, size_t row)
{
    const struct tq_trace_job *job = &scored->trace->jobs.items[row];
    if (job->recorded_start_ms == TQ_NO_TIME)
        return TQ_NO_TIME;
    int64_t eligible_ms = scored->trace->details.items[job->details].eligible_ms;
    if (!scored->extras || scored->extras[row].held_ms == 0 ||
        (scored->trace->is_record && eligible_ms != TQ_NO_TIME))
        return tq_job_recorded_wait_ms(scored->trace, job);
    return eligible_ms == TQ_NO_TIME ? TQ_NO_TIME : tq_max(0, job->recorded_start_ms - eligible_ms);
}

struct tq_distribution tq_held_times(const struct tq_scored *scored)
{
    size_t count = 0;
    for (size_t row = scored->first_row; row < scored->trace->jobs.count; row++) {
        const struct tq_trace_job *job = &scored->trace->jobs.items[row];
        int64_t held_ms = scored->extras ? scored->extras[row].held_ms
                                         : tq_job_entry_ms(scored->trace, job) - job->submit_ms;
        if (held_ms > 0 && scored->wait_ms[row] != TQ_NEVER_STARTED)
            scored->scratch[count++] = held_ms;
    }
    return tq_distribution_of(scored->scratch, count);
}

static size_t row_at(struct rows rows, size_t i)
{
    return rows.list ? rows.list[i] : i;
}

static double lost_core_ms(const struct tq_scored *scored, struct rows rows)
{
    double area = 0;
    for (size_t i = rows.first; i < rows.first + rows.count; i++)
        area += scored->extras[row_at(rows, i)].area_lost;
    return area / TQ_MILLI;
}

static struct tq_gpu_work gpu_work_of(const struct tq_scored *scored, struct rows rows)
{
    if (!scored->gpu_work || !rows.list)
        return (struct tq_gpu_work){ NAN, NAN };
    struct tq_gpu_work sum = { 0 };
    for (size_t i = rows.first; i < rows.first + rows.count; i++) {
        sum.useful_ms += scored->gpu_work[rows.list[i]].useful_ms;
        sum.lost_ms += scored->gpu_work[rows.list[i]].lost_ms;
    }
    return sum;
}

static struct tq_distribution waits_of(const struct tq_scored *scored, struct rows rows,
                                       enum wait_source source)
{
    const struct tq_scored own = *scored; /* so that stores to the scratch cannot change it */
    size_t count = 0;
    for (size_t i = rows.first; i < rows.first + rows.count; i++) {
        size_t row = row_at(rows, i);
        int64_t recorded_ms = source == SIMULATED ? 0 : tq_recorded_wait_ms(&own, row);
        if (own.wait_ms[row] != TQ_NEVER_STARTED && recorded_ms != TQ_NO_TIME)
            own.scratch[count++] = source == RECORDED ? recorded_ms : own.wait_ms[row];
    }
    return tq_distribution_of(scored->scratch, count);
}

static size_t count_jobs(const struct tq_sums *sums)
{
    size_t count = 0;
    for (size_t outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++)
        count += sums->outcomes[outcome];
    return count;
}

static struct tq_metrics metrics_of(const struct tq_scored *scored, const struct tq_sums *sums,
                                    struct rows rows)
{
    struct tq_metrics metrics = { .jobs = count_jobs(sums),
                                  .wait = waits_of(scored, rows, SIMULATED) };
    memcpy(metrics.outcomes, sums->outcomes, sizeof metrics.outcomes);
    metrics.bounded_slowdown = tq_ratio(sums->slowdown, (double)metrics.wait.count);
    metrics.area_response_ms = tq_ratio(sums->area_response, sums->area);
    metrics.core_ms = sums->area / TQ_MILLI;
    metrics.lost_core_ms = scored->extras ? lost_core_ms(scored, rows) : NAN;
    struct tq_gpu_work gpu_work = gpu_work_of(scored, rows);
    metrics.useful_gpu_ms = gpu_work.useful_ms;
    metrics.lost_gpu_ms = gpu_work.lost_ms;
    if (sums->recorded == 0)
        rows.count = 0;
    metrics.recorded_wait = waits_of(scored, rows, RECORDED);
    metrics.paired_wait = sums->recorded == metrics.wait.count
                              ? metrics.wait
                              : waits_of(scored, rows, SIMULATED_IF_RECORDED);
    return metrics;
}

struct tq_metrics tq_metrics_of_all(const struct tq_scored *scored, const struct tq_sums *sums)
{
    struct rows rows = { NULL, scored->first_row, scored->trace->jobs.count - scored->first_row };
    return metrics_of(scored, sums, rows);
}

/* Lists the rows group after group, by a counting sort, and measures each group. */
struct tq_metrics *tq_metrics_by_group(const struct tq_scored *scored,
                                       const struct tq_job_terms *terms,
                                       const struct tq_groups *groups)
{
    size_t job_count = 0, count = groups->list.count;
    for (size_t i = 0; i < count; i++)
        job_count += groups->list.items[i].jobs;
    uint32_t *list = calloc(job_count + 1, sizeof *list);
    size_t *next = calloc(count + 1, sizeof *next);
    struct tq_sums *sums = calloc(count + 1, sizeof *sums);
    struct tq_metrics *metrics = list && next && sums ? calloc(count + 1, sizeof *metrics) : NULL;
    if (metrics) {
        for (size_t i = 0; i < count; i++)
            next[i + 1] = next[i] + groups->list.items[i].jobs;
        for (size_t i = 0; i < job_count; i++) {
            uint32_t group = groups->of_row[terms[i].row];
            list[next[group]++] = terms[i].row;
            tq_sums_add(&sums[group], &terms[i]);
        }
        for (size_t i = 0; i < count; i++) {
            size_t jobs = groups->list.items[i].jobs;
            metrics[i] = metrics_of(scored, &sums[i], (struct rows){ list, next[i] - jobs, jobs });
        }
    }
    free(list);
    free(next);
    free(sums);
    return metrics;
}
