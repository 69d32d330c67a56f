#include "live/share_table.h"

#include <stdlib.h>
#include <string.h>

/* TQ_NO_NAME without memory. */
static size_t node_of(struct tq_share_table *table, enum tq_sharer kind, const char *name,
                      const char *account)
{
    size_t parent = TQ_ROOT;
    if (kind == TQ_SHARER_MEMBER)
        parent = tq_share_tree_join(&table->tree, TQ_SHARER_ACCOUNT, account, TQ_ROOT);
    size_t node =
        parent == TQ_NO_NAME ? TQ_NO_NAME : tq_share_tree_join(&table->tree, kind, name, parent);
    while (table->rows.count < table->tree.nodes.count)
        if (!TQ_PUSH(table->rows, (struct tq_share_row){ 0 }))
            return TQ_NO_NAME;
    return node;
}

static void read_windows(const struct tq_share_table *table, const struct tq_usage *usage,
                         const struct tq_usage_fact *fact, struct tq_share_row *row)
{
    const struct tq_share_clock *clock = &table->clock;
    struct tq_ledger ledger = fact->books.ledger;
    int64_t window_ms = clock->settings->window_ms;
    int64_t given_age = usage->now_ms / window_ms - usage->origin_ms / window_ms;
    memcpy(row->windows, fact->windows, clock->window_count * sizeof *row->windows);
    tq_ledger_set_rate(&ledger, row->windows, clock, ledger.rate, usage->now_ms);
    for (size_t age = 0; age < clock->window_count; age++) {
        row->windows[age] += (int64_t)age == given_age ? fact->books.given : 0;
        row->windows[age] /= TQ_RATE_OF_A_CORE * TQ_HOUR_MS;
        row->usage += clock->weights[age] * row->windows[age];
    }
}

/* A fact has only what none below it has. */
static void add_upwards(struct tq_share_table *table, size_t node, double core_ms)
{
    const struct tq_share_node *nodes = table->tree.nodes.items;
    if (nodes[node].kind == TQ_SHARER_MEMBER)
        table->rows.items[nodes[node].user].usage += core_ms / TQ_HOUR_MS;
    for (; node != TQ_ROOT; node = nodes[node].parent)
        table->rows.items[node].usage += core_ms / TQ_HOUR_MS;
    table->rows.items[TQ_ROOT].usage += core_ms / TQ_HOUR_MS;
}

static size_t holder_of(struct tq_share_table *table, const struct tq_credentials *credentials)
{
    struct tq_identity who = tq_directory_identify(&table->directory, credentials);
    return tq_shares_add_holder(table->shares, &who, table->state->now_ms);
}

static bool resume(struct tq_share_table *table, const struct tq_credentials *credentials,
                   const struct tq_run *runs, size_t run_count, bool is_suspended)
{
    struct tq_resources held = tq_runs_held(runs, run_count);
    size_t holder = holder_of(table, credentials);
    held.of[TQ_MILLICORES] *= !is_suspended;
    if (holder != TQ_NO_NAME)
        tq_shares_resume(table->shares, holder, &held);
    return holder != TQ_NO_NAME;
}

static bool resume_all(struct tq_share_table *table)
{
    const struct tq_state *state = table->state;
    bool had_memory = true;
    for (size_t i = 0; had_memory && i < state->job_count; i++) {
        const struct tq_job_fact *job = &state->jobs[i];
        had_memory =
            !job->is_running || resume(table, &job->credentials, job->runs, job->run_count, false);
    }
    for (size_t f = 0; f < state->flow_count; f++)
        for (size_t i = 0; had_memory && i < state->flows[f].instance_count; i++) {
            const struct tq_instance_fact *instance = &state->flows[f].instances[i];
            had_memory = instance->progress.is_hosted ||
                         resume(table, &state->flows[f].credentials, instance->seat.runs,
                                instance->seat.run_count, instance->progress.is_suspended);
        }
    return had_memory;
}

static bool add_fact(struct tq_share_table *table, const struct tq_usage *usage,
                     const struct tq_usage_fact *fact)
{
    size_t node = node_of(table, fact->kind, fact->name, fact->parent);
    if (node == TQ_NO_NAME)
        return false;
    if (table->clock.window_count)
        read_windows(table, usage, fact, &table->rows.items[node]);
    else
        add_upwards(table, node, fact->core_ms);
    if (fact->kind != TQ_SHARER_MEMBER || table->clock.window_count)
        return true;
    struct tq_identity who = { .names = { { fact->name, fact->parent, "", "" } } };
    size_t holder = tq_shares_add_holder(table->shares, &who, table->state->now_ms);
    if (holder != TQ_NO_NAME)
        table->rows.items[node].factor =
            (double)tq_shares_factor(table->shares, holder) / (double)TQ_POINT;
    return holder != TQ_NO_NAME;
}

static bool add_job(struct tq_share_table *table, const struct tq_credentials *credentials,
                    bool is_running, int64_t millicores)
{
    struct tq_identity who = tq_directory_identify(&table->directory, credentials);
    size_t node = node_of(table, TQ_SHARER_MEMBER, who.names.of[TQ_USER], who.names.of[TQ_ACCOUNT]);
    if (node == TQ_NO_NAME || (table->shares && holder_of(table, credentials) == TQ_NO_NAME))
        return false;
    for (; node != TQ_ROOT; node = table->tree.nodes.items[node].parent) {
        struct tq_share_row *row = &table->rows.items[node];
        row->millicores += millicores;
        row->running += is_running;
        row->waiting += !is_running;
    }
    return true;
}

static int64_t millicores_of(const struct tq_run *runs, size_t run_count)
{
    return tq_runs_held(runs, run_count).of[TQ_MILLICORES];
}

static bool add_flow(struct tq_share_table *table, const struct tq_flow_fact *flow)
{
    bool is_running = false;
    int64_t millicores = 0;
    for (size_t i = 0; i < flow->instance_count; i++) {
        const struct tq_instance_fact *instance = &flow->instances[i];
        if (instance->progress.phase < TQ_PHASE_RUNNING)
            continue;
        is_running = true;
        if (!instance->progress.is_suspended)
            millicores += millicores_of(instance->seat.runs, instance->seat.run_count);
    }
    return add_job(table, &flow->credentials, is_running, millicores);
}

static bool add_jobs(struct tq_share_table *table)
{
    const struct tq_state *state = table->state;
    bool had_memory = true;
    for (size_t i = 0; had_memory && i < state->job_count; i++) {
        const struct tq_job_fact *job = &state->jobs[i];
        had_memory = add_job(table, &job->credentials, job->is_running,
                             job->is_running ? millicores_of(job->runs, job->run_count) : 0);
    }
    for (size_t i = 0; had_memory && i < state->flow_count; i++)
        had_memory = add_flow(table, &state->flows[i]);
    return had_memory;
}

static int open_books(struct tq_share_table *table, const struct tq_site *site,
                      struct tq_error *err)
{
    const struct tq_state *state = table->state;
    const struct tq_fairshare_settings *settings = &table->rules->fairshare;
    tq_share_clock_init(&table->clock, settings, settings->algorithm->usage_kind);
    if (!(table->shares = tq_shares_create(table->rules, site)))
        return tq_out_of_memory(err);
    return state->usage ? tq_shares_restore(table->shares, state->usage, state->now_ms, err) : 0;
}

/* They are brought up to the present as a restored core's are. */
static bool read_books(struct tq_share_table *table)
{
    bool had_memory = resume_all(table);
    tq_shares_update(table->shares, table->state->now_ms);
    struct tq_usage *usage = had_memory ? tq_shares_export(table->shares) : NULL;
    had_memory = usage != NULL;
    for (size_t i = 0; had_memory && i < usage->fact_count; i++)
        had_memory = add_fact(table, usage, &usage->facts[i]);
    tq_usage_destroy(usage);
    return had_memory;
}

static void sum_shares(struct tq_share_table *table)
{
    struct tq_share_node *nodes = table->tree.nodes.items;
    for (size_t node = TQ_ROOT + 1; node < table->tree.nodes.count; node++)
        if (tq_is_in_share_tree(nodes[node].kind) && !tq_has_parent_shares(&nodes[node]))
            nodes[nodes[node].above].shares_below += nodes[node].share.shares;
}

int tq_share_table_fill(struct tq_share_table *table, const struct tq_deployment *deployment,
                        const struct tq_state *state, bool counts_jobs, struct tq_error *err)
{
    *table = (struct tq_share_table){ .rules = deployment->policy.rules, .state = state };
    if (!tq_share_tree_init(&table->tree, table->rules, deployment->site) ||
        !tq_directory_init(&table->directory, table->rules) ||
        node_of(table, TQ_SHARER_ACCOUNT, "", "") == TQ_NO_NAME)
        return tq_out_of_memory(err);
    if (table->rules->fairshare.algorithm && open_books(table, deployment->site, err) != 0)
        return -1;
    if ((counts_jobs && !add_jobs(table)) || (table->shares && !read_books(table)))
        return tq_out_of_memory(err);
    sum_shares(table);
    return 0;
}

void tq_share_table_free(struct tq_share_table *table)
{
    tq_shares_destroy(table->shares);
    tq_share_tree_free(&table->tree);
    tq_directory_free(&table->directory);
    free(table->rows.items);
}

double tq_share_table_due(const struct tq_share_table *table, size_t node)
{
    const struct tq_share_node *nodes = table->tree.nodes.items;
    double due = 100;
    for (; node != TQ_ROOT; node = nodes[node].above) {
        double all = (double)nodes[nodes[node].above].shares_below;
        if (!tq_has_parent_shares(&nodes[node]))
            due *= all > 0 ? (double)nodes[node].share.shares / all : 0;
    }
    return due;
}
