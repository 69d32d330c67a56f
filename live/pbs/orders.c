#include "live/pbs/orders.h"

#include <inttypes.h>
#include <string.h>

#include "live/pbs/commands.h"
#include "live/pbs/job_members.h"
#include "live/pbs/job_search.h"

struct errand {
    struct tq_pbs_contact contact;
    const struct tq_pbs_orders *orders;
};

/* Takes over `member`, which may be NULL. */
static int order(struct errand *errand, const json_t *job, json_t *member,
                 struct tq_refusal *refusal)
{
    json_t *request = json_copy(errand->orders->request);
    json_object_set(request, "id", json_object_get(job, "id"));
    json_object_set_new(request, "member", member);
    return tq_pbs_order(&errand->contact, request, refusal);
}

static int order_members(struct errand *errand, const json_t *job, int64_t first, int64_t last,
                         struct tq_refusal *refusal)
{
    return order(
        errand, job,
        json_pack("{si sI sI}", "task", 0, "first", (json_int_t)first, "last", (json_int_t)last),
        refusal);
}

/* Members that have ended, or that the array never had, are passed over unless all are such. */
static int order_indices(struct errand *errand, const json_t *job, struct tq_refusal *refusal)
{
    const json_t *indices = errand->orders->indices;
    int status = tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "-t names no member of it");
    for (size_t i = 0; i < json_array_size(indices); i++) {
        struct tq_pbs_range range = tq_pbs_range_at(indices, i);
        int64_t stretch = range.step == 1 ? range.last - range.first : 0;
        for (int64_t first = range.first; first <= range.last; first += stretch + range.step) {
            if (!stretch && tq_pbs_instance_of(json_object_get(job, "indices"), first) < 0)
                continue;
            if (order_members(errand, job, first, first + stretch, refusal) == 0)
                status = 0;
            else if (refusal->kind != TQ_REFUSED_WRONG_STATE &&
                     refusal->kind != TQ_REFUSED_UNKNOWN_JOB)
                return -1;
        }
    }
    return status;
}

static int order_found(struct errand *errand, const json_t *job, const struct tq_pbs_id *id,
                       struct tq_refusal *refusal)
{
    const struct tq_pbs_orders *orders = errand->orders;
    bool is_member = id->index != TQ_PBS_NO_INDEX;
    if (orders->privilege && !tq_json_get_flag(errand->contact.info, "is_operator"))
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED, "only an operator may %s",
                         orders->privilege);
    if (is_member && !orders->takes_members)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                         "twinq does this only to a whole array, such as %" PRId64 "[]", id->job);
    if (orders->indices && (is_member || !json_object_get(job, "indices")))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "-t needs the id of a whole array");
    if (orders->indices)
        return order_indices(errand, job, refusal);
    return is_member ? order_members(errand, job, id->index, id->index, refusal)
                     : order(errand, job, NULL, refusal);
}

/* qstat shows a wait for other jobs as that hold. */
static bool lifts_system_hold(const json_t *request)
{
    return tq_json_says(request, "op", "release") &&
           strchr(tq_json_get_text(request, "holds", ""), 's');
}

static int order_named(struct errand *errand, const char *text, struct tq_refusal *refusal)
{
    struct tq_pbs_id id;
    json_t *job = tq_pbs_find_job(&errand->contact, text, &id, refusal);
    int status = job ? order_found(errand, job, &id, refusal) : -1;
    if (status == 0 && lifts_system_hold(errand->orders->request) && json_object_get(job, "after"))
        tq_pbs_say("warning: %s still waits for other jobs; qalter -W depend= ends that", text);
    json_decref(job);
    if (status == 0 && errand->orders->after_each)
        tq_pbs_say("%s %s", text, errand->orders->after_each);
    return status;
}

static int note_id(void *self, json_t *job, struct tq_refusal *refusal)
{
    if (json_array_append(self, json_object_get(job, "id")) != 0)
        return tq_out_of_memory(&refusal->error);
    return 0;
}

/* The latest go first, so that the end of a job releases none that depends on it. */
static int order_those_in(struct errand *errand, const char *states, struct tq_refusal *refusal)
{
    const json_t *info = errand->contact.info;
    json_t *ids = json_array();
    struct tq_pbs_search search = { .states = states, .visit = note_id, .self = ids };
    if (!tq_json_get_flag(info, "is_operator"))
        search.users = json_pack("[s]", tq_json_get_text(info, "user", ""));
    int status = tq_pbs_search_queue(&errand->contact, &search, "", refusal);
    for (size_t i = json_array_size(ids); status == 0 && i-- > 0;) {
        json_t *job = json_pack("{sO}", "id", json_array_get(ids, i));
        if (order(errand, job, NULL, refusal) != 0 && refusal->kind != TQ_REFUSED_WRONG_STATE)
            status = -1;
        json_decref(job);
    }
    json_decref(search.users);
    json_decref(ids);
    return status;
}

/* Those that wait go first, lest they start in the room that the others leave. */
static int order_all(struct errand *errand, struct tq_refusal *refusal)
{
    if (errand->orders->indices)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "-t needs the id of a whole array");
    if (order_those_in(errand, "QHW", refusal) != 0)
        return -1;
    return order_those_in(errand, "QHWRS", refusal);
}

static int go_through(struct errand *errand, char **operands)
{
    struct tq_refusal refusal = { 0 };
    if (!*operands)
        return tq_pbs_bad_usage("name at least one job; see --help");
    if (tq_pbs_contact_open(&errand->contact, &refusal) != 0)
        return tq_pbs_report(&refusal, NULL);
    int exit_code = 0;
    for (; *operands; operands++) {
        bool is_all = errand->orders->takes_all && strcasecmp(*operands, "all") == 0;
        if ((is_all ? order_all(errand, &refusal) : order_named(errand, *operands, &refusal)) != 0)
            exit_code = tq_pbs_report(&refusal, *operands);
    }
    return exit_code;
}

int tq_pbs_give_orders(const struct tq_pbs_syntax *syntax, int argc, char **argv,
                       struct tq_pbs_orders *orders)
{
    struct errand errand = { .orders = orders };
    int exit_code = go_through(&errand, tq_pbs_read_options(syntax, argc, argv, orders));
    tq_pbs_contact_close(&errand.contact);
    json_decref(orders->request);
    json_decref(orders->indices);
    return exit_code;
}
