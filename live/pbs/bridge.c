#include "live/pbs/bridge.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "live/paths.h"
#include "live/pbs/commands.h"
#include "live/pbs/relay.h"
#include "live/pbs/submitter.h"
#include "live/pbs/terminal_link.h"
#include "live/slurm_variables.h"
#include "live/srun_errors.h"

#define TRY_AGAIN_MS 50

bool tq_pbs_needs_bridge(void)
{
    struct tq_refusal refusal = { 0 };
    json_t *info = tq_pbs_call_once(json_pack("{s:s}", "op", "info"), &refusal);
    bool is_slurm = tq_json_says(info, "executor", "slurm");
    json_decref(info);
    return is_slurm;
}

/* Its use is measured from then on. */
json_t *tq_pbs_begun_attempt(int64_t id)
{
    struct tq_refusal refusal = { 0 };
    json_t *reply = tq_pbs_call_once(json_pack("{s:s, s:I, s:b}", "op", "attempts", "job",
                                               (json_int_t)id, "is_unfinished", true),
                                     &refusal);
    json_t *attempt = json_array_get(json_object_get(reply, "attempts"), 0);
    bool has_begun = json_object_get(attempt, "slurm_id") && json_object_get(attempt, "used");
    attempt = has_begun ? json_incref(attempt) : NULL;
    json_decref(reply);
    return attempt;
}

static _Noreturn void become_srun(const json_t *attempt, const char *name, int errors)
{
    char program[PATH_MAX] = "twinq-pbs", job[64], node[512];
    const json_t *first_run = json_array_get(json_object_get(attempt, "runs"), 0);
    snprintf(job, sizeof job, "--jobid=%lld",
             (long long)tq_json_get_number(attempt, "slurm_id", 0));
    snprintf(node, sizeof node, "--nodelist=%s", tq_json_get_text(first_run, "node", ""));
    (void)tq_program_path(program, "twinq-pbs");
    const char *streams = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? "--pty" : "--unbuffered";
    const char *words[] = { "srun",       job,
                            node,         streams,
                            "--overlap",  "--nodes=1",
                            "--ntasks=1", "--gres=none",
                            "--mpi=none", "--job-name=qsub",
                            "--chdir=/",  "--quiet",
                            program,      TQ_PBS_BRIDGE_COMMAND,
                            name,         NULL };
    char *variables[TQ_SLURM_VARIABLE_COUNT + 1] = { 0 };
    tq_list_slurm_variables(variables);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (dup2(errors, STDERR_FILENO) >= 0)
        execvpe(words[0], (char **)words, variables);
    dprintf(errors, TQ_NOT_RUN_MARK "srun: %s\n", strerror(errno));
    _exit(TQ_PBS_EXIT_FAILURE);
}

static int await_srun(pid_t srun, int signals)
{
    struct pollfd files[] = { { (int)syscall(SYS_pidfd_open, srun, 0), POLLIN, 0 },
                              { signals, POLLIN, 0 } };
    while (files[0].fd >= 0 && (poll(files, 2, -1) < 0 || !files[0].revents)) {
        int signal = tq_pbs_take_signal(signals);
        if (signal && signal != SIGWINCH)
            kill(srun, SIGTERM);
    }
    close(files[0].fd);
    int status = -1;
    waitpid(srun, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : TQ_PBS_EXIT_FAILURE;
}

/* srun also tells of any exit code but 0 as of an error. */
static bool tells_of_failure(int errors)
{
    char text[4096] = { 0 }, cause[512];
    bool has_failed =
        pread(errors, text, sizeof text - 1, 0) > 0 &&
        (tq_word_srun_errors(text, cause, sizeof cause) || strstr(text, "Unable to "));
    if (has_failed)
        tq_pbs_say("cannot reach the job through Slurm: %s", cause);
    return has_failed;
}

int tq_pbs_cross_bridge(const json_t *attempt, const char *name, int signals)
{
    struct termios usual;
    bool is_typed = tcgetattr(STDIN_FILENO, &usual) == 0;
    int errors = memfd_create("errors", MFD_CLOEXEC);
    pid_t srun = errors < 0 ? -1 : fork();
    if (srun < 0) {
        tq_pbs_say("cannot run srun: %s", strerror(errno));
        return -1;
    }
    if (srun == 0)
        become_srun(attempt, name, errors);
    int code = await_srun(srun, signals);
    if (is_typed)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &usual);
    code = code && tells_of_failure(errors) ? -1 : code;
    close(errors);
    return code;
}

static int reach_job(const char *name)
{
    int link = tq_pbs_link_connect(name);
    for (int ms = 0; link < 0 && errno == ECONNREFUSED && ms < TQ_PBS_BRIDGE_PATIENCE_MS;
         ms += TRY_AGAIN_MS) {
        poll(NULL, 0, TRY_AGAIN_MS);
        link = tq_pbs_link_connect(name);
    }
    return link;
}

/* The job's end would cut short what Slurm has yet to pass on. So the job is also handed the
 * bridge's parent, which exits once it has, and waits for that. */
int tq_qsub_bridge_command(int argc, char **argv)
{
    if (argc != 2)
        return tq_pbs_bad_usage("only qsub -I runs this");
    int link = reach_job(argv[1]);
    int signals = tq_pbs_watch_signals();
    int parent = link < 0 ? -1 : (int)syscall(SYS_pidfd_open, getppid(), 0);
    int master =
        parent < 0 || tq_pbs_link_send_file(link, parent) != 0 ? -1 : tq_pbs_lend_terminal(link);
    if (master >= 0)
        return tq_pbs_relay_session(master, link, signals);
    tq_pbs_say("cannot give the job a terminal: %s", strerror(errno));
    return TQ_PBS_EXIT_FAILURE;
}
