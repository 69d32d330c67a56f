#include "analysis/sheet.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/printable.h"
#include "analysis/text.h"
#include "workloads/csv_field.h"

#define COLUMN_GAP 2

void tq_sheet_free(struct tq_sheet *sheet)
{
    for (size_t i = 0; i < sheet->columns.count; i++)
        free(sheet->columns.items[i]);
    for (size_t i = 0; i < sheet->cells.count; i++)
        free(sheet->cells.items[i].text);
    free(sheet->columns.items);
    free(sheet->cells.items);
    *sheet = (struct tq_sheet){ 0 };
}

void tq_sheet_column(struct tq_sheet *sheet, const char *format, ...)
{
    char *name;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&name, format, arguments) < 0)
        name = NULL;
    va_end(arguments);
    if (!name || !TQ_PUSH(sheet->columns, name)) {
        free(name);
        sheet->lacks_memory = true;
    }
}

/* Takes the cell's text, which is NULL if there was no memory for it. */
static void add_cell(struct tq_sheet *sheet, struct tq_cell cell)
{
    if (!cell.text || !TQ_PUSH(sheet->cells, cell)) {
        free(cell.text);
        sheet->lacks_memory = true;
    }
}

void tq_sheet_text(struct tq_sheet *sheet, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    add_cell(sheet, (struct tq_cell){ .text = text, .number = NAN });
}

void tq_sheet_number(struct tq_sheet *sheet, double number, const char *shown)
{
    char *text = strdup(shown ? shown : tq_show_number(number).text);
    add_cell(sheet, (struct tq_cell){ .text = text, .number = number, .is_number = true });
}

size_t tq_sheet_rows(const struct tq_sheet *sheet)
{
    return sheet->columns.count ? sheet->cells.count / sheet->columns.count : 0;
}

const struct tq_cell *tq_sheet_cell(const struct tq_sheet *sheet, size_t row, size_t column)
{
    return &sheet->cells.items[row * sheet->columns.count + column];
}

bool tq_sheet_has_numbers(const struct tq_sheet *sheet, size_t column)
{
    for (size_t row = 0; row < tq_sheet_rows(sheet); row++)
        if (tq_sheet_cell(sheet, row, column)->is_number)
            return true;
    return false;
}

/* With as few digits as read back to the same number. */
static void write_in_full(FILE *out, double number)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    fputs(text, out);
}

int tq_sheet_write_csv(const struct tq_sheet *sheet, FILE *out, struct tq_error *err)
{
    if (sheet->lacks_memory)
        return tq_out_of_memory(err);
    size_t width = sheet->columns.count;
    for (size_t column = 0; column < width; column++) {
        tq_csv_write_text(out, sheet->columns.items[column]);
        fputc(column + 1 < width ? ',' : '\n', out);
    }
    for (size_t row = 0; row < tq_sheet_rows(sheet); row++)
        for (size_t column = 0; column < width; column++) {
            const struct tq_cell *cell = tq_sheet_cell(sheet, row, column);
            if (!cell->is_number)
                tq_csv_write_text(out, cell->text);
            else if (!isnan(cell->number))
                write_in_full(out, cell->number);
            fputc(column + 1 < width ? ',' : '\n', out);
        }
    return 0;
}

struct column_layout {
    size_t width;
    bool aligns_right;
};

/* Line 0 is the heading. */
static const char *text_at(const struct tq_sheet *sheet, size_t line, size_t column)
{
    return line == 0 ? sheet->columns.items[column] : tq_sheet_cell(sheet, line - 1, column)->text;
}

static void write_line(const struct tq_sheet *sheet, size_t line,
                       const struct column_layout *layouts, FILE *out)
{
    size_t owed_spaces = 0; /* written only before text, so that no line ends in them */
    for (size_t column = 0; column < sheet->columns.count; column++) {
        const char *text = text_at(sheet, line, column);
        size_t spare = layouts[column].width - tq_count_characters(text);
        owed_spaces += layouts[column].aligns_right ? spare : 0;
        for (; *text; owed_spaces = 0)
            fprintf(out, "%*s%s", (int)owed_spaces, "", tq_take_character(&text).text);
        owed_spaces += COLUMN_GAP + (layouts[column].aligns_right ? 0 : spare);
    }
    fputc('\n', out);
}

int tq_sheet_write_text(const struct tq_sheet *sheet, FILE *out, struct tq_error *err)
{
    if (sheet->lacks_memory)
        return tq_out_of_memory(err);
    if (sheet->columns.count == 0)
        return 0;
    struct column_layout *layouts = calloc(sheet->columns.count, sizeof *layouts);
    if (!layouts)
        return tq_out_of_memory(err);
    for (size_t column = 0; column < sheet->columns.count; column++) {
        layouts[column].aligns_right = tq_sheet_has_numbers(sheet, column);
        for (size_t line = 0; line <= tq_sheet_rows(sheet); line++) {
            size_t width = tq_count_characters(text_at(sheet, line, column));
            if (width > layouts[column].width)
                layouts[column].width = width;
        }
    }
    for (size_t line = 0; line <= tq_sheet_rows(sheet); line++)
        write_line(sheet, line, layouts, out);
    free(layouts);
    return 0;
}
