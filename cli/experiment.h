/* What compare, sweep, tune and plan have in common: their options, their lab and their folder. */
#ifndef TQ_CLI_EXPERIMENT_H
#define TQ_CLI_EXPERIMENT_H

#include "cli/figure_options.h"
#include "cli/site_options.h"
#include "cli/trace_options.h"
#include "experiments/contest.h"
#include "experiments/provenance.h"

#define TQ_MOST_TYPED_LOADS 16

/* Start from zero, and set the command's own defaults for `replicates` and the draw. */
struct tq_experiment {
    struct tq_site_options site;
    struct tq_ensemble_options ensemble; /* --draw, --shake, --seed, --load, --warmup, --feedback */
    bool takes_loads;                    /* set by a command whose --load may be a list */
    bool has_many_traces;                /* so that what is said of one must name it */
    double loads[TQ_MOST_TYPED_LOADS];   /* `ensemble` has the first */
    size_t load_count;
    size_t replicates;
    double confidence;
    bool json;
    const char *folder; /* -o, or NULL */
    struct tq_figure_options figures;
    struct {
        bool draw, seed, replicates, confidence, warmup;
    } typed; /* so that a study file's values can yield to the command line's */
    struct tq_lab_options lab_options;

    struct tq_provenance provenance; /* has the command and the site files once it is parsed */
    struct tq_lab *lab;
};

/* Parses the command line. `own` has the command's own options and help, and gets `own_input`. If
 * `trace` is not NULL, the options of a trace and the first argument go there, and `own` sees any
 * later arguments. Exits on bad usage or --help. Returns 0, or -1 with `err` filled. */
int tq_experiment_parse(struct tq_experiment *experiment, int argc, char **argv,
                        const struct argp *own, void *own_input, struct tq_trace_options *trace,
                        struct tq_error *err);

/* --growth for a command that takes one. Its input is a struct tq_ensemble_options. */
extern const struct argp tq_growth_argp;

/* -c, -p and --set. */
struct tq_config_sources tq_experiment_layers(const struct tq_experiment *experiment);

/* Opens `path` as the trace's options say, notes it in the provenance, and says on standard error
 * what was dropped or mended. Returns NULL and fills `err` on failure. */
struct tq_source *tq_experiment_open_source(struct tq_experiment *experiment,
                                            const struct tq_trace_options *trace, const char *path,
                                            const struct tq_overlay *overlay, struct tq_error *err);

/* Call once all input is checked. Makes the folder and `lab`. Returns 0 or -1. */
int tq_experiment_start(struct tq_experiment *experiment, struct tq_error *err);

/* Writes some of an answer. Returns 0, or -1 with `err` filled. */
typedef int tq_conclusion_writer(const void *self, FILE *out, struct tq_error *err);

struct tq_conclusion_file {
    const char *name; /* within the folder */
    tq_conclusion_writer *write;
    /* Instead, for a library that opens the file itself. */
    int (*write_path)(const void *self, const char *path, struct tq_error *err);
};

struct tq_conclusion {
    const void *self;
    const char *title;
    tq_conclusion_writer *write_text;
    json_t *(*to_json)(const void *self); /* NULL without memory */
    void (*fill_page)(const void *self, struct tq_page *page);
    const struct tq_conclusion_file *files;
    size_t file_count;
};

/* Prints the text or the JSON. With a folder, also writes summary.json, report.html and the files.
 * The JSON and the page get the provenance. Returns 0, TQ_LEFT_TO_OTHERS, or -1 with `err` filled.
 */
int tq_experiment_publish(struct tq_experiment *experiment, const struct tq_conclusion *conclusion,
                          struct tq_error *err);

/* Frees it all, and gives the exit status for `status`, which is -1, 0 or TQ_LEFT_TO_OTHERS. */
int tq_experiment_end(struct tq_experiment *experiment, int status, const struct tq_error *err);

#endif
