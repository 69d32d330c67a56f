/* The clocks that the surveyor reads. */
#ifndef TQ_LIVE_SURVEY_CLOCKS_H
#define TQ_LIVE_SURVEY_CLOCKS_H

#include <time.h>

#include "core/base/units.h"

static inline int64_t tq_survey_clock_ms(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return now.tv_sec * TQ_SECOND_MS + now.tv_nsec / 1000000;
}

static inline int64_t tq_survey_steady_ms(void)
{
    return tq_survey_clock_ms(CLOCK_MONOTONIC);
}

/* The server's time is the system's, but never goes back behind what it has stored. */
static inline int64_t tq_survey_now_ms(int64_t stored_ms)
{
    return tq_max(stored_ms, tq_survey_clock_ms(CLOCK_REALTIME));
}

#endif
