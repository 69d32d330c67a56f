/* 128 bits of SHA-256, which stand for all that went into a result. */
#ifndef TQ_EXPERIMENTS_FINGERPRINT_H
#define TQ_EXPERIMENTS_FINGERPRINT_H

#include <nettle/sha2.h>
#include <string.h>

struct tq_fingerprint {
    uint64_t words[2];
};

/* Start with sha256_init. A value must have no padding. */
#define TQ_HASH_VALUE(state, value) sha256_update((state), sizeof(value), (const uint8_t *)&(value))

static inline void tq_hash_string(struct sha256_ctx *state, const char *text)
{
    sha256_update(state, strlen(text) + 1, (const uint8_t *)text);
}

static inline struct tq_fingerprint tq_fingerprint_of(struct sha256_ctx *state)
{
    struct tq_fingerprint fingerprint;
    sha256_digest(state, sizeof fingerprint, (uint8_t *)&fingerprint);
    return fingerprint;
}

static inline int tq_fingerprint_compare(const struct tq_fingerprint *a,
                                         const struct tq_fingerprint *b)
{
    return memcmp(a, b, sizeof *a);
}

#endif
