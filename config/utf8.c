#include "config/utf8.h"

#include <jansson.h>

bool tq_is_utf8(const char *text, size_t length)
{
    size_t ascii = 0;
    while (ascii < length && (unsigned char)text[ascii] < 0x80)
        ascii++;
    if (ascii == length)
        return true;
    json_t *checked = json_stringn(text, length);
    bool is_valid = checked != NULL;
    json_decref(checked);
    return is_valid;
}

size_t tq_utf8_cut(const char *text, size_t length)
{
    while (length > 0 && tq_utf8_is_following(text[length]))
        length--;
    return length;
}
