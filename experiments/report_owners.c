/* Users and accounts: their shares, and what they asked for against what they used. */
#include "experiments/report_cells.h"

#define MOST_FOLLOWED_OVER_TIME 4
#define MIB_A_GIB 1024

static const struct owners {
    const char *noun, *heading, *chart_name, *title, *course_name, *course_title;
} owners_of[TQ_OWNER_KINDS] = {
    [TQ_USER] = { "user", "User", "user-shares", "Usage received and due, by user",
                  "user-shares-over-time", "Usage above or below their due, of the largest users" },
    [TQ_ACCOUNT] = { "account", "Account", "account-shares", "Usage received and due, by account",
                     "account-shares-over-time",
                     "Usage above or below their due, of the largest accounts" },
};

static void list_shares(const struct tq_division *division, const struct tq_recipients *recipients,
                        const char *heading, struct tq_page *page)
{
    struct tq_sheet table = TQ_SHEET(heading, "Received", "Due");
    for (size_t i = 0; i < recipients->count && i < TQ_MOST_LISTED; i++) {
        struct tq_portion parts = tq_recipient_parts(division, recipients->ranked[i]);
        tq_sheet_name(&table, recipients->ranked[i]->name);
        tq_sheet_share(&table, parts.received);
        tq_sheet_share(&table, parts.due);
    }
    tq_page_put_table(page, &table);
}

static void chart_shares(const struct tq_division *division, enum tq_credential kind,
                         struct tq_page *page)
{
    const struct tq_recipients *recipients = &division->of[kind];
    const struct owners *owners = &owners_of[kind];
    struct tq_sheet data = TQ_SHEET("share", owners->noun, "percent");
    for (size_t i = 0; i < recipients->count && i < TQ_MOST_LISTED; i++) {
        struct tq_portion parts = tq_recipient_parts(division, recipients->ranked[i]);
        tq_sheet_bar(&data, "received", recipients->ranked[i]->name, 100 * parts.received);
        tq_sheet_bar(&data, "due", recipients->ranked[i]->name, 100 * parts.due);
    }
    tq_page_put_chart(page,
                      (struct tq_chart){ .name = owners->chart_name,
                                         .title = owners->title,
                                         .kind = TQ_CHART_PAIRED_BARS,
                                         .x = { "Share of all usage (%)" },
                                         .y = { owners->heading } },
                      &data);
}

static void chart_shares_over_time(const struct tq_report *report, enum tq_credential kind,
                                   struct tq_page *page)
{
    const struct tq_division *division = report->summary->division;
    const struct tq_recipients *recipients = &division->of[kind];
    struct tq_report_time time = tq_time_of_report(report);
    struct tq_sheet data = TQ_SHEET(owners_of[kind].noun, time.unit, "points_above_due");
    for (size_t rank = 0; rank < recipients->count && rank < MOST_FOLLOWED_OVER_TIME; rank++)
        for (size_t i = 0; i < division->interval_count; i++) {
            struct tq_portion own = recipients->ranked[rank]->by_interval[i];
            int64_t from_ms = division->from_ms + (int64_t)i * division->interval_ms;
            int64_t to_ms = tq_min(from_ms + division->interval_ms, division->to_ms);
            tq_sheet_point(&data, recipients->ranked[rank]->name,
                           tq_time_place(&time, (double)(from_ms + to_ms) / 2),
                           100 * tq_ratio(own.received - own.due, division->usage_by_interval[i]));
        }
    tq_page_put_chart(page,
                      (struct tq_chart){ .name = owners_of[kind].course_name,
                                         .title = owners_of[kind].course_title,
                                         .kind = TQ_CHART_LINES,
                                         .x = tq_time_axis(&time),
                                         .y = { "Received less due (% of all usage)",
                                                .has_mark = true, .mark_label = "as due" } },
                      &data);
}

static void tell_shares(const struct tq_division *division, enum tq_credential kind,
                        struct tq_page *page)
{
    const struct tq_recipients *recipients = &division->of[kind];
    if (recipients->count < 2)
        return;
    tq_page_paragraph(page,
                      "Among the %s %ss, %s of the usage went to others than it was due to.%s",
                      tq_show_count(recipients->count).text, owners_of[kind].noun,
                      tq_show_share(recipients->misplaced / division->usage).text,
                      recipients->count > TQ_MOST_LISTED ? " The chart has the largest." : "");
    chart_shares(division, kind, page);
}

void tq_section_shares(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_division *division = report->summary->division;
    bool has_accounts = division->of[TQ_ACCOUNT].count > 1;
    if (!(division->usage > 0) || (!has_accounts && division->of[TQ_USER].count < 2))
        return;
    bool has_shares = tq_rules_divide_usage(division->rules);
    tq_page_heading(page, "Shares received against due");
    tq_page_paragraph(page,
                      "What is due divides the usage of each moment among those who then had "
                      "a job waiting or running, %s.",
                      has_shares ? "by the site's shares or targets"
                                 : "equally, since the site gives no shares");
    tell_shares(division, TQ_ACCOUNT, page);
    if (division->parents.count > 0)
        list_shares(division, &division->parents, "Account, with all below it", page);
    tell_shares(division, TQ_USER, page);
    bool accounts_lead = has_accounts && division->of[TQ_ACCOUNT].basis != TQ_BASIS_USER_TARGETS;
    if (has_shares)
        chart_shares_over_time(report, accounts_lead ? TQ_ACCOUNT : TQ_USER, page);
}

static double share_used(struct tq_asked_and_used sums)
{
    return tq_ratio(sums.used, sums.asked);
}

static void add_habit(struct tq_sheet *table, const char *name, const struct tq_habit *habit,
                      const struct tq_habit *all)
{
    tq_sheet_name(table, name);
    tq_sheet_number(table, habit->core_ms / TQ_HOUR_MS, NULL);
    if (all->time_ms.count > 0) {
        tq_sheet_duration(table, tq_ratio(habit->time_ms.asked, (double)habit->time_ms.count));
        tq_sheet_duration(table, tq_ratio(habit->time_ms.used, (double)habit->time_ms.count));
        tq_sheet_share(table, share_used(habit->time_ms));
    }
    if (all->memory_mib.count > 0) {
        double divisor = MIB_A_GIB * (double)habit->memory_mib.count;
        tq_sheet_number(table, tq_ratio(habit->memory_mib.asked, divisor), NULL);
        tq_sheet_number(table, tq_ratio(habit->memory_mib.used, divisor), NULL);
        tq_sheet_share(table, share_used(habit->memory_mib));
    }
}

static void list_habits(const struct tq_habits *habits, struct tq_page *page)
{
    struct tq_sheet table = TQ_SHEET("User", "Core-hours");
    if (habits->all.time_ms.count > 0) {
        tq_sheet_column(&table, "Mean limit");
        tq_sheet_column(&table, "Mean run time");
        tq_sheet_column(&table, "Time used");
    }
    if (habits->all.memory_mib.count > 0) {
        tq_sheet_column(&table, "Mean memory asked (GiB)");
        tq_sheet_column(&table, "Mean peak (GiB)");
        tq_sheet_column(&table, "Memory used");
    }
    for (size_t i = 0; i < habits->users.count && i < TQ_MOST_LISTED; i++) {
        const struct tq_habit *habit = &habits->users.items[i];
        add_habit(&table, tq_trace_text(habits->trace, habit->user), habit, &habits->all);
    }
    if (habits->users.count > 1)
        add_habit(&table, "All users", &habits->all, &habits->all);
    tq_page_put_table(page, &table);
}

static void chart_habits(const struct tq_habits *habits, struct tq_page *page)
{
    struct tq_sheet data = TQ_SHEET("request", "user", "percent_used");
    for (size_t i = 0; i < habits->users.count && i < TQ_MOST_LISTED; i++) {
        const struct tq_habit *habit = &habits->users.items[i];
        const char *name = tq_trace_text(habits->trace, habit->user);
        if (habits->all.time_ms.count > 0)
            tq_sheet_bar(&data, "time", name, 100 * share_used(habit->time_ms));
        if (habits->all.memory_mib.count > 0)
            tq_sheet_bar(&data, "memory", name, 100 * share_used(habit->memory_mib));
    }
    tq_page_put_chart(
        page,
        (struct tq_chart){ .name = "requests",
                           .title = "How much of their requests the largest users used",
                           .kind = TQ_CHART_PAIRED_BARS,
                           .x = { "Used (% of what was asked for)", .has_mark = true, .mark = 100 },
                           .y = { "User" } },
        &data);
}

static void tell_requests(const struct tq_summary *summary, const struct tq_habit *all,
                          struct tq_page *page)
{
    double instances = (double)all->instances;
    if (all->time_ms.count > 0)
        tq_page_item(page, "Jobs ran for %s of the time that they asked for; %s had a limit.%s",
                     tq_show_share(share_used(all->time_ms)).text,
                     tq_show_share((double)all->time_ms.count / instances).text,
                     summary->trace->has_exact_limits ? " Limits were set to the run times." : "");
    else
        tq_page_item(page, "No job has a time limit to compare with its run time.");
    if (all->memory_mib.count > 0)
        tq_page_item(page,
                     "At their peaks they used %s of the memory that they asked for; both "
                     "are known for %s of them.",
                     tq_show_share(share_used(all->memory_mib)).text,
                     tq_show_share((double)all->memory_mib.count / instances).text);
    else if (summary->config->is_pool)
        tq_page_item(page, "A replay on one pool of cores keeps no requests for memory. To compare "
                           "them with what was used, give a site file with nodes.");
    else
        tq_page_item(page, "No job gives both the memory that it asked for and its memory_use.");
}

void tq_section_requests(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_habits *habits = &report->habits;
    tq_page_heading(page, "Asked for against used");
    tell_requests(report->summary, &habits->all, page);
    if (habits->all.time_ms.count + habits->all.memory_mib.count == 0)
        return;
    if (habits->users.count > 1)
        chart_habits(habits, page);
    list_habits(habits, page);
}
