/* Small steps in taking apart the lines of other systems' logs. */
#ifndef TQ_WORKLOADS_LOG_TEXT_H
#define TQ_WORKLOADS_LOG_TEXT_H

#include <string.h>
#include <strings.h>

#include "core/base/units.h"
#include "workloads/span.h"

/* `text` may be NULL. */
static inline struct tq_span tq_log_span(const char *text)
{
    return (struct tq_span){ text ? text : "", text ? strlen(text) : 0 };
}

/* These three ignore case. */
static inline bool tq_log_starts(struct tq_span span, const char *start)
{
    size_t length = strlen(start);
    if (span.length < length || length == 0)
        return length == 0;
    /* The first letter mostly spares the call. */
    return (span.text[0] | ' ') == (start[0] | ' ') && strncasecmp(span.text, start, length) == 0;
}

static inline bool tq_log_is(struct tq_span span, const char *word)
{
    return span.length == strlen(word) && tq_log_starts(span, word);
}

/* The index of `span` among `words`, which end with NULL; or -1. */
static inline int tq_log_find(struct tq_span span, const char *const *words)
{
    for (int at = 0; span.length > 0 && words[at]; at++)
        if ((words[at][0] | ' ') == (span.text[0] | ' ') && tq_log_is(span, words[at]))
            return at;
    return -1;
}

static inline bool tq_log_has(struct tq_span span, char c)
{
    return span.length > 0 && memchr(span.text, c, span.length);
}

/* Takes what stands before the first `separator` off `rest`, or else all of it. */
static inline struct tq_span tq_log_cut(struct tq_span *rest, char separator)
{
    if (rest->length == 0)
        return *rest;
    const char *end = memchr(rest->text, separator, rest->length);
    struct tq_span part = { rest->text, end ? (size_t)(end - rest->text) : rest->length };
    *rest = tq_span_after(*rest, part.length + (end != NULL));
    return part;
}

/* Takes up to 18 leading digits off `rest`. -1 if there are none. */
static inline int64_t tq_log_take_digits(struct tq_span *rest)
{
    int64_t value = 0;
    size_t at = 0;
    for (; at < rest->length && at < 18 && tq_is_digit(rest->text[at]); at++)
        value = value * 10 + (rest->text[at] - '0');
    if (at == 0)
        return -1;
    *rest = tq_span_after(*rest, at);
    return value;
}

/* -1 unless it is all digits. */
static inline int64_t tq_log_count(struct tq_span span)
{
    int64_t value = tq_log_take_digits(&span);
    return span.length == 0 ? value : -1;
}

/* Takes a number such as "12.25" off `rest`. Negative if there is none. */
static inline double tq_log_take_decimal(struct tq_span *rest)
{
    double value = (double)tq_log_take_digits(rest);
    if (value < 0 || rest->length == 0 || rest->text[0] != '.')
        return value;
    double unit = 1, fraction = 0;
    for (*rest = tq_span_after(*rest, 1); rest->length > 0 && tq_is_digit(rest->text[0]);
         *rest = tq_span_after(*rest, 1))
        if (unit < 1e15) {
            fraction = fraction * 10 + (rest->text[0] - '0');
            unit *= 10;
        }
    return value + fraction / unit;
}

/* Reads [[[days:]hours:]minutes:]seconds, whose parts may pass 59 or be empty. It is TQ_NO_TIME if
 * it is no such thing, and unlimited past the year 9999. */
static inline int64_t tq_log_duration_ms(struct tq_span text)
{
    static const double factors[] = { 1, 60, 60, 24 };
    size_t colons = 0;
    for (size_t at = 0; at < text.length; at++)
        colons += text.text[at] == ':';
    if (text.length == colons || colons > 3)
        return TQ_NO_TIME;
    double seconds = 0;
    for (size_t left = colons + 1; left-- > 0;) {
        struct tq_span part = tq_log_cut(&text, ':');
        double value = part.length > 0 ? tq_log_take_decimal(&part) : 0;
        if (value < 0 || part.length > 0)
            return TQ_NO_TIME;
        seconds = (seconds + value) * factors[left];
    }
    double ms = seconds * 1000 + 0.5;
    return ms > (double)TQ_LAST_TIME_MS ? TQ_UNLIMITED_MS : (int64_t)ms;
}

#endif
