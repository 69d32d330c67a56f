/* `policy.preemption`: who may take resources from whom. */
#include "config/credential_keys.h"
#include "config/node_sets.h"
#include "config/policy_parts.h"
#include "core/preemption_rule.h"

TQ_VOCABULARY(rule_keys, "by", "of", "features", "nodes", "mode", "grace", "min_run",
              "max_preemptions", "scope")
TQ_VOCABULARY(mode_names, [TQ_PREEMPT_GRACEFUL] = "graceful", [TQ_PREEMPT_REQUEUE] = "requeue",
              [TQ_PREEMPT_CANCEL] = "cancel", [TQ_PREEMPT_SUSPEND] = "suspend",
              [TQ_PREEMPT_CHECKPOINT] = "checkpoint", [TQ_PREEMPT_NONE] = "none")
TQ_VOCABULARY(scope_names, "instance", "job")

static const char *const foreign_names[] = {
    "preemptor",   "by",      "taker",        "by",      "preemptee",         "of",
    "victim",      "of",      "victims",      "of",      "preemptmode",       "mode",
    "gracetime",   "grace",   "grace_time",   "grace",   "grace_period",      "grace",
    "min_runtime", "min_run", "min_run_time", "min_run", "preemptexempttime", "min_run",
    NULL
};

const struct tq_key_group tq_preemption_keys = { .place = "in a preemption rule",
                                                 .keys = rule_keys,
                                                 .foreign_names = foreign_names };

static int read_party(struct tq_config_store *store, const struct tq_value *rule, const char *key,
                      struct tq_audience *audience, struct tq_error *err)
{
    static const struct tq_key_group keys = { .place = "under by or of",
                                              .keys = tq_credential_list_key,
                                              .other_spellings = tq_credential_key };
    const struct tq_value *map = tq_value_get(rule, key);
    if (!map)
        return 0;
    if (map->kind == TQ_VALUE_TEXT)
        return tq_bad_value(err, map, "%s must say what \"%.64s\" is, as in %s: {queue: %.64s}",
                            key, map->text, key, map->text);
    if (tq_check_site_map(map, key, &keys, err) != 0 ||
        tq_read_audience(store, map, audience, err) != 0)
        return -1;
    /* It would match everyone, where no one may be meant. */
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_entry *list = &map->entries[i];
        if (list->value->kind != TQ_VALUE_TEXT && list->value->kind != TQ_VALUE_UNSET &&
            !list->value->count)
            return tq_bad_value(err, list->key, "%s is empty; to match all, leave it out",
                                list->key->text);
    }
    return 0;
}

static int check_absent(const struct tq_value *map, const char *key, enum tq_preemption_mode mode,
                        struct tq_error *err)
{
    const struct tq_value *value = tq_value_get(map, key);
    if (!value)
        return 0;
    return tq_bad_value(err, value, "%s has no effect with mode %s; leave it out", key,
                        mode_names(mode));
}

static int read_mode(const struct tq_value *map, enum tq_preemption_mode *mode,
                     struct tq_error *err)
{
    size_t index = SIZE_MAX;
    if (tq_read_choice(map, "mode", mode_names, &index, err) != 0)
        return -1;
    if (index == SIZE_MAX)
        return tq_bad_value(err, map, "a preemption rule gives no mode; use %s",
                            tq_list_words(mode_names).text);
    *mode = (enum tq_preemption_mode)index;
    if (*mode == TQ_PREEMPT_NONE && (check_absent(map, "min_run", *mode, err) != 0 ||
                                     check_absent(map, "max_preemptions", *mode, err) != 0 ||
                                     check_absent(map, "scope", *mode, err) != 0))
        return -1;
    bool gives_notice =
        *mode == TQ_PREEMPT_REQUEUE || *mode == TQ_PREEMPT_CANCEL || *mode == TQ_PREEMPT_CHECKPOINT;
    return gives_notice ? 0 : check_absent(map, "grace", *mode, err);
}

static int read_rule(struct tq_config *config, const struct tq_value *map,
                     struct tq_preemption_rule *rule, struct tq_error *err)
{
    static const struct tq_number_key grace = { "grace", TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS };
    static const struct tq_number_key least_run = { "min_run", TQ_NUMBER_DURATION, 0,
                                                    TQ_LAST_TIME_MS };
    static const struct tq_number_key most = { "max_preemptions", TQ_NUMBER_WHOLE, 1, INT32_MAX };
    size_t scope = 0;
    if (tq_check_site_map(map, "a preemption rule", &tq_preemption_keys, err) != 0 ||
        read_mode(map, &rule->mode, err) != 0 ||
        read_party(config->store, map, "by", &rule->by, err) != 0 ||
        read_party(config->store, map, "of", &rule->of, err) != 0 ||
        tq_read_node_set(config, map, "preemption rule", NULL, &rule->nodes, err) != 0 ||
        tq_read_number(map, &grace, &rule->grace_ms, err) != 0 ||
        tq_read_number(map, &least_run, &rule->least_run_ms, err) != 0 ||
        tq_read_maximum(map, &most, &rule->most_preemptions, err) != 0 ||
        tq_read_choice(map, "scope", scope_names, &scope, err) != 0)
        return -1;
    rule->takes_whole_job = scope != 0;
    return 0;
}

/* An audience's lists as sets, so that comparing two rules takes linear time. */
struct party {
    struct tq_names of[TQ_CREDENTIAL_COUNT];
};

/* False without memory. */
static bool list_party(const struct tq_audience *audience, struct party *party)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        for (size_t i = 0; i < audience->of[c].count; i++)
            if (tq_names_add(&party->of[c], audience->of[c].names[i]) == TQ_NO_NAME)
                return false;
    return true;
}

static bool covers_jobs(const struct party *party, const struct tq_audience *other)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        if (!party->of[c].texts.count)
            continue;
        if (!other->of[c].count)
            return false;
        for (size_t i = 0; i < other->of[c].count; i++)
            if (tq_names_find(&party->of[c], other->of[c].names[i]) == TQ_NO_NAME)
                return false;
    }
    return true;
}

static int check_hides_none(const struct tq_rules *rules, const struct tq_value *list, size_t index,
                            struct tq_error *err)
{
    const struct tq_preemption_rule *rule = &rules->preemption[index];
    struct party by = { 0 };
    struct party of = { 0 };
    int status =
        list_party(&rule->by, &by) && list_party(&rule->of, &of) ? 0 : tq_out_of_memory(err);
    for (size_t i = index + 1; status == 0 && i < rules->preemption_count; i++) {
        const struct tq_preemption_rule *later = &rules->preemption[i];
        if (covers_jobs(&by, &later->by) && covers_jobs(&of, &later->of) &&
            tq_node_set_covers(&rule->nodes, &later->nodes))
            status = tq_bad_value(err, list->entries[i].value,
                                  "preemption rule %zu never applies, since rule %zu matches all "
                                  "that it does; put the narrower rule first",
                                  i + 1, index + 1);
    }
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        tq_names_free(&by.of[c]);
        tq_names_free(&of.of[c]);
    }
    return status;
}

int tq_read_preemption(struct tq_config *config, const struct tq_value *policy,
                       struct tq_error *err)
{
    struct tq_value list;
    if (tq_read_maps(policy, "preemption", &config->store->arena, &list, err) != 0)
        return -1;
    if (list.count > TQ_MAX_PREEMPTION_RULES)
        return tq_bad_value(err, list.entries[TQ_MAX_PREEMPTION_RULES].value,
                            "the site has more than %d preemption rules", TQ_MAX_PREEMPTION_RULES);
    struct tq_preemption_rule *rules =
        tq_arena_alloc(&config->store->arena, list.count * sizeof *rules);
    if (!rules)
        return tq_out_of_memory(err);
    config->rules.preemption = rules;
    config->rules.preemption_count = list.count;
    for (size_t i = 0; i < list.count; i++)
        if (read_rule(config, list.entries[i].value, &rules[i], err) != 0)
            return -1;
    for (size_t i = 0; i < list.count; i++)
        if (check_hides_none(&config->rules, &list, i, err) != 0)
            return -1;
    return 0;
}

int tq_spell_out_preemption(const struct tq_value **value, struct tq_arena *arena,
                            struct tq_error *err)
{
    return tq_spell_out_as(value, "mode", arena, err);
}
