#include "analysis/user_waits.h"

#include <stdlib.h>

struct total {
    double wait_ms;
    size_t jobs;
};

static void describe_means(const struct total *totals, size_t count, int64_t *scratch,
                           struct tq_user_waits *result)
{
    size_t users = 0;
    double sum = 0, squares = 0, worst = -1;
    for (size_t user = 0; user < count; user++) {
        if (totals[user].jobs == 0)
            continue;
        double mean_ms = totals[user].wait_ms / (double)totals[user].jobs;
        scratch[users++] = llround(mean_ms);
        sum += mean_ms;
        squares += mean_ms * mean_ms;
        if (mean_ms > worst) {
            worst = mean_ms;
            result->worst_user = (tq_text)user;
        }
    }
    result->means = tq_distribution_of(scratch, users);
    result->jain_index = worst == 0 ? 1 : tq_ratio(sum * sum, (double)users * squares);
}

bool tq_user_waits_of(const struct tq_trace *trace, const int64_t *wait_ms, size_t first_row,
                      int64_t *scratch, struct tq_user_waits *result)
{
    struct total *totals = calloc(tq_trace_text_count(trace), sizeof *totals);
    if (!totals)
        return false;
    size_t starved_row = first_row;
    for (size_t row = first_row; row < trace->jobs.count; row++) {
        if (wait_ms[row] == TQ_NEVER_STARTED)
            continue;
        struct total *total = &totals[trace->jobs.items[row].user];
        total->wait_ms += (double)wait_ms[row];
        total->jobs++;
        if (wait_ms[row] > wait_ms[starved_row])
            starved_row = row;
    }
    *result = (struct tq_user_waits){ .starved_row = starved_row };
    describe_means(totals, tq_trace_text_count(trace), scratch, result);
    free(totals);
    return true;
}
