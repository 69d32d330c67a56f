/* The order in which to submit the jobs of a file, so that each follows those that it waits for. */
#ifndef TQ_LIVE_SENDING_ORDER_H
#define TQ_LIVE_SENDING_ORDER_H

#include <jansson.h>

#include "config/job_after.h"
#include "core/base/array.h"

struct tq_job_link {
    enum tq_after kind;
    size_t place; /* in the file, if it has no `id` */
    int64_t id;   /* of a job that the server has */
};

struct tq_linked_job {
    TQ_ARRAY(struct tq_job_link) links;
    size_t links_met; /* the first so many lead to jobs that are in the order */
    bool is_on_path, is_ordered;
};

/* Start from zero. */
struct tq_sending_order {
    struct tq_linked_job *jobs; /* by their places in the file */
    size_t count;
    TQ_ARRAY(size_t) places; /* in the order */
    size_t culprit;          /* the place of the job that bad input concerns */
};

/* These two return 0, or -1 with `err` filled. */

/* Finds the jobs that each one's `after` names. `jobs` is a list of `{"job": KEYS, "after": TEXT}`.
 */
int tq_sending_order_link(struct tq_sending_order *order, const json_t *jobs, struct tq_error *err);

/* Adds the job whose place is `start`, unless it is there, after all that it waits for. */
int tq_sending_order_add(struct tq_sending_order *order, size_t start, struct tq_error *err);

void tq_sending_order_free(struct tq_sending_order *order);

#endif
