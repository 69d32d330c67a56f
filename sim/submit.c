#include "sim/submit.h"

#include <stdlib.h>

#include "sim/history.h"
#include "sim/steps.h"
#include "workloads/history.h"

static int64_t submit_ms_of(const struct tq_trace *trace, size_t row)
{
    return row < trace->jobs.count ? trace->jobs.items[row].submit_ms : TQ_NEVER_MS;
}

int tq_submitter_init(struct tq_world *world)
{
    struct tq_submitter *submitter = &world->submitter;
    world->submit_ms = submit_ms_of(world->trace, 0);
    submitter->event.submission.wants_finish = !world->is_plain;
    submitter->event.submission.credentials = world->policy.rules ? &submitter->credentials : NULL;
    if (!tq_trace_has_structure(world->trace))
        return 0;
    submitter->links = tq_links_create(world->trace, world->err);
    return submitter->links ? 0 : -1;
}

void tq_submitter_free(struct tq_submitter *submitter)
{
    tq_links_destroy(submitter->links);
    free(submitter->tasks.items);
    free(submitter->after.items);
}

/* A run time that stands for a limit must last on a slow node too. */
static bool needs_safe_limit(const struct tq_world *world, bool is_limit_missing)
{
    return TQ_SELDOM(world->speeds.by_node) && (is_limit_missing || world->trace->has_exact_limits);
}

static inline int64_t whole_limit_ms(const struct tq_world *world, const struct tq_trace_job *job)
{
    if (needs_safe_limit(world, job->limit_ms == TQ_NO_TIME))
        return tq_safe_limit_ms(job->runtime_ms, world->speeds.least_by_request[job->request]);
    return tq_trace_job_limit_ms(job);
}

/* What is left of a limit or a prediction, for a job that was running at the true start. */
static int64_t time_left_ms(const struct tq_trace *trace, const struct tq_trace_job *job,
                            int64_t whole_ms)
{
    if (!tq_job_is_carried(trace, job) || whole_ms == 0 || whole_ms == TQ_UNLIMITED_MS)
        return whole_ms;
    return tq_max(whole_ms - tq_job_ran_ms(trace, job), 1);
}

int64_t tq_row_limit_ms(const struct tq_world *world, const struct tq_trace_job *job)
{
    return time_left_ms(world->trace, job, whole_limit_ms(world, job));
}

static struct tq_task_spec task_at_site(const struct tq_world *world, struct tq_task_spec task,
                                        const struct tq_task_work *work)
{
    if (needs_safe_limit(world, task.is_limit_missing)) {
        const struct tq_request *request = task.role == TQ_TASK_ORDINARY ? &task.request : NULL;
        task.limit_ms = tq_safe_limit_ms(
            work->runtime_ms, tq_speeds_least(&world->speeds, world->groups.site, request));
    }
    task.queue = tq_unlisted_task_queue(&world->unlisted, world->config, task.queue);
    return task;
}

/* These three make the submitter's `spec`, and are false without memory. */

static bool specify_structure(struct tq_world *world, const struct tq_job_structure *structure)
{
    struct tq_submitter *submitter = &world->submitter;
    submitter->spec = structure->spec;
    if (!world->speeds.by_node && !world->unlisted.is_in_a_task)
        return true;
    if (!TQ_RESERVE(submitter->tasks, structure->spec.task_count))
        return false;
    for (size_t i = 0; i < structure->spec.task_count; i++)
        submitter->tasks.items[i] =
            task_at_site(world, structure->spec.tasks[i], &structure->work[i]);
    submitter->spec.tasks = submitter->tasks.items;
    return true;
}

static bool specify_row(struct tq_submitter *submitter)
{
    const struct tq_submission *plain = &submitter->event.submission;
    if (!TQ_RESERVE(submitter->tasks, 1))
        return false;
    submitter->tasks.items[0] =
        (struct tq_task_spec){ .request = *plain->request,
                               .limit_ms = plain->limit_ms,
                               .is_limit_missing = plain->is_limit_missing,
                               .predicted_ms = plain->predicted_ms,
                               .states = plain->request->exclusive ? TQ_STATES_EXCLUSIVE : 0 };
    submitter->spec = (struct tq_job_spec){ .tasks = submitter->tasks.items,
                                            .task_count = 1,
                                            .states = plain->priority ? TQ_STATES_PRIORITY : 0 };
    return true;
}

static bool specify_dependencies(struct tq_world *world, const struct tq_dependency *after,
                                 size_t count)
{
    struct tq_submitter *submitter = &world->submitter;
    if (!TQ_RESERVE(submitter->after, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        submitter->after.items[i] = after[i];
        submitter->after.items[i].prospect = tq_fates_prospect(&world->fates, &after[i]);
    }
    submitter->spec.after = submitter->after.items;
    submitter->spec.after_count = count;
    return true;
}

/* Adds to a plain submission whatever more the job has. False without memory. */
__attribute__((noinline)) static bool add_structure(struct tq_world *world, size_t row)
{
    struct tq_submitter *submitter = &world->submitter;
    const struct tq_trace *trace = world->trace;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    const struct tq_job_structure *structure = tq_trace_structure(trace, job);
    size_t after_count = 0;
    const struct tq_dependency *after =
        submitter->links ? tq_links_of(submitter->links, row, &after_count) : NULL;
    /* Only filters read a name, for which a plain submission has no place. */
    tq_text name = world->has_filters ? trace->details.items[job->details].name : 0;
    tq_fates_submit(&world->fates, row, structure ? structure->spec.task_count : 1);
    submitter->event.submission.spec =
        structure || after_count > 0 || name ? &submitter->spec : NULL;
    if (!submitter->event.submission.spec)
        return true;
    if (!(structure ? specify_structure(world, structure) : specify_row(submitter)))
        return false;
    if (name)
        submitter->spec.name = tq_trace_text(trace, name);
    tq_impasse_expect(&world->impasse, submitter->spec.hold_until_ms);
    return specify_dependencies(world, after, after_count);
}

/* Rows are read too seldom for the processor to see the pattern. */
#define ROWS_FETCHED_AHEAD 4

#define ROWS_BETWEEN_HEAP_CHECKS 256

static size_t take_row(struct tq_world *world)
{
    const struct tq_trace *trace = world->trace;
    size_t row = world->now.submitted++;
    if (TQ_SELDOM(row % ROWS_BETWEEN_HEAP_CHECKS == 0))
        tq_huge_pages_follow(&world->submitter.huge_pages);
    if (TQ_SELDOM(world->feedback)) {
        row = tq_feedback_take(world->feedback);
        world->submit_ms = tq_feedback_next_ms(world->feedback);
        return row;
    }
    if (row + ROWS_FETCHED_AHEAD < trace->jobs.count)
        __builtin_prefetch(&trace->jobs.items[row + ROWS_FETCHED_AHEAD]);
    world->submit_ms = submit_ms_of(trace, row + 1);
    return row;
}

static inline int submit_row(struct tq_world *world, size_t row, int64_t limit_ms)
{
    const struct tq_trace *trace = world->trace;
    struct tq_event *event = &world->submitter.event;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    event->job = row;
    event->submission.request = &trace->requests.items[job->request];
    event->submission.limit_ms = limit_ms;
    event->submission.priority = job->priority;
    if (TQ_SELDOM(world->policy.rules)) {
        world->submitter.credentials = tq_unlisted_credentials(&world->unlisted, trace, job);
        event->submission.is_limit_missing = job->limit_ms == TQ_NO_TIME;
        event->submission.predicted_ms =
            time_left_ms(trace, job, trace->details.items[job->details].predicted_ms);
        if (world->feedback && world->now.time_ms > TQ_LAST_TIME_MS)
            return tq_bad_input(world->err, "feedback puts jobs off beyond the end of the clock");
        if (!world->is_plain && !add_structure(world, row))
            return tq_out_of_memory(world->err);
    }
    world->now.waiting++;
    return tq_step_submit(world);
}

int tq_submit_row(struct tq_world *world, size_t row)
{
    return submit_row(world, row, tq_row_limit_ms(world, &world->trace->jobs.items[row]));
}

int tq_submit_next(struct tq_world *world)
{
    if (TQ_SELDOM(world->has_history))
        return tq_history_play_next(world);
    size_t row = take_row(world);
    return submit_row(world, row, whole_limit_ms(world, &world->trace->jobs.items[row]));
}
