/* What a site file makes happen in a replay: see docs/nodes.md. */
#ifndef TQ_CONFIG_EVENTS_H
#define TQ_CONFIG_EVENTS_H

#include "core/regroup.h"

enum tq_scripted_kind {
    TQ_SCRIPTED_DOWN,
    TQ_SCRIPTED_DRAIN,
    TQ_SCRIPTED_UP,
    TQ_SCRIPTED_MOVE,
    TQ_SCRIPTED_CANCEL,
    TQ_SCRIPTED_HOLD,
    TQ_SCRIPTED_RELEASE,
    TQ_SCRIPTED_REQUEUE,
};

struct tq_scripted_event {
    enum tq_scripted_kind kind;
    int64_t at_ms; /* on the trace's clock, or a Unix time if `is_dated` */
    bool is_dated;
    int64_t duration_ms; /* of down, drain, move and hold, after which it is undone; 0: for good */
    /* The first four have its `nodes`, as ranges alone; only a move has the rest. */
    struct tq_regrouping change;
    const char *job; /* of the others: the trace's `job` */
};

/* Each node of the set fails and is repaired by itself, after exponentially distributed times. */
struct tq_failure_model {
    struct tq_node_set nodes; /* ranges alone */
    int64_t mean_up_ms, mean_repair_ms;
};

struct tq_happenings {
    const struct tq_scripted_event *events; /* in the file's order */
    size_t event_count;
    const struct tq_failure_model *failures; /* a node goes by the first that has it */
    size_t failure_count;
    uint64_t seed;
    int64_t launch_delay_ms;
    int64_t checkpoint_every_ms; /* for jobs that give none; 0: never */
};

#endif
