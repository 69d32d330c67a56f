/* An attempt as a Slurm job: what runs on its nodes, and what comes back from them. All of it goes
 * through Slurm, so the nodes need share no folder with the server. */
#ifndef TQ_LIVE_BATCH_BATCH_H
#define TQ_LIVE_BATCH_BATCH_H

#include <limits.h>

#include "live/executor.h"

#define TQ_BATCH_PROGRAM "twinq-batch"
#define TQ_NO_BATCH_PROGRAM "cannot find " TQ_BATCH_PROGRAM ", which belongs in libexec/twinq"

/* In the state folder, and only the server's user's: what is kept of the folders on the nodes. */
#define TQ_BATCH_FOLDER "batch"

/* Variables for sbatch: its place in a logbook, and a text to stay at the front of its Comment. */
#define TQ_BATCH_PLACE "TWINQ_LOGBOOK_PLACE"
#define TQ_BATCH_MARK "TWINQ_MARK"

/* A new script for sbatch's standard input, or NULL with `err` filled. It holds all of the launch,
 * and needs none of sbatch's folder or output files. Of sbatch's environment it needs SLURM_CONF,
 * if that is set, and a PATH with Slurm's commands. It exits as the attempt did, but cancels its
 * own job once a stop has ended it. The job must be pinned to the launch's nodes. */
char *tq_batch_script(const struct tq_launch *launch, const struct tq_deployment *deployment,
                      size_t *size, struct tq_error *err);

/* The paths that the attempt's folder has on each of its nodes, and the job's shared scratch
 * folder, which no node removes by itself. False with errno set. */
bool tq_batch_folders(const struct tq_launch *launch, const struct tq_server_settings *settings,
                      char own[PATH_MAX], char shared[PATH_MAX]);

/* Orders go to a running job as `scancel --batch --signal=NUMBER`, and its first node passes them
 * on. One that is sent in the job's first moments can be lost, and each may be repeated.
 *
 * Suspension is `scontrol suspend` and `resume`, which the nodes notice by themselves. A suspended
 * job takes no orders, so it is resumed first. A plain `scancel` is the last resort: it loses the
 * last post, cuts the kill delay to Slurm's KillWait, and may leave folders behind. */
enum tq_batch_order {
    TQ_BATCH_CHECKPOINT = 59, /* begins a grace: the site's signal, and it counts as stopped */
    TQ_BATCH_STOP,            /* TERM now, and KILL after the launch's kill delay */
    TQ_BATCH_TERM,            /* for a stop with a delay of its own: TERM now, and no KILL */
    TQ_BATCH_KILL,
    /* The nodes keep to the launch's `allowed_ms` by themselves. If that changes, they are told to
     * forget it, and later that the time is up. */
    TQ_BATCH_FORGET_LIMIT,
    TQ_BATCH_TIME_IS_UP,
};

/* The number to send likewise, once, so that all of the job's processes get `signal`; or 0 if it is
 * one of the last real-time signals, which cannot be sent. */
int tq_batch_signal_for(int signal);

/* The nodes post an attempt's use, and at last its end, as the job's Comment. Its owner could write
 * anything there, so it never makes a success of what Slurm has as failed.
 *
 * Posts grow rarer, to one in ten minutes. They have no spaces or bars. Only the last has an
 * outcome, which says more than the job's state: Slurm has FAILED for a timeout or a lost node too.
 *
 * Fills what the comment tells of `ending`, and leaves the rest. Its `message` then lies in
 * `arena`, and its `samples` are new. False if the comment is none of ours. */
bool tq_batch_read_post(const char *comment, struct tq_ending *ending, struct tq_arena *arena);

/* Whether the comment says that the attempt's folder has gone from all its nodes. */
bool tq_batch_is_cleared(const char *comment);

#endif
