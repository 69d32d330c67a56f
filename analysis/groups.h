/* Sorts the jobs of a trace into groups: by queue, user, account, size, kind and so on. */
#ifndef TQ_ANALYSIS_GROUPS_H
#define TQ_ANALYSIS_GROUPS_H

#include "core/site.h"
#include "workloads/trace.h"

enum tq_grouping {
    TQ_BY_QUEUE,
    TQ_BY_USER,
    TQ_BY_ACCOUNT,
    TQ_BY_SIZE, /* cores: 1, 2, 3-4, 5-8, ... */
    TQ_BY_KIND,
    TQ_BY_QOS,
    TQ_BY_GPUS,         /* 0, part, 1, 2, 3-4, ... */
    TQ_BY_RUNTIME,      /* as tq_runtime_classes */
    TQ_BY_SIZE_RUNTIME, /* both, as "5-8/1-4h" */
    TQ_GROUPING_COUNT
};

extern const char *const tq_grouping_names[TQ_GROUPING_COUNT];

/* Whether its groups are ranges of an amount. Those are few, and are listed as they rise. */
static inline bool tq_grouping_is_ranged(enum tq_grouping by)
{
    return by == TQ_BY_SIZE || by >= TQ_BY_GPUS;
}

#define TQ_RUNTIME_CLASSES 8

struct tq_runtime_class {
    int64_t below_s;
    const char *name, *title; /* "1-4h", "1-4 h" */
};

extern const struct tq_runtime_class tq_runtime_classes[TQ_RUNTIME_CLASSES];

uint32_t tq_runtime_class_of(int64_t runtime_ms);

struct tq_group {
    const char *name; /* empty for the jobs that name no queue, user, account or QOS */
    size_t jobs;
};

struct tq_groups {
    /* Those with jobs. Ranges rise; any others go by falling number of jobs, then by name. */
    TQ_ARRAY(struct tq_group) list;
    uint32_t *of_row;                             /* index into `list`, for the rows grouped */
    char (*range_names)[3 * TQ_NUMBER_TEXT_SIZE]; /* owns the names of ranges */
};

/* Groups the rows from `first_row` on. Names may point into the trace. Returns NULL and fills `err`
 * on failure. */
struct tq_groups *tq_groups_create(const struct tq_trace *trace, const struct tq_site *site,
                                   enum tq_grouping by, size_t first_row, struct tq_error *err);

/* The same, less the rows that `is_left_out` marks. It may be NULL. */
struct tq_groups *tq_groups_create_without(const struct tq_trace *trace, const struct tq_site *site,
                                           enum tq_grouping by, size_t first_row,
                                           const bool *is_left_out, struct tq_error *err);

/* Accepts NULL. */
void tq_groups_destroy(struct tq_groups *groups);

#endif
