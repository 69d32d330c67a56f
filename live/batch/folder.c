#include "live/batch/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/system.h"

bool tq_make_own_folder(const char *path)
{
    struct stat status;
    return mkdir(path, 0700) == 0 || (errno == EEXIST && lstat(path, &status) == 0 &&
                                      S_ISDIR(status.st_mode) && status.st_uid == geteuid());
}

/* It is not emptied first, as another node may be reading the same bytes from it. */
static bool write_file(const char *folder, const struct tq_briefed_file *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file->name);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, file->mode);
    if (fd < 0)
        return false;
    bool is_written = tq_write_fully(fd, file->bytes, file->size);
    return close(fd) == 0 && is_written;
}

bool tq_write_briefed_files(const struct tq_briefing *briefing)
{
    for (size_t i = 0; i < briefing->file_count; i++)
        if (!write_file(briefing->folder, &briefing->files[i]))
            return false;
    return true;
}
