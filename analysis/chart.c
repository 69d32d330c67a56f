#include "analysis/chart.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/chart_kinds.h"
#include "analysis/gnuplot.h"
#include "config/text_stream.h"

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

static bool script_chart(struct tq_canvas *canvas)
{
    const struct tq_chart *chart = canvas->chart;
    if (chart->data->lacks_memory)
        return false;
    assert(chart->data->columns.count >= 3 || tq_sheet_rows(chart->data) == 0);
    return chart->kind == TQ_CHART_HEAT ? tq_script_heat(canvas) : tq_script_series(canvas);
}

/* Returns their height in all, or -1 without memory. */
static double script_stack(struct tq_canvas blank, const struct tq_chart *charts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct tq_canvas canvas = blank;
        canvas.chart = &charts[i];
        if (!script_chart(&canvas))
            return -1;
        blank.above_px += canvas.height;
    }
    return blank.above_px;
}

/* A script starts with the picture's size, so several charts are first laid out to find it. */
static bool script_charts(struct tq_canvas blank, const struct tq_chart *charts, size_t count)
{
    if (count == 1)
        return script_stack(blank, charts, count) >= 0;
    blank.stack_px = script_stack(blank, charts, count);
    return blank.stack_px >= 0 && fseek(blank.script, 0, SEEK_SET) == 0 &&
           script_stack(blank, charts, count) >= 0 && fputs("unset multiplot\n", blank.script) >= 0;
}

int tq_chart_draw(const struct tq_chart *chart, enum tq_picture_format format,
                  struct tq_picture *picture, struct tq_error *err)
{
    return tq_charts_draw(chart, 1, format, picture, err);
}

int tq_charts_draw(const struct tq_chart *charts, size_t count, enum tq_picture_format format,
                   struct tq_picture *picture, struct tq_error *err)
{
    *picture = (struct tq_picture){ 0 };
    char *script = NULL;
    size_t size = 0;
    FILE *stream = tq_text_stream_open(&script, &size);
    if (!stream)
        return tq_out_of_memory(err);
    bool is_whole =
        script_charts((struct tq_canvas){ .script = stream, .format = format }, charts, count);
    is_whole = fclose(stream) == 0 && is_whole;
    int result = is_whole ? tq_gnuplot_run(script, size, picture, err) : tq_out_of_memory(err);
    free(script);
    if (picture->bytes && format == TQ_PICTURE_PDF)
        erase_pdf_date(picture);
    return result;
}
