/* What follows the briefing in the record of an attempt on several nodes of one machine: where its
 * vnodes lie, and room for the nodes' samples. Other records end with their briefing. */
#ifndef TQ_LIVE_LAUNCHER_ANNEX_H
#define TQ_LIVE_LAUNCHER_ANNEX_H

#include "live/launcher/sampler.h"

struct tq_annex_run {
    uint64_t node; /* nodes count from 0, in the order of their first runs */
    uint64_t vnodes;
    uint64_t slots; /* its lines in the node file */
};

struct tq_annex {
    uint64_t node_count, run_count;
    struct tq_annex_run *runs;
};

/* Takes over the bytes of a new record, and returns them with the annex; or NULL without memory. */
char *tq_annex_append(char *record, size_t *size, const struct tq_annex *annex);

/* False if the record has none. Else free `runs`. */
bool tq_annex_read(int fd, const struct tq_heading *heading, struct tq_annex *annex);

/* `node` is below the count of nodes, and TQ_MOST_SAMPLED_NODES. False with errno set. */
bool tq_annex_write_samples(int fd, const struct tq_heading *heading, size_t node,
                            const struct tq_node_samples *samples);

/* Returns of how many of the first nodes it has found samples. */
size_t tq_annex_read_samples(int fd, const struct tq_heading *heading,
                             struct tq_node_samples nodes[TQ_MOST_SAMPLED_NODES]);

#endif
