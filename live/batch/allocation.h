/* The nodes that Slurm gave a job, as its lead knows them, and the srun that reaches the others. */
#ifndef TQ_LIVE_BATCH_ALLOCATION_H
#define TQ_LIVE_BATCH_ALLOCATION_H

#include "live/batch/intercom.h"
#include "live/batch/parcel.h"

struct tq_allocation {
    size_t count, greeted_count;
    struct tq_allocated_node {
        char *name, *gpus; /* NULL until it has greeted */
    } * members;           /* in Slurm's order; the lead's own node is the first */
    pid_t srun;            /* 0 if none runs */
    int errors;            /* a file with srun's */
};

/* With several nodes it starts their followers, and gives `channel` its descriptors. False with
 * errno set. */
bool tq_allocation_gather(struct tq_allocation *allocation, size_t count,
                          struct tq_intercom *channel);

void tq_allocation_take_greeting(struct tq_allocation *allocation,
                                 const struct tq_message *greeting);

/* As tq_word_srun_errors. */
bool tq_allocation_read_error(const struct tq_allocation *allocation, char *text, size_t size);

/* The rest need all to have greeted. */

/* The name of a node of the parcel's that Slurm did not give the job, or NULL. */
const char *tq_allocation_lacks(const struct tq_allocation *allocation,
                                const struct tq_parcel *parcel);

/* For each of the parcel's runs, the number of its member. Free it. */
size_t *tq_allocation_members_of_runs(const struct tq_allocation *allocation,
                                      const struct tq_parcel *parcel);

/* The texts of a tq_start_texts. Free `items`. */
tq_bytes tq_allocation_start_texts(const struct tq_allocation *allocation,
                                   const struct tq_parcel *parcel);

#endif
