/* Work that was lost, and what the nodes cost. */
#include "experiments/report_cells.h"

#define MOST_CLASSES_LISTED 30

double tq_report_lost_core_ms(const struct tq_report *report)
{
    const struct tq_effort *effort = report->summary->effort;
    return effort ? tq_work_lost_ms(&effort->cores) : report->habits.lost_core_ms;
}

double tq_report_worked_core_ms(const struct tq_report *report)
{
    const struct tq_effort *effort = report->summary->effort;
    return effort ? tq_work_total_ms(&effort->cores) : report->habits.all.core_ms;
}

static void list_losses(const struct tq_effort *effort, struct tq_page *page)
{
    bool has_gpus = tq_work_lost_ms(&effort->gpus) > 0;
    struct tq_sheet table = TQ_SHEET("Outcome", "Attempts", "Core-hours lost", "Of all work");
    if (has_gpus)
        tq_sheet_column(&table, "GPU-hours lost");
    for (enum tq_outcome outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++) {
        if (effort->cores.lost_ms[outcome] == 0)
            continue;
        tq_sheet_name(&table, tq_outcome_name(outcome));
        tq_sheet_count(&table, effort->outcomes[outcome]);
        tq_sheet_number(&table, effort->cores.lost_ms[outcome] / TQ_HOUR_MS, NULL);
        tq_sheet_share(&table, effort->cores.lost_ms[outcome] / tq_work_total_ms(&effort->cores));
        if (has_gpus)
            tq_sheet_number(&table, effort->gpus.lost_ms[outcome] / TQ_HOUR_MS, NULL);
    }
    tq_page_put_table(page, &table);
}

static void tell_preemptions(const struct tq_effort *effort, struct tq_page *page)
{
    size_t count = tq_effort_preemptions(effort);
    if (count == 0)
        return;
    tq_page_paragraph(page, "Preemption hit %s job%s, %s time%s in all:",
                      tq_show_count(effort->preempted_jobs).text, tq_plural(effort->preempted_jobs),
                      tq_show_count(count).text, tq_plural(count));
    for (enum tq_preemption_mode mode = 0; mode < TQ_PREEMPT_NONE; mode++)
        if (effort->preemptions[mode] > 0)
            tq_page_item(page, "%s by %s", tq_show_count(effort->preemptions[mode]).text,
                         tq_effort_mode_name(mode));
}

void tq_section_lost_work(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    double lost_ms = tq_report_lost_core_ms(report), worked_ms = tq_report_worked_core_ms(report);
    size_t timeouts = summary->all.outcomes[TQ_OUTCOME_TIMEOUT];
    tq_page_heading(page, "Work lost");
    if (lost_ms == 0) {
        tq_page_paragraph(page, "No work was lost.");
    } else {
        tq_page_paragraph(page,
                          "%s of %s core-hours (%s) went to attempts that neither completed "
                          "nor saved that work.",
                          tq_show_number(lost_ms / TQ_HOUR_MS).text,
                          tq_show_number(worked_ms / TQ_HOUR_MS).text,
                          tq_show_share(lost_ms / worked_ms).text);
        if (summary->effort)
            list_losses(summary->effort, page);
        else
            tq_page_paragraph(page, "All of it is from %s job%s that ran into %s time limit.",
                              tq_show_count(timeouts).text, tq_plural(timeouts),
                              timeouts == 1 ? "its" : "their");
    }
    if (summary->effort)
        tell_preemptions(summary->effort, page);
}

static void add_costs(struct tq_sheet *table, const char *name, size_t nodes,
                      const struct tq_node_figures *own, const struct tq_node_figures *total)
{
    tq_sheet_name(table, name);
    tq_sheet_count(table, nodes);
    tq_sheet_number(table, own->billed_ms / TQ_HOUR_MS, NULL);
    if (total->cost > 0) {
        tq_sheet_number(table, own->cost, NULL);
        tq_sheet_share(table, own->cost / total->cost);
    }
    if (total->kilowatt_hours > 0)
        tq_sheet_number(table, own->kilowatt_hours, NULL);
}

static void list_costs(const struct tq_summary *summary, struct tq_page *page)
{
    const struct tq_site *site = &summary->config->site;
    const struct tq_node_figures *total = tq_fleet_total(summary->fleet);
    struct tq_sheet table = TQ_SHEET("Class", "Nodes", "Node-hours");
    if (total->cost > 0) {
        tq_sheet_column(&table, "Cost");
        tq_sheet_column(&table, "Share");
    }
    if (total->kilowatt_hours > 0)
        tq_sheet_column(&table, "Energy (kWh)");
    for (size_t c = 0; c < site->class_count && c < MOST_CLASSES_LISTED; c++)
        add_costs(&table, site->classes[c].name, site->classes[c].count,
                  tq_fleet_class(summary->fleet, c), total);
    if (site->class_count > 1)
        add_costs(&table, "All nodes", tq_site_node_count(site), total, total);
    tq_page_put_table(page, &table);
    if (site->class_count > MOST_CLASSES_LISTED)
        tq_page_paragraph(page, "The table leaves out %s more classes, which its total includes.",
                          tq_show_count(site->class_count - MOST_CLASSES_LISTED).text);
}

void tq_section_cost(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    const struct tq_node_figures *total = summary->fleet ? tq_fleet_total(summary->fleet) : NULL;
    if (!total || !(total->cost > 0 || total->kilowatt_hours > 0))
        return;
    tq_page_heading(page, total->cost > 0 ? "Cost" : "Energy");
    double useful_ms = summary->effort
                           ? summary->effort->cores.useful_ms
                           : tq_report_worked_core_ms(report) - tq_report_lost_core_ms(report);
    if (total->cost > 0 && useful_ms > 0)
        tq_page_paragraph(page, "The nodes cost %s, which is %s for each core-hour of useful work.",
                          tq_show_number(total->cost).text,
                          tq_show_number(total->cost / (useful_ms / TQ_HOUR_MS)).text);
    list_costs(summary, page);
}
