/* Watches for the end of a process. No signal handler is involved, and no other child of the server
 * is reaped. */
#ifndef TQ_LIVE_PROCESS_WATCH_H
#define TQ_LIVE_PROCESS_WATCH_H

#include <uv.h>

struct tq_process_watch;

/* `status` is as wait(2) gives it, or -1 if the process was not the server's child. The watch has
 * been destroyed by then. */
typedef void tq_process_gone(void *self, int status);

/* NULL on failure, with errno set. */
struct tq_process_watch *tq_process_watch_create(uv_loop_t *loop, pid_t pid, tq_process_gone *gone,
                                                 void *self);

/* Accepts NULL. */
void tq_process_watch_destroy(struct tq_process_watch *watch);

/* It can reach no later process of the same pid. */
void tq_process_watch_signal(const struct tq_process_watch *watch, int signal);

#endif
