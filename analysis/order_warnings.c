/* The warnings of what the order of the queue is given and does not use, or needs and lacks. */
#include "analysis/rule_warnings.h"
#include "policies/registry.h"

static bool order_reads_fairshare(const struct tq_rules *rules)
{
    const struct tq_order *order = rules->priority.order;
    return order && order->reads && order->reads(rules) & TQ_READS_FAIRSHARE;
}

static bool steers_by_fairshare(const struct tq_rules *rules)
{
    return rules->fairshare.algorithm && order_reads_fairshare(rules);
}

/* What would tell users apart, or NULL. Fairshare between accounts needs no users. */
static const char *rule_by_user(const struct tq_summary *summary)
{
    const struct tq_rules *rules = &summary->config->rules;
    for (size_t i = 0; i < rules->limit_count; i++)
        if (rules->limits[i].per & 1u << TQ_USER)
            return "a limit per user";
    if (steers_by_fairshare(rules) && summary->division->of[TQ_ACCOUNT].count < 2)
        return "fairshare";
    return rules->prediction.predictor == &tq_recent_mean ? "the predictor" : NULL;
}

bool tq_warn_users_missing(const struct tq_summary *summary, struct tq_warning *warning)
{
    const char *rule = rule_by_user(summary);
    return rule && !summary->any_job_has[TQ_USER] &&
           tq_warn(warning, "The trace names no user, so %s takes all jobs for one user's.", rule);
}

bool tq_warn_shares_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_rules *rules = &summary->config->rules;
    bool is_asked_for = rules->fairshare.algorithm && !summary->config->has_preset_fairshare;
    if (!is_asked_for && !tq_rules_give_shares(rules) && !tq_rules_give_any_target(rules))
        return false;
    if (!order_reads_fairshare(rules))
        return tq_warn(warning,
                       "Fairshare has no weight in the priority, so shares and targets change "
                       "nothing. Give it one, as in `priority: {fairshare: 1000}`.");
    return !rules->fairshare.algorithm &&
           tq_warn(warning,
                   "There is no `policy.fairshare`, so shares and targets change nothing.");
}

bool tq_warn_targets_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_rules *rules = &summary->config->rules;
    return steers_by_fairshare(rules) && rules->fairshare.algorithm != &tq_windows &&
           tq_rules_give_any_target(rules) &&
           tq_warn(warning,
                   "The fairshare algorithm `%s` goes by shares, and ignores the targets. To go by "
                   "them, give --set policy.fairshare=windows.",
                   rules->fairshare.algorithm->name);
}

bool tq_warn_targets_missing(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_rules *rules = &summary->config->rules;
    return steers_by_fairshare(rules) && rules->fairshare.algorithm == &tq_windows &&
           !tq_rules_give_any_target(rules) &&
           tq_warn(warning, "The fairshare algorithm `windows` goes by targets, and nothing has a "
                            "`target`, so every factor is 0. To go by shares, give --set "
                            "policy.fairshare=fair-tree.");
}

/* No job stays in a queue that routes. */
static bool queues_differ(const struct tq_summary *summary)
{
    const struct tq_rules *rules = &summary->config->rules;
    const struct tq_service *first = NULL;
    for (size_t i = 0; i < rules->queue_count; i++) {
        if (rules->queues[i].route_count > 0)
            continue;
        first = first ? first : &rules->queues[i].service;
        if (rules->queues[i].service.priority != first->priority)
            return true;
    }
    return false;
}

/* With no default, a job may have no QOS, and so a priority of 0. */
static bool qos_levels_differ(const struct tq_summary *summary)
{
    const struct tq_rules *rules = &summary->config->rules;
    int32_t usual = 0;
    for (size_t i = 0; i < rules->qos_count; i++)
        usual = rules->qos[i].is_default ? rules->qos[i].priority : usual;
    for (size_t i = 0; i < rules->qos_count; i++)
        if (rules->qos[i].priority != usual)
            return true;
    return false;
}

/* Those that the site does not list have a priority of 0. */
static bool users_differ(const struct tq_summary *summary)
{
    const struct tq_rules *rules = &summary->config->rules;
    for (size_t i = 0; i < rules->user_count; i++)
        if (rules->users[i].priority)
            return true;
    for (size_t i = 0; i < rules->account_count; i++)
        for (size_t m = 0; m < rules->accounts[i].member_count; m++)
            if (rules->accounts[i].members[m].priority)
                return true;
    return false;
}

static bool accounts_differ(const struct tq_summary *summary)
{
    const struct tq_rules *rules = &summary->config->rules;
    for (size_t i = 0; i < rules->account_count; i++)
        if (rules->accounts[i].priority)
            return true;
    return false;
}

static bool jobs_differ(const struct tq_summary *summary)
{
    const struct tq_trace *trace = summary->trace;
    for (size_t row = 1; row < trace->jobs.count; row++)
        if (trace->jobs.items[row].priority != trace->jobs.items[0].priority)
            return true;
    return false;
}

static const struct ranked {
    const char *plural;
    bool (*differ)(const struct tq_summary *summary);
    enum tq_term term;
    bool is_in_rank;
} all_ranked[] = {
    { "queues", queues_differ, TQ_TERM_QUEUE, true },
    { "QOS levels", qos_levels_differ, TQ_TERM_QOS, true },
    { "users", users_differ, TQ_TERM_USER, false },
    { "accounts", accounts_differ, TQ_TERM_ACCOUNT, false },
    { "jobs", jobs_differ, TQ_TERM_JOB, true },
};

/* A script may read any, and preemption goes by rank under every order. */
static bool is_used(const struct tq_rules *rules, const struct ranked *ranked)
{
    const struct tq_priority_settings *settings = &rules->priority;
    if (ranked->is_in_rank && rules->preemption_count > 0)
        return true;
    if (!settings->order)
        return ranked->is_in_rank;
    return settings->script || settings->terms[ranked->term].weight > 0;
}

bool tq_warn_priorities_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_priority_settings *settings = &summary->config->rules.priority;
    const struct ranked *ignored[TQ_COUNT_OF(all_ranked)];
    size_t count = 0;
    for (size_t i = 0; i < TQ_COUNT_OF(all_ranked); i++)
        if (!is_used(&summary->config->rules, &all_ranked[i]) && all_ranked[i].differ(summary))
            ignored[count++] = &all_ranked[i];
    if (count == 0)
        return false;
    tq_warn(warning, "The priorities of ");
    for (size_t i = 0; i < count; i++)
        tq_warn(warning, "%s%s", tq_list_separator(i, count), ignored[i]->plural);
    tq_warn(warning, " change nothing in this `%s` order. To use them, give a weight to ",
            (settings->order ? settings->order : &tq_rank)->name);
    for (size_t i = 0; i < count; i++)
        tq_warn(warning, "%s`%s`", tq_list_separator(i, count), tq_term_name(ignored[i]->term));
    return tq_warn(warning, " under `policy.priority`.");
}
