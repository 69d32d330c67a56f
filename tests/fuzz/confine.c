#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

#define BETWEEN_PARTS "\n%%\n"
#define MAX_FILES 32

static bool is_confined;
static char *folder;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void)
{
    if (folder)
        return folder;
    const char *parent = getenv("TMPDIR");
    if (asprintf(&folder, "%s/twinq-fuzz-XXXXXX", parent ? parent : "/tmp") < 0 ||
        !mkdtemp(folder) || atexit(remove_folder) != 0)
        abort();
    return folder;
}

static const char *lasting_path(const char *name)
{
    static char *paths[MAX_FILES];
    for (size_t i = 0; i < MAX_FILES; i++) {
        if (!paths[i] && asprintf(&paths[i], "%s/%s", fuzz_folder(), name) < 0)
            break;
        if (strcmp(strrchr(paths[i], '/') + 1, name) == 0)
            return paths[i];
    }
    abort();
}

const char *fuzz_file(const char *name, struct fuzz_part part)
{
    const char *path = lasting_path(name);
    unlink(path);
    if (!part.text)
        return path;
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(part.text, 1, part.size, file) != part.size || fclose(file) != 0)
        abort();
    return path;
}

FILE *fuzz_sink(void)
{
    static FILE *sink;
    if (!sink)
        sink = fopencookie(NULL, "w", (cookie_io_functions_t){ 0 });
    clearerr(sink);
    return sink;
}

void fuzz_require(bool holds, const struct tq_error *err)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%lu: %s\n", err->file, err->line, err->cause);
    abort();
}

int fuzz_confined(const uint8_t *bytes, size_t size, void (*use)(const struct fuzz_part *parts))
{
    struct fuzz_part parts[FUZZ_MAX_PARTS] = { 0 };
    const uint8_t *end = bytes + size;
    for (size_t i = 0; bytes && i < FUZZ_MAX_PARTS; i++) {
        const uint8_t *cut =
            memmem(bytes, (size_t)(end - bytes), BETWEEN_PARTS, strlen(BETWEEN_PARTS));
        parts[i].size = (size_t)((cut ? cut : end) - bytes);
        parts[i].text = calloc(parts[i].size + 1, 1);
        if (!parts[i].text)
            abort();
        memcpy(parts[i].text, bytes, parts[i].size);
        bytes = cut ? cut + strlen(BETWEEN_PARTS) : NULL;
    }
    fuzz_folder();
    is_confined = true;
    if (parts[0].text)
        use(parts);
    is_confined = false;
    for (size_t i = 0; i < FUZZ_MAX_PARTS; i++)
        free(parts[i].text);
    return 0;
}

static bool is_hidden(const char *path)
{
    if (!is_confined)
        return false;
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) == 0 && strchr("/", path[length]) && !strstr(path, ".."))
        return false;
    errno = ENOENT;
    return true;
}

static bool is_forbidden(void)
{
    if (is_confined)
        errno = EPERM;
    return is_confined;
}

/* With "wb", which twinq never uses, libFuzzer saves an input from the middle of its fault. */
FUZZ_WRAP(FILE *, fopen, const char *path, const char *mode)
{
    return strcmp(mode, "wb") != 0 && is_hidden(path) ? NULL : real_fopen(path, mode);
}

/* An errand gives up its standard error, on which a fault would be reported. */
FUZZ_WRAP(FILE *, freopen, const char *path, const char *mode, FILE *stream)
{
    return is_confined ? stream : real_freopen(path, mode, stream);
}

FUZZ_WRAP(int, open, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return is_hidden(path) ? -1 : real_open(path, flags, mode);
}

FUZZ_WRAP(int, stat, const char *path, struct stat *facts)
{
    return is_hidden(path) ? -1 : real_stat(path, facts);
}

FUZZ_WRAP(int, access, const char *path, int mode)
{
    return is_hidden(path) ? -1 : real_access(path, mode);
}

FUZZ_WRAP(pid_t, fork, void)
{
    return is_forbidden() ? -1 : real_fork();
}

FUZZ_WRAP(int, posix_spawn, pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
          const posix_spawnattr_t *attributes, char *const *words, char *const *variables)
{
    return is_forbidden() ? EPERM
                          : real_posix_spawn(pid, path, actions, attributes, words, variables);
}

FUZZ_WRAP(int, connect, int fd, const struct sockaddr *address, socklen_t size)
{
    return is_forbidden() ? -1 : real_connect(fd, address, size);
}
