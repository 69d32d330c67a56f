#include "config/credential_keys.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#include "config/name_rules.h"

static const struct credential {
    const char *key, *list_key, *noun;
    size_t most;
    const char *most_text;
} credentials[TQ_CREDENTIAL_COUNT + 1] = {
    [TQ_USER] = { "user", "users", "user", 1000000, "1,000,000 users" },
    [TQ_ACCOUNT] = { "account", "accounts", "account", 1000000, "1,000,000 accounts" },
    [TQ_QUEUE] = { "queue", "queues", "queue", 10000, "10,000 queues" },
    [TQ_QOS] = { "qos", "qos", "QOS", 10000, "10,000 QOS levels" },
};

const char *tq_credential_key(size_t index)
{
    return credentials[index].key;
}

const char *tq_credential_list_key(size_t index)
{
    return credentials[index].list_key;
}

const char *tq_credential_noun(enum tq_credential credential)
{
    return credentials[credential].noun;
}

int tq_list_names(const struct tq_value *map, size_t most, const char *most_text,
                  struct tq_names *names, struct tq_error *err)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_value *key = map->entries[i].key;
        if (map->entries[i].value->kind == TQ_VALUE_UNSET)
            continue;
        if (names->texts.count == most)
            return tq_bad_value(err, key, "the site lists more than %s", most_text);
        if (tq_check_name(TQ_NAME_IN_RULES, key->text, key, err) != 0)
            return -1;
        if (tq_names_add(names, key->text) == TQ_NO_NAME)
            return tq_out_of_memory(err);
    }
    return 0;
}

int tq_list_credentials(struct tq_config_store *store, struct tq_error *err)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        const struct credential *credential = &credentials[c];
        const struct tq_value *map = tq_value_get(store->root, credential->list_key);
        if (map && (tq_check_map(map, credential->list_key, err) != 0 ||
                    tq_list_names(map, credential->most, credential->most_text, &store->listed[c],
                                  err) != 0))
            return -1;
    }
    return 0;
}

static int check_entry(const struct tq_entry *entry, const struct tq_listing *listing,
                       struct tq_error *err)
{
    const struct credential *credential = &credentials[listing->credential];
    const char *name = entry->key->text;
    size_t index;
    if (entry->value->kind == TQ_VALUE_TEXT && tq_find_word(listing->keys->keys, name, &index))
        return tq_bad_value(err, entry->key, "\"%s\" belongs %s, as in %s: {NAME: {%s: ...}}", name,
                            listing->keys->place, credential->list_key, name);
    return tq_check_site_map(entry->value, name, listing->keys, err);
}

void *tq_read_listing(struct tq_config *config, const struct tq_value *map,
                      const struct tq_listing *listing, size_t *count, struct tq_error *err)
{
    char *items = tq_arena_alloc(&config->store->arena, map->count * listing->item_size);
    if (!items) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_entry *entry = &map->entries[i];
        if (entry->value->kind == TQ_VALUE_UNSET)
            continue;
        if (check_entry(entry, listing, err) != 0 ||
            listing->read(config, entry, items + *count * listing->item_size, err) != 0)
            return NULL;
        ++*count;
    }
    return items;
}

const struct tq_entry *tq_listed_entry(const struct tq_value *map, size_t index)
{
    for (const struct tq_entry *entry = map->entries;; entry++) {
        assert(entry < map->entries + map->count);
        if (entry->value->kind != TQ_VALUE_UNSET && index-- == 0)
            return entry;
    }
}

int tq_find_known(const struct tq_names *known, const char *noun, const char *name,
                  const struct tq_value *where, size_t *index, struct tq_error *err)
{
    *index = tq_names_find(known, name);
    if (*index != TQ_NO_NAME)
        return 0;
    if (!known->texts.count)
        return tq_bad_value(err, where, "unknown %s \"%.64s\"; the site lists none", noun, name);
    struct tq_nearest_word nearest = { 0 };
    for (size_t i = 0; i < known->texts.count; i++)
        tq_consider_word(&nearest, known->texts.items[i], name);
    return tq_bad_value(err, where, "unknown %s \"%.64s\"; %s \"%.64s\"%s", noun, name,
                        nearest.is_close ? "did you mean" : "the nearest is", nearest.word,
                        nearest.is_close ? "?" : "");
}

int tq_read_unique_name(const struct tq_value *map, const char *things, struct tq_names *taken,
                        const char **name, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, "name", &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    *name = value->text;
    if (tq_check_name(TQ_NAME_IN_RULES, *name, value, err) != 0)
        return -1;
    if (tq_names_find(taken, *name) != TQ_NO_NAME)
        return tq_bad_value(err, value, "two %s are named \"%.64s\"", things, *name);
    return tq_names_add(taken, *name) == TQ_NO_NAME ? tq_out_of_memory(err) : 0;
}

struct reference {
    const struct tq_config_store *store;
    enum tq_credential credential;
};

static int check_reference(void *self, const struct tq_value *name, struct tq_error *err)
{
    const struct reference *reference = self;
    const struct tq_names *known = &reference->store->listed[reference->credential];
    if (tq_check_name(TQ_NAME_IN_RULES, name->text, name, err) != 0)
        return -1;
    if (reference->credential == TQ_USER || reference->credential == TQ_ACCOUNT ||
        !known->texts.count)
        return 0;
    size_t index;
    return tq_find_known(known, credentials[reference->credential].noun, name->text, name, &index,
                         err);
}

int tq_read_credential(const struct tq_config_store *store, const struct tq_value *map,
                       enum tq_credential credential, const char **name, struct tq_error *err)
{
    struct reference reference = { store, credential };
    const struct tq_value *value = NULL;
    if (tq_read_text(map, credentials[credential].key, &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    *name = value->text;
    return check_reference(&reference, value, err);
}

int tq_find_credential_list(const struct tq_value *map, enum tq_credential credential,
                            const char **key, struct tq_error *err)
{
    const struct credential *keys = &credentials[credential];
    *key = tq_value_given(map, keys->key) ? keys->key : keys->list_key;
    return credential == TQ_QOS ? 0 : tq_check_either(map, keys->list_key, keys->key, err);
}

int tq_read_name_list(struct tq_config_store *store, const struct tq_value *map,
                      enum tq_credential credential, struct tq_name_list *list,
                      struct tq_error *err)
{
    struct reference reference = { store, credential };
    const char *key;
    if (tq_find_credential_list(map, credential, &key, err) != 0)
        return -1;
    const struct tq_value *value = tq_value_get(map, key);
    if (value && value->kind == TQ_VALUE_TEXT && strpbrk(value->text, ", "))
        return tq_bad_value(err, value,
                            "%s \"%.64s\" could be one name or several; write a list, as in [a, b]",
                            key, value->text);
    struct tq_texts texts = { 0 };
    if (tq_read_texts(map, key, check_reference, &reference, &store->arena, &texts, err) != 0)
        return -1;
    *list = (struct tq_name_list){ texts.items, texts.count };
    return 0;
}

int tq_read_audience(struct tq_config_store *store, const struct tq_value *map,
                     struct tq_audience *audience, struct tq_error *err)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (tq_read_name_list(store, map, c, &audience->of[c], err) != 0)
            return -1;
    return 0;
}

static int read_target(const struct tq_value *map, struct tq_target *target, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(map, "target", &value, err) != 0)
        return -1;
    if (!value)
        return 0;
    size_t length = strspn(value->text, "0123456789.");
    const char *signs = value->text + length;
    const char *bound = signs + strspn(signs, "% ");
    target->kind = TQ_TARGET_BOTH_WAYS;
    if (*bound == '+' || *bound == '-')
        target->kind = *bound++ == '+' ? TQ_TARGET_FLOOR : TQ_TARGET_CEILING;
    if (!bound[strspn(bound, "% ")] && tq_parse_milli(value->text, length, &target->millipercent) &&
        target->millipercent <= 100 * TQ_MILLI)
        return 0;
    return tq_bad_value(err, value,
                        "target \"%.64s\" is not a percentage from 0 to 100, such as 25, 25+ (a "
                        "floor) or 25- (a ceiling)",
                        value->text);
}

int tq_read_share(const struct tq_value *map, struct tq_share *share, struct tq_error *err)
{
    static const struct tq_number_key shares_key = { "shares", TQ_NUMBER_WHOLE, 0, TQ_MAX_SHARES };
    static const struct tq_number_key usage_key = { "usage", TQ_NUMBER_DURATION, 0,
                                                    TQ_MAX_CORE_TIME_MS };
    const struct tq_value *shares = tq_value_get(map, "shares");
    if (shares && shares->text && strcasecmp(shares->text, "parent") == 0)
        share->shares = TQ_PARENT_SHARES;
    else if (tq_read_number(map, &shares_key, &share->shares, err) != 0)
        return -1;
    if (read_target(map, &share->target, err) != 0)
        return -1;
    return tq_read_number(map, &usage_key, &share->usage_ms, err);
}
