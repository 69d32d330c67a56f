/* What the start or the end of an instance means for its task, its job, and those that wait for
 * them. Each that returns a bool and asks no question gives false without memory. */
#ifndef TQ_SIM_CHECK_PROGRESS_H
#define TQ_SIM_CHECK_PROGRESS_H

#include "sim/roll.h"

/* Enters a new job's dependencies, and those of its tasks. */
bool tq_check_link(struct tq_roll *roll, struct tq_rolled_job *job);

bool tq_check_note_start(struct tq_roll *roll, struct tq_rolled_task *task);

/* An instance or a stretch, which is lifted, has ended for good and is freed. A failure that
 * `counts` gives the job its outcome. */
bool tq_check_note_final(struct tq_roll *roll, struct tq_rolled *rolled, enum tq_outcome outcome,
                         bool counts);

/* Nothing more of the job may start. */
bool tq_check_note_ending(struct tq_roll *roll, struct tq_rolled_job *job, enum tq_outcome outcome);

/* Frees the job. */
bool tq_check_note_finish(struct tq_roll *roll, struct tq_rolled_job *job, enum tq_outcome outcome);

/* Whether a task that this one waits for has ended, if its instances in doubt have. */
bool tq_check_waits_on_doubt(const struct tq_rolled_task *task);

/* The core treats the task as ready, so those instances have. */
bool tq_check_settle_before(struct tq_roll *roll, const struct tq_rolled_task *task);

/* When the job's own limit ends it; TQ_NEVER_MS if it does not. */
int64_t tq_check_job_deadline_ms(const struct tq_roll *roll, const struct tq_rolled_job *job);

#endif
