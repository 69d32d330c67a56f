#include "live/server/adoption.h"

#include <stdlib.h>
#include <unistd.h>

#include "live/server/events.h"
#include "live/server/guest.h"
#include "live/server/job_rows.h"
#include "live/server/turn.h"

#define HANDED_BACK "handed back to Slurm"

static bool is_finished(const struct tq_guest *guest)
{
    return json_object_get(tq_guest_standing(guest), "outcome");
}

/* One that is from before job_submit.lua. Its mark comes first, since our hold would else pass for
 * an administrator's. */
static void mark_anew(struct tq_guest *guest)
{
    const struct tq_slurm_listed_job *job = guest->job;
    struct tq_slurm_mark mark = { .state = TQ_MARK_QUEUED,
                                  .count = tq_max(tq_json_get_number(guest->link, "count", -1) + 1,
                                                  guest->mark.count),
                                  .text = "" };
    if (job->stage == TQ_SLURM_WAITING && job->priority == 0)
        mark.state = strcmp(job->reason, "JobHeldAdmin") == 0 ? TQ_MARK_HELD_BY_OPERATOR
                                                              : TQ_MARK_HELD_BY_OWNER;
    char word[TQ_MARK_WORD_SIZE];
    (void)tq_slurm_word_mark(job, mark, word);
    tq_sight_update(guest->review->sight, job, word, false);
}

/* True once it has no pin. */
static bool unpin(struct tq_guest *guest)
{
    const json_t *standing = tq_guest_standing(guest);
    if (!tq_link_may_be_pinned(guest->link, standing))
        return true;
    if (tq_link_is_pinned(guest->link, guest->job)) {
        const json_t *words = json_object_get(guest->link, "unpin");
        for (size_t i = 0; i < json_array_size(words); i++)
            tq_sight_update(guest->review->sight, guest->job,
                            json_string_value(json_array_get(words, i)), i > 0);
        return false;
    }
    tq_guest_note(guest, "unpinned", json_integer(tq_json_get_number(standing, "attempts", 0)));
    /* Slurm now spells its request in another way, which is no change. */
    if (!tq_json_get_flag(guest->link, "is_found"))
        tq_guest_note(guest, "terms", NULL);
    tq_guest_note(guest, "is_found", NULL);
    tq_guest_note(guest, "print", NULL);
    return true;
}

static void follow_waiting(struct tq_guest *guest)
{
    struct tq_slurm_sight *sight = guest->review->sight;
    const struct tq_slurm_listed_job *job = guest->job;
    bool was_let_through = tq_guest_is_let_through(guest);
    if (guest->mark.state == TQ_MARK_NONE) {
        mark_anew(guest);
        return;
    }
    if (job->priority > 0 && guest->mark.state == TQ_MARK_REFUSED && !tq_guest_id(guest))
        return; /* an administrator wants it to run all the same */
    if (job->priority > 0)
        tq_sight_order(sight, job, "scontrol", "hold");
    tq_guest_note(guest, "is_uncounted", NULL);
    bool is_read = unpin(guest) && tq_guest_follow_terms(guest);
    if (tq_guest_id(guest)) {
        tq_guest_take_up_holds(guest);
        tq_guest_set_gate(guest, tq_guest_find_gate(guest, was_let_through));
    }
    if (!is_read)
        return;
    if (tq_guest_id(guest))
        tq_guest_follow_limit(guest);
    else if (!job->is_batch && guest->mark.state == TQ_MARK_REFUSED &&
             !tq_json_get_flag(guest->link, "is_crowded_out"))
        tq_sight_turn_away(sight, job, guest->mark.text);
    tq_guest_write_mark(guest);
}

/* The executor sees to all else. A hold that comes too late here must not reach it as a mark. */
static void follow_attempt(struct tq_guest *guest)
{
    if (guest->job->stage >= TQ_SLURM_COMPLETING)
        return;
    tq_guest_follow_limit(guest);
    if (guest->mark.state == TQ_MARK_NONE) {
        mark_anew(guest);
        return;
    }
    tq_guest_take_up_holds(guest);
    if (guest->job->stage != TQ_SLURM_WAITING)
        tq_guest_write_mark(guest);
}

static void follow_running(struct tq_guest *guest)
{
    const struct tq_slurm_listed_job *job = guest->job;
    if (!tq_json_get_flag(guest->link, "is_uncounted")) {
        bool is_counted = tq_guest_take_over(guest);
        tq_server_notice(guest->server, "Slurm has started its job %s on %s, %s", job->id,
                         job->nodes,
                         is_counted ? "where it is now counted"
                                    : "where it does not fit; they are closed until it ends");
        if (is_counted)
            return;
        tq_guest_note(guest, "is_uncounted", json_true());
    }
    if (tq_guest_id(guest))
        tq_guest_set_gate(guest, "it runs in Slurm, on nodes that had no room for it here");
    tq_sight_leave_uncounted(guest->review->sight, job);
}

/* If it ran unseen, an attempt that ends at once records how. */
static void follow_ended(struct tq_guest *guest)
{
    const struct tq_slurm_listed_job *job = guest->job;
    bool is_open = tq_guest_id(guest) && !is_finished(guest);
    bool is_recorded = tq_link_may_be_pinned(guest->link, tq_guest_standing(guest));
    if (is_open && !is_recorded && job->outcome != TQ_OUTCOME_CANCELLED &&
        tq_guest_take_over(guest))
        return;
    char cause[100] = "cancelled in Slurm";
    if (job->outcome != TQ_OUTCOME_CANCELLED)
        snprintf(cause, sizeof cause, "Slurm ended it as %s", job->state);
    if (is_open)
        tq_guest_cancel(guest, cause);
    tq_guest_unlink(guest);
}

/* Its job here is finished, and Slurm's is not. */
static void follow_finished(struct tq_guest *guest)
{
    const json_t *standing = tq_guest_standing(guest);
    bool is_rejected = tq_json_get_outcome(standing, "outcome") == TQ_OUTCOME_REJECTED;
    if (!is_rejected && !json_object_get(guest->link, "returned_as")) {
        tq_sight_order(guest->review->sight, guest->job, "scancel", NULL);
    } else if (guest->job->stage != TQ_SLURM_WAITING || unpin(guest)) {
        tq_guest_unlink(guest); /* so that it is judged anew */
        guest->review->sight->wants_details = true;
    }
}

/* `twinq handback` gives the orders, and needs the link for that. */
static void hand_back(struct tq_guest *guest)
{
    const json_t *standing = tq_guest_standing(guest);
    if (!json_object_get(guest->link, "returned_as")) {
        if (tq_json_get_flag(standing, "is_cancelled")) {
            if (!tq_guest_is_under_way(guest))
                tq_sight_order(guest->review->sight, guest->job, "scancel", NULL);
            return;
        }
        tq_guest_note(guest, "returned_as", json_integer(tq_link_state(guest->link, standing)));
    }
    if (standing && !is_finished(guest) && !tq_guest_is_under_way(guest))
        tq_guest_cancel(guest, HANDED_BACK);
}

static void follow(struct tq_guest *guest)
{
    enum tq_slurm_stage stage = guest->job->stage;
    bool is_under_way = tq_guest_is_under_way(guest);
    if (guest->review->sight->handed_back_ms && stage != TQ_SLURM_ENDED) {
        guest->review->stranded += stage == TQ_SLURM_WAITING && guest->mark.state != TQ_MARK_NONE;
        if (guest->link)
            hand_back(guest);
        return;
    }
    if (guest->link && !is_finished(guest))
        tq_guest_note(guest, "returned_as", NULL);
    if (is_under_way)
        follow_attempt(guest);
    else if (stage == TQ_SLURM_ENDED)
        follow_ended(guest);
    else if (stage == TQ_SLURM_COMPLETING)
        return;
    else if (is_finished(guest))
        follow_finished(guest);
    else if (stage == TQ_SLURM_WAITING)
        follow_waiting(guest);
    else
        follow_running(guest);
}

static struct tq_guest guest_of(struct tq_review *review, const struct tq_slurm_listed_job *job)
{
    return (struct tq_guest){ .review = review,
                              .server = review->server,
                              .job = job,
                              .link = json_object_get(review->adoption->links, job->id) };
}

static void save(const struct tq_guest *guest)
{
    if (!guest->is_link_changed)
        return;
    (void)tq_server_now_ms(guest->server);
    tq_link_save(guest->server->store, guest->job->id, guest->link);
}

static void review_job(struct tq_review *review, const struct tq_slurm_listed_job *job)
{
    struct tq_guest guest = guest_of(review, job);
    if (guest.link && !tq_link_is_of(guest.link, job))
        return; /* the attempt of the job that had its id has yet to end */
    if (!review->server->is_shared && job->uid != geteuid()) {
        tq_sight_leave_uncounted(review->sight, job);
        return;
    }
    guest.mark = tq_slurm_mark_of(job);
    if (job->restarts > tq_json_get_number(guest.link, "restarts", job->restarts))
        tq_guest_note(&guest, "restarts", json_integer(job->restarts));
    follow(&guest);
    save(&guest);
}

/* Parts with the jobs that are gone, and counts what each array has let through. */
static void review_links(struct tq_review *review)
{
    const char *id;
    json_t *link;
    void *next;
    json_object_foreach_safe(review->adoption->links, next, id, link)
    {
        const struct tq_slurm_listed_job *job = tq_slurm_job_named(review->sight->index, id);
        bool is_there = job && tq_link_is_of(link, job) && tq_sight_is_guest(review->sight, job);
        char name[2 * TQ_NUMBER_TEXT_SIZE];
        snprintf(name, sizeof name, "%s", id);
        struct tq_slurm_listed_job gone = { .id = name };
        struct tq_guest guest = guest_of(review, is_there ? job : &gone);
        if (is_there && job->array_id && tq_guest_is_let_through(&guest)) {
            tq_format_integer(name, job->array_id);
            tq_json_add(review->let_through, name, 1);
        } else if (!is_there && !tq_guest_is_under_way(&guest)) {
            tq_guest_cancel(&guest, review->sight->handed_back_ms
                                        ? HANDED_BACK
                                        : "Slurm no longer has it in server.partitions");
            tq_guest_unlink(&guest);
            save(&guest);
        }
    }
}

static void take_up_events(struct tq_server *server, struct tq_adoption *adoption)
{
    sqlite3_stmt *row =
        tq_store_query(server->store, "SELECT id, job, kind FROM events WHERE id > ? ORDER BY id",
                       "i", adoption->last_event);
    adoption->has_job_finished = false;
    while (tq_store_next(server->store, row)) {
        char job[TQ_NUMBER_TEXT_SIZE];
        adoption->last_event = tq_column_number(row, 0);
        tq_format_integer(job, tq_max(tq_column_number(row, 1), 0));
        json_object_del(adoption->standings, job);
        adoption->has_job_finished |= strcmp(tq_column_text(row, 2), "finished") == 0;
    }
    adoption->is_site_new = adoption->generation != tq_engine_generation(server->engine) + 1;
    adoption->generation = tq_engine_generation(server->engine) + 1;
}

static bool may_return(void *self, const struct tq_slurm_listed_job *job)
{
    struct tq_guest guest = guest_of(self, job);
    return tq_guest_is_under_way(&guest);
}

static void take_up_handback(struct tq_server *server, int64_t handed_back_ms)
{
    if (server->adoption->handed_back_ms == handed_back_ms)
        return;
    server->adoption->handed_back_ms = handed_back_ms;
    json_t *time = json_integer(handed_back_ms);
    tq_server_notice(server, handed_back_ms ? "the partitions are " HANDED_BACK
                                              ", so nothing starts here "
                                              "until `twinq handback --undo`"
                                            : "the partitions are twinq's again");
    tq_store_set(server->store, TQ_HANDBACK_SETTING, time);
    json_decref(time);
}

/* The command may have been cut short, and a controller that crashes forgets its last seconds. */
static void remind_of_stranded(struct tq_server *server, size_t count)
{
    int64_t now_ms = tq_server_now_ms(server), *due_ms = &server->adoption->reminder_ms;
    if (!count || !*due_ms) {
        *due_ms = count ? now_ms + TQ_MINUTE_MS : 0;
    } else if (now_ms >= *due_ms) {
        *due_ms = now_ms + TQ_HOUR_MS;
        tq_server_notice(server, "Slurm still holds jobs for twinq; run `twinq handback` again");
    }
}

static bool begin(struct tq_server *server)
{
    if (!server->adoption && (server->adoption = calloc(1, sizeof *server->adoption)))
        *server->adoption = (struct tq_adoption){ .links = tq_links_load(server->store),
                                                  .standings = json_object(),
                                                  .last_event = tq_last_event(server) };
    return tq_turn_had_memory(server, server->adoption && server->adoption->links &&
                                          server->adoption->standings);
}

void tq_take_up_sight(void *self, struct tq_slurm_sight *sight)
{
    struct tq_server *server = self;
    struct tq_error err;
    if (tq_turn_stall(server) || !begin(server) || tq_store_check(server->store, &err) != 0)
        return;
    struct tq_review review = { server, server->adoption, sight, .let_through = json_object() };
    review.inquiry = (struct tq_slurm_inquiry){
        sight->index, sight->has_all_partitions, tq_server_now_ms(server), may_return, &review,
        false
    };
    take_up_events(server, server->adoption);
    review_links(&review);
    const struct tq_slurm_listing *listing = sight->index->listing;
    /* A row that cannot be read must not pass for a job that is gone. */
    for (size_t i = 0; i < listing->job_count && tq_store_check(server->store, &err) == 0; i++)
        if (tq_sight_is_guest(sight, &listing->jobs[i]))
            review_job(&review, &listing->jobs[i]);
    take_up_handback(server, sight->handed_back_ms);
    remind_of_stranded(server, review.stranded);
    sight->wants_all_partitions = review.inquiry.needs_all_partitions;
    json_decref(review.let_through);
}

void tq_adoption_forget(struct tq_server *server)
{
    if (!server->adoption)
        return;
    json_decref(server->adoption->links);
    json_decref(server->adoption->standings);
    free(server->adoption);
    server->adoption = NULL;
}
