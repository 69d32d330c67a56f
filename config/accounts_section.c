/* `accounts`: the tree of accounts, and the users in each. */
#include <string.h>

#include "config/credential_keys.h"
#include "config/name_rules.h"

TQ_VOCABULARY(account_keys, "parent", "priority", "shares", "target", "usage", "users")
TQ_VOCABULARY(account_spellings, "user")
TQ_VOCABULARY(member_keys, "priority", "shares", "target", "usage")

static const char *const member_foreign_names[] = { "fairshare", "shares", "fstarget", "target",
                                                    "rawusage",  "usage",  NULL };
static const char *const foreign_names[] = { "fairshare",  "shares", "fstarget", "target",
                                             "rawusage",   "usage",  "members",  "users",
                                             "parentname", "parent", NULL };

static const struct tq_key_group member_group = { .place = "in an account's user",
                                                  .keys = member_keys,
                                                  .foreign_names = member_foreign_names };

static int read_member(const struct tq_config *config, const struct tq_entry *entry,
                       struct tq_member *member, struct tq_error *err)
{
    const struct tq_value *map = entry->value;
    member->user = entry->key->text;
    /* The core falls back on the user's priority, target and usage, but cannot tell absent shares.
     */
    size_t user = tq_names_find(&config->store->listed[TQ_USER], member->user);
    member->share.shares = user == TQ_NO_NAME ? 1 : config->rules.users[user].share.shares;
    if (tq_check_name(TQ_NAME_IN_RULES, member->user, entry->key, err) != 0 ||
        tq_check_site_map(map, member->user, &member_group, err) != 0 ||
        tq_read_rank(map, "priority", &member->priority, err) != 0)
        return -1;
    member->has_priority = tq_value_get(map, "priority");
    return tq_read_share(map, &member->share, err);
}

static int read_member_map(struct tq_config *config, const struct tq_value *map,
                           struct tq_account *account, struct tq_error *err)
{
    struct tq_member *members = tq_arena_alloc(&config->store->arena, map->count * sizeof *members);
    if (!members)
        return tq_out_of_memory(err);
    account->members = members;
    for (size_t i = 0; i < map->count; i++)
        if (map->entries[i].value->kind != TQ_VALUE_UNSET &&
            read_member(config, &map->entries[i], &members[account->member_count++], err) != 0)
            return -1;
    return 0;
}

static int read_members(struct tq_config *config, const struct tq_value *map,
                        struct tq_account *account, struct tq_error *err)
{
    struct tq_arena *arena = &config->store->arena;
    const char *key;
    if (tq_find_credential_list(map, TQ_USER, &key, err) != 0)
        return -1;
    const struct tq_value *users = tq_value_given(map, key);
    if (!users)
        return 0;
    if (users->kind != TQ_VALUE_MAP) {
        struct tq_name_list checked;
        if (tq_read_name_list(config->store, map, TQ_USER, &checked, err) != 0)
            return -1;
        users = tq_value_as_map(arena, users);
    }
    return users ? read_member_map(config, users, account, err) : tq_out_of_memory(err);
}

static int read_account(struct tq_config *config, const struct tq_entry *entry, void *item,
                        struct tq_error *err)
{
    struct tq_account *account = item;
    *account = (struct tq_account){ .name = entry->key->text, .share.shares = 1 };
    const struct tq_names *known = &config->store->listed[TQ_ACCOUNT];
    const struct tq_value *map = entry->value;
    const struct tq_value *parent = NULL;
    if (tq_read_text(map, "parent", &parent, err) != 0 ||
        tq_read_rank(map, "priority", &account->priority, err) != 0 ||
        tq_read_share(map, &account->share, err) != 0 ||
        read_members(config, map, account, err) != 0)
        return -1;
    /* Slurm calls the top of the tree so. */
    if (!parent ||
        (strcmp(parent->text, "root") == 0 && tq_names_find(known, "root") == TQ_NO_NAME))
        return 0;
    size_t index;
    if (tq_find_known(known, "parent account", parent->text, parent, &index, err) != 0)
        return -1;
    const struct tq_account *accounts = account - config->rules.account_count;
    account->parent = &accounts[index];
    return 0;
}

static int explain_cycle(const struct tq_account *first, const struct tq_value *where,
                         struct tq_error *err)
{
    char path[320];
    int used = 0;
    const struct tq_account *account = first;
    do {
        used += snprintf(path + used, sizeof path - (size_t)used, "%.48s -> ", account->name);
        account = account->parent;
    } while (account != first && used < 256);
    return tq_bad_value(err, where, "the accounts' parents form a cycle: %s%s%.48s", path,
                        account == first ? "" : "... -> ", first->name);
}

/* `deep` has more accounts above it than may be. */
static int explain_depth(const struct tq_rules *rules, const struct tq_value *map,
                         const struct tq_account *deep, struct tq_error *err)
{
    const struct tq_account *above = deep->parent;
    for (size_t steps = 1; above && steps < rules->account_count; steps++)
        above = above->parent;
    /* After so many steps, what has not reached the top is on a cycle. */
    size_t index = (size_t)((above ? above : deep) - rules->accounts);
    const struct tq_value *where = tq_value_get(tq_listed_entry(map, index)->value, "parent");
    if (above)
        return explain_cycle(above, where, err);
    return tq_bad_value(err, where, "the account \"%.64s\" is more than %d deep in the tree",
                        deep->name, TQ_MAX_ACCOUNT_DEPTH);
}

static int check_tree(const struct tq_rules *rules, const struct tq_value *map,
                      struct tq_error *err)
{
    for (size_t i = 0; i < rules->account_count; i++) {
        const struct tq_account *above = &rules->accounts[i];
        for (int depth = 0; above && depth < TQ_MAX_ACCOUNT_DEPTH; depth++)
            above = above->parent;
        if (above)
            return explain_depth(rules, map, &rules->accounts[i], err);
    }
    return 0;
}

static int read_accounts(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    static const struct tq_listing listing = { TQ_ACCOUNT, &tq_accounts_section.keys,
                                               sizeof(struct tq_account), read_account };
    struct tq_rules *rules = &config->rules;
    rules->accounts = tq_read_listing(config, map, &listing, &rules->account_count, err);
    return rules->accounts ? check_tree(rules, map, err) : -1;
}

const struct tq_section tq_accounts_section = {
    .name = "accounts",
    .keys = { "in an account", account_keys, foreign_names, account_spellings },
    .read = read_accounts,
};
