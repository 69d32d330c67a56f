/* What a launcher does for an attempt whose processes are twinq-vnodes: see live/vnode_plan.h. */
#ifndef TQ_LIVE_LAUNCHER_HOSTING_H
#define TQ_LIVE_LAUNCHER_HOSTING_H

#include <limits.h>

#include "live/launcher/briefing.h"
#include "live/vnode_plan.h"

/* The owner's folder within the attempt's, in which the vnodes meet. */
#define TQ_HOSTING_FOLDER "vnodes"

bool tq_is_hosting(const struct tq_briefing *briefing);

/* False, with errno set, if it is too long. */
bool tq_hosting_folder(const struct tq_briefing *briefing, char path[PATH_MAX]);

/* Runs twinq-vnode in place of the caller, and moves `*complaints` to where that expects it.
 * Returns only on failure, with errno set. */
void tq_run_vnode(const char *command, char **variables, int *complaints);

#endif
