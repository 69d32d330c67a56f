/* Counts the messages with which jobs were rejected and instances dropped. */
#ifndef TQ_ANALYSIS_REFUSALS_H
#define TQ_ANALYSIS_REFUSALS_H

#include "core/base/names.h"
#include "core/sched.h"

/* A filter may word each message differently. Those beyond so many are not counted. */
#define TQ_MOST_REFUSALS 1000

struct tq_refusal {
    const char *message;
    enum tq_reason reason; /* of the first that had it */
    size_t count;
};

/* A zeroed set is empty. */
struct tq_refusals {
    TQ_ARRAY(struct tq_refusal) list;
    struct tq_names messages;
};

/* Passes over a message that is NULL or empty. False without memory. */
bool tq_refusals_add(struct tq_refusals *refusals, enum tq_reason reason, const char *message);

/* Puts the commonest first. None may be added afterwards. */
void tq_refusals_rank(struct tq_refusals *refusals);

void tq_refusals_free(struct tq_refusals *refusals);

#endif
