/* A text's length and its two ends. That is all of a short one, which most names are, so such a
 * text is hashed and compared with no loop and no call. */
#ifndef TQ_WORKLOADS_TEXT_PRINT_H
#define TQ_WORKLOADS_TEXT_PRINT_H

#include <string.h>

#include "core/base/table.h"

/* Texts of up to this many bytes are equal if their prints are. */
#define TQ_SHORT_TEXT_BYTES 16

struct tq_text_print {
    uint64_t head, tail; /* they may overlap */
    uint32_t length;
    uint32_t hash; /* of the whole text */
};

static inline uint64_t tq_load_bytes(const char *bytes, size_t count)
{
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return word;
}

/* The text must not be empty. */
static inline struct tq_text_print tq_text_print(const char *text, size_t length)
{
    struct tq_text_print print = { .length = (uint32_t)length };
    if (length >= 8) {
        print.head = tq_load_bytes(text, 8);
        print.tail = tq_load_bytes(text + length - 8, 8);
    } else if (length >= 4) {
        print.head = tq_load_bytes(text, 4);
        print.tail = tq_load_bytes(text + length - 4, 4);
    } else {
        print.head = (uint64_t)(unsigned char)text[0] << 8 | (unsigned char)text[length / 2];
        print.tail = (unsigned char)text[length - 1];
    }
    uint64_t hash = tq_hash_word(0, print.head) + length;
    for (size_t at = 8; at + 8 < length; at += 8)
        hash = tq_hash_word(hash, tq_load_bytes(text + at, 8));
    print.hash = (uint32_t)tq_hash_word(tq_hash_word(hash, print.tail), 0);
    return print;
}

#endif
