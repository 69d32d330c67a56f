/* Telling Slurm, and so the server, how an attempt is doing. */
#ifndef TQ_LIVE_BATCH_POSTING_H
#define TQ_LIVE_BATCH_POSTING_H

#include "live/batch/node_sums.h"

/* A zeroed one has posted nothing. */
struct tq_posting {
    bool has_posted;
    int64_t last_ran_ms;
    pid_t poster; /* an scontrol that may still run */
};

/* Posts its use if that is due. It never waits. */
void tq_posting_offer(struct tq_posting *posting, const struct tq_node_sums *sums);

/* Posts its end, waiting for as long as the controller is away. If Slurm itself has ended the job,
 * the outcome is left for Slurm to say. */
void tq_posting_end(struct tq_posting *posting, const struct tq_node_sums *sums,
                    bool is_ended_by_slurm);

/* Has Slurm record the end as it was, as far as it can. */
_Noreturn void tq_exit_as_attempt(const struct tq_launcher_report *report, bool is_ended_by_slurm);

#endif
