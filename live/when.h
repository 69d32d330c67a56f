/* Times, as the options of the server's commands take them. */
#ifndef TQ_LIVE_WHEN_H
#define TQ_LIVE_WHEN_H

#include <jansson.h>
#include <stdint.h>

#include "core/base/error.h"

enum tq_direction {
    TQ_PAST = -1,
    TQ_FUTURE = 1
};

/* The time that `text` names: `now`; a date, which is local unless it has a zone; a time of day,
 * which is the nearest such from `from_ms` in that direction; a duration from now in that
 * direction; or Unix seconds. TQ_NO_TIME if it is none of those, and then `err` says so of `what`.
 */
int64_t tq_read_when(const char *what, const char *text, enum tq_direction direction,
                     int64_t now_ms, int64_t from_ms, struct tq_error *err);

/* The same, from the present of this machine's clock. */
int64_t tq_read_when_now(const char *what, const char *text, enum tq_direction direction,
                         struct tq_error *err);

/* Sets `hold_until` among the keys of a job to the time that `text` names. Returns 0, or -1 with
 * `err` filled. */
int tq_put_hold_until(json_t *keys, const char *what, const char *text, struct tq_error *err);

/* Turns `hold_until`, a duration from now or a date, into the Unix seconds that the server takes.
 * Returns 0, or -1 with `err` filled. */
int tq_settle_hold_until(json_t *keys, struct tq_error *err);

#endif
