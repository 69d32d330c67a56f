/* The tables of a result file: each one's columns, and beside them the making of a row. */
#ifndef TQ_ANALYSIS_RESULT_TABLES_H
#define TQ_ANALYSIS_RESULT_TABLES_H

#include "analysis/hdf5_table.h"
#include "analysis/result_file.h"

/* Writes the tables that are known before the replay: the command, the inputs, the nodes and the
 * workload. False on failure, with the cause in errno. */
bool tq_write_origin_tables(hid_t file, const struct tq_result_origin *origin);

/* Likewise for /shares. */
bool tq_write_share_tables(hid_t file, const struct tq_division *division);

extern const struct tq_h5_layout tq_attempts_layout, tq_allocations_layout, tq_series_layout;

/* The row may point into `id`. */
struct tq_h5_row tq_attempt_row(const struct tq_trace *trace, const struct tq_attempt *attempt,
                                char id[TQ_NUMBER_TEXT_SIZE]);
struct tq_h5_row tq_allocation_row(int64_t attempt_row, const struct tq_run *run);
struct tq_h5_row tq_series_row(const struct tq_sample *sample);

#endif
