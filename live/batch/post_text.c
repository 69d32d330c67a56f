#include "live/batch/post_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/units.h"

size_t tq_post_put(char post[TQ_POST_SIZE], size_t length, const char *text)
{
    if (length >= TQ_POST_SIZE)
        return length;
    return length + (size_t)snprintf(post + length, TQ_POST_SIZE - length, "%s", text);
}

size_t tq_post_put_number(char post[TQ_POST_SIZE], size_t length, int64_t number)
{
    char text[TQ_NUMBER_TEXT_SIZE];
    snprintf(text, sizeof text, "%" PRId64 ",", number);
    return tq_post_put(post, length, text);
}

bool tq_post_take_number(const char **next, int64_t least, int64_t most, int64_t *number)
{
    size_t length = strcspn(*next, ",");
    if (!(*next)[length] || !tq_parse_integer(*next, length, number))
        return false;
    *next += length + 1;
    return *number >= least && *number <= most;
}
