/* A scope is all that the rules say of where a job may run: its queue's nodes, the reservations
 * that admit it, and the rules by which it may preempt. Each has shapes of its own, so what is
 * learnt of one job holds for its family. */
#ifndef TQ_CORE_SCOPE_H
#define TQ_CORE_SCOPE_H

#include "core/base/tuples.h"
#include "core/directory.h"
#include "core/shape.h"

/* A job gets the first of these on which it could run. */
enum tq_reach {
    TQ_REACH_ORDINARY,
    TQ_REACH_KEPT_WITHOUT_GPUS,
    TQ_REACH_ALL,
    TQ_REACH_COUNT
};

struct tq_scope {
    struct tq_resources capacity; /* of the queue's nodes */
    uint64_t takes;               /* a bit for each of those rules */
    bool *is_admitted;            /* for each reservation */
    enum tq_reach first_reach;    /* TQ_REACH_ALL if none of its nodes is kept */
    struct tq_shapes shapes[TQ_REACH_COUNT];
    uint64_t classes[]; /* for each reach */
};

struct tq_scopes {
    const struct tq_site *site; /* cut */
    const struct tq_rules *rules;
    struct tq_tuples keys;
    TQ_ARRAY(struct tq_scope *) all;
};

void tq_scopes_free(struct tq_scopes *scopes);

/* NULL without memory. */
struct tq_scope *tq_scope_of(struct tq_scopes *scopes, const struct tq_identity *who);

/* As tq_shapes_get. */
struct tq_shape *tq_scope_shape(struct tq_scope *scope, const struct tq_request *request,
                                struct tq_error *err);

#endif
