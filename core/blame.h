/* Finds, for the jobs that fit and still wait, which other job they wait for. For core/why.c. */
#ifndef TQ_CORE_BLAME_H
#define TQ_CORE_BLAME_H

#include "core/view.h"
#include "core/why.h"

/* Call just after a pass, on a core that takes no further step. It fills in those of `waiting`
 * whose cause is TQ_CAUSE_PRIORITY. */
void tq_blame(struct tq_view *view, const struct tq_waiting *waiting);

#endif
