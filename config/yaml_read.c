#include "config/yaml_read.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "config/yaml_events.h"

/* Aliases cost nothing here, but whoever walks the tree meets each one in full. */
#define MAX_ALIASED_VALUES 10000000
#define TEXT_BYTES_PER_VALUE 16

/* A value, with its size once all aliases are written out. */
struct parsed {
    const struct tq_value *value;
    size_t size;
    int height;
};

struct reader {
    struct tq_yaml_events events;
    struct tq_arena *arena;
    struct tq_error *err;
    struct tq_entries anchor_names;
    TQ_ARRAY(struct parsed) anchors; /* in the order of their names */
    size_t aliased_size;
    int depth;
};

#define fail(reader, ...)                                                                          \
    tq_bad_input_at((reader)->err, (reader)->events.origin,                                        \
                    tq_yaml_events_line(&(reader)->events), __VA_ARGS__)

static int read_value(struct reader *reader, struct parsed *out);

bool tq_yaml_is_null(const char *text)
{
    return strcmp(text, "~") == 0 || strcmp(text, "null") == 0 || strcmp(text, "Null") == 0 ||
           strcmp(text, "NULL") == 0;
}

static int advance(struct reader *reader)
{
    return tq_yaml_events_next(&reader->events, reader->err);
}

static struct tq_value value_here(const struct reader *reader, enum tq_value_kind kind)
{
    return (struct tq_value){ .kind = kind,
                              .file = reader->events.origin,
                              .line = tq_yaml_events_line(&reader->events) };
}

/* Returns NULL without memory. */
static const struct tq_value *create_text(struct reader *reader, enum tq_value_kind kind,
                                          const char *text)
{
    struct tq_value model = value_here(reader, kind);
    model.text = tq_arena_copy(reader->arena, text, strlen(text));
    return model.text ? tq_value_create(reader->arena, &model, NULL, 0) : NULL;
}

static int check_depth(struct reader *reader, int height)
{
    if (reader->depth + height > TQ_MAX_TREE_DEPTH)
        return fail(reader, "the YAML is nested more than %d deep", TQ_MAX_TREE_DEPTH);
    return 0;
}

static int read_scalar(struct reader *reader, struct parsed *out)
{
    const yaml_event_t *event = &reader->events.event;
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length)
        return fail(reader, "the text holds a NUL character");
    enum tq_value_kind kind = TQ_VALUE_TEXT;
    if (event->data.scalar.plain_implicit && (!*text || tq_yaml_is_null(text)))
        kind = *text ? TQ_VALUE_UNSET : TQ_VALUE_BLANK;
    *out = (struct parsed){ .value = create_text(reader, kind, text),
                            .size = 1 + event->data.scalar.length / TEXT_BYTES_PER_VALUE };
    return out->value ? 0 : tq_out_of_memory(reader->err);
}

static int read_alias(struct reader *reader, struct parsed *out)
{
    const char *name = (const char *)reader->events.event.data.alias.anchor;
    const struct tq_entry *anchor = tq_entries_find(&reader->anchor_names, name);
    if (!anchor)
        return fail(reader, "the alias *%.64s has no anchor &%.64s that ends before it", name,
                    name);
    *out = reader->anchors.items[anchor - reader->anchor_names.list.items];
    reader->aliased_size += out->size;
    if (reader->aliased_size > MAX_ALIASED_VALUES)
        return fail(reader, "aliases expand to more than 10,000,000 values");
    return check_depth(reader, out->height);
}

static int set_anchor(struct reader *reader, const struct tq_value *name, struct parsed parsed)
{
    const struct tq_entry *old = tq_entries_find(&reader->anchor_names, name->text);
    if (old)
        reader->anchors.items[old - reader->anchor_names.list.items] = parsed;
    else if (!TQ_PUSH(reader->anchors, parsed) ||
             !tq_entries_add(&reader->anchor_names, (struct tq_entry){ .key = name }))
        return tq_out_of_memory(reader->err);
    return 0;
}

/* Reads a key, and moves on to its value. */
static int read_key(struct reader *reader, const struct tq_entries *entries, struct parsed *key)
{
    if (read_value(reader, key) != 0)
        return -1;
    const char *name = key->value->text;
    if (!name || key->value->kind == TQ_VALUE_BLANK)
        return fail(reader, "a key must be a name");
    const struct tq_entry *first = tq_entries_find(entries, name);
    if (first && first->key->line)
        return fail(reader, "the key \"%.64s\" is given twice; it is also on line %lu", name,
                    first->key->line);
    return first ? fail(reader, "the key \"%.64s\" is given twice", name) : advance(reader);
}

static int read_entries(struct reader *reader, bool has_keys, struct tq_entries *entries,
                        struct parsed *whole)
{
    while (advance(reader) == 0) {
        yaml_event_type_t type = reader->events.event.type;
        if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT)
            return 0;
        struct parsed key = { 0 };
        struct parsed item;
        if ((has_keys && read_key(reader, entries, &key) != 0) || read_value(reader, &item) != 0)
            return -1;
        if (!tq_entries_add(entries, (struct tq_entry){ key.value, item.value }))
            return tq_out_of_memory(reader->err);
        whole->size += key.size + item.size;
        if (item.height >= whole->height)
            whole->height = item.height + 1;
    }
    return -1;
}

static int inherit(struct reader *reader, struct tq_entries *entries, const struct tq_value *map)
{
    if (map->kind != TQ_VALUE_MAP)
        return tq_bad_value(reader->err, map, "<< takes a map, or a list of maps");
    for (size_t i = 0; i < map->count; i++)
        if (!tq_entries_find(entries, map->entries[i].key->text) &&
            !tq_entries_add(entries, map->entries[i]))
            return tq_out_of_memory(reader->err);
    return 0;
}

/* Replaces the `<<` entry by those that it brings. After that, `entries` cannot be searched. */
static int resolve_merge(struct reader *reader, struct tq_entries *entries)
{
    const struct tq_entry *merge = tq_entries_find(entries, "<<");
    if (!merge)
        return 0;
    assert(entries->list.items);
    size_t at = (size_t)(merge - entries->list.items);
    const struct tq_value *source = merge->value;
    bool is_list = source->kind == TQ_VALUE_LIST;
    for (size_t i = 0; i < (is_list ? source->count : 1); i++)
        if (inherit(reader, entries, is_list ? source->entries[i].value : source) != 0)
            return -1;
    for (entries->list.count--; at < entries->list.count; at++)
        entries->list.items[at] = entries->list.items[at + 1];
    return 0;
}

static int read_collection(struct reader *reader, enum tq_value_kind kind, struct parsed *out)
{
    if (check_depth(reader, 1) != 0)
        return -1;
    struct tq_value model = value_here(reader, kind);
    struct tq_entries entries = { 0 };
    *out = (struct parsed){ .size = 1, .height = 1 };
    reader->depth++;
    int status = read_entries(reader, kind == TQ_VALUE_MAP, &entries, out);
    reader->depth--;
    if (status == 0 && kind == TQ_VALUE_MAP)
        status = resolve_merge(reader, &entries);
    if (status == 0) {
        out->value = tq_value_create(reader->arena, &model, entries.list.items, entries.list.count);
        status = out->value ? 0 : tq_out_of_memory(reader->err);
    }
    tq_entries_free(&entries);
    return status;
}

/* Reads the value that starts with the latest event. */
static int read_value(struct reader *reader, struct parsed *out)
{
    const yaml_event_t *event = &reader->events.event;
    yaml_event_type_t type = event->type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, out);
    /* Scalars, lists and maps all begin with these two members. */
    const char *anchor = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && *tag == '!')
        return fail(reader, "the tag %.64s has no meaning here", tag);
    const struct tq_value *name = anchor ? create_text(reader, TQ_VALUE_TEXT, anchor) : NULL;
    if (anchor && !name)
        return tq_out_of_memory(reader->err);
    enum tq_value_kind kind = type == YAML_MAPPING_START_EVENT ? TQ_VALUE_MAP : TQ_VALUE_LIST;
    if (type == YAML_SCALAR_EVENT ? read_scalar(reader, out) : read_collection(reader, kind, out))
        return -1;
    return name ? set_anchor(reader, name, *out) : 0;
}

/* Blank documents, as after a stray `---`, do not count. */
static int read_documents(struct reader *reader, const struct tq_value **root)
{
    *root = create_text(reader, TQ_VALUE_BLANK, "");
    if (!*root)
        return tq_out_of_memory(reader->err);
    while (advance(reader) == 0) {
        if (reader->events.event.type == YAML_STREAM_END_EVENT)
            return 0;
        if (reader->events.event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct parsed document;
        if (advance(reader) != 0 || read_value(reader, &document) != 0)
            return -1;
        if (document.value->kind == TQ_VALUE_BLANK)
            continue;
        if ((*root)->kind != TQ_VALUE_BLANK)
            return tq_bad_value(reader->err, document.value,
                                "a second YAML document starts here; remove the --- before it");
        *root = document.value;
    }
    return -1;
}

static const struct tq_value *read_and_close(struct reader *reader, int open_status)
{
    const struct tq_value *root = NULL;
    bool is_read = open_status == 0 && read_documents(reader, &root) == 0;
    tq_yaml_events_close(&reader->events);
    tq_entries_free(&reader->anchor_names);
    free(reader->anchors.items);
    return is_read ? root : NULL;
}

const struct tq_value *tq_yaml_read_file(struct tq_arena *arena, const char *path,
                                         struct tq_error *err)
{
    struct reader reader = { .arena = arena, .err = err };
    const char *kept_path = tq_arena_copy(arena, path, strlen(path));
    return read_and_close(&reader, kept_path
                                       ? tq_yaml_events_open_file(&reader.events, kept_path, err)
                                       : tq_out_of_memory(err));
}

const struct tq_value *tq_yaml_read_stream(struct tq_arena *arena, const char *origin, FILE *stream,
                                           struct tq_error *err)
{
    struct reader reader = { .arena = arena, .err = err };
    return read_and_close(&reader, tq_yaml_events_open_stream(&reader.events, origin, stream, err));
}

const struct tq_value *tq_yaml_read_text(struct tq_arena *arena, const char *origin,
                                         const char *text, struct tq_error *err)
{
    struct reader reader = { .arena = arena, .err = err };
    return read_and_close(&reader, tq_yaml_events_open_text(&reader.events, origin, text, err));
}
