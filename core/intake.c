#include "core/intake.h"

#include <inttypes.h>

#include "core/opening.h"
#include "core/progress.h"
#include "core/terms.h"

bool tq_intake_needs_flow(const struct tq_life *life, const struct tq_request *request)
{
    return life->has_activation_filter || (life->locations.count > 1 && request->vnodes != 1);
}

static void reject(struct tq_life *life, uint64_t id, const struct tq_admission *admission,
                   const char *message, uint32_t task_at_fault)
{
    struct tq_view *view = life->view;
    tq_reject(view, id, admission);
    if (!view->out_of_memory) {
        struct tq_decision *decision = &view->decisions.items[view->decisions.count - 1];
        decision->message = tq_life_keep_message(life, message);
        decision->task_at_fault = view->objection.task = task_at_fault;
    }
    tq_life_job_finished(life, id, TQ_OUTCOME_REJECTED, false);
}

static int submit_flow(struct tq_life *life, uint64_t id, const struct tq_submission *submission,
                       struct tq_error *err)
{
    static const struct tq_credentials anonymous = { { 0 } };
    struct tq_view *view = life->view;
    const struct tq_job_spec *spec = submission->spec;
    struct tq_flow *flow = tq_flow_create(life, id, spec);
    if (!flow)
        return tq_out_of_memory(err);
    struct tq_flow_progress *progress = &flow->progress;
    progress->priority = submission->priority;
    progress->submit_ms = tq_aged_from_ms(submission, view->now_ms);
    progress->wants_finish = submission->wants_finish;
    progress->is_held = spec->is_held;
    progress->hold_until_ms = spec->hold_until_ms > view->now_ms ? spec->hold_until_ms : 0;
    progress->needs_opening = tq_job_spec_has_minimum(spec);
    struct tq_admission admission;
    int status =
        tq_flow_admit(life, flow, submission->credentials ? submission->credentials : &anonymous,
                      tq_new_applicant(submission), &admission, err);
    if (status == 0 && admission.is_rejected)
        reject(life, id, &admission, NULL, tq_flow_task_at_fault(flow, admission.rejection));
    if (status != 0 || admission.is_rejected) {
        tq_flow_destroy(flow);
        return status;
    }
    view->jobs.submitted = tq_flow_register(life, flow, view->jobs.submitted);
    tq_progress_begin(life, flow);
    return 0;
}

/* For a submission with a sound spec. */
static int enrol(struct tq_life *life, uint64_t id, struct tq_submission submission,
                 struct tq_error *err)
{
    const struct tq_task_spec *task = submission.spec->tasks;
    /* A plain job's record has no place for what filters read of it later. */
    bool is_known_by_name =
        life->has_filter && (submission.spec->name || submission.spec->template_name);
    if (!tq_job_spec_is_plain(submission.spec) || task->queue || is_known_by_name ||
        tq_intake_needs_flow(life, &task->request))
        return submit_flow(life, id, &submission, err);
    submission.request = &task->request;
    submission.limit_ms = task->limit_ms;
    submission.is_limit_missing = task->is_limit_missing;
    submission.predicted_ms = task->predicted_ms;
    return tq_submit_plain(life->sched, id, &submission, err);
}

static bool is_vetted(const struct tq_rules *rules)
{
    return rules->template_count > 0 || (rules->filter && rules->filter->submit);
}

int tq_intake_vet(struct tq_life *life, uint64_t id, struct tq_submission *submission,
                  struct tq_draft *draft, struct tq_vetting *vetting, struct tq_error *err)
{
    struct tq_view *view = life->view;
    struct tq_error fault;
    vetting->rejection = TQ_REASON_COUNT;
    if (tq_job_spec_check(submission->spec, &fault) != 0)
        return tq_view_had_memory(view, fault.kind == TQ_ERROR_INPUT)
                   ? tq_bad_input(err, "job %" PRIu64 ": %s", id, fault.cause)
                   : tq_out_of_memory(err);
    if (!is_vetted(&view->rules))
        return 0;
    if (!tq_view_had_memory(view, tq_draft_init(draft, submission->spec, submission->credentials,
                                                submission->priority)))
        return tq_out_of_memory(err);
    struct tq_outlook outlook = tq_outlook_for(life, id);
    if (tq_vet(&life->sched->owners.directory, &outlook, draft, vetting, &view->error) != 0) {
        tq_view_halt(view);
        return tq_view_failure(view, err);
    }
    submission->spec = &draft->spec;
    submission->credentials = &draft->credentials;
    submission->priority = draft->priority;
    return 0;
}

static void turn_away(struct tq_life *life, uint64_t id, const struct tq_submission *submission,
                      const struct tq_vetting *vetting)
{
    const struct tq_task_spec *task = submission->spec->tasks;
    struct tq_admission admission = {
        .owner = tq_owner_of(&life->sched->owners, submission->credentials),
        .limit_ms = task->limit_ms,
        .is_limit_missing = task->is_limit_missing,
        .is_rejected = true,
        .rejection = vetting->rejection,
    };
    if (tq_view_had_memory(life->view, admission.owner))
        reject(life, id, &admission, vetting->message, 0);
    life->view->objection = tq_objection_of_vetting(vetting);
}

int tq_intake(struct tq_life *life, uint64_t id, const struct tq_submission *submission,
              struct tq_error *err)
{
    if (!submission->spec && !is_vetted(&life->view->rules) &&
        !tq_intake_needs_flow(life, submission->request))
        return tq_submit_plain(life->sched, id, submission, err);
    struct tq_submission whole = *submission;
    struct tq_task_spec task;
    struct tq_job_spec plain;
    if (!submission->spec) {
        plain = tq_plain_spec(submission, &task);
        whole.spec = &plain;
    }
    struct tq_draft draft = { 0 };
    struct tq_vetting vetting;
    int status = tq_intake_vet(life, id, &whole, &draft, &vetting, err);
    if (status == 0 && vetting.rejection == TQ_REASON_COUNT)
        status = enrol(life, id, whole, err);
    else if (status == 0)
        turn_away(life, id, &whole, &vetting);
    tq_draft_free(&draft);
    return status;
}
