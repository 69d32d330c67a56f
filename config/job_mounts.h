/* A task's `mounts`: buckets of object storage. See docs/buckets.md. */
#ifndef TQ_CONFIG_JOB_MOUNTS_H
#define TQ_CONFIG_JOB_MOUNTS_H

#include "config/tree.h"

#define TQ_MOST_MOUNTS 16
/* As `credentials`, for a public bucket. */
#define TQ_NO_CREDENTIALS "none"

enum tq_mount_key {
    TQ_MOUNT_BUCKET, /* these two are always given */
    TQ_MOUNT_PATH,
    TQ_MOUNT_ENDPOINT,
    TQ_MOUNT_REGION,
    TQ_MOUNT_PROVIDER,
    TQ_MOUNT_CREDENTIALS, /* a path: no secret is ever part of a job */
    TQ_MOUNT_PROFILE,
    TQ_MOUNT_READ_ONLY, /* "true", or not given */
    TQ_MOUNT_PATIENCE,  /* a duration */
    TQ_MOUNT_KEY_COUNT
};

struct tq_mount {
    const char *of[TQ_MOUNT_KEY_COUNT]; /* as a job file would have them; NULL if not given */
};

struct tq_mounts {
    const struct tq_mount *items;
    size_t count;
};

/* A vocabulary (config/vocabulary.h). */
const char *tq_mount_key_name(size_t key);

/* Of a mount's `bucket`: whether its scheme is Aliyun's, and all that follows any scheme. */
bool tq_is_aliyun_bucket(const char *bucket);
const char *tq_bucket_name(const char *bucket);

/* Reads the key `mounts` of a map, and borrows from the tree and from `arena`. Returns 0, or -1
 * with `err` naming the file and line. */
int tq_mounts_read(const struct tq_value *map, struct tq_arena *arena, struct tq_mounts *mounts,
                   struct tq_error *err);

#endif
