#include "cli/job_source.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/live_client.h"
#include "config/job_include.h"
#include "config/job_read.h"
#include "config/yaml_read.h"
#include "live/job_document.h"
#include "live/job_json.h"
#include "workloads/read.h"
#include "workloads/record_fields.h"
#include "workloads/unpack.h"

#define BLOCK_SIZE 65536

static int read_bytes(struct tq_job_source *source, struct tq_unpacker *unpacker,
                      struct tq_error *err)
{
    for (int count = BLOCK_SIZE; count == BLOCK_SIZE; source->bytes.count += (size_t)count) {
        if (source->bytes.count > TQ_MAX_JOB_FILE_SIZE)
            return tq_bad_input(err, TQ_JOB_FILE_TOO_LARGE);
        if (!TQ_RESERVE(source->bytes, source->bytes.count + BLOCK_SIZE + 1))
            return tq_out_of_memory(err);
        count =
            tq_unpacker_read(unpacker, source->bytes.items + source->bytes.count, BLOCK_SIZE, err);
        if (count < 0)
            return -1;
    }
    source->bytes.items[source->bytes.count] = '\0';
    source->start = tq_byte_order_mark_length(source->bytes.items);
    return source->bytes.count > source->start ? 0 : tq_bad_input(err, "the file is empty");
}

int tq_job_source_read(struct tq_job_source *source, const char *path, struct tq_error *err)
{
    *source = (struct tq_job_source){ .path = path, .origin = tq_trace_source_name(path) };
    struct tq_unpacker *unpacker = tq_unpacker_open(path, NULL, err);
    int status = unpacker ? read_bytes(source, unpacker, err) : -1;
    if (unpacker)
        tq_unpacker_close(unpacker);
    if (status < 0)
        snprintf(err->file, sizeof err->file, "%s", source->origin);
    return status;
}

/* Takes over `warnings`. */
static void print_warnings(const struct tq_job_source *source, json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        tq_print_warning("%s: %s", source->origin, json_string_value(json_array_get(warnings, i)));
    json_decref(warnings);
}

static const struct tq_value *tree_of(const struct tq_job_source *source, struct tq_arena *arena,
                                      struct tq_error *err)
{
    json_t *warnings = json_array();
    const struct tq_value *tree = tq_job_document_read(source->origin, source->bytes.items,
                                                       source->bytes.count, arena, warnings, err);
    print_warnings(source, warnings);
    return tree;
}

/* The keys of a job or a task from the file at `path`, over those of the file that it includes.
 * config/job_include.h has been there first, so there is no cycle. */
static json_t *with_includes(const struct tq_value *map, const char *path, struct tq_error *err)
{
    const char *key = tq_job_keys[TQ_KEY_INCLUDE].name;
    const struct tq_value *name = tq_value_get(map, key), *saved = NULL;
    struct tq_arena arena = { 0 };
    char saved_path[PATH_MAX];
    json_t *keys = NULL;
    if (!name || !*name->text)
        keys = json_object();
    else if (tq_include_path(saved_path, path, name, err) == 0 &&
             (saved = tq_yaml_read_file(&arena, saved_path, err)))
        keys = with_includes(saved, saved_path, err);
    tq_arena_free(&arena);
    if (!keys && name)
        return NULL;
    json_t *own = map->kind == TQ_VALUE_MAP ? tq_job_json_from_tree(map) : json_object();
    json_object_del(own, key);
    bool is_fine = keys && own && tq_job_json_overlay(keys, own);
    json_decref(own);
    if (is_fine)
        return keys;
    json_decref(keys);
    (void)tq_out_of_memory(err);
    return NULL;
}

static int write_out_tasks(json_t *tasks, const struct tq_value *list, const char *path,
                           struct tq_error *err)
{
    for (size_t i = 0; list && i < list->count; i++) {
        if (!tq_value_get(list->entries[i].value, tq_job_keys[TQ_KEY_INCLUDE].name))
            continue;
        if (json_array_set_new(tasks, i, with_includes(list->entries[i].value, path, err)) != 0)
            return -1;
    }
    return 0;
}

static json_t *write_out_job(const struct tq_value *map, const char *path, struct tq_error *err)
{
    json_t *job = with_includes(map, path, err);
    if (job &&
        write_out_tasks(json_object_get(job, "tasks"), tq_value_get(map, "tasks"), path, err) == 0)
        return job;
    json_decref(job);
    return NULL;
}

struct gatherer {
    const char *path;
    json_t *jobs;
};

static int gather_job(void *self, const struct tq_file_job *job, struct tq_error *err)
{
    struct gatherer *gatherer = self;
    json_t *keys = write_out_job(job->source, gatherer->path, err);
    if (!keys)
        return -1;
    return json_array_append_new(gatherer->jobs,
                                 json_pack("{s:o, s:I, s:s}", "job", keys, "line",
                                           (json_int_t)job->source->line, "after", job->after)) == 0
               ? 0
               : tq_out_of_memory(err);
}

json_t *tq_job_source_jobs(const struct tq_job_source *source, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    struct gatherer gatherer = { source->path, json_array() };
    const struct tq_job_reading reading = { .path = source->path,
                                            .needed = TQ_KEY_COMMAND,
                                            .visit = gather_job,
                                            .self = &gatherer,
                                            .own_keys = tq_record_field_name };
    struct tq_job_file_facts facts;
    const struct tq_value *root = tree_of(source, &arena, err);
    int status = root ? tq_job_file_read(root, &reading, &facts, err) : -1;
    if (status == 0 && json_array_size(gatherer.jobs) == 0)
        status = tq_bad_input_at(err, source->origin, 0, "the file has no job");
    tq_arena_free(&arena);
    if (status == 0)
        return gatherer.jobs;
    json_decref(gatherer.jobs);
    return NULL;
}

/* Their `after` may name tasks that only the server knows, so each is checked by itself. */
static int check_tasks(const struct tq_value *job, const char *path, struct tq_arena *arena,
                       struct tq_error *err)
{
    const struct tq_value *list = tq_value_get(job, "tasks");
    struct tq_job_tree_reader reader = { .err = err };
    struct tq_saved_tasks saved = { .reader = &reader };
    int status = list->kind == TQ_VALUE_LIST && list->count > 0
                     ? 0
                     : tq_bad_value(err, list, "tasks must be a list of one or more");
    for (size_t i = 0; status == 0 && i <= list->count; i++) {
        struct tq_job_values values;
        if (tq_job_tree_read(&reader, i ? list->entries[i - 1].value : job,
                             i ? TQ_IN_TASK : TQ_IN_ONLY_JOB, arena, &values) < 0 ||
            tq_saved_tasks_include(&saved, path, &values) < 0)
            status = -1;
    }
    tq_saved_tasks_free(&saved);
    free(reader.buffer.items);
    return status;
}

static const struct tq_value *as_job(const struct tq_value *root, struct tq_arena *arena,
                                     struct tq_error *err)
{
    if (root->kind == TQ_VALUE_MAP && tq_value_get(root, "tasks"))
        return root;
    const struct tq_value model = { .kind = TQ_VALUE_LIST, .file = root->file, .line = root->line };
    if (root->kind != TQ_VALUE_LIST)
        root = tq_value_create(arena, &model, &(struct tq_entry){ NULL, root }, 1);
    if (!(root = tq_value_nest(arena, "tasks", strlen("tasks"), root)))
        (void)tq_out_of_memory(err);
    return root;
}

json_t *tq_read_added_tasks(const char *path, struct tq_error *err)
{
    struct tq_job_source source;
    struct tq_arena arena = { 0 };
    const struct tq_value *root =
        tq_job_source_read(&source, path, err) < 0 ? NULL : tree_of(&source, &arena, err);
    root = root ? as_job(root, &arena, err) : NULL;
    json_t *job =
        root && check_tasks(root, path, &arena, err) == 0 ? write_out_job(root, path, err) : NULL;
    json_t *warnings = json_array(), *tasks = job ? tq_job_take_tasks(job, warnings) : NULL;
    print_warnings(&source, warnings);
    if (job && !tasks)
        (void)tq_out_of_memory(err);
    json_decref(job);
    tq_arena_free(&arena);
    free(source.bytes.items);
    return tasks;
}
