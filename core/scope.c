#include "core/scope.h"

#include <stdlib.h>

#include "core/rank.h"

void tq_scopes_free(struct tq_scopes *scopes)
{
    for (size_t i = 0; i < scopes->all.count; i++) {
        struct tq_scope *scope = scopes->all.items[i];
        for (int reach = 0; reach < TQ_REACH_COUNT; reach++)
            tq_shapes_free(&scope->shapes[reach]);
        free(scope->is_admitted);
        free(scope);
    }
    free(scopes->all.items);
    tq_tuples_free(&scopes->keys);
}

static enum tq_reach reach_of(const struct tq_node_class *node_class)
{
    if (!node_class->is_kept)
        return TQ_REACH_ORDINARY;
    return node_class->capacity.of[TQ_MILLIGPUS] ? TQ_REACH_ALL : TQ_REACH_KEPT_WITHOUT_GPUS;
}

static void mark_classes(struct tq_scope *scope, const struct tq_site *site,
                         const struct tq_identity *who)
{
    static const struct tq_node_set every_node = { 0 };
    size_t words = tq_class_words(site);
    uint64_t *all = scope->classes + TQ_REACH_ALL * words;
    tq_node_set_mark(who->queue ? &who->queue->nodes : &every_node, site, all);
    scope->first_reach = TQ_REACH_ALL;
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        if (!tq_has_class(all, i))
            continue;
        for (size_t reach = reach_of(node_class); reach < TQ_REACH_ALL; reach++)
            tq_add_class(scope->classes + reach * words, i);
        if (node_class->is_kept)
            scope->first_reach = TQ_REACH_ORDINARY;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            scope->capacity.of[r] += node_class->count * node_class->capacity.of[r];
    }
}

static struct tq_scope *add_scope(struct tq_scopes *scopes, const struct tq_identity *who,
                                  const size_t *admitting, size_t admitting_count)
{
    size_t words = tq_class_words(scopes->site);
    struct tq_scope *scope =
        calloc(1, sizeof *scope + TQ_REACH_COUNT * words * sizeof scope->classes[0]);
    if (!scope || !TQ_PUSH(scopes->all, scope)) {
        free(scope);
        return NULL;
    }
    scope->is_admitted = calloc(scopes->rules->reservation_count + 1, sizeof *scope->is_admitted);
    if (!scope->is_admitted)
        return NULL;
    for (size_t i = 0; i < admitting_count; i++)
        scope->is_admitted[admitting[i]] = true;
    scope->takes = tq_rules_to_take_by(scopes->rules, who);
    mark_classes(scope, scopes->site, who);
    for (size_t reach = scope->first_reach; reach < TQ_REACH_COUNT; reach++) {
        struct tq_shapes *shapes = &scope->shapes[reach];
        if (!tq_shapes_init(shapes, scopes->site))
            return NULL;
        shapes->allowed = scope->classes + reach * words;
        /* No two shapes of a core may have one number. */
        shapes->created = (int64_t)(scopes->all.count * TQ_REACH_COUNT + reach) << 36;
    }
    return scope;
}

struct tq_scope *tq_scope_of(struct tq_scopes *scopes, const struct tq_identity *who)
{
    const struct tq_rules *rules = scopes->rules;
    size_t *key = calloc(2 + rules->reservation_count, sizeof *key);
    if (!key)
        return NULL;
    size_t length = 2;
    /* The queue, the rules of preemption, and then the reservations that admit it. */
    key[0] = who->queue ? (size_t)(who->queue - rules->queues) : SIZE_MAX;
    key[1] = tq_rules_to_take_by(rules, who);
    for (size_t i = 0; i < rules->reservation_count; i++)
        if (tq_audience_has(&rules->reservations[i].allowed, who))
            key[length++] = i;
    size_t number = tq_tuples_add(&scopes->keys, key, length);
    struct tq_scope *scope = number < scopes->all.count ? scopes->all.items[number] : NULL;
    if (number == scopes->all.count)
        scope = add_scope(scopes, who, key + 2, length - 2);
    free(key);
    return scope;
}

struct tq_shape *tq_scope_shape(struct tq_scope *scope, const struct tq_request *request,
                                struct tq_error *err)
{
    for (enum tq_reach reach = scope->first_reach;; reach++) {
        struct tq_shape *shape = tq_shapes_get(&scope->shapes[reach], request, err);
        if (!shape || shape->parts.count > 0 || reach == TQ_REACH_ALL)
            return shape;
    }
}
