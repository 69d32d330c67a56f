/* Traces, sites and schedules built by hand, so that analysis is tested apart from any replay. */
#ifndef TQ_TESTS_ANALYSIS_FIXTURE_H
#define TQ_TESTS_ANALYSIS_FIXTURE_H

#include "analysis/score.h"
#include "tests/support/test.h"

#define ASSERT_CLOSE(actual, expected) CU_ASSERT(fabs((actual) - (expected)) < 1e-9)

/* From 0 to `bound` - 1. */
int64_t fixture_draw(uint64_t *state, int64_t bound);

struct tq_trace *fixture_trace(void);

/* Adds a job of one-core vnodes with no limit and no record. It is valid until the next
 * is added. */
struct tq_trace_job *fixture_job(struct tq_trace *trace, int64_t submit_s, int64_t runtime_s,
                                 uint32_t cores);

tq_text fixture_text(struct tq_trace *trace, const char *text);

struct tq_config *fixture_pool(int64_t cores);
struct tq_config *fixture_site(const char *yaml);

/* Tells the observer that a job ran, holding what it asked for. */
void fixture_run(struct tq_observer observer, const struct tq_trace *trace, size_t row,
                 int64_t start_s, int64_t end_s);
void fixture_reject(struct tq_observer observer, size_t row, enum tq_reason reason);

#endif
