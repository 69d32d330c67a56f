#include "live/vnode/vnode.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/arena.h"
#include "live/system.h"
#include "live/vnode/meeting.h"
#include "live/wire.h"

#define MOST_COMPLAINT_SIZE 700

void tq_vnode_give_up(const char *format, ...)
{
    char text[MOST_COMPLAINT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    /* The complaint may end the attempt at once, so it comes last. */
    dprintf(STDERR_FILENO, "twinq: %s\n", text);
    tq_write_fully(TQ_VNODE_COMPLAINTS_FD, text, strlen(text) + 1);
    _exit(EXIT_FAILURE);
}

void tq_vnode_insist(bool is_done, const char *deed, const char *object)
{
    if (!is_done)
        tq_vnode_give_up("cannot %s %.500s: %s", deed, object, strerror(errno));
}

char *tq_vnode_text(const char *format, ...)
{
    static struct tq_arena arena;
    va_list arguments;
    va_start(arguments, format);
    char *text = tq_arena_vformat(&arena, format, arguments);
    va_end(arguments);
    if (!text)
        tq_vnode_give_up("out of memory");
    return text;
}

const char *tq_vnode_from_home(const char *path)
{
    const char *home = getenv("HOME");
    return home && strncmp(path, "~/", 2) == 0 ? tq_vnode_text("%s%s", home, path + 1) : path;
}

void tq_vnode_words_add(tq_words *words, ...)
{
    va_list arguments;
    va_start(arguments, words);
    for (const char *word = ""; word;)
        if (!TQ_PUSH(*words, word = va_arg(arguments, const char *)))
            tq_vnode_give_up("out of memory");
    va_end(arguments);
    words->count--;
}

const char *tq_vnode_make_folder(const char *path)
{
    if (access(path, F_OK) == 0)
        return path;
    if (errno == ENOENT)
        tq_vnode_make_folder(dirname(tq_vnode_text("%s", path)));
    tq_vnode_insist(mkdir(path, 0777) == 0 || errno == EEXIST, "make the folder", path);
    return path;
}

const char *tq_vnode_write(const char *path, const char *text, mode_t mode)
{
    /* It is not emptied first, since the job may be reading it. */
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
    tq_vnode_insist(fd >= 0 && tq_write_fully(fd, text, strlen(text)) &&
                        ftruncate(fd, (off_t)strlen(text)) == 0 && close(fd) == 0,
                    "write", path);
    return path;
}

char *tq_vnode_read(const char *path)
{
    char *bytes = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "re");
    char *text = tq_vnode_text("%s", file && getdelim(&bytes, &room, 0, file) > 0 ? bytes : "");
    if (file)
        fclose(file);
    free(bytes);
    return text;
}

/* The job is not to see it. */
static const char *take_variable(const char *name)
{
    const char *value = getenv(name);
    unsetenv(name);
    return value;
}

static void find_image(struct tq_vnode *vnode, const char *name)
{
    const char *store = tq_json_get_text(vnode->plan, "store", NULL);
    struct stat status;
    if (!store)
        tq_vnode_give_up("there is no image %s: the site has no store of images for this node "
                         "(`images` under server)",
                         name);
    const char *path = tq_vnode_text("%s/%s", store, name);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        path = tq_vnode_text("%s.sif", path);
    char real[PATH_MAX];
    if (!realpath(path, real) && errno == ENOENT)
        tq_vnode_give_up("there is no image %s in %s", name, store);
    tq_vnode_insist(stat(path, &status) == 0 &&
                        access(path, S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK) == 0,
                    "read the image", path);
    vnode->image = tq_vnode_text("%s", real);
    vnode->is_image_file = !S_ISDIR(status.st_mode);
}

/* Where they may be on several machines, the home is what those are likely to share. The scratch
 * folder's name is the job's alone, and the same on all of them. */
static const char *meeting_of_party(const struct tq_vnode *vnode, const char *party)
{
    const char *home = tq_json_get_text(vnode->plan, "home", "");
    return tq_vnode_text("%s/.%s-%s",
                         vnode->address && access(home, W_OK) == 0 ? home : vnode->scratch,
                         strrchr(vnode->scratch, '/') + 1, party);
}

void tq_vnode_open(struct tq_vnode *vnode, const char *command)
{
    const char *written = take_variable(TQ_PLAN_VARIABLE), *scratch = getenv("TMPDIR");
    const char *folder = take_variable(TQ_MEETING_VARIABLE);
    const json_t *plan = written ? json_loads(written, 0, NULL) : NULL;
    char directory[PATH_MAX];
    if (!plan || !folder || !scratch)
        tq_vnode_give_up("twinq-vnode was given no plan");
    tq_vnode_insist(getcwd(directory, sizeof directory), "find", "the working folder");
    *vnode = (struct tq_vnode){
        .plan = plan,
        .command = command,
        .number = (uint32_t)tq_json_get_number(plan, "vnode", 0),
        .count = (uint32_t)tq_json_get_number(plan, "vnodes", 1),
        .is_host = tq_json_get_flag(plan, "hosts"),
        .is_loose = tq_json_get_flag(plan, "loose"),
        .address = take_variable(TQ_ADDRESS_VARIABLE),
        .directory = tq_vnode_text("%s", directory),
        .scratch = scratch,
        .attempt = dirname(tq_vnode_text("%s", folder)),
    };
    const char *party = take_variable(TQ_PARTY_VARIABLE);
    vnode->meeting = party ? meeting_of_party(vnode, party) : folder;
    vnode->own = tq_vnode_make_folder(tq_vnode_text("%s/.%" PRIu32, folder, vnode->number));
    const char *image = tq_json_get_text(plan, "image", NULL);
    if (image)
        find_image(vnode, image);
}
