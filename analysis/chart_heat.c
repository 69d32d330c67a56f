/* Heat maps. A small one is drawn cell by cell with its values; a large one is an image. */
#include <stdlib.h>

#include "analysis/chart_kinds.h"

#define MOST_DRAWN_CELLS 1000
#define CELL_HEIGHT_PX 30
#define LEAST_PLOT_HEIGHT_PX 120
#define MOST_PLOT_HEIGHT_PX 520
#define LEGEND_PX 104

static const char viridis[] =
    "set palette maxcolors 64 defined (0 '#440154', 1 '#472d7b', 2 '#3b528b', 3 '#2c728e', "
    "4 '#21918c', 5 '#28ae80', 6 '#5ec962', 7 '#addc30', 8 '#fde725')\nset cbrange [0:1]\n";

struct heat_map {
    struct tq_canvas *canvas;
    struct tq_names columns, rows;
    size_t width, height;
    const struct tq_cell **cells; /* row by row from the top; NULL where it is blank */
    struct tq_scale across, colour;
};

/* Steps of a continuous axis go by their numbers, since rounding may give two the same text. */
static size_t add_column(struct heat_map *map, size_t row)
{
    const struct tq_chart *chart = map->canvas->chart;
    const struct tq_cell *cell = tq_sheet_cell(chart->data, row, 0);
    if (!chart->x.is_continuous)
        return tq_names_add(&map->columns, cell->text);
    char number[32];
    snprintf(number, sizeof number, "%.12g", cell->number);
    return tq_names_add(&map->columns, number);
}

static bool read_cells(struct heat_map *map)
{
    const struct tq_chart *chart = map->canvas->chart;
    const struct tq_sheet *data = chart->data;
    for (size_t i = 0; i < tq_sheet_rows(data); i++)
        if (add_column(map, i) == TQ_NO_NAME ||
            tq_names_add(&map->rows, tq_sheet_cell(data, i, 1)->text) == TQ_NO_NAME)
            return false;
    map->width = map->columns.texts.count;
    map->height = map->rows.texts.count;
    map->cells = calloc(map->width * map->height + 1, sizeof(const struct tq_cell *));
    for (size_t i = 0; map->cells && i < tq_sheet_rows(data); i++) {
        size_t column = add_column(map, i);
        size_t row = tq_names_find(&map->rows, tq_sheet_cell(data, i, 1)->text);
        const struct tq_cell *cell = tq_sheet_cell(data, i, 2);
        map->cells[row * map->width + column] = isnan(cell->number) ? NULL : cell;
        tq_scale_include(&map->across, tq_chart_number(chart, i, 0));
        tq_scale_include(&map->colour, cell->number);
    }
    return map->cells != NULL;
}

static void write_frame(struct heat_map *map)
{
    struct tq_frame frame = {
        .x.categories = &map->columns,
        .y.categories = &map->rows,
        .plot_height_px = fmin(fmax(CELL_HEIGHT_PX * (double)map->height, LEAST_PLOT_HEIGHT_PX),
                               MOST_PLOT_HEIGHT_PX),
        .right_margin_px = LEGEND_PX,
    };
    if (map->canvas->chart->x.is_continuous && map->width > 1) {
        double half_step = (map->across.most - map->across.least) / (double)(map->width - 1) / 2;
        tq_scale_include(&map->across, map->across.least - half_step);
        tq_scale_include(&map->across, map->across.most + half_step);
        tq_settle_across(&map->across, TQ_ENDS_TIGHT);
        frame.x.scale = &map->across;
    }
    tq_canvas_frame(map->canvas, &frame);
}

static void write_legend(struct heat_map *map)
{
    const struct tq_canvas *canvas = map->canvas;
    const char *label = canvas->chart->colour.label;
    double height_px = fmin(canvas->bottom - canvas->top, 260);
    double bottom_px = (canvas->top + canvas->bottom + height_px) / 2;
    tq_settle_upwards(&map->colour, TQ_ENDS_TIGHT, height_px);
    fputs(viridis, canvas->script);
    fprintf(canvas->script,
            "set colorbox user noborder origin screen %.5f,%.5f size screen %.5f,%.5f\n",
            (canvas->right + 10) / TQ_CANVAS_WIDTH_PX, 1 - bottom_px / canvas->height,
            14.0 / TQ_CANVAS_WIDTH_PX, height_px / canvas->height);
    for (size_t i = 0; i < map->colour.tick_count; i++) {
        const struct tq_tick *tick = &map->colour.ticks[i];
        tq_canvas_text(canvas, canvas->right + 28,
                       bottom_px - height_px * tq_scale_place(&map->colour, tick->value),
                       tick->label.text, LEGEND_PX - 46, "left");
    }
    /* It is centred on the legend, as far as the canvas allows. */
    double half_px = fmin(label ? tq_text_width_px(label) : 0, canvas->height) / 2;
    tq_canvas_text(canvas, TQ_CANVAS_WIDTH_PX - 10,
                   fmin(fmax(bottom_px - height_px / 2, half_px), canvas->height - half_px), label,
                   canvas->height, "center rotate by 90");
}

static void write_values(const struct heat_map *map)
{
    const struct tq_canvas *canvas = map->canvas;
    double width_px = (canvas->right - canvas->left) / (double)map->width;
    double height_px = (canvas->bottom - canvas->top) / (double)map->height;
    size_t count = map->width * map->height;
    for (size_t i = 0; i < count; i++)
        if (height_px < TQ_LINE_PX - 2 ||
            (map->cells[i] && tq_text_width_px(map->cells[i]->text) > width_px))
            return;
    for (size_t row = 0; row < map->height; row++)
        for (size_t column = 0; column < map->width; column++) {
            const struct tq_cell *cell = map->cells[row * map->width + column];
            if (!cell)
                continue;
            bool is_dark = tq_scale_place(&map->colour, cell->number) < 0.5;
            tq_canvas_text(canvas, canvas->left + ((double)column + 0.5) * width_px,
                           canvas->top + ((double)row + 0.5) * height_px, cell->text, INFINITY,
                           is_dark ? "center tc rgb '#ffffff'" : "center");
        }
}

static void plot_boxes(const struct heat_map *map)
{
    FILE *script = map->canvas->script;
    fputs("$cells << END\n", script);
    for (size_t i = 0; i < map->width * map->height; i++)
        if (map->cells[i])
            fprintf(script, "%.6f %.6f %.4f\n", tq_category_place(i % map->width, map->width),
                    1 - tq_category_place(i / map->width, map->height),
                    tq_scale_place(&map->colour, map->cells[i]->number));
    /* Cells overlap by a hair, lest the background show between them. */
    fprintf(script,
            "END\nplot $cells using 1:2:(%.6f):(%.6f):3 with boxxyerror lc palette "
            "fs solid 1 noborder\n",
            0.5 / (double)map->width + 0.0005, 0.5 / (double)map->height + 0.001);
}

/* An image needs two pixels each way, so a single row or column is written twice. */
static void plot_image(const struct heat_map *map)
{
    FILE *script = map->canvas->script;
    size_t width = map->width > 1 ? map->width : 2, height = map->height > 1 ? map->height : 2;
    fputs("$cells << END\n", script);
    for (size_t row = 0; row < height; row++) {
        for (size_t column = 0; column < width; column++) {
            const struct tq_cell *cell = map->cells[(map->height > 1 ? row : 0) * map->width +
                                                    (map->width > 1 ? column : 0)];
            if (cell)
                fprintf(script, "%.3f ", tq_scale_place(&map->colour, cell->number));
            else
                fputs("NaN ", script);
        }
        fputc('\n', script);
    }
    fprintf(script, "END\nplot $cells matrix using (($1+0.5)/%zu):(1-($2+0.5)/%zu):3 with image\n",
            width, height);
}

bool tq_script_heat(struct tq_canvas *canvas)
{
    struct heat_map map = { .canvas = canvas,
                            .across = tq_scale_start(&canvas->chart->x),
                            .colour = tq_scale_start(&canvas->chart->colour) };
    bool has_memory = read_cells(&map), has_values = false;
    if (has_memory)
        write_frame(&map);
    for (size_t i = 0; has_memory && i < map.width * map.height; i++)
        has_values = has_values || map.cells[i];
    if (has_values) {
        write_legend(&map);
        write_values(&map);
        if (map.width * map.height > MOST_DRAWN_CELLS || canvas->chart->x.is_continuous)
            plot_image(&map);
        else
            plot_boxes(&map);
    } else {
        fputs("plot -9\n", canvas->script);
    }
    tq_names_free(&map.columns);
    tq_names_free(&map.rows);
    free(map.cells);
    return has_memory;
}
