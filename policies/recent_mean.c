/* The mean run time of the user's last few jobs, as in Tsafrir, Etsion and Feitelson (2007). */
#include "policies/registry.h"

#define DEFAULT_RECENT_JOBS 2

enum setting {
    RECENT_JOBS
};

static int predict(const struct tq_forecast_input *input, int64_t *runtime_ms, struct tq_error *err)
{
    (void)err;
    int64_t setting = input->settings->values[RECENT_JOBS];
    int64_t count = setting > 0 ? setting : DEFAULT_RECENT_JOBS;
    if ((int64_t)input->history->count < count)
        return 0;
    int64_t sum_ms = 0;
    for (int64_t i = 0; i < count; i++)
        sum_ms += input->history->jobs[i].runtime_ms;
    *runtime_ms = tq_divide_up(sum_ms, count * TQ_SECOND_MS) * TQ_SECOND_MS;
    return 0;
}

const struct tq_predictor tq_recent_mean = {
    .name = "recent-mean",
    .keys = { [RECENT_JOBS] = { "recent_jobs", 1, TQ_HISTORY_JOBS } },
    .predict = predict,
};
