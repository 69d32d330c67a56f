/* A start that the core would make without its policy: by preemption, for a job that keeps what it
 * holds or is confined to its nodes, or to resume. */
#ifndef TQ_CORE_INTRUSION_H
#define TQ_CORE_INTRUSION_H

#include "core/job.h"

/* Something that is planned to be held until then, and would be given up early. */
struct tq_yield {
    struct tq_run run;
    int64_t until_ms;
};

struct tq_intrusion {
    const struct tq_job *job; /* it has its place in the queue's order */
    const tq_runs *runs;      /* not the placer's */
    int64_t from_ms, until_ms;
    const struct tq_yield *yields; /* all given up by `from_ms` */
    size_t yield_count;
};

#endif
