#include "live/survey/shares.h"

#include <stdlib.h>
#include <string.h>

#include "live/share_table.h"
#include "live/wire.h"

/* With more, those who have no job are left out first. */
#define MOST_SHARES 500

struct lister {
    struct tq_share_table table;
    TQ_ARRAY(size_t) nodes; /* those to list, by parent; accounts first, and then by name */
    size_t *first_below;    /* for each node, a place in `nodes` */
    bool has_room_for_idle;
    json_t *shares;
};

static bool has_jobs(const struct tq_share_row *row)
{
    return row->running + row->waiting > 0;
}

/* Under windows, a member that has no target of its own is held to its user's. */
static void put_target(json_t *share, const struct tq_share_table *table, size_t node)
{
    const struct tq_share_node *own = &table->tree.nodes.items[node];
    const struct tq_target *target = &own->share.target;
    if (target->kind == TQ_TARGET_NONE && own->kind == TQ_SHARER_MEMBER)
        target = &table->tree.nodes.items[own->user].share.target;
    if (!table->clock.window_count)
        json_object_set_new(share, "target", json_real(tq_share_table_due(table, node) / 100));
    else if (target->kind != TQ_TARGET_NONE)
        json_object_set_new(share, "target",
                            json_real((double)target->millipercent / (100 * TQ_MILLI)));
}

static json_t *share_of(const struct tq_share_table *table, size_t node, int64_t depth)
{
    const struct tq_share_node *own = &table->tree.nodes.items[node];
    const struct tq_share_row *row = &table->rows.items[node];
    bool is_member = own->kind == TQ_SHARER_MEMBER;
    json_t *share = json_pack("{s:s}", "kind", is_member ? "user" : "account");
    tq_json_put_text(share, "name", own->name);
    tq_json_put_text(share, "parent", table->tree.nodes.items[own->parent].name);
    tq_json_put_number(share, "depth", depth);
    tq_json_put_number(share, "millicores", row->millicores);
    tq_json_put_number(share, "running", row->running);
    tq_json_put_number(share, "waiting", row->waiting);
    if (!table->shares)
        return share;
    double all = table->rows.items[TQ_ROOT].usage;
    put_target(share, table, node);
    json_object_set_new(share, "usage", json_real(all > 0 ? row->usage / all : 0));
    if (is_member && !table->clock.window_count)
        json_object_set_new(share, "factor", json_real(row->factor));
    return share;
}

static void list_below(struct lister *lister, size_t parent, int64_t depth)
{
    const struct tq_share_table *table = &lister->table;
    for (size_t at = lister->first_below[parent];
         at < lister->nodes.count && json_array_size(lister->shares) < MOST_SHARES; at++) {
        size_t node = lister->nodes.items[at];
        if (table->tree.nodes.items[node].parent != parent)
            return;
        if (!lister->has_room_for_idle && !has_jobs(&table->rows.items[node]))
            continue;
        json_array_append_new(lister->shares, share_of(table, node, depth));
        list_below(lister, node, depth + 1);
    }
}

static int compare_nodes(const void *a, const void *b, void *nodes)
{
    const struct tq_share_node *left = (struct tq_share_node *)nodes + *(const size_t *)a;
    const struct tq_share_node *right = (struct tq_share_node *)nodes + *(const size_t *)b;
    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    if (left->kind != right->kind)
        return left->kind == TQ_SHARER_ACCOUNT ? -1 : 1;
    return strcmp(left->name, right->name);
}

static bool sort_nodes(struct lister *lister)
{
    const struct tq_share_table *table = &lister->table;
    struct tq_share_node *nodes = table->tree.nodes.items;
    for (size_t node = TQ_ROOT + 1; node < table->rows.count; node++)
        if (tq_is_in_share_tree(nodes[node].kind) &&
            (table->shares || has_jobs(&table->rows.items[node])) && !TQ_PUSH(lister->nodes, node))
            return false;
    if (lister->nodes.count > 1)
        qsort_r(lister->nodes.items, lister->nodes.count, sizeof(size_t), compare_nodes, nodes);
    if (!(lister->first_below = calloc(table->rows.count + 1, sizeof(size_t))))
        return false;
    for (size_t at = lister->nodes.count; at-- > 0;)
        lister->first_below[nodes[lister->nodes.items[at]].parent] = at;
    return true;
}

int tq_list_shares(const struct tq_deployment *deployment, const struct tq_state *state,
                   json_t *reply, struct tq_error *err)
{
    struct lister lister = { 0 };
    int status = tq_share_table_fill(&lister.table, deployment, state, true, err);
    if (status == 0 && !sort_nodes(&lister))
        status = tq_out_of_memory(err);
    if (status == 0) {
        lister.shares = json_array();
        lister.has_room_for_idle = lister.nodes.count <= MOST_SHARES;
        list_below(&lister, TQ_ROOT, 0);
        json_object_set_new(reply, "has_fairshare", json_boolean(lister.table.shares));
        tq_json_put_number(reply, "shares_left_out",
                           (int64_t)(lister.nodes.count - json_array_size(lister.shares)));
        json_object_set_new(reply, "shares", lister.shares);
    }
    tq_share_table_free(&lister.table);
    free(lister.nodes.items);
    free(lister.first_below);
    return status;
}
