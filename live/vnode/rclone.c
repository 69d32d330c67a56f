#include "live/vnode/rclone.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/job_mounts.h"
#include "live/vnode/namespaces.h"
#include "live/wire.h"

#define DEFAULT_CREDENTIALS "~/.aws/credentials"
#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"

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

static int read_keys(struct tq_rclone *rclone, const json_t *mount, struct tq_arena *arena,
                     struct tq_error *err)
{
    const char *name = given(mount, TQ_MOUNT_CREDENTIALS, DEFAULT_CREDENTIALS);
    const char *home = strncmp(name, "~/", 2) == 0 ? getenv("HOME") : NULL;
    char path[PATH_MAX];
    if (strcmp(name, TQ_NO_CREDENTIALS) == 0)
        return 0;
    snprintf(path, sizeof path, "%s%s", home ? home : "", name + (home != NULL));
    return tq_bucket_keys_read(path, given(mount, TQ_MOUNT_PROFILE, NULL), arena, &rclone->keys,
                               err);
}

/* Aliyun wants the bucket in the host's name, where most others want it in the path. */
static const char *provider_at(const char *endpoint)
{
    return !endpoint || strstr(endpoint, ".amazonaws.com") ? "AWS"
           : strstr(endpoint, ".aliyuncs.com")             ? "Alibaba"
                                                           : "Other";
}

int tq_rclone_open(struct tq_rclone *rclone, const json_t *mount, const char *log_path,
                   struct tq_arena *arena, struct tq_error *err)
{
    *rclone =
        (struct tq_rclone){ .bucket = given(mount, TQ_MOUNT_BUCKET, ""), .log_path = log_path };
    if (read_keys(rclone, mount, arena, err) != 0)
        return -1;
    const char **of = rclone->keys.of;
    of[TQ_BUCKET_ENDPOINT] = given(mount, TQ_MOUNT_ENDPOINT, of[TQ_BUCKET_ENDPOINT]);
    of[TQ_BUCKET_REGION] = given(mount, TQ_MOUNT_REGION, of[TQ_BUCKET_REGION]);
    of[TQ_BUCKET_PROVIDER] = given(mount, TQ_MOUNT_PROVIDER, of[TQ_BUCKET_PROVIDER]);
    if (!of[TQ_BUCKET_PROVIDER])
        of[TQ_BUCKET_PROVIDER] = provider_at(of[TQ_BUCKET_ENDPOINT]);
    if (!(rclone->log = fopen(log_path, "w+e")))
        return tq_failure(err, "cannot write %.300s: %s", log_path, strerror(errno));
    return 0;
}

void tq_rclone_close(struct tq_rclone *rclone)
{
    if (rclone->log)
        fclose(rclone->log);
}

static bool set_variables(const struct tq_bucket_keys *keys)
{
    const char *kept[TQ_COUNT_OF(kept_variables)], *own_path = getenv("PATH");
    char *path = NULL;
    for (size_t i = 0; i < TQ_COUNT_OF(kept); i++)
        kept[i] = getenv(kept_variables[i]);
    environ = NULL; /* unlike clearenv, this frees nothing that `kept` points to */
    int failures = asprintf(&path, "PATH=%s:" SYSTEM_PATH, own_path ? own_path : "/usr/bin") < 0 ||
                   putenv(path) != 0;
    for (size_t i = 0; i < TQ_COUNT_OF(kept); i++)
        failures += kept[i] && setenv(kept_variables[i], kept[i], 1) != 0;
    for (size_t i = 0; i < TQ_COUNT_OF(settings); i++)
        failures += putenv((char *)settings[i]) != 0;
    for (enum tq_bucket_key key = 0; key < TQ_BUCKET_KEY_COUNT; key++)
        failures += keys->of[key] && setenv(key_variables[key], keys->of[key], 1) != 0;
    return !failures;
}

static bool take_streams(const char *log_path)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int log = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0 &&
           dup2(log, STDERR_FILENO) >= 0 &&
           close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
}

static _Noreturn void become_rclone(const struct tq_rclone *rclone, const char *const *words,
                                    int errors)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid(); /* away from a terminal's Ctrl-C */
    if (take_streams(rclone->log_path) && set_variables(&rclone->keys) &&
        tq_pass_on_right_to_mount() && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        execvp(words[0], (char **)words);
    int error = errno;
    _exit(write(errors, &error, sizeof error) > 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

pid_t tq_rclone_start(const struct tq_rclone *rclone, const char *const *words,
                      struct tq_error *err)
{
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0)
        return tq_failure(err, "cannot run rclone: %s", strerror(errno));
    pid_t pid = fork();
    if (pid == 0)
        become_rclone(rclone, words, errors[1]);
    int error = pid < 0 ? errno : 0;
    close(errors[1]);
    if (read(errors[0], &error, sizeof error) > 0)
        waitpid(pid, NULL, 0);
    close(errors[0]);
    if (error == ENOENT)
        return tq_failure(err, "a mount needs rclone, which is not installed on this node");
    return error ? tq_failure(err, "cannot run rclone: %s", strerror(error)) : pid;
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
