#include "config/config.h"

#include <stdlib.h>

#include "config/layers.h"
#include "config/section.h"

/* In the order in which they are read, so one may refer to those before it. */
static const struct tq_section *const sections[] = { &tq_nodes_section, &tq_policy_section,
                                                     &tq_sim_section };

static const char *section_names(size_t index)
{
    return index < TQ_COUNT_OF(sections) ? sections[index]->name : NULL;
}

static const struct tq_key_group top_keys = { .place = "at the top level", .keys = section_names };

const struct tq_key_group *const tq_site_key_groups[] = { &top_keys, &tq_nodes_section.keys,
                                                          &tq_policy_section.keys,
                                                          &tq_sim_section.keys, NULL };

static int resolve(struct tq_config *config, const struct tq_config_sources *sources,
                   struct tq_error *err)
{
    static const struct tq_value absent = { .kind = TQ_VALUE_MAP };
    const struct tq_value *root = tq_merge_layers(sources, &config->store->arena, err);
    if (!root || tq_check_keys(root, &top_keys, tq_site_key_groups, err) != 0)
        return -1;
    for (size_t i = 0; i < TQ_COUNT_OF(sections); i++) {
        const struct tq_value *map = tq_value_get(root, sections[i]->name);
        if (!map)
            map = &absent;
        if (tq_check_map(map, sections[i]->name, err) != 0 ||
            sections[i]->read(config, map, err) != 0)
            return -1;
    }
    return 0;
}

struct tq_config *tq_config_load(const struct tq_config_sources *sources, struct tq_error *err)
{
    struct tq_config *config = calloc(1, sizeof *config);
    if (config)
        config->store = calloc(1, sizeof *config->store);
    if (!config || !config->store) {
        free(config);
        (void)tq_out_of_memory(err);
        return NULL;
    }
    config->epoch_ms = TQ_NO_TIME;
    if (resolve(config, sources, err) == 0)
        return config;
    tq_config_destroy(config);
    return NULL;
}

void tq_config_destroy(struct tq_config *config)
{
    if (!config)
        return;
    tq_node_names_free(&config->store->node_names);
    tq_arena_free(&config->store->arena);
    free(config->store);
    free(config);
}

int tq_config_write(const struct tq_config *config, FILE *out, struct tq_error *err)
{
    struct tq_yaml_writer *writer = tq_yaml_writer_create(out);
    if (!writer)
        return tq_out_of_memory(err);
    tq_yaml_begin_map(writer);
    for (size_t i = 0; i < TQ_COUNT_OF(sections); i++) {
        tq_yaml_write_text(writer, sections[i]->name);
        tq_yaml_begin_map(writer);
        sections[i]->write(config, writer);
        tq_yaml_end_map(writer);
    }
    tq_yaml_end_map(writer);
    return tq_yaml_writer_finish(writer, err);
}
