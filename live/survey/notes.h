/* What a survey finds out about one job. Surveys hand these over as plain bytes. */
#ifndef TQ_LIVE_SURVEY_NOTES_H
#define TQ_LIVE_SURVEY_NOTES_H

#include "core/why.h"

/* Of its first task that waits. */
struct tq_cause_note {
    int64_t job;
    enum tq_cause cause;
    bool blocks;
    uint32_t rank;    /* in the queue, from 1; 0 if it is outside */
    uint32_t held_by; /* a place in the survey's `phrases` */
};

/* As in struct tq_job_forecast. */
struct tq_forecast_note {
    int64_t job, start_ms, end_ms;
    enum tq_reason refusal;
};

/* Whether a job that does not run is `held` to the server. */
static inline bool tq_cause_is_gate(enum tq_cause cause)
{
    return cause == TQ_CAUSE_HOLD || cause == TQ_CAUSE_DEPENDENCY;
}

#endif
