/* Names that a site's rules use, and that neither the site lists nor any job of a trace gives. */
#ifndef TQ_ANALYSIS_STRANGERS_H
#define TQ_ANALYSIS_STRANGERS_H

#include "analysis/text.h"
#include "core/rules.h"
#include "workloads/trace.h"

#define TQ_MOST_STRANGERS_KEPT 5

struct tq_strangers {
    size_t count; /* of distinct names */
    struct tq_stranger {
        enum tq_credential credential;
        struct tq_figure name;
        struct tq_figure nearest; /* of the known names; empty if there is none */
    } first[TQ_MOST_STRANGERS_KEPT];
};

/* False without memory. */
bool tq_strangers_find(const struct tq_rules *rules, const struct tq_trace *trace,
                       struct tq_strangers *strangers);

#endif
