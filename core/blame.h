/* Finds, for the jobs that fit and still wait, which other job they wait for. For core/why.c. */
#ifndef TQ_CORE_BLAME_H
#define TQ_CORE_BLAME_H

#include "core/view.h"
#include "core/why.h"

/* The record by which it still waits, or NULL. */
const struct tq_job *tq_why_record(const struct tq_view *view, const struct tq_why *why);

/* Whether it may run on that class, in any of the locations in which it waits. */
static inline bool tq_record_can_use(const struct tq_job *record, size_t class_index)
{
    while (record && !tq_shape_can_use(record->shape, class_index))
        record = record->sibling;
    return record != NULL;
}

/* Call just after a pass, on a core that takes no further step. It fills in those of `waiting`
 * whose cause is TQ_CAUSE_PRIORITY. */
void tq_blame(struct tq_view *view, const struct tq_waiting *waiting);

#endif
