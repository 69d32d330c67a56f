#include "live/job_field.h"

#include <stdio.h>
#include <string.h>

#include "config/job_mounts.h"
#include "config/job_running.h"
#include "config/job_values.h"

struct tq_field tq_field_at(size_t task, const char *key)
{
    struct tq_field field = { .task = task };
    snprintf(field.key, sizeof field.key, "%s", key ? key : "");
    return field;
}

/* NULL if it gives neither that key nor a rival. */
static const char *key_given(const json_t *map, const char *name)
{
    if (json_object_get(map, name))
        return name;
    enum tq_job_key key = tq_job_key_named(name);
    uint64_t rivals = key == TQ_KEY_COUNT ? 0 : tq_job_key_rivals(TQ_KEY_BIT(key));
    for (; rivals; rivals &= rivals - 1)
        if (json_object_get(map, tq_job_keys[tq_first_key(rivals)].name))
            return tq_job_keys[tq_first_key(rivals)].name;
    return NULL;
}

struct tq_field tq_field_of_task(const json_t *job, size_t task, const char *key)
{
    const json_t *tasks = json_object_get(job, "tasks");
    if (task == 0 && json_array_size(tasks) == 1)
        task = 1;
    const json_t *own = task ? json_array_get(tasks, task - 1) : NULL;
    if (!key)
        return tq_field_at(own ? task : 0, NULL);
    if (key_given(own, key))
        return tq_field_at(task, key_given(own, key));
    if (key_given(job, key))
        return tq_field_at(0, key_given(job, key));
    enum tq_job_key known = tq_job_key_named(key);
    bool is_of_job =
        known == TQ_KEY_QUEUE || (known != TQ_KEY_COUNT && tq_job_keys[known].level == TQ_OF_JOB);
    return tq_field_at(own && !is_of_job ? task : 0, key);
}

json_t *tq_value_of_task(const json_t *job, size_t task, const char *key)
{
    struct tq_field field = tq_field_of_task(job, task, key);
    json_t *value = json_object_get(
        field.task ? json_array_get(json_object_get(job, "tasks"), field.task - 1) : job, key);
    return json_is_null(value) ? NULL : value;
}

/* The entry in which that line lies, or NULL if it is the value's own. */
static const struct tq_entry *entry_with(const struct tq_value *value, unsigned long line)
{
    size_t count = 0;
    while (count < value->count && value->entries[count].value->line <= line)
        count++;
    return count ? &value->entries[count - 1] : NULL;
}

static void find_in_mounts(struct tq_field *field, const struct tq_value *mounts,
                           unsigned long line)
{
    bool is_list = mounts->kind == TQ_VALUE_LIST;
    const struct tq_entry *item = is_list ? entry_with(mounts, line) : NULL;
    const struct tq_value *mount = item ? item->value : mounts;
    field->item = item ? (size_t)(item - mounts->entries) + 1 : mounts->kind == TQ_VALUE_MAP;
    if (mount->kind != TQ_VALUE_MAP)
        return;
    /* A whole mount is at fault when it lacks one of these two, or its path is in another's. */
    const char *bucket = tq_mount_key_name(TQ_MOUNT_BUCKET);
    const struct tq_entry *part = entry_with(mount, line);
    snprintf(field->part, sizeof field->part, "%s",
             part                          ? part->key->text
             : tq_value_get(mount, bucket) ? tq_mount_key_name(TQ_MOUNT_PATH)
                                           : bucket);
}

struct tq_field tq_field_at_line(const struct tq_value *tree, unsigned long line)
{
    const struct tq_entry *entry = entry_with(tree, line), *task = NULL;
    size_t number = 0;
    if (entry && strcmp(entry->key->text, "tasks") == 0 && entry->value->kind == TQ_VALUE_LIST &&
        (task = entry_with(entry->value, line))) {
        number = (size_t)(task - entry->value->entries) + 1;
        entry = entry_with(task->value, line);
    }
    struct tq_field field = tq_field_at(number, entry && entry->key ? entry->key->text : NULL);
    if (entry && strcmp(field.key, tq_running_key_name(TQ_RUNNING_MOUNTS)) == 0)
        find_in_mounts(&field, entry->value, line);
    return field;
}
