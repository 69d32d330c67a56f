/* The steps that make a timeline. Those that give an int give 0, or -1 with `err` filled; those
 * that give a bool give false without memory. */
#ifndef TQ_EXPERIMENTS_EXPLAIN_INQUEST_H
#define TQ_EXPERIMENTS_EXPLAIN_INQUEST_H

#include "core/holders.h"
#include "experiments/explain.h"
#include "experiments/wait_spans.h"

#define TQ_HOLDERS_KEPT 8

typedef TQ_ARRAY(int64_t) tq_times;
typedef TQ_ARRAY(struct tq_stretch) tq_stretches;

/* The job at one time. It is taken to stay so until the next probe. */
struct tq_probe {
    int64_t time_ms;
    struct tq_restraint restraint; /* its texts are the timeline's, so equal ones are one */
    const char *full_text;         /* which names the other job, or the end of a hold */
    size_t place;
    enum tq_obstacle_role role;
    enum tq_resource resource;
    struct tq_holder obstacles[TQ_HOLDERS_KEPT];
    size_t obstacle_count; /* with those that are not kept */
};

struct tq_inquest {
    struct tq_timeline *timeline;
    tq_stretches waits;  /* when nothing of it ran */
    tq_stretches wanted; /* when any of it may have waited */
    tq_times events;     /* within those, and at their ends; rising, and before the job's end */
    double probe_cost;   /* see experiments/inquiry_cost.h */
    double spacing_ms;   /* of the samples; 0 if every event has a probe */
    TQ_ARRAY(struct tq_probe) probes; /* by time */
    size_t leg_starts[TQ_MOST_LEGS];  /* among the probes */
};

/* A copy that lasts as long as the timeline. NULL without memory. */
const char *tq_timeline_keep(struct tq_timeline *timeline, const char *text);

/* Sorts, and leaves out repeats. */
void tq_settle_times(tq_times *times);

/* How many of the rising times are no later than that. */
size_t tq_times_up_to(const tq_times *times, int64_t time_ms);

/* Replays to find what became of the job, its turns, and the events while it waited. */
int tq_inquest_follow(struct tq_inquest *inquest, struct tq_rerun *rerun, struct tq_error *err);

/* Notes a turn, in any order. It is joined with one of the same kind at the same time, and only the
 * earliest are kept. */
bool tq_timeline_add_turn(struct tq_timeline *timeline, enum tq_turn_kind kind, int64_t time_ms,
                          const struct tq_attempt *attempt);

/* Fills in the turns' `others`. */
struct tq_observer tq_turns_observer(struct tq_timeline *timeline);

/* Replays to add a probe at each of those rising times, which have none yet. With no observer, it
 * stops after the last. */
int tq_inquest_probe(struct tq_inquest *inquest, const tq_times *times,
                     const struct tq_observer *observer, struct tq_error *err);

static inline int64_t tq_probe_length_ms(const struct tq_inquest *inquest, size_t at)
{
    const struct tq_probe *probe = &inquest->probes.items[at];
    return (at + 1 < inquest->probes.count ? probe[1].time_ms : inquest->timeline->end_ms) -
           probe->time_ms;
}

static inline bool tq_restraints_are_alike(const struct tq_restraint *a,
                                           const struct tq_restraint *b)
{
    return a->text == b->text && a->task == b->task && a->is_running == b->is_running;
}

/* Sets `leg_starts` and the timeline's `leg_count`. */
bool tq_inquest_cut(struct tq_inquest *inquest);

/* Fills the timeline's legs and restraints. */
bool tq_inquest_sum_up(struct tq_inquest *inquest);

#endif
