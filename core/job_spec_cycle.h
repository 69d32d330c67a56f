/* Finds a cycle among tasks, or jobs, that wait for each other. */
#ifndef TQ_CORE_JOB_SPEC_CYCLE_H
#define TQ_CORE_JOB_SPEC_CYCLE_H

#include "core/base/units.h"
#include "core/job_spec.h"

struct tq_waiters {
    const char *noun; /* "task" or "job" */
    size_t count;
    const void *self;
    /* Each `on` is below `count`. */
    const struct tq_dependency *(*after)(const void *self, size_t waiter, size_t *count);
    /* May return `buffer`. */
    const char *(*name)(const void *self, size_t waiter, char buffer[TQ_NUMBER_TEXT_SIZE]);
};

/* Returns 0 if there is no cycle. Else -1, with `err` naming the members of one in order, as many
 * as fit, and `first` the one that it starts from. Time is linear, and nothing recurses. */
int tq_refuse_cycles(const struct tq_waiters *waiters, size_t *first, struct tq_error *err);

#endif
