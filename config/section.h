/* The sections of a site file. Each is one file here, and a line in both lists of config.c. */
#ifndef TQ_CONFIG_SECTION_H
#define TQ_CONFIG_SECTION_H

#include "config/config.h"
#include "config/keys.h"
#include "config/node_names.h"
#include "config/yaml_write.h"

struct tq_config_store {
    struct tq_arena arena; /* the tree, and what sections make of it */
    struct tq_node_names node_names;
};

struct tq_section {
    const char *name;
    struct tq_key_group keys;
    /* `map` is empty if no layer has the section. Returns 0, or -1 with `err` filled. */
    int (*read)(struct tq_config *config, const struct tq_value *map, struct tq_error *err);
    /* Writes the entries of the section's map. */
    void (*write)(const struct tq_config *config, struct tq_yaml_writer *writer);
};

extern const struct tq_section tq_nodes_section, tq_policy_section, tq_sim_section;

tq_vocabulary tq_backfill_names;

/* Every group of keys in a site file, then NULL. */
extern const struct tq_key_group *const tq_site_key_groups[];

#endif
