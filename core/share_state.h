/* The inside of struct tq_shares, for core/shares.c and core/usage.c alone. */
#ifndef TQ_CORE_SHARE_STATE_H
#define TQ_CORE_SHARE_STATE_H

#include "core/share_tree.h"
#include "core/shares.h"

struct tq_share_entry {
    struct tq_ledger ledger;
    double at_period; /* what the ledger read at the start of the period */
    double rate;      /* of its running jobs; the ledger's, except while they are being resumed */
    int64_t running_jobs;
    bool is_active, is_stale;
};

struct tq_shares {
    const struct tq_fairshare *algorithm;
    struct tq_share_tree tree;
    TQ_ARRAY(struct tq_share_entry) entries; /* one for each node */
    TQ_ARRAY(double) windows;                /* the clock's count of them for each node */
    TQ_ARRAY(struct tq_share_holder) holders;
    struct tq_table holder_numbers;
    struct tq_share_clock clock;
    int64_t now_ms; /* TQ_NO_TIME until one is passed in */
    bool is_resuming;
    /* These have room for every node. Usage that does not grow stays as it is, so a period costs
     * only as much as there are active nodes. */
    TQ_ARRAY(size_t) active; /* billed in this period */
    TQ_ARRAY(size_t) stale;  /* changed since the last update */
    bool are_all_stale;
    size_t entered; /* so many nodes count in the factors */
};

static inline double *tq_shares_windows(const struct tq_shares *shares, size_t node)
{
    size_t count = shares->clock.window_count;
    return count ? shares->windows.items + node * count : NULL;
}

static inline void tq_shares_activate(struct tq_shares *shares, size_t node)
{
    if (!shares->entries.items[node].is_active)
        shares->active.items[shares->active.count++] = node;
    shares->entries.items[node].is_active = true;
}

/* Makes entries for the nodes that the tree has gained. False without memory. */
bool tq_shares_reserve(struct tq_shares *shares);

/* Starts the clock, with given usage as of `origin_ms`. */
void tq_shares_start(struct tq_shares *shares, int64_t origin_ms, int64_t now_ms);

#endif
