#include "live/server/node_states.h"

#include <stdlib.h>
#include <string.h>

#define NOTES_SETTING "node_notes"

struct tq_node_fact *tq_node_states(const struct tq_server *server, uint32_t first, uint32_t end,
                                    struct tq_error *err)
{
    struct tq_state *state = tq_sched_export_common(tq_engine_core(server->engine), false, err);
    if (!state)
        return NULL;
    struct tq_node_fact *facts =
        tq_node_facts(tq_engine_deployment(server->engine)->site, state, first, end);
    if (!facts)
        (void)tq_out_of_memory(err);
    tq_state_destroy(state);
    return facts;
}

bool tq_server_find_node(const struct tq_server *server, const char *name, uint32_t *node)
{
    struct tq_error err;
    struct tq_node_set nodes;
    if (tq_config_find_nodes(tq_engine_deployment(server->engine)->config, name, &nodes, &err) != 0)
        return false;
    *node = nodes.ranges->first;
    free((void *)nodes.ranges);
    return true;
}

const struct tq_node_class *tq_class_of_node(const struct tq_site *site, uint32_t node)
{
    const struct tq_node_class *node_class = site->classes;
    while (node >= node_class->count)
        node -= node_class++->count;
    return node_class;
}

int tq_set_node_health(struct tq_server *server, uint32_t node, enum tq_health health,
                       struct tq_error *err)
{
    static const enum tq_event_kind kinds[] = { [TQ_HEALTHY] = TQ_EVENT_NODE_UP,
                                                [TQ_DRAINED] = TQ_EVENT_NODE_DRAIN,
                                                [TQ_DOWN] = TQ_EVENT_NODE_DOWN };
    return tq_server_step(server, &(struct tq_event){ .kind = kinds[health], .node = node }, err);
}

json_t *tq_node_notes(const struct tq_server *server)
{
    json_t *notes = tq_store_setting(server->store, NOTES_SETTING);
    return notes ? notes : json_object();
}

bool tq_has_failed_to_boot(const json_t *notes, const char *name)
{
    const char *note = tq_json_get_text(notes, name, "");
    return strncmp(note, TQ_FAILED_BOOT_NOTE, strlen(TQ_FAILED_BOOT_NOTE)) == 0;
}

void tq_keep_node_notes(struct tq_server *server, json_t *notes)
{
    tq_store_set(server->store, NOTES_SETTING, notes);
    json_decref(notes);
}

void tq_tell_of_nodes(struct tq_server *server, const char *nodes, const char *user,
                      const char *message)
{
    json_t *details = json_object();
    tq_json_put_text(details, "nodes", nodes);
    tq_json_put_text(details, "user", user);
    tq_json_put_text(details, "message", message);
    tq_server_tell(server, "node", details);
}
