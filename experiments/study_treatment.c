/* Turns the levels of factors into layers of a site. */
#include "config/dotted.h"
#include "config/yaml_read.h"
#include "experiments/study_factor.h"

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
        if (tq_key_has_index(factor->key) &&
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
