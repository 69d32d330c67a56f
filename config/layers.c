#include "config/layers.h"

#include <string.h>

#include "config/dotted.h"
#include "config/node_table.h"
#include "config/policy_parts.h"
#include "config/templates_section.h"
#include "config/utf8.h"
#include "config/yaml_read.h"

struct layers {
    const struct tq_value *merged;
    struct tq_arena *arena;
    struct tq_error *err;
};

/* Besides these, each backfill policy is a preset. */
static const struct preset {
    const char *name, *origin, *policy;
} presets[] = {
    { "easy++", "-p easy++",
      "{backfill: easy, predictor: recent-mean, recent_jobs: 2, backfill_order: shortest}" },
    { "maui", "-p maui",
      "{backfill: easy, placement: last-available,"
      " priority: {form: raw, age: 1, least: 1, most: 1000000000}}" },
    { "slurm", "-p slurm",
      "{backfill: slurm, backfill_depth: 500, placement: weight,"
      " priority: {form: normalised, job: 1, max_age: 7d, period: 5m},"
      " fairshare: {algorithm: fair-tree, half_life: 7d, period: 5m}}" },
};

static const struct preset *find_preset(const char *name)
{
    for (size_t i = 0; i < TQ_COUNT_OF(presets); i++)
        if (strcmp(presets[i].name, name) == 0)
            return &presets[i];
    return NULL;
}

const char *tq_preset_names(size_t index)
{
    for (size_t i = 0; tq_backfill_names(i); i++)
        if (!find_preset(tq_backfill_names(i)) && index-- == 0)
            return tq_backfill_names(i);
    return index < TQ_COUNT_OF(presets) ? presets[index].name : NULL;
}

bool tq_is_from_preset(const struct tq_value *value)
{
    for (size_t i = 0; i < TQ_COUNT_OF(presets); i++)
        if (value->file == presets[i].origin)
            return true;
    return false;
}

static int add_layer(struct layers *layers, const struct tq_value *layer)
{
    if (layer->kind == TQ_VALUE_UNSET)
        return 0;
    if (tq_respell_key(&layer, "licenses", "licences", layers->arena, layers->err) != 0 ||
        tq_spell_out_key(&layer, "templates", tq_spell_out_templates, layers->arena, layers->err) !=
            0 ||
        tq_spell_out_key(&layer, "policy", tq_spell_out_policy, layers->arena, layers->err) != 0)
        return -1;
    layers->merged = tq_value_merge(layers->arena, layers->merged, layer);
    return layers->merged ? 0 : tq_out_of_memory(layers->err);
}

const struct tq_value *tq_read_site_layer(struct tq_arena *arena, const char *path,
                                          struct tq_error *err)
{
    const struct tq_value *layer = tq_yaml_read_file(arena, path, err);
    if (layer)
        layer = tq_node_table_as_site(arena, layer, err);
    return layer && tq_check_map(layer, "a site file", err) == 0 ? layer : NULL;
}

static int add_file(struct layers *layers, const char *path)
{
    const struct tq_value *layer = tq_read_site_layer(layers->arena, path, layers->err);
    return layer ? add_layer(layers, layer) : -1;
}

static const struct tq_value *read_value(struct layers *layers, const char *origin,
                                         const char *yaml)
{
    const struct tq_value *value = tq_yaml_read_text(layers->arena, origin, yaml, layers->err);
    if (!value || value->kind != TQ_VALUE_BLANK)
        return value;
    (void)tq_bad_value(layers->err, value, "the value is missing; null unsets a key");
    return NULL;
}

static int set_item(struct layers *layers, const char *origin, const char *key, const char *yaml)
{
    const struct tq_value *value = read_value(layers, origin, yaml);
    if (value)
        value = tq_dotted_layer(key, value, layers->merged, layers->arena, layers->err);
    return value ? add_layer(layers, value) : -1;
}

/* The path is the first `length` bytes of `path`: keys joined by dots. */
static int set_path(struct layers *layers, const char *origin, const char *path, size_t length,
                    const char *yaml)
{
    const struct tq_value *value = read_value(layers, origin, yaml);
    if (!value)
        return -1;
    for (int depth = 1; depth <= TQ_MAX_TREE_DEPTH; depth++) {
        const char *dot = memrchr(path, '.', length);
        const char *key = dot ? dot + 1 : path;
        if (key == path + length)
            return tq_bad_value(layers->err, value, "a key is missing");
        value = tq_value_nest(layers->arena, key, (size_t)(path + length - key), value);
        if (!value)
            return tq_out_of_memory(layers->err);
        if (!dot)
            return add_layer(layers, value);
        length = (size_t)(dot - path);
    }
    return tq_bad_value(layers->err, value, "keys are nested more than %d deep", TQ_MAX_TREE_DEPTH);
}

static int add_preset(struct layers *layers, const char *name)
{
    size_t index;
    if (!tq_find_word(tq_preset_names, name, &index))
        return tq_bad_input(layers->err, "unknown preset \"%.64s\"; use %s", name,
                            tq_list_words(tq_preset_names).text);
    const struct preset *preset = find_preset(name);
    if (preset)
        return set_path(layers, preset->origin, "policy", strlen("policy"), preset->policy);
    return set_path(layers, "-p", "policy.backfill", strlen("policy.backfill"), name);
}

static int add_setting(struct layers *layers, const char *setting)
{
    char option[128];
    snprintf(option, sizeof option, "--set %s", setting);
    const char *origin = tq_arena_copy(layers->arena, option, strlen(option));
    if (!origin)
        return tq_out_of_memory(layers->err);
    if (!tq_is_utf8(setting, strlen(setting)))
        return tq_bad_input_at(layers->err, origin, 0, "it is not UTF-8 text");
    const char *equals = strchr(setting, '=');
    if (!equals)
        return tq_bad_input_at(layers->err, origin, 0,
                               "write KEY=VALUE, as in policy.backfill=easy");
    size_t length = (size_t)(equals - setting);
    while (length > 0 && setting[length - 1] == ' ')
        length--;
    const char *key = tq_arena_copy(layers->arena, setting, length);
    if (!key)
        return tq_out_of_memory(layers->err);
    return tq_key_picks_item(key, layers->merged)
               ? set_item(layers, origin, key, equals + 1)
               : set_path(layers, origin, key, length, equals + 1);
}

static int add_each(struct layers *layers, int (*add)(struct layers *, const char *),
                    const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (add(layers, items[i]) != 0)
            return -1;
    return 0;
}

static int add_trees(struct layers *layers, const struct tq_value *const *trees, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tq_check_map(trees[i], "a site", layers->err) != 0 || add_layer(layers, trees[i]) != 0)
            return -1;
    return 0;
}

const struct tq_value *tq_merge_layers(const struct tq_config_sources *sources,
                                       struct tq_arena *arena, struct tq_error *err)
{
    static const struct tq_value nothing = { .kind = TQ_VALUE_MAP };
    struct layers layers = { &nothing, arena, err };
    if (add_trees(&layers, sources->base_trees, sources->base_tree_count) != 0 ||
        add_each(&layers, add_file, sources->files, sources->file_count) != 0 ||
        add_each(&layers, add_preset, sources->presets, sources->preset_count) != 0 ||
        (sources->late_file && add_file(&layers, sources->late_file) != 0) ||
        add_each(&layers, add_setting, sources->settings, sources->setting_count) != 0 ||
        add_trees(&layers, sources->trees, sources->tree_count) != 0)
        return NULL;
    return layers.merged;
}
