/* The file to which an attempt writes, read in pieces while it grows. */
#ifndef TQ_LIVE_LOG_FILE_H
#define TQ_LIVE_LOG_FILE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define TQ_LOG_PIECE_SIZE (256 << 10)
/* As an offset: the last piece of the file. */
#define TQ_LOG_TAIL (-1)

struct tq_log_piece {
    int64_t offset, next; /* of its first byte, and of the one after its last */
    int64_t file_size;
    const char *bytes; /* within `room` */
    char room[TQ_LOG_PIECE_SIZE + 6];
};

/* A piece never ends within a character of UTF-8, unless the file does. These go further. */
enum {
    TQ_LOG_WHOLE_AT_START = 1, /* the rest of a character that `offset` splits is passed over */
    TQ_LOG_MAY_GROW = 2,       /* one that is half written is held back */
};

/* A file that is shorter than `offset` is read from its start. A pipe or a device is empty, and is
 * not opened. False with errno set, and an empty piece. */
bool tq_log_read(struct tq_log_piece *piece, const char *path, int64_t offset, unsigned cuts);

/* A new text, with U+FFFD for each byte that is NUL or not UTF-8; or NULL without memory. */
json_t *tq_log_text(const struct tq_log_piece *piece);

#endif
