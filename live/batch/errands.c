#include "live/batch/errands.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/batch/children.h"
#include "live/batch/folder.h"
#include "live/batch/logbook.h"
#include "live/batch/parcel.h"
#include "live/batch/post.h"
#include "live/launcher/hooks.h"
#include "live/launcher/owner.h"
#include "live/launcher/scratch.h"
#include "live/local/groups.h"

#define MOST_TRIES 3
#define CLOCK_SKEW_MS TQ_MINUTE_MS

/* A launcher that only runs a hook. */
struct hook_run {
    struct tq_launcher launcher;
    struct tq_parcel parcel;
    struct tq_arena arena;
    struct tq_groups_cache groups;
    char folder[PATH_MAX], script[PATH_MAX + NAME_MAX];
    FILE *answer;
};

static void dismiss(int signal)
{
    (void)signal;
    raise(SIGTERM);
}

/* The others stay blocked, as in any launcher. */
static void heed_stop_signal(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, TQ_ERRAND_STOP_SIGNAL);
    close(tq_take_all_signals());
    signal(TQ_ERRAND_STOP_SIGNAL, dismiss);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
}

/* The hook must not read the script's rest, nor write into the answer. */
static bool take_streams(struct hook_run *run)
{
    char *line = tq_parcel_line_of(stdin);
    bool is_read = line && tq_parcel_read(&run->parcel, line, &run->arena);
    free(line);
    run->answer = tq_needed(fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, TQ_RECORD_FD + 1), "w"));
    tq_needed(freopen("/dev/null", "r", stdin));
    tq_needed(freopen("/dev/null", "w", stdout));
    tq_needed(freopen("/dev/null", "w", stderr));
    return is_read;
}

static void brief_groups(struct hook_run *run)
{
    struct tq_briefing *briefing = &run->launcher.briefing;
    const struct tq_person owner = { .uid = (uid_t)briefing->numbers.uid,
                                     .gid = (gid_t)briefing->numbers.gid,
                                     .user = briefing->user };
    const struct tq_owner_groups *groups = tq_groups_of(&run->groups, &owner);
    briefing->groups = groups ? groups->items : NULL;
    briefing->group_count = groups ? groups->count : 0;
}

/* The attempt's folder is its owner's, who could put a link in the script's place. */
static bool copy_script(struct hook_run *run)
{
    struct tq_briefing *briefing = &run->launcher.briefing;
    if (!briefing->script)
        return true;
    snprintf(run->folder, sizeof run->folder, "%s.XXXXXX", briefing->folder);
    if (!mkdtemp(run->folder)) {
        *run->folder = 0;
        return false;
    }
    snprintf(run->script, sizeof run->script, "%s%s", run->folder, strrchr(briefing->script, '/'));
    briefing->folder = run->folder;
    briefing->script = run->script;
    return tq_write_briefed_files(briefing);
}

static bool begin(struct hook_run *run, const char *kind)
{
    struct tq_launcher *launcher = &run->launcher;
    const char *node = tq_own_variable("SLURMD_NODENAME");
    launcher->orders.term_at_ms = TQ_NEVER_MS;
    heed_stop_signal();
    if (!take_streams(run)) {
        tq_launcher_conclude(launcher, TQ_OUTCOME_FAILED, TQ_OTHER_VERSION, node);
        snprintf(launcher->report.notice, sizeof launcher->report.notice, TQ_OTHER_VERSION, node);
        return false;
    }
    launcher->briefing = run->parcel.briefing;
    brief_groups(run);
    if (copy_script(run))
        return true;
    int error = errno;
    tq_launcher_notice(launcher, "cannot copy its script for the %s to %s on %s: %s", kind,
                       run->parcel.briefing.folder, node, strerror(error));
    tq_launcher_conclude(
        launcher, error == ENOSPC || error == EDQUOT ? TQ_OUTCOME_NODE_FAILED : TQ_OUTCOME_FAILED,
        TQ_NO_SCRATCH, run->parcel.briefing.folder, node, strerror(error));
    return false;
}

static int end(struct hook_run *run)
{
    const struct tq_launcher_report *report = &run->launcher.report;
    char post[TQ_POST_SIZE];
    if (*run->folder)
        tq_scratch_remove(run->folder, geteuid());
    tq_post_write(post, report);
    fprintf(run->answer, TQ_ERRAND_POST "%s\n", post);
    if (*report->notice)
        fprintf(run->answer, TQ_ERRAND_NOTICE "%s\n", report->notice);
    return fclose(run->answer) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int tq_errand_prologue(void)
{
    static struct hook_run run = { .launcher.report.exit_code = -1 };
    struct tq_launcher *launcher = &run.launcher;
    if (!begin(&run, "prologue"))
        return end(&run);
    if (!launcher->briefing.numbers.appends)
        tq_launcher_run_errand(launcher, tq_empty_streams,
                               launcher->briefing.numbers.hook_limit_ms);
    tq_run_prologue(launcher);
    if (launcher->report.outcome == TQ_OUTCOME_NODE_FAILED)
        tq_launcher_pause_before_next_try(launcher);
    return end(&run);
}

int tq_errand_epilogue(const char *last_post)
{
    static struct hook_run run;
    if (!tq_post_read(last_post, &run.launcher.report))
        return EXIT_FAILURE;
    if (begin(&run, "epilogue"))
        tq_run_epilogue(&run.launcher);
    if (run.launcher.briefing.folder)
        tq_scratch_remove(run.parcel.briefing.folder, (uid_t)run.parcel.briefing.numbers.uid);
    return end(&run);
}

/* A hook that was killed leaves its copy of the script. Where nodes share a disk, another may be
 * emptying the same folder. */
static bool clear(const char *path, uid_t owner)
{
    char pattern[PATH_MAX];
    glob_t copies;
    snprintf(pattern, sizeof pattern, "%s.??????", path);
    if (glob(pattern, GLOB_NOSORT, NULL, &copies) == 0) {
        for (size_t i = 0; i < copies.gl_pathc; i++)
            tq_scratch_remove(copies.gl_pathv[i], geteuid());
        globfree(&copies);
    }
    for (int try = 1; !tq_scratch_remove(path, owner); try++) {
        if (try == MOST_TRIES)
            return false;
        sleep(1);
    }
    return true;
}

int tq_errand_clear(void)
{
    char *line = NULL, *path;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        line[strcspn(line, "\n")] = 0;
        uid_t owner = (uid_t)strtoul(line, &path, 10);
        bool is_gone = *path == ' ' && clear(path + 1, owner);
        dprintf(STDOUT_FILENO, "%s%s\n", is_gone ? TQ_ERRAND_CLEARED : TQ_ERRAND_NOT_CLEARED, line);
    }
    free(line);
    return EXIT_SUCCESS;
}

int tq_errand_recall(void)
{
    char line[PATH_MAX + 64] = "", post[TQ_POST_SIZE], *next = line;
    struct tq_launcher_report end;
    struct tq_logbook_key key;
    if (!fgets(line, sizeof line, stdin))
        return EXIT_FAILURE;
    key.uid = (uid_t)strtoul(next, &next, 10);
    key.place = strtoul(next, &next, 10);
    key.slurm_id = strtoul(next, &next, 10);
    int64_t sent_ms = strtoll(next, &next, 10);
    key.folder = next + (*next == ' ');
    if (tq_logbook_read(&key, &end)) {
        tq_post_write(post, &end);
        dprintf(STDOUT_FILENO, TQ_ERRAND_POST "%s\n", post);
    } else if (tq_logbook_is_blank(&key, sent_ms - CLOCK_SKEW_MS)) {
        dprintf(STDOUT_FILENO, TQ_ERRAND_BLANK "\n");
    }
    return EXIT_SUCCESS;
}
