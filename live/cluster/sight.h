/* What the server gets to see of Slurm in a round, and how it acts on the jobs that users have sent
 * there. It all lasts for the listener's call. */
#ifndef TQ_LIVE_CLUSTER_SIGHT_H
#define TQ_LIVE_CLUSTER_SIGHT_H

#include "live/slurm/index.h"

struct tq_cluster;

struct tq_slurm_sight {
    struct tq_cluster *cluster;
    const struct tq_slurm_index *index; /* its jobs have their surroundings */
    bool has_all_partitions, has_details;
    int64_t handed_back_ms; /* the time of the file that says so, or 0 */
    /* The listener sets these, for the next round: */
    bool wants_all_partitions, wants_details;
    size_t update_count; /* the executor's own */
};

/* Whether it is in a managed partition, and no twinq server has submitted it. */
bool tq_sight_is_guest(const struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job);

/* Whether the job's first partition lacks any node that the core may choose. */
bool tq_sight_is_confined(const struct tq_slurm_sight *sight,
                          const struct tq_slurm_listed_job *job);

/* For a running job that the core does not count: its nodes are closed, until a round in which this
 * is not called. */
void tq_sight_leave_uncounted(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job);

/* Each is given in this round, and may fail or be left out. The first is `scontrol update` with
 * that word, and those that are `late` follow the others. The second is a command that ends in the
 * job's id. */
void tq_sight_update(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                     const char *word, bool is_late);
void tq_sight_order(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                    const char *program, const char *verb);

/* Likewise, with words about its nodes, which scontrol takes for only one job at a time. The last
 * may be NULL. */
void tq_sight_unpin(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                    const char *nodes, const char *node_count);

/* Tells the salloc or srun that waits for it why, and cancels it. */
void tq_sight_turn_away(struct tq_slurm_sight *sight, const struct tq_slurm_listed_job *job,
                        const char *cause);

#endif
