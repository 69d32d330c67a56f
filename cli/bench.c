/* twinq bench: measures the scheduler, and holds it against a baseline. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/json.h"
#include "cli/bench_options.h"
#include "cli/commands.h"
#include "cli/figure_options.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "experiments/bench_gate.h"
#include "experiments/bench_output.h"

#define TIME_TOLERANCE 0.1
/* libc picks its routines by the processor, which moves a count by a few percent. */
#define COUNT_TOLERANCE 0.05

static int load_trace(struct tq_bench_request *request, struct tq_error *err)
{
    struct tq_inputs *inputs = &request->inputs;
    struct tq_draw_options no_draw = { .drawing.seed = TQ_DEFAULT_DRAW_SEED };
    if (tq_inputs_load(&request->site, &request->trace, &no_draw, inputs, err) != 0 ||
        tq_inputs_prepare_replay(inputs, request->trace.path, err) != 0)
        return -1;
    request->bench.count = 1;
    request->bench.cases[0] = (struct tq_bench_case){ .name = "trace",
                                                      .kind = TQ_BENCH_OWN,
                                                      .waiting = (size_t)request->waiting,
                                                      .trace = inputs->trace,
                                                      .config = inputs->config };
    return 0;
}

static int read_baseline(struct tq_bench_request *request, struct tq_error *err)
{
    struct stat found;
    bool is_folder = stat(request->against, &found) == 0 && S_ISDIR(found.st_mode);
    char *path;
    if (asprintf(&path, "%s%s", request->against, is_folder ? "/bench.json" : "") < 0)
        return tq_out_of_memory(err);
    request->baseline =
        tq_bench_read_baseline(path, &request->bench, request->names.count > 0, err);
    free(path);
    return request->baseline ? 0 : -1;
}

static int write_sheet(const struct tq_bench_request *request, FILE *out, bool as_csv,
                       struct tq_error *err)
{
    struct tq_sheet sheet = { 0 };
    (request->lists ? tq_bench_cases_sheet : tq_bench_results_sheet)(&request->bench, &sheet);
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

static int write_data(const struct tq_bench_request *request, enum file file, const char *path,
                      struct tq_error *err)
{
    struct tq_output *output = tq_output_open(path, err);
    if (!output)
        return -1;
    FILE *out = tq_output_stream(output);
    int status = file == JSON_FILE ? tq_json_write(tq_bench_json(&request->bench), out, err)
                                   : write_sheet(request, out, true, err);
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

static int write_file(struct tq_bench_request *request, enum file file, const char *path,
                      struct tq_error *err)
{
    struct tq_figure_options figures = {
        .folder = request->folder, .wants = { [TQ_PICTURE_SVG] = true, [TQ_PICTURE_PNG] = true }
    };
    return file == PAGE_FILE
               ? tq_write_page(path, "Benchmarks", &figures, fill_page, &request->bench, err)
               : write_data(request, file, path, err);
}

/* Tried before the measuring too, so that none is wasted on a path that cannot be written. */
static int try_file(struct tq_bench_request *request, enum file file, const char *path,
                    struct tq_error *err)
{
    (void)file;
    const struct tq_site_options *site = &request->site;
    if (tq_output_spare_inputs(path, site->files.items, site->files.count, err) != 0 ||
        (request->trace.path && tq_output_spare_trace(path, &request->trace, err) != 0))
        return -1;
    struct tq_output *output = tq_output_open(path, err);
    tq_output_destroy(output);
    return output ? 0 : -1;
}

static int for_each_file(struct tq_bench_request *request,
                         int (*act)(struct tq_bench_request *, enum file, const char *,
                                    struct tq_error *),
                         struct tq_error *err)
{
    static const char *const extensions[FILE_COUNT] = { "json", "csv", "html" };
    if (!request->folder)
        return 0;
    int status = tq_output_make_folder(request->folder, err);
    for (enum file file = 0; status == 0 && file < FILE_COUNT; file++) {
        char *path;
        if (asprintf(&path, "%s/bench.%s", request->folder, extensions[file]) < 0)
            return tq_out_of_memory(err);
        status = act(request, file, path, err);
        free(path);
    }
    return status;
}

static int judge(const struct tq_bench_request *request, struct tq_error *err)
{
    double tolerance = request->bench.counts_instructions ? COUNT_TOLERANCE : TIME_TOLERANCE;
    if (request->tolerance_milli >= 0)
        tolerance = (double)request->tolerance_milli / TQ_MILLI / 100;
    if (!request->json)
        putchar('\n');
    int status = tq_bench_judge(&request->bench, request->baseline, tolerance,
                                request->json ? stderr : stdout, err);
    fflush(stdout);
    return status;
}

static int carry_out(struct tq_bench_request *request, struct tq_error *err)
{
    struct tq_bench *bench = &request->bench;
    bench->terminal = isatty(STDERR_FILENO) ? stderr : NULL;
    if (request->lists)
        return write_sheet(request, stdout, false, err);
    if (request->trace.path && load_trace(request, err) != 0)
        return -1;
    if (request->counted >= 0 && (size_t)request->counted < bench->count)
        return tq_bench_replay(&bench->cases[request->counted], false, &bench->results[0].watched,
                               err);
    if ((request->against && read_baseline(request, err) != 0) ||
        for_each_file(request, try_file, err) != 0 || tq_bench_measure(bench, err) != 0 ||
        (request->json ? tq_json_write(tq_bench_json(bench), stdout, err)
                       : write_sheet(request, stdout, false, err)) != 0 ||
        for_each_file(request, write_file, err) != 0)
        return -1;
    return request->baseline ? judge(request, err) : 0;
}

int tq_bench_command(int argc, char **argv)
{
    struct tq_bench_request request = { .runs = -1, .tolerance_milli = -1, .counted = -1 };
    struct tq_error err;
    bool failed =
        tq_bench_request_parse(&request, argc, argv, &err) != 0 || carry_out(&request, &err) != 0;
    json_decref(request.baseline);
    tq_inputs_free(&request.inputs);
    tq_site_options_free(&request.site);
    free(request.names.items);
    free(request.arguments.items);
    return failed ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
