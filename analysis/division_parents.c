#include "analysis/division_parents.h"

#include <stdlib.h>

/* NULL if no account is below it. */
static struct tq_recipient *as_parent(const struct tq_division *division,
                                      const struct tq_account *account)
{
    size_t number = division->parent_numbers[account - division->rules->accounts];
    return number ? &division->parents.by_number[number - 1] : NULL;
}

static void number_parents(struct tq_division *division)
{
    const struct tq_account *accounts = division->rules->accounts;
    for (size_t i = 0; i < division->rules->account_count; i++) {
        if (accounts[i].parent && !division->parent_numbers[accounts[i].parent - accounts])
            division->parent_numbers[accounts[i].parent - accounts] = ++division->parents.count;
        size_t name = tq_names_find(&division->claimants.names[TQ_ACCOUNT], accounts[i].name);
        if (name != TQ_NO_NAME)
            division->listed[name] = &accounts[i];
    }
}

/* The first that an account counts for: itself, or else its parent. Accepts NULL. */
static const struct tq_account *first_parent(const struct tq_division *division,
                                             const struct tq_account *account)
{
    return !account || as_parent(division, account) ? account : account->parent;
}

static void add_up_received(struct tq_division *division)
{
    const struct tq_recipients *accounts = &division->of[TQ_ACCOUNT];
    for (size_t i = 0; i < accounts->count; i++)
        for (const struct tq_account *at = first_parent(division, division->listed[i]); at;
             at = at->parent)
            as_parent(division, at)->total.received += accounts->by_number[i].total.received;
}

bool tq_parents_list(struct tq_division *division)
{
    const struct tq_rules *rules = division->rules;
    struct tq_recipients *parents = &division->parents;
    division->listed = calloc(division->of[TQ_ACCOUNT].count + 1, sizeof(struct tq_account *));
    division->parent_numbers = calloc(rules->account_count + 1, sizeof(size_t));
    parents->by_number = calloc(rules->account_count + 1, sizeof(struct tq_recipient));
    parents->ranked = calloc(rules->account_count + 1, sizeof(struct tq_recipient *));
    if (!division->listed || !division->parent_numbers || !parents->by_number || !parents->ranked)
        return false;
    number_parents(division);
    for (size_t i = 0, count = 0; i < rules->account_count; i++) {
        struct tq_recipient *parent = as_parent(division, &rules->accounts[i]);
        if (parent) {
            parent->name = rules->accounts[i].name;
            parents->ranked[count++] = parent;
        }
    }
    add_up_received(division);
    return true;
}

void tq_parents_record(struct tq_division *division, size_t account, size_t interval,
                       struct tq_portion portion)
{
    for (const struct tq_account *at = first_parent(division, division->listed[account]); at;
         at = at->parent) {
        struct tq_recipient *parent = as_parent(division, at);
        parent->total.due += portion.due;
        if (parent->by_interval) {
            parent->by_interval[interval].received += portion.received;
            parent->by_interval[interval].due += portion.due;
        }
    }
}
