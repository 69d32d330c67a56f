/* What a vnode sees besides its image, or in place of the machine's own files. */
#ifndef TQ_LIVE_VNODE_VIEW_H
#define TQ_LIVE_VNODE_VIEW_H

#include "live/vnode/vnode.h"

struct tq_bind {
    const char *source, *target; /* absolute, with no idle slash or dot */
    bool is_read_only;
};

/* No two have the same target, and one that lies within another comes after it. */
typedef TQ_ARRAY(struct tq_bind) tq_view;

/* It replaces any that has the same target. */
void tq_view_add(tq_view *view, const char *source, const char *target, bool is_read_only);

/* A host's name and kit; and in an image the job's folders, with /tmp and /var/tmp in `disk`. */
void tq_view_add_host(tq_view *view, const struct tq_vnode *vnode, const char *disk);

/* An image's /etc/passwd and /etc/group: the owner's lines, which go first, and then those. */
void tq_view_add_accounts(tq_view *view, const struct tq_vnode *vnode, const char *users,
                          const char *groups);

/* The plan's buckets, which are mounted in `folder` as live/vnode/buckets.h says. */
void tq_view_add_buckets(tq_view *view, const struct tq_vnode *vnode, const char *folder);

/* Makes the mount points that lie within other binds, once all have been added. */
void tq_view_make_mount_points(const tq_view *view);

/* The innermost bind that the one at `index` lies within, or NULL. */
const struct tq_bind *tq_view_outer(const tq_view *view, size_t index);

/* Whether `path` lies below `folder`, going by their texts. */
bool tq_lies_below(const char *path, const char *folder);

#endif
