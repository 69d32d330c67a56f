#include "analysis/demand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "workloads/huge_pages.h"
#include "workloads/radix_sort.h"

/* So many changes are sorted within the processor's cache. */
#define BATCH_CHANGES 8192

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

struct peak_search {
    const struct tq_trace *trace;
    const struct tq_resources *amounts;
    enum tq_resource resource;
    int64_t first_ms;
    int64_t
        lead_ms; /* the most by which a start precedes the submission of that or an earlier row */
    int slice_bits; /* a slice is 2^slice_bits ms long */
    size_t slice_count;
    struct slice *slices;
    /* A key is twice the time, and one more for a start, so that ends come first. A value is the
     * number of a request. */
    TQ_ARRAY(struct tq_keyed) changes;
    const struct slice *current; /* of the last change that was followed */
    double highest_opening, level, peak;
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

static bool is_ever_requested(const struct peak_search *search)
{
    for (size_t i = 0; i < search->trace->requests.count; i++)
        if (search->amounts[i].of[search->resource] > 0)
            return true;
    return false;
}

/* Leaves no slices if nothing was recorded. */
static void choose_slices(struct peak_search *search)
{
    int64_t last_ms = INT64_MIN, submit_ms = INT64_MIN;
    search->first_ms = INT64_MAX;
    for (size_t row = 0; row < search->trace->jobs.count; row++) {
        const struct tq_trace_job *job = &search->trace->jobs.items[row];
        submit_ms = tq_max(submit_ms, job->submit_ms);
        if (recorded_amount(search, job) > 0) {
            search->lead_ms = tq_max(search->lead_ms, submit_ms - job->recorded_start_ms);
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
    search->highest_opening = search->peak;
}

/* False without memory. */
static bool keep_if_near_peak(struct peak_search *search, const struct tq_trace_job *job,
                              bool is_start)
{
    int64_t time_ms = job->recorded_start_ms + (is_start ? 0 : job->runtime_ms);
    const struct slice *slice = slice_at(search, time_ms);
    struct tq_keyed change = { 2 * (time_ms - search->first_ms) + is_start, job->request };
    return slice->opening + slice->started <= search->highest_opening ||
           TQ_PUSH(search->changes, change);
}

static void follow_change(struct peak_search *search, struct tq_keyed change)
{
    const struct slice *slice = slice_at(search, search->first_ms + change.key / 2);
    double amount = (double)search->amounts[change.value].of[search->resource];
    if (slice != search->current)
        search->level = slice->opening;
    search->current = slice;
    search->level += change.key % 2 ? amount : -amount;
    search->peak = search->level > search->peak ? search->level : search->peak;
}

/* Follows and removes the changes before that time. False without memory. */
static bool follow_changes(struct peak_search *search, int64_t until_ms)
{
    struct tq_keyed *changes = search->changes.items;
    if (!tq_radix_sort(changes, search->changes.count))
        return false;
    size_t done = 0;
    while (done < search->changes.count && search->first_ms + changes[done].key / 2 < until_ms)
        follow_change(search, changes[done++]);
    search->changes.count -= done;
    if (done > 0)
        memmove(changes, changes + done, search->changes.count * sizeof *changes);
    return true;
}

/* False without memory. */
static bool follow_jobs(struct peak_search *search)
{
    size_t batch = BATCH_CHANGES;
    for (size_t row = 0; row < search->trace->jobs.count; row++) {
        const struct tq_trace_job *job = &search->trace->jobs.items[row];
        if (search->changes.count >= batch) {
            if (!follow_changes(search, job->submit_ms - search->lead_ms))
                return false;
            batch = 2 * search->changes.count + BATCH_CHANGES;
        }
        if (recorded_amount(search, job) > 0 &&
            !(keep_if_near_peak(search, job, true) && keep_if_near_peak(search, job, false)))
            return false;
    }
    return follow_changes(search, INT64_MAX);
}

int tq_recorded_peak(const struct tq_trace *trace, const struct tq_resources *amounts,
                     enum tq_resource resource, double *peak, struct tq_error *err)
{
    struct peak_search search = { .trace = trace, .amounts = amounts, .resource = resource };
    *peak = NAN;
    if (trace->arrival_factor == 1 && is_ever_requested(&search))
        choose_slices(&search);
    if (search.slice_count == 0)
        return 0;
    search.slices = tq_huge_calloc(search.slice_count, sizeof *search.slices);
    if (!search.slices)
        return tq_out_of_memory(err);
    open_slices(&search);
    int status = follow_jobs(&search) ? 0 : tq_out_of_memory(err);
    *peak = search.peak;
    free(search.changes.items);
    free(search.slices);
    return status;
}
