#include "tests/config/support.h"

TEST(accounts_form_a_tree_in_any_order)
{
    struct tq_config *config =
        load("accounts:\n"
             "  low: {parent: top, shares: parent, priority: 3, users: [u1, u2, u1]}\n"
             "  top: {parent: root, shares: 60, usage: 900000000000h, user: u3}\n"
             "  plain:\n");
    const struct tq_account *accounts = config->rules.accounts;
    REQUIRE(config->rules.account_count == 3 && accounts[0].member_count == 2 &&
            accounts[1].member_count == 1);
    CU_ASSERT(accounts[0].parent == &accounts[1] && !accounts[1].parent && !accounts[2].parent);
    CU_ASSERT(accounts[0].share.shares == TQ_PARENT_SHARES && accounts[0].priority == 3);
    CU_ASSERT_EQUAL(accounts[1].share.usage_ms, 900000000000 * TQ_HOUR_MS);
    CU_ASSERT(accounts[1].share.shares == 60 && accounts[2].share.shares == 1);
    CU_ASSERT_STRING_EQUAL(accounts[0].members[1].user, "u2");
    CU_ASSERT_STRING_EQUAL(accounts[1].members[0].user, "u3");
    tq_config_destroy(config);
}

TEST(a_member_has_the_users_shares_unless_it_gives_its_own)
{
    struct tq_config *config = load(
        "accounts: {a: {users: {u1: , u2: {shares: 0, priority: 0}, u3: }}}\n"
        "users: {u1: {shares: 5, usage: 1h, account: b, qos: q, priority: 7}, u2: {shares: 5}}");
    const struct tq_member *members = config->rules.accounts->members;
    CU_ASSERT(members[0].share.shares == 5 && !members[0].has_priority &&
              !members[0].share.usage_ms);
    CU_ASSERT(members[1].share.shares == 0 && members[1].has_priority);
    CU_ASSERT_EQUAL(members[2].share.shares, 1);
    const struct tq_user *user = config->rules.users;
    CU_ASSERT(user->priority == 7 && user->share.usage_ms == TQ_HOUR_MS);
    CU_ASSERT_STRING_EQUAL(user->account, "b");
    CU_ASSERT_STRING_EQUAL(user->qos, "q");
    tq_config_destroy(config);
}

TEST(setting_one_user_of_a_list_keeps_the_others)
{
    struct tq_config *config = load_layers((struct layers){
        .files = { "accounts: {a: {users: [u1, u2, u3]}}" },
        .settings = { "accounts.a.users.u2.shares=3", "accounts.a.users.u1=null" } });
    const struct tq_account *account = config->rules.accounts;
    REQUIRE(account->member_count == 2);
    CU_ASSERT_EQUAL(account->members[0].share.shares, 3);
    CU_ASSERT_STRING_EQUAL(account->members[1].user, "u3");
    tq_config_destroy(config);
}

TEST(a_target_may_be_a_floor_or_a_ceiling)
{
    static const struct {
        const char *text;
        enum tq_target_kind kind;
    } cases[] = { { "2.5", TQ_TARGET_BOTH_WAYS },
                  { "2.5 %", TQ_TARGET_BOTH_WAYS },
                  { "2.5+", TQ_TARGET_FLOOR },
                  { "2.5+%", TQ_TARGET_FLOOR },
                  { "2.5%-", TQ_TARGET_CEILING } };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        char yaml[64];
        snprintf(yaml, sizeof yaml, "users: {u1: {target: %s}}", cases[i].text);
        struct tq_config *config = load(yaml);
        CU_ASSERT_EQUAL(config->rules.users->share.target.kind, cases[i].kind);
        CU_ASSERT_EQUAL(config->rules.users->share.target.millipercent, 2500);
        tq_config_destroy(config);
    }
    assert_refused("users: {u1: {target: 101}}", 1, "not a percentage from 0 to 100");
    assert_refused("users: {u1: {target: -5}}", 1, "not a percentage");
    assert_refused("users: {u1: {target: 5+-}}", 1, "not a percentage");
}

TEST(a_cycle_is_named)
{
    assert_refused("accounts:\n  a: {parent: a}", 2, "form a cycle: a -> a");
    assert_refused("accounts:\n  leaf: {parent: b}\n  b: {parent: c}\n  c: {parent: b}", 3,
                   "cycle: b -> c -> b");
}

static char *chain(int length, const char *last_parent)
{
    char *yaml = NULL;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    REQUIRE(out);
    fputs("accounts:\n", out);
    for (int i = 1; i < length; i++)
        fprintf(out, "  a%d: {parent: a%d}\n", i, i + 1);
    fprintf(out, "  a%d: {parent: %s}\n", length, last_parent);
    REQUIRE(fclose(out) == 0);
    return yaml;
}

TEST(the_tree_may_be_64_deep)
{
    char *chains[] = { chain(64, "null"), chain(65, "null"), chain(500, "a1") };
    tq_config_destroy(load(chains[0]));
    assert_refused(chains[1], 2, "\"a1\" is more than 64 deep");
    assert_refused(chains[2], 2, " -> ... -> a1");
    for (size_t i = 0; i < TQ_COUNT_OF(chains); i++)
        free(chains[i]);
}

TEST(mistakes_in_accounts_and_users)
{
    assert_refused("accounts:\n  science:\n  a: {parent: sceince}", 3,
                   "unknown parent account \"sceince\"; did you mean \"science\"?");
    assert_refused("accounts: {a: {shares: -1}}", 1, "shares is -1, but must be at least 0");
    assert_refused("accounts: {a: {usage: -1h}}", 1, "must be at least 0s");
    assert_refused("accounts: {a: {users: {u1: {share: 1}}}}", 1, "did you mean \"shares\"?");
    assert_refused("accounts: {a: {users: [{u1: 3}]}}", 1,
                   "users has a map where a single value belongs");
    assert_refused("qos: {high: {}}\nusers: {u1: {qos: hihg}}", 2, "did you mean \"high\"?");
}
