/* A comparison as a page. */
#include "experiments/compare_words.h"
#include "experiments/report_cells.h"

#define GROUPS_DRAWN 20
#define NAME_SIZE 64

static void add_table(struct tq_page *page, struct tq_sheet *sheet)
{
    tq_page_table(page, sheet);
    tq_sheet_free(sheet);
}

static void add_answer(const struct tq_comparison *comparison, struct tq_page *page)
{
    const struct tq_compare_options *options = comparison->options;
    for (size_t arm = 1; arm < options->arms.count; arm++) {
        struct tq_sentence worse = tq_worse_sentence((struct tq_corner){ comparison, 0, arm });
        if (*worse.text && comparison->bouts.count == 1)
            tq_page_answer(page, "%s Other metrics got worse: %s.",
                           tq_verdict_sentence(comparison, arm).text, worse.text);
        else
            tq_page_answer(page, "%s", tq_verdict_sentence(comparison, arm).text);
    }
    for (size_t i = 0; i < comparison->bouts.count; i++)
        if (comparison->bouts.items[i].model_error.is_decisive)
            tq_page_warning(page, "%s", tq_model_sentence(comparison, i).text);
    for (size_t i = 0; i < comparison->breaches.count; i++) {
        const struct tq_breach *breach = &comparison->breaches.items[i];
        tq_page_warning(page, "The gate fails on %s: %s.", options->gate.items[breach->rule].text,
                        breach->why.text);
    }
    struct tq_caveat caveat;
    for (size_t cursor = 0; tq_next_caveat(comparison, &cursor, &caveat);)
        tq_page_warning(page, "%s", caveat.message.text);
}

static void add_gate(const struct tq_comparison *comparison, struct tq_page *page)
{
    struct tq_sheet tests = { 0 };
    tq_gate_sheet(comparison, false, &tests);
    add_table(page, &tests);
}

static struct tq_sheet forest_sheet(const char *category)
{
    const char *const names[] = { "arm", category, "change_percent", "low", "high" };
    struct tq_sheet sheet = { 0 };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        tq_sheet_column(&sheet, "%s", names[i]);
    return sheet;
}

/* A row for each arm. */
static void add_changes(struct tq_sheet *sheet, struct tq_corner corner, size_t gauge,
                        const char *category)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    for (size_t arm = 1; arm < bout->arms.count; arm++) {
        struct tq_estimate change = tq_bout_contrast(bout, arm, gauge)->change;
        if (isnan(change.mean))
            continue;
        tq_sheet_text(sheet, "%s", bout->arms.items[arm]->name);
        tq_sheet_text(sheet, "%s", category);
        tq_sheet_number(sheet, 100 * change.mean, NULL);
        tq_sheet_number(sheet, 100 * change.low, NULL);
        tq_sheet_number(sheet, 100 * change.high, NULL);
    }
}

/* Frees the data. `chart` has its name, its title and the label of y. */
static void draw_forest(struct tq_page *page, const struct tq_comparison *comparison,
                        struct tq_chart chart, const struct tq_gauge *gauge, struct tq_sheet *data)
{
    struct tq_sentence label = { "" };
    tq_sentence_add(&label, "Change in %s from %s (%%); %s is better",
                    tq_metric_facts[gauge->metric].name, tq_arm_title(comparison, 0).text,
                    tq_metric_facts[gauge->metric].is_higher_better ? "right" : "left");
    chart.kind = TQ_CHART_INTERVALS;
    chart.x = (struct tq_axis){ .label = label.text, .has_mark = true, .mark_label = "no change" };
    chart.data = data;
    if (tq_sheet_rows(data) > 0 || data->lacks_memory)
        tq_page_chart(page, &chart);
    tq_sheet_free(data);
}

static void add_forest(const struct tq_comparison *comparison, struct tq_page *page)
{
    struct tq_sheet data = forest_sheet("trace");
    for (size_t i = 0; i < comparison->bouts.count; i++)
        add_changes(&data, (struct tq_corner){ comparison, i, 0 }, 0,
                    comparison->bouts.items[i].name);
    draw_forest(page, comparison,
                (struct tq_chart){ .name = "forest", .title = "The change, and its interval" },
                &comparison->options->primary, &data);
    for (size_t arm = 1; comparison->bouts.count > 1 && arm < comparison->options->arms.count;
         arm++) {
        struct tq_sheet traces = { 0 };
        tq_page_heading(page, "%s against %s, by trace", tq_arm_title(comparison, arm).text,
                        tq_arm_title(comparison, 0).text);
        tq_traces_sheet(comparison, arm, false, &traces);
        add_table(page, &traces);
    }
}

/* Each trace's figures have files of their own. */
static void name_chart(char name[NAME_SIZE], struct tq_corner corner, const char *what)
{
    if (corner.comparison->bouts.count > 1)
        snprintf(name, NAME_SIZE, "trace-%zu-%.32s", corner.bout + 1, what);
    else
        snprintf(name, NAME_SIZE, "%.32s", what);
}

static void add_replicates(struct tq_corner corner, struct tq_page *page)
{
    const struct tq_contest *contest = &corner.comparison->contests.items[corner.bout];
    double largest = 0;
    for (size_t arm = 0; arm < contest->arm_count; arm++)
        for (size_t i = 0; i < contest->replicate_count; i++)
            largest = fmax(largest, tq_contest_values(contest, arm, 0)[i]);
    struct tq_axis_unit unit = tq_gauge_axis_unit(contest->gauges, largest);
    struct tq_sheet data = { 0 };
    tq_sheet_column(&data, "arm");
    tq_sheet_column(&data, "replicate");
    tq_sheet_column(&data, "%s", unit.label.text);
    for (size_t place = 1; place <= contest->arm_count; place++) {
        size_t arm = place % contest->arm_count; /* so that arms keep their colours */
        for (size_t i = 0; i < contest->replicate_count; i++) {
            tq_sheet_text(&data, "%s", contest->arms[arm]->name);
            tq_sheet_number(&data, (double)i + 1, NULL);
            tq_sheet_number(&data, tq_contest_values(contest, arm, 0)[i] / unit.divisor, NULL);
        }
    }
    char name[NAME_SIZE];
    name_chart(name, corner, "replicates");
    tq_page_chart(page, &(struct tq_chart){ .name = name,
                                            .title = "Each replicate",
                                            .kind = TQ_CHART_POINTS,
                                            .x = { .label = "Replicate", .is_whole = true },
                                            .y = { .label = unit.label.text },
                                            .data = &data });
    tq_sheet_free(&data);
}

static void add_groups(struct tq_corner corner, enum tq_grouping by, struct tq_page *page)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    struct tq_gauge_range range = bout->groups[by];
    struct tq_sentence title = { "" };
    tq_sentence_add(&title, "By %s%s", tq_grouping_noun(by), by == TQ_BY_SIZE ? " in cores" : "");
    if (!tq_grouping_is_ranged(by) && range.end - range.first > GROUPS_DRAWN) {
        range.end = range.first + GROUPS_DRAWN;
        tq_sentence_add(&title, ": the %d with the most jobs", GROUPS_DRAWN);
    }
    struct tq_sheet data = forest_sheet(tq_grouping_names[by]);
    for (size_t i = range.first; i < range.end; i++)
        add_changes(&data, corner, i, tq_show_name(bout->gauges.items[i].group).text);
    char name[NAME_SIZE];
    name_chart(name, corner, tq_grouping_names[by]);
    draw_forest(page, corner.comparison, (struct tq_chart){ .name = name, .title = title.text },
                &bout->gauges.items[range.first], &data);
}

static void add_grid_cell(struct tq_sheet *data, struct tq_corner corner, const char *size,
                          const char *runtime)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    struct tq_gauge_range range = bout->groups[TQ_BY_SIZE_RUNTIME];
    struct tq_sentence name = { "" }, shown = { "" };
    double change = NAN;
    tq_sentence_add(&name, "%s/%s", size, runtime);
    for (size_t i = range.first; i < range.end; i++) {
        if (strcmp(bout->gauges.items[i].group, name.text) != 0)
            continue;
        const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, i);
        change = contrast->change.mean;
        tq_sentence_add(&shown, "%s%s", tq_show_change(change).text,
                        contrast->finding == TQ_INCONCLUSIVE ? "" : "*");
    }
    tq_sheet_text(data, "%s", runtime);
    tq_sheet_text(data, "%s", size);
    tq_sheet_number(data, 100 * change, shown.text);
}

static void add_grid(struct tq_corner corner, struct tq_page *page)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_groups *sizes = tq_ensemble_groups(bout->ensemble, TQ_BY_SIZE);
    const struct tq_groups *runtimes = tq_ensemble_groups(bout->ensemble, TQ_BY_RUNTIME);
    struct tq_sheet data = TQ_SHEET("runtime", "cores", "change_percent");
    for (size_t size = sizes->list.count; size-- > 0;)
        for (size_t runtime = 0; runtime < runtimes->list.count; runtime++)
            add_grid_cell(&data, corner, sizes->list.items[size].name,
                          runtimes->list.items[runtime].name);
    struct tq_sentence title = { "" }, what = { "" };
    enum tq_metric metric = bout->gauges.items[bout->groups[TQ_BY_SIZE_RUNTIME].first].metric;
    tq_sentence_add(&title, "Change in %s under %s; * is clear of 0", tq_metric_facts[metric].name,
                    tq_arm_title(corner.comparison, corner.arm).text);
    tq_sentence_add(&what, "size-runtime-%zu", corner.arm);
    char name[NAME_SIZE];
    name_chart(name, corner, what.text);
    tq_page_put_chart(page,
                      (struct tq_chart){ .name = name,
                                         .title = title.text,
                                         .kind = TQ_CHART_HEAT,
                                         .x = { "Run time" },
                                         .y = { "Size (cores)" },
                                         .colour = { "Change (%)" } },
                      &data);
}

static void add_gainers(struct tq_corner corner, struct tq_page *page)
{
    struct tq_sentence gain = tq_groups_sentence(corner, TQ_BETTER);
    struct tq_sentence lose = tq_groups_sentence(corner, TQ_WORSE);
    tq_page_paragraph(page, "Who gains: %s.", *gain.text ? gain.text : "no group clearly does");
    tq_page_paragraph(page, "Who loses: %s.", *lose.text ? lose.text : "no group clearly does");
}

static void add_bout(struct tq_corner corner, struct tq_page *page)
{
    const struct tq_comparison *comparison = corner.comparison;
    const struct tq_bout *bout = tq_corner_bout(corner);
    bool has_groups = bout->gauges.count > bout->others.end;
    for (corner.arm = 1; corner.arm < bout->arms.count; corner.arm++) {
        struct tq_sheet metrics = { 0 };
        tq_page_heading(page, "%s against %s, on %s", tq_arm_title(comparison, corner.arm).text,
                        tq_arm_title(comparison, 0).text, bout->name);
        tq_metrics_sheet(corner, false, &metrics);
        add_table(page, &metrics);
        if (has_groups)
            add_gainers(corner, page);
    }
    tq_page_heading(page, "In detail, on %s", bout->name);
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (by != TQ_BY_SIZE_RUNTIME && bout->groups[by].end > bout->groups[by].first)
            add_groups(corner, by, page);
    struct tq_gauge_range grid = bout->groups[TQ_BY_SIZE_RUNTIME];
    for (corner.arm = 1; grid.end > grid.first && corner.arm < bout->arms.count; corner.arm++)
        add_grid(corner, page);
    add_replicates(corner, page);
}

static void add_method(const struct tq_comparison *comparison, struct tq_page *page)
{
    tq_page_heading(page, "Method");
    for (size_t i = 0; i < comparison->bouts.count; i++) {
        const struct tq_bout *bout = &comparison->bouts.items[i];
        tq_page_item(page, "%s, %s jobs: %s", bout->name,
                     tq_show_count(bout->source->trace->jobs.count).text,
                     tq_ensemble_method(bout->ensemble, comparison->options->replicates).text);
        if (bout->model_error.is_known && !bout->model_error.is_decisive)
            tq_page_item(page, "%s", tq_model_sentence(comparison, i).text);
    }
    tq_page_item(page, "%s", tq_correction_sentence(comparison).text);
    tq_page_item(page,
                 "Intervals are Student's, at %g%%, over the differences within each replicate. "
                 "Those of the other metrics hold together, as do those of each sort of group, so "
                 "they are wider.",
                 100 * comparison->options->confidence);
    tq_page_item(page, "All arms are scored on the same jobs.");
    const struct tq_bout *first = comparison->bouts.items;
    for (size_t arm = 0; arm < first->arms.count; arm++) {
        struct tq_sentence title = { "" };
        tq_sentence_add(&title, "The site under %s", tq_arm_title(comparison, arm).text);
        tq_page_listing(page, title.text, first->arms.items[arm]->site_text);
    }
}

void tq_comparison_fill_page(const void *self, struct tq_page *page)
{
    const struct tq_comparison *comparison = self;
    add_answer(comparison, page);
    if (comparison->options->gate.count > 0)
        add_gate(comparison, page);
    add_forest(comparison, page);
    for (size_t i = 0; i < comparison->bouts.count; i++)
        add_bout((struct tq_corner){ comparison, i, 0 }, page);
    add_method(comparison, page);
}
