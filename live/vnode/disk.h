/* A vnode's own room to write in. */
#ifndef TQ_LIVE_VNODE_DISK_H
#define TQ_LIVE_VNODE_DISK_H

#include "live/vnode/vnode.h"

/* Returns an empty folder. If the plan limits the vnode's disk, that holds only so much, and the
 * variables that name the scratch folder then lead there. */
const char *tq_disk_open(const struct tq_vnode *vnode);

#endif
