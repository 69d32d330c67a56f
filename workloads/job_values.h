/* The jobs of a trace, key by key, for the formats that write them so. */
#ifndef TQ_WORKLOADS_JOB_VALUES_H
#define TQ_WORKLOADS_JOB_VALUES_H

#include "config/job_text.h"
#include "workloads/structure.h"

/* Sets all that differs from leaving a key out, but `job` and `after`. Returns whether that is all
 * of the job; if not, it has `tasks`, and none of their keys is set. */
bool tq_trace_job_values(const struct tq_trace *trace, const struct tq_trace_job *job,
                         struct tq_job_values *values);

#endif
