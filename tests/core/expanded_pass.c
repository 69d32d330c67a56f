/* The expanded twin's pass: keeping, then takers whose nodes are free, then the queue. */
#include "tests/core/expanded.h"

static enum tq_prospect prospect_of(struct expanded *twin, const struct unit *unit)
{
    const struct tq_dependency *after = unit->task->after;
    enum tq_outcome outcome = TQ_OUTCOME_COMPLETED;
    if (!unit->task->after_count)
        return TQ_PROSPECT_MET;
    for (struct unit *other = twin->units; other < end_of_units(twin); other++) {
        if (other->task != &unit->job->tasks[after->on] || other->state == UNIT_COMPLETED)
            continue;
        if (other->state != UNIT_FAILED)
            return TQ_PROSPECT_OPEN;
        outcome = TQ_OUTCOME_FAILED;
    }
    return tq_prospect_of(after->kind, true, outcome);
}

static bool is_in_queue(struct expanded *twin, const struct unit *unit)
{
    if (unit->state != UNIT_WAITING || unit->job->hold_until_ms > twin->now_ms ||
        prospect_of(twin, unit) != TQ_PROSPECT_MET)
        return false;
    int64_t running = 0;
    for (struct unit *other = twin->units; other < end_of_units(twin); other++)
        running += other->task == unit->task && unit_holds_nodes(other);
    return (!unit->task->most_running || running < unit->task->most_running) &&
           !expanded_note(twin, SAW_PARKING, !rooms_hold(rooms_when_empty(twin), unit));
}

static bool goes_before(struct expanded *twin, const struct unit *a, const struct unit *b)
{
    bool is_within = expanded_is_within_guarantee(twin, a);
    if (is_within != expanded_is_within_guarantee(twin, b))
        return is_within;
    return expanded_compare_ranks(a, b) > 0;
}

/* The first in the queue's order that has not been visited, which it then is. */
static struct unit *visit_next(struct expanded *twin, bool *is_visited)
{
    struct unit *best = NULL;
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit->state == UNIT_WAITING && !is_visited[unit - twin->units] &&
            (!best || goes_before(twin, unit, best)) && is_in_queue(twin, unit))
            best = unit;
    if (best)
        is_visited[best - twin->units] = true;
    return best;
}

/* Until its victims are to be gone, what other takers hold is not free either. */
static bool is_free_for(struct expanded *twin, const struct unit *taker)
{
    struct node_rooms rooms = twin->capacity;
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit_holds_nodes(unit) &&
            (unit == taker || unit->state != UNIT_DUE || taker->start_ms > twin->now_ms))
            rooms_apply(&rooms, unit, -1);
    for (int node = 0; node < EXPANDED_NODES; node++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            if (taker->vnodes_on[node] && rooms.on[node].of[r] < 0)
                return false;
    return true;
}

static void start_takers(struct expanded *twin)
{
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit->state == UNIT_DUE && is_free_for(twin, unit))
            expanded_start(twin, unit);
        else if (unit->state == UNIT_DUE && unit->start_ms > twin->now_ms &&
                 rooms_hold(rooms_now(twin), unit))
            unit->state = UNIT_WAITING;
}

/* Any waiting job counts, whatever stands ahead of it. */
static bool would_be_taken(struct expanded *twin, struct unit *unit)
{
    for (struct unit *taker = twin->units; taker < end_of_units(twin); taker++)
        if (is_in_queue(twin, taker) && expanded_would_take(twin, taker, unit))
            return expanded_note(twin, SAW_KEEPING_GIVE_WAY, true);
    return false;
}

/* A task's instances start in order. */
static struct unit *next_to_keep(struct expanded *twin, const struct expanded_job *job)
{
    const struct tq_task_spec *tried = NULL;
    struct node_rooms rooms = rooms_now(twin);
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++) {
        if (unit->job != job || unit->task == tried || !is_in_queue(twin, unit))
            continue;
        if (expanded_place(unit, rooms, NULL, rooms) && !would_be_taken(twin, unit))
            return unit;
        tried = unit->task;
    }
    return NULL;
}

static void keep(struct expanded *twin, struct expanded_job *job)
{
    for (struct unit *unit;
         !job->gives_back && job->freed_millicores > 0 && (unit = next_to_keep(twin, job));) {
        expanded_note(twin, SAW_KEEPING, true);
        expanded_start(twin, unit);
        job->freed_millicores -= unit_millicores(unit);
    }
    job->freed_millicores = 0;
}

static bool try_start(struct expanded *twin, struct unit *unit, struct booking booking)
{
    bool outlasts = booking.unit && twin->now_ms + unit->task->limit_ms > booking.start_ms;
    if (!expanded_place(unit, rooms_now(twin), outlasts ? booking.unit : NULL,
                        rooms_planned_at(twin, booking.start_ms)))
        return false;
    expanded_note(twin, SAW_BACKFILL, booking.unit);
    expanded_start(twin, unit);
    return true;
}

struct walk {
    bool was_refused[EXPANDED_UNITS];
    const struct unit *reserved;
};

/* Goes down the queue until a job starts or preempts. False if none does. */
static bool serve_one(struct expanded *twin, struct walk *walk)
{
    bool is_visited[EXPANDED_UNITS] = { false };
    struct booking booking = { 0 };
    for (struct unit *unit; (unit = visit_next(twin, is_visited));) {
        if (try_start(twin, unit, booking) || expanded_take(twin, unit, booking)) {
            if (unit->state == UNIT_DUE && is_free_for(twin, unit))
                expanded_start(twin, unit);
            twin->has_gone_back |=
                walk->was_refused[unit - twin->units] || walk->reserved != booking.unit;
            return true;
        }
        walk->was_refused[unit - twin->units] = true;
        if (!twin->backfills)
            break;
        if (booking.unit)
            continue;
        booking = expanded_book(twin, unit);
        twin->has_gone_back |= walk->reserved && walk->reserved != unit;
        walk->reserved = unit;
    }
    return false;
}

void expanded_pass(struct expanded *twin)
{
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit->state == UNIT_WAITING && prospect_of(twin, unit) == TQ_PROSPECT_BROKEN)
            unit->state = UNIT_FAILED;
    for (int32_t priority = EXPANDED_TOP_PRIORITY; priority >= 0; priority--)
        for (int id = 0; id < PLAYER_JOBS; id++)
            if (twin->jobs[id].freed_millicores && twin->jobs[id].priority == priority)
                keep(twin, &twin->jobs[id]);
    start_takers(twin);
    struct walk walk = { 0 };
    while (serve_one(twin, &walk)) {
    }
}
