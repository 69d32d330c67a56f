#include "config/tree.h"

#include <stdlib.h>
#include <string.h>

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

static bool overlay(struct tq_arena *arena, struct tq_entries *merged, const struct tq_value *map)
{
    for (size_t i = 0; i < map->count; i++) {
        struct tq_entry *old = tq_entries_find(merged, map->entries[i].key->text);
        if (old)
            old->value = tq_value_merge(arena, old->value, map->entries[i].value);
        if (old ? !old->value : !tq_entries_add(merged, map->entries[i]))
            return false;
    }
    return true;
}

const struct tq_value *tq_value_merge(struct tq_arena *arena, const struct tq_value *lower,
                                      const struct tq_value *upper)
{
    if (lower->kind == TQ_VALUE_MAP && upper->kind == TQ_VALUE_BLANK)
        return lower;
    if (lower->kind != TQ_VALUE_MAP || upper->kind != TQ_VALUE_MAP)
        return upper;
    struct tq_entries merged = { 0 };
    const struct tq_value *map = NULL;
    if (overlay(arena, &merged, lower) && overlay(arena, &merged, upper))
        map = tq_value_create(arena, upper, merged.list.items, merged.list.count);
    tq_entries_free(&merged);
    return map;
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
