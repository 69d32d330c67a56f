/* The types and sizes to which live/job.h holds a submission. Each function returns 0, or -1 with
 * `err` filled. */
#ifndef TQ_LIVE_JOB_CHECKS_H
#define TQ_LIVE_JOB_CHECKS_H

#include "live/job.h"

#define TQ_MAX_SCRIPT_SIZE ((size_t)16 << 20)
#define TQ_SCRIPT_TOO_LARGE "a script may be at most 16 MiB"
/* Linux takes no argument or variable of 128 KiB, and an index may yet lengthen a command. */
#define TQ_MAX_ARGUMENT_LENGTH ((size_t)127 << 10)

/* All but the keys of its job, of which it only checks the number, and that none reads a file. */
int tq_submission_check(json_t *submission, struct tq_error *err);

/* The names, commands and variables of a job that has been read. It may fill `field` on failure. */
int tq_live_job_check_texts(const struct tq_live_job *job, struct tq_field *field,
                            struct tq_error *err);

#endif
