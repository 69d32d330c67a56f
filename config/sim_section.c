/* `sim`: settings that only the simulator reads. */
#include "config/section.h"

static const char *sim_keys(size_t index)
{
    static const char *const keys[] = { "passes", NULL };
    return keys[index];
}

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
    if (tq_check_keys(map, &tq_sim_section.keys, tq_site_key_groups, err) != 0 ||
        tq_read_choice(map, "passes", tq_passes_name, &passes, err) != 0)
        return -1;
    config->passes = (enum tq_passes)passes;
    return 0;
}

static void write_sim(const struct tq_config *config, struct tq_yaml_writer *writer)
{
    tq_yaml_put_text(writer, "passes", tq_passes_name(config->passes));
}

const struct tq_section tq_sim_section = {
    .name = "sim",
    .keys = { .place = "under sim", .keys = sim_keys },
    .read = read_sim,
    .write = write_sim,
};
