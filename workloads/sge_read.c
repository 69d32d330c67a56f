/* Grid Engine's accounting file: fields between colons, or one JSON object a line. */
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

#include "workloads/format.h"
#include "workloads/log_text.h"
#include "workloads/sge_row.h"

#define MAX_FIELDS 128 /* those past them are Univa's command line */
#define LINES_SNIFFED 8
#define WHERE_IT_IS "give $SGE_ROOT/$SGE_CELL/common/accounting"

enum field {
    QNAME,
    HOSTNAME,
    OWNER = 3,
    JOB_NAME,
    JOB_NUMBER,
    ACCOUNT,
    PRIORITY,
    SUBMISSION_TIME,
    START_TIME,
    END_TIME,
    FAILED,
    EXIT_STATUS,
    RU_MAXRSS = 16,
    PROJECT = 31,
    GRANTED_PE = 33,
    SLOTS,
    TASK_NUMBER,
    CPU,
    CATEGORY = 39,
    IOW,
    PE_TASKID,
    MAXVMEM,
    QDEL_INFO = 46, /* Univa's */
    MAXRSS,
};

struct fields {
    struct tq_span of[MAX_FIELDS];
    size_t count;
};

static bool is_number(struct tq_span text)
{
    if (tq_log_starts(text, "-"))
        text = tq_span_after(text, 1);
    return tq_log_take_decimal(&text) >= 0 &&
           (text.length == 0 || tq_log_starts(text, "e+") || tq_log_starts(text, "e-") ||
            tq_is_digit(*text.text));
}

static bool are_numbers(const struct tq_span *fields, enum field first, enum field last)
{
    for (enum field at = first; at <= last; at++)
        if (!is_number(fields[at]))
            return false;
    return true;
}

static struct tq_span joined(struct tq_span first, struct tq_span last)
{
    return (struct tq_span){ first.text, (size_t)(last.text - first.text) + last.length };
}

static int64_t whole(struct tq_span text)
{
    return tq_max(tq_log_take_digits(&text), 0);
}

/* Nothing escapes a colon in a name, an account or the category, so the fields after those are
 * found by their runs of numbers. Each returns the fields as they then lie, or NULL. */
static const struct tq_span *after_names(const struct fields *fields)
{
    for (size_t extra = 0; extra + MAXVMEM < fields->count; extra++) {
        const struct tq_span *moved = fields->of + extra;
        if (are_numbers(moved, PRIORITY, RU_MAXRSS) && is_number(moved[PROJECT - 1]) &&
            !is_number(moved[GRANTED_PE]) && are_numbers(moved, SLOTS, SLOTS) &&
            are_numbers(moved, CPU, CATEGORY - 1))
            return moved;
    }
    return NULL;
}

static const struct tq_span *after_category(const struct fields *fields,
                                            const struct tq_span *moved)
{
    for (; moved + MAXVMEM < fields->of + fields->count; moved++) {
        struct tq_span task = moved[PE_TASKID];
        if (is_number(moved[IOW]) && is_number(moved[MAXVMEM]) && !is_number(task) &&
            !tq_log_has(task, '=') && !tq_log_has(task, ' ') && !tq_log_has(task, ','))
            return moved;
    }
    return NULL;
}

static bool read_fields(struct tq_span line, struct tq_sge_row *row)
{
    struct fields fields;
    for (fields.count = 0; line.length > 0 && fields.count < MAX_FIELDS; fields.count++)
        fields.of[fields.count] = tq_log_cut(&line, ':');
    const struct tq_span *head = fields.of, *middle = after_names(&fields);
    const struct tq_span *tail = middle ? after_category(&fields, middle) : NULL;
    if (!tail)
        return false;
    const struct tq_span *number = &middle[JOB_NUMBER];
    while (number > &head[JOB_NUMBER] && tq_log_count(*number) < 0)
        number--;
    bool is_univa = tail + MAXRSS < head + fields.count;
    *row = (struct tq_sge_row){
        .qname = head[QNAME],
        .hostname = head[HOSTNAME],
        .owner = head[OWNER],
        .job_name = joined(head[JOB_NAME], number[-1]),
        .job_number = tq_log_count(*number),
        .account = joined(number[1], middle[ACCOUNT]),
        .submission_time = whole(middle[SUBMISSION_TIME]),
        .start_time = whole(middle[START_TIME]),
        .end_time = whole(middle[END_TIME]),
        .failed = whole(middle[FAILED]),
        .exit_status = whole(middle[EXIT_STATUS]),
        .project = middle[PROJECT],
        .granted_pe = middle[GRANTED_PE],
        .slots = whole(middle[SLOTS]),
        .task_number = whole(middle[TASK_NUMBER]),
        .category = joined(middle[CATEGORY], tail[CATEGORY]),
        .pe_taskid = tail[PE_TASKID],
        .deleted_by = is_univa ? tail[QDEL_INFO] : tq_log_span(NULL),
        .maxrss_bytes = is_univa ? (double)whole(tail[MAXRSS]) : 0,
    };
    if (row->maxrss_bytes == 0)
        row->maxrss_bytes = (double)whole(middle[RU_MAXRSS]) * 1024;
    return row->job_number >= 0;
}

static struct tq_span text_at(const json_t *object, const char *key)
{
    return tq_log_span(json_string_value(json_object_get(object, key)));
}

static int64_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static double maxrss_bytes(const json_t *usage)
{
    /* Releases before 9.0.6 call the extended usage "usage". */
    const json_t *extended = json_object_get(usage, "eusage");
    double bytes = json_number_value(
        json_object_get(extended ? extended : json_object_get(usage, "usage"), "maxrss"));
    return bytes > 0
               ? bytes
               : json_number_value(json_object_get(json_object_get(usage, "rusage"), "ru_maxrss")) *
                     1024;
}

static bool read_object(const json_t *object, struct tq_sge_row *row)
{
    *row = (struct tq_sge_row){
        .qname = text_at(object, "qname"),
        .hostname = text_at(object, "hostname"),
        .owner = text_at(object, "owner"),
        .job_name = text_at(object, "job_name"),
        .job_number = integer_at(object, "job_number"),
        .account = text_at(object, "account"),
        .submission_time = integer_at(object, "submission_time"),
        .start_time = integer_at(object, "start_time"),
        .end_time = integer_at(object, "end_time"),
        .failed = integer_at(object, "failed"),
        .exit_status = integer_at(object, "exit_status"),
        .project = text_at(object, "project"),
        .granted_pe = text_at(object, "granted_pe"),
        .slots = integer_at(object, "slots"),
        .task_number = integer_at(object, "task_number"),
        .category = text_at(object, "category"),
        .pe_taskid = text_at(object, "pe_taskid"),
        .deleted_by = text_at(object, "deleted_by"),
        .maxrss_bytes = maxrss_bytes(json_object_get(object, "usage")),
    };
    return row->job_number > 0;
}

/* A name or a command line in another encoding must not lose the job. */
static json_t *load_object(struct tq_span line)
{
    json_error_t error;
    json_t *object = json_loadb(line.text, line.length, 0, &error);
    char *ascii = !object && json_error_code(&error) == json_error_invalid_utf8
                      ? strndup(line.text, line.length)
                      : NULL;
    if (!ascii)
        return object;
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at > '~')
            *at = '?';
    object = json_loads(ascii, 0, NULL);
    free(ascii);
    return object;
}

static int read_line(struct tq_span line, struct tq_trace *trace, struct tq_error *err)
{
    struct tq_sge_row row;
    errno = 0;
    json_t *object = line.text[0] == '{' ? load_object(line) : NULL;
    if (!object && errno == ENOMEM)
        return tq_out_of_memory(err);
    int status = (object ? read_object(object, &row) : read_fields(line, &row))
                     ? tq_sge_add_row(trace, &row, err)
                     : tq_record_dropped(trace, "line that is cut short or is no record", 0, err);
    json_decref(object);
    return status;
}

static bool is_remark(struct tq_span line)
{
    return line.length <= 1 || line.text[0] == '#';
}

static bool is_qacct_listing(struct tq_span head)
{
    struct tq_span rule = tq_log_cut(&head, '\n');
    return tq_log_starts(rule, "==========") && tq_log_starts(head, "qname ");
}

static int read_sge(struct tq_input *input, const struct tq_read_options *options,
                    struct tq_trace *trace, struct tq_error *err)
{
    (void)options;
    if (is_qacct_listing(tq_input_head(input)))
        return tq_bad_input(err, "this is what qacct prints, whose times are in no stated "
                                 "zone; " WHERE_IT_IS);
    int status;
    for (struct tq_span line; (status = tq_input_next_line(input, &line, err)) > 0;) {
        line = tq_span_trim(line);
        if (!is_remark(line) && read_line(line, trace, err) < 0) {
            err->line = tq_input_line_number(input);
            return -1;
        }
    }
    return status;
}

static bool has_key(struct tq_span line, const char *quoted)
{
    return memmem(line.text, line.length, quoted, strlen(quoted)) != NULL;
}

/* The first line may have lost its start, and a file just rotated has only its remarks. */
static bool recognises_sge(struct tq_span head)
{
    struct tq_sge_row row;
    struct tq_span rest = head, line;
    int seen = 0;
    while (seen < LINES_SNIFFED && tq_span_take_line(&rest, &line)) {
        line = tq_span_trim(line);
        if (is_remark(line))
            continue;
        seen++;
        if (line.text[0] == '{' ? has_key(line, "\"job_number\":") && has_key(line, "\"qname\":")
                                : read_fields(line, &row))
            return true;
    }
    return is_qacct_listing(head) || (seen == 0 && has_key(head, "# DO NOT MODIFY THIS FILE"));
}

const struct tq_trace_format tq_sge_format = { .name = "sge",
                                               .recognises = recognises_sge,
                                               .read = read_sge };
