#include "analysis/division.h"

#include "policies/registry.h"
#include "tests/analysis/fixture.h"

struct story_job {
    const char *user, *account;
    int64_t submit_s, start_s, end_s;
    uint32_t cores;
};

static int see(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    return tq_division_see(self, attempt) ? 0 : tq_out_of_memory(err);
}

/* The jobs are in the order of submission. */
static struct tq_division *divide(const struct tq_rules *rules, int64_t from_s,
                                  const struct story_job *jobs, size_t count)
{
    struct tq_trace *trace = fixture_trace();
    for (size_t i = 0; i < count; i++) {
        struct tq_trace_job *job =
            fixture_job(trace, jobs[i].submit_s, jobs[i].end_s - jobs[i].start_s, jobs[i].cores);
        job->user = fixture_text(trace, jobs[i].user);
        job->account = fixture_text(trace, jobs[i].account);
    }
    struct tq_division *division = tq_division_create(trace, rules, from_s * TQ_SECOND_MS);
    REQUIRE(division);
    for (size_t row = count; row-- > 0;)
        fixture_run((struct tq_observer){ .self = division, .attempt_ended = see }, trace, row,
                    jobs[row].start_s, jobs[row].end_s);
    REQUIRE(tq_division_finish(division));
    tq_trace_destroy(trace);
    return division;
}

static double due(const struct tq_division *division, enum tq_credential kind, const char *name)
{
    return tq_division_parts(division, kind, name).due;
}

static const struct story_job in_turn[] = { { "u1", "a", 0, 0, 100, 4 },
                                            { "u2", "b", 0, 100, 200, 4 } };

TEST(an_account_is_owed_nothing_once_it_is_idle)
{
    const struct tq_account accounts[] = { { .name = "a", .share.shares = 3 } };
    struct tq_rules rules = { .accounts = accounts, .account_count = 1 };
    struct tq_division *division = divide(&rules, 0, in_turn, 2);
    ASSERT_CLOSE(tq_division_parts(division, TQ_ACCOUNT, "a").received, 0.5);
    ASSERT_CLOSE(due(division, TQ_ACCOUNT, "a"), 0.375);
    ASSERT_CLOSE(due(division, TQ_USER, "u2"), 0.625);
    ASSERT_CLOSE(due(division, TQ_USER, "u3"), 0);
    ASSERT_CLOSE(division->of[TQ_ACCOUNT].misplaced / division->usage, 0.125);
    CU_ASSERT(division->interval_ms == 5000 && division->interval_count == 40);
    tq_division_destroy(division);
}

TEST(shares_begin_where_the_warm_up_ends)
{
    struct tq_rules rules = { 0 };
    struct tq_division *division = divide(&rules, 75, in_turn, 2);
    ASSERT_CLOSE(tq_division_parts(division, TQ_USER, "u1").received, 0.2);
    ASSERT_CLOSE(due(division, TQ_USER, "u1"), 0.1);
    tq_division_destroy(division);
    division = divide(&rules, 100, in_turn, 2);
    CU_ASSERT_EQUAL(division->of[TQ_USER].count, 1);
    tq_division_destroy(division);
}

static const struct story_job at_once[] = { { "u1", "a", 0, 0, 10, 1 },
                                            { "u2", "b", 0, 0, 10, 1 },
                                            { "u3", "c", 0, 0, 10, 1 },
                                            { "u1", "d", 0, 0, 10, 1 } };

TEST(targets_leave_the_rest_to_those_without)
{
    struct tq_account accounts[] = {
        { .name = "top", .share = { 1, { TQ_TARGET_FLOOR, 70000 } } },
        { .name = "a", .parent = accounts, .share.shares = 1 },
        { .name = "b", .parent = accounts, .share.shares = 1 },
    };
    struct tq_rules rules = { .accounts = accounts, .account_count = 3 };
    struct tq_division *division = divide(&rules, 0, at_once, 4);
    ASSERT_CLOSE(due(division, TQ_ACCOUNT, "a"), 0.35);
    ASSERT_CLOSE(due(division, TQ_ACCOUNT, "c"), 0.15);
    ASSERT_CLOSE(due(division, TQ_USER, "u1"), 0.5);
    tq_division_destroy(division);

    const struct tq_user users[] = { { .name = "u1",
                                       .share = { 1, { TQ_TARGET_CEILING, 10000 } } } };
    rules.users = users;
    rules.user_count = 1;
    division = divide(&rules, 0, at_once, 4);
    ASSERT_CLOSE(due(division, TQ_ACCOUNT, "a"), 0.35);
    ASSERT_CLOSE(due(division, TQ_USER, "u1"), 0.1);
    ASSERT_CLOSE(due(division, TQ_USER, "u2"), 0.45);
    tq_division_destroy(division);

    accounts[0].share.shares = 2;
    CU_ASSERT_EQUAL(tq_basis_for(&rules, TQ_ACCOUNT), TQ_BASIS_SHARES);
    rules.fairshare.algorithm = &tq_windows;
    CU_ASSERT_EQUAL(tq_basis_for(&rules, TQ_ACCOUNT), TQ_BASIS_ACCOUNT_TARGETS);
    rules.account_count = 0;
    CU_ASSERT_EQUAL(tq_basis_for(&rules, TQ_ACCOUNT), TQ_BASIS_USER_TARGETS);
}

TEST(intervals_and_those_followed_are_bounded)
{
    enum {
        USERS = TQ_MOST_FOLLOWED + 1
    };
    static char names[USERS][TQ_NUMBER_TEXT_SIZE];
    static struct story_job jobs[USERS];
    for (int64_t i = 0; i < USERS; i++) {
        tq_format_integer(names[i], i);
        jobs[i] = (struct story_job){ names[i], "", 0, 0, (i + 1) * 1000000000, 1 };
    }
    struct tq_rules rules = { 0 };
    struct tq_division *division = divide(&rules, 0, jobs, USERS);
    CU_ASSERT(division->interval_count > 30 && division->interval_count <= TQ_MOST_INTERVALS);
    CU_ASSERT_EQUAL(division->interval_ms % (7 * TQ_DAY_MS), 0);
    const struct tq_recipient *last = division->of[TQ_USER].ranked[USERS - 1];
    CU_ASSERT(strcmp(last->name, "0") == 0 && !last->by_interval);
    ASSERT_CLOSE(last->total.due / last->total.received, 1);
    tq_division_destroy(division);
}

/* The naive twin works out every second afresh. Its accounts and users go by number: the last two
 * accounts are not listed, and the very last is no account. */
enum {
    LISTED = 5,
    ACCOUNTS = LISTED + 2,
    USER_COUNT = 3,
    JOBS = 25,
    TOP = ACCOUNTS - 1,
};

static const char *const account_names[ACCOUNTS] = { "a", "b", "c", "d", "e", "unlisted", "" };
static const char *const user_names[USER_COUNT] = { "u1", "u2", "" };

struct twin {
    int parent[ACCOUNTS];
    int64_t shares[ACCOUNTS], user_shares[ACCOUNTS][USER_COUNT];
    bool has_work[ACCOUNTS][USER_COUNT];
    struct tq_portion got[TQ_MOST_INTERVALS][ACCOUNTS][USER_COUNT];
};

static int standing_of(const struct twin *twin, int account)
{
    return twin->shares[account] == TQ_PARENT_SHARES ? standing_of(twin, twin->parent[account])
                                                     : account;
}

static bool has_work_below(const struct twin *twin, int account)
{
    bool has_work = false;
    for (int user = 0; user < USER_COUNT; user++)
        has_work |= twin->has_work[account][user];
    for (int child = 0; child < TOP; child++)
        has_work |= twin->parent[child] == account && has_work_below(twin, child);
    return has_work;
}

struct claimant {
    int account, user; /* -1 for the account itself */
    int64_t shares;
};

static void hand_down(struct twin *twin, int from, double usage, size_t interval)
{
    struct claimant claimants[ACCOUNTS * (USER_COUNT + 1)];
    size_t count = 0;
    for (int a = 0; a < ACCOUNTS; a++) {
        if (a != TOP && standing_of(twin, a) == a && standing_of(twin, twin->parent[a]) == from &&
            has_work_below(twin, a))
            claimants[count++] = (struct claimant){ a, -1, twin->shares[a] };
        for (int user = 0; user < USER_COUNT; user++)
            if (standing_of(twin, a) == from && twin->has_work[a][user])
                claimants[count++] = (struct claimant){ a, user, twin->user_shares[a][user] };
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)claimants[i].shares;
    for (size_t i = 0; i < count; i++) {
        double part = sum > 0 ? usage * (double)claimants[i].shares / sum : usage / (double)count;
        if (claimants[i].user < 0)
            hand_down(twin, claimants[i].account, part, interval);
        else
            twin->got[interval][claimants[i].account][claimants[i].user].due += part;
    }
}

struct scene {
    struct twin twin;
    struct tq_account accounts[LISTED];
    struct tq_member members[LISTED];
    struct tq_user user;
    struct story_job jobs[JOBS];
    int account_of[JOBS], user_of[JOBS];
};

/* u1 is a member of every listed account, and u2 has shares of its own. */
static void draw_site(struct scene *scene, uint64_t *seed)
{
    static const int64_t choices[] = { 0, 1, 2, 7, 1000, TQ_PARENT_SHARES };
    struct twin *twin = &scene->twin;
    scene->user = (struct tq_user){ .name = "u2", .share.shares = choices[fixture_draw(seed, 5)] };
    for (int a = 0; a < ACCOUNTS; a++) {
        twin->parent[a] = TOP;
        twin->shares[a] = twin->user_shares[a][0] = twin->user_shares[a][2] = 1;
        twin->user_shares[a][1] = scene->user.share.shares;
    }
    for (int a = 0; a < LISTED; a++) {
        int parent = (int)fixture_draw(seed, a + 1);
        int64_t member_shares = choices[fixture_draw(seed, 6)];
        twin->parent[a] = parent < a ? parent : TOP;
        twin->shares[a] = choices[fixture_draw(seed, 6)];
        twin->user_shares[a][0] = member_shares == TQ_PARENT_SHARES ? 1 : member_shares;
        scene->members[a] = (struct tq_member){ .user = "u1", .share.shares = member_shares };
        scene->accounts[a] =
            (struct tq_account){ .name = account_names[a],
                                 .parent = parent < a ? &scene->accounts[parent] : NULL,
                                 .share.shares = twin->shares[a],
                                 .members = &scene->members[a],
                                 .member_count = 1 };
    }
}

static void draw_jobs(struct scene *scene, uint64_t *seed)
{
    int64_t submit_s = 0;
    for (size_t i = 0; i < JOBS; i++) {
        int user = scene->user_of[i] = (int)fixture_draw(seed, USER_COUNT);
        int account = scene->account_of[i] = (int)fixture_draw(seed, user == 0 ? TOP : ACCOUNTS);
        submit_s += fixture_draw(seed, 3) * fixture_draw(seed, 10);
        int64_t start_s = submit_s + fixture_draw(seed, 2) * fixture_draw(seed, 40);
        scene->jobs[i] = (struct story_job){
            user_names[user], account_names[account],           submit_s,
            start_s,          start_s + fixture_draw(seed, 20), 1 + (uint32_t)fixture_draw(seed, 4)
        };
    }
}

static void play_second(struct scene *scene, int64_t time_s, size_t interval)
{
    struct twin *twin = &scene->twin;
    memset(twin->has_work, 0, sizeof twin->has_work);
    double usage = 0;
    for (size_t i = 0; i < JOBS; i++) {
        const struct story_job *job = &scene->jobs[i];
        if (time_s < job->submit_s || time_s >= job->end_s)
            continue;
        double own = time_s >= job->start_s ? 1000.0 * job->cores : 0;
        twin->has_work[scene->account_of[i]][scene->user_of[i]] = true;
        twin->got[interval][scene->account_of[i]][scene->user_of[i]].received += own;
        usage += own;
    }
    hand_down(twin, TOP, usage, interval);
}

static struct tq_portion twin_portion(const struct twin *twin, size_t interval,
                                      enum tq_credential kind, const char *name)
{
    struct tq_portion sum = { 0 };
    for (int a = 0; a < ACCOUNTS; a++) {
        for (int user = 0; user < USER_COUNT; user++) {
            if (strcmp(kind == TQ_USER ? user_names[user] : account_names[a], name) == 0) {
                sum.received += twin->got[interval][a][user].received;
                sum.due += twin->got[interval][a][user].due;
            }
        }
    }
    return sum;
}

static bool agrees(const struct twin *twin, const struct tq_division *division,
                   enum tq_credential kind)
{
    const struct tq_recipients *recipients = &division->of[kind];
    double error = 0, misplaced = 0, misplaced_by_interval[TQ_MOST_INTERVALS] = { 0 };
    for (size_t r = 0; r < recipients->count; r++) {
        const struct tq_recipient *own = recipients->ranked[r];
        struct tq_portion total = { 0 };
        for (size_t i = 0; i < TQ_MOST_INTERVALS; i++) {
            struct tq_portion part = twin_portion(twin, i, kind, own->name);
            error += fabs(part.received - own->by_interval[i].received) +
                     fabs(part.due - own->by_interval[i].due);
            misplaced_by_interval[i] += fabs(part.received - part.due) / 2;
            total = (struct tq_portion){ total.received + part.received, total.due + part.due };
        }
        error += fabs(total.received - own->total.received) + fabs(total.due - own->total.due);
        misplaced += fabs(total.received - total.due) / 2;
    }
    for (size_t i = 0; i < TQ_MOST_INTERVALS; i++)
        error += fabs(misplaced_by_interval[i] - recipients->misplaced_by_interval[i]);
    return error + fabs(misplaced - recipients->misplaced) < 1e-3;
}

TEST(shares_equal_those_worked_out_second_by_second)
{
    for (uint64_t round = 0; round < 150; round++) {
        static struct scene scene;
        memset(&scene, 0, sizeof scene);
        uint64_t seed = round << 32;
        draw_site(&scene, &seed);
        draw_jobs(&scene, &seed);
        struct tq_rules rules = { .accounts = scene.accounts,
                                  .account_count = LISTED,
                                  .users = &scene.user,
                                  .user_count = 1 };
        int64_t from_s = fixture_draw(&seed, 2) * scene.jobs[JOBS / 2].submit_s, to_s = 0;
        struct tq_division *division = divide(&rules, from_s, scene.jobs, JOBS);
        for (size_t i = 0; i < JOBS; i++)
            to_s = tq_max(to_s, scene.jobs[i].end_s);
        for (int64_t time_s = from_s; time_s < to_s; time_s++)
            play_second(&scene, time_s,
                        (size_t)((time_s - from_s) * TQ_SECOND_MS / division->interval_ms));
        CU_ASSERT(division->usage > 0 && agrees(&scene.twin, division, TQ_USER));
        CU_ASSERT(agrees(&scene.twin, division, TQ_ACCOUNT));
        tq_division_destroy(division);
    }
}
