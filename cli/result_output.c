#include "cli/result_output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/table_output.h"

/* The output is never committed: it serves as a scratch file that an interrupt removes. */
static int open_staging(struct tq_result_output *result, struct tq_error *err)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/twinq-%d.h5", folder && *folder ? folder : P_tmpdir, getpid());
    result->staging = tq_output_open(path, err);
    if (!result->staging)
        return -1;
    return tq_output_path(result->staging) ? 0 : tq_failure(err, "%s is in the way", path);
}

int tq_result_output_open(struct tq_result_output *result, const struct tq_run_options *options,
                          struct tq_error *err)
{
    static const char *const misleading[] = { ".csv", ".json", ".txt", ".swf", ".gz" };
    for (size_t at = 0; at < TQ_COUNT_OF(misleading); at++)
        if (tq_has_extension(options->result_path, misleading[at]))
            return tq_bad_input_at(err, options->result_path, 0,
                                   "-o writes HDF5, so name it .h5; --jobs writes CSV, and --json "
                                   "prints JSON");
    if (strcmp(options->result_path, "-") == 0 && isatty(STDOUT_FILENO))
        return tq_bad_input(err, "-o writes binary HDF5, and standard output is a terminal");
    result->output = tq_output_open(options->result_path, err);
    if (!result->output)
        return -1;
    return tq_output_path(result->output) ? 0 : open_staging(result, err);
}

int tq_result_output_start(struct tq_result_output *result, const struct tq_run_options *options,
                           const struct tq_inputs *inputs, const struct tq_provenance *provenance,
                           struct tq_error *err)
{
    struct tq_result_origin origin = {
        .trace = inputs->trace,
        .config = inputs->config,
        .inputs = provenance->inputs.items,
        .input_count = provenance->inputs.count,
        .command = provenance->command.items,
        .word_count = provenance->command.count,
    };
    const char *path = tq_output_path(result->staging ? result->staging : result->output);
    const char *name = result->staging ? path : options->result_path;
    result->file = tq_result_file_create(path, name, &origin, err);
    return result->file ? 0 : -1;
}

static int copy_file(const char *path, FILE *out, struct tq_error *err)
{
    FILE *in = fopen(path, "rb");
    char block[BUFSIZ];
    while (in && !feof(in) && !ferror(in) && !ferror(out))
        fwrite(block, 1, fread(block, 1, sizeof block, in), out);
    int status = in && !ferror(in) ? 0 : tq_failure(err, "%s: %s", path, strerror(errno));
    if (in)
        fclose(in);
    return status;
}

int tq_result_output_finish(struct tq_result_output *result, const struct tq_summary *summary,
                            struct tq_error *err)
{
    if (tq_result_file_finish(result->file, summary, err) < 0)
        return -1;
    if (!result->staging)
        return 0;
    return copy_file(tq_output_path(result->staging), tq_output_stream(result->output), err);
}

void tq_result_output_free(struct tq_result_output *result)
{
    tq_result_file_destroy(result->file);
    tq_output_destroy(result->staging);
    tq_output_destroy(result->output);
}
