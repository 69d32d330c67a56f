/* twinq bench: measures the scheduler, and holds it against a baseline. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/json.h"
#include "cli/commands.h"
#include "cli/figure_options.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "experiments/bench_gate.h"
#include "experiments/bench_output.h"

#define DEFAULT_RUNS 3
#define TIME_TOLERANCE 0.1
/* libc picks its routines by the processor, which moves a count by a few percent. */
#define COUNT_TOLERANCE 0.05

enum {
    OPTION_LIST = 0x900,
    OPTION_JSON,
    OPTION_SMALL,
    OPTION_SCALING,
    OPTION_REPEAT,
    OPTION_INSTRUCTIONS,
    OPTION_AGAINST,
    OPTION_TOLERANCE,
    OPTION_COUNTED,
    OPTION_WAITING,
};

struct command {
    struct tq_bench bench;
    TQ_ARRAY(const char *) names; /* of cases and groups */
    struct tq_site_options site;
    struct tq_trace_options trace;
    bool lists, json;
    const char *folder, *against;
    int64_t runs, tolerance_milli, counted; /* -1 where not given */
    int64_t waiting;

    TQ_ARRAY(char *) arguments; /* as typed */
    struct tq_inputs inputs;
    json_t *baseline;
};

static const struct argp_option options[] = {
    { NULL, 0, NULL, 0, "What is measured:", 1 },
    { "list", OPTION_LIST, NULL, 0, "Only list the cases and their groups", 0 },
    { "small", OPTION_SMALL, NULL, 0, "Make the cases a tenth of their size, or less", 0 },
    { "scaling", OPTION_SCALING, NULL, 0,
      "Other cases, of 100 to 1,000,000 waiting jobs and 100 to 100,000 nodes; -o plots them", 0 },
    { "waiting", OPTION_WAITING, "N", 0, "Of a trace, only the stretch in which N jobs wait", 0 },
    { "repeat", OPTION_REPEAT, "N", 0, "Time each case N times (default 3; 1 with --scaling)", 0 },
    { "instructions", OPTION_INSTRUCTIONS, NULL, 0,
      "Count instructions with valgrind, instead of seconds", 0 },
    { NULL, 0, NULL, 0, "Results:", 2 },
    { "json", OPTION_JSON, NULL, 0, "Print JSON, which can serve as a baseline", 0 },
    { "output", 'o', "DIR", 0, "Also write bench.json, bench.csv, bench.html and any charts", 0 },
    { "against", OPTION_AGAINST, "BASELINE", 0,
      "Exit with 1 if a case is slower than in that JSON, or decides otherwise", 0 },
    { "tolerance", OPTION_TOLERANCE, "PERCENT", 0,
      "By how much it may be slower, beyond the noise (default 10; 5 with --instructions)", 0 },
    { TQ_BENCH_COUNTED_OPTION, OPTION_COUNTED, "INDEX", OPTION_HIDDEN, NULL, 0 },
    { 0 },
};

static bool is_named(const struct tq_bench_case *listed, const char *name)
{
    return strcmp(listed->name, name) == 0 || strcmp(listed->group, name) == 0;
}

static bool offers(const struct tq_bench *bench, const char *name)
{
    for (size_t i = 0; i < bench->count; i++)
        if (is_named(&bench->cases[i], name))
            return true;
    return false;
}

/* argp has read every option by now. A word that is neither a case nor a file is taken for a
 * mistyped case, unless it looks like a path, a pattern or a recipe. */
static error_t take_argument(struct command *command, const char *word, struct argp_state *state)
{
    tq_bench_list_cases(&command->bench);
    if (offers(&command->bench, word))
        return TQ_PUSH(command->names, word) ? 0 : ENOMEM;
    if (strcmp(word, "-") != 0 && !strpbrk(word, "./:*?[") && access(word, F_OK) != 0)
        argp_error(state, "\"%s\" is no case, group or file; --list shows the cases",
                   tq_show_name(word).text);
    return ARGP_ERR_UNKNOWN;
}

static void check_options(struct command *command, struct argp_state *state)
{
    struct tq_bench *bench = &command->bench;
    const struct tq_site_options *site = &command->site;
    const char *trace = command->trace.path;
    if (trace && (command->names.count || bench->is_small || bench->is_scaling || command->lists))
        argp_error(state, "a trace goes with no case, --small, --scaling or --list");
    if (!trace && site->files.count + site->presets.count + site->settings.count > 0)
        argp_error(state, "-c, -p and --set need a trace; the cases have their own sites");
    if (!trace && command->waiting)
        argp_error(state, "--waiting needs a trace");
    if (command->lists && (command->json || command->folder || command->against))
        argp_error(state, "--list measures nothing; drop --json, -o and --against");
    if (bench->counts_instructions && command->runs > 0)
        argp_error(state, "instructions are counted once; drop --repeat");
    if (bench->counts_instructions && trace && strcmp(trace, "-") == 0)
        argp_error(state, "--instructions reads the trace twice, so it needs a file");
    if (command->tolerance_milli >= 0 && !command->against)
        argp_error(state, "--tolerance needs --against");
    if (command->runs < 0)
        command->runs = bench->is_scaling && !command->against ? 1 : DEFAULT_RUNS;
    if (command->against && command->runs < TQ_BENCH_LEAST_GATED_RUNS)
        argp_error(state, "--against needs %d runs or more, to tell the noise",
                   TQ_BENCH_LEAST_GATED_RUNS);
    bench->run_count = (size_t)command->runs;
}

static void parse_number(struct command *command, int key, const char *text,
                         struct argp_state *state)
{
    size_t length = strlen(text);
    if (key == OPTION_REPEAT && (!tq_parse_integer(text, length, &command->runs) ||
                                 command->runs < 1 || command->runs > TQ_BENCH_MOST_RUNS))
        argp_error(state, "--repeat takes a whole number from 1 to %d", TQ_BENCH_MOST_RUNS);
    if (key == OPTION_TOLERANCE &&
        (!tq_parse_milli(text, strcspn(text, "%"), &command->tolerance_milli) ||
         command->tolerance_milli < 0 || strcspn(text, "%") + 1 < length))
        argp_error(state, "--tolerance takes a percentage, such as 5");
    if (key == OPTION_WAITING &&
        (!tq_parse_integer(text, length, &command->waiting) || command->waiting < 1))
        argp_error(state, "--waiting takes a number of jobs, from 1");
    if (key == OPTION_COUNTED && !tq_parse_integer(text, length, &command->counted))
        argp_error(state, "--" TQ_BENCH_COUNTED_OPTION " takes a whole number");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct command *command = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &command->site;
        state->child_inputs[1] = &command->trace;
        return 0;
    case OPTION_LIST:
        command->lists = true;
        return 0;
    case OPTION_JSON:
        command->json = true;
        return 0;
    case OPTION_SMALL:
        command->bench.is_small = true;
        return 0;
    case OPTION_SCALING:
        command->bench.is_scaling = true;
        return 0;
    case OPTION_INSTRUCTIONS:
        command->bench.counts_instructions = true;
        return 0;
    case 'o':
        command->folder = text;
        return 0;
    case OPTION_AGAINST:
        command->against = text;
        return 0;
    case OPTION_REPEAT:
    case OPTION_TOLERANCE:
    case OPTION_COUNTED:
    case OPTION_WAITING:
        parse_number(command, key, text, state);
        return 0;
    case ARGP_KEY_ARG:
        return take_argument(command, text, state);
    case ARGP_KEY_END:
        check_options(command, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* As tq_trace_argp, but it needs a trace only once it has taken an option, which `hook` notes. */
static error_t parse_trace_option(int key, char *text, struct argp_state *state)
{
    if (key == ARGP_KEY_END && !state->hook)
        return 0;
    error_t status = tq_trace_argp.parser(key, text, state);
    if (status == 0 && key < ARGP_KEY_END)
        state->hook = state->input;
    return status;
}

static int parse(struct command *command, int argc, char **argv, struct tq_error *err)
{
    const struct argp trace_argp = { .options = tq_trace_argp.options,
                                     .parser = parse_trace_option };
    const struct argp_child children[] = { { &tq_site_argp, 0, "The site of a trace:", 3 },
                                           { &trace_argp, 0, NULL, 4 },
                                           { 0 } };
    const struct argp argp = {
        .options = options,
        .parser = parse_option,
        .args_doc = "[CASE...]\nTRACE...",
        .doc =
            "Measure jobs a second, the time of a pass and peak memory, and hash the decisions.\v"
            "CASE is a case or a group; with none, all are run. " TQ_TRACE_HELP "\n\nExamples:\n"
            "  twinq bench -o before\n"
            "  twinq bench backfill --against before\n"
            "  twinq bench --scaling -o scaling\n"
            "  twinq bench jobs.csv -c site.yaml -p conservative",
        .children = children,
    };
    for (int i = 1; i <= argc; i++)
        if (!TQ_PUSH(command->arguments, argv[i]))
            return tq_out_of_memory(err);
    command->bench.arguments = command->arguments.items;
    return argp_parse(&argp, argc, argv, 0, NULL, command) == 0 ? 0 : tq_out_of_memory(err);
}

static void choose_cases(struct command *command)
{
    struct tq_bench *bench = &command->bench;
    tq_bench_list_cases(bench);
    size_t kept = 0;
    for (size_t i = 0; i < bench->count; i++) {
        bool is_chosen = command->names.count == 0;
        for (size_t j = 0; j < command->names.count; j++)
            is_chosen |= is_named(&bench->cases[i], command->names.items[j]);
        if (is_chosen)
            bench->cases[kept++] = bench->cases[i];
    }
    bench->count = kept;
}

static int load_trace(struct command *command, struct tq_error *err)
{
    struct tq_inputs *inputs = &command->inputs;
    struct tq_draw_options no_draw = { .drawing.seed = TQ_DEFAULT_DRAW_SEED };
    if (tq_inputs_load(&command->site, &command->trace, &no_draw, inputs, err) != 0 ||
        tq_inputs_prepare_replay(inputs, command->trace.path, err) != 0)
        return -1;
    command->bench.count = 1;
    command->bench.cases[0] = (struct tq_bench_case){ .name = "trace",
                                                      .kind = TQ_BENCH_OWN,
                                                      .waiting = (size_t)command->waiting,
                                                      .trace = inputs->trace,
                                                      .config = inputs->config };
    return 0;
}

static int read_baseline(struct command *command, struct tq_error *err)
{
    struct stat found;
    bool is_folder = stat(command->against, &found) == 0 && S_ISDIR(found.st_mode);
    char *path;
    if (asprintf(&path, "%s%s", command->against, is_folder ? "/bench.json" : "") < 0)
        return tq_out_of_memory(err);
    command->baseline =
        tq_bench_read_baseline(path, &command->bench, command->names.count > 0, err);
    free(path);
    return command->baseline ? 0 : -1;
}

static int write_sheet(const struct command *command, FILE *out, bool as_csv, struct tq_error *err)
{
    struct tq_sheet sheet = { 0 };
    (command->lists ? tq_bench_cases_sheet : tq_bench_results_sheet)(&command->bench, &sheet);
    int status = (as_csv ? tq_sheet_write_csv : tq_sheet_write_text)(&sheet, out, err);
    tq_sheet_free(&sheet);
    return status;
}

enum file {
    JSON_FILE,
    CSV_FILE,
    PAGE_FILE,
    FILE_COUNT
};

static int write_data(const struct command *command, enum file file, const char *path,
                      struct tq_error *err)
{
    struct tq_output *output = tq_output_open(path, err);
    if (!output)
        return -1;
    FILE *out = tq_output_stream(output);
    int status = file == JSON_FILE ? tq_json_write(tq_bench_json(&command->bench), out, err)
                                   : write_sheet(command, out, true, err);
    if (status == 0)
        status = tq_output_commit(output, err);
    tq_output_destroy(output);
    return status;
}

static int fill_page(void *self, struct tq_page *page, struct tq_error *err)
{
    (void)err;
    tq_bench_write_page(self, page);
    return 0;
}

static int write_file(struct command *command, enum file file, const char *path,
                      struct tq_error *err)
{
    struct tq_figure_options figures = {
        .folder = command->folder, .wants = { [TQ_PICTURE_SVG] = true, [TQ_PICTURE_PNG] = true }
    };
    return file == PAGE_FILE
               ? tq_write_page(path, "Benchmarks", &figures, fill_page, &command->bench, err)
               : write_data(command, file, path, err);
}

/* Tried before the measuring too, so that none is wasted on a path that cannot be written. */
static int try_file(struct command *command, enum file file, const char *path, struct tq_error *err)
{
    (void)file;
    const struct tq_site_options *site = &command->site;
    if (tq_output_spare_inputs(path, site->files.items, site->files.count, err) != 0 ||
        (command->trace.path && tq_output_spare_trace(path, &command->trace, err) != 0))
        return -1;
    struct tq_output *output = tq_output_open(path, err);
    tq_output_destroy(output);
    return output ? 0 : -1;
}

static int for_each_file(struct command *command,
                         int (*act)(struct command *, enum file, const char *, struct tq_error *),
                         struct tq_error *err)
{
    static const char *const extensions[FILE_COUNT] = { "json", "csv", "html" };
    if (!command->folder)
        return 0;
    int status = tq_output_make_folder(command->folder, err);
    for (enum file file = 0; status == 0 && file < FILE_COUNT; file++) {
        char *path;
        if (asprintf(&path, "%s/bench.%s", command->folder, extensions[file]) < 0)
            return tq_out_of_memory(err);
        status = act(command, file, path, err);
        free(path);
    }
    return status;
}

static int judge(const struct command *command, struct tq_error *err)
{
    double tolerance = command->bench.counts_instructions ? COUNT_TOLERANCE : TIME_TOLERANCE;
    if (command->tolerance_milli >= 0)
        tolerance = (double)command->tolerance_milli / TQ_MILLI / 100;
    if (!command->json)
        putchar('\n');
    int status = tq_bench_judge(&command->bench, command->baseline, tolerance,
                                command->json ? stderr : stdout, err);
    fflush(stdout);
    return status;
}

static int carry_out(struct command *command, struct tq_error *err)
{
    struct tq_bench *bench = &command->bench;
    bench->terminal = isatty(STDERR_FILENO) ? stderr : NULL;
    choose_cases(command);
    if (command->lists)
        return write_sheet(command, stdout, false, err);
    if (command->trace.path && load_trace(command, err) != 0)
        return -1;
    if (command->counted >= 0 && (size_t)command->counted < bench->count)
        return tq_bench_replay(&bench->cases[command->counted], false, &bench->results[0].watched,
                               err);
    if ((command->against && read_baseline(command, err) != 0) ||
        for_each_file(command, try_file, err) != 0 || tq_bench_measure(bench, err) != 0 ||
        (command->json ? tq_json_write(tq_bench_json(bench), stdout, err)
                       : write_sheet(command, stdout, false, err)) != 0 ||
        for_each_file(command, write_file, err) != 0)
        return -1;
    return command->baseline ? judge(command, err) : 0;
}

int tq_bench_command(int argc, char **argv)
{
    struct command command = { .runs = -1, .tolerance_milli = -1, .counted = -1 };
    struct tq_error err;
    bool failed = parse(&command, argc, argv, &err) != 0 || carry_out(&command, &err) != 0;
    json_decref(command.baseline);
    tq_inputs_free(&command.inputs);
    tq_site_options_free(&command.site);
    free(command.names.items);
    free(command.arguments.items);
    return failed ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
