#include "live/job_checks.h"

#include <limits.h>
#include <nettle/base64.h>
#include <string.h>

#include "config/job_keys.h"
#include "config/job_running.h"
#include "core/base/array.h"
#include "live/job_field.h"
#include "sim/groups.h"

#define MAX_NAME_LENGTH 256
#define MAX_MAP_SIZE ((size_t)1 << 20)
/* The server does nothing else while it reads a job. */
#define MAX_TASKS 100000
#define MAX_VALUES 2000000
#define MAX_RANGES 10000
#define MAX_JOBS_AWAITED 10000
#define MAX_HOSTS 4096
#define MAX_NODE_TERMS 1000
/* A few words can stand for many of these, since tasks inherit keys and may share a name. */
#define MAX_NEEDS 500000
#define MAX_TERMS_SIZE ((size_t)4 << 20)
#define MAX_UMASK 0777

static const struct part {
    const char *key, *form;
    json_type type;
} parts[] = {
    { "job", "a map", JSON_OBJECT },         { "directory", "a text", JSON_STRING },
    { "environment", "a map", JSON_OBJECT }, { "umask", "a number", JSON_INTEGER },
    { "script", "a text", JSON_STRING },     { "indices", "a list", JSON_ARRAY },
    { "pbs", "a map", JSON_OBJECT },
};

static int check_parts(json_t *submission, struct tq_error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach(submission, key, value)
    {
        const struct part *part = parts;
        while (part < parts + TQ_COUNT_OF(parts) && strcmp(part->key, key) != 0)
            part++;
        if (part == parts + TQ_COUNT_OF(parts))
            return tq_bad_input(err, "unknown key \"%.64s\" in a submission", key);
        if (json_typeof(value) != part->type)
            return tq_bad_input(err, "the %s of a submission must be %s", key, part->form);
    }
    return json_object_get(submission, "job") && json_object_get(submission, "directory")
               ? 0
               : tq_bad_input(err, "a submission needs a job and a directory");
}

static int check_variable(const char *name, const char *value, struct tq_error *err)
{
    if (!*name || strchr(name, '='))
        return tq_bad_input(err, "\"%.64s\" cannot name a variable", name);
    return value && strlen(name) + strlen(value) > TQ_MAX_ARGUMENT_LENGTH
               ? tq_bad_input(err, "the variable %.64s is longer than 127 KiB", name)
               : 0;
}

static int check_environment(json_t *environment, struct tq_error *err)
{
    size_t size = 0;
    const char *name;
    json_t *value;
    json_object_foreach(environment, name, value)
    {
        if (!json_is_string(value))
            return tq_bad_input(err, "the variable %.64s must be a text", name);
        if (check_variable(name, json_string_value(value), err) < 0)
            return -1;
        size += sizeof(struct tq_variable) + strlen(name) + json_string_length(value);
    }
    return size > MAX_MAP_SIZE ? tq_bad_input(err, "an environment may be at most 1 MiB") : 0;
}

/* Takes its values off `room`, and says whether they fit. */
static bool take_values(json_t *json, size_t *room)
{
    size_t count = json_object_size(json) + json_array_size(json);
    bool fits = count <= *room;
    *room -= fits ? count : 0;
    void *member = json_object_iter(json);
    for (size_t i = 0; fits && i < count; i++, member = json_object_iter_next(json, member))
        fits = take_values(member ? json_object_iter_value(member) : json_array_get(json, i), room);
    return fits;
}

static int check_job(json_t *job, struct tq_error *err)
{
    const char *include = tq_job_keys[TQ_KEY_INCLUDE].name;
    const json_t *tasks = json_object_get(job, tq_job_keys[TQ_KEY_TASKS].name);
    size_t room = MAX_VALUES;
    if (json_array_size(tasks) > MAX_TASKS)
        return tq_bad_input(err, "a job that is run may have at most 100,000 tasks; use sweeps");
    if (!take_values(job, &room))
        return tq_bad_input(err, "a job that is run may hold at most 2,000,000 values");
    bool includes = json_object_get(job, include);
    for (size_t i = 0; !includes && i < json_array_size(tasks); i++)
        includes = json_object_get(json_array_get(tasks, i), include);
    if (includes)
        return tq_bad_input(err, "a submission cannot have include, since the server reads no "
                                 "file; send the keys themselves");
    return json_object_get(job, TQ_JOBS_KEY) ? tq_bad_input(err, "a submission holds one job") : 0;
}

int tq_submission_check(json_t *submission, struct tq_error *err)
{
    if (check_parts(submission, err) < 0)
        return -1;
    const char *directory = json_string_value(json_object_get(submission, "directory"));
    if (*directory != '/' || strlen(directory) >= PATH_MAX)
        return tq_bad_input(err, "the directory of a submission must be an absolute path");
    json_int_t mask = json_integer_value(json_object_get(submission, "umask"));
    if (mask < 0 || mask > MAX_UMASK)
        return tq_bad_input(err, "a umask must lie between 0 and %d", MAX_UMASK);
    if (json_string_length(json_object_get(submission, "script")) >
        BASE64_ENCODE_RAW_LENGTH(TQ_MAX_SCRIPT_SIZE))
        return tq_bad_input(err, TQ_SCRIPT_TOO_LARGE);
    if (json_array_size(json_object_get(submission, "indices")) > MAX_RANGES)
        return tq_bad_input(err, "an array may have at most 10,000 ranges of indices");
    const json_t *attributes = json_object_get(submission, "pbs");
    if (attributes && json_dumpb(attributes, NULL, 0, JSON_COMPACT) > MAX_MAP_SIZE)
        return tq_bad_input(err, "a job's PBS attributes may be at most 1 MiB");
    return check_environment(json_object_get(submission, "environment"), err) < 0
               ? -1
               : check_job(json_object_get(submission, "job"), err);
}

/* Everyone sees these, in listings and in mail. */
static int check_name(const char *key, const char *name, struct tq_error *err)
{
    if (name && strlen(name) > MAX_NAME_LENGTH)
        return tq_bad_input(err, "%s \"%.32s...\" is longer than %d bytes", key, name,
                            MAX_NAME_LENGTH);
    for (const char *at = name; at && *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            return tq_bad_input(err, "%s \"%.64s\" holds a control character", key, name);
    return 0;
}

static int check_variables(const struct tq_running *running, struct tq_error *err)
{
    if (tq_running_size(running) > MAX_MAP_SIZE)
        return tq_bad_input(err, "a task's environment may be at most 1 MiB");
    for (size_t i = 0; running && i < running->variable_count; i++)
        if (check_variable(running->variables[i].name, running->variables[i].value, err) < 0)
            return -1;
    return 0;
}

/* These two return NULL, or else the key at fault with `err` filled. */

static const char *check_task(const struct tq_task_spec *task, const struct tq_task_work *work,
                              struct tq_error *err)
{
    if (check_name("name", task->name, err) < 0)
        return "name";
    if (check_name("queue", task->queue, err) < 0)
        return "queue";
    if (strlen(work->command) > TQ_MAX_ARGUMENT_LENGTH) {
        (void)tq_bad_input(err, "a command may be at most 127 KiB; put a longer one in a script");
        return "command";
    }
    if (check_variables(work->running, err) < 0)
        return "environment";
    if (!tq_running_makes_hosts(work->running) || task->request.vnodes <= MAX_HOSTS)
        return NULL;
    (void)tq_bad_input(err, "a task with an image or hosts may have at most 4,096 vnodes");
    return "vnodes";
}

static const char *check_job_names(const struct tq_live_job *job, struct tq_error *err)
{
    const struct tq_job_spec *spec = &job->structure.spec;
    const char *const *of = job->credentials.of;
    const struct {
        const char *key, *name;
    } names[] = {
        { "template", spec->template_name },
        { "location", spec->location },
        { "user", of[TQ_USER] },
        { "account", of[TQ_ACCOUNT] },
        { "queue", of[TQ_QUEUE] },
        { "qos", of[TQ_QOS] },
        { "name", spec->name },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        if (check_name(names[i].key, names[i].name, err) < 0)
            return names[i].key;
    return NULL;
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

static int check_written_out(const struct tq_job_spec *spec, struct tq_error *err)
{
    if (spec->after_count > MAX_JOBS_AWAITED)
        return tq_bad_input(err, "a job may wait for at most 10,000 others");
    size_t needs = 0, size = 0;
    for (const struct tq_task_spec *task = spec->tasks; task < spec->tasks + spec->task_count;
         task++) {
        needs += task->after_count + task->licence_count;
        size += length_of(task->request.features) + length_of(task->request.prefer);
        for (size_t i = 0; i < task->licence_count; i++)
            size += strlen(task->licences[i].name);
        if (needs > MAX_NEEDS)
            return tq_bad_input(err, "the tasks of a job that is run may have at most 500,000 "
                                     "dependencies and licences in all; use sweeps");
        if (size > MAX_TERMS_SIZE)
            return tq_bad_input(err, "the tasks of a job that is run may name at most 4 MiB of "
                                     "features, nodes and licences in all");
    }
    return 0;
}

/* Each becomes a feature of the site, and slows every rebuilding of the core. */
static int check_node_terms(const struct tq_job_spec *spec, struct tq_error *err)
{
    struct tq_names terms = { 0 };
    int status = 0;
    for (size_t i = 0; status == 0 && i < spec->task_count; i++) {
        if (!tq_add_node_terms(&terms, &spec->tasks[i].request))
            status = tq_out_of_memory(err);
        else if (terms.texts.count > MAX_NODE_TERMS)
            status = tq_bad_input(err, "a job that is run may name at most 1,000 sets of nodes");
    }
    tq_names_free(&terms);
    return status;
}

int tq_live_job_check_texts(const struct tq_live_job *job, struct tq_field *field,
                            struct tq_error *err)
{
    const struct tq_job_spec *spec = &job->structure.spec;
    if (check_written_out(spec, err) < 0 || check_node_terms(spec, err) < 0)
        return -1;
    const char *key = check_job_names(job, err);
    *field = tq_field_at(0, key);
    for (size_t i = 0; !key && i < spec->task_count; i++)
        if ((key = check_task(&spec->tasks[i], &job->structure.work[i], err)))
            *field = tq_field_of_task(json_object_get(job->submission, "job"), i + 1, key);
    return key ? -1 : 0;
}
