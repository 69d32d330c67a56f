/* What a template gives to a job that does not state it. */
#include "core/vetting_parts.h"

static void give_name(const char **name, const char *fallback)
{
    if (fallback && !tq_is_named(*name))
        *name = fallback;
}

static void give_number(int64_t *number, int64_t fallback)
{
    if (*number == 0)
        *number = fallback;
}

static void give_count(int32_t *count, unsigned *states, unsigned bit, int32_t fallback)
{
    if (fallback == 0 || *count != 0 || (*states & bit))
        return;
    *count = fallback;
    *states |= bit;
}

static void give_flag(bool *flag, unsigned states, unsigned bit, bool fallback)
{
    *flag |= fallback && !(states & bit);
}

/* The job's own limit stands for a missing one. */
static void give_limit(struct tq_case *job, struct tq_task_spec *task)
{
    const struct tq_allowed_span *span = &job->template->constraints.spans[TQ_BOUNDED_LIMIT_MS];
    int64_t limit_ms = job->template->defaults.limit_ms;
    give_number(&limit_ms, span->has_most ? span->most : 0);
    if (!task->is_limit_missing || job->draft->spec.limit_ms || limit_ms == 0)
        return;
    task->limit_ms = limit_ms;
    task->is_limit_missing = false;
}

static void give_resources(struct tq_request *request, const struct tq_resources *each)
{
    if (each->of[TQ_MILLICORES] && request->has_default_cores) {
        request->each.of[TQ_MILLICORES] = 0;
        request->has_default_cores = false;
    }
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (!request->total.of[r])
            give_number(&request->each.of[r], each->of[r]);
}

static void give_task_defaults(struct tq_task_spec *task, const struct tq_template_defaults *given)
{
    give_resources(&task->request, &given->each);
    give_name(&task->request.features, given->features);
    give_name(&task->request.prefer, given->prefer);
    give_flag(&task->request.exclusive, task->states, TQ_STATES_EXCLUSIVE, given->is_exclusive);
    give_count(&task->retries, &task->states, TQ_STATES_RETRIES, given->retries);
    if (task->retries) {
        give_number(&task->retry_memory_millifactor, given->retry_memory_millifactor);
        give_number(&task->retry_time_millifactor, given->retry_time_millifactor);
    }
    if (tq_task_instance_count(task) > 1)
        give_number(&task->most_running, given->most_running);
}

void tq_give_defaults(struct tq_case *job)
{
    const struct tq_template_defaults *given = &job->template->defaults;
    struct tq_draft *draft = job->draft;
    struct tq_job_spec *spec = &draft->spec;
    give_name(&draft->credentials.of[TQ_QUEUE], given->queue);
    give_name(&draft->credentials.of[TQ_QOS], given->qos);
    give_name(&spec->location, given->location);
    give_count(&draft->priority, &spec->states, TQ_STATES_PRIORITY, given->priority);
    give_flag(&spec->is_not_preemptible, spec->states, TQ_STATES_PREEMPTIBLE,
              given->is_not_preemptible);
    for (struct tq_task_spec *task = draft->tasks; task < draft->tasks + spec->task_count; task++) {
        give_limit(job, task);
        if (task->role == TQ_TASK_ORDINARY)
            give_task_defaults(task, given);
    }
}

/* `usual` is what the site would give. */
static void give_allowed_name(const char **name, const char *usual, const struct tq_name_list *list)
{
    if (!tq_list_allows(list, usual))
        give_name(name, list->names[0]);
}

static int32_t nearest_to_zero(const struct tq_allowed_span *span)
{
    if (span->has_least && span->least > 0)
        return (int32_t)span->least;
    return span->has_most && span->most < 0 ? (int32_t)span->most : 0;
}

/* A default size never keeps the job from running, so it is no less than `needed`. */
static void give_size(int64_t *most, int64_t fallback, const struct tq_allowed_span *span,
                      int64_t needed)
{
    give_number(&fallback, span->has_most ? span->most : 0);
    if (fallback)
        give_number(most, tq_max(fallback, needed));
}

/* Only once the tasks are final. One instance is its own size. */
static void give_sizes(struct tq_case *job)
{
    const struct tq_template *template = job->template;
    const struct tq_allowed_span *spans = template->constraints.spans;
    struct tq_job_spec *spec = &job->draft->spec;
    int64_t millicores = spec->least_millicores;
    int64_t nodes = spec->least_nodes;
    int64_t instances = 0;
    if (spec->task_count == 1 && tq_task_instance_count(spec->tasks) == 1)
        return;
    for (size_t i = 0; i < spec->task_count; i++) {
        if (spec->tasks[i].role != TQ_TASK_ORDINARY)
            continue;
        struct tq_bulk bulk = tq_case_bulk(job, &spec->tasks[i]);
        millicores = tq_max(millicores, bulk.asked.of[TQ_MILLICORES]);
        nodes = tq_max(nodes, bulk.nodes);
        instances += tq_task_instance_count(&spec->tasks[i]);
    }
    if (instances == 1)
        return;
    give_size(&spec->most_millicores, template->defaults.most_millicores,
              &spans[TQ_BOUNDED_MILLICORES], tq_min(millicores, TQ_MAX_AMOUNT));
    give_size(&spec->most_nodes, template->defaults.most_nodes, &spans[TQ_BOUNDED_NODES],
              tq_min(nodes, TQ_MAX_NODES));
}

void tq_give_allowed_values(struct tq_case *job)
{
    const struct tq_template_constraints *allowed = &job->template->constraints;
    struct tq_draft *draft = job->draft;
    struct tq_job_spec *spec = &draft->spec;
    struct tq_credentials usual = tq_case_identity(job, NULL).names;
    give_allowed_name(&draft->credentials.of[TQ_QUEUE], usual.of[TQ_QUEUE], &allowed->queues);
    give_allowed_name(&draft->credentials.of[TQ_QOS], usual.of[TQ_QOS], &allowed->qos);
    if (allowed->locations.count == 1)
        give_name(&spec->location, allowed->locations.names[0]);
    give_count(&draft->priority, &spec->states, TQ_STATES_PRIORITY,
               nearest_to_zero(&allowed->spans[TQ_BOUNDED_PRIORITY]));
    give_flag(&spec->is_not_preemptible, spec->states, TQ_STATES_PREEMPTIBLE,
              allowed->preemptible == TQ_MUST_NOT_BE);
    for (struct tq_task_spec *task = draft->tasks; task < draft->tasks + spec->task_count; task++) {
        give_limit(job, task);
        if (task->role != TQ_TASK_ORDINARY)
            continue;
        give_flag(&task->request.exclusive, task->states, TQ_STATES_EXCLUSIVE,
                  allowed->exclusive == TQ_MUST_BE);
        give_count(&task->retries, &task->states, TQ_STATES_RETRIES,
                   nearest_to_zero(&allowed->spans[TQ_BOUNDED_RETRIES]));
    }
    give_sizes(job);
}
