/* The text of a job file or of HPC Pack's XML, on its way to a submission. Each function adds
 * sentences to the list `warnings`. */
#ifndef TQ_LIVE_JOB_DOCUMENT_H
#define TQ_LIVE_JOB_DOCUMENT_H

#include <jansson.h>

#include "config/tree.h"

/* The length of the byte order mark that the text starts with, or 0. */
size_t tq_byte_order_mark_length(const char *text);

/* A NUL follows the text. `origin` stands for the file in errors, and must last as long as the
 * tree. Returns NULL and fills `err` on failure. */
const struct tq_value *tq_job_document_read(const char *origin, const char *text, size_t length,
                                            struct tq_arena *arena, json_t *warnings,
                                            struct tq_error *err);

/* A new list of the job's `tasks`, each with the defaults that the job gave it. It spoils `job`.
 * NULL without memory. */
json_t *tq_job_take_tasks(json_t *job, json_t *warnings);

/* A job with no `name` goes by its `job`, unless that is a number. */
void tq_job_name_by_label(json_t *job);

#endif
