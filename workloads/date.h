/* The dates of a trace. */
#ifndef TQ_WORKLOADS_DATE_H
#define TQ_WORKLOADS_DATE_H

#include "workloads/read.h"
#include "workloads/span.h"

/* The zone is UTC unless given. */
static inline bool tq_parse_date(struct tq_span text, struct tq_date *date)
{
    return tq_parse_local_date(text.text, text.length, 0, date);
}

#endif
