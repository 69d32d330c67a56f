#include "cli/trace_options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/context.h"
#include "cli/output.h"
#include "workloads/date.h"
#include "workloads/recipe.h"

#define IGNORED_COLUMNS_SHOWN 20

enum option_key {
    KEY_CORES = 0x100,
    KEY_FROM,
    KEY_TO,
    KEY_ARRIVAL_FACTOR,
    KEY_EXACT_LIMITS,
    KEY_DATE_ORDER,
    KEY_DECIMAL,
    KEY_COLUMNS,
    KEY_MAP,
    KEY_TRUE_START,
    KEY_COLD_START,
    KEY_SCORE_ALL,
};

static const struct argp_option option_list[] = {
    { "cores", KEY_CORES, "N", 0,
      "The machine is one pool of N cores (default: the size that the trace states)", 0 },
    { "from", KEY_FROM, "TIME", 0,
      "Keep jobs submitted at or after TIME: seconds or a duration on the trace's clock (30d), or "
      "a date (2024-01-31) if the trace or sim.epoch says when that clock starts",
      0 },
    { "to", KEY_TO, "TIME", 0, "Keep jobs submitted before TIME", 0 },
    { "true-start", KEY_TRUE_START, NULL, 0,
      "Begin a replay with the jobs that ran and waited at --from, and the usage until then (the "
      "default for an accounting record)",
      0 },
    { "cold-start", KEY_COLD_START, NULL, 0,
      "Begin it on an empty machine (the default for other traces)", 0 },
    { "score-all", KEY_SCORE_ALL, NULL, 0,
      "Also score jobs outside the period that an accounting record fully covers", 0 },
    { "arrival-factor", KEY_ARRIVAL_FACTOR, "F", 0,
      "Multiply submit times by F; below 1 raises the load", 0 },
    { "exact-limits", KEY_EXACT_LIMITS, NULL, 0, "Make each job's time limit its run time", 0 },
    { "date-order", KEY_DATE_ORDER, "dmy|mdy", 0,
      "How to read 01/02/2024, if the trace does not show it", 0 },
    { "decimal", KEY_DECIMAL, "point|comma", 0, "The decimal mark, if the trace does not show it",
      0 },
    { "columns", KEY_COLUMNS, "LIST", 0, "The columns of a sacct dump that has no header", 0 },
    { "map", KEY_MAP, "KEY=COLUMN,...", 0, "Read any table, by saying which column is which", 0 },
    { 0 },
};

static int64_t parse_cores(const char *text, const struct argp_state *state)
{
    int64_t cores = 0;
    if (!tq_parse_integer(text, strlen(text), &cores) || cores < 1 || cores > TQ_MAX_MACHINE_CORES)
        argp_error(state, "--cores \"%s\" is not a whole number from 1 to 1,000,000,000", text);
    return cores;
}

static double parse_factor(const char *text, const struct argp_state *state)
{
    char *end;
    double factor = strtod(text, &end);
    if (*end || !isfinite(factor) || factor <= 0)
        argp_error(state, "--arrival-factor \"%s\" is not a positive number such as 0.8", text);
    return factor;
}

/* Whether `text` is the first of the two choices. */
static bool parse_choice(const char *option, const char *text, const char *first,
                         const char *second, const struct argp_state *state)
{
    if (strcmp(text, first) != 0 && strcmp(text, second) != 0)
        argp_error(state, "%s \"%s\" is neither %s nor %s", option, text, first, second);
    return strcmp(text, first) == 0;
}

struct tq_bound tq_parse_time_option(const char *option, const char *text, enum tq_date_order order,
                                     const struct argp_state *state)
{
    struct tq_bound bound = { .kind = text ? TQ_BOUND_ON_CLOCK : TQ_BOUND_OPEN };
    if (!text || (tq_parse_duration(text, strlen(text), &bound.time_ms) && bound.time_ms >= 0))
        return bound;
    struct tq_date date;
    if (!tq_parse_date((struct tq_span){ text, strlen(text) }, &date)) {
        argp_error(state, "%s \"%s\" is not seconds, a duration such as 30d, or a date", option,
                   text);
        return bound;
    }
    bound = (struct tq_bound){ TQ_BOUND_DATE, tq_date_in_order(date, order) };
    if (bound.time_ms == TQ_NO_TIME)
        argp_error(state, "%s \"%s\": the order of day and month is unclear; write YYYY-MM-DD",
                   option, text);
    return bound;
}

/* Left until all options are in, since --date-order may follow. */
int64_t tq_parse_warmup(const char *text, const struct argp_state *state)
{
    int64_t warmup_ms = 0;
    if (!tq_parse_duration(text, strlen(text), &warmup_ms) || warmup_ms < 0)
        argp_error(state, "--warmup takes a duration such as 12h or 7d, not \"%s\"", text);
    return warmup_ms;
}

static void parse_window(struct tq_trace_options *options, const struct argp_state *state)
{
    struct tq_bound from =
        tq_parse_time_option("--from", options->from, options->read.date_order, state);
    struct tq_bound to = tq_parse_time_option("--to", options->to, options->read.date_order, state);
    if (from.kind && from.kind == to.kind && from.time_ms >= to.time_ms)
        argp_error(state, "--from must be earlier than --to");
    options->transform.from = from;
    options->transform.to = to;
}

/* The words are borrowed where they stand in argv, so they must follow one another. */
static void add_path(struct tq_trace_options *options, const struct argp_state *state)
{
    struct tq_read_options *read = &options->read;
    char *const *word = &state->argv[state->next - 1];
    if (tq_is_recipe(options->path))
        argp_error(state, "give one trace; \"%s\" is a second", *word);
    if (read->more_path_count == 0)
        read->more_paths = word;
    if (word != read->more_paths + read->more_path_count++)
        argp_error(state, "name the files of the trace together, and \"%s\" with them", *word);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct tq_trace_options *options = state->input;
    switch (key) {
    case KEY_CORES:
        options->cores = parse_cores(argument, state);
        return 0;
    case KEY_FROM:
        options->from = argument;
        return 0;
    case KEY_TO:
        options->to = argument;
        return 0;
    case KEY_ARRIVAL_FACTOR:
        options->transform.arrival_factor = parse_factor(argument, state);
        return 0;
    case KEY_TRUE_START:
    case KEY_COLD_START:
        options->transform.start = key == KEY_TRUE_START ? TQ_START_TRUE : TQ_START_COLD;
        return 0;
    case KEY_SCORE_ALL:
        options->transform.scores_all = true;
        return 0;
    case KEY_EXACT_LIMITS:
        options->transform.exact_limits = true;
        return 0;
    case KEY_DATE_ORDER:
        options->read.date_order = parse_choice("--date-order", argument, "dmy", "mdy", state)
                                       ? TQ_DAY_FIRST
                                       : TQ_MONTH_FIRST;
        return 0;
    case KEY_DECIMAL:
        options->read.decimal_mark = parse_choice("--decimal", argument, "point", "comma", state)
                                         ? TQ_DECIMAL_POINT
                                         : TQ_DECIMAL_COMMA;
        return 0;
    case KEY_COLUMNS:
        options->read.columns = argument;
        return 0;
    case KEY_MAP:
        options->read.map = argument;
        return 0;
    case ARGP_KEY_ARG:
        if (options->path)
            add_path(options, state);
        else
            options->path = argument;
        return 0;
    case ARGP_KEY_END:
        if (!options->path)
            argp_error(state, "name a trace, or - for standard input");
        parse_window(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp tq_trace_argp = { option_list, parse_option, "TRACE...", NULL, NULL, NULL, NULL };

int tq_output_spare_trace(const char *path, const struct tq_trace_options *options,
                          struct tq_error *err)
{
    if (tq_output_spare_inputs(path, &options->path, 1, err) < 0)
        return -1;
    return tq_output_spare_inputs(path, (const char *const *)options->read.more_paths,
                                  options->read.more_path_count, err);
}

void tq_report_what_was_ignored(const struct tq_trace *trace)
{
    if (trace->title_lines > 0)
        fprintf(stderr, "twinq: ignored %zu line%s above the header\n", trace->title_lines,
                tq_plural(trace->title_lines));
    size_t count = trace->ignored_columns.count;
    if (count == 0)
        return;
    fprintf(stderr, "twinq: ignored the unknown column%s", tq_plural(count));
    for (size_t at = 0; at < count && at < IGNORED_COLUMNS_SHOWN; at++)
        fprintf(stderr, "%s \"%s\"", at ? "," : "",
                tq_trace_text(trace, trace->ignored_columns.items[at]));
    if (count > IGNORED_COLUMNS_SHOWN)
        fprintf(stderr, " and %zu more", count - IGNORED_COLUMNS_SHOWN);
    fputc('\n', stderr);
}

struct tq_trace *tq_trace_options_load(const struct tq_trace_options *options, struct tq_error *err)
{
    struct tq_read_options read = options->read;
    read.keep_order = true;
    struct tq_trace *trace = tq_trace_read(options->path, &read, err);
    if (!trace)
        return NULL;
    tq_report_what_was_ignored(trace);
    if (options->cores)
        trace->header_cores = options->cores;
    if (tq_trace_transform(trace, &options->transform, err) == 0)
        return trace;
    snprintf(err->file, sizeof err->file, "%s", tq_trace_source_name(options->path));
    tq_trace_destroy(trace);
    return NULL;
}

void tq_report_trace_notes(const struct tq_trace *trace, const char *name)
{
    for (size_t at = 0; at < trace->notes.count; at++) {
        const struct tq_trace_note *note = &trace->notes.items[at];
        fprintf(stderr, "twinq: %s%s%s %zu row%s: %s%s%s\n", name ? tq_show_name(name).text : "",
                name ? ": " : "", note->dropped ? "dropped" : "mended", note->rows,
                tq_plural(note->rows), note->cause, note->core_ms > 0 ? "; " : "",
                tq_show_work(note->core_ms, note->gpu_ms).text);
    }
}
