/* rclone, run for one bucket. Its keys reach it only as variables, and it gets none of the job's
 * but those that find programs, proxies and certificates. */
#ifndef TQ_LIVE_VNODE_RCLONE_H
#define TQ_LIVE_VNODE_RCLONE_H

#include <stdio.h>

#include "live/vnode/bucket_keys.h"
#include "live/vnode/vnode.h"

struct tq_rclone {
    const char *program;
    const char *bucket; /* with any folder in it */
    struct tq_bucket_keys keys;
    const char *log_path;
    FILE *log;           /* at what is yet to be read */
    char complaint[400]; /* its first error, or its last failed upload; with no key in it */
    size_t failed_upload_count;
};

/* For an entry of `mounts`. It borrows from both, and gives up if the node or the keys won't do. */
void tq_rclone_open(struct tq_rclone *rclone, const json_t *mount, const char *log_path);

/* Starts it with a new log. `words` start with its program. Returns its id, or gives up. */
pid_t tq_rclone_start(struct tq_rclone *rclone, const struct tq_vnode *vnode,
                      const char *const *words);

/* Takes in what has been logged since the last call. */
void tq_rclone_read_log(struct tq_rclone *rclone);

#endif
