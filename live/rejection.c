#include "live/rejection.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "config/keys.h"
#include "core/base/units.h"
#include "live/job_field.h"
#include "live/node_terms.h"
#include "live/rejection_field.h"

#define TEXT_SIZE 512

static void put_bound(FILE *out, const char *key, int64_t bound,
                      size_t (*format)(char *text, int64_t amount))
{
    char text[TQ_NUMBER_TEXT_SIZE];
    format(text, tq_max(bound, 0));
    if (bound != 0)
        fprintf(out, ", %s %s", key, text);
}

static void put_bounds(FILE *out, const char *noun, const struct tq_service *service, bool of_time)
{
    const struct tq_job_bounds *bounds = &service->bounds;
    fprintf(out, " (%s \"%.64s\"", noun, service->name);
    if (of_time) {
        put_bound(out, "min_time", bounds->least_limit_ms, tq_format_in_unit);
        put_bound(out, "max_time", bounds->most_limit_ms, tq_format_in_unit);
    } else {
        put_bound(out, "min_nodes", bounds->least_nodes, tq_format_integer);
        put_bound(out, "max_nodes", bounds->most_nodes, tq_format_integer);
        put_bound(out, "min_cores", bounds->least_millicores, tq_format_milli);
        put_bound(out, "max_cores", bounds->most_millicores, tq_format_milli);
        put_bound(out, "min_memory", bounds->least_memory_mib, tq_format_size);
        put_bound(out, "max_memory", bounds->most_memory_mib, tq_format_size);
        put_bound(out, "min_gpus", bounds->least_milligpus, tq_format_milli);
        put_bound(out, "max_gpus", bounds->most_milligpus, tq_format_milli);
    }
    fputc(')', out);
}

static void put_unknown_licence(FILE *out, const struct tq_task_spec *task,
                                const struct tq_rules *rules)
{
    for (size_t i = 0; i < task->licence_count; i++) {
        size_t at = 0;
        while (at < rules->licence_count &&
               strcmp(rules->licences[at].name, task->licences[i].name) != 0)
            at++;
        if (at == rules->licence_count) {
            fprintf(out, " (\"%.64s\")", task->licences[i].name);
            return;
        }
    }
}

static void put_particulars(FILE *out, const struct tq_decision *rejection,
                            const struct tq_task_spec *task, const struct tq_rules *rules)
{
    enum tq_reason reason = rejection->reason;
    const char *const *names = rejection->credentials->of;
    if (reason == TQ_REASON_QUEUE_TIME || reason == TQ_REASON_QUEUE_SIZE)
        for (size_t i = 0; i < rules->queue_count; i++)
            if (strcmp(rules->queues[i].service.name, names[TQ_QUEUE]) == 0)
                put_bounds(out, "queue", &rules->queues[i].service, reason == TQ_REASON_QUEUE_TIME);
    if (reason == TQ_REASON_QOS_TIME || reason == TQ_REASON_QOS_SIZE)
        for (size_t i = 0; i < rules->qos_count; i++)
            if (strcmp(rules->qos[i].name, names[TQ_QOS]) == 0)
                put_bounds(out, "QOS", &rules->qos[i], reason == TQ_REASON_QOS_TIME);
    if (reason == TQ_REASON_NO_SUCH_LICENCE)
        put_unknown_licence(out, task, rules);
    if (reason == TQ_REASON_NO_SUCH_FEATURES && task->request.features)
        fprintf(out, " (%.200s)", task->request.features);
}

static void put_cause(FILE *out, const struct tq_decision *rejection,
                      const struct tq_job_spec *spec, const struct tq_rules *rules)
{
    uint32_t number = rejection->task_at_fault;
    const struct tq_task_spec *task = &spec->tasks[number ? number - 1 : 0];
    if (number && task->name)
        fprintf(out, "task \"%.64s\": ", task->name);
    else if (number)
        fprintf(out, "task %" PRIu32 ": ", number);
    fputs(tq_reason_text(rejection->reason), out);
    put_particulars(out, rejection, task, rules);
}

static bool lacks_location(const struct tq_site *site, const char *name)
{
    struct tq_locations locations;
    return name && tq_site_locations(site, &locations) &&
           tq_location_number(&locations, name) == locations.count;
}

static int put_in_words(const struct tq_decision *rejection, const struct tq_job_spec *spec,
                        const struct tq_deployment *deployment, struct tq_refusal *refusal)
{
    const char *queue = rejection->credentials->of[TQ_QUEUE];
    if (rejection->reason == TQ_REASON_NO_SUCH_QUEUE && *queue)
        return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_QUEUE, "the site has no queue \"%.200s\"",
                         queue);
    char cause[TEXT_SIZE] = "";
    FILE *out = fmemopen(cause, sizeof cause - 1, "w");
    if (!out)
        return tq_out_of_memory(&refusal->error);
    put_cause(out, rejection, spec, deployment->policy.rules);
    if (rejection->reason == TQ_REASON_NO_LOCATION &&
        lacks_location(deployment->site, spec->location))
        fprintf(out, " (the site has no location \"%.64s\")", spec->location);
    fclose(out);
    return tq_refuse(refusal,
                     rejection->reason == TQ_REASON_TOO_MANY_SUBMITTED ? TQ_REFUSED_TOO_MANY
                                                                       : TQ_REFUSED_REJECTED,
                     "the job is rejected: %s", rejection->message ? rejection->message : cause);
}

int tq_refuse_if_rejected(const struct tq_offer *offer, const struct tq_decisions *decisions,
                          struct tq_refusal *refusal)
{
    for (size_t i = 0; i < decisions->count; i++) {
        const struct tq_decision *decision = &decisions->items[i];
        if (decision->kind != TQ_DECISION_REJECT || decision->job != offer->event->job)
            continue;
        struct tq_objection objection = tq_sched_objection(offer->core);
        (void)put_in_words(decision, offer->event->submission.spec, offer->deployment, refusal);
        refusal->field = tq_field_of_objection(&objection, offer->job, offer->deployment->site);
        return -1;
    }
    return 0;
}

int tq_refuse_failed_step(const struct tq_offer *offer, struct tq_refusal *refusal)
{
    if (refusal->error.kind != TQ_ERROR_INPUT)
        return -1;
    bool is_modification = offer->event->kind == TQ_EVENT_MODIFY;
    refusal->kind = is_modification ? TQ_REFUSED_REJECTED : TQ_REFUSED_BAD_REQUEST;
    size_t task =
        tq_task_with_unknown_nodes(offer->event->submission.spec, offer->deployment->config);
    if (task) {
        const char *key = tq_value_of_task(offer->job, task, "on_nodes") ? "on_nodes" : "features";
        refusal->field = tq_field_of_task(offer->job, task, key);
    } else if (is_modification && offer->core) {
        struct tq_objection objection = tq_sched_objection(offer->core);
        if (objection.reason == TQ_REASON_NO_SUCH_QUEUE)
            refusal->kind = TQ_REFUSED_UNKNOWN_QUEUE;
        refusal->field = tq_field_of_objection(&objection, offer->job, offer->deployment->site);
    }
    return -1;
}
