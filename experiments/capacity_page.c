#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/demand.h"
#include "experiments/capacity_output.h"
#include "experiments/capacity_words.h"
#include "experiments/report_cells.h"

#define LOG_SPREAD 10 /* values beyond so many times the target get a log axis */

/* Of a gauge over the replicates: its median, and the values beyond which lie as many replicates as
 * may fail. So the band's edge crosses a target where mixes begin to meet it. */
struct band {
    double middle, low, high;
};

static struct band band_of(const struct tq_capacity_rule *rule,
                           const struct tq_candidate *candidate, size_t gauge)
{
    double *sorted = calloc(candidate->replicate_count + 1, sizeof *sorted);
    size_t count = 0;
    for (size_t r = 0; sorted && r < candidate->replicate_count; r++)
        if (!isnan(tq_candidate_values(candidate, gauge)[r]))
            sorted[count++] = tq_candidate_values(candidate, gauge)[r];
    struct band band = { NAN, NAN, NAN };
    if (count > 0) {
        gsl_sort(sorted, 1, count);
        size_t spare = (size_t)tq_min((int64_t)(rule->replicate_count - rule->needed_count),
                                      (int64_t)(count - 1) / 2);
        band = (struct band){ (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[spare],
                              sorted[count - 1 - spare] };
    }
    free(sorted);
    return band;
}

/* The mixes of a growth that make a line: with several knobs, the neighbours would zigzag. */
static const struct tq_candidates *line_of(const struct tq_capacity *capacity, size_t g)
{
    const struct tq_scenario *scenario = &capacity->scenarios[g];
    return capacity->site.space->knob_count == 1 ? &scenario->shown : &scenario->curve;
}

static bool is_drawn(const struct tq_candidate *candidate)
{
    return !candidate->fault && !candidate->dropped_count;
}

/* The price, unless the knobs do not move that, as when they only keep more nodes always on. */
static bool is_by_price(const struct tq_capacity_site *site)
{
    struct tq_layout least = { .mix = site->largest_mix }, most = least;
    for (size_t k = 0; k < site->space->knob_count; k++)
        least.mix.of[k] = tq_knob_value(&site->space->knobs[k], 0);
    return tq_layout_price(site, &least) != tq_layout_price(site, &most);
}

static double across(const struct tq_capacity_site *site, const struct tq_layout *layout)
{
    double nodes = 0;
    for (size_t k = 0; k < site->space->knob_count; k++)
        nodes += layout->mix.of[k];
    return is_by_price(site) ? tq_layout_price(site, layout) : nodes;
}

static struct tq_axis price_axis(const struct tq_capacity_site *site)
{
    const char *price =
        site->unpriced_class ? "nodes in the cluster" : "cost of the cluster (per hour)";
    return (struct tq_axis){ .label = is_by_price(site) ? price : "nodes that are varied",
                             .is_whole = site->unpriced_class || !is_by_price(site),
                             .has_mark = true,
                             .mark = across(site, &(struct tq_layout){ .mix = site->today_mix }),
                             .mark_label = "today" };
}

static struct tq_sheet band_sheet(const char *x, const char *y)
{
    struct tq_sheet sheet = { 0 };
    const char *const columns[] = { "series", x, y, "low", "high" };
    for (size_t i = 0; i < TQ_COUNT_OF(columns); i++)
        tq_sheet_column(&sheet, "%s", columns[i]);
    return sheet;
}

static void add_point(struct tq_sheet *sheet, const char *series, double x, struct band band,
                      double divisor)
{
    tq_sheet_text(sheet, "%s", series);
    tq_sheet_number(sheet, x, NULL);
    tq_sheet_number(sheet, band.middle / divisor, NULL);
    tq_sheet_number(sheet, band.low / divisor, NULL);
    tq_sheet_number(sheet, band.high / divisor, NULL);
}

static void chart_target(const struct tq_capacity *capacity, size_t t, struct tq_page *page)
{
    const struct tq_goal *target = &capacity->rule.targets[t];
    struct tq_axis_unit unit = tq_gauge_axis_unit(&target->gauge, target->bound);
    struct tq_axis x = price_axis(&capacity->site);
    struct tq_sheet data = band_sheet(x.label, unit.label.text);
    double highest = 0;
    for (size_t g = 0; g < capacity->question->growth_count; g++) {
        const struct tq_candidates *line = line_of(capacity, g);
        for (size_t i = 0; i < line->count; i++) {
            if (!is_drawn(line->items[i]))
                continue;
            struct band band = band_of(&capacity->rule, line->items[i], t);
            highest = fmax(highest, band.high);
            add_point(&data, tq_growth_name(capacity->scenarios[g].growth).text,
                      across(&capacity->site, &line->items[i]->layout), band, unit.divisor);
        }
    }
    struct tq_sentence name = { "" };
    tq_sentence_add(&name, "target-%zu", t + 1);
    bool is_log = target->bound > 0 && highest > LOG_SPREAD * target->bound;
    if (tq_sheet_rows(&data) > 0)
        tq_page_chart(page, &(struct tq_chart){ .name = name.text,
                                                .title = tq_goal_name(target).text,
                                                .kind = TQ_CHART_LINES,
                                                .x = x,
                                                .y = { .label = unit.label.text,
                                                       .is_log = is_log,
                                                       .starts_at_zero = !is_log,
                                                       .has_mark = true,
                                                       .mark = target->bound / unit.divisor,
                                                       .mark_label = "target" },
                                                .has_markers = true,
                                                .data = &data });
    tq_sheet_free(&data);
}

static struct tq_axis chance_axis(const struct tq_capacity_rule *rule)
{
    return (struct tq_axis){ .label = "replicates that pass (%)",
                             .starts_at_zero = true,
                             .has_mark = true,
                             .mark =
                                 100.0 * (double)rule->needed_count / (double)rule->replicate_count,
                             .mark_label = "needed" };
}

static struct band chance_band(const struct tq_capacity *capacity,
                               const struct tq_scenario *scenario, size_t pass_count)
{
    const struct tq_candidate whole = { .replicate_count = capacity->rule.replicate_count };
    struct tq_estimate chance = tq_capacity_chance(capacity, scenario, &whole, pass_count);
    return (struct band){ 100 * chance.mean, 100 * chance.low, 100 * chance.high };
}

static void chart_chance(const struct tq_capacity *capacity, struct tq_page *page)
{
    struct tq_axis x = price_axis(&capacity->site), y = chance_axis(&capacity->rule);
    struct tq_sheet data = band_sheet(x.label, y.label);
    for (size_t g = 0; g < capacity->question->growth_count; g++) {
        const struct tq_scenario *scenario = &capacity->scenarios[g];
        const struct tq_candidates *line = line_of(capacity, g);
        for (size_t i = 0; i < line->count; i++)
            if (!line->items[i]->fault)
                add_point(&data, tq_growth_name(scenario->growth).text,
                          across(&capacity->site, &line->items[i]->layout),
                          chance_band(capacity, scenario, line->items[i]->pass_count), 1);
    }
    tq_page_chart(page, &(struct tq_chart){
                            .name = "chance",
                            .title = "The chance that every target holds, with a stable queue",
                            .kind = TQ_CHART_LINES,
                            .x = x,
                            .y = y,
                            .has_markers = true,
                            .data = &data });
    tq_sheet_free(&data);
}

static void chart_runway(const struct tq_capacity *capacity, struct tq_page *page)
{
    const struct tq_runway *runway = &capacity->runway;
    struct tq_axis x = { .label = "growth of the workload (%)" }, y = chance_axis(&capacity->rule);
    struct tq_sheet data = band_sheet(x.label, y.label);
    for (size_t i = 0; i < runway->rungs.count; i++)
        add_point(&data, "today's cluster", 100 * runway->rungs.items[i].growth,
                  chance_band(capacity, capacity->scenarios, runway->rungs.items[i].pass_count), 1);
    if (runway->rungs.count > 1)
        tq_page_chart(page, &(struct tq_chart){ .name = "runway",
                                                .title = "Today's cluster as the workload grows",
                                                .kind = TQ_CHART_LINES,
                                                .x = x,
                                                .y = y,
                                                .has_markers = true,
                                                .data = &data });
    tq_sheet_free(&data);
}

/* Frees the sheet. */
static void add_table(struct tq_page *page, struct tq_sheet sheet)
{
    tq_page_table(page, &sheet);
    tq_sheet_free(&sheet);
}

static void add_bottleneck(const struct tq_capacity *capacity,
                           const struct tq_bottleneck *bottleneck, struct tq_page *page)
{
    struct tq_sentence prose = tq_capacity_say_bottleneck(capacity, bottleneck);
    tq_sentence_add(&prose, " In use on average:");
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (!isnan(bottleneck->use[r]))
            tq_sentence_add(&prose, "%s %s %s", r ? "," : "", tq_resource_labels[r].name,
                            tq_show_share(bottleneck->use[r]).text);
    tq_page_paragraph(page, "%s.", prose.text);
    add_table(page, tq_capacity_probes(capacity, bottleneck));
}

void tq_capacity_fill_page(const struct tq_capacity *capacity, struct tq_page *page)
{
    const struct tq_capacity_rule *rule = &capacity->rule;
    size_t growth_count = capacity->question->growth_count;
    for (size_t g = 0; g < growth_count; g++)
        tq_page_answer(page, "%s", tq_capacity_say_answer(capacity, &capacity->scenarios[g]).text);
    if (capacity->model_error.is_decisive)
        tq_page_warning(page, "%s", tq_capacity_say_model_error(capacity).text);
    struct tq_sentence doubt = tq_capacity_say_doubt(capacity);
    if (doubt.text[0])
        tq_page_warning(page, "%s", doubt.text);
    add_table(page, tq_capacity_chances(capacity));
    tq_capacity_remark(capacity, TQ_REMARK_WARNING, tq_page_hear_warning, page);

    tq_page_heading(page, "What each size buys");
    tq_page_paragraph(page,
                      "A line is the median of %zu replicates, and its band leaves out the %zu "
                      "highest and lowest. To meet a target, a mix needs all of its band on the "
                      "right side, and a stable queue. Mixes that drop jobs are not drawn.",
                      rule->replicate_count, rule->replicate_count - rule->needed_count);
    for (size_t t = 0; t < rule->target_count; t++)
        chart_target(capacity, t, page);
    chart_chance(capacity, page);

    tq_page_heading(page, "Neighbouring sizes");
    for (size_t g = 0; g < growth_count; g++) {
        tq_page_paragraph(page, "With %s. The change is from today's cluster.",
                          tq_growth_name(capacity->scenarios[g].growth).text);
        add_table(page, tq_capacity_neighbours(capacity, &capacity->scenarios[g], true));
    }

    tq_page_heading(page, "When today's cluster runs out");
    tq_page_paragraph(page, "%s", tq_capacity_say_runway(capacity).text);
    chart_runway(capacity, page);

    tq_page_heading(page, "The bottleneck");
    for (size_t i = 0; i < capacity->bottleneck_count; i++)
        add_bottleneck(capacity, &capacity->bottlenecks[i], page);

    if (capacity->anchor.mix_count > 0) {
        tq_page_heading(page, "The trace as it is");
        tq_page_paragraph(page, "With no growth: one replay of the trace itself, beside the mean "
                                "of the replicates that this plan rests on.");
        add_table(page, tq_capacity_anchors(capacity));
    }

    tq_page_heading(page, "Method");
    tq_capacity_remark(capacity, TQ_REMARK_METHOD, tq_page_hear_item, page);
    tq_page_listing(page, "Today's site", capacity->source->home->site_text);
}
