/* The gnuplot script of one chart: its frame, and all of its text.
 *
 * gnuplot only guesses at the size of text, and reads the labels of ticks as formats. So the
 * layout is worked out here, in pixels from the top left, and each text is a plain label. Both
 * axes run from 0 to 1. */
#ifndef TQ_ANALYSIS_CHART_CANVAS_H
#define TQ_ANALYSIS_CHART_CANVAS_H

#include "analysis/chart_scale.h"
#include "core/base/names.h"

#define TQ_CANVAS_WIDTH_PX 800
#define TQ_FONT_PX 13
#define TQ_LINE_PX 18

enum tq_key_symbol {
    TQ_KEY_NONE,
    TQ_KEY_FILL,
    TQ_KEY_LINE,
    TQ_KEY_POINT,
    TQ_KEY_LINE_AND_POINT
};

/* The caller sets the first three, and in a stack the last two. */
struct tq_canvas {
    FILE *script;
    enum tq_picture_format format;
    const struct tq_chart *chart;
    double left, right, top, bottom; /* of the plot */
    double height;
    /* In a stack of charts: the height of those above it, and of all. */
    double above_px, stack_px;
};

static inline double tq_picture_height_px(const struct tq_canvas *canvas)
{
    return canvas->stack_px > 0 ? canvas->stack_px : canvas->height;
}

/* From 0 at the foot of the picture to 1 at its top. */
static inline double tq_screen_y(const struct tq_canvas *canvas, double y_px)
{
    return 1 - (canvas->above_px + y_px) / tq_picture_height_px(canvas);
}

/* What lies along an axis: a settled scale, or else categories, from the left or the top. */
struct tq_side {
    const struct tq_scale *scale;
    const struct tq_names *categories;
};

struct tq_frame {
    struct tq_side x, y;
    double plot_height_px;
    double right_margin_px; /* more than is usual */
    const struct tq_names *series;
    const bool *is_in_key; /* for each of them */
    enum tq_key_symbol symbol;
    bool has_grid;
};

/* Writes all but the data and the plot command. Line style i + 1 is then that of series i. */
void tq_canvas_frame(struct tq_canvas *canvas, const struct tq_frame *frame);

/* Settles a scale so that the labels of its ticks have room. */
void tq_settle_across(struct tq_scale *scale, enum tq_scale_ends ends);
void tq_settle_upwards(struct tq_scale *scale, enum tq_scale_ends ends, double height_px);

/* Where category `index` of `count` has its middle, counted from the left or the top. */
static inline double tq_category_place(size_t index, size_t count)
{
    return ((double)index + 0.5) / (double)count;
}

double tq_text_width_px(const char *text);

/* Writes `before`, then that point in gnuplot's terms. */
void tq_canvas_position(const struct tq_canvas *canvas, const char *before, double x_px,
                        double y_px);

/* Cut to `room_px`. `style` is gnuplot's, such as "center". `y_px` is the middle of the line. */
void tq_canvas_text(const struct tq_canvas *canvas, double x_px, double y_px, const char *text,
                    double room_px, const char *style);

#endif
