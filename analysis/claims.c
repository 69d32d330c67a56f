#include "analysis/claims.h"

#include <stdlib.h>
#include <string.h>

#define WHOLE_MILLIPERCENT (100 * TQ_MILLI)

_Static_assert(TQ_USER < TQ_OWNER_KINDS && TQ_ACCOUNT < TQ_OWNER_KINDS, "they index arrays");

const char *tq_basis_name(enum tq_basis basis)
{
    static const char *const names[] = { "shares", "user-targets", "account-targets" };
    return names[basis];
}

typedef bool share_test(const struct tq_share *share);

static bool is_uneven(const struct tq_share *share)
{
    return share->shares != 1;
}

static bool has_target(const struct tq_share *share)
{
    return share->target.kind != TQ_TARGET_NONE;
}

static bool any_account(const struct tq_rules *rules, share_test *test)
{
    for (size_t i = 0; i < rules->account_count; i++)
        if (test(&rules->accounts[i].share))
            return true;
    return false;
}

static bool any_user(const struct tq_rules *rules, share_test *test)
{
    for (size_t i = 0; i < rules->user_count; i++)
        if (test(&rules->users[i].share))
            return true;
    for (size_t i = 0; i < rules->account_count; i++)
        for (size_t m = 0; m < rules->accounts[i].member_count; m++)
            if (test(&rules->accounts[i].members[m].share))
                return true;
    return false;
}

bool tq_rules_give_shares(const struct tq_rules *rules)
{
    return any_account(rules, is_uneven) || any_user(rules, is_uneven);
}

static bool gives_targets(const struct tq_rules *rules)
{
    return any_account(rules, has_target) || any_user(rules, has_target);
}

bool tq_rules_give_any_target(const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        if (has_target(&rules->queues[i].service.share))
            return true;
    for (size_t i = 0; i < rules->qos_count; i++)
        if (has_target(&rules->qos[i].share))
            return true;
    return gives_targets(rules);
}

bool tq_rules_divide_usage(const struct tq_rules *rules)
{
    return rules->fairshare.algorithm || tq_rules_give_shares(rules) || gives_targets(rules);
}

enum tq_basis tq_basis_for(const struct tq_rules *rules, enum tq_credential kind)
{
    const struct tq_fairshare *algorithm = rules->fairshare.algorithm;
    bool steers_by_targets = algorithm && strcmp(algorithm->name, "windows") == 0;
    if (!gives_targets(rules) || (!steers_by_targets && tq_rules_give_shares(rules)))
        return TQ_BASIS_SHARES;
    bool is_by_user =
        kind == TQ_USER ? any_user(rules, has_target) : !any_account(rules, has_target);
    return is_by_user ? TQ_BASIS_USER_TARGETS : TQ_BASIS_ACCOUNT_TARGETS;
}

struct builder {
    const struct tq_claimants *claimants;
    struct tq_directory directory;
    struct tq_due_tree *tree;
    size_t *leaves;
    bool has_failed;
};

static size_t add_claim(struct builder *builder, size_t parent, int64_t weight)
{
    size_t claim = tq_due_add(builder->tree, parent, weight);
    builder->has_failed |= claim == TQ_DUE_ROOT;
    return claim;
}

static struct tq_identity identify(const struct builder *builder,
                                   const struct tq_claimant *claimant)
{
    struct tq_credentials names = { 0 };
    for (size_t kind = 0; kind < TQ_OWNER_KINDS; kind++)
        names.of[kind] = builder->claimants->names[kind].texts.items[claimant->name[kind]];
    return tq_directory_identify(&builder->directory, &names);
}

static int64_t shares_of_user(const struct tq_identity *who)
{
    int64_t shares = who->member ? who->member->share.shares
                     : who->user ? who->user->share.shares
                                 : 1;
    return shares == TQ_PARENT_SHARES ? 1 : shares;
}

/* `known` has a place for each of the rules' accounts. */
static size_t claim_of_listed(struct builder *builder, const struct tq_account *account,
                              size_t *known)
{
    if (!account)
        return TQ_DUE_ROOT;
    size_t *claim = &known[account - builder->directory.rules->accounts];
    if (*claim == TQ_DUE_ROOT) {
        size_t parent = claim_of_listed(builder, account->parent, known);
        int64_t shares = account->share.shares;
        *claim = shares == TQ_PARENT_SHARES ? parent : add_claim(builder, parent, shares);
    }
    return *claim;
}

static void build_on_shares(struct builder *builder)
{
    const struct tq_claimants *claimants = builder->claimants;
    size_t *listed = calloc(builder->directory.rules->account_count + 1, sizeof *listed);
    size_t *by_name = calloc(claimants->names[TQ_ACCOUNT].texts.count + 1, sizeof *by_name);
    builder->has_failed = !listed || !by_name;
    for (size_t i = 0; !builder->has_failed && i < claimants->list.count; i++) {
        struct tq_identity who = identify(builder, &claimants->list.items[i]);
        size_t *account = &by_name[claimants->list.items[i].name[TQ_ACCOUNT]];
        if (who.account)
            *account = claim_of_listed(builder, who.account, listed);
        else if (*account == TQ_DUE_ROOT && *who.names.of[TQ_ACCOUNT])
            *account = add_claim(builder, TQ_DUE_ROOT, 1);
        builder->leaves[i] = add_claim(builder, *account, shares_of_user(&who));
    }
    free(listed);
    free(by_name);
}

/* One for each name, then one for each of the rules' accounts. */
struct aim {
    bool is_in_use, has_target;
    int64_t millipercent;
    size_t claim;
};

/* The target that fairshare judges it by, or NULL. An account goes by the nearest that has one, and
 * `*index` is then moved to that one's aim. */
static const struct tq_share *target_of(const struct builder *builder,
                                        const struct tq_claimant *claimant, enum tq_credential kind,
                                        size_t *index)
{
    struct tq_identity who = identify(builder, claimant);
    if (kind == TQ_USER) {
        if (who.member && has_target(&who.member->share))
            return &who.member->share;
        return who.user && has_target(&who.user->share) ? &who.user->share : NULL;
    }
    const struct tq_account *account = who.account;
    while (account && !has_target(&account->share))
        account = account->parent;
    if (!account)
        return NULL;
    *index = builder->claimants->names[kind].texts.count +
             (size_t)(account - builder->directory.rules->accounts);
    return &account->share;
}

/* Those with no target split what the others leave. Weights are scaled to keep that exact. */
static void add_aims(struct builder *builder, struct aim *aims, size_t count)
{
    int64_t left = WHOLE_MILLIPERCENT, without = 0;
    for (size_t i = 0; i < count; i++) {
        left -= aims[i].millipercent;
        without += aims[i].is_in_use && !aims[i].has_target;
    }
    for (size_t i = 0; i < count; i++)
        if (aims[i].is_in_use)
            aims[i].claim =
                add_claim(builder, TQ_DUE_ROOT,
                          aims[i].has_target ? aims[i].millipercent * tq_max(without, 1) : left);
}

static void build_on_targets(struct builder *builder, enum tq_credential kind)
{
    const struct tq_claimants *claimants = builder->claimants;
    size_t count = claimants->names[kind].texts.count + builder->directory.rules->account_count;
    struct aim *aims = calloc(count + 1, sizeof *aims);
    builder->has_failed = !aims;
    if (!aims)
        return;
    size_t *aim_of = builder->leaves; /* each is read before it is replaced */
    for (size_t i = 0; i < claimants->list.count; i++) {
        aim_of[i] = claimants->list.items[i].name[kind];
        const struct tq_share *share =
            target_of(builder, &claimants->list.items[i], kind, &aim_of[i]);
        struct aim *aim = &aims[aim_of[i]];
        aim->is_in_use = true;
        aim->has_target |= share != NULL;
        aim->millipercent = tq_max(aim->millipercent, share ? share->target.millipercent : 0);
    }
    add_aims(builder, aims, count);
    for (size_t i = 0; i < claimants->list.count; i++)
        builder->leaves[i] = add_claim(builder, aims[aim_of[i]].claim, 1);
    free(aims);
}

bool tq_claims_build(const struct tq_rules *rules, enum tq_basis basis,
                     const struct tq_claimants *claimants, struct tq_due_tree *tree, size_t *leaves)
{
    struct builder builder = { .claimants = claimants, .tree = tree };
    builder.leaves = leaves;
    if (!tq_directory_init(&builder.directory, rules))
        builder.has_failed = true;
    else if (basis == TQ_BASIS_SHARES)
        build_on_shares(&builder);
    else
        build_on_targets(&builder, basis == TQ_BASIS_USER_TARGETS ? TQ_USER : TQ_ACCOUNT);
    tq_directory_free(&builder.directory);
    return !builder.has_failed;
}
