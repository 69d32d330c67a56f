/* `policy`: which of the registry's policies to use, and the keys that they declare. */
#include "config/section.h"
#include "core/base/units.h"
#include "policies/registry.h"

static size_t count_keys(const struct tq_backfill *backfill)
{
    size_t count = 0;
    while (count < TQ_MAX_POLICY_KEYS && backfill->keys[count].name)
        count++;
    return count;
}

static const char *policy_keys(size_t index)
{
    static const char *const common[] = { "backfill", "placement", "overrun" };
    if (index < TQ_COUNT_OF(common))
        return common[index];
    index -= TQ_COUNT_OF(common);
    for (const struct tq_backfill *const *backfill = tq_backfills; *backfill; backfill++) {
        if (index < count_keys(*backfill))
            return (*backfill)->keys[index].name;
        index -= count_keys(*backfill);
    }
    return NULL;
}

const char *tq_backfill_names(size_t index)
{
    return tq_backfills[index] ? tq_backfills[index]->name : NULL;
}

static const char *placement_names(size_t index)
{
    return tq_placements[index] ? tq_placements[index]->name : NULL;
}

const char *tq_overrun_name(size_t index)
{
    static const char *const names[] = {
        [TQ_OVERRUN_KILL] = "kill", [TQ_OVERRUN_ALLOW] = "allow", NULL
    };
    return names[index];
}

/* The keys of the other policies are checked too, so that a preset never uncovers an error. */
static int read_settings(struct tq_policy *policy, const struct tq_value *map, struct tq_error *err)
{
    for (const struct tq_backfill *const *backfill = tq_backfills; *backfill; backfill++) {
        for (size_t i = 0; i < count_keys(*backfill); i++) {
            const struct tq_policy_key *declared = &(*backfill)->keys[i];
            struct tq_number_key key = { declared->name, TQ_NUMBER_WHOLE, declared->least,
                                         declared->most };
            int64_t setting = 0;
            if (tq_read_number(map, &key, &setting, err) != 0)
                return -1;
            if (*backfill == policy->backfill)
                policy->backfill_settings[i] = setting;
        }
    }
    return 0;
}

static int read_policy(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    struct tq_policy *policy = &config->policy;
    *policy = tq_default_policy();
    size_t backfill = SIZE_MAX;
    size_t placement = SIZE_MAX;
    size_t overrun = policy->overrun;
    if (tq_check_keys(map, &tq_policy_section.keys, tq_site_key_groups, err) != 0 ||
        tq_read_choice(map, "backfill", tq_backfill_names, &backfill, err) != 0 ||
        tq_read_choice(map, "placement", placement_names, &placement, err) != 0 ||
        tq_read_choice(map, "overrun", tq_overrun_name, &overrun, err) != 0)
        return -1;
    if (backfill != SIZE_MAX)
        policy->backfill = tq_backfills[backfill];
    if (placement != SIZE_MAX)
        policy->placement = tq_placements[placement];
    policy->overrun = (enum tq_overrun)overrun;
    return read_settings(policy, map, err);
}

static void write_policy(const struct tq_config *config, struct tq_yaml_writer *writer)
{
    const struct tq_policy *policy = &config->policy;
    tq_yaml_put_text(writer, "backfill", policy->backfill->name);
    for (size_t i = 0; i < count_keys(policy->backfill); i++)
        if (policy->backfill_settings[i])
            tq_yaml_put_number(writer, policy->backfill->keys[i].name, policy->backfill_settings[i],
                               tq_format_integer);
    tq_yaml_put_text(writer, "placement", policy->placement->name);
    tq_yaml_put_text(writer, "overrun", tq_overrun_name(policy->overrun));
}

const struct tq_section tq_policy_section = {
    .name = "policy",
    .keys = { .place = "under policy", .keys = policy_keys },
    .read = read_policy,
    .write = write_policy,
};
