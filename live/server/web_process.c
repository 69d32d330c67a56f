#include "live/server/web_process.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/paths.h"

#define FIRST_PAUSE_MS 500
#define LONGEST_PAUSE_MS (60 * TQ_SECOND_MS)

struct tq_web_process {
    struct tq_server *server;
    const struct tq_web_address *address;
    char program[PATH_MAX];
    uv_timer_t pause;
    int64_t pause_ms, started_ms;
    pid_t pid;
    uv_pipe_t *lifeline; /* NULL while none runs */
};

/* Returns 0, or an errno. A group of its own keeps Ctrl-C from it. */
static int spawn(struct tq_web_process *web, int lifeline_fd)
{
    char *arguments[] = { web->program, (char *)web->server->folder, (char *)web->address->url,
                          NULL };
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, lifeline_fd, TQ_WEB_LIFELINE_FD);
    posix_spawn_file_actions_adddup2(&actions, web->address->fd, TQ_WEB_PORT_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, TQ_WEB_PORT_FD + 1);
    int cause = posix_spawn(&web->pid, web->program, &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void end(struct tq_web_process *web)
{
    uv_close((uv_handle_t *)web->lifeline, free_handle);
    web->lifeline = NULL;
    kill(-web->pid, SIGKILL);
    waitpid(web->pid, NULL, 0);
}

static void on_pause_over(uv_timer_t *timer);

static void try_again_soon(struct tq_web_process *web, const char *cause)
{
    bool has_lasted = (int64_t)uv_now(web->server->loop) - web->started_ms > LONGEST_PAUSE_MS;
    web->pause_ms =
        has_lasted || !web->pause_ms ? FIRST_PAUSE_MS : tq_min(2 * web->pause_ms, LONGEST_PAUSE_MS);
    tq_server_notice(web->server, "the web page has stopped (%s), and starts again in %g s", cause,
                     (double)web->pause_ms / TQ_SECOND_MS);
    uv_timer_start(&web->pause, on_pause_over, (uint64_t)web->pause_ms, 0);
}

static void lend_byte(uv_handle_t *handle, size_t size, uv_buf_t *buffer)
{
    (void)handle, (void)size;
    static char byte;
    *buffer = uv_buf_init(&byte, 1);
}

static void on_lifeline(uv_stream_t *lifeline, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    struct tq_web_process *web = lifeline->data;
    if (count >= 0)
        return;
    end(web);
    try_again_soon(web, "a process of it has ended");
}

/* Returns 0, or an errno. */
static int begin(struct tq_web_process *web)
{
    int ends[2];
    web->started_ms = (int64_t)uv_now(web->server->loop);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    uv_pipe_t *lifeline = malloc(sizeof *lifeline);
    int cause = lifeline ? spawn(web, ends[1]) : ENOMEM;
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        free(lifeline);
        return cause;
    }
    uv_pipe_init(web->server->loop, web->lifeline = lifeline, false);
    lifeline->data = web;
    uv_pipe_open(lifeline, ends[0]);
    uv_read_start((uv_stream_t *)lifeline, lend_byte, on_lifeline);
    return 0;
}

static void on_pause_over(uv_timer_t *timer)
{
    int cause = begin(timer->data);
    if (cause)
        try_again_soon(timer->data, strerror(cause));
}

struct tq_web_process *tq_web_process_start(struct tq_server *server,
                                            const struct tq_web_address *address,
                                            struct tq_error *err)
{
    struct tq_web_process *web = malloc(sizeof *web);
    int cause = ENOMEM;
    if (web) {
        *web = (struct tq_web_process){ .server = server, .address = address };
        cause = tq_program_path(web->program, "twinq-web") ? begin(web) : ENOENT;
    }
    if (cause) {
        free(web);
        (void)tq_failure(err, "cannot start libexec/twinq/twinq-web: %s", strerror(cause));
        return NULL;
    }
    uv_timer_init(server->loop, &web->pause);
    web->pause.data = web;
    return web;
}

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

void tq_web_process_stop(struct tq_web_process *web)
{
    if (!web)
        return;
    if (web->lifeline)
        end(web);
    uv_close((uv_handle_t *)&web->pause, free_owner);
}
