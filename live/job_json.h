/* The keys of a job file as JSON, which is how a submission holds them. */
#ifndef TQ_LIVE_JOB_JSON_H
#define TQ_LIVE_JOB_JSON_H

#include <jansson.h>

#include "config/tree.h"

/* The tree borrows from `json`, and names no file. For lines, its values are numbered in order, and
 * a key has its value's number. Returns NULL and fills `err` on failure. */
const struct tq_value *tq_job_json_to_tree(json_t *json, struct tq_arena *arena,
                                           struct tq_error *err);

/* A new value whose scalars are texts. NULL without memory. */
json_t *tq_job_json_from_tree(const struct tq_value *tree);

/* Lays the keys of `upper` over those of `job`, which may be a task. Each removes its rivals, as
 * `nodes` does `vnodes`, and variables are laid over variables. Nothing within `job` is changed in
 * place, so it may be a shallow copy. False without memory. */
bool tq_job_json_overlay(json_t *job, json_t *upper);

/* Whether that key of a job belongs to a record or a replay, so that the server passes over it. */
bool tq_job_json_is_passed_over(const char *key);

#endif
