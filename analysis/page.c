#include "analysis/page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/gnuplot.h"
#include "analysis/printable.h"
#include "config/text_stream.h"

/* Without gnuplot, a chart with no more rows than this is shown as a table. */
#define MOST_ROWS_IN_PLACE_OF_CHART 100

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<style>\n"
    "body { font: 16px/1.45 Arial, Helvetica, sans-serif; color: #222; background: #fff;\n"
    "  max-width: 800px; margin: 1.5em auto 3em; padding: 0 1em; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.6em; line-height: 1.2 }\n"
    "h2 { font-size: 1.25em; margin: 1.8em 0 .5em; border-bottom: 1px solid #ccc }\n"
    ".answer, .warning { margin: .5em 0; padding: .55em .8em; border-left: 5px solid }\n"
    ".answer { background: #e9f3f9; border-color: #0072b2 }\n"
    ".answer + .answer { margin-top: -.5em; padding-top: 0 }\n"
    ".warning { background: #fdf4e0; border-color: #e69f00; font-size: .92em }\n"
    ".wide { overflow-x: auto }\n"
    "table { border-collapse: collapse; margin: .8em 0; font-size: .88em }\n"
    "th, td { padding: .25em .6em; text-align: left; border-bottom: 1px solid #ddd }\n"
    "th { vertical-align: bottom; border-color: #777 }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    "td.number { white-space: nowrap }\n"
    "td.long { overflow-wrap: anywhere; min-width: 12em }\n"
    "figure { margin: 1.3em 0 }\n"
    "figcaption { font-weight: bold; font-size: .95em; margin-bottom: .3em }\n"
    "svg { display: block; width: 100%; min-width: 600px; height: auto }\n"
    "svg image { image-rendering: pixelated }\n"
    "pre { background: #f4f4f4; padding: .7em; font-size: .82em; white-space: pre-wrap;\n"
    "  overflow-wrap: anywhere }\n"
    "summary { cursor: pointer; margin: .4em 0 }\n"
    "@media screen and (max-width: 632px) { figure:has(svg) figcaption::after {\n"
    "  content: ' (scrolls sideways)'; font-weight: normal; color: #555 } }\n"
    "@media print { body { margin: 0 auto; font-size: 10.5pt } svg { min-width: 0 }\n"
    "  figure, tr { break-inside: avoid } h2 { break-after: avoid } .wide { overflow: visible } }\n"
    "</style>\n";

struct tq_page {
    FILE *out;
    const struct tq_gallery *gallery; /* NULL if nothing is saved */
    size_t figure_count;
    bool is_in_list, lacks_gnuplot, has_failed;
    struct tq_error failure;
};

static void write_element(FILE *out, const char *start, const char *text, const char *end)
{
    fputs(start, out);
    tq_write_html_text(out, text);
    fputs(end, out);
}

struct tq_page *tq_page_create(FILE *out, const char *title, const struct tq_gallery *gallery)
{
    struct tq_page *page = calloc(1, sizeof *page);
    if (!page)
        return NULL;
    page->out = out;
    page->gallery = gallery && gallery->save ? gallery : NULL;
    fputs(head, out);
    write_element(out, "<title>", title, "</title>\n</head>\n<body>\n");
    write_element(out, "<h1>", title, "</h1>\n");
    return page;
}

/* False if nothing more is to be written. */
static bool start_block(struct tq_page *page, bool is_item)
{
    if (!page || page->has_failed)
        return false;
    if (is_item != page->is_in_list)
        fputs(is_item ? "<ul>\n" : "</ul>\n", page->out);
    page->is_in_list = is_item;
    return true;
}

static void run_out_of_memory(struct tq_page *page)
{
    page->has_failed = tq_out_of_memory(&page->failure) != 0;
}

int tq_page_finish(struct tq_page *page, bool *lacks_gnuplot, struct tq_error *err)
{
    *lacks_gnuplot = page && page->lacks_gnuplot;
    if (!page)
        return tq_out_of_memory(err);
    bool is_whole = start_block(page, false);
    if (is_whole)
        fputs("</body>\n</html>\n", page->out);
    else
        *err = page->failure;
    free(page);
    return is_whole ? 0 : -1;
}

static void add_block(struct tq_page *page, const char *start, const char *end, const char *format,
                      va_list arguments) TQ_PRINTF(4, 0);

static void add_block(struct tq_page *page, const char *start, const char *end, const char *format,
                      va_list arguments)
{
    char *text;
    if (!start_block(page, strcmp(start, "<li>") == 0))
        return;
    if (vasprintf(&text, format, arguments) < 0) {
        run_out_of_memory(page);
        return;
    }
    write_element(page->out, start, text, end);
    free(text);
}

#define DEFINE_BLOCK(function, start, end)                                                         \
    void function(struct tq_page *page, const char *format, ...)                                   \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        add_block(page, start, end, format, arguments);                                            \
        va_end(arguments);                                                                         \
    }

DEFINE_BLOCK(tq_page_heading, "<h2>", "</h2>\n")
DEFINE_BLOCK(tq_page_answer, "<p class=\"answer\">", "</p>\n")
DEFINE_BLOCK(tq_page_paragraph, "<p>", "</p>\n")
DEFINE_BLOCK(tq_page_warning, "<p class=\"warning\">", "</p>\n")
DEFINE_BLOCK(tq_page_item, "<li>", "</li>\n")

/* A hash or a path may break anywhere, so that it does not widen the table. */
static const char *cell_start(const struct tq_cell *cell, bool aligns_right)
{
    if (aligns_right)
        return "<td class=\"number\">";
    return strcspn(cell->text, " ") > 30 ? "<td class=\"long\">" : "<td>";
}

void tq_page_table(struct tq_page *page, const struct tq_sheet *sheet)
{
    if (!start_block(page, false))
        return;
    bool *aligns_right =
        sheet->lacks_memory ? NULL : calloc(sheet->columns.count + 1, sizeof(bool));
    if (!aligns_right) {
        run_out_of_memory(page);
        return;
    }
    fputs("<div class=\"wide\"><table>\n<thead><tr>", page->out);
    for (size_t column = 0; column < sheet->columns.count; column++) {
        aligns_right[column] = tq_sheet_has_numbers(sheet, column);
        write_element(page->out, aligns_right[column] ? "<th class=\"number\">" : "<th>",
                      sheet->columns.items[column], "</th>");
    }
    fputs("</tr></thead>\n", page->out);
    for (size_t row = 0; row < tq_sheet_rows(sheet); row++) {
        fputs("<tr>", page->out);
        for (size_t column = 0; column < sheet->columns.count; column++) {
            const struct tq_cell *cell = tq_sheet_cell(sheet, row, column);
            write_element(page->out, cell_start(cell, aligns_right[column]), cell->text, "</td>");
        }
        fputs("</tr>\n", page->out);
    }
    fputs("</table></div>\n", page->out);
    free(aligns_right);
}

/* Frees the bytes. */
static void save(struct tq_page *page, const char *name, const char *ending, struct tq_picture file)
{
    char file_name[256];
    snprintf(file_name, sizeof file_name, "%s.%s", name, ending);
    if (!page->has_failed)
        page->has_failed = page->gallery->save(page->gallery->self, file_name, file.bytes,
                                               file.size, &page->failure) != 0;
    free(file.bytes);
}

static void save_data(struct tq_page *page, const struct tq_chart *chart)
{
    struct tq_picture file = { 0 };
    FILE *stream = tq_text_stream_open(&file.bytes, &file.size);
    bool is_whole = stream && tq_sheet_write_csv(chart->data, stream, &page->failure) == 0;
    if ((stream && fclose(stream) != 0) || !is_whole)
        run_out_of_memory(page);
    save(page, chart->name, "csv", file);
}

static bool draw(struct tq_page *page, const struct tq_chart *chart, enum tq_picture_format format,
                 struct tq_picture *picture)
{
    if (page->has_failed || page->lacks_gnuplot)
        return false;
    int result = tq_chart_draw(chart, format, picture, &page->failure);
    page->has_failed = result < 0;
    page->lacks_gnuplot = result == TQ_NO_GNUPLOT;
    return result == 0;
}

static void save_figure(struct tq_page *page, const struct tq_chart *chart)
{
    save_data(page, chart);
    for (enum tq_picture_format format = 0; format < TQ_PICTURE_FORMAT_COUNT; format++) {
        struct tq_picture picture;
        if (page->gallery->wants[format] && draw(page, chart, format, &picture))
            save(page, chart->name, tq_picture_format_names[format], picture);
    }
}

static void show_figure(struct tq_page *page, const struct tq_chart *chart)
{
    struct tq_chart untitled = *chart;
    untitled.title = NULL;
    struct tq_picture svg;
    if (tq_sheet_rows(chart->data) == 0) {
        tq_page_paragraph(page, "There is nothing to draw.");
    } else if (draw(page, &untitled, TQ_PICTURE_SVG, &svg)) {
        fputs("<div class=\"wide\">", page->out);
        tq_gnuplot_inline_svg(page->out, svg.bytes, ++page->figure_count);
        fputs("</div>\n", page->out);
        free(svg.bytes);
    } else if (tq_sheet_rows(chart->data) <= MOST_ROWS_IN_PLACE_OF_CHART) {
        tq_page_paragraph(page, "gnuplot is not installed, so this chart is given as a table.");
        tq_page_table(page, chart->data);
    } else {
        tq_page_paragraph(page, "gnuplot is not installed, so this chart is left out. "
                                "--figures saves its data.");
    }
}

void tq_page_chart(struct tq_page *page, const struct tq_chart *chart)
{
    if (!start_block(page, false))
        return;
    if (chart->data->lacks_memory) {
        run_out_of_memory(page);
        return;
    }
    write_element(page->out, "<figure id=\"", chart->name, "\">\n");
    if (chart->title)
        write_element(page->out, "<figcaption>", chart->title, "</figcaption>\n");
    show_figure(page, chart);
    fputs("</figure>\n", page->out);
    if (page->gallery)
        save_figure(page, chart);
}

/* What cannot be shown is given by its bytes, in the $'...' of bash and zsh. */
static void write_quoted(FILE *out, const char *word)
{
    bool is_escaped = false;
    for (const char *at = word; *at && !is_escaped;) {
        bool is_question_mark = *at == '?';
        is_escaped = tq_take_character(&at).text[0] == '?' && !is_question_mark;
    }
    fputs(is_escaped ? "$'" : "'", out);
    while (*word) {
        if (is_escaped && (*word < ' ' || *word > '~' || *word == '\'' || *word == '\\')) {
            fprintf(out, "\\%03o", (unsigned char)*word++);
        } else {
            struct tq_character character = tq_take_character(&word);
            tq_write_html_text(out, character.text[0] == '\'' ? "'\\''" : character.text);
        }
    }
    fputc('\'', out);
}

void tq_page_command(struct tq_page *page, char *const *words, size_t word_count)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:%@";
    if (!start_block(page, false))
        return;
    fputs("<pre>", page->out);
    for (size_t i = 0; i < word_count; i++) {
        fputs(i > 0 ? " " : "", page->out);
        if (*words[i] && !words[i][strspn(words[i], plain)])
            fputs(words[i], page->out);
        else
            write_quoted(page->out, words[i]);
    }
    fputs("</pre>\n", page->out);
}

void tq_page_listing(struct tq_page *page, const char *title, const char *text)
{
    if (!start_block(page, false))
        return;
    write_element(page->out, "<details><summary>", title, "</summary>\n");
    write_element(page->out, "<pre>", text, "</pre></details>\n");
}
