/* The executor that runs jobs on the server's own machine. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/launcher/hooks.h"
#include "live/local/local.h"
#include "live/paths.h"
#include "live/system.h"
#include "live/vnode_plan.h"

static void look_around(struct tq_local *local)
{
    /* Root's TMPDIR may be closed to other users. */
    const char *temporary = geteuid() == 0 ? NULL : getenv("TMPDIR");
    char score[TQ_NUMBER_TEXT_SIZE] = "";
    cpu_set_t cores;
    local->pid = getpid();
    local->default_scratch = temporary && *temporary == '/' ? temporary : TQ_DEFAULT_SCRATCH;
    local->visible_gpus = getenv("CUDA_VISIBLE_DEVICES");
    local->machine_cores = sched_getaffinity(0, sizeof cores, &cores) == 0
                               ? CPU_COUNT(&cores)
                               : sysconf(_SC_NPROCESSORS_ONLN);
    tq_read_small_file("/proc/self/oom_score_adj", score, sizeof score);
    local->is_oom_shielded = *score == '-';
}

static int open_folder(struct tq_local *local, struct tq_error *err)
{
    const char *path = local->folder_path;
    struct stat status;
    snprintf(local->folder_path, sizeof local->folder_path, "%s/" TQ_RECORDS_FOLDER,
             local->setting.state_folder);
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &status) != 0)
        return tq_failure(err, "cannot make %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 022))
        return tq_failure(err, "%s must be a folder that only the server's user can write", path);
    local->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (local->folder < 0)
        return tq_failure(err, "cannot open %s: %s", path, strerror(errno));
    local->cgroups.folder_mark =
        tq_hash_text(tq_hash_word(status.st_dev, status.st_ino), path) >> 16;
    return 0;
}

static int set_up(struct tq_local *local, struct tq_error *err)
{
    int pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0);
    if (pidfd < 0)
        return tq_failure(err, "cannot watch processes, which needs Linux 5.4 or later: %s",
                          strerror(errno));
    close(pidfd);
    if (!tq_program_path(local->launcher_path, "twinq-launch"))
        return tq_failure(err, "cannot find twinq-launch, which belongs in libexec/twinq");
    if (getrandom(local->secret, sizeof local->secret, 0) < 0 ||
        getrandom(&local->cgroups.life_mark, sizeof local->cgroups.life_mark, 0) < 0)
        return tq_failure(err, "cannot draw random numbers: %s", strerror(errno));
    local->cgroups.life_mark >>= 8;
    return open_folder(local, err);
}

static void *create(const struct tq_executor_setting *setting, struct tq_error *err)
{
    struct tq_local *local = calloc(1, sizeof *local);
    if (!local) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    local->setting = *setting;
    if (set_up(local, err) != 0) {
        free(local);
        return NULL;
    }
    look_around(local);
    tq_local_check_boot(local);
    tq_hierarchy_claim(&local->cgroups.hierarchy, "/proc/self/mountinfo", "/proc/self/cgroup");
    uv_timer_init(setting->loop, &local->timer);
    local->timer.data = local;
    return local;
}

static void free_local(uv_handle_t *timer)
{
    free(timer->data);
}

static void destroy(void *self)
{
    struct tq_local *local = self;
    while (local->attempts.count) {
        tq_local_leave(local->attempts.items[local->attempts.count - 1]);
        tq_local_drop(local->attempts.items[local->attempts.count - 1]);
    }
    tq_local_leave_removals(local);
    tq_cgroup_pool_expire(&local->cgroups, TQ_NEVER_MS);
    tq_hierarchy_release(&local->cgroups.hierarchy);
    for (size_t i = 0; i < local->notices.count; i++)
        free(local->notices.items[i]);
    free(local->notices.items);
    free(local->cgroups.spares.items);
    free(local->attempts.items);
    tq_table_free(&local->places);
    tq_groups_cache_free(&local->groups);
    close(local->folder);
    uv_close((uv_handle_t *)&local->timer, free_local);
}

static void check_hook(struct tq_local *local, const char *kind, const char *path)
{
    const char *flaw = path ? tq_hook_flaw(path) : NULL;
    if (flaw)
        tq_local_notice(local, "the %s %s is refused: %s", kind, path, flaw);
}

static void deploy(void *self, const struct tq_deployment *deployment)
{
    struct tq_local *local = self;
    local->deployment = deployment;
    local->is_site_oversized =
        tq_site_capacity(deployment->site).of[TQ_MILLICORES] > local->machine_cores * TQ_MILLI;
    const char *scratch = tq_local_scratch_root(local);
    if (mkdir(scratch, 0755) == 0)
        chmod(scratch, 0755);
    if (access(scratch, W_OK | X_OK) != 0)
        tq_local_notice(local, "jobs will fail, as the scratch folder %s cannot be used: %s",
                        scratch, strerror(errno));
    else if (geteuid() == 0 && !tq_is_safe_for_root(scratch))
        tq_local_notice(
            local,
            "users could replace each other's scripts in the scratch folder %s; "
            "it and the folders above it should be root's, and sticky if others may write there",
            scratch);
    check_hook(local, "prologue", deployment->config->server.prologue);
    check_hook(local, "epilogue", deployment->config->server.epilogue);
}

static json_t *not_enforced(void *self)
{
    const struct tq_local *local = self;
    const struct tq_hierarchy *hierarchy = &local->cgroups.hierarchy;
    struct tq_resources site = tq_site_capacity(local->deployment->site);
    json_t *list = json_array();
    if (!hierarchy->cgroup.parents[TQ_CONTROLS_CORES])
        json_array_append_new(list,
                              json_sprintf("cores are not enforced: %s", hierarchy->obstacle));
    if (!site.of[TQ_MEMORY_MIB])
        json_array_append_new(list, json_string("memory is not enforced: no node has `memory`"));
    else if (!hierarchy->cgroup.parents[TQ_CONTROLS_MEMORY])
        json_array_append_new(
            list, json_sprintf("memory is not enforced by the kernel, only checked about once a "
                               "second: %s",
                               hierarchy->obstacle));
    if (site.of[TQ_DISK_MIB])
        json_array_append_new(list, json_string(TQ_DISK_NOT_ENFORCED));
    if (site.of[TQ_MILLIGPUS])
        json_array_append_new(list, json_string("GPU isolation is not enforced: jobs are only "
                                                "told their devices by CUDA_VISIBLE_DEVICES"));
    int64_t visible = local->visible_gpus ? tq_count_visible_gpus(local->visible_gpus) : INT32_MAX;
    if (visible * TQ_MILLI < site.of[TQ_MILLIGPUS])
        json_array_append_new(
            list, json_sprintf("only the first %lld of the site's GPUs stand for devices: the "
                               "server's CUDA_VISIBLE_DEVICES names no more",
                               (long long)visible));
    return list;
}

static void start(void *self, const struct tq_launch *launch)
{
    tq_local_start(self, launch);
}

static enum tq_finding adopt(void *self, uint64_t id)
{
    return tq_local_adopt(self, id);
}

static void adopted_all(void *self)
{
    tq_local_adopted_all(self);
}

static void stop(void *self, uint64_t id, int64_t grace_ms, int64_t kill_delay_ms, bool checkpoints)
{
    struct tq_local_attempt *attempt = tq_local_find(self, id);
    if (attempt)
        tq_local_stop(attempt, grace_ms, kill_delay_ms, checkpoints);
}

static void set_suspended(void *self, uint64_t id, bool is_suspended)
{
    struct tq_local_attempt *attempt = tq_local_find(self, id);
    if (!attempt)
        return;
    attempt->orders.is_suspended = is_suspended;
    tq_local_send_orders(attempt);
}

static void allow(void *self, uint64_t id, int64_t allowed_ms)
{
    struct tq_local_attempt *attempt = tq_local_find(self, id);
    if (!attempt)
        return;
    attempt->orders.allowed_ms = allowed_ms;
    tq_local_send_orders(attempt);
}

static void send_signal(void *self, uint64_t id, int signal)
{
    struct tq_local_attempt *attempt = tq_local_find(self, id);
    if (!attempt)
        return;
    struct tq_orders *orders = &attempt->orders;
    orders->signals[orders->signal_count++ % TQ_MOST_PENDING_SIGNALS] = (uint8_t)signal;
    tq_local_send_orders(attempt);
}

static bool measure(void *self, uint64_t id, struct tq_use *use, json_t **samples)
{
    const struct tq_local_attempt *attempt = tq_local_find(self, id);
    return attempt && tq_local_measure(attempt, use, samples);
}

static void forget(void *self, uint64_t id)
{
    struct tq_local_attempt *attempt = tq_local_find(self, id);
    if (attempt)
        tq_local_forget(attempt);
}

static void close_job(void *self, uint64_t job)
{
    tq_local_close_job(self, job);
}

const struct tq_executor tq_local_executor = {
    .name = "local",
    .create = create,
    .destroy = destroy,
    .deploy = deploy,
    .not_enforced = not_enforced,
    .start = start,
    .adopt = adopt,
    .adopted_all = adopted_all,
    .stop = stop,
    .set_suspended = set_suspended,
    .allow = allow,
    .signal = send_signal,
    .measure = measure,
    .forget = forget,
    .close_job = close_job,
    .visit_open_jobs = tq_local_visit_open_jobs,
};
