#include "analysis/gnuplot.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/texts.h"

/* Its three standard streams are files in memory, which unlike pipes never fill up or break. */
#define STREAM_COUNT 3

/* Ours, less what would change the picture. Returns NULL without memory. */
static char **plain_environment(void)
{
    static char locale[] = "LC_ALL=C";
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (!variables)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!tq_starts_with(environ[i], "LC_ALL=") && !tq_starts_with(environ[i], "LANGUAGE=") &&
            !tq_starts_with(environ[i], "GNUTERM="))
            variables[kept++] = environ[i];
    variables[kept] = locale;
    return variables;
}

/* Returns 0 or an errno. */
static int start(const int streams[STREAM_COUNT], pid_t *child)
{
    static char program[] = "gnuplot", no_start_up_files[] = "-d";
    char *const arguments[] = { program, no_start_up_files, NULL };
    posix_spawn_file_actions_t actions;
    char **variables = plain_environment();
    int cause = variables ? posix_spawn_file_actions_init(&actions) : ENOMEM;
    if (!cause) {
        for (int i = 0; i < STREAM_COUNT && !cause; i++)
            cause = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
        if (!cause)
            cause = posix_spawnp(child, program, &actions, NULL, arguments, variables);
        posix_spawn_file_actions_destroy(&actions);
    }
    free(variables);
    return cause;
}

static int explain_failure(int complaints, struct tq_error *err)
{
    char said[256] = "";
    off_t size = lseek(complaints, 0, SEEK_END), most = sizeof said - 1;
    ssize_t length = pread(complaints, said, sizeof said - 1, size > most ? size - most : 0);
    while (length > 0 && (said[length - 1] == '\n' || said[length - 1] == ' '))
        said[--length] = '\0';
    const char *last_line = strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
    return tq_failure(err, "gnuplot could not draw a chart: %s",
                      *last_line ? last_line + strspn(last_line, " ") : "it gave no reason");
}

static int take_picture(const int streams[STREAM_COUNT], struct tq_picture *picture,
                        struct tq_error *err)
{
    off_t size = lseek(streams[STDOUT_FILENO], 0, SEEK_END);
    if (size <= 0)
        return explain_failure(streams[STDERR_FILENO], err);
    char *bytes = calloc((size_t)size + 1, 1);
    if (!bytes || pread(streams[STDOUT_FILENO], bytes, (size_t)size, 0) != size) {
        free(bytes);
        return tq_out_of_memory(err);
    }
    *picture = (struct tq_picture){ bytes, (size_t)size };
    return 0;
}

static int run(const int streams[STREAM_COUNT], struct tq_picture *picture, struct tq_error *err)
{
    pid_t child;
    int cause = start(streams, &child), status = 0;
    /* EACCES: a folder of PATH is closed to us, and the others do not have it. */
    if (cause == ENOENT || cause == EACCES || cause == ENOTDIR)
        return TQ_NO_GNUPLOT;
    if (cause)
        return tq_failure(err, "cannot start gnuplot: %s", strerror(cause));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0 ? take_picture(streams, picture, err)
                       : explain_failure(streams[STDERR_FILENO], err);
}

int tq_gnuplot_run(const char *script, size_t size, struct tq_picture *picture,
                   struct tq_error *err)
{
    int streams[STREAM_COUNT];
    bool is_ready = true;
    for (int i = 0; i < STREAM_COUNT; i++) {
        streams[i] = memfd_create("gnuplot", MFD_CLOEXEC);
        is_ready = is_ready && streams[i] >= 0;
    }
    is_ready = is_ready && pwrite(streams[STDIN_FILENO], script, size, 0) == (ssize_t)size;
    int result = is_ready ? run(streams, picture, err)
                          : tq_failure(err, "cannot start gnuplot: %s", strerror(errno));
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return result;
}

/* Returns what follows the tag. */
static const char *write_tag(FILE *out, const char *tag, size_t number)
{
    static const char *const before_id[] = { " id=\"", " id='", "href=\"#", "href='#", "url(#" };
    const char *end = tag + strcspn(tag, ">");
    for (const char *at = tag; at < end;) {
        size_t length = 0;
        for (size_t i = 0; i < TQ_COUNT_OF(before_id); i++)
            if (*at == before_id[i][0] && tq_starts_with(at, before_id[i]))
                length = strlen(before_id[i]);
        if (length)
            fprintf(out, "%.*sf%zu-", (int)length, at, number);
        else
            fputc(*at, out);
        at += length ? length : 1;
    }
    return end;
}

/* Only tags are rewritten: text has no '<' of its own, so a name cannot pass for an id. */
void tq_gnuplot_inline_svg(FILE *out, const char *svg, size_t number)
{
    for (const char *at = strstr(svg, "<svg"); at && *at;) {
        if (tq_starts_with(at, "<title>") || tq_starts_with(at, "<desc>")) {
            at = strstr(at, "</");
            at = at ? strchr(at, '>') : NULL;
            at = at ? at + 1 : NULL;
        } else if (*at == '<') {
            at = write_tag(out, at, number);
        } else {
            fputc(*at++, out);
        }
    }
}
