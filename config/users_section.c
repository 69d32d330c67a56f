/* `users`: what holds for a user in any account. */
#include "config/credential_keys.h"

TQ_VOCABULARY(user_keys, "account", "qos", "priority", "shares", "target", "usage")

static const char *const foreign_names[] = { "fairshare",
                                             "shares",
                                             "fstarget",
                                             "target",
                                             "rawusage",
                                             "usage",
                                             "defaultaccount",
                                             "account",
                                             "default_account",
                                             "account",
                                             "adef",
                                             "account",
                                             "defaultqos",
                                             "qos",
                                             "default_qos",
                                             "qos",
                                             "qdef",
                                             "qos",
                                             "accounts",
                                             "account",
                                             NULL };

static int read_user(struct tq_config *config, const struct tq_entry *entry, void *item,
                     struct tq_error *err)
{
    const struct tq_value *map = entry->value;
    struct tq_user *user = item;
    *user = (struct tq_user){ .name = entry->key->text, .share.shares = 1 };
    if (tq_read_credential(config->store, map, TQ_ACCOUNT, &user->account, err) != 0 ||
        tq_read_credential(config->store, map, TQ_QOS, &user->qos, err) != 0 ||
        tq_read_rank(map, "priority", &user->priority, err) != 0)
        return -1;
    return tq_read_share(map, &user->share, err);
}

static int read_users(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    static const struct tq_listing listing = { TQ_USER, &tq_users_section.keys,
                                               sizeof(struct tq_user), read_user };
    config->rules.users = tq_read_listing(config, map, &listing, &config->rules.user_count, err);
    return config->rules.users ? 0 : -1;
}

const struct tq_section tq_users_section = {
    .name = "users",
    .keys = { .place = "in a user", .keys = user_keys, .foreign_names = foreign_names },
    .read = read_users,
};
