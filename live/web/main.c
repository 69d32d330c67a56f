/* twinq-web. It keeps the server's rights, and does nothing with them but start the others: the
 * gateway, the surveyor, and an errand for each request. It ends with the server, the gateway or
 * the surveyor. */
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/array.h"
#include "live/channel.h"
#include "live/server/web_process.h"
#include "live/survey/child.h"
#include "live/survey/surveyor.h"
#include "live/system.h"
#include "live/web/account.h"
#include "live/web/errand.h"
#include "live/web/gateway.h"

#define MOST_ERRANDS 64
#define NOBODY 65534
#define LOOK_EVERY_MS 1000

struct usher {
    const char *folder, *url;
    struct tq_channel errands, survey;
    int endings_fd;
    pid_t gateway, surveyor;
    struct running {
        pid_t pid;
        int64_t due_ms;
    } running[MOST_ERRANDS];
    size_t running_count;
};

static _Noreturn void leave(int status, const struct tq_error *err)
{
    if (status != 0)
        fprintf(stderr, "twinq: the web page: %s\n", err->cause);
    _exit(status != 0);
}

/* As tq_survey_fork, and the child has neither the lifeline nor a blocked signal. */
static pid_t fork_with(int kept_fd, int other_kept_fd)
{
    pid_t pid = tq_survey_fork(kept_fd, other_kept_fd);
    if (pid != 0)
        return pid;
    if (!freopen("/dev/null", "r", stdin))
        _exit(1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return 0;
}

static int run_gateway(const struct usher *usher, struct tq_error *err)
{
    const struct passwd *nobody = getpwnam("nobody");
    uid_t uid = geteuid() != 0 ? geteuid() : nobody ? nobody->pw_uid : NOBODY;
    return tq_become_user(uid, NOBODY, err) == 0
               ? tq_gateway_run(TQ_WEB_PORT_FD, usher->url, usher->errands.calling_fd, err)
               : -1;
}

static int begin(struct usher *usher, struct tq_error *err)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    usher->endings_fd = signalfd(-1, &endings, SFD_NONBLOCK | SFD_CLOEXEC);
    if (tq_channel_open(&usher->errands, err) != 0 || tq_channel_open(&usher->survey, err) != 0)
        return -1;
    if ((usher->surveyor = fork_with(usher->survey.answering_fd, -1)) == 0)
        leave(tq_surveyor_run(usher->folder, usher->survey.answering_fd, err), err);
    if ((usher->gateway = fork_with(usher->errands.calling_fd, TQ_WEB_PORT_FD)) == 0)
        leave(run_gateway(usher, err), err);
    return usher->endings_fd >= 0 && usher->surveyor > 0 && usher->gateway > 0
               ? 0
               : tq_failure(err, "cannot start its processes");
}

static void start_errand(struct usher *usher)
{
    int call_fd = tq_channel_accept(usher->errands.answering_fd);
    if (call_fd < 0)
        return;
    pid_t pid = fork_with(call_fd, usher->survey.calling_fd);
    if (pid == 0) {
        tq_errand_run(call_fd, usher->survey.calling_fd);
        _exit(0);
    }
    if (pid > 0)
        usher->running[usher->running_count++] =
            (struct running){ pid, tq_steady_ms() + TQ_ERRAND_LIMIT_MS };
    close(call_fd);
}

/* False once the gateway or the surveyor has ended. */
static bool tend_children(struct usher *usher)
{
    struct signalfd_siginfo ending;
    while (read(usher->endings_fd, &ending, sizeof ending) > 0)
        continue;
    for (size_t i = usher->running_count; i-- > 0;) {
        struct running *errand = &usher->running[i];
        if (waitpid(errand->pid, NULL, WNOHANG) != 0)
            *errand = usher->running[--usher->running_count];
        else if (tq_steady_ms() > errand->due_ms)
            kill(errand->pid, SIGKILL);
    }
    return waitpid(usher->gateway, NULL, WNOHANG) == 0 &&
           waitpid(usher->surveyor, NULL, WNOHANG) == 0;
}

static void serve(struct usher *usher)
{
    while (tend_children(usher)) {
        struct pollfd files[] = {
            { TQ_WEB_LIFELINE_FD, POLLIN, 0 },
            { usher->running_count < MOST_ERRANDS ? usher->errands.answering_fd : -1, POLLIN, 0 },
            { usher->endings_fd, POLLIN, 0 },
        };
        poll(files, TQ_COUNT_OF(files), usher->running_count ? LOOK_EVERY_MS : -1);
        if (files[0].revents)
            return;
        if (files[1].revents)
            start_errand(usher);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("twinq: this program is a part of twinq; run `twinq serve --web PORT`\n", stderr);
        return 2;
    }
    struct usher usher = { .folder = argv[1], .url = argv[2] };
    struct tq_error err;
    signal(SIGPIPE, SIG_IGN);
    setenv("TWINQ_STATE", usher.folder, true);
    int status = chdir("/") == 0 ? begin(&usher, &err) : tq_failure(&err, "cannot enter /");
    if (status == 0)
        serve(&usher);
    leave(status, &err);
}
