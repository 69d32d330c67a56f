#include "workloads/number.h"

#include <string.h>

static size_t count_digits(struct tq_span text)
{
    size_t count = 0;
    while (count < text.length && tq_is_digit(text.text[count]))
        count++;
    return count;
}

/* The length of a thousands separator at the start of `text` that three digits follow, or 0. */
static size_t separator_length(struct tq_span text, enum tq_decimal_mark mark)
{
    /* The last three are the no-break space, its narrow form, and the typographic apostrophe. */
    const char *const separators[] = {
        mark == TQ_DECIMAL_COMMA ? "." : ",", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(separators); at++) {
        if (text.length == 0 || text.text[0] != separators[at][0])
            continue;
        size_t length = strlen(separators[at]);
        if (text.length > length && memcmp(text.text, separators[at], length) == 0)
            return count_digits(tq_span_after(text, length)) == 3 ? length : 0;
    }
    return 0;
}

static void move(struct tq_span *text, size_t count, char *plain, size_t *length)
{
    memcpy(plain + *length, text->text, count);
    *length += count;
    *text = tq_span_after(*text, count);
}

size_t tq_plain_number(struct tq_span text, enum tq_decimal_mark mark,
                       char plain[TQ_MAX_NUMBER_LENGTH])
{
    if (text.length == 0 || text.length > TQ_MAX_NUMBER_LENGTH)
        return 0;
    size_t length = 0;
    if (text.text[0] == '-' || text.text[0] == '+')
        move(&text, 1, plain, &length);
    size_t leading = count_digits(text);
    bool may_be_grouped = leading >= 1 && leading <= 3 && text.text[0] != '0';
    move(&text, leading, plain, &length);
    for (size_t skipped; may_be_grouped && (skipped = separator_length(text, mark));) {
        text = tq_span_after(text, skipped);
        move(&text, 3, plain, &length);
    }
    char decimal = mark == TQ_DECIMAL_COMMA ? ',' : '.';
    for (size_t at = 0, marks = 0; at < text.length; at++) {
        char c = text.text[at];
        if ((c == '.' || c == ',') && (c != decimal || ++marks > 1))
            return 0;
        plain[length++] = (char)(c == decimal ? '.' : c);
    }
    return length;
}
