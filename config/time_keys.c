#include "config/time_keys.h"

#include <string.h>
#include <strings.h>

#include "config/date.h"

static int parse_date(const struct tq_value *value, const char *key, int64_t offset_ms,
                      int64_t *time_ms, struct tq_error *err)
{
    struct tq_date date;
    if (tq_parse_time_of_day(value->text, 0, time_ms))
        return tq_bad_value(err, value,
                            "%s \"%.64s\" is only a time of day; add a date, as in "
                            "2026-03-02T08:00, or give a reservation days",
                            key, value->text);
    if (!tq_parse_local_date(value->text, strlen(value->text), offset_ms, &date))
        return tq_bad_value(err, value,
                            "%s \"%.64s\" is neither seconds nor a date such as 2026-03-02T08:00",
                            key, value->text);
    *time_ms = tq_date_in_order(date, TQ_DATE_ORDER_UNKNOWN);
    if (*time_ms == TQ_NO_TIME)
        return tq_bad_value(
            err, value,
            "%s \"%.64s\" could have the day or the month first; write it as YYYY-MM-DD", key,
            value->text);
    return 0;
}

int tq_read_moment(const struct tq_value *map, const char *key, int64_t offset_ms,
                   struct tq_moment *moment, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, key, &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    moment->is_dated = !tq_parse_duration(value->text, strlen(value->text), &moment->time_ms);
    if (moment->is_dated && parse_date(value, key, offset_ms, &moment->time_ms, err) != 0)
        return -1;
    if (moment->time_ms < 0)
        return tq_bad_value(err, value, "%s \"%.64s\" is before %s", key, value->text,
                            moment->is_dated ? "1970" : "0");
    if (moment->time_ms > TQ_LAST_TIME_MS)
        return tq_bad_value(err, value, "%s \"%.64s\" is beyond the year 9999", key, value->text);
    return 0;
}

int tq_read_time_of_day(const struct tq_value *map, const char *key, int64_t offset_ms,
                        int64_t *time_ms, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, key, &value, err) != 0)
        return -1;
    if (!value || tq_parse_time_of_day(value->text, offset_ms, time_ms))
        return 0;
    return tq_bad_value(err, value,
                        "%s \"%.64s\" is not a time of day such as 13:00, which days calls for",
                        key, value->text);
}

int tq_read_utc_offset(const struct tq_value *map, const char *key, int64_t *offset_ms,
                       struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, key, &value, err) != 0)
        return -1;
    if (!value || tq_parse_utc_offset(value->text, offset_ms))
        return 0;
    return tq_bad_value(err, value, "%s \"%.64s\" is not an offset such as +01:00 or -05:30", key,
                        value->text);
}

/* 0 if the word names no days. "Tu", "Thurs" and "Mondays" all do. */
static unsigned days_named(const char *word, size_t length)
{
    static const struct {
        const char *name;
        size_t shortest;
        unsigned weekdays;
    } names[] = {
        { "mondays", 2, 0x01 },   { "tuesdays", 2, 0x02 }, { "wednesdays", 2, 0x04 },
        { "thursdays", 2, 0x08 }, { "fridays", 2, 0x10 },  { "saturdays", 2, 0x20 },
        { "sundays", 2, 0x40 },   { "weekdays", 7, 0x1f }, { "weekends", 7, 0x60 },
        { "daily", 5, 0x7f },     { "all", 3, 0x7f },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        if (length >= names[i].shortest && strncasecmp(word, names[i].name, length) == 0)
            return names[i].weekdays;
    return 0;
}

/* Reads "mon" or "fri-mon". Gives 0 for anything else. */
static unsigned take_days(const char **at)
{
    unsigned ends[2] = { 0 };
    for (int end = 0; end < 2; end++) {
        size_t length = strcspn(*at, "-, ");
        ends[end] = days_named(*at, length);
        *at += length + strspn(*at + length, " ");
        if (end == 0 && **at != '-')
            return ends[0];
        if (end == 0)
            *at += 1 + strspn(*at + 1, " ");
    }
    if (__builtin_popcount(ends[0]) != 1 || __builtin_popcount(ends[1]) != 1)
        return 0;
    unsigned from_first = 0x7f & ~(ends[0] - 1);
    unsigned to_last = 2 * ends[1] - 1;
    return ends[0] <= ends[1] ? from_first & to_last : from_first | to_last;
}

static int add_days(void *self, const struct tq_value *text, struct tq_error *err)
{
    unsigned *weekdays = self;
    const char *at = text->text;
    do {
        unsigned days = take_days(&at);
        if (!days)
            return tq_bad_value(err, text,
                                "unknown days \"%.64s\"; use daily, weekdays, weekends, a list "
                                "such as [mon, fri], or a range such as mon-thu",
                                text->text);
        *weekdays |= days;
        at += strspn(at, ", ");
    } while (*at);
    return 0;
}

int tq_read_weekdays(const struct tq_value *map, const char *key, struct tq_arena *arena,
                     unsigned *weekdays, struct tq_error *err)
{
    const struct tq_value *value = tq_value_get(map, key);
    struct tq_texts texts = { 0 };
    if (tq_read_texts(map, key, add_days, weekdays, arena, &texts, err) != 0)
        return -1;
    return value && !texts.count ? tq_bad_value(err, value, "%s lacks a value", key) : 0;
}
