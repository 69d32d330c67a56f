/* The options that save a page's figures as files: --figures and --figure-format. */
#ifndef TQ_CLI_FIGURE_OPTIONS_H
#define TQ_CLI_FIGURE_OPTIONS_H

#include <argp.h>

#include "analysis/page.h"

/* Start from zero. Holds nothing to free. */
struct tq_figure_options {
    const char *folder; /* or NULL */
    bool wants[TQ_PICTURE_FORMAT_COUNT];
    const char *const *spared; /* borrowed paths of inputs, which no figure's file may replace */
    size_t spared_count;
};

/* A child parser, whose input is a struct tq_figure_options. */
extern const struct argp tq_figure_argp;

/* Writes a page to `path`, whole or not at all, and its figures as the options say. `fill` returns
 * 0, or -1 with `err` filled, as this does. Without gnuplot, says so on standard error. */
int tq_write_page(const char *path, const char *title, const struct tq_figure_options *figures,
                  int (*fill)(void *self, struct tq_page *page, struct tq_error *err), void *self,
                  struct tq_error *err);

#endif
