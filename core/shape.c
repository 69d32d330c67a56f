#include "core/shape.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/features.h"

#define FIRST_SWEEP_AT 4096

struct tq_shape *tq_shape_create_blank(const struct tq_site *site)
{
    /* The preferred classes follow the others. */
    return calloc(1, sizeof(struct tq_shape) + 2 * tq_class_words(site) * sizeof(uint64_t));
}

void tq_shape_copy(struct tq_shape *copy, const struct tq_shape *original,
                   const struct tq_site *site)
{
    memcpy(copy, original, sizeof *copy + tq_class_words(site) * sizeof copy->classes[0]);
}

void tq_shape_narrow(struct tq_shape *copy, const struct tq_site *site, const uint64_t *classes,
                     bool keeps_them)
{
    copy->class_digest = 0;
    for (size_t i = 0; i < tq_class_words(site); i++) {
        copy->classes[i] &= keeps_them ? classes[i] : ~classes[i];
        copy->class_digest |= copy->classes[i];
    }
}

bool tq_shapes_init(struct tq_shapes *shapes, const struct tq_site *site)
{
    *shapes = (struct tq_shapes){ .site = site,
                                  .capacity = tq_site_capacity(site),
                                  .sweep_at = FIRST_SWEEP_AT,
                                  .matching = calloc(site->class_count, sizeof *shapes->matching) };
    return shapes->matching != NULL;
}

static void destroy_shape(struct tq_shape *shape)
{
    if (shape->family == shape)
        free(shape->bucket);
    tq_request_free(&shape->request);
    free(shape->parts.items);
    free(shape);
}

void tq_shapes_free(struct tq_shapes *shapes)
{
    for (size_t i = 0; i < shapes->all.count; i++)
        destroy_shape(shapes->all.items[i]);
    free(shapes->all.items);
    free(shapes->matching);
    tq_table_free(&shapes->by_hash);
}

struct tq_shape *tq_shapes_find(const struct tq_shapes *shapes, const struct tq_request *request)
{
    uint64_t hash = tq_request_hash(request);
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(&shapes->by_hash, hash, &probes));)
        if (tq_request_equal(&shapes->all.items[found - 1]->request, request))
            return shapes->all.items[found - 1];
    return NULL;
}

static struct tq_request without_unscheduled(const struct tq_shapes *shapes,
                                             struct tq_request request)
{
    request.apart |= tq_request_has_total(&request);
    for (int r = TQ_MEMORY_MIB; r <= TQ_DISK_MIB; r++)
        if (shapes->capacity.of[r] == 0)
            request.each.of[r] = request.total.of[r] = 0;
    if (request.vnodes == 0 && !tq_request_has_total(&request))
        request.vnodes = 1;
    return request;
}

static bool suits(const struct tq_shapes *shapes, const struct tq_shape *shape, size_t class_index)
{
    return (!shapes->allowed || tq_has_class(shapes->allowed, class_index)) &&
           tq_features_match(shape->request.features, &shapes->site->classes[class_index]);
}

static void mark_classes(const struct tq_shapes *shapes, struct tq_shape *shape)
{
    const struct tq_site *site = shapes->site;
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        if (tq_room_covers(node_class->capacity.of, &tq_shape_smallest_part(shape)->need) &&
            suits(shapes, shape, i)) {
            tq_add_class(shape->classes, i);
            shape->class_digest |= UINT64_C(1) << (i % 64);
            shape->node_count += node_class->count;
        }
    }
    if (shape->request.prefer) {
        uint64_t *preferred = shape->classes + tq_class_words(site);
        tq_node_set_mark(&(struct tq_node_set){ .features = shape->request.prefer }, site,
                         preferred);
        shape->preferred = preferred;
    }
}

/* Fills the roomiest nodes first. */
static int64_t count_fewest_nodes(const struct tq_site *site, const struct tq_shape *shape)
{
    const struct tq_part *part = tq_shape_smallest_part(shape);
    if (part->apart)
        return part->count_so_far;
    int64_t nodes = 0;
    for (int64_t unplaced = part->count, below = INT64_MAX; unplaced > 0;) {
        int64_t most = 0;
        int64_t count = 0;
        for (size_t i = 0; i < site->class_count; i++) {
            int64_t slots =
                tq_shape_can_use(shape, i) ? tq_class_slots(&site->classes[i], part) : 0;
            if (slots >= below || slots < most)
                continue;
            count = site->classes[i].count + (slots == most ? count : 0);
            most = slots;
        }
        assert(most > 0);
        count = tq_min(count, tq_divide_up(unplaced, most));
        nodes += count;
        unplaced -= count * most;
        below = most;
    }
    return nodes;
}

static int64_t least_capacity(const struct tq_site *site, const struct tq_shape *shape,
                              int resource)
{
    int64_t least = TQ_MAX_AMOUNT;
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].count && tq_shape_can_use(shape, i))
            least = tq_min(least, site->classes[i].capacity.of[resource]);
    return least;
}

static void measure(const struct tq_site *site, struct tq_shape *shape)
{
    int64_t *asked = shape->asked.of;
    for (size_t p = 0; p < shape->parts.count; p++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            asked[r] += shape->parts.items[p].count * shape->parts.items[p].need.of[r];
    shape->millicores = asked[TQ_MILLICORES];
    shape->fewest_nodes = count_fewest_nodes(site, shape);
    for (int r = 0; r < TQ_RESOURCE_COUNT && shape->request.exclusive; r++)
        asked[r] = tq_max(asked[r], shape->fewest_nodes * least_capacity(site, shape, r));
}

static bool resolve(struct tq_shapes *shapes, struct tq_shape *shape)
{
    const struct tq_site *site = shapes->site;
    struct tq_site matching = { shapes->matching, 0 };
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].count && suits(shapes, shape, i))
            shapes->matching[matching.class_count++] = site->classes[i];
    struct tq_request request = without_unscheduled(shapes, shape->request);
    enum tq_resolution result =
        tq_parts_resolve(&matching, &request, &shape->parts, &shape->rejection);
    if (result != TQ_RESOLVED) {
        shape->parts.count = 0;
        return result == TQ_REJECTED;
    }
    shape->space = tq_space_of(tq_shape_smallest_part(shape)->need.of);
    mark_classes(shapes, shape);
    measure(site, shape);
    return true;
}

static struct tq_shape *store(struct tq_shapes *shapes, const struct tq_request *request);

/* The request that heads the shape's family. Memory is rounded down to a power of two rather than
 * left out: where a bucket mixes short, large jobs with long, small ones, its summaries rule out
 * nothing. */
static struct tq_request head_request(const struct tq_shape *shape)
{
    const struct tq_part *smallest = tq_shape_smallest_part(shape);
    struct tq_request head = shape->request;
    head.vnodes = (uint32_t)smallest->count_so_far;
    head.apart = smallest->apart;
    if (shape->parts.count == 1) {
        head.each = smallest->need;
        head.total = (struct tq_resources){ { 0 } };
    }
    uint64_t memory_mib = (uint64_t)shape->space.memory_mib;
    int64_t rounded_mib = memory_mib ? INT64_C(1) << (63 - __builtin_clzll(memory_mib)) : 0;
    tq_space_put(&head.each, (struct tq_space){ rounded_mib, 0 });
    tq_space_put(&head.total, (struct tq_space){ 0, 0 });
    return head;
}

static bool has_even_space(const struct tq_shape *shape)
{
    return tq_space_within(tq_space_of(shape->parts.items[0].need.of), shape->space);
}

/* With less memory, totals may be shared out in another way. */
static bool can_head(const struct tq_shape *head, const struct tq_shape *shape)
{
    if (head->family != head || head->parts.count != shape->parts.count)
        return false;
    for (size_t p = 0; p < shape->parts.count; p++) {
        const struct tq_part *own = &shape->parts.items[p];
        const struct tq_part *heads = &head->parts.items[p];
        if (own->count != heads->count ||
            own->need.of[TQ_MILLICORES] != heads->need.of[TQ_MILLICORES] ||
            own->need.of[TQ_MILLIGPUS] != heads->need.of[TQ_MILLIGPUS])
            return false;
    }
    return true;
}

static bool join_family(struct tq_shapes *shapes, struct tq_shape *shape)
{
    struct tq_request request = head_request(shape);
    struct tq_shape *head = NULL;
    if (has_even_space(shape) && !tq_request_equal(&request, &shape->request) &&
        !(head = tq_shapes_find(shapes, &request)) && !(head = store(shapes, &request)))
        return false;
    if (head && can_head(head, shape)) {
        head->users++;
        shape->family = head;
        shape->bucket = head->bucket;
    } else {
        shape->family = shape;
        shape->bucket = calloc(1, sizeof *shape->bucket);
    }
    return shape->bucket != NULL;
}

static bool enter(struct tq_shapes *shapes, struct tq_shape *shape)
{
    return TQ_RESERVE(shapes->all, shapes->all.count + 1) &&
           tq_table_add(&shapes->by_hash, tq_request_hash(&shape->request),
                        shapes->all.count + 1) &&
           TQ_PUSH(shapes->all, shape);
}

static struct tq_shape *store(struct tq_shapes *shapes, const struct tq_request *request)
{
    struct tq_shape *shape = tq_shape_create_blank(shapes->site);
    if (!shape)
        return NULL;
    shape->number = shapes->created++;
    if (tq_request_copy(&shape->request, request) && resolve(shapes, shape) &&
        (shape->parts.count == 0 || join_family(shapes, shape)) && enter(shapes, shape))
        return shape;
    destroy_shape(shape);
    return NULL;
}

/* Unused shapes stay for a while, since the same requests keep coming. */
static void sweep(struct tq_shapes *shapes)
{
    size_t count = shapes->all.count;
    shapes->all.count = 0;
    for (size_t i = 0; i < count; i++)
        tq_table_remove(&shapes->by_hash, tq_request_hash(&shapes->all.items[i]->request), i + 1);
    for (size_t i = 0; i < count; i++) {
        struct tq_shape *shape = shapes->all.items[i];
        if (shape->users > 0) {
            (void)enter(shapes, shape); /* cannot fail: both already have the room */
            continue;
        }
        if (shape->family && shape->family != shape)
            shape->family->users--;
        destroy_shape(shape);
    }
    shapes->sweep_at = 2 * shapes->all.count + FIRST_SWEEP_AT;
}

struct tq_shape *tq_shapes_add(struct tq_shapes *shapes, const struct tq_request *request)
{
    if (shapes->all.count >= shapes->sweep_at)
        sweep(shapes);
    return store(shapes, request);
}

__attribute__((noinline)) static struct tq_shape *
check_and_add(struct tq_shapes *shapes, const struct tq_request *request, struct tq_error *err)
{
    struct tq_shape *shape = NULL;
    const char *fault = tq_request_fault(request);
    if (fault)
        (void)tq_bad_input(err, "%s", fault);
    else if (!(shape = tq_shapes_add(shapes, request)))
        (void)tq_out_of_memory(err);
    return shape;
}

struct tq_shape *tq_shapes_get(struct tq_shapes *shapes, const struct tq_request *request,
                               struct tq_error *err)
{
    struct tq_shape *shape = tq_shapes_find(shapes, request);
    return shape ? shape : check_and_add(shapes, request, err);
}

__attribute__((noinline)) static struct tq_shape *guess_anew(struct tq_shapes *shapes,
                                                             struct tq_shape_guess *guess,
                                                             const struct tq_request *request,
                                                             struct tq_error *err)
{
    guess->shape = tq_shapes_get(shapes, request, err);
    guess->created = shapes->created;
    return guess->shape;
}

struct tq_shape *tq_shapes_recall(struct tq_shapes *shapes, struct tq_shape_memo *memo,
                                  const struct tq_request *request, struct tq_error *err)
{
    struct tq_shape_guess *guess =
        &memo->guesses[(uintptr_t)request / sizeof *request % TQ_SHAPE_MEMO_SIZE];
    bool is_right = guess->shape && guess->created == shapes->created &&
                    tq_request_equal(&guess->shape->request, request);
    return is_right ? guess->shape : guess_anew(shapes, guess, request, err);
}
