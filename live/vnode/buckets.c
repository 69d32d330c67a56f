#include "live/vnode/buckets.h"

#include <errno.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/job_mounts.h"
#include "core/base/units.h"
#include "live/system.h"
#include "live/vnode/bucket_cache.h"
#include "live/vnode/rclone.h"
#include "live/wire.h"

#define DEFAULT_PATIENCE "2m"
#define LOOK_AGAIN_US 50000
#define MOST_PROBE_LOOKS (60000000 / LOOK_AGAIN_US) /* a suspension is not to use up the minute */
#define RCLONE_FOUND_NO_FOLDER 3

struct bucket {
    struct tq_rclone rclone;
    const char *source, *mount_point, *cache;
    bool is_read_only;
    int64_t patience_ms;
    pid_t pid; /* of the rclone that runs, or 0 */
};

struct tq_buckets {
    struct bucket items[TQ_MOST_MOUNTS];
    size_t count;
};

static void open_bucket(struct bucket *bucket, const json_t *mount, const char *folder)
{
    const char *patience =
        tq_json_get_text(mount, tq_mount_key_name(TQ_MOUNT_PATIENCE), DEFAULT_PATIENCE);
    *bucket = (struct bucket){
        .mount_point = tq_vnode_make_folder(tq_vnode_text("%s/mount", folder)),
        .cache = tq_vnode_text("%s/cache", folder),
        .is_read_only = json_object_get(mount, tq_mount_key_name(TQ_MOUNT_READ_ONLY)),
    };
    if (!tq_parse_duration(patience, strlen(patience), &bucket->patience_ms))
        tq_vnode_give_up("patience \"%.64s\" is not a duration", patience);
    tq_rclone_open(&bucket->rclone, mount, tq_vnode_text("%s/log", folder));
    bucket->source = tq_vnode_text(":s3:%s", bucket->rclone.bucket);
}

/* It also holds if the caller has reaped the process. */
static bool has_exited(struct bucket *bucket)
{
    if (bucket->pid && waitpid(bucket->pid, NULL, WNOHANG) != 0)
        bucket->pid = 0;
    return !bucket->pid;
}

static const char *explain(struct bucket *bucket, const char *deed)
{
    struct tq_rclone *rclone = &bucket->rclone;
    tq_rclone_read_log(rclone);
    return tq_vnode_text("cannot %s the bucket %.80s: %s", deed, rclone->bucket,
                         *rclone->complaint ? rclone->complaint : "rclone has died");
}

/* rclone would mount a bucket that it cannot use. Listing a folder that is not there costs one
 * request, however large the bucket is. */
static void probe(struct bucket *bucket, const struct tq_vnode *vnode)
{
    struct tq_rclone *rclone = &bucket->rclone;
    const char *slash = bucket->source[strlen(bucket->source) - 1] == '/' ? "" : "/";
    const char *words[] = { rclone->program, "lsf",
                            tq_vnode_text("%s%s.twinq-probe/", bucket->source, slash), NULL };
    pid_t pid = tq_rclone_start(rclone, vnode, words);
    int status = -1;
    const char *endpoint = rclone->keys.of[TQ_BUCKET_ENDPOINT];
    endpoint = endpoint ? endpoint : "Amazon S3";
    for (int look = 0; waitpid(pid, &status, WNOHANG) == 0; look++) {
        if (look == MOST_PROBE_LOOKS)
            tq_vnode_give_up("cannot reach the bucket %.80s: %.200s gave no answer for a minute",
                             rclone->bucket, endpoint);
        usleep(LOOK_AGAIN_US);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == RCLONE_FOUND_NO_FOLDER)
        tq_vnode_give_up("there is no bucket %.*s at %.200s", (int)strcspn(rclone->bucket, "/"),
                         rclone->bucket, endpoint);
    if (status)
        tq_vnode_give_up("%s", explain(bucket, "reach"));
}

static void mount_bucket(struct bucket *bucket, const struct tq_vnode *vnode)
{
    const char *words[] = { bucket->rclone.program,
                            "mount",
                            bucket->source,
                            bucket->mount_point,
                            "--cache-dir",
                            bucket->cache,
                            "--vfs-cache-mode=writes",
                            "--vfs-write-back=1s",
                            "--vfs-cache-max-age=10s",
                            "--vfs-cache-poll-interval=10s",
                            "--dir-cache-time=5s",
                            "--file-perms=0777",
                            bucket->is_read_only ? "--read-only" : NULL,
                            NULL };
    struct statfs system = { 0 };
    bucket->pid = tq_rclone_start(&bucket->rclone, vnode, words);
    while (statfs(bucket->mount_point, &system) != 0 || system.f_type != FUSE_SUPER_MAGIC) {
        if (has_exited(bucket))
            tq_vnode_give_up("%s", explain(bucket, "mount"));
        usleep(LOOK_AGAIN_US);
    }
}

struct tq_buckets *tq_buckets_mount(const struct tq_vnode *vnode, const char *folder)
{
    static struct tq_buckets buckets;
    const json_t *mounts = json_object_get(vnode->plan, "mounts");
    for (size_t i = 0; i < json_array_size(mounts) && i < TQ_MOST_MOUNTS; i++) {
        struct bucket *bucket = &buckets.items[buckets.count++];
        open_bucket(bucket, json_array_get(mounts, i), tq_vnode_text("%s/%zu", folder, i));
        probe(bucket, vnode);
        mount_bucket(bucket, vnode);
    }
    return &buckets;
}

static const char *tell_of_loss(struct bucket *bucket, const struct tq_unsent *unsent)
{
    const char *others = unsent->count > 1 ? tq_vnode_text(" and %zu more", unsent->count - 1) : "";
    if (!bucket->pid)
        *bucket->rclone.complaint = '\0';
    return explain(bucket, unsent->count ? tq_vnode_text("upload %s%s to", unsent->example, others)
                                         : "keep using");
}

/* rclone tries again for ever. This gives up only as a try fails, so a slow upload is not cut off.
 */
static const char *await_uploads(struct bucket *bucket)
{
    struct tq_rclone *rclone = &bucket->rclone;
    size_t fewest = SIZE_MAX;
    int64_t give_up_ms = 0;
    for (tq_rclone_read_log(rclone);; usleep(LOOK_AGAIN_US)) {
        size_t failed_before = rclone->failed_upload_count;
        tq_rclone_read_log(rclone);
        struct tq_unsent unsent = tq_find_unsent(bucket->cache);
        if (unsent.count < fewest) {
            fewest = unsent.count;
            give_up_ms = tq_steady_ms() + bucket->patience_ms;
        }
        bool is_hopeless = unsent.count && rclone->failed_upload_count > failed_before &&
                           tq_steady_ms() >= give_up_ms;
        if (has_exited(bucket) || is_hopeless)
            return tell_of_loss(bucket, &unsent);
        if (!unsent.count)
            return NULL;
    }
}

const char *tq_buckets_finish(struct tq_buckets *buckets)
{
    const char *first_loss = NULL;
    for (size_t i = 0; buckets && i < buckets->count; i++) {
        struct bucket *bucket = &buckets->items[i];
        const char *loss = await_uploads(bucket);
        first_loss = first_loss ? first_loss : loss;
        umount2(bucket->mount_point, MNT_DETACH);
        if (!has_exited(bucket) && kill(bucket->pid, SIGKILL) == 0)
            TEMP_FAILURE_RETRY(waitpid(bucket->pid, NULL, 0));
    }
    return first_loss;
}
