/* One self-contained HTML page, written from top to bottom. All text is shown as text. The first
 * failure is kept, and reported at the end. */
#ifndef TQ_ANALYSIS_PAGE_H
#define TQ_ANALYSIS_PAGE_H

#include "analysis/chart.h"

/* Takes each chart as files of its own: NAME.csv, and a picture for each format that is wanted. */
struct tq_gallery {
    void *self;
    bool wants[TQ_PICTURE_FORMAT_COUNT];
    /* NULL if nothing is saved. Returns 0, or -1 with `err` filled. */
    int (*save)(void *self, const char *file_name, const void *bytes, size_t size,
                struct tq_error *err);
};

struct tq_page;

/* Borrows `out` and `gallery`, which may be NULL. Returns NULL without memory, which the functions
 * below accept. */
struct tq_page *tq_page_create(FILE *out, const char *title, const struct tq_gallery *gallery);

/* Ends the page and frees it. Sets `lacks_gnuplot` if charts were left out for want of it. Returns
 * 0, or -1 with `err` filled. A failed write is left in the stream's error flag. */
int tq_page_finish(struct tq_page *page, bool *lacks_gnuplot, struct tq_error *err);

/* Each adds a block. An answer is a paragraph that stands out; items in a row form a list. */
void tq_page_heading(struct tq_page *page, const char *format, ...) TQ_PRINTF(2, 3);
void tq_page_answer(struct tq_page *page, const char *format, ...) TQ_PRINTF(2, 3);
void tq_page_paragraph(struct tq_page *page, const char *format, ...) TQ_PRINTF(2, 3);
void tq_page_warning(struct tq_page *page, const char *format, ...) TQ_PRINTF(2, 3);
void tq_page_item(struct tq_page *page, const char *format, ...) TQ_PRINTF(2, 3);
void tq_page_table(struct tq_page *page, const struct tq_sheet *sheet);
void tq_page_chart(struct tq_page *page, const struct tq_chart *chart);

/* A command line, quoted so that it can be pasted into a shell. */
void tq_page_command(struct tq_page *page, char *const *words, size_t word_count);

/* Preformatted text, folded away under `title`. */
void tq_page_listing(struct tq_page *page, const char *title, const char *text);

#endif
