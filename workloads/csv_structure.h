/* The cells that make a row more than a plain job. */
#ifndef TQ_WORKLOADS_CSV_STRUCTURE_H
#define TQ_WORKLOADS_CSV_STRUCTURE_H

#include "workloads/csv_values.h"

/* Gives a job that is otherwise complete the structure or the command that its row asks for, and
 * the request that goes with that. What cannot be read is left out and counted. Returns 0, or -1
 * with the cause in `err`. */
int tq_csv_add_structure(struct tq_trace *trace, const struct tq_csv_row *row,
                         struct tq_trace_job *job, struct tq_trace_details *details,
                         struct tq_error *err);

#endif
