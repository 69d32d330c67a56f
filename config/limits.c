#include "config/limits.h"

#include "config/credential_keys.h"

#define MOST_LIMITS 100000

TQ_VOCABULARY(limit_keys, "per", TQ_AUDIENCE_KEYS, "except", "max_jobs", "max_nodes", "max_cores",
              "max_memory", "max_gpus", "max_core_time", "max_waiting", "max_submitted", "name")
TQ_VOCABULARY(level_keys, "soft", "hard")

static const char *const foreign_names[] = { "maxjob",
                                             "max_jobs",
                                             "grpjobs",
                                             "max_jobs",
                                             "max_running",
                                             "max_jobs",
                                             "maxnode",
                                             "max_nodes",
                                             "maxproc",
                                             "max_cores",
                                             "max_cpus",
                                             "max_cores",
                                             "maxcpus",
                                             "max_cores",
                                             "maxmem",
                                             "max_memory",
                                             "max_mem",
                                             "max_memory",
                                             "maxps",
                                             "max_core_time",
                                             "grptresrunmins",
                                             "max_core_time",
                                             "maxijob",
                                             "max_waiting",
                                             "max_idle",
                                             "max_waiting",
                                             "max_pending",
                                             "max_waiting",
                                             "maxjobsaccrue",
                                             "max_waiting",
                                             "maxsubmit",
                                             "max_submitted",
                                             "maxsubmitjobs",
                                             "max_submitted",
                                             "max_queuable",
                                             "max_submitted",
                                             "partition",
                                             "queues",
                                             "partitions",
                                             "queues",
                                             NULL };

const struct tq_key_group tq_limit_keys = { "in a limit", limit_keys, foreign_names,
                                            tq_credential_key };

static const struct tq_key_group except_keys = { .place = "under except",
                                                 .keys = tq_credential_list_key,
                                                 .other_spellings = tq_credential_key };
static const struct tq_key_group level_group = { .place = "in a limit's maximum",
                                                 .keys = level_keys };

static const struct tq_number_key measure_keys[TQ_MEASURE_COUNT] = {
    [TQ_MEASURE_JOBS] = { "max_jobs", TQ_NUMBER_WHOLE, 0, TQ_MAX_TOTAL },
    [TQ_MEASURE_NODES] = { "max_nodes", TQ_NUMBER_WHOLE, 0, TQ_MAX_TOTAL },
    [TQ_MEASURE_MILLICORES] = { "max_cores", TQ_NUMBER_MILLI, 0, TQ_MAX_TOTAL },
    [TQ_MEASURE_MEMORY_MIB] = { "max_memory", TQ_NUMBER_SIZE, 0, TQ_MAX_TOTAL },
    [TQ_MEASURE_MILLIGPUS] = { "max_gpus", TQ_NUMBER_MILLI, 0, TQ_MAX_TOTAL },
    [TQ_MEASURE_CORE_MS] = { "max_core_time", TQ_NUMBER_DURATION, 0, TQ_MAX_CORE_TIME_MS },
};

static int read_levels(const struct tq_value *map, struct tq_number_key key, int64_t *soft,
                       int64_t *hard, struct tq_error *err)
{
    if (tq_check_keys(map, &level_group, tq_site_key_groups, err) != 0)
        return -1;
    key.name = "hard";
    if (tq_read_maximum(map, &key, hard, err) != 0)
        return -1;
    key.name = "soft";
    *soft = *hard;
    if (tq_read_maximum(map, &key, soft, err) != 0)
        return -1;
    return tq_check_at_most(map, "soft", *soft, "hard", *hard, err);
}

static int read_measure(const struct tq_value *map, const struct tq_number_key *key, int64_t *soft,
                        int64_t *hard, struct tq_error *err)
{
    const struct tq_value *value = tq_value_get(map, key->name);
    *hard = TQ_NO_BOUND;
    if (value && value->kind == TQ_VALUE_MAP)
        return read_levels(value, *key, soft, hard, err);
    if (value && value->kind == TQ_VALUE_LIST)
        return tq_bad_value(err, value, "%s is a list; write a number, or {soft: N, hard: M}",
                            key->name);
    int status = tq_read_maximum(map, key, hard, err);
    *soft = *hard;
    return status;
}

static int read_maxima(const struct tq_value *map, struct tq_limit *limit, struct tq_error *err)
{
    static const struct tq_number_key waiting = { "max_waiting", TQ_NUMBER_WHOLE, 1, TQ_MAX_TOTAL };
    static const struct tq_number_key submitted = { "max_submitted", TQ_NUMBER_WHOLE, 0,
                                                    TQ_MAX_TOTAL };
    limit->most_waiting = limit->most_submitted = TQ_NO_BOUND;
    if (tq_read_maximum(map, &waiting, &limit->most_waiting, err) != 0 ||
        tq_read_maximum(map, &submitted, &limit->most_submitted, err) != 0)
        return -1;
    int64_t lowest = tq_min(limit->most_waiting, limit->most_submitted);
    for (int m = 0; m < TQ_MEASURE_COUNT; m++) {
        if (read_measure(map, &measure_keys[m], &limit->soft[m], &limit->hard[m], err) != 0)
            return -1;
        lowest = tq_min(lowest, limit->soft[m]);
    }
    if (lowest == TQ_NO_BOUND)
        return tq_bad_value(err, map, "a limit gives no maximum, such as max_jobs or max_cores");
    return 0;
}

static int add_per(void *self, const struct tq_value *text, struct tq_error *err)
{
    struct tq_limit *limit = self;
    size_t credential;
    if (!tq_find_word(tq_credential_key, text->text, &credential) &&
        !tq_find_word(tq_credential_list_key, text->text, &credential))
        return tq_bad_value(err, text,
                            "unknown per \"%.64s\"; use %s, or a list such as [user, queue]",
                            text->text, tq_list_words(tq_credential_key).text);
    limit->per |= 1U << credential;
    return 0;
}

static int read_filters(struct tq_config_store *store, const struct tq_value *map,
                        const struct tq_audience *only, struct tq_limit *limit,
                        struct tq_error *err)
{
    if (tq_read_audience(store, map, &limit->only, err) != 0)
        return -1;
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        if (!only->of[c].count)
            continue;
        if (limit->only.of[c].count)
            return tq_bad_value(err, map,
                                "a limit under the %s \"%.64s\" applies to it alone; to list %s, "
                                "move it to policy.limits",
                                tq_credential_noun(c), only->of[c].names[0],
                                tq_credential_list_key(c));
        limit->only.of[c] = only->of[c];
    }
    const struct tq_value *except = tq_value_get(map, "except");
    if (except && tq_check_site_map(except, "except", &except_keys, err) != 0)
        return -1;
    return except ? tq_read_audience(store, except, &limit->except, err) : 0;
}

static int read_limit(struct tq_config_store *store, const struct tq_value *map,
                      const struct tq_audience *only, struct tq_error *err)
{
    struct tq_limit limit = { 0 };
    struct tq_texts per = { 0 };
    if (store->limits.count == MOST_LIMITS)
        return tq_bad_value(err, map, "the site has more than 100,000 limits");
    if (tq_check_site_map(map, "a limit", &tq_limit_keys, err) != 0 ||
        tq_read_unique_name(map, "limits", &store->limit_names, &limit.name, err) != 0 ||
        tq_read_texts(map, "per", add_per, &limit, &store->arena, &per, err) != 0 ||
        read_filters(store, map, only, &limit, err) != 0 || read_maxima(map, &limit, err) != 0)
        return -1;
    return TQ_PUSH(store->limits, limit) ? 0 : tq_out_of_memory(err);
}

int tq_read_limits(struct tq_config_store *store, const struct tq_value *map,
                   const struct tq_audience *only, struct tq_error *err)
{
    struct tq_value limits;
    if (tq_read_maps(map, "limits", &store->arena, &limits, err) != 0)
        return -1;
    for (size_t i = 0; i < limits.count; i++)
        if (read_limit(store, limits.entries[i].value, only, err) != 0)
            return -1;
    return 0;
}
