#include "live/vnode/rclone.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/job_mounts.h"
#include "live/vnode/helper.h"
#include "live/vnode/namespaces.h"
#include "live/wire.h"

#define DEFAULT_CREDENTIALS "~/.aws/credentials"

static const char *const key_variables[TQ_BUCKET_KEY_COUNT] = {
    [TQ_BUCKET_KEY_ID] = "RCLONE_S3_ACCESS_KEY_ID",
    [TQ_BUCKET_SECRET] = "RCLONE_S3_SECRET_ACCESS_KEY",
    [TQ_BUCKET_TOKEN] = "RCLONE_S3_SESSION_TOKEN",
    [TQ_BUCKET_ENDPOINT] = "RCLONE_S3_ENDPOINT",
    [TQ_BUCKET_REGION] = "RCLONE_S3_REGION",
    [TQ_BUCKET_PROVIDER] = "RCLONE_S3_PROVIDER",
};

static const char *const settings[] = {
    "RCLONE_CONFIG=/dev/null",
    "RCLONE_USE_JSON_LOG=true",
    "RCLONE_RETRIES=1",
    "RCLONE_LOW_LEVEL_RETRIES=3",
    "RCLONE_CONTIMEOUT=15s",
    "RCLONE_S3_NO_CHECK_BUCKET=true", /* or it would make a bucket that is missing */
    "AWS_EC2_METADATA_DISABLED=true", /* a job is not to borrow its node's rights */
};

static const char *const kept_variables[] = { "https_proxy",   "HTTPS_PROXY", "http_proxy",
                                              "HTTP_PROXY",    "no_proxy",    "NO_PROXY",
                                              "SSL_CERT_FILE", "SSL_CERT_DIR" };

static const char *given(const json_t *mount, enum tq_mount_key key, const char *fallback)
{
    return tq_json_get_text(mount, tq_mount_key_name(key), fallback);
}

static void read_keys(struct tq_bucket_keys *keys, const json_t *mount)
{
    static struct tq_arena arena;
    const char *path = given(mount, TQ_MOUNT_CREDENTIALS, DEFAULT_CREDENTIALS);
    struct tq_error err;
    if (strcmp(path, TQ_NO_CREDENTIALS) != 0 &&
        tq_bucket_keys_read(tq_vnode_from_home(path), given(mount, TQ_MOUNT_PROFILE, NULL), &arena,
                            keys, &err) != 0)
        tq_vnode_give_up("%s", err.cause);
    const char **of = keys->of;
    of[TQ_BUCKET_ENDPOINT] = given(mount, TQ_MOUNT_ENDPOINT, of[TQ_BUCKET_ENDPOINT]);
    of[TQ_BUCKET_REGION] = given(mount, TQ_MOUNT_REGION, of[TQ_BUCKET_REGION]);
    of[TQ_BUCKET_PROVIDER] = given(mount, TQ_MOUNT_PROVIDER, of[TQ_BUCKET_PROVIDER]);
    keys->is_for_aliyun |= tq_is_aliyun_bucket(given(mount, TQ_MOUNT_BUCKET, ""));
    if (tq_bucket_keys_locate(keys, &arena, &err) != 0)
        tq_vnode_give_up("%s", err.cause);
}

void tq_rclone_open(struct tq_rclone *rclone, const json_t *mount, const char *log_path)
{
    *rclone = (struct tq_rclone){ .program = tq_helper_need("rclone", "a mount", "rclone"),
                                  .bucket = tq_bucket_name(given(mount, TQ_MOUNT_BUCKET, "")),
                                  .log_path = log_path };
    /* An older rclone asks for it by its older name. */
    if (!tq_helper_find("fusermount"))
        tq_helper_need("fusermount3", "a mount", "fuse3");
    tq_vnode_insist(access("/dev/fuse", R_OK | W_OK) == 0, "mount a bucket without", "/dev/fuse");
    read_keys(&rclone->keys, mount);
}

static void add_variable(tq_words *variables, const char *name, const char *value)
{
    if (value)
        tq_vnode_words_add(variables, tq_vnode_text("%s=%s", name, value), NULL);
}

static bool stand_apart(const struct tq_vnode *vnode)
{
    (void)vnode;
    setsid(); /* away from a terminal's Ctrl-C */
    return tq_pass_on_right_to_mount();
}

pid_t tq_rclone_start(struct tq_rclone *rclone, const struct tq_vnode *vnode,
                      const char *const *words)
{
    tq_words variables = { 0 };
    add_variable(&variables, "PATH", tq_helper_folders());
    for (size_t i = 0; i < TQ_COUNT_OF(kept_variables); i++)
        add_variable(&variables, kept_variables[i], getenv(kept_variables[i]));
    for (size_t i = 0; i < TQ_COUNT_OF(settings); i++)
        tq_vnode_words_add(&variables, settings[i], NULL);
    for (enum tq_bucket_key key = 0; key < TQ_BUCKET_KEY_COUNT; key++)
        add_variable(&variables, key_variables[key], rclone->keys.of[key]);
    if (rclone->log)
        fclose(rclone->log);
    *rclone->complaint = '\0';
    rclone->log = fopen(rclone->log_path, "w+e");
    tq_vnode_insist(rclone->log, "write", rclone->log_path);
    pid_t pid = tq_helper_start(vnode, &(struct tq_helper){ .words = words,
                                                            .variables = variables.items,
                                                            .log = rclone->log_path,
                                                            .prepare = stand_apart });
    tq_vnode_insist(pid > 0, "run", rclone->program);
    free(variables.items);
    return pid;
}

static void blot_out(char *text, const char *secret)
{
    for (char *at = text; secret && (at = strstr(at, secret)); at += strlen(secret))
        memset(at, '*', strlen(secret));
}

/* A server's answer may quote a key. */
static void keep_complaint(struct tq_rclone *rclone, const char *message)
{
    char *text = strdup(message);
    if (!text)
        return;
    for (enum tq_bucket_key key = 0; key < TQ_BUCKET_SECRET_COUNT; key++)
        blot_out(text, rclone->keys.of[key]);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    snprintf(rclone->complaint, sizeof rclone->complaint, "%s", text);
    free(text);
}

static void take_log_line(struct tq_rclone *rclone, const char *line)
{
    json_t *entry = json_loads(line, 0, NULL);
    const char *message = tq_json_get_text(entry, "msg", line);
    const char *level = tq_json_get_text(entry, "level", "");
    bool is_failed_upload = strstr(message, "failed to upload");
    /* The first says why. Those that follow only sum it up. */
    if (is_failed_upload ||
        (!*rclone->complaint && strcmp(level, "notice") != 0 && strcmp(level, "warning") != 0))
        keep_complaint(rclone, message);
    rclone->failed_upload_count += is_failed_upload;
    json_decref(entry);
}

void tq_rclone_read_log(struct tq_rclone *rclone)
{
    char *line = NULL;
    size_t room = 0;
    clearerr(rclone->log);
    while (getline(&line, &room, rclone->log) > 0)
        take_log_line(rclone, line);
    free(line);
}
