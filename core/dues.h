/* The cores that suspended instances wait for. A job behind such an instance may use them only
 * until it could resume, unless enough are left. */
#ifndef TQ_CORE_DUES_H
#define TQ_CORE_DUES_H

#include "core/job.h"

struct tq_life;

struct tq_due {
    uint64_t edition;
    const struct tq_job *first; /* in the queue's order, of those suspended there */
    int64_t spare_millicores;   /* beyond theirs, at `free_ms` */
    int64_t free_ms;            /* when their cores there are planned to be free */
    int64_t resume_ms;          /* when the first of them could have all its nodes */
};

struct tq_dues {
    struct tq_due *nodes; /* NULL until an instance is suspended */
    uint64_t edition;
};

/* Works them out afresh, and sets the view's `owes_cores`. They last until an instance is suspended
 * or resumed, or a job starts on one of those nodes. */
void tq_dues_update(struct tq_life *life);

bool tq_dues_concern(const struct tq_life *life, const tq_runs *runs);

/* The most vnodes that a waiting job may have on the node. */
int64_t tq_dues_leave(const struct tq_life *life, const struct tq_job *job,
                      const struct tq_offer *offer, const struct tq_part *part);

#endif
