#include "live/server/guest.h"

#include "live/server/submit.h"
#include "live/server/turn.h"
#include "live/server/work.h"

uint64_t tq_guest_id(const struct tq_guest *guest)
{
    return (uint64_t)tq_json_get_number(guest->link, "job", 0);
}

const json_t *tq_guest_standing(const struct tq_guest *guest)
{
    json_t *standings = guest->review->adoption->standings;
    char key[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(key, (int64_t)tq_guest_id(guest));
    if (tq_guest_id(guest) && !json_object_get(standings, key))
        (void)tq_turn_had_memory(
            guest->server,
            json_object_set_new(standings, key,
                                tq_link_standing(guest->server->store, guest->link)) == 0);
    return json_object_get(standings, key);
}

void tq_guest_forget_standing(struct tq_guest *guest)
{
    char key[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(key, (int64_t)tq_guest_id(guest));
    json_object_del(guest->review->adoption->standings, key);
}

bool tq_guest_is_under_way(const struct tq_guest *guest)
{
    const struct tq_begun_job *begun = tq_work_job(guest->server->work, tq_guest_id(guest));
    return begun && begun->attempts.count > 0;
}

static void make_link(struct tq_guest *guest)
{
    const struct tq_slurm_listed_job *job = guest->job;
    json_t *link = json_pack("{s:I, s:I, s:I}", "uid", (json_int_t)job->uid, "submit_ms",
                             (json_int_t)job->submit_ms, "restarts", (json_int_t)job->restarts);
    if (tq_turn_had_memory(guest->server,
                           json_object_set_new(guest->review->adoption->links, job->id, link) == 0))
        guest->link = link;
}

void tq_guest_note(struct tq_guest *guest, const char *key, json_t *value)
{
    const json_t *former = json_object_get(guest->link, key);
    if (value ? json_equal(former, value) : !former) {
        json_decref(value);
        return;
    }
    if (!guest->link)
        make_link(guest);
    if (value)
        (void)tq_turn_had_memory(guest->server, json_object_set_new(guest->link, key, value) == 0);
    else
        json_object_del(guest->link, key);
    guest->is_link_changed = true;
}

void tq_guest_note_text(struct tq_guest *guest, const char *key, const char *text)
{
    json_t *holder = text ? json_object() : NULL;
    if (holder)
        tq_json_put_text(holder, key, text);
    tq_guest_note(guest, key, json_incref(json_object_get(holder, key)));
    json_decref(holder);
}

void tq_guest_unlink(struct tq_guest *guest)
{
    if (!guest->link)
        return;
    tq_guest_forget_standing(guest);
    json_object_del(guest->review->adoption->links, guest->job->id);
    guest->link = NULL;
    guest->is_link_changed = true;
}

void tq_guest_cancel(struct tq_guest *guest, const char *cause)
{
    struct tq_job_row row;
    struct tq_error err;
    if (!tq_job_load(guest->server, tq_guest_id(guest), &row))
        return;
    if (!tq_job_is_finished(&row) && tq_cancel_for_cause(guest->server, &row, cause, &err) != 0)
        tq_server_notice(guest->server, "job %s of Slurm cannot be cancelled here: %s",
                         guest->job->id, err.cause);
    json_decref(row.record);
    tq_guest_forget_standing(guest);
}
