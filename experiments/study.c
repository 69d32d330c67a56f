#include "experiments/study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config/layers.h"

#define DEFAULT_REPLICATES 10

static int settle_defaults(struct tq_study_file *file, struct tq_error *err)
{
    static const enum tq_metric usual[] = { TQ_METRIC_RESPONSE, TQ_METRIC_WAIT_MEAN,
                                            TQ_METRIC_WAIT_P95, TQ_METRIC_SLOWDOWN,
                                            TQ_METRIC_USE_CORES };
    if (file->traces.count == 0)
        return tq_bad_input_at(err, file->path, 0,
                               "the study has no trace; add `trace: FILE`, or give --trace");
    enum tq_draw draw = file->ensemble.drawing.draw;
    if ((file->loads.count || file->ensemble.drawing.growth != 0) && file->has_draw &&
        draw <= TQ_DRAW_SHAKE)
        return tq_bad_input_at(err, file->path, 0,
                               "%s resamples the trace, so it cannot go with the draw %s",
                               file->loads.count ? "a load" : "growth", tq_draw_name(draw));
    if (file->replicates == 0)
        file->replicates = draw == TQ_DRAW_NONE ? 1 : DEFAULT_REPLICATES;
    for (size_t i = file->gauges.count ? TQ_COUNT_OF(usual) : 0; i < TQ_COUNT_OF(usual); i++)
        if (tq_study_file_measure(file, tq_metric_facts[usual[i]].name, err) < 0)
            return -1;
    return 0;
}

static bool start_axis(struct tq_study *study, size_t axis, const char *key, size_t count)
{
    struct tq_factor *factor = &study->axes[axis];
    *factor = (struct tq_factor){ .key = key, .count = count ? count : 1 };
    factor->levels = tq_arena_alloc(&study->file.arena, factor->count * sizeof *factor->levels);
    for (size_t i = 0; factor->levels && i < factor->count; i++)
        factor->levels[i] = (struct tq_level){ .label = "", .number = NAN };
    return factor->levels;
}

static int lay_out_axes(struct tq_study *study, struct tq_error *err)
{
    const struct tq_study_file *file = &study->file;
    if (!start_axis(study, TQ_AXIS_TRACE, "trace", file->traces.count) ||
        !start_axis(study, TQ_AXIS_LOAD, "load", 0) ||
        !start_axis(study, TQ_AXIS_ARM, "arm", file->arms.count))
        return tq_out_of_memory(err);
    if (file->loads.count)
        study->axes[TQ_AXIS_LOAD] = file->loads;
    for (size_t i = 0; i < file->arms.count; i++)
        study->axes[TQ_AXIS_ARM].levels[i].label = file->arms.items[i].name;
    study->axis_count = TQ_AXIS_FIRST_KEY;
    for (size_t i = 0; i < file->keys.count; i++)
        study->axes[study->axis_count++] = file->keys.items[i];
    return 0;
}

static int count_points(struct tq_study *study, struct tq_error *err)
{
    double points = 1;
    for (size_t axis = 0; axis < study->axis_count; axis++)
        points *= (double)study->axes[axis].count;
    if (points > TQ_MAX_STUDY_POINTS)
        return tq_bad_input_at(err, study->file.path, 0,
                               "the grid has %s points, and may have at most 10,000; `twinq tune` "
                               "searches a large space",
                               tq_show_number(points).text);
    double replays = points * (double)study->file.replicates;
    if (replays > TQ_MAX_STUDY_REPLAYS)
        return tq_bad_input_at(err, study->file.path, 0,
                               "the study needs %s replays, and may have at most 1,000,000",
                               tq_show_number(replays).text);
    study->contest_count = study->axes[TQ_AXIS_TRACE].count * study->axes[TQ_AXIS_LOAD].count;
    study->cell_count = (size_t)points / study->contest_count;
    return 0;
}

static int refuse_idle_settings(const struct tq_study *study,
                                const struct tq_config_sources *layers, struct tq_error *err)
{
    for (size_t i = 0; i < layers->setting_count; i++) {
        const char *setting = layers->settings[i];
        size_t length = strcspn(setting, " =");
        for (size_t axis = TQ_AXIS_FIRST_KEY; axis < study->axis_count; axis++)
            if (strlen(study->axes[axis].key) == length &&
                strncmp(study->axes[axis].key, setting, length) == 0)
                return tq_bad_input(err, "the study varies %.100s; give --vary for it, not --set",
                                    study->axes[axis].key);
    }
    return 0;
}

static int has_nodes(const struct tq_config_sources *layers, bool *has, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    const struct tq_value *site = tq_merge_layers(layers, &arena, err);
    const struct tq_value *nodes = site ? tq_value_get(site, "nodes") : NULL;
    *has = false;
    for (size_t i = 0; nodes && nodes->kind == TQ_VALUE_MAP && i < nodes->count; i++)
        *has |= nodes->entries[i].value->kind == TQ_VALUE_MAP &&
                tq_value_get(nodes->entries[i].value, "cores");
    tq_arena_free(&arena);
    return site ? 0 : -1;
}

/* Two clusters must not be merged into one. */
static int join_layers(struct tq_study *study, struct tq_config_sources *common,
                       struct tq_error *err)
{
    struct tq_study_file *file = &study->file;
    struct tq_config_sources files = { .files = common->files, .file_count = common->file_count };
    bool is_replaced;
    if (has_nodes(&files, &is_replaced, err) < 0)
        return -1;
    size_t skipped = is_replaced ? file->site_layer_count : 0;
    common->base_tree_count = file->layers.count - skipped;
    common->base_trees = common->base_tree_count ? file->layers.items + skipped : NULL;
    study->uses_own_site = !is_replaced;
    if (is_replaced)
        file->cores = 0;
    return 0;
}

static struct tq_treatment treatment_of(const struct tq_study *study, size_t cell,
                                        size_t levels[TQ_MAX_VARIED_KEYS])
{
    struct tq_treatment treatment = { .factors = study->axes + TQ_AXIS_FIRST_KEY,
                                      .levels = levels,
                                      .count = study->axis_count - TQ_AXIS_FIRST_KEY };
    if (study->file.arms.count)
        treatment.overlay =
            study->file.arms.items[tq_study_level(study, cell, TQ_AXIS_ARM)].overlay;
    for (size_t i = 0; i < treatment.count; i++)
        levels[i] = tq_study_level(study, cell, TQ_AXIS_FIRST_KEY + i);
    return treatment;
}

/* Loads go by the site that the cells share. If only the cells have nodes, they go by the first. */
static int find_home(struct tq_study *study, const struct tq_config_sources *common,
                     struct tq_treatment_trees *trees, struct tq_overlay *home,
                     struct tq_error *err)
{
    size_t levels[TQ_MAX_VARIED_KEYS];
    struct tq_treatment first = treatment_of(study, 0, levels);
    bool is_shared;
    if (has_nodes(common, &is_shared, err) < 0)
        return -1;
    return is_shared ? 0
                     : tq_treatment_overlay(&first, common, trees, home, &study->file.arena, err);
}

/* Traces with one name are told apart by their paths. */
static int name_traces(struct tq_study *study, struct tq_error *err)
{
    const struct tq_study_file *file = &study->file;
    for (size_t i = 0; i < file->traces.count; i++) {
        const struct tq_study_trace *trace = &file->traces.items[i];
        const char *name = study->sources[i]->name;
        for (size_t other = 0; other < file->traces.count; other++) {
            if (other != i && strcmp(trace->path, file->traces.items[other].path) == 0)
                return tq_bad_input(err, "the trace %.200s is given twice", trace->path);
            if (other != i && strcmp(study->sources[i]->name, study->sources[other]->name) == 0)
                name = trace->path;
        }
        study->axes[TQ_AXIS_TRACE].levels[i].label = trace->name ? trace->name : name;
    }
    return 0;
}

static int open_sources(struct tq_study *study, const struct tq_config_sources *common,
                        const struct tq_source_options *reading, struct tq_error *err)
{
    struct tq_treatment_trees trees;
    struct tq_overlay home = { 0 };
    if (find_home(study, common, &trees, &home, err) < 0)
        return -1;
    struct tq_source_options options = *reading;
    options.cores = reading->cores ? reading->cores : study->file.cores;
    for (size_t i = 0; i < study->file.traces.count; i++) {
        options.path = study->file.traces.items[i].path;
        if (!(study->sources[i] = tq_source_open(&options, common, &home, err)))
            return -1;
    }
    return name_traces(study, err);
}

static int make_arms(struct tq_study *study, const struct tq_config_sources *common,
                     struct tq_error *err)
{
    for (size_t i = 0; i < study->file.traces.count * study->cell_count; i++) {
        size_t cell = i % study->cell_count, levels[TQ_MAX_VARIED_KEYS];
        struct tq_treatment treatment = treatment_of(study, cell, levels);
        struct tq_sentence name = tq_study_label(study, cell, TQ_CELL_AXES);
        study->arms[i] = tq_treatment_arm(&treatment, *name.text ? name.text : "the site", common,
                                          study->sources[i / study->cell_count]->pool_cores,
                                          &study->file.arena, err);
        if (!study->arms[i])
            return -1;
    }
    return 0;
}

static int make_contest(struct tq_study *study, size_t index, struct tq_error *err)
{
    const struct tq_study_file *file = &study->file;
    size_t loads = study->axes[TQ_AXIS_LOAD].count, trace = index / loads;
    struct tq_ensemble_options options = file->ensemble;
    options.drawing.load = file->loads.count ? file->loads.levels[index % loads].number : 0;
    if (!(study->ensembles[index] = tq_ensemble_create(study->sources[trace], &options, err)))
        return -1;
    study->contests[index] = (struct tq_contest){
        .ensemble = study->ensembles[index],
        .arms = study->arms + trace * study->cell_count,
        .arm_count = study->cell_count,
        .gauges = file->gauges.items,
        .gauge_count = file->gauges.count,
        .replicate_count = file->replicates,
        .scoring = TQ_SCORE_COMMON,
    };
    return tq_contest_check(&study->contests[index], err);
}

static bool allocate(struct tq_study *study)
{
    struct tq_arena *arena = &study->file.arena;
    size_t traces = study->file.traces.count;
    study->sources = tq_arena_alloc(arena, traces * sizeof(struct tq_source *));
    study->arms = tq_arena_alloc(arena, traces * study->cell_count * sizeof(struct tq_arm *));
    study->ensembles = tq_arena_alloc(arena, study->contest_count * sizeof(struct tq_ensemble *));
    study->contests = tq_arena_alloc(arena, study->contest_count * sizeof *study->contests);
    return study->sources && study->arms && study->ensembles && study->contests;
}

int tq_study_prepare(struct tq_study *study, const struct tq_config_sources *layers,
                     const struct tq_source_options *reading, struct tq_error *err)
{
    struct tq_config_sources common = *layers;
    if (settle_defaults(&study->file, err) < 0 || lay_out_axes(study, err) < 0 ||
        count_points(study, err) < 0 || refuse_idle_settings(study, layers, err) < 0 ||
        join_layers(study, &common, err) < 0)
        return -1;
    if (!allocate(study))
        return tq_out_of_memory(err);
    if (open_sources(study, &common, reading, err) < 0 || make_arms(study, &common, err) < 0)
        return -1;
    for (size_t i = 0; i < study->contest_count; i++)
        if (make_contest(study, i, err) < 0)
            return -1;
    return 0;
}

void tq_study_free(struct tq_study *study)
{
    for (size_t i = 0; study->contests && i < study->contest_count; i++)
        tq_contest_free(&study->contests[i]);
    for (size_t i = 0; study->ensembles && i < study->contest_count; i++)
        tq_ensemble_destroy(study->ensembles[i]);
    for (size_t i = 0; study->arms && i < study->file.traces.count * study->cell_count; i++)
        tq_arm_destroy(study->arms[i]);
    for (size_t i = 0; study->sources && i < study->file.traces.count; i++)
        tq_source_destroy(study->sources[i]);
    tq_study_file_free(&study->file);
}
