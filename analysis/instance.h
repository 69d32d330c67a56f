/* Which part of its job an attempt belongs to, what that asks for, and what results call it. */
#ifndef TQ_ANALYSIS_INSTANCE_H
#define TQ_ANALYSIS_INSTANCE_H

#include "sim/sim.h"
#include "workloads/structure.h"

/* NULL for a plain job, and for a rejection, which is of the whole job. */
static inline const struct tq_job_structure *tq_attempt_structure(const struct tq_trace *trace,
                                                                  const struct tq_attempt *attempt)
{
    const struct tq_trace_job *job = &trace->jobs.items[attempt->row];
    bool is_of_task =
        trace->details.items[job->details].structure && attempt->outcome != TQ_OUTCOME_REJECTED;
    return is_of_task ? tq_trace_structure(trace, job) : NULL;
}

/* What one instance of the task asks for. A task with a role counts as one core. */
struct tq_request tq_task_request(const struct tq_task_spec *task);

/* The same of any attempt, as the trace has it. */
struct tq_request tq_attempt_request(const struct tq_trace *trace,
                                     const struct tq_attempt *attempt);

/* The cores that it was placed for, which are fewer than it holds if it is exclusive. */
static inline int64_t tq_attempt_millicores(const struct tq_attempt *attempt)
{
    int64_t millicores = 0;
    for (size_t i = 0; i < attempt->run_count; i++)
        millicores += attempt->runs[i].vnodes * attempt->runs[i].vnode_millicores;
    return millicores;
}

/* Whether it started, and the core's stop then ended it. One may complete under notice. */
static inline bool tq_attempt_was_stopped(const struct tq_attempt *attempt)
{
    return attempt->stop_reason >= TQ_REASON_CANCELLED && attempt->stop_reason < TQ_REASON_COUNT &&
           attempt->start_ms != TQ_NO_TIME && attempt->outcome != TQ_OUTCOME_COMPLETED;
}

/* Why it was stopped; "" if it was not. */
static inline const char *tq_attempt_stop_text(const struct tq_attempt *attempt)
{
    return tq_attempt_was_stopped(attempt) ? tq_reason_text(attempt->stop_reason) : "";
}

/* The ordinary task with the most core time; of equals, the first. */
uint32_t tq_main_task(const struct tq_job_structure *structure);

/* Start from zero, and free `buffer.items` when done. */
struct tq_label {
    const char *task;
    int64_t index; /* or TQ_NO_INDEX */
    char number[TQ_NUMBER_TEXT_SIZE];
    TQ_ARRAY(char) buffer;
};

/* Sets `task` to the task's name, with the index in place of `*`, or else to its number from 1. It
 * is empty for an only task with no name, and without a structure. False without memory. */
bool tq_label_set(struct tq_label *label, const struct tq_job_structure *structure, uint32_t task,
                  uint32_t instance);

/* The same for a task as a whole, whose name keeps its `*`. The result may be `buffer`. */
const char *tq_task_title(const struct tq_job_spec *spec, uint32_t task,
                          char buffer[TQ_NUMBER_TEXT_SIZE]);

#endif
