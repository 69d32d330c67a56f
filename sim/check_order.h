/* Who is first in the queue, as far as the roll can tell, and what is due to that one. */
#ifndef TQ_SIM_CHECK_ORDER_H
#define TQ_SIM_CHECK_ORDER_H

#include "sim/roll.h"

/* Attempts that have outlived their predicted time are expected at their limit from now on. */
void tq_check_drop_outlived_predictions(struct tq_roll *roll);

/* Whether an instance that nothing holds is known to be ahead of it. */
bool tq_check_is_behind_another(struct tq_roll *roll, const struct tq_rolled *rolled);

/* What one pass owes to the first in the queue. Start from zero. */
struct tq_precedence {
    bool has_decisions, is_passed_over;
    int64_t serial; /* of the one that was */
    int64_t due_ms; /* when it could have started then */
};

/* Call it before each decision of the pass is checked. */
void tq_check_note_turn(struct tq_roll *roll, struct tq_precedence *precedence,
                        const struct tq_decision *decision);

/* After the pass: whether anybody was wrongly left waiting, or delayed. */
const char *tq_check_left_waiting(struct tq_roll *roll, const struct tq_precedence *precedence,
                                  int64_t wake_ms);

#endif
