/* The unfinished jobs in the order of submission, whether plain or flows. */
#ifndef TQ_CORE_ROSTER_H
#define TQ_CORE_ROSTER_H

#include "core/flow.h"

/* One of the two is NULL. */
struct tq_roster_entry {
    struct tq_job *job;
    struct tq_flow *flow;
};

struct tq_roster {
    TQ_ARRAY(struct tq_roster_entry) entries;
    struct tq_heap by_number;
};

/* False without memory; call tq_roster_free all the same. */
bool tq_roster_init(struct tq_roster *roster, const struct tq_view *view);
void tq_roster_free(struct tq_roster *roster);

/* False at the end. */
bool tq_roster_next(struct tq_roster *roster, struct tq_roster_entry *entry);

#endif
