#include "sim/course.h"

struct tq_course tq_course_begin(const struct tq_outset *outset)
{
    int64_t run_ms = outset->work_ms;
    enum tq_outcome outcome = outset->exits_with_error ? TQ_OUTCOME_FAILED : TQ_OUTCOME_COMPLETED;
    if (outset->allowed_ms < run_ms) {
        run_ms = outset->allowed_ms;
        outcome = TQ_OUTCOME_TIMEOUT;
    }
    /* Even a job of no length has a first moment. */
    if (outset->outgrows_ms < tq_max(run_ms, 1)) {
        run_ms = outset->outgrows_ms;
        outcome = TQ_OUTCOME_OUT_OF_MEMORY;
    }
    return (struct tq_course){ .launch_ms = outset->launch_ms,
                               .checkpoint_every_ms = outset->checkpoint_every_ms,
                               .own_length_ms = outset->launch_ms + run_ms,
                               .own_outcome = outcome,
                               .suspended_since_ms = TQ_NO_TIME,
                               .stop_ms = TQ_NEVER_MS };
}

/* On the node where it is least. */
static int64_t vnode_memory_mib(const struct tq_run *runs, size_t run_count)
{
    int64_t least_mib = INT64_MAX, node_mib = 0, node_vnodes = 0;
    for (size_t i = 0; i < run_count; i++) {
        node_mib += runs[i].held.of[TQ_MEMORY_MIB];
        node_vnodes += runs[i].vnodes;
        if (i + 1 == run_count || runs[i + 1].node != runs[i].node) {
            least_mib = tq_min(least_mib, node_mib / tq_max(node_vnodes, 1));
            node_mib = node_vnodes = 0;
        }
    }
    return least_mib;
}

int64_t tq_outgrows_memory_ms(const struct tq_task_work *work, const struct tq_request *request,
                              const struct tq_run *runs, size_t run_count)
{
    if (work->memory_step_count == 0)
        return TQ_NEVER_MS;
    int64_t held_mib = request->total.of[TQ_MEMORY_MIB] > 0
                           ? tq_runs_held(runs, run_count).of[TQ_MEMORY_MIB]
                           : vnode_memory_mib(runs, run_count);
    for (size_t i = 0; i < work->memory_step_count; i++)
        if (work->memory_use[i].memory_mib > held_mib)
            return work->memory_use[i].from_ms;
    return TQ_NEVER_MS;
}

void tq_course_stop(struct tq_course *course, const struct tq_decision *stop, int64_t now_ms)
{
    course->stop_ms = tq_min(course->stop_ms, tq_max(stop->deadline_ms, now_ms));
    course->stop_outcome = stop->outcome;
    course->stop_reason = stop->reason;
    course->keeps_progress = stop->keeps_progress;
}

void tq_course_resume(struct tq_course *course, struct tq_attempt *attempt, int64_t now_ms)
{
    attempt->suspended_ms += now_ms - course->suspended_since_ms;
    course->suspended_since_ms = TQ_NO_TIME;
}

static int64_t own_end_ms(const struct tq_course *course, const struct tq_attempt *attempt)
{
    return attempt->start_ms + attempt->suspended_ms + course->own_length_ms;
}

int64_t tq_course_end_ms(const struct tq_course *course, const struct tq_attempt *attempt)
{
    int64_t end_ms = own_end_ms(course, attempt);
    /* One that is suspended in its last moment has nothing to resume for. */
    bool stands_still = tq_course_is_suspended(course) && course->suspended_since_ms < end_ms;
    return stands_still ? course->stop_ms : tq_min(end_ms, course->stop_ms);
}

static int64_t checkpointed_ms(const struct tq_course *course, enum tq_outcome outcome,
                               int64_t run_ms)
{
    if (course->checkpoint_every_ms == 0 || run_ms == 0)
        return 0;
    /* An attempt takes no checkpoint as it exits. */
    int64_t reached_ms = outcome == TQ_OUTCOME_FAILED ? run_ms - 1 : run_ms;
    return reached_ms - reached_ms % course->checkpoint_every_ms;
}

int64_t tq_course_conclude(const struct tq_course *course, struct tq_attempt *attempt)
{
    bool is_cut_short = attempt->end_ms < own_end_ms(course, attempt);
    int64_t active_ms = attempt->end_ms - attempt->start_ms - attempt->suspended_ms;
    attempt->outcome = is_cut_short ? course->stop_outcome : course->own_outcome;
    attempt->stop_reason = is_cut_short ? course->stop_reason : TQ_REASON_COUNT;
    attempt->launch_ms = tq_min(active_ms, course->launch_ms);
    int64_t run_ms = active_ms - attempt->launch_ms;
    bool keeps_all =
        attempt->outcome == TQ_OUTCOME_COMPLETED || (is_cut_short && course->keeps_progress);
    int64_t kept_ms = keeps_all ? run_ms : checkpointed_ms(course, attempt->outcome, run_ms);
    attempt->lost_ms = run_ms - kept_ms;
    return kept_ms;
}
