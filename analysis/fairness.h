/* What a summary says of fairness: shares, the spread of waits, and the longest wait. */
#ifndef TQ_ANALYSIS_FAIRNESS_H
#define TQ_ANALYSIS_FAIRNESS_H

#include "analysis/json.h"
#include "analysis/summary.h"

/* A group's parts of all usage. False, with `parts` untouched, unless it is a user or an account.
 */
bool tq_group_parts(const struct tq_summary *summary, enum tq_grouping by, const char *name,
                    struct tq_portion *parts);

/* Some job must have started. Writes nothing where all have one user and one account. */
void tq_write_fairness(const struct tq_summary *summary, FILE *out);

json_t *tq_json_fairness(const struct tq_summary *summary);

/* Sets `received_share` and `due_share`, as tq_json_set would. */
json_t *tq_json_add_parts(json_t *object, struct tq_portion parts);

/* Furthest above its due if `sign` is 1, and furthest below if it is -1. */
const struct tq_recipient *tq_furthest_from_due(const struct tq_recipients *recipients,
                                                double sign);

#endif
