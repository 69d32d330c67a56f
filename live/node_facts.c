#include "live/node_facts.h"

#include <stdio.h>
#include <stdlib.h>

#include "config/text_stream.h"
#include "core/base/units.h"
#include "live/wire.h"

const char *tq_health_word(size_t health)
{
    static const char *const words[] = {
        [TQ_HEALTHY] = "up", [TQ_DRAINED] = "drained", [TQ_DOWN] = "down", NULL
    };
    return words[health];
}

const char *tq_power_word(size_t power)
{
    static const char *const words[] = {
        [TQ_POWER_ON] = "on", [TQ_POWER_OFF] = "off", [TQ_POWER_BOOTING] = "booting", NULL
    };
    return words[power];
}

static void fill_as_begun(const struct tq_site *site, uint32_t first, uint32_t end,
                          struct tq_node_fact *facts)
{
    uint32_t node = first, class_end = 0;
    for (size_t c = 0; c < site->class_count; c++) {
        class_end += site->classes[c].count;
        for (; node < class_end && node < end; node++) {
            bool is_elastic = node >= class_end - site->classes[c].elastic_count;
            facts[node - first] =
                (struct tq_node_fact){ node, TQ_HEALTHY, is_elastic ? TQ_POWER_OFF : TQ_POWER_ON,
                                       0 };
        }
    }
}

struct tq_node_fact *tq_node_facts(const struct tq_site *site, const struct tq_state *state,
                                   uint32_t first, uint32_t end)
{
    struct tq_node_fact *facts = calloc(end - first + 1, sizeof *facts);
    if (!facts)
        return NULL;
    fill_as_begun(site, first, end, facts);
    for (size_t i = 0; i < state->node_count; i++)
        if (state->nodes[i].node >= first && state->nodes[i].node < end)
            facts[state->nodes[i].node - first] = state->nodes[i];
    return facts;
}

void tq_put_nodes(json_t *record, json_t *cores)
{
    char *text = NULL, number[TQ_NUMBER_TEXT_SIZE];
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    const char *node, *separator = "";
    json_t *millicores;
    json_object_foreach(out ? cores : NULL, node, millicores)
    {
        tq_format_milli(number, json_integer_value(millicores));
        fprintf(out, "%s%s*%s", separator, node, number);
        separator = "+";
    }
    if (out && fclose(out) == 0)
        tq_json_put_text(record, "nodes", text);
    free(text);
    json_decref(cores);
}
