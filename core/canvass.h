/* Goes through the waiting jobs that are within their limits, in the queue's order, whether or not
 * they fit. The queue may change on the way. A refusal covers the like jobs of its family, which
 * are skipped by whole subtrees. */
#ifndef TQ_CORE_CANVASS_H
#define TQ_CORE_CANVASS_H

#include "core/job.h"

struct tq_life;

/* Covers the jobs with no higher a rank, and with at least that limit, memory and disk. */
struct tq_refused {
    int64_t rank, limit_ms;
    struct tq_space space;
    size_t earlier; /* of the same family, plus one */
};

struct tq_canvass {
    uint64_t edition;
    TQ_ARRAY(struct tq_refused) refusals;
};

#define TQ_ANY_RANK (-1)
#define TQ_NO_RANK INT64_MAX

struct tq_wanted {
    /* The jobs of this one's family are wanted if their rank is above the result. */
    int64_t (*rank_above)(const struct tq_life *life, const struct tq_job *job,
                          const void *context);
    const void *context;
    struct tq_key after;
    bool includes_all; /* also the parked, and those over only a soft limit */
};

/* Forgets all refusals. */
void tq_canvass_begin(struct tq_life *life);

/* The first job that is wanted and not refused, or NULL. */
struct tq_job *tq_canvass_next(struct tq_life *life, const struct tq_wanted *wanted);

/* `limit_ms` is at most the job's own planned time. */
void tq_canvass_refuse(struct tq_life *life, const struct tq_job *job, int64_t limit_ms);

/* For a job that has too little room, however short it were. */
void tq_canvass_refuse_size(struct tq_life *life, const struct tq_job *job);

/* Refuses that job alone. */
void tq_canvass_pass_over(const struct tq_life *life, struct tq_job *job);
bool tq_canvass_has_passed_over(const struct tq_life *life, const struct tq_job *job);

#endif
