/* What a study asks for, as its file says. docs/sweep.md describes the keys. */
#ifndef TQ_EXPERIMENTS_STUDY_FILE_H
#define TQ_EXPERIMENTS_STUDY_FILE_H

#include "experiments/ensemble.h"
#include "experiments/gauge.h"
#include "experiments/study_factor.h"

#define TQ_MAX_STUDY_METRICS 32

struct tq_study_trace {
    const char *name; /* or NULL */
    const char *path; /* from the working folder, or a recipe */
};

struct tq_study_arm {
    const char *name;
    struct tq_overlay overlay;
};

/* Start from zero. A number is 0, and a list is empty, where the file says nothing. */
struct tq_study_file {
    struct tq_arena arena;
    const char *path, *title;
    /* The layers of `site`, then that of `set`. */
    TQ_ARRAY(const struct tq_value *) layers;
    size_t site_layer_count;
    TQ_ARRAY(const char *) site_paths; /* of those layers that are files */
    int64_t cores;

    TQ_ARRAY(struct tq_study_trace) traces;
    struct tq_factor loads;
    TQ_ARRAY(struct tq_study_arm) arms;
    TQ_ARRAY(struct tq_factor) keys;
    TQ_ARRAY(struct tq_gauge) gauges;

    struct tq_ensemble_options ensemble;
    bool has_draw, has_seed;
    size_t replicates;
    double confidence;
};

/* Each returns 0, or -1 with `err` filled. */

/* Borrows `path`. Whatever it returns, free `file`. */
int tq_study_file_read(struct tq_study_file *file, const char *path, struct tq_error *err);

/* Adds a key to the grid, or replaces its values. The key `load` sets the loads. */
int tq_study_file_vary(struct tq_study_file *file, const struct tq_factor *factor,
                       struct tq_error *err);

/* Passes over a metric that it has. */
int tq_study_file_measure(struct tq_study_file *file, const char *metric, struct tq_error *err);

void tq_study_file_free(struct tq_study_file *file);

#endif
