/* Finds the place in a job's keys, as they were sent, where a fault can be mended. Tasks count from
 * 1, and `job` is that of a submission. */
#ifndef TQ_LIVE_JOB_FIELD_H
#define TQ_LIVE_JOB_FIELD_H

#include "config/tree.h"
#include "live/wire.h"

/* That key of that task itself, or with 0 of the job itself. */
struct tq_field tq_field_at(size_t task, const char *key);

/* Where a task has that key from: itself or its job, and under that name or a rival's, as `vnodes`
 * is of `nodes`. 0 is the job's only task, or else the job. With no `key`, the task as a whole. */
struct tq_field tq_field_of_task(const json_t *job, size_t task, const char *key);

/* The value of the task's key, or else of its job's; NULL if neither gives one. */
json_t *tq_value_of_task(const json_t *job, size_t task, const char *key);

/* Of the value that has that `line` in a tree from tq_job_json_to_tree. */
struct tq_field tq_field_at_line(const struct tq_value *tree, unsigned long line);

#endif
