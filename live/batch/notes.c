#include "live/batch/notes.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "live/batch/folder.h"
#include "live/system.h"
#include "live/vnode/meeting.h"

bool tq_notes_open(struct tq_notes *notes)
{
    notes->watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    return notes->watch >= 0 && tq_make_own_folder(notes->folder) &&
           inotify_add_watch(notes->watch, notes->folder, IN_MOVED_TO | IN_CREATE) >= 0;
}

/* It is known from then on. */
static bool is_new(struct tq_notes *notes, const char *name)
{
    size_t count = notes->known.texts.count;
    return *name != '.' && !strchr(name, '/') && tq_names_add(&notes->known, name) == count;
}

static void send_note(int folder, const char *name, struct tq_intercom *channel)
{
    char body[NAME_MAX + 1 + TQ_MOST_NOTE_SIZE], *bytes = stpcpy(body, name) + 1;
    int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t size = read(fd, bytes, TQ_MOST_NOTE_SIZE);
    close(fd);
    if (size >= 0)
        tq_intercom_send(channel, TQ_MESSAGE_NOTE, body, (size_t)(bytes + size - body));
}

void tq_notes_send_new(struct tq_notes *notes, struct tq_intercom *channel)
{
    char events[4096];
    bool has_news = false;
    while (notes->watch >= 0 && read(notes->watch, events, sizeof events) > 0)
        has_news = true;
    DIR *folder = has_news ? opendir(notes->folder) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_new(notes, entry->d_name))
            send_note(dirfd(folder), entry->d_name, channel);
    closedir(folder);
}

/* Nodes may share the folder, so each has a draft of its own. */
void tq_notes_take(struct tq_notes *notes, const struct tq_message *message)
{
    const char *name = message->body;
    size_t skipped = strlen(name) + 1;
    if (!notes->folder || skipped > message->size || !is_new(notes, name))
        return;
    char draft[PATH_MAX], path[PATH_MAX];
    snprintf(draft, sizeof draft, "%s/.copy.XXXXXX", notes->folder);
    snprintf(path, sizeof path, "%s/%s", notes->folder, name);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return;
    bool is_written = tq_write_fully(fd, name + skipped, message->size - skipped);
    if (close(fd) == 0 && is_written)
        rename(draft, path);
}
