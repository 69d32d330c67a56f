/* The prediction that came with the job, from a trace's `predicted` column. */
#include "policies/registry.h"

static int predict(const struct tq_forecast_input *input, int64_t *runtime_ms, struct tq_error *err)
{
    (void)err;
    if (input->given_ms > 0)
        *runtime_ms = input->given_ms;
    return 0;
}

const struct tq_predictor tq_trace_predictor = { .name = "trace", .predict = predict };
