#include "live/launcher/hosting.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "live/paths.h"

bool tq_is_hosting(const struct tq_briefing *briefing)
{
    return tq_has_vnode_plan(briefing->processes[0].environment);
}

bool tq_hosting_folder(const struct tq_briefing *briefing, char path[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/" TQ_HOSTING_FOLDER, briefing->folder) < PATH_MAX;
}

void tq_run_vnode(const char *command, char **variables, int *complaints)
{
    char program[PATH_MAX];
    if (!tq_program_path(program, "twinq-vnode") || dup2(*complaints, TQ_VNODE_COMPLAINTS_FD) < 0)
        return;
    *complaints = TQ_VNODE_COMPLAINTS_FD;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const char *words[] = { program, "run", command, NULL };
    execve(program, (char **)words, variables);
}
