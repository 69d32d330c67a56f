/* The latest changes to nodes, so that an old answer can be checked against those nodes alone. */
#ifndef TQ_CORE_CHANGE_LOG_H
#define TQ_CORE_CHANGE_LOG_H

#include <stdbool.h>
#include <stdint.h>

#define TQ_CHANGES_KEPT 1024

struct tq_change {
    uint32_t node;
    bool is_gain;
    int64_t from_ms, until_ms; /* the time that it affects */
};

struct tq_change_log {
    uint64_t end; /* the position of the next change */
    struct tq_change ring[TQ_CHANGES_KEPT];
};

static inline void tq_change_log_add(struct tq_change_log *log, struct tq_change change)
{
    log->ring[log->end++ % TQ_CHANGES_KEPT] = change;
}

/* Whether all changes from `position` on are still there, and are at most `worth_reading`. */
static inline bool tq_change_log_reaches(const struct tq_change_log *log, uint64_t position,
                                         uint64_t worth_reading)
{
    uint64_t behind = log->end - position;
    return behind <= TQ_CHANGES_KEPT && behind <= worth_reading;
}

/* A position that the log does not reach. */
static inline uint64_t tq_change_log_long_ago(const struct tq_change_log *log)
{
    return log->end - TQ_CHANGES_KEPT - 1;
}

/* After a change that cannot be told: the log then reaches no earlier position. */
static inline void tq_change_log_forget(struct tq_change_log *log)
{
    log->end += TQ_CHANGES_KEPT + 1;
}

static inline const struct tq_change *tq_change_at(const struct tq_change_log *log,
                                                   uint64_t position)
{
    return &log->ring[position % TQ_CHANGES_KEPT];
}

#endif
