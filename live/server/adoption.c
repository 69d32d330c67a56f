#include "live/server/adoption.h"

#include <stdlib.h>
#include <unistd.h>

#include "live/server/events.h"
#include "live/server/guest.h"
#include "live/server/job_rows.h"
#include "live/server/turn.h"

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
    tq_guest_follow(&guest);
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
                                        ? TQ_HANDED_BACK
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
    tq_server_notice(server, handed_back_ms ? "the partitions are " TQ_HANDED_BACK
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
