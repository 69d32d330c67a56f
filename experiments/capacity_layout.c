#include "experiments/capacity_layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "config/yaml_read.h"
#include "config/yaml_write.h"
#include "core/base/units.h"

struct size {
    uint32_t count, all;
    bool has_max, is_changed;
};

static struct size size_of(const struct tq_capacity_site *site, const struct tq_layout *layout,
                           size_t class_index)
{
    const struct tq_node_class *today = &site->today->site.classes[class_index];
    struct size size = { .count = today->count - today->elastic_count,
                         .all = today->count,
                         .has_max = tq_capacity_site_given(site, class_index, "max") != NULL };
    for (size_t k = 0; k < site->space->knob_count; k++) {
        if (site->class_of[k] != class_index)
            continue;
        bool is_max = site->space->knobs[k].is_max;
        *(is_max ? &size.all : &size.count) = layout->mix.of[k];
        size.has_max |= is_max;
        size.is_changed = true;
    }
    if (layout->extra_nodes && layout->extra_class == class_index) {
        *(size.has_max ? &size.all : &size.count) += layout->extra_nodes;
        size.is_changed = true;
    }
    size.all = size.has_max ? size.all : size.count;
    return size;
}

uint32_t tq_layout_class_nodes(const struct tq_capacity_site *site, const struct tq_layout *layout,
                               size_t class_index)
{
    return size_of(site, layout, class_index).all;
}

size_t tq_layout_nodes(const struct tq_capacity_site *site, const struct tq_layout *layout)
{
    size_t nodes = 0;
    for (size_t i = 0; i < site->today->site.class_count; i++)
        nodes += size_of(site, layout, i).all;
    return nodes;
}

static double hourly_millicost(const struct tq_capacity_site *site, const struct tq_layout *layout)
{
    double millicost = 0;
    for (size_t i = 0; i < site->today->site.class_count; i++)
        millicost += (double)size_of(site, layout, i).all *
                     (double)site->today->site.classes[i].millicost_per_hour;
    return site->unpriced_class ? NAN : millicost;
}

double tq_layout_hourly_cost(const struct tq_capacity_site *site, const struct tq_layout *layout)
{
    return hourly_millicost(site, layout) / TQ_MILLI;
}

double tq_layout_cost_over_today(const struct tq_capacity_site *site,
                                 const struct tq_layout *layout)
{
    const struct tq_layout today = { .mix = site->today_mix };
    return (hourly_millicost(site, layout) - hourly_millicost(site, &today)) / TQ_MILLI;
}

double tq_layout_price(const struct tq_capacity_site *site, const struct tq_layout *layout)
{
    return site->unpriced_class ? (double)tq_layout_nodes(site, layout)
                                : tq_layout_hourly_cost(site, layout);
}

struct tq_layout tq_layout_with(const struct tq_capacity_site *site, struct tq_mix mix,
                                size_t class_index, uint32_t nodes)
{
    struct tq_layout layout = { .mix = mix };
    bool has_max = size_of(site, &layout, class_index).has_max;
    for (size_t k = 0; k < site->space->knob_count; k++) {
        if (site->class_of[k] == class_index && site->space->knobs[k].is_max == has_max) {
            layout.mix.of[k] += nodes;
            return layout;
        }
    }
    return (struct tq_layout){ mix, (uint32_t)class_index, nodes };
}

/* The names as they were given, and then a pattern for the added nodes. NULL without memory. */
static const char **extend_names(const struct tq_value *given, const struct tq_node_class *today,
                                 uint32_t all, struct tq_arena *arena, size_t *count)
{
    size_t size = TQ_NODE_NAME_SIZE + 2 * TQ_NUMBER_TEXT_SIZE;
    const char **names = tq_arena_alloc(arena, (given->count + 2) * sizeof *names);
    char *added = tq_arena_alloc(arena, size);
    if (!names || !added)
        return NULL;
    if (given->text)
        names[(*count)++] = given->text;
    for (size_t i = 0; i < given->count; i++)
        names[(*count)++] = given->entries[i].value->text;
    snprintf(added, size, "%s-new[1-%u]", today->name, all - today->count);
    names[(*count)++] = added;
    return names;
}

/* The first so many of today's names. NULL without memory. */
static const char **shorten_names(const struct tq_config *today, size_t class_index, uint32_t all,
                                  struct tq_arena *arena)
{
    uint32_t first = 0;
    for (size_t i = 0; i < class_index; i++)
        first += today->site.classes[i].count;
    const char **names = tq_arena_alloc(arena, all * sizeof *names);
    for (uint32_t i = 0; names && i < all; i++) {
        char name[TQ_NODE_NAME_SIZE];
        names[i] = tq_arena_copy(arena, name, tq_config_node_name(today, first + i, name));
        if (!names[i])
            return NULL;
    }
    return names;
}

/* Nodes that stay keep their names, by which queues and events may know them. */
static bool write_names(const struct tq_capacity_site *site, size_t class_index, uint32_t all,
                        struct tq_yaml_writer *writer)
{
    const struct tq_node_class *today = &site->today->site.classes[class_index];
    const struct tq_value *given = tq_capacity_site_given(site, class_index, "names");
    const char *last = given && given->count ? given->entries[given->count - 1].value->text : "";
    if (!given || all == today->count || strcmp(last, TQ_MORE_NAMES) == 0)
        return true;
    if (all == 0) {
        tq_yaml_put_null(writer, "names");
        return true;
    }
    struct tq_arena arena = { 0 };
    size_t count = all > today->count ? 0 : all;
    const char **names = all > today->count ? extend_names(given, today, all, &arena, &count)
                                            : shorten_names(site->today, class_index, all, &arena);
    if (names)
        tq_yaml_put_list(writer, "names", names, count);
    tq_arena_free(&arena);
    return names != NULL;
}

int tq_layout_write(const struct tq_capacity_site *site, const struct tq_layout *layout, FILE *out,
                    struct tq_error *err)
{
    struct tq_yaml_writer *writer = tq_yaml_writer_create(out);
    if (!writer)
        return tq_out_of_memory(err);
    bool has_memory = true;
    tq_yaml_begin_map(writer);
    tq_yaml_put_map(writer, "nodes");
    for (size_t i = 0; i < site->today->site.class_count; i++) {
        struct size size = size_of(site, layout, i);
        if (!size.is_changed)
            continue;
        tq_yaml_put_map(writer, site->today->site.classes[i].name);
        tq_yaml_put_number(writer, "count", size.count, tq_format_integer);
        if (size.has_max)
            tq_yaml_put_number(writer, "max", size.all, tq_format_integer);
        has_memory &= write_names(site, i, size.all, writer);
        tq_yaml_end_map(writer);
    }
    tq_yaml_end_map(writer);
    tq_yaml_end_map(writer);
    int status = tq_yaml_writer_finish(writer, err);
    return status == 0 && !has_memory ? tq_out_of_memory(err) : status;
}

/* Reading back the very file that is deployed keeps what was measured the same as it. */
static const struct tq_value *read_overlay(const struct tq_capacity_site *site,
                                           const struct tq_layout *layout, struct tq_arena *arena,
                                           struct tq_error *err)
{
    char *text = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&text, &size);
    int status = out ? tq_layout_write(site, layout, out, err) : tq_out_of_memory(err);
    if (out && fclose(out) != 0 && status == 0)
        status = tq_out_of_memory(err);
    const struct tq_value *tree =
        status == 0 ? tq_yaml_read_text(arena, "--vary", text, err) : NULL;
    free(text);
    return tree;
}

struct tq_arm *tq_layout_create_arm(const struct tq_capacity_site *site,
                                    const struct tq_layout *layout, struct tq_arena *arena,
                                    struct tq_error *err)
{
    const struct tq_value *tree = read_overlay(site, layout, arena, err);
    if (!tree)
        return NULL;
    const struct tq_overlay overlay = { .trees = &tree, .tree_count = 1 };
    struct tq_arm *arm = tq_arm_create("mix", &site->layers, &overlay, 0, err);
    if (!arm || tq_site_check(&arm->config->site, err) == 0)
        return arm;
    tq_arm_destroy(arm);
    return NULL;
}
