/* Finds the first time at which two runs decide differently. */
#include <string.h>

#include "experiments/explain_record.h"

struct walk {
    struct tq_diff *diff;
    const size_t *row_in_a;
};

const char *tq_deed_name(const struct tq_deed *deed)
{
    static const char *const names[] = { [TQ_DEED_SUSPEND] = "suspended",
                                         [TQ_DEED_RESUME] = "resumed",
                                         [TQ_DEED_START] = "started",
                                         [TQ_DEED_PLACE] = "placed" };
    return names[deed->kind] ? names[deed->kind] : tq_outcome_name(deed->outcome);
}

/* Deeds come by job, and that order stays among those of one kind. */
static void offer(struct tq_parting *parting, int64_t time_ms, const struct tq_deed *deed)
{
    if (time_ms > parting->time_ms)
        return;
    if (time_ms < parting->time_ms) {
        parting->time_ms = time_ms;
        parting->count = 0;
    }
    size_t at = (size_t)tq_min((int64_t)parting->count++, TQ_DEEDS_SHOWN);
    for (; at > 0 && parting->deeds[at - 1].kind > deed->kind; at--)
        if (at < TQ_DEEDS_SHOWN)
            parting->deeds[at] = parting->deeds[at - 1];
    if (at < TQ_DEEDS_SHOWN)
        parting->deeds[at] = *deed;
}

static const char *reason_for(enum tq_deed_kind kind, const struct tq_record_entry *entry)
{
    enum tq_reason reason = kind == TQ_DEED_END ? entry->stop_reason : entry->reason;
    bool has_one = kind != TQ_DEED_SUSPEND && kind != TQ_DEED_RESUME && reason < TQ_REASON_COUNT;
    return has_one ? tq_reason_text(reason) : "";
}

static int64_t time_of(enum tq_deed_kind kind, const struct tq_record_entry *entry)
{
    return !entry ? TQ_NO_TIME : kind == TQ_DEED_END ? entry->end_ms : entry->time_ms;
}

static void note(const struct walk *walk, enum tq_deed_kind kind, int side,
                 const struct tq_record_entry *const pair[TQ_SIDES])
{
    const struct tq_record_entry *own = pair[side], *other = pair[!side];
    int64_t time_ms = time_of(kind, own);
    if (time_ms > walk->diff->first_in_time.time_ms)
        return;
    struct tq_deed deed = { .kind = kind,
                            .side = side,
                            .task = own->task,
                            .instance = own->instance,
                            .attempt = own->attempt,
                            .outcome = own->outcome,
                            .reason = reason_for(kind, own),
                            .other_ms = time_of(kind, other) };
    deed.rows[side] = own->row;
    deed.rows[!side] = (side ? walk->row_in_a : walk->diff->row_in_b)[own->row];
    deed.first_nodes[side] = own->first_node;
    deed.first_nodes[!side] = other ? other->first_node : 0;
    offer(&walk->diff->first, time_ms, &deed);
    if (kind != TQ_DEED_PLACE)
        offer(&walk->diff->first_in_time, time_ms, &deed);
}

static void compare_pair(const struct walk *walk, const struct tq_record_entry *a,
                         const struct tq_record_entry *b)
{
    const struct tq_record_entry *const pair[TQ_SIDES] = { a, b };
    if (a->time_ms != b->time_ms) {
        note(walk, a->kind, b->time_ms < a->time_ms, pair);
        return;
    }
    if (a->kind == TQ_DEED_START && a->nodes != b->nodes)
        note(walk, TQ_DEED_PLACE, 0, pair);
    if (a->kind == TQ_DEED_START && (a->end_ms != b->end_ms || a->outcome != b->outcome))
        note(walk, TQ_DEED_END, b->end_ms < a->end_ms, pair);
}

static void note_alone(const struct walk *walk, int side, const struct tq_record_entry *entry)
{
    const struct tq_record_entry *pair[TQ_SIDES] = { NULL, NULL };
    pair[side] = entry;
    note(walk, entry->kind, side, pair);
}

static void walk_records(const struct walk *walk, const struct tq_record records[TQ_SIDES])
{
    const struct tq_record_entry *a = records[0].entries.items, *b = records[1].entries.items;
    size_t count_a = records[0].entries.count, count_b = records[1].entries.count;
    for (size_t i = 0, j = 0; i < count_a || j < count_b;) {
        int order = i == count_a ? 1 : j == count_b ? -1 : tq_record_compare(&a[i], &b[j]);
        if (order < 0)
            note_alone(walk, 0, &a[i++]);
        else if (order > 0)
            note_alone(walk, 1, &b[j++]);
        else
            compare_pair(walk, &a[i++], &b[j++]);
    }
}

/* The question to one run, at the time of `first_in_time`. */
struct question {
    struct tq_diff *diff;
    int side;
    bool is_answered;
};

static bool needs_answer(const struct tq_deed *deed, int side)
{
    return deed->side != side && deed->rows[side] != TQ_NO_ROW && deed->kind != TQ_DEED_END &&
           deed->kind != TQ_DEED_SUSPEND;
}

static void name_hold(struct tq_deed *deed, const struct question *question,
                      const struct tq_waiting *waiting)
{
    const struct tq_why *found = NULL;
    for (const struct tq_why *why = waiting->jobs; why < waiting->jobs + waiting->count; why++)
        if (why->job == deed->rows[question->side] && (!found || why->task == deed->task))
            found = why;
    if (found)
        deed->held_elsewhere = tq_waiter_hold(question->diff->runs[question->side]->trace,
                                              &(struct tq_waiter){ .why = *found });
}

static int answer(void *self, const struct tq_state *state, const struct tq_waiting *waiting,
                  struct tq_error *err)
{
    struct question *question = self;
    (void)state;
    struct tq_diff *diff = question->diff;
    for (size_t i = 0; i < diff->first_in_time.count && i < TQ_DEEDS_SHOWN; i++)
        if (needs_answer(&diff->first_in_time.deeds[i], question->side))
            name_hold(&diff->first_in_time.deeds[i], question, waiting);
    /* Choices of nodes come last, so at one time the two lists begin alike. */
    for (size_t i = 0; i < diff->first_in_time.count && i < TQ_DEEDS_SHOWN; i++)
        if (diff->first.time_ms == diff->first_in_time.time_ms)
            diff->first.deeds[i] = diff->first_in_time.deeds[i];
    question->is_answered = true;
    return tq_failure(err, "the rest of the replay is not needed");
}

int tq_find_partings(struct tq_diff *diff, const struct tq_record records[TQ_SIDES],
                     const size_t *row_in_a, struct tq_error *err)
{
    diff->first.time_ms = diff->first_in_time.time_ms = TQ_NEVER_MS;
    walk_records(&(struct walk){ diff, row_in_a }, records);
    for (int side = 0; side < TQ_SIDES && diff->first_in_time.count > 0; side++) {
        struct question question = { diff, side, false };
        struct tq_replay replay = { .trace = diff->runs[side]->trace,
                                    .config = diff->runs[side]->config,
                                    .inquiry = { &diff->first_in_time.time_ms, 1, &question,
                                                 answer } };
        if (tq_simulate(&replay, err) < 0 && !question.is_answered)
            return -1;
    }
    return 0;
}
