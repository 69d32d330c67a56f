/* rclone, run for one bucket. Its keys reach it only as variables, and it gets none of the job's
 * but those that find programs, proxies and certificates. */
#ifndef TQ_LIVE_VNODE_RCLONE_H
#define TQ_LIVE_VNODE_RCLONE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "live/vnode/bucket_keys.h"

struct tq_rclone {
    const char *bucket; /* with any folder in it */
    struct tq_bucket_keys keys;
    const char *log_path;
    FILE *log;           /* at what is yet to be read */
    char complaint[400]; /* its first error, or its last failed upload; with no key in it */
    size_t failed_upload_count;
};

/* For an entry of `mounts`, with its log at that path. It borrows from all three. Returns 0, or -1
 * with `err` filled. Call tq_rclone_close either way. */
int tq_rclone_open(struct tq_rclone *rclone, const json_t *mount, const char *log_path,
                   struct tq_arena *arena, struct tq_error *err);

void tq_rclone_close(struct tq_rclone *rclone);

/* `words` start with "rclone". The process dies with the caller. Returns its id, or -1 with `err`
 * filled. */
pid_t tq_rclone_start(const struct tq_rclone *rclone, const char *const *words,
                      struct tq_error *err);

/* Takes in what has been logged since the last call. */
void tq_rclone_read_log(struct tq_rclone *rclone);

#endif
