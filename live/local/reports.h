/* A launcher's report, as an executor tells it to the server. */
#ifndef TQ_LIVE_LOCAL_REPORTS_H
#define TQ_LIVE_LOCAL_REPORTS_H

#include "live/executor.h"
#include "live/launcher/record.h"

struct tq_use tq_use_of_report(const struct tq_launcher_report *report);

/* A new list. */
json_t *tq_samples_of_report(const struct tq_launcher_report *report);

#endif
