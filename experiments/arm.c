#include "experiments/arm.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config/layers.h"
#include "config/text_stream.h"

struct layers {
    struct tq_config_sources sources;
    TQ_ARRAY(const char *) presets, settings;
};

static int refuse_pipe(const char *path, struct tq_error *err)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode))
        return tq_bad_input_at(err, path, 0,
                               "a site file is read once for each arm, so it cannot be a pipe");
    return 0;
}

static int add_word(struct layers *layers, const char *word, struct tq_error *err)
{
    size_t index;
    struct stat facts;
    if (tq_find_word(tq_preset_names, word, &index))
        return TQ_PUSH(layers->presets, word) ? 0 : tq_out_of_memory(err);
    if (stat(word, &facts) == 0) {
        layers->sources.late_file = word;
        return refuse_pipe(word, err);
    }
    if (strchr(word, '='))
        return TQ_PUSH(layers->settings, word) ? 0 : tq_out_of_memory(err);
    return tq_bad_input(err, "the arm \"%.200s\" is no file, KEY=VALUE or preset: %s", word,
                        tq_list_words(tq_preset_names).text);
}

static int gather(struct layers *layers, const struct tq_overlay *overlay, struct tq_error *err)
{
    struct tq_config_sources *sources = &layers->sources;
    bool has_memory = true;
    for (size_t i = 0; i < sources->file_count; i++)
        if (refuse_pipe(sources->files[i], err) < 0)
            return -1;
    for (size_t i = 0; i < sources->preset_count; i++)
        has_memory &= TQ_PUSH(layers->presets, sources->presets[i]);
    for (size_t i = 0; i < sources->setting_count; i++)
        has_memory &= TQ_PUSH(layers->settings, sources->settings[i]);
    if (overlay->word && add_word(layers, overlay->word, err) < 0)
        return -1;
    for (size_t i = 0; i < overlay->setting_count; i++)
        has_memory &= TQ_PUSH(layers->settings, overlay->settings[i]);
    sources->presets = layers->presets.items;
    sources->preset_count = layers->presets.count;
    sources->settings = layers->settings.items;
    sources->setting_count = layers->settings.count;
    sources->trees = overlay->trees;
    sources->tree_count = overlay->tree_count;
    return has_memory ? 0 : tq_out_of_memory(err);
}

static int write_site(struct tq_arm *arm, struct tq_error *err)
{
    size_t size;
    FILE *out = tq_text_stream_open(&arm->site_text, &size);
    if (!out)
        return tq_out_of_memory(err);
    int status = tq_config_write(arm->config, out, err);
    return fclose(out) != 0 && status == 0 ? tq_out_of_memory(err) : status;
}

static int load(struct tq_arm *arm, const struct tq_config_sources *sources, int64_t pool_cores,
                struct tq_error *err)
{
    arm->file = sources->late_file;
    arm->config = tq_config_load(sources, err);
    if (!arm->config)
        return -1;
    if (arm->config->site.class_count == 0 && pool_cores > 0 &&
        tq_config_use_pool(arm->config, pool_cores, err) < 0)
        return -1;
    return write_site(arm, err);
}

struct tq_arm *tq_arm_create(const char *name, const struct tq_config_sources *common,
                             const struct tq_overlay *overlay, int64_t pool_cores,
                             struct tq_error *err)
{
    static const struct tq_overlay nothing = { 0 };
    struct tq_arm *arm = calloc(1, sizeof *arm);
    struct layers layers = { .sources = *common };
    int status = arm && (arm->name = strdup(name))
                     ? gather(&layers, overlay ? overlay : &nothing, err)
                     : tq_out_of_memory(err);
    if (status == 0)
        status = load(arm, &layers.sources, pool_cores, err);
    free(layers.presets.items);
    free(layers.settings.items);
    if (status == 0)
        return arm;
    tq_arm_destroy(arm);
    return NULL;
}

void tq_arm_destroy(struct tq_arm *arm)
{
    if (!arm)
        return;
    tq_config_destroy(arm->config);
    free(arm->site_text);
    free(arm->name);
    free(arm);
}
