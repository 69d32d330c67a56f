/* Amounts that change in steps, kept as their exact means over equal periods.
 *
 * Changes may come in any order. A period holds only the sum of its changes and of each times its
 * time, so a change costs the same however long it lasts. When one comes after the last period,
 * neighbours are merged. */
#ifndef TQ_EXPERIMENTS_REPORT_LEVELS_H
#define TQ_EXPERIMENTS_REPORT_LEVELS_H

#include "core/base/units.h"

#define TQ_MOST_PERIODS 400

struct tq_levels {
    int64_t from_ms, to_ms; /* `to_ms` is that of the latest change */
    int64_t period_ms;
    size_t row_count;
    struct tq_level_changes *changes;
};

/* Each row starts at 0. `expected_ms` is how long the changes are likely to go on. False without
 * memory; call tq_levels_free all the same. */
bool tq_levels_init(struct tq_levels *levels, size_t row_count, int64_t from_ms,
                    int64_t expected_ms);
void tq_levels_free(struct tq_levels *levels);

/* A change before `from_ms` counts as made then. */
void tq_levels_change(struct tq_levels *levels, size_t row, int64_t time_ms, int64_t by);

size_t tq_levels_period_count(const struct tq_levels *levels);

/* The last period is cut short at `to_ms`. */
int64_t tq_levels_period_ms(const struct tq_levels *levels, size_t period);

void tq_levels_means(const struct tq_levels *levels, size_t row, double means[TQ_MOST_PERIODS]);

#endif
