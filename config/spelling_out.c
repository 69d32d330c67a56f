#include <string.h>

#include "config/policy_parts.h"
#include "config/templates_section.h"

int tq_spell_out_key(const struct tq_value **map, const char *key, tq_speller *spell,
                     struct tq_arena *arena, struct tq_error *err)
{
    const struct tq_value *given = (*map)->kind == TQ_VALUE_MAP ? tq_value_given(*map, key) : NULL;
    const struct tq_value *spelt = given;
    if (given && spell(&spelt, arena, err) != 0)
        return -1;
    if (spelt != given)
        *map = tq_value_with(arena, *map, key, spelt);
    return *map ? 0 : tq_out_of_memory(err);
}

int tq_respell_key(const struct tq_value **map, const char *key, const char *usual,
                   struct tq_arena *arena, struct tq_error *err)
{
    const struct tq_value *given = *map;
    for (size_t i = 0; given->kind == TQ_VALUE_MAP && i < given->count; i++) {
        if (strcmp(given->entries[i].key->text, key) != 0)
            continue;
        if (tq_check_either(given, usual, key, err) != 0)
            return -1;
        if (!tq_value_given(given, usual))
            *map = tq_value_with(arena, given, usual, given->entries[i].value);
        *map = tq_value_without(arena, *map, key);
    }
    return *map ? 0 : tq_out_of_memory(err);
}

int tq_spell_out_as(const struct tq_value **value, const char *key, struct tq_arena *arena,
                    struct tq_error *err)
{
    if ((*value)->kind == TQ_VALUE_TEXT)
        *value = tq_value_nest(arena, key, strlen(key), *value);
    return *value ? 0 : tq_out_of_memory(err);
}

int tq_spell_out_policy(const struct tq_value **value, struct tq_arena *arena, struct tq_error *err)
{
    if (tq_spell_out_key(value, "priority", tq_spell_out_priority, arena, err) != 0 ||
        tq_spell_out_key(value, "fairshare", tq_spell_out_fairshare, arena, err) != 0 ||
        tq_spell_out_key(value, "filter", tq_spell_out_filter, arena, err) != 0 ||
        tq_spell_out_key(value, "preemption", tq_spell_out_preemption, arena, err) != 0)
        return -1;
    return tq_spell_out_key(value, "predictor", tq_spell_out_lua, arena, err);
}
