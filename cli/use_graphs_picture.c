/* The graphs of an attempt's use, as one picture. */
#include <stdlib.h>

#include "cli/use_graphs.h"

struct drawn {
    struct tq_sheet data;
    char x_label[32], y_label[32];
};

static bool asks_the_same(const json_t *node, const json_t *other)
{
    return tq_use_asked(node, TQ_USE_CORES) == tq_use_asked(other, TQ_USE_CORES) &&
           tq_use_asked(node, TQ_USE_MEMORY) == tq_use_asked(other, TQ_USE_MEMORY) &&
           tq_json_get_flag(node, "is_total") == tq_json_get_flag(other, "is_total");
}

/* A list of lists of nodes, or NULL without memory. */
static json_t *groups_of(const json_t *nodes)
{
    json_t *groups = json_array();
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i), *group;
        size_t at = 0;
        while ((group = json_array_get(groups, at)) &&
               !asks_the_same(node, json_array_get(group, 0)))
            at++;
        if (group ? json_array_append(group, node)
                  : json_array_append_new(groups, json_pack("[O]", node))) {
            json_decref(groups);
            return NULL;
        }
    }
    return groups;
}

/* A point tells of all the time since the last, so it is a level step. */
static void add_steps(struct tq_sheet *data, const json_t *node, enum tq_use_part part,
                      struct tq_use_unit time, struct tq_use_unit unit)
{
    for (size_t i = 0; i < json_array_size(json_object_get(node, "points")); i++) {
        double ends_ms[] = { i ? tq_use_at(node, i - 1, TQ_USE_TIME) : 0,
                             tq_use_at(node, i, TQ_USE_TIME) };
        for (size_t end = 0; end < TQ_COUNT_OF(ends_ms); end++) {
            tq_sheet_text(data, "%s", tq_json_get_text(node, "node", ""));
            tq_sheet_number(data, ends_ms[end] / time.size, NULL);
            tq_sheet_number(data, tq_use_at(node, i, part) / unit.size, NULL);
        }
    }
}

static struct tq_chart chart_of(struct drawn *drawn, const json_t *group, enum tq_use_part part)
{
    struct tq_use_unit time = tq_use_unit_for(TQ_USE_TIME, tq_use_extent(group, TQ_USE_TIME));
    struct tq_use_unit unit = tq_use_unit_for(part, tq_use_extent(group, part));
    double asked = tq_use_asked(json_array_get(group, 0), part) / unit.size;
    snprintf(drawn->x_label, sizeof drawn->x_label, "Time run (%s)", time.name);
    snprintf(drawn->y_label, sizeof drawn->y_label, "%s (%s)",
             part == TQ_USE_CORES ? "CPU" : "Memory", unit.name);
    tq_sheet_column(&drawn->data, "node");
    tq_sheet_column(&drawn->data, "time");
    tq_sheet_column(&drawn->data, "use");
    for (size_t i = 0; i < json_array_size(group); i++)
        add_steps(&drawn->data, json_array_get(group, i), part, time, unit);
    return (struct tq_chart){ .name = "use",
                              .kind = TQ_CHART_LINES,
                              .x = { .label = drawn->x_label, .starts_at_zero = true },
                              .y = { .label = drawn->y_label,
                                     .starts_at_zero = true,
                                     .has_mark = asked > 0,
                                     .mark = asked,
                                     .mark_label = "asked for" },
                              .data = &drawn->data };
}

int tq_draw_use_graphs(const json_t *nodes, const char *title, enum tq_picture_format format,
                       struct tq_picture *picture, struct tq_error *err)
{
    json_t *groups = groups_of(nodes);
    size_t count = 2 * json_array_size(groups);
    struct drawn *drawn = calloc(count + 1, sizeof *drawn);
    struct tq_chart *charts = calloc(count + 1, sizeof *charts);
    int status = groups && drawn && charts ? 0 : tq_out_of_memory(err);
    if (status == 0) {
        for (size_t i = 0; i < count; i++)
            charts[i] = chart_of(&drawn[i], json_array_get(groups, i / 2),
                                 i % 2 ? TQ_USE_MEMORY : TQ_USE_CORES);
        charts->title = title;
        status = tq_charts_draw(charts, count, format, picture, err);
    }
    for (size_t i = 0; drawn && i < count; i++)
        tq_sheet_free(&drawn[i].data);
    free(drawn);
    free(charts);
    json_decref(groups);
    return status;
}
