/* First the server and job_submit.lua stop taking jobs, and only then are jobs listed. So none that
 * is sent meanwhile can be left held. */
#include "live/server/handback.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/array.h"
#include "live/server/links.h"
#include "live/slurm/asking.h"
#include "live/slurm/running.h"
#include "live/system.h"
#include "live/wire.h"

#define PATIENCE_MS (2 * TQ_MINUTE_MS)
#define PAUSE_US 100000
#define MOST_TARGETS 200
#define MOST_ROUNDS_IN_VAIN 5

/* A job's mark goes last, so that a second run finds what the first left undone. */
enum step {
    UNPIN,
    LET_GO,
    UNMARK,
    STEP_COUNT
};

struct work {
    struct tq_handback *handback;
    struct tq_store *store; /* NULL if it is lost */
    json_t *links;
    json_t *orders[STEP_COUNT]; /* each a map from a word to the ids that it is for */
    json_t *counted;
    struct tq_slurm_listing listing;
    struct tq_error *err;
};

/* `output` may be NULL. */
static int run(const char *const *words, struct tq_span *output, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    struct tq_slurm_command command = { 0 };
    struct tq_span unread = { 0 };
    int status = tq_slurm_ask(&arena, words, NULL, &command, err) == 0
                     ? tq_slurm_run(&command, PATIENCE_MS, output ? output : &unread, err)
                     : -1;
    free((char *)unread.text);
    tq_arena_free(&arena);
    return status;
}

/* Unlike a partition's settings, a reservation outlasts a restart of slurmctld. */
static int tell_script(bool is_handed_back, struct tq_error *err)
{
    static const char name[] = "ReservationName=" TQ_HANDBACK_RESERVATION;
    static const char *const show[] = { "scontrol", "--oneliner", "show", "reservations", NULL };
    static const char *const drop[] = { "scontrol", "delete", name, NULL };
    static const char *const make[] = { "scontrol",   "create",     "reservation",
                                        name,         "Users=root", "StartTime=now+3650days",
                                        "Duration=1", "Nodes=ALL",  "Flags=OVERLAP,IGNORE_JOBS",
                                        NULL };
    struct tq_span shown;
    if (run(show, &shown, err) != 0)
        return -1;
    bool is_there = strstr(shown.text, "ReservationName=" TQ_HANDBACK_RESERVATION " ");
    free((char *)shown.text);
    return is_there == is_handed_back ? 0 : run(is_handed_back ? make : drop, NULL, err);
}

/* Returns the file's time, or -1 with `err` filled. */
static int64_t tell_server(const char *folder, struct tq_error *err)
{
    char path[PATH_MAX + sizeof TQ_HANDBACK_FILE];
    snprintf(path, sizeof path, "%s/" TQ_HANDBACK_FILE, folder);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644);
    int64_t time_ms = file >= 0 && fsync(file) == 0 ? tq_handback_time_ms(folder) : 0;
    if (!time_ms)
        (void)tq_failure(err, "cannot write %.300s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return time_ms ? time_ms : -1;
}

static int await_server(const struct work *work, int64_t time_ms)
{
    for (int64_t began_ms = tq_steady_ms(); work->handback->is_served(); usleep(PAUSE_US)) {
        json_t *taken_up = tq_store_setting(work->store, TQ_HANDBACK_SETTING);
        bool has_stopped = json_integer_value(taken_up) == time_ms;
        json_decref(taken_up);
        if (has_stopped)
            break;
        if (tq_steady_ms() - began_ms > PATIENCE_MS)
            return tq_failure(work->err, "the server does not let go of the jobs; stop it");
    }
    return 0;
}

static void order(struct work *work, enum step step, const char *word, const char *id)
{
    if (!json_object_get(work->orders[step], word))
        json_object_set_new_nocheck(work->orders[step], word, json_array());
    json_array_append_new(json_object_get(work->orders[step], word), json_string(id));
}

static void count(struct work *work, const struct tq_slurm_listed_job *job, size_t *counter)
{
    *counter += !json_object_get(work->counted, job->id);
    json_object_set_new(work->counted, job->id, json_true());
}

/* The server may have died before it wrote a hold into the mark, or before it saw one there. */
static enum tq_mark_state state_of(const json_t *link, const json_t *standing,
                                   struct tq_slurm_mark mark)
{
    if (!standing || mark.count != tq_json_get_number(link, "count", -1))
        return mark.state;
    return (enum tq_mark_state)tq_json_get_number(link, "returned_as",
                                                  tq_link_state(link, standing));
}

/* scontrol changes the nodes of only one job at a time. */
static void unpin(struct work *work, const struct tq_slurm_listed_job *job, const json_t *words)
{
    char id[sizeof "JobId=" + (size_t)2 * TQ_NUMBER_TEXT_SIZE];
    snprintf(id, sizeof id, "JobId=%s", job->id);
    (void)run((const char *[]){ "scontrol", "update", id,
                                json_string_value(json_array_get(words, 0)),
                                json_string_value(json_array_get(words, 1)), NULL },
              NULL, work->err);
}

static void let_go(struct work *work, const struct tq_slurm_listed_job *job, const json_t *link,
                   const json_t *standing)
{
    if (tq_link_may_be_pinned(link, standing) && tq_link_is_pinned(link, job))
        unpin(work, job, json_object_get(link, "unpin"));
    if (tq_slurm_is_steered(job))
        order(work, UNPIN, "ReservationName=", job->id);
    if (job->restarts)
        order(work, UNPIN, "StartTime=now", job->id);
    enum tq_mark_state state = state_of(link, standing, tq_slurm_mark_of(job));
    order(work, LET_GO,
          state == TQ_MARK_HELD_BY_OWNER      ? "uhold"
          : state == TQ_MARK_HELD_BY_OPERATOR ? "hold"
                                              : "release",
          job->id);
    count(work, job, tq_mark_is_hold(state) ? &work->handback->held : &work->handback->released);
}

static bool is_suspended_by_server(const struct work *work, const json_t *link)
{
    return link && tq_store_number(work->store,
                                   "SELECT count(*) FROM attempts WHERE job = ? AND end_ms IS NULL "
                                   "AND json_extract(orders, '$.note.is_paused')",
                                   "i", tq_json_get_number(link, "job", 0)) > 0;
}

static void plan_job(struct work *work, const struct tq_slurm_listed_job *job)
{
    const json_t *link = json_object_get(work->links, job->id);
    link = tq_link_is_of(link, job) ? link : NULL;
    json_t *standing = json_object_get(link, "job") ? tq_link_standing(work->store, link) : NULL;
    char word[TQ_MARK_WORD_SIZE];
    (void)tq_slurm_word_mark(job, (struct tq_slurm_mark){ .text = "" }, word);
    if (tq_json_get_flag(standing, "is_cancelled") && !json_object_get(link, "returned_as") &&
        !tq_link_is_revived(link, job)) {
        order(work, LET_GO, "scancel", job->id);
        count(work, job, &work->handback->cancelled);
    } else if (job->stage == TQ_SLURM_SUSPENDED && is_suspended_by_server(work, link)) {
        order(work, LET_GO, "resume", job->id);
        count(work, job, &work->handback->resumed);
    } else {
        if (job->stage == TQ_SLURM_WAITING)
            let_go(work, job, link, standing);
        else
            count(work, job, &work->handback->running);
        order(work, UNMARK, word, job->id);
        if (tq_slurm_word_comment(job, word))
            order(work, UNMARK, word, job->id);
    }
    json_decref(standing);
}

static int give(struct work *work, enum step step, const char *word, const json_t *ids)
{
    int status = 0;
    for (size_t first = 0; first < json_array_size(ids); first += MOST_TARGETS) {
        char list[sizeof "JobId=" + (size_t)MOST_TARGETS * 2 * TQ_NUMBER_TEXT_SIZE], *end = list;
        for (size_t i = first; i < first + MOST_TARGETS && i < json_array_size(ids); i++)
            end = stpcpy(stpcpy(end, i > first        ? ","
                                     : step == LET_GO ? ""
                                                      : "JobId="),
                         json_string_value(json_array_get(ids, i)));
        const char *update[] = { "scontrol", "update", word, list, NULL };
        const char *verb[] = { "scontrol", word, list, NULL };
        status |=
            run(step != LET_GO ? update : verb + (strcmp(word, "scancel") == 0), NULL, work->err);
    }
    return status;
}

/* A job that has begun or ended since it was listed makes an order fail, and the next listing shows
 * what is left. A pin that will not go is no reason to keep a job held. */
static int give_orders(struct work *work)
{
    int status = 0;
    for (enum step step = 0; step < STEP_COUNT; step++) {
        const char *word;
        json_t *ids;
        json_object_foreach(status == 0 ? work->orders[step] : NULL, word, ids)
        {
            status |= give(work, step, word, ids) != 0 && step >= LET_GO ? -1 : 0;
        }
        json_object_clear(work->orders[step]);
    }
    return status;
}

static int list_jobs(struct work *work)
{
    struct tq_slurm_command command;
    struct tq_span output;
    tq_arena_free(&work->listing.arena);
    work->listing = (struct tq_slurm_listing){ 0 };
    if (tq_slurm_ask_for_jobs(&work->listing, NULL, &command, work->err) != 0 ||
        tq_slurm_run(&command, PATIENCE_MS, &output, work->err) != 0)
        return -1;
    int status =
        tq_slurm_take_jobs(&work->listing, &command, output.text, output.length, work->err);
    free((char *)output.text);
    return status;
}

/* Returns one that still has a mark, or NULL. One that is completing may be about to be held. */
static const struct tq_slurm_listed_job *plan(struct work *work)
{
    const struct tq_slurm_listed_job *left = NULL;
    for (size_t i = 0; i < work->listing.job_count; i++) {
        const struct tq_slurm_listed_job *job = &work->listing.jobs[i];
        enum tq_mark_state state = tq_slurm_mark_of(job).state;
        if (state == TQ_MARK_NONE || state == TQ_MARK_OWN || job->stage == TQ_SLURM_ENDED ||
            (job->stage == TQ_SLURM_COMPLETING && job->priority > 0))
            continue;
        left = job;
        if (job->stage != TQ_SLURM_COMPLETING)
            plan_job(work, job);
    }
    return left;
}

static int release_all(struct work *work)
{
    int failures = 0;
    for (int64_t began_ms = tq_steady_ms(); list_jobs(work) == 0; usleep(PAUSE_US)) {
        size_t known_count = json_object_size(work->counted);
        const struct tq_slurm_listed_job *left = plan(work);
        if (work->store && tq_store_check(work->store, work->err) != 0)
            return -1;
        if (!left)
            return 0;
        if (give_orders(work) != 0 && ++failures == MOST_ROUNDS_IN_VAIN)
            return -1;
        if (json_object_size(work->counted) > known_count)
            began_ms = tq_steady_ms();
        else if (tq_steady_ms() - began_ms > PATIENCE_MS)
            return tq_failure(work->err, "job %s is still %s", left->id, left->state);
    }
    return -1;
}

static int hand_back(struct work *work)
{
    struct tq_handback *handback = work->handback;
    int64_t time_ms = work->store ? tell_server(handback->folder, work->err) : 0;
    if (time_ms < 0 || tell_script(true, work->err) != 0 ||
        (work->store && await_server(work, time_ms) != 0))
        return -1;
    if (work->store) {
        work->links = tq_links_load(work->store);
        handback->left_waiting = (size_t)tq_max(
            0, tq_store_number(work->store,
                               "SELECT count(*) FROM jobs WHERE end_ms IS NULL AND "
                               "json_extract(record, '$.slurm_job') IS NULL AND id NOT IN "
                               "(SELECT job FROM attempts WHERE end_ms IS NULL)",
                               ""));
    }
    return release_all(work);
}

int tq_hand_back(struct tq_handback *handback, struct tq_error *err)
{
    struct work work = { .handback = handback, .err = err };
    if (!handback->is_store_lost && !(work.store = tq_store_open(handback->folder, false, err)))
        return -1;
    work.counted = json_object();
    for (enum step step = 0; step < STEP_COUNT; step++)
        work.orders[step] = json_object();
    int status = hand_back(&work);
    for (enum step step = 0; step < STEP_COUNT; step++)
        json_decref(work.orders[step]);
    json_decref(work.counted);
    json_decref(work.links);
    tq_arena_free(&work.listing.arena);
    tq_store_close(work.store);
    return status;
}

/* The server goes first: it also takes what job_submit.lua has let pass. */
int tq_take_again(const char *folder, struct tq_error *err)
{
    char path[PATH_MAX + sizeof TQ_HANDBACK_FILE];
    snprintf(path, sizeof path, "%s/" TQ_HANDBACK_FILE, folder);
    if (unlink(path) != 0 && errno != ENOENT)
        return tq_failure(err, "cannot remove %.300s: %s", path, strerror(errno));
    return tell_script(false, err);
}
