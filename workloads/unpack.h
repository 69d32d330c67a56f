/* The bytes of a file or of standard input, unpacked if they are gzip. zlib's gzread would end
 * quietly at a later member whose start is damaged, and so give a shorter trace. */
#ifndef TQ_WORKLOADS_UNPACK_H
#define TQ_WORKLOADS_UNPACK_H

#include <stdbool.h>

#include "core/base/error.h"

struct tq_unpacker;

/* "-" is standard input. A `text` that is not NULL is borrowed, and read in place of the file.
 * Returns NULL and fills `err` on failure. */
struct tq_unpacker *tq_unpacker_open(const char *path, const char *text, struct tq_error *err);

/* Accepts NULL. */
void tq_unpacker_close(struct tq_unpacker *unpacker);

bool tq_unpacker_is_gzip(const struct tq_unpacker *unpacker);

/* Returns the bytes read, which are fewer than `size` only at the end; or -1 with `err` filled. */
int tq_unpacker_read(struct tq_unpacker *unpacker, char *block, int size, struct tq_error *err);

#endif
