/* A validation as a page. */
#include <stdlib.h>

#include "analysis/demand.h"
#include "config/text_stream.h"
#include "experiments/report_cells.h"
#include "experiments/validation_words.h"

#define MOST_PAGE_ROWS 20

enum course {
    WAITS,
    QUEUE,
    CORES,
    GPUS
};

static const char *const side_names[TQ_SIDE_COUNT] = { "recorded", "model" };

static struct tq_gap gap_of(const struct tq_period_gaps *gaps, enum course course)
{
    return course == WAITS   ? tq_mean_wait_s(&gaps->waits)
           : course == QUEUE ? gaps->queue
           : course == CORES ? gaps->cores
                             : gaps->gpus;
}

/* `chart` has its name, its title and its y, to which `scale` takes the values. */
static void chart_course(const struct tq_validation *validation, enum course course,
                         struct tq_chart chart, double scale, struct tq_page *page)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    const struct tq_slicing *slicing = &fidelity->slicing;
    struct tq_report_time time =
        tq_time_between(fidelity->trace, fidelity->config, slicing->from_ms, slicing->to_ms);
    struct tq_sheet data = TQ_SHEET("side", time.unit, chart.name);
    for (enum tq_side side = 0; side < TQ_SIDE_COUNT; side++)
        for (size_t i = 0; i < validation->periods.count; i++) {
            struct tq_period_gaps gaps = tq_validation_periods(validation, i, 1);
            int64_t end_ms = tq_slice_start_ms(slicing, (i + 1) * TQ_SLICES_A_PERIOD);
            tq_sheet_point(&data, side_names[side],
                           tq_time_place(&time, (double)(gaps.from_ms + end_ms) / 2),
                           scale * gap_of(&gaps, course).of[side]);
        }
    chart.kind = TQ_CHART_LINES;
    chart.has_markers = chart.y.starts_at_zero = true;
    chart.x = tq_time_axis(&time);
    tq_page_put_chart(page, chart, &data);
}

static void put_table(struct tq_page *page, struct tq_sheet sheet)
{
    tq_page_put_table(page, &sheet);
}

static void add_over_time(const struct tq_validation *validation, struct tq_page *page)
{
    struct tq_gap mean = validation->overall.items[0].gap;
    struct tq_axis_unit unit = tq_gauge_axis_unit(
        &(struct tq_gauge){ .metric = TQ_METRIC_WAIT_MEAN }, 3 * fmax(mean.of[0], mean.of[1]));
    tq_page_heading(page, "Over time");
    tq_page_paragraph(page,
                      "Each point is the mean over %s. A wait counts where its job was submitted.",
                      tq_show_briefly((double)tq_validation_period_ms(validation)).text);
    chart_course(
        validation, WAITS,
        (struct tq_chart){ .name = "wait", .title = "Mean wait", .y = { unit.label.text } },
        1 / unit.divisor, page);
    chart_course(validation, QUEUE,
                 (struct tq_chart){
                     .name = "queue", .title = "Length of the queue", .y = { "Jobs waiting" } },
                 1, page);
    chart_course(
        validation, CORES,
        (struct tq_chart){ .name = "cores", .title = "Use of cores", .y = { "Cores held (%)" } },
        100, page);
    if (tq_site_capacity(&validation->fidelity->config->site).of[TQ_MILLIGPUS] > 0)
        chart_course(
            validation, GPUS,
            (struct tq_chart){ .name = "gpus", .title = "Use of GPUs", .y = { "GPUs held (%)" } },
            100, page);
    put_table(page, tq_validation_over_time(validation, MOST_PAGE_ROWS, false));
}

static void add_groups(const struct tq_validation *validation, size_t grouping,
                       struct tq_page *page)
{
    enum {
        FIRST_SIDE_COLUMN = 2
    };
    struct tq_sheet table = tq_validation_by_group(validation, grouping, TQ_MOST_LISTED);
    size_t rows = tq_sheet_rows(&table);
    const char *name = tq_grouping_names[tq_validated_groupings[grouping]];
    double largest = 0;
    for (size_t i = 0; i < rows * TQ_SIDE_COUNT; i++)
        largest =
            fmax(largest, tq_sheet_cell(&table, i % rows, FIRST_SIDE_COLUMN + i / rows)->number);
    struct tq_axis_unit unit =
        tq_gauge_axis_unit(&(struct tq_gauge){ .metric = TQ_METRIC_WAIT_MEAN }, largest);
    struct tq_sheet data = TQ_SHEET("side", name, "mean_wait");
    for (size_t i = 0; i < rows * TQ_SIDE_COUNT; i++)
        tq_sheet_bar(&data, side_names[i / rows], tq_sheet_cell(&table, i % rows, 0)->text,
                     tq_sheet_cell(&table, i % rows, FIRST_SIDE_COLUMN + i / rows)->number /
                         unit.divisor);
    if (rows > 0) {
        tq_page_heading(page, "By %s", name);
        tq_page_chart(
            page, &(struct tq_chart){
                      .name = tq_validated_groupings[grouping] == TQ_BY_QUEUE ? "by-queue" : name,
                      .kind = TQ_CHART_PAIRED_BARS,
                      .x = { unit.label.text },
                      .y = { table.columns.items[0] },
                      .data = &data });
        tq_page_table(page, &table);
    }
    tq_sheet_free(&data);
    tq_sheet_free(&table);
}

static void add_lulls(const struct tq_validation *validation, struct tq_page *page)
{
    struct tq_sheet table = TQ_SHEET("From", "For", "Resource", "Idle", "Jobs waiting");
    for (size_t i = 0; i < validation->lulls.count && i < MOST_PAGE_ROWS; i++) {
        const struct tq_lull *lull = &validation->lulls.items[i];
        tq_sheet_text(&table, "%s", tq_validation_time(validation, lull->from_ms).text);
        tq_sheet_duration(&table, (double)(lull->to_ms - lull->from_ms));
        tq_sheet_text(&table, "%s", tq_resource_labels[lull->resource].name);
        tq_sheet_share(&table, lull->idle_share);
        tq_sheet_number(&table, lull->waiting, NULL);
    }
    tq_page_heading(page, "The worst idle periods that no setting explains");
    tq_page_put_table(page, &table);
}

static void add_omissions(const struct tq_validation *validation, struct tq_page *page)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = tq_text_stream_open(&text, &size);
    for (size_t i = 0; stream && i < validation->omissions.count; i++)
        fprintf(stream, "%s\n", validation->omissions.items[i]);
    bool is_whole = stream && fclose(stream) == 0;
    tq_page_listing(page, "Settings that the import did not honour, or not in full",
                    is_whole ? text : "The site file lists them.");
    free(text);
}

void tq_validation_fill_page(const struct tq_validation *validation, struct tq_page *page)
{
    tq_page_answer(page, "%s", tq_validation_say_waits(validation).text);
    tq_page_answer(page, "%s", tq_validation_say_starts(validation).text);
    for (size_t i = 0; i < validation->hints.count; i++)
        tq_page_warning(page, "%s", validation->hints.items[i].message.text);
    put_table(page, tq_validation_overall(validation));
    add_over_time(validation, page);
    for (size_t i = 0; i < TQ_VALIDATED_GROUPINGS; i++)
        add_groups(validation, i, page);
    if (validation->lulls.count > 0)
        add_lulls(validation, page);
    tq_page_heading(page, "What is left out");
    tq_page_item(page, "%s", tq_validation_say_jobs(validation).text);
    tq_page_trace_notes(page, validation->fidelity->trace);
    if (validation->omissions.count > 0)
        add_omissions(validation, page);
    tq_page_provenance(page, validation->provenance);
}
