/* The programs that a relay starts, and the signals that it takes. */
#ifndef TQ_LIVE_BATCH_CHILDREN_H
#define TQ_LIVE_BATCH_CHILDREN_H

#include <stdbool.h>
#include <sys/types.h>

/* Descriptors that are 0 stand for /dev/null. */
struct tq_child {
    const char *const *words; /* the program, which is sought on PATH, first; NULL last */
    int input, output, error;
    int record; /* for a launcher, which starts with all signals blocked */
};

/* Of the relay's variables it gets only those that lead to Slurm, so that no other changes what a
 * command does. It gets TERM if the relay dies. Returns its pid, or -1 with errno set. */
pid_t tq_child_start(const struct tq_child *child);

/* Waits for it. True if it exited with 0. */
bool tq_child_run(const struct tq_child *child);

/* Blocks all signals, and returns a signalfd for them. */
int tq_take_all_signals(void);

/* A variable's value, or "". */
const char *tq_own_variable(const char *name);

/* Without memory a relay can only exit, as a launcher that is killed does. */
void *tq_needed(void *block);

#endif
