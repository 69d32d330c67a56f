#include "workloads/date.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#define MAX_DATE_LENGTH 63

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
    size_t length = strspn(++*at, "0123456789.");
    bool is_valid = tq_parse_milli(*at, length, seconds_ms) && *seconds_ms <= TQ_MINUTE_MS;
    *at += length;
    return is_valid;
}

/* Reads all of "9:05:30 PM +01:00", giving the time since midnight in UTC. */
static bool read_time_of_day(const char *at, int64_t *time_ms)
{
    struct tm clock = { 0 };
    int64_t seconds_ms;
    at = strptime(at, "%H:%M", &clock);
    if (!at || !read_seconds(&at, &seconds_ms))
        return false;
    at = skip_spaces(at);
    bool is_afternoon = skip_word(&at, "pm");
    if (is_afternoon || skip_word(&at, "am")) {
        if (clock.tm_hour < 1 || clock.tm_hour > 12)
            return false;
        clock.tm_hour = clock.tm_hour % 12 + (is_afternoon ? 12 : 0);
    }
    if (!skip_word(&at, "utc"))
        skip_word(&at, "gmt");
    if (*at)
        at = strptime(at, "%z", &clock);
    *time_ms = clock.tm_hour * TQ_HOUR_MS + clock.tm_min * TQ_MINUTE_MS + seconds_ms -
               clock.tm_gmtoff * TQ_SECOND_MS;
    return at && !*at;
}

static int64_t read_form(const char *text, const char *form)
{
    struct tm day = { 0 };
    const char *rest = strptime(text, form, &day);
    /* A year such as 24 means that the form is wrong, not that the job is ancient. */
    if (!rest || day.tm_year + 1900 < 1000 || (*rest && !strchr("Tt ,", *rest)))
        return TQ_NO_TIME;
    int64_t time_ms = 0;
    if (*rest && !read_time_of_day(rest + 1, &time_ms))
        return TQ_NO_TIME;
    int day_of_month = day.tm_mday;
    int64_t midnight_ms = timegm(&day) * TQ_SECOND_MS;
    /* timegm carries the 30th of February into March. */
    return day.tm_mday == day_of_month ? midnight_ms + time_ms : TQ_NO_TIME;
}

static int64_t read_any_form(const char *text, const char *const *forms)
{
    int64_t time_ms = TQ_NO_TIME;
    for (; *forms && time_ms == TQ_NO_TIME; forms++)
        time_ms = read_form(text, *forms);
    return time_ms;
}

bool tq_parse_date(struct tq_span text, struct tq_date *date)
{
    char copy[MAX_DATE_LENGTH + 1];
    if (text.length > MAX_DATE_LENGTH)
        return false;
    memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
    date->day_first_ms = date->month_first_ms = read_any_form(copy, fixed_forms);
    if (date->day_first_ms == TQ_NO_TIME) {
        date->day_first_ms = read_any_form(copy, day_first_forms);
        date->month_first_ms = read_any_form(copy, month_first_forms);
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
