#include "core/cluster.h"

#include <stdlib.h>

/* Wider than the range of scores, so that tiers never overlap. */
#define TIER_WIDTH (4 * TQ_MAX_AMOUNT)

static struct tq_node *node_of(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_node, link);
}

static bool summarize(struct tq_link *link)
{
    struct tq_node *node = node_of(link);
    /* Merging a node with itself changes nothing, and saves a branch that is hard to predict. */
    const struct tq_node_summary *own = &node->own;
    const struct tq_node_summary *left =
        link->child[TQ_LEFT] ? &node_of(link->child[TQ_LEFT])->subtree : own;
    const struct tq_node_summary *right =
        link->child[TQ_RIGHT] ? &node_of(link->child[TQ_RIGHT])->subtree : own;
    struct tq_node_summary *subtree = &node->subtree;
    uint64_t classes = own->classes | left->classes | right->classes;
    uint64_t empty_classes = own->empty_classes | left->empty_classes | right->empty_classes;
    uint64_t changed = (subtree->classes ^ classes) | (subtree->empty_classes ^ empty_classes);
    subtree->classes = classes;
    subtree->empty_classes = empty_classes;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t most = tq_max(own->most.of[r], tq_max(left->most.of[r], right->most.of[r]));
        changed |= (uint64_t)(subtree->most.of[r] ^ most);
        subtree->most.of[r] = most;
    }
    return changed != 0;
}

static void describe(struct tq_node *node)
{
    const int64_t *room = node->room;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        node->own.most.of[r] = room[r];
    if (room[TQ_MILLIGPUS] > 0)
        node->own.most.of[TQ_MILLIGPUS] = tq_room_largest_gpu(room, node->node_class);
    bool is_empty = tq_room_covers(room, &node->node_class->capacity);
    uint64_t digest = UINT64_C(1) << (node->class_index % 64);
    node->own.classes = is_empty ? 0 : digest;
    node->own.empty_classes = is_empty ? digest : 0;
}

/* A lone node needs no index. Nodes with no idle core are left out: their memory would only mislead
 * the search. */
static bool is_indexed(const struct tq_cluster *cluster, const struct tq_node *node)
{
    return cluster->node_count > 1 && node->room[TQ_MILLICORES] > 0;
}

static void insert(struct tq_cluster *cluster, struct tq_node *node)
{
    if (!is_indexed(cluster, node))
        return;
    describe(node);
    tq_tree_insert(&cluster->index, &node->link,
                   tq_cluster_key(cluster, node->number, node->room[TQ_MILLICORES]));
}

struct ranked_class {
    const struct tq_node_class *node_class;
    const struct tq_placement *placement;
};

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked_class *x = a;
    const struct ranked_class *y = b;
    return x->placement->compare_classes(x->node_class, y->node_class);
}

static bool rank_classes(const struct tq_cluster *cluster, int64_t *tier_of)
{
    const struct tq_site *site = cluster->site;
    struct ranked_class *ranked = calloc(site->class_count, sizeof *ranked);
    if (!ranked)
        return false;
    for (size_t i = 0; i < site->class_count; i++)
        ranked[i] = (struct ranked_class){ &site->classes[i], cluster->placement };
    qsort(ranked, site->class_count, sizeof *ranked, compare_ranked);
    int64_t tier = 0;
    for (size_t i = 1; i < site->class_count; i++) {
        tier += compare_ranked(&ranked[i - 1], &ranked[i]) != 0;
        tier_of[ranked[i].node_class - site->classes] = tier;
    }
    free(ranked);
    return true;
}

static void add_nodes(struct tq_cluster *cluster, const int64_t *tier_of)
{
    int64_t *room = cluster->rooms;
    uint32_t number = 0;
    for (uint32_t i = 0; i < cluster->site->class_count; i++) {
        const struct tq_node_class *node_class = &cluster->site->classes[i];
        for (uint32_t end = number + node_class->count; number < end; number++) {
            cluster->nodes[number] = (struct tq_node){ .node_class = node_class,
                                                       .room = room,
                                                       .tier_key = tier_of[i] * TIER_WIDTH,
                                                       .number = number,
                                                       .class_index = i };
            tq_room_fill(room, node_class);
            room += tq_room_width(node_class);
            insert(cluster, &cluster->nodes[number]);
        }
    }
}

bool tq_cluster_init(struct tq_cluster *cluster, const struct tq_site *site,
                     const struct tq_placement *placement)
{
    struct tq_resources capacity = tq_site_capacity(site);
    *cluster = (struct tq_cluster){ .site = site,
                                    .placement = placement,
                                    .node_count = tq_site_node_count(site),
                                    .idle_millicores = capacity.of[TQ_MILLICORES],
                                    .index.summarize = summarize };
    cluster->room_amounts =
        cluster->node_count * TQ_RESOURCE_COUNT + (size_t)(capacity.of[TQ_MILLIGPUS] / TQ_MILLI);
    cluster->nodes = calloc(cluster->node_count, sizeof *cluster->nodes);
    cluster->rooms = calloc(cluster->room_amounts, sizeof *cluster->rooms);
    int64_t *tier_of = calloc(site->class_count, sizeof *tier_of);
    bool had_memory = cluster->nodes && cluster->rooms && tier_of &&
                      (!placement->compare_classes || rank_classes(cluster, tier_of));
    if (had_memory)
        add_nodes(cluster, tier_of);
    free(tier_of);
    return had_memory;
}

void tq_cluster_free(struct tq_cluster *cluster)
{
    free(cluster->nodes);
    free(cluster->rooms);
}

/* Puts a node that was in the index where it now belongs. */
static void reindex(struct tq_cluster *cluster, struct tq_node *node)
{
    struct tq_key key = tq_cluster_key(cluster, node->number, node->room[TQ_MILLICORES]);
    if (key.major == node->link.key.major && is_indexed(cluster, node)) {
        describe(node);
        tq_tree_refresh(&cluster->index, &node->link);
    } else {
        tq_tree_remove(&cluster->index, &node->link);
        insert(cluster, node);
    }
}

static inline void apply_run(struct tq_cluster *cluster, const struct tq_run *run,
                             enum tq_direction direction)
{
    int64_t *room = cluster->nodes[run->node].room;
    int64_t was_idle = tq_max(room[TQ_MILLICORES], 0);
    tq_room_apply(room, run, direction);
    cluster->idle_millicores += tq_max(room[TQ_MILLICORES], 0) - was_idle;
    if (direction == TQ_GIVE)
        tq_change_log_add(&cluster->releases,
                          (struct tq_change){ .node = run->node, .is_gain = true });
}

__attribute__((noinline)) static void
apply_and_reindex(struct tq_cluster *cluster, const tq_runs *runs, enum tq_direction direction)
{
    for (size_t i = 0; i < runs->count; i++) {
        struct tq_node *node = &cluster->nodes[runs->items[i].node];
        bool was_indexed = is_indexed(cluster, node);
        apply_run(cluster, &runs->items[i], direction);
        if (was_indexed)
            reindex(cluster, node);
        else
            insert(cluster, node);
    }
}

void tq_cluster_apply(struct tq_cluster *cluster, const tq_runs *runs, enum tq_direction direction)
{
    if (cluster->node_count == 1 && runs->count == 1)
        apply_run(cluster, runs->items, direction);
    else
        apply_and_reindex(cluster, runs, direction);
}

struct quest {
    const struct tq_shape *shape;
    const struct tq_resources *need;
    uint64_t classes, empty_classes; /* that will do, as in a summary */
};

static bool may_fit(const struct tq_node_summary *summary, const struct quest *quest)
{
    return tq_room_covers(summary->most.of, quest->need) &&
           ((summary->classes & quest->classes) | (summary->empty_classes & quest->empty_classes));
}

static bool fits(const struct tq_node *node, const struct quest *quest)
{
    return may_fit(&node->own, quest) && tq_shape_can_use(quest->shape, node->class_index);
}

static const struct tq_node *first_fit_under(const struct tq_link *link, const struct quest *quest)
{
    for (; link && may_fit(&node_of(link)->subtree, quest); link = link->child[TQ_RIGHT]) {
        const struct tq_link *left = link->child[TQ_LEFT];
        const struct tq_node *found = left ? first_fit_under(left, quest) : NULL;
        if (found)
            return found;
        if (fits(node_of(link), quest))
            return node_of(link);
    }
    return NULL;
}

static const struct tq_node *first_fit_after(const struct tq_link *link, const struct quest *quest)
{
    for (;;) {
        const struct tq_node *found = first_fit_under(link->child[TQ_RIGHT], quest);
        if (found)
            return found;
        while (link->parent && link->parent->child[TQ_RIGHT] == link)
            link = link->parent;
        link = link->parent;
        if (!link || fits(node_of(link), quest))
            return node_of(link);
    }
}

const struct tq_node *tq_cluster_next_fit_but(const struct tq_cluster *cluster,
                                              const struct tq_shape *shape,
                                              const struct tq_part *part,
                                              const struct tq_node *after, uint64_t spurned)
{
    const struct tq_node *lone = cluster->nodes;
    if (cluster->node_count == 1)
        return !after && tq_shape_can_use(shape, lone->class_index) &&
                       tq_room_slots(lone->room, lone->node_class, part) > 0
                   ? lone
                   : NULL;
    struct quest quest = { shape, &part->need, part->exclusive ? 0 : shape->class_digest,
                           shape->class_digest & ~spurned };
    return after ? first_fit_after(&after->link, &quest)
                 : first_fit_under(cluster->index.root, &quest);
}

const struct tq_node *tq_cluster_next_fit(const struct tq_cluster *cluster,
                                          const struct tq_shape *shape, const struct tq_part *part,
                                          const struct tq_node *after)
{
    return tq_cluster_next_fit_but(cluster, shape, part, after, 0);
}

int64_t tq_cluster_slots(const struct tq_cluster *cluster, const struct tq_shape *shape,
                         const struct tq_part *part, int64_t enough)
{
    const struct tq_node *lone = cluster->nodes;
    if (cluster->node_count == 1)
        return enough > 0 && tq_shape_can_use(shape, lone->class_index)
                   ? tq_room_slots(lone->room, lone->node_class, part)
                   : 0;
    int64_t slots = 0;
    const struct tq_node *node = NULL;
    while (slots < enough && (node = tq_cluster_next_fit(cluster, shape, part, node)))
        slots += tq_room_slots(node->room, node->node_class, part);
    return slots;
}
