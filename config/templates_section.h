/* `templates`, and the `filter` key that they share with `policy`. Each function that gives an int
 * returns 0, or -1 with `err` filled. */
#ifndef TQ_CONFIG_TEMPLATES_SECTION_H
#define TQ_CONFIG_TEMPLATES_SECTION_H

#include "config/policy_parts.h"
#include "core/template.h"

extern const struct tq_section tq_templates_section;
extern const struct tq_key_group tq_default_keys, tq_constraint_keys;

tq_speller tq_spell_out_templates, tq_spell_out_filter;

/* Reads the `filter` of a map, if it has one. The store owns the script. */
int tq_read_filter(struct tq_config_store *store, const struct tq_value *map,
                   enum tq_script_role role, const struct tq_filter **filter, struct tq_error *err);

/* Reads a template's `constraints`, and its `defaults`, which must keep to them. */
int tq_read_template_values(struct tq_config *config, const struct tq_value *map,
                            struct tq_template *template, struct tq_error *err);

#endif
