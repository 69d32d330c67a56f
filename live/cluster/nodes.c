/* Slurm's nodes, and the orders to them. */
#include <stdlib.h>
#include <string.h>

#include "config/texts.h"
#include "live/cluster/guests.h"

const struct tq_slurm_listed_node *tq_cluster_node(const struct tq_cluster *cluster,
                                                   const char *name)
{
    uint64_t hash = tq_hash_text(0, name);
    size_t probes = 0;
    for (size_t place; (place = tq_table_next(&cluster->node_places, hash, &probes));)
        if (strcmp(cluster->nodes.nodes[place - 1].name, name) == 0)
            return &cluster->nodes.nodes[place - 1];
    return NULL;
}

bool tq_cluster_take_nodes(struct tq_cluster *cluster, struct tq_slurm_listing *nodes)
{
    struct tq_table places = { 0 };
    for (size_t i = 0; i < nodes->node_count; i++)
        if (!tq_table_add(&places, tq_hash_text(0, nodes->nodes[i].name), i + 1)) {
            tq_table_free(&places);
            tq_arena_free(&nodes->arena);
            return false;
        }
    tq_arena_free(&cluster->nodes.arena);
    tq_table_free(&cluster->node_places);
    cluster->nodes = *nodes;
    cluster->node_places = places;
    cluster->nodes_round = cluster->round;
    cluster->nodes_due_ms = cluster->began_ms + tq_cluster_settings(cluster)->poll_interval_ms;
    return true;
}

bool tq_cluster_manages(const struct tq_cluster *cluster, const char *partitions)
{
    const struct tq_name_list *managed = &tq_cluster_settings(cluster)->partitions;
    for (size_t i = 0; i < managed->count; i++)
        if (tq_list_has(partitions, managed->names[i]))
            return true;
    return false;
}

static struct tq_node_report report_on(const struct tq_cluster *cluster, const char *name)
{
    const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
    if (!node)
        return (struct tq_node_report){ TQ_DRAINED, "it is in none of Slurm's partitions" };
    if (node->health != TQ_HEALTHY)
        return (struct tq_node_report){ node->health, *node->reason ? node->reason : node->state };
    const char *closure = tq_cluster_closure_of(cluster, name);
    if (closure)
        return (struct tq_node_report){ TQ_DRAINED, closure };
    return tq_cluster_manages(cluster, node->partitions)
               ? (struct tq_node_report){ TQ_HEALTHY, "" }
               : (struct tq_node_report){ TQ_DRAINED, "it is in none of server.partitions" };
}

const char *tq_cluster_newly_closed_node(const struct tq_cluster_attempt *attempt)
{
    const char *name;
    json_t *host;
    /* Else the core knew, and would only choose it again. */
    if (attempt->cluster->nodes_changed_ms < attempt->made_ms)
        return NULL;
    json_object_foreach(json_object_get(attempt->note, "hosts"), name, host)
    {
        if (report_on(attempt->cluster, name).health != TQ_HEALTHY)
            return name;
    }
    return NULL;
}

static uint64_t hash_nodes(const struct tq_slurm_listing *listing)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < listing->node_count; i++) {
        const struct tq_slurm_listed_node *node = &listing->nodes[i];
        hash = tq_hash_text(tq_hash_text(tq_hash_text(hash, node->name), node->partitions),
                            node->reason);
        hash =
            tq_hash_bytes(tq_hash_word(hash, node->health), &node->capacity, sizeof node->capacity);
    }
    return hash;
}

static void report(struct tq_cluster *cluster)
{
    const struct tq_executor_listener *listener = &cluster->setting.listener;
    uint64_t hash = hash_nodes(&cluster->nodes);
    size_t count = tq_site_node_count(cluster->deployment->site);
    struct tq_node_report *reports =
        hash == cluster->nodes_hash ? NULL : calloc(count, sizeof *reports);
    if (!reports)
        return;
    for (uint32_t node = 0; node < count; node++) {
        char name[TQ_NODE_NAME_SIZE];
        tq_config_node_name(cluster->deployment->config, node, name);
        reports[node] = report_on(cluster, name);
    }
    cluster->nodes_hash = hash;
    cluster->nodes_changed_ms = tq_steady_ms();
    tq_cluster_survey(cluster);
    listener->nodes_seen(listener->self, reports);
    free(reports);
}

static void mark_done(struct tq_cluster *cluster, const char *name)
{
    if (!cluster->done_node_orders)
        cluster->done_node_orders = json_object();
    json_object_set(cluster->done_node_orders, name,
                    json_object_get(cluster->given_node_orders, name));
}

static void on_ordered(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                       const struct tq_program_result *result)
{
    (void)attempt;
    const char *name = cluster->order_target;
    const json_t *order = json_object_get(cluster->given_node_orders, name);
    bool is_resumption = tq_json_get_number(order, "health", 0) == TQ_HEALTHY;
    if (result->failure)
        tq_cluster_complain(cluster,
                            tq_cluster_print(cluster, "node %s: %s", name, result->failure));
    /* A node that Slurm will not close stays closed here, but none is open here against its word.
     */
    if (result->failure && (tq_cluster_is_outage(result) || !is_resumption))
        return;
    mark_done(cluster, name);
    tq_cluster_hurry(cluster);
}

static void order_state(struct tq_cluster *cluster, const char *name, const char *state,
                        const char *reason, tq_order_ended *ended)
{
    /* scontrol takes one pair of quotes off. */
    char *word = (char *)tq_cluster_print(cluster, "Reason=\"%s\"", reason ? reason : "");
    for (char *at = word; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    const char *words[] = { "scontrol", "update", state, reason ? word : NULL, NULL };
    tq_cluster_order(cluster, NULL,
                     &(struct tq_cluster_order){ TQ_ORDER_NODES, words, "NodeName=", name, ended });
}

static void carry_out(struct tq_cluster *cluster, const char *name, const json_t *order)
{
    const struct tq_slurm_listed_node *node = tq_cluster_node(cluster, name);
    int64_t health = tq_json_get_number(order, "health", TQ_HEALTHY);
    const char *reason = tq_json_get_text(order, "reason", "");
    if (!node || (health == TQ_HEALTHY && node->health == TQ_HEALTHY)) {
        mark_done(cluster, name);
        tq_cluster_hurry(cluster);
    } else if (health == TQ_HEALTHY) {
        order_state(cluster, name, "State=RESUME", NULL, on_ordered);
    } else {
        /* Also for one that is to be down, which its slurmd could else bring back. */
        order_state(cluster, name, "State=DRAIN", reason, health == TQ_DOWN ? NULL : on_ordered);
        if (health == TQ_DOWN)
            order_state(cluster, name, "State=DOWN", reason, on_ordered);
    }
}

void tq_cluster_follow_nodes(struct tq_cluster *cluster)
{
    const struct tq_executor_listener *listener = &cluster->setting.listener;
    if (cluster->nodes_round != cluster->round)
        return;
    const char *name;
    json_t *order, *done = cluster->done_node_orders;
    cluster->done_node_orders = NULL;
    json_object_foreach(done, name, order)
    {
        if (json_equal(order, json_object_get(cluster->node_orders, name)))
            json_object_del(cluster->node_orders, name);
    }
    if (done) {
        listener->nodes_ordered(listener->self, done);
        cluster->nodes_hash = 0;
    }
    json_decref(done);
    report(cluster);
    json_decref(cluster->given_node_orders);
    cluster->given_node_orders = json_copy(cluster->node_orders);
    json_object_foreach(cluster->given_node_orders, name, order)
    {
        carry_out(cluster, name, order);
    }
}
