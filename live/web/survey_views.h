/* The operations of docs/web-api.md that read the survey. */
#ifndef TQ_LIVE_WEB_SURVEY_VIEWS_H
#define TQ_LIVE_WEB_SURVEY_VIEWS_H

#include "live/web/errand.h"

tq_web_operation tq_web_queue, tq_web_plan, tq_web_shares;

/* Puts docs/metrics.md's exposition in the reply's `text`. */
tq_web_operation tq_web_metrics;

#endif
