#include "live/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t tq_read_clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t tq_steady_ms(void)
{
    return tq_read_clock_ms(CLOCK_MONOTONIC);
}

bool tq_read_small_file(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length < 0 ? 0 : length] = 0;
    return length >= 0;
}

bool tq_write_small_file(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_written = tq_write_fully(fd, text, strlen(text));
    close(fd);
    return is_written;
}

bool tq_write_fully(int fd, const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

void tq_visit_numbered_names(const char *folder, const char *prefix, tq_number_visitor *visit,
                             void *self)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
            visit(self, strtoull(entry->d_name + strlen(prefix), NULL, 10));
    closedir(listing);
}

int64_t tq_number_after(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = text; *line; line += *line == '\n') {
        if (strncmp(line, key, length) == 0)
            return strtoll(line + length, NULL, 10);
        line = strchrnul(line, '\n');
    }
    return -1;
}
