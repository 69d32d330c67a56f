/* Keys that hold dates, times of day and days of the week. They are read as in config/keys.h.
 * `offset_ms` is how far ahead of UTC a time is, unless it gives a zone of its own. */
#ifndef TQ_CONFIG_TIME_KEYS_H
#define TQ_CONFIG_TIME_KEYS_H

#include "config/keys.h"

#define TQ_DAYS_A_WEEK 7

struct tq_moment {
    int64_t time_ms;
    bool is_dated; /* it was written as a date, and not as seconds */
};

int tq_read_moment(const struct tq_value *map, const char *key, int64_t offset_ms,
                   struct tq_moment *moment, struct tq_error *err);

/* Gives the time since that day's midnight in UTC. */
int tq_read_time_of_day(const struct tq_value *map, const char *key, int64_t offset_ms,
                        int64_t *time_ms, struct tq_error *err);

int tq_read_utc_offset(const struct tq_value *map, const char *key, int64_t *offset_ms,
                       struct tq_error *err);

/* Adds a bit for each day, from Monday at bit 0. */
int tq_read_weekdays(const struct tq_value *map, const char *key, struct tq_arena *arena,
                     unsigned *weekdays, struct tq_error *err);

#endif
