#include "experiments/rerun.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/node_names.h"
#include "config/yaml_read.h"
#include "experiments/rerun_store.h"

/* NULL without memory. */
static char *keep_text(struct tq_rerun *rerun, const char *text)
{
    return tq_arena_copy(&rerun->store->arena, text, strlen(text));
}

static int read_version(struct tq_rerun *rerun, hid_t file, struct tq_error *err)
{
    char *format = tq_h5_get_text_attribute(file, "format");
    bool is_ours = format && strcmp(format, "twinq-run") == 0;
    free(format);
    if (!is_ours)
        return tq_bad_input(err, "this HDF5 file is not a run, such as `twinq run -o` writes");
    int64_t version = 0;
    rerun->twinq_version = tq_h5_get_text_attribute(file, "twinq_version");
    if (!tq_h5_get_integer_attribute(file, "format_version", &version) || version < 1 ||
        !rerun->twinq_version)
        return tq_bad_input(err, "its version is missing or damaged");
    if (version > TQ_RESULT_FORMAT_VERSION)
        return tq_bad_input(err,
                            "its format is version %" PRId64 ", and this twinq reads only up to "
                            "%d; use the one that wrote it (%s), or a later one",
                            version, TQ_RESULT_FORMAT_VERSION, rerun->twinq_version);
    return 0;
}

static int take_word(void *self, const union tq_h5_cell *cells, struct tq_error *err)
{
    struct tq_rerun *rerun = self;
    char *word = keep_text(rerun, cells[0].text);
    return word && TQ_PUSH(rerun->command, word) ? 0 : tq_out_of_memory(err);
}

static int take_input(void *self, const union tq_h5_cell *cells, struct tq_error *err)
{
    struct tq_rerun *rerun = self;
    struct tq_result_input input = { .role = keep_text(rerun, cells[0].text),
                                     .path = keep_text(rerun, cells[1].text) };
    snprintf(input.sha256, sizeof input.sha256, "%s", cells[2].text);
    return input.role && input.path && TQ_PUSH(rerun->inputs, input) ? 0 : tq_out_of_memory(err);
}

static int read_origin(struct tq_rerun *rerun, hid_t file, struct tq_error *err)
{
    static const struct tq_h5_query command = { "/command",
                                                { { "word", TQ_H5_TEXT, false } },
                                                take_word };
    static const struct tq_h5_query inputs = { "/inputs",
                                               { { "role", TQ_H5_TEXT, false },
                                                 { "path", TQ_H5_TEXT, false },
                                                 { "sha256", TQ_H5_TEXT, false } },
                                               take_input };
    if (tq_h5_read_table(file, &command, rerun, err) < 0)
        return -1;
    return tq_h5_read_table(file, &inputs, rerun, err);
}

static int read_epoch(struct tq_trace *trace, hid_t file, struct tq_error *err)
{
    if (!tq_h5_get_integer_attribute(file, "epoch_ms", &trace->epoch_ms))
        trace->epoch_ms = TQ_NO_TIME;
    else if (trace->epoch_ms < -TQ_UNLIMITED_MS || trace->epoch_ms > TQ_UNLIMITED_MS)
        return tq_bad_input(err, "epoch_ms is out of range");
    return 0;
}

static int add_notes(struct tq_rerun *rerun, const json_t *notes, bool dropped,
                     struct tq_error *err)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *cause = NULL;
        json_int_t rows = 0;
        double core_hours = 0, gpu_hours = 0;
        if (json_unpack(json_array_get(notes, i), "{ss sI s?F s?F}", "cause", &cause, "rows", &rows,
                        "core_hours", &core_hours, "gpu_hours", &gpu_hours) < 0 ||
            rows < 0)
            return tq_bad_input(err, "/summary is damaged");
        struct tq_trace_note note = { dropped, keep_text(rerun, cause), (size_t)rows,
                                      core_hours * TQ_HOUR_MS, gpu_hours * TQ_HOUR_MS };
        if (!note.cause)
            return tq_out_of_memory(err);
        if (tq_trace_add_note(rerun->trace, note, err) < 0)
            return -1;
    }
    return 0;
}

/* `drawn` is NULL for a trace that was replayed as it is. */
static int apply_draw(struct tq_rerun *rerun, json_t *drawn, struct tq_error *err)
{
    if (!drawn)
        return 0;
    struct tq_trace_draw *draw = &rerun->trace->draw;
    const char *method = NULL, *block = json_string_value(json_object_get(drawn, "block"));
    json_int_t replicate = 0, seed = 0;
    double shake_s = 0;
    if (json_unpack(drawn, "{ss sI sI sF}", "method", &method, "replicate", &replicate, "seed",
                    &seed, "shake_s", &shake_s) < 0 ||
        replicate < 1 || shake_s < 0 || shake_s > (double)TQ_LAST_TIME_MS / TQ_SECOND_MS)
        return tq_bad_input(err, "/summary is damaged");
    *draw = (struct tq_trace_draw){
        .method = keep_text(rerun, method),
        .block = block ? keep_text(rerun, block) : NULL,
        .number = (size_t)replicate - 1,
        .seed = (uint64_t)seed,
        .shake_ms = llround(shake_s * TQ_SECOND_MS),
        .load = json_number_value(json_object_get(drawn, "load")),
        .growth = json_number_value(json_object_get(drawn, "growth")),
        .load_error = json_number_value(json_object_get(drawn, "load_error")),
    };
    return draw->method && (draw->block || !block) ? 0 : tq_out_of_memory(err);
}

/* Only the summary says how the trace was read and changed, and what was scored. */
static int apply_summary(struct tq_rerun *rerun, json_t *summary, struct tq_error *err)
{
    struct tq_trace *trace = rerun->trace;
    const char *format = NULL;
    json_t *dropped = NULL, *mended = NULL;
    json_int_t rows = 0, files = 1;
    int has_exact_limits = 0;
    double warmup_s = 0;
    if (json_unpack(summary, "{s{ss s?I sI so so sb sF} sF}", "trace", "format", &format, "files",
                    &files, "rows", &rows, "dropped", &dropped, "mended", &mended, "exact_limits",
                    &has_exact_limits, "arrival_factor", &trace->arrival_factor, "warmup_s",
                    &warmup_s) < 0 ||
        rows < 0 || warmup_s < 0 || warmup_s > (double)TQ_LAST_TIME_MS / TQ_SECOND_MS)
        return tq_bad_input(err, "/summary is damaged");
    rerun->warmup_ms = llround(warmup_s * TQ_SECOND_MS);
    trace->rows_read = (size_t)rows;
    trace->file_count = (size_t)tq_max(files, 1);
    trace->has_exact_limits = has_exact_limits;
    trace->notes.count = 0;
    if (!(trace->format = keep_text(rerun, format)))
        return tq_out_of_memory(err);
    if (apply_draw(rerun, json_object_get(json_object_get(summary, "trace"), "drawn"), err) < 0)
        return -1;
    return add_notes(rerun, dropped, true, err) < 0 ? -1 : add_notes(rerun, mended, false, err);
}

static int read_summary(struct tq_rerun *rerun, hid_t file, struct tq_error *err)
{
    char *text = tq_h5_read_text(file, "/summary", err);
    if (!text)
        return -1;
    json_t *summary = json_loads(text, 0, NULL);
    int status = apply_summary(rerun, summary, err);
    json_decref(summary);
    free(text);
    return status;
}

/* As tq_config_use_pool makes it. */
static bool is_pool(const struct tq_site *site)
{
    struct tq_resources capacity = tq_site_capacity(site);
    return tq_site_node_count(site) == 1 && strcmp(site->classes->name, TQ_POOL_CLASS) == 0 &&
           !capacity.of[TQ_MEMORY_MIB] && !capacity.of[TQ_DISK_MIB] && !capacity.of[TQ_MILLIGPUS];
}

static int read_site(struct tq_rerun *rerun, hid_t file, struct tq_error *err)
{
    char *text = tq_h5_read_text(file, "/site", err);
    const struct tq_value *tree =
        text ? tq_yaml_read_text(&rerun->store->arena, "/site", text, err) : NULL;
    free(text);
    struct tq_config_sources sources = { .trees = &tree, .tree_count = 1 };
    if (!tree || !(rerun->config = tq_config_load(&sources, err)))
        return -1;
    if (rerun->config->site.class_count == 0)
        return tq_bad_input(err, "/site has no nodes");
    rerun->config->is_pool = is_pool(&rerun->config->site);
    /* The site is written out in full, so nothing shows any more what a preset gave. */
    rerun->config->has_preset_fairshare = true;
    return 0;
}

static int read_file(struct tq_rerun *rerun, const char *path, struct tq_error *err)
{
    hid_t file = tq_h5_open_file(path, err);
    if (file < 0)
        return -1;
    bool has_failed =
        read_version(rerun, file, err) < 0 || read_origin(rerun, file, err) < 0 ||
        read_site(rerun, file, err) < 0 || tq_rerun_read_workload(rerun, file, err) < 0 ||
        read_epoch(rerun->trace, file, err) < 0 || read_summary(rerun, file, err) < 0 ||
        tq_rerun_read_attempts(rerun, file, err) < 0;
    H5Fclose(file);
    return has_failed ? -1 : 0;
}

/* HDF5 trusts the sizes in a file's heap of strings, so one wrong bit there can crash it. A child
 * therefore reads the file first. */
static bool crashes_its_reader(struct tq_rerun *rerun, const char *path)
{
    static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
    pid_t child = fork();
    if (child == 0) {
        struct tq_error err;
        close(STDERR_FILENO);
        prctl(PR_SET_DUMPABLE, 0);
        read_file(rerun, path, &err);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return false;
    for (size_t i = 0; i < TQ_COUNT_OF(crashes); i++)
        if (WIFSIGNALED(status) && WTERMSIG(status) == crashes[i])
            return true;
    return WIFEXITED(status) && WEXITSTATUS(status) != 0; /* as a sanitizer ends it */
}

static int read_run(struct tq_rerun *rerun, const char *path, struct tq_error *err)
{
    if (strcmp(path, "-") == 0)
        return tq_bad_input(err, "a run cannot be read from standard input; name its file");
    if (crashes_its_reader(rerun, path))
        return tq_bad_input(err, "the file is damaged");
    return read_file(rerun, path, err) < 0 ? -1 : tq_digest_file(path, rerun->sha256, err);
}

/* HDF5 fails alike on a damaged file and without memory. */
static bool is_memory_short(void)
{
    const size_t plenty = (size_t)64 << 20;
    void *block = mmap(NULL, plenty, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED || munmap(block, plenty) != 0;
}

/* A text within the file may have been named as the file at fault. */
static void name_file(const char *path, struct tq_error *err)
{
    struct tq_error fault = *err;
    if (fault.kind == TQ_ERROR_INPUT && is_memory_short())
        tq_error_fill(err, TQ_ERROR_FAILURE, path, 0, "out of memory; or else: %s", fault.cause);
    else if (*fault.file && strcmp(fault.file, path) != 0)
        tq_error_fill(err, fault.kind, path, 0, "in %s: %s", fault.file, fault.cause);
    else
        tq_error_fill(err, fault.kind, path, 0, "%s", fault.cause);
}

struct tq_rerun *tq_rerun_open(const char *path, struct tq_error *err)
{
    struct tq_rerun *rerun = calloc(1, sizeof *rerun);
    if (rerun)
        rerun->store = calloc(1, sizeof *rerun->store);
    if ((rerun && rerun->store ? read_run(rerun, path, err) : tq_out_of_memory(err)) == 0)
        return rerun;
    name_file(path, err);
    tq_rerun_destroy(rerun);
    return NULL;
}

void tq_rerun_destroy(struct tq_rerun *rerun)
{
    if (!rerun)
        return;
    tq_trace_destroy(rerun->trace);
    tq_config_destroy(rerun->config);
    free(rerun->inputs.items);
    free(rerun->command.items);
    free(rerun->twinq_version);
    if (rerun->store) {
        tq_arena_free(&rerun->store->arena);
        free(rerun->store->stored);
        free(rerun->store->replayed);
    }
    free(rerun->store);
    free(rerun);
}
