/* Points that rise with time, in straight pieces and in whole numbers. */
#ifndef TQ_POLICIES_LINE_H
#define TQ_POLICIES_LINE_H

#include "core/base/units.h"

/* The piece that holds from the time asked about. No later piece falls. */
struct tq_line {
    tq_wide points, slope;
    int64_t until_ms;
};

static inline struct tq_line tq_line_flat(tq_wide points)
{
    return (struct tq_line){ points, 0, TQ_NEVER_MS };
}

static inline void tq_line_add(struct tq_line *sum, struct tq_line line)
{
    sum->points += line.points;
    sum->slope += line.slope;
    sum->until_ms = tq_min(sum->until_ms, line.until_ms);
}

/* How long a slope takes to gain a positive amount; TQ_NEVER_MS if longer than any clock runs. */
static inline int64_t tq_line_climb_ms(tq_wide slope, tq_wide gain)
{
    if (slope == 0 || slope <= (gain - 1) >> 50)
        return TQ_NEVER_MS;
    return (int64_t)((gain - 1) / slope) + 1;
}

static inline int64_t tq_line_later_ms(int64_t time_ms, int64_t duration_ms)
{
    return duration_ms > TQ_LAST_TIME_MS - time_ms ? TQ_NEVER_MS : time_ms + duration_ms;
}

/* Ends the piece, at the latest, when it has gained so much since `time_ms`. */
static inline void tq_line_end_at_gain(struct tq_line *line, int64_t time_ms, tq_wide gain)
{
    line->until_ms =
        tq_min(line->until_ms, tq_line_later_ms(time_ms, tq_line_climb_ms(line->slope, gain)));
}

static inline void tq_line_cap(struct tq_line *line, int64_t time_ms, tq_wide most)
{
    if (line->points >= most)
        *line = tq_line_flat(most);
    else
        tq_line_end_at_gain(line, time_ms, most - line->points);
}

static inline void tq_line_lift(struct tq_line *line, int64_t time_ms, tq_wide least)
{
    if (line->points >= least)
        return;
    tq_line_end_at_gain(line, time_ms, least - line->points);
    line->points = least;
    line->slope = 0;
}

#endif
