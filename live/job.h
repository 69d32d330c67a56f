/* A submission (docs/protocol.md), read into the core's types. */
#ifndef TQ_LIVE_JOB_H
#define TQ_LIVE_JOB_H

#include <jansson.h>

#include "config/arena.h"
#include "config/job_file.h"
#include "core/credentials.h"

struct tq_field;

/* When mail is sent. */
enum {
    TQ_MAIL_ON_BEGIN = 1,
    TQ_MAIL_ON_END = 2,
    TQ_MAIL_ON_FAILURE = 4, /* any end but success */
    TQ_MAIL_ON_ABORT = 8,   /* an end that the scheduler brought about */
};

/* What a task has in common with another of its job. */
enum {
    TQ_OVERLAPS_NAME = 1,
    TQ_OVERLAPS_OUTPUT = 2, /* a path for output or errors, as it is written */
};

/* It owns all that it points to. */
struct tq_live_job {
    json_t *submission;
    /* Its dependencies name jobs by id, and are all open. A job with no name has one from its
     * command. */
    struct tq_job_structure structure;
    struct tq_credentials credentials; /* as the job states them, even its user */
    int32_t priority;
    unsigned mail_on;
    const char *mail_to; /* NULL for the owner */
    /* The rest is for live/launch.h. */
    const void *script; /* may be NULL */
    size_t script_size;
    const struct tq_sweep *ranges; /* the submission's `indices` */
    const int64_t *range_starts;   /* how many indices come before each */
    size_t range_count;
    const unsigned char *overlaps; /* for each task: TQ_OVERLAPS_... */
    bool is_named;                 /* by its submitter */
    struct tq_arena arena;
};

/* Checks all of it, and reads no file: the server does this on behalf of any user. Returns NULL and
 * fills `err` on failure. */
struct tq_live_job *tq_live_job_read(json_t *submission, struct tq_error *err);

/* The same, and after a failure `field` is where the fault lies. */
struct tq_live_job *tq_live_job_examine(json_t *submission, struct tq_field *field,
                                        struct tq_error *err);

/* Accepts NULL. */
void tq_live_job_destroy(struct tq_live_job *job);

/* A new submission, with the `changes`, `add_tasks`, `environment` and `pbs` of a `modify` request.
 * A key that is given removes its rivals, as `nodes` does `vnodes`. A job that was its own task
 * becomes the first of `tasks` if any are added. Returns NULL and fills `err` on failure. */
json_t *tq_submission_modified(json_t *submission, const json_t *request, struct tq_error *err);

/* The new `changes` that make the keys of `former` those of `job`. Returns NULL and fills `err` on
 * failure. */
json_t *tq_job_changes(json_t *former, json_t *job, struct tq_error *err);

/* As tq_task_index, but by the submission's `indices` if it has them. */
int64_t tq_live_job_index(const struct tq_live_job *job, uint32_t task, uint32_t instance);

/* A new list as in docs/protocol.md, or NULL for a task with no sweep. */
json_t *tq_live_job_indices(const struct tq_live_job *job, uint32_t task);

#endif
