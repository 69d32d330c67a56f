/* The operations of docs/web-api.md, by their paths. */
#ifndef TQ_LIVE_WEB_ROUTES_H
#define TQ_LIVE_WEB_ROUTES_H

#include "live/web/errand.h"

#define TQ_METRICS_PATH "/metrics"

struct tq_route {
    const char *path; /* its last part is the operation's name */
    tq_web_operation *run;
    bool changes;
};

/* NULL if there is none. */
const struct tq_route *tq_route_find(const char *path);

#endif
