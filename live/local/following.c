/* Following an attempt to its end. The record says what became of it; the launcher's exit only says
 * when to look. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/launcher/annex.h"
#include "live/launcher/processes.h"
#include "live/local/local.h"
#include "live/local/reports.h"
#include "live/system.h"

#define MOST_RECOVERIES 3

static void look_again_later(struct tq_local_attempt *attempt)
{
    attempt->state = TQ_LOCAL_UNWATCHED;
    tq_local_wake_within(attempt->local, TQ_LOOK_AGAIN_MS);
}

static void take_back_cgroup(struct tq_local_attempt *attempt, bool is_left)
{
    if (attempt->has_cgroup && is_left) {
        tq_cgroup_pool_give_back(&attempt->local->cgroups, attempt->cgroup);
        tq_local_wake_within(attempt->local, TQ_SPARE_CGROUP_MS);
    }
    attempt->has_cgroup = false;
}

void tq_local_end(struct tq_local_attempt *attempt, enum tq_outcome outcome, const char *message)
{
    take_back_cgroup(attempt, attempt->state == TQ_LOCAL_PENDING && attempt->reuses_cgroup);
    attempt->state = TQ_LOCAL_ENDED;
    attempt->outcome = outcome;
    attempt->message = message;
    tq_local_wake_within(attempt->local, 0);
}

static int64_t time_since_end_ms(const struct tq_local *local, const struct tq_record_front *front)
{
    if (strcmp(front->heading.boot_id, local->boot_id) != 0)
        return tq_read_clock_ms(CLOCK_REALTIME) - front->report.ended_wall_clock_ms;
    return tq_read_clock_ms(CLOCK_BOOTTIME) - front->report.ended_uptime_ms;
}

static json_t *samples_of(const struct tq_local_attempt *attempt,
                          const struct tq_record_front *front)
{
    static struct tq_node_samples nodes[TQ_MOST_SAMPLED_NODES];
    size_t count = 0;
    int fd =
        attempt->lacks_annex ? -1 : tq_local_open_record(attempt->local, attempt->id, O_RDONLY);
    if (fd >= 0) {
        count = tq_annex_read_samples(fd, &front->heading, nodes);
        close(fd);
    }
    return tq_samples_of_report(&front->report, nodes, count);
}

/* `front` is NULL where the attempt has its own outcome. */
static void tell(struct tq_local_attempt *attempt, const struct tq_record_front *front)
{
    struct tq_local *local = attempt->local;
    struct tq_ending ending = { .attempt = attempt->id,
                                .outcome = attempt->outcome,
                                .exit_code = -1,
                                .message = attempt->message };
    attempt->state = TQ_LOCAL_TOLD;
    if (front) {
        const struct tq_launcher_report *report = &front->report;
        ending.outcome = (enum tq_outcome)report->outcome;
        ending.exit_code = report->exit_code;
        ending.signal = report->signal;
        ending.message = *report->message ? report->message : NULL;
        ending.ago_ms = tq_max(time_since_end_ms(local, front), 0);
        ending.use = tq_use_of_report(report);
        ending.samples = report->sample_count ? samples_of(attempt, front) : NULL;
        take_back_cgroup(attempt, report->leaves_cgroup);
        if (*report->notice)
            tq_local_notice(local, "%s", report->notice);
    }
    if (attempt->is_unwanted)
        tq_local_forget(attempt);
    else
        local->setting.listener.ended(local->setting.listener.self, &ending);
    json_decref(ending.samples);
}

void tq_local_tell(struct tq_local_attempt *attempt)
{
    struct tq_record_front front;
    if (attempt->outcome != TQ_OUTCOME_UNKNOWN)
        tell(attempt, NULL);
    else if (tq_local_read_record(attempt, &front))
        tell(attempt, &front);
    else
        look_again_later(attempt);
}

static void on_launcher_gone(void *self, int status)
{
    struct tq_local_attempt *attempt = self;
    struct tq_record_front front;
    attempt->watch = NULL;
    attempt->child = 0;
    bool is_read = tq_local_read_record(attempt, &front);
    if (is_read && front.report.stage == TQ_STAGE_CLEARED)
        tell(attempt, &front);
    else if (is_read && front.report.stage == TQ_STAGE_BRIEFED && status >= 0 &&
             WIFEXITED(status) && !attempt->recoveries)
        tq_local_end(attempt, TQ_OUTCOME_FAILED,
                     "twinq-launch did not take it; after an upgrade, restart the server");
    else
        tq_local_examine(attempt);
}

static void watch(struct tq_local_attempt *attempt, pid_t pid)
{
    attempt->watch =
        tq_process_watch_create(attempt->local->setting.loop, pid, on_launcher_gone, attempt);
    attempt->state = TQ_LOCAL_WATCHED;
    if (!attempt->watch)
        look_again_later(attempt);
}

void tq_local_follow_child(struct tq_local_attempt *attempt, pid_t child)
{
    attempt->child = child;
    watch(attempt, child);
}

/* The process is checked once the watch is tied to it, so that a reused pid cannot slip between. */
static void follow_stranger(struct tq_local_attempt *attempt, const struct tq_record_front *front)
{
    pid_t pid = (pid_t)front->report.launcher_pid;
    struct tq_seen_process process;
    if (pid && strcmp(front->heading.boot_id, attempt->local->boot_id) == 0)
        watch(attempt, pid);
    if (attempt->watch && tq_see_process(pid, &process) && !process.is_dead &&
        process.start_ticks == front->report.launcher_start_ticks) {
        tq_process_watch_signal(attempt->watch, TQ_ORDERS_SIGNAL);
        return;
    }
    tq_process_watch_destroy(attempt->watch);
    attempt->watch = NULL;
    look_again_later(attempt);
}

/* With the lock, which its launcher has left without finishing. */
static void recover(struct tq_local_attempt *attempt, int fd, const struct tq_record_front *front)
{
    struct tq_local *local = attempt->local;
    if (attempt->recoveries < MOST_RECOVERIES) {
        pid_t child =
            tq_spawn_launcher((const char *[]){ local->launcher_path, "recover", NULL }, fd);
        attempt->recoveries += child > 0;
        if (child > 0)
            tq_local_follow_child(attempt, child);
        else
            look_again_later(attempt);
    } else if (front->report.stage >= TQ_STAGE_ENDED) {
        tq_local_end(attempt, TQ_OUTCOME_UNKNOWN, NULL);
    } else {
        bool has_rebooted = strcmp(front->heading.boot_id, local->boot_id) != 0;
        tq_local_end(attempt, TQ_OUTCOME_NODE_FAILED,
                     has_rebooted ? TQ_LOST_IN_REBOOT : TQ_LOST_LAUNCHER);
    }
}

void tq_local_examine(struct tq_local_attempt *attempt)
{
    if (attempt->child) {
        watch(attempt, attempt->child);
        return;
    }
    int fd = tq_local_open_record(attempt->local, attempt->id, O_RDWR);
    if (fd < 0 && errno != ENOENT) {
        look_again_later(attempt);
        return;
    }
    struct tq_record_front front;
    bool is_locked = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0;
    bool is_read = fd >= 0 && tq_record_read_front(fd, &front);
    if (is_read && front.report.stage == TQ_STAGE_CLEARED)
        tq_local_end(attempt, TQ_OUTCOME_UNKNOWN, NULL);
    else if (is_read && is_locked)
        follow_stranger(attempt, &front);
    else if (is_read)
        recover(attempt, fd, &front);
    else if (is_locked)
        look_again_later(attempt);
    else
        tq_local_end(attempt, TQ_OUTCOME_NODE_FAILED,
                     attempt->local->has_rebooted ? TQ_LOST_IN_REBOOT : "its record was lost");
    if (fd >= 0)
        close(fd);
}

bool tq_local_measure(const struct tq_local_attempt *attempt, struct tq_use *use, json_t **samples)
{
    struct tq_record_front front;
    if (!tq_local_read_record(attempt, &front) || front.report.stage < TQ_STAGE_RUNNING)
        return false;
    *use = tq_use_of_report(&front.report);
    if (front.report.counted_from_ms && attempt->state == TQ_LOCAL_WATCHED && !attempt->recoveries)
        use->ran_ms = tq_steady_ms() - front.report.counted_from_ms;
    if (samples)
        *samples = samples_of(attempt, &front);
    return true;
}

void tq_local_leave(struct tq_local_attempt *attempt)
{
    struct tq_record_front front;
    attempt->orders.is_alone = true;
    tq_local_send_orders(attempt);
    if (attempt->state == TQ_LOCAL_PENDING)
        take_back_cgroup(attempt, attempt->reuses_cgroup);
    int fd = tq_local_open_record(attempt->local, attempt->id, O_RDONLY);
    if (fd < 0)
        return;
    if (tq_record_read_front(fd, &front) && front.report.stage == TQ_STAGE_CLEARED) {
        take_back_cgroup(attempt, front.report.leaves_cgroup);
        fsync(fd);
    }
    close(fd);
}
