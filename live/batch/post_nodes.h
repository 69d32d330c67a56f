/* The part of a post that has its nodes' samples. They share the times of the report's own. */
#ifndef TQ_LIVE_BATCH_POST_NODES_H
#define TQ_LIVE_BATCH_POST_NODES_H

#include "live/batch/post_text.h"
#include "live/launcher/sampler.h"

/* Returns its length, as tq_post_put does; 0 for no nodes. Each amount is rounded to a 63rd of the
 * node's greatest. */
size_t tq_post_nodes_write(char post[TQ_POST_SIZE], const struct tq_node_samples *nodes,
                           size_t count);

/* `report` is the post's. Returns how many nodes it has read, which is 0 if the part is missing or
 * damaged. */
size_t tq_post_nodes_read(const char *post, const struct tq_launcher_report *report,
                          struct tq_node_samples nodes[TQ_MOST_SAMPLED_NODES]);

#endif
