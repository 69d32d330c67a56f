#include "cli/job_options.h"

#include <stdlib.h>
#include <string.h>

#include "cli/lists.h"
#include "config/job_running.h"
#include "config/vocabulary.h"
#include "config/yaml_read.h"
#include "core/base/units.h"
#include "live/job_json.h"
#include "live/when.h"
#include "live/wire.h"

#define KEY_SIZE 64
#define VARIABLE_PREFIX "environment."

enum {
    OPTION_SET = 0x500,
    OPTION_ENV,
    OPTION_AFTER,
    OPTION_HOLD_UNTIL,
    LONG_ONLY /* the first of those that only name their key */
};

/* But for --set and --env, an option sets the key of its name. */
static const struct argp_option job_options[] = {
    { "name", 'N', "NAME", 0, "Its name; by default that of its program", 0 },
    { "queue", 'q', "QUEUE", 0, "Its queue", 0 },
    { "account", 'A', "ACCOUNT", 0, "The account that is charged", 0 },
    { "qos", LONG_ONLY, "QOS", 0, "Its QOS", 0 },
    { "priority", 'p', "N", 0, "Its priority; a higher one goes first", 0 },
    { "template", LONG_ONLY + 1, "NAME", 0, "One of the site's templates", 0 },
    { "limit", 't', "DURATION", 0, "The time allowed, as in 90s, 15m, 4h or 2d", 0 },
    { "cores", 'c', "N", 0, "Cores for each vnode", 0 },
    { "memory", 'm', "SIZE", 0, "Memory for each vnode, as in 512M or 8G", 0 },
    { "disk", LONG_ONLY + 14, "SIZE", 0, "Scratch space for each vnode", 0 },
    { "gpus", LONG_ONLY + 2, "N", 0, "GPUs for each vnode", 0 },
    { "nodes", LONG_ONLY + 3, "N", 0, "So many vnodes, on different nodes", 0 },
    { "vnodes", LONG_ONLY + 4, "N", 0, "So many vnodes, which may share nodes", 0 },
    { "features", LONG_ONLY + 5, "EXPRESSION", 0, "What its nodes must have, as in 'a&b'", 0 },
    { "exclusive", LONG_ONLY + 6, NULL, 0, "Share no node", 0 },
    { "licences", LONG_ONLY + 7, "NAME:N,...", 0, "Licences for each instance", 0 },
    { "sweep", LONG_ONLY + 8, "RANGE", 0,
      "Run once for each index, which replaces * in the command: 1-100, 1-100:5 or 1-100%10", 0 },
    { "retries", LONG_ONLY + 9, "N", 0, "Further attempts after failures", 0 },
    { "after", OPTION_AFTER, "[KIND:]JOB,...", 0,
      "Wait for their success, or else for start, failure or end", 0 },
    { "hold", LONG_ONLY + 10, NULL, 0, "Wait for `twinq release`", 0 },
    { "hold-until", OPTION_HOLD_UNTIL, "TIME", 0, "Wait for a duration, a time of day or a date",
      0 },
    { "directory", 'C', "FOLDER", 0, "Run there", 0 },
    { "env", OPTION_ENV, "NAME=VALUE", 0, "Set a variable; a NAME alone passes yours on", 0 },
    { "stdin", 'i', "PATH", 0, "Read input from there", 0 },
    { "stdout", 'o', "PATH", 0, "Write output there; by default twinq-JOB.out", 0 },
    { "stderr", 'e', "PATH", 0, "Write errors there; by default twinq-JOB.err", 0 },
    { "join", 'j', NULL, 0, "Write errors to the file of the output", 0 },
    { "run-on", LONG_ONLY + 11, "first|all", 0, "The vnodes on which the command runs", 0 },
    { "image", LONG_ONLY + 15, "NAME", 0, "Run in an image from the site's store, as --hosts", 0 },
    { "hosts", LONG_ONLY + 16, NULL, 0, "Make its vnodes hosts, batch-0 and up, with ssh", 0 },
    { "mail-on", LONG_ONLY + 12, "LIST", 0, "Send mail on begin, end, failure or abort", 0 },
    { "mail-to", LONG_ONLY + 13, "ADDRESS", 0, "Send it there, and not to you", 0 },
    { "set", OPTION_SET, "KEY=VALUE", 0,
      "Set any key of a job file, as in --set max_cores=64; null removes it", 0 },
    { 0 },
};

/* The list or the map under `key`, which is `empty` if there was none. */
static json_t *group_at(json_t *keys, const char *key, json_t *empty)
{
    json_t *group = json_object_get(keys, key);
    if (!group || !empty || json_typeof(group) != json_typeof(empty))
        json_object_set(keys, key, empty);
    json_decref(empty);
    return json_object_get(keys, key);
}

static error_t set_variable(json_t *keys, const char *setting, struct argp_state *state)
{
    size_t length = strcspn(setting, "=");
    const char *value = setting[length] ? setting + length + 1 : getenv(setting);
    if (!value)
        argp_error(state, "--env: you have no such variable; write NAME=VALUE");
    if (json_object_setn_new(group_at(keys, "environment", json_object()), setting, length,
                             json_string(value)) != 0)
        argp_error(state, "--env: the variable is not UTF-8 text");
    return 0;
}

/* A command or a path may look like YAML without being meant so. */
static json_t *value_of(const char *key, const char *text, struct argp_state *state)
{
    size_t running_key;
    if (strcmp(text, "null") == 0)
        return json_null();
    if ((*text != '[' && *text != '{') || strcmp(key, "command") == 0 ||
        (tq_find_word(tq_running_key_name, key, &running_key) &&
         running_key < TQ_RUNNING_PATH_COUNT))
        return json_string(text);
    struct tq_arena arena = { 0 };
    struct tq_error err;
    const struct tq_value *tree = tq_yaml_read_text(&arena, "--set", text, &err);
    json_t *value = tree ? tq_job_json_from_tree(tree) : NULL;
    tq_arena_free(&arena);
    if (!tree)
        argp_error(state, "--set: %s", err.cause);
    return value;
}

static error_t set_key(json_t *keys, const char *setting, struct argp_state *state)
{
    size_t length = strcspn(setting, "=");
    if (!setting[length] || length == 0 || length >= KEY_SIZE)
        argp_error(state, "--set takes KEY=VALUE, as in max_cores=64");
    if (strncmp(setting, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0)
        return set_variable(keys, setting + strlen(VARIABLE_PREFIX), state);
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%.*s", (int)length, setting);
    if (json_object_set_new(keys, key, value_of(key, setting + length + 1, state)) != 0)
        argp_error(state, "--set: that is not UTF-8 text");
    struct tq_error err;
    if (strcmp(key, "hold_until") == 0 && tq_settle_hold_until(keys, &err) < 0)
        argp_error(state, "--set: %s", err.cause);
    return 0;
}

static error_t set_named_key(json_t *keys, int option_key, const char *argument,
                             struct argp_state *state)
{
    const struct argp_option *option = job_options;
    while (option->name && option->key != option_key)
        option++;
    if (!option->name)
        return ARGP_ERR_UNKNOWN;
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%s", option->name);
    for (char *dash; (dash = strchr(key, '-'));)
        *dash = '_';
    if (json_object_set_new(keys, key, argument ? json_string(argument) : json_true()) != 0)
        argp_error(state, "--%s: that is not UTF-8 text", option->name);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct tq_error err;
    switch (key) {
    case OPTION_SET:
        return set_key(state->input, argument, state);
    case OPTION_ENV:
        return set_variable(state->input, argument, state);
    case OPTION_AFTER:
        group_at(state->input, "after", json_array());
        tq_add_from_option(state, state->input, "after", argument);
        return 0;
    case OPTION_HOLD_UNTIL:
        if (tq_put_hold_until(state->input, "--hold-until", argument, &err) < 0)
            argp_error(state, "%s", err.cause);
        return 0;
    default:
        return set_named_key(state->input, key, argument, state);
    }
}

const struct argp tq_job_argp = { .options = job_options, .parser = parse_option };
