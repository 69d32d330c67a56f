/* What a summary says of the toll of a replay: attempts, lost work, nodes, cost and energy. Each
 * writer of text gives only the lines that apply. */
#ifndef TQ_ANALYSIS_TOLL_H
#define TQ_ANALYSIS_TOLL_H

#include "analysis/summary.h"

/* Instances, attempts, preemptions, and what was stopped or cancelled. */
void tq_write_attempts(const struct tq_summary *summary, FILE *out);
void tq_write_refusals(const struct tq_refusals *refusals, FILE *out);
void tq_write_work(const struct tq_summary *summary, FILE *out);
void tq_write_fleet(const struct tq_summary *summary, FILE *out);

/* Sets the keys for all of those, as tq_json_set would. */
json_t *tq_json_add_toll(json_t *object, const struct tq_summary *summary);

/* [{reason, NOUN: count}, ...] for the counts that are not 0. */
json_t *tq_json_reasons(const size_t counts[TQ_REASON_COUNT], const char *noun);

/* "2 jobs (reason), ..." for the counts that are not 0; nothing if all are. */
void tq_write_reasons(FILE *out, const char *label, const size_t counts[TQ_REASON_COUNT],
                      const char *noun);

#endif
