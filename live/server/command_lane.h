/* The site's shell commands, which run in a lane: a queue of children for one kind of them. */
#ifndef TQ_LIVE_SERVER_COMMAND_LANE_H
#define TQ_LIVE_SERVER_COMMAND_LANE_H

#include "live/child_queue.h"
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

/* Takes over the arguments and variables, and copies the texts. False without memory. */
bool tq_lane_add(struct tq_child_queue *lane, const struct tq_site_command *command);

#endif
