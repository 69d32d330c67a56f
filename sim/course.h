/* The course of one attempt: when and how it ends, and what becomes of its work. Only arithmetic.
 */
#ifndef TQ_SIM_COURSE_H
#define TQ_SIM_COURSE_H

#include "config/job_file.h"
#include "sim/sim.h"

/* What is settled when an attempt starts. Lengths are of its own run time, which begins once it has
 * been launched and stands still while it is suspended. */
struct tq_outset {
    int64_t launch_ms;
    int64_t work_ms;             /* until it exits */
    bool exits_with_error;       /* then */
    int64_t allowed_ms;          /* until it times out; may be TQ_NEVER_MS */
    int64_t outgrows_ms;         /* until it is out of memory; likewise */
    int64_t checkpoint_every_ms; /* 0: never */
};

struct tq_course {
    int64_t launch_ms, checkpoint_every_ms;
    int64_t own_length_ms; /* from its start to its own end, less suspensions */
    enum tq_outcome own_outcome;
    int64_t suspended_since_ms; /* or TQ_NO_TIME */
    int64_t stop_ms;            /* TQ_NEVER_MS unless the core has stopped it */
    enum tq_outcome stop_outcome;
    enum tq_reason stop_reason;
    bool keeps_progress;
};

struct tq_course tq_course_begin(const struct tq_outset *outset);

/* The run time at which the task's use first exceeds what those runs hold, or TQ_NEVER_MS. */
int64_t tq_outgrows_memory_ms(const struct tq_task_work *work, const struct tq_request *request,
                              const struct tq_run *runs, size_t run_count);

static inline bool tq_course_is_suspended(const struct tq_course *course)
{
    return course->suspended_since_ms != TQ_NO_TIME;
}

void tq_course_stop(struct tq_course *course, const struct tq_decision *stop, int64_t now_ms);

/* The rest read the attempt's `start_ms`, and keep its `suspended_ms`. */

void tq_course_resume(struct tq_course *course, struct tq_attempt *attempt, int64_t now_ms);

/* When it ends if the core does nothing more; may be TQ_NEVER_MS. */
int64_t tq_course_end_ms(const struct tq_course *course, const struct tq_attempt *attempt);

/* For one that is not suspended, at its `end_ms`: fills in its outcome and how its time was spent.
 * Returns the run time that a next attempt need not repeat. */
int64_t tq_course_conclude(const struct tq_course *course, struct tq_attempt *attempt);

#endif
