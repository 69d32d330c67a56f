#include "sim/failures.h"

#include <math.h>
#include <stdlib.h>

/* SplitMix64 (Steele, Lea and Flood, 2014). GSL's generators take 32 bits of seed, under which some
 * of 100,000 nodes would share a stream. */
static uint64_t draw(uint64_t *state)
{
    uint64_t word = *state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

/* At least a millisecond. */
static int64_t exponential_ms(uint64_t *state, int64_t mean_ms)
{
    double uniform = (double)((draw(state) >> 11) + 1) * 0x1p-53;
    return tq_max(llround(-log(uniform) * (double)mean_ms), 1);
}

static uint64_t first_state(const struct tq_config *config, uint32_t node)
{
    char name[TQ_NODE_NAME_SIZE];
    size_t length = tq_config_node_name(config, node, name);
    uint64_t state = config->happenings.seed;
    for (size_t i = 0; i < length; i++)
        state = draw(&state) ^ (unsigned char)name[i];
    return draw(&state);
}

/* A change's value is its node, doubled, plus this if it is a failure. */
#define FAILS 1

static bool add_change(struct tq_failures *failures, uint32_t node, int64_t from_ms, bool fails)
{
    struct tq_failure_stream *stream = &failures->streams[node];
    int64_t mean_ms = fails ? stream->model->mean_up_ms : stream->model->mean_repair_ms;
    struct tq_key key = { from_ms + exponential_ms(&stream->state, mean_ms), node };
    return tq_heap_push(&failures->changes, key, 2 * (size_t)node + (fails ? FAILS : 0));
}

static bool add_range(struct tq_failures *failures, const struct tq_config *config,
                      const struct tq_failure_model *model, struct tq_node_range range,
                      int64_t from_ms)
{
    for (uint32_t node = range.first; node < range.end; node++) {
        if (failures->streams[node].model)
            continue;
        failures->streams[node] = (struct tq_failure_stream){ first_state(config, node), model };
        if (!add_change(failures, node, from_ms, true))
            return false;
    }
    return true;
}

bool tq_failures_init(struct tq_failures *failures, const struct tq_config *config, int64_t from_ms)
{
    const struct tq_happenings *happenings = &config->happenings;
    *failures = (struct tq_failures){ 0 };
    if (happenings->failure_count == 0)
        return true;
    if (!(failures->streams =
              calloc(tq_site_node_count(&config->site) + 1, sizeof *failures->streams)))
        return false;
    for (size_t i = 0; i < happenings->failure_count; i++) {
        const struct tq_failure_model *model = &happenings->failures[i];
        for (size_t r = 0; r < model->nodes.range_count; r++)
            if (!add_range(failures, config, model, model->nodes.ranges[r], from_ms))
                return false;
    }
    return true;
}

void tq_failures_free(struct tq_failures *failures)
{
    free(failures->streams);
    free(failures->changes.items);
}

bool tq_failures_take(struct tq_failures *failures, uint32_t *node)
{
    int64_t time_ms = tq_failures_next_ms(failures);
    size_t change = tq_heap_pop(&failures->changes);
    bool fails = change % 2 == FAILS;
    *node = (uint32_t)(change / 2);
    (void)add_change(failures, *node, time_ms, !fails); /* the pop has made room */
    return fails;
}
