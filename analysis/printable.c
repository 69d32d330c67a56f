#include "analysis/printable.h"

#include <string.h>

#include "config/utf8.h"

/* C0, DEL, C1, and the two characters that XML forbids. */
static bool is_forbidden(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0) ||
           (bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe);
}

struct tq_character tq_take_character(const char **text)
{
    unsigned char first = (unsigned char)**text;
    size_t size = tq_utf8_size(**text);
    bool is_valid = first < 0x80 || (strnlen(*text, size) == size && tq_is_utf8(*text, size));
    struct tq_character character = { "?" };
    if (is_valid && !is_forbidden(*text))
        memcpy(character.text, *text, size);
    *text += is_valid ? size : 1;
    return character;
}

size_t tq_count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; count++)
        tq_take_character(&text);
    return count;
}

void tq_write_html_text(FILE *out, const char *text)
{
    static const char special[] = "<>&\"\n";
    static const char *const written[] = { "&lt;", "&gt;", "&amp;", "&quot;", "\n" };
    while (*text) {
        const char *found = strchr(special, *text);
        struct tq_character character = tq_take_character(&text);
        fputs(found ? written[found - special] : character.text, out);
    }
}
