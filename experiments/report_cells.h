/* What the sections of a report have in common: their cells, and their axis of time. */
#ifndef TQ_EXPERIMENTS_REPORT_CELLS_H
#define TQ_EXPERIMENTS_REPORT_CELLS_H

#include "experiments/report_sections.h"

/* In one unit: "45 s", "12.5 min", "3.2 h", "4.1 days". */
struct tq_figure tq_show_briefly(double duration_ms);

/* In whole points, for an estimate: "61%", "<1%". */
struct tq_figure tq_show_rough_share(double share);

/* A sheet with these columns, which end in NULL. */
struct tq_sheet tq_sheet_of(const char *const *columns);
#define TQ_SHEET(...) tq_sheet_of((const char *const[]){ __VA_ARGS__, NULL })

static inline const char *tq_name_or_none(const char *name)
{
    return *name ? name : "(none)";
}

void tq_sheet_name(struct tq_sheet *sheet, const char *name); /* "(none)" if it is empty */
void tq_sheet_count(struct tq_sheet *sheet, size_t count);
void tq_sheet_share(struct tq_sheet *sheet, double share);
void tq_sheet_duration(struct tq_sheet *sheet, double duration_ms); /* its number is seconds */

/* A row of a chart of lines or areas, and one of a chart of bars or intervals. */
void tq_sheet_point(struct tq_sheet *sheet, const char *series, double x, double y);
void tq_sheet_bar(struct tq_sheet *sheet, const char *series, const char *category, double x);

/* Each also frees the sheet. */
void tq_page_put_table(struct tq_page *page, struct tq_sheet *sheet);
void tq_page_put_chart(struct tq_page *page, struct tq_chart chart, struct tq_sheet *data);

/* Listeners that put a sentence on a page, without its label. */
void tq_page_hear_warning(void *page, const char *label, const char *sentence);
void tq_page_hear_item(void *page, const char *label, const char *sentence);

/* An item for each cause of dropped or mended rows. */
void tq_page_trace_notes(struct tq_page *page, const struct tq_trace *trace);

/* Time since the first submission, in a unit that suits the replay. */
struct tq_report_time {
    int64_t first_ms, last_submit_ms, end_ms, unit_ms;
    const char *unit; /* "days" */
    char label[128];
    bool has_warmup;
};

struct tq_report_time tq_time_between(const struct tq_trace *whole, const struct tq_config *config,
                                      int64_t first_ms, int64_t end_ms);
struct tq_report_time tq_time_of_report(const struct tq_report *report);

/* Borrows the label. It marks the last submission, if the replay goes on well after that. */
struct tq_axis tq_time_axis(const struct tq_report_time *time);

static inline double tq_time_place(const struct tq_report_time *time, double time_ms)
{
    return (time_ms - (double)time->first_ms) / (double)time->unit_ms;
}

#endif
