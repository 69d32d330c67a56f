/* Short ways through a profile whose rows are narrow, for needs of cores alone. Its first step must
 * be the one in force now, and its last must cover every need. */
#ifndef TQ_CORE_NARROW_H
#define TQ_CORE_NARROW_H

#include "core/profile.h"

struct tq_narrow_need {
    int64_t millicores, duration_ms;
};

/* How long some cores stay free from now on, as far as `until_ms`. */
struct tq_narrow_lead {
    int64_t until_ms;        /* when they first lack, or some time from `until_ms` on */
    int64_t most_millicores; /* that are free at any moment before then */
};

struct tq_narrow_lead tq_narrow_lead(const struct tq_profile *profile, int64_t millicores,
                                     int64_t until_ms);

/* Whether the need has a first fit from `from_ms` on and before `before_ms`. */
bool tq_narrow_fits_before(const struct tq_profile *profile, struct tq_narrow_need need,
                           int64_t from_ms, int64_t before_ms);

struct tq_narrow_taking {
    int64_t start_ms;
    int64_t copies; /* 0 without memory, and then nothing has changed */
};

/* Takes the need at its first fit from `from_ms` on, as many times over as it fits there, up to
 * `most_copies`. */
struct tq_narrow_taking tq_narrow_take_first_fit(struct tq_profile *profile,
                                                 struct tq_narrow_need need, int64_t from_ms,
                                                 int64_t most_copies);

/* Adds cores from now until `until_ms`. False without memory. */
bool tq_narrow_add_until(struct tq_profile *profile, int64_t millicores, int64_t until_ms);

#endif
