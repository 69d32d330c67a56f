#include "live/server/command_lane.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/arena.h"

#define MOST_LEFT_BEHIND 100

struct tq_lane_entry {
    TAILQ_ENTRY(tq_lane_entry) link;
    struct tq_lane *lane;
    struct tq_site_command command;
    char *text, *input;
    pid_t pid;
    int pidfd; /* -1 until `watch` is in use */
    int open_handles;
    uv_timer_t timer; /* to begin it, and then for its limit */
    uv_poll_t watch;
    bool is_overdue;
};

static char **list_arguments(const struct tq_lane_entry *entry, struct tq_arena *arena)
{
    const json_t *given = entry->command.arguments;
    const char **list = tq_arena_alloc(arena, (json_array_size(given) + 4) * sizeof *list);
    if (!list)
        return NULL;
    list[0] = "sh";
    list[1] = "-c";
    list[2] = entry->text;
    for (size_t i = 0; i < json_array_size(given); i++)
        list[3 + i] = json_string_value(json_array_get(given, i));
    return (char **)list;
}

static char **list_variables(json_t *given, struct tq_arena *arena)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **list = tq_arena_alloc(arena, (count + json_object_size(given) + 1) * sizeof *list);
    char **next = list;
    for (size_t i = 0; list && i < count; i++)
        if (!json_object_getn(given, environ[i], strcspn(environ[i], "=")))
            *next++ = environ[i];
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value)
    {
        size_t size = strlen(name) + json_string_length(value) + 2;
        if (!list || !(*next = tq_arena_alloc(arena, size)))
            return NULL;
        snprintf(*next++, size, "%s=%s", name, json_string_value(value));
    }
    return list;
}

/* In memory, so that it neither needs the disk nor waits for a reader. */
static int open_input(const char *text)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || pwrite(fd, text, strlen(text), 0) >= 0)
        return fd;
    close(fd);
    return -1;
}

/* These two return 0, or an errno. */
static int spawn_with(pid_t *pid, char **arguments, char **variables, int input_fd)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    int cause = posix_spawn(pid, "/bin/sh", &actions, &attributes, arguments, variables);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int spawn(struct tq_lane_entry *entry)
{
    int input_fd = open_input(entry->input);
    if (input_fd < 0)
        return errno;
    struct tq_arena arena = { 0 };
    char **arguments = list_arguments(entry, &arena);
    char **variables = list_variables(entry->command.variables, &arena);
    int cause =
        arguments && variables ? spawn_with(&entry->pid, arguments, variables, input_fd) : ENOMEM;
    tq_arena_free(&arena);
    close(input_fd);
    return cause;
}

static void destroy(struct tq_lane_entry *entry)
{
    json_decref(entry->command.arguments);
    json_decref(entry->command.variables);
    free(entry->text);
    free(entry->input);
    free(entry);
}

static void on_closed(uv_handle_t *handle)
{
    struct tq_lane_entry *entry = handle->data;
    if (!--entry->open_handles)
        destroy(entry);
}

static void leave(struct tq_lane_entry *entry)
{
    TAILQ_REMOVE(&entry->lane->running, entry, link);
    entry->lane->running_count--;
    uv_close((uv_handle_t *)&entry->timer, on_closed);
    if (entry->pidfd >= 0) {
        uv_close((uv_handle_t *)&entry->watch, on_closed);
        close(entry->pidfd);
    }
}

static void on_begin(uv_timer_t *timer);

static struct tq_lane_entry *take_next(struct tq_lane *lane)
{
    struct tq_lane_entry *entry = TAILQ_FIRST(&lane->waiting);
    TAILQ_REMOVE(&lane->waiting, entry, link);
    lane->waiting_count--;
    TAILQ_INSERT_TAIL(&lane->running, entry, link);
    lane->running_count++;
    uv_timer_init(lane->loop, &entry->timer);
    entry->timer.data = entry;
    entry->open_handles = 1;
    return entry;
}

static void fill(struct tq_lane *lane)
{
    while (lane->waiting_count && lane->running_count < lane->width)
        uv_timer_start(&take_next(lane)->timer, on_begin, 0, 0);
}

static void finish(struct tq_lane_entry *entry, const char *failure)
{
    leave(entry);
    fill(entry->lane);
    entry->command.ended(entry->command.self, entry->command.variables, failure);
}

static void on_exit_seen(uv_poll_t *watch, int poll_status, int events)
{
    (void)poll_status, (void)events;
    struct tq_lane_entry *entry = watch->data;
    char failure[96];
    int status = -1;
    if (waitpid(entry->pid, &status, WNOHANG) == 0)
        return;
    if (entry->is_overdue)
        snprintf(failure, sizeof failure, "was killed after %g s (server.hook_limit)",
                 (double)entry->command.limit_ms / 1000);
    else if (WIFEXITED(status))
        snprintf(failure, sizeof failure, "exited with %d", WEXITSTATUS(status));
    else
        snprintf(failure, sizeof failure, "died of signal %d", WTERMSIG(status));
    finish(entry, status == 0 ? NULL : failure);
}

static void on_limit(uv_timer_t *timer)
{
    struct tq_lane_entry *entry = timer->data;
    entry->is_overdue = true;
    kill(-entry->pid, SIGKILL);
}

static void kill_and_reap(const struct tq_lane_entry *entry)
{
    kill(-entry->pid, SIGKILL);
    waitpid(entry->pid, NULL, 0);
}

/* Returns 0, or an errno. */
static int watch(struct tq_lane_entry *entry)
{
    int pidfd = (int)syscall(SYS_pidfd_open, entry->pid, 0);
    int cause = pidfd < 0 ? errno : -uv_poll_init(entry->lane->loop, &entry->watch, pidfd);
    if (cause) {
        if (pidfd >= 0)
            close(pidfd);
        kill_and_reap(entry);
        return cause;
    }
    entry->pidfd = pidfd;
    entry->watch.data = entry;
    entry->open_handles++;
    uv_poll_start(&entry->watch, UV_READABLE, on_exit_seen);
    uv_update_time(entry->lane->loop);
    uv_timer_start(&entry->timer, on_limit, (uint64_t)entry->command.limit_ms, 0);
    return 0;
}

static void on_begin(uv_timer_t *timer)
{
    struct tq_lane_entry *entry = timer->data;
    int cause = spawn(entry);
    if (!cause)
        cause = watch(entry);
    if (!cause)
        return;
    char failure[128];
    snprintf(failure, sizeof failure, "could not be started: %s", strerror(cause));
    finish(entry, failure);
}

void tq_lane_init(struct tq_lane *lane, uv_loop_t *loop, size_t width)
{
    *lane = (struct tq_lane){ .loop = loop, .width = width };
    TAILQ_INIT(&lane->running);
    TAILQ_INIT(&lane->waiting);
}

bool tq_lane_add(struct tq_lane *lane, const struct tq_site_command *command)
{
    struct tq_lane_entry *entry = malloc(sizeof *entry);
    if (!entry) {
        json_decref(command->arguments);
        json_decref(command->variables);
        return false;
    }
    *entry = (struct tq_lane_entry){ .lane = lane,
                                     .command = *command,
                                     .text = strdup(command->text),
                                     .input = strdup(command->input ? command->input : ""),
                                     .pidfd = -1 };
    if (!entry->text || !entry->input || !command->arguments || !command->variables) {
        destroy(entry);
        return false;
    }
    TAILQ_INSERT_TAIL(&lane->waiting, entry, link);
    lane->waiting_count++;
    fill(lane);
    return true;
}

size_t tq_lane_close(struct tq_lane *lane)
{
    size_t started = 0, lost = 0;
    while (lane->waiting_count)
        (void)take_next(lane);
    for (struct tq_lane_entry *entry; (entry = TAILQ_FIRST(&lane->running)); leave(entry)) {
        if (entry->command.outlives_server && !entry->pid)
            lost += started++ >= MOST_LEFT_BEHIND || spawn(entry) != 0;
        else if (!entry->command.outlives_server && entry->pid)
            kill_and_reap(entry);
    }
    return lost;
}
