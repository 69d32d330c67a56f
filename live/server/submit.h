/* What the operations `submit`, `modify` and `cancel` share with the adoption of Slurm's jobs. Each
 * returns as a tq_operation does. */
#ifndef TQ_LIVE_SERVER_SUBMIT_H
#define TQ_LIVE_SERVER_SUBMIT_H

#include "live/server/job_rows.h"

/* All 0 for a job that a client sends. */
struct tq_job_origin {
    const char *slurm_job; /* "17" or "17_3" */
    int64_t waited_ms;
    bool is_vouched; /* as in core/sched.h */
};

int tq_submit_job(struct tq_server *server, const struct tq_caller *caller, json_t *submission,
                  struct tq_job_origin origin, json_t *reply, struct tq_refusal *refusal);

/* It also changes what only Slurm may of a job that was sent there. */
tq_operation tq_modify_job;

/* The operation `rehearse`, with an `id`. */
tq_operation tq_rehearse_modification;

/* Saves the row. `cause` becomes the job's message. */
int tq_cancel_for_cause(struct tq_server *server, struct tq_job_row *row, const char *cause,
                        struct tq_error *err);

#endif
