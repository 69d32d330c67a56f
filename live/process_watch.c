#include "live/process_watch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct tq_process_watch {
    uv_poll_t poll;
    int pidfd;
    tq_process_gone *gone;
    void *self;
};

static void on_end(uv_poll_t *poll, int error, int events)
{
    (void)error, (void)events;
    struct tq_process_watch *watch = poll->data;
    siginfo_t end = { 0 };
    int status = -1;
    if (waitid(P_PIDFD, (id_t)watch->pidfd, &end, WEXITED | WNOHANG) == 0) {
        if (!end.si_pid) /* a debugger has yet to let go of it */
            return;
        status =
            end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : W_EXITCODE(0, end.si_status);
    }
    tq_process_watch_destroy(watch); /* which frees it only later */
    watch->gone(watch->self, status);
}

struct tq_process_watch *tq_process_watch_create(uv_loop_t *loop, pid_t pid, tq_process_gone *gone,
                                                 void *self)
{
    struct tq_process_watch *watch = malloc(sizeof *watch);
    int pidfd = watch ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    int cause = pidfd < 0 ? errno : -uv_poll_init(loop, &watch->poll, pidfd);
    if (pidfd < 0 || cause) {
        if (pidfd >= 0)
            close(pidfd);
        free(watch);
        errno = cause;
        return NULL;
    }
    watch->poll.data = watch;
    watch->pidfd = pidfd;
    watch->gone = gone;
    watch->self = self;
    uv_poll_start(&watch->poll, UV_READABLE, on_end);
    return watch;
}

static void free_watch(uv_handle_t *handle)
{
    free(handle->data);
}

void tq_process_watch_destroy(struct tq_process_watch *watch)
{
    if (!watch)
        return;
    uv_close((uv_handle_t *)&watch->poll, free_watch);
    close(watch->pidfd);
}

void tq_process_watch_signal(const struct tq_process_watch *watch, int signal)
{
    syscall(SYS_pidfd_send_signal, watch->pidfd, signal, NULL, 0);
}
