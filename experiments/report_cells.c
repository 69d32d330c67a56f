#include "experiments/report_cells.h"

#include "analysis/context.h"
#include "workloads/transform.h"

#define MINUTE_MS (60 * TQ_SECOND_MS)
/* A shorter tail, as a share of the whole replay, gets no mark. */
#define LEAST_MARKED_TAIL 0.03

static const struct unit {
    int64_t ms;
    const char *symbol, *name, *capitalised;
} units[] = {
    { TQ_SECOND_MS, "s", "seconds", "Seconds" },
    { MINUTE_MS, "min", "minutes", "Minutes" },
    { TQ_HOUR_MS, "h", "hours", "Hours" },
    { TQ_DAY_MS, "days", "days", "Days" },
};

/* The largest of which the duration has at least `least`. */
static const struct unit *unit_for(double duration_ms, double least)
{
    size_t i = TQ_COUNT_OF(units) - 1;
    while (i > 0 && duration_ms < least * (double)units[i].ms)
        i--;
    return &units[i];
}

struct tq_figure tq_show_briefly(double duration_ms)
{
    if (isnan(duration_ms))
        return tq_show_number(NAN);
    const struct unit *unit = unit_for(duration_ms, duration_ms < TQ_DAY_MS ? 1 : 2);
    struct tq_figure shown;
    snprintf(shown.text, sizeof shown.text, "%.50s %s",
             tq_show_number(duration_ms / (double)unit->ms).text, unit->symbol);
    return shown;
}

struct tq_figure tq_show_rough_share(double share)
{
    struct tq_figure shown = { "<1%" };
    if (share >= 0.995 && share < 1 - 1e-9)
        shown = (struct tq_figure){ ">99%" };
    else if (share >= 0.01)
        snprintf(shown.text, sizeof shown.text, "%.0f%%", 100 * share);
    return shown;
}

struct tq_sheet tq_sheet_of(const char *const *columns)
{
    struct tq_sheet sheet = { 0 };
    for (; *columns; columns++)
        tq_sheet_column(&sheet, "%s", *columns);
    return sheet;
}

void tq_sheet_name(struct tq_sheet *sheet, const char *name)
{
    tq_sheet_text(sheet, "%s", tq_name_or_none(name));
}

void tq_sheet_count(struct tq_sheet *sheet, size_t count)
{
    tq_sheet_number(sheet, (double)count, tq_show_count(count).text);
}

void tq_sheet_share(struct tq_sheet *sheet, double share)
{
    tq_sheet_number(sheet, share, tq_show_share(share).text);
}

void tq_sheet_duration(struct tq_sheet *sheet, double duration_ms)
{
    tq_sheet_number(sheet, duration_ms / TQ_SECOND_MS, tq_show_briefly(duration_ms).text);
}

void tq_sheet_point(struct tq_sheet *sheet, const char *series, double x, double y)
{
    tq_sheet_text(sheet, "%s", series);
    tq_sheet_number(sheet, x, NULL);
    tq_sheet_number(sheet, y, NULL);
}

void tq_sheet_bar(struct tq_sheet *sheet, const char *series, const char *category, double x)
{
    tq_sheet_text(sheet, "%s", series);
    tq_sheet_name(sheet, category);
    tq_sheet_number(sheet, x, NULL);
}

void tq_page_put_table(struct tq_page *page, struct tq_sheet *sheet)
{
    tq_page_table(page, sheet);
    tq_sheet_free(sheet);
}

void tq_page_put_chart(struct tq_page *page, struct tq_chart chart, struct tq_sheet *data)
{
    chart.data = data;
    tq_page_chart(page, &chart);
    tq_sheet_free(data);
}

void tq_page_trace_notes(struct tq_page *page, const struct tq_trace *trace)
{
    for (size_t i = 0; i < trace->notes.count; i++) {
        const struct tq_trace_note *note = &trace->notes.items[i];
        tq_page_item(page, "%s %s row%s of the trace: %s%s%s.",
                     note->dropped ? "Dropped" : "Mended", tq_show_count(note->rows).text,
                     tq_plural(note->rows), note->cause, note->core_ms > 0 ? "; " : "",
                     tq_show_work(note->core_ms, note->gpu_ms).text);
    }
}

struct tq_report_time tq_time_between(const struct tq_trace *whole, const struct tq_config *config,
                                      int64_t first_ms, int64_t end_ms)
{
    struct tq_trace trace = *whole;
    struct tq_report_time time = { .first_ms = first_ms,
                                   .last_submit_ms = end_ms,
                                   .end_ms = end_ms };
    const struct unit *unit = unit_for((double)(end_ms - first_ms), 3);
    time.unit_ms = unit->ms;
    time.unit = unit->name;
    trace.epoch_ms = tq_trace_epoch_ms(&trace, config->epoch_ms);
    struct tq_figure date = tq_show_date(&trace, (double)time.first_ms);
    if (*date.text)
        snprintf(time.label, sizeof time.label, "%s since %.10s %.5s UTC", unit->capitalised,
                 date.text, date.text + sizeof "1970-01-01");
    else
        snprintf(time.label, sizeof time.label, "%s since the %s", unit->capitalised,
                 first_ms > tq_trace_begin_ms(whole) ? "first scored job" : "first submission");
    return time;
}

struct tq_report_time tq_time_of_report(const struct tq_report *report)
{
    const struct tq_summary *summary = report->summary;
    struct tq_report_time time =
        tq_time_between(summary->trace, summary->config, tq_trace_begin_ms(summary->trace),
                        report->timeline.levels.to_ms);
    time.has_warmup = summary->warmup_ms > 0;
    time.last_submit_ms = time.first_ms;
    for (size_t row = summary->first_row; row < summary->trace->jobs.count; row++)
        time.last_submit_ms = tq_max(time.last_submit_ms, tq_summary_submit_ms(summary, row));
    return time;
}

struct tq_axis tq_time_axis(const struct tq_report_time *time)
{
    double tail = tq_ratio((double)(time->end_ms - time->last_submit_ms),
                           (double)(time->end_ms - time->first_ms));
    return (struct tq_axis){ .label = time->label,
                             .starts_at_zero = !time->has_warmup,
                             .has_mark = tail > LEAST_MARKED_TAIL && tail < 1,
                             .mark = tq_time_place(time, (double)time->last_submit_ms),
                             .mark_label = "last submission" };
}

void tq_page_hear_warning(void *page, const char *label, const char *sentence)
{
    (void)label;
    tq_page_warning(page, "%s", sentence);
}

void tq_page_hear_item(void *page, const char *label, const char *sentence)
{
    (void)label;
    tq_page_item(page, "%s", sentence);
}
