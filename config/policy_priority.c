/* `policy.priority`: the order of the queue, and the terms of a weighted sum. */
#include <string.h>

#include "config/policy_parts.h"
#include "policies/registry.h"

#define MOST_POINTS INT64_C(1000000000000000000)

TQ_VOCABULARY(other_keys, "order", "period", "script", "lua", "form", "caps", "least", "most",
              "max_age", "max_xfactor", "max_bypass", "xfactor_min_time", "favour_small")
TQ_VOCABULARY(other_spellings, "favor_small")
TQ_VOCABULARY(term_keys, "weight", "cap")
TQ_VOCABULARY(form_names, "normalised", "raw")

static const char *priority_keys(size_t index)
{
    return index < TQ_TERM_COUNT ? tq_term_name(index) : other_keys(index - TQ_TERM_COUNT);
}

static const char *const foreign_names[] = { "priorityweightage",
                                             "age",
                                             "queuetimeweight",
                                             "age",
                                             "queuetime",
                                             "age",
                                             "wait",
                                             "age",
                                             "priorityweightfairshare",
                                             "fairshare",
                                             "fsweight",
                                             "fairshare",
                                             "priorityweightjobsize",
                                             "size",
                                             "jobsize",
                                             "size",
                                             "job_size",
                                             "size",
                                             "priorityweightpartition",
                                             "queue",
                                             "partition",
                                             "queue",
                                             "class",
                                             "queue",
                                             "classweight",
                                             "queue",
                                             "queues",
                                             "queue",
                                             "priorityweightqos",
                                             "qos",
                                             "qosweight",
                                             "qos",
                                             "priorityweightassoc",
                                             "account",
                                             "assoc",
                                             "account",
                                             "xfactorweight",
                                             "xfactor",
                                             "expansion_factor",
                                             "xfactor",
                                             "procweight",
                                             "cores",
                                             "cpus",
                                             "cores",
                                             "walltime",
                                             "time",
                                             "nice",
                                             "job",
                                             "prioritymaxage",
                                             "max_age",
                                             "priorityfavorsmall",
                                             "favour_small",
                                             "prioritycalcperiod",
                                             "period",
                                             NULL };

const struct tq_key_group tq_priority_keys = { "under policy.priority", priority_keys,
                                               foreign_names, other_spellings };

static const struct tq_key_group term_group = { .place = "in a term of the priority",
                                                .keys = term_keys };
static const struct tq_key_group caps_group = { .place = "under caps", .keys = tq_term_group_name };

static const struct tq_number_key period_key = { "period", TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS };
static const struct tq_number_key weight_key = { "weight", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT };
static const struct tq_number_key cap_key = { "cap", TQ_NUMBER_MILLI, 0, TQ_MAX_AMOUNT *TQ_MILLI };
static const struct tq_number_key least_key = { "least", TQ_NUMBER_WHOLE, -MOST_POINTS,
                                                MOST_POINTS };
static const struct tq_number_key most_key = { "most", TQ_NUMBER_WHOLE, -MOST_POINTS, MOST_POINTS };
static const struct tq_number_key max_age_key = { "max_age", TQ_NUMBER_DURATION, 1,
                                                  TQ_LAST_TIME_MS };
static const struct tq_number_key max_xfactor_key = { "max_xfactor", TQ_NUMBER_MILLI, TQ_MILLI,
                                                      TQ_MAX_AMOUNT };
static const struct tq_number_key max_bypass_key = { "max_bypass", TQ_NUMBER_WHOLE, 1,
                                                     TQ_MAX_AMOUNT };
static const struct tq_number_key min_time_key = { "xfactor_min_time", TQ_NUMBER_DURATION, 0,
                                                   TQ_LAST_TIME_MS };

static struct tq_number_key group_cap_key(size_t group)
{
    return (struct tq_number_key){ tq_term_group_name(group), TQ_NUMBER_WHOLE, 0, MOST_POINTS };
}

/* The registry's, then that of scripts. */
static const struct tq_order *order_at(size_t index)
{
    for (const struct tq_order *const *order = tq_orders; *order; order++)
        if (index-- == 0)
            return *order;
    return index == 0 ? &tq_script_order : NULL;
}

static const char *order_names(size_t index)
{
    const struct tq_order *order = order_at(index);
    return order ? order->name : NULL;
}

/* The first term that the map gives, or TQ_TERM_COUNT. */
static size_t find_term(const struct tq_value *map)
{
    size_t term = 0;
    while (term < TQ_TERM_COUNT && !tq_value_get(map, tq_term_name(term)))
        term++;
    return term;
}

/* Leaves NULL if the map neither names nor implies one. */
static int read_order(const struct tq_value *map, const struct tq_order **order,
                      struct tq_error *err)
{
    size_t index = SIZE_MAX;
    if (tq_read_choice(map, "order", order_names, &index, err) != 0)
        return -1;
    if (index != SIZE_MAX)
        *order = order_at(index);
    else if (tq_find_lua(map))
        *order = &tq_script_order;
    else
        *order = find_term(map) < TQ_TERM_COUNT ? &tq_weighted : NULL;
    return 0;
}

/* Within one layer, a weight or a script that would be ignored is a mistake. */
static int check_order_agrees(const struct tq_value *map, const struct tq_order *order,
                              struct tq_error *err)
{
    size_t term = find_term(map);
    const struct tq_value *lua = tq_find_lua(map);
    if (term < TQ_TERM_COUNT && order != &tq_weighted)
        return tq_bad_value(err, tq_value_get(map, tq_term_name(term)),
                            "%s is a weight, which the order \"%s\" does not use",
                            tq_term_name(term), order->name);
    if (lua && order != &tq_script_order)
        return tq_bad_value(err, lua, "a script is given, which the order \"%s\" does not use",
                            order->name);
    return 0;
}

static int spell_out_term(const struct tq_value **value, struct tq_arena *arena,
                          struct tq_error *err)
{
    return tq_spell_out_as(value, "weight", arena, err);
}

/* NULL without memory. */
static const struct tq_value *take_back_other_orders(const struct tq_value *map,
                                                     const struct tq_order *order,
                                                     struct tq_arena *arena)
{
    if (!tq_value_get(map, "order"))
        map = tq_value_without(arena, map, "order");
    if (order == &tq_weighted)
        map = tq_value_without(arena, tq_value_without(arena, map, "script"), "lua");
    return map;
}

int tq_spell_out_priority(const struct tq_value **value, struct tq_arena *arena,
                          struct tq_error *err)
{
    const struct tq_order *order = NULL;
    if (tq_spell_out_as(value, "order", arena, err) != 0 ||
        tq_check_site_map(*value, "priority", &tq_priority_keys, err) != 0 ||
        tq_check_either(*value, "favour_small", "favor_small", err) != 0 ||
        read_order(*value, &order, err) != 0 ||
        (order && check_order_agrees(*value, order, err) != 0) ||
        tq_spell_out_lua(value, arena, err) != 0)
        return -1;
    for (size_t term = 0; term < TQ_TERM_COUNT; term++)
        if (tq_spell_out_key(value, tq_term_name(term), spell_out_term, arena, err) != 0)
            return -1;
    const struct tq_value *favours_small = tq_value_get(*value, "favor_small");
    if (order)
        *value = take_back_other_orders(*value, order, arena);
    if (favours_small)
        *value = tq_value_with(arena, *value, "favour_small", favours_small);
    return *value ? 0 : tq_out_of_memory(err);
}

static int read_term(const struct tq_value *map, const char *name, struct tq_weight *term,
                     struct tq_error *err)
{
    const struct tq_value *value = tq_value_get(map, name);
    if (!value)
        return 0;
    if (tq_check_site_map(value, name, &term_group, err) != 0)
        return -1;
    const struct tq_value *weight = tq_value_get(value, weight_key.name);
    if (!weight)
        return tq_bad_value(err, value, "%s gives no weight", name);
    if (tq_read_number(value, &weight_key, &term->weight, err) != 0) {
        struct tq_error inner = *err;
        return tq_bad_value(err, weight, "%s's %s", name, inner.cause);
    }
    return tq_read_number(value, &cap_key, &term->millicap, err);
}

static int read_caps(const struct tq_value *map, struct tq_priority_settings *sum,
                     struct tq_error *err)
{
    const struct tq_value *caps = tq_value_get(map, "caps");
    if (caps && tq_check_site_map(caps, "caps", &caps_group, err) != 0)
        return -1;
    for (size_t group = 0; caps && group < TQ_TERM_GROUP_COUNT; group++) {
        struct tq_number_key key = group_cap_key(group);
        if (tq_read_number(caps, &key, &sum->group_caps[group], err) != 0)
            return -1;
    }
    sum->has_least = tq_value_get(map, least_key.name);
    sum->has_most = tq_value_get(map, most_key.name);
    if (tq_read_number(map, &least_key, &sum->least, err) != 0 ||
        tq_read_number(map, &most_key, &sum->most, err) != 0)
        return -1;
    return tq_check_at_most(map, least_key.name, sum->least, most_key.name, sum->most, err);
}

static int read_form(const struct tq_value *map, bool *is_raw, struct tq_error *err)
{
    const struct tq_value *value = tq_value_get(map, "form");
    size_t form = 0;
    if (!(value && value->text && strcmp(value->text, "normalized") == 0) &&
        tq_read_choice(map, "form", form_names, &form, err) != 0)
        return -1;
    *is_raw = form;
    return 0;
}

static int read_sum(const struct tq_value *map, struct tq_priority_settings *sum,
                    struct tq_error *err)
{
    for (size_t term = 0; term < TQ_TERM_COUNT; term++)
        if (read_term(map, tq_term_name(term), &sum->terms[term], err) != 0)
            return -1;
    if (read_form(map, &sum->is_raw, err) != 0 || read_caps(map, sum, err) != 0 ||
        tq_read_number(map, &max_age_key, &sum->max_age_ms, err) != 0 ||
        tq_read_number(map, &max_xfactor_key, &sum->max_millixfactor, err) != 0 ||
        tq_read_number(map, &max_bypass_key, &sum->max_bypass, err) != 0 ||
        tq_read_number(map, &min_time_key, &sum->xfactor_least_limit_ms, err) != 0)
        return -1;
    return tq_read_flag(map, "favour_small", &sum->favours_small, err);
}

int tq_read_priority(struct tq_config *config, const struct tq_value *policy, struct tq_error *err)
{
    static const struct tq_value absent = { .kind = TQ_VALUE_MAP };
    const struct tq_value *map = tq_value_get(policy, "priority");
    if (!map)
        map = &absent;
    /* The sum is checked under any order, so that a later layer never uncovers an error. */
    struct tq_priority_settings sum = config->rules.priority;
    if (read_order(map, &sum.order, err) != 0 || read_sum(map, &sum, err) != 0 ||
        tq_read_number(map, &period_key, &sum.period_ms, err) != 0)
        return -1;
    if (!sum.order && tq_asks_for_fairshare(policy)) {
        sum.order = &tq_weighted;
        sum.terms[TQ_TERM_FAIRSHARE].weight = 1;
    }
    if (!sum.order || sum.order == &tq_rank)
        return 0;
    struct tq_priority_settings *settings = &config->rules.priority;
    if (sum.order == &tq_weighted)
        *settings = sum;
    settings->order = sum.order;
    settings->period_ms = sum.period_ms;
    if (sum.order != &tq_script_order)
        return 0;
    int status = tq_read_lua(config->store, map, TQ_SCRIPT_PRIORITY, err);
    settings->script = config->store->scripts[TQ_SCRIPT_PRIORITY];
    return status;
}

static void write_term(const char *name, const struct tq_weight *term,
                       struct tq_yaml_writer *writer)
{
    if (!term->millicap) {
        if (term->weight)
            tq_yaml_put_number(writer, name, term->weight, tq_format_integer);
        return;
    }
    tq_yaml_put_map(writer, name);
    tq_put_number(writer, &weight_key, term->weight);
    tq_put_number(writer, &cap_key, term->millicap);
    tq_yaml_end_map(writer);
}

static void write_sum(const struct tq_priority_settings *sum, struct tq_yaml_writer *writer)
{
    tq_yaml_put_text(writer, "form", form_names(sum->is_raw));
    for (size_t term = 0; term < TQ_TERM_COUNT; term++)
        write_term(tq_term_name(term), &sum->terms[term], writer);
    tq_yaml_put_map(writer, "caps");
    for (size_t group = 0; group < TQ_TERM_GROUP_COUNT; group++)
        if (sum->group_caps[group])
            tq_yaml_put_number(writer, tq_term_group_name(group), sum->group_caps[group],
                               tq_format_integer);
    tq_yaml_end_map(writer);
    if (sum->has_least)
        tq_put_number(writer, &least_key, sum->least);
    if (sum->has_most)
        tq_put_number(writer, &most_key, sum->most);
    tq_put_number(writer, &max_age_key, sum->max_age_ms);
    tq_put_number(writer, &max_xfactor_key, sum->max_millixfactor);
    tq_put_number(writer, &max_bypass_key, sum->max_bypass);
    tq_put_number(writer, &min_time_key, sum->xfactor_least_limit_ms);
    if (sum->favours_small)
        tq_yaml_put_text(writer, "favour_small", "true");
}

void tq_write_priority(const struct tq_config *config, struct tq_yaml_writer *writer)
{
    const struct tq_priority_settings *settings = &config->rules.priority;
    if (!settings->order) {
        /* Or else the fairshare section would imply a weight. */
        if (config->rules.fairshare.algorithm)
            tq_yaml_put_text(writer, "priority", tq_rank.name);
        return;
    }
    tq_yaml_put_map(writer, "priority");
    tq_yaml_put_text(writer, "order", settings->order->name);
    if (settings->period_ms)
        tq_put_number(writer, &period_key, settings->period_ms);
    if (settings->order == &tq_weighted)
        write_sum(settings, writer);
    if (settings->script)
        tq_yaml_put_text(writer, "lua", tq_script_source(settings->script));
    tq_yaml_end_map(writer);
}
