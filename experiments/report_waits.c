/* Who waited, and for how long. */
#include "experiments/report_cells.h"

#define MOST_CURVES 7
#define CURVE_POINTS 120
#define MOST_SIZES 64

static void add_waits(struct tq_sheet *table, const char *name, size_t jobs,
                      const struct tq_distribution *wait, double slowdown)
{
    tq_sheet_name(table, name);
    tq_sheet_count(table, jobs);
    tq_sheet_duration(table, wait->mean);
    tq_sheet_duration(table, wait->median);
    tq_sheet_duration(table, wait->p95);
    tq_sheet_duration(table, wait->max);
    tq_sheet_number(table, slowdown, NULL);
}

static void add_metrics(struct tq_sheet *table, const char *name, const struct tq_metrics *metrics)
{
    add_waits(table, name, metrics->jobs, &metrics->wait, metrics->bounded_slowdown);
}

static void list_waits(const struct tq_report *report, enum tq_grouping by, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    const struct tq_breakdown *breakdown = &summary->by[by];
    size_t count = breakdown->groups->list.count;
    struct tq_sheet table = TQ_SHEET(by == TQ_BY_KIND ? "Kind" : "Queue", "Jobs", "Mean wait",
                                     "Median", "95th percentile", "Longest", "Slowdown");
    for (size_t i = 0; i < count && i < TQ_MOST_LISTED; i++)
        add_metrics(&table, breakdown->groups->list.items[i].name, &breakdown->metrics[i]);
    const struct tq_distribution *recorded = &summary->all.recorded_wait;
    if (by == TQ_BY_KIND && count > 1)
        add_metrics(&table, "All jobs", &summary->all);
    if (by == TQ_BY_KIND && recorded->count > 0 && !tq_report_is_of_record(report))
        add_waits(&table, "As the trace records", recorded->count, recorded, NAN);
    tq_page_put_table(page, &table);
    if (count > TQ_MOST_LISTED)
        tq_page_paragraph(page, "The table leaves out %s more, with fewer jobs.",
                          tq_show_count(count - TQ_MOST_LISTED).text);
}

static void name_longest_wait(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    char buffer[TQ_NUMBER_TEXT_SIZE];
    const struct tq_trace_job *job = &summary->trace->jobs.items[summary->user_waits.starved_row];
    tq_page_paragraph(
        page, "Job %s waited longest.%s",
        tq_show_name(tq_trace_job_id(summary->trace, job, buffer)).text,
        tq_report_is_of_record(report) ? "" : " “twinq explain” says why any one job waited.");
}

/* The waits at which a curve is read rise by equal factors, from a second to the longest. */
static void choose_waits(double longest_ms, double waits_ms[CURVE_POINTS])
{
    double last_ms = fmax(longest_ms, 10 * TQ_SECOND_MS);
    for (size_t i = 0; i < CURVE_POINTS; i++)
        waits_ms[i] =
            round(TQ_SECOND_MS * pow(last_ms / TQ_SECOND_MS, (double)i / (CURVE_POINTS - 1)));
    waits_ms[CURVE_POINTS - 1] = last_ms;
}

static size_t first_not_below(const double waits_ms[CURVE_POINTS], double wait_ms)
{
    size_t low = 0, high = CURVE_POINTS - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (waits_ms[middle] < wait_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void chart_distributions(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    const struct tq_breakdown *kinds = &summary->by[TQ_BY_KIND];
    double waits_ms[CURVE_POINTS];
    size_t counts[MOST_CURVES][CURVE_POINTS] = { { 0 } };
    choose_waits(summary->all.wait.max, waits_ms);
    for (size_t row = summary->first_row; row < summary->trace->jobs.count; row++) {
        int64_t wait_ms = tq_habits_wait_ms(&report->habits, row);
        if (wait_ms != TQ_NO_TIME && kinds->groups->of_row[row] < MOST_CURVES)
            counts[kinds->groups->of_row[row]][first_not_below(waits_ms, (double)wait_ms)]++;
    }
    struct tq_sheet data = TQ_SHEET("kind", "wait_s", "percent_started");
    for (size_t kind = 0; kind < kinds->groups->list.count && kind < MOST_CURVES; kind++)
        for (size_t i = 0, started = 0; i < CURVE_POINTS; i++) {
            started += counts[kind][i];
            tq_sheet_point(&data, kinds->groups->list.items[kind].name, waits_ms[i] / TQ_SECOND_MS,
                           100 *
                               tq_ratio((double)started, (double)kinds->metrics[kind].wait.count));
        }
    tq_page_put_chart(
        page,
        (struct tq_chart){ .name = "waits",
                           .title =
                               "Jobs that started within a given wait, by kind (higher is better)",
                           .kind = TQ_CHART_LINES,
                           .x = { "Wait", .is_log = true, .is_duration = true },
                           .y = { "Jobs started (%)", .starts_at_zero = true } },
        &data);
}

struct grid {
    const struct tq_groups *sizes;
    size_t first_column, last_column; /* that have jobs */
    size_t jobs[MOST_SIZES][TQ_RUNTIME_CLASSES];
    double wait_ms[MOST_SIZES][TQ_RUNTIME_CLASSES];
};

static void fill_grid(const struct tq_report *report, struct grid *grid)
{
    const struct tq_summary *summary = report->summary;
    grid->sizes = summary->by[TQ_BY_SIZE].groups;
    grid->first_column = TQ_RUNTIME_CLASSES;
    for (size_t row = summary->first_row; row < summary->trace->jobs.count; row++) {
        int64_t wait_ms = tq_habits_wait_ms(&report->habits, row);
        if (wait_ms == TQ_NO_TIME)
            continue;
        size_t column = tq_runtime_class_of(summary->trace->jobs.items[row].runtime_ms);
        size_t size = grid->sizes->of_row[row];
        grid->jobs[size][column]++;
        grid->wait_ms[size][column] += (double)wait_ms;
        grid->first_column = column < grid->first_column ? column : grid->first_column;
        grid->last_column = column > grid->last_column ? column : grid->last_column;
    }
}

static void chart_grid(const struct grid *grid, bool shows_waits, struct tq_page *page)
{
    struct tq_sheet data = TQ_SHEET("run_time", "cores", shows_waits ? "mean_wait_s" : "jobs");
    for (size_t size = grid->sizes->list.count; size-- > 0;)
        for (size_t column = grid->first_column; column <= grid->last_column; column++) {
            double jobs = (double)grid->jobs[size][column];
            tq_sheet_text(&data, "%s", tq_runtime_classes[column].title);
            tq_sheet_text(&data, "%s", grid->sizes->list.items[size].name);
            if (shows_waits)
                tq_sheet_duration(&data, tq_ratio(grid->wait_ms[size][column], jobs));
            else
                tq_sheet_number(&data, jobs > 0 ? jobs : NAN, NULL);
        }
    struct tq_chart chart = { .name = "jobs-by-size",
                              .title = "Number of jobs, by size and run time",
                              .kind = TQ_CHART_HEAT,
                              .x = { "Run time" },
                              .y = { "Size (cores)" },
                              .colour = { "Jobs", .is_log = true, .is_whole = true } };
    if (shows_waits) {
        chart.name = "wait-by-size";
        chart.title = "Mean wait, by size and run time";
        chart.colour = (struct tq_axis){ "Mean wait", .is_log = true, .is_duration = true };
    }
    tq_page_put_chart(page, chart, &data);
}

void tq_section_waits(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_summary *summary = report->summary;
    struct grid grid = { 0 };
    fill_grid(report, &grid);
    tq_page_heading(page, "Who waited");
    list_waits(report, TQ_BY_KIND, page);
    if (summary->by[TQ_BY_QUEUE].groups->list.count > 1)
        list_waits(report, TQ_BY_QUEUE, page);
    if (summary->waited > 0) {
        name_longest_wait(report, page);
        chart_distributions(report, page);
        chart_grid(&grid, true, page);
    }
    chart_grid(&grid, false, page);
}
