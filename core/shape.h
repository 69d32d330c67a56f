/* A shape is a request as it applies to this site, stored once however many jobs make it. */
#ifndef TQ_CORE_SHAPE_H
#define TQ_CORE_SHAPE_H

#include "core/base/table.h"
#include "core/bucket.h"
#include "core/node_set.h"
#include "core/parts.h"

struct tq_shape {
    tq_parts parts;        /* empty if it can never run */
    int64_t millicores;    /* of all vnodes together */
    struct tq_space space; /* of its smallest vnode */
    /* Shapes that differ only in memory and disk are a family: if one does not fit, no larger one
     * does. Those two take many more values than the rest, and this keeps the number of buckets
     * small. */
    struct tq_shape *family;
    struct tq_bucket *bucket; /* the family's */
    uint64_t class_digest;    /* bit (class % 64) for each class in `classes` */
    size_t node_count;        /* in those classes */
    enum tq_reason rejection;
    struct tq_request request;
    size_t users; /* jobs, and other shapes of its family */
    int64_t number;
    /* What it counts for in limits and priorities: */
    struct tq_resources asked;
    int64_t fewest_nodes;
    const uint64_t *preferred; /* the classes that match `request.prefer`; NULL without one */
    uint64_t classes[];        /* a bit for each class whose nodes can hold one of its vnodes */
};

static inline bool tq_shape_can_use(const struct tq_shape *shape, size_t class_index)
{
    return tq_has_class(shape->classes, class_index);
}

static inline const struct tq_part *tq_shape_smallest_part(const struct tq_shape *shape)
{
    return &shape->parts.items[shape->parts.count - 1];
}

/* Room for a copy of any shape of the site, whose classes can then be changed. NULL without memory.
 * A copy borrows all else from the original. */
struct tq_shape *tq_shape_create_blank(const struct tq_site *site);
void tq_shape_copy(struct tq_shape *copy, const struct tq_shape *original,
                   const struct tq_site *site);

/* Leaves a copy only its classes that are among these, or only those that are not. */
void tq_shape_narrow(struct tq_shape *copy, const struct tq_site *site, const uint64_t *classes,
                     bool keeps_them);

struct tq_shapes {
    const struct tq_site *site;
    const uint64_t *allowed; /* the classes that these shapes may use; NULL: all */
    struct tq_resources capacity;
    TQ_ARRAY(struct tq_shape *) all;
    struct tq_table by_hash; /* to an index into `all`, plus one */
    size_t sweep_at;         /* the count at which unused shapes are dropped */
    int64_t created;
    struct tq_node_class *matching; /* scratch: the classes with a request's features */
};

/* False without memory; call tq_shapes_free all the same. */
bool tq_shapes_init(struct tq_shapes *shapes, const struct tq_site *site);
void tq_shapes_free(struct tq_shapes *shapes);

/* The shape of an equal request, if it is still stored; else NULL. */
struct tq_shape *tq_shapes_find(const struct tq_shapes *shapes, const struct tq_request *request);

/* Stores a valid request that is not yet stored. NULL without memory. Shapes with no users
 * may go. */
struct tq_shape *tq_shapes_add(struct tq_shapes *shapes, const struct tq_request *request);

/* Finds or stores the request's shape, which may be one that can never run. NULL, with `err`
 * filled, for a malformed request or without memory. */
struct tq_shape *tq_shapes_get(struct tq_shapes *shapes, const struct tq_request *request,
                               struct tq_error *err);

#define TQ_SHAPE_MEMO_SIZE 256

/* Guesses a request's shape from where the request lies, since a replay keeps its requests in one
 * array. It serves one set of shapes. A zeroed memo is empty. */
struct tq_shape_memo {
    struct tq_shape_guess {
        struct tq_shape *shape;
        int64_t created; /* as the set had it; once that rises, the shape may be gone */
    } guesses[TQ_SHAPE_MEMO_SIZE];
};

/* As tq_shapes_get, and quicker where the guess is right. */
struct tq_shape *tq_shapes_recall(struct tq_shapes *shapes, struct tq_shape_memo *memo,
                                  const struct tq_request *request, struct tq_error *err);

#endif
