/* Growable arrays. A zeroed one is empty; free `items` when done. */
#ifndef TQ_CORE_BASE_ARRAY_H
#define TQ_CORE_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define TQ_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define TQ_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, room;                                                                        \
    }

/* Returns the grown block and updates `room`; without memory, the old block and the old room. */
__attribute__((cold)) void *tq_array_grow(void *items, size_t *room, size_t wanted,
                                          size_t item_size);

/* Makes room for `wanted` items in all. False without memory. Arguments are evaluated twice. */
#define TQ_RESERVE(array, wanted)                                                                  \
    ((wanted) <= (array).room ||                                                                   \
     ((array).items = tq_array_grow((array).items, &(array).room, (wanted),                        \
                                    sizeof(__typeof__(*(array).items))),                           \
      (wanted) <= (array).room))

/* Appends one item. False without memory. */
#define TQ_PUSH(array, ...)                                                                        \
    (TQ_RESERVE(array, (array).count + 1) && ((array).items[(array).count++] = (__VA_ARGS__), true))

#endif
