/* Who is due how much, who has used how much, and who holds what now. */
#ifndef TQ_LIVE_SHARE_TABLE_H
#define TQ_LIVE_SHARE_TABLE_H

#include "core/share_tree.h"
#include "core/shares.h"
#include "live/deployment.h"

/* One node of the share tree, with those below it. Usage is in core-hours. */
struct tq_share_row {
    double usage;
    double windows[TQ_MAX_WINDOWS]; /* the latest first */
    double factor;                  /* of a member, unless usage is kept in windows */
    /* Of a member or an account, where jobs are counted: */
    int64_t millicores, running, waiting;
};

struct tq_share_table {
    const struct tq_rules *rules;
    const struct tq_state *state;
    struct tq_share_tree tree;
    struct tq_share_clock clock;
    struct tq_shares *shares; /* NULL if the site has no fairshare, and so no usage */
    struct tq_directory directory;
    TQ_ARRAY(struct tq_share_row) rows; /* one for each node of the tree */
};

/* Borrows both. Where it `counts_jobs`, all who have one join the tree. Returns 0, or -1 with `err`
 * filled. Call tq_share_table_free either way. */
int tq_share_table_fill(struct tq_share_table *table, const struct tq_deployment *deployment,
                        const struct tq_state *state, bool counts_jobs, struct tq_error *err);

void tq_share_table_free(struct tq_share_table *table);

/* The node's part of all shares, in per cent. */
double tq_share_table_due(const struct tq_share_table *table, size_t node);

#endif
