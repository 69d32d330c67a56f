/* Units, and how they are written. Time is in milliseconds, cores and GPUs are in thousandths, and
 * memory and disk are in MiB. */
#ifndef TQ_CORE_BASE_UNITS_H
#define TQ_CORE_BASE_UNITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TQ_MILLI INT64_C(1000)
#define TQ_SECOND_MS INT64_C(1000)
#define TQ_MINUTE_MS (60 * TQ_SECOND_MS)
#define TQ_HOUR_MS (60 * TQ_MINUTE_MS)
#define TQ_DAY_MS (24 * TQ_HOUR_MS)

/* The end of the year 9999, counted from 1970. No event is later and no finite limit is longer. */
#define TQ_LAST_TIME_MS INT64_C(253402300799999)
/* The limit of a job that has none: it outlasts every job that has one. */
#define TQ_UNLIMITED_MS (INT64_C(1) << 50)
/* Later than any plan. */
#define TQ_NEVER_MS (INT64_C(1) << 62)
/* A time or a duration that is not known or does not apply. */
#define TQ_NO_TIME INT64_MIN

/* For priorities, and sums of core time. */
__extension__ typedef __int128 tq_wide;

static inline int64_t tq_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tq_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For a non-negative `amount` and a positive `divisor`. */
static inline int64_t tq_divide_up(int64_t amount, int64_t divisor)
{
    return amount / divisor + (amount % divisor != 0);
}

/* The parsers read all `length` bytes of `text`, which has no space around it and needs no NUL.
 * They accept a sign, and return false for anything else. A value too large for the type is clamped
 * to INT64_MAX or -INT64_MAX, so that the caller's range check can name its limit. */

/* "42", also "42.0". */
bool tq_parse_integer(const char *text, size_t length, int64_t *value);

/* "0.25" or "1e3" in thousandths, rounded to the nearest. */
bool tq_parse_milli(const char *text, size_t length, int64_t *thousandths);

/* "90", "90s", "1.5m", "4h", "2d", "1w", "1h30m", "2 hours", "1 day, 2:00:00", "HH:MM:SS" or
 * "D-HH:MM:SS". A time with one colon is refused: it could be hours or minutes. */
bool tq_parse_duration(const char *text, size_t length, int64_t *duration_ms);

/* "512M", "64 GB", "1.5TiB" in any case, in powers of 1024; a bare number is MiB. Rounds up. */
bool tq_parse_size(const char *text, size_t length, int64_t *size_mib);

#define TQ_NUMBER_TEXT_SIZE 24

/* The formatters write at most TQ_NUMBER_TEXT_SIZE bytes, with a NUL, and return the length.
 * The matching parser reads back the same value. */
size_t tq_format_integer(char *text, int64_t value);
size_t tq_format_milli(char *text, int64_t thousandths); /* "4", "0.25"; also ms as seconds */
size_t tq_format_size(char *text, int64_t size_mib);     /* "300M", "64G", "2T" */

#endif
