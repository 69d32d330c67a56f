#include "cli/trace_output.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/output.h"
#include "workloads/gzip_stream.h"
#include "workloads/write.h"

struct tq_trace_output {
    struct tq_output *file;
    bool is_swf, is_gzipped;
};

/* Takes the extension off `length` if the path has it. */
static bool take_extension(const char *path, size_t *length, const char *extension)
{
    size_t size = strlen(extension);
    if (*length < size || strncasecmp(path + *length - size, extension, size) != 0)
        return false;
    *length -= size;
    return true;
}

static int choose_format(struct tq_trace_output *output, const char *path, const char *format,
                         struct tq_error *err)
{
    static const char *const misleading[] = { ".bz2", ".xz",   ".zst",  ".zip",  ".tgz", ".tsv",
                                              ".xls", ".xlsx", ".json", ".yaml", ".h5" };
    if (format && strcasecmp(format, "csv") != 0 && strcasecmp(format, "swf") != 0)
        return tq_bad_input(err, "--format \"%s\" is neither csv nor swf", format);
    size_t length = strlen(path);
    output->is_gzipped = take_extension(path, &length, ".gz");
    for (size_t at = 0; at < TQ_COUNT_OF(misleading); at++)
        if (take_extension(path, &length, misleading[at]))
            return tq_bad_input_at(err, path, 0,
                                   "a trace cannot be written as %s; name it .csv, .swf, .csv.gz "
                                   "or .swf.gz",
                                   misleading[at]);
    output->is_swf =
        format ? strcasecmp(format, "swf") == 0 : take_extension(path, &length, ".swf");
    return 0;
}

struct tq_trace_output *tq_trace_output_open(const char *path, const char *format,
                                             struct tq_error *err)
{
    struct tq_trace_output *output = calloc(1, sizeof *output);
    if ((output ? choose_format(output, path, format, err) : tq_out_of_memory(err)) == 0) {
        output->file = tq_output_open(path, err);
        if (output->file)
            return output;
    }
    free(output);
    return NULL;
}

static void report_swf_losses(const struct tq_trace *trace)
{
    struct tq_swf_loss losses[TQ_MAX_SWF_LOSSES];
    size_t count = tq_trace_swf_losses(trace, losses);
    for (size_t at = 0; at < count; at++)
        fprintf(stderr, "twinq: SWF cannot hold %s: %zu job%s\n", losses[at].what, losses[at].jobs,
                losses[at].jobs == 1 ? "" : "s");
    if (!trace->header_cores)
        fputs("twinq: the SWF file states no MaxProcs, so a replay will need --cores or a site "
              "file\n",
              stderr);
}

int tq_trace_output_save(struct tq_trace_output *output, const struct tq_trace *trace,
                         struct tq_error *err)
{
    FILE *file = tq_output_stream(output->file);
    FILE *out = output->is_gzipped ? tq_gzip_stream_open(file) : file;
    if (!out)
        return tq_out_of_memory(err);
    int status = (output->is_swf ? tq_trace_write_swf : tq_trace_write_csv)(trace, out, err);
    if (output->is_gzipped)
        fclose(out);
    /* After a failed write the commit fails too, and can name the file. */
    if ((status < 0 && !ferror(file)) || tq_output_commit(output->file, err) < 0)
        return -1;
    if (output->is_swf)
        report_swf_losses(trace);
    return 0;
}

void tq_trace_output_destroy(struct tq_trace_output *output)
{
    if (output)
        tq_output_destroy(output->file);
    free(output);
}
