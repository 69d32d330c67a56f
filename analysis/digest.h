/* SHA-256 of a run's inputs, written as sha256sum writes it. */
#ifndef TQ_ANALYSIS_DIGEST_H
#define TQ_ANALYSIS_DIGEST_H

#include <nettle/sha2.h>

#include "workloads/read.h"

#define TQ_DIGEST_TEXT_SIZE (2 * SHA256_DIGEST_SIZE + 1)

struct tq_digest {
    struct sha256_ctx state;
};

/* Starts `digest`, and returns the observer that feeds it. */
struct tq_byte_observer tq_digest_start(struct tq_digest *digest);
void tq_digest_finish(struct tq_digest *digest, char text[TQ_DIGEST_TEXT_SIZE]);

/* Gives an empty text for what cannot be read a second time, such as a pipe. Returns 0, or -1 with
 * `err` filled. */
int tq_digest_file(const char *path, char text[TQ_DIGEST_TEXT_SIZE], struct tq_error *err);

#endif
