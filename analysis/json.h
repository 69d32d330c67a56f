/* Pieces of JSON. Each builder returns a new reference, or NULL without memory; json_pack's "o" and
 * the `_new` calls of jansson fail on NULL, so one check at the end covers a whole document. */
#ifndef TQ_ANALYSIS_JSON_H
#define TQ_ANALYSIS_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/distribution.h"
#include "analysis/estimate.h"
#include "workloads/trace.h"

json_t *tq_json_count(size_t count);
json_t *tq_json_number(double value); /* null for NAN, and an integer where it is whole */
json_t *tq_json_seconds(double duration_ms);
json_t *tq_json_text(const char *text); /* that need not be UTF-8, such as a path */

/* {mean, low, high} */
json_t *tq_json_estimate(struct tq_estimate estimate);

/* {mean, median, p95, p99, max}, each divided by `unit`. */
json_t *tq_json_distribution(const struct tq_distribution *values, double unit);

/* {completed: N, ...}, with every outcome but the unknown. */
json_t *tq_json_outcomes(const size_t outcomes[TQ_OUTCOME_COUNT]);

/* {cores, memory, disk, gpus} */
json_t *tq_json_shares(const double shares[TQ_RESOURCE_COUNT]);

/* {cores, memory_mib, disk_mib, gpus}, from the core's units. */
json_t *tq_json_amounts(const double amounts[TQ_RESOURCE_COUNT]);

/* Each takes both references and returns the container, or NULL having freed both. */
json_t *tq_json_append(json_t *array, json_t *item);
json_t *tq_json_set(json_t *object, const char *key, json_t *value);
json_t *tq_json_merge(json_t *object, json_t *more);

/* Writes and frees a document, which may be NULL. Returns 0, or -1 with `err` filled. A failed
 * write is left in the stream's error flag. */
int tq_json_write(json_t *document, FILE *out, struct tq_error *err);

/* The id of the job in that row. */
json_t *tq_json_job(const struct tq_trace *trace, size_t row);

#endif
