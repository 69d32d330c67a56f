/* What the limits count, and whether they let a job start. */
#ifndef TQ_CORE_LIMITS_H
#define TQ_CORE_LIMITS_H

#include "core/queue.h"

struct tq_measures {
    int64_t of[TQ_MEASURE_CORE_MS];
    tq_wide core_time; /* in thousandths of a core times milliseconds */
};

/* One limit's count: that of one user, say. */
struct tq_counter {
    const struct tq_limit *limit;
    struct tq_measures soft, hard;
    struct tq_measures used; /* core time as at time 0: it falls by `timed_millicores` */
    int64_t timed_millicores;
    struct tq_measures largest; /* of any job that it has seen */
    int64_t queued, unfinished;
    struct tq_tree parked; /* parties: see core/kept_out.h */
};

/* The jobs that have the same counters. */
struct tq_party {
    /* Those of them that a limit has ever held wait here, apart from the rest of the queue, so that
     * a pass can skip them all at once. */
    struct tq_queue lane;
    struct tq_link among_lanes;
    struct tq_tree kept_out;        /* by a limit on waiting jobs; in the order of submission */
    struct tq_tree *kept_out_among; /* the tree that the next link is in, or NULL */
    struct tq_link among_kept_out;
    struct tq_tree by_core_time; /* its jobs in the queue, if core time is limited */
    struct tq_link among_timed;
    bool limits_waiting, limits_core_time;
    int64_t number;
    size_t licence_count; /* the last so many counters are licences */
    int64_t *weights;     /* how many of each a job takes */
    size_t counter_count;
    struct tq_counter *counters[];
};

static inline const struct tq_party *tq_lane_party(const struct tq_queue *lane)
{
    return (const struct tq_party *)((const char *)lane - offsetof(struct tq_party, lane));
}

struct tq_limits {
    int64_t longest_preparation_ms; /* no job is planned further beyond its limit */
    const struct tq_rules *rules;
    bool are_any, has_soft;
    struct tq_limit *licences;
    struct tq_tree lanes, timed; /* the parties with any job in `lane`, and in `by_core_time` */
    struct tq_tree kept_out;     /* the parties that are due a look */
    struct tq_names names;
    struct tq_tuples counter_keys, party_keys;
    TQ_ARRAY(struct tq_counter *) counters;
    TQ_ARRAY(struct tq_party *) parties;
    TQ_ARRAY(struct tq_bucket *) buckets, spare_buckets; /* of the lanes */
};

/* False without memory; call tq_limits_free all the same. */
bool tq_limits_init(struct tq_limits *limits, const struct tq_rules *rules);
void tq_limits_free(struct tq_limits *limits);

/* `*party` is NULL if no limit applies. False without memory. */
bool tq_party_of(struct tq_limits *limits, const struct tq_identity *who, struct tq_party **party);
bool tq_licensed_party_of(struct tq_limits *limits, const struct tq_identity *who,
                          struct tq_licence_list licences, struct tq_party **party);

struct tq_measures tq_measures_of(const struct tq_shape *shape, int64_t limit_ms);

struct tq_measures tq_job_measures(const struct tq_job *job);

/* The first measure in which `amounts` is over `bounds`, or TQ_MEASURE_COUNT. */
enum tq_measure tq_first_excess(const struct tq_measures *amounts,
                                const struct tq_measures *bounds);

/* Whether it leaves room for no job at all. */
static inline bool tq_headroom_is_gone(const struct tq_measures *headroom)
{
    const int64_t *of = headroom->of;
    return of[TQ_MEASURE_JOBS] < 1 || of[TQ_MEASURE_NODES] < 1 || of[TQ_MEASURE_MILLICORES] < 1;
}

enum tq_gate {
    TQ_GATE_OPEN,
    TQ_GATE_SOFT, /* over a soft limit, and no hard one */
    TQ_GATE_SHUT,
};

/* What a job may count for and still get no worse than `gate`, which is not TQ_GATE_SHUT. */
struct tq_measures tq_counter_headroom(const struct tq_counter *counter, enum tq_gate gate,
                                       int64_t now_ms);
struct tq_measures tq_party_headroom(const struct tq_party *party, enum tq_gate gate,
                                     int64_t now_ms);

bool tq_job_is_within(const struct tq_job *job, const struct tq_measures *headroom);

bool tq_is_alone_over_limit(const struct tq_job *job);

/* The rest are for a job whose owner has a party. */

/* The first of which too few are free for the job, or NULL. */
const struct tq_counter *tq_lacking_licence(const struct tq_job *job);

enum tq_gate tq_limits_gate(const struct tq_job *job, int64_t now_ms);

/* False if starting this job could put no other over a limit. */
bool tq_limits_are_tight(const struct tq_job *job, int64_t now_ms);

/* Counts a job in or out: as unfinished, as in the queue, and as running. */
void tq_party_count_unfinished(const struct tq_party *party, int64_t count);
void tq_limits_count_unfinished(const struct tq_job *job, int64_t count);
void tq_limits_count_queued(struct tq_limits *limits, struct tq_job *job, int64_t count);
void tq_limits_count_running(struct tq_job *job, int64_t count);

/* Counts a suspended job's core time in or out. It does not fall. */
void tq_limits_count_suspended(const struct tq_job *job, int64_t count);

/* A running job that has passed its limit has no core time left. */
void tq_limits_stop_clock(struct tq_job *job);

/* When, as the running jobs stand, a job in the queue next comes within its limits on core time;
 * or TQ_NEVER_MS. */
int64_t tq_limits_next_opening_ms(const struct tq_limits *limits, int64_t now_ms);

#endif
