/* The few variables by which Slurm's commands are found, and find Slurm. Many others change what a
 * command does, so twinq passes on only these. */
#ifndef TQ_LIVE_SLURM_VARIABLES_H
#define TQ_LIVE_SLURM_VARIABLES_H

#include <stddef.h>

#define TQ_SLURM_VARIABLE_COUNT 4

/* Those that the caller has, as NAME=VALUE. Returns how many. */
size_t tq_list_slurm_variables(char *list[TQ_SLURM_VARIABLE_COUNT]);

#endif
