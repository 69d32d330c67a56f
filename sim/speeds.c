#include "sim/speeds.h"

#include <stdlib.h>

#include "core/features.h"

static int64_t millispeed_of(const struct tq_node_class *node_class)
{
    return node_class->millispeed > 0 ? node_class->millispeed : TQ_MILLI;
}

static bool has_speeds(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (millispeed_of(&site->classes[i]) != TQ_MILLI)
            return true;
    return false;
}

int64_t tq_speeds_least(const struct tq_speeds *speeds, const struct tq_site *site,
                        const struct tq_request *request)
{
    const char *features = request && !speeds->ignores_features ? request->features : NULL;
    bool needs_gpus = request && request->each.of[TQ_MILLIGPUS] > 0;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        if (node_class->count > 0 && millispeed_of(node_class) < least &&
            (!needs_gpus || node_class->capacity.of[TQ_MILLIGPUS] > 0) &&
            tq_features_match(features, node_class))
            least = millispeed_of(node_class);
    }
    return least == INT64_MAX ? TQ_MILLI : least;
}

static void find_least(struct tq_speeds *speeds, const struct tq_site *site,
                       const struct tq_trace *trace)
{
    for (size_t i = 0; i < trace->requests.count; i++)
        speeds->least_by_request[i] = tq_speeds_least(speeds, site, &trace->requests.items[i]);
}

bool tq_speeds_init(struct tq_speeds *speeds, const struct tq_site *site,
                    const struct tq_trace *trace)
{
    *speeds = (struct tq_speeds){ 0 };
    if (!has_speeds(site))
        return true;
    speeds->by_node = calloc(tq_site_node_count(site) + 1, sizeof(int64_t));
    speeds->least_by_request = calloc(trace->requests.count + 1, sizeof(int64_t));
    if (!speeds->by_node || !speeds->least_by_request)
        return false;
    size_t node = 0;
    for (size_t i = 0; i < site->class_count; i++)
        for (uint32_t n = 0; n < site->classes[i].count; n++)
            speeds->by_node[node++] = millispeed_of(&site->classes[i]);
    find_least(speeds, site, trace);
    return true;
}

void tq_speeds_free(struct tq_speeds *speeds)
{
    free(speeds->by_node);
    free(speeds->least_by_request);
}

void tq_speeds_ignore_features(struct tq_speeds *speeds, const struct tq_site *site,
                               const struct tq_trace *trace)
{
    speeds->ignores_features = true;
    if (speeds->by_node)
        find_least(speeds, site, trace);
}

int64_t tq_speeds_of_runs(const struct tq_speeds *speeds, const struct tq_run *runs,
                          size_t run_count)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < run_count; i++)
        least = tq_min(least, speeds->by_node[runs[i].node]);
    return least;
}

int64_t tq_speeds_runtime_ms(const struct tq_speeds *speeds, const struct tq_trace_job *job,
                             const struct tq_run *runs, size_t run_count)
{
    return tq_runtime_at_speed_ms(job->runtime_ms, tq_speeds_of_runs(speeds, runs, run_count));
}

int64_t tq_runtime_at_speed_ms(int64_t runtime_ms, int64_t millispeed)
{
    _Static_assert(TQ_LAST_TIME_MS * (TQ_MILLI + 1) < TQ_NEVER_MS, "the slowest run has an end");
    return tq_divide_up(tq_min(runtime_ms, TQ_LAST_TIME_MS) * TQ_MILLI, millispeed);
}

int64_t tq_safe_limit_ms(int64_t runtime_ms, int64_t least_millispeed)
{
    int64_t longest_ms = tq_runtime_at_speed_ms(runtime_ms, least_millispeed);
    return tq_min(tq_max(longest_ms, TQ_SECOND_MS), TQ_LAST_TIME_MS);
}
