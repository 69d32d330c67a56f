/* qsub -I where Slurm runs the job, whose node cannot reach qsub's socket. There the job listens,
 * and qsub has srun start a bridge beside it, which does on that node what qsub does otherwise. */
#ifndef TQ_LIVE_PBS_BRIDGE_H
#define TQ_LIVE_PBS_BRIDGE_H

#include <jansson.h>
#include <stdbool.h>

#define TQ_PBS_BRIDGE_COMMAND "qsub-bridge"
#define TQ_PBS_BRIDGED_TERMINAL_COMMAND "qsub-bridged-terminal"

/* How long the job and the bridge wait for each other. */
#define TQ_PBS_BRIDGE_PATIENCE_MS 60000

/* Whether the server has Slurm run its jobs. */
bool tq_pbs_needs_bridge(void);

/* A new record of the job's attempt, if Slurm has begun it; else NULL. */
json_t *tq_pbs_begun_attempt(int64_t id);

/* Runs the bridge to the socket `name` until it ends, or a signal other than SIGWINCH comes from
 * the signalfd. Returns the session's exit code, or -1 having said why there was no session. */
int tq_pbs_cross_bridge(const json_t *attempt, const char *name, int signals);

#endif
