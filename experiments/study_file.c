#include "experiments/study_file.h"

#include <stdlib.h>
#include <string.h>

#include "config/keys.h"
#include "config/yaml_read.h"
#include "experiments/contest.h"
#include "experiments/study_layers.h"

#define LEAST_LOAD 0.001
#define MOST_LOAD 10

TQ_VOCABULARY(study_keys, "title", "site", "set", "cores", "traces", "loads", "arms", "grid",
              "metrics", "replicates", "seed", "draw", "shake", "warmup", "feedback", "confidence")

/* In pairs: another spelling, and the key that it stands for. */
static const char *const spellings[][2] = {
    { "name", "title" },           { "sites", "site" },     { "config", "site" },
    { "settings", "set" },         { "trace", "traces" },   { "workload", "traces" },
    { "workloads", "traces" },     { "load", "loads" },     { "arm", "arms" },
    { "policy", "arms" },          { "policies", "arms" },  { "preset", "arms" },
    { "presets", "arms" },         { "vary", "grid" },      { "sweep", "grid" },
    { "parameters", "grid" },      { "matrix", "grid" },    { "metric", "metrics" },
    { "replicate", "replicates" }, { "warm-up", "warmup" }, { "warm_up", "warmup" },
};

static const char *usual_spelling(const char *key)
{
    for (size_t i = 0; i < TQ_COUNT_OF(spellings); i++)
        if (strcmp(spellings[i][0], key) == 0)
            return spellings[i][1];
    return key;
}

static int refuse_key(const struct tq_value *key, struct tq_error *err)
{
    struct tq_nearest_word nearest = tq_nearest_word(study_keys, key->text);
    char hint[96] = "";
    if (strchr(key->text, '.') || strcmp(key->text, "nodes") == 0)
        snprintf(hint, sizeof hint, " a key of the site belongs under grid, set or site;");
    else if (nearest.is_close)
        snprintf(hint, sizeof hint, " did you mean \"%s\"?", nearest.word);
    return tq_bad_value(err, key, "unknown key \"%.64s\" in a study;%s use %s", key->text, hint,
                        tq_list_words(study_keys).text);
}

/* Files `entry` under the usual spelling of its key. */
static int gather_entry(struct tq_study_file *file, const struct tq_entry *entry,
                        struct tq_entries *usual, struct tq_error *err)
{
    struct tq_value key = *entry->key;
    key.text = usual_spelling(key.text);
    size_t index;
    if (strcmp(entry->key->text, "policy") == 0 && entry->value->kind == TQ_VALUE_MAP)
        return tq_bad_value(err, &key, "the policy's keys belong under grid, set, site or an arm");
    if (strcmp(entry->key->text, "sites") == 0 && entry->value->count > 1)
        return tq_bad_value(err, &key,
                            "to compare sites, list them under arms; to lay them over "
                            "each other, under site");
    if (!tq_find_word(study_keys, key.text, &index))
        return refuse_key(&key, err);
    const struct tq_entry *earlier = tq_entries_find(usual, key.text);
    if (earlier)
        return tq_bad_value(err, &key, "\"%s\" is given twice, in some spelling; see line %lu",
                            key.text, earlier->key->line);
    struct tq_entry filed = { tq_value_create(&file->arena, &key, NULL, 0), entry->value };
    return filed.key && tq_entries_add(usual, filed) ? 0 : tq_out_of_memory(err);
}

/* Traces, loads and arms may stand in the grid too. `policy` is a site's key unless it has names.
 */
static bool is_study_axis(const struct tq_entry *entry)
{
    const char *key = usual_spelling(entry->key->text);
    const struct tq_value *value = entry->value;
    if (strcmp(entry->key->text, "policy") == 0)
        return value->kind == TQ_VALUE_LIST && value->count && value->entries[0].value->text;
    return strcmp(key, "traces") == 0 || strcmp(key, "loads") == 0 || strcmp(key, "arms") == 0;
}

static int gather_keys(struct tq_study_file *file, const struct tq_value *root,
                       struct tq_entries *usual, struct tq_error *err)
{
    for (size_t i = 0; i < root->count; i++)
        if (gather_entry(file, &root->entries[i], usual, err) < 0)
            return -1;
    const struct tq_entry *found = tq_entries_find(usual, "grid");
    const struct tq_value *grid = found ? found->value : NULL;
    if (grid && tq_check_map(grid, "grid", err) < 0)
        return -1;
    for (size_t i = 0; grid && i < grid->count; i++)
        if (is_study_axis(&grid->entries[i]) &&
            gather_entry(file, &grid->entries[i], usual, err) < 0)
            return -1;
    return 0;
}

static int set_loads(struct tq_study_file *file, const struct tq_factor *loads,
                     struct tq_error *err)
{
    for (size_t i = 0; i < loads->count; i++) {
        const struct tq_level *level = &loads->levels[i];
        if (loads->scale != TQ_FACTOR_NUMBERS || level->number < LEAST_LOAD ||
            level->number > MOST_LOAD)
            return tq_bad_value(err, level->value,
                                "each load must be from 0.001 to 10, written as 0.8 or 80%%");
    }
    file->loads = *loads;
    file->loads.key = "load";
    return 0;
}

static struct tq_factor *find_key(const struct tq_study_file *file, const char *key)
{
    for (size_t i = 0; i < file->keys.count; i++)
        if (strcmp(file->keys.items[i].key, key) == 0)
            return &file->keys.items[i];
    return NULL;
}

int tq_study_file_vary(struct tq_study_file *file, const struct tq_factor *factor,
                       struct tq_error *err)
{
    if (strcmp(usual_spelling(factor->key), "loads") == 0)
        return set_loads(file, factor, err);
    struct tq_factor *old = find_key(file, factor->key);
    if (old) {
        *old = *factor;
        return 0;
    }
    if (file->keys.count == TQ_MAX_VARIED_KEYS)
        return tq_bad_value(err, factor->levels[0].value, "a grid may vary at most %d keys",
                            TQ_MAX_VARIED_KEYS);
    return TQ_PUSH(file->keys, *factor) ? 0 : tq_out_of_memory(err);
}

/* A map goes a level down, as a dot would. */
static int read_grid(struct tq_study_file *file, const char *above, const struct tq_entry *entry,
                     struct tq_error *err)
{
    size_t size = strlen(above) + strlen(entry->key->text) + sizeof ".";
    char *key = tq_arena_alloc(&file->arena, size);
    if (!key)
        return tq_out_of_memory(err);
    snprintf(key, size, "%s%s%s", above, *above ? "." : "", entry->key->text);
    const struct tq_value *values = entry->value;
    if (values->kind == TQ_VALUE_MAP) {
        for (size_t i = 0; i < values->count; i++)
            if (read_grid(file, key, &values->entries[i], err) < 0)
                return -1;
        return 0;
    }
    if (find_key(file, key))
        return tq_bad_value(err, entry->key, "the grid has %.64s twice", key);
    struct tq_factor factor;
    if (tq_factor_read(&factor, key, values, TQ_RANGE_FOR_GRID, &file->arena, err) < 0)
        return -1;
    return tq_study_file_vary(file, &factor, err);
}

static int add_trace(struct tq_study_file *file, const struct tq_entry *entry, struct tq_error *err)
{
    const struct tq_value *value = entry->value;
    if (value->kind != TQ_VALUE_TEXT)
        return tq_bad_value(err, value, "a trace is a path, or a recipe in quotes");
    bool is_file = !tq_is_recipe(value->text) && strcmp(value->text, "-") != 0;
    struct tq_study_trace trace = { entry->key ? entry->key->text : NULL,
                                    is_file ? tq_study_path(file, value->text) : value->text };
    return trace.path && TQ_PUSH(file->traces, trace) ? 0 : tq_out_of_memory(err);
}

static int read_traces(struct tq_study_file *file, const struct tq_value *traces,
                       struct tq_error *err)
{
    if (traces->text)
        return add_trace(file, &(struct tq_entry){ NULL, traces }, err);
    for (size_t i = 0; i < traces->count; i++)
        if (add_trace(file, &traces->entries[i], err) < 0)
            return -1;
    return 0;
}

static int read_loads(struct tq_study_file *file, const struct tq_value *values,
                      struct tq_error *err)
{
    struct tq_factor loads;
    if (tq_factor_read(&loads, "load", values, TQ_RANGE_FOR_GRID, &file->arena, err) < 0)
        return -1;
    return set_loads(file, &loads, err);
}

static int read_axes(struct tq_study_file *file, const struct tq_value *grid, struct tq_error *err)
{
    for (size_t i = 0; i < grid->count; i++)
        if (!is_study_axis(&grid->entries[i]) && read_grid(file, "", &grid->entries[i], err) < 0)
            return -1;
    return 0;
}

int tq_study_file_measure(struct tq_study_file *file, const char *metric, struct tq_error *err)
{
    struct tq_gauge gauge;
    if (tq_gauge_parse(metric, &gauge, err) < 0)
        return -1;
    for (size_t i = 0; i < file->gauges.count; i++)
        if (tq_gauge_equal(&file->gauges.items[i], &gauge))
            return 0;
    if (file->gauges.count == TQ_MAX_STUDY_METRICS)
        return tq_bad_input(err, "a study may have at most %d metrics", TQ_MAX_STUDY_METRICS);
    return TQ_PUSH(file->gauges, gauge) ? 0 : tq_out_of_memory(err);
}

static int add_metric(void *self, const struct tq_value *text, struct tq_error *err)
{
    if (tq_study_file_measure(self, text->text, err) == 0)
        return 0;
    snprintf(err->file, sizeof err->file, "%s", text->file);
    err->line = text->line;
    return -1;
}

static int read_confidence(struct tq_study_file *file, const struct tq_value *value,
                           struct tq_error *err)
{
    char *end = NULL;
    double confidence = value->text ? strtod(value->text, &end) : 0;
    if (end && (*end == '%' || confidence > 1)) {
        confidence /= 100;
        end += *end == '%';
    }
    if (!end || *end || !(confidence >= 0.5 && confidence < 1))
        return tq_bad_value(err, value, "confidence must be at least 50%% and below 100%%");
    file->confidence = confidence;
    return 0;
}

static int read_method(struct tq_study_file *file, const struct tq_value *map, struct tq_error *err)
{
    struct tq_drawing *drawing = &file->ensemble.drawing;
    int64_t replicates = 0, seed = -1;
    const struct {
        struct tq_number_key key;
        int64_t *number;
    } numbers[] = {
        { { "replicates", TQ_NUMBER_WHOLE, 1, TQ_MOST_REPLICATES }, &replicates },
        { { "seed", TQ_NUMBER_WHOLE, 0, INT64_MAX - 1 }, &seed },
        { { "cores", TQ_NUMBER_WHOLE, 1, TQ_MAX_MACHINE_CORES }, &file->cores },
        { { "shake", TQ_NUMBER_DURATION, 1, TQ_LAST_TIME_MS }, &drawing->shake_ms },
        { { "warmup", TQ_NUMBER_DURATION, 0, TQ_LAST_TIME_MS }, &file->ensemble.warmup_ms },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(numbers); i++)
        if (tq_read_number(map, &numbers[i].key, numbers[i].number, err) < 0)
            return -1;
    size_t draw = SIZE_MAX;
    if (tq_read_choice(map, "draw", tq_draw_name, &draw, err) < 0 ||
        tq_read_flag(map, "feedback", &file->ensemble.has_feedback, err) < 0)
        return -1;
    file->replicates = (size_t)replicates;
    file->has_seed = seed >= 0;
    file->has_draw = draw != SIZE_MAX;
    drawing->seed = file->has_seed ? (uint64_t)seed : 0;
    drawing->draw = file->has_draw ? (enum tq_draw)draw : TQ_DRAW_NONE;
    return 0;
}

static int read_study(struct tq_study_file *file, const struct tq_value *map, struct tq_error *err)
{
    static const struct {
        const char *key;
        int (*read)(struct tq_study_file *, const struct tq_value *, struct tq_error *);
    } parts[] = {
        { "site", tq_study_read_site },    { "set", tq_study_read_settings },
        { "traces", read_traces },         { "loads", read_loads },
        { "arms", tq_study_read_arms },    { "grid", read_axes },
        { "confidence", read_confidence },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(parts); i++) {
        const struct tq_value *value = tq_value_given(map, parts[i].key);
        if (value && parts[i].read(file, value, err) < 0)
            return -1;
    }
    const struct tq_value *title = NULL;
    struct tq_texts metrics;
    if (tq_read_text(map, "title", &title, err) < 0 ||
        tq_read_texts(map, "metrics", add_metric, file, &file->arena, &metrics, err) < 0)
        return -1;
    const char *slash = strrchr(file->path, '/');
    file->title = title ? title->text : slash ? slash + 1 : file->path;
    return read_method(file, map, err);
}

int tq_study_file_read(struct tq_study_file *file, const char *path, struct tq_error *err)
{
    file->path = path;
    const struct tq_value *root = tq_yaml_read_file(&file->arena, path, err);
    if (!root || tq_check_map(root, "a study", err) < 0)
        return -1;
    struct tq_entries usual = { 0 };
    int status = gather_keys(file, root, &usual, err);
    struct tq_value map = { .kind = TQ_VALUE_MAP,
                            .entries = usual.list.items,
                            .count = usual.list.count };
    if (status == 0)
        status = read_study(file, &map, err);
    tq_entries_free(&usual);
    return status;
}

void tq_study_file_free(struct tq_study_file *file)
{
    free(file->layers.items);
    free(file->site_paths.items);
    free(file->traces.items);
    free(file->arms.items);
    free(file->keys.items);
    free(file->gauges.items);
    tq_arena_free(&file->arena);
}
