#include <string.h>

#include "core/base/units.h"
#include "core/job_spec.h"

struct output {
    char *bytes;
    size_t size, length;
};

static void put(struct output *out, char byte)
{
    if (out->length + 1 < out->size)
        out->bytes[out->length] = byte;
    out->length++;
}

/* A sign does not count towards the width. */
static void put_number(struct output *out, int64_t index, size_t width)
{
    char digits[TQ_NUMBER_TEXT_SIZE];
    size_t length = tq_format_integer(digits, index < 0 ? -index : index);
    if (index < 0)
        put(out, '-');
    for (; width > length; width--)
        put(out, '0');
    for (size_t at = 0; at < length; at++)
        put(out, digits[at]);
}

size_t tq_put_index(char *out, size_t size, const char *text, int64_t index)
{
    struct output output = { out, size, 0 };
    bool has_index = index != TQ_NO_INDEX;
    while (*text) {
        size_t width = has_index ? strspn(text, "*") : 0;
        if (width > 0) {
            put_number(&output, index, width);
            text += width;
            continue;
        }
        text += has_index && text[0] == '^' && text[1] == '*';
        put(&output, *text++);
    }
    if (size > 0)
        out[output.length < size ? output.length : size - 1] = '\0';
    return output.length;
}
