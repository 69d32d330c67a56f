#include "live/pbs/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "config/utf8.h"

static const char *after_character(const char *text)
{
    bool is_long = (unsigned char)*text++ >= 0xc0;
    while (is_long && tq_utf8_is_following(*text))
        text++;
    return text;
}

/* Also a byte that belongs to no character, and U+FFFE and U+FFFF, which XML forbids. */
static bool is_control(const unsigned char *bytes)
{
    if (bytes[0] == 0xc2)
        return bytes[1] < 0xa0;
    if (bytes[0] == 0xef)
        return bytes[1] == 0xbf && bytes[2] >= 0xbe;
    return bytes[0] < ' ' || (bytes[0] >= 0x7f && bytes[0] < 0xc2);
}

size_t tq_pbs_count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text = after_character(text))
        count++;
    return count;
}

const char *tq_pbs_print_start(FILE *out, const char *text, size_t most)
{
    const char *unprinted = text;
    for (const char *next; *text && most > 0; text = next, most--) {
        next = after_character(text);
        if (is_control((const unsigned char *)text)) {
            fprintf(out, "%.*s?", (int)(text - unprinted), unprinted);
            unprinted = next;
        }
    }
    fwrite(unprinted, 1, (size_t)(text - unprinted), out);
    return text;
}

void tq_pbs_print_text(FILE *out, const char *text)
{
    tq_pbs_print_start(out, text, SIZE_MAX);
}

void tq_pbs_print_cell(FILE *out, const char *text, int width)
{
    size_t room = (size_t)abs(width);
    size_t length = tq_pbs_count_characters(text);
    int padding = length < room ? (int)(room - length) : 0;
    fprintf(out, "%*s", width > 0 ? padding : 0, "");
    tq_pbs_print_start(out, text, room);
    fprintf(out, "%*s", width < 0 ? padding : 0, "");
}

void tq_pbs_print_xml(FILE *out, const char *text)
{
    while (*text) {
        const char *entity = *text == '<'   ? "&lt;"
                             : *text == '>' ? "&gt;"
                             : *text == '&' ? "&amp;"
                                            : NULL;
        if (entity)
            fputs(entity, out);
        text = entity ? text + 1 : tq_pbs_print_start(out, text, 1);
    }
}
