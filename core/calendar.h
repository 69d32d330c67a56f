/* The site's reservations, as the nodes that they leave to a job that starts at a given time. */
#ifndef TQ_CORE_CALENDAR_H
#define TQ_CORE_CALENDAR_H

#include "core/cluster.h"
#include "core/job.h"

struct tq_closure {
    const struct tq_reservation *reservation;
    const uint64_t *classes;
    int64_t start_ms; /* on the core's clock; INT64_MIN if it is standing */
};

struct tq_calendar {
    const struct tq_site *site;
    const struct tq_site *up; /* the same classes, counting only the nodes that take work */
    const struct tq_rules *rules;
    struct tq_closure *closures; /* those not over, by `start_ms` */
    size_t count;
    uint64_t *classes; /* of each reservation, and then scratch */
    int64_t next_end_ms;
    int64_t steady_from_ms; /* only standing reservations are left by then */
    struct tq_shape *scratch;
};

/* Borrows both. False without memory; call tq_calendar_free all the same. */
bool tq_calendar_init(struct tq_calendar *calendar, const struct tq_site *cut,
                      const struct tq_rules *rules);
void tq_calendar_free(struct tq_calendar *calendar);

/* Moves on to `now_ms`. True if a reservation may have ended since the last call. */
bool tq_calendar_advance(struct tq_calendar *calendar, int64_t now_ms);

struct tq_opening {
    /* The job's own shape, or one with fewer classes that lasts until the next call. */
    const struct tq_shape *shape;
    int64_t until_ms;      /* it is the same for every start before this */
    int64_t once_until_ms; /* the same, counting only reservations that happen once */
    int64_t too_long_ms;   /* a limit that leaves no more nodes; 0 if none is closed */
};

struct tq_opening tq_calendar_narrow(struct tq_calendar *calendar, const struct tq_job *job,
                                     int64_t start_ms);

static inline struct tq_opening tq_calendar_opening(struct tq_calendar *calendar,
                                                    const struct tq_job *job, int64_t start_ms)
{
    if (calendar->count == 0)
        return (struct tq_opening){ job->shape, INT64_MAX, INT64_MAX, 0 };
    return tq_calendar_narrow(calendar, job, start_ms);
}

/* The earliest start from `from_ms` on, and before `before_ms`, on that shape's classes; or
 * TQ_NO_TIME. It knows nothing of reservations, and does not narrow any shape. */
typedef int64_t tq_start_finder(void *self, const struct tq_shape *shape, int64_t from_ms,
                                int64_t before_ms);

/* The same for the job, outside reservations. If there is a start, the last call found it. */
int64_t tq_calendar_earliest(struct tq_calendar *calendar, const struct tq_job *job,
                             int64_t from_ms, int64_t before_ms, tq_start_finder *find, void *self);

/* Whether the job may start on those runs then. */
bool tq_calendar_admits(struct tq_calendar *calendar, const struct tq_cluster *cluster,
                        const struct tq_job *job, const tq_runs *runs, int64_t start_ms);

/* Whether standing reservations leave it any time, with every node up. */
bool tq_calendar_leaves_time(const struct tq_calendar *calendar, const struct tq_job *job);

static inline bool tq_calendar_has_standing(const struct tq_calendar *calendar)
{
    return calendar->count > 0 && calendar->closures[0].reservation->weekdays != 0;
}

/* The job's earliest start from `from_ms` on if the cluster were empty, or TQ_NO_TIME. */
int64_t tq_calendar_first_chance_ms(struct tq_calendar *calendar, const struct tq_job *job,
                                    int64_t from_ms);

struct tq_closing {
    const struct tq_reservation *reservation; /* NULL if there is none */
    int64_t start_ms;
};

/* The first reservation on the class that does not admit the job and is not over at `time_ms`. */
struct tq_closing tq_calendar_next_closing(const struct tq_calendar *calendar,
                                           const struct tq_job *job, size_t class_index,
                                           int64_t time_ms);

/* The classes of the reservations that admit the job and are under way at `time_ms`, until the next
 * call. NULL if there is no such reservation. */
const uint64_t *tq_calendar_own_classes(const struct tq_calendar *calendar,
                                        const struct tq_job *job, int64_t time_ms);

#endif
