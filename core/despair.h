/* When a hunt finds too few victims, that is remembered, with how many vnodes it lacked. The same
 * hunt is not made again until the nodes that have gained since could make up that number. */
#ifndef TQ_CORE_DESPAIR_H
#define TQ_CORE_DESPAIR_H

#include "core/hunt.h"

/* For a hunt that has just gone through every victim in vain. */
void tq_despair_note(const struct tq_hunt *hunt);

/* Whether the hunt is known to be in vain. */
bool tq_despair_lasts(struct tq_hunt *hunt);

#endif
