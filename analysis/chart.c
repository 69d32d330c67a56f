#include "analysis/chart.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/chart_kinds.h"
#include "analysis/gnuplot.h"

const char *const tq_picture_format_names[TQ_PICTURE_FORMAT_COUNT] = { "svg", "png", "pdf" };

/* Spaces take its place, since the file lists its parts by their offsets. */
static void erase_pdf_date(struct tq_picture *pdf)
{
    static const char key[] = "/CreationDate (";
    char *date = memmem(pdf->bytes, pdf->size, key, sizeof key - 1);
    char *end = date ? strchr(date, ')') : NULL;
    if (end)
        memset(date, ' ', (size_t)(end + 1 - date));
}

int tq_chart_draw(const struct tq_chart *chart, enum tq_picture_format format,
                  struct tq_picture *picture, struct tq_error *err)
{
    *picture = (struct tq_picture){ 0 };
    char *script = NULL;
    size_t size = 0;
    FILE *stream = chart->data->lacks_memory ? NULL : open_memstream(&script, &size);
    if (!stream)
        return tq_out_of_memory(err);
    assert(chart->data->columns.count >= 3 || tq_sheet_rows(chart->data) == 0);
    struct tq_canvas canvas = { .script = stream, .format = format, .chart = chart };
    bool is_whole =
        chart->kind == TQ_CHART_HEAT ? tq_script_heat(&canvas) : tq_script_series(&canvas);
    is_whole = !ferror(stream) && is_whole;
    is_whole = fclose(stream) == 0 && is_whole;
    int result = is_whole ? tq_gnuplot_run(script, size, picture, err) : tq_out_of_memory(err);
    free(script);
    if (picture->bytes && format == TQ_PICTURE_PDF)
        erase_pdf_date(picture);
    return result;
}
