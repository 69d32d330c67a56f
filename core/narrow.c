#include "core/narrow.h"

#include "core/base/units.h"

struct row {
    int64_t begin_ms, millicores;
};

_Static_assert(sizeof(struct row) == TQ_NARROW_STRIDE * sizeof(int64_t), "a narrow row");

static struct row *rows_of(const struct tq_profile *profile)
{
    return (struct row *)profile->rows.items;
}

struct tq_narrow_lead tq_narrow_lead(const struct tq_profile *profile, int64_t millicores,
                                     int64_t until_ms)
{
    const struct row *row = rows_of(profile);
    int64_t most_millicores = 0;
    for (; row->begin_ms < until_ms && row->millicores >= millicores; row++)
        most_millicores = tq_max(most_millicores, row->millicores);
    return (struct tq_narrow_lead){ row->begin_ms, most_millicores };
}

/* The earliest start that is left after this step. Whether it lacks the cores is hard to predict,
 * so this takes no branch. No start is negative. */
static inline int64_t start_after(const struct row *row, int64_t millicores, int64_t start_ms)
{
    return tq_max(start_ms, row[1].begin_ms & -(int64_t)(row->millicores < millicores));
}

bool tq_narrow_fits_before(const struct tq_profile *profile, struct tq_narrow_need need,
                           int64_t from_ms, int64_t before_ms)
{
    int64_t start_ms = from_ms;
    for (const struct row *row = rows_of(profile);
         start_ms < before_ms && row->begin_ms < start_ms + need.duration_ms; row++)
        start_ms = start_after(row, need.millicores, start_ms);
    return start_ms < before_ms;
}

/* `row` is the first that begins at `time_ms` or later. There must be room for one more. */
static inline void split_at(struct tq_profile *profile, struct row *row, int64_t time_ms)
{
    if (row->begin_ms == time_ms)
        return;
    size_t moved = (size_t)(rows_of(profile) + ++profile->steps - row);
    memmove(row + 1, row, moved * sizeof *row);
    *row = (struct row){ time_ms, row[-1].millicores };
}

static inline void join_if_equal(struct tq_profile *profile, struct row *row)
{
    if (row->millicores == row[-1].millicores)
        memmove(row, row + 1, (size_t)(rows_of(profile) + profile->steps-- - row) * sizeof *row);
}

static bool has_room_for_splits(struct tq_profile *profile)
{
    return TQ_RESERVE(profile->rows, (profile->steps + 3) * TQ_NARROW_STRIDE);
}

/* In the steps before `end`, back to the one in force at `from_ms`. */
static int64_t least_millicores(const struct row *end, int64_t from_ms)
{
    int64_t least = INT64_MAX;
    for (; end->begin_ms > from_ms; end--)
        least = tq_min(least, end[-1].millicores);
    return least;
}

/* `end` is the first row that begins at `until_ms` or later. */
static void take(struct tq_profile *profile, struct row *end, int64_t start_ms, int64_t until_ms,
                 int64_t millicores)
{
    split_at(profile, end, until_ms);
    struct row *first = end;
    for (; first[-1].begin_ms >= start_ms; first--)
        first[-1].millicores -= millicores;
    if (first->begin_ms > start_ms) {
        split_at(profile, first, start_ms);
        first->millicores -= millicores;
        end++;
    }
    join_if_equal(profile, end);
    join_if_equal(profile, first);
}

struct tq_narrow_taking tq_narrow_take_first_fit(struct tq_profile *profile,
                                                 struct tq_narrow_need need, int64_t from_ms,
                                                 int64_t most_copies)
{
    if (!has_room_for_splits(profile))
        return (struct tq_narrow_taking){ 0 };
    struct row *end = rows_of(profile) + tq_profile_step_at(profile, from_ms);
    int64_t start_ms = from_ms;
    for (; end->begin_ms < start_ms + need.duration_ms; end++)
        start_ms = start_after(end, need.millicores, start_ms);
    if (start_ms >= TQ_NEVER_MS)
        return (struct tq_narrow_taking){ start_ms, most_copies };
    int64_t copies = 1;
    if (most_copies > 1)
        copies = tq_min(most_copies, least_millicores(end, start_ms) / need.millicores);
    int64_t until_ms = tq_min(start_ms + need.duration_ms, TQ_NEVER_MS);
    end -= end[-1].begin_ms == until_ms; /* a search may pass TQ_NEVER_MS, but no booking does */
    take(profile, end, start_ms, until_ms, copies * need.millicores);
    return (struct tq_narrow_taking){ start_ms, copies };
}

bool tq_narrow_add_until(struct tq_profile *profile, int64_t millicores, int64_t until_ms)
{
    if (!has_room_for_splits(profile))
        return false;
    struct row *row = rows_of(profile);
    for (; row->begin_ms < until_ms; row++)
        row->millicores += millicores;
    if (row->begin_ms == until_ms) {
        join_if_equal(profile, row);
        return true;
    }
    split_at(profile, row, until_ms);
    row->millicores -= millicores;
    return true;
}
