#include "core/profile.h"

#include <stdlib.h>
#include <string.h>

#include "core/room.h"

static bool reserve_steps(struct tq_profile *profile, size_t steps, size_t width)
{
    return TQ_RESERVE(profile->times, steps) && TQ_RESERVE(profile->amounts, steps * width);
}

static void fill(struct tq_profile *profile, const int64_t *times, const int64_t *amounts,
                 size_t steps)
{
    memcpy(profile->times.items, times, steps * sizeof *times);
    memcpy(profile->amounts.items, amounts, steps * profile->width * sizeof *amounts);
    profile->times.count = steps;
}

bool tq_profile_set(struct tq_profile *profile, const int64_t *amounts, size_t width)
{
    if (!reserve_steps(profile, 1, width))
        return false;
    profile->width = width;
    fill(profile, &(int64_t){ INT64_MIN }, amounts, 1);
    return true;
}

bool tq_profile_copy(struct tq_profile *profile, const struct tq_profile *original)
{
    if (!reserve_steps(profile, original->times.count, original->width))
        return false;
    profile->width = original->width;
    fill(profile, original->times.items, original->amounts.items, original->times.count);
    return true;
}

void tq_profile_free(struct tq_profile *profile)
{
    free(profile->times.items);
    free(profile->amounts.items);
}

static size_t step_at(const struct tq_profile *profile, int64_t time_ms)
{
    const int64_t *times = profile->times.items;
    size_t step = 0;
    if (tq_profile_begin_ms(profile, 1) > time_ms)
        return 0;
    for (size_t span = profile->times.count; span > 1; span -= span / 2)
        step += times[step + span / 2] <= time_ms ? span / 2 : 0;
    return step;
}

/* Moves the steps from `from` on so that they begin at `to`. */
static void shift_steps(struct tq_profile *profile, size_t from, size_t to)
{
    size_t moved = profile->times.count - from;
    memmove(profile->times.items + to, profile->times.items + from, moved * sizeof(int64_t));
    memmove(tq_profile_amounts(profile, to), tq_profile_amounts(profile, from),
            moved * profile->width * sizeof(int64_t));
    profile->times.count = to + moved;
}

/* Returns the step that begins at `time_ms`. There must be room for one more. */
static size_t split_at(struct tq_profile *profile, int64_t time_ms)
{
    size_t step = step_at(profile, time_ms);
    if (profile->times.items[step] == time_ms)
        return step;
    shift_steps(profile, step, step + 1);
    profile->times.items[step + 1] = time_ms;
    return step + 1;
}

static void join_if_equal(struct tq_profile *profile, size_t step)
{
    if (step == 0)
        return;
    const int64_t *before = tq_profile_amounts(profile, step - 1);
    for (size_t at = 0; at < profile->width; at++)
        if (before[at] != before[profile->width + at])
            return;
    shift_steps(profile, step + 1, step);
}

bool tq_profile_add(struct tq_profile *profile, int64_t from_ms, int64_t until_ms,
                    const int64_t *change)
{
    size_t width = profile->width;
    if (from_ms >= until_ms)
        return true;
    if (!reserve_steps(profile, profile->times.count + 2, width))
        return false;
    size_t first = split_at(profile, from_ms);
    size_t end = split_at(profile, until_ms);
    int64_t *stop = tq_profile_amounts(profile, end);
    for (size_t at = 0; at < width; at++)
        if (change[at])
            for (int64_t *amounts = tq_profile_amounts(profile, first); amounts < stop;
                 amounts += width)
                amounts[at] += change[at];
    join_if_equal(profile, end);
    join_if_equal(profile, first);
    return true;
}

void tq_profile_forget_before(struct tq_profile *profile, int64_t time_ms)
{
    if (profile->times.count > 1 && profile->times.items[1] <= time_ms) {
        shift_steps(profile, step_at(profile, time_ms), 0);
        profile->times.items[0] = INT64_MIN;
    }
}

/* Cores alone are what most jobs on most sites are short of, so they are looked at first. */
static inline bool lacks(const int64_t *amounts, const struct tq_resources *need, bool needs_more)
{
    return amounts[TQ_MILLICORES] < need->of[TQ_MILLICORES] ||
           (needs_more && !tq_room_covers(amounts, need));
}

static bool needs_more_than_cores(const struct tq_resources *need)
{
    return (need->of[TQ_MEMORY_MIB] | need->of[TQ_DISK_MIB] | need->of[TQ_MILLIGPUS]) != 0;
}

/* The first step from `step` on that lacks something or begins at `until_ms` or later. */
static inline size_t covered_until(const struct tq_profile *profile,
                                   const struct tq_resources *need, size_t step, int64_t until_ms)
{
    bool needs_more = needs_more_than_cores(need);
    const int64_t *amounts = tq_profile_amounts(profile, step);
    for (; step < profile->times.count && profile->times.items[step] < until_ms &&
           !lacks(amounts, need, needs_more);
         amounts += profile->width)
        step++;
    return step;
}

struct tq_fit tq_profile_next_fit(const struct tq_profile *profile, const struct tq_resources *need,
                                  int64_t from_ms, int64_t duration_ms, int64_t before_ms)
{
    bool needs_more = needs_more_than_cores(need);
    for (size_t step = step_at(profile, from_ms);;) {
        const int64_t *amounts = tq_profile_amounts(profile, step);
        for (; step < profile->times.count && lacks(amounts, need, needs_more);
             amounts += profile->width)
            step++;
        struct tq_fit fit = { tq_max(from_ms, tq_profile_begin_ms(profile, step)), step };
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
