#include "live/local/launchers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

#include "live/launcher/record.h"

/* In this order, even a record whose descriptor is a standard stream's is handed over. */
static int add_descriptors(posix_spawn_file_actions_t *actions, int record)
{
    int error = record < 0 ? 0 : posix_spawn_file_actions_adddup2(actions, record, TQ_RECORD_FD);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    for (int fd = STDOUT_FILENO; !error && fd <= STDERR_FILENO; fd++)
        error = posix_spawn_file_actions_adddup2(actions, STDIN_FILENO, fd);
    return error ? error : posix_spawn_file_actions_addchdir_np(actions, "/");
}

pid_t tq_spawn_launcher(const char *const *words, int record)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    memset(&all, 0xff, sizeof all); /* glibc would ignore the two that sigfillset leaves out */
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char *no_variables[] = { NULL };
    pid_t pid = -1;
    int error = add_descriptors(&actions, record);
    if (!error)
        error = posix_spawn(&pid, words[0], &actions, &attributes, (char **)words, no_variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error ? -1 : pid;
}
