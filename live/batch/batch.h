/* An attempt as a Slurm job: what runs on its nodes, and what comes back from them. All of it goes
 * through Slurm, so the nodes need share no folder with the server. */
#ifndef TQ_LIVE_BATCH_BATCH_H
#define TQ_LIVE_BATCH_BATCH_H

#include "live/executor.h"

/* A new script for sbatch's standard input, or NULL with `err` filled. It holds all of the launch,
 * and needs none of sbatch's environment, folder or output files. It exits as the attempt did. */
char *tq_batch_script(const struct tq_launch *launch, const struct tq_deployment *deployment,
                      size_t *size, struct tq_error *err);

/* The nodes post an attempt's use, and at last its end, as the job's Comment. Its owner could write
 * anything there, so it only ever adds detail to what Slurm itself says.
 *
 * Fills what the comment tells of `ending`, and leaves the rest. Its `message` then lies in
 * `arena`, and its `samples` are new. False if the comment is none of ours. */
bool tq_batch_read_post(const char *comment, struct tq_ending *ending, struct tq_arena *arena);

#endif
