/* Boots elastic nodes for the jobs that wait, and releases the idle ones: see docs/nodes.md. */
#ifndef TQ_CORE_AUTOSCALE_H
#define TQ_CORE_AUTOSCALE_H

#include "core/availability.h"
#include "core/job.h"

struct tq_elastic_node {
    struct tq_link link; /* among the idle, the booting or its class's spare nodes */
    struct tq_tree *tree;
    int64_t runs;
    int64_t idle_since_ms;
    bool is_elastic;
};

struct tq_autoscale {
    struct tq_elastic_node *nodes; /* NULL if the site has no elastic one */
    struct tq_tree idle;           /* by when they may be released */
    struct tq_tree booting;        /* and healthy, as are the next */
    struct tq_tree *spare;         /* for each class: those that are off */
    int64_t *spare_counts;
    int64_t spare_count;
    /* Scratch: */
    tq_runs laid;
    TQ_ARRAY(struct tq_job) counted;
    uint64_t *classes;
    uint64_t digest; /* of the classes with a spare or booting node */
};

/* Turns the elastic nodes off. False without memory; call tq_autoscale_free all the same. */
bool tq_autoscale_init(struct tq_life *life);
void tq_autoscale_free(struct tq_autoscale *autoscale);

void tq_autoscale_count(struct tq_life *life, const tq_runs *runs, enum tq_direction direction);
void tq_autoscale_note_state(struct tq_life *life, uint32_t node, struct tq_node_state was);

/* For a node that is on and idle. */
void tq_autoscale_set_idle_since(struct tq_life *life, uint32_t node, int64_t time_ms);

/* Call last in a pass. */
void tq_autoscale_play(struct tq_life *life);

#endif
