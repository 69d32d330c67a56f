/* Fails the first allocation, then the second, and so on. The sanitizers watch for leaks and
 * faults. */
#include "core/base/units.h"
#include "core/shares.h"
#include "core/why.h"
#include "policies/registry.h"
#include "tests/core/random_life.h"
#include "tests/support/story.h"
#include "tests/support/test.h"

#define JOBS 24

static long allocations_left = -1; /* until one fails; negative: none will */

static bool must_fail(void)
{
    return allocations_left >= 0 && allocations_left-- == 0;
}

/* NOLINTBEGIN(*-reserved-identifier): the linker chooses these names */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
char *__real_strdup(const char *text);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);
char *__wrap_strdup(const char *text);

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return must_fail() ? NULL : __real_realloc(block, size);
}

char *__wrap_strdup(const char *text)
{
    return must_fail() ? NULL : __real_strdup(text);
}
/* NOLINTEND(*-reserved-identifier) */

struct trial {
    struct random_case random_case;
    struct tq_policy policy;
    struct tq_sched *sched;
    struct tq_error err;
    uint64_t started[JOBS];
    size_t start_count, end_count;
};

static bool step(struct trial *trial, struct tq_event event)
{
    struct tq_decisions decisions;
    if (tq_sched_step(trial->sched, &event, &decisions, &trial->err) != 0) {
        CU_ASSERT_EQUAL(tq_sched_step(trial->sched, &event, &decisions, &trial->err), -1);
        return false;
    }
    for (size_t i = 0; i < decisions.count; i++)
        if (decisions.items[i].kind == TQ_DECISION_START)
            trial->started[trial->start_count++] = decisions.items[i].job;
    return true;
}

static bool rebuild(struct tq_sched **sched, const struct tq_site *site,
                    const struct tq_policy *policy, struct tq_error *err)
{
    struct tq_state *state = tq_sched_export(*sched, err);
    if (!state)
        return false;
    tq_sched_destroy(*sched);
    *sched = tq_sched_restore(site, policy, state, err);
    struct tq_waiting waiting = { 0 };
    bool is_explained = *sched && tq_explain_waiting(site, policy, state, &waiting, err) == 0;
    free(waiting.jobs);
    tq_state_destroy(state);
    return is_explained;
}

static bool play(struct trial *trial, struct dice *dice)
{
    trial->sched = tq_sched_create(&trial->random_case.site, &trial->policy, &trial->err);
    bool going = trial->sched != NULL;
    for (uint64_t job = 0; going && job < JOBS; job++) {
        struct tq_request request;
        int64_t time_ms = (int64_t)job * trial->random_case.tick_ms;
        struct tq_submission submission = random_submission(&trial->random_case, dice, &request);
        struct tq_credentials credentials = { { job % 3 ? "u1" : "u2", job % 5 ? "x" : NULL } };
        submission.credentials = &credentials;
        request.prefer = job % 4 ? NULL : "b";
        if (job % 3 == 2 && trial->end_count < trial->start_count)
            going = step(trial, (struct tq_event){ .kind = TQ_EVENT_END,
                                                   .time_ms = time_ms,
                                                   .job = trial->started[trial->end_count++] });
        going = going &&
                step(trial, (struct tq_event){ TQ_EVENT_SUBMIT, time_ms, job,
                                               .submission = submission }) &&
                step(trial, (struct tq_event){ .kind = TQ_EVENT_PASS, .time_ms = time_ms }) &&
                (job != JOBS / 2 ||
                 rebuild(&trial->sched, &trial->random_case.site, &trial->policy, &trial->err));
    }
    tq_sched_destroy(trial->sched);
    return going;
}

static void fail_each_allocation(uint64_t seed, struct tq_policy policy)
{
    bool finished = false;
    for (long failing = 0; !finished; failing++) {
        struct dice dice = { seed };
        struct trial trial = { .policy = policy };
        random_case_init(&trial.random_case, &dice);
        allocations_left = failing;
        finished = play(&trial, &dice);
        bool one_failed = allocations_left < 0;
        allocations_left = -1;
        REQUIRE(finished != one_failed);
        REQUIRE(finished || strcmp(trial.err.cause, "out of memory") == 0);
    }
}

TEST(every_failed_allocation_is_reported)
{
    for (uint64_t seed = 0; seed < 12; seed++)
        fail_each_allocation(seed, (struct tq_policy){ .backfill = tq_backfills[seed % 4],
                                                       .placement = tq_placements[seed % 3],
                                                       .overrun = TQ_OVERRUN_ALLOW });
}

TEST(every_failed_allocation_under_rules_is_reported)
{
    struct story story = story_begin(
        "nodes: {a: {cores: 1}}\n"
        "queues: {any: {route: [few, many]}, few: {max_cores: 1, nodes: a1}, many: {}}\n"
        "accounts: {x: {users: [u2]}}\n"
        "reservations: [{name: r, start: 9, duration: 5, nodes: a1, users: u2}]\n"
        "policy: {priority: {xfactor: 9, fairshare: 1}, fairshare: {period: 3}, predictor: "
        "recent-mean,\n"
        "  limits: [{per: user, max_jobs: {soft: 1, hard: 2}, max_waiting: 4, max_core_time: "
        "1h}]}");
    for (uint64_t seed = 0; seed < 10; seed++)
        fail_each_allocation(seed, (struct tq_policy){ .backfill = tq_backfills[seed % 5],
                                                       .placement = tq_placements[seed % 6],
                                                       .overrun = TQ_OVERRUN_ALLOW,
                                                       .rules = story.config->policy.rules });
    story_end(&story);
}

struct long_trial {
    struct player player;
    struct random_life life;
    struct tq_sched *sched;
    struct tq_error err;
    long steps;
};

static bool step_or_rebuild(void *self, const struct tq_event *event,
                            struct tq_decisions *decisions)
{
    struct long_trial *trial = self;
    bool is_going =
        ++trial->steps % 25 != 0 ||
        rebuild(&trial->sched, &trial->life.random_case.site, &trial->life.policy, &trial->err);
    if (is_going && tq_sched_step(trial->sched, event, decisions, &trial->err) == 0)
        return true;
    if (!is_going || trial->err.kind != TQ_ERROR_INPUT)
        trial->player.fault = trial->err.cause;
    return false;
}

static void make_job(void *self, uint64_t id, struct dice *dice, struct made_job *job)
{
    random_job(&((struct long_trial *)self)->life, id, dice, job);
}

static void amend_job(void *self, uint64_t id, struct dice *dice, struct made_job *job)
{
    random_amendment(&((struct long_trial *)self)->life, id, dice, job);
}

/* NULL if it is played to its end. */
static const char *play_until_it_fails(struct script script, struct long_trial *trial)
{
    *trial = (struct long_trial){ .player = { script, .job_count = 10, .self = trial,
                                              .make_job = make_job, .step = step_or_rebuild,
                                              .amend_job = script.seed % 2 ? amend_job : NULL } };
    random_life_init(&trial->life, &trial->player);
    trial->sched = tq_sched_create(&trial->life.random_case.site, &trial->life.policy, &trial->err);
    if (!trial->sched)
        return trial->err.cause;
    player_play(&trial->player);
    tq_sched_destroy(trial->sched);
    return trial->player.fault;
}

TEST(every_failed_allocation_in_a_history_with_everything_is_reported)
{
    static struct long_trial trial;
    for (long seed = 0; seed < 5; seed++) {
        bool finished = false;
        for (long failing = 0; !finished; failing++) {
            allocations_left = failing;
            const char *fault = play_until_it_fails((struct script){ .seed = seed }, &trial);
            finished = allocations_left >= 0;
            allocations_left = -1;
            REQUIRE(finished ? !fault : fault && strcmp(fault, "out of memory") == 0);
        }
    }
}

static bool count_and_restore(const struct tq_rules *rules, const struct tq_site *site)
{
    static const char *const names[] = { "", "u1", "a1", "a2", "a3", "a4" };
    struct tq_shares *shares = tq_shares_create(rules, site);
    bool going = shares != NULL;
    for (size_t i = 0; going && i < 12; i++) {
        struct tq_identity who = { .names = { { names[i / 2], names[i % 6], names[i % 3], "" } } };
        going = tq_shares_add_holder(shares, &who, 0) != TQ_NO_NAME;
    }
    struct tq_usage *usage = going ? tq_shares_export(shares) : NULL;
    tq_shares_destroy(shares);
    shares = usage ? tq_shares_create(rules, site) : NULL;
    struct tq_error err;
    going = shares && tq_shares_restore(shares, usage, 0, &err) == 0;
    tq_usage_destroy(usage);
    tq_shares_destroy(shares);
    return going;
}

TEST(fairshare_reports_every_failed_allocation)
{
    struct tq_node_class node = { .count = 1, .capacity = { { TQ_MILLI } } };
    const struct tq_account accounts[] = {
        { "a1", &accounts[1], .members = &(struct tq_member){ .user = "u2" }, .member_count = 1 },
        { .name = "a2" },
    };
    struct tq_rules rules = tq_default_rules();
    rules.accounts = accounts;
    rules.users = &(struct tq_user){ .name = "u1", .account = "a9" };
    rules.queues = &(struct tq_queue_rules){ .service.name = "q1" };
    rules.qos = &(struct tq_service){ .name = "high" };
    rules.account_count = 2;
    rules.user_count = rules.queue_count = rules.qos_count = 1;
    for (size_t i = 0; (rules.fairshare.algorithm = tq_fairshares[i]); i++) {
        bool finished = false;
        for (long failing = 0; !finished; failing++) {
            allocations_left = failing;
            finished = count_and_restore(&rules, &(struct tq_site){ &node, 1 });
            bool one_failed = allocations_left < 0;
            allocations_left = -1;
            REQUIRE(finished != one_failed);
        }
    }
}
