#include "core/profile.h"

#include <stdlib.h>
#include <string.h>

#include "core/room.h"

enum {
    TIME,
    AMOUNTS,
    CORES = AMOUNTS + TQ_MILLICORES
};

/* Scans of narrow rows take so many steps at a time. */
#define LEAP 4

static int64_t *row_of(const struct tq_profile *profile, size_t step)
{
    return profile->rows.items + step * profile->stride;
}

bool tq_profile_set(struct tq_profile *profile, const int64_t *amounts, size_t width)
{
    size_t stride = width == TQ_RESOURCE_COUNT ? TQ_NARROW_STRIDE : AMOUNTS + width;
    if (!TQ_RESERVE(profile->rows, 2 * stride))
        return false;
    profile->width = width;
    profile->stride = stride;
    profile->steps = 1;
    memcpy(profile->first_amounts.of, amounts, sizeof profile->first_amounts.of);
    for (size_t step = 0; step < 2; step++) {
        row_of(profile, step)[TIME] = step ? INT64_MAX : INT64_MIN;
        memcpy(row_of(profile, step) + AMOUNTS, amounts, (stride - AMOUNTS) * sizeof *amounts);
    }
    return true;
}

bool tq_profile_copy(struct tq_profile *profile, const struct tq_profile *original)
{
    size_t size = (original->steps + 1) * original->stride;
    if (!TQ_RESERVE(profile->rows, size))
        return false;
    profile->width = original->width;
    profile->stride = original->stride;
    profile->steps = original->steps;
    profile->first_amounts = original->first_amounts;
    memcpy(profile->rows.items, original->rows.items, size * sizeof *original->rows.items);
    return true;
}

void tq_profile_free(struct tq_profile *profile)
{
    free(profile->rows.items);
}

static inline size_t step_at(const struct tq_profile *profile, int64_t time_ms)
{
    size_t step = 0;
    if (tq_profile_begin_ms(profile, 1) > time_ms)
        return 0;
    for (size_t span = profile->steps; span > 1; span -= span / 2)
        step += tq_profile_begin_ms(profile, step + span / 2) <= time_ms ? span / 2 : 0;
    return step;
}

size_t tq_profile_step_at(const struct tq_profile *profile, int64_t time_ms)
{
    return step_at(profile, time_ms);
}

/* Moves the steps from `from` on so that they begin at `to`. */
static void shift_steps(struct tq_profile *profile, size_t from, size_t to)
{
    size_t moved = profile->steps - from;
    memmove(row_of(profile, to), row_of(profile, from),
            (moved + 1) * profile->stride * sizeof(int64_t));
    profile->steps = to + moved;
}

/* Makes a step begin at `time_ms`, which lies within `step`, and returns it. */
static size_t split(struct tq_profile *profile, size_t step, int64_t time_ms)
{
    if (tq_profile_begin_ms(profile, step) == time_ms)
        return step;
    shift_steps(profile, step, step + 1);
    row_of(profile, step + 1)[TIME] = time_ms;
    return step + 1;
}

static inline void join_if_equal(struct tq_profile *profile, size_t step)
{
    if (step == 0)
        return;
    const int64_t *before = row_of(profile, step - 1);
    const int64_t *after = row_of(profile, step);
    for (size_t at = AMOUNTS; at < profile->stride; at++)
        if (before[at] != after[at])
            return;
    shift_steps(profile, step + 1, step);
}

static bool widen(struct tq_profile *profile)
{
    size_t stride = AMOUNTS + TQ_RESOURCE_COUNT;
    if (!TQ_RESERVE(profile->rows, (profile->steps + 1) * stride))
        return false;
    for (size_t step = profile->steps + 1; step-- > 0;) {
        int64_t begin_ms = tq_profile_begin_ms(profile, step);
        struct tq_resources amounts = profile->first_amounts;
        amounts.of[TQ_MILLICORES] = tq_profile_millicores(profile, step);
        int64_t *row = profile->rows.items + step * stride;
        row[TIME] = begin_ms;
        memcpy(row + AMOUNTS, amounts.of, sizeof amounts.of);
    }
    profile->stride = stride;
    return true;
}

/* Both change every step from `step` on that begins before the change ends, and return the next. */

static size_t add_to_narrow_rows(struct tq_profile *profile, size_t step,
                                 const struct tq_profile_change *change)
{
    int64_t added = change->factor * change->change->of[TQ_MILLICORES];
    int64_t until_ms = change->until_ms;
    int64_t(*rows)[TQ_NARROW_STRIDE] = (int64_t(*)[TQ_NARROW_STRIDE])profile->rows.items;
    for (size_t steps = profile->steps;
         step + LEAP <= steps && rows[step + LEAP - 1][TIME] < until_ms; step += LEAP) {
        rows[step][CORES] += added;
        rows[step + 1][CORES] += added;
        rows[step + 2][CORES] += added;
        rows[step + 3][CORES] += added;
    }
    for (; rows[step][TIME] < until_ms; step++)
        rows[step][CORES] += added;
    return step;
}

static inline void add_to_row(int64_t *row, const struct tq_profile_change *change, int64_t factor)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        row[AMOUNTS + r] += factor * change->change->of[r];
    for (uint64_t rest = change->which; rest; rest &= rest - 1)
        row[AMOUNTS + TQ_RESOURCE_COUNT + __builtin_ctzll(rest)] += factor * change->further;
}

static size_t add_to_wide_rows(struct tq_profile *profile, size_t step,
                               const struct tq_profile_change *change)
{
    /* Copies, which a store to a row cannot alter. */
    struct tq_resources amounts = *change->change;
    struct tq_profile_change own = *change;
    size_t stride = profile->stride;
    own.change = &amounts;
    for (int64_t *row = row_of(profile, step); row[TIME] < own.until_ms; row += stride, step++)
        add_to_row(row, &own, own.factor);
    return step;
}

bool tq_profile_add(struct tq_profile *profile, const struct tq_profile_change *change)
{
    if (change->from_ms >= change->until_ms)
        return true;
    if ((tq_profile_is_narrow(profile) && tq_is_more_than_cores(change->change) &&
         !widen(profile)) ||
        !TQ_RESERVE(profile->rows, (profile->steps + 3) * profile->stride))
        return false;
    size_t first = split(profile, step_at(profile, change->from_ms), change->from_ms);
    size_t end = tq_profile_is_narrow(profile) ? add_to_narrow_rows(profile, first, change)
                                               : add_to_wide_rows(profile, first, change);
    if (tq_profile_begin_ms(profile, end) == change->until_ms) {
        join_if_equal(profile, end);
    } else {
        /* The last step goes on beyond the change, so that part has it taken back. */
        int64_t *row = row_of(profile, split(profile, end - 1, change->until_ms));
        if (tq_profile_is_narrow(profile))
            row[CORES] -= change->factor * change->change->of[TQ_MILLICORES];
        else
            add_to_row(row, change, -change->factor);
    }
    join_if_equal(profile, first);
    return true;
}

void tq_profile_forget_before(struct tq_profile *profile, int64_t time_ms)
{
    size_t step = step_at(profile, time_ms);
    if (step > 0) {
        shift_steps(profile, step, 0);
        row_of(profile, 0)[TIME] = INT64_MIN;
    }
}

/* What a row must have to cover a need. */
struct bar {
    int64_t millicores;
    const struct tq_resources *more; /* NULL if cores alone decide */
};

static inline struct bar bar_of(const struct tq_profile *profile, const struct tq_resources *need)
{
    struct bar bar = { need->of[TQ_MILLICORES], NULL };
    if (!tq_is_more_than_cores(need) && !profile->may_be_overdrawn)
        return bar;
    if (!tq_profile_is_narrow(profile))
        return (struct bar){ bar.millicores, need };
    for (int r = TQ_MILLICORES + 1; r < TQ_RESOURCE_COUNT; r++)
        if (profile->first_amounts.of[r] < need->of[r])
            bar.millicores = INT64_MAX / 2;
    return bar;
}

static inline bool lacks(const int64_t *row, struct bar bar)
{
    return row[CORES] < bar.millicores || (bar.more && !tq_room_covers(row + AMOUNTS, bar.more));
}

/* Leaps over narrow rows that have the cores and begin before `until_ms`. It may leave a few. */
static inline size_t leap_while_covered(const struct tq_profile *profile, int64_t millicores,
                                        size_t step, int64_t until_ms)
{
    int64_t(*rows)[TQ_NARROW_STRIDE] = (int64_t(*)[TQ_NARROW_STRIDE])profile->rows.items;
    while (step + LEAP <= profile->steps && rows[step + LEAP - 1][TIME] < until_ms &&
           ((rows[step][CORES] - millicores) | (rows[step + 1][CORES] - millicores) |
            (rows[step + 2][CORES] - millicores) | (rows[step + 3][CORES] - millicores)) >= 0)
        step += LEAP;
    return step;
}

/* The first step from `step` on that lacks something, or begins at `until_ms` or later. */
static inline size_t covered_until(const struct tq_profile *profile, struct bar bar, size_t step,
                                   int64_t until_ms)
{
    if (tq_profile_is_narrow(profile))
        step = leap_while_covered(profile, bar.millicores, step, until_ms);
    for (const int64_t *row = row_of(profile, step); row[TIME] < until_ms && !lacks(row, bar);
         row += profile->stride)
        step++;
    return step;
}

struct tq_fit tq_profile_next_fit(const struct tq_profile *profile, const struct tq_resources *need,
                                  int64_t from_ms, int64_t duration_ms, int64_t before_ms)
{
    struct bar bar = bar_of(profile, need);
    for (size_t step = step_at(profile, from_ms);;) {
        const int64_t *row = row_of(profile, step);
        for (; row[TIME] < before_ms && lacks(row, bar); row += profile->stride)
            step++;
        struct tq_fit fit = { tq_max(from_ms, row[TIME]), step };
        if (fit.time_ms >= before_ms)
            return fit;
        step = covered_until(profile, bar, step + 1, fit.time_ms + duration_ms);
        if (tq_profile_begin_ms(profile, step) >= fit.time_ms + duration_ms)
            return fit;
    }
}

struct tq_window tq_profile_window(const struct tq_profile *profile,
                                   const struct tq_resources *need, int64_t from_ms,
                                   int64_t duration_ms)
{
    size_t first = step_at(profile, from_ms);
    size_t end = covered_until(profile, bar_of(profile, need), first, from_ms + duration_ms);
    return (struct tq_window){ first, end,
                               tq_profile_begin_ms(profile, end) >= from_ms + duration_ms };
}

void tq_profile_least(const struct tq_profile *profile, struct tq_window window, int64_t *least)
{
    memcpy(least, profile->first_amounts.of, sizeof profile->first_amounts.of);
    for (size_t at = AMOUNTS; at < profile->stride; at++) {
        int64_t lowest = INT64_MAX;
        for (size_t step = window.first; step < window.end; step++)
            lowest = tq_min(lowest, row_of(profile, step)[at]);
        least[at - AMOUNTS] = lowest;
    }
}

static int64_t copies_in_step(const struct tq_profile *profile, const struct tq_resources *need,
                              size_t step)
{
    int64_t scratch[TQ_RESOURCE_COUNT];
    const int64_t *amounts = tq_profile_amounts(profile, step, scratch);
    int64_t copies = INT64_MAX;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (need->of[r])
            copies = tq_min(copies, amounts[r] / need->of[r]);
    return copies;
}

int64_t tq_profile_copies(const struct tq_profile *profile, const struct tq_resources *need,
                          int64_t from_ms, int64_t duration_ms)
{
    int64_t until_ms = from_ms + duration_ms;
    size_t step = step_at(profile, from_ms);
    /* Only a step that lacks room for the copies so far has them counted again. */
    for (;;) {
        int64_t copies = copies_in_step(profile, need, step);
        if (copies <= 1)
            return 1;
        struct tq_resources all;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            all.of[r] = copies * need->of[r];
        step = covered_until(profile, bar_of(profile, &all), step + 1, until_ms);
        if (tq_profile_begin_ms(profile, step) >= until_ms)
            return copies;
    }
}
