/* Dates as programs and spreadsheets write them. */
#ifndef TQ_WORKLOADS_DATE_H
#define TQ_WORKLOADS_DATE_H

#include "workloads/read.h"
#include "workloads/span.h"

/* A date read both ways, in Unix time. The two differ only where day and month can be swapped, and
 * one is TQ_NO_TIME where only the other order gives a date. */
struct tq_date {
    int64_t day_first_ms, month_first_ms;
};

/* Reads "2024-01-31T09:05:00.5+01:00", "31.01.2024 09:05", "1/31/24 9:05 AM", "31 Jan 2024" and
 * the like. The time of day may be left out, and the zone is UTC unless given. */
bool tq_parse_date(struct tq_span text, struct tq_date *date);

/* The reading in that order; with no order, the only reading. TQ_NO_TIME if there is none such. */
int64_t tq_date_in_order(struct tq_date date, enum tq_date_order order);

#endif
