/* The pieces of a post's text. */
#ifndef TQ_LIVE_BATCH_POST_TEXT_H
#define TQ_LIVE_BATCH_POST_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Slurm takes a comment of 1024 bytes, and the server's mark comes first. */
#define TQ_POST_SIZE 960
#define TQ_MOST_POSTED_AMOUNT (INT64_C(1) << 48)

/* Each appends to a text of that length, and returns the new one, which is at least TQ_POST_SIZE
 * once something has not fitted. A number gets a comma after it. */
size_t tq_post_put(char post[TQ_POST_SIZE], size_t length, const char *text);
size_t tq_post_put_number(char post[TQ_POST_SIZE], size_t length, int64_t number);

/* Takes a number and its comma off `*next`. False if there is none within those bounds. */
bool tq_post_take_number(const char **next, int64_t least, int64_t most, int64_t *number);

#endif
