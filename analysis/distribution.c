#include "analysis/distribution.h"

#include "core/base/table.h"
#include "core/base/units.h"

/* Moves the values of at most `bound` to the front and counts them. It has no branch on the values,
 * which would be mispredicted half of the time. */
static size_t partition(int64_t *values, size_t count, int64_t bound)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += value <= bound;
    }
    return front;
}

/* Puts the value of this rank in its sorted place, with none greater before it and none less after
 * it. Pivots are scattered by a hash, so that no order of real data is a bad case. */
static void select_rank(int64_t *values, size_t count, size_t rank)
{
    for (uint64_t draw = 0; count > 1;) {
        draw = tq_hash_word(draw, count);
        int64_t pivot = values[draw % count];
        size_t front = partition(values, count, pivot);
        if (front == count) {
            /* The pivot is the greatest. Setting its copies aside ensures progress. */
            front = pivot == INT64_MIN ? 0 : partition(values, count, pivot - 1);
            if (rank >= front)
                return;
        }
        if (rank < front) {
            count = front;
        } else {
            values += front;
            count -= front;
            rank -= front;
        }
    }
}

/* Asked for rising percentiles, it need only search from `*from`, where the last one was found. */
static double percentile(int64_t *values, size_t count, size_t percent, size_t *from)
{
    size_t rank = (count - 1) * percent / 100;
    size_t hundredths = (count - 1) * percent % 100;
    select_rank(values + *from, count - *from, rank - *from);
    *from = rank;
    if (hundredths == 0)
        return (double)values[rank];
    int64_t next = INT64_MAX;
    for (size_t i = rank + 1; i < count; i++)
        next = tq_min(next, values[i]);
    return (double)values[rank] + ((double)next - (double)values[rank]) * (double)hundredths / 100;
}

double tq_percentile_of(int64_t *values, size_t count, size_t percent)
{
    return count > 0 ? percentile(values, count, percent, &(size_t){ 0 }) : NAN;
}

struct tq_distribution tq_distribution_of(int64_t *values, size_t count)
{
    if (count == 0)
        return (struct tq_distribution){ 0, NAN, NAN, NAN, NAN, NAN };
    __extension__ __int128 sum = 0;
    int64_t max = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        max = tq_max(max, values[i]);
    }
    struct tq_distribution result = { .count = count, .max = (double)max };
    result.mean = (double)sum / (double)count;
    size_t from = 0;
    result.median = percentile(values, count, 50, &from);
    result.p95 = percentile(values, count, 95, &from);
    result.p99 = percentile(values, count, 99, &from);
    return result;
}
