/* An attempt's use of cores and memory over time, as its graphs show it. */
#ifndef TQ_LIVE_USE_SERIES_H
#define TQ_LIVE_USE_SERIES_H

#include <jansson.h>

/* Gives `usage` the keys of that operation in docs/web-api.md, from a record with its samples. */
void tq_put_use_series(json_t *usage, const json_t *attempt);

#endif
