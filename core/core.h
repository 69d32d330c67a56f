/* What lies behind struct tq_sched. For core/ alone. */
#ifndef TQ_CORE_CORE_H
#define TQ_CORE_CORE_H

#include "core/view.h"

struct tq_sched {
    struct tq_view view;
    struct tq_site cut; /* see core/node_set.h */
    struct tq_owners owners;
    struct tq_shapes shapes; /* of jobs that may use every node; a scope has its own */
    size_t undelivered;      /* decisions made in restoring it, which the first step gives */
    void *backfill;          /* the policy's own state */
    enum tq_reason waived;   /* see tq_sched_waived */
    bool has_recalled;
    int64_t recalled_ms;
    struct tq_shape_memo shape_memo; /* of `shapes` */
};

/* Fills `err` with why the view was halted, and returns -1. */
int tq_view_failure(const struct tq_view *view, struct tq_error *err);

#endif
