#include "live/pbs/node_sheet.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/units.h"
#include "live/pbs/ids.h"
#include "live/pbs/sheet.h"

static struct tq_resources amounts(const json_t *node, const char *key)
{
    return tq_json_resources(json_object_get(node, key));
}

const char *tq_pbs_node_state(const json_t *node)
{
    bool is_offline = tq_json_says(node, "health", "drained");
    bool is_full =
        amounts(node, "held").of[TQ_MILLICORES] >= amounts(node, "capacity").of[TQ_MILLICORES];
    if (tq_json_says(node, "health", "down") || !tq_json_says(node, "power", "on"))
        return is_offline ? "down,offline" : "down";
    if (is_offline)
        return is_full ? "offline,job-exclusive" : "offline";
    return is_full ? "job-exclusive" : "free";
}

bool tq_pbs_has_property(const json_t *node, const char *property)
{
    return tq_json_says(node, "class", property) ||
           tq_json_lists(json_object_get(node, "features"), property);
}

static void put_properties(json_t *sheet, const json_t *node)
{
    json_t *features = json_object_get(node, "features"), *properties = json_array();
    if (!tq_json_lists(features, tq_json_get_text(node, "class", NULL)))
        json_array_append(properties, json_object_get(node, "class"));
    json_array_extend(properties, features);
    tq_sheet_put_list(sheet, "properties", properties);
    json_decref(properties);
}

/* Jobs are not bound to numbered slots, so these are counted off. */
static json_t *jobs_on(const json_t *node, const json_t *indices, const char *server)
{
    struct tq_sheet_text jobs;
    const json_t *attempts = json_object_get(node, "attempts");
    if (!tq_sheet_text_open(&jobs))
        return NULL;
    int64_t taken_millicores = 0;
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        int64_t millicores = tq_json_get_number(attempt, "millicores", 0);
        char id[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(id, tq_json_get_number(attempt, "id", 0));
        if (millicores == 0)
            continue;
        fprintf(jobs.out, "%s%s/%s", taken_millicores ? "," : "",
                tq_pbs_format_slots(taken_millicores / TQ_MILLI, millicores).text,
                tq_pbs_format_id(tq_json_get_number(attempt, "job", 0), false,
                                 tq_json_get_number(indices, id, TQ_PBS_NO_INDEX), server)
                    .text);
        taken_millicores += millicores;
    }
    return tq_sheet_text_close(&jobs);
}

json_t *tq_pbs_node_sheet(const json_t *node, const json_t *indices, const char *server)
{
    json_t *sheet = json_object();
    struct tq_resources capacity = amounts(node, "capacity"), held = amounts(node, "held");
    int64_t cores = capacity.of[TQ_MILLICORES] / TQ_MILLI;
    int64_t memory_kib = capacity.of[TQ_MEMORY_MIB] * 1024;
    tq_sheet_put_text(sheet, "state", tq_pbs_node_state(node));
    tq_sheet_put_text(sheet, "power_state",
                      tq_json_says(node, "power", "on") ? "Running" : "Shutdown");
    tq_sheet_put_number(sheet, "np", cores);
    put_properties(sheet, node);
    tq_sheet_put_text(sheet, "ntype", "cluster");
    tq_sheet_put(sheet, "jobs", jobs_on(node, indices, server));
    tq_sheet_put(sheet, "status",
                 json_sprintf("opsys=linux,ncpus=%" PRId64 ",physmem=%" PRId64 "kb,totmem=%" PRId64
                              "kb,availmem=%" PRId64 "kb",
                              cores, memory_kib, memory_kib,
                              tq_max(memory_kib - held.of[TQ_MEMORY_MIB] * 1024, 0)));
    tq_sheet_put_text(sheet, "note", tq_json_get_text(node, "note", NULL));
    if (capacity.of[TQ_MILLIGPUS] > 0)
        tq_sheet_put_number(sheet, "gpus", capacity.of[TQ_MILLIGPUS] / TQ_MILLI);
    return sheet;
}
