/* The kind of a job whose trace gives none. It follows from the request and the site alone, so that
 * a job is of the same kind under every policy. */
#ifndef TQ_ANALYSIS_KIND_H
#define TQ_ANALYSIS_KIND_H

#include "core/site.h"
#include "workloads/trace.h"

/* The first that applies. */
enum tq_kind {
    TQ_KIND_GPU,
    TQ_KIND_WIDE,        /* asks for several nodes, or for more than any node that suits it has */
    TQ_KIND_HIGH_MEMORY, /* more memory a core than the commonest node has */
    TQ_KIND_HIGH_CPU,    /* more than one core */
    TQ_KIND_SERIAL,
    TQ_KIND_COUNT
};

extern const char *const tq_kind_names[TQ_KIND_COUNT];

/* The kind of each of the trace's requests. The site may have no nodes. The caller frees the
 * result. NULL without memory. */
enum tq_kind *tq_request_kinds(const struct tq_trace *trace, const struct tq_site *site);

#endif
