/* A listing's jobs by their ids, and what it shows of their dependencies. */
#ifndef TQ_LIVE_SLURM_INDEX_H
#define TQ_LIVE_SLURM_INDEX_H

#include "core/base/table.h"
#include "live/slurm/listing.h"

/* Start from zero. */
struct tq_slurm_index {
    const struct tq_slurm_listing *listing;
    struct tq_table by_id;
    struct tq_table last_members; /* by array */
    size_t *earlier_members;      /* by row. Like those tables, it has rows plus one. */
};

/* Makes it that of the listing, which it borrows. False without memory. */
bool tq_slurm_index_fill(struct tq_slurm_index *index, const struct tq_slurm_listing *listing);
void tq_slurm_index_free(struct tq_slurm_index *index);

/* By "17" or "17_3". NULL if there is none. */
const struct tq_slurm_listed_job *tq_slurm_job_named(const struct tq_slurm_index *index,
                                                     const char *id);

struct tq_slurm_inquiry {
    const struct tq_slurm_index *index;
    bool has_all_partitions;
    int64_t now_ms;
    /* Whether a job that Slurm has as ended may yet be requeued. */
    bool (*may_return)(void *self, const struct tq_slurm_listed_job *job);
    void *self;
    bool needs_all_partitions; /* set if an answer was only open for lack of them */
};

/* How a waiting job's dependencies stand. Slurm looks at those of a held job only once a minute. */
enum tq_prospect tq_slurm_prospect(struct tq_slurm_inquiry *inquiry,
                                   const struct tq_slurm_listed_job *job);

#endif
