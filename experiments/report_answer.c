/* The few sentences that open a report. */
#include "analysis/demand.h"
#include "experiments/report_cells.h"
#include "experiments/sentence.h"

/* A cause below this share of its whole goes unnamed, unless it is the largest. */
#define LEAST_NAMED_SHARE 0.1
#define MOST_NAMED_CAUSES 3

static void add_machine(struct tq_sentence *sentence, const struct tq_site *site, bool is_whole)
{
    size_t nodes = tq_site_node_count(site);
    struct tq_resources capacity = tq_site_capacity(site);
    if (nodes == 1)
        tq_sentence_add(sentence, is_whole ? "a machine of " : "one pool of ");
    else
        tq_sentence_add(sentence, "%s nodes with ", tq_show_count(nodes).text);
    tq_sentence_add(sentence, "%s",
                    tq_show_amount(TQ_MILLICORES, (double)capacity.of[TQ_MILLICORES]).text);
    if (capacity.of[TQ_MILLIGPUS] > 0)
        tq_sentence_add(sentence, " and %s",
                        tq_show_amount(TQ_MILLIGPUS, (double)capacity.of[TQ_MILLIGPUS]).text);
}

static const char *before_item(size_t index, size_t count)
{
    return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

static void add_policy(struct tq_sentence *sentence, const struct tq_config *config)
{
    const char *parts[4];
    size_t count = 0;
    if (config->rules.fairshare.algorithm)
        parts[count++] = "fairshare";
    if (config->rules.limit_count > 0)
        parts[count++] = "limits";
    if (config->rules.preemption_count > 0)
        parts[count++] = "preemption";
    if (config->rules.prediction.predictor)
        parts[count++] = "predicted run times";
    tq_sentence_add(sentence, ", under the “%s” policy%s", config->policy.backfill->name,
                    count > 0 ? " with " : "");
    for (size_t i = 0; i < count; i++)
        tq_sentence_add(sentence, "%s%s", before_item(i, count), parts[i]);
    tq_sentence_add(sentence, ".");
}

/* A dump of finished jobs thins out towards its end, which lowers the use of the whole. */
static void add_covered_use(struct tq_sentence *sentence, const struct tq_report *report)
{
    const struct tq_levels *levels = &report->timeline.levels;
    int64_t to_ms = report->summary->trace->covered_to_ms;
    if (report->summary->unscored[TQ_UNSCORED_UNCOVERED] == 0 || to_ms >= levels->to_ms)
        return;
    double held[TQ_MOST_PERIODS], up[TQ_MOST_PERIODS], all_held = 0, all_up = 0;
    tq_levels_means(levels, TQ_ROW_HELD + TQ_MILLICORES, held);
    tq_levels_means(levels, TQ_ROW_UP + TQ_MILLICORES, up);
    int64_t count = (to_ms - levels->from_ms) / levels->period_ms;
    for (int64_t period = 0; period < count; period++) {
        all_held += held[period];
        all_up += up[period];
    }
    if (all_up > 0)
        tq_sentence_add(sentence,
                        " In the first %s, which the record fully covers, that is %s of the cores.",
                        tq_show_briefly((double)(count * levels->period_ms)).text,
                        tq_show_share(all_held / all_up).text);
}

static void add_use(struct tq_sentence *sentence, const double shares[TQ_RESOURCE_COUNT])
{
    tq_sentence_add(sentence, " held %s of the cores", tq_show_share(shares[TQ_MILLICORES]).text);
    if (!isnan(shares[TQ_MILLIGPUS]))
        tq_sentence_add(sentence, " and %s of the GPUs", tq_show_share(shares[TQ_MILLIGPUS]).text);
}

static void add_allocation(struct tq_sentence *sentence, const struct tq_summary *summary)
{
    if (!tq_summary_has_long_tail(summary))
        return;
    tq_sentence_add(sentence, " In the %s until the last submission, they",
                    tq_show_briefly(summary->arrivals_ms).text);
    add_use(sentence, summary->allocated);
    tq_sentence_add(sentence, ".");
}

static size_t count_unscored(const struct tq_summary *summary)
{
    size_t count = 0;
    for (enum tq_job_scoring why = TQ_UNSCORED_CARRIED; why < TQ_UNSCORED_WARMUP; why++)
        count += summary->unscored[why];
    return count;
}

static void tell_use(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    struct tq_sentence sentence = { "" };
    size_t started = summary->all.wait.count, unstarted = summary->all.jobs - started;
    tq_sentence_add(&sentence, "%s job%s ran in %s on ", tq_show_count(started).text,
                    tq_plural(started), tq_show_briefly(summary->makespan_ms).text);
    add_machine(&sentence, &summary->config->site, tq_report_is_of_record(report));
    if (tq_report_is_of_record(report))
        tq_sentence_add(&sentence, ", as the trace records.");
    else
        add_policy(&sentence, summary->config);
    if (!isnan(summary->use[TQ_MILLICORES])) {
        size_t others = count_unscored(summary);
        if (others > 0)
            tq_sentence_add(&sentence, " With %s more that %s not scored, they",
                            tq_show_count(others).text, others == 1 ? "is" : "are");
        else
            tq_sentence_add(&sentence, started == 1 ? " It" : " They");
        add_use(&sentence, summary->use);
        tq_sentence_add(&sentence,
                        report->timeline.node_changes.count > 0 ? " that were up." : ".");
        add_covered_use(&sentence, report);
        add_allocation(&sentence, summary);
    }
    if (unstarted > 0 && tq_report_is_of_record(report))
        tq_sentence_add(&sentence, " It gives no start for %s more.",
                        tq_show_count(unstarted).text);
    else if (unstarted > 0)
        tq_sentence_add(&sentence, " %s more never started (%s rejected).",
                        tq_show_count(unstarted).text,
                        tq_show_count(summary->all.outcomes[TQ_OUTCOME_REJECTED]).text);
    tq_page_answer(page, "%s", sentence.text);
}

static void add_worst_kind(struct tq_sentence *sentence, const struct tq_breakdown *kinds)
{
    size_t worst = 0, started_kinds = 0;
    for (size_t i = 0; i < kinds->groups->list.count && i < TQ_MOST_LISTED; i++) {
        if (kinds->metrics[i].wait.count == 0)
            continue;
        if (started_kinds++ == 0 || kinds->metrics[i].wait.mean > kinds->metrics[worst].wait.mean)
            worst = i;
    }
    if (started_kinds > 1)
        tq_sentence_add(sentence, " Jobs of the kind “%s” waited longest: %s on average.",
                        tq_show_name(kinds->groups->list.items[worst].name).text,
                        tq_show_briefly(kinds->metrics[worst].wait.mean).text);
}

static void tell_waits(const struct tq_summary *summary, struct tq_page *page)
{
    const struct tq_distribution *wait = &summary->all.wait;
    if (summary->waited == 0) {
        tq_page_answer(page, "Every job that ran started as soon as it was eligible.");
        return;
    }
    struct tq_sentence sentence = { "" };
    tq_sentence_add(&sentence, "Jobs waited %s on average: ", tq_show_briefly(wait->mean).text);
    if (wait->median > 0)
        tq_sentence_add(&sentence, "half started within %s", tq_show_briefly(wait->median).text);
    else
        tq_sentence_add(&sentence, "%s started at once",
                        tq_show_share(1 - (double)summary->waited / (double)wait->count).text);
    if (wait->p95 > 0)
        tq_sentence_add(&sentence, ", and 95%% within %s", tq_show_briefly(wait->p95).text);
    tq_sentence_add(&sentence, ". The longest wait was %s.", tq_show_briefly(wait->max).text);
    add_worst_kind(&sentence, &summary->by[TQ_BY_KIND]);
    tq_page_answer(page, "%s", sentence.text);
}

/* "resources (61.0%) and priority (30.2%)." */
static void add_causes(struct tq_sentence *sentence, const struct tq_cause_name *names,
                       const double *parts, size_t count, double whole)
{
    size_t named[MOST_NAMED_CAUSES], named_count = 0;
    for (uint32_t taken = 0; named_count < MOST_NAMED_CAUSES;) {
        size_t largest = count;
        for (size_t i = 0; i < count; i++)
            if (!(taken >> i & 1) && (largest == count || parts[i] > parts[largest]))
                largest = i;
        if (named_count > 0 && parts[largest] < LEAST_NAMED_SHARE * whole)
            break;
        named[named_count++] = largest;
        taken |= UINT32_C(1) << largest;
    }
    for (size_t i = 0; i < named_count; i++)
        tq_sentence_add(sentence, "%s%s (%s)", before_item(i, named_count), names[named[i]].label,
                        tq_show_rough_share(parts[named[i]] / whole).text);
    tq_sentence_add(sentence, ". ");
}

static void add_idleness(struct tq_sentence *sentence, enum tq_resource resource,
                         const struct tq_idle_split *split)
{
    if (!(split->idle_hours > 0))
        return;
    tq_sentence_add(sentence, "Why %s stood idle: ", tq_resource_labels[resource].name);
    add_causes(sentence, tq_idle_cause_names, split->by, TQ_IDLE_CAUSE_COUNT, split->idle_hours);
}

static void tell_causes(const struct tq_cause_period *all, struct tq_page *page)
{
    struct tq_sentence sentence = { "" };
    if (all->wait.job_hours > 0) {
        tq_sentence_add(&sentence, "Why jobs waited: ");
        add_causes(&sentence, tq_wait_source_names, all->wait.by, TQ_WAIT_SOURCE_COUNT,
                   all->wait.job_hours);
    }
    add_idleness(&sentence, TQ_MILLICORES, &all->cores);
    add_idleness(&sentence, TQ_MILLIGPUS, &all->gpus);
    if (*sentence.text)
        tq_page_answer(page, "%s", sentence.text);
}

static void tell_toll(const struct tq_report *report, struct tq_page *page)
{
    struct tq_sentence sentence = { "" };
    const struct tq_fleet *fleet = report->summary->fleet;
    double lost_ms = tq_report_lost_core_ms(report);
    if (lost_ms > 0)
        tq_sentence_add(&sentence, "%s of the work was lost. ",
                        tq_show_share(lost_ms / tq_report_worked_core_ms(report)).text);
    if (fleet && tq_fleet_total(fleet)->cost > 0)
        tq_sentence_add(&sentence, "The nodes cost %s, in the site file's currency.",
                        tq_show_number(tq_fleet_total(fleet)->cost).text);
    if (*sentence.text)
        tq_page_answer(page, "%s", sentence.text);
}

void tq_section_answer(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    if (summary->all.wait.count == 0) {
        tq_page_answer(page, "No job started, of %s.", tq_show_count(summary->all.jobs).text);
    } else {
        tell_use(report, page);
        tell_waits(summary, page);
    }
    if (summary->all.wait.count > 0 && !tq_report_is_of_record(report)) {
        tell_causes(&report->causes->all, page);
        tell_toll(report, page);
    }
    for (enum tq_reason reason = 0; reason < TQ_REASON_COUNT; reason++)
        if (summary->rejections[reason] > 0)
            tq_page_warning(page, "Rejected %s job%s: %s.",
                            tq_show_count(summary->rejections[reason]).text,
                            tq_plural(summary->rejections[reason]), tq_reason_text(reason));
}
