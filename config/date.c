#include "config/date.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define MAX_DATE_LENGTH 63
#define DIGITS "0123456789"

/* Each list ends with NULL. Two-digit years come first, since %Y would take them too. */
static const char *const fixed_forms[] = {
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%y",  "%d.%m.%Y", "%Y.%m.%d",     "%d %b %y",      "%d %b %Y",
    "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y", "%a, %b %d, %Y", NULL,
};
static const char *const day_first_forms[] = { "%d/%m/%y", "%d/%m/%Y", "%d-%m-%y", "%d-%m-%Y",
                                               NULL };
static const char *const month_first_forms[] = { "%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y",
                                                 NULL };

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " ");
}

static bool skip_word(const char **at, const char *word)
{
    if (strncasecmp(*at, word, strlen(word)) != 0)
        return false;
    *at = skip_spaces(*at + strlen(word));
    return true;
}

/* Reads ":30" or ":30.25", if there. */
static bool read_seconds(const char **at, int64_t *seconds_ms)
{
    *seconds_ms = 0;
    if (**at != ':')
        return true;
    size_t length = strspn(++*at, DIGITS ".");
    bool is_valid = tq_parse_milli(*at, length, seconds_ms) && *seconds_ms <= TQ_MINUTE_MS;
    *at += length;
    return is_valid;
}

bool tq_parse_utc_offset(const char *text, int64_t *offset_ms)
{
    bool is_named = skip_word(&text, "utc") || skip_word(&text, "gmt") || skip_word(&text, "z");
    *offset_ms = 0;
    if (!*text)
        return is_named;
    int64_t sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    size_t digits = strspn(text, DIGITS);
    const char *rest = text + digits;
    bool has_colon = digits <= 2 && *rest == ':' && strspn(rest + 1, DIGITS) == 2;
    if (digits < 1 || digits > 4 || rest[has_colon ? 3 : 0])
        return false;
    long number = strtol(text, NULL, 10);
    long hours = digits > 2 ? number / 100 : number;
    long minutes = digits > 2 ? number % 100 : 0;
    if (has_colon)
        minutes = strtol(rest + 1, NULL, 10);
    *offset_ms = sign * (hours * TQ_HOUR_MS + minutes * TQ_MINUTE_MS);
    return hours < 24 && minutes < 60;
}

/* Reads "9:05:30 PM", "9 pm" or "24:00". */
static bool read_clock(const char **at, int64_t *time_ms)
{
    struct tm clock = { .tm_hour = 24 };
    int64_t seconds_ms = 0;
    if (!skip_word(at, "24") && !(*at = strptime(*at, "%H", &clock)))
        return false;
    bool has_minutes = **at == ':';
    if (has_minutes && (!(*at = strptime(*at, ":%M", &clock)) || !read_seconds(at, &seconds_ms)))
        return false;
    *at = skip_spaces(*at);
    bool is_afternoon = skip_word(at, "pm");
    if (is_afternoon || skip_word(at, "am")) {
        if (clock.tm_hour < 1 || clock.tm_hour > 12)
            return false;
        clock.tm_hour = clock.tm_hour % 12 + (is_afternoon ? 12 : 0);
    } else if (!has_minutes) {
        return false;
    }
    *time_ms = clock.tm_hour * TQ_HOUR_MS + clock.tm_min * TQ_MINUTE_MS + seconds_ms;
    return *time_ms <= TQ_DAY_MS;
}

bool tq_parse_time_of_day(const char *text, int64_t offset_ms, int64_t *time_ms)
{
    /* A zone begins with a sign or a name; a further number is a mistake. */
    if (!read_clock(&text, time_ms) || strspn(text, DIGITS) ||
        (*text && !tq_parse_utc_offset(text, &offset_ms)))
        return false;
    *time_ms -= offset_ms;
    return true;
}

static int64_t read_form(const char *text, const char *form, int64_t offset_ms)
{
    struct tm day = { 0 };
    const char *rest = strptime(text, form, &day);
    /* A year such as 24 means that the form is wrong, not that the job is ancient. */
    if (!rest || day.tm_year + 1900 < 1000 || (*rest && !strchr("Tt ,", *rest)))
        return TQ_NO_TIME;
    int64_t time_ms = -offset_ms;
    if (*rest && !tq_parse_time_of_day(rest + 1, offset_ms, &time_ms))
        return TQ_NO_TIME;
    int day_of_month = day.tm_mday;
    int64_t midnight_ms = timegm(&day) * TQ_SECOND_MS;
    /* timegm carries the 30th of February into March. */
    return day.tm_mday == day_of_month ? midnight_ms + time_ms : TQ_NO_TIME;
}

static int64_t read_any_form(const char *text, const char *const *forms, int64_t offset_ms)
{
    int64_t time_ms = TQ_NO_TIME;
    for (; *forms && time_ms == TQ_NO_TIME; forms++)
        time_ms = read_form(text, *forms, offset_ms);
    return time_ms;
}

bool tq_parse_local_date(const char *text, size_t length, int64_t offset_ms, struct tq_date *date)
{
    char copy[MAX_DATE_LENGTH + 1];
    if (length > MAX_DATE_LENGTH)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    date->day_first_ms = date->month_first_ms = read_any_form(copy, fixed_forms, offset_ms);
    if (date->day_first_ms == TQ_NO_TIME) {
        date->day_first_ms = read_any_form(copy, day_first_forms, offset_ms);
        date->month_first_ms = read_any_form(copy, month_first_forms, offset_ms);
    }
    return date->day_first_ms != TQ_NO_TIME || date->month_first_ms != TQ_NO_TIME;
}

int64_t tq_date_in_order(struct tq_date date, enum tq_date_order order)
{
    if (order == TQ_DAY_FIRST || (!order && date.month_first_ms == TQ_NO_TIME))
        return date.day_first_ms;
    if (order == TQ_MONTH_FIRST || date.day_first_ms == TQ_NO_TIME)
        return date.month_first_ms;
    return date.day_first_ms == date.month_first_ms ? date.day_first_ms : TQ_NO_TIME;
}
