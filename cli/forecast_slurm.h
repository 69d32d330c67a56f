/* What `twinq forecast` does only with --slurm. */
#ifndef TQ_CLI_FORECAST_SLURM_H
#define TQ_CLI_FORECAST_SLURM_H

#include "cli/forecast_output.h"

typedef TQ_ARRAY(struct tq_forecast_subject) tq_forecast_subjects;

/* Whether it is written as "17", "17_3" or "17+1". */
bool tq_is_slurm_id(const char *text);

/* Adds what that id names, unless it is there. Returns 0, or -1 with `refusal` filled. */
int tq_add_slurm_subjects(const struct tq_mirror *mirror, const char *text,
                          tq_forecast_subjects *subjects, struct tq_refusal *refusal);

/* Gives the line Slurm's side. False if its job is one that PrivateData hides. */
bool tq_complete_slurm_line(const struct tq_mirror *mirror, struct tq_forecast_line *line);

/* What the forecast leaves out: on standard error, and as keys of `root`. */
void tq_print_gaps(const struct tq_mirror *mirror, bool lists_settings);
void tq_put_gaps(const struct tq_mirror *mirror, json_t *root);

#endif
