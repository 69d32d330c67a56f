#include <inttypes.h>
#include <string.h>

#include "config/job_running.h"
#include "core/template.h"
#include "live/facts.h"
#include "live/job_field.h"
#include "live/server/mail_message.h"
#include "live/server/terms.h"

static void warn(json_t *reply, json_t *warning)
{
    json_array_append_new(json_object_get(reply, "warnings"), warning);
}

/* After the refusal has been filled. Returns -1. */
static int blame(struct tq_refusal *refusal, const char *key_of_job)
{
    refusal->field = tq_field_at(0, key_of_job);
    return -1;
}

/* The core forgets finished jobs, so it is told how each dependency stands. */
static int find_prospects(struct tq_application *application, const struct tq_server *server,
                          const struct tq_job_row *row, struct tq_refusal *refusal)
{
    struct tq_job_spec *spec = &application->spec;
    if (spec->after_count == 0)
        return 0;
    struct tq_dependency *after =
        tq_arena_copy(&application->arena, spec->after, spec->after_count * sizeof *after);
    if (!(spec->after = after))
        return tq_out_of_memory(&refusal->error);
    for (size_t i = 0; i < spec->after_count; i++) {
        struct tq_job_row other;
        if (after[i].on == row->id && json_object_get(row->record, "submit_ms"))
            return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "a job cannot wait for itself");
        if (tq_job_load(server, after[i].on, &other))
            after[i].prospect =
                tq_prospect_of(after[i].kind, json_object_get(other.record, "start_ms") != NULL,
                               tq_json_get_outcome(other.record, "outcome"));
        else if (application->keeps_dependencies) /* pruned; a broken one would have ended it */
            after[i].prospect = TQ_PROSPECT_MET;
        else
            return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB,
                             "it is to wait for job %" PRIu64 ", which is not known", after[i].on);
        json_decref(other.record);
    }
    return 0;
}

static bool has_memory_defaults(const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        if (rules->queues[i].default_memory_mib || rules->queues[i].memory_mib_per_core)
            return true;
    for (size_t i = 0; i < rules->template_count; i++)
        if (rules->templates[i].defaults.each.of[TQ_MEMORY_MIB])
            return true;
    return false;
}

/* False without memory. */
static bool share_out_memory(struct tq_application *application, const struct tq_site *site)
{
    struct tq_job_spec *spec = &application->spec;
    struct tq_task_spec *tasks =
        tq_arena_copy(&application->arena, spec->tasks, spec->task_count * sizeof *tasks);
    struct tq_resources machine = tq_site_capacity(site);
    for (size_t i = 0; tasks && i < spec->task_count; i++) {
        struct tq_request *request = &tasks[i].request;
        if (tq_request_amount(request, TQ_MEMORY_MIB) > 0)
            continue;
        struct tq_resources *amounts =
            request->total.of[TQ_MILLICORES] ? &request->total : &request->each;
        tq_wide millicores = tq_min(amounts->of[TQ_MILLICORES], machine.of[TQ_MILLICORES]);
        amounts->of[TQ_MEMORY_MIB] =
            (int64_t)(millicores * machine.of[TQ_MEMORY_MIB] / machine.of[TQ_MILLICORES]);
    }
    spec->tasks = tasks;
    return tasks != NULL;
}

static bool round_up(struct tq_resources *amounts, enum tq_resource resource)
{
    int64_t missing = (TQ_MILLI - amounts->of[resource] % TQ_MILLI) % TQ_MILLI;
    amounts->of[resource] += missing;
    return missing;
}

/* Else the core would put more on a node than Slurm starts there. False without memory. */
static bool ask_for_whole_units(struct tq_application *application, json_t *reply)
{
    struct tq_job_spec *spec = &application->spec;
    struct tq_task_spec *tasks =
        tq_arena_copy(&application->arena, spec->tasks, spec->task_count * sizeof *tasks);
    bool is_raised = false;
    for (size_t i = 0; tasks && i < 2 * spec->task_count; i++) {
        struct tq_request *request = &tasks[i / 2].request;
        is_raised |= round_up(i % 2 ? &request->total : &request->each, TQ_MILLICORES);
        is_raised |= round_up(i % 2 ? &request->total : &request->each, TQ_MILLIGPUS);
    }
    if (is_raised)
        warn(reply,
             json_string("Slurm gives out whole cores and GPUs, so fractions are rounded up"));
    spec->tasks = tasks;
    return tasks != NULL;
}

static void warn_of_labels(const struct tq_credentials *credentials, const struct tq_rules *rules,
                           json_t *reply)
{
    const char *queue = credentials->of[TQ_QUEUE], *account = credentials->of[TQ_ACCOUNT];
    if (queue && rules->queue_count == 0)
        warn(reply, json_sprintf("this server has no queues, so \"%s\" is only a label", queue));
    if (account && rules->account_count == 0)
        warn(reply,
             json_sprintf("this server has no accounts, so \"%s\" is only a label", account));
}

static int check_mail(const struct tq_server *server, const struct tq_live_job *job, json_t *reply,
                      struct tq_refusal *refusal)
{
    /* qsub asks for mail on an abort by default, and some clients take a warning for the id. */
    if (!tq_server_settings(server)->mail_command) {
        if (job->mail_on & ~(unsigned)TQ_MAIL_ON_ABORT)
            warn(reply, json_string("no mail will be sent, since the site has no mail command"));
        return 0;
    }
    json_t *addresses = json_array();
    bool is_sound = !job->mail_to || tq_add_mail_addresses(addresses, job->mail_to);
    json_decref(addresses);
    return is_sound ? 0
                    : tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                                "mail cannot go to \"%.200s\": give up to 20 plain addresses, with "
                                "commas between them",
                                job->mail_to);
}

int tq_application_make(struct tq_application *application, struct tq_server *server,
                        const struct tq_job_row *row, json_t *submission, json_t *reply,
                        struct tq_refusal *refusal)
{
    const struct tq_deployment *deployment = tq_engine_deployment(server->engine);
    const struct tq_live_job *job = application->job =
        tq_live_job_examine(submission, &refusal->field, &refusal->error);
    if (!job)
        return -1;
    json_object_set_new(reply, "warnings", json_array());
    const char *owner = tq_json_get_text(row->record, "user", ""),
               *named = job->credentials.of[TQ_USER];
    if (named && strcmp(named, owner) != 0)
        warn(reply, json_sprintf("the job runs as %s, and not as its user \"%s\"", owner, named));
    if (check_mail(server, job, reply, refusal) != 0)
        return blame(refusal, "mail_to");
    application->spec = job->structure.spec;
    application->credentials = job->credentials;
    application->credentials.of[TQ_USER] = tq_arena_copy(&application->arena, owner, strlen(owner));
    application->submission = (struct tq_submission){ .spec = &application->spec,
                                                      .credentials = &application->credentials,
                                                      .priority = job->priority,
                                                      .wants_finish = true };
    if (!application->credentials.of[TQ_USER])
        return tq_out_of_memory(&refusal->error);
    if (tq_json_get_flag(deployment->description, "is_discovered")) {
        warn_of_labels(&job->credentials, deployment->policy.rules, reply);
        if (!has_memory_defaults(deployment->policy.rules) &&
            !share_out_memory(application, deployment->site))
            return tq_out_of_memory(&refusal->error);
    }
    if (deployment->config->server.executor == TQ_EXECUTOR_SLURM &&
        !ask_for_whole_units(application, reply))
        return tq_out_of_memory(&refusal->error);
    return find_prospects(application, server, row, refusal) == 0 ? 0 : blame(refusal, "after");
}

void tq_application_free(struct tq_application *application)
{
    tq_live_job_destroy(application->job);
    tq_arena_free(&application->arena);
}

/* The queue of that name, or one that it may route to, whose cap the priority passes; or NULL. */
static const struct tq_queue_rules *queue_exceeded(const struct tq_rules *rules, const char *name,
                                                   int32_t priority)
{
    for (size_t i = 0; i < rules->queue_count; i++) {
        const struct tq_queue_rules *queue = &rules->queues[i];
        if (name ? strcmp(name, queue->service.name) != 0 : !queue->service.is_default)
            continue;
        for (size_t r = 0; r <= queue->route_count; r++) {
            const struct tq_queue_rules *way = r == 0 ? queue : queue->routes[r - 1];
            if (way->has_priority_cap && priority > way->priority_cap)
                return way;
        }
    }
    return NULL;
}

int tq_check_priority(const struct tq_server *server, const struct tq_caller *caller,
                      const struct tq_application *application, struct tq_refusal *refusal)
{
    const struct tq_rules *rules = tq_engine_deployment(server->engine)->policy.rules;
    const struct tq_job_spec *spec = &application->spec;
    int32_t priority = application->submission.priority;
    if (caller->is_operator || priority == 0)
        return 0;
    const struct tq_template *template = tq_template_find(rules, spec->template_name);
    const char *name = application->credentials.of[TQ_QUEUE];
    if (!name && template)
        name = template->defaults.queue;
    for (size_t i = 0; i < spec->task_count; i++) {
        const struct tq_queue_rules *queue =
            queue_exceeded(rules, spec->tasks[i].queue ? spec->tasks[i].queue : name, priority);
        if (!queue)
            continue;
        (void)tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                        "priority %d is over the max_priority %d of queue \"%s\", which only "
                        "an operator may pass",
                        priority, queue->priority_cap, queue->service.name);
        return blame(refusal, "priority");
    }
    return 0;
}

int tq_check_kill_delay(const struct tq_server *server, const struct tq_caller *caller,
                        int64_t delay_ms, struct tq_refusal *refusal)
{
    const struct tq_server_settings *settings = tq_server_settings(server);
    int64_t most_ms = tq_max(settings->most_kill_delay_ms, settings->kill_delay_ms);
    if (caller->is_operator || delay_ms <= most_ms)
        return 0;
    return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                     "only an operator may put off a kill by more than %g s "
                     "(server.max_kill_delay)",
                     (double)most_ms / TQ_SECOND_MS);
}

int tq_check_kill_delays(const struct tq_server *server, const struct tq_caller *caller,
                         const struct tq_live_job *job, struct tq_refusal *refusal)
{
    for (size_t i = 0; i < job->structure.spec.task_count; i++) {
        const struct tq_running *running = job->structure.work[i].running;
        if (running && tq_check_kill_delay(server, caller, running->kill_delay_ms, refusal) != 0) {
            refusal->field =
                tq_field_of_task(json_object_get(job->submission, "job"), i + 1, "kill_delay");
            return -1;
        }
    }
    return 0;
}

struct tq_offer tq_application_offer(const struct tq_application *application,
                                     const struct tq_server *server, const struct tq_event *event)
{
    return (struct tq_offer){ event, json_object_get(application->job->submission, "job"),
                              tq_engine_deployment(server->engine),
                              tq_engine_core(server->engine) };
}

void tq_application_rehearse(const struct tq_application *application, struct tq_server *server,
                             const struct tq_event *event, json_t *reply)
{
    tq_json_put_number(reply, "now_ms", tq_server_now_ms(server));
    tq_json_copy_key(reply, application->job->submission, "job");
    json_object_set_new(reply, "event", tq_event_to_json(event));
}
