#include "core/usage.h"

#include <stdlib.h>
#include <string.h>

#include "core/share_state.h"

void tq_usage_destroy(struct tq_usage *usage)
{
    if (!usage)
        return;
    free(usage->facts);
    tq_names_free(&usage->names);
    free(usage->windows);
    free(usage);
}

static const char *copy_name(struct tq_usage *usage, const char *name)
{
    size_t number = tq_names_add(&usage->names, name);
    return number == TQ_NO_NAME ? NULL : usage->names.texts.items[number];
}

/* With all that is below it; of a user, only what is in no account. */
static double core_ms_of(const struct tq_shares *shares, size_t node)
{
    const struct tq_share_node *own = &shares->tree.nodes.items[node];
    double usage = own->kind == TQ_SHARER_USER ? own->unplaced : own->given;
    if (shares->now_ms != TQ_NO_TIME) {
        usage *= tq_share_clock_left_of_given(&shares->clock, shares->now_ms);
        if (own->kind != TQ_SHARER_USER)
            usage += tq_ledger_read_plainly(&shares->entries.items[node].ledger,
                                            tq_shares_windows(shares, node), &shares->clock,
                                            shares->now_ms);
    }
    return usage / TQ_RATE_OF_A_CORE;
}

static bool export_facts(const struct tq_shares *shares, struct tq_usage *usage)
{
    const struct tq_share_node *nodes = shares->tree.nodes.items;
    struct tq_usage_fact *facts = usage->facts;
    for (size_t i = 0; i < usage->fact_count; i++) {
        const struct tq_share_entry *entry = &shares->entries.items[i];
        facts[i] = (struct tq_usage_fact){
            .kind = nodes[i].kind,
            .name = copy_name(usage, nodes[i].name),
            .core_ms = core_ms_of(shares, i),
            .books = { entry->ledger, entry->at_period, nodes[i].given, nodes[i].unplaced },
            .windows = usage->windows + i * usage->window_count,
        };
        if (!facts[i].name)
            return false;
        facts[i].parent = facts[nodes[i].parent].name;
    }
    return true;
}

/* Leaves each fact only what no other has. */
static void separate_facts(const struct tq_shares *shares, struct tq_usage_fact *facts)
{
    const struct tq_share_node *nodes = shares->tree.nodes.items;
    for (size_t i = TQ_ROOT + 1; i < shares->entries.count; i++) {
        if (nodes[i].kind == TQ_SHARER_QUEUE || nodes[i].kind == TQ_SHARER_QOS)
            continue;
        double *above = &facts[nodes[i].parent].core_ms;
        *above = *above > facts[i].core_ms ? *above - facts[i].core_ms : 0;
    }
}

struct tq_usage *tq_shares_export(const struct tq_shares *shares)
{
    const struct tq_share_clock *clock = &shares->clock;
    struct tq_usage *usage = calloc(1, sizeof *usage);
    if (!usage)
        return NULL;
    *usage = (struct tq_usage){
        .now_ms = shares->now_ms,
        .facts = calloc(shares->entries.count, sizeof *usage->facts),
        .fact_count = shares->entries.count,
        .origin_ms = clock->origin_ms,
        .period_ms = clock->settings->period_ms,
        .half_life_ms = clock->settings->half_life_ms,
        .window_ms = clock->window_count ? clock->settings->window_ms : 0,
        .window_count = clock->window_count,
        .windows = calloc(shares->windows.count + 1, sizeof *usage->windows),
    };
    if (!usage->facts || !usage->windows || !export_facts(shares, usage)) {
        tq_usage_destroy(usage);
        return NULL;
    }
    if (shares->windows.count)
        memcpy(usage->windows, shares->windows.items, shares->windows.count * sizeof(double));
    separate_facts(shares, usage->facts);
    return usage;
}

static bool has_place_for(const struct tq_shares *shares, const struct tq_usage_fact *fact)
{
    return shares->clock.window_count ||
           (fact->kind != TQ_SHARER_QUEUE && fact->kind != TQ_SHARER_QOS);
}

/* TQ_NO_NAME without memory. */
static size_t node_of(struct tq_shares *shares, const struct tq_usage_fact *fact)
{
    size_t parent = TQ_ROOT;
    if (fact->kind == TQ_SHARER_MEMBER)
        parent = tq_share_tree_join(&shares->tree, TQ_SHARER_ACCOUNT, fact->parent, TQ_ROOT);
    return parent == TQ_NO_NAME ? TQ_NO_NAME
                                : tq_share_tree_join(&shares->tree, fact->kind, fact->name, parent);
}

static bool keeps_books_alike(const struct tq_share_clock *clock, const struct tq_usage *usage)
{
    const struct tq_fairshare_settings *settings = clock->settings;
    return usage->period_ms == settings->period_ms && usage->window_count == clock->window_count &&
           (clock->window_count ? usage->window_ms == settings->window_ms
                                : usage->half_life_ms == settings->half_life_ms);
}

static void restore_books(struct tq_shares *shares, size_t node, const struct tq_usage_fact *fact)
{
    const struct tq_ledger *ledger = &fact->books.ledger;
    shares->tree.nodes.items[node].given = fact->books.given;
    shares->tree.nodes.items[node].unplaced = fact->books.unplaced;
    shares->entries.items[node].ledger = *ledger;
    shares->entries.items[node].at_period = fact->books.at_period;
    if (shares->clock.window_count)
        memcpy(tq_shares_windows(shares, node), fact->windows,
               shares->clock.window_count * sizeof *fact->windows);
    if (ledger->rate > 0 || ledger->since_ms >= shares->clock.start_ms)
        tq_shares_activate(shares, node);
}

/* `nodes` gets the node of each fact, or TQ_NO_NAME. False without memory. */
static bool join_all(struct tq_shares *shares, const struct tq_usage *usage, size_t *nodes,
                     bool *has_moved)
{
    for (size_t i = 0; i < usage->fact_count; i++) {
        const struct tq_usage_fact *fact = &usage->facts[i];
        nodes[i] = TQ_NO_NAME;
        if (!has_place_for(shares, fact))
            continue;
        nodes[i] = node_of(shares, fact);
        if (nodes[i] == TQ_NO_NAME)
            return false;
        const struct tq_share_node *all = shares->tree.nodes.items;
        *has_moved |= strcmp(all[all[nodes[i]].parent].name, fact->parent) != 0;
    }
    return tq_shares_reserve(shares);
}

int tq_shares_restore(struct tq_shares *shares, const struct tq_usage *usage, int64_t now_ms,
                      struct tq_error *err)
{
    if (usage->now_ms > now_ms)
        return tq_bad_input(err, "the usage is from a later time than the state");
    size_t *nodes = calloc(usage->fact_count + 1, sizeof *nodes);
    bool has_moved = false;
    if (!nodes || !join_all(shares, usage, nodes, &has_moved)) {
        free(nodes);
        return tq_out_of_memory(err);
    }
    for (size_t node = 0; node < shares->tree.nodes.count; node++)
        shares->tree.nodes.items[node].given = shares->tree.nodes.items[node].unplaced = 0;
    bool is_exact = !has_moved && keeps_books_alike(&shares->clock, usage);
    if (usage->now_ms != TQ_NO_TIME)
        tq_shares_start(shares, is_exact ? usage->origin_ms : usage->now_ms, usage->now_ms);
    for (size_t i = 0; i < usage->fact_count; i++) {
        if (is_exact && nodes[i] != TQ_NO_NAME)
            restore_books(shares, nodes[i], &usage->facts[i]);
        else if (nodes[i] != TQ_NO_NAME)
            tq_share_tree_give(&shares->tree, nodes[i],
                               usage->facts[i].core_ms * TQ_RATE_OF_A_CORE);
    }
    shares->is_resuming = true;
    free(nodes);
    return 0;
}
