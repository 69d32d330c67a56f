/* Numbers as spreadsheets write them, with a decimal comma or with grouped thousands. */
#ifndef TQ_WORKLOADS_NUMBER_H
#define TQ_WORKLOADS_NUMBER_H

#include "workloads/read.h"
#include "workloads/span.h"

#define TQ_MAX_NUMBER_LENGTH 64

/* Rewrites `text` for the parsers of core/base/units.h, taking `mark` as its decimal mark:
 * "1.234,5 GB" becomes "1234.5 GB". Returns the length; or 0 if the digits are not grouped as that
 * mark implies, or the text is too long. */
size_t tq_plain_number(struct tq_span text, enum tq_decimal_mark mark,
                       char plain[TQ_MAX_NUMBER_LENGTH]);

#endif
