#include "core/calendar.h"

#include <stdlib.h>
#include <string.h>

#define DAYS_A_WEEK 7
#define WEEK_MS (DAYS_A_WEEK * TQ_DAY_MS)
#define WEEKDAY_OF_EPOCH 3 /* 1970 began on a Thursday */

static int by_start(const void *a, const void *b)
{
    const struct tq_closure *x = a;
    const struct tq_closure *y = b;
    if (x->start_ms != y->start_ms)
        return x->start_ms < y->start_ms ? -1 : 1;
    return x->reservation < y->reservation ? -1 : 1;
}

bool tq_calendar_init(struct tq_calendar *calendar, const struct tq_site *cut,
                      const struct tq_rules *rules)
{
    size_t words = tq_class_words(cut);
    size_t count = rules->reservation_count;
    *calendar =
        (struct tq_calendar){ .site = cut, .up = cut, .rules = rules, .next_end_ms = INT64_MIN };
    calendar->closures = calloc(count + 1, sizeof *calendar->closures);
    calendar->classes = calloc((count + 1) * words, sizeof *calendar->classes);
    calendar->scratch = tq_shape_create_blank(cut);
    if (!calendar->closures || !calendar->classes || !calendar->scratch)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct tq_reservation *reservation = &rules->reservations[i];
        int64_t start_ms = reservation->start_ms - (reservation->is_dated ? rules->epoch_ms : 0);
        if (reservation->weekdays)
            start_ms = INT64_MIN;
        else
            calendar->steady_from_ms =
                tq_max(calendar->steady_from_ms, start_ms + reservation->duration_ms);
        tq_node_set_mark(&reservation->nodes, cut, calendar->classes + i * words);
        calendar->closures[i] =
            (struct tq_closure){ reservation, calendar->classes + i * words, start_ms };
    }
    calendar->count = count;
    qsort(calendar->closures, count, sizeof *calendar->closures, by_start);
    return true;
}

void tq_calendar_free(struct tq_calendar *calendar)
{
    free(calendar->closures);
    free(calendar->classes);
    free(calendar->scratch);
}

static bool is_standing(const struct tq_closure *closure)
{
    return closure->reservation->weekdays != 0;
}

/* The start of its first turn that is not over at `time_ms`; INT64_MAX if there is none. */
static int64_t next_turn_ms(const struct tq_calendar *calendar, const struct tq_closure *closure,
                            int64_t time_ms)
{
    const struct tq_reservation *reservation = closure->reservation;
    if (!is_standing(closure))
        return closure->start_ms + reservation->duration_ms > time_ms ? closure->start_ms
                                                                      : INT64_MAX;
    int64_t on_day_zero_ms = reservation->start_ms - calendar->rules->epoch_ms;
    int64_t since_ms = time_ms - reservation->duration_ms - on_day_zero_ms;
    int64_t day = since_ms / TQ_DAY_MS + (since_ms % TQ_DAY_MS >= 0);
    while (!(reservation->weekdays >>
                 ((day % DAYS_A_WEEK + DAYS_A_WEEK + WEEKDAY_OF_EPOCH) % DAYS_A_WEEK) &
             1))
        day++;
    return on_day_zero_ms + day * TQ_DAY_MS;
}

bool tq_calendar_advance(struct tq_calendar *calendar, int64_t now_ms)
{
    if (now_ms < calendar->next_end_ms)
        return false;
    size_t kept = 0;
    calendar->next_end_ms = TQ_NEVER_MS;
    for (size_t i = 0; i < calendar->count; i++) {
        struct tq_closure closure = calendar->closures[i];
        int64_t start_ms = next_turn_ms(calendar, &closure, now_ms);
        if (start_ms == INT64_MAX)
            continue;
        calendar->closures[kept++] = closure;
        calendar->next_end_ms =
            tq_min(calendar->next_end_ms, start_ms + closure.reservation->duration_ms);
    }
    calendar->count = kept;
    return true;
}

static bool admits(const struct tq_calendar *calendar, const struct tq_closure *closure,
                   const struct tq_job *job)
{
    return job->owner->scope->is_admitted[closure->reservation - calendar->rules->reservations];
}

static bool concerns(const struct tq_calendar *calendar, const struct tq_closure *closure,
                     const struct tq_job *job)
{
    uint64_t shared = 0;
    for (size_t i = 0; i < tq_class_words(calendar->site); i++)
        shared |= closure->classes[i] & job->shape->classes[i];
    return shared && !admits(calendar, closure, job);
}

/* The end of the turn from `start_ms`, and of those after it that leave too short a gap. */
static int64_t reopening_ms(const struct tq_calendar *calendar, const struct tq_closure *closure,
                            int64_t start_ms, int64_t limit_ms)
{
    for (int turn = 0; turn < DAYS_A_WEEK; turn++) {
        int64_t end_ms = start_ms + closure->reservation->duration_ms;
        start_ms = next_turn_ms(calendar, closure, end_ms);
        if (start_ms >= end_ms + limit_ms)
            return end_ms;
    }
    return INT64_MAX;
}

static void close_classes(struct tq_calendar *calendar, const struct tq_closure *closure,
                          struct tq_opening *opening)
{
    struct tq_shape *narrowed = calendar->scratch;
    if (opening->shape != narrowed)
        tq_shape_copy(narrowed, opening->shape, calendar->site);
    opening->shape = narrowed;
    tq_shape_narrow(narrowed, calendar->site, closure->classes, false);
}

struct tq_opening tq_calendar_narrow(struct tq_calendar *calendar, const struct tq_job *job,
                                     int64_t start_ms)
{
    struct tq_opening opening = { job->shape, INT64_MAX, INT64_MAX, 0 };
    int64_t limit_ms = job->hard_limit_ms + job->preparation_ms;
    for (size_t i = 0; i < calendar->count; i++) {
        const struct tq_closure *closure = &calendar->closures[i];
        if (start_ms >= calendar->steady_from_ms && !is_standing(closure))
            break;
        bool is_beyond = closure->start_ms >= start_ms + limit_ms;
        int64_t turn_ms = next_turn_ms(calendar, closure, start_ms);
        if (turn_ms == INT64_MAX || !(is_beyond || concerns(calendar, closure, job)))
            continue;
        int64_t change_ms = turn_ms - limit_ms + 1;
        if (change_ms <= start_ms) {
            close_classes(calendar, closure, &opening);
            opening.too_long_ms = tq_max(opening.too_long_ms, tq_max(turn_ms - start_ms, 0) + 1);
            change_ms = reopening_ms(calendar, closure, turn_ms, limit_ms);
        }
        opening.until_ms = tq_min(opening.until_ms, change_ms);
        if (!is_standing(closure))
            opening.once_until_ms = tq_min(opening.once_until_ms, change_ms);
        if (is_beyond)
            break;
    }
    return opening;
}

/* Standing reservations repeat, so once a week has shown every set of open nodes, no start can come
 * before the earliest that any of those sets had. */
struct week {
    int64_t began_ms, lasts_until_ms, earliest_ms;
};

int64_t tq_calendar_earliest(struct tq_calendar *calendar, const struct tq_job *job,
                             int64_t from_ms, int64_t before_ms, tq_start_finder *find, void *self)
{
    if (calendar->count == 0)
        return find(self, job->shape, from_ms, before_ms);
    for (struct week week = { .lasts_until_ms = INT64_MIN }; from_ms < before_ms;) {
        struct tq_opening opening = tq_calendar_narrow(calendar, job, from_ms);
        bool is_whole = opening.shape == job->shape;
        bool could_fit = is_whole || tq_parts_fit_when_empty(calendar->up, opening.shape->classes,
                                                             &job->shape->parts);
        int64_t start_ms = could_fit ? find(self, opening.shape, from_ms, before_ms) : TQ_NO_TIME;
        if (start_ms == TQ_NO_TIME)
            start_ms = INT64_MAX;
        if (start_ms < opening.until_ms)
            return start_ms;
        if (from_ms >= week.lasts_until_ms)
            week = (struct week){ from_ms, opening.once_until_ms, INT64_MAX };
        week.earliest_ms = tq_min(week.earliest_ms, start_ms);
        from_ms = is_whole ? start_ms : opening.until_ms;
        if (opening.until_ms - WEEK_MS >= week.began_ms)
            from_ms = tq_max(from_ms, tq_min(week.earliest_ms, week.lasts_until_ms));
        if (is_whole || opening.until_ms - WEEK_MS >= week.began_ms)
            week.lasts_until_ms = INT64_MIN;
    }
    return TQ_NO_TIME;
}

static int64_t at_once(void *self, const struct tq_shape *shape, int64_t from_ms, int64_t before_ms)
{
    (void)self, (void)shape, (void)before_ms;
    return from_ms;
}

int64_t tq_calendar_first_chance_ms(struct tq_calendar *calendar, const struct tq_job *job,
                                    int64_t from_ms)
{
    return tq_calendar_earliest(calendar, job, from_ms, INT64_MAX, at_once, NULL);
}

struct tq_closing tq_calendar_next_closing(const struct tq_calendar *calendar,
                                           const struct tq_job *job, size_t class_index,
                                           int64_t time_ms)
{
    struct tq_closing first = { NULL, INT64_MAX };
    for (size_t i = 0; i < calendar->count && calendar->closures[i].start_ms < first.start_ms;
         i++) {
        const struct tq_closure *closure = &calendar->closures[i];
        if (!tq_has_class(closure->classes, class_index) || admits(calendar, closure, job))
            continue;
        int64_t start_ms = next_turn_ms(calendar, closure, time_ms);
        if (start_ms < first.start_ms)
            first = (struct tq_closing){ closure->reservation, start_ms };
    }
    return first;
}

const uint64_t *tq_calendar_own_classes(const struct tq_calendar *calendar,
                                        const struct tq_job *job, int64_t time_ms)
{
    size_t words = tq_class_words(calendar->site);
    uint64_t *classes = calendar->classes + calendar->rules->reservation_count * words;
    bool has_any = false;
    memset(classes, 0, words * sizeof *classes);
    for (size_t i = 0; i < calendar->count && calendar->closures[i].start_ms <= time_ms; i++) {
        const struct tq_closure *closure = &calendar->closures[i];
        if (!admits(calendar, closure, job) || next_turn_ms(calendar, closure, time_ms) > time_ms)
            continue;
        has_any = true;
        for (size_t word = 0; word < words; word++)
            classes[word] |= closure->classes[word];
    }
    return has_any ? classes : NULL;
}

bool tq_calendar_admits(struct tq_calendar *calendar, const struct tq_cluster *cluster,
                        const struct tq_job *job, const tq_runs *runs, int64_t start_ms)
{
    const struct tq_shape *open = tq_calendar_opening(calendar, job, start_ms).shape;
    for (size_t i = 0; open != job->shape && i < runs->count; i++)
        if (!tq_shape_can_use(open, cluster->nodes[runs->items[i].node].class_index))
            return false;
    return true;
}

bool tq_calendar_leaves_time(const struct tq_calendar *calendar, const struct tq_job *job)
{
    if (!tq_calendar_has_standing(calendar))
        return true;
    struct tq_calendar all_up = *calendar;
    all_up.up = all_up.site;
    return tq_calendar_first_chance_ms(&all_up, job, all_up.steady_from_ms) != TQ_NO_TIME;
}
