/* Shell commands that run beside the loop in the order given, so many at a time. */
#ifndef TQ_LIVE_SERVER_COMMAND_LANE_H
#define TQ_LIVE_SERVER_COMMAND_LANE_H

#include <sys/queue.h>
#include <uv.h>

#include "live/wire.h"

struct tq_site_command {
    const char *text;  /* for `/bin/sh -c` */
    json_t *arguments; /* texts, from $0 on */
    json_t *variables; /* a map of texts, laid over the server's own */
    const char *input; /* may be NULL */
    int64_t limit_ms;
    bool outlives_server;
    /* From the loop. `failure` is NULL, or a phrase such as "exited with 3". */
    void (*ended)(void *self, const json_t *variables, const char *failure);
    void *self;
};

struct tq_lane {
    uv_loop_t *loop;
    size_t width, running_count, waiting_count;
    TAILQ_HEAD(, tq_lane_entry) running, waiting;
};

void tq_lane_init(struct tq_lane *lane, uv_loop_t *loop, size_t width);

/* Takes over the arguments and variables, and copies the texts. False without memory. */
bool tq_lane_add(struct tq_lane *lane, const struct tq_site_command *command);

/* Tells of no more ends. It kills the commands that do not outlive the server, and starts a good
 * many of the waiting ones that do. Returns how many of those it did not. */
size_t tq_lane_close(struct tq_lane *lane);

#endif
