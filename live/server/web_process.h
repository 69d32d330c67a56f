/* twinq-web, which the server keeps running: `twinq-web STATE_FOLDER URL`. */
#ifndef TQ_LIVE_SERVER_WEB_PROCESS_H
#define TQ_LIVE_SERVER_WEB_PROCESS_H

#include "live/server/server.h"
#include "live/server/web_address.h"

/* What it inherits: a stream that closes when either of the two ends, and the port. */
enum {
    TQ_WEB_LIFELINE_FD = 0,
    TQ_WEB_PORT_FD = 3,
};

struct tq_web_process;

/* `address` must listen, and outlast it. Returns NULL and fills `err` on failure. */
struct tq_web_process *tq_web_process_start(struct tq_server *server,
                                            const struct tq_web_address *address,
                                            struct tq_error *err);

/* Waits for its end. The loop must then run, to close its handles. Accepts NULL. */
void tq_web_process_stop(struct tq_web_process *web);

#endif
