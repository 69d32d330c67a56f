/* Child processes that run beside the loop in the order given, so many at a time and each for a
 * limited time. It knows nothing of what they run. */
#ifndef TQ_LIVE_CHILD_QUEUE_H
#define TQ_LIVE_CHILD_QUEUE_H

#include <stdbool.h>
#include <sys/queue.h>

#include "live/process_watch.h"

/* The first member of its user's own record. */
struct tq_queued_child {
    const struct tq_child_ops *ops;
    int64_t limit_ms; /* from its start */
    bool outlives_server;
    /* The rest starts at zero. */
    pid_t pid;
    bool is_overdue; /* so it was killed */
    TAILQ_ENTRY(tq_queued_child) link;
    struct tq_child_queue *queue;
    uv_timer_t timer; /* to begin it, and then for its limit */
    struct tq_process_watch *watch;
};

/* None is called from within tq_child_queue_add. */
struct tq_child_ops {
    /* Starts it in a session of its own, and sets `pid`. Returns 0, or an errno. */
    int (*spawn)(struct tq_queued_child *child);
    /* One of these two tells how it went. `cause` is an errno, and `status` is from wait(2). */
    void (*did_not_start)(struct tq_queued_child *child, int cause);
    void (*ended)(struct tq_queued_child *child, int status);
    void (*destroy)(struct tq_queued_child *child);
};

struct tq_child_queue {
    uv_loop_t *loop;
    size_t width, running_count, waiting_count;
    TAILQ_HEAD(, tq_queued_child) running, waiting;
};

void tq_child_queue_init(struct tq_child_queue *queue, uv_loop_t *loop, size_t width);

/* Takes over the child. */
void tq_child_queue_add(struct tq_child_queue *queue, struct tq_queued_child *child);

/* Tells of no more ends. It kills the children that do not outlive the server, and starts a good
 * many of the waiting ones that do. Returns how many of those it did not. The loop must then run,
 * to close its handles. */
size_t tq_child_queue_close(struct tq_child_queue *queue);

#endif
