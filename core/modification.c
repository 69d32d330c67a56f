#include "core/modification.h"

#include <inttypes.h>

#include "core/intake.h"
#include "core/progress.h"
#include "core/refit.h"
#include "core/revision.h"
#include "core/terms.h"

/* Taken off the limits that count a job while it is judged again, so that it is never one too many
 * for them. */
#define MORE_THAN_ALL_JOBS (INT64_C(1) << 48)

struct proposal {
    struct tq_life *life;
    const struct tq_submission *submission; /* as templates and filters have left it */
    struct tq_job *plain;                   /* NULL if the job is a flow */
    const struct tq_flow *flow;             /* of a plain job, only its likeness */
    struct tq_flow *next;
};

static int refuse(uint64_t id, const char *cause, struct tq_error *err)
{
    return tq_bad_input(err, "job %" PRIu64 " cannot be modified: %s", id, cause);
}

/* One that has begun has met its dependencies, and stays in its location. */
static struct tq_flow *create_next(const struct proposal *proposal)
{
    const struct tq_flow *flow = proposal->flow;
    struct tq_job_spec spec = *proposal->submission->spec;
    if (tq_flow_has_begun(flow)) {
        spec.after = flow->spec->after;
        spec.after_count = flow->spec->after_count;
        spec.location = spec.location ? spec.location : flow->spec->location;
    }
    struct tq_flow *next = tq_flow_create(proposal->life, flow->id, &spec);
    if (next) {
        next->progress = flow->progress;
        next->progress.priority = proposal->submission->priority;
    }
    return next;
}

/* Whether a minimum could still hold back its first start. */
static bool may_open(const struct tq_flow *flow)
{
    for (const struct tq_task *task = flow->tasks; task < flow->tasks + flow->spec->task_count;
         task++)
        if (task->count > 0 &&
            (task->progress.finished == task->count || task->active_count + task->again_count > 0))
            return flow->progress.needs_opening;
    return !tq_flow_has_begun(flow);
}

static int carry_progress(const struct proposal *proposal, struct tq_error *err)
{
    const struct tq_flow *flow = proposal->flow;
    struct tq_flow *next = proposal->next;
    bool keeps_layout = tq_revision_keeps_layout(flow, next);
    if (!keeps_layout && tq_revision_check_layout(flow, next, err) != 0)
        return -1;
    for (size_t t = 0; t < next->spec->task_count; t++) {
        struct tq_task_progress *progress = &next->tasks[t].progress;
        if (t >= flow->spec->task_count)
            progress->ready_ms = tq_flow_has_begun(flow) ? proposal->life->view->now_ms : 0;
        else if (keeps_layout)
            *progress = flow->tasks[t].progress;
        else
            progress->has_entered = flow->tasks[t].progress.has_entered;
    }
    next->progress.needs_opening =
        tq_job_spec_has_minimum(next->spec) && (!keeps_layout || may_open(flow));
    return 0;
}

/* A task of a job that has begun stays where its route led, whatever it now asks for. */
static bool keep_destination(const struct proposal *proposal, const struct tq_task *task,
                             struct tq_credentials credentials)
{
    struct tq_task_spec *spec = proposal->next->tasks[tq_task_number(task)].spec;
    if (spec->queue)
        credentials.of[TQ_QUEUE] = spec->queue;
    const struct tq_owner *owner = tq_owner_of(&proposal->life->sched->owners, &credentials);
    const struct tq_queue_rules *named = owner ? owner->who.queue : NULL;
    for (size_t i = 0; named && i < named->route_count; i++)
        if (named->routes[i] == task->owner->who.queue)
            spec->queue = named->routes[i]->service.name;
    return tq_view_had_memory(proposal->life->view, owner);
}

static int judge_by_rules(const struct proposal *proposal, struct tq_error *err)
{
    const struct tq_flow *flow = proposal->flow;
    struct tq_credentials credentials = { { 0 } };
    if (proposal->submission->credentials)
        credentials = *proposal->submission->credentials;
    for (size_t t = 0; tq_flow_has_begun(flow) && t < flow->spec->task_count; t++)
        if (flow->tasks[t].count > 0 && !keep_destination(proposal, &flow->tasks[t], credentials))
            return tq_out_of_memory(err);
    /* Its instances are judged again as they come to wait, and would then be dropped. */
    enum tq_applicant applicant = proposal->life->view->rules.vouches_for_accepted
                                      ? tq_new_applicant(proposal->submission)
                                      : TQ_APPLICANT_NEW;
    struct tq_admission admission;
    tq_party_count_unfinished(flow->first->owner->party, -MORE_THAN_ALL_JOBS);
    int status =
        tq_flow_judge(proposal->life, proposal->next, &credentials, applicant, &admission, err);
    tq_party_count_unfinished(flow->first->owner->party, MORE_THAN_ALL_JOBS);
    if (status != 0 ||
        (tq_flow_has_begun(flow) && tq_revision_check_tasks(flow, proposal->next, err) != 0))
        return -1;
    if (!admission.is_rejected)
        return 0;
    const char *cause = tq_reason_text(admission.rejection);
    uint32_t task = tq_flow_task_at_fault(proposal->next, admission.rejection);
    proposal->life->view->objection = tq_objection_of(&admission, task);
    return task ? tq_bad_input(err, "job %" PRIu64 " cannot be modified: %s, for task %" PRIu32,
                               flow->id, cause, task)
                : refuse(flow->id, cause, err);
}

/* Whether a longer limit would let a running record reach into a reservation that keeps it out. */
static bool would_intrude(struct tq_view *view, const struct tq_job *job, int64_t limit_ms)
{
    struct tq_job rest = { .shape = job->shape, .owner = job->owner, .hard_limit_ms = limit_ms };
    if (limit_ms != TQ_UNLIMITED_MS)
        rest.hard_limit_ms = tq_max(job->start_ms + limit_ms - view->now_ms, 1);
    return limit_ms > job->hard_limit_ms &&
           !tq_calendar_admits(&view->calendar, &view->cluster, &rest, &job->runs, view->now_ms);
}

static bool would_any_intrude(const struct proposal *proposal)
{
    struct tq_view *view = proposal->life->view;
    const struct tq_task *tasks = proposal->next->tasks;
    if (proposal->plain)
        return proposal->plain->state == TQ_JOB_RUNNING &&
               would_intrude(view, proposal->plain, tasks->spec->limit_ms);
    for (const struct tq_instance *at = tq_instance_at(proposal->flow->active.first); at;
         at = tq_instance_next(at))
        if (at->progress.phase == TQ_PHASE_RUNNING && !at->progress.is_suspended &&
            tq_instance_is_ordinary(at) &&
            would_intrude(view, at->job, tq_refit_limit_left_ms(at, &tasks[at->progress.task])))
            return true;
    return false;
}

static int judge(struct proposal *proposal, struct tq_error *err)
{
    struct tq_life *life = proposal->life;
    const struct tq_flow *flow = proposal->flow;
    bool has_begun = tq_flow_has_begun(flow);
    if (has_begun && tq_revision_check_job(flow, proposal->submission->spec, err) != 0)
        return -1;
    if (!(proposal->next = create_next(proposal)))
        return tq_out_of_memory(err);
    if (carry_progress(proposal, err) != 0 ||
        (!has_begun && tq_revision_check_waits(life, proposal->next, err) != 0) ||
        judge_by_rules(proposal, err) != 0)
        return -1;
    if (!proposal->submission->is_vouched && would_any_intrude(proposal))
        return refuse(flow->id, "it would run into a reservation", err);
    if (tq_flow_give_numbers(life, proposal->next, flow->number, tq_max(flow->numbers_each, 1)) >
        tq_max(flow->number_count, TQ_NUMBERS_PER_JOB))
        return refuse(flow->id, "it would gain too many instances", err);
    return 0;
}

static int modify(struct tq_life *life, uint64_t id, const struct tq_submission *submission,
                  struct tq_error *err)
{
    struct tq_job *plain = tq_jobs_find(&life->view->jobs, id);
    struct tq_flow *likeness = plain ? tq_flow_like(life, plain) : NULL;
    struct proposal proposal = { life, submission, plain, plain ? likeness : tq_flow_find(life, id),
                                 NULL };
    if (likeness)
        likeness->number = plain->number;
    int status = proposal.flow ? judge(&proposal, err) : tq_out_of_memory(err);
    struct tq_flow *flow = status == 0 ? tq_flow_of_id(life, id) : NULL;
    if (flow && tq_flow_join_shares(life, proposal.next))
        tq_refit(life, flow, proposal.next);
    tq_flow_destroy(proposal.next);
    tq_flow_destroy(likeness);
    return status;
}

/* Else a job could be submitted as one that they let through, and then be changed. */
static void add_holds_of_filters(struct tq_life *life, uint64_t id, const struct tq_job_spec *given,
                                 const struct tq_job_spec *vetted)
{
    struct tq_flow *flow = tq_flow_find(life, id);
    if (flow && vetted->is_held && !given->is_held)
        tq_flow_hold(life, flow, 0);
    if (flow && vetted->hold_until_ms > given->hold_until_ms)
        tq_flow_hold(life, flow, vetted->hold_until_ms);
}

int tq_modify(struct tq_life *life, uint64_t id, const struct tq_submission *submission,
              struct tq_error *err)
{
    const struct tq_flow *flow = tq_flow_find(life, id);
    life->view->objection = (struct tq_objection){ .reason = TQ_REASON_COUNT };
    if (!flow && !tq_jobs_find(&life->view->jobs, id))
        return refuse(id, "it is not known", err);
    if (flow && (flow->progress.is_ending || flow->unfinished_tasks == 0))
        return refuse(id, "it is ending", err);
    if (!submission->spec)
        return refuse(id, "no spec is given", err);
    struct tq_submission vetted = *submission;
    struct tq_draft draft = { 0 };
    struct tq_vetting vetting;
    int status = tq_intake_vet(life, id, &vetted, &draft, &vetting, err);
    if (status == 0 && vetting.rejection != TQ_REASON_COUNT) {
        life->view->objection = tq_objection_of_vetting(&vetting);
        status =
            refuse(id, *vetting.message ? vetting.message : tq_reason_text(vetting.rejection), err);
    } else if (status == 0) {
        status = modify(life, id, &vetted, err);
    }
    if (status == 0)
        add_holds_of_filters(life, id, submission->spec, vetted.spec);
    tq_draft_free(&draft);
    return status;
}
