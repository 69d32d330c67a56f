/* Who holds a job of Slurm's: its owner or an operator, on either side; or a gate, for what Slurm
 * would not start yet. */
#include "live/server/guest.h"
#include "live/server/holds.h"

#define GATE_SIZE 300

static const char *holds_of(const struct tq_guest *guest)
{
    return tq_json_get_text(tq_guest_standing(guest), "holds", "");
}

bool tq_guest_is_let_through(const struct tq_guest *guest)
{
    if (guest->job->stage != TQ_SLURM_WAITING)
        return guest->job->stage != TQ_SLURM_ENDED;
    return tq_guest_is_under_way(guest) ||
           (tq_guest_id(guest) && !json_object_get(tq_guest_standing(guest), "outcome") &&
            !*holds_of(guest));
}

/* A member that is held keeps its gate, since the core could else start it as it is released. */
static bool passes_throttle(struct tq_guest *guest, bool was_let_through, bool could_start)
{
    int64_t throttle = tq_json_get_number(guest->link, "throttle", 0);
    char key[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(key, guest->job->array_id);
    int64_t others = tq_json_get_number(guest->review->let_through, key, 0) - was_let_through;
    bool passes = !throttle || (could_start && others < throttle);
    if (throttle)
        tq_json_put_number(guest->review->let_through, key, others + passes);
    return passes;
}

const char *tq_guest_find_gate(struct tq_guest *guest, bool was_let_through)
{
    static char gate[GATE_SIZE];
    const char *refusal = tq_json_get_text(guest->link, "refusal", NULL);
    enum tq_prospect prospect = tq_slurm_prospect(&guest->review->inquiry, guest->job);
    bool could_start = !refusal && prospect == TQ_PROSPECT_MET &&
                       !tq_mark_is_hold(tq_link_state(guest->link, tq_guest_standing(guest)));
    bool passes = passes_throttle(guest, was_let_through, could_start);
    if (refusal)
        snprintf(gate, sizeof gate, "its new terms in Slurm are refused: %s", refusal);
    else if (prospect != TQ_PROSPECT_MET)
        snprintf(gate, sizeof gate,
                 prospect == TQ_PROSPECT_OPEN ? "it depends on %s"
                                              : "its dependency can never be met: %s",
                 guest->job->dependency);
    else if (!passes)
        snprintf(gate, sizeof gate, "its array runs at most %lld at a time",
                 (long long)tq_json_get_number(guest->link, "throttle", 0));
    else
        return NULL;
    return gate;
}

struct holders {
    bool owner, operator, site;
};

static struct holders holders_here(const struct tq_guest *guest)
{
    const char *holds = holds_of(guest);
    return (struct holders){ strchr(holds, 'u'), strchr(holds, 'o'),
                             strchr(holds, 's') && !json_object_get(guest->link, "gate") };
}

/* Its `cause` stands while people's holds do. */
static void set_holds(struct tq_guest *guest, struct holders holders, const char *gate)
{
    const char *former_gate = tq_json_get_text(guest->link, "gate", "");
    const char *cause = tq_json_get_text(tq_guest_standing(guest), "hold_cause", "");
    char named[4];
    gate = holders.site ? NULL : gate;
    snprintf(named, sizeof named, "%s%s%s", holders.owner ? "u" : "", holders.operator? "o" : "",
             holders.site || gate ? "s" : "");
    if (strcmp(named, holds_of(guest)) == 0 && strcmp(former_gate, gate ? gate : "") == 0)
        return;
    bool keeps_cause = holders.owner && *cause && strcmp(cause, former_gate) != 0;
    tq_set_holds(guest->server, tq_guest_id(guest), named, keeps_cause ? cause : gate);
    tq_guest_forget_standing(guest);
    tq_guest_note_text(guest, "gate", gate);
}

void tq_guest_take_up_holds(struct tq_guest *guest)
{
    const struct tq_slurm_listed_job *job = guest->job;
    /* An administrator can go round job_submit.lua, and it may not be installed. */
    bool is_released =
        job->stage == TQ_SLURM_WAITING && job->priority > 0 && !tq_guest_is_under_way(guest);
    bool is_first = !json_object_get(guest->link, "count");
    if (!is_released && guest->mark.count == tq_json_get_number(guest->link, "count", -1))
        return;
    struct holders holders = holders_here(guest);
    if (guest->mark.is_owners && guest->mark.state == TQ_MARK_QUEUED)
        holders.owner = false;
    else if (is_released || !tq_mark_is_hold(guest->mark.state))
        holders = (struct holders){ .site = holders.site && is_first };
    else if (guest->mark.state == TQ_MARK_HELD_BY_OWNER)
        holders.owner = true;
    else
        holders.operator= true;
    char gate[GATE_SIZE];
    snprintf(gate, sizeof gate, "%s", tq_json_get_text(guest->link, "gate", ""));
    set_holds(guest, holders, *gate ? gate : NULL);
    tq_guest_note(guest, "count", json_integer(guest->mark.count));
}

void tq_guest_set_gate(struct tq_guest *guest, const char *gate)
{
    set_holds(guest, holders_here(guest), gate);
}

/* A gate is not shown, since Slurm shows the dependency and the throttle. */
void tq_guest_write_mark(struct tq_guest *guest)
{
    const json_t *standing = tq_guest_standing(guest);
    const char *cause = tq_json_get_text(standing, "hold_cause", "");
    if (strcmp(cause, tq_json_get_text(guest->link, "gate", "")) == 0 && !strstr(cause, "never"))
        cause = "";
    struct tq_slurm_mark mark = { .state = tq_link_state(guest->link, standing),
                                  .count = guest->mark.count,
                                  .text = tq_json_get_text(guest->link, "refusal", cause) };
    if (!standing && tq_mark_is_hold(guest->mark.state))
        mark.state = guest->mark.state;
    char word[TQ_MARK_WORD_SIZE];
    if (tq_slurm_word_mark(guest->job, mark, word))
        tq_sight_update(guest->review->sight, guest->job, word, false);
    if (!guest->mark.is_owners && tq_slurm_word_comment(guest->job, word))
        tq_sight_update(guest->review->sight, guest->job, word, true);
}
