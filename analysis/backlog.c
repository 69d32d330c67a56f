#include "analysis/backlog.h"

#define HANDFUL_OF_JOBS 10

static void begin_part(struct tq_backlog *backlog, size_t part)
{
    int64_t span_ms = backlog->to_ms - backlog->from_ms;
    backlog->part = part;
    backlog->part_end_ms = backlog->from_ms + span_ms * (int64_t)(part + 1) / TQ_BACKLOG_PARTS;
    backlog->fewest[part] = backlog->waiting;
}

struct tq_backlog tq_backlog_over(int64_t first_submit_ms, int64_t last_submit_ms)
{
    struct tq_backlog backlog = { .from_ms = first_submit_ms, .to_ms = last_submit_ms };
    begin_part(&backlog, 0);
    return backlog;
}

void tq_backlog_see(struct tq_backlog *backlog, int64_t time_ms, size_t waiting)
{
    if (time_ms > backlog->to_ms)
        return;
    while (time_ms > backlog->part_end_ms)
        begin_part(backlog, backlog->part + 1);
    backlog->waiting = waiting;
    if (waiting < backlog->fewest[backlog->part])
        backlog->fewest[backlog->part] = waiting;
}

bool tq_backlog_grows(const struct tq_backlog *backlog)
{
    size_t second = backlog->fewest[1], third = backlog->fewest[2], last = backlog->fewest[3];
    bool stays_up = third >= HANDFUL_OF_JOBS && last >= HANDFUL_OF_JOBS;
    bool has_risen = 2 * last >= 3 * second; /* steady growth would triple it */
    bool is_draining = 2 * last < third;
    return stays_up && has_risen && !is_draining;
}
