/* A job while templates and filters may still change it. */
#ifndef TQ_CORE_DRAFT_H
#define TQ_CORE_DRAFT_H

#include "core/base/array.h"
#include "core/credentials.h"
#include "core/filter.h"

struct tq_directory;

/* It borrows all that was not changed from the original. No task is added, removed or moved. */
struct tq_draft {
    struct tq_job_spec spec;
    struct tq_task_spec *tasks; /* the same as `spec.tasks` */
    struct tq_credentials credentials;
    int32_t priority;
    TQ_ARRAY(void *) blocks; /* what it owns besides */
    const struct tq_directory
        *directory; /* set by tq_vet, for filters to find the site's defaults */
};

/* `credentials` may be NULL. False without memory; call tq_draft_free all the same. */
bool tq_draft_init(struct tq_draft *draft, const struct tq_job_spec *spec,
                   const struct tq_credentials *credentials, int32_t priority);
void tq_draft_free(struct tq_draft *draft);

/* Zeroed memory that lasts as long as the draft, or NULL. */
void *tq_draft_allocate(struct tq_draft *draft, size_t size);

/* A copy that lasts as long, or NULL. */
const char *tq_draft_copy_text(struct tq_draft *draft, const char *text);

/* The task's limit or the job's, whichever is less. 0 if neither is given: what stands in for a
 * missing limit may be the true run time. `spec` may be NULL. */
int64_t tq_stated_limit_ms(const struct tq_job_spec *spec, const struct tq_task_spec *task);

/* What one instance of the task asks for. */
struct tq_request tq_instance_request(const struct tq_task_spec *task);

/* The fewest that hold the request, and at least 1. -1 without memory. */
int64_t tq_nodes_needed(const struct tq_outlook *outlook, const struct tq_request *request);

/* An expression that needs both `own`, which may be NULL, and `more`, which it may borrow. Its
 * brackets may be one deeper than theirs. NULL without memory. */
const char *tq_draft_join_features(struct tq_draft *draft, const char *own, const char *more);

#endif
