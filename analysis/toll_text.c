#include "analysis/toll.h"

#include "analysis/context.h"

#define MOST_REFUSALS_SHOWN 5
#define MOST_CLASSES_SHOWN 12

static struct tq_figure show_hours(double duration_ms)
{
    return tq_show_number(duration_ms / TQ_HOUR_MS);
}

void tq_write_reasons(FILE *out, const char *label, const size_t counts[TQ_REASON_COUNT],
                      const char *noun)
{
    struct tq_paragraph paragraph = { 0 };
    for (enum tq_reason reason = 0; reason < TQ_REASON_COUNT; reason++) {
        if (counts[reason] == 0)
            continue;
        if (!paragraph.out)
            paragraph = tq_paragraph_start(out, label);
        tq_paragraph_item(&paragraph, "%s %s%s (%s)", tq_show_count(counts[reason]).text, noun,
                          tq_plural(counts[reason]), tq_reason_text(reason));
    }
    if (paragraph.out)
        tq_paragraph_end(&paragraph);
}

static void write_attempt_counts(const struct tq_effort *effort, FILE *out)
{
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Attempts");
    tq_paragraph_add(&paragraph, "%s:", tq_show_count(effort->attempts).text);
    tq_add_outcomes(&paragraph, effort->outcomes);
    if (effort->retries > 0)
        tq_paragraph_add(&paragraph, "(%s %s)", tq_show_count(effort->retries).text,
                         effort->retries == 1 ? "was a retry" : "were retries");
    tq_paragraph_end(&paragraph);
}

static void write_preemptions(const struct tq_effort *effort, FILE *out)
{
    size_t count = tq_effort_preemptions(effort);
    if (count == 0)
        return;
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Preempted");
    tq_paragraph_add(&paragraph, "%s job%s,", tq_show_count(effort->preempted_jobs).text,
                     tq_plural(effort->preempted_jobs));
    if (count == 1)
        tq_paragraph_add(&paragraph, "once:");
    else
        tq_paragraph_add(&paragraph, "%s times in all:", tq_show_count(count).text);
    for (enum tq_preemption_mode mode = 0; mode < TQ_PREEMPT_NONE; mode++)
        if (effort->preemptions[mode] > 0)
            tq_paragraph_item(&paragraph, "%s by %s", tq_show_count(effort->preemptions[mode]).text,
                              tq_effort_mode_name(mode));
    tq_paragraph_end(&paragraph);
}

void tq_write_attempts(const struct tq_summary *summary, FILE *out)
{
    const struct tq_effort *effort = summary->effort;
    if (!effort)
        return;
    if (effort->instances > summary->all.jobs - summary->all.outcomes[TQ_OUTCOME_REJECTED])
        tq_write_paragraph(out, "Instances", "%s, of which %s completed",
                           tq_show_count(effort->instances).text,
                           tq_show_count(effort->outcomes[TQ_OUTCOME_COMPLETED]).text);
    if (effort->attempts > summary->all.wait.count)
        write_attempt_counts(effort, out);
    write_preemptions(effort, out);
    tq_write_reasons(out, "Stopped", effort->stops, "attempt");
    tq_write_reasons(out, "Not run", effort->drops, "instance");
}

void tq_write_refusals(const struct tq_refusals *refusals, FILE *out)
{
    size_t count = refusals->list.count;
    for (size_t i = 0; i < count && i < MOST_REFUSALS_SHOWN; i++) {
        const struct tq_refusal *refusal = &refusals->list.items[i];
        tq_write_paragraph(out, i ? "" : "Messages", "%s x %s", tq_show_count(refusal->count).text,
                           refusal->message);
    }
    if (count > MOST_REFUSALS_SHOWN)
        tq_write_paragraph(out, "", "and others; --jobs has them all");
}

static void write_balance(const struct tq_work *work, const char *label, const char *unit,
                          FILE *out)
{
    double total_ms = tq_work_total_ms(work), lost_ms = tq_work_lost_ms(work);
    if (total_ms == 0)
        return;
    struct tq_paragraph paragraph = tq_paragraph_start(out, label);
    if (lost_ms + work->launch_ms == 0)
        tq_paragraph_add(&paragraph, "%s %s, all useful", show_hours(total_ms).text, unit);
    else
        tq_paragraph_add(&paragraph, "%s %s = %s useful", show_hours(total_ms).text, unit,
                         show_hours(work->useful_ms).text);
    if (lost_ms > 0)
        tq_paragraph_add(&paragraph, "+ %s lost", show_hours(lost_ms).text);
    if (work->launch_ms > 0)
        tq_paragraph_add(&paragraph, "+ %s launching", show_hours(work->launch_ms).text);
    tq_paragraph_end(&paragraph);
}

static void write_losses(const struct tq_work *cores, FILE *out)
{
    double lost_ms = tq_work_lost_ms(cores);
    if (lost_ms == 0)
        return;
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Lost");
    tq_paragraph_add(
        &paragraph, "%s of the core-hours:", tq_show_share(lost_ms / tq_work_total_ms(cores)).text);
    for (enum tq_outcome outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++)
        if (cores->lost_ms[outcome] > 0)
            tq_paragraph_item(&paragraph, "%s %s", show_hours(cores->lost_ms[outcome]).text,
                              tq_outcome_name(outcome));
    tq_paragraph_end(&paragraph);
}

void tq_write_work(const struct tq_summary *summary, FILE *out)
{
    const struct tq_effort *effort = summary->effort;
    if (!effort)
        return;
    write_balance(&effort->cores, "Work", "core-hours", out);
    write_balance(&effort->gpus, "", "GPU-hours", out);
    write_losses(&effort->cores, out);
    if (effort->cores.suspended_ms > 0)
        tq_write_paragraph(out, "Suspended", "for %s core-hours",
                           show_hours(effort->cores.suspended_ms).text);
}

static void write_node_changes(const struct tq_node_figures *nodes, FILE *out)
{
    if (nodes->boots + nodes->failures == 0 && nodes->down_ms + nodes->drained_ms == 0)
        return;
    struct tq_paragraph paragraph = tq_paragraph_start(out, "Nodes");
    if (nodes->boots > 0)
        tq_paragraph_item(&paragraph, "%s boot%s", tq_show_count(nodes->boots).text,
                          tq_plural(nodes->boots));
    if (nodes->failures > 0)
        tq_paragraph_item(&paragraph, "%s failure%s", tq_show_count(nodes->failures).text,
                          tq_plural(nodes->failures));
    tq_paragraph_item(&paragraph, "%s node-hours up", show_hours(nodes->up_ms).text);
    if (nodes->drained_ms > 0)
        tq_paragraph_add(&paragraph, "(%s drained)", show_hours(nodes->drained_ms).text);
    if (nodes->down_ms > 0)
        tq_paragraph_item(&paragraph, "%s down", show_hours(nodes->down_ms).text);
    tq_paragraph_end(&paragraph);
}

static double cost_of(const struct tq_node_figures *figures)
{
    return figures->cost;
}

static double energy_of(const struct tq_node_figures *figures)
{
    return figures->kilowatt_hours;
}

/* Ends the paragraph with each class's part, if the site has several. */
static void add_classes(struct tq_paragraph *paragraph, const struct tq_summary *summary,
                        double (*part_of)(const struct tq_node_figures *figures))
{
    const struct tq_site *site = &summary->config->site;
    size_t count = 0;
    for (size_t c = 0; site->class_count > 1 && c < site->class_count; c++) {
        double part = part_of(tq_fleet_class(summary->fleet, c));
        if (part > 0 && count++ < MOST_CLASSES_SHOWN)
            tq_paragraph_item(paragraph, "%s %s", tq_show_name(site->classes[c].name).text,
                              tq_show_number(part).text);
    }
    if (count > MOST_CLASSES_SHOWN)
        tq_paragraph_item(paragraph, "and more; --json has them all");
    tq_paragraph_end(paragraph);
}

void tq_write_fleet(const struct tq_summary *summary, FILE *out)
{
    if (!summary->fleet)
        return;
    const struct tq_node_figures *total = tq_fleet_total(summary->fleet);
    const char *colon = summary->config->site.class_count > 1 ? ":" : "";
    write_node_changes(total, out);
    if (total->cost > 0) {
        struct tq_paragraph paragraph = tq_paragraph_start(out, "Cost");
        tq_paragraph_add(&paragraph, "%s for %s node-hours%s", tq_show_number(total->cost).text,
                         show_hours(total->billed_ms).text, colon);
        add_classes(&paragraph, summary, cost_of);
    }
    if (total->kilowatt_hours > 0) {
        struct tq_paragraph paragraph = tq_paragraph_start(out, "Energy");
        tq_paragraph_add(&paragraph, "%s kWh%s", tq_show_number(total->kilowatt_hours).text, colon);
        add_classes(&paragraph, summary, energy_of);
    }
}
