/* Text in a CSV field, kept from being run as a formula by a spreadsheet. */
#ifndef TQ_WORKLOADS_CSV_FIELD_H
#define TQ_WORKLOADS_CSV_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Writes one field and no separator, quoted if need be. Text such as `=cmd()` or `@x` gets a
 * leading apostrophe. Takes no lock on `out`; a failed write shows in ferror(out). */
void tq_csv_write_text(FILE *out, const char *text);

/* Whether a field, once unquoted, begins with an apostrophe that tq_csv_write_text put there. */
bool tq_csv_is_guarded(const char *field, size_t length);

#endif
