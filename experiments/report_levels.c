#include "experiments/report_levels.h"

#include <stdlib.h>

#include "core/base/array.h"

struct tq_level_changes {
    tq_wide sum, moment; /* times are counted from `from_ms` */
};

/* Periods that divide a day, or are whole days or weeks, make no false pattern of those cycles. */
static int64_t round_period_ms(int64_t least_ms)
{
    static const int64_t periods_s[] = { 1,   2,   5,    10,   20,   30,    60,    120,  300,
                                         600, 900, 1800, 3600, 7200, 10800, 21600, 43200 };
    if (least_ms <= TQ_SECOND_MS / 10)
        return least_ms <= 1 ? 1 : least_ms <= 10 ? 10 : 100;
    for (size_t i = 0; i < TQ_COUNT_OF(periods_s); i++)
        if (periods_s[i] * TQ_SECOND_MS >= least_ms)
            return periods_s[i] * TQ_SECOND_MS;
    int64_t unit_ms = least_ms > 3 * TQ_DAY_MS ? 7 * TQ_DAY_MS : TQ_DAY_MS;
    return tq_divide_up(least_ms, unit_ms) * unit_ms;
}

bool tq_levels_init(struct tq_levels *levels, size_t row_count, int64_t from_ms,
                    int64_t expected_ms)
{
    *levels = (struct tq_levels){
        .from_ms = from_ms,
        .to_ms = from_ms,
        .period_ms = round_period_ms(expected_ms / TQ_MOST_PERIODS + 1),
        .row_count = row_count,
        .changes = calloc(row_count * TQ_MOST_PERIODS, sizeof *levels->changes),
    };
    return levels->changes != NULL;
}

void tq_levels_free(struct tq_levels *levels)
{
    free(levels->changes);
    levels->changes = NULL;
}

static void merge_neighbours(struct tq_levels *levels)
{
    for (size_t row = 0; row < levels->row_count; row++) {
        struct tq_level_changes *changes = &levels->changes[row * TQ_MOST_PERIODS];
        for (size_t period = 1; period < TQ_MOST_PERIODS; period++) {
            changes[period / 2].sum += changes[period].sum;
            changes[period / 2].moment += changes[period].moment;
            changes[period] = (struct tq_level_changes){ 0 };
        }
    }
    levels->period_ms *= 2;
}

void tq_levels_change(struct tq_levels *levels, size_t row, int64_t time_ms, int64_t by)
{
    if (by == 0)
        return;
    int64_t after_ms = tq_max(time_ms - levels->from_ms, 0);
    while (after_ms / levels->period_ms >= TQ_MOST_PERIODS)
        merge_neighbours(levels);
    struct tq_level_changes *changes =
        &levels->changes[row * TQ_MOST_PERIODS + (size_t)(after_ms / levels->period_ms)];
    changes->sum += by;
    changes->moment += (tq_wide)by * after_ms;
    levels->to_ms = tq_max(levels->to_ms, time_ms);
}

size_t tq_levels_period_count(const struct tq_levels *levels)
{
    return (size_t)tq_divide_up(levels->to_ms - levels->from_ms, levels->period_ms);
}

int64_t tq_levels_period_ms(const struct tq_levels *levels, size_t period)
{
    int64_t start_ms = levels->from_ms + (int64_t)period * levels->period_ms;
    return tq_min(levels->period_ms, levels->to_ms - start_ms);
}

void tq_levels_means(const struct tq_levels *levels, size_t row, double means[TQ_MOST_PERIODS])
{
    tq_wide level = 0;
    for (size_t period = 0; period < tq_levels_period_count(levels); period++) {
        const struct tq_level_changes *changes = &levels->changes[row * TQ_MOST_PERIODS + period];
        int64_t length_ms = tq_levels_period_ms(levels, period);
        int64_t end_ms = (int64_t)period * levels->period_ms + length_ms;
        tq_wide area = level * length_ms + changes->sum * end_ms - changes->moment;
        means[period] = (double)area / (double)length_ms;
        level += changes->sum;
    }
}
