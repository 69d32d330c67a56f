/* A launcher's report, as an executor tells it to the server. */
#ifndef TQ_LIVE_LOCAL_REPORTS_H
#define TQ_LIVE_LOCAL_REPORTS_H

#include "live/executor.h"
#include "live/launcher/sampler.h"

struct tq_use tq_use_of_report(const struct tq_launcher_report *report);

/* New, and as in a tq_ending. */
json_t *tq_samples_of_report(const struct tq_launcher_report *report,
                             const struct tq_node_samples *nodes, size_t node_count);

#endif
