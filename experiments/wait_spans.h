/* The observer that finds when each job waited: it was submitted and unfinished, and nothing of it
 * ran. */
#ifndef TQ_EXPERIMENTS_WAIT_SPANS_H
#define TQ_EXPERIMENTS_WAIT_SPANS_H

#include "analysis/course.h"

/* Start from zero, but for the first two. */
struct tq_wait_spans {
    /* Is given a job's spans in order, once it has ended. None is empty. False without memory. */
    bool (*take)(void *self, size_t row, struct tq_stretch span);
    void *self;
    const struct tq_trace *trace;
    struct tq_course **courses; /* by row; NULL where the replay is plain */
};

/* Borrows the trace. False without memory; call tq_wait_spans_free all the same. */
bool tq_wait_spans_init(struct tq_wait_spans *spans, const struct tq_trace *trace,
                        const struct tq_config *config);
void tq_wait_spans_free(struct tq_wait_spans *spans);

struct tq_observer tq_wait_spans_observer(struct tq_wait_spans *spans);

/* Sorts stretches, and joins those that meet. Gives how many are left. */
size_t tq_join_stretches(struct tq_stretch *stretches, size_t count);

#endif
