/* What a job of Slurm's asks for, on its way to the core. */
#include <stdlib.h>

#include "live/server/guest.h"
#include "live/server/holds.h"
#include "live/server/people.h"
#include "live/server/submit.h"
#include "live/server/turn.h"

/* For one listing, so that a large array does not keep clients waiting. */
#define MOST_READINGS 500

static int64_t print_of(const struct tq_slurm_listed_job *job)
{
    const struct tq_slurm_request *asks = &job->request;
    const char *const texts[] = {
        job->name,
        job->account,
        job->qos,
        job->partition,
        job->required_nodes,
        job->reservation,
        asks->totals,
        asks->features,
        asks->preferred,
        asks->licences,
        asks->sharing,
        asks->generic.of_job,
        asks->generic.of_node,
        asks->generic.of_task,
        asks->generic.of_socket,
    };
    const int64_t numbers[] = {
        job->limit_ms,
        job->restarts ? 0 : job->eligible_ms,
        asks->nodes,
        asks->most_nodes,
        asks->cpus,
        asks->tasks,
        asks->cpus_per_task,
        asks->tasks_per_node,
        asks->least_node_cpus,
        asks->memory_mib,
        asks->disk_mib,
        asks->nice,
        asks->is_requeueable,
        asks->is_contiguous,
    };
    uint64_t hash = tq_hash_bytes(0, numbers, sizeof numbers);
    for (size_t i = 0; i < TQ_COUNT_OF(texts); i++)
        hash = tq_hash_text(hash, texts[i]);
    return (int64_t)(hash >> 11);
}

static bool is_limited(const struct tq_slurm_listed_job *job)
{
    return job->limit_ms > 0 && job->limit_ms != TQ_UNLIMITED_MS;
}

/* Slurm gives every job a partition, a QOS and a limit, whether or not its owner named them. Where
 * those mean nothing to the site, its defaults apply. */
static void fit_to_site(const struct tq_guest *guest, json_t *terms)
{
    const struct tq_rules *rules = tq_engine_deployment(guest->server->engine)->policy.rules;
    const struct tq_slurm_listed_job *job = guest->job;
    bool has_queue = rules->queue_count == 0, has_qos = rules->qos_count == 0;
    for (size_t i = 0; i < rules->queue_count; i++)
        has_queue |= !strcmp(rules->queues[i].service.name, tq_json_get_text(terms, "queue", ""));
    for (size_t i = 0; i < rules->qos_count; i++)
        has_qos |= !strcmp(rules->qos[i].name, job->qos);
    if (!has_queue)
        json_object_del(terms, "queue");
    if (!has_qos)
        json_object_del(terms, "qos");
    if (!is_limited(job))
        json_object_del(terms, "limit");
    if (job->restarts) /* that is only Slurm's pause after requeueing it */
        json_object_del(terms, "hold_until");
    if (!json_object_get(terms, "on_nodes") && tq_sight_is_confined(guest->review->sight, job))
        tq_json_put_text(terms, "on_nodes", job->surroundings.partition_nodes);
    json_object_del(terms, "user");
}

static json_t *waiting_terms(const struct tq_guest *guest, struct tq_error *err)
{
    if (*guest->job->reservation) {
        (void)tq_bad_input(err, "twinq has no way to ask for a reservation of Slurm's");
        return NULL;
    }
    json_t *terms = tq_slurm_job_terms(guest->job, err);
    if (terms)
        fit_to_site(guest, terms);
    return terms;
}

static int submit(struct tq_guest *guest, json_t *terms, struct tq_refusal *refusal)
{
    struct tq_server *server = guest->server;
    const struct tq_slurm_listed_job *job = guest->job;
    json_t *submission = json_pack("{s:o, s:s}", "job", json_copy(terms), "directory", "/");
    json_t *reply = json_object();
    json_object_set_new(json_object_get(submission, "job"), "command",
                        json_sprintf("# as Slurm has it for job %s", job->id));
    if (*job->directory == '/' && strlen(job->directory) < PATH_MAX)
        tq_json_put_text(submission, "directory", job->directory);
    struct tq_caller owner = tq_caller_of(server, job->uid, job->gid);
    char user[LOGIN_NAME_MAX];
    snprintf(user, sizeof user, "%s", owner.user);
    owner.user = user;
    struct tq_job_origin origin = { job->id,
                                    tq_max(tq_server_now_ms(server) - tq_max(job->submit_ms, 0), 0),
                                    job->stage != TQ_SLURM_WAITING };
    int status = tq_submit_job(server, &owner, submission, origin, reply, refusal);
    if (status == 0) {
        tq_guest_note(guest, "job", json_incref(json_object_get(reply, "id")));
        tq_guest_note(guest, "count", NULL);
    }
    json_decref(submission);
    json_decref(reply);
    return status;
}

/* Takes over `changes`. Only Slurm's operators can change what has begun. */
static int modify(struct tq_guest *guest, json_t *changes, struct tq_refusal *refusal)
{
    struct tq_caller caller = tq_caller_of(guest->server, guest->job->uid, guest->job->gid);
    caller.is_operator |= guest->job->stage != TQ_SLURM_WAITING;
    caller.user = guest->job->user;
    json_t *request =
        json_pack("{s:I, s:o}", "id", (json_int_t)tq_guest_id(guest), "changes", changes);
    json_t *reply = json_object();
    int status = !request ? tq_out_of_memory(&refusal->error)
                 : json_object_size(changes)
                     ? tq_modify_job(guest->server, &caller, request, reply, refusal)
                     : 0;
    json_decref(request);
    json_decref(reply);
    tq_guest_forget_standing(guest);
    return status;
}

/* Slurm counts whole minutes. 0 is no limit. */
static int64_t minutes_here(const struct tq_guest *guest)
{
    return tq_divide_up(tq_json_get_number(tq_guest_standing(guest), "limit_ms", 0), TQ_MINUTE_MS);
}

static int64_t minutes_there(const struct tq_guest *guest)
{
    return is_limited(guest->job) ? tq_divide_up(guest->job->limit_ms, TQ_MINUTE_MS) : 0;
}

/* What has been changed here stands until it is changed in Slurm. The keys of the size go together,
 * since it can be spelt in several ways. */
static json_t *changes_to(const struct tq_guest *guest, json_t *terms)
{
    static const char *const lone[] = { "name",    "priority", "limit", "hold_until",
                                        "account", "queue",    "qos" };
    json_t *submission = tq_stored_submission(guest->server, tq_guest_id(guest)), *value;
    json_t *former = json_copy(json_object_get(guest->link, "terms")), *size = json_copy(terms);
    json_t *changes = json_object(), *stored = json_object_get(submission, "job");
    json_object_del(stored, "command");
    json_object_del(stored, "hold");
    for (size_t i = 0; i < TQ_COUNT_OF(lone); i++) {
        value = json_object_get(terms, lone[i]);
        if (value ? !json_equal(value, json_object_get(former, lone[i]))
                  : json_object_get(former, lone[i]) != NULL)
            json_object_set(changes, lone[i], value ? value : json_null());
        json_object_del(former, lone[i]);
        json_object_del(size, lone[i]);
        json_object_del(stored, lone[i]);
    }
    if (minutes_here(guest) == minutes_there(guest))
        json_object_del(changes, "limit");
    bool keeps_size = tq_json_get_flag(guest->link, "is_respelt") || json_equal(former, size);
    const char *key;
    json_object_foreach(keeps_size ? NULL : stored, key, value)
    {
        json_object_set_new(changes, key, json_null());
    }
    json_object_update(changes, keeps_size ? NULL : size);
    json_decref(submission);
    json_decref(former);
    json_decref(size);
    return changes;
}

/* Takes over `terms`, which are NULL if `refusal` says why there are none. */
static int offer(struct tq_guest *guest, json_t *terms, struct tq_refusal *refusal)
{
    int status = !terms                ? -1
                 : !tq_guest_id(guest) ? submit(guest, terms, refusal)
                                       : modify(guest, changes_to(guest, terms), refusal);
    if (status == 0) {
        tq_guest_note(guest, "terms", json_incref(terms));
        tq_guest_note(guest, "is_respelt", NULL);
    }
    json_decref(terms);
    return status;
}

static bool may_have_changed(const struct tq_guest *guest)
{
    const struct tq_adoption *adoption = guest->review->adoption;
    const json_t *link = guest->link;
    return print_of(guest->job) != tq_json_get_number(link, "print", -1) ||
           strcmp(guest->mark.text, TQ_MARK_CHANGED) == 0 ||
           (json_object_get(link, "refusal") &&
            (adoption->is_site_new || guest->mark.count != tq_json_get_number(link, "count", -1) ||
             (adoption->has_job_finished && tq_json_get_flag(link, "is_crowded_out"))));
}

bool tq_guest_follow_terms(struct tq_guest *guest)
{
    struct tq_review *review = guest->review;
    const struct tq_slurm_listed_job *job = guest->job;
    if (!may_have_changed(guest))
        return true;
    if (!review->sight->has_details || ++review->readings > MOST_READINGS) {
        tq_guest_note(guest, "print", NULL);
        review->sight->wants_details = true;
        return false;
    }
    struct tq_refusal refusal = { 0 };
    bool is_refused = offer(guest, waiting_terms(guest, &refusal.error), &refusal) != 0;
    if (is_refused &&
        strcmp(refusal.error.cause, tq_json_get_text(guest->link, "refusal", "")) != 0)
        tq_server_notice(guest->server, "job %s of Slurm is refused: %s", job->id,
                         refusal.error.cause);
    bool may_pass = refusal.kind == TQ_REFUSED_TOO_MANY || refusal.kind == TQ_REFUSED_UNAVAILABLE;
    tq_guest_note_text(guest, "refusal", is_refused ? refusal.error.cause : NULL);
    tq_guest_note(guest, "is_crowded_out", is_refused && may_pass ? json_true() : NULL);
    tq_guest_note(guest, "print", json_integer(print_of(job)));
    tq_guest_note(guest, "throttle", json_integer(job->details.array_throttle));
    if (!tq_guest_id(guest))
        tq_guest_note(guest, "count", json_integer(guest->mark.count));
    tq_link_note_unpin(guest->link, job);
    guest->is_link_changed = true;
    return true;
}

void tq_guest_follow_limit(struct tq_guest *guest)
{
    json_t *terms = json_object_get(guest->link, "terms");
    int64_t here = minutes_here(guest), there = minutes_there(guest), minute_s = 60;
    struct tq_refusal refusal = { 0 };
    if (!terms || json_object_get(guest->link, "refusal"))
        return;
    if (tq_json_get_number(terms, "limit", 0) != there * minute_s) {
        json_t *limit = there ? json_integer(there * minute_s) : json_string("unlimited");
        if (here != there && modify(guest, json_pack("{s:O}", "limit", limit), &refusal) != 0)
            tq_server_notice(guest->server, "job %s of Slurm keeps its limit: %s", guest->job->id,
                             refusal.error.cause);
        json_decref(limit);
        json_object_del(terms, "limit");
        tq_json_put_number(terms, "limit", there ? there * minute_s : TQ_NO_TIME);
        guest->is_link_changed = true;
    } else if (here != there && (there || tq_guest_is_under_way(guest))) {
        char word[64] = "TimeLimit=UNLIMITED";
        if (here)
            snprintf(word, sizeof word, "TimeLimit=%lld", (long long)here);
        tq_sight_update(guest->review->sight, guest->job, word, false);
    }
}

static void tell_core(struct tq_guest *guest, const struct tq_node_set *hosts)
{
    struct tq_error err;
    struct tq_event release = { .kind = TQ_EVENT_RELEASE, .job = tq_guest_id(guest) };
    struct tq_event found = { .kind = TQ_EVENT_FOUND_RUNNING,
                              .job = release.job,
                              .submission.hosts = hosts };
    tq_set_holds(guest->server, release.job, "", NULL);
    tq_guest_note(guest, "gate", NULL);
    if (tq_server_step(guest->server, &release, &err) == 0)
        (void)tq_server_step(guest->server, &found, &err);
    tq_guest_forget_standing(guest);
}

bool tq_guest_take_over(struct tq_guest *guest)
{
    const struct tq_slurm_listed_job *job = guest->job;
    const struct tq_config *config = tq_engine_deployment(guest->server->engine)->config;
    struct tq_refusal refusal = { 0 };
    struct tq_node_set hosts;
    if (!*job->nodes || tq_config_find_nodes(config, job->nodes, &hosts, &refusal.error) != 0)
        return false;
    const char *left_out;
    json_t *terms = tq_slurm_nearest_terms(job, &left_out);
    if (terms)
        fit_to_site(guest, terms);
    if (terms && !is_limited(job)) /* it may be far beyond its queue's default by now */
        tq_json_put_text(terms, "limit", "unlimited");
    tq_guest_note(guest, "is_respelt", NULL);
    if (job->stage != TQ_SLURM_ENDED || !tq_guest_id(guest))
        (void)offer(guest, json_incref(terms), &refusal);
    json_decref(terms);
    tq_guest_note(guest, "refusal", NULL);
    tq_guest_note(guest, "is_found", json_true());
    if (!json_object_get(guest->link, "unpin"))
        tq_link_note_unpin(guest->link, job);
    if (tq_guest_id(guest))
        tell_core(guest, &hosts);
    free((void *)hosts.ranges);
    return tq_guest_is_under_way(guest);
}
