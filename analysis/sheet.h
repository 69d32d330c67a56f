/* A small table of texts and numbers, which can be written for people or for programs. */
#ifndef TQ_ANALYSIS_SHEET_H
#define TQ_ANALYSIS_SHEET_H

#include <stdio.h>

#include "core/base/array.h"
#include "core/base/error.h"

struct tq_cell {
    char *text;    /* what people read */
    double number; /* what programs read, where `is_number`; NAN if it is undefined */
    bool is_number;
};

/* Start from zero, add the columns, then add cells row by row. Texts are copied. Running out of
 * memory is remembered, and reported by whatever writes the sheet. */
struct tq_sheet {
    TQ_ARRAY(char *) columns;
    TQ_ARRAY(struct tq_cell) cells;
    bool lacks_memory;
};

void tq_sheet_free(struct tq_sheet *sheet);

void tq_sheet_column(struct tq_sheet *sheet, const char *format, ...) TQ_PRINTF(2, 3);
void tq_sheet_text(struct tq_sheet *sheet, const char *format, ...) TQ_PRINTF(2, 3);

/* `shown` is for people, as "1.91 h"; NULL gives that of tq_show_number. */
void tq_sheet_number(struct tq_sheet *sheet, double number, const char *shown);

size_t tq_sheet_rows(const struct tq_sheet *sheet);
const struct tq_cell *tq_sheet_cell(const struct tq_sheet *sheet, size_t row, size_t column);
bool tq_sheet_has_numbers(const struct tq_sheet *sheet, size_t column);

/* Each returns 0, or -1 with `err` filled. A failed write is left in the stream's error flag. */

/* Numbers are given in full, and NAN as a blank. No text becomes a formula in a spreadsheet. */
int tq_sheet_write_csv(const struct tq_sheet *sheet, FILE *out, struct tq_error *err);

/* For a terminal. Columns are as narrow as their contents, and those of numbers align right. */
int tq_sheet_write_text(const struct tq_sheet *sheet, FILE *out, struct tq_error *err);

#endif
