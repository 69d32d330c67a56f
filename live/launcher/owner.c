#include "live/launcher/owner.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/launcher/command.h"
#include "live/launcher/hosting.h"
#include "live/system.h"

#define WRITING (O_WRONLY | O_CREAT | O_APPEND)

static bool take_groups(const struct tq_briefing *briefing)
{
    return setgroups(briefing->group_count, briefing->groups) == 0;
}

bool tq_become_owner(const struct tq_briefing *briefing)
{
    uid_t uid = (uid_t)briefing->numbers.uid, own_uid = geteuid();
    gid_t gid = (gid_t)briefing->numbers.gid;
    umask((mode_t)briefing->numbers.umask);
    if (own_uid == 0 && (!take_groups(briefing) || setresgid(gid, gid, gid) != 0))
        return false;
    return own_uid == uid || setresuid(uid, uid, uid) == 0;
}

static bool open_as(int stream, const char *path, int flags)
{
    int fd = open(path, flags | O_NOCTTY, 0666);
    return fd >= 0 && dup2(fd, stream) >= 0 && close(fd) == 0;
}

/* A FIFO that nobody reads is not waited for. */
static void open_if_ready(int stream, const char *path)
{
    if (open_as(stream, path, WRITING | O_NONBLOCK))
        fcntl(stream, F_SETFL, O_APPEND);
}

bool tq_borrow_streams(const struct tq_briefing *briefing)
{
    bool is_root = geteuid() == 0;
    gid_t own_gid = getegid();
    if (is_root && (!take_groups(briefing) || setegid((gid_t)briefing->numbers.gid) != 0 ||
                    seteuid((uid_t)briefing->numbers.uid) != 0))
        return false;
    umask((mode_t)briefing->numbers.umask);
    open_if_ready(STDOUT_FILENO, briefing->processes[0].output);
    open_if_ready(STDERR_FILENO, briefing->processes[0].error);
    umask(022);
    return !is_root || (seteuid(0) == 0 && setegid(own_gid) == 0 && setgroups(0, NULL) == 0);
}

void tq_shed_settings(const struct tq_briefing *briefing)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        files.rlim_cur > (rlim_t)briefing->numbers.open_files) {
        files.rlim_cur = (rlim_t)briefing->numbers.open_files;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    if (briefing->numbers.resets_oom_score)
        tq_write_small_file("/proc/self/oom_score_adj", "0");
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void give_up(int complaints, const char *deed, const char *object, int error)
{
    char text[sizeof(struct tq_launcher_report){ 0 }.message];
    snprintf(text, sizeof text, "cannot %s %.600s: %s", deed, object, strerror(error));
    tq_write_fully(complaints, text, strlen(text) + 1);
    dprintf(STDERR_FILENO, "twinq: %s\n", text);
    _exit(EXIT_FAILURE);
}

/* The error file comes first, so that it can be told of the others. */
static void enter_and_open(const struct tq_launcher *launcher,
                           const struct tq_briefed_process *process, int complaints)
{
    const char *directory = launcher->briefing.directory;
    int flags = WRITING | (launcher->has_streams ? 0 : O_TRUNC);
    int entering_error = chdir(directory) == 0 ? 0 : errno;
    int opening_error = open_as(STDERR_FILENO, process->error, flags) ? 0 : errno;
    if (entering_error)
        give_up(complaints, "enter the working folder", directory, entering_error);
    if (strcmp(process->output, process->error) != 0) {
        if (!open_as(STDOUT_FILENO, process->output, flags))
            give_up(complaints, "write the output file", process->output, errno);
        if (opening_error)
            give_up(complaints, "write the error file", process->error, opening_error);
    } else if (opening_error || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        give_up(complaints, "write the output file", process->output, opening_error);
    }
    if (process->input && !open_as(STDIN_FILENO, process->input, O_RDONLY))
        give_up(complaints, "read the input file", process->input, errno);
}

void tq_become_process(const struct tq_launcher *launcher, size_t index, int complaints)
{
    const struct tq_briefing *briefing = &launcher->briefing;
    const struct tq_briefed_process *process = &briefing->processes[index];
    close(TQ_RECORD_FD);
    setsid();
    if (!tq_cgroup_join(&briefing->cgroup))
        give_up(complaints, "join the cgroup", briefing->cgroup.name, errno);
    tq_shed_settings(briefing);
    if (!tq_become_owner(briefing))
        give_up(complaints, "become the user", briefing->user, errno);
    enter_and_open(launcher, process, complaints);
    char **variables = tq_process_variables(briefing, process);
    if (variables && tq_is_hosting(briefing)) {
        tq_run_vnode(process->command, variables, &complaints);
        give_up(complaints, "run", "twinq-vnode", errno);
    }
    if (variables)
        tq_exec_command(process->command, variables);
    give_up(complaints, "run its command with", "/bin/sh", errno);
}

int tq_empty_streams(const struct tq_launcher *launcher)
{
    const struct tq_briefing *briefing = &launcher->briefing;
    if (!tq_become_owner(briefing))
        return EXIT_FAILURE;
    int failures = 0;
    for (size_t i = 0; i < briefing->process_count; i++)
        failures += (truncate(briefing->processes[i].output, 0) != 0) +
                    (truncate(briefing->processes[i].error, 0) != 0);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int tq_write_last_words(const struct tq_launcher *launcher)
{
    if (!tq_become_owner(&launcher->briefing))
        return EXIT_FAILURE;
    open_if_ready(STDERR_FILENO, launcher->briefing.processes[0].error);
    dprintf(STDERR_FILENO, "=>> PBS: job killed: %s\n", launcher->report.message);
    return EXIT_SUCCESS;
}
