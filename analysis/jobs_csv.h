/* The observer that writes one CSV row an attempt, as attempts end. */
#ifndef TQ_ANALYSIS_JOBS_CSV_H
#define TQ_ANALYSIS_JOBS_CSV_H

#include <stdio.h>

#include "sim/sim.h"

struct tq_jobs_csv;

/* Writes the header. Borrows its arguments for its life; `path` names the stream in errors. Returns
 * NULL and fills `err` on failure. */
struct tq_jobs_csv *tq_jobs_csv_create(const struct tq_trace *trace, const struct tq_config *config,
                                       FILE *out, const char *path, struct tq_error *err);

/* Accepts NULL. The caller flushes and closes the stream. */
void tq_jobs_csv_destroy(struct tq_jobs_csv *csv);

/* A failed write ends the replay. */
struct tq_observer tq_jobs_csv_observer(struct tq_jobs_csv *csv);

#endif
