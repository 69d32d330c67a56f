#include "core/base/array.h"

#include <stdint.h>
#include <stdlib.h>

void *tq_array_grow(void *items, size_t *room, size_t wanted, size_t item_size)
{
    size_t doubled = *room ? *room * 2 : 4;
    size_t new_room = wanted > doubled ? wanted : doubled;
    void *grown = new_room > SIZE_MAX / item_size ? NULL : realloc(items, new_room * item_size);
    if (!grown)
        return items;
    *room = new_room;
    return grown;
}
