#include "core/admission.h"

#include <inttypes.h>

#include "core/lineup.h"
#include "core/template.h"

#define ACCEPTED TQ_REASON_COUNT

static bool may_use(const struct tq_service *service, const struct tq_identity *who)
{
    return !service || tq_audience_is_empty(&service->allowed) ||
           tq_audience_has(&service->allowed, who);
}

static bool is_to_be_routed(const struct tq_identity *who)
{
    return who->queue && who->queue->route_count > 0;
}

/* A QOS judges a job only in the queue where it would run, and with that queue's defaults. */
static enum tq_reason judge_identity(const struct tq_rules *rules, const struct tq_identity *who)
{
    if (rules->queue_count > 0 && !who->queue)
        return TQ_REASON_NO_SUCH_QUEUE;
    if (rules->qos_count > 0 && !who->qos && *who->names.of[TQ_QOS])
        return TQ_REASON_NO_SUCH_QOS;
    if (who->queue && !may_use(&who->queue->service, who))
        return TQ_REASON_QUEUE_FORBIDDEN;
    return is_to_be_routed(who) || may_use(who->qos, who) ? ACCEPTED : TQ_REASON_QOS_FORBIDDEN;
}

static bool is_within(int64_t amount, int64_t least, int64_t most)
{
    return amount >= least && (most == 0 || amount <= tq_max(most, 0));
}

/* TQ_BOUNDED_COUNT if it is within all. */
static enum tq_bounded size_outside(const struct tq_job_bounds *bounds,
                                    const struct tq_shape *shape)
{
    const int64_t *asked = shape->asked.of;
    if (!is_within(asked[TQ_MILLICORES], bounds->least_millicores, bounds->most_millicores))
        return TQ_BOUNDED_MILLICORES;
    if (!is_within(asked[TQ_MEMORY_MIB], bounds->least_memory_mib, bounds->most_memory_mib))
        return TQ_BOUNDED_MEMORY_MIB;
    if (!is_within(asked[TQ_MILLIGPUS], bounds->least_milligpus, bounds->most_milligpus))
        return TQ_BOUNDED_MILLIGPUS;
    return is_within(shape->fewest_nodes, bounds->least_nodes, bounds->most_nodes)
               ? TQ_BOUNDED_COUNT
               : TQ_BOUNDED_NODES;
}

static enum tq_reason judge_bounds(const struct tq_job_bounds *bounds,
                                   struct tq_admission *admission, enum tq_reason for_time,
                                   enum tq_reason for_size)
{
    if (!is_within(admission->limit_ms, bounds->least_limit_ms, bounds->most_limit_ms))
        return for_time;
    enum tq_bounded size = size_outside(bounds, admission->shape);
    if (size == TQ_BOUNDED_COUNT)
        return ACCEPTED;
    admission->size_at_fault = (uint8_t)size;
    return for_size;
}

static enum tq_reason judge_job(struct tq_view *view, struct tq_admission *admission)
{
    const struct tq_identity *who = &admission->owner->who;
    enum tq_reason reason = judge_identity(&view->rules, who);
    if (reason == ACCEPTED && admission->shape->parts.count == 0)
        reason = admission->shape->rejection;
    if (reason == ACCEPTED && who->queue)
        reason = judge_bounds(&who->queue->service.bounds, admission, TQ_REASON_QUEUE_TIME,
                              TQ_REASON_QUEUE_SIZE);
    if (is_to_be_routed(who))
        return reason;
    if (reason == ACCEPTED && who->qos)
        reason = judge_bounds(&who->qos->bounds, admission, TQ_REASON_QOS_TIME, TQ_REASON_QOS_SIZE);
    if (reason != ACCEPTED)
        return reason;
    if (!admission->owner->party && !tq_calendar_has_standing(&view->calendar))
        return ACCEPTED;
    struct tq_job job = { .shape = admission->shape,
                          .owner = admission->owner,
                          .hard_limit_ms = admission->limit_ms };
    if (tq_is_alone_over_limit(&job))
        return TQ_REASON_ALONE_OVER_LIMIT;
    return tq_calendar_leaves_time(&view->calendar, &job) ? ACCEPTED : TQ_REASON_ALWAYS_RESERVED;
}

static void give_default_limit(struct tq_admission *admission)
{
    const struct tq_identity *who = &admission->owner->who;
    int64_t limit_ms = who->queue ? who->queue->default_limit_ms : 0;
    if (limit_ms == 0 && who->queue)
        limit_ms = who->queue->service.bounds.most_limit_ms;
    int64_t qos_ms = who->qos ? who->qos->bounds.most_limit_ms : 0;
    if (qos_ms > 0 && (limit_ms == 0 || qos_ms < limit_ms))
        limit_ms = qos_ms;
    if (limit_ms > 0) {
        admission->limit_ms = limit_ms;
        admission->is_limit_missing = false;
    }
}

static void conclude(struct tq_admission *admission, enum tq_reason reason)
{
    admission->is_rejected = reason != ACCEPTED;
    admission->rejection = reason;
}

static bool is_new(enum tq_applicant applicant)
{
    return applicant == TQ_APPLICANT_NEW || applicant == TQ_APPLICANT_VOUCHED;
}

static int admit_as(struct tq_sched *sched, struct tq_owner *owner,
                    const struct tq_submission *submission, enum tq_applicant applicant,
                    struct tq_admission *admission, struct tq_error *err)
{
    *admission = (struct tq_admission){ .owner = owner,
                                        .limit_ms = submission->limit_ms,
                                        .is_limit_missing = submission->is_limit_missing };
    bool takes_defaults = is_new(applicant);
    if (takes_defaults && submission->is_limit_missing)
        give_default_limit(admission);
    struct tq_request request =
        tq_request_in_queue(*submission->request, takes_defaults ? owner->who.queue : NULL);
    if (!(admission->shape = tq_scope_shape(owner->scope, &request, err)))
        return -1;
    conclude(admission, judge_job(&sched->view, admission));
    return 0;
}

static int route(struct tq_sched *sched, const struct tq_submission *submission,
                 enum tq_applicant applicant, struct tq_admission *admission, struct tq_error *err)
{
    const struct tq_queue_rules *queue = admission->owner->who.queue;
    struct tq_credentials names = admission->owner->who.names;
    enum tq_reason reason = TQ_REASON_NO_ROUTE;
    for (size_t i = 0; i < queue->route_count; i++) {
        struct tq_admission routed;
        names.of[TQ_QUEUE] = queue->routes[i]->service.name;
        struct tq_owner *owner = tq_owner_of(&sched->owners, &names);
        if (!owner)
            return tq_out_of_memory(err);
        if (admit_as(sched, owner, submission, applicant, &routed, err) != 0)
            return -1;
        if (!routed.is_rejected) {
            *admission = routed;
            return 0;
        }
        /* Where every queue gives one reason, that says more. */
        reason = i == 0 || reason == routed.rejection ? routed.rejection : TQ_REASON_NO_ROUTE;
        admission->size_at_fault = routed.size_at_fault;
    }
    conclude(admission, reason);
    return 0;
}

static bool is_one_too_many(const struct tq_party *party)
{
    for (size_t i = 0; party && i < party->counter_count; i++)
        if (party->counters[i]->unfinished >= party->counters[i]->limit->most_submitted)
            return true;
    return false;
}

bool tq_can_be_waived(enum tq_reason reason)
{
    return reason >= TQ_REASON_QUEUE_FORBIDDEN && reason <= TQ_REASON_TOO_MANY_SUBMITTED;
}

/* To the first queue of its route whose nodes can hold it. */
static int route_by_nodes(struct tq_sched *sched, const struct tq_submission *submission,
                          enum tq_applicant applicant, struct tq_admission *admission,
                          struct tq_error *err)
{
    const struct tq_queue_rules *queue = admission->owner->who.queue;
    struct tq_credentials names = admission->owner->who.names;
    for (size_t i = 0; i < queue->route_count && (i == 0 || admission->shape->parts.count == 0);
         i++) {
        names.of[TQ_QUEUE] = queue->routes[i]->service.name;
        struct tq_owner *owner = tq_owner_of(&sched->owners, &names);
        if (!owner)
            return tq_out_of_memory(err);
        if (admit_as(sched, owner, submission, applicant, admission, err) != 0)
            return -1;
    }
    return 0;
}

/* Lets in a job that the rules rejected, unless it could never start. */
__attribute__((noinline)) static int waive(struct tq_sched *sched,
                                           const struct tq_submission *submission,
                                           enum tq_applicant applicant,
                                           struct tq_admission *admission, struct tq_error *err)
{
    enum tq_reason waived = admission->rejection;
    if (is_to_be_routed(&admission->owner->who) &&
        route_by_nodes(sched, submission, applicant, admission, err) != 0)
        return -1;
    struct tq_job job = { .shape = admission->shape,
                          .owner = admission->owner,
                          .hard_limit_ms = admission->limit_ms };
    if (job.shape->parts.count == 0 || !tq_calendar_leaves_time(&sched->view.calendar, &job)) {
        conclude(admission,
                 job.shape->parts.count ? TQ_REASON_ALWAYS_RESERVED : job.shape->rejection);
        return 0;
    }
    if (tq_is_alone_over_limit(&job) &&
        !(admission->owner =
              tq_owner_variant(&sched->owners, job.owner, (struct tq_licence_list){ 0 })))
        return tq_out_of_memory(err);
    if (applicant == TQ_APPLICANT_VOUCHED)
        sched->waived = waived;
    conclude(admission, ACCEPTED);
    return 0;
}

struct tq_objection tq_objection_of(const struct tq_admission *admission, uint32_t task)
{
    enum tq_reason reason = admission->rejection;
    bool is_of_size = reason == TQ_REASON_QUEUE_SIZE || reason == TQ_REASON_QOS_SIZE;
    return (struct tq_objection){ reason, task,
                                  is_of_size ? tq_bounded_names(admission->size_at_fault).property
                                             : NULL };
}

struct tq_objection tq_sched_objection(const struct tq_sched *sched)
{
    return sched->view.objection;
}

enum tq_reason tq_sched_waived(const struct tq_sched *sched)
{
    return sched->waived;
}

static bool is_vouched(const struct tq_rules *rules, enum tq_applicant applicant)
{
    return applicant == TQ_APPLICANT_VOUCHED ||
           (applicant == TQ_APPLICANT_WAITING && rules->vouches_for_accepted);
}

__attribute__((noinline)) static int admit_by_rules(struct tq_sched *sched, struct tq_owner *owner,
                                                    const struct tq_submission *submission,
                                                    enum tq_applicant applicant,
                                                    struct tq_admission *admission,
                                                    struct tq_error *err)
{
    const char *fault = tq_request_fault(submission->request);
    if (fault)
        return tq_bad_input(err, "%s", fault);
    if (admit_as(sched, owner, submission, applicant, admission, err) != 0)
        return -1;
    if (!admission->is_rejected && is_to_be_routed(&owner->who) &&
        route(sched, submission, applicant, admission, err) != 0)
        return -1;
    if (!admission->is_rejected && is_new(applicant) && is_one_too_many(admission->owner->party))
        conclude(admission, TQ_REASON_TOO_MANY_SUBMITTED);
    if (applicant == TQ_APPLICANT_VOUCHED)
        sched->waived = 0;
    if (admission->is_rejected && is_vouched(&sched->view.rules, applicant) &&
        tq_can_be_waived(admission->rejection))
        return waive(sched, submission, applicant, admission, err);
    return 0;
}

static int admit_anywhere(struct tq_sched *sched, const struct tq_submission *submission,
                          struct tq_admission *admission, struct tq_error *err)
{
    struct tq_shape *shape =
        tq_shapes_recall(&sched->shapes, &sched->shape_memo, submission->request, err);
    if (!shape)
        return -1;
    admission->shape = shape;
    admission->limit_ms = submission->limit_ms;
    admission->is_limit_missing = submission->is_limit_missing;
    conclude(admission, shape->parts.count > 0 ? ACCEPTED : shape->rejection);
    return 0;
}

static int admit(struct tq_sched *sched, const struct tq_submission *submission,
                 enum tq_applicant applicant, struct tq_admission *admission, struct tq_error *err)
{
    struct tq_owner *owner = TQ_SELDOM(submission->credentials)
                                 ? tq_owner_of(&sched->owners, submission->credentials)
                                 : sched->owners.anonymous;
    if (!owner)
        return tq_out_of_memory(err);
    admission->owner = owner;
    bool has_rules = sched->view.policy.rules || owner->scope->first_reach != TQ_REACH_ALL;
    if (TQ_SELDOM(has_rules) && applicant != TQ_APPLICANT_RUNNING)
        return admit_by_rules(sched, owner, submission, applicant, admission, err);
    return admit_anywhere(sched, submission, admission, err);
}

int tq_admit(struct tq_sched *sched, uint64_t id, const struct tq_submission *submission,
             enum tq_applicant applicant, struct tq_admission *admission, struct tq_error *err)
{
    int64_t limit_ms = submission->limit_ms;
    if (limit_ms <= 0 || (limit_ms > TQ_LAST_TIME_MS && limit_ms != TQ_UNLIMITED_MS))
        return tq_bad_input(err, "job %" PRIu64 ": its limit is out of range", id);
    struct tq_error fault;
    if (admit(sched, submission, applicant, admission, &fault) == 0)
        return 0;
    if (!tq_view_had_memory(&sched->view, fault.kind == TQ_ERROR_INPUT))
        return tq_out_of_memory(err);
    return tq_bad_input(err, "job %" PRIu64 ": %s", id, fault.cause);
}
