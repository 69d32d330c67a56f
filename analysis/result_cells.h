/* Shorthand for the columns and cells of a result file. Only for the files that define its tables.
 */
#ifndef TQ_ANALYSIS_RESULT_CELLS_H
#define TQ_ANALYSIS_RESULT_CELLS_H

#include "analysis/result_tables.h"

/* clang-format off */
#define NUMBER(value) { .number = (int64_t)(value) }
#define TIME(time_ms) { .number = (time_ms) == TQ_NO_TIME ? TQ_H5_MISSING : (time_ms) }
#define TEXT(value) { .text = (value) }

#define RESOURCE_COLUMNS(prefix, description)                                                      \
    { prefix "millicores", TQ_H5_INTEGER, "cores/1000", "Cores " description },                    \
    { prefix "memory_mib", TQ_H5_INTEGER, "MiB", "Memory " description },                          \
    { prefix "disk_mib", TQ_H5_INTEGER, "MiB", "Disk " description },                              \
    { prefix "milligpus", TQ_H5_INTEGER, "GPUs/1000", "GPUs " description }
/* clang-format on */
#define RESOURCE_CELLS(amounts)                                                                    \
    NUMBER((amounts).of[TQ_MILLICORES]), NUMBER((amounts).of[TQ_MEMORY_MIB]),                      \
        NUMBER((amounts).of[TQ_DISK_MIB]), NUMBER((amounts).of[TQ_MILLIGPUS])

static inline int64_t tq_stored_limit_ms(int64_t limit_ms)
{
    return limit_ms == TQ_UNLIMITED_MS ? INT64_MAX : limit_ms;
}

#endif
