/* A grid of sites, replayed on some traces at some loads.
 *
 * A *cell* is an arm with one value for each varied key. A *point* is a cell on one trace at one
 * load. The cells of each trace and load form one contest. */
#ifndef TQ_EXPERIMENTS_STUDY_H
#define TQ_EXPERIMENTS_STUDY_H

#include "analysis/estimate.h"
#include "experiments/contest.h"
#include "experiments/study_file.h"

#define TQ_MAX_STUDY_POINTS 10000
#define TQ_MAX_STUDY_REPLAYS 1000000

/* Points are numbered as the digits of a number are, with the last axis changing fastest. */
enum {
    TQ_AXIS_TRACE,
    TQ_AXIS_LOAD, /* if none is given, one level whose number is NAN */
    TQ_AXIS_ARM,  /* likewise, one level */
    TQ_AXIS_FIRST_KEY,
    TQ_MAX_AXES = TQ_AXIS_FIRST_KEY + TQ_MAX_VARIED_KEYS
};

/* Sets of axes, a bit for each. */
#define TQ_ALL_AXES (~0U)
#define TQ_CELL_AXES (~0U << TQ_AXIS_ARM)

/* Start from zero. */
struct tq_study {
    struct tq_study_file file; /* to be read, and may then be changed */

    struct tq_factor axes[TQ_MAX_AXES];
    size_t axis_count, cell_count, contest_count;
    struct tq_source **sources;     /* for each trace */
    struct tq_arm **arms;           /* for each trace, its cells */
    struct tq_ensemble **ensembles; /* for each contest */
    struct tq_contest *contests;
    bool uses_own_site; /* the file's `site` was not set aside */
};

/* Opens the traces, and checks every point. `layers` go over the file's, and if they have nodes
 * they replace its site. `reading` is for every trace. Returns 0, or -1 with `err` filled. */
int tq_study_prepare(struct tq_study *study, const struct tq_config_sources *layers,
                     const struct tq_source_options *reading, struct tq_error *err);

/* Returns as tq_lab_run does. */
int tq_study_run(struct tq_study *study, struct tq_lab *lab, struct tq_error *err);

void tq_study_free(struct tq_study *study);

static inline size_t tq_study_point_count(const struct tq_study *study)
{
    return study->contest_count * study->cell_count;
}

/* Which of that axis's levels the point has. */
size_t tq_study_level(const struct tq_study *study, size_t point, size_t axis);

/* Such as "load 0.8, easy, age 1000", from those of `axes` that vary; may be empty. */
struct tq_sentence tq_study_label(const struct tq_study *study, size_t point, unsigned axes);

/* The end of the axis's key, or more where that would be unclear. */
const char *tq_study_axis_name(const struct tq_study *study, size_t axis);

/* The rest is for a study that has run. */

const struct tq_showing *tq_study_showing(const struct tq_study *study, size_t point);

/* One for each replicate. */
const double *tq_study_values(const struct tq_study *study, size_t point, size_t gauge);

struct tq_estimate tq_study_estimate(const struct tq_study *study, size_t point, size_t gauge);

/* The point of a contest with the best mean on the first metric, among those that drop no job;
 * SIZE_MAX if there is none. */
size_t tq_study_best(const struct tq_study *study, size_t contest);

/* Whether a point drops no job and cannot be shown to be worse than `best`. */
bool tq_study_is_tied(const struct tq_study *study, size_t point, size_t best);

#endif
