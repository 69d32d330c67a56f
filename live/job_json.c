#include "live/job_json.h"

#include <stdio.h>
#include <string.h>

#include "config/job_running.h"
#include "config/job_values.h"
#include "config/vocabulary.h"
#include "workloads/record_fields.h"

#define REAL_TEXT_SIZE 32

static const char *text_of(const json_t *scalar, struct tq_arena *arena)
{
    char text[REAL_TEXT_SIZE];
    if (json_is_string(scalar))
        return json_string_value(scalar);
    if (json_is_integer(scalar))
        return tq_arena_copy(arena, text, tq_format_integer(text, json_integer_value(scalar)));
    if (json_is_real(scalar))
        return tq_arena_copy(arena, text,
                             (size_t)snprintf(text, sizeof text, "%.15g", json_real_value(scalar)));
    return json_is_null(scalar) ? "null" : json_is_true(scalar) ? "true" : "false";
}

struct planter {
    struct tq_arena *arena;
    struct tq_error *err;
    unsigned long count; /* of values so far */
};

static int fill(struct planter *planter, struct tq_value *value, json_t *json, int depth);

static int fill_entries(struct planter *planter, struct tq_value *value, json_t *json, int depth)
{
    struct tq_arena *arena = planter->arena;
    size_t count = json_object_size(json) + json_array_size(json);
    struct tq_entry *entries = tq_arena_alloc(arena, (count + 1) * sizeof *entries);
    struct tq_value *next =
        tq_arena_alloc(arena, (count + json_object_size(json) + 1) * sizeof *next);
    if (!entries || !next)
        return tq_out_of_memory(planter->err);
    value->entries = entries;
    void *member = json_object_iter(json);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(json, member)) {
        const char *key = json_object_iter_key(member);
        if (key && depth == 0 && tq_job_json_is_passed_over(key))
            continue;
        if (key) {
            *next = (struct tq_value){
                .kind = TQ_VALUE_TEXT, .file = "", .line = planter->count + 1, .text = key
            };
            entries[value->count].key = next++;
        }
        entries[value->count++].value = next;
        if (fill(planter, next++, key ? json_object_iter_value(member) : json_array_get(json, i),
                 depth + 1) < 0)
            return -1;
    }
    return 0;
}

static int fill(struct planter *planter, struct tq_value *value, json_t *json, int depth)
{
    struct tq_error *err = planter->err;
    value->file = "";
    value->line = ++planter->count;
    if (depth > TQ_MAX_TREE_DEPTH)
        return tq_bad_input(err, "a job may be nested at most %d deep", TQ_MAX_TREE_DEPTH);
    if (json_is_object(json) || json_is_array(json)) {
        value->kind = json_is_object(json) ? TQ_VALUE_MAP : TQ_VALUE_LIST;
        return fill_entries(planter, value, json, depth);
    }
    value->kind = json_is_null(json) ? TQ_VALUE_UNSET : TQ_VALUE_TEXT;
    value->text = text_of(json, planter->arena);
    return value->text ? 0 : tq_out_of_memory(err);
}

const struct tq_value *tq_job_json_to_tree(json_t *json, struct tq_arena *arena,
                                           struct tq_error *err)
{
    struct tq_value *root = tq_arena_alloc(arena, sizeof *root);
    struct planter planter = { arena, err, 0 };
    return (root ? fill(&planter, root, json, 0) : tq_out_of_memory(err)) < 0 ? NULL : root;
}

json_t *tq_job_json_from_tree(const struct tq_value *tree)
{
    if (tree->text)
        return tree->kind == TQ_VALUE_UNSET ? json_null() : json_string(tree->text);
    json_t *json = tree->kind == TQ_VALUE_MAP ? json_object() : json_array();
    for (size_t i = 0; json && i < tree->count; i++) {
        const struct tq_entry *entry = &tree->entries[i];
        json_t *item = tq_job_json_from_tree(entry->value);
        if (entry->key ? json_object_set_new(json, entry->key->text, item)
                       : json_array_append_new(json, item)) {
            json_decref(json);
            json = NULL;
        }
    }
    return json;
}

static void remove_keys(json_t *job, uint64_t keys)
{
    if (keys & TQ_KEY_BIT(TQ_KEY_LICENCES))
        json_object_del(job, TQ_OTHER_SPELLING_OF_LICENCES);
    for (; keys; keys &= keys - 1)
        json_object_del(job, tq_job_keys[tq_first_key(keys)].name);
}

bool tq_job_json_overlay(json_t *job, json_t *upper)
{
    const char *name, *environment = tq_running_key_name(TQ_RUNNING_ENVIRONMENT);
    json_t *value;
    json_object_foreach(upper, name, value)
    {
        enum tq_job_key key = tq_job_key_named(name);
        if (key != TQ_KEY_COUNT)
            remove_keys(job, TQ_KEY_BIT(key) |
                                 (json_is_null(value) ? 0 : tq_job_key_rivals(TQ_KEY_BIT(key))));
    }
    json_t *variables = json_copy(json_object_get(job, environment));
    bool merges = json_object_update(variables, json_object_get(upper, environment)) == 0;
    bool is_fine = json_object_update(job, upper) == 0 &&
                   (!merges || json_object_set(job, environment, variables) == 0);
    json_decref(variables);
    return is_fine;
}

bool tq_job_json_is_passed_over(const char *key)
{
    const uint64_t keys = TQ_KEY_BIT(TQ_KEY_JOB) | TQ_KEY_BIT(TQ_KEY_SUBMIT) |
                          TQ_KEY_BIT(TQ_KEY_KIND) | TQ_KEY_BIT(TQ_KEY_ELIGIBLE) |
                          TQ_KEY_BIT(TQ_KEY_START) | TQ_KEY_BIT(TQ_KEY_OUTCOME) |
                          TQ_KEY_BIT(TQ_KEY_RECORDED_MEMORY_USE) |
                          TQ_KEY_BIT(TQ_KEY_MACHINE_CORES) | TQ_KEY_BIT(TQ_KEY_UNIX_START_TIME);
    enum tq_job_key known = tq_job_key_named(key);
    size_t field;
    return known == TQ_KEY_COUNT ? tq_find_word(tq_record_field_name, key, &field)
                                 : keys >> known & 1;
}
