#include "core/profile.h"

#include <stdlib.h>
#include <string.h>

#include "core/room.h"

enum {
    TIME,
    AMOUNTS
};

static size_t stride_of(const struct tq_profile *profile)
{
    return AMOUNTS + profile->width;
}

static int64_t *row_of(const struct tq_profile *profile, size_t step)
{
    return profile->rows.items + step * stride_of(profile);
}

bool tq_profile_set(struct tq_profile *profile, const int64_t *amounts, size_t width)
{
    if (!TQ_RESERVE(profile->rows, 2 * (AMOUNTS + width)))
        return false;
    profile->width = width;
    profile->steps = 1;
    for (size_t step = 0; step < 2; step++) {
        row_of(profile, step)[TIME] = step ? INT64_MAX : INT64_MIN;
        memcpy(row_of(profile, step) + AMOUNTS, amounts, width * sizeof *amounts);
    }
    return true;
}

bool tq_profile_copy(struct tq_profile *profile, const struct tq_profile *original)
{
    size_t size = (original->steps + 1) * stride_of(original);
    if (!TQ_RESERVE(profile->rows, size))
        return false;
    profile->width = original->width;
    profile->steps = original->steps;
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

const int64_t *tq_profile_at(const struct tq_profile *profile, int64_t time_ms)
{
    return tq_profile_amounts(profile, step_at(profile, time_ms));
}

/* Moves the steps from `from` on so that they begin at `to`. */
static void shift_steps(struct tq_profile *profile, size_t from, size_t to)
{
    size_t moved = profile->steps - from;
    memmove(row_of(profile, to), row_of(profile, from),
            (moved + 1) * stride_of(profile) * sizeof(int64_t));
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
    const int64_t *before = tq_profile_amounts(profile, step - 1);
    const int64_t *after = tq_profile_amounts(profile, step);
    for (size_t at = 0; at < profile->width; at++)
        if (before[at] != after[at])
            return;
    shift_steps(profile, step + 1, step);
}

bool tq_profile_add(struct tq_profile *profile, const struct tq_profile_change *change)
{
    size_t stride = stride_of(profile);
    if (change->from_ms >= change->until_ms)
        return true;
    if (!TQ_RESERVE(profile->rows, (profile->steps + 3) * stride))
        return false;
    size_t first = split(profile, step_at(profile, change->from_ms), change->from_ms);
    size_t end = split(profile, step_at(profile, change->until_ms), change->until_ms);
    int64_t *stop = row_of(profile, end);
    int64_t added[TQ_RESOURCE_COUNT];
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        added[r] = change->factor * change->change->of[r];
    for (int64_t *row = row_of(profile, first); row < stop; row += stride)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            row[AMOUNTS + r] += added[r];
    for (uint64_t rest = change->which; rest; rest &= rest - 1)
        for (int64_t *row = row_of(profile, first); row < stop; row += stride)
            row[AMOUNTS + TQ_RESOURCE_COUNT + __builtin_ctzll(rest)] +=
                change->factor * change->further;
    join_if_equal(profile, end);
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

static bool needs_more_than_cores(const struct tq_profile *profile, const struct tq_resources *need)
{
    return (need->of[TQ_MEMORY_MIB] | need->of[TQ_DISK_MIB] | need->of[TQ_MILLIGPUS] |
            profile->may_be_overdrawn) != 0;
}

static inline bool lacks(const int64_t *row, const struct tq_resources *need, bool needs_more)
{
    return row[AMOUNTS + TQ_MILLICORES] < need->of[TQ_MILLICORES] ||
           (needs_more && !tq_room_covers(row + AMOUNTS, need));
}

/* The first step from `step` on that lacks something, or begins at `until_ms` or later. */
static inline size_t covered_until(const struct tq_profile *profile,
                                   const struct tq_resources *need, size_t step, int64_t until_ms)
{
    bool needs_more = needs_more_than_cores(profile, need);
    for (const int64_t *row = row_of(profile, step);
         row[TIME] < until_ms && !lacks(row, need, needs_more); row += stride_of(profile))
        step++;
    return step;
}

struct tq_fit tq_profile_next_fit(const struct tq_profile *profile, const struct tq_resources *need,
                                  int64_t from_ms, int64_t duration_ms, int64_t before_ms)
{
    bool needs_more = needs_more_than_cores(profile, need);
    for (size_t step = step_at(profile, from_ms);;) {
        const int64_t *row = row_of(profile, step);
        for (; row[TIME] < before_ms && lacks(row, need, needs_more); row += stride_of(profile))
            step++;
        struct tq_fit fit = { tq_max(from_ms, row[TIME]), step };
        if (fit.time_ms >= before_ms)
            return fit;
        step = covered_until(profile, need, step + 1, fit.time_ms + duration_ms);
        if (tq_profile_begin_ms(profile, step) >= fit.time_ms + duration_ms)
            return fit;
    }
}

struct tq_window tq_profile_window(const struct tq_profile *profile,
                                   const struct tq_resources *need, int64_t from_ms,
                                   int64_t duration_ms)
{
    size_t first = step_at(profile, from_ms);
    size_t end = covered_until(profile, need, first, from_ms + duration_ms);
    return (struct tq_window){ first, end,
                               tq_profile_begin_ms(profile, end) >= from_ms + duration_ms };
}

void tq_profile_least(const struct tq_profile *profile, struct tq_window window, int64_t *least)
{
    for (size_t at = 0; at < profile->width; at++) {
        int64_t lowest = INT64_MAX;
        for (size_t step = window.first; step < window.end; step++)
            lowest = tq_min(lowest, tq_profile_amounts(profile, step)[at]);
        least[at] = lowest;
    }
}
