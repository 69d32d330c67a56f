#include "live/survey/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "live/node_facts.h"
#include "live/wire.h"

#define MOST_BARS 500
#define MOST_RUNS_NAMED 16
/* Beyond the first half of these, steps are merged so that all fit. */
#define MOST_STEPS 500

struct tq_plan_timeline_attempt {
    const struct tq_run *runs;
    size_t run_count;
    struct tq_resources held; /* now */
    size_t bar;               /* that is open, from 1; or 0 */
};

struct tq_plan_timeline_bar {
    const struct tq_job_forecast *job;
    uint32_t task;
    int64_t start_ms, end_ms, node_count;
    size_t order;
    bool is_running;
    struct tq_resources held;
    struct tq_run runs[MOST_RUNS_NAMED];
    size_t run_count;
};

struct tq_plan_timeline_step {
    int64_t time_ms;
    struct tq_resources held;
};

static bool add_step(struct tq_plan_timeline *timeline, int64_t time_ms)
{
    const struct tq_plan_timeline_step *steps = timeline->steps.items;
    size_t *count = &timeline->steps.count;
    if (*count > 0 && steps[*count - 1].time_ms == time_ms)
        --*count;
    if (*count > 0 && memcmp(&steps[*count - 1].held, &timeline->held, sizeof timeline->held) == 0)
        return true;
    return TQ_PUSH(timeline->steps, (struct tq_plan_timeline_step){ time_ms, timeline->held });
}

static void hold(struct tq_plan_timeline *timeline, struct tq_plan_timeline_attempt *attempt,
                 struct tq_resources held)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        timeline->held.of[r] += held.of[r] - attempt->held.of[r];
    attempt->held = held;
}

/* What runs now comes in any order, so all of it is kept for sorting. */
static bool open_bar(struct tq_plan_timeline *timeline, struct tq_plan_timeline_attempt *attempt,
                     const struct tq_forecast_news *news)
{
    bool is_running = news->move == TQ_FORECAST_STARTS && news->since_ms != TQ_NO_TIME;
    hold(timeline, attempt, tq_runs_held(attempt->runs, attempt->run_count));
    if (!is_running && timeline->bars.count >= MOST_BARS) {
        timeline->bars_left_out++;
        return true;
    }
    struct tq_plan_timeline_bar bar = { .job = news->job,
                                        .task = news->task,
                                        .start_ms = is_running ? news->since_ms : news->time_ms,
                                        .end_ms = news->end_ms,
                                        .order = timeline->bars.count,
                                        .is_running = is_running,
                                        .held = attempt->held };
    for (size_t i = 0; i < attempt->run_count; i++) {
        bar.node_count += i == 0 || attempt->runs[i].node != attempt->runs[i - 1].node;
        if (i < MOST_RUNS_NAMED)
            bar.runs[bar.run_count++] = attempt->runs[i];
    }
    attempt->bar = timeline->bars.count + 1;
    return TQ_PUSH(timeline->bars, bar);
}

static void close_bar(struct tq_plan_timeline *timeline, struct tq_plan_timeline_attempt *attempt,
                      const struct tq_forecast_news *news)
{
    bool is_suspended = news->move == TQ_FORECAST_SUSPENDS;
    struct tq_resources kept = is_suspended ? attempt->held : (struct tq_resources){ 0 };
    kept.of[TQ_MILLICORES] = 0;
    hold(timeline, attempt, kept);
    if (!attempt->bar)
        return;
    struct tq_plan_timeline_bar *bar = &timeline->bars.items[attempt->bar - 1];
    bar->end_ms = news->time_ms;
    /* It was suspended in the state. */
    if (is_suspended && bar->start_ms == bar->end_ms && attempt->bar == timeline->bars.count)
        timeline->bars.count--;
    attempt->bar = 0;
}

bool tq_plan_timeline_observe(void *self, const struct tq_forecast_news *news)
{
    struct tq_plan_timeline *timeline = self;
    while (timeline->attempts.count <= news->slot)
        if (!TQ_PUSH(timeline->attempts, (struct tq_plan_timeline_attempt){ 0 }))
            return false;
    struct tq_plan_timeline_attempt *attempt = &timeline->attempts.items[news->slot];
    if (news->move == TQ_FORECAST_STARTS)
        *attempt =
            (struct tq_plan_timeline_attempt){ .runs = news->runs, .run_count = news->run_count };
    if (news->move == TQ_FORECAST_SUSPENDS || news->move == TQ_FORECAST_ENDS)
        close_bar(timeline, attempt, news);
    else if (!open_bar(timeline, attempt, news))
        return false;
    return add_step(timeline, news->time_ms);
}

static int compare_bars(const void *a, const void *b)
{
    const struct tq_plan_timeline_bar *left = a, *right = b;
    if (left->start_ms != right->start_ms)
        return left->start_ms < right->start_ms ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static json_t *bar_to_json(const struct tq_config *config, const struct tq_plan_timeline_bar *bar)
{
    json_t *object = json_object(), *cores = json_object();
    tq_json_put_number(object, "job", (int64_t)bar->job->subject.job);
    tq_json_put_text(object, "user", bar->job->credentials->of[TQ_USER]);
    tq_json_put_number(object, "task", bar->task);
    tq_json_put_number(object, "start_ms", bar->start_ms);
    tq_json_put_number(object, "end_ms", bar->end_ms > TQ_LAST_TIME_MS ? TQ_NO_TIME : bar->end_ms);
    tq_json_put_flag(object, "is_running", bar->is_running);
    for (size_t i = 0; i < bar->run_count; i++) {
        const struct tq_run *run = &bar->runs[i];
        char name[TQ_NODE_NAME_SIZE];
        tq_config_node_name(config, run->node, name);
        tq_json_put_number(
            cores, name, tq_json_get_number(cores, name, 0) + run->vnodes * run->vnode_millicores);
    }
    tq_put_nodes(object, cores);
    tq_json_put_number(object, "node_count", bar->node_count);
    tq_json_put_resources(object, &bar->held);
    return object;
}

/* Their mean over time, where the step after them follows. */
static json_t *steps_to_json(const struct tq_plan_timeline_step *steps, size_t count)
{
    struct tq_resources mean = steps->held;
    for (int r = 0; count > 1 && r < TQ_RESOURCE_COUNT; r++) {
        tq_wide sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += (tq_wide)steps[i].held.of[r] * (steps[i + 1].time_ms - steps[i].time_ms);
        mean.of[r] = (int64_t)(sum / (steps[count].time_ms - steps->time_ms));
    }
    return json_pack("[IIII]", (json_int_t)steps->time_ms, (json_int_t)mean.of[TQ_MILLICORES],
                     (json_int_t)mean.of[TQ_MEMORY_MIB], (json_int_t)mean.of[TQ_MILLIGPUS]);
}

static json_t *load_to_json(const struct tq_plan_timeline *timeline)
{
    json_t *load = json_array();
    const struct tq_plan_timeline_step *steps = timeline->steps.items;
    if (timeline->steps.count == 0 || steps->time_ms > timeline->now_ms)
        json_array_append_new(
            load, steps_to_json(&(struct tq_plan_timeline_step){ .time_ms = timeline->now_ms }, 1));
    if (timeline->steps.count == 0)
        return load;
    size_t last = timeline->steps.count - 1, at = 0;
    while (at < last) {
        size_t room = MOST_STEPS - 1 - json_array_size(load);
        size_t count = at < MOST_STEPS / 2 ? 1 : (last - at + room - 1) / room;
        json_array_append_new(load, steps_to_json(&steps[at], count));
        at += count;
    }
    json_array_append_new(load, steps_to_json(&steps[last], 1));
    return load;
}

json_t *tq_plan_timeline_to_json(struct tq_plan_timeline *timeline)
{
    json_t *capacity = json_object(), *bars = json_array();
    struct tq_resources all = tq_site_capacity(&timeline->config->site);
    tq_json_put_resources(capacity, &all);
    size_t count = timeline->bars.count;
    if (count > 1)
        qsort(timeline->bars.items, count, sizeof *timeline->bars.items, compare_bars);
    for (size_t i = 0; i < count && i < MOST_BARS; i++)
        json_array_append_new(bars, bar_to_json(timeline->config, &timeline->bars.items[i]));
    json_int_t left_out = timeline->bars_left_out + tq_max((int64_t)count - MOST_BARS, 0);
    return json_pack("{s:o, s:o, s:I, s:o}", "capacity", capacity, "bars", bars, "bars_left_out",
                     left_out, "load", load_to_json(timeline));
}

void tq_plan_timeline_free(struct tq_plan_timeline *timeline)
{
    free(timeline->attempts.items);
    free(timeline->bars.items);
    free(timeline->steps.items);
}
