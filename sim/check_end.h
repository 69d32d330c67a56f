/* Whether attempts, instances and jobs end when and as they should. */
#ifndef TQ_SIM_CHECK_END_H
#define TQ_SIM_CHECK_END_H

#include "sim/roll.h"

const char *tq_check_end(struct tq_roll *roll, struct tq_rolled_task *task,
                         const struct tq_event *end);

/* A stop for any reason but preemption, in answer to that event. */
const char *tq_check_stop(struct tq_roll *roll, struct tq_rolled_task *task,
                          const struct tq_decision *stop, const struct tq_event *event);

/* Enters a stop that has been found right. */
void tq_check_note_stop(struct tq_roll *roll, struct tq_rolled *rolled,
                        const struct tq_decision *stop, enum tq_answer is_requeued);

const char *tq_check_drop(struct tq_roll *roll, struct tq_rolled_task *task,
                          const struct tq_decision *drop);

/* A finish or a rejection. */
const char *tq_check_finish(struct tq_roll *roll, struct tq_rolled_job *job,
                            const struct tq_decision *finish);

/* After a pass: whether all of the job that had to be stopped, dropped or finished has been. */
const char *tq_check_loose_ends(const struct tq_roll *roll, struct tq_rolled_job *job);

/* Whether each of its ordinary attempts has been told to stop by then. */
bool tq_check_is_all_stopped(const struct tq_rolled_job *job, int64_t time_ms);

#endif
