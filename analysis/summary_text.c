#include "analysis/summary.h"

#include <inttypes.h>

#include "analysis/context.h"
#include "analysis/fairness.h"
#include "analysis/history_text.h"
#include "analysis/toll.h"
#include "analysis/warnings.h"

#define MOST_GROUPS_SHOWN 12

static void add_count(struct tq_paragraph *paragraph, size_t count, const char *noun)
{
    if (count > 0)
        tq_paragraph_item(paragraph, "%s %s%s", tq_show_count(count).text, noun, tq_plural(count));
}

static void add_rules(struct tq_paragraph *paragraph, const struct tq_rules *rules)
{
    if (rules->backfill_order != TQ_BACKFILL_BY_PRIORITY)
        tq_paragraph_item(paragraph, "backfill_order %s",
                          tq_backfill_order_name(rules->backfill_order));
    if (rules->backfill_depth > 0)
        tq_paragraph_item(paragraph, "backfill_depth %" PRId64, rules->backfill_depth);
    if (rules->priority.order && rules->priority.order != &tq_rank)
        tq_paragraph_item(paragraph, "%s priority", rules->priority.order->name);
    if (rules->has_tie_seed)
        tq_paragraph_item(paragraph, "tie_seed %" PRId64, rules->tie_seed);
    if (rules->fairshare.algorithm)
        tq_paragraph_item(paragraph, "%s fairshare", rules->fairshare.algorithm->name);
    if (rules->prediction.predictor)
        tq_paragraph_item(paragraph, "%s predictor", rules->prediction.predictor->name);
    add_count(paragraph, rules->limit_count, "limit");
    add_count(paragraph, rules->reservation_count, "reservation");
    add_count(paragraph, rules->preemption_count, "preemption rule");
    add_count(paragraph, rules->pool_count, "pool");
    add_count(paragraph, rules->template_count, "template");
    if (rules->filter)
        tq_paragraph_item(paragraph, "a filter");
}

static void write_setting(const struct tq_summary *summary, FILE *out)
{
    const struct tq_config *config = summary->config;
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Machine");
    tq_add_machine(&paragraph, &config->site);
    tq_paragraph_end(&paragraph);

    const struct tq_policy *policy = &config->policy;
    paragraph = tq_paragraph_start(out, "Policy");
    tq_paragraph_item(&paragraph, "%s", policy->backfill->name);
    for (size_t i = 0; i < TQ_MAX_POLICY_KEYS; i++)
        if (policy->backfill_settings[i] != 0)
            tq_paragraph_item(&paragraph, "%s %" PRId64, policy->backfill->keys[i].name,
                              policy->backfill_settings[i]);
    add_rules(&paragraph, &config->rules);
    if (tq_site_node_count(&config->site) > 1)
        tq_paragraph_item(&paragraph, "%s placement", policy->placement->name);
    if (tq_replay_overrun(summary->trace, config) == TQ_OVERRUN_ALLOW)
        tq_paragraph_item(&paragraph, "jobs may overrun their limits");
    if (config->passes == TQ_PASSES_PER_EVENT)
        tq_paragraph_item(&paragraph, "a pass after each event");
    tq_paragraph_end(&paragraph);
}

static void write_feedback(const struct tq_summary *summary, FILE *out)
{
    const struct tq_distribution *put_off = &summary->put_off;
    if (put_off->count == 0) {
        tq_write_paragraph(out, "Feedback", "on, but no submission was put off%s",
                           tq_trace_has_users(summary->trace) ? "" : ": no job has a user");
        return;
    }
    tq_write_paragraph(out, "Feedback",
                       "%s job%s submitted later than in the trace, by %s on average and %s at "
                       "most, which is not in the wait",
                       tq_show_count(put_off->count).text, tq_plural(put_off->count),
                       tq_show_duration(put_off->mean).text, tq_show_duration(put_off->max).text);
}

static void write_jobs(const struct tq_summary *summary, FILE *out)
{
    if (summary->warmup_ms > 0)
        tq_write_paragraph(out, "Warm-up", "%s, with %s job%s simulated but not scored",
                           tq_show_duration((double)summary->warmup_ms).text,
                           tq_show_count(summary->warmup_jobs).text,
                           tq_plural(summary->warmup_jobs));
    size_t jobs = summary->all.jobs;
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Jobs");
    tq_paragraph_add(&paragraph, "%s%s", tq_show_count(jobs).text, jobs ? ":" : "");
    tq_add_outcomes(&paragraph, summary->all.outcomes);
    tq_paragraph_end(&paragraph);
    if (summary->config->has_feedback)
        write_feedback(summary, out);
    tq_write_attempts(summary, out);
    tq_write_reasons(out, "Rejected", summary->rejections, "job");
    tq_write_refusals(&summary->refusals, out);
    if (summary->missing_limits > 0)
        tq_write_paragraph(out, "Limits",
                           "%s of jobs have none and use their run time, which flatters backfill",
                           tq_show_share((double)summary->missing_limits / (double)jobs).text);
}

static void write_waits(const struct tq_summary *summary, FILE *out)
{
    const struct tq_metrics *all = &summary->all;
    tq_write_distribution_heading(out, "Wait (s)");
    tq_write_distribution(out, "  simulated", &all->wait, TQ_SECOND_MS);
    if (summary->effort && summary->effort->attempts > all->wait.count)
        tq_write_distribution(out, "  of each attempt", &summary->effort->wait, TQ_SECOND_MS);
    if (all->recorded_wait.count == 0)
        return;
    if (all->recorded_wait.count < all->wait.count) {
        fprintf(out, "Of the %s job%s with a recorded wait\n",
                tq_show_count(all->recorded_wait.count).text, tq_plural(all->recorded_wait.count));
        tq_write_distribution(out, "  simulated", &all->paired_wait, TQ_SECOND_MS);
    }
    tq_write_distribution(
        out, summary->trace->arrival_factor == 1 ? "  recorded" : "  recorded, unscaled",
        &all->recorded_wait, TQ_SECOND_MS);
}

static void write_predictions(const struct tq_predictions *predictions, FILE *out)
{
    double jobs = (double)predictions->jobs;
    if (jobs > 0)
        tq_write_paragraph(out, "Predictor", "outlived by %s of jobs, and off by %s on average",
                           tq_show_share((double)predictions->outlived / jobs).text,
                           tq_show_duration(predictions->absolute_error_ms / jobs).text);
}

static bool had_whole_machine(const struct tq_summary *summary)
{
    double whole_ms = (double)tq_site_node_count(&summary->config->site) * summary->makespan_ms;
    return !summary->effort || tq_fleet_total(summary->fleet)->up_ms >= whole_ms;
}

static void write_figures(const struct tq_summary *summary, FILE *out)
{
    if (summary->held.count > 0)
        tq_write_paragraph(
            out, "Held",
            "%s job%s by a dependency or a hold, for %s on average, which is not in the wait",
            tq_show_count(summary->held.count).text, tq_plural(summary->held.count),
            tq_show_duration(summary->held.mean).text);
    tq_write_paragraph(out, "Slowdown", "%.2f (mean bounded slowdown, tau = %s s)",
                       summary->all.bounded_slowdown, tq_show_seconds(TQ_SLOWDOWN_TAU_MS).text);
    if (!isnan(summary->all.area_response_ms))
        tq_write_paragraph(out, "Response", "%s, area-weighted",
                           tq_show_duration(summary->all.area_response_ms).text);
    tq_write_paragraph(out, "Makespan", "%s", tq_show_duration(summary->makespan_ms).text);
    if (summary->makespan_ms > 0) {
        struct tq_paragraph paragraph = tq_paragraph_start(out, "Use");
        tq_add_shares(&paragraph, summary->use);
        if (!had_whole_machine(summary))
            tq_paragraph_add(&paragraph, "(of what was up)");
        tq_paragraph_end(&paragraph);
    }
    if (tq_summary_has_long_tail(summary)) {
        struct tq_paragraph paragraph = tq_paragraph_start(out, "Allocated");
        tq_add_shares(&paragraph, summary->allocated);
        tq_paragraph_add(&paragraph, "in the %s until the last submission",
                         tq_show_duration(summary->arrivals_ms).text);
        tq_paragraph_end(&paragraph);
    }
}

static struct tq_fitted_row group_row(const struct tq_summary *summary, enum tq_grouping by,
                                      size_t index)
{
    const char *name = summary->by[by].groups->list.items[index].name;
    const struct tq_metrics *metrics = &summary->by[by].metrics[index];
    struct tq_portion parts = { NAN, NAN };
    tq_group_parts(summary, by, name, &parts);
    struct tq_fitted_row row = {
        .cells = { tq_show_count(metrics->jobs), tq_show_number(metrics->core_ms / TQ_HOUR_MS),
                   tq_show_seconds(metrics->wait.mean), tq_show_seconds(metrics->wait.p95),
                   tq_show_number(metrics->bounded_slowdown), tq_show_share(parts.received),
                   tq_show_share(parts.due) },
    };
    snprintf(row.label, sizeof row.label, "  %s", tq_show_name(name).text);
    return row;
}

static void write_without_shares(FILE *out, struct tq_fitted_row row)
{
    const struct tq_figure *cells = row.cells;
    tq_write_row(out, row.label,
                 (const char *const[]){ cells[0].text, cells[1].text, cells[2].text, cells[3].text,
                                        cells[4].text });
}

static void write_breakdown(const struct tq_summary *summary, enum tq_grouping by, FILE *out)
{
    struct tq_fitted_row rows[1 + MOST_GROUPS_SHOWN] = { {
        .cells = { { "jobs" },
                   { "core-hours" },
                   { "wait (s)" },
                   { "p95 (s)" },
                   { "slowdown" },
                   { "received" },
                   { "due" } },
    } };
    snprintf(rows[0].label, sizeof rows[0].label, "By %s%s", tq_grouping_names[by],
             by == TQ_BY_SIZE ? " (cores)" : "");
    size_t count = summary->by[by].groups->list.count;
    size_t shown =
        tq_grouping_is_ranged(by) || count <= MOST_GROUPS_SHOWN ? count : MOST_GROUPS_SHOWN;
    fputc('\n', out);
    if (by == TQ_BY_USER || by == TQ_BY_ACCOUNT) {
        for (size_t i = 0; i < shown; i++)
            rows[1 + i] = group_row(summary, by, i);
        tq_write_fitted_table(out, rows, 1 + shown);
    } else {
        write_without_shares(out, rows[0]);
        for (size_t i = 0; i < shown; i++)
            write_without_shares(out, group_row(summary, by, i));
    }
    if (shown < count)
        fprintf(out, "  and %s more with fewer jobs; --json has them all\n",
                tq_show_count(count - shown).text);
}

static void write_by_gpus(const struct tq_breakdown *breakdown, FILE *out)
{
    fputc('\n', out);
    tq_write_row(out, "By gpus (GPU-hours)",
                 (const char *const[]){ "jobs", "useful", "lost", "wait (s)", "p95 (s)" });
    for (size_t i = 0; i < breakdown->groups->list.count; i++) {
        const struct tq_metrics *metrics = &breakdown->metrics[i];
        struct tq_fitted_row row = {
            .cells = { tq_show_count(metrics->jobs),
                       tq_show_number(metrics->useful_gpu_ms / TQ_HOUR_MS),
                       tq_show_number(metrics->lost_gpu_ms / TQ_HOUR_MS),
                       tq_show_seconds(metrics->wait.mean), tq_show_seconds(metrics->wait.p95) },
        };
        snprintf(row.label, sizeof row.label, "  %s", breakdown->groups->list.items[i].name);
        write_without_shares(out, row);
    }
}

static void write_parent_accounts(const struct tq_division *division, FILE *out)
{
    const struct tq_recipients *parents = &division->parents;
    if (parents->count == 0)
        return;
    fputc('\n', out);
    tq_write_row(out, "With accounts below",
                 (const char *const[TQ_TABLE_CELLS]){ "received", "due" });
    for (size_t i = 0; i < parents->count && i < MOST_GROUPS_SHOWN; i++) {
        struct tq_portion parts = tq_recipient_parts(division, parents->ranked[i]);
        char label[sizeof(struct tq_figure) + 2];
        snprintf(label, sizeof label, "  %s", tq_show_name(parents->ranked[i]->name).text);
        tq_write_row(out, label,
                     (const char *const[TQ_TABLE_CELLS]){ tq_show_share(parts.received).text,
                                                          tq_show_share(parts.due).text });
    }
    if (parents->count > MOST_GROUPS_SHOWN)
        fprintf(out, "  and %s more that received less; -o has them all\n",
                tq_show_count(parents->count - MOST_GROUPS_SHOWN).text);
}

void tq_summary_write_text(const struct tq_summary *summary, const char *trace_name, FILE *out)
{
    tq_write_trace_rows(out, summary->trace, trace_name);
    write_setting(summary, out);
    tq_write_history(summary, out);
    write_jobs(summary, out);
    if (summary->all.wait.count > 0) {
        fputc('\n', out);
        write_waits(summary, out);
        fputc('\n', out);
        write_figures(summary, out);
        tq_write_work(summary, out);
    }
    tq_write_fleet(summary, out);
    if (summary->all.wait.count > 0) {
        write_predictions(&summary->predictions, out);
        tq_write_fairness(summary, out);
    }
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++) {
        if (!summary->by[by].groups)
            continue;
        if (by == TQ_BY_GPUS)
            write_by_gpus(&summary->by[by], out);
        else
            write_breakdown(summary, by, out);
        if (by == TQ_BY_ACCOUNT)
            write_parent_accounts(summary->division, out);
    }
    struct tq_warning warning;
    for (size_t cursor = 0, count = 0; tq_next_warning(summary, &cursor, &warning); count++) {
        if (count == 0)
            fputc('\n', out);
        tq_write_paragraph(out, "Warning", "%s", warning.message);
    }
}
