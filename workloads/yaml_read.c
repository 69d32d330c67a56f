/* A job file as a trace. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config/job_read.h"
#include "config/job_running.h"
#include "config/yaml_read.h"
#include "workloads/csv_header.h"
#include "workloads/format.h"
#include "workloads/links.h"
#include "workloads/yaml_record.h"

struct reader {
    struct tq_trace *trace;
    const struct tq_value *root;
    TQ_ARRAY(unsigned long) lines; /* for each row */
};

static int add_text(struct tq_trace *trace, const char *text, tq_text *number, struct tq_error *err)
{
    return tq_trace_add_text(trace, text, text ? strlen(text) : 0, number, err);
}

/* A template's default gives way to a 0 that is stated, but a plain row cannot show one. */
static bool needs_structure(const struct tq_job_structure *structure,
                            const struct tq_trace_job *row)
{
    const struct tq_task_spec *task = structure->spec.tasks;
    return !tq_job_fits_a_row(structure) || structure->work->running ||
           ((structure->spec.states & TQ_STATES_PRIORITY) && row->priority == 0) ||
           ((task->states & TQ_STATES_EXCLUSIVE) && !task->request.exclusive);
}

static int add_details(const struct reader *reader, const struct tq_file_job *job, size_t task,
                       struct tq_trace_job *row, struct tq_error *err)
{
    struct tq_trace *trace = reader->trace;
    struct tq_record_fields fields;
    const struct tq_job_values *values = job->values;
    struct tq_trace_details details = {
        .eligible_ms = tq_job_number(values, TQ_KEY_ELIGIBLE, TQ_NO_TIME),
        .predicted_ms = job->structure.spec.tasks[task].predicted_ms,
    };
    if (tq_mend_eligible(trace, row->submit_ms, &details, err) < 0 ||
        tq_yaml_read_record(reader->root, job->source, trace, &fields, err) < 0 ||
        tq_record_fields_apply(&fields, trace, row, &details, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_NAME), &details.name, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_QOS), &details.qos, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_KIND), &details.kind, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_RECORDED_MEMORY_USE), &details.memory_use, err) <
            0 ||
        add_text(trace, job->after, &details.after, err) < 0)
        return -1;
    if ((needs_structure(&job->structure, row)
             ? tq_trace_add_structure(trace, &job->structure, &details.structure, err)
             : add_text(trace, job->structure.work->command, &details.command, err)) < 0)
        return -1;
    tq_trace_note_line(trace, details.qos, job->source->line);
    return tq_trace_add_details(trace, &details, &row->details, err);
}

static int add_id(struct tq_trace *trace, const char *text, int64_t *id, struct tq_error *err)
{
    tq_text name;
    *id = (int64_t)trace->jobs.count + 1;
    if (!text || tq_parse_job_number(text, strlen(text), id))
        return 0;
    if (add_text(trace, text, &name, err) < 0)
        return -1;
    *id = -(int64_t)name;
    return 0;
}

static int note_task_queues(struct tq_trace *trace, const struct tq_file_job *job,
                            struct tq_error *err)
{
    for (size_t i = 0; i < job->structure.spec.task_count; i++) {
        tq_text queue;
        if (add_text(trace, job->structure.spec.tasks[i].queue, &queue, err) < 0)
            return -1;
        if (queue)
            tq_trace_note_line(trace, queue,
                               job->values->sources[TQ_KEY_TASKS]->entries[i].value->line);
    }
    return 0;
}

static int add_job(void *self, const struct tq_file_job *job, struct tq_error *err)
{
    struct reader *reader = self;
    struct tq_trace *trace = reader->trace;
    const struct tq_job_values *values = job->values;
    size_t first = 0;
    while (job->structure.spec.tasks[first].role != TQ_TASK_ORDINARY)
        first++;
    const struct tq_task_spec *task = &job->structure.spec.tasks[first];
    struct tq_trace_job row = {
        .submit_ms = tq_job_number(values, TQ_KEY_SUBMIT, 0),
        .runtime_ms = job->structure.work[first].runtime_ms,
        .limit_ms = task->is_limit_missing ? TQ_NO_TIME : task->limit_ms,
        .recorded_start_ms = tq_job_number(values, TQ_KEY_START, TQ_NO_TIME),
        .priority = (int32_t)tq_job_number(values, TQ_KEY_PRIORITY, 0),
        .recorded_outcome =
            (enum tq_outcome)tq_job_number(values, TQ_KEY_OUTCOME, TQ_OUTCOME_UNKNOWN),
    };
    if (add_id(trace, tq_job_text(values, TQ_KEY_JOB), &row.id, err) < 0 ||
        tq_trace_add_request(trace, &task->request, &row.request, err) < 0 ||
        add_details(reader, job, first, &row, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_USER), &row.user, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_ACCOUNT), &row.account, err) < 0 ||
        add_text(trace, tq_job_text(values, TQ_KEY_QUEUE), &row.queue, err) < 0)
        return -1;
    tq_trace_note_line(trace, row.queue, job->source->line);
    if (!TQ_PUSH(reader->lines, job->source->line))
        return tq_out_of_memory(err);
    return note_task_queues(trace, job, err) < 0 ? -1 : tq_add_recorded_job(trace, &row, err);
}

static int check_links(const struct reader *reader, struct tq_error *err)
{
    struct tq_link_faults faults;
    if (reader->trace->file_count > 1)
        return 0;
    int status = tq_links_check(reader->trace, &faults, err);
    if (status == 0 && faults.rows > 0)
        status = tq_bad_input(err, "after: the file has no job \"%s\"", faults.name);
    if (status < 0 && err->kind == TQ_ERROR_INPUT && faults.row < reader->lines.count)
        err->line = reader->lines.items[faults.row];
    return status;
}

/* `path` is NULL for a tree that was made from another format. */
static int read_tree(const struct tq_value *root, const char *path, struct tq_trace *trace,
                     struct tq_error *err)
{
    struct reader reader = { .trace = trace, .root = root };
    struct tq_job_reading reading = { path,    TQ_KEY_RUNTIME,       add_job,
                                      &reader, tq_record_field_name, NULL,
                                      NULL };
    struct tq_job_file_facts facts;
    int status = tq_job_file_read(root, &reading, &facts, err);
    if (status == 0 && path)
        status = check_links(&reader, err);
    trace->header_cores = facts.machine_cores;
    trace->epoch_ms = facts.is_dated ? 0 : facts.epoch_ms;
    trace->has_unix_clock = facts.is_dated;
    free(reader.lines.items);
    return status;
}

int tq_add_job_tree(const struct tq_value *root, struct tq_trace *trace, struct tq_error *err)
{
    return read_tree(root, NULL, trace, err);
}

static int copy_lines(struct tq_input *input, FILE *copy, struct tq_error *err)
{
    size_t size = 0;
    int status;
    for (struct tq_span line; (status = tq_input_next_line(input, &line, err)) > 0;) {
        if ((size += line.length + 1) > TQ_MAX_JOB_FILE_SIZE)
            return tq_bad_input(err, TQ_JOB_FILE_TOO_LARGE "; write a longer trace as CSV");
        fwrite_unlocked(line.text, 1, line.length + 1, copy);
    }
    return status == 0 && (fflush(copy) != 0 || ferror(copy)) ? tq_out_of_memory(err) : status;
}

/* The input may be packed or piped, and its size is judged first, so the YAML reader gets a copy.
 */
static int read_yaml(struct tq_input *input, const struct tq_read_options *options,
                     struct tq_trace *trace, struct tq_error *err)
{
    (void)options;
    const char *path = tq_input_path(input);
    int descriptor = memfd_create("jobs", MFD_CLOEXEC);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!copy) {
        (void)tq_failure(err, "cannot hold the job file: %s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return -1;
    }
    if (copy_lines(input, copy, err) < 0) {
        fclose(copy);
        return -1;
    }
    rewind(copy);
    struct tq_arena arena = { 0 };
    const struct tq_value *root = tq_yaml_read_stream(&arena, path, copy, err);
    int status = root ? read_tree(root, path, trace, err) : -1;
    if (status < 0 && strcmp(err->file, path) == 0)
        err->file[0] = '\0'; /* the caller knows what to call it */
    tq_arena_free(&arena);
    return status;
}

static bool starts_with(struct tq_span line, const char *start)
{
    return line.length >= strlen(start) && memcmp(line.text, start, strlen(start)) == 0;
}

/* The length of the word before a colon, or 0 if the line does not start with a key. */
static size_t key_length(struct tq_span line)
{
    size_t length = 0;
    while (length < line.length &&
           (isalpha((unsigned char)line.text[length]) || strchr("_\"'", line.text[length])))
        length++;
    return starts_with(tq_span_trim(tq_span_after(line, length)), ":") ? length : 0;
}

static bool is_job_key(struct tq_span word)
{
    for (enum tq_job_key key = 0; key < TQ_KEY_COUNT; key++)
        if (tq_span_spells(word, tq_job_keys[key].name))
            return true;
    for (size_t key = 0; key < TQ_RUNNING_KEY_COUNT; key++)
        if (tq_span_spells(word, tq_running_key_name(key)))
            return true;
    return tq_span_spells(word, TQ_JOBS_KEY);
}

/* Whether the key that starts the line opens a section of a site file. */
static bool opens_a_site(struct tq_span line, size_t length)
{
    static const char *const sections[] = { "nodes", "queues", "accounts", "policy", "sim", NULL };
    struct tq_span value =
        tq_span_trim(tq_span_after(tq_span_trim(tq_span_after(line, length)), 1));
    return tq_span_spells_any((struct tq_span){ line.text, length }, sections) &&
           (value.length == 0 || strchr("{#", value.text[0]));
}

/* As in "[ann@login ~]$". */
static bool is_prompt(struct tq_span line)
{
    size_t at = 1;
    while (at < line.length && !strchr("@ {:,\"'", line.text[at]))
        at++;
    return line.text[0] == '[' && at < line.length && line.text[at] == '@';
}

/* The title above a table may look like YAML too. */
static bool recognises_yaml(struct tq_span head)
{
    struct tq_span rest = head, line;
    for (unsigned long number = 1; tq_span_take_line(&rest, &line); number++) {
        line = tq_span_trim(line);
        if (line.length == 0 || line.text[0] == '#')
            continue;
        size_t length = key_length(line);
        bool is_marked = strchr("{[", line.text[0]) || starts_with(line, "%YAML") ||
                         starts_with(line, "---") || starts_with(line, "- ") ||
                         (line.length == 1 && line.text[0] == '-');
        if (length ? opens_a_site(line, length) : !is_marked || is_prompt(line))
            return false;
        struct tq_csv_header_place header = tq_csv_find_header(head);
        return header.line < number ||
               (!header.is_complete &&
                (is_marked || is_job_key((struct tq_span){ line.text, length })));
    }
    return false;
}

bool tq_is_surely_job_file(struct tq_span head)
{
    struct tq_span rest = head, line;
    while (tq_span_take_line(&rest, &line)) {
        line = tq_span_trim(line);
        if (line.length == 0 || line.text[0] == '#' || starts_with(line, "%YAML") ||
            starts_with(line, "---"))
            continue;
        size_t length = key_length(line);
        return recognises_yaml(head) && (length ? is_job_key((struct tq_span){ line.text, length })
                                                : line.text[0] == '{' || starts_with(line, "- ") ||
                                                      starts_with(line, "[{") || line.length == 1);
    }
    return false;
}

const struct tq_trace_format tq_yaml_format = { "yaml", recognises_yaml, read_yaml };
