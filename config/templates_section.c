#include "config/templates_section.h"

#include <string.h>

#include "config/credential_keys.h"

/* Each may have a Lua state of its own. */
#define MOST_TEMPLATES 1000

TQ_VOCABULARY(template_keys, "default", "users", "accounts", "defaults", "constraints", "filter")
TQ_VOCABULARY(other_spellings, "user", "account")
TQ_VOCABULARY(filter_keys, "script", "lua")

static const char *const foreign_names[] = { "limits",      "constraints", "constraint",
                                             "constraints", "script",      "filter",
                                             "lua",         "filter",      "permissions",
                                             "users",       NULL };

int tq_spell_out_filter(const struct tq_value **value, struct tq_arena *arena, struct tq_error *err)
{
    return tq_spell_out_as(value, "script", arena, err) ? -1 : tq_spell_out_lua(value, arena, err);
}

int tq_spell_out_templates(const struct tq_value **value, struct tq_arena *arena,
                           struct tq_error *err)
{
    const struct tq_value *map = *value;
    if (map->kind != TQ_VALUE_MAP || map->count == 0)
        return 0;
    struct tq_entry *entries = tq_arena_copy(arena, map->entries, map->count * sizeof *entries);
    if (!entries)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < map->count; i++)
        if (tq_spell_out_key(&entries[i].value, "filter", tq_spell_out_filter, arena, err) != 0)
            return -1;
    *value = tq_value_create(arena, map, entries, map->count);
    return *value ? 0 : tq_out_of_memory(err);
}

int tq_read_filter(struct tq_config_store *store, const struct tq_value *map,
                   enum tq_script_role role, const struct tq_filter **filter, struct tq_error *err)
{
    static const struct tq_key_group group = { .place = "under filter", .keys = filter_keys };
    const struct tq_value *value = tq_value_get(map, "filter");
    struct tq_script *script = NULL;
    if (!value)
        return 0;
    if (!TQ_RESERVE(store->filters, store->filters.count + 1))
        return tq_out_of_memory(err);
    if (tq_check_site_map(value, "filter", &group, err) != 0 ||
        tq_load_lua(value, role, &script, err) != 0)
        return -1;
    store->filters.items[store->filters.count++] = script;
    *filter = tq_script_filter(script);
    return 0;
}

/* The section is written as the tree has it, so there a script's text replaces its path. */
static int keep_source(struct tq_config_store *store, const struct tq_template *template,
                       struct tq_error *err)
{
    const char *const path[] = { "filter", template->name, tq_templates_section.name };
    struct tq_value source = { .kind = TQ_VALUE_TEXT,
                               .text = tq_script_source(template->filter->self) };
    struct tq_arena *arena = &store->arena;
    const struct tq_value *value = tq_value_without(
        arena, tq_value_nest(arena, "lua", strlen("lua"), tq_value_create(arena, &source, NULL, 0)),
        "script");
    for (size_t i = 0; i < TQ_COUNT_OF(path); i++)
        value = tq_value_nest(arena, path[i], strlen(path[i]), value);
    store->root = value ? tq_value_merge(arena, store->root, value) : NULL;
    return store->root ? 0 : tq_out_of_memory(err);
}

static int read_template(struct tq_config *config, const struct tq_entry *entry,
                         struct tq_template *template, struct tq_error *err)
{
    struct tq_config_store *store = config->store;
    const struct tq_value *map = entry->value;
    const struct tq_template *usual = tq_template_find(&config->rules, NULL);
    template->name = entry->key->text;
    if (tq_check_site_map(map, template->name, &tq_templates_section.keys, err) != 0 ||
        tq_read_flag(map, "default", &template->is_default, err) != 0)
        return -1;
    if (usual && template->is_default)
        return tq_bad_value(err, tq_value_get(map, "default"),
                            "\"%.64s\" and \"%.64s\" are both the default template", usual->name,
                            template->name);
    if (tq_read_audience(store, map, &template->allowed, err) != 0 ||
        tq_read_template_values(config, map, template, err) != 0 ||
        tq_read_filter(store, map, TQ_SCRIPT_TEMPLATE_FILTER, &template->filter, err) != 0)
        return -1;
    return template->filter ? keep_source(store, template, err) : 0;
}

static int read_templates(struct tq_config *config, const struct tq_value *map,
                          struct tq_error *err)
{
    struct tq_rules *rules = &config->rules;
    struct tq_names names = { 0 };
    int status = tq_list_names(map, MOST_TEMPLATES, "1,000 templates", &names, err);
    tq_names_free(&names);
    if (status != 0)
        return -1;
    struct tq_template *templates =
        tq_arena_alloc(&config->store->arena, map->count * sizeof *templates);
    if (!templates)
        return tq_out_of_memory(err);
    rules->templates = templates;
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_entry *entry = &map->entries[i];
        if (entry->value->kind == TQ_VALUE_UNSET)
            continue;
        if (read_template(config, entry, &templates[rules->template_count], err) != 0)
            return -1;
        rules->template_count++;
    }
    return 0;
}

const struct tq_section tq_templates_section = {
    .name = "templates",
    .keys = { "in a template", template_keys, foreign_names, other_spellings },
    .read = read_templates,
};
