/* `nodes`: the classes of node, by name. */
#include <assert.h>

#include "config/name_rules.h"
#include "config/section.h"
#include "config/yaml_read.h"
#include "core/base/units.h"

static const struct tq_number_key count_key = { "count", TQ_NUMBER_WHOLE, 0, INT64_MAX };
static const struct tq_number_key cores_key = { "cores", TQ_NUMBER_MILLI, 1, TQ_MAX_AMOUNT };
static const struct tq_number_key memory_key = { "memory", TQ_NUMBER_SIZE, 0, TQ_MAX_AMOUNT };
static const struct tq_number_key disk_key = { "disk", TQ_NUMBER_SIZE, 0, TQ_MAX_AMOUNT };
static const struct tq_number_key gpus_key = { "gpus", TQ_NUMBER_WHOLE, 0, TQ_MAX_GPUS_PER_NODE };
static const struct tq_number_key cost_key = { "cost", TQ_NUMBER_MILLI, 0, TQ_MAX_AMOUNT };
static const struct tq_number_key weight_key = { "weight", TQ_NUMBER_WHOLE, 0, TQ_MAX_WEIGHT };
static const struct tq_number_key speed_key = { "speed", TQ_NUMBER_MILLI, 1, 1000 * TQ_MILLI };
static const struct tq_number_key max_key = { "max", TQ_NUMBER_WHOLE, 0, INT64_MAX };
static const struct tq_number_key boot_key = { "boot", TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS };
static const struct tq_number_key idle_timeout_key = { "idle_timeout", TQ_NUMBER_DURATION, 0,
                                                       TQ_LAST_TIME_MS };
static const struct tq_number_key billing_step_key = { "billing_step", TQ_NUMBER_DURATION, 0,
                                                       TQ_LAST_TIME_MS };
static const struct tq_number_key idle_watts_key = { "idle_watts", TQ_NUMBER_MILLI, 0,
                                                     TQ_MAX_AMOUNT };
static const struct tq_number_key busy_watts_key = { "busy_watts", TQ_NUMBER_MILLI, 0,
                                                     TQ_MAX_AMOUNT };

#define DEFAULT_WEIGHT 1
#define DEFAULT_IDLE_TIMEOUT_MS (10 * TQ_MINUTE_MS)

TQ_VOCABULARY(class_keys, "count", "cores", "memory", "disk", "gpus", "gpu_model", "features",
              "cost", "names", "kept", "weight", "speed", "max", "boot", "idle_timeout",
              "billing_step", "location", "idle_watts", "busy_watts")

/* By spelling alone, "cpus" would lead to "gpus". */
static const char *const foreign_names[] = {
    "cpu",    "cores",    "cpus",   "cores",     "ncpus",  "cores",     "np",  "cores",     "ram",
    "memory", "min",      "count",  "min_count", "count",  "max_count", "max", "boot_time", "boot",
    "zone",   "location", "region", "location",  "groups", "features",  NULL
};

static int read_capacity(const struct tq_value *map, struct tq_resources *capacity,
                         struct tq_error *err)
{
    int64_t gpus = 0;
    if (tq_read_number(map, &cores_key, &capacity->of[TQ_MILLICORES], err) != 0 ||
        tq_read_number(map, &memory_key, &capacity->of[TQ_MEMORY_MIB], err) != 0 ||
        tq_read_number(map, &disk_key, &capacity->of[TQ_DISK_MIB], err) != 0 ||
        tq_read_number(map, &gpus_key, &gpus, err) != 0)
        return -1;
    capacity->of[TQ_MILLIGPUS] = gpus * TQ_MILLI;
    return 0;
}

static int check_feature(void *self, const struct tq_value *feature, struct tq_error *err)
{
    (void)self;
    return tq_check_name(TQ_NAME_OF_FEATURE, feature->text, feature, err);
}

static int read_features(const struct tq_value *map, struct tq_arena *arena,
                         struct tq_node_class *node_class, struct tq_error *err)
{
    const struct tq_value *model = NULL;
    const struct tq_value *location = NULL;
    struct tq_texts features = { 0 };
    if (tq_read_text(map, "location", &location, err) != 0 ||
        (location && tq_check_name(TQ_NAME_OF_LOCATION, location->text, location, err) != 0) ||
        tq_read_text(map, "gpu_model", &model, err) != 0 ||
        (model && tq_check_name(TQ_NAME_OF_GPU_MODEL, model->text, model, err) != 0) ||
        tq_read_texts(map, "features", check_feature, NULL, arena, &features, err) != 0)
        return -1;
    node_class->gpu_model = model ? model->text : NULL;
    node_class->location = location ? location->text : NULL;
    node_class->features = features.items;
    node_class->feature_count = features.count;
    return 0;
}

static int read_use(const struct tq_value *map, struct tq_node_class *node_class,
                    struct tq_error *err)
{
    node_class->weight = DEFAULT_WEIGHT;
    node_class->millispeed = TQ_MILLI;
    if (tq_read_flag(map, "kept", &node_class->is_kept, err) != 0 ||
        tq_read_number(map, &weight_key, &node_class->weight, err) != 0 ||
        tq_read_number(map, &speed_key, &node_class->millispeed, err) != 0)
        return -1;
    return tq_read_number(map, &cost_key, &node_class->millicost_per_hour, err);
}

static int read_power(const struct tq_value *map, struct tq_node_class *node_class,
                      struct tq_error *err)
{
    node_class->idle_timeout_ms = DEFAULT_IDLE_TIMEOUT_MS;
    if (tq_read_number(map, &boot_key, &node_class->boot_ms, err) != 0 ||
        tq_read_number(map, &idle_timeout_key, &node_class->idle_timeout_ms, err) != 0 ||
        tq_read_number(map, &billing_step_key, &node_class->billing_step_ms, err) != 0 ||
        tq_read_number(map, &idle_watts_key, &node_class->idle_milliwatts, err) != 0)
        return -1;
    node_class->busy_milliwatts = node_class->idle_milliwatts;
    if (tq_read_number(map, &busy_watts_key, &node_class->busy_milliwatts, err) != 0)
        return -1;
    return tq_check_at_most(map, idle_watts_key.name, node_class->idle_milliwatts,
                            busy_watts_key.name, node_class->busy_milliwatts, err);
}

static int read_counts(struct tq_config_store *store, const struct tq_entry *entry,
                       struct tq_node_class *node_class, struct tq_error *err)
{
    const struct tq_value *map = entry->value;
    int64_t count = -1;
    int64_t most = -1;
    if (tq_read_number(map, &count_key, &count, err) != 0 ||
        tq_read_number(map, &max_key, &most, err) != 0 ||
        tq_check_at_most(map, count_key.name, count, max_key.name, most, err) != 0)
        return -1;
    bool has_max = most >= 0;
    int64_t all = has_max ? most : count;
    if (tq_node_names_add_class(&store->node_names, entry->key, map,
                                has_max ? max_key.name : count_key.name, &all, &store->arena,
                                err) != 0)
        return -1;
    node_class->count = (uint32_t)all;
    node_class->elastic_count = has_max ? (uint32_t)(all - tq_max(count, 0)) : 0;
    return 0;
}

/* Most often an override with a misspelt class, which has made a new one. */
static int explain_no_cores(const struct tq_value *key, const struct tq_site *site,
                            struct tq_error *err)
{
    struct tq_nearest_word nearest = { 0 };
    for (size_t i = 0; i < site->class_count; i++)
        tq_consider_word(&nearest, site->classes[i].name, key->text);
    if (nearest.is_close)
        return tq_bad_value(err, key, "the class \"%.64s\" gives no cores; did you mean \"%.64s\"?",
                            key->text, nearest.word);
    return tq_bad_value(err, key, "the class \"%.64s\" gives no cores", key->text);
}

static int check_class(const struct tq_entry *entry, struct tq_error *err)
{
    const char *name = entry->key->text;
    size_t index;
    if (entry->value->kind != TQ_VALUE_MAP && tq_find_word(class_keys, name, &index))
        return tq_bad_value(err, entry->key,
                            "\"%s\" belongs in a node class, as in nodes: {std: {%s: ...}}", name,
                            name);
    if (tq_check_name(TQ_NAME_OF_CLASS, name, entry->key, err) != 0)
        return -1;
    return tq_check_site_map(entry->value, name, &tq_nodes_section.keys, err);
}

static int read_class(struct tq_config *config, const struct tq_entry *entry,
                      struct tq_node_class *node_class, struct tq_error *err)
{
    struct tq_config_store *store = config->store;
    const struct tq_value *map = entry->value;
    if (check_class(entry, err) != 0 || read_capacity(map, &node_class->capacity, err) != 0 ||
        read_features(map, &store->arena, node_class, err) != 0 ||
        read_use(map, node_class, err) != 0 || read_power(map, node_class, err) != 0 ||
        read_counts(store, entry, node_class, err) != 0)
        return -1;
    node_class->name = entry->key->text;
    if (!node_class->capacity.of[TQ_MILLICORES])
        return explain_no_cores(entry->key, &config->site, err);
    return 0;
}

static int check_location(const struct tq_node_class *node_class, const struct tq_value *key,
                          const struct tq_node_class *model, struct tq_names *locations,
                          struct tq_error *err)
{
    if (!node_class->location)
        return tq_bad_value(err, key,
                            "the class \"%.64s\" has no location, but \"%.64s\" has one; give one "
                            "to all or to none",
                            node_class->name, model->name);
    if (tq_names_add(locations, node_class->location) == TQ_NO_NAME)
        return tq_out_of_memory(err);
    if (locations->texts.count > TQ_MAX_LOCATIONS)
        return tq_bad_value(err, key, "the site has more than %d locations", TQ_MAX_LOCATIONS);
    return 0;
}

/* A class without nodes, such as a template, need not give one. */
static int settle_locations(const struct tq_node_names *names, struct tq_node_class *classes,
                            struct tq_error *err)
{
    const struct tq_node_class *model = NULL;
    for (size_t i = 0; !model && i < names->classes.count; i++)
        model = classes[i].location ? &classes[i] : NULL;
    struct tq_names locations = { 0 };
    int status = 0;
    for (size_t i = 0; model && status == 0 && i < names->classes.count; i++) {
        if (!classes[i].count && !classes[i].location)
            classes[i].location = model->location;
        status = check_location(&classes[i], names->classes.items[i].key, model, &locations, err);
    }
    tq_names_free(&locations);
    return status;
}

static int read_nodes(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    struct tq_node_class *classes =
        tq_arena_alloc(&config->store->arena, map->count * sizeof *classes);
    if (!classes)
        return tq_out_of_memory(err);
    config->site.classes = classes;
    for (size_t i = 0; i < map->count; i++) {
        if (map->entries[i].value->kind == TQ_VALUE_UNSET)
            continue;
        if (read_class(config, &map->entries[i], &classes[config->site.class_count], err) != 0)
            return -1;
        config->site.class_count++;
    }
    if (settle_locations(&config->store->node_names, classes, err) != 0)
        return -1;
    return tq_node_names_index(&config->store->node_names, err);
}

static void write_power(const struct tq_node_class *node_class, struct tq_yaml_writer *writer)
{
    if (node_class->boot_ms)
        tq_put_number(writer, &boot_key, node_class->boot_ms);
    if (node_class->idle_timeout_ms != DEFAULT_IDLE_TIMEOUT_MS)
        tq_put_number(writer, &idle_timeout_key, node_class->idle_timeout_ms);
    if (node_class->billing_step_ms)
        tq_put_number(writer, &billing_step_key, node_class->billing_step_ms);
    if (node_class->idle_milliwatts)
        tq_put_number(writer, &idle_watts_key, node_class->idle_milliwatts);
    if (node_class->busy_milliwatts != node_class->idle_milliwatts)
        tq_put_number(writer, &busy_watts_key, node_class->busy_milliwatts);
}

static void write_class(const struct tq_node_class *node_class, const struct tq_texts *names,
                        struct tq_yaml_writer *writer)
{
    const int64_t *capacity = node_class->capacity.of;
    tq_put_number(writer, &count_key, node_class->count - node_class->elastic_count);
    if (node_class->elastic_count)
        tq_put_number(writer, &max_key, node_class->count);
    tq_yaml_put_number(writer, "cores", capacity[TQ_MILLICORES], tq_format_milli);
    if (capacity[TQ_MEMORY_MIB])
        tq_yaml_put_number(writer, "memory", capacity[TQ_MEMORY_MIB], tq_format_size);
    if (capacity[TQ_DISK_MIB])
        tq_yaml_put_number(writer, "disk", capacity[TQ_DISK_MIB], tq_format_size);
    if (capacity[TQ_MILLIGPUS])
        tq_yaml_put_number(writer, "gpus", capacity[TQ_MILLIGPUS], tq_format_milli);
    if (node_class->gpu_model)
        tq_yaml_put_text(writer, "gpu_model", node_class->gpu_model);
    if (node_class->feature_count)
        tq_yaml_put_list(writer, "features", node_class->features, node_class->feature_count);
    if (node_class->millicost_per_hour)
        tq_yaml_put_number(writer, "cost", node_class->millicost_per_hour, tq_format_milli);
    if (node_class->is_kept)
        tq_yaml_put_text(writer, "kept", "true");
    if (node_class->weight != DEFAULT_WEIGHT)
        tq_put_number(writer, &weight_key, node_class->weight);
    if (node_class->millispeed != TQ_MILLI)
        tq_put_number(writer, &speed_key, node_class->millispeed);
    if (node_class->location)
        tq_yaml_put_text(writer, "location", node_class->location);
    write_power(node_class, writer);
    if (names->count)
        tq_yaml_put_list(writer, "names", names->items, names->count);
}

static void write_nodes(const struct tq_config *config, struct tq_yaml_writer *writer)
{
    const struct tq_class_names *names = config->store->node_names.classes.items;
    for (size_t i = 0; i < config->site.class_count; i++) {
        tq_yaml_put_map(writer, config->site.classes[i].name);
        write_class(&config->site.classes[i], &names[i].patterns, writer);
        tq_yaml_end_map(writer);
    }
}

const struct tq_section tq_nodes_section = {
    .name = "nodes",
    .keys = { .place = "in a node class", .keys = class_keys, .foreign_names = foreign_names },
    .read = read_nodes,
    .write = write_nodes,
};

int tq_config_use_pool(struct tq_config *config, int64_t cores, struct tq_error *err)
{
    assert(config->site.class_count == 0);
    config->is_pool = true;
    char yaml[64];
    snprintf(yaml, sizeof yaml, TQ_POOL_CLASS ": {cores: %lld}", (long long)cores);
    const struct tq_value *map = tq_yaml_read_text(&config->store->arena, NULL, yaml, err);
    return map ? read_nodes(config, map, err) : -1;
}

size_t tq_config_node_name(const struct tq_config *config, uint32_t node,
                           char name[TQ_NODE_NAME_SIZE])
{
    assert(node < config->store->node_names.node_count);
    return tq_node_names_get(&config->store->node_names, node, name);
}
