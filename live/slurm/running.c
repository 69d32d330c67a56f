#include "live/slurm/running.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "live/system.h"
#include "workloads/log_text.h"

#define MOST_BYTES ((off_t)1 << 31)
#define NOT_FOUND 127 /* as env and the shell exit */
#define PAUSE_NS 2000000

struct run {
    const struct tq_slurm_command *command;
    int output, errors; /* files in memory, so that it never waits for us */
    pid_t pid;
    struct tq_error *err;
};

static _Noreturn void become(const struct run *run)
{
    /* Sites wrap these commands in scripts, so a whole group may have to be killed. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(run->output, STDOUT_FILENO);
    dup2(run->errors, STDERR_FILENO);
    for (const char *const *variable = run->command->variables; *variable; variable++)
        putenv((char *)*variable);
    execvp(run->command->words[0], (char *const *)run->command->words);
    int cause = errno;
    dprintf(STDERR_FILENO, "%s\n", strerror(cause));
    _exit(cause == ENOENT ? NOT_FOUND : NOT_FOUND - 1);
}

/* The child shares the offset, and only ever adds to the end. */
static off_t size_of(int file)
{
    return lseek(file, 0, SEEK_CUR);
}

static int await(const struct run *run, int64_t limit_ms, int *status)
{
    int64_t began_ms = tq_steady_ms();
    bool is_late = false, is_endless = false;
    for (; !is_late && !is_endless; nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL)) {
        if (waitpid(run->pid, status, WNOHANG) != 0)
            return 0;
        is_late = tq_steady_ms() - began_ms > limit_ms;
        is_endless = size_of(run->output) + size_of(run->errors) > MOST_BYTES;
    }
    kill(-run->pid, SIGKILL);
    waitpid(run->pid, status, 0);
    char seconds[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(seconds, limit_ms);
    return is_endless ? tq_failure(run->err, "%s wrote more than 2 GiB", run->command->program)
                      : tq_failure(run->err, "%s gave no answer within %s s", run->command->program,
                                   seconds);
}

static int read_all(const struct run *run, int file, struct tq_span *all)
{
    size_t size = (size_t)tq_max(size_of(file), 0), done = 0;
    char *text = malloc(size + 1);
    if (!text)
        return tq_out_of_memory(run->err);
    for (ssize_t got;
         done < size && (got = pread(file, text + done, size - done, (off_t)done)) > 0;)
        done += (size_t)got;
    text[done] = '\0';
    *all = (struct tq_span){ text, done };
    return 0;
}

/* scontrol complains on standard output. */
static int explain(const struct run *run, int status)
{
    const char *program = run->command->program;
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
        return tq_failure(run->err, "%s is not on PATH", program);
    if (WIFSIGNALED(status))
        return tq_failure(run->err, "%s was killed: %s", program, strsignal(WTERMSIG(status)));
    struct tq_span all, last = tq_log_span("it gave no reason");
    if (read_all(run, size_of(run->errors) > 0 ? run->errors : run->output, &all) != 0)
        return -1;
    for (struct tq_span rest = all; rest.length > 0;) {
        struct tq_span line = tq_span_trim(tq_log_cut(&rest, '\n'));
        last = line.length > 0 ? line : last;
    }
    (void)tq_failure(run->err, "%s failed: %.*s", program, (int)tq_min((int64_t)last.length, 300),
                     last.text);
    free((char *)all.text);
    return -1;
}

static int run_and_read(struct run *run, int64_t limit_ms, struct tq_span *output)
{
    if (run->output < 0 || run->errors < 0 || (run->pid = fork()) < 0)
        return tq_failure(run->err, "cannot start %s: %s", run->command->program, strerror(errno));
    if (run->pid == 0)
        become(run);
    setpgid(run->pid, run->pid);
    int status = 0;
    if (await(run, limit_ms, &status) != 0)
        return -1;
    return status == 0 ? read_all(run, run->output, output) : explain(run, status);
}

int tq_slurm_run(const struct tq_slurm_command *command, int64_t limit_ms, struct tq_span *output,
                 struct tq_error *err)
{
    struct run run = { command, memfd_create("output", MFD_CLOEXEC),
                       memfd_create("errors", MFD_CLOEXEC), .err = err };
    /* If our caller ignored it, no status could be had. */
    signal(SIGCHLD, SIG_DFL);
    int status = run_and_read(&run, limit_ms, output);
    close(run.output);
    close(run.errors);
    return status;
}
