#include "config/tree.h"

#include <stdlib.h>
#include <string.h>

static const struct tq_value blank = { .kind = TQ_VALUE_BLANK, .text = "" };

static uint64_t hash_key(const char *key)
{
    return tq_hash_bytes(0, key, strlen(key));
}

struct tq_entry *tq_entries_find(const struct tq_entries *entries, const char *key)
{
    if (entries->list.count == 0)
        return NULL;
    uint64_t hash = hash_key(key);
    for (size_t probes = 0, number; (number = tq_table_next(&entries->by_key, hash, &probes));)
        if (strcmp(entries->list.items[number - 1].key->text, key) == 0)
            return &entries->list.items[number - 1];
    return NULL;
}

bool tq_entries_add(struct tq_entries *entries, struct tq_entry entry)
{
    return TQ_PUSH(entries->list, entry) &&
           (!entry.key ||
            tq_table_add(&entries->by_key, hash_key(entry.key->text), entries->list.count));
}

void tq_entries_free(struct tq_entries *entries)
{
    free(entries->list.items);
    tq_table_free(&entries->by_key);
}

const struct tq_value *tq_value_create(struct tq_arena *arena, const struct tq_value *model,
                                       const struct tq_entry *entries, size_t count)
{
    struct tq_value *value = tq_arena_alloc(arena, sizeof *value);
    if (!value)
        return NULL;
    *value = *model;
    value->count = count;
    value->entries = count ? tq_arena_copy(arena, entries, count * sizeof *entries) : NULL;
    return count && !value->entries ? NULL : value;
}

static bool is_list_of_names(const struct tq_value *value)
{
    for (size_t i = 0; i < value->count; i++)
        if (value->entries[i].value->kind != TQ_VALUE_TEXT)
            return false;
    return value->kind == TQ_VALUE_LIST;
}

static bool overlay(struct tq_arena *arena, struct tq_entries *merged, const struct tq_value *map)
{
    for (size_t i = 0; i < map->count; i++) {
        struct tq_entry entry = map->entries[i];
        if (!entry.key)
            entry = (struct tq_entry){ entry.value, &blank };
        struct tq_entry *old = tq_entries_find(merged, entry.key->text);
        if (old)
            old->value = tq_value_merge(arena, old->value, entry.value);
        if (old ? !old->value : !tq_entries_add(merged, entry))
            return false;
    }
    return true;
}

const struct tq_value *tq_value_merge(struct tq_arena *arena, const struct tq_value *lower,
                                      const struct tq_value *upper)
{
    if (upper->kind == TQ_VALUE_BLANK && !lower->text && !is_list_of_names(lower))
        return lower;
    if (upper->kind != TQ_VALUE_MAP || (lower->kind != TQ_VALUE_MAP && !is_list_of_names(lower)))
        return upper;
    struct tq_entries merged = { 0 };
    const struct tq_value *map = NULL;
    if (overlay(arena, &merged, lower) && overlay(arena, &merged, upper))
        map = tq_value_create(arena, upper, merged.list.items, merged.list.count);
    tq_entries_free(&merged);
    return map;
}

const struct tq_value *tq_value_as_map(struct tq_arena *arena, const struct tq_value *names)
{
    static const struct tq_value empty = { .kind = TQ_VALUE_MAP }; /* a merge may return it */
    if (names->text)
        return tq_value_create(arena, &empty, &(struct tq_entry){ names, &blank }, 1);
    return tq_value_merge(arena, names, &empty);
}

const struct tq_value *tq_value_nest(struct tq_arena *arena, const char *key, size_t length,
                                     const struct tq_value *value)
{
    if (!value)
        return NULL;
    struct tq_value map = { .kind = TQ_VALUE_MAP, .file = value->file, .line = value->line };
    struct tq_value name = map;
    name.kind = TQ_VALUE_TEXT;
    name.text = tq_arena_copy(arena, key, length);
    struct tq_entry entry = { tq_value_create(arena, &name, NULL, 0), value };
    return name.text && entry.key ? tq_value_create(arena, &map, &entry, 1) : NULL;
}

const struct tq_value *tq_value_with(struct tq_arena *arena, const struct tq_value *map,
                                     const char *key, const struct tq_value *value)
{
    const struct tq_value *upper = tq_value_nest(arena, key, strlen(key), value);
    return map && upper ? tq_value_merge(arena, map, upper) : NULL;
}

const struct tq_value *tq_value_without(struct tq_arena *arena, const struct tq_value *map,
                                        const char *key)
{
    if (!map)
        return NULL;
    struct tq_value unset = { TQ_VALUE_UNSET, map->file, map->line, .text = "null" };
    return tq_value_with(arena, map, key, tq_value_create(arena, &unset, NULL, 0));
}

const struct tq_value *tq_value_get(const struct tq_value *map, const char *key)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_entry *entry = &map->entries[i];
        if (strcmp(entry->key->text, key) == 0)
            return entry->value->kind == TQ_VALUE_UNSET ? NULL : entry->value;
    }
    return NULL;
}

const struct tq_value *tq_value_given(const struct tq_value *map, const char *key)
{
    const struct tq_value *value = tq_value_get(map, key);
    return value && value->kind != TQ_VALUE_BLANK ? value : NULL;
}
