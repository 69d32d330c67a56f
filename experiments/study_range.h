/* Ranges of numbers, durations or sizes: "4..32", "0.5..0.9 step 0.1", "1h..30d log". */
#ifndef TQ_EXPERIMENTS_STUDY_RANGE_H
#define TQ_EXPERIMENTS_STUDY_RANGE_H

#include "experiments/study_factor.h"

/* Whether it is a text that begins as a number does, and has "..". */
bool tq_is_range(const struct tq_value *value);

/* The range as a list of texts, rising, with both ends. `key` tells sizes from durations. Returns
 * NULL and fills `err` on failure. */
const struct tq_value *tq_range_expand(const char *key, const struct tq_value *range,
                                       enum tq_range_use use, struct tq_arena *arena,
                                       struct tq_error *err);

/* The first scale that can read all the texts, or TQ_FACTOR_NAMES. `amounts` gets them in
 * thousandths, milliseconds or MiB. A text may be NULL, which none can read. */
enum tq_factor_scale tq_read_amounts(const char *key, const char *const *texts, size_t count,
                                     int64_t *amounts);

#endif
