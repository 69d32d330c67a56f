#include "analysis/demand.h"

#include <math.h>
#include <stdlib.h>

const struct tq_resource_label tq_resource_labels[TQ_RESOURCE_COUNT] = {
    [TQ_MILLICORES] = { "cores", "cores", "cores", TQ_MILLI },
    [TQ_MEMORY_MIB] = { "memory", "memory", "memory_mib", 1 },
    [TQ_DISK_MIB] = { "disk", "disk", "disk_mib", 1 },
    [TQ_MILLIGPUS] = { "GPUs", "gpus", "gpus", TQ_MILLI },
};

struct tq_resources *tq_request_amounts(const struct tq_trace *trace)
{
    struct tq_resources *amounts = calloc(trace->requests.count + 1, sizeof *amounts);
    for (size_t i = 0; amounts && i < trace->requests.count; i++)
        for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
            amounts[i].of[resource] = tq_request_amount(&trace->requests.items[i], resource);
    return amounts;
}

/* Sorting every start and end would cost as much as a fifth of the replay. So time is cut into
 * slices, whose opening levels need only sums, and changes are sorted only in the few slices that
 * could rise above the highest opening level. Levels are doubles, which are exact for any real
 * machine and cannot overflow for an absurd one. */
struct slice {
    double opening; /* the net change within it, until open_slices() */
    double started;
};

struct change {
    int64_t time_ms;
    double amount;
};

struct peak_search {
    const struct tq_trace *trace;
    const struct tq_resources *amounts;
    enum tq_resource resource;
    int64_t first_ms;
    int slice_bits; /* a slice is 2^slice_bits ms long */
    size_t slice_count;
    struct slice *slices;
    TQ_ARRAY(struct change) changes;
    double peak;
};

/* 0 for a job that was not recorded as holding anything. */
static double recorded_amount(const struct peak_search *search, const struct tq_trace_job *job)
{
    if (job->recorded_start_ms == TQ_NO_TIME || job->runtime_ms == 0)
        return 0;
    return (double)search->amounts[job->request].of[search->resource];
}

static struct slice *slice_at(const struct peak_search *search, int64_t time_ms)
{
    return &search->slices[(time_ms - search->first_ms) >> search->slice_bits];
}

/* Leaves no slices if nothing was recorded. */
static void choose_slices(struct peak_search *search)
{
    int64_t last_ms = INT64_MIN;
    search->first_ms = INT64_MAX;
    for (size_t row = 0; row < search->trace->jobs.count; row++) {
        const struct tq_trace_job *job = &search->trace->jobs.items[row];
        if (recorded_amount(search, job) > 0) {
            search->first_ms = tq_min(search->first_ms, job->recorded_start_ms);
            last_ms = tq_max(last_ms, job->recorded_start_ms + job->runtime_ms);
        }
    }
    if (last_ms == INT64_MIN)
        return;
    size_t span_ms = (size_t)(last_ms - search->first_ms);
    while (span_ms >> search->slice_bits > search->trace->jobs.count / 2)
        search->slice_bits++;
    search->slice_count = (span_ms >> search->slice_bits) + 1;
}

static void open_slices(struct peak_search *search)
{
    for (size_t row = 0; row < search->trace->jobs.count; row++) {
        const struct tq_trace_job *job = &search->trace->jobs.items[row];
        double amount = recorded_amount(search, job);
        if (amount > 0) {
            slice_at(search, job->recorded_start_ms)->started += amount;
            slice_at(search, job->recorded_start_ms)->opening += amount;
            slice_at(search, job->recorded_start_ms + job->runtime_ms)->opening -= amount;
        }
    }
    double level = 0;
    for (size_t i = 0; i < search->slice_count; i++) {
        double change = search->slices[i].opening;
        search->slices[i].opening = level;
        search->peak = level > search->peak ? level : search->peak;
        level += change;
    }
}

/* False without memory. */
static bool keep_if_near_peak(struct peak_search *search, int64_t time_ms, double amount)
{
    const struct slice *slice = slice_at(search, time_ms);
    return slice->opening + slice->started <= search->peak ||
           TQ_PUSH(search->changes, (struct change){ time_ms, amount });
}

static int gather_changes(struct peak_search *search, struct tq_error *err)
{
    for (size_t row = 0; row < search->trace->jobs.count; row++) {
        const struct tq_trace_job *job = &search->trace->jobs.items[row];
        double amount = recorded_amount(search, job);
        if (amount > 0 &&
            !(keep_if_near_peak(search, job->recorded_start_ms, amount) &&
              keep_if_near_peak(search, job->recorded_start_ms + job->runtime_ms, -amount)))
            return tq_out_of_memory(err);
    }
    return 0;
}

/* By time, and ends before starts. */
static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return (a->amount > b->amount) - (a->amount < b->amount);
}

static void follow_changes(struct peak_search *search)
{
    if (search->changes.count == 0)
        return;
    qsort(search->changes.items, search->changes.count, sizeof(struct change), compare_changes);
    const struct slice *current = NULL;
    double level = 0;
    for (size_t i = 0; i < search->changes.count; i++) {
        const struct slice *slice = slice_at(search, search->changes.items[i].time_ms);
        level = (slice == current ? level : slice->opening) + search->changes.items[i].amount;
        current = slice;
        search->peak = level > search->peak ? level : search->peak;
    }
}

int tq_recorded_peak(const struct tq_trace *trace, const struct tq_resources *amounts,
                     enum tq_resource resource, double *peak, struct tq_error *err)
{
    struct peak_search search = { .trace = trace, .amounts = amounts, .resource = resource };
    *peak = NAN;
    if (trace->arrival_factor == 1)
        choose_slices(&search);
    if (search.slice_count == 0)
        return 0;
    search.slices = calloc(search.slice_count, sizeof *search.slices);
    if (!search.slices)
        return tq_out_of_memory(err);
    open_slices(&search);
    int status = gather_changes(&search, err);
    if (status == 0)
        follow_changes(&search);
    *peak = search.peak;
    free(search.changes.items);
    free(search.slices);
    return status;
}
