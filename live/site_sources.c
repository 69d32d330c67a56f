#include "live/site_sources.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/arena.h"
#include "config/text_stream.h"

/* With a `folder`, the texts are paths that start from it. A link stays a link, so that a reload
 * follows it anew. */
static json_t *list_texts(const char *const *texts, size_t count, const char *folder)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *text = folder && texts[i][0] != '/' ? json_sprintf("%s/%s", folder, texts[i])
                                                    : json_string(texts[i]);
        if (json_array_append_new(list, text) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *tq_sources_to_json(const struct tq_config_sources *layers, struct tq_error *err)
{
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder) || strcmp(folder, "/") == 0)
        folder[0] = '\0';
    json_t *sources =
        json_pack("{s:o, s:o, s:o}", "files", list_texts(layers->files, layers->file_count, folder),
                  "presets", list_texts(layers->presets, layers->preset_count, NULL), "settings",
                  list_texts(layers->settings, layers->setting_count, NULL));
    if (!sources)
        (void)tq_bad_input(err, "a site file's path, or a setting, is not UTF-8 text");
    else if (layers->setting_count)
        tq_json_put_text(sources, "directory", folder);
    return sources;
}

json_t *tq_site_text(const struct tq_config *config, struct tq_error *err)
{
    char *text = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&text, &size);
    int status = out ? tq_config_write(config, out, err) : tq_out_of_memory(err);
    json_t *site = out && fclose(out) == 0 && status == 0 ? json_stringn(text, size) : NULL;
    if (!site && status == 0)
        (void)tq_out_of_memory(err);
    free(text);
    return site;
}

json_t *tq_resolve_site(const struct tq_config_sources *layers, struct tq_error *err)
{
    struct tq_config *config = tq_config_load(layers, err);
    json_t *site = config ? tq_site_text(config, err) : NULL;
    tq_config_destroy(config);
    return site;
}

static int borrow_texts(const json_t *sources, const char *key, struct tq_arena *arena,
                        const char *const **texts, size_t *count, struct tq_error *err)
{
    const json_t *list = json_object_get(sources, key);
    *count = json_array_size(list);
    const char **items = tq_arena_alloc(arena, (*count + 1) * sizeof *items);
    if (!(*texts = items))
        return tq_out_of_memory(err);
    for (size_t i = 0; i < *count; i++)
        if (!(items[i] = json_string_value(json_array_get(list, i))))
            return tq_bad_input(err, "the site's stored %s are not texts", key);
    return 0;
}

/* Read again, it would be empty, or another process's, or keep the reader waiting. */
static bool is_stream(const char *path)
{
    struct stat status;
    return fnmatch("/dev/fd/*", path, 0) == 0 || fnmatch("/proc/*/fd/*", path, 0) == 0 ||
           strcmp(path, "/dev/stdin") == 0 ||
           (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

static json_t *resolve_in(const char *folder, const struct tq_config_sources *layers,
                          struct tq_error *err)
{
    for (size_t i = 0; i < layers->file_count; i++) {
        if (is_stream(layers->files[i])) {
            (void)tq_bad_input_at(err, layers->files[i], 0,
                                  "the site came from a stream, which cannot be read again; give "
                                  "it to `twinq reload` with -c");
            return NULL;
        }
    }
    int here = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    /* If the folder is gone, only a setting that names a script will miss it. */
    bool has_moved = folder && here >= 0 && chdir(folder) == 0;
    json_t *site = tq_resolve_site(layers, err);
    if (has_moved && fchdir(here) != 0) {
        (void)tq_failure(err, "cannot return to the working folder: %s", strerror(errno));
        json_decref(site);
        site = NULL;
    }
    if (here >= 0)
        close(here);
    return site;
}

json_t *tq_resolve_site_again(const json_t *sources, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    struct tq_config_sources layers = { 0 };
    json_t *site = NULL;
    if (!json_is_object(sources))
        (void)tq_bad_input(err, "the server does not know which files its site came from; give "
                                "them to `twinq reload` with -c");
    else if (borrow_texts(sources, "files", &arena, &layers.files, &layers.file_count, err) == 0 &&
             borrow_texts(sources, "presets", &arena, &layers.presets, &layers.preset_count, err) ==
                 0 &&
             borrow_texts(sources, "settings", &arena, &layers.settings, &layers.setting_count,
                          err) == 0)
        site = resolve_in(tq_json_get_text(sources, "directory", NULL), &layers, err);
    tq_arena_free(&arena);
    return site;
}
