#include "cli/run_times.h"

#include <stdlib.h>

#include "cli/trace_options.h"
#include "sim/sim.h"

struct tq_typed_time {
    const char *text;
    struct tq_bound bound;
};

bool tq_run_times_add(struct tq_run_times *times, const char *text)
{
    return TQ_PUSH(times->typed, (struct tq_typed_time){ .text = text });
}

void tq_run_times_parse(struct tq_run_times *times, enum tq_date_order order,
                        const struct argp_state *state)
{
    for (size_t i = 0; i < times->typed.count; i++) {
        struct tq_typed_time *time = &times->typed.items[i];
        time->bound = tq_parse_time_option("--waiting-at", time->text, order, state);
    }
}

static int resolve(const struct tq_typed_time *time, const struct tq_inputs *inputs,
                   int64_t *time_ms, struct tq_error *err)
{
    bool is_date = time->bound.kind == TQ_BOUND_DATE;
    if (is_date && inputs->config->epoch_ms == TQ_NO_TIME && inputs->trace->epoch_ms == TQ_NO_TIME)
        return tq_bad_input(err,
                            "--waiting-at \"%.64s\": the trace does not say on what date its clock "
                            "starts; give seconds on that clock, or --set sim.epoch=DATE",
                            time->text);
    *time_ms =
        time->bound.time_ms - (is_date ? tq_replay_epoch_ms(inputs->trace, inputs->config) : 0);
    if (*time_ms < 0 || *time_ms > TQ_LAST_TIME_MS)
        return tq_bad_input(err, "--waiting-at \"%.64s\" is %s", time->text,
                            *time_ms < 0 ? "before the trace's clock starts"
                                         : "beyond the year 9999");
    return 0;
}

static int earliest_first(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

int tq_run_times_resolve(struct tq_run_times *times, const struct tq_inputs *inputs,
                         struct tq_error *err)
{
    size_t count = times->typed.count;
    if (count == 0)
        return 0;
    if (!TQ_RESERVE(times->on_clock_ms, count))
        return tq_out_of_memory(err);
    int64_t *times_ms = times->on_clock_ms.items;
    for (size_t i = 0; i < count; i++)
        if (resolve(&times->typed.items[i], inputs, &times_ms[i], err) < 0)
            return -1;
    qsort(times_ms, count, sizeof *times_ms, earliest_first);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || times_ms[i] != times_ms[i - 1])
            times_ms[times->on_clock_ms.count++] = times_ms[i];
    return 0;
}

void tq_run_times_free(struct tq_run_times *times)
{
    free(times->typed.items);
    free(times->on_clock_ms.items);
}
