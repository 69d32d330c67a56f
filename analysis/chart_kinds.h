/* Each writes the whole script for some kinds of chart, and returns false without memory. */
#ifndef TQ_ANALYSIS_CHART_KINDS_H
#define TQ_ANALYSIS_CHART_KINDS_H

#include "analysis/chart_canvas.h"

bool tq_script_series(struct tq_canvas *canvas); /* every kind but the next */
bool tq_script_heat(struct tq_canvas *canvas);

/* NAN for a text, or for a column that the chart's data lack. */
static inline double tq_chart_number(const struct tq_chart *chart, size_t row, size_t column)
{
    return column < chart->data->columns.count ? tq_sheet_cell(chart->data, row, column)->number
                                               : NAN;
}

#endif
