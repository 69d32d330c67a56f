#include "cli/bench_options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analysis/text.h"
#include "experiments/bench_gate.h"

#define DEFAULT_RUNS 3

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
static error_t take_argument(struct tq_bench_request *request, const char *word,
                             struct argp_state *state)
{
    tq_bench_list_cases(&request->bench);
    if (offers(&request->bench, word))
        return TQ_PUSH(request->names, word) ? 0 : ENOMEM;
    if (strcmp(word, "-") != 0 && !strpbrk(word, "./:*?[") && access(word, F_OK) != 0)
        argp_error(state, "\"%s\" is no case, group or file; --list shows the cases",
                   tq_show_name(word).text);
    return ARGP_ERR_UNKNOWN;
}

static void check_options(struct tq_bench_request *request, struct argp_state *state)
{
    struct tq_bench *bench = &request->bench;
    const struct tq_site_options *site = &request->site;
    const char *trace = request->trace.path;
    if (trace && (request->names.count || bench->is_small || bench->is_scaling || request->lists))
        argp_error(state, "a trace goes with no case, --small, --scaling or --list");
    if (!trace && site->files.count + site->presets.count + site->settings.count > 0)
        argp_error(state, "-c, -p and --set need a trace; the cases have their own sites");
    if (!trace && request->waiting)
        argp_error(state, "--waiting needs a trace");
    if (request->lists && (request->json || request->folder || request->against))
        argp_error(state, "--list measures nothing; drop --json, -o and --against");
    if (bench->counts_instructions && request->runs > 0)
        argp_error(state, "instructions are counted once; drop --repeat");
    if (bench->counts_instructions && trace && strcmp(trace, "-") == 0)
        argp_error(state, "--instructions reads the trace twice, so it needs a file");
    if (request->tolerance_milli >= 0 && !request->against)
        argp_error(state, "--tolerance needs --against");
    if (request->runs < 0)
        request->runs = bench->is_scaling && !request->against ? 1 : DEFAULT_RUNS;
    if (request->against && request->runs < TQ_BENCH_LEAST_GATED_RUNS)
        argp_error(state, "--against needs %d runs or more, to tell the noise",
                   TQ_BENCH_LEAST_GATED_RUNS);
    bench->run_count = (size_t)request->runs;
}

static void parse_number(struct tq_bench_request *request, int key, const char *text,
                         struct argp_state *state)
{
    size_t length = strlen(text);
    if (key == OPTION_REPEAT && (!tq_parse_integer(text, length, &request->runs) ||
                                 request->runs < 1 || request->runs > TQ_BENCH_MOST_RUNS))
        argp_error(state, "--repeat takes a whole number from 1 to %d", TQ_BENCH_MOST_RUNS);
    if (key == OPTION_TOLERANCE &&
        (!tq_parse_milli(text, strcspn(text, "%"), &request->tolerance_milli) ||
         request->tolerance_milli < 0 || strcspn(text, "%") + 1 < length))
        argp_error(state, "--tolerance takes a percentage, such as 5");
    if (key == OPTION_WAITING &&
        (!tq_parse_integer(text, length, &request->waiting) || request->waiting < 1))
        argp_error(state, "--waiting takes a number of jobs, from 1");
    if (key == OPTION_COUNTED && !tq_parse_integer(text, length, &request->counted))
        argp_error(state, "--" TQ_BENCH_COUNTED_OPTION " takes a whole number");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct tq_bench_request *request = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->site;
        state->child_inputs[1] = &request->trace;
        return 0;
    case OPTION_LIST:
        request->lists = true;
        return 0;
    case OPTION_JSON:
        request->json = true;
        return 0;
    case OPTION_SMALL:
        request->bench.is_small = true;
        return 0;
    case OPTION_SCALING:
        request->bench.is_scaling = true;
        return 0;
    case OPTION_INSTRUCTIONS:
        request->bench.counts_instructions = true;
        return 0;
    case 'o':
        request->folder = text;
        return 0;
    case OPTION_AGAINST:
        request->against = text;
        return 0;
    case OPTION_REPEAT:
    case OPTION_TOLERANCE:
    case OPTION_COUNTED:
    case OPTION_WAITING:
        parse_number(request, key, text, state);
        return 0;
    case ARGP_KEY_ARG:
        return take_argument(request, text, state);
    case ARGP_KEY_END:
        check_options(request, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void choose_cases(struct tq_bench_request *request)
{
    struct tq_bench *bench = &request->bench;
    tq_bench_list_cases(bench);
    size_t kept = 0;
    for (size_t i = 0; i < bench->count; i++) {
        bool is_chosen = request->names.count == 0;
        for (size_t j = 0; j < request->names.count; j++)
            is_chosen |= is_named(&bench->cases[i], request->names.items[j]);
        if (is_chosen)
            bench->cases[kept++] = bench->cases[i];
    }
    bench->count = kept;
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

int tq_bench_request_parse(struct tq_bench_request *request, int argc, char **argv,
                           struct tq_error *err)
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
        if (!TQ_PUSH(request->arguments, argv[i]))
            return tq_out_of_memory(err);
    request->bench.arguments = request->arguments.items;
    if (argp_parse(&argp, argc, argv, 0, NULL, request) != 0)
        return tq_out_of_memory(err);
    choose_cases(request);
    return 0;
}
