/* What fairshare has counted, as plain facts by name. See tq_shares_export and tq_shares_restore.
 * Under any rules, `core_ms` carries over. Where usage is kept in the same way and each account is
 * under the same parent, the books do, and factors go on to the last bit. */
#ifndef TQ_CORE_USAGE_H
#define TQ_CORE_USAGE_H

#include "core/base/names.h"
#include "core/share_ledger.h"

enum tq_sharer {
    TQ_SHARER_USER = TQ_USER, /* over all accounts */
    TQ_SHARER_ACCOUNT = TQ_ACCOUNT,
    TQ_SHARER_QUEUE = TQ_QUEUE,
    TQ_SHARER_QOS = TQ_QOS,
    TQ_SHARER_MEMBER, /* a user within an account */
};

/* One sharer's usage, with that of those below it. */
struct tq_books {
    struct tq_ledger ledger;
    double at_period;       /* what the ledger read at the start of the period */
    double given, unplaced; /* as of `origin_ms`: see core/share_tree.h */
};

struct tq_usage_fact {
    enum tq_sharer kind;
    const char *name;
    const char *parent; /* the account above a member or an account; "" is the root */
    /* Billed, and decayed to `now_ms`. It leaves out what the facts of its members and of the
     * accounts below it have, so a user's is usage that was given and is in no account yet. */
    double core_ms;
    struct tq_books books;
    const double *windows; /* `window_count` of them: see core/share_ledger.h */
};

struct tq_usage {
    int64_t now_ms;              /* TQ_NO_TIME if no time had been passed in */
    struct tq_usage_fact *facts; /* the root, then the others in the order in which they joined */
    size_t fact_count;
    /* How the books were kept. Where usage decays, the last two are 0. */
    int64_t origin_ms, period_ms, half_life_ms, window_ms;
    size_t window_count;
    /* What the facts of an exported usage point to. */
    struct tq_names names;
    double *windows;
};

#endif
