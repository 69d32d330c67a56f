#include "sim/fates.h"

#include <stdlib.h>

bool tq_fates_init(struct tq_fates *fates, size_t row_count)
{
    *fates = (struct tq_fates){ .by_row = calloc(row_count + 1, sizeof *fates->by_row) };
    return fates->by_row != NULL;
}

void tq_fates_free(struct tq_fates *fates)
{
    free(fates->by_row);
    tq_table_free(&fates->saved_ms);
    tq_table_free(&fates->errors);
}

void tq_fates_submit(struct tq_fates *fates, size_t row, size_t task_count)
{
    fates->by_row[row] = (struct tq_fate){ .first_task = fates->task_count,
                                           .first_start_ms = TQ_NO_TIME,
                                           .is_submitted = true };
    fates->task_count += task_count;
}

enum tq_prospect tq_fates_prospect(const struct tq_fates *fates,
                                   const struct tq_dependency *dependency)
{
    const struct tq_fate *other = &fates->by_row[dependency->on];
    return tq_prospect_of(dependency->kind, other->has_started, other->outcome);
}

/* Odd, so that the keys of plain jobs spread as those of a sweep do. */
#define KEYS_PER_TASK (TQ_MAX_INSTANCES + 3)
_Static_assert(TQ_MAX_NODES < KEYS_PER_TASK, "some instances are numbered by their nodes");

uint64_t tq_instance_key(const struct tq_fates *fates, size_t row, uint32_t task, uint32_t instance)
{
    return (fates->by_row[row].first_task + task) * KEYS_PER_TASK + instance;
}

static size_t take(struct tq_table *amounts, uint64_t key)
{
    size_t amount = tq_table_get(amounts, key);
    if (amount > 0)
        tq_table_remove(amounts, key, amount);
    return amount;
}

bool tq_fates_add(struct tq_table *amounts, uint64_t key, int64_t amount)
{
    return amount == 0 || tq_table_add(amounts, key, take(amounts, key) + (size_t)amount);
}

void tq_fates_forget(struct tq_fates *fates, uint64_t key)
{
    take(&fates->saved_ms, key);
    take(&fates->errors, key);
}
