#include "sim/lacked.h"
#include "sim/sim.h"
#include "sim/unlisted.h"
#include "tests/fuzz/fuzz.h"
#include "workloads/transform.h"

#define MAX_STEPS 300
#define POOL_CORES 64

struct tq_config *fuzz_usual_site(void)
{
    static const char *const settings[] = {
        "nodes.std={count: 4, cores: 32, memory: 128G, disk: 1T, features: [ib]}",
        "nodes.gpu={count: 2, cores: 64, memory: 512G, gpus: 4, gpu_model: a100}",
        "queues={batch: {default: true}, short: {max_time: 1h}}",
        "licences={matlab: 2}",
        "sim.unknown_queues=default",
    };
    struct tq_config_sources sources = { .settings = settings,
                                         .setting_count = TQ_COUNT_OF(settings) };
    struct tq_error err;
    struct tq_config *config = tq_config_load(&sources, &err);
    fuzz_require(config, &err);
    return config;
}

static int count_step(void *self, const struct tq_sched *sched, const struct tq_event *event,
                      const struct tq_decisions *decisions, struct tq_error *err)
{
    (void)sched, (void)event, (void)decisions;
    size_t *steps = self;
    return ++*steps < MAX_STEPS ? 0 : tq_bad_input(err, "enough");
}

static int use_pool(struct tq_trace *trace, struct tq_config *config, struct tq_error *err)
{
    int64_t cores = trace->header_cores ? trace->header_cores : POOL_CORES;
    return tq_config_use_pool(config, cores, err) < 0 ? -1 : tq_trace_flatten(trace, err);
}

void fuzz_replay(struct tq_trace *trace, struct tq_config *config)
{
    struct tq_error err;
    struct tq_transform transform = { .is_for_replay = true,
                                      .has_epoch = config->epoch_ms != TQ_NO_TIME,
                                      .epoch_ms = config->epoch_ms };
    if (tq_trace_transform(trace, &transform, &err) < 0 ||
        tq_ignore_lacked_columns(trace, config, &err) < 0 ||
        tq_unlisted_note(trace, config, &err) < 0 ||
        (config->site.class_count == 0 && use_pool(trace, config, &err) < 0))
        return;
    size_t steps = 0;
    struct tq_replay replay = { .trace = trace, .config = config, .watch = { &steps, count_step } };
    fuzz_require(tq_simulate(&replay, &err) == 0 || err.kind == TQ_ERROR_INPUT, &err);
}
