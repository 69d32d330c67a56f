/* Runs gnuplot on a script, with no shell, start-up file or locale. */
#ifndef TQ_ANALYSIS_GNUPLOT_H
#define TQ_ANALYSIS_GNUPLOT_H

#include "analysis/chart.h"

/* `picture` gets its standard output. Returns as tq_chart_draw does. */
int tq_gnuplot_run(const char *script, size_t size, struct tq_picture *picture,
                   struct tq_error *err);

/* Writes gnuplot's SVG for use inside HTML: with no prolog or tooltips, and with "f`number`-"
 * before each id, so that the figures of a page share none. */
void tq_gnuplot_inline_svg(FILE *out, const char *svg, size_t number);

#endif
