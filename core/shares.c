#include "core/shares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/share_ranks.h"
#include "core/share_state.h"

bool tq_shares_reserve(struct tq_shares *shares)
{
    size_t count = shares->tree.nodes.count;
    size_t window_count = count * shares->clock.window_count;
    if (!TQ_RESERVE(shares->entries, count) || !TQ_RESERVE(shares->windows, window_count) ||
        !TQ_RESERVE(shares->active, count) || !TQ_RESERVE(shares->stale, count) ||
        (shares->tree.ranks && !tq_share_ranks_reserve(shares->tree.ranks)))
        return false;
    while (shares->entries.count < count)
        shares->entries.items[shares->entries.count++] = (struct tq_share_entry){ 0 };
    while (shares->windows.count < window_count)
        shares->windows.items[shares->windows.count++] = 0;
    return true;
}

struct tq_shares *tq_shares_create(const struct tq_rules *rules, const struct tq_site *site)
{
    struct tq_shares *shares = calloc(1, sizeof *shares);
    if (!shares)
        return NULL;
    shares->algorithm = rules->fairshare.algorithm;
    shares->now_ms = TQ_NO_TIME;
    shares->are_all_stale = true;
    tq_share_clock_init(&shares->clock, &rules->fairshare, shares->algorithm->usage_kind);
    bool has_memory = tq_share_tree_init(&shares->tree, rules, site);
    if (has_memory && shares->algorithm->reads_ranks) {
        shares->tree.ranks = tq_share_ranks_create(&shares->tree);
        has_memory = shares->tree.ranks != NULL;
    }
    if (has_memory && tq_shares_reserve(shares))
        return shares;
    tq_shares_destroy(shares);
    return NULL;
}

void tq_shares_destroy(struct tq_shares *shares)
{
    if (!shares)
        return;
    tq_share_ranks_destroy(shares->tree.ranks);
    tq_share_tree_free(&shares->tree);
    free(shares->entries.items);
    free(shares->windows.items);
    free(shares->holders.items);
    tq_table_free(&shares->holder_numbers);
    free(shares->active.items);
    free(shares->stale.items);
    free(shares);
}

bool tq_shares_are_instant(const struct tq_shares *shares)
{
    return shares->algorithm->instant_load != NULL;
}

static void mark_stale(struct tq_shares *shares, size_t node)
{
    if (!shares->entries.items[node].is_stale)
        shares->stale.items[shares->stale.count++] = node;
    shares->entries.items[node].is_stale = true;
}

void tq_shares_start(struct tq_shares *shares, int64_t origin_ms, int64_t now_ms)
{
    shares->now_ms = now_ms;
    shares->clock.origin_ms = origin_ms;
    tq_share_clock_set(&shares->clock, now_ms);
}

static void set_clock(struct tq_shares *shares, int64_t time_ms)
{
    int64_t eras = tq_share_clock_set(&shares->clock, time_ms);
    for (size_t node = 0; eras && node < shares->entries.count; node++)
        tq_ledger_rescale(&shares->entries.items[node].ledger, eras);
}

static void read_ledger(struct tq_shares *shares, size_t node)
{
    struct tq_share_entry *entry = &shares->entries.items[node];
    entry->at_period =
        tq_ledger_read(&entry->ledger, tq_shares_windows(shares, node), &shares->clock);
}

/* While this stays the same, so does the usage of those who run nothing. */
static int64_t scale_of(const struct tq_share_clock *clock)
{
    return clock->window_count ? clock->start_ms / clock->settings->window_ms : clock->era;
}

static void begin_period(struct tq_shares *shares, int64_t now_ms)
{
    struct tq_share_clock *clock = &shares->clock;
    int64_t old_scale = scale_of(clock);
    double old_given_weight = clock->given_weight;
    set_clock(shares, clock->start_ms + clock->settings->period_ms);
    for (size_t i = 0; i < shares->active.count; i++)
        tq_ledger_close(&shares->entries.items[shares->active.items[i]].ledger, clock);
    if (now_ms - clock->start_ms >= clock->settings->period_ms)
        set_clock(shares, now_ms);

    size_t kept = 0;
    for (size_t i = 0; i < shares->active.count; i++) {
        size_t node = shares->active.items[i];
        struct tq_share_entry *entry = &shares->entries.items[node];
        read_ledger(shares, node);
        if (!tq_shares_are_instant(shares))
            mark_stale(shares, node);
        entry->is_active = entry->ledger.rate > 0;
        shares->active.items[kept] = node;
        kept += entry->is_active;
    }
    shares->active.count = kept;
    if (scale_of(clock) == old_scale && clock->given_weight == old_given_weight)
        return;
    for (size_t node = 0; node < shares->entries.count; node++)
        read_ledger(shares, node);
    shares->are_all_stale |= !tq_shares_are_instant(shares);
}

static void bill_from_now(struct tq_shares *shares, size_t node)
{
    struct tq_share_entry *entry = &shares->entries.items[node];
    tq_ledger_set_rate(&entry->ledger, tq_shares_windows(shares, node), &shares->clock, entry->rate,
                       shares->now_ms);
    tq_shares_activate(shares, node);
}

static void finish_resuming(struct tq_shares *shares)
{
    shares->is_resuming = false;
    for (size_t node = 0; node < shares->entries.count; node++)
        if (shares->entries.items[node].rate != shares->entries.items[node].ledger.rate)
            bill_from_now(shares, node);
}

static void advance(struct tq_shares *shares, int64_t now_ms)
{
    if (shares->now_ms == TQ_NO_TIME)
        tq_shares_start(shares, now_ms, now_ms);
    if (shares->is_resuming)
        finish_resuming(shares);
    if (now_ms - shares->clock.start_ms >= shares->clock.settings->period_ms)
        begin_period(shares, now_ms);
    shares->now_ms = now_ms;
}

static bool join(struct tq_shares *shares, const struct tq_credentials *names,
                 struct tq_share_holder *holder)
{
    struct tq_share_tree *tree = &shares->tree;
    size_t account = tq_share_tree_join(tree, TQ_SHARER_ACCOUNT, names->of[TQ_ACCOUNT], TQ_ROOT);
    if (account == TQ_NO_NAME)
        return false;
    *holder = (struct tq_share_holder){
        .member = tq_share_tree_join(tree, TQ_SHARER_MEMBER, names->of[TQ_USER], account),
    };
    if (shares->clock.window_count) {
        holder->queue = tq_share_tree_join(tree, TQ_SHARER_QUEUE, names->of[TQ_QUEUE], TQ_ROOT);
        holder->qos = tq_share_tree_join(tree, TQ_SHARER_QOS, names->of[TQ_QOS], TQ_ROOT);
    }
    return holder->member != TQ_NO_NAME && holder->queue != TQ_NO_NAME &&
           holder->qos != TQ_NO_NAME && tq_shares_reserve(shares);
}

size_t tq_shares_add_holder(struct tq_shares *shares, const struct tq_identity *who, int64_t now_ms)
{
    if (shares->now_ms == TQ_NO_TIME)
        tq_shares_start(shares, now_ms, now_ms);
    struct tq_share_holder holder;
    if (!join(shares, &who->names, &holder))
        return TQ_NO_NAME;
    uint64_t hash = tq_hash_bytes(0, &holder, sizeof holder);
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(&shares->holder_numbers, hash, &probes));)
        if (memcmp(&shares->holders.items[found - 1], &holder, sizeof holder) == 0)
            return found - 1;
    if (!TQ_PUSH(shares->holders, holder) ||
        !tq_table_add(&shares->holder_numbers, hash, shares->holders.count))
        return TQ_NO_NAME;
    /* A new member may have brought its user's given usage. */
    for (size_t node = holder.member; node != TQ_ROOT; node = shares->tree.nodes.items[node].parent)
        mark_stale(shares, node);
    return shares->holders.count - 1;
}

struct charge {
    const struct tq_resources *held;
    int64_t sign;
    double rate;
};

static inline void charge_node(struct tq_shares *shares, size_t node, const struct charge *charge)
{
    struct tq_share_entry *entry = &shares->entries.items[node];
    entry->running_jobs += charge->sign;
    entry->rate += charge->rate;
    /* Sums round only beyond billions of cores, and even then the last job leaves nothing. */
    if (entry->running_jobs == 0 || entry->rate < 0)
        entry->rate = 0;
    if (!shares->is_resuming)
        bill_from_now(shares, node);
    if (!tq_shares_are_instant(shares))
        return;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        shares->tree.nodes.items[node].held.of[r] += charge->sign * charge->held->of[r];
    mark_stale(shares, node);
}

static void charge_holder(struct tq_shares *shares, size_t number, const struct tq_resources *held,
                          int64_t sign)
{
    const struct tq_share_holder *holder = &shares->holders.items[number];
    const struct tq_share_node *nodes = shares->tree.nodes.items;
    double rate = rint(tq_billing_rate(shares->tree.settings, held) * TQ_RATE_OF_A_CORE);
    struct charge charge = { held, sign, (double)sign * rate };
    for (size_t node = holder->member; node != TQ_ROOT; node = nodes[node].parent)
        charge_node(shares, node, &charge);
    charge_node(shares, TQ_ROOT, &charge);
    if (shares->clock.window_count) {
        charge_node(shares, nodes[holder->member].user, &charge);
        charge_node(shares, holder->queue, &charge);
        charge_node(shares, holder->qos, &charge);
    }
}

void tq_shares_change(struct tq_shares *shares, size_t holder, const struct tq_resources *held,
                      enum tq_direction direction, int64_t now_ms)
{
    advance(shares, now_ms);
    charge_holder(shares, holder, held, direction == TQ_TAKE ? 1 : -1);
}

void tq_shares_resume(struct tq_shares *shares, size_t holder, const struct tq_resources *held)
{
    charge_holder(shares, holder, held, 1);
}

static void enter(struct tq_shares *shares, size_t node)
{
    struct tq_share_node *nodes = shares->tree.nodes.items;
    if (node != TQ_ROOT && tq_is_in_share_tree(nodes[node].kind) &&
        !tq_has_parent_shares(&nodes[node]))
        nodes[nodes[node].above].shares_below += nodes[node].share.shares;
    if (shares->tree.ranks)
        tq_share_ranks_enter(shares->tree.ranks, node);
    mark_stale(shares, node);
}

/* Shows the algorithm the node's usage. Returns its load. */
static double publish(struct tq_shares *shares, size_t number)
{
    struct tq_share_node *node = &shares->tree.nodes.items[number];
    struct tq_share_entry *entry = &shares->entries.items[number];
    entry->is_stale = false;
    node->usage = entry->at_period + node->given * shares->clock.given_weight;
    return tq_shares_are_instant(shares) ? shares->algorithm->instant_load(&shares->tree, node)
                                         : node->usage;
}

static void publish_all(struct tq_shares *shares)
{
    struct tq_share_ranks *ranks = shares->tree.ranks;
    for (size_t node = 0; node < shares->entries.count; node++) {
        double load = publish(shares, node);
        if (ranks)
            tq_share_ranks_set(ranks, node, load);
    }
    if (ranks)
        tq_share_ranks_sort(ranks);
}

static void publish_stale(struct tq_shares *shares)
{
    for (size_t i = 0; i < shares->stale.count; i++) {
        double load = publish(shares, shares->stale.items[i]);
        if (shares->tree.ranks)
            tq_share_ranks_move(shares->tree.ranks, shares->stale.items[i], load);
    }
}

bool tq_shares_update(struct tq_shares *shares, int64_t now_ms)
{
    advance(shares, now_ms);
    while (shares->entered < shares->entries.count)
        enter(shares, shares->entered++);
    if (shares->are_all_stale)
        publish_all(shares);
    else if (shares->stale.count > 0)
        publish_stale(shares);
    else
        return false;
    shares->are_all_stale = false;
    shares->stale.count = 0;
    return true;
}

tq_wide tq_shares_factor(const struct tq_shares *shares, size_t holder)
{
    if (shares->holders.items[holder].member >= shares->entered)
        return 0;
    double points =
        shares->algorithm->factor(&shares->tree, &shares->holders.items[holder]) * (double)TQ_POINT;
    /* The processor converts only to 64 bits. */
    return fabs(points) < 0x1p63 ? (int64_t)points : (tq_wide)points;
}
