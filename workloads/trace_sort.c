/* Sorts small keys and then moves each job once, so that no second copy of the jobs is needed. */
#include <stdlib.h>

#include "workloads/huge_pages.h"
#include "workloads/radix_sort.h"
#include "workloads/trace.h"

static bool is_sorted(const struct tq_trace_job *jobs, size_t count)
{
    for (size_t row = 1; row < count; row++)
        if (jobs[row].submit_ms < jobs[row - 1].submit_ms)
            return false;
    return true;
}

/* For each place, the row that belongs there; or NULL without memory. The moves follow these from
 * one to the next, so they are as small as can be. */
static uint32_t *find_sources(const struct tq_trace_job *jobs, size_t count)
{
    struct tq_keyed *keys = tq_huge_calloc(count, sizeof *keys);
    if (!keys)
        return NULL;
    for (size_t row = 0; row < count; row++)
        keys[row] = (struct tq_keyed){ jobs[row].submit_ms, row };
    uint32_t *sources = tq_radix_sort(keys, count) ? tq_huge_calloc(count, sizeof *sources) : NULL;
    for (size_t row = 0; sources && row < count; row++)
        sources[row] = (uint32_t)keys[row].value;
    free(keys);
    return sources;
}

/* Follows one cycle of the permutation, marking each place done by pointing it at itself. */
static void rotate_cycle(struct tq_trace_job *jobs, uint32_t *sources, uint32_t first)
{
    struct tq_trace_job lifted = jobs[first];
    uint32_t hole = first;
    while (sources[hole] != first) {
        uint32_t source = sources[hole];
        jobs[hole] = jobs[source];
        sources[hole] = hole;
        hole = source;
    }
    jobs[hole] = lifted;
    sources[hole] = hole;
}

int tq_trace_sort(struct tq_trace *trace, struct tq_error *err)
{
    struct tq_trace_job *jobs = trace->jobs.items;
    size_t count = trace->jobs.count;
    if (count < 2 || is_sorted(jobs, count))
        return 0;
    uint32_t *sources = find_sources(jobs, count);
    if (!sources)
        return tq_out_of_memory(err);
    for (uint32_t row = 0; row < count; row++)
        if (sources[row] != row)
            rotate_cycle(jobs, sources, row);
    free(sources);
    return 0;
}
