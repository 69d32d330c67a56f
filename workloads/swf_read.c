#include <stdlib.h>
#include <string.h>

#include "core/base/table.h"
#include "workloads/format.h"
#include "workloads/number.h"
#include "workloads/swf_row.h"

#define MEMO_SIZE 1024
#define SMALL_NAMES 65536

/* Remembers the trace's number for a pair of values, to spare most rows a look-up. An entry is
 * overwritten by the next pair that falls on it. */
struct memo {
    struct memo_entry {
        int64_t first, second;
        uint32_t number;
        bool is_filled;
    } entries[MEMO_SIZE];
};

struct reader {
    struct tq_trace *trace;
    struct tq_error *err;
    const struct tq_input *input;
    int64_t max_procs, max_nodes;
    int fields_expected; /* as many as the first row has; 0 before it */
    /* By the number that they spell; 0 until seen. Queues are kept apart, so that a queue's first
     * line is noticed even if a user had its number before. */
    tq_text small_names[SMALL_NAMES], small_queues[SMALL_NAMES];
    struct memo requests, memory_uses;
};

/* A row's numbers in thousandths, so that times are in milliseconds. */
struct amounts {
    int64_t of[TQ_SWF_STATUS];
};

static struct memo_entry *memo_find(struct memo *memo, int64_t first, int64_t second)
{
    struct memo_entry *entry =
        &memo->entries[tq_hash_word((uint64_t)first << 32, (uint64_t)second) % MEMO_SIZE];
    if (entry->first != first || entry->second != second)
        *entry = (struct memo_entry){ .first = first, .second = second };
    return entry;
}

static bool is_comment(struct tq_span line)
{
    size_t at = 0;
    while (line.text[at] == ' ' || line.text[at] == '\t')
        at++;
    return line.text[at] == ';' || line.text[at] == '#';
}

/* The number that `text` starts with, as in "1,024 (of 2,048)". "2x64" gives none. */
static bool read_leading_number(struct tq_span text, int64_t *value)
{
    char plain[TQ_MAX_NUMBER_LENGTH];
    struct tq_span word = { text.text, strcspn(text.text, " \t\n(;") };
    if (word.length > 0 && strchr(".,", word.text[word.length - 1]))
        word.length--;
    size_t length = tq_plain_number(word, TQ_DECIMAL_POINT, plain);
    return tq_parse_integer(plain, length, value) && *value >= 0;
}

/* Reads "; MaxNodes: 338 (batch partition)". Any other comment is prose. */
static int read_header_comment(struct reader *reader, struct tq_span line)
{
    const char *colon = memchr(line.text, ':', line.length);
    if (!colon)
        return 0;
    struct tq_span key = { line.text, (size_t)(colon - line.text) };
    struct tq_span rest = tq_span_trim(tq_span_after(line, key.length + 1));
    int64_t value;
    if (!read_leading_number(rest, &value))
        return 0;
    if (tq_span_spells(key, "unixstarttime")) {
        if (value > TQ_LAST_TIME_MS / TQ_SECOND_MS)
            return tq_bad_input(reader->err, "UnixStartTime is beyond the year 9999");
        reader->trace->epoch_ms = value * TQ_SECOND_MS;
        return 0;
    }
    int64_t *size = tq_span_spells(key, "maxprocs")   ? &reader->max_procs
                    : tq_span_spells(key, "maxnodes") ? &reader->max_nodes
                                                      : NULL;
    if (size && value > TQ_MAX_MACHINE_CORES)
        return tq_bad_input(reader->err, "a machine may have at most 1,000,000,000 cores");
    if (size)
        *size = value;
    return 0;
}

static int read_amounts(const struct tq_swf_row *row, struct amounts *amounts, struct tq_error *err)
{
    const uint32_t unread = 1U << TQ_SWF_JOB | 1U << TQ_SWF_CPU_TIME | ~0U << TQ_SWF_STATUS;
#pragma GCC unroll 10
    for (int field = 0; field < TQ_SWF_STATUS; field++)
        amounts->of[field] = (int64_t)((uint64_t)row->values[field] * TQ_MILLI);
    for (uint32_t left = row->irregular & ~unread; left; left &= left - 1) {
        enum tq_swf_field field = (enum tq_swf_field)__builtin_ctz(left);
        if (tq_swf_parse_milli(row, field, &amounts->of[field], err) < 0)
            return -1;
    }
    return 0;
}

static int add_field_text(struct reader *reader, const struct tq_swf_row *row,
                          enum tq_swf_field field, tq_text *number)
{
    struct tq_span text = tq_swf_field_text(row, field);
    return tq_trace_add_text(reader->trace, text.text, text.length, number, reader->err);
}

static tq_text *small_names_of(struct reader *reader, enum tq_swf_field field)
{
    return field == TQ_SWF_QUEUE ? reader->small_queues : reader->small_names;
}

static int add_number_as_name(struct reader *reader, int64_t value, enum tq_swf_field field,
                              tq_text *name)
{
    char text[TQ_NUMBER_TEXT_SIZE];
    size_t length = tq_format_integer(text, value);
    if (tq_trace_add_text(reader->trace, text, length, name, reader->err) < 0)
        return -1;
    if (value < SMALL_NAMES)
        small_names_of(reader, field)[value] = *name;
    return 0;
}

/* A user, group or queue is a number by the standard, and a word in some logs. */
static int add_name(struct reader *reader, const struct tq_swf_row *row, enum tq_swf_field field,
                    tq_text *name)
{
    if ((tq_swf_is_plain(row, field) ? add_number_as_name(reader, row->values[field], field, name)
                                     : add_field_text(reader, row, field, name)) < 0)
        return -1;
    if (field == TQ_SWF_QUEUE)
        tq_trace_note_line(reader->trace, *name, tq_input_line_number(reader->input));
    return 0;
}

static inline int read_name(struct reader *reader, const struct tq_swf_row *row,
                            enum tq_swf_field field, tq_text *name)
{
    int64_t value = row->values[field];
    if (tq_swf_is_plain(row, field) && value < SMALL_NAMES) {
        *name = value < 0 ? 0 : small_names_of(reader, field)[value];
        if (value < 0 || *name)
            return 0;
    }
    return add_name(reader, row, field, name);
}

static int read_id(struct reader *reader, const struct tq_swf_row *row, int64_t *id)
{
    *id = row->values[TQ_SWF_JOB];
    if (tq_swf_is_plain(row, TQ_SWF_JOB) && *id >= 0)
        return 0;
    tq_text name;
    if (add_field_text(reader, row, TQ_SWF_JOB, &name) < 0)
        return -1;
    *id = -(int64_t)name;
    return 0;
}

static int64_t to_mib(int64_t milli_kib)
{
    return milli_kib > 0 ? tq_divide_up(milli_kib, TQ_MILLI * TQ_KIB_PER_MIB) : 0;
}

static int read_request(struct reader *reader, const struct amounts *amounts, uint32_t *number)
{
    int64_t millicores = amounts->of[TQ_SWF_ALLOCATED_PROCESSORS];
    if (millicores <= 0) {
        millicores = amounts->of[TQ_SWF_REQUESTED_PROCESSORS];
        if (tq_note_mended(reader->trace, "no allocated processors, so sized by the requested",
                           reader->err) < 0)
            return -1;
    }
    int64_t memory_mib = to_mib(amounts->of[TQ_SWF_REQUESTED_MEMORY]);
    if (memory_mib > TQ_MAX_AMOUNT) {
        memory_mib = 0;
        if (tq_note_mended(reader->trace, "impossible memory request, left out", reader->err) < 0)
            return -1;
    }
    struct memo_entry *known = memo_find(&reader->requests, millicores, memory_mib);
    if (!known->is_filled) {
        if (millicores / TQ_MILLI > TQ_MAX_VNODES || millicores % TQ_MILLI != 0)
            return tq_bad_input(reader->err,
                                "the processors must be a whole number, at most 2,147,483,647");
        struct tq_request request = {
            .each.of = { [TQ_MILLICORES] = TQ_MILLI, [TQ_MEMORY_MIB] = memory_mib },
            .vnodes = (uint32_t)(millicores / TQ_MILLI),
        };
        if (tq_trace_add_request(reader->trace, &request, &known->number, reader->err) < 0)
            return -1;
        known->is_filled = true;
    }
    *number = known->number;
    return 0;
}

static int read_memory_use(struct reader *reader, const struct amounts *amounts, uint32_t *number)
{
    int64_t used_mib = to_mib(amounts->of[TQ_SWF_USED_MEMORY]);
    if (used_mib == 0)
        return 0;
    struct memo_entry *known = memo_find(&reader->memory_uses, 0, used_mib);
    if (!known->is_filled) {
        struct tq_trace_details details = { .eligible_ms = TQ_NO_TIME };
        char text[TQ_NUMBER_TEXT_SIZE];
        size_t length = tq_format_size(text, used_mib);
        if (tq_trace_add_text(reader->trace, text, length, &details.memory_use, reader->err) < 0 ||
            tq_trace_add_details(reader->trace, &details, &known->number, reader->err) < 0)
            return -1;
        known->is_filled = true;
    }
    *number = known->number;
    return 0;
}

static enum tq_outcome read_outcome(const struct tq_swf_row *row)
{
    static const enum tq_outcome outcomes[TQ_SWF_STATUS_COUNT] = {
        [TQ_SWF_FAILED] = TQ_OUTCOME_FAILED,
        [TQ_SWF_COMPLETED] = TQ_OUTCOME_COMPLETED,
        [TQ_SWF_PART_TO_BE_CONTINUED] = TQ_OUTCOME_PREEMPTED,
        [TQ_SWF_LAST_PART_COMPLETED] = TQ_OUTCOME_COMPLETED,
        [TQ_SWF_LAST_PART_FAILED] = TQ_OUTCOME_FAILED,
        [TQ_SWF_CANCELLED] = TQ_OUTCOME_CANCELLED,
    };
    int64_t status = row->values[TQ_SWF_STATUS];
    bool is_known =
        tq_swf_is_plain(row, TQ_SWF_STATUS) && status >= 0 && status < TQ_SWF_STATUS_COUNT;
    return is_known ? outcomes[status] : TQ_OUTCOME_UNKNOWN;
}

static const char *reason_to_drop(const struct amounts *amounts)
{
    if (amounts->of[TQ_SWF_SUBMIT] < 0)
        return "negative submit time";
    if (amounts->of[TQ_SWF_RUN_TIME] < 0)
        return "negative run time";
    if (amounts->of[TQ_SWF_ALLOCATED_PROCESSORS] <= 0 &&
        amounts->of[TQ_SWF_REQUESTED_PROCESSORS] <= 0)
        return "no processor count";
    return NULL;
}

static int64_t recorded_start_ms(int64_t submit_ms, int64_t wait_ms)
{
    if (wait_ms < 0)
        return TQ_NO_TIME;
    return wait_ms > INT64_MAX - submit_ms ? INT64_MAX : submit_ms + wait_ms;
}

static int read_job(struct reader *reader, const struct tq_swf_row *row)
{
    struct amounts amounts;
    if (read_amounts(row, &amounts, reader->err) < 0)
        return -1;
    const char *cause = reason_to_drop(&amounts);
    if (cause)
        return tq_trace_drop_row(reader->trace, cause, reader->err);
    int64_t limit_ms = amounts.of[TQ_SWF_REQUESTED_TIME];
    struct tq_trace_job job = {
        .submit_ms = amounts.of[TQ_SWF_SUBMIT],
        .runtime_ms = amounts.of[TQ_SWF_RUN_TIME],
        .limit_ms = limit_ms == TQ_SWF_UNKNOWN * TQ_SECOND_MS ? TQ_NO_TIME : limit_ms,
        .recorded_start_ms = recorded_start_ms(amounts.of[TQ_SWF_SUBMIT], amounts.of[TQ_SWF_WAIT]),
        .recorded_outcome = read_outcome(row),
    };
    if (read_id(reader, row, &job.id) < 0 || read_request(reader, &amounts, &job.request) < 0 ||
        read_memory_use(reader, &amounts, &job.details) < 0 ||
        read_name(reader, row, TQ_SWF_USER, &job.user) < 0 ||
        read_name(reader, row, TQ_SWF_GROUP, &job.account) < 0 ||
        read_name(reader, row, TQ_SWF_QUEUE, &job.queue) < 0)
        return -1;
    return tq_add_recorded_job(reader->trace, &job, reader->err);
}

static int read_line(struct reader *reader, struct tq_span line)
{
    if (is_comment(line))
        return read_header_comment(reader, line);
    struct tq_swf_row row;
    tq_swf_split(line, &row);
    if (row.field_count == 0)
        return 0;
    if (!reader->fields_expected)
        reader->fields_expected =
            row.field_count < TQ_SWF_FEWEST_FIELDS ? TQ_SWF_FIELD_COUNT : row.field_count;
    if (row.field_count < reader->fields_expected)
        return tq_bad_input(reader->err, "the row has only %d of %d fields; is the file cut off?",
                            row.field_count, reader->fields_expected);
    if (row.holds_another_row)
        return tq_bad_input(reader->err, "the line holds two rows; is a line break missing?");
    return read_job(reader, &row);
}

static int read_swf(struct tq_input *input, const struct tq_read_options *options,
                    struct tq_trace *trace, struct tq_error *err)
{
    (void)options;
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return tq_out_of_memory(err);
    reader->trace = trace;
    reader->err = err;
    reader->input = input;
    int status;
    for (struct tq_span line; (status = tq_input_next_line(input, &line, err)) > 0;) {
        status = read_line(reader, line);
        if (status < 0) {
            err->line = tq_input_line_number(input);
            break;
        }
    }
    trace->header_cores = reader->max_procs ? reader->max_procs : reader->max_nodes;
    free(reader);
    return status;
}

/* By the first line that is no comment. Without a header, it must be mostly numbers. */
static bool recognises_swf(struct tq_span head)
{
    bool has_header = false;
    for (struct tq_span line; tq_span_take_line(&head, &line);) {
        struct tq_swf_row row;
        tq_swf_split(line, &row);
        if (row.field_count == 0 || is_comment(line)) {
            has_header |= line.text[0] == ';';
            continue;
        }
        int numbers = row.field_count - __builtin_popcount(row.irregular);
        return has_header ? numbers > 0 : numbers >= 4 && numbers * 2 > row.field_count;
    }
    return has_header;
}

const struct tq_trace_format tq_swf_format = { "swf", recognises_swf, read_swf };
