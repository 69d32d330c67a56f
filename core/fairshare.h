/* The settings of fairshare. core/shares.h keeps the usage, and an algorithm in policies/ turns it
 * into factors. */
#ifndef TQ_CORE_FAIRSHARE_H
#define TQ_CORE_FAIRSHARE_H

#include <stdint.h>

#include "core/credentials.h"
#include "core/resources.h"

#define TQ_PARENT_SHARES (-1) /* it has no shares of its own, and stands as its account does */
#define TQ_MAX_SHARES INT64_C(4294967295)
#define TQ_MAX_WINDOWS 64
#define TQ_MAX_FACTOR 0x1p36

enum tq_target_kind {
    TQ_TARGET_NONE,
    TQ_TARGET_BOTH_WAYS,
    TQ_TARGET_FLOOR,   /* only raises priority, while usage is below it */
    TQ_TARGET_CEILING, /* only lowers priority, while usage is above it */
};

/* A part of all usage, for the `windows` algorithm. */
struct tq_target {
    enum tq_target_kind kind;
    int64_t millipercent;
};

/* What a user, an account, a queue or a QOS is due. Queues and QOS levels have no shares. */
struct tq_share {
    int64_t shares;
    struct tq_target target;
    int64_t usage_ms; /* billed before the first event: a core for so long, at a weight of 1 */
};

struct tq_fairshare_settings;
struct tq_share_holder;
struct tq_share_node;
struct tq_share_tree;

enum tq_usage_kind {
    TQ_USAGE_DECAYS,     /* by the half-life */
    TQ_USAGE_IN_WINDOWS, /* and it is also kept for each user, queue and QOS */
};

/* An algorithm keeps nothing. It reads core/share_tree.h. */
struct tq_fairshare {
    const char *name;
    enum tq_usage_kind usage_kind;
    /* Optional: what is weighed against a node's shares at each moment, in place of its usage. */
    double (*instant_load)(const struct tq_share_tree *tree, const struct tq_share_node *node);
    bool reads_ranks; /* of core/share_ranks.h */
    double (*factor)(const struct tq_share_tree *tree, const struct tq_share_holder *holder);
    /* No factor is further from 0 than this, which is at most TQ_MAX_FACTOR. NULL: factors are from
     * 0 to 1. */
    double (*reach)(const struct tq_fairshare_settings *settings);
};

struct tq_fairshare_settings {
    const struct tq_fairshare *algorithm; /* NULL: there is no fairshare */
    int64_t period_ms;                    /* factors are those of the last multiple of it */
    int64_t half_life_ms;                 /* 0: usage never decays */
    /* In thousandths, for a core, a GiB and a GPU. A job is billed their sum over what it holds. */
    struct tq_resources billing;
    bool bills_largest;     /* the largest of those terms instead */
    int64_t millidampening; /* classic */
    /* windows: */
    int64_t window_ms, window_count, millidecay;
    int64_t gap_weights[TQ_CREDENTIAL_COUNT];
};

/* What holding `held` is billed at, in cores. */
double tq_billing_rate(const struct tq_fairshare_settings *settings,
                       const struct tq_resources *held);

#endif
