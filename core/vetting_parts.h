/* The steps of tq_vet. */
#ifndef TQ_CORE_VETTING_PARTS_H
#define TQ_CORE_VETTING_PARTS_H

#include "core/template.h"
#include "core/vetting.h"

struct tq_case {
    const struct tq_directory *directory;
    const struct tq_outlook *outlook;
    const struct tq_template *template;
    struct tq_draft *draft;
    struct tq_vetting *vetting;
    bool lacks_memory;
};

struct tq_bulk {
    struct tq_resources asked;
    int64_t nodes;
};

/* The two arguments of a "%.*s" that cuts a long name short between two characters. */
#define TQ_CLIPPED(name) tq_clipped_length(name), (name)

int tq_clipped_length(const char *name);

static inline bool tq_is_named(const char *name)
{
    return name && *name;
}

/* The job's credentials, in the queue of `task`, which may be NULL. */
struct tq_identity tq_case_identity(struct tq_case *job, const struct tq_task_spec *task);

/* What one instance of an ordinary task will ask for, once its queue has given its defaults. */
struct tq_bulk tq_case_bulk(struct tq_case *job, const struct tq_task_spec *task);

void tq_give_defaults(struct tq_case *job);

/* Gives what is still unstated a value that the constraints allow. */
void tq_give_allowed_values(struct tq_case *job);

/* Joins the required features, or rejects the job. False without memory. */
bool tq_apply_constraints(struct tq_case *job);

#endif
