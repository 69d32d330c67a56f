/* A YAML document as a tree whose values know their file and line. Values live in an arena and
 * never change, so aliases and merged layers share them. */
#ifndef TQ_CONFIG_TREE_H
#define TQ_CONFIG_TREE_H

#include <stdbool.h>

#include "config/arena.h"
#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/table.h"

#define TQ_MAX_TREE_DEPTH 64

enum tq_value_kind {
    TQ_VALUE_BLANK, /* nothing was written */
    TQ_VALUE_UNSET, /* `null`, which takes back what an earlier layer set */
    TQ_VALUE_TEXT,
    TQ_VALUE_LIST,
    TQ_VALUE_MAP,
};

struct tq_entry {
    const struct tq_value *key; /* NULL in a list */
    const struct tq_value *value;
};

struct tq_value {
    enum tq_value_kind kind;
    const char *file;   /* or the option that gave the value */
    unsigned long line; /* 0 for an option */
    const char *text;   /* NULL for a list or a map */
    const struct tq_entry *entries;
    size_t count;
};

#define tq_bad_value(err, value, ...)                                                              \
    tq_bad_input_at(err, (value)->file, (value)->line, __VA_ARGS__)

/* A list or a map that is being built. Start from zero. */
struct tq_entries {
    TQ_ARRAY(struct tq_entry) list;
    struct tq_table by_key;
};

/* NULL if there is no such key. Valid until the next addition. */
struct tq_entry *tq_entries_find(const struct tq_entries *entries, const char *key);

/* False without memory. */
bool tq_entries_add(struct tq_entries *entries, struct tq_entry entry);

void tq_entries_free(struct tq_entries *entries);

/* Each returns a new value, or NULL without memory. */

/* Like `model`, but with a copy of these entries. */
const struct tq_value *tq_value_create(struct tq_arena *arena, const struct tq_value *model,
                                       const struct tq_entry *entries, size_t count);

/* Maps merge key by key, keeping the order of `lower`; anything else in `upper` replaces. A blank
 * leaves a map or a list of maps as it is, and under a map a list of names counts as a map of
 * blanks. */
const struct tq_value *tq_value_merge(struct tq_arena *arena, const struct tq_value *lower,
                                      const struct tq_value *upper);

/* A name, or a list of names, as a map from each to a blank. */
const struct tq_value *tq_value_as_map(struct tq_arena *arena, const struct tq_value *names);

/* A map whose one key is the first `length` bytes of `key`. Accepts NULL, and then gives it. */
const struct tq_value *tq_value_nest(struct tq_arena *arena, const char *key, size_t length,
                                     const struct tq_value *value);

/* `map` with `value` laid over its `key`. Accepts NULL for either, and then gives it. */
const struct tq_value *tq_value_with(struct tq_arena *arena, const struct tq_value *map,
                                     const char *key, const struct tq_value *value);

/* `map` with `key` set to null. Accepts NULL, and then gives it. */
const struct tq_value *tq_value_without(struct tq_arena *arena, const struct tq_value *map,
                                        const char *key);

/* The value of `key`, or NULL if it is missing or unset. It scans, so it is for small maps. */
const struct tq_value *tq_value_get(const struct tq_value *map, const char *key);

/* The same, but NULL for a blank too. */
const struct tq_value *tq_value_given(const struct tq_value *map, const char *key);

#endif
