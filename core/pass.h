/* One pass: what time alone has changed, then the policy's rounds, then when to wake. */
#ifndef TQ_CORE_PASS_H
#define TQ_CORE_PASS_H

#include "core/core.h"

/* Ends the predictions, core times and reservations that have run out. */
void tq_pass_catch_up(struct tq_sched *sched);

/* Has the policy start what it will, up to the view's horizon. */
void tq_pass_play_rounds(struct tq_sched *sched);

void tq_pass_by_rules(struct tq_sched *sched);

static inline void tq_pass(struct tq_sched *sched)
{
    struct tq_view *view = &sched->view;
    if (TQ_SELDOM(view->policy.rules)) {
        tq_pass_by_rules(sched);
        return;
    }
    view->policy.backfill->pass(sched->backfill, view);
    view->left_since_pass = false;
}

#endif
