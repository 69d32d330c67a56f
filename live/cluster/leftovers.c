/* Folders on the nodes that no relay removes: a job's shared scratch folder, and those of an
 * attempt that was killed. Each has a note, which is a symbolic link that says "NODE UID PATH". It
 * lies in job-JOB for as long as the job may need the folder, and then in `due` until the folder
 * has gone.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/text_stream.h"
#include "live/batch/batch.h"
#include "live/batch/errands.h"
#include "live/cluster/errands.h"
#include "live/cluster/steps.h"
#include "live/system.h"

#define DUE "due"
#define JOB_PREFIX "job-"
#define NAME_SIZE 32
#define NOTE_SIZE (PATH_MAX + TQ_NODE_NAME_SIZE + NAME_SIZE)
#define SWEEP_LIMIT_MS TQ_HOUR_MS
/* For a node that is down, or whose sweep has failed. */
#define TRY_AGAIN_MS (10 * TQ_SECOND_MS)
#define LONGEST_PAUSE_MS TQ_HOUR_MS

static const char *path_of(char path[PATH_MAX], const struct tq_cluster *cluster,
                           const char *folder, const char *name)
{
    snprintf(path, PATH_MAX, "%s/" TQ_BATCH_FOLDER "/%.31s/%.255s", cluster->setting.state_folder,
             folder, name);
    return path;
}

static const char *job_folder(char name[NAME_SIZE], uint64_t job)
{
    snprintf(name, NAME_SIZE, JOB_PREFIX "%" PRIu64, job);
    return name;
}

static const char *name_of_note(char name[NAME_SIZE], const char *note)
{
    snprintf(name, NAME_SIZE, "%016" PRIx64, tq_hash_text(0, note));
    return name;
}

static bool make_folder(const struct tq_cluster *cluster, const char *folder)
{
    char path[PATH_MAX];
    return mkdir(path_of(path, cluster, folder, ""), 0700) == 0 || errno == EEXIST;
}

/* For each of the attempt's nodes. */
static bool write_notes(const struct tq_cluster_attempt *attempt, const char *folder,
                        const char *leftover)
{
    char note[NOTE_SIZE], name[NAME_SIZE], path[PATH_MAX];
    const char *node;
    json_t *host;
    if (!make_folder(attempt->cluster, folder))
        return false;
    json_object_foreach(json_object_get(attempt->note, "hosts"), node, host)
    {
        snprintf(note, sizeof note, "%s %" PRId64 " %s", node,
                 tq_json_get_number(attempt->note, "uid", 0), leftover);
        path_of(path, attempt->cluster, folder, name_of_note(name, note));
        if (symlink(note, path) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}

bool tq_cluster_note_folders(struct tq_cluster_attempt *attempt, const struct tq_launch *launch)
{
    const struct tq_server_settings *settings = tq_cluster_settings(attempt->cluster);
    char own[PATH_MAX], shared[PATH_MAX], name[NAME_SIZE];
    if (!tq_batch_folders(launch, settings, own, shared))
        return false;
    tq_json_put_text(attempt->note, "folder", own);
    tq_json_put_text(attempt->note, "first_node", launch->node_names[0]);
    json_object_set_new(attempt->note, "wants_prologue", json_boolean(settings->prologue));
    return !launch->shares_scratch || write_notes(attempt, job_folder(name, launch->job), shared);
}

static void sweep_soon(struct tq_cluster *cluster)
{
    cluster->errands.next_sweep_ms = 0;
    tq_cluster_wake_at(cluster, 0);
}

void tq_cluster_give_up_folders(struct tq_cluster_attempt *attempt)
{
    const char *folder = tq_json_get_text(attempt->note, "folder", NULL);
    bool may_have_any = attempt->may_be_released || attempt->ending.use.ran_ms ||
                        tq_cluster_flag(attempt, "wants_prologue");
    if (!folder || !may_have_any || attempt->is_cleared_by_nodes)
        return;
    if (!write_notes(attempt, DUE, folder))
        tq_cluster_tell(attempt, "its folder %s may be left on its nodes: %s", folder,
                        strerror(errno));
    sweep_soon(attempt->cluster);
}

void tq_cluster_close_job(void *self, uint64_t job)
{
    char name[NAME_SIZE], path[PATH_MAX];
    DIR *notes = opendir(path_of(path, self, job_folder(name, job), ""));
    if (!notes)
        return;
    make_folder(self, DUE);
    for (const struct dirent *entry; (entry = readdir(notes));)
        if (*entry->d_name != '.')
            renameat(dirfd(notes), entry->d_name, AT_FDCWD,
                     path_of(path, self, DUE, entry->d_name));
    closedir(notes);
    rmdir(path_of(path, self, name, ""));
    sweep_soon(self);
}

void tq_cluster_visit_open_jobs(void *self, void (*visit)(void *asker, uint64_t job), void *asker)
{
    char path[PATH_MAX];
    tq_visit_numbered_names(path_of(path, self, "", ""), JOB_PREFIX, visit, asker);
}

/* A new map from nodes to lists of their "UID PATH". */
static json_t *read_due(const struct tq_cluster *cluster)
{
    char path[PATH_MAX], note[NOTE_SIZE];
    json_t *due = json_object();
    DIR *notes = opendir(path_of(path, cluster, DUE, ""));
    for (const struct dirent *entry; notes && (entry = readdir(notes));) {
        ssize_t length = readlinkat(dirfd(notes), entry->d_name, note, sizeof note - 1);
        note[length < 0 ? 0 : length] = 0;
        char *rest = note;
        const char *node = strsep(&rest, " ");
        if (rest && !json_object_get(due, node))
            json_object_set_new(due, node, json_array());
        if (rest)
            json_array_append_new(json_object_get(due, node), json_string_nocheck(rest));
    }
    if (notes)
        closedir(notes);
    return due;
}

/* Returns how many. */
static size_t drop_notes(struct tq_cluster *cluster, const char *node, const char *output,
                         bool are_cleared)
{
    char note[NOTE_SIZE], name[NAME_SIZE], path[PATH_MAX];
    const char *mark = are_cleared ? TQ_ERRAND_CLEARED : TQ_ERRAND_NOT_CLEARED;
    size_t count = 0, length = (size_t)snprintf(note, sizeof note, "%.255s ", node);
    for (; tq_errand_take_line(&output, mark, note + length, sizeof note - length); count++) {
        unlink(path_of(path, cluster, DUE, name_of_note(name, note)));
        if (!are_cleared)
            tq_cluster_notice(cluster, "cannot remove the scratch folder%.600s on %s",
                              strchrnul(note + length, ' '), node);
    }
    return count;
}

static void put_off(struct tq_cluster *cluster, const char *node, json_t *sweep, const char *cause)
{
    int64_t pause_ms = tq_json_get_number(sweep, "pause_ms", 0);
    if (!pause_ms)
        tq_cluster_notice(cluster, "scratch folders on %s cannot be removed for now: %s", node,
                          cause);
    pause_ms = tq_min(tq_max(2 * pause_ms, TRY_AGAIN_MS), LONGEST_PAUSE_MS);
    tq_json_put_number(sweep, "pause_ms", pause_ms);
    tq_json_put_number(sweep, "next_ms", tq_steady_ms() + pause_ms);
}

/* A sweep's id is the hash of its node's name. */
static const char *swept_node(const struct tq_cluster *cluster, uint64_t id)
{
    const char *node;
    json_t *sweep;
    json_object_foreach(cluster->errands.sweeps, node, sweep)
    {
        if (tq_hash_text(0, node) == id)
            return node;
    }
    return "";
}

static void on_swept(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    const char *node = swept_node(cluster, result->id);
    json_t *sweep = json_object_get(cluster->errands.sweeps, node);
    char cause[400];
    size_t count = drop_notes(cluster, node, result->output, true) +
                   drop_notes(cluster, node, result->output, false);
    tq_errand_word_failure(result, cause, sizeof cause);
    if (count)
        json_object_del(cluster->errands.sweeps, node);
    else
        put_off(cluster, node, sweep, cause);
    cluster->errands.next_sweep_ms = 0;
}

static void sweep_node(struct tq_cluster *cluster, const char *node, const json_t *leftovers)
{
    struct tq_program_call call = { .words = (const char *[]){ "clear", NULL },
                                    .limit_ms = SWEEP_LIMIT_MS,
                                    .ended = on_swept,
                                    .id = tq_hash_text(0, node) };
    struct tq_error err = { .cause = "out of memory" };
    char *input = NULL;
    json_t *sweep = json_object_get(cluster->errands.sweeps, node);
    if (!sweep && json_object_set_new(cluster->errands.sweeps, node, sweep = json_object()) != 0)
        return;
    FILE *lines = tq_text_stream_open(&input, &call.input_size);
    for (size_t i = 0; lines && i < json_array_size(leftovers); i++)
        fprintf(lines, "%s\n", json_string_value(json_array_get(leftovers, i)));
    call.input = lines && fclose(lines) == 0 ? input : NULL;
    if (call.input &&
        tq_cluster_send_errand(cluster, &cluster->errands.sweep_runner, node, call, &err))
        tq_json_put_number(sweep, "next_ms", TQ_NEVER_MS);
    else
        put_off(cluster, node, sweep, err.cause);
    free(input);
}

void tq_cluster_sweep(struct tq_cluster *cluster)
{
    struct tq_cluster_errands *errands = &cluster->errands;
    int64_t now_ms = tq_steady_ms();
    if (now_ms < errands->next_sweep_ms)
        return;
    json_t *due = read_due(cluster), *leftovers;
    const char *name;
    errands->next_sweep_ms = json_object_size(due) ? now_ms + TRY_AGAIN_MS : TQ_NEVER_MS;
    json_object_foreach(due, name, leftovers)
    {
        const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
        if (node && node->health != TQ_DOWN && node->power == TQ_POWER_ON &&
            now_ms >= tq_json_get_number(json_object_get(errands->sweeps, name), "next_ms", 0))
            sweep_node(cluster, name, leftovers);
    }
    json_decref(due);
}
