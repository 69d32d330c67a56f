/* Where scratch folders go, and those that a job's attempts share. Each of those has a note, so
 * that it is found again after a restart or a change of the settings. The note is a symbolic link,
 * which appears whole or not at all, and says "UID PATH". */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/local/local.h"
#include "live/system.h"

#define NOTE_PREFIX "scratch-"
#define NOTE_NAME_SIZE (sizeof NOTE_PREFIX + TQ_NUMBER_TEXT_SIZE)

struct tq_scratch_removal {
    struct tq_local *local;
    struct tq_process_watch *watch;
    uint64_t job;
    char path[];
};

const char *tq_local_scratch_root(const struct tq_local *local)
{
    const char *named = local->deployment->config->server.scratch;
    return named ? named : local->default_scratch;
}

bool tq_local_scratch_path(const struct tq_local *local, uint64_t job, uint64_t id,
                           char path[PATH_MAX])
{
    return tq_scratch_path(path, tq_local_scratch_root(local), local->secret, job, id);
}

static const char *note_name(char name[NOTE_NAME_SIZE], uint64_t job)
{
    snprintf(name, NOTE_NAME_SIZE, NOTE_PREFIX "%" PRIu64, job);
    return name;
}

/* Leaves the owner's number in `note`, and returns the path, which lies there too; or NULL. */
static const char *read_note(const struct tq_local *local, uint64_t job, char note[PATH_MAX])
{
    char name[NOTE_NAME_SIZE];
    ssize_t length = readlinkat(local->folder, note_name(name, job), note, PATH_MAX - 1);
    if (length < 0)
        return NULL;
    note[length] = 0;
    strsep(&note, " ");
    return note;
}

bool tq_local_shared_scratch(struct tq_local_attempt *attempt, uid_t owner, char path[PATH_MAX])
{
    char note[PATH_MAX];
    const char *noted = read_note(attempt->local, attempt->job, note);
    if (noted)
        return snprintf(path, PATH_MAX, "%s", noted) < PATH_MAX;
    return tq_local_scratch_path(attempt->local, attempt->job, 0, path) &&
           snprintf(note, sizeof note, "%u %s", owner, path) < PATH_MAX &&
           (attempt->scratch_note = strdup(note));
}

bool tq_local_write_scratch_note(const struct tq_local_attempt *attempt)
{
    char name[NOTE_NAME_SIZE];
    note_name(name, attempt->job);
    return symlinkat(attempt->scratch_note, attempt->local->folder, name) == 0 || errno == EEXIST;
}

static void note_removal(struct tq_local *local, uint64_t job, const char *path, int status)
{
    if (status != 0)
        tq_local_notice(local, "job %" PRIu64 ": cannot remove the scratch folder %s", job, path);
}

static void on_removed(void *self, int status)
{
    struct tq_scratch_removal *removal = self;
    struct tq_local *local = removal->local;
    size_t i = 0;
    while (local->removals.items[i] != removal)
        i++;
    local->removals.items[i] = local->removals.items[--local->removals.count];
    note_removal(local, removal->job, removal->path, status);
    free(removal);
}

static bool watch_removal(struct tq_local *local, uint64_t job, const char *path, pid_t child)
{
    struct tq_scratch_removal *removal = malloc(sizeof *removal + strlen(path) + 1);
    if (!removal || !TQ_RESERVE(local->removals, local->removals.count + 1) ||
        !(removal->watch =
              tq_process_watch_create(local->setting.loop, child, on_removed, removal))) {
        free(removal);
        return false;
    }
    removal->local = local;
    removal->job = job;
    memcpy(removal->path, path, strlen(path) + 1);
    local->removals.items[local->removals.count++] = removal;
    return true;
}

/* If the removal cannot be made now, its note stays for the next server. */
void tq_local_close_job(struct tq_local *local, uint64_t job)
{
    char owner[PATH_MAX], name[NOTE_NAME_SIZE], note[PATH_MAX + NOTE_NAME_SIZE];
    const char *path = read_note(local, job, owner);
    if (!path)
        return;
    snprintf(note, sizeof note, "%s/%s", local->folder_path, note_name(name, job));
    const char *words[] = { local->launcher_path, "remove", owner, path, note, NULL };
    pid_t child = tq_spawn_launcher(words, -1);
    if (child > 0 && watch_removal(local, job, path, child))
        return;
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
    note_removal(local, job, path, -1);
}

void tq_local_visit_open_jobs(void *self, void (*visit)(void *asker, uint64_t job), void *asker)
{
    const struct tq_local *local = self;
    tq_visit_numbered_names(local->folder_path, NOTE_PREFIX, visit, asker);
}

void tq_local_leave_removals(struct tq_local *local)
{
    for (size_t i = 0; i < local->removals.count; i++) {
        tq_process_watch_destroy(local->removals.items[i]->watch);
        free(local->removals.items[i]);
    }
    free(local->removals.items);
}
