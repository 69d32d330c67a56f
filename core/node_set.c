#include "core/node_set.h"

#include <stdlib.h>

#include "core/base/heap.h"
#include "core/features.h"
#include "core/preemption_rule.h"

static bool add_edges(struct tq_heap *edges, const struct tq_node_set *set)
{
    for (size_t i = 0; i < set->range_count; i++) {
        const struct tq_node_range *range = &set->ranges[i];
        if (!tq_heap_push(edges, (struct tq_key){ range->first, 0 }, range->first) ||
            !tq_heap_push(edges, (struct tq_key){ range->end, 0 }, range->end))
            return false;
    }
    return true;
}

static size_t cut_at(const struct tq_site *site, struct tq_heap *edges,
                     struct tq_node_class *pieces)
{
    size_t count = 0;
    size_t node = 0;
    for (size_t i = 0; i < site->class_count; i++) {
        size_t end = node + site->classes[i].count;
        do {
            while (edges->count > 0 && edges->items[0].value <= node)
                tq_heap_pop(edges);
            bool is_cut = edges->count > 0 && edges->items[0].value < end;
            size_t first = end - site->classes[i].count;
            pieces[count] =
                tq_class_piece(&site->classes[i], (uint32_t)(node - first),
                               (uint32_t)((is_cut ? edges->items[0].value : end) - first));
            node += pieces[count++].count;
        } while (node < end);
    }
    return count;
}

bool tq_site_cut(const struct tq_site *site, const struct tq_rules *rules, struct tq_site *cut)
{
    struct tq_heap edges = { 0 };
    bool had_memory = true;
    for (size_t i = 0; had_memory && i < rules->queue_count; i++)
        had_memory = add_edges(&edges, &rules->queues[i].nodes);
    for (size_t i = 0; had_memory && i < rules->reservation_count; i++)
        had_memory = add_edges(&edges, &rules->reservations[i].nodes);
    for (size_t i = 0; had_memory && i < rules->preemption_count; i++)
        had_memory = add_edges(&edges, &rules->preemption[i].nodes);
    struct tq_node_class *pieces =
        had_memory ? calloc(site->class_count + edges.count, sizeof *pieces) : NULL;
    *cut = (struct tq_site){ pieces, pieces ? cut_at(site, &edges, pieces) : 0 };
    free(edges.items);
    return pieces != NULL;
}

void tq_node_set_mark(const struct tq_node_set *set, const struct tq_site *cut, uint64_t *classes)
{
    size_t range = 0;
    size_t node = 0;
    for (size_t i = 0; i < cut->class_count; node += cut->classes[i++].count) {
        while (range < set->range_count && set->ranges[range].end <= node)
            range++;
        bool is_named = range < set->range_count && set->ranges[range].first <= node;
        if ((is_named || set->range_count == 0) &&
            tq_features_match(set->features, &cut->classes[i]))
            tq_add_class(classes, i);
    }
}
