#include "live/job.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

#include "config/job_after.h"
#include "config/job_read.h"
#include "config/job_running.h"
#include "core/base/names.h"
#include "live/job_checks.h"
#include "live/job_field.h"
#include "live/job_json.h"

#define MAX_DERIVED_NAME_LENGTH 64
#define WORD_ENDS " \t\r\n;&|<>()"

struct reader {
    struct tq_live_job *job;
    struct tq_error *err;
    TQ_ARRAY(struct tq_dependency) after;
    enum tq_job_key key_at_fault;
};

static int link_to_id(void *self, enum tq_after kind, const char *name, size_t length,
                      bool last_try)
{
    struct reader *reader = self;
    int64_t id;
    if (!tq_parse_integer(name, length, &id) || id < 1)
        return last_try ? tq_bad_input(reader->err, "after: \"%.*s\" is not the id of a job",
                                       (int)tq_min((int64_t)length, 64), name)
                        : 0;
    return TQ_PUSH(reader->after, (struct tq_dependency){ .on = (uint64_t)id, .kind = kind })
               ? 1
               : tq_out_of_memory(reader->err);
}

static int keep_job(void *self, const struct tq_file_job *read, struct tq_error *err)
{
    struct reader *reader = self;
    struct tq_live_job *job = reader->job;
    struct tq_job_spec *spec = &job->structure.spec;
    if (tq_after_link_all(read->after, link_to_id, reader, err) < 0) {
        reader->key_at_fault = TQ_KEY_AFTER;
        return -1;
    }
    *spec = read->structure.spec;
    spec->tasks = tq_arena_copy(&job->arena, spec->tasks, spec->task_count * sizeof *spec->tasks);
    job->structure.work = tq_arena_copy(&job->arena, read->structure.work,
                                        spec->task_count * sizeof *job->structure.work);
    if ((spec->after_count = reader->after.count))
        spec->after = tq_arena_copy(&job->arena, reader->after.items,
                                    spec->after_count * sizeof *spec->after);
    job->credentials = (struct tq_credentials){ {
        [TQ_USER] = tq_job_text(read->values, TQ_KEY_USER),
        [TQ_ACCOUNT] = tq_job_text(read->values, TQ_KEY_ACCOUNT),
        [TQ_QUEUE] = tq_job_text(read->values, TQ_KEY_QUEUE),
        [TQ_QOS] = tq_job_text(read->values, TQ_KEY_QOS),
    } };
    job->priority = (int32_t)tq_job_number(read->values, TQ_KEY_PRIORITY, 0);
    job->mail_on = read->values->running ? read->values->running->mail_on : 0;
    job->mail_to = read->values->running ? read->values->running->mail_to : NULL;
    return spec->tasks && job->structure.work && (spec->after || !spec->after_count)
               ? 0
               : tq_out_of_memory(err);
}

static struct tq_field field_at_fault(const struct reader *reader, const json_t *keys,
                                      const struct tq_value *tree)
{
    struct tq_field field = tq_field_at_line(tree, reader->err->line);
    enum tq_job_key key = reader->key_at_fault;
    if (key == TQ_KEY_COUNT)
        return field;
    return field.task ? tq_field_of_task(keys, field.task, tq_job_keys[key].name)
                      : tq_field_at(0, tq_job_keys[key].name);
}

static int read_keys(struct tq_live_job *job, struct tq_field *field, struct tq_error *err)
{
    struct reader reader = { .job = job, .err = err, .key_at_fault = TQ_KEY_COUNT };
    const struct tq_job_reading reading = { .needed = TQ_KEY_COMMAND,
                                            .visit = keep_job,
                                            .self = &reader,
                                            .arena = &job->arena,
                                            .key_at_fault = &reader.key_at_fault };
    struct tq_job_file_facts facts;
    json_t *keys = json_object_get(job->submission, "job");
    const struct tq_value *tree = tq_job_json_to_tree(keys, &job->arena, err);
    int status = tree ? tq_job_file_read(tree, &reading, &facts, err) : -1;
    if (tree && status != 0) {
        *field = field_at_fault(&reader, keys, tree);
        err->line = 0;
    }
    free(reader.after.items);
    return status;
}

/* The program that a command runs, less its folder: "make" for "CC=gcc /usr/bin/make -j". */
static const char *name_from_command(const char *command, struct tq_arena *arena)
{
    const char *word = command + strspn(command, WORD_ENDS);
    size_t length = strcspn(word, WORD_ENDS);
    while (memchr(word, '=', length) || strncmp(word, "exec ", strlen("exec ")) == 0) {
        word += length + strspn(word + length, WORD_ENDS);
        length = strcspn(word, WORD_ENDS);
    }
    char name[MAX_DERIVED_NAME_LENGTH];
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if (word[i] == '/')
            kept = 0;
        else if (word[i] > ' ' && word[i] <= '~' && !strchr("\"'$\\*", word[i]) &&
                 kept < sizeof name)
            name[kept++] = word[i];
    }
    return kept ? tq_arena_copy(arena, name, kept) : "job";
}

static int name_job(struct tq_live_job *job, struct tq_error *err)
{
    struct tq_job_spec *spec = &job->structure.spec;
    size_t first = 0;
    while (spec->tasks[first].role != TQ_TASK_ORDINARY)
        first++;
    job->is_named = spec->name;
    if (!spec->name)
        spec->name = name_from_command(job->structure.work[first].command, &job->arena);
    return spec->name ? 0 : tq_out_of_memory(err);
}

static int read_script(struct tq_live_job *job, struct tq_error *err)
{
    const json_t *encoded = json_object_get(job->submission, "script");
    if (!encoded)
        return 0;
    size_t length = json_string_length(encoded);
    uint8_t *script = tq_arena_alloc(&job->arena, BASE64_DECODE_LENGTH(length) + 1);
    if (!script)
        return tq_out_of_memory(err);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    job->script = script;
    return base64_decode_update(&decoder, &job->script_size, script, length,
                                json_string_value(encoded)) &&
                   base64_decode_final(&decoder)
               ? 0
               : tq_bad_input(err, "the script is not in base64");
}

static int read_ranges(struct tq_live_job *job, struct tq_error *err)
{
    json_t *list = json_object_get(job->submission, "indices");
    if (!list)
        return 0;
    job->range_count = json_array_size(list);
    struct tq_sweep *ranges = tq_arena_alloc(&job->arena, (job->range_count + 1) * sizeof *ranges);
    int64_t *starts = tq_arena_alloc(&job->arena, (job->range_count + 1) * sizeof *starts);
    if (!ranges || !starts)
        return tq_out_of_memory(err);
    job->ranges = ranges;
    job->range_starts = starts;
    int64_t total = 0;
    for (size_t i = 0; i < job->range_count && total <= TQ_MAX_INSTANCES; i++) {
        json_int_t first, last, step;
        if (json_unpack(json_array_get(list, i), "[III!]", &first, &last, &step) != 0 ||
            first < 0 || last < first || last > INT32_MAX || step < 1 || step > INT32_MAX)
            return tq_bad_input(err, "each of the indices must be [first, last, step]");
        ranges[i] = (struct tq_sweep){ first, last, step };
        starts[i] = total;
        total += (last - first) / step + 1;
    }
    const struct tq_sweep *sweep = &job->structure.spec.tasks->sweep;
    return sweep->step == 1 && sweep->first == 0 && sweep->last == total - 1
               ? 0
               : tq_bad_input(err, "the sweep of an array must count its indices from 0, so it "
                                   "cannot be changed");
}

/* Gives `mark` to the tasks that have the same text, which may be NULL. */
struct matcher {
    struct tq_names texts;
    TQ_ARRAY(size_t) first_tasks; /* by text */
    unsigned char mark;
};

static bool match(struct matcher *matcher, const char *text, size_t task, unsigned char *overlaps)
{
    if (!text)
        return true;
    size_t number = tq_names_add(&matcher->texts, text);
    if (number >= matcher->first_tasks.count)
        return number != TQ_NO_NAME && TQ_PUSH(matcher->first_tasks, task);
    if (matcher->first_tasks.items[number] != task) {
        overlaps[task] |= matcher->mark;
        overlaps[matcher->first_tasks.items[number]] |= matcher->mark;
    }
    return true;
}

static int find_overlaps(struct tq_live_job *job, struct tq_error *err)
{
    const struct tq_job_spec *spec = &job->structure.spec;
    struct matcher names = { .mark = TQ_OVERLAPS_NAME }, paths = { .mark = TQ_OVERLAPS_OUTPUT };
    unsigned char *overlaps = tq_arena_alloc(&job->arena, spec->task_count);
    bool is_fine = overlaps;
    for (size_t task = 0; is_fine && spec->task_count > 1 && task < spec->task_count; task++) {
        const struct tq_running *running = job->structure.work[task].running;
        char number[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(number, (int64_t)task + 1);
        is_fine = match(&names, spec->tasks[task].name ? spec->tasks[task].name : number, task,
                        overlaps) &&
                  (!running || (match(&paths, running->paths[TQ_RUNNING_STDOUT], task, overlaps) &&
                                match(&paths, running->paths[TQ_RUNNING_STDERR], task, overlaps)));
    }
    job->overlaps = overlaps;
    tq_names_free(&names.texts);
    tq_names_free(&paths.texts);
    free(names.first_tasks.items);
    free(paths.first_tasks.items);
    return is_fine ? 0 : tq_out_of_memory(err);
}

struct tq_live_job *tq_live_job_examine(json_t *submission, struct tq_field *field,
                                        struct tq_error *err)
{
    *field = (struct tq_field){ 0 };
    if (tq_submission_check(submission, err) < 0)
        return NULL;
    struct tq_live_job *job = calloc(1, sizeof *job);
    if (!job) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    job->submission = json_incref(submission);
    if (read_keys(job, field, err) == 0 && name_job(job, err) == 0 &&
        tq_live_job_check_texts(job, field, err) == 0 && read_script(job, err) == 0 &&
        read_ranges(job, err) == 0 && find_overlaps(job, err) == 0)
        return job;
    tq_live_job_destroy(job);
    return NULL;
}

struct tq_live_job *tq_live_job_read(json_t *submission, struct tq_error *err)
{
    struct tq_field field;
    return tq_live_job_examine(submission, &field, err);
}

void tq_live_job_destroy(struct tq_live_job *job)
{
    if (!job)
        return;
    json_decref(job->submission);
    tq_arena_free(&job->arena);
    free(job);
}

int64_t tq_live_job_index(const struct tq_live_job *job, uint32_t task, uint32_t instance)
{
    int64_t index = tq_task_index(&job->structure.spec.tasks[task], instance);
    if (task > 0 || job->range_count == 0)
        return index;
    size_t at = 0;
    for (size_t end = job->range_count; end - at > 1;) {
        size_t middle = (at + end) / 2;
        *(job->range_starts[middle] <= index ? &at : &end) = middle;
    }
    return job->ranges[at].first + (index - job->range_starts[at]) * job->ranges[at].step;
}

json_t *tq_live_job_indices(const struct tq_live_job *job, uint32_t task)
{
    const struct tq_sweep *sweep = &job->structure.spec.tasks[task].sweep;
    if (task == 0 && job->range_count > 0)
        return json_deep_copy(json_object_get(job->submission, "indices"));
    return sweep->step ? json_pack("[[III]]", (json_int_t)sweep->first, (json_int_t)sweep->last,
                                   (json_int_t)sweep->step)
                       : NULL;
}
