/* The operations of docs/web-api.md on one attempt. */
#ifndef TQ_LIVE_WEB_ATTEMPT_VIEWS_H
#define TQ_LIVE_WEB_ATTEMPT_VIEWS_H

#include "live/web/errand.h"

tq_web_operation tq_web_output, tq_web_usage;

#endif
