/* Makes a job of a row whose values have been read. */
#ifndef TQ_WORKLOADS_CSV_JOB_H
#define TQ_WORKLOADS_CSV_JOB_H

#include "workloads/csv_values.h"

/* The row has the required columns. Returns 0, or -1 with the cause in `err`. */
int tq_csv_add_job(struct tq_trace *trace, const struct tq_csv_row *row, struct tq_error *err);

#endif
