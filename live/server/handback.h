/* Hands the managed partitions back to Slurm, and takes them again. It runs beside the server or
 * without it, and can be repeated after any failure. */
#ifndef TQ_LIVE_SERVER_HANDBACK_H
#define TQ_LIVE_SERVER_HANDBACK_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/error.h"

struct tq_handback {
    const char *folder; /* the server's */
    bool is_store_lost; /* so that only the jobs' marks are known */
    bool (*is_served)(void);
    /* What became of the jobs: */
    size_t released, held, running, resumed, cancelled;
    size_t left_waiting; /* of those that were submitted to twinq itself */
};

/* Each returns 0, or -1 with `err` filled. */
int tq_hand_back(struct tq_handback *handback, struct tq_error *err);
int tq_take_again(const char *folder, struct tq_error *err);

#endif
