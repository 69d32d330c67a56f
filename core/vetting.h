/* Applies a site's templates and submission filters to a job. For core/ alone. */
#ifndef TQ_CORE_VETTING_H
#define TQ_CORE_VETTING_H

#include "core/directory.h"
#include "core/draft.h"
#include "core/filter.h"
#include "core/objection.h"

struct tq_vetting {
    enum tq_reason rejection; /* TQ_REASON_COUNT if it is accepted */
    char message[TQ_MESSAGE_SIZE];
    uint32_t task; /* these two as in core/objection.h */
    const char *key;
};

static inline struct tq_objection tq_objection_of_vetting(const struct tq_vetting *vetting)
{
    return (struct tq_objection){ vetting->rejection, vetting->task, vetting->key };
}

/* The draft has passed tq_job_spec_check, and passes it again if it is accepted; its
 * `template_name` is then that of the template that was used, if any. Returns 0, or -1 with `err`
 * filled for a filter's error or without memory. */
int tq_vet(const struct tq_directory *directory, const struct tq_outlook *outlook,
           struct tq_draft *draft, struct tq_vetting *vetting, struct tq_error *err);

#endif
