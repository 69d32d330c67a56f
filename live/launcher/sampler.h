/* Use over time, in a bounded number of samples. */
#ifndef TQ_LIVE_LAUNCHER_SAMPLER_H
#define TQ_LIVE_LAUNCHER_SAMPLER_H

#include "live/launcher/record.h"

/* Of an attempt on several nodes, so many of the first have samples of their own. */
#define TQ_MOST_SAMPLED_NODES 32

/* Set `interval_ms`, and the rest to zero. */
struct tq_sampler {
    int64_t interval_ms, next_ran_ms, most_memory_mib;
};

struct tq_node_samples {
    uint32_t count;
    struct tq_use_sample items[TQ_MOST_SAMPLES];
};

/* Adds the report's present use to its samples if one is due, as all in the first interval are. A
 * sample has the most memory since the last. When they are full, pairs are merged and the interval
 * doubles. */
void tq_sampler_offer(struct tq_sampler *sampler, struct tq_launcher_report *report);

/* The same for one node, and true if it was added. Samplers that are offered the same times keep
 * the same times. */
bool tq_sampler_offer_node(struct tq_sampler *sampler, struct tq_use_sample use,
                           struct tq_node_samples *samples);

/* At the end: the last sample, if there is one, is stretched to `use`, and takes in the memory that
 * was offered since. */
void tq_sampler_close(const struct tq_sampler *sampler, struct tq_use_sample use,
                      struct tq_use_sample *samples, uint32_t count);

#endif
