#include "live/launcher/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/launcher/hosting.h"
#include "live/launcher/meter.h"
#include "live/launcher/owner.h"
#include "live/launcher/processes.h"
#include "live/system.h"

#define KILL_AGAIN_MS 100

struct watch {
    struct tq_launcher *launcher;
    struct tq_meter meter;
    pid_t *pids; /* of the job's first processes; 0 once reaped */
    size_t running_count;
    int complaints[2];
    int failure_status;               /* of the first that failed, as wait(2) gives it */
    int64_t term_at_ms, kill_at_ms;   /* for causes other than orders */
    int64_t next_kill_ms;             /* 0 until the first */
    uint32_t signal_count;            /* of the orders', that have been sent */
    bool is_termed, is_checkpointing; /* the signal has been sent */
    bool is_paused, is_adopted, has_failed_elsewhere;
};

static void update_ran(struct tq_launcher_report *report, int64_t now_ms)
{
    if (report->counted_from_ms)
        report->use.ran_ms = now_ms - report->counted_from_ms;
}

static void set_counting(struct tq_launcher_report *report, bool is_counting)
{
    int64_t now_ms = tq_steady_ms();
    update_ran(report, now_ms);
    report->counted_from_ms = is_counting ? now_ms - report->use.ran_ms : 0;
}

static void set_paused(struct watch *watch, bool is_paused)
{
    struct tq_launcher *launcher = watch->launcher;
    if (watch->is_paused == is_paused)
        return;
    watch->is_paused = is_paused;
    if (!tq_cgroup_freeze(&launcher->briefing.cgroup, is_paused)) {
        tq_signal_descendants(is_paused ? SIGSTOP : SIGCONT);
        if (is_paused) /* for any that formed a new process group meanwhile */
            tq_signal_descendants(SIGSTOP);
    }
    set_counting(&launcher->report, !is_paused && watch->running_count);
    tq_launcher_publish(launcher);
}

static void end_by(struct watch *watch, int64_t term_at_ms, int64_t kill_delay_ms)
{
    watch->term_at_ms = tq_min(watch->term_at_ms, term_at_ms);
    watch->kill_at_ms = tq_min(watch->kill_at_ms, term_at_ms + kill_delay_ms);
}

static void end_now(struct watch *watch)
{
    const struct tq_orders *orders = &watch->launcher->orders;
    /* A stop that is under way has a delay of its own. */
    if (orders->term_at_ms > tq_steady_ms())
        end_by(watch, tq_steady_ms(), orders->kill_delay_ms);
}

/* A twinq-vnode passes signals on to the job, and keeps them from its helpers, such as rclone. */
static void signal_job(const struct watch *watch, int signal, enum tq_signal_cause cause)
{
    const struct tq_briefing *briefing = &watch->launcher->briefing;
    if (!tq_is_hosting(briefing) || !watch->running_count || signal == SIGKILL ||
        signal == SIGSTOP || signal == SIGCONT) {
        tq_signal_descendants(signal);
        return;
    }
    for (size_t i = 0; i < briefing->process_count; i++)
        if (watch->pids[i])
            sigqueue(watch->pids[i], signal, (union sigval){ .sival_int = (int)cause });
}

static void start_processes(struct watch *watch)
{
    struct tq_launcher *launcher = watch->launcher;
    for (size_t i = 0; i < launcher->briefing.process_count; i++) {
        pid_t pid = fork();
        if (pid == 0)
            tq_become_process(launcher, i, watch->complaints[1]);
        if (pid < 0) {
            tq_launcher_conclude(launcher, TQ_OUTCOME_NODE_FAILED, "cannot start a process: %s",
                                 strerror(errno));
            end_now(watch);
            break;
        }
        watch->pids[i] = pid;
        watch->running_count++;
    }
    launcher->report.pid = watch->pids[0];
    launcher->report.stage = TQ_STAGE_RUNNING;
    set_counting(&launcher->report, watch->running_count);
    tq_launcher_publish(launcher);
}

/* True if a process could not start. The others may then wait for it for ever, so they are ended.
 */
static bool hear_complaint(struct watch *watch)
{
    char text[sizeof watch->launcher->report.message] = { 0 };
    if (read(watch->complaints[0], text, sizeof text - 1) <= 0)
        return false;
    tq_launcher_conclude(watch->launcher, TQ_OUTCOME_FAILED, "%s", text);
    watch->failure_status = -1;
    end_now(watch);
    return true;
}

static void note_exit(struct watch *watch, pid_t pid, int status)
{
    for (size_t i = 0; i < watch->launcher->briefing.process_count; i++) {
        if (watch->pids[i] != pid)
            continue;
        watch->pids[i] = 0;
        if (status && !hear_complaint(watch) && !watch->failure_status)
            watch->failure_status = status;
        if (status && tq_is_hosting(&watch->launcher->briefing) && !watch->is_checkpointing)
            end_now(watch);
        if (--watch->running_count == 0)
            set_counting(&watch->launcher->report, false);
    }
}

/* False once no process is left: a subreaper inherits every orphan. */
static bool reap(struct watch *watch)
{
    struct rusage usage;
    int status;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0) {
        tq_meter_add_reaped(&watch->meter, pid, &usage);
        note_exit(watch, pid, status);
    }
    return pid == 0;
}

static void keep_to_limits(struct watch *watch, int64_t now_ms)
{
    struct tq_launcher *launcher = watch->launcher;
    struct tq_launcher_report *report = &launcher->report;
    update_ran(report, now_ms);
    if (now_ms >= watch->meter.next_look_ms) {
        if (tq_meter_look(&watch->meter, launcher)) {
            tq_launcher_conclude_out_of_memory(launcher);
            end_by(watch, now_ms, 0);
        }
        tq_launcher_publish(launcher);
    }
    if (watch->running_count && report->use.ran_ms >= launcher->orders.allowed_ms) {
        char ran[TQ_NUMBER_TEXT_SIZE], limit[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(ran, report->use.ran_ms / TQ_SECOND_MS + 1);
        tq_format_milli(limit, launcher->orders.allowed_ms);
        tq_launcher_conclude(launcher, TQ_OUTCOME_TIMEOUT, "walltime %s exceeded limit %s", ran,
                             limit);
        end_now(watch);
    }
}

static void pass_on_signals(struct watch *watch)
{
    const struct tq_orders *orders = &watch->launcher->orders;
    if (orders->signal_count - watch->signal_count > TQ_MOST_PENDING_SIGNALS)
        watch->signal_count = orders->signal_count - TQ_MOST_PENDING_SIGNALS;
    for (; watch->signal_count != orders->signal_count; watch->signal_count++) {
        int signal = orders->signals[watch->signal_count % TQ_MOST_PENDING_SIGNALS];
        if (signal == TQ_FAILED_ELSEWHERE)
            watch->has_failed_elsewhere = true;
        else
            signal_job(watch, signal, TQ_SIGNAL_PLAIN);
    }
}

static void follow_orders(struct watch *watch, int64_t now_ms)
{
    struct tq_launcher *launcher = watch->launcher;
    const struct tq_orders *orders = &launcher->orders;
    const struct tq_briefing_numbers *numbers = &launcher->briefing.numbers;
    if (watch->is_adopted != orders->is_adopted) { /* a restart can reset v2's controllers */
        watch->is_adopted = orders->is_adopted;
        tq_cgroup_limit(&launcher->briefing.cgroup, numbers->millicores, numbers->memory_mib);
    }
    pass_on_signals(watch);
    bool begins_checkpoint = orders->checkpoints && !watch->is_checkpointing && !watch->is_termed;
    if (watch->running_count &&
        (begins_checkpoint || now_ms >= orders->term_at_ms || launcher->is_dismissed))
        tq_launcher_is_called_off(launcher);
    if (begins_checkpoint) {
        watch->is_checkpointing = true;
        signal_job(watch, (int)numbers->checkpoint_signal, TQ_SIGNAL_BEGINS_GRACE);
    }
    /* What outlasts a shell that the checkpoint's signal killed still has its grace. */
    bool may_be_saving = watch->is_checkpointing && WIFSIGNALED(watch->failure_status) &&
                         WTERMSIG(watch->failure_status) == numbers->checkpoint_signal;
    if (launcher->is_dismissed || (!watch->running_count && !may_be_saving))
        end_now(watch);
}

/* Sends what is due, and returns when the next is. */
static int64_t press(struct watch *watch, int64_t now_ms)
{
    const struct tq_orders *orders = &watch->launcher->orders;
    int64_t term_at_ms = tq_min(watch->term_at_ms, orders->term_at_ms);
    int64_t kill_at_ms = tq_min(watch->kill_at_ms, orders->kill_at_ms);
    if (!watch->is_termed && now_ms >= term_at_ms) {
        watch->is_termed = true;
        if (term_at_ms < kill_at_ms) {
            bool has_failure = watch->failure_status || watch->has_failed_elsewhere;
            signal_job(watch, SIGTERM, has_failure ? TQ_SIGNAL_ABANDONS : TQ_SIGNAL_STOPS);
            tq_signal_descendants(SIGCONT);
        }
    }
    if (now_ms >= tq_max(kill_at_ms, watch->next_kill_ms)) {
        watch->next_kill_ms = now_ms + KILL_AGAIN_MS;
        tq_cgroup_kill(&watch->launcher->briefing.cgroup);
        tq_signal_descendants(SIGKILL);
    }
    set_paused(watch, orders->is_suspended && !watch->is_termed && !watch->is_checkpointing);
    return watch->is_termed ? tq_max(kill_at_ms, watch->next_kill_ms) : term_at_ms;
}

static void watch_until_gone(struct watch *watch)
{
    struct tq_launcher *launcher = watch->launcher;
    int64_t give_up_ms = TQ_NEVER_MS;
    while (reap(watch)) {
        int64_t now_ms = tq_steady_ms();
        if (now_ms >= give_up_ms) {
            tq_launcher_notice(launcher, "some of its processes do not die, and are left behind");
            tq_launcher_conclude(launcher, TQ_OUTCOME_FAILED, "some of its processes do not die");
            return;
        }
        follow_orders(watch, now_ms);
        keep_to_limits(watch, now_ms);
        int64_t wake_ms = tq_min(press(watch, tq_steady_ms()), watch->meter.next_look_ms);
        if (watch->next_kill_ms)
            give_up_ms = tq_min(give_up_ms, now_ms + TQ_LONGEST_DYING_MS);
        if (launcher->report.counted_from_ms && !watch->is_termed)
            wake_ms =
                tq_min(wake_ms, launcher->report.counted_from_ms + launcher->orders.allowed_ms);
        tq_launcher_await(launcher, wake_ms);
    }
}

static void conclude(struct watch *watch)
{
    struct tq_launcher *launcher = watch->launcher;
    struct tq_launcher_report *report = &launcher->report;
    int status = watch->running_count ? -1 : watch->failure_status;
    set_paused(watch, false);
    set_counting(report, false);
    if (status >= 0 && report->pid) {
        report->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
        report->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    if (tq_meter_finish(&watch->meter, launcher))
        tq_launcher_conclude_out_of_memory(launcher);
    if (status && launcher->is_dismissed) /* at a shutdown, the job's own TERM can come first */
        tq_launcher_is_called_off(launcher);
    tq_launcher_conclude(launcher, status ? TQ_OUTCOME_FAILED : TQ_OUTCOME_COMPLETED, "%s", "");
}

void tq_supervise(struct tq_launcher *launcher)
{
    struct watch watch = {
        .launcher = launcher,
        .pids = calloc(launcher->briefing.process_count, sizeof *watch.pids),
        .term_at_ms = TQ_NEVER_MS,
        .kill_at_ms = TQ_NEVER_MS,
    };
    if (watch.pids && pipe2(watch.complaints, O_CLOEXEC | O_NONBLOCK) == 0) {
        /* Only for this while, so that daemons that the hooks start are left alone. */
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        tq_meter_start(&watch.meter, launcher, watch.pids);
        start_processes(&watch);
        watch_until_gone(&watch);
        conclude(&watch);
        prctl(PR_SET_CHILD_SUBREAPER, 0);
    } else {
        tq_launcher_conclude(launcher, TQ_OUTCOME_NODE_FAILED, "cannot start a process: %s",
                             strerror(errno));
    }
    free(watch.pids);
}
