/* Defaults, constraints and access for a kind of job. docs/filters.md says what each does. */
#ifndef TQ_CORE_TEMPLATE_H
#define TQ_CORE_TEMPLATE_H

#include "core/filter.h"
#include "core/rules.h"

/* For what a job does not state. 0 and NULL give nothing. Each is as in core/job_spec.h. */
struct tq_template_defaults {
    const char *queue, *qos, *location;
    int32_t priority;
    bool is_not_preemptible;
    int64_t most_millicores, most_nodes; /* of a job of several instances */
    /* Of each task: */
    int64_t limit_ms;
    struct tq_resources each;
    const char *features, *prefer;
    bool is_exclusive;
    int64_t most_running;
    int32_t retries;
    int64_t retry_memory_millifactor, retry_time_millifactor;
};

enum tq_bounded {
    TQ_BOUNDED_LIMIT_MS,
    TQ_BOUNDED_MILLICORES,
    TQ_BOUNDED_NODES,
    TQ_BOUNDED_MEMORY_MIB,
    TQ_BOUNDED_MILLIGPUS,
    TQ_BOUNDED_RETRIES,
    TQ_BOUNDED_PRIORITY,
    TQ_BOUNDED_COUNT
};

struct tq_allowed_span {
    bool has_least, has_most;
    int64_t least, most;
};

enum tq_insistence {
    TQ_EITHER_WAY,
    TQ_MUST_BE,
    TQ_MUST_NOT_BE,
};

/* A zeroed set allows everything. */
struct tq_template_constraints {
    struct tq_allowed_span spans[TQ_BOUNDED_COUNT];
    struct tq_name_list queues, qos, locations;
    const char *features; /* well formed, or NULL; joined to those of each task */
    enum tq_insistence exclusive, preemptible;
};

struct tq_template {
    const char *name;
    bool is_default;
    struct tq_audience allowed;
    const struct tq_filter *filter; /* may be NULL */
    struct tq_template_defaults defaults;
    struct tq_template_constraints constraints;
};

/* The template of that name or, for NULL, the default one. NULL if there is none. */
const struct tq_template *tq_template_find(const struct tq_rules *rules, const char *name);

/* An empty list allows every name, and NULL too. */
bool tq_list_allows(const struct tq_name_list *list, const char *name);

/* What a job and a site file call a quantity and its bounds: "limit", "min_time", "max_time". */
struct tq_bounded_names {
    const char *property, *least, *most;
};

struct tq_bounded_names tq_bounded_names(enum tq_bounded quantity);

#endif
