#include "config/reservation_count.h"

#include <stdlib.h>

#include "config/node_sets.h"
#include "config/time_keys.h"

#define WEEK_MS (TQ_DAYS_A_WEEK * TQ_DAY_MS)
#define FIRST_MONDAY_MS (4 * TQ_DAY_MS) /* in Unix time */

static bool is_on_calendar(const struct tq_reservation *reservation)
{
    return reservation->weekdays || reservation->is_dated;
}

/* In Unix time. For a standing reservation, as if it began on a Monday. */
static int64_t unix_start_ms(const struct tq_reservation *reservation)
{
    return reservation->start_ms + (reservation->weekdays ? FIRST_MONDAY_MS : 0);
}

/* Bit N says whether a standing reservation meets a span of Unix time that is moved N days on. */
static unsigned days_that_meet(const struct tq_reservation *standing, int64_t start_ms,
                               int64_t duration_ms)
{
    /* Days count from a Monday long ago, so that no division has a negative number. */
    int64_t since_ms = start_ms - standing->start_ms - FIRST_MONDAY_MS + 4 * WEEK_MS;
    int64_t first_day = (since_ms - standing->duration_ms) / TQ_DAY_MS + 1;
    int64_t end_day =
        tq_min(tq_divide_up(since_ms + duration_ms, TQ_DAY_MS), first_day + TQ_DAYS_A_WEEK);
    unsigned fortnight = standing->weekdays | standing->weekdays << TQ_DAYS_A_WEEK;
    unsigned days = 0;
    for (int64_t day = first_day; day < end_day; day++)
        days |= fortnight >> day % TQ_DAYS_A_WEEK;
    return days;
}

/* Both are on the calendar, or neither is. */
static bool coincide(const struct tq_reservation *a, const struct tq_reservation *b)
{
    if (b->weekdays)
        return days_that_meet(b, unix_start_ms(a), a->duration_ms) &
               (a->weekdays ? a->weekdays : 1);
    if (a->weekdays)
        return coincide(b, a);
    int64_t later_ms = b->start_ms - a->start_ms;
    return later_ms < a->duration_ms && -later_ms < b->duration_ms;
}

/* The epoch is not consulted: a trace may give it, and the nodes must not depend on the trace. */
enum clash {
    CLASH_NONE,
    CLASH_POSSIBLE,
    CLASH_CERTAIN
};

static enum clash clash_of(const struct tq_reservation *a, const struct tq_reservation *b)
{
    if (is_on_calendar(a) != is_on_calendar(b))
        return CLASH_POSSIBLE;
    return coincide(a, b) ? CLASH_CERTAIN : CLASH_NONE;
}

/* No choice of nodes could avoid it. */
static bool closes_the_site(const struct tq_reservation *reservation)
{
    return !reservation->nodes.features && !reservation->nodes.range_count &&
           tq_audience_is_empty(&reservation->allowed);
}

struct choice {
    struct tq_config *config;
    const struct tq_value *where;
    struct tq_node_ranges candidates, held, chosen;
    long long total; /* nodes to choose from */
    int64_t missing;
};

/* Lists, in order, what is already chosen, and the nodes of earlier reservations that clash. */
static int list_held(struct choice *choice, const struct tq_reservation *reservation,
                     enum clash least, struct tq_error *err)
{
    struct tq_config *config = choice->config;
    choice->held.count = 0;
    for (size_t i = 0; i < choice->chosen.count; i++)
        if (!tq_node_ranges_add(&choice->held, choice->chosen.items[i]))
            return tq_out_of_memory(err);
    for (const struct tq_reservation *other = config->rules.reservations; other < reservation;
         other++) {
        if (clash_of(reservation, other) < least || closes_the_site(other))
            continue;
        size_t before = choice->held.count;
        /* One step is spared, since a range that joins the last costs next to nothing. */
        if (tq_list_node_set(config, &other->nodes, choice->where, &choice->held, err) != 0 ||
            tq_take_node_steps(config,
                               (size_t)tq_max((int64_t)(choice->held.count - before),
                                              (int64_t)other->nodes.range_count - 1),
                               choice->where, err) != 0)
            return -1;
    }
    tq_node_ranges_sort(&choice->held);
    return 0;
}

/* Takes the last candidates that are not held, and counts `missing` down. False without memory. */
static bool choose_last(struct choice *choice)
{
    const struct tq_node_range *held = choice->held.items;
    size_t held_count = choice->held.count;
    while (choice->missing && choice->candidates.count) {
        struct tq_node_range *last = &choice->candidates.items[choice->candidates.count - 1];
        while (held_count && held[held_count - 1].first >= last->end)
            held_count--;
        struct tq_node_range below =
            held_count ? held[held_count - 1] : (struct tq_node_range){ 0 };
        int64_t taken = tq_min(choice->missing, last->end - tq_max(last->first, below.end));
        if (taken > 0) {
            struct tq_node_range range = { last->end - (uint32_t)taken, last->end };
            if (!tq_node_ranges_add(&choice->chosen, range))
                return false;
            choice->missing -= taken;
        }
        last->end = below.first;
        choice->candidates.count -= last->end <= last->first;
    }
    return true;
}

static int choose_avoiding(struct choice *choice, const struct tq_reservation *reservation,
                           enum clash least, struct tq_error *err)
{
    struct tq_node_ranges *candidates = &choice->candidates;
    candidates->count = 0;
    if (tq_list_node_set(choice->config, &reservation->nodes, choice->where, candidates, err) !=
            0 ||
        list_held(choice, reservation, least, err) != 0)
        return -1;
    choice->total = 0;
    for (size_t i = 0; i < candidates->count; i++)
        choice->total += candidates->items[i].end - candidates->items[i].first;
    return choose_last(choice) ? 0 : tq_out_of_memory(err);
}

static int choose(struct choice *choice, struct tq_reservation *reservation, int64_t count,
                  struct tq_error *err)
{
    choice->missing = count;
    for (enum clash least = CLASH_POSSIBLE; choice->missing && least <= CLASH_CERTAIN; least++)
        if (choose_avoiding(choice, reservation, least, err) != 0)
            return -1;
    if (count > choice->total)
        return tq_bad_value(
            err, choice->where,
            "count is %lld, but the reservation \"%.64s\" has only %lld to choose from",
            (long long)count, reservation->name, choice->total);
    if (choice->missing)
        return tq_bad_value(
            err, choice->where,
            "count is %lld, but earlier reservations hold %lld of the %lld nodes of \"%.64s\" "
            "at that time; list it before them, or name its nodes",
            (long long)count, choice->total - (count - choice->missing), choice->total,
            reservation->name);
    reservation->nodes.features = NULL;
    return tq_keep_node_ranges(choice->config, &choice->chosen, &reservation->nodes, err);
}

int tq_read_reservation_count(struct tq_config *config, const struct tq_value *map,
                              struct tq_reservation *reservation, struct tq_error *err)
{
    static const struct tq_number_key key = { "count", TQ_NUMBER_WHOLE, 1, TQ_MAX_NODES };
    int64_t count = 0;
    if (tq_check_site_has_nodes(config, map, key.name, err) != 0 ||
        tq_read_number(map, &key, &count, err) != 0)
        return -1;
    if (!count)
        return 0;
    struct choice choice = { .config = config, .where = tq_value_get(map, key.name) };
    int status = choose(&choice, reservation, count, err);
    free(choice.candidates.items);
    free(choice.held.items);
    free(choice.chosen.items);
    return status;
}
