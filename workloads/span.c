#include "workloads/span.h"

#include <stdio.h>
#include <string.h>

bool tq_span_take_line(struct tq_span *rest, struct tq_span *line)
{
    const char *end = memchr(rest->text, '\n', rest->length);
    if (!end)
        return false;
    *line = (struct tq_span){ rest->text, (size_t)(end - rest->text) };
    *rest = tq_span_after(*rest, line->length + 1);
    /* On any line, since files get joined. */
    if (line->length >= 3 && memcmp(line->text, "\xef\xbb\xbf", 3) == 0)
        *line = tq_span_after(*line, 3);
    return true;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_no_break_space(const char *text)
{
    return memcmp(text, "\xc2\xa0", 2) == 0;
}

struct tq_span tq_span_trim(struct tq_span span)
{
    while (span.length > 0) {
        if (is_blank(span.text[0]))
            span = tq_span_after(span, 1);
        else if (is_blank(span.text[span.length - 1]))
            span.length--;
        else if (span.length >= 2 && is_no_break_space(span.text))
            span = tq_span_after(span, 2);
        else if (span.length >= 2 && is_no_break_space(span.text + span.length - 2))
            span.length -= 2;
        else
            break;
    }
    return span;
}

/* The lower-case form of a byte that counts in a word, or 0. */
static unsigned char letter_of(char c)
{
    unsigned char byte = (unsigned char)c;
    if (c >= 'A' && c <= 'Z')
        return (unsigned char)(byte + ('a' - 'A'));
    return (c >= 'a' && c <= 'z') || tq_is_digit(c) || byte >= 0x80 ? byte : 0;
}

static const char *next_letter(const char *word)
{
    while (*word && !letter_of(*word))
        word++;
    return word;
}

bool tq_span_spells(struct tq_span span, const char *word)
{
    span = tq_span_trim(span);
    for (size_t at = 0; at < span.length; at++) {
        unsigned char letter = letter_of(span.text[at]);
        if (!letter)
            continue;
        word = next_letter(word);
        if ((unsigned char)*word++ != letter)
            return false;
    }
    return !*next_letter(word);
}

bool tq_span_spells_any(struct tq_span span, const char *const *words)
{
    while (*words && !tq_span_spells(span, *words))
        words++;
    return *words != NULL;
}

struct tq_excerpt tq_span_excerpt(struct tq_span span)
{
    struct tq_excerpt excerpt = { "" };
    size_t length = 0;
    size_t at = 0;
    for (; at < span.length && length + sizeof "\\xNN..." <= sizeof excerpt.text; at++) {
        unsigned char byte = (unsigned char)span.text[at];
        length += (size_t)snprintf(excerpt.text + length, sizeof "\\xNN",
                                   byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    if (at < span.length)
        memcpy(excerpt.text + length, "...", sizeof "...");
    return excerpt;
}
