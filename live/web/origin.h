/* Whether a request is meant for this page, and comes from it. Another site could otherwise reach
 * the port through a visitor's browser, also by pointing a name of its own at this machine. */
#ifndef TQ_LIVE_WEB_ORIGIN_H
#define TQ_LIVE_WEB_ORIGIN_H

#include <stdbool.h>

/* Whether a Host header, which may be NULL, names loopback or the host of the page's `url`. Any
 * port will do, since a tunnel may have another. */
bool tq_is_own_host(const char *host, const char *url);

/* Whether an Origin header names that Host, or the page's `url`. */
bool tq_is_own_origin(const char *origin, const char *host, const char *url);

#endif
