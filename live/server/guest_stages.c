/* What is to be done about a job of Slurm's, by how far it has got on either side. */
#include "live/server/guest.h"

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
    if (tq_slurm_is_steered(guest->job)) { /* a controller that crashed has brought that back */
        tq_sight_update(guest->review->sight, guest->job, "ReservationName=", false);
        return false;
    }
    if (!tq_link_may_be_pinned(guest->link, standing))
        return true;
    if (tq_link_is_pinned(guest->link, guest->job)) {
        const json_t *words = json_object_get(guest->link, "unpin");
        tq_sight_unpin(guest->review->sight, guest->job,
                       json_string_value(json_array_get(words, 0)),
                       json_string_value(json_array_get(words, 1)));
        return false;
    }
    tq_guest_note(guest, "unpinned", json_integer(tq_json_get_number(standing, "attempts", 0)));
    /* Slurm now spells its size in another way, which is no change. */
    if (!tq_json_get_flag(guest->link, "is_found"))
        tq_guest_note(guest, "is_respelt", json_true());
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

/* If it ran unseen, an attempt that ends at once records how. The link stays while Slurm lists the
 * job, since its owner may requeue it, and a controller that crashes may forget that it ran. */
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
    if (is_finished(guest))
        tq_guest_note(guest, "ended_after", json_integer(job->restarts));
    else
        tq_guest_unlink(guest);
}

/* True once the hold of a `scontrol requeuehold` is in its mark, for the job that it becomes. */
static bool keep_hold(struct tq_guest *guest)
{
    struct tq_slurm_mark mark = { TQ_MARK_HELD_BY_OWNER, guest->mark.count, "", false };
    char word[TQ_MARK_WORD_SIZE];
    if (guest->job->priority > 0 || guest->mark.state != TQ_MARK_QUEUED || guest->mark.is_owners)
        return true;
    (void)tq_slurm_word_mark(guest->job, mark, word);
    tq_sight_update(guest->review->sight, guest->job, word, false);
    return false;
}

/* Its job here is finished, and Slurm's is not. */
static void follow_finished(struct tq_guest *guest)
{
    const json_t *standing = tq_guest_standing(guest);
    bool is_rejected = tq_json_get_outcome(standing, "outcome") == TQ_OUTCOME_REJECTED;
    bool is_revived = tq_link_is_revived(guest->link, guest->job);
    if (!is_rejected && !is_revived && !json_object_get(guest->link, "returned_as")) {
        tq_sight_order(guest->review->sight, guest->job, "scancel", NULL);
    } else if (guest->job->stage != TQ_SLURM_WAITING ||
               ((!is_revived || keep_hold(guest)) && unpin(guest))) {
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
        tq_guest_cancel(guest, TQ_HANDED_BACK);
}

void tq_guest_follow(struct tq_guest *guest)
{
    enum tq_slurm_stage stage = guest->job->stage;
    bool is_under_way = tq_guest_is_under_way(guest);
    if (guest->review->sight->handed_back_ms && stage != TQ_SLURM_ENDED) {
        guest->review->stranded += stage == TQ_SLURM_WAITING && guest->mark.state != TQ_MARK_NONE;
        if (guest->link && !tq_link_is_revived(guest->link, guest->job))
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
