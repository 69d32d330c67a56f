/* Sorts small keys and then moves each job once, so that no second copy of the jobs is needed. */
#include <stdlib.h>

#include "workloads/trace.h"

struct sort_key {
    int64_t submit_ms;
    size_t row;
};

static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left;
    const struct sort_key *b = right;
    if (a->submit_ms != b->submit_ms)
        return a->submit_ms < b->submit_ms ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool is_sorted(const struct tq_trace_job *jobs, size_t count)
{
    for (size_t row = 1; row < count; row++)
        if (jobs[row].submit_ms < jobs[row - 1].submit_ms)
            return false;
    return true;
}

/* Follows one cycle of the permutation, marking each place done by pointing it at itself. */
static void rotate_cycle(struct tq_trace_job *jobs, struct sort_key *keys, size_t first)
{
    struct tq_trace_job lifted = jobs[first];
    size_t hole = first;
    while (keys[hole].row != first) {
        size_t source = keys[hole].row;
        jobs[hole] = jobs[source];
        keys[hole].row = hole;
        hole = source;
    }
    jobs[hole] = lifted;
    keys[hole].row = hole;
}

int tq_trace_sort(struct tq_trace *trace, struct tq_error *err)
{
    struct tq_trace_job *jobs = trace->jobs.items;
    size_t count = trace->jobs.count;
    if (count < 2 || is_sorted(jobs, count))
        return 0;
    struct sort_key *keys = malloc(count * sizeof *keys);
    if (!keys)
        return tq_out_of_memory(err);
    for (size_t row = 0; row < count; row++)
        keys[row] = (struct sort_key){ jobs[row].submit_ms, row };
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t row = 0; row < count; row++)
        rotate_cycle(jobs, keys, row);
    free(keys);
    return 0;
}
