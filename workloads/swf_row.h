/* Splits a line of SWF into numbers. Most of the time that reading a log takes is spent here. */
#ifndef TQ_WORKLOADS_SWF_ROW_H
#define TQ_WORKLOADS_SWF_ROW_H

#include <stdint.h>

#include "core/base/error.h"
#include "workloads/span.h"
#include "workloads/swf.h"

/* Those up to the requested time, without which a row is no use. */
#define TQ_SWF_FEWEST_FIELDS (TQ_SWF_REQUESTED_TIME + 1)

struct tq_swf_row {
    int64_t values[TQ_SWF_FIELD_COUNT]; /* TQ_SWF_UNKNOWN past the last field */
    uint32_t irregular;     /* a bit for each field that has no value, being no whole number */
    int field_count;        /* further fields are passed over */
    bool holds_another_row; /* the further fields are a row's worth of numbers */
    struct tq_span line;
};

/* `line` is followed in memory by a '\n'. */
void tq_swf_split(struct tq_span line, struct tq_swf_row *row);

static inline bool tq_swf_is_plain(const struct tq_swf_row *row, enum tq_swf_field field)
{
    return !(row->irregular >> field & 1);
}

/* The text of a field that the row has. */
struct tq_span tq_swf_field_text(const struct tq_swf_row *row, enum tq_swf_field field);

/* Reads a field before the status, such as "12.5" or "1e3", in thousandths. Returns 0 or -1. */
int tq_swf_parse_milli(const struct tq_swf_row *row, enum tq_swf_field field, int64_t *thousandths,
                       struct tq_error *err);

#endif
