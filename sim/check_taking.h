/* One taker, and the victims that a run of decisions gives it. */
#ifndef TQ_SIM_CHECK_TAKING_H
#define TQ_SIM_CHECK_TAKING_H

#include "sim/roll.h"

struct tq_taking {
    struct tq_roll *roll;
    const struct tq_decision *victims;
    size_t count;
    struct tq_rolled_task *task;
    const struct tq_rolled *taker; /* the task's next instance; NULL if its ticket is not known */
    bool had_unseen;               /* before these victims */
    bool is_simple; /* each victim goes alone, and by the same mode on all its nodes */
};

/* Lays any breach to the victim. NULL if it is unknown. */
static inline struct tq_rolled *tq_taking_victim(const struct tq_taking *taking, size_t index)
{
    const struct tq_decision *decision = &taking->victims[index];
    taking->roll->culprit =
        (struct tq_culprit){ decision->job, decision->task, decision->instance };
    return tq_roll_find(&taking->roll->by_row[decision->job]->tasks[decision->task],
                        decision->instance);
}

static inline const char *tq_taking_blame(const struct tq_taking *taking, const char *fault)
{
    taking->roll->culprit =
        (struct tq_culprit){ taking->task->job->row, taking->task->index, TQ_WHOLE_JOB };
    return fault;
}

/* Whether the taker fits with its victims, and with no fewer. They must still be running. */
const char *tq_check_need(const struct tq_taking *taking);

#endif
