/* The TRACE argument, and the options that say how to read and change it. */
#ifndef TQ_CLI_TRACE_OPTIONS_H
#define TQ_CLI_TRACE_OPTIONS_H

#include <argp.h>

#include "workloads/read.h"
#include "workloads/transform.h"

#define TQ_TRACE_HELP                                                                              \
    "TRACE is SWF, CSV, a job file or a scheduler's accounting, plain or gzipped, or - for "       \
    "standard input. Several files, a folder or a quoted pattern are read as one trace. "

/* Start from zero. Holds nothing to free. */
struct tq_trace_options {
    const char *path;      /* "-" is standard input */
    int64_t cores;         /* --cores, in whole cores, or 0 */
    const char *from, *to; /* as typed, or NULL */
    struct tq_transform transform;
    bool is_only_described;      /* so tq_inputs_load makes no true start */
    struct tq_read_options read; /* set `read.observer` before loading to hash the input */
};

/* A child parser, whose input is a struct tq_trace_options. It takes the TRACE arguments: the
 * first as `path`, and any others as `read.more_paths`. */
extern const struct argp tq_trace_argp;

/* Fails if the output `path` is one of the trace's files. */
int tq_output_spare_trace(const char *path, const struct tq_trace_options *options,
                          struct tq_error *err);

/* The value of an option that names a time; `text` may be NULL. Exits if it is no time. */
struct tq_bound tq_parse_time_option(const char *option, const char *text, enum tq_date_order order,
                                     const struct argp_state *state);

/* The value of --warmup. Exits if it is no duration. */
int64_t tq_parse_warmup(const char *text, const struct argp_state *state);

/* Reads and transforms the trace, but does not flatten it. --cores replaces its `header_cores`.
 * Names ignored columns and title lines on standard error. Returns NULL and fills `err` on
 * failure. */
struct tq_trace *tq_trace_options_load(const struct tq_trace_options *options,
                                       struct tq_error *err);

/* Names ignored columns and title lines on standard error. */
void tq_report_what_was_ignored(const struct tq_trace *trace);

/* Prints the counts of dropped and mended rows on standard error, for want of a summary. `name` may
 * be NULL. */
void tq_report_trace_notes(const struct tq_trace *trace, const char *name);

#endif
