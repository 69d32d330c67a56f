#include "live/server/command_lane.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/arena.h"

struct entry {
    struct tq_queued_child child;
    struct tq_site_command command;
    char *text, *input;
};

static char **list_arguments(const struct entry *entry, struct tq_arena *arena)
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

static int spawn(struct tq_queued_child *child)
{
    const struct entry *entry = (struct entry *)child;
    int input_fd = open_input(entry->input);
    if (input_fd < 0)
        return errno;
    struct tq_arena arena = { 0 };
    char **arguments = list_arguments(entry, &arena);
    char **variables = list_variables(entry->command.variables, &arena);
    int cause =
        arguments && variables ? spawn_with(&child->pid, arguments, variables, input_fd) : ENOMEM;
    tq_arena_free(&arena);
    close(input_fd);
    return cause;
}

static void destroy(struct tq_queued_child *child)
{
    struct entry *entry = (struct entry *)child;
    json_decref(entry->command.arguments);
    json_decref(entry->command.variables);
    free(entry->text);
    free(entry->input);
    free(entry);
}

static void tell(struct tq_queued_child *child, const char *failure)
{
    const struct tq_site_command *command = &((struct entry *)child)->command;
    command->ended(command->self, command->variables, failure);
}

static void did_not_start(struct tq_queued_child *child, int cause)
{
    char failure[128];
    snprintf(failure, sizeof failure, "could not be started: %s", strerror(cause));
    tell(child, failure);
}

static void ended(struct tq_queued_child *child, int status)
{
    char failure[96];
    if (child->is_overdue)
        snprintf(failure, sizeof failure, "was killed after %g s (server.hook_limit)",
                 (double)child->limit_ms / 1000);
    else if (WIFEXITED(status))
        snprintf(failure, sizeof failure, "exited with %d", WEXITSTATUS(status));
    else
        snprintf(failure, sizeof failure, "died of signal %d", WTERMSIG(status));
    tell(child, status == 0 ? NULL : failure);
}

static const struct tq_child_ops ops = { spawn, did_not_start, ended, destroy };

bool tq_lane_add(struct tq_child_queue *lane, const struct tq_site_command *command)
{
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) {
        json_decref(command->arguments);
        json_decref(command->variables);
        return false;
    }
    *entry = (struct entry){ .child = { .ops = &ops,
                                        .limit_ms = command->limit_ms,
                                        .outlives_server = command->outlives_server },
                             .command = *command,
                             .text = strdup(command->text),
                             .input = strdup(command->input ? command->input : "") };
    if (!entry->text || !entry->input || !command->arguments || !command->variables) {
        destroy(&entry->child);
        return false;
    }
    tq_child_queue_add(lane, &entry->child);
    return true;
}
