/* Turns the levels of factors into layers of a site. */
#include <stdlib.h>
#include <string.h>

#include "config/yaml_read.h"
#include "experiments/study_factor.h"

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

static bool has_index(const char *key)
{
    for (size_t length; *key; key += length + (key[length] != '\0')) {
        length = strcspn(key, SEPARATORS);
        if (length > 0 && strspn(key, "0123456789") == length)
            return true;
    }
    return false;
}

static const struct tq_value *resolved_site(const struct tq_config_sources *common,
                                            const struct tq_overlay *overlay, const char *origin,
                                            struct tq_arena *arena, struct tq_error *err)
{
    struct tq_arm *arm = tq_arm_create("", common, overlay, 0, err);
    const struct tq_value *site =
        arm ? tq_yaml_read_text(arena, origin, arm->site_text, err) : NULL;
    tq_arm_destroy(arm);
    return site;
}

int tq_treatment_overlay(const struct tq_treatment *treatment,
                         const struct tq_config_sources *common, struct tq_treatment_trees *trees,
                         struct tq_overlay *overlay, struct tq_arena *arena, struct tq_error *err)
{
    *overlay = treatment->overlay;
    if (overlay->tree_count)
        trees->items[0] = overlay->trees[0];
    overlay->trees = trees->items;
    for (size_t i = 0; i < treatment->count; i++) {
        const struct tq_factor *factor = &treatment->factors[i];
        const struct tq_value *value = factor->levels[treatment->levels[i]].value, *site = NULL;
        if (has_index(factor->key) &&
            !(site = resolved_site(common, overlay, value->file, arena, err)))
            return -1;
        const struct tq_value *layer = tq_dotted_layer(factor->key, value, site, arena, err);
        if (!layer)
            return -1;
        trees->items[overlay->tree_count++] = layer;
    }
    return 0;
}

struct tq_arm *tq_treatment_arm(const struct tq_treatment *treatment, const char *name,
                                const struct tq_config_sources *common, int64_t pool_cores,
                                struct tq_arena *arena, struct tq_error *err)
{
    struct tq_treatment_trees trees;
    struct tq_overlay overlay;
    if (tq_treatment_overlay(treatment, common, &trees, &overlay, arena, err) < 0)
        return NULL;
    return tq_arm_create(name, common, &overlay, pool_cores, err);
}
