/* Each feature is worked out by itself, as the stretches of nodes that have it in the end. Classes
 * are then cut where any stretch begins or ends. So the time grows with the changes' ranges and
 * with the result, and not with the nodes or with how much the changes overlap. */
#include "core/regroup.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/heap.h"
#include "core/base/names.h"
#include "core/base/units.h"
#include "core/features.h"

/* Nodes that gain or lose a feature. Where such spans overlap, the latest turn counts. */
struct span {
    struct tq_node_range nodes;
    size_t feature; /* its number */
    const char *text;
    int64_t turn;
    bool joins;
};

struct piece {
    struct tq_node_class node_class;
    uint32_t first;
    size_t next_feature; /* among those of all pieces */
};

struct work {
    const struct tq_site *site;
    struct tq_names features;
    TQ_ARRAY(struct span) spans;
    TQ_ARRAY(struct span) stretches; /* those of one feature never touch */
    struct tq_heap heap;
    TQ_ARRAY(struct piece) pieces;
};

/* Those that give a bool give false without memory. */

static bool add_spans(struct work *work, struct tq_name_list list, struct span span)
{
    for (size_t i = 0; span.nodes.first < span.nodes.end && i < list.count; i++) {
        span.text = list.names[i];
        span.feature = tq_names_add(&work->features, span.text);
        if (span.feature == TQ_NO_NAME || !TQ_PUSH(work->spans, span))
            return false;
    }
    return true;
}

static bool add_own_features(struct work *work)
{
    struct span span = { .joins = true };
    for (size_t i = 0; i < work->site->class_count; i++) {
        const struct tq_node_class *whole = &work->site->classes[i];
        span.nodes = (struct tq_node_range){ span.nodes.end, span.nodes.end + whole->count };
        if (!add_spans(work, (struct tq_name_list){ whole->features, whole->feature_count }, span))
            return false;
    }
    return true;
}

static bool change_range(struct work *work, const struct tq_regrouping *change, int64_t turn,
                         struct tq_node_range nodes)
{
    return add_spans(work, change->leaves, (struct span){ .nodes = nodes, .turn = turn }) &&
           add_spans(work, change->joins,
                     (struct span){ .nodes = nodes, .turn = turn + 1, .joins = true });
}

/* Changes the part of `nodes` that lies in the change's ranges, from `*next` on. */
static bool change_within(struct work *work, const struct tq_regrouping *change, int64_t turn,
                          struct tq_node_range nodes, size_t *next)
{
    if (!change->nodes.range_count)
        return change_range(work, change, turn, nodes);
    for (; *next < change->nodes.range_count; ++*next) {
        struct tq_node_range range = change->nodes.ranges[*next];
        struct tq_node_range part = { (uint32_t)tq_max(range.first, nodes.first),
                                      (uint32_t)tq_min(range.end, nodes.end) };
        if (!change_range(work, change, turn, part))
            return false;
        if (range.end > nodes.end)
            break;
    }
    return true;
}

static bool add_changes(struct work *work, const struct tq_regrouping *changes, size_t count)
{
    const struct tq_site *site = work->site;
    struct tq_node_range all = { 0, (uint32_t)tq_site_node_count(site) };
    for (const struct tq_regrouping *change = changes; count--; change++) {
        int64_t turn = 2 * (change - changes) + 1;
        size_t next = 0;
        if (!change->nodes.features && !change_within(work, change, turn, all, &next))
            return false;
        struct tq_node_range nodes = { 0 };
        for (size_t i = 0; change->nodes.features && i < site->class_count; i++) {
            nodes = (struct tq_node_range){ nodes.end, nodes.end + site->classes[i].count };
            if (tq_features_match(change->nodes.features, &site->classes[i]) &&
                !change_within(work, change, turn, nodes, &next))
                return false;
        }
    }
    return true;
}

static int compare_spans(const void *a, const void *b)
{
    const struct span *left = a;
    const struct span *right = b;
    if (left->feature != right->feature)
        return left->feature < right->feature ? -1 : 1;
    return (left->nodes.first > right->nodes.first) - (left->nodes.first < right->nodes.first);
}

static bool add_stretch(struct work *work, struct span stretch)
{
    if (work->stretches.count) {
        struct span *last = &work->stretches.items[work->stretches.count - 1];
        if (last->feature == stretch.feature && last->nodes.end == stretch.nodes.first) {
            last->nodes.end = stretch.nodes.end;
            return true;
        }
    }
    return TQ_PUSH(work->stretches, stretch);
}

/* Walks along the spans of one feature. The heap has those that have begun, the latest on top. */
static bool settle_feature(struct work *work, const struct span *spans, size_t count)
{
    struct tq_heap *begun = &work->heap;
    uint32_t node = 0;
    for (size_t next = 0; next < count || begun->count;) {
        if (!begun->count)
            node = spans[next].nodes.first;
        for (; next < count && spans[next].nodes.first == node; next++)
            if (!tq_heap_push(begun, (struct tq_key){ -spans[next].turn, 0 }, next))
                return false;
        struct span latest = spans[begun->items[0].value];
        latest.nodes.first = node;
        if (next < count)
            latest.nodes.end = (uint32_t)tq_min(latest.nodes.end, spans[next].nodes.first);
        if (latest.joins && !add_stretch(work, latest))
            return false;
        node = latest.nodes.end;
        while (begun->count && spans[begun->items[0].value].nodes.end <= node)
            tq_heap_pop(begun);
    }
    return true;
}

static bool settle_features(struct work *work)
{
    struct span *spans = work->spans.items;
    if (work->spans.count)
        qsort(spans, work->spans.count, sizeof *spans, compare_spans);
    for (size_t first = 0, end = 0; first < work->spans.count; first = end) {
        while (end < work->spans.count && spans[end].feature == spans[first].feature)
            end++;
        if (!settle_feature(work, spans + first, end - first))
            return false;
    }
    return true;
}

static bool is_same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* Whether one class could have the nodes of both, if their features were the same. */
static bool can_continue(const struct tq_node_class *a, const struct tq_node_class *b)
{
    return a->count && b->count && (!a->elastic_count || b->elastic_count == b->count) &&
           is_same_text(a->name, b->name) && is_same_text(a->gpu_model, b->gpu_model) &&
           is_same_text(a->location, b->location) &&
           memcmp(&a->capacity, &b->capacity, sizeof a->capacity) == 0 &&
           a->millicost_per_hour == b->millicost_per_hour && a->is_kept == b->is_kept &&
           a->weight == b->weight && a->millispeed == b->millispeed &&
           a->idle_timeout_ms == b->idle_timeout_ms && a->boot_ms == b->boot_ms &&
           a->billing_step_ms == b->billing_step_ms && a->idle_milliwatts == b->idle_milliwatts &&
           a->busy_milliwatts == b->busy_milliwatts;
}

static bool add_piece(struct work *work, struct piece piece, bool has_same_features)
{
    struct tq_node_class *last =
        work->pieces.count ? &work->pieces.items[work->pieces.count - 1].node_class : NULL;
    if (!last || !has_same_features || !can_continue(last, &piece.node_class))
        return TQ_PUSH(work->pieces, piece);
    last->count += piece.node_class.count;
    last->elastic_count += piece.node_class.elastic_count;
    return true;
}

/* The heap has the edges of the stretches, from the class's `first` node on. */
static bool cut_class(struct work *work, const struct tq_node_class *whole, uint32_t first)
{
    struct tq_heap *edges = &work->heap;
    uint32_t done = 0;
    do {
        bool is_edge = false;
        for (; edges->count && edges->items[0].value == first + done; is_edge = true)
            tq_heap_pop(edges);
        uint32_t end = whole->count;
        if (edges->count && edges->items[0].value < first + end)
            end = (uint32_t)edges->items[0].value - first;
        if (!add_piece(work, (struct piece){ tq_class_piece(whole, done, end), first + done, 0 },
                       !is_edge))
            return false;
        done = end;
    } while (done < whole->count);
    return true;
}

static bool cut_classes(struct work *work)
{
    for (size_t i = 0; i < work->stretches.count; i++) {
        struct tq_node_range nodes = work->stretches.items[i].nodes;
        if (!tq_heap_push(&work->heap, (struct tq_key){ nodes.first, 0 }, nodes.first) ||
            !tq_heap_push(&work->heap, (struct tq_key){ nodes.end, 0 }, nodes.end))
            return false;
    }
    uint32_t first = 0;
    for (size_t i = 0; i < work->site->class_count; first += work->site->classes[i++].count)
        if (!cut_class(work, &work->site->classes[i], first))
            return false;
    return true;
}

/* Gives each piece that has nodes its features, in `texts`; or only counts them, if that is NULL.
 */
static void deal_features(struct work *work, const char **texts)
{
    for (size_t i = 0; i < work->stretches.count; i++) {
        const struct span *stretch = &work->stretches.items[i];
        struct piece *piece = work->pieces.items;
        const struct piece *end = piece + work->pieces.count;
        for (size_t left = work->pieces.count; left > 1; left -= left / 2)
            if (piece[left / 2].first <= stretch->nodes.first)
                piece += left / 2;
        for (; piece < end && piece->first < stretch->nodes.end; piece++) {
            if (!piece->node_class.count)
                continue;
            if (texts)
                texts[piece->next_feature] = stretch->text;
            piece->next_feature++;
        }
    }
}

/* Returns the number of all pieces' features. A class without nodes keeps those that it has. */
static size_t count_features(struct work *work)
{
    size_t total = 0;
    deal_features(work, NULL);
    for (size_t i = 0; i < work->pieces.count; i++) {
        struct piece *piece = &work->pieces.items[i];
        if (piece->node_class.count)
            piece->node_class.feature_count = piece->next_feature;
        piece->next_feature = total;
        total += piece->node_class.feature_count;
    }
    return total;
}

static struct tq_site *make_site(struct work *work)
{
    size_t count = work->pieces.count;
    struct tq_site *site = calloc(1, sizeof *site + count * sizeof(struct tq_node_class) +
                                         count_features(work) * sizeof(const char *));
    if (!site)
        return NULL;
    struct tq_node_class *classes = (struct tq_node_class *)(site + 1);
    const char **texts = (const char **)(classes + count);
    for (size_t i = 0; i < count; i++) {
        const struct piece *piece = &work->pieces.items[i];
        classes[i] = piece->node_class;
        for (size_t f = 0; !classes[i].count && f < classes[i].feature_count; f++)
            texts[piece->next_feature + f] = classes[i].features[f];
        classes[i].features = texts + piece->next_feature;
    }
    deal_features(work, texts);
    *site = (struct tq_site){ classes, count };
    return site;
}

struct tq_site *tq_site_regroup(const struct tq_site *site, const struct tq_regrouping *changes,
                                size_t change_count)
{
    struct work work = { .site = site };
    struct tq_site *result = NULL;
    if (add_own_features(&work) && add_changes(&work, changes, change_count) &&
        settle_features(&work) && cut_classes(&work))
        result = make_site(&work);
    tq_names_free(&work.features);
    free(work.spans.items);
    free(work.stretches.items);
    free(work.heap.items);
    free(work.pieces.items);
    return result;
}
