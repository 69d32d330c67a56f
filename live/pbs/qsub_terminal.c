/* The command of an interactive job: see interactive.h. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include "live/pbs/bridge.h"
#include "live/pbs/commands.h"
#include "live/pbs/interactive.h"
#include "live/pbs/terminal_link.h"

#define EXIT_NOT_RUN 127
#define EXIT_SIGNALLED 128
/* For the last output, to a reader that may be slow. */
#define MOST_FLUSHING_MS (10 * 60 * 1000)

static void interrupt(int signal)
{
    (void)signal;
}

/* With no command it is a login shell, which the dash before its name tells it. */
static _Noreturn void become_shell(int terminal, const char *shell, const char *command,
                                   const sigset_t *mask)
{
    char name[256];
    snprintf(name, sizeof name, "-%s", basename(shell));
    if (sigprocmask(SIG_SETMASK, mask, NULL) == 0 && login_tty(terminal) == 0) {
        if (*command)
            execlp(shell, shell, "-c", command, (char *)NULL);
        else
            execlp(shell, name, (char *)NULL);
    }
    tq_pbs_say("cannot run %s: %s", shell, strerror(errno));
    _exit(EXIT_NOT_RUN);
}

/* If qsub goes first, its terminal hangs up on the shell, and the job's end clears away the rest.
 */
static int await_shell(pid_t shell, int link, const sigset_t *mask)
{
    int status;
    while (waitpid(shell, &status, WNOHANG) != shell)
        if (ppoll(&(struct pollfd){ .fd = link, .events = POLLIN }, 1, NULL, mask) > 0)
            return EXIT_SIGNALLED + SIGHUP;
    unsigned char code = (unsigned char)(WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status)
                                                             : WEXITSTATUS(status));
    send(link, &code, sizeof code, MSG_NOSIGNAL);
    return code;
}

/* `link` is -1, with errno set, if there is none. */
static int run_session(int link, const char *command, const char *shell_path)
{
    int terminal = link < 0 ? -1 : tq_pbs_link_receive_file(link);
    sigset_t children, mask;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &mask);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = interrupt }, NULL);
    pid_t shell = terminal < 0 ? -1 : fork();
    if (shell < 0) {
        tq_pbs_say("cannot open a session with qsub: %s", strerror(errno));
        return TQ_PBS_EXIT_FAILURE;
    }
    if (shell == 0)
        become_shell(terminal, shell_path, command, &mask);
    close(terminal);
    return await_shell(shell, link, &mask);
}

int tq_qsub_terminal_command(int argc, char **argv)
{
    if (argc != 4)
        return tq_pbs_bad_usage("only a job of qsub -I runs this");
    return run_session(tq_pbs_link_connect(argv[1]), argv[2], argv[3]);
}

static int await_bridge(const char *name)
{
    struct pollfd listener = { .fd = tq_pbs_link_listen(name), .events = POLLIN };
    int link = -1;
    while (listener.fd >= 0 && link < 0 && poll(&listener, 1, TQ_PBS_BRIDGE_PATIENCE_MS) > 0)
        link = tq_pbs_link_accept(listener.fd);
    if (listener.fd >= 0 && close(listener.fd) == 0)
        errno = ETIMEDOUT;
    return link;
}

int tq_qsub_bridged_terminal_command(int argc, char **argv)
{
    if (argc != 4)
        return tq_pbs_bad_usage("only a job of qsub -I runs this");
    int link = await_bridge(argv[1]);
    int carrier = link < 0 ? -1 : tq_pbs_link_receive_file(link);
    int code = run_session(carrier < 0 ? -1 : link, argv[2], argv[3]);
    if (carrier >= 0)
        poll(&(struct pollfd){ .fd = carrier, .events = POLLIN }, 1, MOST_FLUSHING_MS);
    return code;
}
