/* One replay of a case, and what is measured on the way. */
#include "experiments/bench.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "analysis/score.h"
#include "core/core.h"

/* A deep queue is measured for so many instants, or until it has doubled or become too short. */
#define DEEP_INSTANTS 2000

/* Reading the CPU time is a system call, and takes longer than many a pass. */
#define CHECK_EVERY_NS 50000

enum stage {
    BEFORE,
    WITHIN,
    AFTER
};

struct stopwatch {
    const struct tq_bench_case *bench_case;
    struct tq_bench_run *run;
    enum stage stage;
    int64_t began_ns;
    struct tq_sample first;
    size_t instants;

    /* Where the replay is watched: */
    const struct tq_sched *sched;
    int64_t lap_ns;                     /* when the last step or instant was over */
    int64_t checked_ns, checked_cpu_ns; /* both clocks, at most CHECK_EVERY_NS before that */
    size_t waiting;
    double waiting_sum;
    TQ_ARRAY(double) passes_us;
};

static int64_t read_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void start_lap(struct stopwatch *watch)
{
    if (watch->stage != WITHIN)
        return;
    watch->lap_ns = read_ns(CLOCK_MONOTONIC);
    if (watch->lap_ns - watch->checked_ns > CHECK_EVERY_NS) {
        watch->checked_cpu_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
        watch->lap_ns = watch->checked_ns = read_ns(CLOCK_MONOTONIC);
    }
}

/* A long lap may hold another program's turn on the processor, which is left out. */
static int64_t lap_time_ns(const struct stopwatch *watch)
{
    int64_t lap_ns = read_ns(CLOCK_MONOTONIC) - watch->lap_ns;
    if (lap_ns <= CHECK_EVERY_NS)
        return lap_ns;
    int64_t used_ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - watch->checked_cpu_ns;
    return tq_max(0, tq_min(lap_ns, used_ns - (watch->lap_ns - watch->checked_ns)));
}

static void begin_stretch(struct stopwatch *watch)
{
    watch->stage = WITHIN;
    watch->began_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
    tq_bench_stretch_begins();
}

static void end_stretch(struct stopwatch *watch, size_t jobs)
{
    tq_bench_stretch_ends();
    watch->run->cpu_s = (double)(read_ns(CLOCK_THREAD_CPUTIME_ID) - watch->began_ns) / 1e9;
    watch->run->jobs = jobs;
    watch->stage = AFTER;
}

/* Of values, never of bytes in memory, so that it is the same on any machine. */
static void mix(uint64_t *hash, uint64_t value)
{
    *hash = ((*hash ^ value) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    *hash ^= *hash >> 29;
}

static void mix_decision(uint64_t *hash, int64_t time_ms, const struct tq_decision *decision)
{
    mix(hash, (uint64_t)time_ms);
    mix(hash, decision->kind);
    mix(hash, decision->reason);
    mix(hash, decision->job);
    mix(hash, decision->task);
    mix(hash, decision->instance);
    mix(hash, decision->node);
    for (size_t i = 0; decision->kind == TQ_DECISION_START && i < decision->run_count; i++) {
        mix(hash, decision->runs[i].node);
        mix(hash, decision->runs[i].vnodes);
        mix(hash, decision->runs[i].devices);
    }
}

/* The simulator calls nothing before a step, which would cost every replay a branch. So a pass is
 * timed from the end of whatever came before it. */
static int stepped(void *self, const struct tq_sched *sched, const struct tq_event *event,
                   const struct tq_decisions *decisions, struct tq_error *err)
{
    struct stopwatch *watch = self;
    if (event->kind == TQ_EVENT_PASS && watch->stage == WITHIN &&
        watch->waiting >= watch->bench_case->waiting) {
        double pass_us = (double)lap_time_ns(watch) / 1e3;
        if (!TQ_PUSH(watch->passes_us, pass_us))
            return tq_out_of_memory(err);
        watch->waiting_sum += (double)watch->waiting;
    }
    watch->sched = sched;
    for (size_t i = 0; i < decisions->count; i++)
        mix_decision(&watch->run->hash, event->time_ms, &decisions->items[i]);
    start_lap(watch);
    return 0;
}

/* Also hashes the booked times, which no decision shows. */
static int expect_booked(struct stopwatch *watch, size_t expected, struct tq_error *err)
{
    if (watch->bench_case->kind != TQ_BENCH_PLAN || !watch->sched)
        return 0;
    size_t booked = 0;
    for (const struct tq_job *job = tq_queue_first(&watch->sched->view.queue); job;
         job = tq_queue_next(job)) {
        booked += job->start_ms != TQ_NO_TIME;
        mix(&watch->run->hash, (uint64_t)job->start_ms);
    }
    return booked == expected
               ? 0
               : tq_failure(err, "%zu jobs have a booking, where %zu should", booked, expected);
}

static bool has_seen_enough(const struct stopwatch *watch, const struct tq_sample *sample)
{
    size_t depth = watch->bench_case->waiting;
    /* A queue wavers as it passes a depth. */
    if (watch->bench_case->kind == TQ_BENCH_OWN)
        return sample->waiting < depth - depth / 10;
    return watch->bench_case->kind == TQ_BENCH_PLAN || watch->instants == DEEP_INSTANTS ||
           sample->waiting > 2 * depth ||
           (sample->waiting < depth && watch->bench_case->rushed > 0);
}

/* A queue that shrinks has started more than it took in. */
static size_t jobs_between(const struct tq_sample *first, const struct tq_sample *last)
{
    size_t drained = first->waiting > last->waiting ? first->waiting - last->waiting : 0;
    return last->submitted - first->submitted + drained;
}

/* Cuts the replay short once the stretch is over. */
static int follow_queue(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    struct stopwatch *watch = self;
    size_t depth = watch->bench_case->waiting;
    if (watch->stage == BEFORE) {
        if (sample->waiting < depth || sample->submitted <= watch->bench_case->rushed)
            return 0;
        watch->first = *sample;
        if (expect_booked(watch, 0, err) != 0)
            return -1;
        begin_stretch(watch);
        return 0;
    }
    watch->instants++;
    if (!has_seen_enough(watch, sample))
        return 0;
    bool is_plan = watch->bench_case->kind == TQ_BENCH_PLAN;
    end_stretch(watch, is_plan ? depth : jobs_between(&watch->first, sample));
    if (expect_booked(watch, depth, err) == 0)
        return tq_failure(err, "the stretch is over");
    watch->stage = WITHIN;
    return -1;
}

/* The last observer, so that no pass is charged for the others. */
static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct stopwatch *watch = self;
    watch->waiting = sample->waiting;
    start_lap(watch);
    return 0;
}

static int play_stretch(struct stopwatch *watch, struct tq_replay *replay,
                        struct tq_observer *first, struct tq_error *err)
{
    *first = (struct tq_observer){ .self = watch, .instant_ended = follow_queue };
    if (tq_simulate(replay, err) == 0)
        return tq_failure(err, "the queue never held %zu jobs for long enough",
                          watch->bench_case->waiting);
    return watch->stage == AFTER ? 0 : -1;
}

/* With the scoring that `twinq run` does. */
static int play_whole(struct stopwatch *watch, struct tq_replay *replay, struct tq_observer *first,
                      struct tq_error *err)
{
    begin_stretch(watch);
    struct tq_score *score =
        tq_score_create(replay->trace, replay->config, &(struct tq_score_options){ 0 }, err);
    if (!score)
        return -1;
    *first = tq_score_observer(score);
    start_lap(watch);
    int status = tq_simulate(replay, err) == 0 && tq_score_finish(score, err) ? 0 : -1;
    end_stretch(watch, replay->trace->jobs.count);
    tq_score_destroy(score);
    return status;
}

static int compare_values(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void tq_bench_sort(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_values);
}

static void sum_up_passes(const struct stopwatch *watch, struct tq_bench_run *run)
{
    double *passes_us = watch->passes_us.items;
    size_t count = run->passes = watch->passes_us.count;
    tq_bench_sort(passes_us, count);
    run->mean_waiting = count ? watch->waiting_sum / (double)count : NAN;
    run->median_pass_us = count ? passes_us[(count - 1) / 2] : NAN;
    run->p99_pass_us = count ? passes_us[(99 * count - 1) / 100] : NAN;
    run->max_pass_us = count ? passes_us[count - 1] : NAN;
}

static int play(struct stopwatch *watch, const struct tq_trace *trace,
                const struct tq_config *config, bool is_watched, struct tq_error *err)
{
    struct tq_observer observers[] = { { 0 }, { .self = watch, .instant_ended = instant_ended } };
    struct tq_replay replay = { .trace = trace,
                                .config = config,
                                .observers = observers,
                                .observer_count = is_watched ? 2 : 1,
                                .watch = { watch, is_watched ? stepped : NULL } };
    return (watch->bench_case->waiting ? play_stretch : play_whole)(watch, &replay, observers, err);
}

int tq_bench_replay(const struct tq_bench_case *bench_case, bool is_watched,
                    struct tq_bench_run *run, struct tq_error *err)
{
    *run = (struct tq_bench_run){ 0 };
    struct stopwatch watch = { .bench_case = bench_case, .run = run };
    struct tq_config *config = NULL;
    struct tq_trace *trace = NULL;
    int status = -1;
    if (bench_case->kind == TQ_BENCH_OWN)
        status = play(&watch, bench_case->trace, bench_case->config, is_watched, err);
    else if (tq_bench_make_inputs(bench_case, &config, &trace, err) == 0)
        status = play(&watch, trace, config, is_watched, err);
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        run->peak_bytes = (size_t)usage.ru_maxrss * 1024;
    sum_up_passes(&watch, run);
    free(watch.passes_us.items);
    tq_trace_destroy(trace);
    tq_config_destroy(config);
    return status;
}
