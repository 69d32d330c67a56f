/* The bars and the load of docs/web-api.md's `plan`, gathered from a forecast as it goes. */
#ifndef TQ_LIVE_SURVEY_TIMELINE_H
#define TQ_LIVE_SURVEY_TIMELINE_H

#include <jansson.h>

#include "config/config.h"
#include "core/base/array.h"
#include "live/forecast.h"

/* Start from zero, but for the first two. */
struct tq_plan_timeline {
    const struct tq_config *config;
    int64_t now_ms;
    TQ_ARRAY(struct tq_plan_timeline_attempt) attempts; /* by slot */
    TQ_ARRAY(struct tq_plan_timeline_bar) bars;
    int64_t bars_left_out;
    struct tq_resources held;
    TQ_ARRAY(struct tq_plan_timeline_step) steps;
};

/* Its `self` is a timeline. */
tq_forecast_observer tq_plan_timeline_observe;

/* Once, while the forecast is still there. A new object with `capacity`, `bars` but for their
 * names, `bars_left_out` and `load`; or NULL without memory. */
json_t *tq_plan_timeline_to_json(struct tq_plan_timeline *timeline);

void tq_plan_timeline_free(struct tq_plan_timeline *timeline);

#endif
