#include "cli/job_batch.h"

#include <stdlib.h>
#include <string.h>

#include "cli/job_options.h"
#include "cli/live_client.h"
#include "config/job_after.h"
#include "core/base/units.h"
#include "live/job.h"
#include "live/job_document.h"
#include "live/job_json.h"
#include "live/when.h"

struct link {
    enum tq_after kind;
    size_t place; /* in the file, if it has no `id` */
    int64_t id;   /* of a job that the server has */
};

struct member {
    json_t *keys;
    TQ_ARRAY(struct link) links;
    size_t links_met; /* the first so many lead to jobs that are in the order */
    bool is_on_path, is_ordered;
    int64_t id;
    json_t *reply;
};

struct sender {
    struct tq_job_batch *batch;
    struct tq_error *err;
    struct member *members;
    size_t count, current;
    json_t *by_job, *by_name; /* lists of places, rising */
    TQ_ARRAY(size_t) order;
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

static bool note_place(json_t *index, const char *name, size_t place)
{
    if (name && !json_object_get(index, name))
        json_object_set_new(index, name, json_array());
    return !name || json_array_append_new(json_object_get(index, name),
                                          json_integer((json_int_t)place)) == 0;
}

static size_t place_at(const json_t *places, size_t at)
{
    return (size_t)json_integer_value(json_array_get(places, at));
}

/* The latest earlier one, or else the first later one; `count` if there is neither. */
static size_t nearest(const struct sender *sender, const json_t *places)
{
    size_t low = 0, high = json_array_size(places);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (place_at(places, middle) < sender->current)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        return place_at(places, low - 1);
    low += place_at(places, 0) == sender->current;
    return low < json_array_size(places) ? place_at(places, low) : sender->count;
}

static int link_by_name(void *self, enum tq_after kind, const char *name, size_t length,
                        bool last_try)
{
    struct sender *sender = self;
    struct link link = { kind, nearest(sender, json_object_getn(sender->by_job, name, length)), 0 };
    if (link.place == sender->count)
        link.place = nearest(sender, json_object_getn(sender->by_name, name, length));
    if (link.place == sender->count && !(tq_parse_integer(name, length, &link.id) && link.id > 0))
        return last_try
                   ? tq_bad_input(sender->err,
                                  "after: \"%.*s\" is no other job of the file, and no job's id",
                                  (int)tq_min((int64_t)length, 64), name)
                   : 0;
    return TQ_PUSH(sender->members[sender->current].links, link) ? 1
                                                                 : tq_out_of_memory(sender->err);
}

static int link_members(struct sender *sender)
{
    for (size_t place = 0; place < sender->count; place++) {
        json_t *keys = json_object_get(json_array_get(sender->batch->jobs, place), "job");
        char position[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(position, (int64_t)place + 1);
        sender->members[place].keys = keys;
        if (!note_place(sender->by_job, tq_json_get_text(keys, "job", position), place) ||
            !note_place(sender->by_name, tq_json_get_text(keys, "name", NULL), place))
            return tq_out_of_memory(sender->err);
    }
    for (sender->current = 0; sender->current < sender->count; sender->current++) {
        const json_t *job = json_array_get(sender->batch->jobs, sender->current);
        if (tq_after_link_all(tq_json_get_text(job, "after", ""), link_by_name, sender,
                              sender->err) < 0)
            return blame(sender, sender->current, sender->err);
    }
    return 0;
}

/* Depth first, with a list of its own, since a chain may be long. */
static int order_from(struct sender *sender, size_t first)
{
    TQ_ARRAY(size_t) path = { 0 };
    int status = TQ_PUSH(path, first) ? 0 : tq_out_of_memory(sender->err);
    while (status == 0 && path.count > 0) {
        size_t place = path.items[path.count - 1];
        struct member *member = &sender->members[place];
        member->is_on_path = true;
        if (member->links_met == member->links.count) {
            member->is_ordered = true;
            path.count--;
            status = TQ_PUSH(sender->order, place) ? 0 : tq_out_of_memory(sender->err);
            continue;
        }
        const struct link *link = &member->links.items[member->links_met++];
        if (link->id || sender->members[link->place].is_ordered)
            continue;
        if (sender->members[link->place].is_on_path) {
            (void)tq_bad_input(sender->err,
                               "after: jobs %zu and %zu of the file wait for each other",
                               link->place + 1, place + 1);
            status = blame(sender, place, sender->err);
        } else if (!TQ_PUSH(path, link->place)) {
            status = tq_out_of_memory(sender->err);
        }
    }
    free(path.items);
    return status;
}

/* A job that has yet to be sent stands as job 1, which is enough for a check. */
static json_t *after_of(const struct sender *sender, const struct member *member)
{
    json_t *after = json_array(), *added = json_object_get(sender->batch->changes, "after");
    for (size_t i = 0; i < member->links.count; i++) {
        const struct link *link = &member->links.items[i];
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
    if (!sender->members || !sender->by_job || !sender->by_name)
        return tq_out_of_memory(sender->err);
    if (link_members(sender) < 0)
        return -1;
    for (size_t place = 0; place < sender->count; place++) {
        if (!sender->members[place].is_ordered && order_from(sender, place) < 0)
            return -1;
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
        json_int_t id = sender->members[sender->order.items[sent]].id;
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
        struct member *member = &sender->members[sender->order.items[sent]];
        json_t *reply = tq_client_call(
            client,
            json_pack("{s:s, s:o}", "op", "submit", "submission", submission_of(sender, member)),
            refusal);
        if (!reply) {
            take_back(sender, client, sent);
            return blame(sender, sender->order.items[sent], &refusal->error);
        }
        member->id = tq_json_get_number(reply, "id", 0);
        const json_t *earlier = sent ? sender->members[sender->order.items[sent - 1]].reply : NULL;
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
                             .count = json_array_size(batch->jobs),
                             .by_job = json_object(),
                             .by_name = json_object() };
    int status = prepare_all(&sender) < 0 ? tq_report_error(&err) : tq_live_run(send_all, &sender);
    for (size_t place = 0; sender.members && place < sender.count; place++) {
        json_array_append_new(batch->replies, sender.members[place].reply);
        free(sender.members[place].links.items);
    }
    free(sender.members);
    free(sender.order.items);
    json_decref(sender.by_job);
    json_decref(sender.by_name);
    return status;
}
