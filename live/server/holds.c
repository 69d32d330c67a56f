#include "live/server/holds.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/units.h"
#include "core/filter.h"
#include "core/template.h"
#include "live/server/events.h"
#include "live/server/job_facts.h"
#include "live/server/operations.h"

/* A set of holds has a bit for each. */
static const char letters[] = "uos";
enum {
    OWNERS_HOLD = 1,
    ALL_HOLDS = 7
};

struct holds {
    unsigned set;
    int64_t own_until_ms;
    int64_t site_until_ms; /* by a filter, a requeue delay or an operator; only they lift it */
};

static unsigned set_of(const char *text)
{
    unsigned set = 0;
    for (unsigned i = 0; letters[i]; i++)
        set |= (unsigned)(strchr(text, letters[i]) != NULL) << i;
    return set;
}

static struct holds holds_of(const struct tq_server *server, const struct tq_job_row *row)
{
    struct holds holds = { .set = set_of(tq_json_get_text(row->record, "holds", "")),
                           .own_until_ms = tq_json_get_number(row->own, "hold_until_ms", 0),
                           .site_until_ms = tq_json_get_number(row->own, "site_until_ms", 0) };
    struct tq_job_facts facts;
    (void)tq_job_facts_take(server, row->id, &facts);
    if (facts.progress.hold_until_ms > holds.own_until_ms)
        holds.site_until_ms = facts.progress.hold_until_ms;
    tq_job_facts_free(&facts);
    return holds;
}

static void save_holds(struct tq_server *server, struct tq_job_row *row, struct holds holds)
{
    char text[sizeof letters] = "";
    for (unsigned i = 0, length = 0; letters[i]; i++)
        if (holds.set >> i & 1)
            text[length++] = letters[i];
    json_object_del(row->record, "holds");
    tq_json_put_text(row->record, "holds", text);
    if (!holds.set)
        json_object_del(row->own, "hold_cause");
    tq_json_put_number(row->own, "hold_until_ms", holds.own_until_ms);
    tq_json_put_number(row->own, "site_until_ms", holds.site_until_ms);
    tq_job_save(server, row);
}

/* The core's release lifts every hold, so those that stay are then set again. */
static int change_holds(struct tq_server *server, struct tq_job_row *row, struct holds before,
                        struct holds after, struct tq_error *err)
{
    int64_t until_ms = tq_max(after.own_until_ms, after.site_until_ms);
    struct tq_event release = { .kind = TQ_EVENT_RELEASE, .job = row->id };
    struct tq_event hold = { .kind = TQ_EVENT_HOLD, .job = row->id };
    struct tq_event timed_hold = { .kind = TQ_EVENT_HOLD, .job = row->id, .until_ms = until_ms };
    bool lifts =
        (before.set && !after.set) || until_ms < tq_max(before.own_until_ms, before.site_until_ms);
    save_holds(server, row, after);
    if ((lifts && tq_server_step(server, &release, err) != 0) ||
        (after.set && tq_server_step(server, &hold, err) != 0))
        return -1;
    return until_ms > tq_server_now_ms(server) ? tq_server_step(server, &timed_hold, err) : 0;
}

struct tq_own_holds tq_own_holds_of(const struct tq_job_row *row)
{
    return (struct tq_own_holds){ set_of(tq_json_get_text(row->record, "holds", "")) & OWNERS_HOLD,
                                  tq_json_get_number(row->own, "hold_until_ms", 0) };
}

static struct holds with_own(struct holds holds, struct tq_own_holds own)
{
    holds.set = own.is_held ? holds.set | OWNERS_HOLD : holds.set & ~(unsigned)OWNERS_HOLD;
    holds.own_until_ms = own.until_ms;
    return holds;
}

void tq_rehearse_own_holds(const struct tq_server *server, const struct tq_job_row *row,
                           struct tq_own_holds own, json_t *reply)
{
    struct holds holds = with_own(row ? holds_of(server, row) : (struct holds){ 0 }, own);
    tq_json_put_flag(reply, "is_held", holds.set);
    if (holds.own_until_ms || holds.site_until_ms)
        tq_json_put_number(reply, "hold_until_ms", tq_max(holds.own_until_ms, holds.site_until_ms));
}

int tq_change_own_holds(struct tq_server *server, struct tq_job_row *row, struct tq_own_holds own,
                        struct tq_error *err)
{
    struct holds before = holds_of(server, row), after = with_own(before, own);
    return after.set == before.set && after.own_until_ms == before.own_until_ms
               ? 0
               : change_holds(server, row, before, after, err);
}

int tq_set_own_holds(struct tq_server *server, uint64_t id, struct tq_own_holds own,
                     struct tq_error *err)
{
    struct tq_job_row row;
    if (!tq_job_load(server, id, &row))
        return 0;
    int status = tq_job_is_finished(&row) ? 0 : tq_change_own_holds(server, &row, own, err);
    json_decref(row.record);
    return status;
}

void tq_hold_for_cause(struct tq_server *server, uint64_t id, const char *cause)
{
    struct tq_job_row row;
    struct tq_error err;
    if (!tq_job_load(server, id, &row))
        return;
    struct tq_own_holds own = { true, tq_own_holds_of(&row).until_ms };
    if (!tq_job_is_finished(&row)) {
        tq_json_put_text(row.own, "hold_cause", cause);
        tq_tell_of(server, "held", row.record, NULL);
        if (tq_change_own_holds(server, &row, own, &err) != 0)
            tq_server_notice(server, "job %" PRIu64 " cannot be held: %s", id, err.cause);
    }
    json_decref(row.record);
}

void tq_set_holds(struct tq_server *server, uint64_t id, const char *named, const char *cause)
{
    struct tq_job_row row;
    struct tq_error err;
    if (!tq_job_load(server, id, &row))
        return;
    struct holds before = holds_of(server, &row), after = before;
    after.set = set_of(named);
    json_object_del(row.own, "hold_cause");
    tq_json_put_text(row.own, "hold_cause", cause);
    if (after.set != before.set)
        tq_tell_of(server, after.set & ~before.set ? "held" : "released", row.record, NULL);
    if (change_holds(server, &row, before, after, &err) != 0)
        tq_server_notice(server, "the holds of job %" PRIu64 " cannot change: %s", id, err.cause);
    json_decref(row.record);
}

bool tq_filters_may_hold(const struct tq_server *server)
{
    const struct tq_rules *rules = tq_engine_deployment(server->engine)->policy.rules;
    for (size_t i = 0; i < rules->template_count; i++)
        if (rules->templates[i].filter && rules->templates[i].filter->submit)
            return true;
    return rules->filter && rules->filter->submit;
}

static int check_request(const struct tq_caller *caller, const json_t *request,
                         struct tq_refusal *refusal)
{
    const char *named = tq_json_get_text(request, "holds", "u");
    int64_t until_ms = tq_json_get_number(request, "until_ms", 1);
    if (!*named || named[strspn(named, letters)])
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "the kinds of hold are u, o and s");
    if (until_ms < 1 || until_ms > TQ_LAST_TIME_MS)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "the end of the hold is out of range");
    if (set_of(named) != OWNERS_HOLD && !caller->is_operator)
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                         "only an operator may set or lift an operator's or a system hold");
    return 0;
}

static int change_and_tell(struct tq_server *server, struct tq_job_row *row, struct holds before,
                           struct holds after, const char *kind, struct tq_refusal *refusal)
{
    tq_tell_of(server, kind, row->record, NULL);
    int status = change_holds(server, row, before, after, &refusal->error);
    json_decref(row->record);
    return status;
}

int tq_op_hold(struct tq_server *server, const struct tq_caller *caller, json_t *request,
               json_t *reply, struct tq_refusal *refusal)
{
    (void)reply;
    struct tq_job_row row;
    if (check_request(caller, request, refusal) != 0 ||
        tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return -1;
    struct holds before = holds_of(server, &row), after = before;
    /* An operator's hold on another's job is not for the owner to lift. */
    unsigned set = set_of(tq_json_get_text(request, "holds", caller->uid == row.uid ? "u" : "o"));
    int64_t until_ms = tq_json_get_number(request, "until_ms", 0);
    if (!until_ms)
        after.set |= set;
    else
        *(set == OWNERS_HOLD ? &after.own_until_ms : &after.site_until_ms) = until_ms;
    return change_and_tell(server, &row, before, after, "held", refusal);
}

int tq_op_release(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                  json_t *reply, struct tq_refusal *refusal)
{
    (void)reply;
    struct tq_job_row row;
    if (check_request(caller, request, refusal) != 0 ||
        tq_job_load_to_change(server, caller, request, &row, refusal) != 0)
        return -1;
    struct holds before = holds_of(server, &row), after = before;
    const char *named = tq_json_get_text(request, "holds", NULL);
    after.set &= ~(named ? set_of(named) : caller->is_operator ? ALL_HOLDS : OWNERS_HOLD);
    if (!named) {
        after.own_until_ms = 0;
        after.site_until_ms = caller->is_operator ? 0 : after.site_until_ms;
    }
    int64_t now_ms = tq_server_now_ms(server);
    bool is_in_vain = !named && after.set == before.set && before.own_until_ms <= now_ms &&
                      (after.set || after.site_until_ms > now_ms);
    if (!is_in_vain)
        return change_and_tell(server, &row, before, after, "released", refusal);
    json_decref(row.record);
    return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                     "job %" PRIu64 " is held by the site, so only an operator may release it",
                     row.id);
}
