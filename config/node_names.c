#include "config/node_names.h"

#include <stdlib.h>
#include <string.h>

#include "config/name_ranges.h"
#include "config/name_rules.h"
#include "core/base/units.h"

struct listing {
    struct tq_node_names *names;
    const struct tq_value *pattern;
};

static int add_nodes(struct tq_node_names *names, int64_t count, const struct tq_value *where,
                     struct tq_error *err)
{
    if (count > TQ_MAX_NODES - names->node_count)
        return tq_bad_value(err, where, "the site has more than 1,000,000 nodes");
    names->node_count += (uint32_t)count;
    return 0;
}

static int add_name(void *self, const char *name, size_t length, struct tq_error *err)
{
    struct listing *listing = self;
    struct tq_node_names *names = listing->names;
    if (tq_check_name(TQ_NAME_OF_NODE, name, listing->pattern, err) != 0 ||
        add_nodes(names, 1, listing->pattern, err) != 0)
        return -1;
    struct tq_listed_name listed = { listing->pattern, (uint32_t)names->text.count,
                                     (uint32_t)length };
    if (!TQ_RESERVE(names->text, names->text.count + length + 1) || !TQ_PUSH(names->listed, listed))
        return tq_out_of_memory(err);
    memcpy(names->text.items + names->text.count, name, length + 1);
    names->text.count += length + 1;
    return 0;
}

static int add_pattern(void *self, const struct tq_value *pattern, struct tq_error *err)
{
    struct listing listing = { self, pattern };
    return tq_expand_names(pattern, add_name, &listing, err);
}

int tq_node_names_add_class(struct tq_node_names *names, const struct tq_value *key,
                            const struct tq_value *map, int64_t *count, struct tq_arena *arena,
                            struct tq_error *err)
{
    struct tq_class_names added = { .key = key,
                                    .name_length = strlen(key->text),
                                    .first_node = names->node_count,
                                    .first_listed = (uint32_t)names->listed.count };
    if (tq_read_texts(map, "names", add_pattern, names, arena, &added.patterns, err) != 0)
        return -1;
    const struct tq_value *given = tq_value_get(map, "names");
    if (given && !added.patterns.count)
        return tq_bad_value(err, given, "names lacks a value");
    if (!added.patterns.count && add_nodes(names, *count < 0 ? 1 : *count, key, err) != 0)
        return -1;
    added.count = names->node_count - added.first_node;
    if (*count >= 0 && *count != added.count)
        return tq_bad_value(err, tq_value_get(map, "count"),
                            "count is %lld, but names gives %u; leave count out to use the names",
                            (long long)*count, added.count);
    *count = added.count;
    return TQ_PUSH(names->classes, added) ? 0 : tq_out_of_memory(err);
}

static size_t write_numbered(const struct tq_class_names *node_class, uint32_t number,
                             char name[TQ_NODE_NAME_SIZE])
{
    char digits[TQ_NUMBER_TEXT_SIZE];
    size_t digit_count = tq_format_integer(digits, number);
    memcpy(name, node_class->key->text, node_class->name_length);
    memcpy(name + node_class->name_length, digits, digit_count + 1);
    return node_class->name_length + digit_count;
}

size_t tq_node_names_get(const struct tq_node_names *names, uint32_t node,
                         char name[TQ_NODE_NAME_SIZE])
{
    /* The last class that starts at or before the node, which passes over empty ones. */
    const struct tq_class_names *node_class = names->classes.items;
    for (size_t left = names->classes.count; left > 1; left -= left / 2)
        if (node_class[left / 2].first_node <= node)
            node_class += left / 2;
    uint32_t index = node - node_class->first_node;
    if (!node_class->patterns.count)
        return write_numbered(node_class, index + 1, name);
    const struct tq_listed_name *listed = &names->listed.items[node_class->first_listed + index];
    memcpy(name, names->text.items + listed->offset, listed->length + 1);
    return listed->length;
}

/* `numbered` holds the numbered classes, each as its index plus one. */
static const struct tq_class_names *find_class(const struct tq_node_names *names,
                                               const struct tq_table *numbered, const char *name,
                                               size_t length)
{
    uint64_t hash = tq_hash_bytes(0, name, length);
    for (size_t probes = 0, number; (number = tq_table_next(numbered, hash, &probes));) {
        const struct tq_class_names *found = &names->classes.items[number - 1];
        if (found->name_length == length && memcmp(found->key->text, name, length) == 0)
            return found;
    }
    return NULL;
}

/* Fails if `name` is that of a numbered node, whose number has at least `least_digits`. */
static int check_not_numbered(const struct tq_node_names *names, const struct tq_table *numbered,
                              const char *name, size_t least_digits, const struct tq_value *where,
                              struct tq_error *err)
{
    size_t length = strlen(name);
    uint32_t number = 0;
    uint32_t place = 1;
    for (size_t digits = 1; digits <= TQ_MAX_NODE_DIGITS && digits < length;
         digits++, place *= 10) {
        char digit = name[length - digits];
        if (digit < '0' || digit > '9')
            break;
        number += (uint32_t)(digit - '0') * place;
        if (digit == '0' || digits < least_digits)
            continue;
        const struct tq_class_names *owner = find_class(names, numbered, name, length - digits);
        if (owner && number <= owner->count)
            return tq_bad_value(err, where,
                                "two nodes are named \"%.64s\": one here, and node %u of the class "
                                "\"%.64s\"; rename a class or give it names",
                                name, number, owner->key->text);
    }
    return 0;
}

/* If the class a1 shares any name with the class a, it shares its first, a11. */
static int check_numbered(const struct tq_node_names *names, struct tq_table *numbered,
                          struct tq_error *err)
{
    const struct tq_class_names *classes = names->classes.items;
    for (size_t i = 0; i < names->classes.count; i++) {
        uint64_t hash = tq_hash_bytes(0, classes[i].key->text, classes[i].name_length);
        if (!classes[i].patterns.count && !tq_table_add(numbered, hash, i + 1))
            return tq_out_of_memory(err);
    }
    for (size_t i = 0; i < names->classes.count; i++) {
        if (classes[i].patterns.count || !classes[i].count)
            continue;
        char first[TQ_NODE_NAME_SIZE];
        write_numbered(&classes[i], 1, first);
        if (check_not_numbered(names, numbered, first, 2, classes[i].key, err) != 0)
            return -1;
    }
    return 0;
}

/* `seen` holds the listed names before this one, each as its index plus one. */
static int check_not_listed(const struct tq_node_names *names, struct tq_table *seen, size_t index,
                            struct tq_error *err)
{
    const struct tq_listed_name *listed = &names->listed.items[index];
    const char *name = names->text.items + listed->offset;
    uint64_t hash = tq_hash_bytes(0, name, listed->length);
    for (size_t probes = 0, number; (number = tq_table_next(seen, hash, &probes));) {
        const struct tq_listed_name *other = &names->listed.items[number - 1];
        if (strcmp(names->text.items + other->offset, name) == 0)
            return tq_bad_value(err, listed->pattern,
                                "two nodes are named \"%.64s\": one here, and one in \"%.64s\"",
                                name, other->pattern->text);
    }
    return tq_table_add(seen, hash, index + 1) ? 0 : tq_out_of_memory(err);
}

int tq_node_names_check_unique(const struct tq_node_names *names, struct tq_error *err)
{
    struct tq_table numbered = { 0 };
    struct tq_table seen = { 0 };
    int status = check_numbered(names, &numbered, err);
    for (size_t i = 0; status == 0 && i < names->listed.count; i++) {
        const struct tq_listed_name *listed = &names->listed.items[i];
        status = check_not_numbered(names, &numbered, names->text.items + listed->offset, 1,
                                    listed->pattern, err);
        if (status == 0)
            status = check_not_listed(names, &seen, i, err);
    }
    tq_table_free(&numbered);
    tq_table_free(&seen);
    return status;
}

void tq_node_names_free(struct tq_node_names *names)
{
    free(names->classes.items);
    free(names->listed.items);
    free(names->text.items);
    *names = (struct tq_node_names){ 0 };
}
