/* The owner's keys to a bucket, from a file as AWS's tools, ossutil, s3cmd or rclone keep it. */
#ifndef TQ_LIVE_VNODE_BUCKET_KEYS_H
#define TQ_LIVE_VNODE_BUCKET_KEYS_H

#include <stdbool.h>

#include "config/arena.h"

enum tq_bucket_key {
    TQ_BUCKET_KEY_ID, /* the first three are secret */
    TQ_BUCKET_SECRET,
    TQ_BUCKET_TOKEN,
    TQ_BUCKET_ENDPOINT,
    TQ_BUCKET_REGION,
    TQ_BUCKET_PROVIDER,
    TQ_BUCKET_KEY_COUNT
};

#define TQ_BUCKET_SECRET_COUNT TQ_BUCKET_ENDPOINT

struct tq_bucket_keys {
    const char *of[TQ_BUCKET_KEY_COUNT]; /* NULL if not given */
    bool is_for_aliyun;
};

/* Reads the section `profile`; or if that is NULL `default`, or else the only one with keys.
 * Returns 0, or -1 with `err` filled, which quotes nothing of the file. */
int tq_bucket_keys_read(const char *path, const char *profile, struct tq_arena *arena,
                        struct tq_bucket_keys *keys, struct tq_error *err);

/* Fills in the provider, and Aliyun's endpoint from its region. Only Amazon's may stay unknown.
 * Returns 0, or -1 with `err` filled. */
int tq_bucket_keys_locate(struct tq_bucket_keys *keys, struct tq_arena *arena,
                          struct tq_error *err);

#endif
