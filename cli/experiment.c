#include "cli/experiment.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"

#define JOURNAL_FOLDER ".replays"
#define JSON_FILE "summary.json"
#define PAGE_FILE "report.html"

struct tq_config_sources tq_experiment_layers(const struct tq_experiment *experiment)
{
    return tq_site_options_layers(&experiment->site);
}

static struct tq_shard shard_of(const struct tq_experiment *experiment)
{
    struct tq_shard typed = experiment->lab_options.shard;
    return typed.count > 0 ? typed : tq_shard_from_environment();
}

/* Ranks share standard error, so only the first speaks. */
static bool is_silent(struct tq_shard shard)
{
    return shard.is_rank && shard.index > 0;
}

struct tq_source *tq_experiment_open_source(struct tq_experiment *experiment,
                                            const struct tq_trace_options *trace, const char *path,
                                            const struct tq_overlay *overlay, struct tq_error *err)
{
    struct tq_source_options options = { path, trace->cores, trace->read, trace->transform };
    struct tq_config_sources layers = tq_experiment_layers(experiment);
    struct tq_source *source = tq_source_open(&options, &layers, overlay, err);
    if (!source || tq_provenance_add_source(&experiment->provenance, source, err) < 0 ||
        tq_provenance_add_arm(&experiment->provenance, source->home, err) < 0) {
        tq_source_destroy(source);
        return NULL;
    }
    if (!is_silent(shard_of(experiment))) {
        tq_report_what_was_ignored(source->trace);
        tq_report_trace_notes(source->trace, experiment->has_many_traces ? source->name : NULL);
    }
    return source;
}

static int path_in_folder(const struct tq_experiment *experiment, const char *name,
                          char path[PATH_MAX], struct tq_error *err)
{
    if (snprintf(path, PATH_MAX, "%s/%s", experiment->folder, name) >= PATH_MAX)
        return tq_bad_input(err, "the name of the folder is too long");
    return 0;
}

/* Makes every folder that leads to `path`. */
static int make_folders(char *path, struct tq_error *err)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (tq_output_make_folder(path, err) < 0)
            return -1;
        *slash = '/';
    }
    return 0;
}

int tq_experiment_start(struct tq_experiment *experiment, struct tq_error *err)
{
    struct tq_lab_options options = experiment->lab_options;
    char journal[PATH_MAX];
    options.shard = shard_of(experiment);
    options.progress = isatty(STDERR_FILENO) && !is_silent(options.shard) ? stderr : NULL;
    if (experiment->folder) {
        if (path_in_folder(experiment, JOURNAL_FOLDER, journal, err) < 0 ||
            make_folders(journal, err) < 0)
            return -1;
        options.folder = journal;
    } else if (options.shard.is_rank && options.shard.index == 0) {
        fputs("twinq: ranks share work only through -o DIR, so the first does all of it\n", stderr);
    }
    experiment->lab = tq_lab_create(&options, err);
    return experiment->lab ? 0 : -1;
}

struct publication {
    const struct tq_experiment *experiment;
    const struct tq_conclusion *conclusion;
    const char **inputs; /* the paths of the provenance */
};

static int write_json(const void *self, FILE *out, struct tq_error *err)
{
    const struct publication *publication = self;
    json_t *answer = publication->conclusion->to_json(publication->conclusion->self);
    return tq_json_write(tq_json_add_provenance(answer, &publication->experiment->provenance), out,
                         err);
}

static int fill_page(void *self, struct tq_page *page, struct tq_error *err)
{
    (void)err;
    const struct publication *publication = self;
    publication->conclusion->fill_page(publication->conclusion->self, page);
    tq_page_provenance(page, &publication->experiment->provenance);
    return 0;
}

static int write_file(const char *path, const struct tq_conclusion_file *file, const void *self,
                      struct tq_error *err)
{
    struct tq_output *output = tq_output_open(path, err);
    if (!output)
        return -1;
    int status;
    if (!file->write_path)
        status = file->write(self, tq_output_stream(output), err);
    else if (tq_output_path(output))
        status = file->write_path(self, tq_output_path(output), err);
    else
        status = tq_bad_input_at(err, path, 0, "this is no plain file");
    if (status == 0)
        status = tq_output_commit(output, err);
    tq_output_destroy(output);
    return status;
}

static int name_output(const struct publication *publication, const char *name, char path[PATH_MAX],
                       struct tq_error *err)
{
    if (path_in_folder(publication->experiment, name, path, err) < 0)
        return -1;
    return tq_output_spare_inputs(path, publication->inputs,
                                  publication->experiment->provenance.inputs.count, err);
}

static int write_page(struct publication *publication, const char *path, struct tq_error *err)
{
    struct tq_figure_options figures = publication->experiment->figures;
    figures.spared = publication->inputs;
    figures.spared_count = publication->experiment->provenance.inputs.count;
    return tq_write_page(path, publication->conclusion->title, &figures, fill_page, publication,
                         err);
}

static int fill_folder(struct publication *publication, struct tq_error *err)
{
    const struct tq_conclusion *conclusion = publication->conclusion;
    char path[PATH_MAX];
    for (size_t i = 0; i < conclusion->file_count; i++)
        if (name_output(publication, conclusion->files[i].name, path, err) < 0 ||
            write_file(path, &conclusion->files[i], conclusion->self, err) < 0)
            return -1;
    if (name_output(publication, JSON_FILE, path, err) < 0 ||
        write_file(path, &(struct tq_conclusion_file){ .write = write_json }, publication, err) < 0)
        return -1;
    return name_output(publication, PAGE_FILE, path, err) < 0 ? -1
                                                              : write_page(publication, path, err);
}

static int publish(struct publication *publication, struct tq_error *err)
{
    const struct tq_experiment *experiment = publication->experiment;
    struct tq_conclusion_file printed = { .write = experiment->json
                                                       ? write_json
                                                       : publication->conclusion->write_text };
    if (experiment->folder
            ? fill_folder(publication, err) < 0
            : experiment->figures.folder && write_page(publication, "/dev/null", err) < 0)
        return -1;
    return write_file("-", &printed, experiment->json ? publication : publication->conclusion->self,
                      err);
}

int tq_experiment_publish(struct tq_experiment *experiment, const struct tq_conclusion *conclusion,
                          struct tq_error *err)
{
    int status = tq_lab_finish(experiment->lab, err);
    if (status != 0)
        return status;
    size_t count = experiment->provenance.inputs.count;
    struct publication publication = { experiment, conclusion, calloc(count + 1, sizeof(char *)) };
    if (!publication.inputs)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        publication.inputs[i] = experiment->provenance.inputs.items[i].path;
    status = publish(&publication, err);
    free(publication.inputs);
    return status;
}

int tq_experiment_end(struct tq_experiment *experiment, int status, const struct tq_error *err)
{
    tq_lab_destroy(experiment->lab);
    if (status == TQ_LEFT_TO_OTHERS && !shard_of(experiment).is_rank)
        fputs("twinq: this shard is done, and others are not. The last to end writes the answer, "
              "as does the same command with --shard 1/1.\n",
              stderr);
    tq_provenance_free(&experiment->provenance);
    tq_site_options_free(&experiment->site);
    return status < 0 ? tq_report_error(err) : TQ_EXIT_SUCCESS;
}
