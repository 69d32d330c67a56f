#include "analysis/text.h"

#include <stdarg.h>
#include <string.h>

#include "analysis/demand.h"
#include "config/utf8.h"
#include "workloads/trace.h"

#define LINE_COLUMNS 80
#define PARAGRAPH_INDENT 10
#define LABEL_COLUMNS 20
#define LEAST_LABEL_COLUMNS 12
#define CELL_COLUMNS 12
#define PHRASE_SIZE 1024

static struct tq_figure figure(const char *format, ...) TQ_PRINTF(1, 2);

static struct tq_figure figure(const char *format, ...)
{
    struct tq_figure result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* printf's own grouping would need a locale, and results must not depend on one. */
static struct tq_figure with_commas(double value)
{
    if (fabs(value) >= 1e15)
        return figure("%.3g", value);
    struct tq_figure plain = figure("%.0f", value), grouped;
    size_t length = strlen(plain.text), end = 0;
    for (size_t i = 0; i <= length; i++) {
        if (i > 0 && i < length && (length - i) % 3 == 0 && plain.text[i - 1] != '-')
            grouped.text[end++] = ',';
        grouped.text[end++] = plain.text[i];
    }
    return grouped;
}

struct tq_figure tq_show_count(size_t count)
{
    return with_commas((double)count);
}

struct tq_figure tq_show_number(double value)
{
    if (isnan(value))
        return figure("-");
    return fabs(value) >= 100 ? with_commas(value) : figure("%.3g", value);
}

struct tq_figure tq_show_seconds(double duration_ms)
{
    return tq_show_number(duration_ms / TQ_SECOND_MS);
}

struct tq_figure tq_show_duration(double duration_ms)
{
    struct tq_figure seconds = tq_show_seconds(duration_ms);
    if (isnan(duration_ms))
        return seconds;
    if (duration_ms >= 2 * TQ_DAY_MS)
        return figure("%s s (%s days)", seconds.text, tq_show_number(duration_ms / TQ_DAY_MS).text);
    if (duration_ms >= TQ_HOUR_MS)
        return figure("%s s (%s h)", seconds.text, tq_show_number(duration_ms / TQ_HOUR_MS).text);
    return figure("%s s", seconds.text);
}

struct tq_figure tq_show_share(double share)
{
    if (isnan(share))
        return figure("-");
    if (share > 0 && share < 0.0005)
        return figure("<0.1%%");
    if (share >= 0.9995 && share < 1)
        return figure(">99.9%%");
    if (share >= 1)
        return figure("%s%%", with_commas(100 * share).text);
    return figure("%.1f%%", 100 * share);
}

struct tq_figure tq_show_amount(enum tq_resource resource, double amount)
{
    const struct tq_resource_label *label = &tq_resource_labels[resource];
    if (resource == TQ_MILLICORES || resource == TQ_MILLIGPUS) {
        int singular_length = (int)strlen(label->name) - 1;
        return figure("%s %.*s%s", tq_show_number(amount / TQ_MILLI).text, singular_length,
                      label->name, amount == TQ_MILLI ? "" : "s");
    }
    const char *prefix = "MGTP";
    for (; prefix[1] && amount >= 1024; prefix++)
        amount /= 1024;
    return figure("%s %ciB of %s", tq_show_number(amount).text, *prefix, label->name);
}

const char *tq_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The bytes of the character at `text`: its first, and those that continue it. */
static size_t character_size(const char *text)
{
    size_t size = 1;
    while (size < tq_utf8_size(*text) && tq_utf8_is_following(text[size]))
        size++;
    return size;
}

/* C0, DEL and C1, the last both as a character and as a stray byte. */
static bool is_control(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] < ' ' || (bytes[0] >= 0x7f && bytes[0] < 0xc0) ||
           (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

struct tq_figure tq_show_name(const char *name)
{
    if (!*name)
        return figure("(none)");
    struct tq_figure shown = { "" };
    size_t length = 0;
    for (; *name && length + character_size(name) + sizeof "..." <= sizeof shown.text;
         name += character_size(name)) {
        size_t size = is_control(name) ? 1 : character_size(name);
        memcpy(shown.text + length, is_control(name) ? "?" : name, size);
        length += size;
    }
    if (*name)
        memcpy(shown.text + length, "...", sizeof "...");
    return shown;
}

static int count_characters(const char *text, const char *end)
{
    int count = 0;
    for (; text < end; text += character_size(text))
        count++;
    return count;
}

/* Returns what follows the characters written. */
static const char *write_characters(FILE *out, const char *text, int count)
{
    for (; count > 0; count--, text += character_size(text)) {
        if (is_control(text))
            fputc('?', out);
        else
            fwrite(text, 1, character_size(text), out);
    }
    return text;
}

struct tq_paragraph tq_paragraph_start(FILE *out, const char *label)
{
    fprintf(out, "%-*s", PARAGRAPH_INDENT, label);
    return (struct tq_paragraph){ .out = out, .column = PARAGRAPH_INDENT };
}

/* The last column is kept for the comma that may follow. */
static void add_word(struct tq_paragraph *paragraph, const char *word, int length)
{
    while (length > 0) {
        if (paragraph->column > PARAGRAPH_INDENT) {
            if (paragraph->column + 1 + length < LINE_COLUMNS) {
                fputc(' ', paragraph->out);
                paragraph->column++;
            } else {
                fprintf(paragraph->out, "\n%*s", PARAGRAPH_INDENT, "");
                paragraph->column = PARAGRAPH_INDENT;
            }
        }
        int part = (int)tq_min(length, LINE_COLUMNS - 1 - paragraph->column);
        word = write_characters(paragraph->out, word, part);
        paragraph->column += part;
        length -= part;
    }
}

static void add_words(struct tq_paragraph *paragraph, const char *format, va_list arguments)
    TQ_PRINTF(2, 0);

static void add_words(struct tq_paragraph *paragraph, const char *format, va_list arguments)
{
    char phrase[PHRASE_SIZE];
    vsnprintf(phrase, sizeof phrase, format, arguments);
    for (const char *word = phrase; *word;) {
        const char *end = word + strcspn(word, " ");
        add_word(paragraph, word, count_characters(word, end));
        word = end + strspn(end, " ");
    }
}

void tq_paragraph_add(struct tq_paragraph *paragraph, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_words(paragraph, format, arguments);
    va_end(arguments);
}

void tq_paragraph_item(struct tq_paragraph *paragraph, const char *format, ...)
{
    if (paragraph->items++ > 0) {
        fputc(',', paragraph->out);
        paragraph->column++;
    }
    va_list arguments;
    va_start(arguments, format);
    add_words(paragraph, format, arguments);
    va_end(arguments);
}

void tq_paragraph_end(struct tq_paragraph *paragraph)
{
    fputc('\n', paragraph->out);
}

void tq_write_paragraph(FILE *out, const char *label, const char *format, ...)
{
    struct tq_paragraph paragraph = tq_paragraph_start(out, label);
    va_list arguments;
    va_start(arguments, format);
    add_words(&paragraph, format, arguments);
    va_end(arguments);
    tq_paragraph_end(&paragraph);
}

static void write_label(FILE *out, const char *label, int columns)
{
    int length = count_characters(label, label + strnlen(label, PHRASE_SIZE));
    if (length > columns) {
        write_characters(out, label, columns - 3);
        fputs("...", out);
    } else {
        write_characters(out, label, length);
        fprintf(out, "%*s", columns - length, "");
    }
}

void tq_write_row(FILE *out, const char *label, const char *const cells[TQ_TABLE_CELLS])
{
    write_label(out, label, LABEL_COLUMNS);
    for (size_t i = 0; i < TQ_TABLE_CELLS && cells[i]; i++)
        fprintf(out, " %*s", CELL_COLUMNS - 1, cells[i]);
    fputc('\n', out);
}

void tq_write_fitted_table(FILE *out, const struct tq_fitted_row *rows, size_t row_count)
{
    int widths[TQ_MOST_FITTED_CELLS] = { 0 }, spare = LINE_COLUMNS;
    for (size_t i = 0; i < TQ_MOST_FITTED_CELLS; i++) {
        for (size_t row = 0; row < row_count; row++)
            widths[i] = (int)tq_max(widths[i], (int64_t)strlen(rows[row].cells[i].text));
        spare -= widths[i];
    }
    int gap = spare - 2 * TQ_MOST_FITTED_CELLS >= LEAST_LABEL_COLUMNS ? 2 : 1;
    int label_columns = (int)tq_max(spare - gap * TQ_MOST_FITTED_CELLS, LEAST_LABEL_COLUMNS);
    for (size_t row = 0; row < row_count; row++) {
        write_label(out, rows[row].label, label_columns);
        for (size_t i = 0; i < TQ_MOST_FITTED_CELLS; i++)
            fprintf(out, "%*s", gap + widths[i], rows[row].cells[i].text);
        fputc('\n', out);
    }
}

void tq_write_distribution_heading(FILE *out, const char *label)
{
    tq_write_row(out, label, (const char *const[]){ "mean", "median", "p95", "p99", "max" });
}

void tq_write_distribution(FILE *out, const char *label, const struct tq_distribution *values,
                           double unit)
{
    tq_write_row(out, label,
                 (const char *const[]){
                     tq_show_number(values->mean / unit).text,
                     tq_show_number(values->median / unit).text,
                     tq_show_number(values->p95 / unit).text,
                     tq_show_number(values->p99 / unit).text,
                     tq_show_number(values->max / unit).text,
                 });
}

struct tq_figure tq_show_job(const struct tq_trace *trace, size_t row)
{
    char buffer[TQ_NUMBER_TEXT_SIZE];
    return tq_show_name(tq_trace_job_id(trace, &trace->jobs.items[row], buffer));
}
