#include "experiments/study_layers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/dotted.h"
#include "config/keys.h"
#include "config/layers.h"

/* The keys of an arm that are not those of a site. */
TQ_VOCABULARY(word_keys, "preset", "file", "site", "config")

static const struct tq_value empty_map = { .kind = TQ_VALUE_MAP };

const char *tq_study_path(struct tq_study_file *file, const char *path)
{
    const char *slash = strrchr(file->path, '/');
    if (*path == '/' || !slash || strncmp(file->path, "/dev/", strlen("/dev/")) == 0)
        return path;
    char *whole;
    if (asprintf(&whole, "%.*s%s", (int)(slash + 1 - file->path), file->path, path) < 0)
        return NULL;
    const char *kept = tq_arena_copy(&file->arena, whole, strlen(whole));
    free(whole);
    return kept;
}

static int add_dotted(struct tq_study_file *file, const struct tq_entry *entry,
                      const struct tq_value **layer, struct tq_error *err)
{
    struct tq_value placed = *entry->value;
    placed.line = entry->key->line; /* which the keys that are made from it then have */
    const struct tq_value *value =
        tq_value_create(&file->arena, &placed, placed.entries, placed.count);
    if (!value)
        return tq_out_of_memory(err);
    const struct tq_value *more =
        tq_dotted_layer(entry->key->text, value, *layer, &file->arena, err);
    if (!more)
        return -1;
    *layer = tq_value_merge(&file->arena, *layer, more);
    return *layer ? 0 : tq_out_of_memory(err);
}

static int add_all_dotted(struct tq_study_file *file, const struct tq_value *map, const char *name,
                          const struct tq_value **layer, struct tq_error *err)
{
    if (tq_check_map(map, name, err) < 0)
        return -1;
    for (size_t i = 0; i < map->count; i++)
        if (add_dotted(file, &map->entries[i], layer, err) < 0)
            return -1;
    return 0;
}

int tq_study_read_settings(struct tq_study_file *file, const struct tq_value *settings,
                           struct tq_error *err)
{
    const struct tq_value *layer = &empty_map;
    if (add_all_dotted(file, settings, "a site", &layer, err) < 0)
        return -1;
    return TQ_PUSH(file->layers, layer) ? 0 : tq_out_of_memory(err);
}

static int add_site_file(struct tq_study_file *file, const struct tq_value *name,
                         struct tq_error *err)
{
    const char *path = tq_study_path(file, name->text);
    if (!path || !TQ_PUSH(file->site_paths, path))
        return tq_out_of_memory(err);
    if (access(path, R_OK) != 0)
        return tq_bad_value(err, name, "cannot read %.200s: %s", path, strerror(errno));
    const struct tq_value *layer = tq_read_site_layer(&file->arena, path, err);
    if (!layer)
        return -1;
    return TQ_PUSH(file->layers, layer) ? 0 : tq_out_of_memory(err);
}

int tq_study_read_site(struct tq_study_file *file, const struct tq_value *site,
                       struct tq_error *err)
{
    bool is_list = site->kind == TQ_VALUE_LIST;
    for (size_t i = 0; i < (is_list ? site->count : 1); i++) {
        const struct tq_value *layer = is_list ? site->entries[i].value : site;
        if ((layer->kind == TQ_VALUE_TEXT ? add_site_file : tq_study_read_settings)(file, layer,
                                                                                    err) < 0)
            return -1;
    }
    file->site_layer_count = file->layers.count;
    return 0;
}

static int read_word(struct tq_study_file *file, const struct tq_value *word,
                     struct tq_study_arm *arm, struct tq_error *err)
{
    size_t index;
    if (word->kind != TQ_VALUE_TEXT || arm->overlay.word)
        return tq_bad_value(err, word, "an arm may name one preset or one file");
    const char *path = tq_study_path(file, word->text);
    if (!path)
        return tq_out_of_memory(err);
    bool is_preset = tq_find_word(tq_preset_names, word->text, &index);
    bool is_file = !is_preset && access(path, F_OK) == 0;
    if (!is_preset && !is_file && !strchr(word->text, '='))
        return tq_bad_value(err, word,
                            "the arm \"%.100s\" is no file beside the study, and no "
                            "preset: %s",
                            word->text, tq_list_words(tq_preset_names).text);
    arm->overlay.word = is_file ? path : word->text;
    return 0;
}

static int read_arm_entry(struct tq_study_file *file, const struct tq_entry *entry,
                          struct tq_study_arm *arm, const struct tq_value **layer,
                          struct tq_error *err)
{
    const char *key = entry->key->text;
    const struct tq_value *value = entry->value;
    size_t index;
    bool is_text = value->kind == TQ_VALUE_TEXT;
    if (strcmp(key, "name") == 0 && is_text) {
        arm->name = value->text;
        return 0;
    }
    if (strcmp(key, "set") == 0 || (strcmp(key, "site") == 0 && !is_text))
        return add_all_dotted(file, value, key, layer, err);
    if (tq_find_word(word_keys, key, &index) || (strcmp(key, "policy") == 0 && is_text))
        return read_word(file, value, arm, err);
    return add_dotted(file, entry, layer, err);
}

static int read_arm_map(struct tq_study_file *file, const struct tq_value *map,
                        struct tq_study_arm *arm, struct tq_error *err)
{
    const struct tq_value **layer = tq_arena_alloc(&file->arena, sizeof(const struct tq_value *));
    if (!layer)
        return tq_out_of_memory(err);
    *layer = &empty_map;
    arm->overlay.trees = layer;
    arm->overlay.tree_count = 1;
    for (size_t i = 0; i < map->count; i++)
        if (read_arm_entry(file, &map->entries[i], arm, layer, err) < 0)
            return -1;
    return 0;
}

/* `name` may be NULL. A blank is the site as it is. */
static int add_arm(struct tq_study_file *file, const char *name, const struct tq_value *value,
                   struct tq_error *err)
{
    struct tq_study_arm arm = { .name = name };
    if (value->kind == TQ_VALUE_LIST)
        return tq_bad_value(err, value, "an arm is a preset, a file or a map of site keys");
    if ((value->kind == TQ_VALUE_TEXT ? read_word : read_arm_map)(file, value, &arm, err) < 0)
        return -1;
    if (!arm.name)
        arm.name = value->kind == TQ_VALUE_TEXT ? value->text : tq_value_line(value, &file->arena);
    for (size_t i = 0; arm.name && i < file->arms.count; i++)
        if (strcmp(file->arms.items[i].name, arm.name) == 0)
            return tq_bad_value(err, value, "two arms are named \"%.64s\"", arm.name);
    return arm.name && TQ_PUSH(file->arms, arm) ? 0 : tq_out_of_memory(err);
}

int tq_study_read_arms(struct tq_study_file *file, const struct tq_value *arms,
                       struct tq_error *err)
{
    if (arms->kind == TQ_VALUE_TEXT)
        return add_arm(file, NULL, arms, err);
    if (arms->count > TQ_MAX_LEVELS)
        return tq_bad_value(err, arms, "a study may have at most 10,000 arms");
    for (size_t i = 0; i < arms->count; i++) {
        const struct tq_entry *entry = &arms->entries[i];
        if (add_arm(file, entry->key ? entry->key->text : NULL, entry->value, err) < 0)
            return -1;
    }
    return 0;
}
