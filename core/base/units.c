#include "core/base/units.h"

#include <string.h>

#include "core/base/array.h"

__extension__ typedef unsigned __int128 wide;

struct cursor {
    const char *at, *end;
};

/* digits x 10^exponent, kept in integers so that no result depends on binary rounding. */
struct decimal {
    uint64_t digits;
    int exponent;
};

enum rounding {
    ROUND_NEAREST,
    ROUND_UP
};

static bool at_digit(const struct cursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';
}

/* `wanted` is a sign or a lower-case letter; a letter matches in either case. */
static bool skip(struct cursor *cursor, char wanted)
{
    if (cursor->at == cursor->end)
        return false;
    bool is_upper = *cursor->at >= 'A' && *cursor->at <= 'Z';
    if (*cursor->at + (is_upper ? 'a' - 'A' : 0) != wanted)
        return false;
    cursor->at++;
    return true;
}

static void skip_spaces(struct cursor *cursor)
{
    while (skip(cursor, ' ')) {
    }
}

static int read_sign(struct cursor *cursor)
{
    if (skip(cursor, '-'))
        return -1;
    skip(cursor, '+');
    return 1;
}

static bool read_digits(struct cursor *cursor, struct decimal *number, bool after_point)
{
    const char *first = cursor->at;
    for (; at_digit(cursor); cursor->at++) {
        if (number->digits <= (UINT64_MAX - 9) / 10) {
            number->digits = number->digits * 10 + (uint64_t)(*cursor->at - '0');
            number->exponent -= after_point;
        } else {
            number->exponent += !after_point;
        }
    }
    return cursor->at > first;
}

static bool read_decimal(struct cursor *cursor, struct decimal *number)
{
    *number = (struct decimal){ 0 };
    bool has_digits = read_digits(cursor, number, false);
    if (skip(cursor, '.'))
        has_digits |= read_digits(cursor, number, true);
    if (!has_digits || !skip(cursor, 'e'))
        return has_digits;
    int sign = read_sign(cursor);
    struct decimal power = { 0 };
    if (!read_digits(cursor, &power, false))
        return false;
    number->exponent += sign * (power.digits > 999 ? 999 : (int)power.digits);
    return true;
}

/* number x times / over, clamped. `times` and `over` are below 2^40. */
static int64_t scale(struct decimal number, int64_t times, int64_t over, enum rounding rounding)
{
    const wide ceiling = (wide)1 << 120;
    wide above = (wide)number.digits * (wide)times;
    wide below = (wide)over;
    for (; number.exponent > 0 && above < ceiling; number.exponent--)
        above *= 10;
    for (; number.exponent < 0 && below < ceiling; number.exponent++)
        below *= 10;
    if (below > 1)
        above = (above + (rounding == ROUND_UP ? below - 1 : below / 2)) / below;
    return above > INT64_MAX ? INT64_MAX : (int64_t)above;
}

static int64_t add_clamped(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

bool tq_parse_integer(const char *text, size_t length, int64_t *value)
{
    struct cursor cursor = { text, text + length };
    int sign = read_sign(&cursor);
    struct decimal number;
    if (!read_decimal(&cursor, &number) || cursor.at != cursor.end)
        return false;
    for (; number.exponent < 0; number.exponent++, number.digits /= 10)
        if (number.digits % 10 != 0)
            return false;
    *value = sign * scale(number, 1, 1, ROUND_NEAREST);
    return true;
}

bool tq_parse_milli(const char *text, size_t length, int64_t *thousandths)
{
    struct cursor cursor = { text, text + length };
    int sign = read_sign(&cursor);
    struct decimal number;
    if (!read_decimal(&cursor, &number) || cursor.at != cursor.end)
        return false;
    *thousandths = sign * scale(number, TQ_MILLI, 1, ROUND_NEAREST);
    return true;
}

/* Reads ":MM:SS", having read the hours, and adds it all to the duration. */
static bool read_clock(struct cursor *cursor, struct decimal hours, int64_t *duration_ms)
{
    struct decimal minutes = { 0 };
    struct decimal seconds;
    if (hours.exponent < 0 || !skip(cursor, ':') || !read_digits(cursor, &minutes, false) ||
        !skip(cursor, ':') || !read_decimal(cursor, &seconds))
        return false;
    int64_t minutes_ms = scale(minutes, TQ_MINUTE_MS, 1, ROUND_NEAREST);
    int64_t seconds_ms = scale(seconds, TQ_SECOND_MS, 1, ROUND_NEAREST);
    if (minutes_ms >= TQ_HOUR_MS || seconds_ms > TQ_MINUTE_MS)
        return false;
    int64_t clock_ms =
        add_clamped(scale(hours, TQ_HOUR_MS, 1, ROUND_NEAREST), minutes_ms + seconds_ms);
    *duration_ms = add_clamped(*duration_ms, clock_ms);
    return true;
}

static bool read_days_and_clock(struct cursor *cursor, struct decimal days, int64_t *duration_ms)
{
    struct decimal hours = { 0 };
    *duration_ms = scale(days, TQ_DAY_MS, 1, ROUND_NEAREST);
    return read_digits(cursor, &hours, false) && read_clock(cursor, hours, duration_ms);
}

static bool skip_word(struct cursor *cursor, const char *word)
{
    struct cursor after = *cursor;
    while (*word && skip(&after, *word))
        word++;
    if (!*word)
        *cursor = after;
    return !*word;
}

static const struct time_unit {
    int64_t ms;
    char letter;
    const char *words[3]; /* longest first; each may have a plural */
} time_units[] = {
    { 7 * TQ_DAY_MS, 'w', { "week", "wk" } },   { TQ_DAY_MS, 'd', { "day" } },
    { TQ_HOUR_MS, 'h', { "hour", "hr" } },      { TQ_MINUTE_MS, 'm', { "minute", "min" } },
    { TQ_SECOND_MS, 's', { "second", "sec" } },
};

static bool skip_time_unit(struct cursor *cursor, const struct time_unit *unit)
{
    skip_spaces(cursor);
    for (const char *const *word = unit->words; *word; word++) {
        if (skip_word(cursor, *word)) {
            skip(cursor, 's');
            return true;
        }
    }
    return skip(cursor, unit->letter);
}

/* Reads "h30m" or " days 01:30:00", having read the first number. Units go from large to small. */
static bool read_time_units(struct cursor *cursor, struct decimal number, int64_t *duration_ms)
{
    *duration_ms = 0;
    for (const struct time_unit *unit = time_units; unit < time_units + TQ_COUNT_OF(time_units);
         unit++) {
        if (!skip_time_unit(cursor, unit))
            continue;
        *duration_ms = add_clamped(*duration_ms, scale(number, unit->ms, 1, ROUND_NEAREST));
        if (cursor->at == cursor->end)
            return true;
        skip(cursor, ',');
        skip_spaces(cursor);
        if (!read_decimal(cursor, &number))
            return false;
        if (unit->ms == TQ_DAY_MS && cursor->at < cursor->end && *cursor->at == ':')
            return read_clock(cursor, number, duration_ms);
    }
    return false;
}

bool tq_parse_duration(const char *text, size_t length, int64_t *duration_ms)
{
    struct cursor cursor = { text, text + length };
    int sign = read_sign(&cursor);
    struct decimal first;
    if (!read_decimal(&cursor, &first))
        return false;
    int64_t total_ms = 0;
    bool is_valid = true;
    if (cursor.at == cursor.end)
        total_ms = scale(first, TQ_SECOND_MS, 1, ROUND_NEAREST);
    else if (*cursor.at == ':')
        is_valid = read_clock(&cursor, first, &total_ms);
    else if (skip(&cursor, '-'))
        is_valid = read_days_and_clock(&cursor, first, &total_ms);
    else
        is_valid = read_time_units(&cursor, first, &total_ms);
    if (!is_valid || cursor.at != cursor.end)
        return false;
    *duration_ms = sign * total_ms;
    return true;
}

/* Returns the unit as a power of two, relative to one MiB. */
static int read_size_unit(struct cursor *cursor)
{
    static const char prefixes[] = "kmgtp";
    skip_spaces(cursor);
    for (int prefix = 0; prefixes[prefix]; prefix++) {
        if (skip(cursor, prefixes[prefix])) {
            skip(cursor, 'i');
            skip(cursor, 'b');
            return 10 * (prefix - 1);
        }
    }
    return skip(cursor, 'b') ? -20 : 0;
}

bool tq_parse_size(const char *text, size_t length, int64_t *size_mib)
{
    struct cursor cursor = { text, text + length };
    int sign = read_sign(&cursor);
    struct decimal number;
    if (!read_decimal(&cursor, &number))
        return false;
    int power = read_size_unit(&cursor);
    if (cursor.at != cursor.end)
        return false;
    *size_mib = sign * scale(number, INT64_C(1) << tq_max(power, 0),
                             INT64_C(1) << tq_max(-power, 0), ROUND_UP);
    return true;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static size_t format_signed(char *text, bool is_negative, uint64_t value)
{
    char digits[TQ_NUMBER_TEXT_SIZE];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    if (is_negative)
        digits[--first] = '-';
    size_t length = sizeof digits - first;
    memcpy(text, digits + first, length);
    text[length] = '\0';
    return length;
}

size_t tq_format_integer(char *text, int64_t value)
{
    return format_signed(text, value < 0, magnitude(value));
}

size_t tq_format_milli(char *text, int64_t thousandths)
{
    size_t length = format_signed(text, thousandths < 0, magnitude(thousandths) / 1000);
    uint64_t rest = magnitude(thousandths) % 1000;
    if (rest)
        text[length++] = '.';
    for (; rest; rest = rest % 100 * 10)
        text[length++] = (char)('0' + rest / 100);
    text[length] = '\0';
    return length;
}

size_t tq_format_size(char *text, int64_t size_mib)
{
    const char *unit = "MGT";
    for (; unit[1] && size_mib != 0 && size_mib % 1024 == 0; unit++)
        size_mib /= 1024;
    size_t length = tq_format_integer(text, size_mib);
    text[length++] = *unit;
    text[length] = '\0';
    return length;
}
