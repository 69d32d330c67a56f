/* Streams that write a text in memory. */
#ifndef TQ_CONFIG_TEXT_STREAM_H
#define TQ_CONFIG_TEXT_STREAM_H

#include <stdio.h>

/* In place of open_memstream, which drops what it has no memory for and tells neither ferror nor
 * fclose. Closing the stream sets `text`, which ends in a NUL and is the caller's to free, and its
 * `size`. If any of it was lost, fclose fails and they are NULL and 0. Seeking back drops what
 * follows. Returns NULL without memory. */
FILE *tq_text_stream_open(char **text, size_t *size);

#endif
