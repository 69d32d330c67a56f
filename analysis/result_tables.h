/* The tables of a result file: each one's columns, and beside them the making of a row. */
#ifndef TQ_ANALYSIS_RESULT_TABLES_H
#define TQ_ANALYSIS_RESULT_TABLES_H

#include "analysis/hdf5_table.h"
#include "analysis/instance.h"
#include "analysis/result_file.h"

/* Writes the tables that are known before the replay: the command, the inputs, the nodes and the
 * workload. False on failure, with the cause in errno. */
bool tq_write_origin_tables(hid_t file, const struct tq_result_origin *origin);

/* Only the command and the inputs, which are all that it reads of `origin`. */
bool tq_write_provenance_tables(hid_t file, const struct tq_result_origin *origin);

/* Likewise for /shares. */
bool tq_write_share_tables(hid_t file, const struct tq_division *division);

/* Likewise for /messages. */
bool tq_write_message_table(hid_t file, struct tq_names *messages);

extern const struct tq_h5_layout tq_attempts_layout, tq_allocations_layout, tq_series_layout,
    tq_job_ends_layout, tq_suspensions_layout, tq_node_changes_layout;

/* What an attempt's row needs besides the attempt. The row may point into it. */
struct tq_attempt_notes {
    struct tq_label label;
    int64_t message_row;
    char id[TQ_NUMBER_TEXT_SIZE]; /* scratch */
};

struct tq_h5_row tq_attempt_row(const struct tq_trace *trace, const struct tq_attempt *attempt,
                                struct tq_attempt_notes *notes);
struct tq_h5_row tq_allocation_row(int64_t attempt_row, const struct tq_run *run);
struct tq_h5_row tq_series_row(const struct tq_sample *sample);
struct tq_h5_row tq_job_end_row(const struct tq_job_end *end);
struct tq_h5_row tq_suspension_row(const struct tq_attempt *attempt, int64_t time_ms,
                                   bool is_suspended);
struct tq_h5_row tq_node_change_row(const struct tq_node_change *change);

/* Makes room in /attempts for every text that the replay can give it. False without memory. */
bool tq_fit_attempts(struct tq_h5_table *table, const struct tq_trace *trace,
                     const struct tq_rules *rules);

#endif
