#include "workloads/kind.h"

#include <stdlib.h>
#include <string.h>

#include "core/features.h"

__extension__ typedef __int128 wide;

const char *tq_kind_name(size_t kind)
{
    static const char *const names[TQ_KIND_COUNT + 1] = { "gpu", "high-memory", "wide", "high-cpu",
                                                          "serial" };
    return names[kind];
}

static int compare_cores_and_memory(const void *left, const void *right)
{
    const int64_t *a = ((const struct tq_node_class *)left)->capacity.of;
    const int64_t *b = ((const struct tq_node_class *)right)->capacity.of;
    enum tq_resource by = a[TQ_MILLICORES] != b[TQ_MILLICORES] ? TQ_MILLICORES : TQ_MEMORY_MIB;
    return (a[by] > b[by]) - (a[by] < b[by]);
}

bool tq_find_commonest_node(const struct tq_site *site, struct tq_resources *commonest)
{
    *commonest = (struct tq_resources){ 0 };
    if (site->class_count == 0)
        return true;
    struct tq_node_class *sorted = malloc(site->class_count * sizeof *sorted);
    if (!sorted)
        return false;
    memcpy(sorted, site->classes, site->class_count * sizeof *sorted);
    qsort(sorted, site->class_count, sizeof *sorted, compare_cores_and_memory);
    size_t most = 0, alike = 0;
    for (size_t i = 0; i < site->class_count; i++) {
        if (i > 0 && compare_cores_and_memory(&sorted[i - 1], &sorted[i]) != 0)
            alike = 0;
        alike += sorted[i].count;
        if (alike > most) {
            most = alike;
            *commonest = sorted[i].capacity;
        }
    }
    free(sorted);
    return true;
}

struct measures {
    const struct tq_site *site;
    struct tq_resources capacity, commonest;
};

static bool fits_one_node(const struct tq_request *request, const struct tq_node_class *node_class,
                          const struct measures *measures)
{
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        bool is_scheduled = measures->capacity.of[resource] > 0;
        if (is_scheduled &&
            tq_request_amount(request, resource) > node_class->capacity.of[resource])
            return false;
    }
    return node_class->count > 0 && tq_features_match(request->features, node_class);
}

static bool needs_several_nodes(const struct tq_request *request, const struct measures *measures)
{
    if (request->vnodes == 1)
        return false;
    if (request->apart && request->vnodes > 1)
        return true;
    for (size_t i = 0; i < measures->site->class_count; i++)
        if (fits_one_node(request, &measures->site->classes[i], measures))
            return false;
    return measures->site->class_count > 0;
}

static enum tq_kind kind_of(const struct tq_request *request, const struct measures *measures)
{
    if (tq_request_amount(request, TQ_MILLIGPUS) > 0)
        return TQ_KIND_GPU;
    if (needs_several_nodes(request, measures))
        return TQ_KIND_WIDE;
    int64_t millicores = tq_request_amount(request, TQ_MILLICORES);
    const int64_t *node = measures->commonest.of;
    if (node[TQ_MEMORY_MIB] > 0 &&
        (wide)tq_request_amount(request, TQ_MEMORY_MIB) * node[TQ_MILLICORES] >
            (wide)node[TQ_MEMORY_MIB] * millicores)
        return TQ_KIND_HIGH_MEMORY;
    return millicores > TQ_MILLI ? TQ_KIND_HIGH_CPU : TQ_KIND_SERIAL;
}

enum tq_kind *tq_request_kinds(const struct tq_trace *trace, const struct tq_site *site)
{
    struct measures measures = { .site = site, .capacity = tq_site_capacity(site) };
    if (!tq_find_commonest_node(site, &measures.commonest))
        return NULL;
    enum tq_kind *kinds = calloc(trace->requests.count + 1, sizeof *kinds);
    for (size_t i = 0; kinds && i < trace->requests.count; i++)
        kinds[i] = kind_of(&trace->requests.items[i], &measures);
    return kinds;
}
