/* The process that speaks HTTP. It has no rights of its own: it serves the page's files, and hands
 * each other request to an errand. */
#ifndef TQ_LIVE_WEB_GATEWAY_H
#define TQ_LIVE_WEB_GATEWAY_H

#include "core/base/error.h"

/* Serves a socket that listens. It returns only if it cannot, with -1 and `err` filled. */
int tq_gateway_run(int port_fd, const char *url, int errands_fd, struct tq_error *err);

#endif
