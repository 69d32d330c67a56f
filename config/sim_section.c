/* `sim`: settings that only the simulator reads. */
#include "config/section.h"
#include "config/time_keys.h"

TQ_VOCABULARY(sim_keys, "passes", "epoch", "unknown_queues")

/* From TQ_UNKNOWN_ERROR on. */
TQ_VOCABULARY(unknown_queue_names, "error", "default", "reject")

const char *tq_passes_name(size_t index)
{
    static const char *const names[] = {
        [TQ_PASSES_PER_INSTANT] = "per-instant", [TQ_PASSES_PER_EVENT] = "per-event", NULL
    };
    return names[index];
}

static int read_sim(struct tq_config *config, const struct tq_value *map, struct tq_error *err)
{
    size_t passes = TQ_PASSES_PER_INSTANT;
    size_t unknown = SIZE_MAX;
    struct tq_moment epoch = { .time_ms = TQ_NO_TIME };
    if (tq_check_keys(map, &tq_sim_section.keys, tq_site_key_groups, err) != 0 ||
        tq_read_choice(map, "passes", tq_passes_name, &passes, err) != 0 ||
        tq_read_choice(map, "unknown_queues", unknown_queue_names, &unknown, err) != 0 ||
        tq_read_moment(map, "epoch", 0, &epoch, err) != 0)
        return -1;
    config->passes = (enum tq_passes)passes;
    if (unknown != SIZE_MAX)
        config->unknown_queues = (enum tq_unknown_queues)(TQ_UNKNOWN_ERROR + unknown);
    config->epoch_ms = epoch.time_ms;
    config->rules.epoch_ms = epoch.time_ms == TQ_NO_TIME ? 0 : epoch.time_ms;
    return 0;
}

static void write_sim(const struct tq_config *config, struct tq_yaml_writer *writer)
{
    tq_yaml_put_text(writer, "passes", tq_passes_name(config->passes));
    if (config->epoch_ms != TQ_NO_TIME)
        tq_yaml_put_number(writer, "epoch", config->epoch_ms, tq_format_milli);
    if (config->unknown_queues != TQ_UNKNOWN_BY_FORMAT)
        tq_yaml_put_text(writer, "unknown_queues",
                         unknown_queue_names(config->unknown_queues - TQ_UNKNOWN_ERROR));
}

const struct tq_section tq_sim_section = {
    .name = "sim",
    .keys = { .place = "under sim", .keys = sim_keys },
    .read = read_sim,
    .write = write_sim,
};
