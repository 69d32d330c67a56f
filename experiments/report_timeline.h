/* The observer that follows the queue, the resources and the nodes of a replay through time. */
#ifndef TQ_EXPERIMENTS_REPORT_TIMELINE_H
#define TQ_EXPERIMENTS_REPORT_TIMELINE_H

#include "experiments/report_levels.h"
#include "sim/sim.h"

/* On a machine of one node, jobs are told apart by their cores: 1, 2-4, 5-16, ... */
#define TQ_SIZE_BANDS 16

/* The rows of the levels. "Up" is what the nodes have that are on and not down. */
enum {
    TQ_ROW_WAITING,
    TQ_ROW_HELD, /* one for each resource, as is the next */
    TQ_ROW_UP = TQ_ROW_HELD + TQ_RESOURCE_COUNT,
    TQ_ROW_BAND = TQ_ROW_UP + TQ_RESOURCE_COUNT, /* the cores that jobs of each band hold */
    TQ_ROW_STRIP = TQ_ROW_BAND + TQ_SIZE_BANDS,  /* for each strip: cores held, then cores up */
};

/* Neighbouring nodes that share a row of the node-by-time chart. */
struct tq_strip {
    uint32_t first, last;
};

struct tq_timeline {
    struct tq_levels levels;
    TQ_ARRAY(struct tq_strip) strips;
    size_t most_waiting;
    int64_t most_waiting_at_ms;

    const struct tq_site *site;
    size_t node_count;
    struct tq_timeline_node *nodes;
    struct tq_sample last_sample;
    TQ_ARRAY(struct tq_node_change) node_changes;
};

/* Borrows `site`. Nothing before `from_ms` counts. False without memory; call
 * tq_report_timeline_free all the same. */
bool tq_timeline_init(struct tq_timeline *timeline, const struct tq_site *site, int64_t from_ms,
                      int64_t expected_ms);
void tq_report_timeline_free(struct tq_timeline *timeline);

struct tq_observer tq_timeline_observer(struct tq_timeline *timeline);

/* Call once, after the whole replay. */
void tq_timeline_finish(struct tq_timeline *timeline);

#endif
