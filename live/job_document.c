#include "live/job_document.h"

#include <string.h>

#include "config/hpc_job.h"
#include "config/job_keys.h"
#include "config/job_running.h"
#include "config/vocabulary.h"
#include "config/yaml_read.h"
#include "live/job_json.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

size_t tq_byte_order_mark_length(const char *text)
{
    size_t length = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? length : 0;
}

static const struct tq_value *read_xml(const char *origin, const char *text, size_t length,
                                       struct tq_arena *arena, json_t *warnings,
                                       struct tq_error *err)
{
    const struct tq_hpc_reading reading = { .origin = origin };
    const struct tq_xml_element *root = tq_xml_read(arena, origin, text, length, err);
    unsigned mends = 0;
    const struct tq_value *tree = root ? tq_hpc_job_tree(arena, root, &reading, &mends, err) : NULL;
    for (enum tq_hpc_mend mend = 0; tree && mend < TQ_HPC_MEND_COUNT; mend++)
        if (mends >> mend & 1)
            json_array_append_new(warnings, json_string(tq_hpc_mend_cause(mend)));
    for (size_t i = 0; tree && tq_hpc_idle_attribute(i); i++)
        if (tq_hpc_asks_in_vain(root, i))
            json_array_append_new(warnings,
                                  json_sprintf("%s is not honoured", tq_hpc_idle_attribute(i)));
    return tree;
}

const struct tq_value *tq_job_document_read(const char *origin, const char *text, size_t length,
                                            struct tq_arena *arena, json_t *warnings,
                                            struct tq_error *err)
{
    size_t start = tq_byte_order_mark_length(text);
    if (text[start + strspn(text + start, " \t\r\n")] == '<')
        return read_xml(origin, text + start, length - start, arena, warnings, err);
    FILE *stream = fmemopen((char *)text, length, "r");
    if (stream)
        return tq_yaml_read_stream(arena, origin, stream, err);
    (void)tq_out_of_memory(err);
    return NULL;
}

static bool is_a_default(const char *name)
{
    enum tq_job_key key = tq_job_key_named(name);
    size_t running_key;
    return key != TQ_KEY_COUNT ? tq_job_keys[key].level == TQ_INHERITED
                               : tq_find_word(tq_running_key_name, name, &running_key) &&
                                     running_key < TQ_RUNNING_MAIL_ON;
}

json_t *tq_job_take_tasks(json_t *job, json_t *warnings)
{
    json_t *tasks = json_incref(json_object_get(job, "tasks")), *value;
    const char *key;
    void *next;
    json_object_foreach_safe(job, next, key, value)
    {
        if (is_a_default(key))
            continue;
        if (value != tasks && strcmp(key, "name") != 0 && !tq_job_json_is_passed_over(key))
            json_array_append_new(
                warnings, json_sprintf("only tasks are added, so the job's %s is left out", key));
        json_object_del(job, key);
    }
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        json_t *task = json_copy(job);
        if (!tq_job_json_overlay(task, json_array_get(tasks, i)) ||
            json_array_set(tasks, i, task) != 0) {
            json_decref(tasks);
            tasks = NULL;
        }
        json_decref(task);
    }
    return tasks;
}

void tq_job_name_by_label(json_t *job)
{
    json_t *label = json_object_get(job, "job");
    const char *text = json_string_value(label);
    if (text && text[strspn(text, "0123456789")] && !json_object_get(job, "name"))
        json_object_set(job, "name", label);
}
