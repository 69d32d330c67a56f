/* An owner's ranked jobs, with the exposed ones first: those that a new fairshare factor could put
 * out of place. It moves all the owner's jobs alike, so one between two others of them is not. */
#ifndef TQ_CORE_EXPOSURE_H
#define TQ_CORE_EXPOSURE_H

#include "core/job.h"

/* False without memory. */
bool tq_exposure_add(struct tq_ruled *job);
void tq_exposure_remove(struct tq_ruled *job);

/* Call when two jobs become neighbours, or one's line changes. `behind` may be NULL. */
void tq_exposure_note_pair(struct tq_ruled *ahead, struct tq_ruled *behind);

#endif
