/* Hand-made replays that are not plain: what an observer would be told, in seconds. */
#ifndef TQ_TESTS_ANALYSIS_STREAM_H
#define TQ_TESTS_ANALYSIS_STREAM_H

#include "tests/analysis/fixture.h"

struct stream {
    struct tq_trace *trace;
    struct tq_config *config;
    struct tq_score *score;
    struct tq_observer observer;
};

/* One vnode. Left at 0, it is a first attempt on one core, which completes and was not stopped. */
struct stream_attempt {
    size_t row;
    uint32_t task, instance, node;
    int32_t number;
    int64_t eligible_s, start_s, end_s, launch_s, suspended_s, lost_s;
    int64_t cores, gpus, memory_mib;
    enum tq_outcome outcome;
    enum tq_reason stop_reason;
};

/* An empty trace on that site. */
struct stream stream_on(const char *yaml);
void stream_begin(struct stream *stream, struct tq_score_options options);
const struct tq_summary *stream_finish(struct stream *stream);
void stream_clear(struct stream *stream);

/* Gives the last job those tasks, each of which runs for so long. */
void stream_give_tasks(struct stream *stream, const struct tq_task_spec *tasks, size_t count,
                       int64_t runtime_s);

/* A task of so many cores. */
struct tq_task_spec stream_task(const char *name, int64_t cores);

void stream_run(const struct stream *stream, struct stream_attempt attempt);
void stream_suspend(const struct stream *stream, struct stream_attempt attempt, int64_t time_s,
                    bool is_suspended);
/* The instance never starts. A reason from TQ_REASON_PREEMPTED on drops it, and others reject. */
void stream_refuse(const struct stream *stream, size_t row, uint32_t task, enum tq_reason reason,
                   const char *message);
/* A negative start is none. */
void stream_end(const struct stream *stream, size_t row, enum tq_outcome outcome,
                int64_t first_start_s, int64_t end_s);
void stream_change(const struct stream *stream, int64_t time_s, uint32_t node,
                   enum tq_health health, enum tq_power power);

#endif
