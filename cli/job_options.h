/* The options that set keys of a job, for submit, modify and copy. */
#ifndef TQ_CLI_JOB_OPTIONS_H
#define TQ_CLI_JOB_OPTIONS_H

#include <argp.h>
#include <jansson.h>

#include "core/base/error.h"

/* Its input is a JSON object, which gets the keys. */
extern const struct argp tq_job_argp;

#endif
