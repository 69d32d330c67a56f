#include "config/dotted.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS ".[]"

struct setting {
    const char *key;
    const struct tq_value *value;
    struct tq_arena *arena;
    struct tq_error *err;
};

static const struct tq_value *set_below(const struct setting *setting, const char *path,
                                        const struct tq_value *below, int depth);

static const struct tq_value *or_no_memory(const struct setting *setting,
                                           const struct tq_value *value)
{
    if (!value)
        (void)tq_out_of_memory(setting->err);
    return value;
}

/* A layer replaces a list whole, so this gives all of it. */
static const struct tq_value *set_item(const struct setting *setting, size_t index,
                                       const char *rest, const struct tq_value *list, int depth)
{
    if (index >= list->count) {
        (void)tq_bad_value(setting->err, setting->value,
                           "%.64s: the list has %zu items, which are counted from 0", setting->key,
                           list->count);
        return NULL;
    }
    const struct tq_value *item = list->entries[index].value;
    const struct tq_value *change = set_below(setting, rest, item, depth + 1);
    if (!change)
        return NULL;
    struct tq_entry *entries =
        tq_arena_copy(setting->arena, list->entries, list->count * sizeof *entries);
    if (!entries || !(entries[index].value = tq_value_merge(setting->arena, item, change)))
        return or_no_memory(setting, NULL);
    return or_no_memory(setting, tq_value_create(setting->arena, list, entries, list->count));
}

static const struct tq_value *set_below(const struct setting *setting, const char *path,
                                        const struct tq_value *below, int depth)
{
    path += strspn(path, SEPARATORS);
    size_t length = strcspn(path, SEPARATORS);
    if (depth > TQ_MAX_TREE_DEPTH || (length == 0 && depth == 0)) {
        (void)tq_bad_value(setting->err, setting->value, "%s",
                           depth ? "keys are nested more than 64 deep" : "a key is missing");
        return NULL;
    }
    if (length == 0)
        return setting->value;
    if (below && below->kind == TQ_VALUE_LIST && strspn(path, "0123456789") == length)
        return set_item(setting, strtoul(path, NULL, 10), path + length, below, depth);
    const char *name = tq_arena_copy(setting->arena, path, length);
    if (!name)
        return or_no_memory(setting, NULL);
    bool is_map = below && below->kind == TQ_VALUE_MAP;
    const struct tq_value *inner = is_map ? tq_value_get(below, name) : NULL;
    if (is_map && !inner && strcmp(name, "0") == 0) /* a list of one may be written as its item */
        return set_below(setting, path + length, below, depth + 1);
    inner = set_below(setting, path + length, inner, depth + 1);
    return inner ? or_no_memory(setting, tq_value_nest(setting->arena, name, length, inner)) : NULL;
}

const struct tq_value *tq_dotted_layer(const char *key, const struct tq_value *value,
                                       const struct tq_value *site, struct tq_arena *arena,
                                       struct tq_error *err)
{
    return set_below(&(struct setting){ key, value, arena, err }, key, site, 0);
}

bool tq_key_has_index(const char *key)
{
    for (size_t length; *key; key += length + (key[length] != '\0')) {
        length = strcspn(key, SEPARATORS);
        if (length > 0 && strspn(key, "0123456789") == length)
            return true;
    }
    return false;
}

bool tq_key_picks_item(const char *key, const struct tq_value *site)
{
    while (site && site->kind == TQ_VALUE_MAP) {
        char name[64];
        size_t length = strcspn(key, SEPARATORS);
        if (length >= sizeof name || !key[length])
            return false;
        memcpy(name, key, length);
        name[length] = '\0';
        site = tq_value_get(site, name);
        key += length + 1;
    }
    size_t digits = strspn(key, "0123456789");
    return site && site->kind == TQ_VALUE_LIST && site->count > 0 &&
           site->entries[0].value->kind == TQ_VALUE_MAP && digits > 0 &&
           digits == strcspn(key, SEPARATORS);
}
