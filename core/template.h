/* Defaults, constraints and access for a kind of job. docs/filters.md says what each does. */
#ifndef TQ_CORE_TEMPLATE_H
#define TQ_CORE_TEMPLATE_H

#include "core/filter.h"
#include "core/rules.h"

struct tq_template {
    const char *name;
    bool is_default;
    struct tq_audience allowed;
    const struct tq_filter *filter; /* may be NULL */
};

/* The template of that name or, for NULL, the default one. NULL if there is none. */
const struct tq_template *tq_template_find(const struct tq_rules *rules, const char *name);

#endif
