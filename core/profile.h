/* An availability profile: some amounts, as a step function of time. It knows nothing of jobs. */
#ifndef TQ_CORE_PROFILE_H
#define TQ_CORE_PROFILE_H

#include <string.h>

#include "core/base/array.h"
#include "core/resources.h"

struct tq_profile {
    size_t width; /* amounts a step; the first are those of struct tq_resources */
    size_t steps;
    /* For each step, the time at which it begins and then its amounts. The first begins at
     * INT64_MIN, and a row more, at INT64_MAX, ends every scan. */
    TQ_ARRAY(int64_t) rows;
    bool may_be_overdrawn; /* so that even a need of cores alone must look at the rest */
    /* Of a row. While only cores have changed and there are no single GPUs, a row is narrow: it has
     * a time and the cores, and the other resources are those of `first_amounts`. */
    size_t stride;
    struct tq_resources first_amounts;
};

#define TQ_NARROW_STRIDE 2

static inline bool tq_profile_is_narrow(const struct tq_profile *profile)
{
    return profile->stride == TQ_NARROW_STRIDE;
}

static inline bool tq_is_more_than_cores(const struct tq_resources *amounts)
{
    return (amounts->of[TQ_MEMORY_MIB] | amounts->of[TQ_DISK_MIB] | amounts->of[TQ_MILLIGPUS]) != 0;
}

static inline int64_t tq_profile_begin_ms(const struct tq_profile *profile, size_t step)
{
    return profile->rows.items[step * profile->stride];
}

static inline int64_t tq_profile_millicores(const struct tq_profile *profile, size_t step)
{
    return profile->rows.items[step * profile->stride + 1 + TQ_MILLICORES];
}

/* The step's amounts. If its row is narrow, they are put together in `scratch`. */
static inline const int64_t *tq_profile_amounts(const struct tq_profile *profile, size_t step,
                                                int64_t scratch[TQ_RESOURCE_COUNT])
{
    if (!tq_profile_is_narrow(profile))
        return profile->rows.items + step * profile->stride + 1;
    memcpy(scratch, profile->first_amounts.of, sizeof profile->first_amounts.of);
    scratch[TQ_MILLICORES] = tq_profile_millicores(profile, step);
    return scratch;
}

/* Those that return bool give false without memory, and then change nothing. Start from zero. */
bool tq_profile_set(struct tq_profile *profile, const int64_t *amounts, size_t width);
bool tq_profile_copy(struct tq_profile *profile, const struct tq_profile *original);
void tq_profile_free(struct tq_profile *profile);

/* From `from_ms` until just before `until_ms`, adds `factor` times `change` to the resources, and
 * `factor` times `further` to each of the later amounts that has its bit in `which`. */
struct tq_profile_change {
    int64_t from_ms, until_ms;
    int64_t factor;
    const struct tq_resources *change;
    int64_t further;
    uint64_t which;
};

bool tq_profile_add(struct tq_profile *profile, const struct tq_profile_change *change);

/* Afterwards, earlier times read as `time_ms` does. */
void tq_profile_forget_before(struct tq_profile *profile, int64_t time_ms);

/* The step in force then. */
size_t tq_profile_step_at(const struct tq_profile *profile, int64_t time_ms);

struct tq_fit {
    int64_t time_ms;
    size_t step; /* the one in force then */
};

/* The first time from `from_ms` on at which `need` stays covered for `duration_ms`; or, if there is
 * none before `before_ms`, some time that is not. */
struct tq_fit tq_profile_next_fit(const struct tq_profile *profile, const struct tq_resources *need,
                                  int64_t from_ms, int64_t duration_ms, int64_t before_ms);

/* The steps that a stretch of time spans. */
struct tq_window {
    size_t first, end;
    bool is_covered; /* if not, `end` is the first step that lacks something */
};

struct tq_window tq_profile_window(const struct tq_profile *profile,
                                   const struct tq_resources *need, int64_t from_ms,
                                   int64_t duration_ms);

/* Writes the least of each amount in a covered window. */
void tq_profile_least(const struct tq_profile *profile, struct tq_window window, int64_t *least);

/* How many times over `need` is covered from `from_ms` for `duration_ms`. It must be so once. */
int64_t tq_profile_copies(const struct tq_profile *profile, const struct tq_resources *need,
                          int64_t from_ms, int64_t duration_ms);

#endif
