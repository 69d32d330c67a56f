/* Splits the lines of a delimited table into cells, with libcsv. */
#ifndef TQ_WORKLOADS_DELIMITED_H
#define TQ_WORKLOADS_DELIMITED_H

#include <csv.h>

#include "core/base/array.h"
#include "core/base/error.h"
#include "workloads/span.h"

struct tq_delimited {
    TQ_ARRAY(struct tq_span) cells; /* of the current row, unquoted */
    unsigned long line;             /* on which the row began */
    /* The rest is private. */
    struct csv_parser parser;
    TQ_ARRAY(char) bytes;
    size_t row_size;
    bool is_complete, lacks_memory;
};

void tq_delimited_init(struct tq_delimited *table, char delimiter);
void tq_delimited_free(struct tq_delimited *table);

/* Takes a line that is followed in memory by a '\n'. Returns 1 if that completes a row, which may
 * have no cells; 0 if a quoted cell goes on; or -1. `cells` always holds those that have ended. */
int tq_delimited_feed(struct tq_delimited *table, struct tq_span line, unsigned long line_number,
                      struct tq_error *err);

/* Returns -1 if the input ended inside a quoted cell. */
int tq_delimited_finish(const struct tq_delimited *table, struct tq_error *err);

#endif
