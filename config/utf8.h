/* Text in UTF-8. */
#ifndef TQ_CONFIG_UTF8_H
#define TQ_CONFIG_UTF8_H

#include <stdbool.h>
#include <stddef.h>

bool tq_is_utf8(const char *text, size_t length);

/* Whether it is one of a character's bytes after the first. */
static inline bool tq_utf8_is_following(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* The bytes that a character should have, going by its first. */
static inline size_t tq_utf8_size(char first)
{
    unsigned char byte = (unsigned char)first;
    return byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
}

/* `length`, or less if a cut there would split a character. It reads `text[length]`. */
size_t tq_utf8_cut(const char *text, size_t length);

#endif
