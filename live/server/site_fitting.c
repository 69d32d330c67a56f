#include "live/server/site_fitting.h"

#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "config/section.h"
#include "config/yaml_read.h"
#include "live/server/machine.h"
#include "live/site_sources.h"

#define WARN(warnings, ...) json_array_append_new((warnings), json_sprintf(__VA_ARGS__))

static void warn_of_excess(const struct tq_config *config, const struct tq_resources *machine,
                           json_t *warnings)
{
    static const struct {
        enum tq_resource resource;
        const char *noun, *consequence;
        size_t (*format)(char *text, int64_t amount);
    } kinds[] = {
        { TQ_MILLICORES, "cores", "jobs will share cores", tq_format_milli },
        { TQ_MEMORY_MIB, "of memory", "jobs may run out of it", tq_format_size },
        { TQ_MILLIGPUS, "GPUs", "jobs may be given GPUs that are not there", tq_format_milli },
    };
    struct tq_resources site = tq_site_capacity(&config->site);
    for (size_t i = 0; i < TQ_COUNT_OF(kinds); i++) {
        char listed[TQ_NUMBER_TEXT_SIZE], found[TQ_NUMBER_TEXT_SIZE];
        kinds[i].format(listed, site.of[kinds[i].resource]);
        kinds[i].format(found, machine->of[kinds[i].resource]);
        if (site.of[kinds[i].resource] > machine->of[kinds[i].resource])
            WARN(warnings, "the site's nodes have %s %s, but this machine has %s, so %s", listed,
                 kinds[i].noun, found, kinds[i].consequence);
    }
}

static void warn_of_replay_keys(const struct tq_config *config, json_t *warnings)
{
    if (config->happenings.event_count)
        WARN(warnings, "only a replay reads `events`; use `twinq nodes` and `twinq reserve`");
    /* A resolved site always has `passes`. */
    const struct tq_value *sim = tq_value_get(config->store->root, "sim");
    if ((sim && sim->count > 1) || config->passes != TQ_PASSES_PER_INSTANT)
        WARN(warnings, "only a replay reads `sim`");
    for (size_t i = 0; i < config->rules.reservation_count; i++) {
        const struct tq_reservation *reservation = &config->rules.reservations[i];
        if (!reservation->weekdays && !reservation->is_dated)
            WARN(warnings,
                 "the reservation \"%s\" starts at a number of seconds, which a server counts "
                 "from 1970; give it a date",
                 reservation->name);
    }
}

static void warn_of_path(const char *key, const char *path, json_t *warnings)
{
    if (path && access(path, X_OK) != 0)
        WARN(warnings, "server.%s is %s, which cannot be used: %s", key, path, strerror(errno));
}

static void warn_of_settings(const struct tq_server_settings *settings, json_t *warnings)
{
    if (settings->executor == TQ_EXECUTOR_LOCAL) {
        warn_of_path("prologue", settings->prologue, warnings);
        warn_of_path("epilogue", settings->epilogue, warnings);
    }
    for (size_t i = 0; i < settings->operators.count; i++) {
        const char *name = settings->operators.names[i];
        if (*name == '@' ? !getgrnam(name + 1) : !getpwnam(name))
            WARN(warnings, "server.operators lists \"%s\", but this machine has no such %s", name,
                 *name == '@' ? "group" : "user");
    }
}

static const char *node_name(struct utsname *system)
{
    size_t length = 0;
    char *name = system->nodename;
    if (uname(system) != 0)
        return "localhost";
    while (isalnum((unsigned char)name[length]) || (length && name[length] == '-') ||
           name[length] == '_')
        length++;
    name[length] = '\0';
    return length ? name : "localhost";
}

static json_t *with_machine(const struct tq_value *site, const struct tq_resources *machine,
                            struct tq_arena *arena, struct tq_error *err)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml,
             "nodes: {local: {names: '%s', cores: %" PRId64 ", memory: %" PRId64 ", gpus: %" PRId64
             "}}",
             node_name(&(struct utsname){ 0 }), machine->of[TQ_MILLICORES] / TQ_MILLI,
             machine->of[TQ_MEMORY_MIB], machine->of[TQ_MILLIGPUS] / TQ_MILLI);
    const struct tq_value *trees[] = { site, tq_yaml_read_text(arena, NULL, yaml, err) };
    struct tq_config_sources layers = { .trees = trees, .tree_count = TQ_COUNT_OF(trees) };
    json_t *text = trees[1] ? tq_resolve_site(&layers, err) : NULL;
    return text ? json_pack("{s:o, s:b}", "site", text, "is_discovered", true) : NULL;
}

json_t *tq_fit_site(const char *site_text, json_t *warnings, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    const struct tq_value *site = tq_yaml_read_text(&arena, "the site", site_text, err);
    struct tq_config *config =
        site ? tq_config_load(&(struct tq_config_sources){ .trees = &site, .tree_count = 1 }, err)
             : NULL;
    struct tq_resources machine;
    bool is_local = config && config->server.executor == TQ_EXECUTOR_LOCAL;
    bool is_known = is_local && tq_machine_discover(&machine, err) == 0;
    json_t *description = NULL;
    if (config && config->site.class_count)
        description = json_pack("{s:s}", "site", site_text);
    else if (is_known)
        description = with_machine(site, &machine, &arena, err);
    else if (config && !is_local)
        (void)tq_bad_input(err, "the executor slurm needs the site's `nodes`, under Slurm's names; "
                                "`twinq import` writes them from Slurm's own files");
    if (description) {
        if (is_known)
            warn_of_excess(config, &machine, warnings);
        warn_of_replay_keys(config, warnings);
        warn_of_settings(&config->server, warnings);
    }
    tq_config_destroy(config);
    tq_arena_free(&arena);
    return description;
}
