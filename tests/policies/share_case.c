#include "tests/policies/share_case.h"

#include "policies/registry.h"
#include "tests/support/test.h"

#define TICKS 40

static const char *const user_names[CASE_USERS] = { "u0", "u1", "u2", "u3", "" };
static const char *const account_names[CASE_ACCOUNTS] = { "a0", "a1", "a2", "a3", "u1", "new", "" };
static const char *const queue_names[CASE_QUEUES] = { "q0", "a0" };

static const struct tq_node_class only_class = {
    .name = "std",
    .count = 1,
    .capacity = { { 1000000, 4096000, 0, 64000 } },
};
const struct tq_site case_site = { &only_class, 1 };

static struct tq_share random_share(struct dice *dice, int64_t tick_ms)
{
    static const int64_t shares[] = { 1, 1, 1, 1, 2, 3, 0, TQ_PARENT_SHARES };
    struct tq_share share = { .shares = shares[roll(dice, 0, 7)] };
    share.target.kind = (enum tq_target_kind)roll(dice, TQ_TARGET_NONE, TQ_TARGET_CEILING);
    share.target.millipercent = roll(dice, 0, 60000);
    share.usage_ms = one_in(dice, 6) ? roll(dice, 1, 6) * tick_ms : 0;
    return share;
}

static void roll_settings(struct tq_fairshare_settings *settings, struct dice *dice,
                          int64_t tick_ms)
{
    settings->algorithm = tq_fairshares[roll(dice, 0, 3)];
    settings->period_ms = roll(dice, 1, 12) * tick_ms / 2;
    settings->half_life_ms = one_in(dice, 3) ? 0 : roll(dice, 4, 50) * tick_ms;
    settings->billing.of[TQ_MEMORY_MIB] = one_in(dice, 2) ? 300 : 0;
    settings->billing.of[TQ_MILLIGPUS] = one_in(dice, 2) ? 8000 : 0;
    settings->bills_largest = one_in(dice, 3);
    settings->millidampening = roll(dice, 500, 3000);
    settings->window_ms = roll(dice, 1, 20) * tick_ms / 2;
    settings->window_count = roll(dice, 1, 6);
    settings->millidecay = roll(dice, 0, 4) * 250;
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        settings->gap_weights[c] = roll(dice, 0, 3);
}

static void roll_tree(struct share_case *share_case, struct dice *dice)
{
    int64_t tick_ms = share_case->tick_ms;
    for (int a = 0; a < CASE_LISTED_ACCOUNTS; a++) {
        /* A parent is listed after its children. */
        int64_t parent = roll(dice, a + 1, CASE_LISTED_ACCOUNTS + 2);
        struct tq_account *account = &share_case->accounts[a];
        account->name = account_names[a];
        account->parent = parent < CASE_LISTED_ACCOUNTS ? &share_case->accounts[parent] : NULL;
        account->share = random_share(dice, tick_ms);
        account->members = share_case->members[a];
        account->member_count = (size_t)roll(dice, 0, 3);
        for (size_t u = 0; u < account->member_count; u++)
            share_case->members[a][u] =
                (struct tq_member){ .user = user_names[u], .share = random_share(dice, tick_ms) };
    }
    share_case->rules.user_count = (size_t)roll(dice, 0, CASE_USERS - 1);
    for (size_t u = 0; u < share_case->rules.user_count; u++) {
        share_case->users[u] =
            (struct tq_user){ .name = user_names[u], .share = random_share(dice, 0) };
        share_case->users[u].account = one_in(dice, 3) ? account_names[0] : NULL;
    }
    for (int q = 0; q < CASE_QUEUES; q++)
        share_case->queues[q].service =
            (struct tq_service){ .name = queue_names[q], .share = random_share(dice, tick_ms) };
}

static void roll_job(struct share_case *share_case, struct dice *dice, int number)
{
    struct case_job *job = &share_case->jobs[number];
    /* Jobs that are alike make ties. */
    if (number > 0 && one_in(dice, 2)) {
        *job = job[-1];
    } else {
        job->held.of[TQ_MILLICORES] = roll(dice, 1, 3) * TQ_MILLI;
        job->held.of[TQ_MEMORY_MIB] = roll(dice, 0, 3) * 5000;
        job->held.of[TQ_MILLIGPUS] = one_in(dice, 4) ? 500 : 0;
        job->start_ms = share_case->origin_ms + roll(dice, 0, TICKS / 2) * share_case->tick_ms;
        job->end_ms = job->start_ms + roll(dice, 1, TICKS / 2) * share_case->tick_ms;
    }
    job->user = (int)roll(dice, 0, CASE_USERS - 1);
    job->account = (int)roll(dice, 0, CASE_ACCOUNTS - 1);
    job->queue = (int)roll(dice, 0, CASE_QUEUES - 1);
}

void share_case_init(struct share_case *share_case, struct dice *dice)
{
    *share_case = (struct share_case){ .rules = tq_default_rules(), .tick_ms = 10 * TQ_SECOND_MS };
    share_case->origin_ms = roll(dice, 0, 9) * 3500;
    share_case->origin_ms += one_in(dice, 2) ? INT64_C(1700000000000) : 0;
    share_case->end_ms = share_case->origin_ms + (TICKS + 8) * share_case->tick_ms;
    share_case->rules.accounts = share_case->accounts;
    share_case->rules.account_count = CASE_LISTED_ACCOUNTS;
    share_case->rules.users = share_case->users;
    share_case->rules.queues = share_case->queues;
    share_case->rules.queue_count = CASE_QUEUES;
    roll_settings(&share_case->rules.fairshare, dice, share_case->tick_ms);
    roll_tree(share_case, dice);
    for (int j = 0; j < CASE_JOBS; j++)
        roll_job(share_case, dice, j);
}

static size_t add_holder(struct tq_shares *shares, struct tq_credentials names, int64_t now_ms)
{
    size_t holder = tq_shares_add_holder(shares, &(struct tq_identity){ .names = names }, now_ms);
    REQUIRE(holder != TQ_NO_NAME);
    return holder;
}

size_t holder_of(struct tq_shares *shares, const char *user, const char *account, int64_t now_ms)
{
    return add_holder(shares, (struct tq_credentials){ { user, account, "", "" } }, now_ms);
}

size_t case_holder(struct tq_shares *shares, const struct case_job *job, int64_t now_ms)
{
    struct tq_credentials names = { { user_names[job->user], account_names[job->account],
                                      queue_names[job->queue], "" } };
    return add_holder(shares, names, now_ms);
}

double factor_of(const struct tq_shares *shares, size_t holder)
{
    return (double)tq_shares_factor(shares, holder) / (double)TQ_POINT;
}

void share_case_step(const struct share_case *share_case, struct tq_shares *shares, int64_t now_ms)
{
    for (const struct case_job *job = share_case->jobs; job < share_case->jobs + CASE_JOBS; job++)
        if (job->start_ms == now_ms || job->end_ms == now_ms)
            tq_shares_change(shares, case_holder(shares, job, now_ms), &job->held,
                             job->start_ms == now_ms ? TQ_TAKE : TQ_GIVE, now_ms);
}

struct tq_shares *share_case_restore(const struct share_case *share_case,
                                     const struct tq_shares *shares, const struct tq_rules *rules,
                                     int64_t now_ms)
{
    struct tq_usage *usage = tq_shares_export(shares);
    struct tq_shares *restored = tq_shares_create(rules, &case_site);
    struct tq_error err;
    REQUIRE(usage && restored && tq_shares_restore(restored, usage, now_ms, &err) == 0);
    tq_usage_destroy(usage);
    for (const struct case_job *job = share_case->jobs + CASE_JOBS; job-- > share_case->jobs;)
        if (job->start_ms <= now_ms && now_ms < job->end_ms)
            tq_shares_resume(restored, case_holder(restored, job, now_ms), &job->held);
    return restored;
}
