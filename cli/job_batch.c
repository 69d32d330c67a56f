#include "cli/job_batch.h"

#include <stdlib.h>
#include <string.h>

#include "cli/job_options.h"
#include "cli/live_client.h"
#include "core/base/units.h"
#include "live/job.h"
#include "live/job_document.h"
#include "live/job_json.h"
#include "live/sending_order.h"
#include "live/when.h"

struct member {
    json_t *keys;
    int64_t id;
    json_t *reply;
};

struct sender {
    struct tq_job_batch *batch;
    struct tq_error *err;
    struct member *members;
    size_t count;
    struct tq_sending_order order;
};

static int blame(const struct sender *sender, size_t place, struct tq_error *err)
{
    if (sender->batch->origin && err->kind == TQ_ERROR_INPUT && !*err->file) {
        snprintf(err->file, sizeof err->file, "%s", sender->batch->origin);
        err->line = (unsigned long)tq_json_get_number(json_array_get(sender->batch->jobs, place),
                                                      "line", 0);
    }
    return -1;
}

/* A job that has yet to be sent stands as job 1, which is enough for a check. */
static json_t *after_of(const struct sender *sender, const struct member *member)
{
    json_t *after = json_array(), *added = json_object_get(sender->batch->changes, "after");
    const struct tq_linked_job *job = &sender->order.jobs[member - sender->members];
    for (size_t i = 0; i < job->links.count; i++) {
        const struct tq_job_link *link = &job->links.items[i];
        int64_t id = link->id ? link->id : tq_max(sender->members[link->place].id, 1);
        json_array_append_new(after,
                              json_sprintf("%s:%lld", tq_after_name(link->kind), (long long)id));
    }
    if (json_is_array(added))
        json_array_extend(after, added);
    else if (added)
        json_array_append(after, added);
    return after;
}

static json_t *submission_of(const struct sender *sender, const struct member *member)
{
    json_t *submission = json_copy(sender->batch->submission), *after = after_of(sender, member);
    if (!after || json_object_set(submission, "job", member->keys) != 0 ||
        (json_array_size(after) > 0 && json_object_set(member->keys, "after", after) != 0)) {
        json_decref(submission);
        submission = NULL;
    }
    json_decref(after);
    return submission;
}

static int prepare(struct sender *sender, struct member *member)
{
    json_t *keys = member->keys;
    tq_job_name_by_label(keys);
    json_object_del(keys, "after");
    if (tq_settle_hold_until(keys, sender->err) < 0)
        return -1;
    json_t *submission =
        tq_job_json_overlay(keys, sender->batch->changes) ? submission_of(sender, member) : NULL;
    if (!submission)
        return tq_out_of_memory(sender->err);
    struct tq_live_job *job = tq_live_job_read(submission, sender->err);
    json_decref(submission);
    if (!job)
        return -1;
    member->reply = json_pack("{s:s}", "name", job->structure.spec.name);
    tq_live_job_destroy(job);
    return 0;
}

static int prepare_all(struct sender *sender)
{
    if (!sender->members)
        return tq_out_of_memory(sender->err);
    if (tq_sending_order_link(&sender->order, sender->batch->jobs, sender->err) < 0)
        return blame(sender, sender->order.culprit, sender->err);
    for (size_t place = 0; place < sender->count; place++) {
        if (tq_sending_order_add(&sender->order, place, sender->err) < 0)
            return blame(sender, sender->order.culprit, sender->err);
        sender->members[place].keys =
            json_object_get(json_array_get(sender->batch->jobs, place), "job");
        /* The file has been checked, so an option is the likelier cause. */
        if (prepare(sender, &sender->members[place]) < 0)
            return json_object_size(sender->batch->changes) ? -1
                                                            : blame(sender, place, sender->err);
    }
    return 0;
}

/* The last first, so that none starts for the failure of another. */
static void take_back(const struct sender *sender, struct tq_client *client, size_t sent)
{
    while (sent-- > 0) {
        json_int_t id = sender->members[sender->order.places.items[sent]].id;
        struct tq_refusal refusal = { 0 };
        json_t *reply =
            tq_client_call(client, json_pack("{s:s, s:I}", "op", "cancel", "id", id), &refusal);
        tq_print_warning("job %lld of the same file was submitted, and %s", id,
                         reply                                    ? "is cancelled"
                         : refusal.kind == TQ_REFUSED_WRONG_STATE ? "has finished"
                                                                  : "could not be cancelled");
        json_decref(reply);
    }
}

static int send_all(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    struct sender *sender = self;
    for (size_t sent = 0; sent < sender->count; sent++) {
        struct member *member = &sender->members[sender->order.places.items[sent]];
        json_t *reply = tq_client_call(
            client,
            json_pack("{s:s, s:o}", "op", "submit", "submission", submission_of(sender, member)),
            refusal);
        if (!reply) {
            take_back(sender, client, sent);
            return blame(sender, sender->order.places.items[sent], &refusal->error);
        }
        member->id = tq_json_get_number(reply, "id", 0);
        const json_t *earlier =
            sent ? sender->members[sender->order.places.items[sent - 1]].reply : NULL;
        if (!json_equal(json_object_get(reply, "warnings"), json_object_get(earlier, "warnings")))
            tq_print_warnings(reply);
        json_object_del(reply, "ok");
        json_object_update(reply, member->reply);
        json_decref(member->reply);
        member->reply = reply;
    }
    return 0;
}

int tq_job_batch_send(struct tq_job_batch *batch)
{
    struct tq_error err;
    struct sender sender = { .batch = batch,
                             .err = &err,
                             .members =
                                 calloc(json_array_size(batch->jobs), sizeof *sender.members),
                             .count = json_array_size(batch->jobs) };
    int status = prepare_all(&sender) < 0 ? tq_report_error(&err) : tq_live_run(send_all, &sender);
    for (size_t place = 0; sender.members && place < sender.count; place++)
        json_array_append_new(batch->replies, sender.members[place].reply);
    free(sender.members);
    tq_sending_order_free(&sender.order);
    return status;
}
