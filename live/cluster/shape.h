/* What the core has chosen for an attempt, in Slurm's terms. */
#ifndef TQ_LIVE_CLUSTER_SHAPE_H
#define TQ_LIVE_CLUSTER_SHAPE_H

#include "live/cluster/cluster.h"

/* A list of words, each of which lies in `arena`. A zeroed one is empty. */
struct tq_slurm_words {
    struct tq_arena arena;
    TQ_ARRAY(const char *) list; /* with a NULL after the last */
    bool lacks_memory;
};

void tq_slurm_words_add(struct tq_slurm_words *words, const char *format, ...) TQ_PRINTF(2, 3);
void tq_slurm_words_free(struct tq_slurm_words *words);

/* The `hosts` of an attempt's note, in whole cores and GPUs. */
json_t *tq_hosts_of(const struct tq_launch *launch);

/* Their names, with commas between; "" without memory. */
const char *tq_host_list(json_t *hosts, struct tq_arena *arena);

/* Whether Slurm could give their cores in all, and yet other numbers of them on each. */
bool tq_needs_steering(const struct tq_cluster_attempt *attempt);

bool tq_has_uneven_gpus(const struct tq_cluster_attempt *attempt);

/* Adds sbatch's options for the attempt's partitions, nodes, cores, memory and GPUs. Returns 0, or
 * -1 with `err` filled if no managed partition has all its nodes. */
int tq_ask_for_hosts(const struct tq_cluster_attempt *attempt, const char *queue,
                     struct tq_slurm_words *words, struct tq_error *err);

#endif
