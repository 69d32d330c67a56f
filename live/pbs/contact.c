#include "live/pbs/contact.h"

#include <inttypes.h>
#include <string.h>

#include "live/pbs/job_members.h"

int tq_pbs_contact_open(struct tq_pbs_contact *contact, struct tq_refusal *refusal)
{
    *contact = (struct tq_pbs_contact){ .client = tq_client_connect(refusal) };
    if (contact->client)
        contact->info = tq_client_call(contact->client, json_pack("{ss}", "op", "info"), refusal);
    contact->server = tq_json_get_text(contact->info, "name", "");
    contact->now_ms = tq_json_get_number(contact->info, "now_ms", 0);
    int64_t kept_ms = tq_json_get_number(contact->info, "keep_completed_ms", 0);
    contact->shown_since_ms = kept_ms < contact->now_ms ? contact->now_ms - kept_ms : 0;
    return contact->info ? 0 : -1;
}

void tq_pbs_contact_close(struct tq_pbs_contact *contact)
{
    json_decref(contact->info);
    tq_client_close(contact->client);
}

int tq_pbs_order(struct tq_pbs_contact *contact, json_t *request, struct tq_refusal *refusal)
{
    json_t *reply = tq_client_call(contact->client, request, refusal);
    int status = reply ? 0 : -1;
    json_decref(reply);
    return status;
}

int tq_pbs_check_server(const struct tq_pbs_contact *contact, const char *name,
                        struct tq_refusal *refusal)
{
    if (tq_pbs_is_this_server(name, contact->server))
        return 0;
    return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "this server is %.100s, not %.100s",
                     contact->server, name);
}

static int check_job(const struct tq_pbs_contact *contact, const json_t *job,
                     const struct tq_pbs_id *id, struct tq_refusal *refusal)
{
    const json_t *indices = json_object_get(job, "indices");
    if (!job)
        return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "there is no such job");
    /* Scripts wait for a job by calling qstat until it fails. */
    if (tq_json_get_number(job, "end_ms", INT64_MAX) < contact->shown_since_ms)
        return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB,
                         "it ended a while ago; see `twinq status %" PRId64 "`", id->job);
    if (id->has_brackets && !indices)
        return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "job %" PRId64 " is not an array",
                         id->job);
    if (id->index != TQ_PBS_NO_INDEX && tq_pbs_instance_of(indices, id->index) < 0)
        return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "the array has no such member");
    return 0;
}

json_t *tq_pbs_find_job(struct tq_pbs_contact *contact, const char *text, struct tq_pbs_id *id,
                        struct tq_refusal *refusal)
{
    if (!tq_pbs_parse_id(text, strlen(text), id)) {
        (void)tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                        "illegally formed job identifier; write 17, 17.%.100s, 17[] or 17[3]",
                        contact->server);
        return NULL;
    }
    if (tq_pbs_check_server(contact, id->host, refusal) != 0) {
        refusal->kind = TQ_REFUSED_UNKNOWN_JOB;
        return NULL;
    }
    json_t *request = json_pack("{ss s[I]}", "op", "jobs", "ids", (json_int_t)id->job);
    json_t *reply = tq_client_call(contact->client, request, refusal);
    json_t *job = json_array_get(json_object_get(reply, "jobs"), 0);
    job = reply && check_job(contact, job, id, refusal) == 0 ? json_incref(job) : NULL;
    json_decref(reply);
    return job;
}

static int check_queue(struct tq_pbs_contact *contact, const char *name, struct tq_refusal *refusal)
{
    json_t *site = tq_client_call(contact->client, json_pack("{ss}", "op", "site"), refusal);
    if (!site)
        return -1;
    const json_t *queues = json_object_get(site, "queues");
    /* A site that has no queues accepts any name. */
    bool is_known = name && json_array_size(queues) == 0;
    for (size_t i = 0; name && i < json_array_size(queues); i++)
        is_known |= tq_json_says(json_array_get(queues, i), "name", name);
    json_decref(site);
    return is_known ? 0 : tq_refuse(refusal, TQ_REFUSED_UNKNOWN_QUEUE, "qstat -q lists the queues");
}

int tq_pbs_find_queue(struct tq_pbs_contact *contact, const char *text, json_t **queue,
                      struct tq_refusal *refusal)
{
    size_t length = strcspn(text, "@");
    *queue = NULL;
    if (text[length] && tq_pbs_check_server(contact, text + length + 1, refusal) != 0)
        return -1;
    if (length == 0)
        return 0;
    json_t *name = json_stringn(text, length);
    if (check_queue(contact, json_string_value(name), refusal) != 0) {
        json_decref(name);
        return -1;
    }
    *queue = name;
    return 0;
}
