/* Runs one of Slurm's commands and waits for it, for a program that has no event loop. */
#ifndef TQ_LIVE_SLURM_RUNNING_H
#define TQ_LIVE_SLURM_RUNNING_H

#include "live/slurm/listing.h"
#include "workloads/span.h"

/* `output` is new, and has a NUL after it: free its text. Returns 0, or -1 with `err` saying that
 * the program is missing, what it complained of, or that it was killed after `limit_ms`. */
int tq_slurm_run(const struct tq_slurm_command *command, int64_t limit_ms, struct tq_span *output,
                 struct tq_error *err);

#endif
