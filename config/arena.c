#include "config/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/texts.h"

#define BLOCK_SIZE 16384

struct tq_arena_block {
    struct tq_arena_block *next;
    int64_t words[];
};

void *tq_arena_alloc(struct tq_arena *arena, size_t size)
{
    size = (size + sizeof(int64_t) - 1) / sizeof(int64_t) * sizeof(int64_t);
    if (!arena->blocks || size > arena->left) {
        size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        struct tq_arena_block *block = calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        block->next = arena->blocks;
        *arena = (struct tq_arena){ block, (char *)block->words, room };
    }
    void *piece = arena->next;
    arena->next += size;
    arena->left -= size;
    return piece;
}

void *tq_arena_copy(struct tq_arena *arena, const void *bytes, size_t size)
{
    void *copy = tq_arena_alloc(arena, size + 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

const char **tq_arena_copy_texts(struct tq_arena *arena, const char *const *texts, size_t room)
{
    size_t count = tq_count_texts(texts);
    const char **copy = tq_arena_alloc(arena, (count + room + 1) * sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (!(copy[i] = tq_arena_copy(arena, texts[i], strlen(texts[i]))))
            return NULL;
    return copy;
}

char *tq_arena_vformat(struct tq_arena *arena, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        return NULL;
    char *copy = tq_arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

void tq_arena_free(struct tq_arena *arena)
{
    while (arena->blocks) {
        struct tq_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct tq_arena){ 0 };
}
