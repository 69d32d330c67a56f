#include "core/shadow.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/dues.h"
#include "core/running.h"
#include "core/siting.h"

bool tq_shadow_init(struct tq_shadow *shadow, struct tq_view *view)
{
    *shadow = (struct tq_shadow){ .view = view };
    shadow->edition_of = calloc(view->cluster.node_count, sizeof *shadow->edition_of);
    shadow->rooms = calloc(view->cluster.room_amounts, sizeof *shadow->rooms);
    shadow->narrowed = tq_shape_create_blank(view->cluster.site);
    return shadow->edition_of && shadow->rooms && shadow->narrowed;
}

void tq_shadow_free(struct tq_shadow *shadow)
{
    free(shadow->spare_slots.items);
    free(shadow->trial_slots.items);
    free(shadow->edition_of);
    free(shadow->rooms);
    free(shadow->narrowed);
}

/* Other nodes' futures are never looked at. */
static bool matters(const struct tq_shadow *shadow, const struct tq_node *node)
{
    return tq_shape_can_use(shadow->shape, node->class_index);
}

static int64_t *future_room(struct tq_shadow *shadow, const struct tq_node *node)
{
    int64_t *room = shadow->rooms + (node->room - shadow->view->cluster.rooms);
    if (shadow->edition_of[node->number] != shadow->edition) {
        shadow->edition_of[node->number] = shadow->edition;
        memcpy(room, node->room, tq_room_width(node->node_class) * sizeof *room);
    }
    return room;
}

/* Adds to `slots`, or takes from it, what each part of the reserved job has in `room`. */
static inline void count_slots(const struct tq_shadow *shadow, const int64_t *room,
                               const struct tq_node_class *node_class, enum tq_direction direction,
                               int64_t *slots)
{
    const tq_parts *parts = &shadow->job->shape->parts;
    for (size_t p = 0; p < parts->count; p++)
        slots[p] += direction * tq_room_slots(room, node_class, &parts->items[p]);
}

static void apply(struct tq_shadow *shadow, const tq_runs *runs, enum tq_direction direction)
{
    int64_t least_millicores = tq_shape_smallest_part(shadow->shape)->need.of[TQ_MILLICORES];
    for (size_t i = 0; i < runs->count; i++) {
        const struct tq_run *run = &runs->items[i];
        const struct tq_node *node = &shadow->view->cluster.nodes[run->node];
        shadow->spare_millicores += direction * run->held.of[TQ_MILLICORES];
        if (!matters(shadow, node))
            continue;
        int64_t *room = future_room(shadow, node);
        /* Under a wide job most nodes have no slot for it, with the run or without. */
        if (room[TQ_MILLICORES] + run->held.of[TQ_MILLICORES] < least_millicores) {
            tq_room_apply(room, run, direction);
            continue;
        }
        count_slots(shadow, room, node->node_class, TQ_TAKE, shadow->spare_slots.items);
        tq_room_apply(room, run, direction);
        count_slots(shadow, room, node->node_class, TQ_GIVE, shadow->spare_slots.items);
    }
}

static void play(struct tq_shadow *shadow, struct tq_ending ending, enum tq_direction direction)
{
    tq_runs runs = tq_ending_runs(ending);
    apply(shadow, &runs, direction);
    shadow->ends_played++;
}

static struct tq_ending last_ending_up_to(const struct tq_shadow *shadow, int64_t time_ms)
{
    return tq_timetable_last_up_to(&shadow->view->timetable, tq_running_in_order(shadow->view),
                                   time_ms);
}

static int64_t slots_short(const struct tq_shadow *shadow, const int64_t *spare_slots)
{
    int64_t most = 0;
    for (size_t p = 0; p < shadow->job->shape->parts.count; p++)
        most = tq_max(most, -spare_slots[p]);
    return most;
}

static int64_t sum_of(const struct tq_shadow *shadow, const int64_t *slots)
{
    int64_t sum = 0;
    for (size_t p = 0; p < shadow->job->shape->parts.count; p++)
        sum += slots[p];
    return sum;
}

static void adopt(struct tq_shadow *shadow, const struct tq_shape *shape)
{
    shadow->shape = shape;
    if (shape != shadow->job->shape) {
        tq_shape_copy(shadow->narrowed, shape, shadow->view->cluster.site);
        shadow->shape = shadow->narrowed;
    }
}

/* Plays the expected ends from `at` on, until the job fits. */
static void play_forward(struct tq_shadow *shadow, struct tq_ending at)
{
    for (; at.link; at = tq_ending_beside(at, TQ_RIGHT)) {
        if (tq_ending_ms(at) > shadow->time_ms) {
            int64_t lacking = slots_short(shadow, shadow->spare_slots.items);
            if (lacking == 0)
                break;
            shadow->slots_lacking = lacking;
            shadow->time_ms = tq_ending_ms(at);
        }
        play(shadow, at, TQ_GIVE);
    }
}

static struct tq_ending first_ending(const struct tq_shadow *shadow)
{
    return tq_timetable_first(&shadow->view->timetable, tq_running_in_order(shadow->view));
}

/* A tq_start_finder. */
static int64_t find_afresh(void *self, const struct tq_shape *shape, int64_t from_ms,
                           int64_t before_ms)
{
    (void)before_ms;
    struct tq_shadow *shadow = self;
    struct tq_view *view = shadow->view;
    const tq_parts *parts = &shape->parts;
    if (!tq_view_had_memory(view, TQ_RESERVE(shadow->spare_slots, parts->count) &&
                                      TQ_RESERVE(shadow->trial_slots, parts->count)))
        return from_ms;
    adopt(shadow, shape);
    shadow->edition++;
    shadow->slots_lacking = 0;
    shadow->spare_millicores = view->cluster.idle_millicores - shape->millicores;
    for (size_t p = 0; p < parts->count; p++)
        shadow->spare_slots.items[p] =
            tq_cluster_slots(&view->cluster, shape, &parts->items[p], INT64_MAX) -
            parts->items[p].count_so_far;
    shadow->time_ms = from_ms;
    play_forward(shadow, first_ending(shadow));
    return shadow->time_ms;
}

/* Applies the jobs that end with `last`, and returns the one before them. */
static struct tq_ending apply_group(struct tq_shadow *shadow, struct tq_ending last,
                                    enum tq_direction direction)
{
    struct tq_ending at = last;
    for (int64_t time_ms = tq_ending_ms(last); at.link && tq_ending_ms(at) == time_ms;
         at = tq_ending_beside(at, TQ_LEFT))
        play(shadow, at, direction);
    return at;
}

/* Plays the expected ends backward for as long as the job still fits, but not before `soon_ms`. */
static void move_earlier(struct tq_shadow *shadow, int64_t soon_ms)
{
    struct tq_ending last = last_ending_up_to(shadow, shadow->time_ms);
    shadow->time_ms = soon_ms;
    while (last.link && tq_ending_ms(last) > soon_ms) {
        struct tq_ending earlier = apply_group(shadow, last, TQ_TAKE);
        shadow->slots_lacking = slots_short(shadow, shadow->spare_slots.items);
        if (shadow->slots_lacking > 0) {
            apply_group(shadow, last, TQ_GIVE);
            shadow->time_ms = tq_ending_ms(last);
            return;
        }
        last = earlier;
    }
}

/* The time has passed, because jobs have outlived their limits, or a reservation now rules it out.
 * Plays the ends expected since. */
static void move_to_soon(struct tq_shadow *shadow, int64_t soon_ms)
{
    shadow->slots_lacking = 0;
    for (struct tq_ending at = last_ending_up_to(shadow, soon_ms);
         at.link && tq_ending_ms(at) > shadow->time_ms; at = tq_ending_beside(at, TQ_LEFT)) {
        play(shadow, at, TQ_GIVE);
        shadow->has_gained = true;
    }
    shadow->time_ms = soon_ms;
}

/* Others have taken what it needed. */
static void move_later(struct tq_shadow *shadow)
{
    struct tq_ending last = last_ending_up_to(shadow, shadow->time_ms);
    play_forward(shadow, last.link ? tq_ending_beside(last, TQ_RIGHT) : first_ending(shadow));
}

static void move(struct tq_shadow *shadow, int64_t soon_ms)
{
    bool has_passed = shadow->time_ms < soon_ms;
    if (has_passed)
        move_to_soon(shadow, soon_ms);
    if (shadow->is_overtaken && slots_short(shadow, shadow->spare_slots.items) > 0)
        move_later(shadow);
    else if (!has_passed && shadow->slots_lacking <= 0)
        move_earlier(shadow, soon_ms);
}

static bool has_same_nodes(const struct tq_shadow *shadow, const struct tq_shape *shape)
{
    size_t words = tq_class_words(shadow->view->cluster.site);
    return shape == shadow->shape ||
           memcmp(shape->classes, shadow->shape->classes, words * sizeof shape->classes[0]) == 0;
}

/* Returns whether it is the same job's, at the same time. */
__attribute__((noinline)) static bool reserve_anew(struct tq_shadow *shadow,
                                                   const struct tq_job *job)
{
    struct tq_view *view = shadow->view;
    int64_t old_time_ms = shadow->time_ms;
    bool stands = shadow->job == job && !shadow->is_overtaken;
    /* No end can bring it before reservations leave it enough nodes. */
    int64_t soon_ms =
        tq_calendar_first_chance_ms(&view->calendar, job, tq_dues_soonest_ms(view, job));
    struct tq_opening opening = tq_calendar_opening(&view->calendar, job, soon_ms);
    bool is_like_the_last = shadow->job && shadow->job->shape == job->shape &&
                            !shadow->is_deferred && has_same_nodes(shadow, opening.shape);
    shadow->job = job;
    shadow->ends_played = 0;
    if (is_like_the_last)
        move(shadow, soon_ms);
    if (!is_like_the_last || shadow->time_ms >= opening.until_ms) {
        tq_calendar_earliest(&view->calendar, job, soon_ms, INT64_MAX, find_afresh, shadow);
        stands = false;
    }
    tq_timetable_note_walk(&view->timetable, &view->running, shadow->ends_played);
    shadow->is_deferred = shadow->time_ms >= opening.until_ms;
    shadow->is_overtaken = false;
    return stands && shadow->time_ms == tq_max(old_time_ms, tq_view_soon_ms(view));
}

bool tq_shadow_reserve(struct tq_shadow *shadow, const struct tq_job *job)
{
    const struct tq_view *view = shadow->view;
    bool is_ahead = shadow->job == job && shadow->time_ms > view->now_ms && !shadow->is_overtaken;
    if (is_ahead && shadow->is_deferred)
        return true;
    bool cannot_move = is_ahead && shadow->slots_lacking > 0 && shadow->shape == job->shape &&
                       view->calendar.count == 0 && !view->owes_cores;
    bool stands = (cannot_move || reserve_anew(shadow, job)) && !shadow->has_gained;
    shadow->has_gained = false;
    return stands;
}

/* Call before the runs are taken. */
static void take(struct tq_shadow *shadow, const tq_runs *runs, bool is_in_time)
{
    if (!is_in_time) {
        apply(shadow, runs, TQ_TAKE);
        return;
    }
    /* The future of these nodes is about to differ from their present. */
    for (size_t i = 0; i < runs->count; i++)
        future_room(shadow, &shadow->view->cluster.nodes[runs->items[i].node]);
}

static bool are_cores_free(const struct tq_cluster *cluster, const tq_runs *runs)
{
    int64_t millicores = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct tq_run *run = &runs->items[i];
        millicores =
            run->held.of[TQ_MILLICORES] + (i > 0 && run->node == run[-1].node ? millicores : 0);
        if (cluster->nodes[run->node].room[TQ_MILLICORES] < millicores)
            return false;
    }
    return true;
}

void tq_shadow_job_starting(struct tq_shadow *shadow, const struct tq_job *job, const tq_runs *runs,
                            int64_t end_ms)
{
    if (job == shadow->job || shadow->is_deferred || shadow->view->out_of_memory)
        shadow->job = NULL;
    if (!shadow->job)
        return;
    int64_t spare_millicores = shadow->spare_millicores;
    take(shadow, runs, end_ms <= shadow->time_ms);
    /* What overdraws one node leaves no fewer cores on the others. */
    if (!are_cores_free(&shadow->view->cluster, runs))
        shadow->spare_millicores = spare_millicores;
    shadow->is_overtaken = true;
}

/* Bounds what the end of a run adds just before the reserved time: the node has no more slots than
 * it has at that time, and gains no more than the run makes room for. */
static int64_t most_slots_gained(struct tq_shadow *shadow, const struct tq_run *run)
{
    const struct tq_node *node = &shadow->view->cluster.nodes[run->node];
    const struct tq_part *part = tq_shape_smallest_part(shadow->shape);
    if (!matters(shadow, node))
        return 0;
    int64_t slots = tq_room_slots(future_room(shadow, node), node->node_class, part);
    if (slots <= 1 || part->exclusive || part->need.of[TQ_MILLIGPUS])
        return slots;
    int64_t freed = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (part->need.of[r])
            freed = tq_max(freed, tq_divide_up(run->held.of[r], part->need.of[r]));
    return tq_min(slots, freed);
}

void tq_shadow_job_ending(struct tq_shadow *shadow, const struct tq_job *job)
{
    if (shadow->is_deferred)
        shadow->job = NULL;
    if (!shadow->job || tq_job_end_ms(job) < shadow->time_ms)
        return;
    if (tq_job_end_ms(job) > shadow->time_ms) {
        int64_t slots_before = sum_of(shadow, shadow->spare_slots.items);
        apply(shadow, &job->runs, TQ_GIVE);
        shadow->has_gained |= sum_of(shadow, shadow->spare_slots.items) > slots_before;
    }
    for (size_t i = 0; i < job->runs.count && shadow->slots_lacking > 0; i++)
        shadow->slots_lacking -= most_slots_gained(shadow, &job->runs.items[i]);
}

/* Keeps a job that will still run at the reserved time from taking what the reserved job needs. */
struct guard {
    struct tq_shadow *shadow;
    /* The nodes on which it has used up spare slots: */
    size_t costly_nodes;
    uint32_t costly_node;
    bool choice_mattered; /* a node was cut short after another had used up some */
};

/* Adds to the trial's slots, or takes from them, those that the node has left beside `vnodes`. */
static void count_beside(struct tq_shadow *shadow, const int64_t *future,
                         const struct tq_offer *offer, const struct tq_part *part, int64_t vnodes,
                         enum tq_direction direction)
{
    int64_t room[TQ_MAX_ROOM_WIDTH];
    struct tq_run runs[TQ_MAX_GPUS_PER_NODE];
    if (vnodes > 0) {
        memcpy(room, future, tq_room_width(offer->node_class) * sizeof *room);
        for (size_t i = tq_offer_runs(offer, part, vnodes, runs); i-- > 0;)
            tq_room_apply(room, &runs[i], TQ_TAKE);
        future = room;
    }
    count_slots(shadow, future, offer->node_class, direction, shadow->trial_slots.items);
}

/* The trial's slots leave this node out on entry, and count it beside the result on return. */
static int64_t most_allowed(struct tq_shadow *shadow, const int64_t *future,
                            const struct tq_offer *offer, const struct tq_part *part, int64_t taken,
                            int64_t wanted)
{
    int64_t allowed = taken;
    for (int64_t too_many = wanted + 1, tried = wanted; tried > allowed;
         tried = allowed + (too_many - allowed) / 2) {
        count_beside(shadow, future, offer, part, tried, TQ_GIVE);
        bool is_harmless = slots_short(shadow, shadow->trial_slots.items) == 0;
        if (is_harmless && tried + 1 == too_many)
            return tried;
        count_beside(shadow, future, offer, part, tried, TQ_TAKE);
        *(is_harmless ? &allowed : &too_many) = tried;
    }
    count_beside(shadow, future, offer, part, allowed, TQ_GIVE);
    return allowed;
}

static int64_t allow(void *self, const struct tq_offer *offer, const struct tq_part *part,
                     int64_t taken, int64_t wanted)
{
    struct guard *guard = self;
    struct tq_shadow *shadow = guard->shadow;
    const struct tq_node *node = &shadow->view->cluster.nodes[offer->node];
    if (!matters(shadow, node))
        return wanted;
    const int64_t *future = future_room(shadow, node);
    int64_t slots_before = sum_of(shadow, shadow->trial_slots.items);
    count_beside(shadow, future, offer, part, taken, TQ_TAKE);
    int64_t allowed = most_allowed(shadow, future, offer, part, taken, wanted);
    bool was_costly = guard->costly_nodes > 0 && guard->costly_node == offer->node;
    guard->choice_mattered |= allowed < wanted && guard->costly_nodes > was_costly;
    if (!was_costly && sum_of(shadow, shadow->trial_slots.items) != slots_before) {
        guard->costly_nodes++;
        guard->costly_node = offer->node;
    }
    return allowed;
}

static bool is_one_a_node(const tq_parts *parts)
{
    return parts->count == 1 && parts->items[0].apart;
}

/* Taking the first nodes can fail where another choice would not, and a later start can change that
 * choice. A refusal is firm only if no choice of nodes or devices could have done better. */
static bool is_refusal_firm(const struct guard *guard, const struct tq_shape *shape)
{
    const tq_parts *reserved = &guard->shadow->job->shape->parts;
    for (size_t p = 0; p < shape->parts.count; p++)
        if (shape->parts.items[p].need.of[TQ_MILLIGPUS] % TQ_MILLI != 0 &&
            reserved->items[0].need.of[TQ_MILLIGPUS] > 0)
            return false;
    /* Where a node takes one vnode and costs one slot or none, any choice is as good as another. */
    return !guard->choice_mattered || (is_one_a_node(&shape->parts) && is_one_a_node(reserved));
}

struct tq_verdict tq_shadow_try_start(struct tq_shadow *shadow, struct tq_job *job)
{
    struct tq_view *view = shadow->view;
    const tq_runs *runs = &view->placer.runs;
    int64_t window_ms = shadow->time_ms - view->now_ms;
    bool is_in_time = job->limit_ms <= window_ms;
    struct guard guard = { .shadow = shadow };
    /* A node that is empty now is so at the reserved time, and spare slots only become fewer. */
    struct tq_supply supply = { .self = &guard,
                                .allow = is_in_time ? NULL : allow,
                                .spurns_alike = !is_in_time };
    for (size_t p = 0; p < shadow->job->shape->parts.count; p++)
        shadow->trial_slots.items[p] = shadow->spare_slots.items[p];
    struct tq_opening opening = tq_calendar_opening(&view->calendar, job, view->now_ms);
    if (!tq_view_place_at(view, job, opening.shape, view->now_ms, &supply)) {
        bool is_firm = is_in_time || is_refusal_firm(&guard, job->shape);
        int64_t too_long_ms = tq_max(is_in_time ? 0 : window_ms + 1, opening.too_long_ms);
        /* Reservations may leave a longer job other nodes, on which it might choose better. */
        return (struct tq_verdict){ false,
                                    is_firm || view->calendar.count == 0 ? too_long_ms : INT64_MAX,
                                    is_firm };
    }
    take(shadow, runs, is_in_time);
    assert(slots_short(shadow, shadow->spare_slots.items) == 0);
    return (struct tq_verdict){ .started = tq_view_start(view, job, runs, TQ_REASON_BACKFILLED) };
}

static void apply_yields(struct tq_shadow *shadow, const struct tq_intrusion *intrusion,
                         enum tq_direction direction)
{
    for (size_t i = 0; i < intrusion->yield_count && intrusion->from_ms <= shadow->time_ms; i++) {
        struct tq_yield yield = intrusion->yields[i];
        if (yield.until_ms > shadow->time_ms)
            apply(shadow, &(tq_runs){ &yield.run, 1, 1 }, direction);
    }
}

bool tq_shadow_tolerates(struct tq_shadow *shadow, const struct tq_intrusion *intrusion)
{
    if (intrusion->until_ms <= shadow->time_ms)
        return true;
    apply_yields(shadow, intrusion, TQ_GIVE);
    apply(shadow, intrusion->runs, TQ_TAKE);
    bool is_harmless = slots_short(shadow, shadow->spare_slots.items) == 0;
    apply(shadow, intrusion->runs, TQ_GIVE);
    apply_yields(shadow, intrusion, TQ_TAKE);
    return is_harmless;
}
