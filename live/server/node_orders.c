#include "live/server/node_orders.h"

#include <stdlib.h>
#include <string.h>

#include "live/server/node_states.h"
#include "live/server/turn.h"

#define ORDERS_SETTING "node_orders"

static json_t *stored_orders(const struct tq_server *server)
{
    json_t *orders = tq_store_setting(server->store, ORDERS_SETTING);
    return orders ? orders : json_object();
}

static void pass_on(struct tq_server *server, const struct tq_deed *deed)
{
    if (server->executor->order_nodes)
        server->executor->order_nodes(server->executor_self, deed->details);
}

void tq_pass_on_node_orders(struct tq_server *server)
{
    if (server->executor->order_nodes)
        tq_turn_put_off(server,
                        (struct tq_deed){ .act = pass_on, .details = stored_orders(server) });
}

static uint32_t count_nodes(const struct tq_server *server)
{
    return (uint32_t)tq_site_node_count(tq_engine_deployment(server->engine)->site);
}

/* Free them. NULL without memory. */
static struct tq_node_fact *all_node_states(struct tq_server *server)
{
    struct tq_error err;
    struct tq_node_fact *facts = tq_node_states(server, 0, count_nodes(server), &err);
    (void)tq_turn_had_memory(server, facts);
    return facts;
}

void tq_order_nodes(struct tq_server *server, const json_t *names, bool sets_health,
                    const char *user)
{
    struct tq_node_fact *facts = server->executor->order_nodes ? all_node_states(server) : NULL;
    if (!facts)
        return;
    json_t *orders = stored_orders(server), *notes = tq_node_notes(server);
    uint32_t node;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!tq_server_find_node(server, name, &node) ||
            (!sets_health && facts[node].health == TQ_HEALTHY))
            continue;
        json_t *reason = json_incref(json_object_get(notes, name));
        json_object_set_new(orders, name,
                            json_pack("{s:i, s:o}", "health", (int)facts[node].health, "reason",
                                      reason ? reason : json_sprintf("by %s, with twinq", user)));
    }
    tq_store_set(server->store, ORDERS_SETTING, orders);
    tq_turn_put_off(server, (struct tq_deed){ .act = pass_on, .details = orders });
    json_decref(notes);
    free(facts);
}

void tq_forget_node_orders(struct tq_server *server)
{
    json_t *none = json_object();
    tq_store_set(server->store, ORDERS_SETTING, none);
    json_decref(none);
}

void tq_take_up_done_node_orders(void *self, json_t *done)
{
    struct tq_server *server = self;
    if (tq_turn_stall(server))
        return;
    json_t *orders = stored_orders(server), *order;
    const char *name;
    json_object_foreach(done, name, order)
    {
        if (json_equal(order, json_object_get(orders, name)))
            json_object_del(orders, name);
    }
    tq_store_set(server->store, ORDERS_SETTING, orders);
    tq_turn_put_off(server, (struct tq_deed){ .act = pass_on, .details = orders });
}

static void take_up_report(struct tq_server *server, const struct tq_node_fact *fact,
                           const char *name, const struct tq_node_report *report, json_t *notes)
{
    struct tq_error err;
    bool is_new = fact->health != report->health;
    if (is_new || report->health != TQ_HEALTHY) {
        json_object_del(notes, name);
        tq_json_put_text(notes, name, report->reason);
    }
    if (!is_new)
        return;
    char text[1024];
    snprintf(text, sizeof text, "%s in Slurm%s%s", tq_health_word(report->health),
             *report->reason ? ": " : "", report->reason);
    tq_tell_of_nodes(server, name, NULL, text);
    if (tq_set_node_health(server, fact->node, report->health, &err) != 0)
        tq_server_notice(server, "the core refuses the state of node %s: %s", name, err.cause);
}

void tq_take_up_node_reports(void *self, const struct tq_node_report *reports)
{
    struct tq_server *server = self;
    struct tq_node_fact *facts = tq_turn_stall(server) ? NULL : all_node_states(server);
    if (!facts)
        return;
    json_t *orders = stored_orders(server), *notes = tq_node_notes(server);
    json_t *former = json_copy(notes);
    for (uint32_t node = 0, count = count_nodes(server); node < count; node++) {
        char name[TQ_NODE_NAME_SIZE];
        tq_config_node_name(tq_engine_deployment(server->engine)->config, node, name);
        /* To Slurm, a node that is off until a job needs it is down. */
        if (facts[node].power == TQ_POWER_ON && !json_object_get(orders, name))
            take_up_report(server, &facts[node], name, &reports[node], notes);
    }
    if (!json_equal(notes, former)) {
        (void)tq_server_now_ms(server);
        tq_keep_node_notes(server, json_incref(notes));
    }
    json_decref(former);
    json_decref(notes);
    json_decref(orders);
    free(facts);
}
