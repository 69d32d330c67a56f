/* The parts of a study file that are layers of a site: `site`, `set` and `arms`. Each function
 * returns 0, or -1 with `err` filled. */
#ifndef TQ_EXPERIMENTS_STUDY_LAYERS_H
#define TQ_EXPERIMENTS_STUDY_LAYERS_H

#include "experiments/study_file.h"

/* A path that the study file gives, as one from the working folder. NULL without memory. */
const char *tq_study_path(struct tq_study_file *file, const char *path);

/* A file, a map, or a list of them. */
int tq_study_read_site(struct tq_study_file *file, const struct tq_value *site,
                       struct tq_error *err);

/* A map whose keys may have dots. Read it after the site. */
int tq_study_read_settings(struct tq_study_file *file, const struct tq_value *settings,
                           struct tq_error *err);

/* One arm, a list of them, or a map from their names. */
int tq_study_read_arms(struct tq_study_file *file, const struct tq_value *arms,
                       struct tq_error *err);

#endif
