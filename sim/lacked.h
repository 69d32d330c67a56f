/* A table may use a column's name for something else than the site does, as accounting logs do. */
#ifndef TQ_SIM_LACKED_H
#define TQ_SIM_LACKED_H

#include "config/config.h"
#include "workloads/trace.h"

/* Ignores a table's templates, locations or licences where the site has none. Returns 0, or -1 with
 * `err` filled. */
int tq_ignore_lacked_columns(struct tq_trace *trace, const struct tq_config *config,
                             struct tq_error *err);

#endif
