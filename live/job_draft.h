/* A job or a task that somebody is still writing, as a file and as JSON. It must have the keys and
 * the shape of a job file, but what its texts say is judged only when it is submitted. Each
 * function returns a new value, or NULL with `err` filled. Neither reads a file. */
#ifndef TQ_LIVE_JOB_DRAFT_H
#define TQ_LIVE_JOB_DRAFT_H

#include <jansson.h>
#include <stdbool.h>

#include "core/base/error.h"

/* From YAML, JSON or HPC Pack's XML. A task may also be a job's only one. What would be refused,
 * but for a missing command, is added to the list `warnings`. An error's cause begins with its
 * line. */
json_t *tq_job_draft_read(const char *text, bool is_task, json_t *warnings, struct tq_error *err);

/* The text of a job file, or of a saved task. */
json_t *tq_job_draft_write(json_t *draft, bool is_task, struct tq_error *err);

#endif
