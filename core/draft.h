/* A job while templates and filters may still change it. */
#ifndef TQ_CORE_DRAFT_H
#define TQ_CORE_DRAFT_H

#include "core/base/array.h"
#include "core/credentials.h"
#include "core/job_spec.h"

/* It borrows all that was not changed from the original. No task is added, removed or moved. */
struct tq_draft {
    struct tq_job_spec spec;
    struct tq_task_spec *tasks; /* the same as `spec.tasks` */
    struct tq_credentials credentials;
    int32_t priority;
    TQ_ARRAY(void *) blocks; /* what it owns besides */
};

/* `credentials` may be NULL. False without memory; call tq_draft_free all the same. */
bool tq_draft_init(struct tq_draft *draft, const struct tq_job_spec *spec,
                   const struct tq_credentials *credentials, int32_t priority);
void tq_draft_free(struct tq_draft *draft);

/* Zeroed memory that lasts as long as the draft, or NULL. */
void *tq_draft_allocate(struct tq_draft *draft, size_t size);

/* An expression that needs both `own`, which may be NULL, and `more`, which it may borrow. Its
 * brackets may be one deeper than theirs. NULL without memory. */
const char *tq_draft_join_features(struct tq_draft *draft, const char *own, const char *more);

#endif
