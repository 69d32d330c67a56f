#include "workloads/trace.h"

bool tq_trace_has_users(const struct tq_trace *trace)
{
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (trace->jobs.items[row].user)
            return true;
    return false;
}

bool tq_trace_has_starts(const struct tq_trace *trace)
{
    for (size_t row = 0; row < trace->jobs.count; row++)
        if (trace->jobs.items[row].recorded_start_ms != TQ_NO_TIME)
            return true;
    return false;
}
