/* The kinds of job that workloads are made of and reported by. */
#ifndef TQ_WORKLOADS_KIND_H
#define TQ_WORKLOADS_KIND_H

#include "core/site.h"
#include "workloads/trace.h"

/* From the hardest to place to the easiest. */
enum tq_kind {
    TQ_KIND_GPU,
    TQ_KIND_HIGH_MEMORY, /* more memory a core than the commonest node has */
    TQ_KIND_WIDE,        /* asks for several nodes, or for more than any node that suits it has */
    TQ_KIND_HIGH_CPU,    /* more than one core */
    TQ_KIND_SERIAL,
    TQ_KIND_COUNT
};

/* "gpu", "high-memory", ...; NULL for TQ_KIND_COUNT. */
const char *tq_kind_name(size_t kind);

/* Classes with the same cores and memory count as one, and a tie goes to the smaller node. All 0
 * for a site with no nodes. False without memory. */
bool tq_find_commonest_node(const struct tq_site *site, struct tq_resources *commonest);

/* The kind of each of the trace's requests: the first of gpu, wide, high-memory, high-cpu and
 * serial that applies. It follows from the request and the site alone, so that a job is of the same
 * kind under every policy. The site may have no nodes. The caller frees the result. NULL without
 * memory. */
enum tq_kind *tq_request_kinds(const struct tq_trace *trace, const struct tq_site *site);

#endif
