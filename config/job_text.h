/* The values of a job's keys as text, as a table's cell holds them. */
#ifndef TQ_CONFIG_JOB_TEXT_H
#define TQ_CONFIG_JOB_TEXT_H

#include "config/job_after.h"
#include "config/job_values.h"

#define TQ_MAX_SWEEP_INDEX INT64_C(1000000000000000)

/* Sets a key that is not a number or a tree; a sweep may set `max_running` too. It borrows `text`
 * and from `arena`. Returns 0, or -1 with the cause in `err` and the key not given. */
int tq_job_parse_text(struct tq_job_values *values, enum tq_job_key key, const char *text,
                      struct tq_arena *arena, struct tq_error *err);

/* The text of a key that is given and is no tree, which may lie in `buffer`. NULL without
 * memory. */
const char *tq_job_format(const struct tq_job_values *values, enum tq_job_key key,
                          tq_job_buffer *buffer);

/* NULL if a job may ask for these features, or else a constant text that says why not. */
const char *tq_job_features_fault(const char *expression);

/* The words for `type`, by enum tq_task_role; then NULL. */
const char *tq_task_role_name(size_t role);

#endif
