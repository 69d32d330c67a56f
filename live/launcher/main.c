/* twinq-launch, which only twinq's executors start:
 *   run                     runs the attempt whose record it is handed
 *   recover                 ends one whose launcher has died, and clears up after it
 *   remove UID FOLDER NOTE  removes a job's shared scratch folder, and the server's note of it */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/launcher/hooks.h"
#include "live/launcher/owner.h"
#include "live/launcher/processes.h"
#include "live/launcher/scratch.h"
#include "live/launcher/supervise.h"
#include "live/system.h"

#define LAST_WORDS_LIMIT_MS 5000

static void set_up_cgroup(struct tq_launcher *launcher)
{
    struct tq_briefing *briefing = &launcher->briefing;
    if (briefing->numbers.is_cgroup_ready ||
        (tq_cgroup_make(&briefing->cgroup) &&
         tq_cgroup_limit(&briefing->cgroup, briefing->numbers.millicores,
                         briefing->numbers.memory_mib)))
        return;
    tq_launcher_notice(launcher, "it ran without a cgroup, as none could be made: %s",
                       strerror(errno));
    tq_cgroup_remove(&briefing->cgroup);
    briefing->cgroup = (struct tq_cgroup){ 0 };
}

/* Where several write to one file, none of them can be the one to empty it. */
static void set_up_streams(struct tq_launcher *launcher)
{
    const struct tq_briefing *briefing = &launcher->briefing;
    bool has_several_writers = briefing->prologue || briefing->process_count > 1;
    if (has_several_writers && !briefing->numbers.appends)
        tq_launcher_run_errand(launcher, tq_empty_streams, briefing->numbers.hook_limit_ms);
    launcher->has_streams = has_several_writers || briefing->numbers.appends;
}

static void run(struct tq_launcher *launcher)
{
    if (!tq_launcher_is_called_off(launcher) && tq_scratch_prepare(launcher)) {
        set_up_streams(launcher);
        if (!tq_launcher_is_called_off(launcher))
            tq_run_prologue(launcher);
    }
    if (!tq_launcher_is_called_off(launcher)) {
        set_up_cgroup(launcher);
        tq_supervise(launcher);
    }
    if (launcher->report.outcome == TQ_OUTCOME_NODE_FAILED && !launcher->report.pid)
        tq_launcher_pause_before_next_try(launcher);
}

static bool kill_strays(const struct tq_briefing *briefing)
{
    bool has_any = tq_cgroup_kill(&briefing->cgroup);
    tq_seen_processes strays = tq_see_strays((uid_t)briefing->numbers.uid, briefing->cookie);
    for (size_t i = 0; i < strays.count; i++)
        has_any |= !strays.items[i].is_dead && kill(strays.items[i].pid, SIGKILL) == 0;
    free(strays.items);
    return has_any;
}

static void recover(struct tq_launcher *launcher, bool has_rebooted)
{
    struct tq_launcher_report *report = &launcher->report;
    report->leaves_cgroup = false;
    if (report->stage < TQ_STAGE_ENDED) {
        report->outcome = TQ_OUTCOME_UNKNOWN;
        report->counted_from_ms = report->use.memory_mib = 0;
        tq_launcher_conclude(launcher, TQ_OUTCOME_NODE_FAILED, "%s",
                             has_rebooted ? TQ_LOST_IN_REBOOT : TQ_LOST_LAUNCHER);
    }
    int64_t give_up_ms = tq_steady_ms() + TQ_LONGEST_DYING_MS;
    while (!has_rebooted && kill_strays(&launcher->briefing) && tq_steady_ms() < give_up_ms)
        usleep(20000);
}

static bool is_alone(const struct tq_launcher *launcher)
{
    return launcher->orders.is_alone || getppid() != launcher->briefing.numbers.server_pid;
}

/* The outcome is written first, so that it stands even if the rest is cut short. */
static void end(struct tq_launcher *launcher)
{
    struct tq_launcher_report *report = &launcher->report;
    if (report->stage >= TQ_STAGE_ENDED)
        return;
    report->stage = TQ_STAGE_ENDED;
    report->ended_uptime_ms = tq_read_clock_ms(CLOCK_BOOTTIME);
    report->ended_wall_clock_ms = tq_read_clock_ms(CLOCK_REALTIME);
    tq_launcher_publish(launcher);
    if (launcher->briefing.epilogue)
        fsync(TQ_RECORD_FD);
    if (report->outcome == TQ_OUTCOME_TIMEOUT || report->outcome == TQ_OUTCOME_OUT_OF_MEMORY)
        tq_launcher_run_errand(launcher, tq_write_last_words, LAST_WORDS_LIMIT_MS);
    if (report->pid)
        tq_run_epilogue(launcher);
}

static void clear_up(struct tq_launcher *launcher)
{
    struct tq_launcher_report *report = &launcher->report;
    const struct tq_cgroup *cgroup = &launcher->briefing.cgroup;
    tq_scratch_clear(launcher);
    if (!report->leaves_cgroup && !tq_cgroup_remove(cgroup))
        tq_launcher_notice(launcher, "cannot remove the cgroup %s", cgroup->name);
    report->stage = TQ_STAGE_CLEARED;
    tq_launcher_publish(launcher);
    /* A server that leaves says so before it reads the report, so one of the two does this. */
    tq_record_read_orders(TQ_RECORD_FD, &launcher->orders);
    if (!is_alone(launcher))
        return;
    if (report->leaves_cgroup)
        tq_cgroup_remove(cgroup);
    fsync(TQ_RECORD_FD);
}

/* From here on an adopting server knows who has the record, and that the job may have run. */
static bool take_charge(struct tq_launcher *launcher)
{
    struct tq_seen_process self;
    if (!tq_see_process(getpid(), &self))
        return false;
    launcher->report.launcher_pid = self.pid;
    launcher->report.launcher_start_ticks = self.start_ticks;
    launcher->report.stage = (int32_t)tq_max(launcher->report.stage, TQ_STAGE_BEGUN);
    return tq_launcher_publish(launcher);
}

static int look_after_attempt(bool recovers)
{
    static struct tq_launcher launcher;
    static struct tq_record_front front;
    struct tq_arena arena = { 0 };
    if (!tq_record_read_front(TQ_RECORD_FD, &front) ||
        !tq_record_read_briefing(TQ_RECORD_FD, &front.heading, &launcher.briefing, &arena))
        return EXIT_FAILURE;
    launcher.heading = front.heading;
    launcher.orders = front.orders;
    launcher.report = front.report;
    if ((!recovers && front.report.stage != TQ_STAGE_BRIEFED) || !take_charge(&launcher))
        return EXIT_FAILURE;
    if (recovers) {
        char boot_id[TQ_BOOT_ID_SIZE];
        tq_read_boot_id(boot_id);
        recover(&launcher, strcmp(boot_id, front.heading.boot_id) != 0);
    } else {
        run(&launcher);
    }
    end(&launcher);
    clear_up(&launcher);
    return EXIT_SUCCESS;
}

static int remove_shared_scratch(const char *owner, const char *folder, const char *note)
{
    bool is_gone = tq_scratch_remove(folder, (uid_t)strtoul(owner, NULL, 10));
    unlink(note);
    return is_gone ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    closefrom(TQ_RECORD_FD + 1);
    umask(022);
    if (argc == 2 && (strcmp(argv[1], "run") == 0 || strcmp(argv[1], "recover") == 0))
        _exit(look_after_attempt(strcmp(argv[1], "recover") == 0));
    if (argc == 5 && strcmp(argv[1], "remove") == 0)
        _exit(remove_shared_scratch(argv[2], argv[3], argv[4]));
    fputs("twinq-launch: only `twinq serve` runs this program\n", stderr);
    return 2;
}
