/* Memory that is handed out in pieces and freed at once. A zeroed arena is empty. */
#ifndef TQ_CONFIG_ARENA_H
#define TQ_CONFIG_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "core/base/error.h"

struct tq_arena {
    struct tq_arena_block *blocks;
    char *next;
    size_t left;
};

/* Each returns NULL without memory. */

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *tq_arena_alloc(struct tq_arena *arena, size_t size);

/* A copy with a NUL after it. */
void *tq_arena_copy(struct tq_arena *arena, const void *bytes, size_t size);

/* Of a list that ends in NULL, or of NULL. The copy ends in NULL, and has `room` more places. */
const char **tq_arena_copy_texts(struct tq_arena *arena, const char *const *texts, size_t room);

char *tq_arena_vformat(struct tq_arena *arena, const char *format, va_list arguments)
    TQ_PRINTF(2, 0);

void tq_arena_free(struct tq_arena *arena);

#endif
