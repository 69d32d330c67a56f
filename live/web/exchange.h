/* What an HTTP request is answered with. It knows nothing of connections. */
#ifndef TQ_LIVE_WEB_EXCHANGE_H
#define TQ_LIVE_WEB_EXCHANGE_H

#include "live/wire.h"

#define TQ_MOST_BODY_BYTES ((size_t)2 << 20)

/* A header that is missing is NULL. */
struct tq_http_request {
    const char *method, *path;
    const char *host, *origin, *fetch_site, *authorization, *content_type;
    const json_t *query; /* pairs of a key and a value, as texts; NULL if one is not UTF-8 */
    const char *body;
    size_t body_size; /* over TQ_MOST_BODY_BYTES, `body` need not have it all */
};

struct tq_http_response {
    unsigned status;
    const char *media_type;
    const char *allowed_methods; /* with the status 405 */
    char *body;                  /* for free; NULL without memory */
};

struct tq_web_front {
    const char *url;
    /* As tq_channel_call, for tq_errand_run. */
    json_t *(*call)(void *self, json_t *call, struct tq_refusal *refusal);
    void *self;
};

struct tq_http_response tq_exchange(const struct tq_web_front *front,
                                    const struct tq_http_request *request);

#endif
