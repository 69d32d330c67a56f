#include "core/site.h"

#include <string.h>

#include "core/base/units.h"

static int check_class(const struct tq_node_class *node_class, struct tq_error *err)
{
    const int64_t *capacity = node_class->capacity.of;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (capacity[r] < (r == TQ_MILLICORES) || capacity[r] > TQ_MAX_AMOUNT)
            return tq_bad_input(err, "class %s: an amount is out of range", node_class->name);
    if (capacity[TQ_MILLIGPUS] % TQ_MILLI ||
        capacity[TQ_MILLIGPUS] > TQ_MAX_GPUS_PER_NODE * TQ_MILLI)
        return tq_bad_input(err, "class %s: a node has whole GPUs, and at most %d",
                            node_class->name, TQ_MAX_GPUS_PER_NODE);
    if (node_class->elastic_count > node_class->count || node_class->idle_timeout_ms < 0 ||
        node_class->idle_timeout_ms > TQ_UNLIMITED_MS)
        return tq_bad_input(err, "class %s: its elastic nodes or their timeout are out of range",
                            node_class->name);
    return 0;
}

int tq_site_check(const struct tq_site *site, struct tq_error *err)
{
    size_t node_count = tq_site_node_count(site);
    if (node_count == 0)
        return tq_bad_input(err, "the site has no nodes");
    if (node_count > TQ_MAX_NODES || site->class_count > TQ_MAX_NODES)
        return tq_bad_input(err, "the site has more than %d nodes or classes", TQ_MAX_NODES);
    for (size_t i = 0; i < site->class_count; i++)
        if (check_class(&site->classes[i], err) != 0)
            return -1;
    struct tq_locations locations;
    if (!tq_site_locations(site, &locations))
        return tq_bad_input(err, "a site has up to %d locations, and then one for every class",
                            TQ_MAX_LOCATIONS);
    return 0;
}

size_t tq_location_number(const struct tq_locations *locations, const char *name)
{
    size_t number = 0;
    while (number < locations->count && strcmp(locations->names[number], name) != 0)
        number++;
    return number;
}

bool tq_site_locations(const struct tq_site *site, struct tq_locations *locations)
{
    locations->count = 0;
    for (size_t i = 0; i < site->class_count; i++) {
        const char *name = site->classes[i].location;
        if (!name != !site->classes[0].location)
            return false;
        if (!name || tq_location_number(locations, name) < locations->count)
            continue;
        if (locations->count == TQ_MAX_LOCATIONS)
            return false;
        locations->names[locations->count++] = name;
    }
    return true;
}

struct tq_node_class tq_class_piece(const struct tq_node_class *whole, uint32_t first, uint32_t end)
{
    struct tq_node_class piece = *whole;
    piece.count = end - first;
    piece.elastic_count =
        (uint32_t)tq_max(end - tq_max(first, whole->count - whole->elastic_count), 0);
    return piece;
}

size_t tq_site_node_count(const struct tq_site *site)
{
    size_t count = 0;
    for (size_t i = 0; i < site->class_count; i++)
        count += site->classes[i].count;
    return count;
}

struct tq_resources tq_site_capacity(const struct tq_site *site)
{
    struct tq_resources sum = { { 0 } };
    for (size_t i = 0; i < site->class_count; i++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            sum.of[r] += site->classes[i].count * site->classes[i].capacity.of[r];
    return sum;
}
