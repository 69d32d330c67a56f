/* An availability profile: some amounts, as a step function of time. It knows nothing of jobs. */
#ifndef TQ_CORE_PROFILE_H
#define TQ_CORE_PROFILE_H

#include "core/base/array.h"
#include "core/resources.h"

struct tq_profile {
    size_t width;              /* amounts a step; the first are those of struct tq_resources */
    TQ_ARRAY(int64_t) times;   /* when each step begins. The last lasts for ever. */
    TQ_ARRAY(int64_t) amounts; /* step after step; no two neighbours are equal */
};

/* Those that return bool give false without memory, and then change nothing. Start from zero. */
bool tq_profile_set(struct tq_profile *profile, const int64_t *amounts, size_t width);
bool tq_profile_copy(struct tq_profile *profile, const struct tq_profile *original);
void tq_profile_free(struct tq_profile *profile);

/* Adds `change` from `from_ms` until just before `until_ms`. */
bool tq_profile_add(struct tq_profile *profile, int64_t from_ms, int64_t until_ms,
                    const int64_t *change);

/* Afterwards, earlier times read as `time_ms` does. */
void tq_profile_forget_before(struct tq_profile *profile, int64_t time_ms);

/* The first time from `from_ms` on at which `need` stays covered for `duration_ms`; or, if there is
 * none before `before_ms`, some time that is not. */
int64_t tq_profile_next_fit(const struct tq_profile *profile, const struct tq_resources *need,
                            int64_t from_ms, int64_t duration_ms, int64_t before_ms);

struct tq_window {
    bool is_covered;
    int64_t short_at_ms; /* if not: when `need` is first not covered. The rest is then unset. */
    const int64_t *at_start;
    int64_t same_until_ms; /* a window that starts later, but before this, spans the same steps */
};

/* Looks at the time from `from_ms` for `duration_ms`, and writes the least of each amount. */
struct tq_window tq_profile_window(const struct tq_profile *profile,
                                   const struct tq_resources *need, int64_t from_ms,
                                   int64_t duration_ms, int64_t *least);

#endif
