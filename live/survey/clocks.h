/* The clocks that the surveyor reads. */
#ifndef TQ_LIVE_SURVEY_CLOCKS_H
#define TQ_LIVE_SURVEY_CLOCKS_H

#include "core/base/units.h"
#include "live/system.h"

/* The server's time is the system's, but never goes back behind what it has stored. */
static inline int64_t tq_survey_now_ms(int64_t stored_ms)
{
    return tq_max(stored_ms, tq_read_clock_ms(CLOCK_REALTIME));
}

#endif
