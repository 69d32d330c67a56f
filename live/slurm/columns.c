#include "live/slurm/columns.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#include "live/slurm/asking.h"
#include "workloads/sacct_record.h"

#define MARK_LETTERS 14

/* Only text needs the mark, and a listing may have millions of numbers. */
static const char *ending_of(const struct tq_slurm_column *column, const char *mark)
{
    return column->form <= TQ_SLURM_AS_TERM ? mark : "|";
}

const char *tq_slurm_table_format(const struct tq_slurm_table *table, struct tq_arena *arena,
                                  struct tq_slurm_command *command, struct tq_error *err)
{
    unsigned char random[MARK_LETTERS];
    if (getrandom(random, sizeof random, 0) != (ssize_t)sizeof random) {
        (void)tq_failure(err, "cannot draw a random number: %s", strerror(errno));
        return NULL;
    }
    char mark[MARK_LETTERS + 2] = "@";
    for (size_t at = 0; at < MARK_LETTERS; at++)
        mark[at + 1] = (char)('a' + random[at] % 26);
    const char *format = "";
    for (size_t at = 0; format && at < table->column_count; at++)
        format = tq_slurm_print(arena, "%s%s%s:0%s", format, at ? "," : "", table->columns[at].name,
                                ending_of(&table->columns[at], mark));
    command->mark = tq_slurm_print(arena, "%s", mark);
    if (format && command->mark)
        return format;
    (void)tq_out_of_memory(err);
    return NULL;
}

/* Its text is NULL if the field has no end. */
static struct tq_span cut_field(struct tq_slurm_rows *rows, const struct tq_slurm_column *column)
{
    const char *ending = ending_of(column, rows->command->mark);
    char *start = rows->next;
    char *end = memmem(start, (size_t)(rows->end - start), ending, strlen(ending));
    if (!end)
        return (struct tq_span){ 0 };
    *end = '\0';
    rows->next = end + strlen(ending);
    return (struct tq_span){ start, (size_t)(end - start) };
}

static int64_t read_duration_ms(struct tq_span field)
{
    /* squeue shows more than a year as invalid. */
    return tq_log_is(field, "UNLIMITED") || tq_log_is(field, "INVALID")
               ? TQ_UNLIMITED_MS
               : tq_sacct_duration_ms(field, TQ_MINUTE_MS);
}

/* False if it is not of that form. Each release has words of its own for "none". */
static bool read_number(struct tq_span field, enum tq_slurm_form form, int64_t *value)
{
    bool is_none = field.length == 0 || !tq_is_digit(field.text[field.text[0] == '-']);
    *value = form == TQ_SLURM_AS_TIME ? TQ_NO_TIME : 0;
    if (form == TQ_SLURM_AS_DURATION) {
        *value = read_duration_ms(field);
        return is_none || *value != TQ_NO_TIME;
    }
    if (is_none)
        return form != TQ_SLURM_AS_ID;
    if (form == TQ_SLURM_AS_MIB)
        return tq_parse_size(field.text, field.length, value) && *value >= 0 &&
               *value <= TQ_MAX_AMOUNT;
    if (!tq_parse_integer(field.text, field.length, value) || *value < INT32_MIN ||
        *value > (form == TQ_SLURM_AS_TIME ? TQ_LAST_TIME_MS / TQ_SECOND_MS : UINT32_MAX))
        return false;
    *value *= form == TQ_SLURM_AS_TIME ? TQ_SECOND_MS : 1;
    return true;
}

static bool store(struct tq_span field, const struct tq_slurm_column *column, char *row)
{
    void *member = row + column->offset;
    if (column->form <= TQ_SLURM_AS_TERM) {
        bool is_unset = strcmp(field.text, "(null)") == 0 ||
                        (column->form == TQ_SLURM_AS_TERM && strcmp(field.text, "N/A") == 0);
        *(const char **)member = is_unset ? "" : field.text;
        return true;
    }
    int64_t value;
    if (!read_number(field, column->form, &value))
        return false;
    if (column->form == TQ_SLURM_AS_FLAG)
        *(bool *)member = value != 0;
    else
        *(int64_t *)member = value;
    return true;
}

/* With no `row`, only passes over it. */
static int read_row(struct tq_slurm_rows *rows, void *row, struct tq_error *err)
{
    const char *program = rows->command->program;
    for (size_t at = 0; at < rows->table->column_count; at++) {
        const struct tq_slurm_column *column = &rows->table->columns[at];
        struct tq_span field = cut_field(rows, column);
        if (!field.text)
            return tq_failure(err, "the output of %s is cut short, or not in the format asked for",
                              program);
        if (row && !store(field, column, row))
            return tq_failure(err, "%s gives \"%s\" as %s, which twinq cannot read", program,
                              tq_span_excerpt(field).text, column->name);
    }
    if (*rows->next != '\n')
        return tq_failure(err, "a row of %s's output does not end where it should", program);
    rows->next++;
    return 0;
}

int tq_slurm_rows_open(struct tq_slurm_rows *rows, const char *output, size_t size,
                       struct tq_arena *arena, struct tq_error *err)
{
    rows->next = tq_arena_copy(arena, size ? output : "", size);
    if (!rows->next)
        return tq_out_of_memory(err);
    rows->end = rows->next + size;
    const char *mark = rows->command->mark;
    size_t marks = 0, marks_a_row = 0;
    for (const char *at = rows->next;
         (at = memmem(at, (size_t)(rows->end - at), mark, strlen(mark))); at++)
        marks++;
    for (size_t at = 0; at < rows->table->column_count; at++)
        marks_a_row += ending_of(&rows->table->columns[at], mark) == mark;
    rows->count = marks / (marks_a_row + !marks_a_row);
    return read_row(rows, NULL, err);
}

int tq_slurm_rows_next(struct tq_slurm_rows *rows, void *row, struct tq_error *err)
{
    if (rows->next == rows->end)
        return 0;
    return read_row(rows, row, err) == 0 ? 1 : -1;
}
