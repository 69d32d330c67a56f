/* Closed-loop replay: says when each row is submitted, given when its user's earlier jobs end.
 * docs/feedback.md has the rule. It needs 24 bytes a job. */
#ifndef TQ_SIM_FEEDBACK_H
#define TQ_SIM_FEEDBACK_H

#include "sim/agenda.h"

struct tq_feedback;

/* Borrows `trace`. The jobs that `agenda` names keep their times. NULL without memory. */
struct tq_feedback *tq_feedback_create(const struct tq_trace *trace,
                                       const struct tq_agenda *agenda);

/* Accepts NULL. */
void tq_feedback_destroy(struct tq_feedback *feedback);

/* Of the next submission; TQ_NEVER_MS if there is none, or none until a job ends. */
int64_t tq_feedback_next_ms(const struct tq_feedback *feedback);

/* Gives the row of that submission. Those of one instant come in the order of their rows. */
size_t tq_feedback_take(struct tq_feedback *feedback);

/* Nothing is left of a row that was taken. No submission is then due before `time_ms` that was not
 * already. */
void tq_feedback_see_end(struct tq_feedback *feedback, size_t row, int64_t time_ms);

/* Of a row that was taken: how much later that was than the trace says. */
int64_t tq_feedback_put_off_ms(const struct tq_feedback *feedback, size_t row);

#endif
