/* Where the web page listens, and by what address browsers know it. */
#ifndef TQ_LIVE_SERVER_WEB_ADDRESS_H
#define TQ_LIVE_SERVER_WEB_ADDRESS_H

#include <netdb.h>

#include "live/wire.h"

struct tq_web_address {
    char host[256];
    int port;
    char url[512]; /* it ends with a slash; given, or else known once it listens */
    int fd;
};

/* From `[HOST:]PORT`, and a URL that may be NULL. Returns 0, or -1 with `err` filled. */
int tq_web_address_read(struct tq_web_address *address, const char *text, const char *url,
                        struct tq_error *err);

/* Sets `fd`, which the caller closes. It may add to the list `warnings`. Returns 0, or -1 with
 * `err` filled. */
int tq_web_listen(struct tq_web_address *address, json_t *warnings, struct tq_error *err);

#endif
