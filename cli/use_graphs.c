#include "cli/use_graphs.h"

#include <math.h>

#include "core/base/units.h"

double tq_use_at(const json_t *node, size_t point, enum tq_use_part part)
{
    return json_number_value(
        json_array_get(json_array_get(json_object_get(node, "points"), point), part));
}

double tq_use_asked(const json_t *node, enum tq_use_part part)
{
    return (double)tq_json_get_number(node, part == TQ_USE_CORES ? "millicores" : "memory_mib", 0);
}

static double greatest_use(const json_t *node, enum tq_use_part part)
{
    double greatest = 0;
    for (size_t i = 0; i < json_array_size(json_object_get(node, "points")); i++)
        greatest = fmax(greatest, tq_use_at(node, i, part));
    return greatest;
}

double tq_use_extent(const json_t *nodes, enum tq_use_part part)
{
    double extent = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        extent = fmax(extent, greatest_use(node, part));
        extent = fmax(extent, part == TQ_USE_TIME ? 0 : tq_use_asked(node, part));
    }
    return extent;
}

struct tq_use_unit tq_use_unit_for(enum tq_use_part part, double extent)
{
    static const struct tq_use_unit times[] = {
        { "s", TQ_SECOND_MS }, { "min", TQ_MINUTE_MS }, { "h", TQ_HOUR_MS }, { "days", TQ_DAY_MS }
    };
    static const struct tq_use_unit sizes[] = { { "MiB", 1 },
                                                { "GiB", 1 << 10 },
                                                { "TiB", 1 << 20 } };
    if (part == TQ_USE_CORES)
        return (struct tq_use_unit){ "cores", TQ_MILLI };
    if (part == TQ_USE_MEMORY)
        return sizes[(extent >= sizes[1].size) + (extent >= sizes[2].size)];
    size_t unit = 0;
    while (unit + 1 < TQ_COUNT_OF(times) && extent >= 3 * times[unit + 1].size)
        unit++;
    return times[unit];
}
