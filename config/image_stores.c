#include "config/image_stores.h"

#include <string.h>

#include "config/known_features.h"

static int read_folder(const struct tq_value *value, const char **folder, struct tq_error *err)
{
    if (value->kind == TQ_VALUE_UNSET)
        return 0;
    if (value->kind != TQ_VALUE_TEXT || *value->text != '/')
        return tq_bad_value(err, value,
                            "images must be a folder that starts with /, or a map from each "
                            "location to such a folder");
    *folder = value->text;
    return 0;
}

int tq_image_stores_read(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    const struct tq_value *given = tq_value_given(map, "images");
    if (!given)
        return 0;
    size_t count = given->kind == TQ_VALUE_MAP ? given->count : 1;
    struct tq_image_store *stores =
        tq_arena_alloc(&config->store->arena, (count + 1) * sizeof *stores);
    if (!stores)
        return tq_out_of_memory(err);
    config->server.image_stores = stores;
    config->server.image_store_count = count;
    if (given->kind != TQ_VALUE_MAP)
        return read_folder(given, &stores->folder, err);
    for (size_t i = 0; i < count; i++) {
        const struct tq_entry *entry = &given->entries[i];
        stores[i].location = entry->key->text;
        if (read_folder(entry->value, &stores[i].folder, err) != 0 ||
            (stores[i].folder && tq_check_known_location(&config->site, entry->key, err) != 0))
            return -1;
    }
    return 0;
}

const char *tq_image_store_of(const struct tq_config *config, uint32_t node)
{
    const struct tq_node_class *node_class = config->site.classes;
    while (node >= node_class->count)
        node -= node_class++->count;
    for (size_t i = 0; i < config->server.image_store_count; i++) {
        const struct tq_image_store *store = &config->server.image_stores[i];
        if (!store->location ||
            (node_class->location && strcmp(store->location, node_class->location) == 0))
            return store->folder;
    }
    return NULL;
}
