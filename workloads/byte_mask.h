/* Finds a byte in 64 at once, for lines that have it too often for memchr to pay. */
#ifndef TQ_WORKLOADS_BYTE_MASK_H
#define TQ_WORKLOADS_BYTE_MASK_H

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "workloads/span.h"

#define TQ_MASK_BYTES 64
#define TQ_VECTOR_BYTES 16

static inline uint64_t tq_plain_mask(const char *bytes, size_t count, char wanted)
{
    uint64_t mask = 0;
    for (size_t at = 0; at < count; at++)
        mask |= (uint64_t)(bytes[at] == wanted) << at;
    return mask;
}

static inline uint64_t tq_vector_mask(const char *bytes, char wanted)
{
#ifdef __SSE2__
    __m128i vector = _mm_loadu_si128((const void *)bytes);
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(vector, _mm_set1_epi8(wanted)));
#else
    return tq_plain_mask(bytes, TQ_VECTOR_BYTES, wanted);
#endif
}

/* Bit N is set if `text` has that byte at `from` + N. Nothing outside `text` is read. */
static inline uint64_t tq_byte_mask(struct tq_span text, size_t from, char wanted)
{
    size_t count = text.length - from < TQ_MASK_BYTES ? text.length - from : TQ_MASK_BYTES;
    if (text.length < TQ_VECTOR_BYTES)
        return tq_plain_mask(text.text + from, count, wanted);
    uint64_t mask = 0;
    size_t at = 0;
    for (; at + TQ_VECTOR_BYTES <= count; at += TQ_VECTOR_BYTES)
        mask |= tq_vector_mask(text.text + from + at, wanted) << at;
    if (at == count)
        return mask;
    uint64_t last = tq_vector_mask(text.text + text.length - TQ_VECTOR_BYTES, wanted);
    return mask | last >> (at + TQ_VECTOR_BYTES - count) << at;
}

#endif
