/* tq_submission_modified and tq_job_changes, of live/job.h. */
#include "config/job_keys.h"
#include "live/job.h"
#include "live/job_json.h"

static void remove_nulls(json_t *map, json_t *changes)
{
    const char *key;
    json_t *value;
    json_object_foreach(changes, key, value)
    {
        if (json_is_null(value))
            json_object_del(map, key);
    }
}

static bool change_map(json_t *submission, const char *key, json_t *changes)
{
    if (!changes)
        return true;
    json_t *old = json_object_get(submission, key), *map = old ? json_copy(old) : json_object();
    if (json_object_set_new(submission, key, map) != 0 || json_object_update(map, changes) != 0)
        return false;
    remove_nulls(map, changes);
    return true;
}

/* Added tasks should take the job's way of running, but not its command, its sweep or its size. */
static bool belongs_to_task(const char *name)
{
    enum tq_job_key key = tq_job_key_named(name);
    return key != TQ_KEY_COUNT && (tq_job_keys[key].level == TQ_INHERITED || key == TQ_KEY_LIMIT);
}

static json_t *take_own_task(json_t *job)
{
    json_t *task = json_object(), *value;
    const char *key;
    void *next;
    bool is_fine = task;
    json_object_foreach_safe(job, next, key, value)
    {
        if (belongs_to_task(key))
            is_fine =
                is_fine && json_object_set(task, key, value) == 0 && json_object_del(job, key) == 0;
    }
    /* So that an added task can wait for it by name. */
    if (is_fine && (value = json_object_get(job, "name")))
        is_fine = json_object_set(task, "name", value) == 0;
    if (is_fine)
        return json_pack("[o]", task);
    json_decref(task);
    return NULL;
}

static bool add_tasks(json_t *job, json_t *added)
{
    if (json_array_size(added) == 0)
        return true;
    json_t *old = json_object_get(job, "tasks");
    json_t *tasks = json_is_array(old) ? json_copy(old) : take_own_task(job);
    return json_object_set_new(job, "tasks", tasks) == 0 && json_array_extend(tasks, added) == 0;
}

static int check_request(const json_t *request, struct tq_error *err)
{
    static const char *const maps[] = { "changes", "environment", "pbs" };
    for (size_t i = 0; i < TQ_COUNT_OF(maps); i++)
        if (json_object_get(request, maps[i]) && !json_is_object(json_object_get(request, maps[i])))
            return tq_bad_input(err, "%s must be a map", maps[i]);
    const json_t *added = json_object_get(request, "add_tasks");
    return added && !json_is_array(added) ? tq_bad_input(err, "add_tasks must be a list") : 0;
}

json_t *tq_submission_modified(json_t *submission, const json_t *request, struct tq_error *err)
{
    if (check_request(request, err) < 0)
        return NULL;
    json_t *changes = json_object_get(request, "changes");
    json_t *modified = json_copy(submission), *job = json_copy(json_object_get(submission, "job"));
    if (json_object_set_new(modified, "job", job) == 0 &&
        (!changes || tq_job_json_overlay(job, changes))) {
        remove_nulls(job, changes);
        if (add_tasks(job, json_object_get(request, "add_tasks")) &&
            change_map(modified, "environment", json_object_get(request, "environment")) &&
            change_map(modified, "pbs", json_object_get(request, "pbs")))
            return modified;
    }
    json_decref(modified);
    (void)tq_out_of_memory(err);
    return NULL;
}

/* A new copy in which 4 and "4" are the same. */
static json_t *as_texts(json_t *job, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    const struct tq_value *tree = tq_job_json_to_tree(job, &arena, err);
    json_t *texts = tree ? tq_job_json_from_tree(tree) : NULL;
    if (tree && !texts)
        (void)tq_out_of_memory(err);
    tq_arena_free(&arena);
    return texts;
}

json_t *tq_job_changes(json_t *former, json_t *job, struct tq_error *err)
{
    json_t *before = as_texts(former, err), *changes = before ? as_texts(job, err) : NULL, *value;
    const char *key;
    json_object_foreach(before, key, value)
    {
        if (json_equal(value, json_object_get(changes, key)))
            json_object_del(changes, key);
        else if (!json_object_get(changes, key))
            json_object_set_new(changes, key, json_null());
    }
    json_decref(before);
    return changes;
}
