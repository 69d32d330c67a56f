/* What it took to run the jobs of a replay that is not plain: instances, attempts, preemptions, and
 * work that was useful or lost. It needs 8 bytes an attempt. */
#ifndef TQ_ANALYSIS_EFFORT_H
#define TQ_ANALYSIS_EFFORT_H

#include "analysis/course.h"
#include "analysis/distribution.h"
#include "core/preemption_rule.h"

/* Of one resource, in whole units times milliseconds. */
struct tq_work {
    double useful_ms, launch_ms;
    double lost_ms[TQ_OUTCOME_COUNT]; /* by how the attempt ended */
    double suspended_ms;              /* no part of the total */
};

double tq_work_lost_ms(const struct tq_work *work);
double tq_work_total_ms(const struct tq_work *work);

/* Start from zero, but for `rules`. Free `waits_ms.items` when done. */
struct tq_effort {
    const struct tq_rules *rules;
    size_t instances;
    size_t attempts, outcomes[TQ_OUTCOME_COUNT]; /* of those that started */
    size_t retries;                              /* attempts that followed a failure */
    size_t waited;                               /* attempts whose wait was not zero */
    size_t stops[TQ_REASON_COUNT];               /* attempts, but for preempted ones */
    size_t drops[TQ_REASON_COUNT];               /* instances that were cancelled as they waited */
    size_t preemptions[TQ_PREEMPT_NONE];         /* by mode; graceful ones leave no trace */
    size_t preempted_jobs;
    size_t most_preemptions, most_preempted_row; /* of one instance */
    struct tq_work cores, gpus;
    TQ_ARRAY(int64_t) waits_ms;
    struct tq_distribution wait; /* of attempts; set by tq_effort_finish */
};

size_t tq_effort_preemptions(const struct tq_effort *effort);

/* As a site file writes it. */
const char *tq_effort_mode_name(enum tq_preemption_mode mode);

/* For each attempt of a job, but not its rejection. False without memory. */
bool tq_effort_see_attempt(struct tq_effort *effort, struct tq_course *course,
                           const struct tq_attempt *attempt);

void tq_effort_see_suspension(struct tq_effort *effort, struct tq_course *course,
                              struct tq_past *past, size_t row);

/* The job has ended. */
void tq_effort_see_job(struct tq_effort *effort, const struct tq_course *course);

void tq_effort_finish(struct tq_effort *effort);

/* For how long it was neither launching nor suspended. */
static inline int64_t tq_attempt_worked_ms(const struct tq_attempt *attempt)
{
    return attempt->end_ms - attempt->start_ms - attempt->launch_ms - attempt->suspended_ms;
}

/* Whether it ended through no fault of its own, and so used no retry. */
static inline bool tq_attempt_was_interrupted(const struct tq_attempt *attempt)
{
    return attempt->outcome == TQ_OUTCOME_PREEMPTED || attempt->outcome == TQ_OUTCOME_NODE_FAILED;
}

#endif
