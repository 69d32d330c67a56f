/* Programs that run beside the loop in the order given, so many at a time and each for a limited
 * time. None outlives the server. */
#ifndef TQ_LIVE_CLUSTER_RUNNER_H
#define TQ_LIVE_CLUSTER_RUNNER_H

#include "live/child_queue.h"
#include "live/local/groups.h"

struct tq_program_result {
    uint64_t id; /* the call's */
    /* NULL if it exited with 0. Else a sentence: the last line of its errors, or "sbatch gave no
     * answer within 30 s". */
    const char *failure;
    int exit_code;               /* -1 if it was killed, or could not be started */
    bool is_overdue;             /* so it was killed, and may have done its work all the same */
    const char *output, *errors; /* each has a NUL after it */
    size_t output_size;
};

struct tq_program_call {
    const char *const *words; /* the program, which is sought on PATH, first; NULL last */
    /* NAME=VALUE, then NULL; may be NULL. Of the server's own it gets only PATH and those that lead
     * to Slurm, so that none changes what a command does, and no owner learns the others. */
    const char *const *variables;
    const void *input;
    size_t input_size;
    const struct tq_person *as; /* NULL for the server's own user. It runs in `/`. */
    int64_t limit_ms;           /* from its start */
    /* From the loop, and never from within tq_runner_add. The result lasts for the call. */
    void (*ended)(void *self, const struct tq_program_result *result);
    void *self;
    uint64_t id; /* for the caller's own use */
};

struct tq_runner {
    struct tq_child_queue children;
    struct tq_groups_cache groups;
};

void tq_runner_init(struct tq_runner *runner, uv_loop_t *loop, size_t width);

/* Copies all that `call` points to. False without memory. */
bool tq_runner_add(struct tq_runner *runner, const struct tq_program_call *call);

/* Sends a signal to the program of the call with that id, or else sees to it that it never begins.
 * Its end is told as usual. */
void tq_runner_interrupt(struct tq_runner *runner, uint64_t id, int signal);

/* How many run as that user. */
size_t tq_runner_count_of(const struct tq_runner *runner, uid_t uid);

/* Whether one more would start at once. */
bool tq_runner_has_room(const struct tq_runner *runner);

/* Kills what runs, and tells of no more ends. The loop must then run, to close its handles. */
void tq_runner_close(struct tq_runner *runner);

#endif
