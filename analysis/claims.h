/* Turns a site's shares or targets into a tree of claims. docs/results.md states the rules. */
#ifndef TQ_ANALYSIS_CLAIMS_H
#define TQ_ANALYSIS_CLAIMS_H

#include "analysis/due.h"
#include "core/directory.h"

/* The first two credentials, TQ_USER and TQ_ACCOUNT. */
#define TQ_OWNER_KINDS 2

enum tq_basis {
    TQ_BASIS_SHARES,
    TQ_BASIS_USER_TARGETS,
    TQ_BASIS_ACCOUNT_TARGETS,
};

/* "shares", "user-targets" or "account-targets" */
const char *tq_basis_name(enum tq_basis basis);

/* What users or accounts are measured against. */
enum tq_basis tq_basis_for(const struct tq_rules *rules, enum tq_credential kind);

/* Whether a user or an account has other than one share. */
bool tq_rules_give_shares(const struct tq_rules *rules);

/* Whether a user, an account, a queue or a QOS has a target. */
bool tq_rules_give_any_target(const struct tq_rules *rules);

/* Whether they have fairshare, or give a user or an account shares or a target. */
bool tq_rules_divide_usage(const struct tq_rules *rules);

/* A user within an account. */
struct tq_claimant {
    size_t name[TQ_OWNER_KINDS]; /* numbers among `names` */
};

struct tq_claimants {
    TQ_ARRAY(struct tq_claimant) list;
    struct tq_names names[TQ_OWNER_KINDS];
};

/* Fills an empty tree, and gives each claimant a leaf. False without memory. */
bool tq_claims_build(const struct tq_rules *rules, enum tq_basis basis,
                     const struct tq_claimants *claimants, struct tq_due_tree *tree,
                     size_t *leaves);

#endif
