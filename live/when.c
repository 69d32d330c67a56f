#include "live/when.h"

#include <string.h>
#include <time.h>

#include "config/date.h"
#include "core/base/units.h"
#include "live/system.h"
#include "live/wire.h"

/* Nobody means a duration of 31 years, so a greater number counts from 1970. */
#define LEAST_UNIX_TIME_MS INT64_C(1000000000000)

/* The time at which the local clock shows what a clock in UTC shows at `shown_ms`. */
static int64_t from_local_ms(int64_t shown_ms)
{
    time_t seconds = shown_ms / TQ_SECOND_MS;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    parts.tm_isdst = -1;
    return mktime(&parts) * TQ_SECOND_MS + shown_ms % TQ_SECOND_MS;
}

static bool parse_time_of_day(const char *text, enum tq_direction direction, int64_t from_ms,
                              int64_t *time_ms)
{
    int64_t of_day_ms, shifted_ms, step_ms = direction * TQ_DAY_MS;
    if (!tq_parse_time_of_day(text, 0, &of_day_ms) ||
        !tq_parse_time_of_day(text, TQ_HOUR_MS, &shifted_ms))
        return false;
    int64_t shown_ms = from_ms - from_ms % TQ_DAY_MS + of_day_ms - 2 * step_ms;
    do {
        shown_ms += step_ms;
        *time_ms = shifted_ms == of_day_ms ? shown_ms : from_local_ms(shown_ms);
    } while (direction * (*time_ms - from_ms) <= 0);
    return true;
}

/* A date with a zone of its own reads the same under any offset. */
static bool parse_date(const char *text, int64_t *time_ms)
{
    struct tq_date date, shifted;
    if (!tq_parse_local_date(text, strlen(text), 0, &date) ||
        !tq_parse_local_date(text, strlen(text), TQ_HOUR_MS, &shifted) ||
        (*time_ms = tq_date_in_order(date, TQ_DATE_ORDER_UNKNOWN)) == TQ_NO_TIME)
        return false;
    if (*time_ms != tq_date_in_order(shifted, TQ_DATE_ORDER_UNKNOWN))
        *time_ms = from_local_ms(*time_ms);
    return true;
}

static bool parse_distance(const char *text, enum tq_direction direction, int64_t now_ms,
                           int64_t *time_ms)
{
    if (!tq_parse_duration(text, strlen(text), time_ms) || *time_ms < 0)
        return false;
    if (*time_ms < LEAST_UNIX_TIME_MS)
        *time_ms = tq_max(now_ms + direction * *time_ms, 0);
    return true;
}

int64_t tq_read_when(const char *what, const char *text, enum tq_direction direction,
                     int64_t now_ms, int64_t from_ms, struct tq_error *err)
{
    int64_t time_ms = now_ms;
    if ((strcmp(text, "now") == 0 || parse_time_of_day(text, direction, from_ms, &time_ms) ||
         parse_date(text, &time_ms) || parse_distance(text, direction, now_ms, &time_ms)) &&
        time_ms >= 0 && time_ms <= TQ_LAST_TIME_MS)
        return time_ms;
    (void)tq_bad_input(
        err, "%s \"%.64s\" is not a time; write one like 2030-03-02T08:00, 17:30, or 2h for %s",
        what, text, direction == TQ_PAST ? "so long ago" : "so long from now");
    return TQ_NO_TIME;
}

int64_t tq_read_when_now(const char *what, const char *text, enum tq_direction direction,
                         struct tq_error *err)
{
    int64_t now_ms = tq_read_clock_ms(CLOCK_REALTIME);
    return tq_read_when(what, text, direction, now_ms, now_ms, err);
}

int tq_put_hold_until(json_t *keys, const char *what, const char *text, struct tq_error *err)
{
    int64_t time_ms = tq_read_when_now(what, text, TQ_FUTURE, err);
    if (time_ms == TQ_NO_TIME)
        return -1;
    char seconds[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(seconds, time_ms);
    return json_object_set_new(keys, "hold_until", json_string(seconds)) == 0
               ? 0
               : tq_out_of_memory(err);
}

/* As in a replay, HH:MM:SS is a duration here, and not a time of day. */
int tq_settle_hold_until(json_t *keys, struct tq_error *err)
{
    const char *text = tq_json_get_text(keys, "hold_until", "");
    char seconds[TQ_NUMBER_TEXT_SIZE];
    int64_t time_ms;
    if (!*text)
        return 0;
    if (tq_parse_duration(text, strlen(text), &time_ms)) {
        tq_format_milli(seconds, time_ms);
        text = seconds;
    }
    return tq_put_hold_until(keys, "hold_until", text, err);
}
