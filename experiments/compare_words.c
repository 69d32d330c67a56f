#include "experiments/compare_words.h"

#define GROUPS_NAMED 3

struct tq_figure tq_arm_title(const struct tq_comparison *comparison, size_t arm)
{
    return tq_show_name(comparison->options->arms.items[arm]);
}

static struct tq_figure show_bound(double change, double difference, enum tq_metric metric)
{
    if (!isnan(change) || isnan(difference))
        return tq_show_change(change);
    struct tq_figure shown;
    snprintf(shown.text, sizeof shown.text, "%s%.60s",
             difference > 0   ? "+"
             : difference < 0 ? "-"
                              : "",
             tq_show_metric(metric, fabs(difference)).text);
    return shown;
}

struct tq_figure tq_show_contrast(const struct tq_contrast *contrast, enum tq_metric metric)
{
    return show_bound(contrast->change.mean, contrast->difference.mean, metric);
}

static struct tq_figure show_interval(const struct tq_contrast *contrast, enum tq_metric metric)
{
    struct tq_figure shown = { "-" };
    if (!isnan(contrast->difference.low))
        snprintf(shown.text, sizeof shown.text, "%.28s to %.28s",
                 show_bound(contrast->change.low, contrast->difference.low, metric).text,
                 show_bound(contrast->change.high, contrast->difference.high, metric).text);
    return shown;
}

static void add_evidence(struct tq_sentence *sentence, const struct tq_comparison *comparison,
                         size_t arm)
{
    const struct tq_contrast *contrast = tq_bout_contrast(comparison->bouts.items, arm, 0);
    enum tq_metric metric = comparison->options->primary.metric;
    size_t count = contrast->difference.count;
    if (count == 0) {
        tq_sentence_add(sentence, " has no value, as no job of it ran under every arm.");
        return;
    }
    tq_sentence_add(sentence, " goes from %s to %s (%s",
                    tq_show_metric(metric, tq_comparison_level(comparison, 0, 0, 0).mean).text,
                    tq_show_metric(metric, tq_comparison_level(comparison, 0, arm, 0).mean).text,
                    tq_show_contrast(contrast, metric).text);
    if (contrast->is_degenerate)
        tq_sentence_add(sentence, "), but %s, so there is no interval.",
                        count == 1 ? "in one replicate" : "all replicates gave the same");
    else
        tq_sentence_add(sentence, "; %g%% interval %s). It won %s of %s replicates.",
                        100 * comparison->options->confidence, show_interval(contrast, metric).text,
                        tq_show_count((size_t)lround(contrast->won_share * (double)count)).text,
                        tq_show_count(count).text);
}

struct tq_sentence tq_verdict_sentence(const struct tq_comparison *comparison, size_t arm)
{
    const struct tq_gauge *gauge = &comparison->options->primary;
    enum tq_finding verdict = tq_comparison_verdict(comparison, arm);
    struct tq_sentence sentence = { "" };
    if (verdict == TQ_INCONCLUSIVE)
        tq_sentence_add(&sentence, "%s against %s is inconclusive",
                        tq_arm_title(comparison, arm).text, tq_arm_title(comparison, 0).text);
    else
        tq_sentence_add(&sentence, "%s is %s than %s", tq_arm_title(comparison, arm).text,
                        tq_finding_name(verdict), tq_arm_title(comparison, 0).text);
    tq_sentence_add(&sentence, ": the %s", tq_metric_facts[gauge->metric].title);
    if (gauge->has_group)
        tq_sentence_add(&sentence, " for %s %s", tq_grouping_names[gauge->by],
                        tq_show_name(gauge->group).text);
    if (comparison->bouts.count == 1)
        add_evidence(&sentence, comparison, arm);
    else
        tq_sentence_add(&sentence, " is better on %zu of %zu traces, and worse on %zu.",
                        tq_comparison_count(comparison, arm, TQ_BETTER), comparison->bouts.count,
                        tq_comparison_count(comparison, arm, TQ_WORSE));
    size_t dropped = 0;
    for (size_t i = 0; i < comparison->contests.count; i++)
        dropped += comparison->contests.items[i].showings[arm].dropped.count;
    if (dropped > 0)
        tq_sentence_add(&sentence, " It drops %s job%s, so it cannot be better.",
                        tq_show_count(dropped).text, tq_plural(dropped));
    return sentence;
}

struct tq_sentence tq_worse_sentence(struct tq_corner corner)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    struct tq_sentence sentence = { "" };
    for (size_t i = bout->others.first; i < bout->others.end; i++) {
        const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, i);
        const struct tq_gauge *gauge = &bout->gauges.items[i];
        if (contrast->finding == TQ_WORSE)
            tq_sentence_add(&sentence, "%s%s %s", *sentence.text ? ", " : "",
                            tq_gauge_name(gauge).text,
                            tq_show_contrast(contrast, gauge->metric).text);
    }
    return sentence;
}

/* A change from a baseline of 0 is the largest. */
static double size_of_change(const struct tq_contrast *contrast)
{
    return isnan(contrast->change.mean) ? INFINITY : fabs(contrast->change.mean);
}

/* Returns how many have the finding, and lists the most changed of them. */
static size_t rank_groups(struct tq_corner corner, struct tq_gauge_range range,
                          enum tq_finding finding, size_t top[GROUPS_NAMED + 1])
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    size_t count = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, i);
        if (contrast->finding != finding)
            continue;
        size_t place = count < GROUPS_NAMED ? count : GROUPS_NAMED;
        for (; place > 0 && size_of_change(tq_bout_contrast(bout, corner.arm, top[place - 1])) <
                                size_of_change(contrast);
             place--)
            top[place] = top[place - 1];
        top[place] = i;
        count++;
    }
    return count;
}

struct tq_sentence tq_groups_sentence(struct tq_corner corner, enum tq_finding finding)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    struct tq_sentence sentence = { "" };
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++) {
        struct tq_gauge_range range = bout->groups[by];
        size_t top[GROUPS_NAMED + 1], count = rank_groups(corner, range, finding, top);
        if (count == 0)
            continue;
        tq_sentence_add(&sentence, "%s%zu of %zu %s%s", *sentence.text ? "; " : "", count,
                        range.end - range.first,
                        by == TQ_BY_QOS ? "QOS level" : tq_grouping_names[by],
                        count > GROUPS_NAMED ? "s, led by" : "s:");
        for (size_t i = 0; i < count && i < GROUPS_NAMED; i++) {
            const struct tq_gauge *gauge = &bout->gauges.items[top[i]];
            tq_sentence_add(
                &sentence, "%s %s (%s)", i ? "," : "", tq_show_name(gauge->group).text,
                tq_show_contrast(tq_bout_contrast(bout, corner.arm, top[i]), gauge->metric).text);
        }
    }
    return sentence;
}

struct tq_sentence tq_correction_sentence(const struct tq_comparison *comparison)
{
    size_t count = comparison->bouts.count * (comparison->options->arms.count - 1);
    struct tq_sentence sentence = { "" };
    tq_sentence_add(&sentence, "Every arm met the same replicates and failures.");
    if (count > 1)
        tq_sentence_add(&sentence, " The %zu verdicts' intervals are widened to hold together.",
                        count);
    return sentence;
}

static void add_columns(struct tq_sheet *sheet, const char *baseline, const char *arm)
{
    const char *const names[] = { baseline, arm, "Change", "Interval", "Won", "Verdict" };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        tq_sheet_column(sheet, "%s", names[i]);
}

static void add_cells(struct tq_sheet *sheet, struct tq_corner corner, size_t gauge)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, gauge);
    enum tq_metric metric = bout->gauges.items[gauge].metric;
    const size_t arms[] = { 0, corner.arm };
    for (size_t i = 0; i < TQ_COUNT_OF(arms); i++) {
        double mean = tq_comparison_level(corner.comparison, corner.bout, arms[i], gauge).mean;
        tq_sheet_number(sheet, mean, tq_show_metric(metric, mean).text);
    }
    char won[TQ_NUMBER_TEXT_SIZE] = "-";
    if (!isnan(contrast->won_share))
        snprintf(won, sizeof won, "%d%%", (int)(100 * contrast->won_share + 1e-9));
    tq_sheet_number(sheet, contrast->change.mean, tq_show_contrast(contrast, metric).text);
    tq_sheet_number(sheet, NAN, show_interval(contrast, metric).text);
    tq_sheet_number(sheet, contrast->won_share, won);
    tq_sheet_text(sheet, "%s",
                  contrast->finding == TQ_INCONCLUSIVE ? "-" : tq_finding_name(contrast->finding));
}

void tq_verdicts_sheet(const struct tq_comparison *comparison, struct tq_sheet *sheet)
{
    size_t arm_count = comparison->options->arms.count;
    tq_sheet_column(sheet, "Trace");
    if (arm_count > 2)
        tq_sheet_column(sheet, "Arm");
    add_columns(sheet, "Baseline", "Value");
    for (size_t bout = 0; bout < comparison->bouts.count; bout++) {
        for (size_t arm = 1; arm < arm_count; arm++) {
            tq_sheet_text(sheet, "%s", comparison->bouts.items[bout].source->name);
            if (arm_count > 2)
                tq_sheet_text(sheet, "%s", tq_arm_title(comparison, arm).text);
            add_cells(sheet, (struct tq_corner){ comparison, bout, arm }, 0);
        }
    }
}

static bool is_main(const struct tq_gauge *gauge)
{
    return gauge->has_group || gauge->metric == TQ_METRIC_RESPONSE ||
           gauge->metric == TQ_METRIC_WAIT_MEAN || gauge->metric == TQ_METRIC_WAIT_P95 ||
           gauge->metric == TQ_METRIC_WAIT_MAX || gauge->metric == TQ_METRIC_SLOWDOWN ||
           gauge->metric == TQ_METRIC_USE_CORES || gauge->metric == TQ_METRIC_USE_GPUS;
}

void tq_metrics_sheet(struct tq_corner corner, bool is_brief, struct tq_sheet *sheet)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    tq_sheet_column(sheet, "Metric");
    add_columns(sheet, "Baseline", "Arm");
    for (size_t i = 0; i < bout->others.end; i++) {
        const struct tq_gauge *gauge = &bout->gauges.items[i];
        enum tq_finding finding = tq_bout_contrast(bout, corner.arm, i)->finding;
        bool is_toll = gauge->metric == TQ_METRIC_LOST_CORES ||
                       gauge->metric == TQ_METRIC_PREEMPTIONS || gauge->metric == TQ_METRIC_COST;
        if (is_brief && i > 0 && !is_main(gauge) && finding != TQ_WORSE &&
            !(is_toll && finding == TQ_BETTER))
            continue;
        const char *unit = tq_metric_facts[gauge->metric].unit_name;
        if (!is_brief && tq_metric_facts[gauge->metric].unit == TQ_UNIT_NUMBER && *unit)
            tq_sheet_text(sheet, "%s (%s)", tq_gauge_name(gauge).text, unit);
        else
            tq_sheet_text(sheet, "%s", tq_gauge_name(gauge).text);
        add_cells(sheet, corner, i);
    }
}
