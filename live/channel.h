/* A private way for one process to call another: as a listening socket, but with no address, so
 * that only those who inherit an end can reach it. */
#ifndef TQ_LIVE_CHANNEL_H
#define TQ_LIVE_CHANNEL_H

#include "live/client.h"

struct tq_channel {
    int calling_fd, answering_fd; /* both close on exec */
};

/* Returns 0, or -1 with `err` filled. */
int tq_channel_open(struct tq_channel *channel, struct tq_error *err);

/* Takes over `request`, and makes one call as tq_client_call does, giving up after `patience_ms`.
 * Many threads and processes may do so at once. */
json_t *tq_channel_call(int calling_fd, json_t *request, int64_t patience_ms,
                        struct tq_refusal *refusal);

/* The stream of the next call, which the caller closes; it waits for one. -1 once no process has
 * the calling end. */
int tq_channel_accept(int answering_fd);

/* The call's request, or NULL if the caller has gone or stalls for some seconds. */
json_t *tq_channel_read(int call_fd);

/* Takes over `reply`, which has `ok` as in docs/protocol.md. */
void tq_channel_answer(int call_fd, json_t *reply);

#endif
