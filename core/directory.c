#include "core/directory.h"

#include <stdlib.h>
#include <string.h>

struct tq_membership {
    const struct tq_account *account;
    const struct tq_member *member;
};

/* NULL after the last. */
static const char *listed_name(const struct tq_rules *rules, enum tq_credential credential,
                               size_t index)
{
    if (credential == TQ_USER)
        return index < rules->user_count ? rules->users[index].name : NULL;
    if (credential == TQ_ACCOUNT)
        return index < rules->account_count ? rules->accounts[index].name : NULL;
    if (credential == TQ_QUEUE)
        return index < rules->queue_count ? rules->queues[index].service.name : NULL;
    return index < rules->qos_count ? rules->qos[index].name : NULL;
}

/* The index plus one, or 0. */
static size_t find_listed(const struct tq_directory *directory, enum tq_credential credential,
                          const char *name)
{
    uint64_t hash = tq_hash_text(0, name);
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(&directory->listed[credential], hash, &probes));)
        if (strcmp(listed_name(directory->rules, credential, found - 1), name) == 0)
            return found;
    return 0;
}

static uint64_t member_hash(const struct tq_account *account, const char *user)
{
    return tq_hash_text(account ? tq_hash_text(0, account->name) : 0, user);
}

/* With no `account`, the user's first. */
static const struct tq_membership *find_membership(const struct tq_directory *directory,
                                                   const struct tq_account *account,
                                                   const char *user)
{
    const struct tq_table *table = account ? &directory->by_member : &directory->by_user;
    uint64_t hash = member_hash(account, user);
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(table, hash, &probes));) {
        const struct tq_membership *membership = &directory->memberships.items[found - 1];
        if ((!account || membership->account == account) &&
            strcmp(membership->member->user, user) == 0)
            return membership;
    }
    return NULL;
}

static bool add_members(struct tq_directory *directory, const struct tq_account *account)
{
    for (size_t i = 0; i < account->member_count; i++) {
        const char *user = account->members[i].user;
        bool is_first = !find_membership(directory, NULL, user);
        size_t number = directory->memberships.count + 1;
        if (!TQ_PUSH(directory->memberships,
                     (struct tq_membership){ account, &account->members[i] }) ||
            !tq_table_add(&directory->by_member, member_hash(account, user), number) ||
            (is_first && !tq_table_add(&directory->by_user, member_hash(NULL, user), number)))
            return false;
    }
    return true;
}

bool tq_directory_init(struct tq_directory *directory, const struct tq_rules *rules)
{
    *directory = (struct tq_directory){ .rules = rules };
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        for (size_t i = 0; listed_name(rules, c, i); i++)
            if (!tq_table_add(&directory->listed[c], tq_hash_text(0, listed_name(rules, c, i)),
                              i + 1))
                return false;
    for (size_t i = 0; i < rules->account_count; i++)
        if (!add_members(directory, &rules->accounts[i]))
            return false;
    for (size_t i = 0; i < rules->queue_count; i++)
        if (i == 0 || rules->queues[i].service.is_default)
            directory->default_queue = rules->queues[i].service.name;
    for (size_t i = 0; i < rules->qos_count; i++)
        if (rules->qos[i].is_default)
            directory->default_qos = rules->qos[i].name;
    return true;
}

void tq_directory_free(struct tq_directory *directory)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        tq_table_free(&directory->listed[c]);
    free(directory->memberships.items);
    tq_table_free(&directory->by_member);
    tq_table_free(&directory->by_user);
}

static void fill_in(const char **name, const char *fallback)
{
    if (!*name || !**name)
        *name = fallback ? fallback : "";
}

struct tq_identity tq_directory_identify(const struct tq_directory *directory,
                                         const struct tq_credentials *given)
{
    const struct tq_rules *rules = directory->rules;
    struct tq_identity who = { .names = *given };
    const char **names = who.names.of;
    fill_in(&names[TQ_USER], NULL);
    size_t found = find_listed(directory, TQ_USER, names[TQ_USER]);
    if (found) {
        who.user = &rules->users[found - 1];
        fill_in(&names[TQ_ACCOUNT], who.user->account);
        fill_in(&names[TQ_QOS], who.user->qos);
    }
    const struct tq_membership *first = find_membership(directory, NULL, names[TQ_USER]);
    fill_in(&names[TQ_ACCOUNT], first ? first->account->name : NULL);
    fill_in(&names[TQ_QUEUE], directory->default_queue);
    fill_in(&names[TQ_QOS], directory->default_qos);
    if ((found = find_listed(directory, TQ_ACCOUNT, names[TQ_ACCOUNT]))) {
        who.account = &rules->accounts[found - 1];
        const struct tq_membership *own = find_membership(directory, who.account, names[TQ_USER]);
        who.member = own ? own->member : NULL;
    }
    if ((found = find_listed(directory, TQ_QUEUE, names[TQ_QUEUE])))
        who.queue = &rules->queues[found - 1];
    if ((found = find_listed(directory, TQ_QOS, names[TQ_QOS])))
        who.qos = &rules->qos[found - 1];
    return who;
}

int32_t tq_identity_priority(const struct tq_identity *who, enum tq_credential credential)
{
    if (credential == TQ_ACCOUNT)
        return who->account ? who->account->priority : 0;
    if (credential == TQ_QUEUE)
        return who->queue ? who->queue->service.priority : 0;
    if (credential == TQ_QOS)
        return who->qos ? who->qos->priority : 0;
    if (who->member && who->member->has_priority)
        return who->member->priority;
    return who->user ? who->user->priority : 0;
}

static const char *entry_for(const struct tq_name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return list->names[i];
    return NULL;
}

const char *tq_audience_entry(const struct tq_audience *audience, enum tq_credential credential,
                              const struct tq_identity *who)
{
    const struct tq_name_list *list = &audience->of[credential];
    const char *entry = entry_for(list, who->names.of[credential]);
    if (credential == TQ_ACCOUNT && who->account)
        for (const struct tq_account *above = who->account->parent; above && !entry;
             above = above->parent)
            entry = entry_for(list, above->name);
    return entry;
}

bool tq_audience_has(const struct tq_audience *audience, const struct tq_identity *who)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (tq_audience_entry(audience, c, who))
            return true;
    return false;
}

bool tq_audience_has_in_each(const struct tq_audience *audience, const struct tq_identity *who)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (audience->of[c].count > 0 && !tq_audience_entry(audience, c, who))
            return false;
    return true;
}
