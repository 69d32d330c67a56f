#include "live/use_series.h"

#include <math.h>

#include "core/base/units.h"
#include "live/wire.h"

/* A sample that adds no time is merged into the next. */
static json_t *points_of(const json_t *samples)
{
    json_t *points = json_array();
    int64_t last_ran_ms = 0, last_cpu_ms = 0, most_mib = 0;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        json_int_t ran_ms, cpu_ms, memory_mib;
        if (json_unpack(json_array_get(samples, i), "[III]", &ran_ms, &cpu_ms, &memory_mib) != 0)
            continue;
        most_mib = tq_max(most_mib, memory_mib);
        if (ran_ms <= last_ran_ms)
            continue;
        double cores = (double)tq_max(cpu_ms - last_cpu_ms, 0) / (double)(ran_ms - last_ran_ms);
        json_array_append_new(
            points, json_pack("[III]", ran_ms, llround(cores * TQ_MILLI), (json_int_t)most_mib));
        last_ran_ms = ran_ms;
        last_cpu_ms = tq_max(cpu_ms, last_cpu_ms);
        most_mib = 0;
    }
    return points;
}

static void add_held(json_t *series, const json_t *held)
{
    static const char *const keys[] = { "millicores", "memory_mib" };
    for (size_t i = 0; i < 2; i++)
        tq_json_put_number(series, keys[i],
                           tq_json_get_number(series, keys[i], 0) +
                               tq_json_get_number(held, keys[i], 0));
}

/* A map by name, in the order of the runs. They have no points yet. */
static json_t *series_by_node(const json_t *runs)
{
    json_t *by_node = json_object();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        const char *node = tq_json_get_text(run, "node", "");
        if (!json_object_get(by_node, node))
            json_object_set_new(by_node, node, json_pack("{s:s}", "node", node));
        add_held(json_object_get(by_node, node), run);
    }
    return by_node;
}

static json_t *total_of(const json_t *attempt, size_t node_count)
{
    json_t *total = json_pack("{s:o, s:b}", "node", json_sprintf("all %zu nodes", node_count),
                              "is_total", true);
    add_held(total, json_object_get(attempt, "held"));
    json_object_set_new(total, "points", points_of(json_object_get(attempt, "samples")));
    return total;
}

void tq_put_use_series(json_t *usage, const json_t *attempt)
{
    json_t *by_node = series_by_node(json_object_get(attempt, "runs")), *list = json_array();
    const json_t *node_samples = json_object_get(attempt, "node_samples");
    size_t count = json_object_size(by_node);
    size_t left = count == 1 ? 1 : json_array_size(node_samples);
    if (left < count) {
        json_array_append_new(list, total_of(attempt, count));
        tq_json_put_number(usage, "nodes_left_out", (int64_t)(count - left));
    }
    void *at = json_object_iter(by_node);
    for (size_t i = 0; at && i < left; i++, at = json_object_iter_next(by_node, at)) {
        json_t *series = json_object_iter_value(at);
        json_object_set_new(series, "points",
                            points_of(count == 1 ? json_object_get(attempt, "samples")
                                                 : json_array_get(node_samples, i)));
        json_array_append(list, series);
    }
    json_object_set(usage, "attempt", json_object_get(attempt, "id"));
    json_object_set_new(usage, "nodes", list);
    json_decref(by_node);
}
