/* The reports of an attempt's nodes, as one. */
#ifndef TQ_LIVE_BATCH_NODE_SUMS_H
#define TQ_LIVE_BATCH_NODE_SUMS_H

#include "core/outcome.h"
#include "live/launcher/sampler.h"

struct tq_node_use {
    enum tq_stage stage;
    struct tq_use_sample use;
    int64_t peak_memory_mib;
    int64_t busy_ms; /* how long the attempt had run when its CPU time last grew */
    struct tq_sampler sampler;
    struct tq_node_samples *samples; /* NULL unless it is sampled by itself */
};

struct tq_node_sums {
    struct tq_node_use *nodes;
    size_t count;
    size_t reached[TQ_STAGE_CLEARED + 1]; /* how many nodes have, for each stage */
    /* It has an outcome as soon as one node's ends all of the attempt. */
    struct tq_launcher_report total;
    bool has_status; /* of the first process that failed */
    bool has_failure;
    struct tq_sampler sampler;
    struct tq_node_samples *sampled;
    size_t sampled_count;
};

void tq_node_sums_init(struct tq_node_sums *sums, size_t count, int64_t sample_interval_ms);

/* Gives the node the next of `sampled`, unless it has one, none is left or it is the only node.
 * Only before the first sample. */
void tq_node_sums_sample_apart(struct tq_node_sums *sums, size_t node);

void tq_node_sums_take(struct tq_node_sums *sums, size_t node,
                       const struct tq_launcher_report *report);

/* Sets the outcome and its message, unless there is one already. */
void tq_node_sums_conclude(struct tq_node_sums *sums, enum tq_outcome outcome, const char *message);

/* Adds the present use to the samples, if one is due. */
void tq_node_sums_sample(struct tq_node_sums *sums);

/* Once no more reports will come. */
void tq_node_sums_close(struct tq_node_sums *sums);

#endif
