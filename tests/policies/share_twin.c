/* Fairshare the slow and obvious way: all usage is added up afresh, period by period, and the whole
 * tree is sorted and walked. */
#include <math.h>
#include <stdlib.h>

#include "policies/registry.h"
#include "tests/policies/share_case.h"

#define ANY (-1)
#define MOST_NODES (CASE_ACCOUNTS * (CASE_USERS + 1))

/* An account, if `user` is ANY, or else a member. */
struct node {
    int account, user;
    double level; /* Fair Tree's U / S */
};

struct twin {
    const struct share_case *history;
    const struct tq_fairshare_settings *settings;
    int64_t now_ms, period_start_ms;
    int members_left, rank, ranks[CASE_ACCOUNTS][CASE_USERS];
};

static int parent_of(const struct twin *twin, int account)
{
    const struct tq_account *all = twin->history->accounts;
    return account < CASE_LISTED_ACCOUNTS && all[account].parent ? (int)(all[account].parent - all)
                                                                 : CASE_ROOT;
}

static bool is_listed(const struct twin *twin, int account, int user)
{
    return account < CASE_LISTED_ACCOUNTS &&
           user < (int)twin->history->accounts[account].member_count;
}

static struct tq_share user_share(const struct twin *twin, int user)
{
    return user < (int)twin->history->rules.user_count ? twin->history->users[user].share
                                                       : (struct tq_share){ .shares = 1 };
}

static struct tq_share share_of(const struct twin *twin, int account, int user)
{
    if (!is_listed(twin, account, user))
        return user == ANY ? (struct tq_share){ .shares = 1 } : user_share(twin, user);
    return user == ANY ? twin->history->accounts[account].share
                       : twin->history->members[account][user].share;
}

static bool exists(const struct twin *twin, int account, int user)
{
    for (const struct case_job *job = twin->history->jobs; job < twin->history->jobs + CASE_JOBS;
         job++)
        if (job->start_ms <= twin->now_ms && job->account == account &&
            (user == ANY || job->user == user))
            return true;
    return is_listed(twin, account, user) ||
           (account == 0 && user != ANY && twin->history->users[user].account);
}

static bool is_within(const struct twin *twin, int inner, int outer)
{
    return inner == outer || (inner != CASE_ROOT && is_within(twin, parent_of(twin, inner), outer));
}

static bool is_billed_to(const struct twin *twin, const struct case_job *job, int account, int user)
{
    return user == ANY ? is_within(twin, job->account, account)
                       : job->user == user && (account == ANY || job->account == account);
}

static double weight_at(const struct twin *twin, int64_t time_ms)
{
    const struct tq_fairshare_settings *settings = twin->settings;
    if (settings->algorithm == &tq_windows) {
        int64_t age = twin->period_start_ms / settings->window_ms - time_ms / settings->window_ms;
        return age < settings->window_count ? pow((double)settings->millidecay / 1000, (double)age)
                                            : 0;
    }
    if (settings->half_life_ms == 0)
        return 1;
    return exp2((double)(time_ms - twin->period_start_ms) / (double)settings->half_life_ms);
}

/* In core-milliseconds. All usage within a period has decayed alike, by the mean over it. */
static double usage_of_job(const struct twin *twin, const struct case_job *job)
{
    const struct tq_fairshare_settings *settings = twin->settings;
    double cores = (double)job->held.of[TQ_MILLICORES] / 1000;
    double memory =
        (double)(job->held.of[TQ_MEMORY_MIB] * settings->billing.of[TQ_MEMORY_MIB]) / 1024e3;
    double gpus = (double)(job->held.of[TQ_MILLIGPUS] * settings->billing.of[TQ_MILLIGPUS]) / 1e6;
    double rate = settings->bills_largest ? fmax(cores, fmax(memory, gpus)) : cores + memory + gpus;
    int64_t step_ms =
        settings->algorithm == &tq_windows ? settings->window_ms : settings->period_ms;
    int64_t end_ms = tq_min(job->end_ms, twin->period_start_ms);
    double sum = 0;
    for (int64_t from_ms = job->start_ms / step_ms * step_ms; from_ms < end_ms;
         from_ms += step_ms) {
        double weight = weight_at(twin, from_ms);
        if (settings->algorithm != &tq_windows && settings->half_life_ms)
            weight = (weight_at(twin, from_ms + step_ms) - weight) *
                     (double)settings->half_life_ms / M_LN2 / (double)step_ms;
        int64_t billed_ms = tq_min(end_ms, from_ms + step_ms) - tq_max(job->start_ms, from_ms);
        sum += rate * weight * (double)tq_max(billed_ms, 0);
    }
    return sum;
}

static int64_t given_ms(const struct twin *twin, int account, int user)
{
    int64_t sum = 0;
    if (account == ANY) {
        for (int a = 0; a < CASE_ACCOUNTS; a++)
            sum += given_ms(twin, a, user);
        return sum;
    }
    for (int a = 0; user == ANY && a < CASE_ROOT; a++)
        sum += parent_of(twin, a) == account ? given_ms(twin, a, ANY) : 0;
    for (int u = 0; user == ANY && u < CASE_USERS; u++)
        sum += given_ms(twin, account, u);
    if (account == CASE_ROOT && user == ANY && twin->settings->algorithm == &tq_windows)
        return tq_max(sum, twin->history->queues[0].service.share.usage_ms +
                               twin->history->queues[1].service.share.usage_ms);
    return tq_max(sum, share_of(twin, account, user).usage_ms);
}

static double left_of_given(const struct twin *twin, int64_t usage_ms)
{
    return (double)usage_ms *
           weight_at(twin, tq_min(twin->history->origin_ms, twin->period_start_ms));
}

static double load_of(const struct twin *twin, int account, int user)
{
    double usage = left_of_given(twin, given_ms(twin, account, user));
    double parts[TQ_RESOURCE_COUNT] = { 0 };
    for (const struct case_job *job = twin->history->jobs; job < twin->history->jobs + CASE_JOBS;
         job++) {
        if (!is_billed_to(twin, job, account, user))
            continue;
        usage += usage_of_job(twin, job);
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            if (job->start_ms <= twin->now_ms && twin->now_ms < job->end_ms && job->held.of[r])
                parts[r] += (double)job->held.of[r] / (double)case_site.classes->capacity.of[r];
    }
    return twin->settings->algorithm == &tq_drf
               ? fmax(parts[TQ_MILLICORES], fmax(parts[TQ_MEMORY_MIB], parts[TQ_MILLIGPUS]))
               : usage;
}

/* Appends the account's children, looking through accounts with `parent` shares. */
static int list_children(const struct twin *twin, int account, struct node *nodes, int count)
{
    for (int u = 0; u < CASE_USERS; u++)
        if (exists(twin, account, u))
            nodes[count++] = (struct node){ account, u, 0 };
    for (int a = 0; a < CASE_ROOT; a++) {
        if (parent_of(twin, a) != account || !exists(twin, a, ANY))
            continue;
        if (share_of(twin, a, ANY).shares == TQ_PARENT_SHARES)
            count = list_children(twin, a, nodes, count);
        else
            nodes[count++] = (struct node){ a, ANY, 0 };
    }
    return count;
}

static double shares_below(const struct twin *twin, int account)
{
    struct node nodes[MOST_NODES];
    int64_t sum = 0;
    for (int i = list_children(twin, account, nodes, 0); i-- > 0;)
        sum += tq_max(share_of(twin, nodes[i].account, nodes[i].user).shares, 0);
    return (double)sum;
}

static int add_with_levels(const struct twin *twin, int account, struct node *nodes, int first)
{
    int count = list_children(twin, account, nodes, first);
    for (struct node *node = nodes + first; node < nodes + count; node++) {
        int64_t shares = share_of(twin, node->account, node->user).shares;
        double load = load_of(twin, node->account, node->user);
        if (shares == 0)
            node->level = INFINITY;
        else if (shares != TQ_PARENT_SHARES && load > 0)
            node->level =
                load / load_of(twin, account, ANY) * shares_below(twin, account) / (double)shares;
    }
    return count;
}

static bool are_tied(const struct node *a, const struct node *b)
{
    return a->level == b->level || fabs(a->level - b->level) < 1e-12 * fmin(a->level, b->level);
}

static int by_level_then_members(const void *first, const void *second)
{
    const struct node *a = first;
    const struct node *b = second;
    if (are_tied(a, b))
        return (a->user == ANY) - (b->user == ANY);
    return a->level < b->level ? -1 : 1;
}

/* With `is_tied`, the first member met shares the last rank given. */
static void walk(struct twin *twin, struct node *nodes, int count, bool is_tied)
{
    qsort(nodes, (size_t)count, sizeof *nodes, by_level_then_members);
    int members_at_first = twin->members_left;
    for (int i = 0; i < count; i++) {
        bool ties = (is_tied && twin->members_left == members_at_first) ||
                    (i > 0 && are_tied(&nodes[i - 1], &nodes[i]));
        if (nodes[i].user != ANY) {
            twin->rank = ties ? twin->rank : twin->members_left;
            twin->ranks[nodes[i].account][nodes[i].user] = twin->rank;
            twin->members_left--;
            continue;
        }
        struct node merged[MOST_NODES];
        int merged_count = add_with_levels(twin, nodes[i].account, merged, 0);
        while (i + 1 < count && are_tied(&nodes[i], &nodes[i + 1]))
            merged_count = add_with_levels(twin, nodes[++i].account, merged, merged_count);
        walk(twin, merged, merged_count, ties);
    }
}

static double rank_factor(struct twin *twin, const struct case_job *job)
{
    for (int a = 0; a < CASE_ACCOUNTS; a++)
        for (int u = 0; u < CASE_USERS; u++)
            twin->members_left += exists(twin, a, u);
    int member_count = twin->members_left;
    struct node top[MOST_NODES];
    walk(twin, top, add_with_levels(twin, CASE_ROOT, top, 0), false);
    return (double)twin->ranks[job->account][job->user] / member_count;
}

/* Returns the effective usage, and multiplies `shares` by the normalised shares. */
static double effective_usage(const struct twin *twin, int account, int user, double *shares)
{
    double all = load_of(twin, CASE_ROOT, ANY);
    double own = all > 0 ? load_of(twin, account, user) / all : 0;
    if (account == CASE_ROOT && user == ANY)
        return own;
    int above = user == ANY ? parent_of(twin, account) : account;
    while (share_of(twin, above, ANY).shares == TQ_PARENT_SHARES)
        above = parent_of(twin, above);
    double of_above = effective_usage(twin, above, ANY, shares);
    int64_t raw = share_of(twin, account, user).shares;
    if (raw == TQ_PARENT_SHARES)
        return of_above;
    double part = raw ? (double)raw / shares_below(twin, above) : 0;
    *shares *= part;
    return above == CASE_ROOT ? own : own + (of_above - own) * part;
}

static double gap(const struct twin *twin, struct tq_target target, double usage)
{
    double all = load_of(twin, CASE_ROOT, ANY);
    if (target.kind == TQ_TARGET_NONE || all == 0)
        return 0;
    double points = (double)target.millipercent / 1000 - 100 * usage / all;
    if (target.kind == TQ_TARGET_FLOOR)
        return fmax(points, 0);
    return target.kind == TQ_TARGET_CEILING ? fmin(points, 0) : points;
}

static double windows_factor(const struct twin *twin, const struct case_job *job)
{
    struct tq_target own = share_of(twin, job->account, job->user).target;
    double user_gap =
        is_listed(twin, job->account, job->user) && own.kind != TQ_TARGET_NONE
            ? gap(twin, own, load_of(twin, job->account, job->user))
            : gap(twin, user_share(twin, job->user).target, load_of(twin, ANY, job->user));
    int account = job->account;
    while (account != CASE_ROOT && share_of(twin, account, ANY).target.kind == TQ_TARGET_NONE)
        account = parent_of(twin, account);
    double account_gap =
        gap(twin, share_of(twin, account, ANY).target, load_of(twin, account, ANY));
    const struct tq_share *queue = &twin->history->queues[job->queue].service.share;
    double queue_usage = left_of_given(twin, queue->usage_ms);
    for (int j = 0; j < CASE_JOBS; j++)
        if (twin->history->jobs[j].queue == job->queue)
            queue_usage += usage_of_job(twin, &twin->history->jobs[j]);
    const int64_t *weights = twin->settings->gap_weights;
    return (double)weights[TQ_USER] * user_gap + (double)weights[TQ_ACCOUNT] * account_gap +
           (double)weights[TQ_QUEUE] * gap(twin, queue->target, queue_usage);
}

double twin_factor(const struct share_case *share_case, const struct case_job *job, int64_t now_ms)
{
    const struct tq_fairshare_settings *settings = &share_case->rules.fairshare;
    struct twin twin = { .history = share_case,
                         .settings = settings,
                         .now_ms = now_ms,
                         .period_start_ms = now_ms / settings->period_ms * settings->period_ms };
    if (settings->algorithm == &tq_windows)
        return windows_factor(&twin, job);
    if (settings->algorithm != &tq_classic)
        return rank_factor(&twin, job);
    double shares = 1;
    double usage = effective_usage(&twin, job->account, job->user, &shares);
    return shares > 0 ? pow(2, -usage / shares / ((double)settings->millidampening / 1000)) : 0;
}
