#include "sim/playback.h"

#include <stdlib.h>

#include "workloads/history.h"

/* In their order within an instant. */
enum turn {
    ENTERS,
    STARTS,
    ENDS
};

struct event {
    int64_t time_ms;
    uint32_t row;
    enum turn turn;
};

struct player {
    const struct tq_playback *playback;
    const struct tq_observer *observers;
    size_t observer_count;
    int64_t last_ms; /* the latest time that the trace records */
    bool is_plain;
    struct tq_sample sample;
    TQ_ARRAY(struct event) events;
};

bool tq_trace_records_starts(const struct tq_trace *trace)
{
    return trace->arrival_factor == 1 && tq_trace_has_starts(trace);
}

int tq_playback_init(struct tq_playback *playback, const struct tq_trace *trace,
                     const struct tq_config *config, struct tq_resources capacity,
                     struct tq_error *err)
{
    if (trace->arrival_factor != 1)
        return tq_bad_input(err, "the recorded starts belong to the trace's own submit times; "
                                 "drop --arrival-factor");
    if (!tq_trace_records_starts(trace))
        return tq_bad_input(err, "the trace does not record when any job started");
    *playback = (struct tq_playback){
        .trace = trace,
        .whole = { .name = "pool", .count = 1, .capacity = capacity },
        .config = { .site = { &playback->whole, 1 },
                    .policy = { .backfill = config->policy.backfill, .overrun = TQ_OVERRUN_ALLOW },
                    .rules = config->rules,
                    .epoch_ms = config->epoch_ms },
    };
    return 0;
}

static int64_t last_recorded_ms(const struct tq_trace *trace)
{
    int64_t last_ms = tq_trace_begin_ms(trace);
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        bool is_finished = tq_job_extent(trace, job) == TQ_RECORD_FINISHED;
        last_ms = tq_max(last_ms, job->submit_ms);
        if (job->recorded_start_ms != TQ_NO_TIME)
            last_ms = tq_max(last_ms, job->recorded_start_ms + (is_finished ? job->runtime_ms : 0));
    }
    return last_ms;
}

/* A job that never starts has no time for that. */
static void find_times(const struct player *player, size_t row, int64_t times_ms[ENDS + 1])
{
    const struct tq_trace *trace = player->playback->trace;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    enum tq_record_extent extent = tq_job_extent(trace, job);
    int64_t entry_ms = tq_max(tq_job_entry_ms(trace, job), tq_trace_begin_ms(trace));
    int64_t start_ms = job->recorded_start_ms, end_ms = entry_ms;
    if (start_ms != TQ_NO_TIME) {
        end_ms = start_ms + job->runtime_ms;
        start_ms = tq_max(start_ms, entry_ms);
    }
    if (extent == TQ_RECORD_WITHDRAWN)
        end_ms = trace->details.items[job->details].withdrawn_ms;
    else if (extent != TQ_RECORD_FINISHED)
        end_ms = player->last_ms;
    times_ms[ENTERS] = entry_ms;
    times_ms[STARTS] = start_ms;
    times_ms[ENDS] = tq_max(end_ms, start_ms == TQ_NO_TIME ? entry_ms : start_ms);
}

static int by_time(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool list_events(struct player *player)
{
    size_t count = player->playback->trace->jobs.count;
    if (!TQ_RESERVE(player->events, 3 * count))
        return false;
    for (size_t row = 0; row < count; row++) {
        int64_t times_ms[ENDS + 1];
        find_times(player, row, times_ms);
        for (enum turn turn = ENTERS; turn <= ENDS; turn++)
            if (times_ms[turn] != TQ_NO_TIME)
                player->events.items[player->events.count++] =
                    (struct event){ times_ms[turn], (uint32_t)row, turn };
    }
    if (player->events.count > 0)
        qsort(player->events.items, player->events.count, sizeof(struct event), by_time);
    return true;
}

/* What the machine lacks is not scheduled, and so not held. */
static struct tq_run run_of(const struct tq_playback *playback, size_t row)
{
    const struct tq_trace *trace = playback->trace;
    const struct tq_request *request = &trace->requests.items[trace->jobs.items[row].request];
    struct tq_run run = { .vnodes = 1,
                          .vnode_millicores = tq_request_amount(request, TQ_MILLICORES) };
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        if (playback->whole.capacity.of[resource] > 0)
            run.held.of[resource] = tq_request_amount(request, resource);
    return run;
}

static void hold(struct player *player, size_t row, int64_t sign)
{
    struct tq_run run = run_of(player->playback, row);
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        player->sample.held.of[resource] += sign * run.held.of[resource];
}

static int report(const struct player *player, const struct tq_attempt *attempt, int64_t end_ms,
                  struct tq_error *err)
{
    struct tq_job_end end = { .row = attempt->row,
                              .outcome = attempt->outcome,
                              .first_start_ms = attempt->start_ms,
                              .end_ms = end_ms };
    for (size_t i = 0; i < player->observer_count; i++) {
        const struct tq_observer *observer = &player->observers[i];
        if (observer->attempt_ended && observer->attempt_ended(observer->self, attempt, err) < 0)
            return -1;
        if (!player->is_plain && observer->job_ended &&
            observer->job_ended(observer->self, &end, err) < 0)
            return -1;
    }
    return 0;
}

static int end_job(struct player *player, size_t row, struct tq_error *err)
{
    const struct tq_trace *trace = player->playback->trace;
    const struct tq_trace_job *job = &trace->jobs.items[row];
    int64_t times_ms[ENDS + 1];
    find_times(player, row, times_ms);
    struct tq_run run = run_of(player->playback, row);
    struct tq_attempt attempt = { .row = row,
                                  .outcome = TQ_OUTCOME_CANCELLED,
                                  .eligible_ms = times_ms[ENTERS],
                                  .start_ms = times_ms[STARTS],
                                  .end_ms = TQ_NO_TIME,
                                  .limit_ms = tq_trace_job_limit_ms(job),
                                  .planned_ms = tq_trace_job_limit_ms(job),
                                  .is_limit_missing = job->limit_ms == TQ_NO_TIME,
                                  .number = 1,
                                  .stop_reason = TQ_REASON_COUNT };
    if (attempt.start_ms == TQ_NO_TIME) {
        player->sample.waiting--;
        return report(player, &attempt, times_ms[ENDS], err);
    }
    player->sample.running--;
    hold(player, row, -1);
    attempt.outcome = job->recorded_outcome ? job->recorded_outcome : TQ_OUTCOME_COMPLETED;
    attempt.eligible_ms = tq_max(attempt.eligible_ms,
                                 attempt.start_ms - tq_max(tq_job_recorded_wait_ms(trace, job), 0));
    attempt.end_ms = times_ms[ENDS];
    attempt.runs = &run;
    attempt.run_count = 1;
    attempt.held = run.held;
    return report(player, &attempt, attempt.end_ms, err);
}

static int play(struct player *player, const struct event *event, struct tq_error *err)
{
    struct tq_sample *sample = &player->sample;
    sample->time_ms = event->time_ms;
    if (event->turn == ENDS)
        return end_job(player, event->row, err);
    if (event->turn == ENTERS) {
        sample->submitted++;
        sample->waiting++;
    } else {
        sample->waiting--;
        sample->running++;
        hold(player, event->row, 1);
    }
    return 0;
}

static int end_instant(const struct player *player, struct tq_error *err)
{
    for (size_t i = 0; i < player->observer_count; i++) {
        const struct tq_observer *observer = &player->observers[i];
        if (observer->instant_ended &&
            observer->instant_ended(observer->self, &player->sample, err) < 0)
            return -1;
    }
    return 0;
}

int tq_play_back(const struct tq_playback *playback, const struct tq_observer *observers,
                 size_t observer_count, struct tq_error *err)
{
    struct player player = { .playback = playback,
                             .observers = observers,
                             .observer_count = observer_count,
                             .last_ms = last_recorded_ms(playback->trace),
                             .is_plain = tq_replay_is_plain(playback->trace, &playback->config) };
    int status = list_events(&player) ? 0 : tq_out_of_memory(err);
    for (size_t i = 0; status == 0 && i < player.events.count; i++) {
        const struct event *event = &player.events.items[i];
        status = play(&player, event, err);
        if (status == 0 && (i + 1 == player.events.count || event[1].time_ms > event->time_ms))
            status = end_instant(&player, err);
    }
    free(player.events.items);
    return status;
}
