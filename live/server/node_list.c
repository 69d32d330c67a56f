/* The operation `nodes`. */
#include <stdlib.h>

#include "config/node_patterns.h"
#include "live/server/node_states.h"
#include "live/server/operations.h"
#include "live/server/site_view.h"
#include "live/server/work.h"

struct page {
    int64_t after, to_skip, room; /* what was asked for */
    uint32_t nodes[TQ_PAGE_LENGTH];
    size_t count;
    bool has_more;
    int64_t total;
};

/* Ranges are offered in order. */
static void offer(struct page *page, int64_t first, int64_t end)
{
    page->total += end - first;
    int64_t node = tq_min(tq_max(first, page->after + 1), end);
    int64_t skipped = tq_min(page->to_skip, end - node);
    page->to_skip -= skipped;
    for (node += skipped; node < end && (int64_t)page->count < page->room; node++)
        page->nodes[page->count++] = (uint32_t)node;
    page->has_more |= node < end;
}

static void offer_all(struct page *page, const struct tq_node_set *set)
{
    for (size_t i = 0; i < set->range_count; i++)
        offer(page, set->ranges[i].first, set->ranges[i].end);
}

static void offer_unwell(struct page *page, const struct tq_node_set *set,
                         const struct tq_state *state)
{
    size_t at = 0;
    for (size_t i = 0; i < set->range_count; i++)
        for (; at < state->node_count && state->nodes[at].node < set->ranges[i].end; at++) {
            const struct tq_node_fact *fact = &state->nodes[at];
            if (fact->node >= set->ranges[i].first && fact->health != TQ_HEALTHY)
                offer(page, fact->node, fact->node + 1);
        }
}

static int find_page(const struct tq_config *config, const struct tq_state *state,
                     const json_t *request, struct page *page, struct tq_error *err)
{
    const json_t *pattern = json_object_get(request, "nodes");
    struct tq_node_range all = { 0, (uint32_t)tq_site_node_count(&config->site) };
    struct tq_node_set set = { .ranges = &all, .range_count = 1 };
    page->after = tq_min(tq_json_get_number(request, "after", -1), all.end);
    page->to_skip = tq_json_get_number(request, "offset", 0);
    page->room = tq_min(tq_json_get_number(request, "count", TQ_PAGE_LENGTH), TQ_PAGE_LENGTH);
    if (page->to_skip < 0 || page->room < 1)
        return tq_bad_input(err, "\"offset\" must be at least 0, and \"count\" at least 1");
    if (pattern && !json_is_string(pattern))
        return tq_bad_input(err, "\"nodes\" must be a text, such as std[1-4]");
    if (pattern && tq_config_find_node_groups(config, json_string_value(pattern), &set, err) != 0)
        return -1;
    if (tq_json_get_flag(request, "is_unwell"))
        offer_unwell(page, &set, state);
    else
        offer_all(page, &set);
    if (pattern)
        free((void *)set.ranges);
    return 0;
}

static json_t *count_by_health(const struct tq_site *site, const struct tq_state *state)
{
    int64_t counts[TQ_DOWN + 1] = { [TQ_HEALTHY] = (int64_t)tq_site_node_count(site) };
    for (size_t i = 0; i < state->node_count; i++) {
        counts[TQ_HEALTHY]--;
        counts[state->nodes[i].health]++;
    }
    json_t *object = json_object();
    for (size_t health = 0; health < TQ_COUNT_OF(counts); health++)
        json_object_set_new(object, tq_health_word(health), json_integer(counts[health]));
    return object;
}

static json_t *amounts(const struct tq_resources *resources)
{
    json_t *object = json_object();
    tq_json_put_resources(object, resources);
    return object;
}

static json_t *view_of_node(const struct tq_deployment *deployment, const struct tq_node_fact *fact,
                            const json_t *notes)
{
    const struct tq_node_class *node_class = tq_class_of_node(deployment->site, fact->node);
    char name[TQ_NODE_NAME_SIZE];
    tq_config_node_name(deployment->config, fact->node, name);
    json_t *view = json_pack("{s:s, s:s, s:o, s:s, s:s, s:o, s:o, s:[]}", "name", name, "class",
                             node_class->name, "features", tq_features_of_class(node_class),
                             "health", tq_health_word(fact->health), "power",
                             tq_power_word(fact->power), "capacity", amounts(&node_class->capacity),
                             "held", amounts(&(struct tq_resources){ 0 }), "attempts");
    tq_json_put_text(view, "note", tq_json_get_text(notes, name, NULL));
    return view;
}

static void add_amounts(json_t *object, const struct tq_resources *more)
{
    struct tq_resources sum = tq_json_resources(object);
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        sum.of[r] += more->of[r];
    tq_json_put_resources(object, &sum);
}

/* An attempt's runs are visited together, but attempts come in any order. */
static void add_holding(void *by_name, uint64_t job, uint64_t attempt, const char *node_name,
                        const struct tq_run *run)
{
    const json_t *view = json_object_get(by_name, node_name);
    if (!view)
        return;
    json_t *attempts = json_object_get(view, "attempts");
    size_t at = json_array_size(attempts);
    while (at && tq_json_get_number(json_array_get(attempts, at - 1), "id", 0) >= (int64_t)attempt)
        at--;
    if (tq_json_get_number(json_array_get(attempts, at), "id", 0) != (int64_t)attempt)
        json_array_insert_new(
            attempts, at,
            json_pack("{s:I, s:I}", "id", (json_int_t)attempt, "job", (json_int_t)job));
    add_amounts(json_array_get(attempts, at), &run->held);
    add_amounts(json_object_get(view, "held"), &run->held);
}

static int list_page(struct tq_server *server, const struct page *page, json_t *list,
                     struct tq_error *err)
{
    uint32_t first = page->nodes[0];
    struct tq_node_fact *facts =
        tq_node_states(server, first, page->nodes[page->count - 1] + 1, err);
    if (!facts)
        return -1;
    json_t *notes = tq_node_notes(server), *by_name = json_object();
    for (size_t i = 0; i < page->count; i++) {
        json_t *view = view_of_node(tq_engine_deployment(server->engine),
                                    &facts[page->nodes[i] - first], notes);
        json_object_set(by_name, tq_json_get_text(view, "name", ""), view);
        json_array_append_new(list, view);
    }
    tq_work_visit_holdings(server, add_holding, by_name);
    json_decref(by_name);
    json_decref(notes);
    free(facts);
    return 0;
}

int tq_op_nodes(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                json_t *reply, struct tq_refusal *refusal)
{
    (void)caller;
    struct page page = { 0 };
    const struct tq_config *config = tq_engine_deployment(server->engine)->config;
    struct tq_state *state =
        tq_sched_export_common(tq_engine_core(server->engine), false, &refusal->error);
    int status = state ? find_page(config, state, request, &page, &refusal->error) : -1;
    if (status == 0)
        json_object_set_new(reply, "health", count_by_health(&config->site, state));
    tq_state_destroy(state);
    if (status != 0)
        return -1;
    json_object_set_new(reply, "total", json_integer(page.total));
    json_object_set_new(reply, "nodes", json_array());
    if (page.has_more)
        tq_json_put_number(reply, "next", page.nodes[page.count - 1]);
    return page.count ? list_page(server, &page, json_object_get(reply, "nodes"), &refusal->error)
                      : 0;
}
