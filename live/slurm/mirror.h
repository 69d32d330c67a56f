/* A running Slurm as twinq's core would have it: its settings as a site, and its jobs and nodes as
 * a state. It only reads, as whoever calls. docs/shadow.md says how each thing is carried over. */
#ifndef TQ_LIVE_SLURM_MIRROR_H
#define TQ_LIVE_SLURM_MIRROR_H

#include "config/draft.h"
#include "core/base/names.h"
#include "live/forecast.h"
#include "live/slurm/listing.h"
#include "live/snapshot.h"

/* One of the core's jobs: one of Slurm's, or the waiting members of an array. Those that run belong
 * to it too if a throttle counts them. */
struct tq_mirror_job {
    uint64_t id;                              /* Slurm's raw one */
    const struct tq_slurm_listed_job *listed; /* the first; NULL for what PrivateData hides */
    const char *label;                        /* as squeue has it: "17", "17_3" or "17_[4-9]" */
    uint32_t running_count, waiting_count;    /* its instances, in that order */
    struct tq_job_spec *spec;                 /* with no sweep or dependencies */
    struct tq_credentials credentials;
    const char *further_queues; /* after the one in `credentials` */
    const struct tq_dependency *after;
    size_t after_count;
    int32_t priority;
    int32_t matched_priority; /* with which the imported policy ranks it as Slurm does now */
    const struct tq_slurm_listed_node *node; /* that a hidden one is on */
};

/* Where a listed job is among those. */
struct tq_mirror_place {
    struct tq_mirror_job *job; /* NULL if it has ended, or is left out */
    uint32_t instance;
};

/* Something that a forecast does not take into account. */
struct tq_mirror_gap {
    const char *what;
    size_t job_count;                 /* 0 if it is not about certain jobs */
    const char *first_job, *last_job; /* NULL likewise */
};

struct tq_mirror_reservation {
    const char *name, *nodes;
    int64_t start_ms;
    bool is_flexible, is_magnetic;
};

/* Start from zero. */
struct tq_mirror {
    int64_t now_ms;
    struct tq_slurm_listing listing; /* whose arena is also that of the rest */
    bool hides_jobs, hides_reservations;
    TQ_ARRAY(struct tq_mirror_reservation) reservations;
    struct tq_site_draft *draft; /* finished; it knows the settings that are not honoured */
    const char *site;
    bool waives_bounds;         /* since Slurm does for some job */
    struct tq_mirror_job *jobs; /* by rising id */
    size_t job_count;
    struct tq_mirror_place *places; /* as the listing's jobs */
    TQ_ARRAY(struct tq_mirror_gap) gaps;
    struct tq_names gap_names; /* numbered as `gaps` */
};

/* Each returns 0, or -1 with `err` filled. */

/* Asks Slurm, and fills `today`. Each command may take `limit_ms`. Call tq_mirror_free and
 * tq_live_snapshot_free either way; a snapshot points into the mirror. */
int tq_mirror_take(struct tq_mirror *mirror, int64_t limit_ms, struct tq_live_snapshot *today,
                   struct tq_error *err);

/* As tq_live_snapshot_vary. */
int tq_mirror_vary(struct tq_mirror *mirror, const struct tq_live_snapshot *today,
                   const struct tq_config_sources *layers, struct tq_live_snapshot *varied,
                   struct tq_error *err);

/* NULL if there is none. */
struct tq_mirror_job *tq_mirror_job_of(const struct tq_mirror *mirror, uint64_t id);

/* Whether somebody suspended it, so that only somebody resumes it. */
bool tq_slurm_is_set_aside(const struct tq_slurm_listed_job *job);

void tq_mirror_free(struct tq_mirror *mirror);

#endif
