#include "live/launcher/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/launcher/emptying.h"
#include "live/launcher/hosting.h"
#include "live/system.h"

#define TRY_AGAIN_MS 500
#define EMPTYING_LIMIT_MS TQ_HOUR_MS

static bool path_of(const struct tq_briefing *briefing, size_t file, char path[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s", briefing->folder, briefing->files[file].name) <
           PATH_MAX;
}

static bool is_for_another(const struct tq_briefing *briefing)
{
    return briefing->numbers.uid != geteuid();
}

static bool write_file(const struct tq_briefing *briefing, size_t index)
{
    const struct tq_briefed_file *file = &briefing->files[index];
    char path[PATH_MAX];
    int fd = path_of(briefing, index, path)
                 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode)
                 : -1;
    if (fd < 0)
        return false;
    bool is_written = tq_write_fully(fd, file->bytes, file->size);
    if (is_written && !(file->mode & S_IROTH) && is_for_another(briefing))
        is_written = fchown(fd, (uid_t)briefing->numbers.uid, (gid_t)briefing->numbers.gid) == 0;
    return close(fd) == 0 && is_written;
}

/* Another attempt of the job may have made it a moment ago, and not yet have handed it over. */
static bool is_shared_scratch_ready(const struct tq_briefing *briefing)
{
    struct stat status;
    for (int try = 0; try < 1000 && lstat(briefing->scratch, &status) == 0; try++) {
        if (S_ISDIR(status.st_mode) && status.st_uid == briefing->numbers.uid)
            return true;
        usleep(5000);
    }
    errno = EEXIST;
    return false;
}

static bool hand_over(const struct tq_briefing *briefing, const char *path)
{
    return !is_for_another(briefing) ||
           lchown(path, (uid_t)briefing->numbers.uid, (gid_t)briefing->numbers.gid) == 0;
}

static bool make_hosting_folder(const struct tq_briefing *briefing)
{
    char path[PATH_MAX];
    return tq_hosting_folder(briefing, path) && (mkdir(path, 0700) == 0 || errno == EEXIST) &&
           hand_over(briefing, path);
}

static bool make_scratch(const struct tq_briefing *briefing)
{
    if (mkdir(briefing->scratch, 0700) != 0)
        return errno == EEXIST && briefing->numbers.shares_scratch &&
               is_shared_scratch_ready(briefing);
    return hand_over(briefing, briefing->scratch);
}

/* Returns NULL, or else the folder that is at fault, with errno set. */
static const char *try_to_prepare(const struct tq_briefing *briefing)
{
    if (mkdir(briefing->folder, is_for_another(briefing) ? 0711 : 0700) != 0)
        return briefing->folder;
    for (size_t i = 0; i < briefing->file_count; i++)
        if (!write_file(briefing, i))
            return briefing->folder;
    if (tq_is_hosting(briefing) && !make_hosting_folder(briefing))
        return briefing->folder;
    return make_scratch(briefing) ? NULL : briefing->scratch;
}

bool tq_scratch_prepare(struct tq_launcher *launcher)
{
    for (const char *path; (path = try_to_prepare(&launcher->briefing));) {
        int error = errno;
        if (error != ENOSPC && error != EDQUOT) {
            tq_launcher_conclude(launcher, TQ_OUTCOME_FAILED,
                                 "cannot make the scratch folder %s: %s", path, strerror(error));
            tq_launcher_notice(launcher, "%s", launcher->report.message);
            return false;
        }
        tq_launcher_notice(launcher, "it had to wait for room for the scratch folder %s", path);
        tq_scratch_clear(launcher);
        tq_launcher_await(launcher, tq_steady_ms() + TRY_AGAIN_MS);
        if (tq_launcher_is_called_off(launcher))
            return false;
    }
    return true;
}

static int empty_as(const char *path, uid_t owner)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != owner)
        return EXIT_FAILURE;
    if (geteuid() != owner &&
        (setgroups(0, NULL) != 0 || setgid(status.st_gid) != 0 || setuid(owner) != 0))
        return EXIT_FAILURE;
    tq_empty_folder(path);
    return EXIT_SUCCESS;
}

static bool remove_if_empty(const char *path)
{
    return rmdir(path) == 0 || errno == ENOENT || (errno == ENOTDIR && unlink(path) == 0);
}

bool tq_scratch_remove(const char *path, uid_t owner)
{
    if (remove_if_empty(path))
        return true;
    pid_t pid = fork();
    if (pid == 0)
        _exit(empty_as(path, owner));
    return pid > 0 && waitpid(pid, NULL, 0) == pid && remove_if_empty(path);
}

static int empty_scratch(const struct tq_launcher *launcher)
{
    return empty_as(launcher->briefing.scratch, (uid_t)launcher->briefing.numbers.uid);
}

static int empty_hosting_folder(const struct tq_launcher *launcher)
{
    char path[PATH_MAX];
    return tq_hosting_folder(&launcher->briefing, path)
               ? empty_as(path, (uid_t)launcher->briefing.numbers.uid)
               : EXIT_FAILURE;
}

static int empty_attempts_folder(const struct tq_launcher *launcher)
{
    return empty_as(launcher->briefing.folder, geteuid());
}

static bool remove_by(struct tq_launcher *launcher, const char *path, tq_errand *emptying)
{
    if (remove_if_empty(path))
        return true;
    tq_launcher_run_errand(launcher, emptying, EMPTYING_LIMIT_MS);
    if (remove_if_empty(path))
        return true;
    tq_launcher_notice(launcher, "cannot remove the scratch folder %s: %s", path, strerror(errno));
    return false;
}

void tq_scratch_clear(struct tq_launcher *launcher)
{
    const struct tq_briefing *briefing = &launcher->briefing;
    char path[PATH_MAX];
    struct stat status;
    /* After a reboot has emptied its parent, the name could be anybody's. */
    if (lstat(briefing->folder, &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
        return;
    for (size_t i = 0; i < briefing->file_count; i++)
        if (path_of(briefing, i, path))
            unlink(path);
    if (tq_is_hosting(briefing) && tq_hosting_folder(briefing, path))
        remove_by(launcher, path, empty_hosting_folder);
    if (briefing->numbers.shares_scratch || remove_by(launcher, briefing->scratch, empty_scratch))
        remove_by(launcher, briefing->folder, empty_attempts_folder);
}
