/* A piece of the input, which has no NUL at its end. */
#ifndef TQ_WORKLOADS_SPAN_H
#define TQ_WORKLOADS_SPAN_H

#include <stdbool.h>
#include <stddef.h>

struct tq_span {
    const char *text;
    size_t length;
};

static inline bool tq_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline struct tq_span tq_span_after(struct tq_span span, size_t count)
{
    return (struct tq_span){ span.text + count, span.length - count };
}

/* Takes the first line off `rest`, without its newline or a byte order mark. False if `rest` holds
 * no newline. */
bool tq_span_take_line(struct tq_span *rest, struct tq_span *line);

/* Takes off spaces, tabs and no-break spaces. */
struct tq_span tq_span_trim(struct tq_span span);

/* Ignores case, and ASCII spaces and punctuation: "Total Cores" spells "total_cores". `word` is in
 * lower case. */
bool tq_span_spells(struct tq_span span, const char *word);

/* `words` ends with NULL. */
bool tq_span_spells_any(struct tq_span span, const char *const *words);

struct tq_excerpt {
    char text[64];
};

/* The start of `span` in printable ASCII, for a message. Other bytes are shown as \xNN. */
struct tq_excerpt tq_span_excerpt(struct tq_span span);

#endif
