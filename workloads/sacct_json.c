/* Reads `sacct --json`. A dump takes some 10 KB a job, so it is only scanned for where each job
 * begins and ends, and these are parsed one at a time. */
#include <errno.h>
#include <stdlib.h>

#include "workloads/format.h"
#include "workloads/sacct_json_job.h"

#define JOB_DEPTH 3 /* in { "jobs": [ { */
#define MOST_BYTES_OF_A_JOB ((size_t)256 << 20)

struct scanner {
    struct tq_sacct_jobs jobs;
    struct tq_sacct_json_texts texts;
    tq_sacct_text job; /* so far, without the spaces between its tokens */
    char last_text[sizeof "jobs"];
    size_t depth, text_length;
    unsigned long line, job_line;
    bool is_in_text, is_escaped, is_in_jobs;
};

static json_t *parse(const tq_sacct_text *text, json_error_t *fault)
{
    /* Slurm writes whole numbers of up to 64 bits, without a sign. */
    return json_loadb(text->items, text->count, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, fault);
}

/* Slurm passes on whatever bytes a user typed. */
static void mask_bytes_beyond_ascii(tq_sacct_text *text)
{
    for (size_t at = 0; at < text->count; at++)
        if ((unsigned char)text->items[at] >= 0x80)
            text->items[at] = '?';
}

static int take_job(struct scanner *scanner)
{
    struct tq_sacct_jobs *jobs = &scanner->jobs;
    json_error_t fault;
    errno = 0; /* jansson mostly takes a failed allocation for bad syntax */
    json_t *job = parse(&scanner->job, &fault);
    if (!job && json_error_code(&fault) == json_error_invalid_utf8) {
        mask_bytes_beyond_ascii(&scanner->job);
        job = parse(&scanner->job, &fault);
        if (job && tq_note_mended(jobs->trace, "text that is not UTF-8, masked", jobs->err) < 0) {
            json_decref(job);
            return -1;
        }
    }
    scanner->job.count = 0;
    if (!job && errno == ENOMEM)
        return tq_out_of_memory(jobs->err);
    if (!job)
        return tq_record_dropped(jobs->trace, "job that is not valid JSON", 0, jobs->err);
    int status = tq_sacct_take_json(jobs, job, &scanner->texts);
    json_decref(job);
    if (status < 0)
        jobs->err->line = scanner->job_line;
    return status;
}

static void scan_text(struct scanner *scanner, char byte)
{
    scanner->is_in_text = scanner->is_escaped || byte != '"';
    scanner->is_escaped = !scanner->is_escaped && byte == '\\';
    if (scanner->depth == 1 && scanner->text_length < sizeof scanner->last_text)
        scanner->last_text[scanner->text_length++] = byte;
}

/* Returns true at the end of a job. */
static bool scan_structure(struct scanner *scanner, char byte)
{
    if (byte == '"') {
        scanner->is_in_text = true;
        scanner->text_length = 0;
    } else if (byte == '{' || byte == '[') {
        if (++scanner->depth == JOB_DEPTH - 1)
            scanner->is_in_jobs = scanner->text_length == sizeof scanner->last_text &&
                                  memcmp(scanner->last_text, "jobs\"", sizeof "jobs") == 0;
        if (scanner->depth == JOB_DEPTH)
            scanner->job_line = scanner->line;
    } else if ((byte == '}' || byte == ']') && scanner->depth > 0) {
        return scanner->depth-- == JOB_DEPTH && scanner->is_in_jobs;
    }
    return false;
}

static int scan(struct scanner *scanner, struct tq_span bytes)
{
    tq_sacct_text *job = &scanner->job;
    if (job->count > MOST_BYTES_OF_A_JOB)
        return tq_bad_input_at(scanner->jobs.err, NULL, scanner->job_line,
                               "a job with its steps may take at most 256 MiB" TQ_SACCT_ADVICE);
    if (!TQ_RESERVE(*job, job->count + bytes.length))
        return tq_out_of_memory(scanner->jobs.err);
    for (size_t at = 0; at < bytes.length; at++) {
        char byte = bytes.text[at];
        bool ends_job = false;
        scanner->line += byte == '\n';
        if (scanner->is_in_text)
            scan_text(scanner, byte);
        else if (byte == ' ' || byte == '\n')
            continue;
        else
            ends_job = scan_structure(scanner, byte);
        if (ends_job || (scanner->is_in_jobs && scanner->depth >= JOB_DEPTH))
            job->items[job->count++] = byte;
        if (ends_job && take_job(scanner) < 0)
            return -1;
    }
    return 0;
}

static int scan_all(struct scanner *scanner, struct tq_input *input, struct tq_error *err)
{
    struct tq_span bytes;
    int status;
    while ((status = tq_input_next_bytes(input, &bytes, err)) > 0)
        if (scan(scanner, bytes) < 0)
            return -1;
    if (status == 0 && scanner->depth > 0)
        return tq_bad_input_at(err, NULL, tq_input_line_number(input),
                               "this JSON of sacct's is cut short" TQ_SACCT_ADVICE);
    return status < 0 ? -1 : tq_sacct_finish(&scanner->jobs);
}

static bool holds(struct tq_span head, const char *text)
{
    return memmem(head.text, head.length, text, strlen(text)) != NULL;
}

static bool is_yaml(struct tq_span head)
{
    return holds(head, " allocation_nodes: ") && holds(head, " derived_exit_code:");
}

static int read_json(struct tq_input *input, const struct tq_read_options *options,
                     struct tq_trace *trace, struct tq_error *err)
{
    if (is_yaml(tq_input_head(input)))
        return tq_bad_input(err,
                            "sacct's YAML is not read, only its JSON and text" TQ_SACCT_ADVICE);
    struct scanner scanner = { .jobs = { trace, options->date_order, err }, .line = 1 };
    int status = scan_all(&scanner, input, err);
    tq_sacct_jobs_free(&scanner.jobs);
    free(scanner.job.items);
    for (size_t field = 0; field < TQ_SACCT_FIELD_COUNT; field++)
        free(scanner.texts.of[field].items);
    return status;
}

/* "meta" may stand after the jobs, or there may be no jobs. */
static bool recognises_json(struct tq_span head)
{
    return is_yaml(head) ||
           (holds(head, "\"jobs\"") &&
            (holds(head, "\"allocation_nodes\":") || holds(head, "\"derived_exit_code\":") ||
             holds(head, "\"data_parser\":") || holds(head, "\"Slurm OpenAPI")));
}

const struct tq_trace_format tq_sacct_json_format = { "sacct", recognises_json, read_json };
