/* The health and power of nodes, and what operators have noted of them. */
#ifndef TQ_LIVE_SERVER_NODE_STATES_H
#define TQ_LIVE_SERVER_NODE_STATES_H

#include "live/node_facts.h"
#include "live/server/server.h"

/* A node with such a note is down for that cause alone, and comes up once it boots. */
#define TQ_FAILED_BOOT_NOTE "its boot command "

/* A fact for each node from `first` on, and before `end`; free it. NULL with `err` filled. */
struct tq_node_fact *tq_node_states(const struct tq_server *server, uint32_t first, uint32_t end,
                                    struct tq_error *err);

/* False if the site has no such node. */
bool tq_server_find_node(const struct tq_server *server, const char *name, uint32_t *node);

/* The piece of the deployed site that has it, with the features that it has now. */
const struct tq_node_class *tq_class_of_node(const struct tq_site *site, uint32_t node);

/* Returns 0, or -1 with `err` filled. */
int tq_set_node_health(struct tq_server *server, uint32_t node, enum tq_health health,
                       struct tq_error *err);

/* A new map from nodes' names to texts. */
json_t *tq_node_notes(const struct tq_server *server);

bool tq_has_failed_to_boot(const json_t *notes, const char *name);

/* Takes over `notes`. */
void tq_keep_node_notes(struct tq_server *server, json_t *notes);

/* Records the event `node`. */
void tq_tell_of_nodes(struct tq_server *server, const char *nodes, const char *user,
                      const char *message);

#endif
