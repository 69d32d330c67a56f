/* Figures, wrapped paragraphs and tables for a terminal of 80 columns. Control characters in any
 * text are shown as '?', so names from a trace are safe to pass. */
#ifndef TQ_ANALYSIS_TEXT_H
#define TQ_ANALYSIS_TEXT_H

#include <stdio.h>

#include "analysis/distribution.h"
#include "core/base/error.h"
#include "core/resources.h"

/* Returned by value, so that `tq_show_count(n).text` can be an argument. NAN is shown as "-". */
struct tq_figure {
    char text[64];
};

struct tq_figure tq_show_count(size_t count);          /* "28,476" */
struct tq_figure tq_show_number(double value);         /* "6,890", "92.7", "0.25" */
struct tq_figure tq_show_seconds(double duration_ms);  /* "6,890", "0.25" */
struct tq_figure tq_show_duration(double duration_ms); /* "6,890 s (1.91 h)" */
struct tq_figure tq_show_share(double share);          /* "69.9%", "<0.1%" */
struct tq_figure tq_show_amount(enum tq_resource resource, double amount); /* "4 GPUs" */

/* "" for one, else "s". */
const char *tq_plural(size_t count);

/* Cut to fit, between characters, and with no control character. "(none)" if it is empty. */
struct tq_figure tq_show_name(const char *name);

struct tq_trace;

/* The id of the job in that row, as a name. */
struct tq_figure tq_show_job(const struct tq_trace *trace, size_t row);

/* A label, then words that wrap in the column beside it. */
struct tq_paragraph {
    FILE *out;
    int column;
    size_t items;
};

struct tq_paragraph tq_paragraph_start(FILE *out, const char *label);
void tq_paragraph_add(struct tq_paragraph *paragraph, const char *format, ...) TQ_PRINTF(2, 3);
/* The same, after a comma unless it is the first item. */
void tq_paragraph_item(struct tq_paragraph *paragraph, const char *format, ...) TQ_PRINTF(2, 3);
void tq_paragraph_end(struct tq_paragraph *paragraph);

/* A paragraph in one call. */
void tq_write_paragraph(FILE *out, const char *label, const char *format, ...) TQ_PRINTF(3, 4);

#define TQ_TABLE_CELLS 5

/* A line of a table: the label, cut to fit, then the cells that are not NULL, aligned right. */
void tq_write_row(FILE *out, const char *label, const char *const cells[TQ_TABLE_CELLS]);

#define TQ_MOST_FITTED_CELLS 7

struct tq_fitted_row {
    char label[128];
    struct tq_figure cells[TQ_MOST_FITTED_CELLS];
};

/* A table with more cells than that, whose columns are as narrow as their contents allow. */
void tq_write_fitted_table(FILE *out, const struct tq_fitted_row *rows, size_t row_count);

/* The heading of a table of distributions, and a line of one whose values are divided by `unit`. */
void tq_write_distribution_heading(FILE *out, const char *label);
void tq_write_distribution(FILE *out, const char *label, const struct tq_distribution *values,
                           double unit);

#endif
