#include "workloads/swf_row.h"

#include "core/base/units.h"

/* So that a plain value times 1,000 cannot overflow. */
#define MAX_PLAIN_DIGITS 15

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

void tq_swf_split(struct tq_span line, struct tq_swf_row *row)
{
    uint32_t irregular = 0;
    int field = 0;
    const char *at = skip_spaces(line.text);
    for (; field < TQ_SWF_FIELD_COUNT && *at != '\n'; field++) {
        bool is_negative = *at == '-';
        const char *digits = at + is_negative;
        uint64_t value = 0;
        for (at = digits; tq_is_digit(*at); at++)
            value = value * 10 + (uint64_t)(*at - '0');
        row->values[field] = (int64_t)(is_negative ? 0 - value : value);
        if (!ends_field(*at) || at == digits || at - digits > MAX_PLAIN_DIGITS) {
            irregular |= UINT32_C(1) << field;
            at = skip_field(at);
        }
        at = skip_spaces(at);
    }
    row->line = line;
    row->irregular = irregular;
    row->field_count = field;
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
