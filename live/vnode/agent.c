#include "live/vnode/agent.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/launcher/command.h"
#include "live/launcher/processes.h"
#include "live/paths.h"
#include "live/vnode/channel.h"
#include "live/vnode/gate.h"
#include "live/vnode/kit.h"

#define OUTSIDE STDIN_FILENO
#define EXIT_NOT_RUN 127
#define KILL_AGAIN_US 20000

struct session {
    pid_t pid;
    int link; /* that is told of its end */
};

struct agent {
    int door; /* or -1 */
    bool is_finishing;
    TQ_ARRAY(struct session) sessions;
};

/* What an Apptainer image puts on its paths comes before the job's. */
static bool lay_over(char *variable)
{
    bool is_path = strncmp(variable, "PATH=", strlen("PATH=")) == 0 ||
                   strncmp(variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0;
    const char *value = strchr(variable, '=') + 1;
    const char *name = tq_vnode_text("%.*s", (int)(value - variable - 1), variable);
    const char *own = is_path ? getenv(name) : NULL;
    return putenv(own ? tq_vnode_text("%s=%s:%s", name, own, value) : variable) == 0;
}

/* ssh runs its own commands with SHELL too. */
static bool equip_host(void)
{
    const char *shell = getenv("SHELL"), *path = getenv("PATH");
    if (!shell || access(shell, X_OK) != 0 || strcmp(basename(shell), "nologin") == 0 ||
        strcmp(basename(shell), "false") == 0)
        shell = "/bin/sh";
    return setenv("SHELL", shell, 1) == 0 &&
           putenv(tq_vnode_text("PATH=" TQ_KIT_INSIDE "/" TQ_KIT_PROGRAMS ":%s",
                                path ? path : "/usr/bin:/bin")) == 0;
}

static void settle(struct agent *agent)
{
    struct tq_letter letter;
    char **texts = tq_letter_receive(OUTSIDE, &letter) ? tq_unpack_texts(letter.files[0]) : NULL;
    if (!texts)
        tq_vnode_give_up("its agent was told nothing");
    close(letter.files[0]);
    agent->door = letter.file_count > 1 ? letter.files[1] : -1;
    tq_vnode_insist(chdir(texts[0]) == 0, "enter the working folder", texts[0]);
    for (char **variable = texts + 1; *variable; variable++)
        tq_vnode_insist(lay_over(*variable), "set", "the variables");
    tq_vnode_insist(agent->door < 0 || equip_host(), "set", "the variables");
    tq_letter_tell(OUTSIDE, TQ_LETTER_READY, 0);
}

static void run_shell(char **texts)
{
    const char *shell = getenv("SHELL");
    for (char **variable = texts + 1; *variable; variable++)
        putenv(*variable);
    if (isatty(STDIN_FILENO))
        ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    if (shell && *texts[0])
        execl(shell, basename(shell), "-c", texts[0], (char *)NULL);
    else if (shell)
        execl(shell, tq_vnode_text("-%s", basename(shell)), (char *)NULL);
}

static _Noreturn void become_session(int link, const struct tq_letter *letter)
{
    char **texts = tq_unpack_texts(letter->files[0]);
    sigset_t none;
    sigemptyset(&none);
    link = dup(link); /* it may be one of the streams that are replaced */
    bool is_ready = texts && setsid() > 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
                    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
    for (int stream = 0; is_ready && stream <= STDERR_FILENO; stream++)
        is_ready = dup2(letter->files[1 + stream], stream) >= 0;
    if (is_ready && letter->kind == TQ_LETTER_COMMAND)
        tq_exec_command(texts[0], environ);
    else if (is_ready)
        run_shell(texts);
    tq_letter_tell(link, TQ_LETTER_NOT_RUN, errno);
    _exit(EXIT_NOT_RUN);
}

static void end_session(int link, int status)
{
    tq_letter_tell(link, TQ_LETTER_EXITED, status);
    if (link != OUTSIDE)
        close(link);
}

static void start_session(struct agent *agent, int link, const struct tq_letter *letter)
{
    pid_t pid = -1;
    errno = EMFILE;
    if (letter->file_count == TQ_MOST_LETTER_FILES &&
        TQ_RESERVE(agent->sessions, agent->sessions.count + 1) && (pid = fork()) == 0)
        become_session(link, letter);
    if (pid > 0) {
        agent->sessions.items[agent->sessions.count++] = (struct session){ pid, link };
    } else {
        tq_letter_tell(link, TQ_LETTER_NOT_RUN, errno);
        end_session(link, W_EXITCODE(EXIT_NOT_RUN, 0));
    }
    tq_letter_close_files(letter);
}

/* False once no process is left: a subreaper inherits every orphan. */
static bool reap(struct agent *agent)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        for (size_t i = 0; i < agent->sessions.count; i++) {
            if (agent->sessions.items[i].pid != pid)
                continue;
            end_session(agent->sessions.items[i].link, status);
            agent->sessions.items[i] = agent->sessions.items[--agent->sessions.count];
        }
    }
    return pid == 0;
}

/* False if the outside has gone. */
static bool obey(struct agent *agent)
{
    struct tq_letter letter;
    if (!tq_letter_receive(OUTSIDE, &letter))
        return false;
    if (letter.kind == TQ_LETTER_SIGNAL)
        tq_signal_descendants(letter.value);
    else if (letter.kind == TQ_LETTER_FINISH)
        agent->is_finishing = true;
    else
        start_session(agent, OUTSIDE, &letter);
    return true;
}

static void let_in(struct agent *agent)
{
    struct tq_letter letter;
    int link = accept4(agent->door, NULL, NULL, SOCK_CLOEXEC);
    if (link >= 0 && tq_letter_receive(link, &letter))
        start_session(agent, link, &letter);
    else if (link >= 0)
        close(link);
}

int tq_agent_serve(void)
{
    static struct agent agent;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "twinq-vnode");
    settle(&agent);
    int signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    while (reap(&agent) || !agent.is_finishing) {
        struct pollfd files[] = { { OUTSIDE, POLLIN, 0 },
                                  { agent.is_finishing ? -1 : agent.door, POLLIN, 0 },
                                  { signals, POLLIN, 0 } };
        struct signalfd_siginfo signal;
        poll(files, TQ_COUNT_OF(files), -1);
        if (files[0].revents && !obey(&agent))
            break;
        if (files[1].revents)
            let_in(&agent);
        while (read(signals, &signal, sizeof signal) > 0)
            continue;
    }
    for (; reap(&agent); usleep(KILL_AGAIN_US))
        tq_signal_descendants(SIGKILL);
    return EXIT_SUCCESS;
}

void tq_agent_visit(const char *command)
{
    static const char *const kept[] = { "TERM", "SSH_CONNECTION", "SSH_TTY" };
    const struct sockaddr_un door = { AF_UNIX, TQ_GATE_INSIDE "/" TQ_SOCKET_NAME };
    const char *variables[TQ_COUNT_OF(kept) + 1] = { 0 };
    for (size_t i = 0, count = 0; i < TQ_COUNT_OF(kept); i++)
        if (getenv(kept[i]))
            variables[count++] = tq_vnode_text("%s=%s", kept[i], getenv(kept[i]));
    /* The session inside is to have the terminal. */
    signal(SIGHUP, SIG_IGN);
    ioctl(STDIN_FILENO, TIOCNOTTY);
    struct tq_letter answer = { 0 };
    int link = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    if (connect(link, (const struct sockaddr *)&door, sizeof door) != 0 ||
        !tq_letter_ask_to_run(link, TQ_LETTER_SESSION, command, variables) ||
        !tq_letter_receive(link, &answer))
        dprintf(STDERR_FILENO, "twinq: that vnode has ended\n");
    else if (answer.kind == TQ_LETTER_NOT_RUN)
        dprintf(STDERR_FILENO, "twinq: cannot run a shell there: %s\n", strerror(answer.value));
    tq_exit_like(answer.kind == TQ_LETTER_EXITED ? answer.value : W_EXITCODE(EXIT_NOT_RUN, 0));
}
