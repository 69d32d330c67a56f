#include "analysis/division_sweep.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/division_parents.h"
#include "core/base/heap.h"

/* Adds up a rate that changes in steps. */
struct meter {
    double rate, usage;
    int64_t read_ms;
    size_t jobs;
};

struct sweep {
    struct tq_division *division;
    enum tq_basis basis;
    struct tq_due_tree tree;
    size_t *leaves;       /* by claimant */
    struct meter *meters; /* by claimant */
    struct meter all;
    struct tq_portion *portions; /* scratch, by name */
    struct tq_heap changes; /* to come: twice a spell's index for its start, plus one for its end */
    size_t interval;
};

static void advance(struct meter *meter, int64_t time_ms)
{
    meter->usage += meter->rate * (double)(time_ms - meter->read_ms);
    meter->read_ms = time_ms;
}

static void add_job(struct meter *meter, double rate)
{
    meter->jobs++;
    meter->rate += rate;
}

/* With the last job go the errors of rounding. */
static void remove_job(struct meter *meter, double rate)
{
    meter->rate = --meter->jobs > 0 && meter->rate > rate ? meter->rate - rate : 0;
}

static void deliver_until(struct sweep *sweep, int64_t time_ms)
{
    tq_due_deliver(&sweep->tree, sweep->all.rate * (double)(time_ms - sweep->all.read_ms));
    advance(&sweep->all, time_ms);
}

static double excess_of(struct tq_portion portion)
{
    return portion.received > portion.due ? portion.received - portion.due : 0;
}

static void record_interval(struct sweep *sweep, enum tq_credential kind)
{
    const struct tq_claimants *claimants = &sweep->division->claimants;
    struct tq_recipients *recipients = &sweep->division->of[kind];
    memset(sweep->portions, 0, recipients->count * sizeof *sweep->portions);
    for (size_t i = 0; i < claimants->list.count; i++) {
        struct tq_portion *portion = &sweep->portions[claimants->list.items[i].name[kind]];
        portion->received += sweep->meters[i].usage;
        portion->due += tq_due_of(&sweep->tree, sweep->leaves[i]);
    }
    recipients->misplaced = 0;
    for (size_t i = 0; i < recipients->count; i++) {
        struct tq_recipient *recipient = &recipients->by_number[i];
        recipient->total.due += sweep->portions[i].due;
        if (recipient->by_interval)
            recipient->by_interval[sweep->interval] = sweep->portions[i];
        if (kind == TQ_ACCOUNT)
            tq_parents_record(sweep->division, i, sweep->interval, sweep->portions[i]);
        recipients->misplaced_by_interval[sweep->interval] += excess_of(sweep->portions[i]);
        recipients->misplaced += excess_of(recipient->total);
    }
}

static int64_t interval_end_ms(const struct sweep *sweep)
{
    return sweep->division->from_ms + (int64_t)(sweep->interval + 1) * sweep->division->interval_ms;
}

static void close_interval(struct sweep *sweep)
{
    struct tq_division *division = sweep->division;
    int64_t end_ms = interval_end_ms(sweep);
    deliver_until(sweep, end_ms);
    tq_due_settle(&sweep->tree);
    for (size_t i = 0; i < division->claimants.list.count; i++)
        advance(&sweep->meters[i], end_ms);
    for (enum tq_credential kind = 0; kind < TQ_OWNER_KINDS; kind++)
        if (division->of[kind].basis == sweep->basis)
            record_interval(sweep, kind);
    for (size_t i = 0; i < division->claimants.list.count; i++)
        sweep->meters[i].usage = 0;
    division->usage_by_interval[sweep->interval++] = sweep->all.usage;
    sweep->all.usage = 0;
}

static void move_to(struct sweep *sweep, int64_t time_ms)
{
    while (time_ms > interval_end_ms(sweep))
        close_interval(sweep);
    deliver_until(sweep, time_ms);
}

static bool expect(struct sweep *sweep, int64_t time_ms, size_t change)
{
    return tq_heap_push(&sweep->changes, (struct tq_key){ time_ms, (int64_t)change }, change);
}

static bool start(struct sweep *sweep, size_t row)
{
    const struct tq_spell *spell = &sweep->division->spells[row];
    advance(&sweep->meters[spell->claimant], spell->start_ms);
    add_job(&sweep->meters[spell->claimant], spell->rate);
    add_job(&sweep->all, spell->rate);
    return expect(sweep, spell->end_ms, 2 * row + 1);
}

static void end(struct sweep *sweep, size_t row)
{
    const struct tq_spell *spell = &sweep->division->spells[row];
    advance(&sweep->meters[spell->claimant], spell->end_ms);
    remove_job(&sweep->meters[spell->claimant], spell->rate);
    remove_job(&sweep->all, spell->rate);
    tq_due_rest(&sweep->tree, sweep->leaves[spell->claimant]);
}

static bool play_changes(struct sweep *sweep, int64_t until_ms)
{
    while (sweep->changes.count > 0 && sweep->changes.items[0].key.major <= until_ms) {
        move_to(sweep, sweep->changes.items[0].key.major);
        size_t change = tq_heap_pop(&sweep->changes);
        if (change % 2 == 1)
            end(sweep, change / 2);
        else if (!start(sweep, change / 2))
            return false;
    }
    return true;
}

/* From that time until the spell's end, its owner has work. */
static bool submit(struct sweep *sweep, size_t row, int64_t time_ms)
{
    const struct tq_spell *spell = &sweep->division->spells[row];
    if (!play_changes(sweep, time_ms))
        return false;
    move_to(sweep, time_ms);
    tq_due_wake(&sweep->tree, sweep->leaves[spell->claimant]);
    return spell->start_ms == time_ms ? start(sweep, row) : expect(sweep, spell->start_ms, 2 * row);
}

static bool play(struct sweep *sweep)
{
    const struct tq_division *division = sweep->division;
    const uint32_t *order = division->by_start;
    for (size_t i = 0; i < division->spell_count; i++) {
        size_t row = order ? order[i] : i;
        int64_t time_ms =
            order ? division->spells[row].start_ms : division->trace->jobs.items[row].submit_ms;
        if (division->spells[row].counts && !submit(sweep, row, tq_max(time_ms, division->from_ms)))
            return false;
    }
    if (!play_changes(sweep, division->to_ms))
        return false;
    close_interval(sweep);
    return true;
}

bool tq_division_sweep(struct tq_division *division, enum tq_basis basis)
{
    size_t room = division->claimants.list.count + 1;
    struct sweep sweep = {
        .division = division,
        .basis = basis,
        .leaves = calloc(room, sizeof *sweep.leaves),
        .meters = calloc(room, sizeof *sweep.meters),
        .portions = calloc(room, sizeof *sweep.portions),
    };
    bool is_done =
        sweep.leaves && sweep.meters && sweep.portions &&
        tq_claims_build(division->rules, basis, &division->claimants, &sweep.tree, sweep.leaves) &&
        play(&sweep);
    free(sweep.leaves);
    free(sweep.meters);
    free(sweep.portions);
    free(sweep.changes.items);
    free(sweep.tree.claims.items);
    return is_done;
}
