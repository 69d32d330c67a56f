/* A vnode's buckets of object storage, each mounted by an rclone of its own. */
#ifndef TQ_LIVE_VNODE_BUCKETS_H
#define TQ_LIVE_VNODE_BUCKETS_H

#include "live/vnode/vnode.h"

struct tq_buckets;

/* Mounts those of the plan, or gives up. Bucket N then lies at `folder`/N/mount, for the caller to
 * bind where the task wants it. `folder` is absolute, and takes the caches. */
struct tq_buckets *tq_buckets_mount(const struct tq_vnode *vnode, const char *folder);

/* Once no process has a file open there: waits until all is uploaded, and unmounts. Returns NULL,
 * or a text that names what did not reach its bucket. Accepts NULL. */
const char *tq_buckets_finish(struct tq_buckets *buckets);

#endif
