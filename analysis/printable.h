/* Text from anywhere, made fit to show: valid UTF-8 with no control characters. */
#ifndef TQ_ANALYSIS_PRINTABLE_H
#define TQ_ANALYSIS_PRINTABLE_H

#include <stdio.h>

struct tq_character {
    char text[5];
};

/* Takes one character off `*text`, which is not at its end. What cannot be shown becomes '?'. */
struct tq_character tq_take_character(const char **text);

size_t tq_count_characters(const char *text);

/* As text of an HTML element or attribute. Line breaks are kept. */
void tq_write_html_text(FILE *out, const char *text);

#endif
