/* The time and memory that users asked for, against what they used. */
#include "experiments/report_cells.h"

#define MIB_A_GIB 1024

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
