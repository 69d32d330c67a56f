/* One job's life in a stored run, as a short timeline of what held it. */
#ifndef TQ_EXPERIMENTS_EXPLAIN_H
#define TQ_EXPERIMENTS_EXPLAIN_H

#include "analysis/waiting.h"
#include "experiments/rerun.h"

#define TQ_MOST_LEGS 12
#define TQ_JOBS_NAMED 5

/* The row of the job with that id or, if none has it, that name. `nth` counts from 1 among several,
 * and is 0 if there should be only one. Returns 0, or -1 with `err` filled. */
int tq_find_job(const struct tq_trace *trace, const char *word, size_t nth, size_t *row,
                struct tq_error *err);

/* What holds a job, and for how long it did. */
struct tq_restraint {
    enum tq_cause cause;
    const char *text;  /* what follows "held by"; NULL while nothing of the job waits */
    const char *task;  /* that waits; empty unless the job has several */
    bool is_running;   /* another of its instances runs meanwhile */
    bool is_specific;  /* the text names the other job, or the end of a hold */
    int64_t length_ms; /* in one leg, or in all */
};

enum tq_obstacle_role {
    TQ_OBSTACLE_HOLDS, /* what the job lacks, or a part of its limit */
    TQ_OBSTACLE_AHEAD,
    TQ_OBSTACLE_AWAITED, /* by a dependency */
    TQ_OBSTACLE_ROLE_COUNT
};

struct tq_obstacle {
    size_t row;
    enum tq_resource resource;
    int64_t amount; /* the most that it held; 0 in the other roles */
};

/* Those that were most in the way: by how long, times how much they held. */
struct tq_obstacles {
    struct tq_obstacle named[TQ_JOBS_NAMED];
    size_t count;
    bool has_more;
};

/* A stretch of the job's life. It has several restraints if it was joined from short ones. */
struct tq_leg {
    int64_t from_ms, to_ms;
    bool begins_exactly;                      /* or else after the sample before `from_ms` */
    TQ_ARRAY(struct tq_restraint) restraints; /* the longest first */
    struct tq_obstacles obstacles[TQ_OBSTACLE_ROLE_COUNT];
    size_t first_place, last_place; /* in the queue, from 1; 0 if it had none */
};

enum tq_turn_kind {
    TQ_TURN_STOP, /* an attempt ends, and not as completed */
    TQ_TURN_SUSPEND,
    TQ_TURN_REFUSE, /* the job is rejected, or an instance is cancelled as it waits */
    TQ_TURN_RESUME,
    TQ_TURN_START,
};

/* What happens to one or more of its instances at one time. */
struct tq_turn {
    int64_t time_ms;
    enum tq_turn_kind kind;
    size_t instances;
    /* Of the first of those: */
    enum tq_outcome outcome;
    const char *reason, *message; /* either may be empty */
    bool is_preempted;
    TQ_ARRAY(uint32_t) nodes; /* of all of them, rising */
    /* Of a start, the jobs that ended then: those on its nodes, if there are any. Of a preemption,
     * those that started then on its nodes. */
    struct tq_obstacles others;
    bool others_share_nodes, others_were_preempted;
};

/* "started", "preempted", "rejected", ... */
const char *tq_turn_name(const struct tq_turn *turn);

struct tq_timeline {
    const struct tq_rerun *rerun;
    size_t row;
    int64_t submit_ms, end_ms;
    int64_t entry_ms;       /* into this replay's queue: later in a record, or at a true start */
    int64_t first_start_ms; /* TQ_NO_TIME if it never started */
    enum tq_outcome outcome;
    struct tq_credentials credentials; /* as the rules made them */
    size_t attempts, preemptions;
    int64_t waited_ms; /* with nothing of it running; exact */
    /* Of that time, the longest first. They name no task, and add up to it. */
    TQ_ARRAY(struct tq_restraint) restraints;
    int64_t waited_beside_ms; /* for which some instances waited while others ran */
    struct tq_leg legs[TQ_MOST_LEGS];
    size_t leg_count;
    TQ_ARRAY(struct tq_turn) turns; /* of many, the first start and those at which a leg begins */
    size_t event_count;             /* instants of the replay while it waited */
    size_t sample_count;            /* 0 if it was asked about at every one of those */
    const char *mismatch;           /* as from tq_rerun_mismatch */
    struct tq_names texts;
};

/* Replays a few times. Borrows `rerun`. Returns NULL and fills `err` on failure. */
struct tq_timeline *tq_timeline_create(struct tq_rerun *rerun, size_t row, struct tq_error *err);

/* Accepts NULL. */
void tq_timeline_destroy(struct tq_timeline *timeline);

/* Lines of at most 80 columns. */
void tq_timeline_write_text(const struct tq_timeline *timeline, FILE *out);

/* NULL without memory. */
json_t *tq_timeline_json(const struct tq_timeline *timeline);

/* "5168192 s", with the date in brackets if it is known. */
struct tq_figure tq_show_moment(const struct tq_rerun *rerun, int64_t time_ms);

#endif
