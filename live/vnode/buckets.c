#include "live/vnode/buckets.h"

#include <errno.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/job_mounts.h"
#include "core/base/units.h"
#include "live/launcher/system.h"
#include "live/vnode/bucket_cache.h"
#include "live/vnode/rclone.h"
#include "live/wire.h"

#define DEFAULT_PATIENCE "2m"
#define LOOK_AGAIN_US 50000
#define RCLONE_FOUND_NO_FOLDER 3

struct bucket {
    struct tq_rclone rclone;
    const char *source, *probe, *mount_point, *cache;
    bool is_read_only;
    int64_t patience_ms;
    pid_t pid; /* of the rclone that runs, or 0 */
};

struct tq_buckets {
    struct bucket items[TQ_MOST_MOUNTS];
    size_t count;
    struct tq_arena arena;
    bool lacks_memory;
};

static TQ_PRINTF(2, 3) const char *text_of(struct tq_buckets *buckets, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_arena_vformat(&buckets->arena, format, arguments);
    va_end(arguments);
    buckets->lacks_memory |= !text;
    return text ? text : "";
}

static int add_bucket(struct tq_buckets *buckets, const json_t *mount, const char *parent,
                      struct tq_error *err)
{
    const char *folder = text_of(buckets, "%s/%zu", parent, buckets->count);
    const char *name = tq_json_get_text(mount, tq_mount_key_name(TQ_MOUNT_BUCKET), "");
    const char *patience =
        tq_json_get_text(mount, tq_mount_key_name(TQ_MOUNT_PATIENCE), DEFAULT_PATIENCE);
    const char *log_path = text_of(buckets, "%s/log", folder);
    struct bucket *bucket = &buckets->items[buckets->count++];
    *bucket = (struct bucket){
        .source = text_of(buckets, ":s3:%s", name),
        .probe = text_of(buckets, ":s3:%s%s.twinq-probe/", name,
                         *name && name[strlen(name) - 1] == '/' ? "" : "/"),
        .mount_point = text_of(buckets, "%s/mount", folder),
        .cache = text_of(buckets, "%s/cache", folder),
        .is_read_only = json_object_get(mount, tq_mount_key_name(TQ_MOUNT_READ_ONLY)),
    };
    if (buckets->lacks_memory)
        return tq_out_of_memory(err);
    if (!tq_parse_duration(patience, strlen(patience), &bucket->patience_ms))
        return tq_bad_input(err, "patience \"%.64s\" is not a duration", patience);
    if (mkdir(folder, 0700) != 0 || mkdir(bucket->mount_point, 0700) != 0)
        return tq_failure(err, "cannot make %.300s: %s", folder, strerror(errno));
    return tq_rclone_open(&bucket->rclone, mount, log_path, &buckets->arena, err);
}

static int start(struct bucket *bucket, const char *const *words, struct tq_error *err)
{
    pid_t pid = tq_rclone_start(&bucket->rclone, words, err);
    bucket->pid = pid > 0 ? pid : 0;
    return pid > 0 ? 0 : -1;
}

/* It also holds if the caller has reaped the process. */
static bool has_exited(struct bucket *bucket)
{
    if (bucket->pid && waitpid(bucket->pid, NULL, WNOHANG) != 0)
        bucket->pid = 0;
    return !bucket->pid;
}

static int explain(struct bucket *bucket, const char *deed, struct tq_error *err)
{
    struct tq_rclone *rclone = &bucket->rclone;
    tq_rclone_read_log(rclone);
    return tq_failure(err, "cannot %s the bucket %.80s: %s", deed, rclone->bucket,
                      *rclone->complaint ? rclone->complaint : "rclone has died");
}

/* rclone would mount a bucket that it cannot use. Listing a folder that is not there costs one
 * request, however large the bucket is. */
static int probe(struct bucket *bucket, struct tq_error *err)
{
    int status = -1;
    if (start(bucket, (const char *[]){ "rclone", "lsf", bucket->probe, NULL }, err) != 0)
        return -1;
    TEMP_FAILURE_RETRY(waitpid(bucket->pid, &status, 0));
    bucket->pid = 0;
    const char *endpoint = bucket->rclone.keys.of[TQ_BUCKET_ENDPOINT];
    if (WIFEXITED(status) && WEXITSTATUS(status) == RCLONE_FOUND_NO_FOLDER)
        return tq_bad_input(err, "there is no bucket %.*s at %.200s",
                            (int)strcspn(bucket->rclone.bucket, "/"), bucket->rclone.bucket,
                            endpoint ? endpoint : "Amazon S3");
    return status ? explain(bucket, "reach", err) : 0;
}

static int mount_bucket(struct bucket *bucket, struct tq_error *err)
{
    const char *words[] = { "rclone",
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
    if (start(bucket, words, err) != 0)
        return -1;
    while (statfs(bucket->mount_point, &system) != 0 || system.f_type != FUSE_SUPER_MAGIC) {
        if (has_exited(bucket))
            return explain(bucket, "mount", err);
        usleep(LOOK_AGAIN_US);
    }
    return 0;
}

static void destroy(struct tq_buckets *buckets)
{
    for (size_t i = 0; i < buckets->count; i++) {
        struct bucket *bucket = &buckets->items[i];
        umount2(bucket->mount_point, MNT_DETACH);
        if (!has_exited(bucket) && kill(bucket->pid, SIGKILL) == 0)
            TEMP_FAILURE_RETRY(waitpid(bucket->pid, NULL, 0));
        tq_rclone_close(&bucket->rclone);
    }
    tq_arena_free(&buckets->arena);
    free(buckets);
}

struct tq_buckets *tq_buckets_mount(const json_t *mounts, const char *folder, struct tq_error *err)
{
    struct tq_buckets *buckets = calloc(1, sizeof *buckets);
    if (!buckets) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(mounts) && i < TQ_MOST_MOUNTS; i++) {
        if (add_bucket(buckets, json_array_get(mounts, i), folder, err) != 0 ||
            probe(&buckets->items[i], err) != 0 || mount_bucket(&buckets->items[i], err) != 0) {
            destroy(buckets);
            return NULL;
        }
    }
    return buckets;
}

static int tell_of_loss(struct bucket *bucket, const struct tq_unsent *unsent, struct tq_error *err)
{
    char others[TQ_NUMBER_TEXT_SIZE + sizeof " and  more"] = "";
    char deed[sizeof others + sizeof unsent->example + sizeof "upload  to"];
    if (unsent->count > 1)
        snprintf(others, sizeof others, " and %zu more", unsent->count - 1);
    snprintf(deed, sizeof deed, "upload %s%s to", unsent->example, others);
    if (!bucket->pid)
        *bucket->rclone.complaint = '\0';
    return explain(bucket, unsent->count ? deed : "keep using", err);
}

/* rclone tries again for ever. This gives up only as a try fails, so a slow upload is not cut off.
 */
static int await_uploads(struct bucket *bucket, struct tq_error *err)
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
            return tell_of_loss(bucket, &unsent, err);
        if (!unsent.count)
            return 0;
    }
}

int tq_buckets_finish(struct tq_buckets *buckets, struct tq_error *err)
{
    if (!buckets)
        return 0;
    struct tq_error later;
    int status = 0;
    for (size_t i = 0; i < buckets->count; i++)
        status |= await_uploads(&buckets->items[i], status ? &later : err);
    destroy(buckets);
    return status;
}
