#include "workloads/csv_columns.h"

#include "workloads/trace.h"

_Static_assert((int)TQ_CSV_PLAIN_COUNT == (int)TQ_KEY_TEMPLATE, "columns are numbered as keys");

const struct tq_csv_column_info tq_csv_columns[TQ_CSV_PLAIN_COUNT] = {
    [TQ_CSV_JOB] = { "job", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_SUBMIT] = { "submit", TQ_CSV_TIME, 0, TQ_LAST_TIME_MS },
    [TQ_CSV_RUNTIME] = { "runtime", TQ_CSV_DURATION, 0, TQ_LAST_TIME_MS },
    [TQ_CSV_LIMIT] = { "limit", TQ_CSV_DURATION_OR_UNLIMITED, -INT64_MAX, INT64_MAX },
    [TQ_CSV_NODES] = { "nodes", TQ_CSV_INTEGER, 1, TQ_MAX_VNODES },
    [TQ_CSV_VNODES] = { "vnodes", TQ_CSV_INTEGER, 1, TQ_MAX_VNODES },
    [TQ_CSV_CORES] = { "cores", TQ_CSV_THOUSANDTHS, 1, TQ_MAX_AMOUNT },
    [TQ_CSV_MEMORY] = { "memory", TQ_CSV_SIZE, 0, TQ_MAX_AMOUNT },
    [TQ_CSV_DISK] = { "disk", TQ_CSV_SIZE, 0, TQ_MAX_AMOUNT },
    [TQ_CSV_GPUS] = { "gpus", TQ_CSV_THOUSANDTHS, 0, TQ_MAX_AMOUNT },
    [TQ_CSV_TOTAL_CORES] = { "total_cores", TQ_CSV_THOUSANDTHS, 1, TQ_MAX_AMOUNT },
    [TQ_CSV_TOTAL_MEMORY] = { "total_memory", TQ_CSV_SIZE, 0, TQ_MAX_AMOUNT },
    [TQ_CSV_TOTAL_DISK] = { "total_disk", TQ_CSV_SIZE, 0, TQ_MAX_AMOUNT },
    [TQ_CSV_TOTAL_GPUS] = { "total_gpus", TQ_CSV_THOUSANDTHS, 0, TQ_MAX_AMOUNT },
    [TQ_CSV_FEATURES] = { "features", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_EXCLUSIVE] = { "exclusive", TQ_CSV_FLAG, 0, 1 },
    [TQ_CSV_NAME] = { "name", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_USER] = { "user", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_ACCOUNT] = { "account", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_QUEUE] = { "queue", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_QOS] = { "qos", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_PRIORITY] = { "priority", TQ_CSV_INTEGER, INT32_MIN, INT32_MAX },
    [TQ_CSV_AFTER] = { "after", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_KIND] = { "kind", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_ELIGIBLE] = { "eligible", TQ_CSV_TIME, -INT64_MAX, TQ_LAST_TIME_MS },
    [TQ_CSV_START] = { "start", TQ_CSV_TIME, -INT64_MAX, TQ_LAST_TIME_MS },
    [TQ_CSV_OUTCOME] = { "outcome", TQ_CSV_OUTCOME_NAME, 0, TQ_OUTCOME_COUNT },
    [TQ_CSV_MEMORY_USE] = { "memory_use", TQ_CSV_TEXT, 0, 0 },
    [TQ_CSV_MACHINE_CORES] = { "machine_cores", TQ_CSV_INTEGER, 1, TQ_MAX_MACHINE_CORES },
    [TQ_CSV_UNIX_START_TIME] = { "unix_start_time", TQ_CSV_DURATION, -TQ_LAST_TIME_MS,
                                 TQ_LAST_TIME_MS },
    [TQ_CSV_PREDICTED] = { "predicted", TQ_CSV_DURATION, 0, TQ_LAST_TIME_MS },
    [TQ_CSV_PREFER] = { "prefer", TQ_CSV_TEXT, 0, 0 },
};

struct tq_csv_column_info tq_csv_describe(enum tq_csv_column column)
{
    /* Any other form is text. */
    static const enum tq_csv_type types[TQ_FORM_TREE + 1] = {
        [TQ_FORM_WHOLE] = TQ_CSV_INTEGER, [TQ_FORM_MILLI] = TQ_CSV_THOUSANDTHS,
        [TQ_FORM_SIZE] = TQ_CSV_SIZE,     [TQ_FORM_DURATION] = TQ_CSV_DURATION,
        [TQ_FORM_MOMENT] = TQ_CSV_TIME,   [TQ_FORM_FLAG] = TQ_CSV_FLAG,
    };
    if (column < TQ_CSV_PLAIN_COUNT)
        return tq_csv_columns[column];
    const struct tq_job_key_info *key = &tq_job_keys[column];
    return (struct tq_csv_column_info){ key->name, types[key->form], key->least, key->most };
}

enum tq_csv_column tq_csv_column_named(struct tq_span name)
{
    enum tq_csv_column column = TQ_CSV_JOB;
    while (column < TQ_CSV_COLUMN_COUNT && !tq_span_spells(name, tq_job_keys[column].name))
        column++;
    return column == TQ_CSV_IGNORED && tq_span_spells(name, TQ_OTHER_SPELLING_OF_LICENCES)
               ? (enum tq_csv_column)TQ_KEY_LICENCES
               : column;
}
