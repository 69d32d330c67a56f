/* A template's `constraints` and `defaults`. */
#include <string.h>

#include "config/credential_keys.h"
#include "config/known_features.h"
#include "config/node_sets.h"
#include "config/templates_section.h"

TQ_VOCABULARY(default_keys, "queue", "qos", "location", "priority", "preemptible", "max_cores",
              "max_nodes", "limit", "cores", "memory", "disk", "gpus", "features", "prefer",
              "exclusive", "max_running", "retries", "retry_memory_factor", "retry_time_factor")
TQ_VOCABULARY(unbounded_keys, "queues", "qos", "locations", "features", "exclusive", "preemptible")
TQ_VOCABULARY(constraint_spellings, "queue")

static const char *constraint_keys(size_t index)
{
    if (index / 2 >= TQ_BOUNDED_COUNT)
        return unbounded_keys(index - (size_t)2 * TQ_BOUNDED_COUNT);
    struct tq_bounded_names names = tq_bounded_names((enum tq_bounded)(index / 2));
    return index % 2 ? names.most : names.least;
}

static const char *const foreign_defaults[] = { "time",    "limit", "walltime", "limit",
                                                "runtime", "limit", "max_time", "limit",
                                                "cpus",    "cores", NULL };
static const char *const foreign_constraints[] = { "limit",    "max_time",   "max_limit",
                                                   "max_time", "min_limit",  "min_time",
                                                   "walltime", "max_time",   "max_walltime",
                                                   "max_time", "max_cpus",   "max_cores",
                                                   "max_mem",  "max_memory", NULL };

const struct tq_key_group tq_default_keys = { "under a template's defaults", default_keys,
                                              foreign_defaults, NULL };
const struct tq_key_group tq_constraint_keys = { "under a template's constraints", constraint_keys,
                                                 foreign_constraints, constraint_spellings };

/* The ranges of the bounds, without their names. */
static const struct tq_number_key ranges[TQ_BOUNDED_COUNT] = {
    [TQ_BOUNDED_LIMIT_MS] = { NULL, TQ_NUMBER_DURATION, 1, TQ_LAST_TIME_MS },
    [TQ_BOUNDED_MILLICORES] = { NULL, TQ_NUMBER_MILLI, 1, TQ_MAX_AMOUNT },
    [TQ_BOUNDED_NODES] = { NULL, TQ_NUMBER_WHOLE, 1, TQ_MAX_VNODES },
    [TQ_BOUNDED_MEMORY_MIB] = { NULL, TQ_NUMBER_SIZE, 1, TQ_MAX_AMOUNT },
    [TQ_BOUNDED_MILLIGPUS] = { NULL, TQ_NUMBER_MILLI, 0, TQ_MAX_AMOUNT },
    [TQ_BOUNDED_RETRIES] = { NULL, TQ_NUMBER_WHOLE, 0, TQ_MAX_RETRIES },
    [TQ_BOUNDED_PRIORITY] = { NULL, TQ_NUMBER_WHOLE, -INT32_MAX, INT32_MAX },
};

static struct tq_number_key key_for(enum tq_bounded quantity, const char *name)
{
    struct tq_number_key key = ranges[quantity];
    key.name = name;
    return key;
}

static int read_span(const struct tq_value *map, enum tq_bounded quantity,
                     struct tq_allowed_span *span, struct tq_error *err)
{
    struct tq_number_key least = key_for(quantity, tq_bounded_names(quantity).least);
    struct tq_number_key most = key_for(quantity, tq_bounded_names(quantity).most);
    least.least = tq_min(least.least, 0);
    span->most = TQ_NO_BOUND;
    if (tq_read_number(map, &least, &span->least, err) != 0 ||
        tq_read_maximum(map, &most, &span->most, err) != 0)
        return -1;
    span->has_least = tq_value_get(map, least.name);
    span->has_most = span->most != TQ_NO_BOUND;
    return tq_check_at_most(map, least.name, span->least, most.name, span->most, err);
}

static int read_features(struct tq_config *config, const struct tq_value *map, const char *key,
                         const char **features, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, key, &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    *features = value->text;
    if (tq_check_site_has_nodes(config, map, key, err) != 0)
        return -1;
    return tq_check_feature_expression(config, value, err);
}

static int read_insistence(const struct tq_value *map, const char *key,
                           enum tq_insistence *insistence, struct tq_error *err)
{
    bool flag = false;
    if (tq_read_flag(map, key, &flag, err) != 0)
        return -1;
    if (tq_value_get(map, key))
        *insistence = flag ? TQ_MUST_BE : TQ_MUST_NOT_BE;
    return 0;
}

static int read_constraints(struct tq_config *config, const struct tq_value *map,
                            struct tq_template_constraints *allowed, struct tq_error *err)
{
    struct tq_config_store *store = config->store;
    struct tq_texts locations = { 0 };
    for (enum tq_bounded quantity = 0; quantity < TQ_BOUNDED_COUNT; quantity++)
        if (read_span(map, quantity, &allowed->spans[quantity], err) != 0)
            return -1;
    if (tq_read_name_list(store, map, TQ_QUEUE, &allowed->queues, err) != 0 ||
        tq_read_name_list(store, map, TQ_QOS, &allowed->qos, err) != 0 ||
        tq_read_texts(map, "locations", tq_check_known_location, &config->site, &store->arena,
                      &locations, err) != 0 ||
        read_features(config, map, "features", &allowed->features, err) != 0 ||
        read_insistence(map, "exclusive", &allowed->exclusive, err) != 0)
        return -1;
    allowed->locations = (struct tq_name_list){ locations.items, locations.count };
    return read_insistence(map, "preemptible", &allowed->preemptible, err);
}

/* The map of defaults, and the constraints that each must keep to. */
struct reading {
    const struct tq_value *map;
    const struct tq_template_constraints *allowed;
    struct tq_error *err;
};

static int refuse_default(const struct reading *reading, const char *key, const char *constraint)
{
    const struct tq_value *value = tq_value_get(reading->map, key);
    return tq_bad_value(reading->err, value,
                        "the default %s, %.64s, is not allowed by the constraint %s", key,
                        value->text, constraint);
}

/* A default for each vnode may be under a minimum, which is on all of them together. */
static int read_bounded(const struct reading *reading, const char *name, enum tq_bounded quantity,
                        int64_t *number)
{
    const struct tq_allowed_span *span = &reading->allowed->spans[quantity];
    struct tq_number_key key = key_for(quantity, name);
    bool is_amount = key.kind == TQ_NUMBER_MILLI || key.kind == TQ_NUMBER_SIZE;
    if (tq_read_number(reading->map, &key, number, reading->err) != 0)
        return -1;
    if (!tq_value_get(reading->map, name))
        return 0;
    if (span->has_most && *number > span->most)
        return refuse_default(reading, name, tq_bounded_names(quantity).most);
    if (span->has_least && *number < span->least && !is_amount)
        return refuse_default(reading, name, tq_bounded_names(quantity).least);
    return 0;
}

static int read_count(const struct reading *reading, const char *name, enum tq_bounded quantity,
                      int32_t *count)
{
    int64_t number = 0;
    int status = read_bounded(reading, name, quantity, &number);
    *count = (int32_t)number;
    return status;
}

static int read_flag(const struct reading *reading, const char *key, enum tq_insistence insistence,
                     bool *flag)
{
    if (tq_read_flag(reading->map, key, flag, reading->err) != 0)
        return -1;
    bool is_ruled_out = insistence == (*flag ? TQ_MUST_NOT_BE : TQ_MUST_BE);
    return is_ruled_out && tq_value_get(reading->map, key) ? refuse_default(reading, key, key) : 0;
}

static int check_listed(const struct reading *reading, const char *key, const char *name,
                        const char *constraint, const struct tq_name_list *list)
{
    return !name || tq_list_allows(list, name) ? 0 : refuse_default(reading, key, constraint);
}

static int read_names(struct tq_config *config, const struct reading *reading,
                      struct tq_template_defaults *given)
{
    const struct tq_template_constraints *allowed = reading->allowed;
    const struct tq_value *map = reading->map;
    const struct tq_value *location = NULL;
    struct tq_error *err = reading->err;
    if (tq_read_credential(config->store, map, TQ_QUEUE, &given->queue, err) != 0 ||
        tq_read_credential(config->store, map, TQ_QOS, &given->qos, err) != 0 ||
        tq_read_text(map, "location", &location, err) != 0 ||
        (location && tq_check_known_location(&config->site, location, err) != 0) ||
        read_features(config, map, "features", &given->features, err) != 0 ||
        read_features(config, map, "prefer", &given->prefer, err) != 0)
        return -1;
    given->location = location ? location->text : NULL;
    if (check_listed(reading, "queue", given->queue, "queues", &allowed->queues) != 0 ||
        check_listed(reading, "qos", given->qos, "qos", &allowed->qos) != 0)
        return -1;
    return check_listed(reading, "location", given->location, "locations", &allowed->locations);
}

static int read_unbounded(const struct tq_value *map, struct tq_template_defaults *given,
                          struct tq_error *err)
{
    static const struct tq_number_key keys[] = {
        { "disk", TQ_NUMBER_SIZE, 1, TQ_MAX_AMOUNT },
        { "max_running", TQ_NUMBER_WHOLE, 1, TQ_MAX_INSTANCES },
        { "retry_memory_factor", TQ_NUMBER_MILLI, TQ_MILLI, TQ_MAX_RETRY_MILLIFACTOR },
        { "retry_time_factor", TQ_NUMBER_MILLI, TQ_MILLI, TQ_MAX_RETRY_MILLIFACTOR },
    };
    int64_t *const numbers[] = { &given->each.of[TQ_DISK_MIB], &given->most_running,
                                 &given->retry_memory_millifactor, &given->retry_time_millifactor };
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        if (tq_read_number(map, &keys[i], numbers[i], err) != 0)
            return -1;
    return 0;
}

static int read_defaults(struct tq_config *config, const struct reading *reading,
                         struct tq_template_defaults *given)
{
    int64_t *each = given->each.of;
    bool is_preemptible = true;
    if (read_names(config, reading, given) != 0 ||
        read_bounded(reading, "limit", TQ_BOUNDED_LIMIT_MS, &given->limit_ms) != 0 ||
        read_bounded(reading, "cores", TQ_BOUNDED_MILLICORES, &each[TQ_MILLICORES]) != 0 ||
        read_bounded(reading, "memory", TQ_BOUNDED_MEMORY_MIB, &each[TQ_MEMORY_MIB]) != 0 ||
        read_bounded(reading, "gpus", TQ_BOUNDED_MILLIGPUS, &each[TQ_MILLIGPUS]) != 0 ||
        read_bounded(reading, "max_cores", TQ_BOUNDED_MILLICORES, &given->most_millicores) != 0 ||
        read_bounded(reading, "max_nodes", TQ_BOUNDED_NODES, &given->most_nodes) != 0 ||
        read_count(reading, "priority", TQ_BOUNDED_PRIORITY, &given->priority) != 0 ||
        read_count(reading, "retries", TQ_BOUNDED_RETRIES, &given->retries) != 0 ||
        read_flag(reading, "exclusive", reading->allowed->exclusive, &given->is_exclusive) != 0 ||
        read_flag(reading, "preemptible", reading->allowed->preemptible, &is_preemptible) != 0)
        return -1;
    given->is_not_preemptible = !is_preemptible;
    return read_unbounded(reading->map, given, reading->err);
}

int tq_read_template_values(struct tq_config *config, const struct tq_value *map,
                            struct tq_template *template, struct tq_error *err)
{
    const struct tq_value *constraints = tq_value_get(map, "constraints");
    struct reading reading = { tq_value_get(map, "defaults"), &template->constraints, err };
    if (constraints &&
        (tq_check_site_map(constraints, "constraints", &tq_constraint_keys, err) != 0 ||
         read_constraints(config, constraints, &template->constraints, err) != 0))
        return -1;
    if (!reading.map)
        return 0;
    if (tq_check_site_map(reading.map, "defaults", &tq_default_keys, err) != 0)
        return -1;
    return read_defaults(config, &reading, &template->defaults);
}
