#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "workloads/csv_columns.h"
#include "workloads/csv_field.h"
#include "workloads/job_values.h"
#include "workloads/record_fields.h"
#include "workloads/write.h"

/* So that a time that is not known needs no test. */
#define BLANK TQ_NO_TIME

/* A number in the column's unit, the number of a text, or BLANK. */
typedef int64_t cell_value;

static cell_value unless_zero(int64_t value)
{
    return value ? value : BLANK;
}

static cell_value request_cell(const struct tq_request *request, enum tq_csv_column column)
{
    if (column == TQ_CSV_NODES || column == TQ_CSV_VNODES) {
        bool is_apart = request->apart || tq_request_has_total(request);
        return is_apart == (column == TQ_CSV_NODES) ? unless_zero(request->vnodes) : BLANK;
    }
    if (column == TQ_CSV_CORES && request->has_default_cores)
        return BLANK;
    if (column < TQ_CSV_TOTAL_CORES)
        return unless_zero(request->each.of[column - TQ_CSV_CORES]);
    if (column < TQ_CSV_FEATURES)
        return unless_zero(request->total.of[column - TQ_CSV_TOTAL_CORES]);
    return column == TQ_CSV_FEATURES ? unless_zero(request->features != NULL) : request->exclusive;
}

/* The job's id and its expressions are not numbered texts: write_cell fetches those itself. */
static void fill_cells(const struct tq_trace *trace, const struct tq_trace_job *job,
                       cell_value cells[TQ_CSV_PLAIN_COUNT])
{
    const struct tq_trace_details *details = &trace->details.items[job->details];
    cells[TQ_CSV_JOB] = job->id;
    cells[TQ_CSV_SUBMIT] = job->submit_ms;
    cells[TQ_CSV_RUNTIME] = job->runtime_ms;
    cells[TQ_CSV_LIMIT] = job->limit_ms;
    for (enum tq_csv_column column = TQ_CSV_NODES; column <= TQ_CSV_EXCLUSIVE; column++)
        cells[column] = request_cell(&trace->requests.items[job->request], column);
    cells[TQ_CSV_NAME] = unless_zero(details->name);
    cells[TQ_CSV_USER] = unless_zero(job->user);
    cells[TQ_CSV_ACCOUNT] = unless_zero(job->account);
    cells[TQ_CSV_QUEUE] = unless_zero(job->queue);
    cells[TQ_CSV_QOS] = unless_zero(details->qos);
    cells[TQ_CSV_PRIORITY] = job->priority;
    cells[TQ_CSV_AFTER] = unless_zero(details->after);
    cells[TQ_CSV_KIND] = unless_zero(details->kind);
    cells[TQ_CSV_ELIGIBLE] = details->eligible_ms;
    cells[TQ_CSV_START] = job->recorded_start_ms;
    cells[TQ_CSV_OUTCOME] = unless_zero(job->recorded_outcome);
    cells[TQ_CSV_MEMORY_USE] = unless_zero(details->memory_use);
    /* On every row, so that they survive sorting and filtering. */
    cells[TQ_CSV_MACHINE_CORES] = unless_zero(trace->header_cores);
    cells[TQ_CSV_UNIX_START_TIME] = trace->epoch_ms;
    cells[TQ_CSV_PREDICTED] = unless_zero(details->predicted_ms);
    cells[TQ_CSV_PREFER] = unless_zero(trace->requests.items[job->request].prefer != NULL);
}

/* What a blank cell stands for. */
static cell_value default_of(enum tq_csv_column column)
{
    switch (column) {
    case TQ_CSV_VNODES:
        return 1;
    case TQ_CSV_CORES:
        return TQ_MILLI;
    case TQ_CSV_EXCLUSIVE:
    case TQ_CSV_PRIORITY:
        return 0;
    default:
        return BLANK;
    }
}

static uint64_t columns_in_use(const struct tq_trace *trace)
{
    const uint64_t all = TQ_CSV_BIT(TQ_CSV_PLAIN_COUNT) - 1;
    uint64_t used = TQ_CSV_REQUIRED;
    bool some_give_cores = false;
    bool some_default_cores = false;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        cell_value cells[TQ_CSV_PLAIN_COUNT];
        fill_cells(trace, &trace->jobs.items[row], cells);
        some_give_cores |= cells[TQ_CSV_CORES] != BLANK;
        some_default_cores |=
            trace->requests.items[trace->jobs.items[row].request].has_default_cores;
        for (uint64_t left = all & ~used; left; left &= left - 1) {
            enum tq_csv_column column = tq_csv_first(left);
            if (cells[column] != BLANK && cells[column] != default_of(column))
                used |= TQ_CSV_BIT(column);
        }
    }
    /* A job that asks for one core must be told from one that leaves it to its queue. */
    return some_give_cores && (some_default_cores || trace->is_record)
               ? used | TQ_CSV_BIT(TQ_CSV_CORES)
               : used;
}

static const char *format_value(enum tq_csv_type type, cell_value value,
                                char buffer[TQ_NUMBER_TEXT_SIZE])
{
    if (type == TQ_CSV_FLAG)
        return value ? "true" : "false";
    if (type == TQ_CSV_OUTCOME_NAME)
        return tq_outcome_name((enum tq_outcome)value);
    if (type == TQ_CSV_DURATION_OR_UNLIMITED && value == TQ_UNLIMITED_MS)
        return "unlimited";
    if (type == TQ_CSV_INTEGER)
        tq_format_integer(buffer, value);
    else if (type == TQ_CSV_SIZE)
        tq_format_size(buffer, value);
    else
        tq_format_milli(buffer, value);
    return buffer;
}

static void write_cell(const struct tq_trace *trace, const struct tq_trace_job *job,
                       enum tq_csv_column column, cell_value value, FILE *out)
{
    char buffer[TQ_NUMBER_TEXT_SIZE];
    enum tq_csv_type type = tq_csv_columns[column].type;
    if (column == TQ_CSV_JOB)
        tq_csv_write_text(out, tq_trace_job_id(trace, job, buffer));
    else if (column == TQ_CSV_FEATURES)
        tq_csv_write_text(out, trace->requests.items[job->request].features);
    else if (column == TQ_CSV_PREFER)
        tq_csv_write_text(out, trace->requests.items[job->request].prefer);
    else if (type == TQ_CSV_TEXT)
        tq_csv_write_text(out, tq_trace_text(trace, (tq_text)value));
    else
        for (const char *text = format_value(type, value, buffer); *text; text++)
            putc_unlocked(*text, out);
}

static void end_cell(uint64_t columns_left, FILE *out)
{
    if (columns_left & (columns_left - 1))
        putc_unlocked(',', out);
}

/* Without a job, it ends the header. */
static void end_row(const struct tq_trace *trace, const struct tq_trace_job *job, FILE *out)
{
    for (enum tq_record_field field = 0; trace->is_record && field < TQ_FIELD_COUNT; field++) {
        char buffer[TQ_NUMBER_TEXT_SIZE];
        putc_unlocked(',', out);
        tq_csv_write_text(out, job ? tq_record_field_text(trace, job, field, buffer)
                                   : tq_record_field_name(field));
    }
    if (trace->has_slurm_jobs)
        fprintf(out, ",%s",
                job ? tq_trace_text(trace, trace->details.items[job->details].slurm_job)
                    : TQ_SLURM_JOB_COLUMN);
    putc_unlocked('\n', out);
}

static bool is_beyond_plain_columns(const struct tq_trace *trace, const struct tq_trace_job *job)
{
    const struct tq_trace_details *details = &trace->details.items[job->details];
    return details->structure || details->command;
}

/* The columns that a job with a structure fills from that. There a 0 may be stated, or not. */
#define FROM_STRUCTURE                                                                             \
    (TQ_CSV_STRUCTURE | TQ_CSV_BIT(TQ_CSV_PRIORITY) | TQ_CSV_BIT(TQ_CSV_EXCLUSIVE))

static int add_structure_columns(const struct tq_trace *trace, uint64_t *columns,
                                 struct tq_error *err)
{
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        if (!is_beyond_plain_columns(trace, job))
            continue;
        struct tq_job_values values;
        bool is_whole = tq_trace_job_values(trace, job, &values);
        char id[TQ_NUMBER_TEXT_SIZE];
        if (!is_whole || (tq_job_has(&values, TQ_KEY_MEMORY_USE) &&
                          tq_job_has(&values, TQ_KEY_RECORDED_MEMORY_USE)))
            return tq_bad_input(err,
                                "CSV cannot hold job %.64s, which has %s; write a job file "
                                "instead, by naming the output .yaml or giving --format yaml",
                                tq_trace_job_id(trace, job, id),
                                is_whole ? "both memory_use and recorded_memory_use" : "tasks");
        *columns |= values.given &
                    (FROM_STRUCTURE | TQ_CSV_BIT(TQ_CSV_MEMORY_USE) | TQ_CSV_BIT(TQ_CSV_CORES));
    }
    return 0;
}

/* False without memory. */
static bool write_row(const struct tq_trace *trace, const struct tq_trace_job *job,
                      uint64_t columns, tq_job_buffer *buffer, FILE *out)
{
    cell_value cells[TQ_CSV_PLAIN_COUNT];
    fill_cells(trace, job, cells);
    struct tq_job_values values;
    values.given = 0;
    uint64_t from_values = TQ_CSV_STRUCTURE;
    if (is_beyond_plain_columns(trace, job)) {
        tq_trace_job_values(trace, job, &values);
        from_values = FROM_STRUCTURE | (values.given & TQ_CSV_BIT(TQ_CSV_MEMORY_USE));
    }
    for (uint64_t left = columns; left; left &= left - 1) {
        enum tq_csv_column column = tq_csv_first(left);
        if (from_values & values.given & TQ_CSV_BIT(column)) {
            const char *text = tq_job_format(&values, tq_first_key(left), buffer);
            if (!text)
                return false;
            if (tq_form_is_number(tq_job_keys[column].form))
                fputs_unlocked(text, out);
            else
                tq_csv_write_text(out, text);
        } else if (!(from_values & TQ_CSV_BIT(column)) && cells[column] != BLANK) {
            write_cell(trace, job, column, cells[column], out);
        }
        end_cell(left, out);
    }
    end_row(trace, job, out);
    return true;
}

int tq_trace_write_csv(const struct tq_trace *trace, FILE *out, struct tq_error *err)
{
    uint64_t columns = columns_in_use(trace);
    if (add_structure_columns(trace, &columns, err) < 0)
        return -1;
    for (uint64_t left = columns; left; left &= left - 1) {
        fputs_unlocked(tq_job_keys[tq_first_key(left)].name, out);
        end_cell(left, out);
    }
    end_row(trace, NULL, out);
    tq_job_buffer buffer = { 0 };
    bool had_memory = true;
    for (size_t row = 0; row < trace->jobs.count && had_memory && !ferror_unlocked(out); row++)
        had_memory = write_row(trace, &trace->jobs.items[row], columns, &buffer, out);
    free(buffer.items);
    if (!had_memory)
        return tq_out_of_memory(err);
    return ferror(out) ? tq_failure(err, "cannot write the trace: %s", strerror(errno)) : 0;
}
