/* The graphs of an attempt's use, for a terminal. */
#include <math.h>
#include <string.h>

#include "analysis/chart_scale.h"
#include "cli/use_graphs.h"

#define PANEL_COLUMNS 40
#define LABEL_COLUMNS 6
#define PLOT_COLUMNS 30
/* Rows up to what was asked for; use beyond that adds at most as many again. */
#define ASKED_ROWS 8
#define MOST_ROWS (2 * ASKED_ROWS)

struct panel {
    enum tq_use_part part;
    struct tq_use_unit unit;
    double asked, row_size;
    double columns[PLOT_COLUMNS];
};

/* The mean cores, or the most memory, between two times. */
static double use_within(const json_t *node, enum tq_use_part part, double from_ms, double to_ms)
{
    double sum = 0, covered_ms = 0, most = 0;
    for (size_t i = 0; i < json_array_size(json_object_get(node, "points")); i++) {
        double start_ms = i ? tq_use_at(node, i - 1, TQ_USE_TIME) : 0;
        double span_ms = fmin(tq_use_at(node, i, TQ_USE_TIME), to_ms) - fmax(start_ms, from_ms);
        if (span_ms <= 0)
            continue;
        sum += tq_use_at(node, i, part) * span_ms;
        covered_ms += span_ms;
        most = fmax(most, tq_use_at(node, i, part));
    }
    return part == TQ_USE_MEMORY || covered_ms == 0 ? most : sum / covered_ms;
}

static double highest_column(const struct panel *panel)
{
    double highest = 0;
    for (int i = 0; i < PLOT_COLUMNS; i++)
        highest = fmax(highest, panel->columns[i]);
    return highest;
}

/* Rows double in size until all fits, so that what was asked for stays at the top of one. */
static struct panel panel_of(const json_t *node, enum tq_use_part part, double whole_ms)
{
    struct panel panel = { .part = part, .asked = tq_use_asked(node, part) };
    for (int i = 0; i < PLOT_COLUMNS; i++)
        panel.columns[i] =
            use_within(node, part, whole_ms * i / PLOT_COLUMNS, whole_ms * (i + 1) / PLOT_COLUMNS);
    double highest = highest_column(&panel);
    panel.row_size = (panel.asked > 0 ? panel.asked : fmax(highest, 1)) / ASKED_ROWS;
    while (highest > MOST_ROWS * panel.row_size)
        panel.row_size *= 2;
    panel.unit = tq_use_unit_for(part, fmax(highest, panel.asked));
    return panel;
}

static int row_count(const struct panel *panel)
{
    return (int)fmax(round(highest_column(panel) / panel->row_size), ASKED_ROWS);
}

/* Rows count from 1, upwards. */
static void write_row(char *line, const struct panel *panel, int row)
{
    double top = row * panel->row_size;
    bool is_asked = panel->asked > 0 && row == (int)ceil(panel->asked / panel->row_size);
    bool has_label = row % (ASKED_ROWS / 2) == 0 || (is_asked && top == panel->asked);
    if (row > row_count(panel))
        return;
    line += sprintf(line, "%*.*s %c", LABEL_COLUMNS, LABEL_COLUMNS,
                    has_label ? tq_show_number(top / panel->unit.size).text : "",
                    has_label ? '+' : '|');
    for (int i = 0; i < PLOT_COLUMNS; i++) {
        double filled = panel->columns[i] / panel->row_size - (row - 1);
        bool has_some = filled >= 0.25 || (row == 1 && filled >= 0.02);
        line[i] = (char)(is_asked ? (filled >= 0.75 ? '=' : '-')
                                  : (filled >= 0.75 ? '#'
                                     : has_some     ? '.'
                                                    : ' '));
    }
}

static void put_text(char *line, const char *text)
{
    memcpy(line, text, strnlen(text, PANEL_COLUMNS - 1));
}

static void write_heading(char *line, const json_t *node, const struct panel *panel)
{
    char text[256];
    bool is_cpu = panel->part == TQ_USE_CORES;
    double used = use_within(node, panel->part, 0, INFINITY);
    int length = sprintf(text, "%s, %s: %s %s", is_cpu ? "CPU" : "Memory", panel->unit.name,
                         is_cpu ? "mean" : "peak",
                         tq_show_number(round(100 * used / panel->unit.size) / 100).text);
    if (panel->asked > 0)
        sprintf(text + length, " of %s", tq_show_number(panel->asked / panel->unit.size).text);
    else
        sprintf(text + length, ", no limit");
    put_text(line + 2, text);
}

static void write_time_axis(char *rule, char *labels, double whole_ms)
{
    struct tq_use_unit unit = tq_use_unit_for(TQ_USE_TIME, whole_ms);
    struct tq_scale scale = tq_scale_start(&(struct tq_axis){ .starts_at_zero = true });
    tq_scale_include(&scale, whole_ms / unit.size);
    tq_scale_settle(&scale, TQ_ENDS_TIGHT, 6.0 / PLOT_COLUMNS);
    put_text(rule + LABEL_COLUMNS - 1, "0");
    memset(rule + LABEL_COLUMNS + 1, '_', PLOT_COLUMNS + 1);
    for (size_t i = 0; i < scale.tick_count; i++) {
        const struct tq_tick *tick = &scale.ticks[i];
        size_t at =
            LABEL_COLUMNS + 1 + (size_t)lround(tick->value * unit.size / whole_ms * PLOT_COLUMNS);
        rule[at] = '|';
        put_text(labels + at - strlen(tick->label.text) / 2, tick->label.text);
    }
    put_text(labels + LABEL_COLUMNS - strlen(unit.name), unit.name);
}

static void print_node(const json_t *node, double whole_ms, FILE *out)
{
    /* From the top: the heading, the rows, the axis and its labels. */
    char lines[MOST_ROWS + 3][2 * PANEL_COLUMNS + 1];
    const struct panel panels[] = { panel_of(node, TQ_USE_CORES, whole_ms),
                                    panel_of(node, TQ_USE_MEMORY, whole_ms) };
    int rows = (int)fmax(row_count(&panels[0]), row_count(&panels[1]));
    memset(lines, ' ', sizeof lines);
    for (size_t side = 0; side < TQ_COUNT_OF(panels); side++) {
        size_t left = side * PANEL_COLUMNS;
        write_heading(lines[0] + left, node, &panels[side]);
        for (int row = 1; row <= rows; row++)
            write_row(lines[rows + 1 - row] + left, &panels[side], row);
        write_time_axis(lines[rows + 1] + left, lines[rows + 2] + left, whole_ms);
    }
    fprintf(out, "\n%s\n", tq_show_name(tq_json_get_text(node, "node", "")).text);
    for (int i = 0; i < rows + 3; i++) {
        int length = 2 * PANEL_COLUMNS;
        while (length > 0 && lines[i][length - 1] == ' ')
            length--;
        fprintf(out, "%.*s\n", length, lines[i]);
    }
}

void tq_print_use_graphs(const json_t *nodes, FILE *out)
{
    double whole_ms = tq_use_extent(nodes, TQ_USE_TIME);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        print_node(json_array_get(nodes, i), whole_ms, out);
    fputs("\n### used   --- asked for   === asked for, and used\n", out);
}
