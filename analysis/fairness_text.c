#include "analysis/fairness.h"

#include "analysis/text.h"

/* Less than this would be shown as no difference. */
#define LEAST_GAP_SHOWN 0.0005

static const enum tq_grouping grouping_of[TQ_OWNER_KINDS] = {
    [TQ_USER] = TQ_BY_USER, [TQ_ACCOUNT] = TQ_BY_ACCOUNT
};

bool tq_group_parts(const struct tq_summary *summary, enum tq_grouping by, const char *name,
                    struct tq_portion *parts)
{
    for (enum tq_credential kind = 0; summary->division && kind < TQ_OWNER_KINDS; kind++) {
        if (grouping_of[kind] == by) {
            *parts = tq_division_parts(summary->division, kind, name);
            return true;
        }
    }
    return false;
}

static void write_spread(const struct tq_summary *summary, FILE *out)
{
    const struct tq_user_waits *waits = &summary->user_waits;
    tq_write_paragraph(
        out, "Users",
        "%s, with mean waits of %s s (median), %s s (p95) and %s s (the worst, user %s); "
        "Jain's index %.2f",
        tq_show_count(waits->means.count).text, tq_show_seconds(waits->means.median).text,
        tq_show_seconds(waits->means.p95).text, tq_show_seconds(waits->means.max).text,
        tq_show_name(tq_trace_text(summary->trace, waits->worst_user)).text, waits->jain_index);
}

static void write_starved(const struct tq_summary *summary, FILE *out)
{
    const struct tq_trace *trace = summary->trace;
    const struct tq_trace_job *job = &trace->jobs.items[summary->user_waits.starved_row];
    char id[TQ_NUMBER_TEXT_SIZE], submit[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(submit, tq_summary_submit_ms(summary, summary->user_waits.starved_row));
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Starved");
    tq_paragraph_item(&paragraph, "job %s", tq_show_name(tq_trace_job_id(trace, job, id)).text);
    if (job->user)
        tq_paragraph_add(&paragraph, "of user %s",
                         tq_show_name(tq_trace_text(trace, job->user)).text);
    tq_paragraph_item(&paragraph, "submitted at %s", submit);
    tq_paragraph_item(&paragraph, "waited %s", tq_show_duration(summary->all.wait.max).text);
    tq_paragraph_end(&paragraph);
}

static void write_shares(const struct tq_division *division, enum tq_credential kind, FILE *out)
{
    const struct tq_recipients *recipients = &division->of[kind];
    const char *noun = tq_grouping_names[grouping_of[kind]];
    double gap = recipients->misplaced / division->usage;
    if (gap < LEAST_GAP_SHOWN) {
        tq_write_paragraph(out, "Shares", "each %s received its due", noun);
        return;
    }
    const struct tq_recipient *above = tq_furthest_from_due(recipients, 1),
                              *below = tq_furthest_from_due(recipients, -1);
    tq_write_paragraph(
        out, "Shares",
        "%s %s gains most (%s received, %s due), and %s loses most (%s, %s); the gap over all "
        "%ss is %s",
        noun, tq_show_name(above->name).text,
        tq_show_share(above->total.received / division->usage).text,
        tq_show_share(above->total.due / division->usage).text, tq_show_name(below->name).text,
        tq_show_share(below->total.received / division->usage).text,
        tq_show_share(below->total.due / division->usage).text, noun, tq_show_share(gap).text);
}

/* Unasked, only the top level that the site divides usage over is shown. */
static bool shows_shares(const struct tq_summary *summary, enum tq_credential kind)
{
    const struct tq_division *division = summary->division;
    if (!division || division->of[kind].count < 2 || division->usage == 0)
        return false;
    const struct tq_recipients *accounts = &division->of[TQ_ACCOUNT];
    bool users_are_top = accounts->count < 2 || accounts->basis == TQ_BASIS_USER_TARGETS;
    return summary->by[grouping_of[kind]].groups ||
           (tq_rules_divide_usage(division->rules) && users_are_top == (kind == TQ_USER));
}

static bool has_several_accounts(const struct tq_trace *trace)
{
    for (size_t row = 1; row < trace->jobs.count; row++)
        if (trace->jobs.items[row].account != trace->jobs.items[0].account)
            return true;
    return false;
}

void tq_write_fairness(const struct tq_summary *summary, FILE *out)
{
    if (shows_shares(summary, TQ_ACCOUNT))
        write_shares(summary->division, TQ_ACCOUNT, out);
    if (shows_shares(summary, TQ_USER))
        write_shares(summary->division, TQ_USER, out);
    if (summary->waited == 0)
        return;
    bool has_several_users = summary->user_waits.means.count > 1;
    if (has_several_users)
        write_spread(summary, out);
    if (has_several_users || has_several_accounts(summary->trace))
        write_starved(summary, out);
}

const struct tq_recipient *tq_furthest_from_due(const struct tq_recipients *recipients, double sign)
{
    const struct tq_recipient *found = recipients->ranked[0];
    for (size_t i = 1; i < recipients->count; i++) {
        struct tq_portion own = recipients->ranked[i]->total;
        if (sign * (own.received - own.due) > sign * (found->total.received - found->total.due))
            found = recipients->ranked[i];
    }
    return found;
}
