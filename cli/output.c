#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/array.h"
#include "workloads/files.h"
#include "workloads/gzip_stream.h"

#define MAX_LINKS 40

struct tq_output {
    struct tq_output *next_unfinished;
    FILE *stream;
    FILE *compressor; /* feeds `stream`; or NULL */
    int descriptor;
    int write_errno;          /* of the first write that failed, which stdio would forget */
    char name[PATH_MAX];      /* for messages */
    char target[PATH_MAX];    /* what the commit replaces */
    char temporary[PATH_MAX]; /* empty unless the output is in `unfinished` */
};

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };

/* Changed only while the fatal signals are blocked. */
static struct tq_output *volatile unfinished;

static void remove_unfinished_and_die(int signal_number)
{
    for (const struct tq_output *output = unfinished; output; output = output->next_unfinished)
        unlink(output->temporary);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_fatal_signals(void)
{
    for (size_t i = 0; i < TQ_COUNT_OF(fatal_signals); i++)
        if (signal(fatal_signals[i], remove_unfinished_and_die) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN); /* as under nohup */
    /* A limit on file size then fails the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
}

/* Returns the mask to restore. */
static sigset_t block_fatal_signals(void)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    for (size_t i = 0; i < TQ_COUNT_OF(fatal_signals); i++)
        sigaddset(&fatal, fatal_signals[i]);
    sigprocmask(SIG_BLOCK, &fatal, &before);
    return before;
}

static void forget_temporary(struct tq_output *output)
{
    sigset_t before = block_fatal_signals();
    struct tq_output *volatile *link = &unfinished;
    while (*link != output)
        link = &(*link)->next_unfinished;
    *link = output->next_unfinished;
    output->temporary[0] = '\0';
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Replaces all of `path` from `at` on. False, with errno set, if the result is too long. */
static bool replace_tail(char path[PATH_MAX], size_t at, const char *tail)
{
    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + at, PATH_MAX - at, "%s", tail) < PATH_MAX - at;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    if (!replace_tail(target, 0, path))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(target, next, sizeof next - 1);
        if (length < 0)
            return true;
        next[length] = '\0';
        if (!replace_tail(target, next[0] == '/' ? 0 : folder_length(target), next))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && is_same_inode(&opened, file);
}

static bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* These return a descriptor, or -1 with errno set. */

static int create_temporary(struct tq_output *output, mode_t mode)
{
    char path[PATH_MAX];
    memcpy(path, output->target, sizeof path);
    if (!replace_tail(path, folder_length(path), ".twinq-XXXXXX"))
        return -1;
    catch_fatal_signals();
    sigset_t before = block_fatal_signals();
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0) {
        memcpy(output->temporary, path, sizeof path);
        output->next_unfinished = unfinished;
        unfinished = output;
        /* This fails only on file systems that have no permissions. */
        (void)fchmod(descriptor, mode);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return descriptor;
}

static int open_new(struct tq_output *output)
{
    mode_t mask = umask(0);
    umask(mask);
    return create_temporary(output, DEFFILEMODE & ~mask);
}

static int open_existing(struct tq_output *output, const char *path, const struct stat *old)
{
    /* /dev/stdout may lead to a file that the shell is appending to. */
    if (strcmp(path, output->target) != 0)
        for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++)
            if (is_open_as(standard, old))
                return dup(standard);
    if (!S_ISREG(old->st_mode) || old->st_nlink == 0)
        return open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    return access(path, W_OK) == 0 ? create_temporary(output, old->st_mode & ACCESSPERMS) : -1;
}

static int open_descriptor(struct tq_output *output, const char *path)
{
    if (is_dash(path))
        return dup(STDOUT_FILENO);
    if (!follow_links(path, output->target))
        return -1;
    struct stat old;
    if (stat(path, &old) == 0)
        return open_existing(output, path, &old);
    return errno == ENOENT && *path ? open_new(output) : -1;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    struct tq_output *output = cookie;
    size_t done = 0;
    while (done < size && !output->write_errno) {
        ssize_t written = write(output->descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            output->write_errno = errno;
    }
    if (output->write_errno)
        errno = output->write_errno;
    return (ssize_t)done;
}

static int close_descriptor(void *cookie)
{
    struct tq_output *output = cookie;
    if (close(output->descriptor) != 0 && !output->write_errno)
        output->write_errno = errno;
    return 0;
}

static enum tq_error_kind kind_of(int cause)
{
    bool is_failure = cause == ENOSPC || cause == EDQUOT || cause == EIO || cause == ENOMEM;
    return is_failure ? TQ_ERROR_FAILURE : TQ_ERROR_INPUT;
}

int tq_output_make_folder(const char *path, struct tq_error *err)
{
    if (mkdir(path, ACCESSPERMS) == 0)
        return 0;
    int cause = errno;
    struct stat found;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
        return 0;
    tq_error_fill(err, kind_of(cause), path, 0, "cannot make this folder: %s", strerror(cause));
    return -1;
}

static void explain_open_failure(const struct tq_output *output, int cause, struct tq_error *err)
{
    const char *why = strerror(cause);
    if (cause == ENOENT)
        why = *output->name ? "its folder does not exist" : "the file name is empty";
    tq_error_fill(err, kind_of(cause), output->name, 0, "cannot write: %s", why);
}

struct tq_output *tq_output_open(const char *path, struct tq_error *err)
{
    struct tq_output *output = calloc(1, sizeof *output);
    if (!output) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    snprintf(output->name, sizeof output->name, "%s", is_dash(path) ? "standard output" : path);
    output->descriptor = open_descriptor(output, path);
    if (output->descriptor >= 0)
        output->stream =
            fopencookie(output, "w",
                        (cookie_io_functions_t){ .write = write_bytes, .close = close_descriptor });
    if (output->stream)
        return output;
    explain_open_failure(output, errno, err);
    if (output->descriptor >= 0)
        close(output->descriptor);
    tq_output_destroy(output);
    return NULL;
}

int tq_output_compress(struct tq_output *output, struct tq_error *err)
{
    output->compressor = tq_gzip_stream_open(output->stream);
    return output->compressor ? 0 : tq_out_of_memory(err);
}

FILE *tq_output_stream(struct tq_output *output)
{
    return output->compressor ? output->compressor : output->stream;
}

const char *tq_output_path(struct tq_output *output)
{
    return *output->temporary ? output->temporary : NULL;
}

static void close_streams(struct tq_output *output)
{
    if (output->compressor)
        fclose(output->compressor);
    if (output->stream)
        fclose(output->stream);
    output->compressor = output->stream = NULL;
}

int tq_output_commit(struct tq_output *output, struct tq_error *err)
{
    close_streams(output);
    int cause = output->write_errno;
    if (!cause && *output->temporary) {
        if (rename(output->temporary, output->target) == 0)
            forget_temporary(output);
        else
            cause = errno;
    }
    if (!cause)
        return 0;
    tq_error_fill(err, TQ_ERROR_FAILURE, output->name, 0, "cannot write: %s", strerror(cause));
    return -1;
}

void tq_output_destroy(struct tq_output *output)
{
    if (!output)
        return;
    close_streams(output);
    if (*output->temporary) {
        unlink(output->temporary);
        forget_temporary(output);
    }
    free(output);
}

/* A file that exists; or a folder, and a name that is not in it yet. */
struct place {
    struct stat inode;
    char name[PATH_MAX];
};

static bool locate(const char *path, int dash_descriptor, struct place *place)
{
    place->name[0] = '\0';
    if (is_dash(path))
        return fstat(dash_descriptor, &place->inode) == 0;
    if (stat(path, &place->inode) == 0)
        return true;
    char target[PATH_MAX];
    return follow_links(path, target) &&
           replace_tail(place->name, 0, target + folder_length(target)) &&
           replace_tail(target, folder_length(target), ".") && stat(target, &place->inode) == 0;
}

static bool would_overwrite(const char *output, const char *other, int other_dash_descriptor)
{
    struct place a;
    struct place b;
    return locate(output, STDOUT_FILENO, &a) && locate(other, other_dash_descriptor, &b) &&
           is_same_inode(&a.inode, &b.inode) && strcmp(a.name, b.name) == 0 &&
           !S_ISCHR(a.inode.st_mode) && !S_ISSOCK(a.inode.st_mode);
}

bool tq_same_file(const char *a, const char *b)
{
    return (is_dash(a) && is_dash(b)) || would_overwrite(a, b, STDOUT_FILENO);
}

static bool would_overwrite_any(const char *path, const char *input)
{
    tq_file_list files = { 0 };
    struct tq_error ignored; /* it comes again when the input is read */
    tq_list_files(input, &files, &ignored);
    bool would = would_overwrite(path, input, STDIN_FILENO);
    for (size_t i = 0; !would && i < files.count; i++)
        would = would_overwrite(path, files.items[i], STDIN_FILENO);
    tq_file_list_free(&files);
    return would;
}

int tq_output_spare_inputs(const char *path, const char *const *inputs, size_t input_count,
                           struct tq_error *err)
{
    for (size_t i = 0; i < input_count; i++)
        if (would_overwrite_any(path, inputs[i]))
            return tq_bad_input_at(err, path, 0,
                                   "this file is also an input; give the output another name");
    return 0;
}

int tq_output_write_whole(const char *path, const void *bytes, size_t size, struct tq_error *err)
{
    struct tq_output *output = tq_output_open(path, err);
    if (!output)
        return -1;
    fwrite(bytes, 1, size, tq_output_stream(output));
    int result = tq_output_commit(output, err);
    tq_output_destroy(output);
    return result;
}
