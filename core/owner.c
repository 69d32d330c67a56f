#include "core/owner.h"

#include <stdlib.h>

#include "core/limits.h"
#include "core/rank.h"

#define NUMBER_OF_NO_NAME 0

bool tq_owners_init(struct tq_owners *owners, const struct tq_site *cut,
                    const struct tq_rules *rules, struct tq_limits *limits)
{
    *owners = (struct tq_owners){ .scopes = { .site = cut, .rules = rules }, .limits = limits };
    return tq_names_add(&owners->names, "") == NUMBER_OF_NO_NAME &&
           tq_directory_init(&owners->directory, rules) &&
           (owners->anonymous = tq_owner_of(owners, &(struct tq_credentials){ { 0 } }));
}

void tq_owners_free(struct tq_owners *owners)
{
    for (size_t i = 0; i < owners->all.count; i++) {
        free(owners->all.items[i]->ranked.items);
        free(owners->all.items[i]);
    }
    for (size_t i = 0; i < owners->histories.count; i++)
        free(owners->histories.items[i]);
    free(owners->all.items);
    free(owners->by_key.items);
    free(owners->variants.items);
    tq_tuples_free(&owners->variant_keys);
    tq_tuples_free(&owners->licence_lists);
    free(owners->histories.items);
    tq_tuples_free(&owners->keys);
    tq_names_free(&owners->names);
    tq_scopes_free(&owners->scopes);
    tq_directory_free(&owners->directory);
}

struct tq_history *tq_history_of(struct tq_owners *owners, const char *user)
{
    size_t number = tq_names_add(&owners->names, user);
    if (number == TQ_NO_NAME)
        return NULL;
    while (owners->histories.count <= number)
        if (!TQ_PUSH(owners->histories, NULL))
            return NULL;
    struct tq_history **history = &owners->histories.items[number];
    if (!*history)
        *history = calloc(1, sizeof **history);
    return *history;
}

/* Gives the credentials a place in `by_key`, and points them at names that last. TQ_NO_NAME without
 * memory. */
static size_t intern(struct tq_owners *owners, struct tq_credentials *credentials)
{
    size_t key[TQ_CREDENTIAL_COUNT];
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        const char *name = credentials->of[c];
        key[c] = name && *name ? tq_names_add(&owners->names, name) : NUMBER_OF_NO_NAME;
        if (key[c] == TQ_NO_NAME)
            return TQ_NO_NAME;
        credentials->of[c] = owners->names.texts.items[key[c]];
    }
    size_t number = tq_tuples_add(&owners->keys, key, TQ_CREDENTIAL_COUNT);
    return number == owners->by_key.count && !TQ_PUSH(owners->by_key, NULL) ? TQ_NO_NAME : number;
}

static struct tq_owner *add_owner(struct tq_owners *owners, const struct tq_identity *who,
                                  struct tq_licence_list licences)
{
    struct tq_owner *owner = calloc(1, sizeof *owner);
    if (!owner || !TQ_PUSH(owners->all, owner)) {
        free(owner);
        return NULL;
    }
    owner->who = *who;
    owner->holder = TQ_NO_NAME;
    owner->number = (int64_t)owners->all.count;
    owner->scope = tq_scope_of(&owners->scopes, who);
    owner->level = tq_rank_level(owners->directory.rules, who);
    owner->yields = tq_rules_to_yield_by(owners->directory.rules, who);
    if (owners->directory.rules->prediction.predictor &&
        !(owner->history = tq_history_of(owners, who->names.of[TQ_USER])))
        return NULL;
    return owner->scope && tq_licensed_party_of(owners->limits, who, licences, &owner->party)
               ? owner
               : NULL;
}

struct tq_owner *tq_owner_of(struct tq_owners *owners, const struct tq_credentials *credentials)
{
    struct tq_credentials given = *credentials;
    size_t given_at = intern(owners, &given);
    if (given_at == TQ_NO_NAME)
        return NULL;
    if (owners->by_key.items[given_at])
        return owners->by_key.items[given_at];
    struct tq_identity who = tq_directory_identify(&owners->directory, &given);
    size_t full_at = intern(owners, &who.names);
    if (full_at == TQ_NO_NAME)
        return NULL;
    if (!owners->by_key.items[full_at])
        owners->by_key.items[full_at] = add_owner(owners, &who, (struct tq_licence_list){ 0 });
    return owners->by_key.items[given_at] = owners->by_key.items[full_at];
}

struct tq_owner *tq_owner_variant(struct tq_owners *owners, const struct tq_owner *base,
                                  struct tq_licence_list licences)
{
    size_t key[] = { (size_t)base->number, 0 };
    if (licences.count > 0 &&
        (key[1] = tq_tuples_add(&owners->licence_lists, licences.pairs, 2 * licences.count) + 1) ==
            0)
        return NULL;
    size_t number = tq_tuples_add(&owners->variant_keys, key, TQ_COUNT_OF(key));
    if (number != owners->variants.count)
        return number == TQ_NO_NAME ? NULL : owners->variants.items[number];
    struct tq_owner *owner = add_owner(owners, &base->who, licences);
    if (owner && licences.count == 0)
        owner->party = NULL;
    return owner && TQ_PUSH(owners->variants, owner) ? owner : NULL;
}
