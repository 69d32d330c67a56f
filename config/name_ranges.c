#include "config/name_ranges.h"

#include <string.h>

#include "config/config.h"
#include "core/base/units.h"

#define MAX_DIGITS 18

struct expansion {
    const struct tq_value *pattern;
    tq_name_visitor *visit;
    void *self;
    struct tq_error *err;
    const char *end; /* of the name being expanded: a comma or the NUL */
    char name[TQ_NODE_NAME_SIZE];
};

struct range {
    int64_t first, last;
    size_t width;
};

static int expand(struct expansion *expansion, const char *rest, size_t length);

static int fail(const struct expansion *expansion, const char *fault)
{
    return tq_bad_value(expansion->err, expansion->pattern, "names \"%.64s\": %s",
                        expansion->pattern->text, fault);
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

static bool read_number(const char **at, int64_t *number, size_t *digits)
{
    const char *start = skip_spaces(*at);
    *digits = strspn(start, "0123456789");
    *at = skip_spaces(start + *digits);
    return *digits <= MAX_DIGITS && tq_parse_integer(start, *digits, number);
}

static bool read_range(const char **at, struct range *range)
{
    if (!read_number(at, &range->first, &range->width))
        return false;
    range->last = range->first;
    if (**at != '-')
        return true;
    ++*at;
    size_t digits;
    return read_number(at, &range->last, &digits);
}

static int check_length(const struct expansion *expansion, size_t length)
{
    return length < TQ_NODE_NAME_SIZE ? 0 : fail(expansion, "a name is longer than 255 bytes");
}

static int expand_range(struct expansion *expansion, struct range range, const char *rest,
                        size_t length)
{
    if (range.last < range.first)
        return fail(expansion, "a range runs backwards");
    for (int64_t number = range.first; number <= range.last; number++) {
        char text[TQ_NUMBER_TEXT_SIZE];
        size_t digits = tq_format_integer(text, number);
        size_t zeros = range.width > digits ? range.width - digits : 0;
        if (check_length(expansion, length + zeros + digits) != 0)
            return -1;
        memset(expansion->name + length, '0', zeros);
        memcpy(expansion->name + length + zeros, text, digits);
        if (expand(expansion, rest, length + zeros + digits) != 0)
            return -1;
    }
    return 0;
}

/* `at` is the opening bracket. */
static int expand_bracket(struct expansion *expansion, const char *at, size_t length)
{
    const char *closing = strchr(at, ']');
    if (!closing)
        return fail(expansion, "a bracket is not closed");
    while (at != closing) {
        struct range range;
        at++;
        if (!read_range(&at, &range) || (*at != ',' && at != closing))
            return fail(expansion, "brackets hold numbers and ranges, as in n[01-16,20]");
        if (expand_range(expansion, range, closing + 1, length) != 0)
            return -1;
    }
    return 0;
}

/* Visits each name that has the first `length` bytes of `name` and goes on as `rest` says. */
static int expand(struct expansion *expansion, const char *rest, size_t length)
{
    size_t literal = strcspn(rest, "[,");
    if (check_length(expansion, length + literal) != 0)
        return -1;
    memcpy(expansion->name + length, rest, literal);
    length += literal;
    if (rest[literal] == '[')
        return expand_bracket(expansion, rest + literal, length);
    expansion->end = rest + literal;
    expansion->name[length] = '\0';
    return expansion->visit(expansion->self, expansion->name, length, expansion->err);
}

int tq_expand_names(const struct tq_value *pattern, tq_name_visitor *visit, void *self,
                    struct tq_error *err)
{
    struct expansion expansion = { pattern, visit, self, err, .end = "" };
    for (const char *next = pattern->text;; next = expansion.end + 1) {
        if (expand(&expansion, skip_spaces(next), 0) != 0)
            return -1;
        if (!*expansion.end)
            return 0;
    }
}
