#include "analysis/chart_canvas.h"

#include <string.h>

#define EDGE_PX 8
#define CATEGORY_ROOM_PX 250
#define KEY_SYMBOL_PX 30
#define KEY_TEXT_ROOM_PX 340
#define MOST_KEY_ENTRIES 32
#define TITLE_PX 28
#define INK "#222222"

/* Okabe and Ito's, then paler ones of the same hues. Yellow, which makes a faint line, is last. */
static const char *const colours[] = {
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#444444", "#f0e442",
    "#80b8d8", "#f2cf80", "#80ceb9", "#e6bcd3", "#c4e5f7", "#eaae80", "#aaaaaa", "#8a8326",
};
static const char *const dashes[] = { "solid",  "(8,4)", "(2,4)",         "(10,4,2,4)",
                                      "(16,5)", "(4,3)", "(10,3,2,3,2,3)" };
static const int markers[] = { 7, 5, 9, 13, 11, 6, 4, 8, 12 };

static double widest_tick_px(const struct tq_scale *scale)
{
    double widest_px = 0;
    for (size_t i = 0; i < scale->tick_count; i++)
        widest_px = fmax(widest_px, tq_text_width_px(scale->ticks[i].label.text));
    return widest_px;
}

static double widest_label_px(struct tq_side side)
{
    if (side.scale)
        return widest_tick_px(side.scale);
    double widest_px = 0;
    for (size_t i = 0; i < side.categories->texts.count; i++)
        widest_px = fmax(widest_px, tq_text_width_px(side.categories->texts.items[i]));
    return fmin(widest_px, CATEGORY_ROOM_PX);
}

void tq_settle_across(struct tq_scale *scale, enum tq_scale_ends ends)
{
    double least_width_px = TQ_CANVAS_WIDTH_PX - CATEGORY_ROOM_PX - 70;
    tq_scale_settle(scale, ends, 0.09);
    tq_scale_settle(scale, ends, fmax(0.09, (widest_tick_px(scale) + 8) / least_width_px));
}

void tq_settle_upwards(struct tq_scale *scale, enum tq_scale_ends ends, double height_px)
{
    tq_scale_settle(scale, ends, 1.5 * TQ_LINE_PX / height_px);
}

static void write_terminal(const struct tq_canvas *canvas)
{
    FILE *script = canvas->script;
    double height_px = tq_picture_height_px(canvas);
    fputs("set encoding utf8\nset terminal ", script);
    if (canvas->format == TQ_PICTURE_SVG)
        fprintf(script, "svg size %d,%.0f", TQ_CANVAS_WIDTH_PX, height_px);
    else if (canvas->format == TQ_PICTURE_PNG)
        fprintf(script, "pngcairo size %d,%.0f fontscale 1.5 linewidth 2 dashlength 2 pointscale 2",
                2 * TQ_CANVAS_WIDTH_PX, 2 * height_px);
    else
        fprintf(script,
                "pdfcairo size %.4fin,%.4fin fontscale 0.5625 linewidth 1.5 dashlength 2 "
                "pointscale 0.8",
                TQ_CANVAS_WIDTH_PX / 96.0, height_px / 96);
    fprintf(script, " noenhanced background '#ffffff' font '%s,%d'\n",
            canvas->format == TQ_PICTURE_SVG ? "Arial" : "Helvetica", TQ_FONT_PX);
    if (canvas->stack_px > 0)
        fputs("set multiplot\n", script);
}

static void write_plot_area(const struct tq_canvas *canvas)
{
    FILE *script = canvas->script;
    fprintf(script,
            "set lmargin at screen %.5f\nset rmargin at screen %.5f\n"
            "set tmargin at screen %.5f\nset bmargin at screen %.5f\n",
            canvas->left / TQ_CANVAS_WIDTH_PX, canvas->right / TQ_CANVAS_WIDTH_PX,
            tq_screen_y(canvas, canvas->top), tq_screen_y(canvas, canvas->bottom));
    fputs("set xrange [0:1]\nset yrange [0:1]\nunset key\nunset tics\n"
          "set border 3 front lc rgb '#777777'\n",
          script);
}

static void write_styles(const struct tq_canvas *canvas, size_t series_count)
{
    for (size_t i = 0; i < series_count; i++)
        fprintf(canvas->script, "set style line %zu lc rgb '%s' lw 2 dt %s pt %d ps 0.9\n", i + 1,
                colours[i % TQ_COUNT_OF(colours)], dashes[i % TQ_COUNT_OF(dashes)],
                markers[i % TQ_COUNT_OF(markers)]);
}

static void write_rule(const struct tq_canvas *canvas, double from_x, double from_y, double to_x,
                       double to_y, const char *style)
{
    tq_canvas_position(canvas, "set arrow from", from_x, from_y);
    tq_canvas_position(canvas, "to", to_x, to_y);
    fprintf(canvas->script, "nohead %s\n", style);
}

static void write_symbol(const struct tq_canvas *canvas, enum tq_key_symbol symbol, size_t series,
                         double x_px, double y_px)
{
    char style[64];
    snprintf(style, sizeof style, "ls %zu", series + 1);
    if (symbol == TQ_KEY_LINE || symbol == TQ_KEY_LINE_AND_POINT)
        write_rule(canvas, x_px, y_px, x_px + KEY_SYMBOL_PX - 4, y_px, style);
    if (symbol == TQ_KEY_POINT || symbol == TQ_KEY_LINE_AND_POINT) {
        tq_canvas_position(canvas, "set label '' at", x_px + (KEY_SYMBOL_PX - 4) / 2.0, y_px);
        fprintf(canvas->script, "point %s\n", style);
    }
    if (symbol == TQ_KEY_FILL) {
        tq_canvas_position(canvas, "set object rect from", x_px + 12, y_px + 6);
        tq_canvas_position(canvas, "to", x_px + KEY_SYMBOL_PX - 5, y_px - 6);
        fprintf(canvas->script, "noclip fc rgb '%s' fs solid 1 noborder\n",
                colours[series % TQ_COUNT_OF(colours)]);
    }
}

/* Entries flow like words, in lines above the plot. Returns the height that they take. */
static double lay_key(const struct tq_canvas *canvas, const struct tq_frame *frame, double top_px,
                      bool writes)
{
    size_t count = frame->symbol == TQ_KEY_NONE ? 0 : frame->series->texts.count;
    if (count == 0 || (count == 1 && !*frame->series->texts.items[0]))
        return 0;
    double x_px = EDGE_PX, y_px = top_px + TQ_LINE_PX / 2.0;
    for (size_t i = 0; i < count && i <= MOST_KEY_ENTRIES; i++) {
        if (!frame->is_in_key[i])
            continue;
        const char *name = i < MOST_KEY_ENTRIES ? frame->series->texts.items[i] : "and more";
        double width_px = KEY_SYMBOL_PX + fmin(tq_text_width_px(name), KEY_TEXT_ROOM_PX);
        if (x_px + width_px > TQ_CANVAS_WIDTH_PX - EDGE_PX) {
            x_px = EDGE_PX;
            y_px += TQ_LINE_PX;
        }
        if (writes) {
            write_symbol(canvas, i < MOST_KEY_ENTRIES ? frame->symbol : TQ_KEY_NONE, i, x_px, y_px);
            tq_canvas_text(canvas, x_px + KEY_SYMBOL_PX, y_px, name, KEY_TEXT_ROOM_PX, "left");
        }
        x_px += width_px + 12;
    }
    return y_px + TQ_LINE_PX / 2.0 - top_px + 4;
}

static double x_px_at(const struct tq_canvas *canvas, double place)
{
    return canvas->left + place * (canvas->right - canvas->left);
}

static double y_px_at(const struct tq_canvas *canvas, double place)
{
    return canvas->bottom - place * (canvas->bottom - canvas->top);
}

static void label_x(const struct tq_canvas *canvas, const struct tq_frame *frame)
{
    const struct tq_scale *scale = frame->x.scale;
    double y_px = canvas->bottom + 14;
    for (size_t i = 0; scale && i < scale->tick_count; i++) {
        double x_px = x_px_at(canvas, tq_scale_place(scale, scale->ticks[i].value));
        write_rule(canvas, x_px, canvas->bottom + 4, x_px,
                   frame->has_grid ? canvas->top : canvas->bottom, "back lc rgb '#d8d8d8'");
        tq_canvas_text(canvas, x_px, y_px, scale->ticks[i].label.text, INFINITY, "center");
    }
    size_t count = scale ? 0 : frame->x.categories->texts.count;
    if (count == 0)
        return;
    /* A few are cut to fit; of many, some are left out. */
    double step_px = (canvas->right - canvas->left) / (double)count;
    size_t stride = (size_t)ceil((fmin(widest_label_px(frame->x), 44) + 4) / step_px);
    for (size_t i = 0; i < count; i += stride)
        tq_canvas_text(canvas, x_px_at(canvas, tq_category_place(i, count)), y_px,
                       frame->x.categories->texts.items[i], (double)stride * step_px - 4, "center");
}

/* Whether its name differs from the one before in more than a number, as gpu1 does after std64. */
static bool starts_family(const struct tq_names *categories, size_t index)
{
    char *const *names = categories->texts.items;
    size_t length = strcspn(names[index], "0123456789");
    return index == 0 || length != strcspn(names[index - 1], "0123456789") ||
           strncmp(names[index], names[index - 1], length) != 0;
}

/* `stride` on from `index`, or a little more if a family starts there. */
static size_t next_labelled(const struct tq_names *categories, size_t index, size_t stride)
{
    for (size_t i = index + stride; i < index + 2 * stride && i < categories->texts.count; i++)
        if (starts_family(categories, i))
            return i;
    return index + stride;
}

static void label_y(const struct tq_canvas *canvas, const struct tq_frame *frame)
{
    const struct tq_scale *scale = frame->y.scale;
    for (size_t i = 0; scale && i < scale->tick_count; i++) {
        double y_px = y_px_at(canvas, tq_scale_place(scale, scale->ticks[i].value));
        write_rule(canvas, canvas->left - 4, y_px, canvas->right, y_px, "back lc rgb '#d8d8d8'");
        tq_canvas_text(canvas, canvas->left - 7, y_px, scale->ticks[i].label.text, INFINITY,
                       "right");
    }
    size_t count = scale ? 0 : frame->y.categories->texts.count;
    size_t stride = (size_t)ceil((TQ_LINE_PX - 2) * (double)count / frame->plot_height_px);
    for (size_t i = 0; i < count; i = next_labelled(frame->y.categories, i, stride)) {
        double y_px = y_px_at(canvas, 1 - tq_category_place(i, count));
        if (stride > 1)
            write_rule(canvas, canvas->left - 4, y_px, canvas->left, y_px, "lc rgb '#777777'");
        tq_canvas_text(canvas, canvas->left - 7, y_px, frame->y.categories->texts.items[i],
                       CATEGORY_ROOM_PX, "right");
    }
}

static bool has_mark(struct tq_side side)
{
    return side.scale && side.scale->axis->has_mark && isfinite(side.scale->axis->mark);
}

/* Their labels stand outside the plot, where no data can cross them. */
static void write_marks(const struct tq_canvas *canvas, const struct tq_frame *frame)
{
    static const char style[] = "front lw 1.2 dt (6,4) lc rgb '" INK "'";
    const struct tq_chart *chart = canvas->chart;
    if (has_mark(frame->x)) {
        double x_px = x_px_at(canvas, tq_scale_place(frame->x.scale, chart->x.mark));
        const char *label = chart->x.mark_label ? chart->x.mark_label : "";
        double half_px = fmin(tq_text_width_px(label), CATEGORY_ROOM_PX) / 2;
        write_rule(canvas, x_px, canvas->bottom, x_px, canvas->top, style);
        tq_canvas_text(canvas, fmin(fmax(x_px, half_px), TQ_CANVAS_WIDTH_PX - half_px),
                       canvas->top - 10, label, CATEGORY_ROOM_PX, "center");
    }
    if (has_mark(frame->y)) {
        double y_px = y_px_at(canvas, tq_scale_place(frame->y.scale, chart->y.mark));
        write_rule(canvas, canvas->left, y_px, canvas->right, y_px, style);
        tq_canvas_text(canvas, canvas->right + 5, y_px, chart->y.mark_label,
                       TQ_CANVAS_WIDTH_PX - canvas->right - 5, "left");
    }
}

/* A label that is too long to stand beside a low plot lies above it. */
static bool has_label_above(const struct tq_chart *chart, const struct tq_frame *frame)
{
    return chart->y.label && tq_text_width_px(chart->y.label) > frame->plot_height_px + 20;
}

static void lay_out(struct tq_canvas *canvas, const struct tq_frame *frame, double key_top_px)
{
    const struct tq_chart *chart = canvas->chart;
    bool has_label_beside = chart->y.label && !has_label_above(chart, frame);
    double margin_px = fmax(frame->right_margin_px, 28);
    if (has_mark(frame->y) && chart->y.mark_label)
        margin_px = fmax(margin_px, fmin(tq_text_width_px(chart->y.mark_label), 150) + 10);
    canvas->left = fmax(widest_label_px(frame->y), 28) + 12 + (has_label_beside ? 22 : 0);
    canvas->right = TQ_CANVAS_WIDTH_PX - margin_px;
    canvas->top = key_top_px + lay_key(canvas, frame, key_top_px, false) + EDGE_PX;
    if (has_label_above(chart, frame))
        canvas->top += TQ_LINE_PX;
    if (has_mark(frame->x) && chart->x.mark_label)
        canvas->top += TQ_LINE_PX - 4;
    canvas->bottom = canvas->top + frame->plot_height_px;
    canvas->height = ceil(canvas->bottom + 28 + (chart->x.label ? TQ_LINE_PX + 2 : 0));
}

void tq_canvas_frame(struct tq_canvas *canvas, const struct tq_frame *frame)
{
    const struct tq_chart *chart = canvas->chart;
    double key_top_px = chart->title ? TITLE_PX : 2, room_px = TQ_CANVAS_WIDTH_PX - 2 * EDGE_PX;
    lay_out(canvas, frame, key_top_px);
    if (canvas->above_px > 0)
        fputs("unset label\nunset arrow\nunset object\n", canvas->script);
    else
        write_terminal(canvas);
    write_plot_area(canvas);
    write_styles(canvas, frame->series ? frame->series->texts.count : 0);
    tq_canvas_text(canvas, EDGE_PX, TITLE_PX / 2.0, chart->title, room_px, "left");
    double key_bottom_px = key_top_px + lay_key(canvas, frame, key_top_px, true);
    label_x(canvas, frame);
    label_y(canvas, frame);
    double middle_px = x_px_at(canvas, 0.5);
    tq_canvas_text(canvas, middle_px, canvas->bottom + 35, chart->x.label,
                   2 * fmin(middle_px, TQ_CANVAS_WIDTH_PX - middle_px), "center");
    if (has_label_above(chart, frame))
        tq_canvas_text(canvas, EDGE_PX, key_bottom_px + 10, chart->y.label, room_px, "left");
    else
        tq_canvas_text(canvas, 11, y_px_at(canvas, 0.5), chart->y.label, INFINITY,
                       "center rotate by 90");
    write_marks(canvas, frame);
}
