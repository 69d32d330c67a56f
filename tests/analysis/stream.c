#include "tests/analysis/stream.h"

#include "workloads/structure.h"

#define MOST_TASKS 4

struct stream stream_on(const char *yaml)
{
    return (struct stream){ .trace = fixture_trace(), .config = fixture_site(yaml) };
}

void stream_begin(struct stream *stream, struct tq_score_options options)
{
    struct tq_error err;
    stream->score = tq_score_create(stream->trace, stream->config, &options, &err);
    REQUIRE(stream->score);
    stream->observer = tq_score_observer(stream->score);
}

const struct tq_summary *stream_finish(struct stream *stream)
{
    struct tq_error err;
    const struct tq_summary *summary = tq_score_finish(stream->score, &err);
    REQUIRE(summary);
    return summary;
}

void stream_clear(struct stream *stream)
{
    tq_score_destroy(stream->score);
    tq_config_destroy(stream->config);
    tq_trace_destroy(stream->trace);
}

struct tq_task_spec stream_task(const char *name, int64_t cores)
{
    return (struct tq_task_spec){
        .name = name,
        .request = { .each.of[TQ_MILLICORES] = cores * TQ_MILLI, .vnodes = 1 },
        .limit_ms = TQ_HOUR_MS,
    };
}

void stream_give_tasks(struct stream *stream, const struct tq_task_spec *tasks, size_t count,
                       int64_t runtime_s)
{
    struct tq_task_work work[MOST_TASKS];
    REQUIRE(count <= MOST_TASKS);
    for (size_t i = 0; i < MOST_TASKS; i++)
        work[i] = (struct tq_task_work){ .runtime_ms = runtime_s * TQ_SECOND_MS };
    struct tq_job_structure structure = { { .tasks = tasks, .task_count = count }, work };
    struct tq_trace_details details = { .eligible_ms = TQ_NO_TIME };
    struct tq_trace *trace = stream->trace;
    struct tq_error err;
    REQUIRE(tq_trace_add_structure(trace, &structure, &details.structure, &err) == 0);
    REQUIRE(tq_trace_add_details(trace, &details, &trace->jobs.items[trace->jobs.count - 1].details,
                                 &err) == 0);
}

static struct tq_attempt attempt_of(const struct stream_attempt *told, struct tq_run *run)
{
    int64_t millicores = tq_max(told->cores, 1) * TQ_MILLI;
    *run = (struct tq_run){ .node = told->node,
                            .vnodes = 1,
                            .vnode_millicores = millicores,
                            .held = { { [TQ_MILLICORES] = millicores,
                                        [TQ_MEMORY_MIB] = told->memory_mib,
                                        [TQ_MILLIGPUS] = told->gpus * TQ_MILLI } } };
    return (struct tq_attempt){
        .row = told->row,
        .outcome = told->outcome ? told->outcome : TQ_OUTCOME_COMPLETED,
        .eligible_ms = told->eligible_s * TQ_SECOND_MS,
        .start_ms = told->start_s * TQ_SECOND_MS,
        .end_ms = told->end_s * TQ_SECOND_MS,
        .runs = run,
        .run_count = 1,
        .held = run->held,
        .task = told->task,
        .instance = told->instance,
        .number = told->number ? told->number : 1,
        .launch_ms = told->launch_s * TQ_SECOND_MS,
        .suspended_ms = told->suspended_s * TQ_SECOND_MS,
        .lost_ms = told->lost_s * TQ_SECOND_MS,
        .stop_reason = told->stop_reason ? told->stop_reason : TQ_REASON_COUNT,
    };
}

static void report(const struct stream *stream, struct tq_attempt attempt)
{
    struct tq_error err;
    REQUIRE(stream->observer.attempt_ended(stream->observer.self, &attempt, &err) == 0);
}

void stream_run(const struct stream *stream, struct stream_attempt attempt)
{
    struct tq_run run;
    report(stream, attempt_of(&attempt, &run));
}

void stream_suspend(const struct stream *stream, struct stream_attempt attempt, int64_t time_s,
                    bool is_suspended)
{
    struct tq_run run;
    struct tq_attempt under_way = attempt_of(&attempt, &run);
    under_way.end_ms = TQ_NO_TIME;
    struct tq_error err;
    REQUIRE(stream->observer.suspension_changed(stream->observer.self, &under_way,
                                                time_s * TQ_SECOND_MS, is_suspended, &err) == 0);
}

void stream_refuse(const struct stream *stream, size_t row, uint32_t task, enum tq_reason reason,
                   const char *message)
{
    report(stream, (struct tq_attempt){
                       .row = row,
                       .outcome = reason >= TQ_REASON_PREEMPTED ? TQ_OUTCOME_CANCELLED
                                                                : TQ_OUTCOME_REJECTED,
                       .reason = reason,
                       .start_ms = TQ_NO_TIME,
                       .end_ms = TQ_NO_TIME,
                       .task = task,
                       .number = 1,
                       .stop_reason = reason,
                       .message = message,
                   });
}

void stream_end(const struct stream *stream, size_t row, enum tq_outcome outcome,
                int64_t first_start_s, int64_t end_s)
{
    struct tq_job_end end = {
        .row = row,
        .outcome = outcome,
        .first_start_ms = first_start_s < 0 ? TQ_NO_TIME : first_start_s * TQ_SECOND_MS,
        .end_ms = end_s * TQ_SECOND_MS,
    };
    struct tq_error err;
    REQUIRE(stream->observer.job_ended(stream->observer.self, &end, &err) == 0);
}

void stream_change(const struct stream *stream, int64_t time_s, uint32_t node,
                   enum tq_health health, enum tq_power power)
{
    struct tq_node_change change = { time_s * TQ_SECOND_MS, node, health, power };
    struct tq_error err;
    REQUIRE(stream->observer.node_changed(stream->observer.self, &change, &err) == 0);
}
