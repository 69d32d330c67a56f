/* The columns of twinq's own CSV, in the order in which they are written. */
#ifndef TQ_WORKLOADS_CSV_COLUMNS_H
#define TQ_WORKLOADS_CSV_COLUMNS_H

#include <stdint.h>

#include "config/job_keys.h"
#include "workloads/span.h"

enum tq_csv_column {
    TQ_CSV_JOB,
    TQ_CSV_SUBMIT,
    TQ_CSV_RUNTIME,
    TQ_CSV_LIMIT,
    TQ_CSV_NODES,
    TQ_CSV_VNODES,
    TQ_CSV_CORES, /* these four, and the next four, are in the order of enum tq_resource */
    TQ_CSV_MEMORY,
    TQ_CSV_DISK,
    TQ_CSV_GPUS,
    TQ_CSV_TOTAL_CORES,
    TQ_CSV_TOTAL_MEMORY,
    TQ_CSV_TOTAL_DISK,
    TQ_CSV_TOTAL_GPUS,
    TQ_CSV_FEATURES,
    TQ_CSV_EXCLUSIVE,
    TQ_CSV_NAME,
    TQ_CSV_USER,
    TQ_CSV_ACCOUNT,
    TQ_CSV_QUEUE,
    TQ_CSV_QOS,
    TQ_CSV_PRIORITY,
    TQ_CSV_AFTER,
    TQ_CSV_KIND,
    TQ_CSV_ELIGIBLE,
    TQ_CSV_START,
    TQ_CSV_OUTCOME,
    TQ_CSV_MEMORY_USE,
    TQ_CSV_MACHINE_CORES,
    TQ_CSV_UNIX_START_TIME,
    TQ_CSV_PREDICTED,
    TQ_CSV_PREFER,
    /* Those from here on are keys of a job file, which has the same numbers for all. */
    TQ_CSV_PLAIN_COUNT,
    TQ_CSV_COLUMN_COUNT = TQ_KEY_TYPE,
    TQ_CSV_IGNORED = TQ_CSV_COLUMN_COUNT
};

/* A set of columns is a word with a bit for each. */
#define TQ_CSV_BIT(column) (UINT64_C(1) << (column))
#define TQ_CSV_REQUIRED                                                                            \
    (TQ_CSV_BIT(TQ_CSV_JOB) | TQ_CSV_BIT(TQ_CSV_SUBMIT) | TQ_CSV_BIT(TQ_CSV_RUNTIME))
#define TQ_CSV_STRUCTURE (TQ_CSV_BIT(TQ_CSV_COLUMN_COUNT) - TQ_CSV_BIT(TQ_CSV_PLAIN_COUNT))
/* A table may use these names for something else, so no fault in them refuses a file. */
#define TQ_CSV_HINTS (TQ_CSV_BIT(TQ_CSV_PREDICTED) | TQ_CSV_BIT(TQ_CSV_PREFER) | TQ_CSV_STRUCTURE)

/* The first column of a set that is not empty. */
static inline enum tq_csv_column tq_csv_first(uint64_t columns)
{
    return (enum tq_csv_column)__builtin_ctzll(columns);
}

enum tq_csv_type {
    TQ_CSV_TEXT,
    TQ_CSV_INTEGER,
    TQ_CSV_THOUSANDTHS,
    TQ_CSV_SIZE,
    TQ_CSV_DURATION,
    TQ_CSV_DURATION_OR_UNLIMITED,
    TQ_CSV_TIME, /* a duration on the trace's clock, or a date */
    TQ_CSV_FLAG,
    TQ_CSV_OUTCOME_NAME,
};

struct tq_csv_column_info {
    const char *name;
    enum tq_csv_type type;
    int64_t least, most; /* in the type's own unit */
};

extern const struct tq_csv_column_info tq_csv_columns[TQ_CSV_PLAIN_COUNT];

/* Of any column, plain or not. */
struct tq_csv_column_info tq_csv_describe(enum tq_csv_column column);

/* The column that a cell of a header names, or TQ_CSV_IGNORED. */
enum tq_csv_column tq_csv_column_named(struct tq_span name);

#endif
