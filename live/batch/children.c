#include "live/batch/children.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/launcher/record.h"
#include "live/slurm_variables.h"
#include "live/srun_errors.h"

#define EXIT_NOT_RUN 127

static void place(int fd, int wanted)
{
    if (!fd)
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (fd == wanted ? fcntl(fd, F_SETFD, 0) != 0 : dup2(fd, wanted) < 0)
        _exit(EXIT_NOT_RUN);
}

static _Noreturn void become(const struct tq_child *child)
{
    char *variables[TQ_SLURM_VARIABLE_COUNT + 1] = { 0 };
    tq_list_slurm_variables(variables);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setsid();
    place(child->input, STDIN_FILENO);
    place(child->output, STDOUT_FILENO);
    place(child->error, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    if (child->record)
        place(child->record, TQ_RECORD_FD);
    else
        sigprocmask(SIG_SETMASK, &none, NULL);
    execvpe(child->words[0], (char **)child->words, variables);
    dprintf(STDERR_FILENO, TQ_NOT_RUN_MARK "%s: %s\n", child->words[0], strerror(errno));
    _exit(EXIT_NOT_RUN);
}

pid_t tq_child_start(const struct tq_child *child)
{
    pid_t pid = fork();
    if (pid == 0)
        become(child);
    return pid;
}

bool tq_child_run(const struct tq_child *child)
{
    int status = -1;
    pid_t pid = tq_child_start(child);
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

int tq_take_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int number = 1; number < NSIG; number++) /* a job must not inherit an ignored one */
        signal(number, SIG_DFL);
    return signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
}

const char *tq_own_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

void *tq_needed(void *block)
{
    if (!block)
        _exit(EXIT_FAILURE);
    return block;
}
