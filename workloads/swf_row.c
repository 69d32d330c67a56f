#include "workloads/swf_row.h"

#include <stdlib.h>

#include "core/base/units.h"

static const char *skip_spaces(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static bool ends_field(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

static const char *skip_field(const char *at)
{
    while (!ends_field(*at))
        at++;
    return at;
}

/* Reads digits or -1, and returns where they end; NULL for anything else. */
static inline const char *read_integer(const char *at, int64_t *value)
{
    /* Half of a log's fields are unknown. */
    if (at[0] == '-') {
        *value = TQ_SWF_UNKNOWN;
        return at[1] == '1' ? at + 2 : NULL;
    }
    const char *first = at;
    uint64_t number = 0;
    for (uint64_t digit; (digit = (unsigned char)*at - (uint64_t)'0') < 10; at++)
        number = number * 10 + digit;
    *value = (int64_t)number;
    return (size_t)(at - first - 1) < TQ_SWF_MAX_DIGITS ? at : NULL;
}

/* Returns where the field ends, or NULL if the line has no more. */
static const char *read_any_field(const char *at, int field, struct tq_swf_row *row)
{
    at = skip_spaces(at);
    if (*at == '\n')
        return NULL;
    const char *end = read_integer(at, &row->values[field]);
    if (end && ends_field(*end))
        return end;
    end = skip_field(at);
    int64_t *value = &row->values[field];
    /* The CPU time often has decimals, and nothing uses it. */
    if (field == TQ_SWF_CPU_TIME || !tq_parse_integer(at, (size_t)(end - at), value) ||
        llabs(*value) > TQ_SWF_LARGEST_NUMBER)
        row->irregular |= UINT32_C(1) << field;
    return end;
}

/* Where a line break is lost, the next row's first field may be joined to this row's last. */
static bool holds_a_row(const char *at)
{
    int numbers = 0;
    for (at = skip_spaces(at); tq_is_digit(at[*at == '-']); at = skip_spaces(skip_field(at)))
        numbers++;
    return numbers >= TQ_SWF_FIELD_COUNT - 1;
}

void tq_swf_split(struct tq_span line, struct tq_swf_row *row)
{
    const char *at = line.text;
    int field = 0;
    row->line = line;
    row->irregular = 0;
    /* Unrolled, so that the processor learns each column's usual width apart from the others'. */
#pragma GCC unroll 18
    for (; field < TQ_SWF_FIELD_COUNT; field++) {
        while (*at == ' ')
            at++;
        const char *end = read_integer(at, &row->values[field]);
        if (__builtin_expect(end && *end == ' ', 1))
            at = end + 1;
        else if (!(at = read_any_field(at, field, row)))
            break;
    }
    row->field_count = field;
    row->holds_another_row = at && *at != '\n' && holds_a_row(at);
    for (; field < TQ_SWF_FIELD_COUNT; field++)
        row->values[field] = TQ_SWF_UNKNOWN;
}

struct tq_span tq_swf_field_text(const struct tq_swf_row *row, enum tq_swf_field field)
{
    const char *start = skip_spaces(row->line.text);
    for (int skipped = 0; skipped < (int)field; skipped++)
        start = skip_spaces(skip_field(start));
    return (struct tq_span){ start, (size_t)(skip_field(start) - start) };
}

int tq_swf_parse_milli(const struct tq_swf_row *row, enum tq_swf_field field, int64_t *thousandths,
                       struct tq_error *err)
{
    static const char *const names[TQ_SWF_STATUS] = {
        "job number",           "submit time",      "wait time",   "run time",
        "allocated processors", "CPU time",         "used memory", "requested processors",
        "requested time",       "requested memory",
    };
    struct tq_span text = tq_swf_field_text(row, field);
    if (tq_parse_milli(text.text, text.length, thousandths))
        return 0;
    return tq_bad_input(err, "field %d (%s) is \"%s\", which is not a number", (int)field + 1,
                        names[field], tq_span_excerpt(text).text);
}
