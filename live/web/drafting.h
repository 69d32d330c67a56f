/* The operations of docs/web-api.md by which a job is made. */
#ifndef TQ_LIVE_WEB_DRAFTING_H
#define TQ_LIVE_WEB_DRAFTING_H

#include "live/web/errand.h"

tq_web_operation tq_web_choices, tq_web_preview, tq_web_modify;
tq_web_operation tq_web_read_file, tq_web_write_file;

#endif
