/* `policy.fairshare`: the algorithm, and how usage is billed and forgotten. */
#include <string.h>

#include "config/credential_keys.h"
#include "config/layers.h"
#include "config/policy_parts.h"
#include "policies/registry.h"

#define NONE "none"
#define MOST_BILLING (1000000 * TQ_MILLI)

TQ_VOCABULARY(fairshare_keys, "algorithm", "period", "half_life", "billing", "dampening", "window",
              "windows", "decay", "gap_weights")
TQ_VOCABULARY(billing_keys, "cores", "memory", "gpus", "largest")

static const char *const foreign_names[] = { "prioritydecayhalflife",
                                             "half_life",
                                             "decay_half_life",
                                             "half_life",
                                             "prioritycalcperiod",
                                             "period",
                                             "tresbillingweights",
                                             "billing",
                                             "fairsharedampeningfactor",
                                             "dampening",
                                             "fsinterval",
                                             "window",
                                             "interval",
                                             "window",
                                             "fsdepth",
                                             "windows",
                                             "depth",
                                             "windows",
                                             "fsdecay",
                                             "decay",
                                             "fspolicy",
                                             "billing",
                                             NULL };
static const char *const billing_foreign_names[] = { "cpu",      "cores",    "cpus",
                                                     "cores",    "gres/gpu", "gpus",
                                                     "max_tres", "largest",  NULL };

const struct tq_key_group tq_fairshare_keys = { .place = "under policy.fairshare",
                                                .keys = fairshare_keys,
                                                .foreign_names = foreign_names };

static const struct tq_key_group billing_group = { .place = "under billing",
                                                   .keys = billing_keys,
                                                   .foreign_names = billing_foreign_names };
static const struct tq_key_group gap_group = { .place = "under gap_weights",
                                               .keys = tq_credential_key };

static const struct setting {
    struct tq_number_key key;
    size_t offset;
} settings[] = {
#define AT(member) offsetof(struct tq_fairshare_settings, member)
    { { "period", TQ_NUMBER_DURATION, 1, TQ_LAST_TIME_MS }, AT(period_ms) },
    { { "half_life", TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS }, AT(half_life_ms) },
    { { "dampening", TQ_NUMBER_MILLI, 1, TQ_MAX_AMOUNT }, AT(millidampening) },
    { { "window", TQ_NUMBER_DURATION, 1, TQ_LAST_TIME_MS }, AT(window_ms) },
    { { "windows", TQ_NUMBER_WHOLE, 1, TQ_MAX_WINDOWS }, AT(window_count) },
    { { "decay", TQ_NUMBER_MILLI, 0, TQ_MILLI }, AT(millidecay) },
    { .key.name = NULL },
}, billing_settings[] = {
    { { "cores", TQ_NUMBER_MILLI, 0, MOST_BILLING }, AT(billing.of[TQ_MILLICORES]) },
    { { "memory", TQ_NUMBER_MILLI, 0, MOST_BILLING }, AT(billing.of[TQ_MEMORY_MIB]) },
    { { "gpus", TQ_NUMBER_MILLI, 0, MOST_BILLING }, AT(billing.of[TQ_MILLIGPUS]) },
    { .key.name = NULL },
}, gap_settings[] = {
    { { "user", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT }, AT(gap_weights[TQ_USER]) },
    { { "account", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT }, AT(gap_weights[TQ_ACCOUNT]) },
    { { "queue", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT }, AT(gap_weights[TQ_QUEUE]) },
    { { "qos", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT }, AT(gap_weights[TQ_QOS]) },
    { .key.name = NULL },
};

static int64_t *place_of(struct tq_fairshare_settings *fairshare, const struct setting *setting)
{
    return (int64_t *)((char *)fairshare + setting->offset);
}

/* The registry's, then "none". */
static const char *algorithm_names(size_t index)
{
    for (const struct tq_fairshare *const *algorithm = tq_fairshares; *algorithm; algorithm++)
        if (index-- == 0)
            return (*algorithm)->name;
    return index == 0 ? NONE : NULL;
}

int tq_spell_out_fairshare(const struct tq_value **value, struct tq_arena *arena,
                           struct tq_error *err)
{
    if (tq_spell_out_as(value, "algorithm", arena, err) != 0)
        return -1;
    return tq_check_site_map(*value, "fairshare", &tq_fairshare_keys, err);
}

bool tq_asks_for_fairshare(const struct tq_value *policy)
{
    const struct tq_value *map = tq_value_given(policy, "fairshare");
    const struct tq_value *name = map ? tq_value_get(map, "algorithm") : NULL;
    return map && !(name && name->text && strcmp(name->text, NONE) == 0);
}

static int read_numbers(const struct tq_value *map, const struct setting *setting,
                        struct tq_fairshare_settings *fairshare, struct tq_error *err)
{
    for (; setting->key.name; setting++)
        if (tq_read_number(map, &setting->key, place_of(fairshare, setting), err) != 0)
            return -1;
    return 0;
}

static int read_billing(const struct tq_value *map, struct tq_fairshare_settings *fairshare,
                        struct tq_error *err)
{
    if (tq_check_site_map(map, "billing", &billing_group, err) != 0 ||
        read_numbers(map, billing_settings, fairshare, err) != 0 ||
        tq_read_flag(map, "largest", &fairshare->bills_largest, err) != 0)
        return -1;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (fairshare->billing.of[r])
            return 0;
    return tq_bad_value(err, map, "billing gives no weight above 0, so nothing would be billed");
}

static int read_section(const struct tq_value *map, struct tq_fairshare_settings *fairshare,
                        struct tq_error *err)
{
    const struct tq_value *billing = tq_value_get(map, "billing");
    const struct tq_value *gaps = tq_value_get(map, "gap_weights");
    size_t algorithm = SIZE_MAX;
    if (tq_read_choice(map, "algorithm", algorithm_names, &algorithm, err) != 0 ||
        read_numbers(map, settings, fairshare, err) != 0 ||
        (billing && read_billing(billing, fairshare, err) != 0) ||
        (gaps && tq_check_site_map(gaps, "gap_weights", &gap_group, err) != 0))
        return -1;
    if (algorithm != SIZE_MAX)
        fairshare->algorithm = tq_fairshares[algorithm];
    return gaps ? read_numbers(gaps, gap_settings, fairshare, err) : 0;
}

static bool is_all_from_presets(const struct tq_value *map)
{
    for (size_t i = 0; i < map->count; i++)
        if (!tq_is_from_preset(map->entries[i].value))
            return false;
    return map->count > 0;
}

int tq_read_fairshare(struct tq_config *config, const struct tq_value *policy, struct tq_error *err)
{
    struct tq_rules *rules = &config->rules;
    struct tq_weight *term = &rules->priority.terms[TQ_TERM_FAIRSHARE];
    struct tq_fairshare_settings given = rules->fairshare;
    const struct tq_value *map = tq_value_given(policy, "fairshare");
    bool script_reads = rules->priority.script && tq_script_order.reads(rules) & TQ_READS_FAIRSHARE;
    if (map || term->weight || script_reads)
        given.algorithm = rules->priority.is_raw ? &tq_windows : &tq_fair_tree;
    if (map && read_section(map, &given, err) != 0)
        return -1;
    config->has_preset_fairshare = map && is_all_from_presets(map);
    if (given.algorithm)
        rules->fairshare = given;
    else
        term->weight = 0;
    return 0;
}

static void write_numbers(const struct setting *setting, struct tq_fairshare_settings *fairshare,
                          struct tq_yaml_writer *writer)
{
    for (; setting->key.name; setting++)
        tq_put_number(writer, &setting->key, *place_of(fairshare, setting));
}

void tq_write_fairshare(const struct tq_config *config, struct tq_yaml_writer *writer)
{
    struct tq_fairshare_settings fairshare = config->rules.fairshare;
    if (!fairshare.algorithm) {
        /* Or else the script could imply the section. */
        if (config->rules.priority.script)
            tq_yaml_put_text(writer, "fairshare", NONE);
        return;
    }
    tq_yaml_put_map(writer, "fairshare");
    tq_yaml_put_text(writer, "algorithm", fairshare.algorithm->name);
    write_numbers(settings, &fairshare, writer);
    tq_yaml_put_map(writer, "billing");
    write_numbers(billing_settings, &fairshare, writer);
    if (fairshare.bills_largest)
        tq_yaml_put_text(writer, "largest", "true");
    tq_yaml_end_map(writer);
    tq_yaml_put_map(writer, "gap_weights");
    write_numbers(gap_settings, &fairshare, writer);
    tq_yaml_end_map(writer);
    tq_yaml_end_map(writer);
}
