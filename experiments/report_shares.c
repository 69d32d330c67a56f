/* The shares that users and accounts received, against what they were due. */
#include "analysis/fairness.h"
#include "experiments/report_cells.h"
#include "experiments/sentence.h"

#define MOST_FOLLOWED_OVER_TIME 4
#define LEAST_NAMED_SHORTFALL 0.001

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
            tq_sheet_point(&data, tq_name_or_none(recipients->ranked[rank]->name),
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
    const char *noun = owners_of[kind].noun;
    const struct tq_recipient *last = tq_furthest_from_due(recipients, -1);
    struct tq_portion parts = tq_recipient_parts(division, last);
    struct tq_sentence sentence = { "" };
    tq_sentence_add(&sentence,
                    "Among the %s %ss, %s of the usage went to others than it was due to.",
                    tq_show_count(recipients->count).text, noun,
                    tq_show_share(recipients->misplaced / division->usage).text);
    if (parts.due - parts.received >= LEAST_NAMED_SHORTFALL)
        tq_sentence_add(&sentence, " The %s “%s” fell furthest short, with %s received and %s due.",
                        noun, tq_show_name(last->name).text, tq_show_share(parts.received).text,
                        tq_show_share(parts.due).text);
    if (recipients->count > TQ_MOST_LISTED)
        tq_sentence_add(&sentence, " The chart has those who received most.");
    tq_page_paragraph(page, "%s", sentence.text);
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
                      "At each moment, what the machine delivers is due to those who have a job "
                      "waiting or running, %s.",
                      has_shares ? "in proportion to their shares or targets"
                                 : "in equal parts, since the site gives no shares");
    tell_shares(division, TQ_ACCOUNT, page);
    if (division->parents.count > 0)
        list_shares(division, &division->parents, "Account, with all below it", page);
    tell_shares(division, TQ_USER, page);
    bool accounts_lead = has_accounts && division->of[TQ_ACCOUNT].basis != TQ_BASIS_USER_TARGETS;
    if (has_shares)
        chart_shares_over_time(report, accounts_lead ? TQ_ACCOUNT : TQ_USER, page);
}
