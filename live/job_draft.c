#include "live/job_draft.h"

#include <stdlib.h>
#include <string.h>

#include "config/job_mounts.h"
#include "config/job_read.h"
#include "config/job_running.h"
#include "config/job_tree.h"
#include "config/keys.h"
#include "config/text_stream.h"
#include "config/yaml_write.h"
#include "live/job_document.h"
#include "live/job_json.h"
#include "live/when.h"
#include "live/wire.h"
#include "workloads/record_fields.h"

#define ORIGIN "the file"
#define MOST_WARNINGS 20

struct checker {
    struct tq_job_tree_reader reader;
    struct tq_arena arena;
    json_t *warnings; /* may be NULL */
    bool has_warned;
};

static void put_line_first(struct tq_error *err)
{
    struct tq_error plain = *err;
    if (plain.line)
        tq_error_fill(err, plain.kind, NULL, plain.line, "line %lu: %s", plain.line, plain.cause);
    *err->file = '\0';
}

static void warn_of_error(struct checker *checker)
{
    json_t *holder = json_object();
    put_line_first(checker->reader.err);
    tq_json_put_text(holder, "text", checker->reader.err->cause);
    if (json_array_size(checker->warnings) < MOST_WARNINGS)
        json_array_append(checker->warnings, json_object_get(holder, "text"));
    json_decref(holder);
    checker->has_warned = true;
}

static int read_entry(struct checker *checker, struct tq_entry entry, enum tq_job_place place)
{
    struct tq_value map = { .kind = TQ_VALUE_MAP, .entries = &entry, .count = 1 };
    struct tq_job_values values;
    return tq_job_tree_read(&checker->reader, &map, place, &checker->arena, &values);
}

static bool has_shape_of_mount(const struct tq_value *mount)
{
    size_t key;
    for (size_t i = 0; mount->kind == TQ_VALUE_MAP && i < mount->count; i++)
        if (!mount->entries[i].value->text ||
            !tq_find_word(tq_mount_key_name, mount->entries[i].key->text, &key))
            return false;
    return mount->kind == TQ_VALUE_MAP;
}

/* Whether a form could have given the value, so that a fault can lie only in what was typed. */
static bool could_be_typed(const struct tq_entry *entry)
{
    const struct tq_value *value = entry->value;
    if (strcmp(entry->key->text, tq_running_key_name(TQ_RUNNING_MOUNTS)) != 0)
        return value->text;
    for (size_t i = 0; value->kind == TQ_VALUE_LIST && i < value->count; i++)
        if (!has_shape_of_mount(value->entries[i].value))
            return false;
    return value->kind == TQ_VALUE_LIST;
}

static int check_entry(struct checker *checker, const struct tq_entry *entry,
                       enum tq_job_place place)
{
    struct tq_error *err = checker->reader.err;
    struct tq_value unset = { TQ_VALUE_UNSET, entry->value->file, entry->value->line, .text = "" };
    if (tq_job_key_named(entry->key->text) == TQ_KEY_INCLUDE)
        return tq_bad_value(err, entry->key,
                            "include names another file, which cannot be read from here; load "
                            "that file as a task, or put its keys in this one");
    if (read_entry(checker, *entry, place) == 0)
        return 0;
    if (err->kind != TQ_ERROR_INPUT || !could_be_typed(entry) ||
        read_entry(checker, (struct tq_entry){ entry->key, &unset }, place) != 0)
        return -1;
    warn_of_error(checker);
    return 0;
}

static int check_keys(struct checker *checker, const struct tq_value *map, enum tq_job_place place)
{
    struct tq_error *err = checker->reader.err;
    const char *noun = place == TQ_IN_TASK ? "a task" : "a job";
    if (map->kind != TQ_VALUE_MAP)
        return tq_check_map(map, noun, err) != 0
                   ? -1
                   : tq_bad_value(err, map, "%s must hold \"key: value\" pairs", noun);
    for (size_t i = 0; i < map->count; i++)
        if (check_entry(checker, &map->entries[i], place) != 0)
            return -1;
    const struct tq_value *tasks = tq_value_get(map, "tasks");
    if (tasks && tasks->kind != TQ_VALUE_LIST)
        return tq_bad_value(err, tasks, "tasks must be a list; begin each item with \"- \"");
    for (size_t i = 0; tasks && i < tasks->count; i++)
        if (check_keys(checker, tasks->entries[i].value, TQ_IN_TASK) != 0)
            return -1;
    return 0;
}

static int accept_job(void *self, const struct tq_file_job *job, struct tq_error *err)
{
    (void)self, (void)job, (void)err;
    return 0;
}

/* Of what lies between keys, such as a cycle. */
static void warn_of_whole(struct checker *checker, const struct tq_value *job)
{
    const struct tq_job_reading reading = { .needed = TQ_KEY_COUNT,
                                            .visit = accept_job,
                                            .own_keys = tq_record_field_name };
    struct tq_job_file_facts facts;
    if (tq_job_file_read(job, &reading, &facts, checker->reader.err) != 0)
        warn_of_error(checker);
}

static int check(const struct tq_value *map, bool is_task, json_t *warnings, struct tq_error *err)
{
    struct checker checker = { .reader = { .err = err, .passed_over = tq_record_field_name },
                               .warnings = warnings };
    int status = check_keys(&checker, map, is_task ? TQ_IN_TASK : TQ_IN_ONLY_JOB);
    if (status == 0 && warnings && !is_task && !checker.has_warned)
        warn_of_whole(&checker, map);
    free(checker.reader.buffer.items);
    tq_arena_free(&checker.arena);
    return status;
}

/* NULL with `err` filled, unless the list has one. */
static const struct tq_value *only_item(const struct tq_value *list, const char *noun,
                                        struct tq_error *err)
{
    if (tq_check_list(list, TQ_JOBS_KEY, err) != 0)
        return NULL;
    if (list->count == 1)
        return list->entries->value;
    if (list->count == 0)
        (void)tq_bad_input(err, "the file has no %s", noun);
    else
        (void)tq_bad_input(err, "the file has %zu %ss, and only one can be loaded here",
                           list->count, noun);
    return NULL;
}

static const struct tq_value *only_one(const struct tq_value *root, bool is_task,
                                       struct tq_error *err)
{
    if (root->text && *root->text) {
        (void)tq_bad_input(err, "this is no job file, which has lines such as \"command: make\"");
        return NULL;
    }
    if (root->kind != TQ_VALUE_MAP)
        return only_item(root, is_task ? "task" : "job", err);
    const struct tq_value *jobs = tq_value_get(root, TQ_JOBS_KEY);
    return jobs ? only_item(jobs, "job", err) : root;
}

static json_t *job_of(const struct tq_value *map)
{
    json_t *job = tq_job_json_from_tree(map), *value;
    const char *key;
    void *next;
    struct tq_error warned_of;
    tq_job_name_by_label(job);
    (void)tq_settle_hold_until(job, &warned_of);
    json_object_foreach_safe(job, next, key, value)
    {
        if (tq_job_json_is_passed_over(key))
            json_object_del(job, key);
    }
    return job;
}

static json_t *only_task_of(const struct tq_value *map, json_t *warnings)
{
    json_t *job = tq_job_json_from_tree(map), *tasks = tq_job_take_tasks(job, warnings);
    json_t *task = json_incref(json_array_get(tasks, 0));
    json_decref(tasks);
    json_decref(job);
    return task;
}

static json_t *draft_of(const struct tq_value *map, bool is_task, json_t *warnings,
                        struct tq_error *err)
{
    const struct tq_value *tasks = map->kind == TQ_VALUE_MAP ? tq_value_get(map, "tasks") : NULL;
    if (check(map, is_task && !tasks, warnings, err) != 0 ||
        (is_task && tasks && !only_item(tasks, "task", err)))
        return NULL;
    json_t *draft = !is_task ? job_of(map)
                    : tasks  ? only_task_of(map, warnings)
                             : tq_job_json_from_tree(map);
    if (!draft)
        (void)tq_out_of_memory(err);
    return draft;
}

json_t *tq_job_draft_read(const char *text, bool is_task, json_t *warnings, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    const struct tq_value *root =
        tq_job_document_read(ORIGIN, text, strlen(text), &arena, warnings, err);
    const struct tq_value *map = root ? only_one(root, is_task, err) : NULL;
    json_t *draft = map ? draft_of(map, is_task, warnings, err) : NULL;
    if (!draft)
        put_line_first(err);
    tq_arena_free(&arena);
    return draft;
}

static int write_yaml(const struct tq_value *map, FILE *out, struct tq_error *err)
{
    struct tq_yaml_writer *writer = out ? tq_yaml_writer_create(out) : NULL;
    if (!writer)
        return tq_out_of_memory(err);
    tq_yaml_write_tree(writer, map);
    return tq_yaml_writer_finish(writer, err);
}

static json_t *as_yaml(const struct tq_value *map, struct tq_error *err)
{
    char *bytes = NULL;
    size_t length;
    FILE *out = tq_text_stream_open(&bytes, &length);
    int status = write_yaml(map, out, err);
    json_t *text = out && fclose(out) == 0 && status == 0 ? json_stringn(bytes, length) : NULL;
    if (status == 0 && !text)
        (void)tq_out_of_memory(err);
    free(bytes);
    return text;
}

json_t *tq_job_draft_write(json_t *draft, bool is_task, struct tq_error *err)
{
    /* What holds for the whole job reads best before its tasks. */
    json_t *ordered = json_copy(draft);
    json_object_del(ordered, "tasks");
    tq_json_copy_key(ordered, draft, "tasks");
    struct tq_arena arena = { 0 };
    const struct tq_value *map = tq_job_json_to_tree(ordered, &arena, err);
    json_t *text = map && check(map, is_task, NULL, err) == 0 ? as_yaml(map, err) : NULL;
    err->line = 0;
    tq_arena_free(&arena);
    json_decref(ordered);
    return text;
}
