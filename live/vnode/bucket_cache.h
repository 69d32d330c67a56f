/* What rclone's cache has yet to upload. Beside each file it keeps a record that says so. */
#ifndef TQ_LIVE_VNODE_BUCKET_CACHE_H
#define TQ_LIVE_VNODE_BUCKET_CACHE_H

#include <limits.h>
#include <stddef.h>

struct tq_unsent {
    size_t count;
    char example[NAME_MAX + 1]; /* one's name */
};

/* A record that cannot be read counts, and so does a cache that cannot. */
struct tq_unsent tq_find_unsent(const char *cache_folder);

#endif
