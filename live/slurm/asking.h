/* Slurm's commands, such that the caller's settings and locale do not change what they write. */
#ifndef TQ_LIVE_SLURM_ASKING_H
#define TQ_LIVE_SLURM_ASKING_H

#include "live/slurm/listing.h"

/* `words` ends with NULL, and `variable` is one more NAME=VALUE or NULL. Both texts are borrowed.
 * Leaves the command's `mark`. Returns 0, or -1 with `err` filled. */
int tq_slurm_ask(struct tq_arena *arena, const char *const *words, const char *variable,
                 struct tq_slurm_command *command, struct tq_error *err);

/* NULL without memory. */
const char *tq_slurm_print(struct tq_arena *arena, const char *format, ...) TQ_PRINTF(2, 3);

#endif
