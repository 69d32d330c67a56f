/* A study's summary as text, as JSON and as a page. */
#include "experiments/study_report.h"

#include <ctype.h>
#include <string.h>

#include "config/utf8.h"

#define LINE_COLUMNS 80
#define COLUMN_GAP 2
#define MOST_TEXT_ROWS 40
#define MOST_PAGE_ROWS 500

struct block {
    FILE *out;
    const char *label; /* of its first paragraph */
};

static void write_sentence(void *self, const char *sentence)
{
    struct block *block = self;
    tq_write_paragraph(block->out, block->label, "%s", sentence);
    block->label = "";
}

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !tq_utf8_is_following(*text);
    return count;
}

static size_t width_of(const struct tq_sheet *sheet)
{
    size_t total = 0;
    for (size_t column = 0; !sheet->lacks_memory && column < sheet->columns.count; column++) {
        size_t widest = count_characters(sheet->columns.items[column]);
        for (size_t row = 0; row < tq_sheet_rows(sheet); row++) {
            size_t width = count_characters(tq_sheet_cell(sheet, row, column)->text);
            widest = width > widest ? width : widest;
        }
        total += widest + (column ? COLUMN_GAP : 0);
    }
    return total;
}

static bool fits(const struct tq_study *study, struct tq_study_excerpt excerpt)
{
    struct tq_sheet sheet = { 0 };
    tq_study_summarise(study, excerpt, &sheet);
    size_t width = width_of(&sheet);
    tq_sheet_free(&sheet);
    return width <= LINE_COLUMNS;
}

/* Each has as many metrics as fit in a line. */
static int write_tables(const struct tq_study *study, size_t rows, FILE *out, struct tq_error *err)
{
    size_t gauges = study->file.gauges.count;
    int status = 0;
    for (size_t first = 0, count; status == 0 && first < gauges; first += count) {
        count = 1;
        while (first + count < gauges &&
               fits(study, (struct tq_study_excerpt){ rows, first, count + 1 }))
            count++;
        struct tq_sheet sheet = { 0 };
        tq_study_summarise(study, (struct tq_study_excerpt){ rows, first, count }, &sheet);
        fputc('\n', out);
        status = tq_sheet_write_text(&sheet, out, err);
        tq_sheet_free(&sheet);
    }
    return status;
}

int tq_study_write_text(const struct tq_study *study, FILE *out, struct tq_error *err)
{
    size_t points = tq_study_point_count(study);
    size_t rows = points < MOST_TEXT_ROWS ? points : MOST_TEXT_ROWS;
    tq_write_paragraph(out, "Study", "%s", study->file.title);
    tq_study_tell_answer(study, write_sentence, &(struct block){ out, "Answer" });
    if (write_tables(study, rows, out, err) < 0)
        return -1;
    fputc('\n', out);
    if (rows < points)
        tq_write_paragraph(out, "Rows",
                           "These are the first %zu of %s. --csv, --json and -o give "
                           "them all.",
                           rows, tq_show_count(points).text);
    tq_study_tell_warnings(study, write_sentence, &(struct block){ out, "Warning" });
    tq_study_tell_method(study, write_sentence, &(struct block){ out, "Method" });
    return 0;
}

static json_t *level_json(const struct tq_study *study, size_t point, size_t axis)
{
    const struct tq_factor *factor = &study->axes[axis];
    const struct tq_level *level = &factor->levels[tq_study_level(study, point, axis)];
    if (axis == TQ_AXIS_LOAD || factor->scale == TQ_FACTOR_NUMBERS)
        return tq_json_number(level->number);
    return *level->label ? tq_json_text(level->label) : json_null();
}

static json_t *dropped_json(const struct tq_study *study, size_t point)
{
    const struct tq_showing *showing = tq_study_showing(study, point);
    const struct tq_contest *contest = &study->contests[point / study->cell_count];
    return tq_dropped_json(contest, showing);
}

static json_t *point_json(const struct tq_study *study, size_t point, size_t best)
{
    json_t *object = json_object(), *settings = json_object(), *metrics = json_object();
    for (size_t axis = 0; axis < TQ_AXIS_FIRST_KEY; axis++)
        object = tq_json_set(object, study->axes[axis].key, level_json(study, point, axis));
    for (size_t axis = TQ_AXIS_FIRST_KEY; axis < study->axis_count; axis++)
        settings = tq_json_set(settings, study->axes[axis].key, level_json(study, point, axis));
    for (size_t gauge = 0; gauge < study->file.gauges.count; gauge++)
        metrics = tq_json_set(metrics, tq_gauge_name(&study->file.gauges.items[gauge]).text,
                              tq_json_estimate(tq_study_estimate(study, point, gauge)));
    return tq_json_merge(object,
                         json_pack("{s:o, s:o, s:b, s:b, s:o, s:o}", "settings", settings,
                                   "metrics", metrics, "best", point == best, "tied",
                                   tq_study_is_tied(study, point, best), "unstable_replicates",
                                   tq_json_count(tq_study_showing(study, point)->unstable_count),
                                   "dropped_jobs", dropped_json(study, point)));
}

static void append_sentence(void *self, const char *sentence)
{
    json_t **list = self;
    *list = tq_json_append(*list, tq_json_text(sentence));
}

json_t *tq_study_json(const struct tq_study *study)
{
    json_t *points = json_array(), *warnings = json_array(), *method = json_array();
    for (size_t contest = 0; contest < study->contest_count; contest++) {
        size_t best = tq_study_best(study, contest);
        for (size_t cell = 0; cell < study->cell_count; cell++)
            points =
                tq_json_append(points, point_json(study, contest * study->cell_count + cell, best));
    }
    tq_study_tell_warnings(study, append_sentence, &warnings);
    tq_study_tell_method(study, append_sentence, &method);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "title", tq_json_text(study->file.title),
                     "replicates", tq_json_count(study->file.replicates), "confidence",
                     tq_json_number(study->file.confidence), "points", points, "warnings", warnings,
                     "method", method);
}

static void add_answer(void *page, const char *sentence)
{
    tq_page_answer(page, "%s", sentence);
}

static void add_warning(void *page, const char *sentence)
{
    tq_page_warning(page, "%s", sentence);
}

static void add_item(void *page, const char *sentence)
{
    tq_page_item(page, "%s", sentence);
}

static void add_table(const struct tq_study *study, struct tq_page *page)
{
    size_t points = tq_study_point_count(study);
    size_t rows = points < MOST_PAGE_ROWS ? points : MOST_PAGE_ROWS;
    struct tq_sheet sheet = { 0 };
    tq_study_summarise(study, (struct tq_study_excerpt){ rows, 0, study->file.gauges.count },
                       &sheet);
    tq_page_heading(page, "Means and intervals");
    if (rows < points)
        tq_page_paragraph(page, "These are the first %zu rows of %s.", rows,
                          tq_show_count(points).text);
    tq_page_table(page, &sheet);
    tq_sheet_free(&sheet);
}

void tq_study_fill_page(const struct tq_study *study, struct tq_page *page)
{
    tq_study_tell_answer(study, add_answer, page);
    tq_study_tell_warnings(study, add_warning, page);
    for (size_t i = 0; i < study->file.gauges.count; i++) {
        const struct tq_gauge *gauge = &study->file.gauges.items[i];
        const char *title = tq_metric_facts[gauge->metric].title;
        tq_page_heading(page, "%c%s%s%s", toupper((unsigned char)*title), title + 1,
                        gauge->has_group ? ": " : "", gauge->has_group ? gauge->group : "");
        tq_study_add_charts(study, i, page);
    }
    add_table(study, page);
    tq_page_heading(page, "Method");
    tq_study_tell_method(study, add_item, page);
    tq_page_listing(page, "The site of the first cell", study->arms[0]->site_text);
}
