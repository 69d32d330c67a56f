/* A vnode's buckets of object storage, each mounted by an rclone of its own. */
#ifndef TQ_LIVE_VNODE_BUCKETS_H
#define TQ_LIVE_VNODE_BUCKETS_H

#include <jansson.h>

#include "core/base/error.h"

struct tq_buckets;

/* `mounts` lists maps of texts, by the keys of config/job_mounts.h. Bucket N then lies at
 * `folder`/N/mount, for the caller to bind where the task wants it. The caller is in a user and a
 * mount namespace of its own, and may mount there, so that no mount can outlast it. It is in the
 * working folder, and stays until the end. `folder` is absolute and the owner's, and takes the
 * caches. Returns NULL and fills `err` on failure, with nothing left mounted or running. */
struct tq_buckets *tq_buckets_mount(const json_t *mounts, const char *folder, struct tq_error *err);

/* Once no process has a file open there: waits until all is uploaded, unmounts, and frees
 * `buckets`. Returns 0, or -1 with `err` naming what did not reach its bucket. Accepts NULL. */
int tq_buckets_finish(struct tq_buckets *buckets, struct tq_error *err);

#endif
