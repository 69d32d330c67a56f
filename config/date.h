/* Dates as people, programs and spreadsheets write them. */
#ifndef TQ_CONFIG_DATE_H
#define TQ_CONFIG_DATE_H

#include "core/base/units.h"

/* How to read 01/02/2024. If unknown, the file's other dates must show it. */
enum tq_date_order {
    TQ_DATE_ORDER_UNKNOWN,
    TQ_DAY_FIRST,
    TQ_MONTH_FIRST,
};

/* A date read both ways, in Unix time. The two differ only where day and month can be swapped, and
 * one is TQ_NO_TIME where only the other order gives a date. */
struct tq_date {
    int64_t day_first_ms, month_first_ms;
};

/* Reads "2024-01-31T09:05:00.5+01:00", "31.01.2024 09:05", "1/31/24 9:05 AM", "31 Jan 2024" and
 * the like. The time of day may be left out. Unless it gives a zone, its clock is `offset_ms` ahead
 * of UTC. */
bool tq_parse_local_date(const char *text, size_t length, int64_t offset_ms, struct tq_date *date);

/* The reading in that order; with no order, the only reading. TQ_NO_TIME if there is none such. */
int64_t tq_date_in_order(struct tq_date date, enum tq_date_order order);

/* Reads "13:00", "13:00:30", "1 pm", "24:00" or "13:00+01:00", as the time since that day's
 * midnight in UTC. `offset_ms` is as above. */
bool tq_parse_time_of_day(const char *text, int64_t offset_ms, int64_t *time_ms);

/* Reads "+01:00", "-0530", "+5:30", "2", "UTC+2", "UTC" or "Z". */
bool tq_parse_utc_offset(const char *text, int64_t *offset_ms);

#endif
