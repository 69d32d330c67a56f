#include "core/vetting.h"

#include <stdio.h>
#include <string.h>

#include "core/vetting_parts.h"

#define ACCEPTED TQ_REASON_COUNT
#define LONGEST_NAME_SHOWN 40

int tq_clipped_length(const char *name)
{
    int length = 0;
    while (name[length] && length < LONGEST_NAME_SHOWN)
        length++;
    while (length > 0 && (name[length] & 0xC0) == 0x80)
        length--;
    return length;
}

struct tq_identity tq_case_identity(struct tq_case *job, const struct tq_task_spec *task)
{
    struct tq_credentials given = job->draft->credentials;
    if (task && tq_is_named(task->queue))
        given.of[TQ_QUEUE] = task->queue;
    return tq_directory_identify(job->directory, &given);
}

struct tq_bulk tq_case_bulk(struct tq_case *job, const struct tq_task_spec *task)
{
    struct tq_request request =
        tq_request_in_queue(tq_instance_request(task), tq_case_identity(job, task).queue);
    struct tq_bulk bulk = { .nodes = tq_nodes_needed(job->outlook, &request) };
    for (enum tq_resource r = 0; r < TQ_RESOURCE_COUNT; r++)
        bulk.asked.of[r] = tq_request_amount(&request, r);
    job->lacks_memory |= bulk.nodes < 0;
    return bulk;
}

static int ask_filter(struct tq_case *job, const struct tq_filter *filter, struct tq_error *err)
{
    if (!filter || !filter->submit)
        return 0;
    struct tq_ruling ruling = { 0 };
    if (filter->submit(filter->self, job->draft, job->outlook, &ruling, err) != 0)
        return -1;
    if (ruling.kind != TQ_RULING_YES) {
        job->vetting->rejection = TQ_REASON_FILTER;
        memcpy(job->vetting->message, ruling.message, TQ_MESSAGE_SIZE);
        return 0;
    }
    struct tq_error fault;
    if (tq_job_spec_check(&job->draft->spec, &fault) == 0)
        return 0;
    return fault.kind == TQ_ERROR_INPUT
               ? tq_bad_input(err, "a filter left the job malformed: %s", fault.cause)
               : tq_out_of_memory(err);
}

/* Leaves `template` NULL if the job has none, or is rejected. */
static void choose_template(struct tq_case *job)
{
    const struct tq_rules *rules = job->directory->rules;
    struct tq_vetting *vetting = job->vetting;
    const char *name = job->draft->spec.template_name;
    const struct tq_template *template = tq_template_find(rules, tq_is_named(name) ? name : NULL);
    if (!template) {
        if (rules->template_count == 0 || !tq_is_named(name))
            return;
        vetting->rejection = TQ_REASON_NO_SUCH_TEMPLATE;
        snprintf(vetting->message, TQ_MESSAGE_SIZE, "the site has no template \"%.*s\"",
                 TQ_CLIPPED(name));
        return;
    }
    struct tq_identity who = tq_case_identity(job, NULL);
    if (tq_audience_is_empty(&template->allowed) || tq_audience_has(&template->allowed, &who)) {
        job->template = template;
        return;
    }
    vetting->rejection = TQ_REASON_TEMPLATE_FORBIDDEN;
    snprintf(vetting->message, TQ_MESSAGE_SIZE, "user \"%.*s\" may not use template \"%.*s\"",
             TQ_CLIPPED(who.names.of[TQ_USER]), TQ_CLIPPED(template->name));
}

int tq_vet(const struct tq_directory *directory, const struct tq_outlook *outlook,
           struct tq_draft *draft, struct tq_vetting *vetting, struct tq_error *err)
{
    struct tq_case job = { directory, outlook, NULL, draft, vetting, false };
    draft->directory = directory;
    vetting->rejection = ACCEPTED;
    vetting->message[0] = '\0';
    vetting->task = 0;
    vetting->key = NULL;
    if (ask_filter(&job, directory->rules->filter, err) != 0)
        return -1;
    if (vetting->rejection == ACCEPTED)
        choose_template(&job);
    if (!job.template)
        return 0;
    draft->spec.template_name = job.template->name;
    tq_give_defaults(&job);
    if (ask_filter(&job, job.template->filter, err) != 0)
        return -1;
    draft->spec.template_name = job.template->name;
    if (vetting->rejection != ACCEPTED)
        return 0;
    tq_give_allowed_values(&job);
    return tq_apply_constraints(&job) && !job.lacks_memory ? 0 : tq_out_of_memory(err);
}
