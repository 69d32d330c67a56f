#include "experiments/compare_words.h"

#define GROUPS_NAMED 3
#define BRIEF_NAME_SIZE 17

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
    double from = tq_comparison_level(comparison, 0, 0, 0).mean;
    double to = tq_comparison_level(comparison, 0, arm, 0).mean;
    tq_sentence_add(
        sentence, " goes from %s to %s (%s", tq_show_metric_beside(metric, from, to).text,
        tq_show_metric_beside(metric, to, from).text, tq_show_contrast(contrast, metric).text);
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
        tq_sentence_add(&sentence, " is better on %zu of %zu %s, and worse on %zu.",
                        tq_comparison_count(comparison, arm, TQ_BETTER), comparison->bouts.count,
                        comparison->options->load_count > 1 ? "pairs of trace and load" : "traces",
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

/* The difference times the jobs, so that a lucky job or two does not lead the list. */
static double stake_of(struct tq_corner corner, enum tq_grouping by, size_t gauge)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_groups *groups = tq_ensemble_groups(bout->ensemble, by);
    size_t jobs = groups->list.items[tq_groups_find(groups, bout->gauges.items[gauge].group)].jobs;
    return fabs(tq_bout_contrast(bout, corner.arm, gauge)->difference.mean) * (double)jobs;
}

/* Returns how many have the finding, and lists those with most at stake. */
static size_t rank_groups(struct tq_corner corner, enum tq_grouping by, enum tq_finding finding,
                          size_t top[GROUPS_NAMED + 1])
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    size_t count = 0;
    for (size_t i = bout->groups[by].first; i < bout->groups[by].end; i++) {
        if (tq_bout_contrast(bout, corner.arm, i)->finding != finding)
            continue;
        size_t place = count < GROUPS_NAMED ? count : GROUPS_NAMED;
        for (; place > 0 && stake_of(corner, by, top[place - 1]) < stake_of(corner, by, i); place--)
            top[place] = top[place - 1];
        top[place] = i;
        count++;
    }
    return count;
}

const char *tq_grouping_noun(enum tq_grouping by)
{
    static const char *const nouns[TQ_GROUPING_COUNT] = {
        [TQ_BY_QOS] = "QOS level",
        [TQ_BY_GPUS] = "GPU count",
        [TQ_BY_RUNTIME] = "run time",
        [TQ_BY_SIZE_RUNTIME] = "size-runtime pair",
    };
    return nouns[by] ? nouns[by] : tq_grouping_names[by];
}

struct tq_sentence tq_groups_sentence(struct tq_corner corner, enum tq_finding finding)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    struct tq_sentence sentence = { "" };
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++) {
        struct tq_gauge_range range = bout->groups[by];
        size_t top[GROUPS_NAMED + 1], count = rank_groups(corner, by, finding, top);
        if (count == 0)
            continue;
        tq_sentence_add(&sentence, "%s%zu of %zu %s%s", *sentence.text ? "; " : "", count,
                        range.end - range.first, tq_grouping_noun(by),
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

struct tq_sentence tq_method_sentence(const struct tq_comparison *comparison, size_t bout)
{
    struct tq_ensemble ensemble = *comparison->bouts.items[bout].ensemble;
    if (comparison->options->load_count > 1)
        ensemble.options.drawing.load = NAN;
    return tq_ensemble_method(&ensemble, comparison->options->replicates);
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

static void add_columns(struct tq_sheet *sheet, const char *first)
{
    const char *const names[] = {
        first, "Baseline", "Arm", "Change", "Interval", "Won", "Verdict"
    };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        tq_sheet_column(sheet, "%s", names[i]);
}

static const char *show_finding(const struct tq_contrast *contrast, bool is_brief)
{
    if (contrast->finding != TQ_INCONCLUSIVE)
        return tq_finding_name(contrast->finding);
    if (contrast->difference.mean == 0 && contrast->won_share == 0)
        return "same";
    return is_brief ? "-" : tq_finding_name(contrast->finding);
}

static void add_cells(struct tq_sheet *sheet, struct tq_corner corner, size_t gauge, bool is_brief)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, gauge);
    enum tq_metric metric = bout->gauges.items[gauge].metric;
    double from = tq_comparison_level(corner.comparison, corner.bout, 0, gauge).mean;
    double to = tq_comparison_level(corner.comparison, corner.bout, corner.arm, gauge).mean;
    char won[TQ_NUMBER_TEXT_SIZE] = "-";
    if (!isnan(contrast->won_share)) /* rounded down, so that 100% means all */
        snprintf(won, sizeof won, "%d%%", (int)(100 * contrast->won_share + 1e-9));
    tq_sheet_number(sheet, from, tq_show_metric_beside(metric, from, to).text);
    tq_sheet_number(sheet, to, tq_show_metric_beside(metric, to, from).text);
    tq_sheet_number(sheet, contrast->change.mean, tq_show_contrast(contrast, metric).text);
    tq_sheet_number(sheet, NAN, show_interval(contrast, metric).text);
    tq_sheet_number(sheet, contrast->won_share, won);
    tq_sheet_text(sheet, "%s", show_finding(contrast, is_brief));
}

struct tq_sentence tq_bout_brief_name(const struct tq_comparison *comparison,
                                      const struct tq_bout *bout)
{
    struct tq_sentence load = { "" }, brief = { "" };
    if (comparison->options->load_count > 1)
        tq_sentence_add(&load, " at %.3g", bout->ensemble->options.drawing.load);
    tq_sentence_add_cut(&brief, bout->source->name, BRIEF_NAME_SIZE - strlen(load.text));
    tq_sentence_add(&brief, "%s", load.text);
    return brief;
}

void tq_traces_sheet(const struct tq_comparison *comparison, size_t arm, bool is_brief,
                     struct tq_sheet *sheet)
{
    add_columns(sheet, "Trace");
    for (size_t bout = 0; bout < comparison->bouts.count; bout++) {
        const struct tq_bout *own = &comparison->bouts.items[bout];
        tq_sheet_text(sheet, "%s", is_brief ? tq_bout_brief_name(comparison, own).text : own->name);
        add_cells(sheet, (struct tq_corner){ comparison, bout, arm }, 0, is_brief);
    }
}

static bool is_worth_a_line(const struct tq_bout *bout, const struct tq_gauge *gauge,
                            enum tq_finding finding)
{
    switch (gauge->metric) {
    case TQ_METRIC_RESPONSE:
    case TQ_METRIC_WAIT_MEAN:
    case TQ_METRIC_WAIT_P95:
    case TQ_METRIC_WAIT_MAX:
    case TQ_METRIC_SLOWDOWN:
    case TQ_METRIC_PUT_OFF:
    case TQ_METRIC_USE_CORES:
    case TQ_METRIC_USE_GPUS:
        return true;
    case TQ_METRIC_LOST_CORES:
    case TQ_METRIC_PREEMPTIONS:
    case TQ_METRIC_COST:
        return gauge->has_group || finding != TQ_INCONCLUSIVE;
    case TQ_METRIC_THROUGHPUT:
        return tq_bout_has_feedback(bout) || finding == TQ_WORSE;
    default:
        return gauge->has_group || finding == TQ_WORSE;
    }
}

void tq_metrics_sheet(struct tq_corner corner, bool is_brief, struct tq_sheet *sheet)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    add_columns(sheet, "Metric");
    for (size_t i = 0; i < bout->others.end; i++) {
        const struct tq_gauge *gauge = &bout->gauges.items[i];
        enum tq_finding finding = tq_bout_contrast(bout, corner.arm, i)->finding;
        if (is_brief && i > 0 && !is_worth_a_line(bout, gauge, finding))
            continue;
        const char *unit = tq_metric_facts[gauge->metric].unit_name;
        if (!is_brief && tq_metric_facts[gauge->metric].unit == TQ_UNIT_NUMBER && *unit)
            tq_sheet_text(sheet, "%s (%s)", tq_gauge_name(gauge).text, unit);
        else
            tq_sheet_text(sheet, "%s", tq_gauge_name(gauge).text);
        add_cells(sheet, corner, i, is_brief);
    }
}
