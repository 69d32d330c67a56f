/* What Slurm's running jobs hold of a site's nodes. The core never overbooks, so where Slurm has, a
 * job gets what is left. */
#ifndef TQ_LIVE_SLURM_MIRROR_SEATS_H
#define TQ_LIVE_SLURM_MIRROR_SEATS_H

#include "core/base/array.h"
#include "live/deployment.h"
#include "live/slurm/listing.h"

struct tq_seated_node {
    const struct tq_resources *capacity;
    struct tq_resources held;
    struct tq_resources allocated; /* as Slurm says */
};

struct tq_seating {
    const struct tq_config *config;
    struct tq_seated_node *nodes;
    TQ_ARRAY(struct tq_run) runs; /* of the last job, by node; it may have none */
};

/* False without memory. Call tq_seating_free either way. */
bool tq_seating_init(struct tq_seating *seating, const struct tq_config *config,
                     const struct tq_slurm_listing *listing);

/* Each fills `runs`, and returns 0, or -1 with `err` filled. */

/* A suspended job's cores stay free. */
int tq_seat_listed(struct tq_seating *seating, const struct tq_slurm_listed_job *job,
                   struct tq_error *err);

/* What Slurm has allocated of the node beyond what is held. */
int tq_seat_the_rest(struct tq_seating *seating, const char *node_name, struct tq_error *err);

/* A request for what those runs hold, by which limits count them. */
struct tq_request tq_seated_request(const struct tq_seating *seating);

void tq_seating_free(struct tq_seating *seating);

#endif
