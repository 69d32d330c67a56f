/* `script: FILE` and `lua: TEXT`, under a priority, a predictor or a filter. */
#include <stdlib.h>
#include <string.h>

#include "config/policy_parts.h"

const struct tq_value *tq_find_lua(const struct tq_value *map)
{
    const struct tq_value *file = tq_value_get(map, "script");
    return file ? file : tq_value_get(map, "lua");
}

int tq_spell_out_lua(const struct tq_value **value, struct tq_arena *arena, struct tq_error *err)
{
    if ((*value)->kind != TQ_VALUE_MAP || !tq_find_lua(*value))
        return 0;
    if (tq_check_either(*value, "script", "lua", err) != 0)
        return -1;
    *value = tq_value_without(arena, *value, tq_value_given(*value, "lua") ? "script" : "lua");
    return *value ? 0 : tq_out_of_memory(err);
}

/* How much of the site file's path is its folder. An option or a pipe has none. */
static int folder_length(const struct tq_value *path)
{
    const char *site = path->file;
    if (*path->text == '/' || !path->line || strcmp(site, "/dev/stdin") == 0 ||
        strncmp(site, "/dev/fd/", strlen("/dev/fd/")) == 0)
        return 0;
    const char *slash = strrchr(site, '/');
    return slash ? (int)(slash + 1 - site) : 0;
}

static int load_file(const struct tq_value *path, enum tq_script_role role,
                     struct tq_script **script, struct tq_error *err)
{
    char *whole_path;
    if (asprintf(&whole_path, "%.*s%s", folder_length(path), path->file, path->text) < 0)
        return tq_out_of_memory(err);
    *script = tq_script_load(whole_path, role, err);
    free(whole_path);
    if (*script)
        return 0;
    if (err->kind != TQ_ERROR_INPUT || err->line)
        return -1;
    /* With no line of the script to point to, the line that names it is the next best. */
    struct tq_error inner = *err;
    return tq_bad_value(err, path, "%s: %s", inner.file, inner.cause);
}

static int compile_text(const struct tq_value *source, enum tq_script_role role,
                        struct tq_script **script, struct tq_error *err)
{
    char name[sizeof err->file];
    if (source->line)
        snprintf(name, sizeof name, "%s:%lu: lua", source->file, source->line);
    else
        snprintf(name, sizeof name, "--set: lua");
    *script = tq_script_compile(name, source->text, role, err);
    return *script ? 0 : -1;
}

int tq_load_lua(const struct tq_value *map, enum tq_script_role role, struct tq_script **script,
                struct tq_error *err)
{
    const struct tq_value *path = NULL;
    const struct tq_value *source = NULL;
    if (tq_read_text(map, "script", &path, err) != 0 || tq_read_text(map, "lua", &source, err) != 0)
        return -1;
    if (path)
        return load_file(path, role, script, err);
    if (source)
        return compile_text(source, role, script, err);
    return tq_bad_value(err, map, "no script is given; write {script: FILE}");
}

int tq_read_lua(struct tq_config_store *store, const struct tq_value *map, enum tq_script_role role,
                struct tq_error *err)
{
    return tq_load_lua(map, role, &store->scripts[role], err);
}
