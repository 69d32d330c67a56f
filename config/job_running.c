#include "config/job_running.h"

#include <limits.h>
#include <string.h>

#include "config/keys.h"
#include "core/base/names.h"

#define MAX_KILL_DELAY_MS TQ_DAY_MS
#define MAX_ADDRESSES_LENGTH 1024
#define MAX_IMAGE_LENGTH 200
#define IMAGE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+:@"

TQ_VOCABULARY(keys, "directory", "stdin", "stdout", "stderr", "join", "run_on", "kill_delay",
              "environment", "image", "hosts", "mounts", "mail_on", "mail_to")
TQ_VOCABULARY(places, "first", "all")
TQ_VOCABULARY(occasions, "begin", "end", "failure", "abort")
TQ_VOCABULARY(path_words, "{job}", "{task}", "{index}", "{vnode}", "{attempt}", "{label}")

const char *tq_running_key_name(size_t key)
{
    return keys(key);
}

const char *tq_run_on_name(size_t runs_on_all)
{
    return places(runs_on_all);
}

const char *tq_mail_occasion_name(size_t bit)
{
    return occasions(bit);
}

size_t tq_path_word_at(const char *text, enum tq_path_word *word)
{
    for (*word = 0; *text == '{' && *word < TQ_PATH_WORD_COUNT; ++*word)
        if (strncmp(text, path_words(*word), strlen(path_words(*word))) == 0)
            return strlen(path_words(*word));
    return 0;
}

static int read_path(const struct tq_value *one_entry, const char *key, const char **path,
                     struct tq_error *err)
{
    const struct tq_value *value = one_entry->entries->value;
    if (value->kind == TQ_VALUE_MAP)
        return tq_bad_value(err, value, "%s must be a path; quote one that starts with a brace",
                            key);
    if (tq_read_text(one_entry, key, &value, err) < 0)
        return -1;
    if (strlen(value->text) >= PATH_MAX)
        return tq_bad_value(err, value, "%s is longer than a path may be", key);
    enum tq_path_word word;
    for (const char *at = value->text; (at = strchr(at, '{')); at += at[1] == '{' ? 2 : 1)
        if (at[1] != '{' && !tq_path_word_at(at, &word))
            return tq_bad_value(err, value, "%s \"%.200s\": use %s, or write {{ for a brace", key,
                                value->text, tq_list_words(path_words).text);
    *path = value->text;
    return 0;
}

static int read_variables(const struct tq_value *map, struct tq_arena *arena,
                          struct tq_running *running, struct tq_error *err)
{
    if (tq_check_map(map, keys(TQ_RUNNING_ENVIRONMENT), err) < 0)
        return -1;
    struct tq_variable *variables = tq_arena_alloc(arena, (map->count + 1) * sizeof *variables);
    if (!variables)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_value *name = map->entries[i].key, *value = map->entries[i].value;
        if (!*name->text || strchr(name->text, '='))
            return tq_bad_value(
                err, name, "\"%.64s\" cannot name a variable; write \"NAME: value\"", name->text);
        if (!value->text)
            return tq_bad_value(err, value, "the variable %.64s must have a single value",
                                name->text);
        variables[i] =
            (struct tq_variable){ name->text, value->kind == TQ_VALUE_UNSET ? NULL : value->text };
    }
    running->variables = variables;
    running->variable_count = map->count;
    return 0;
}

/* One text may hold several, as an option gives them. */
static int add_occasions(void *self, const struct tq_value *text, struct tq_error *err)
{
    for (const char *at = text->text; *(at += strspn(at, ",; "));) {
        size_t length = strcspn(at, ",; "), bit = 0;
        while (occasions(bit) &&
               (strlen(occasions(bit)) != length || strncmp(occasions(bit), at, length) != 0))
            bit++;
        if (!occasions(bit))
            return tq_bad_value(err, text, "unknown mail_on \"%.64s\"; use %s", text->text,
                                tq_list_words(occasions).text);
        *(unsigned *)self |= 1U << bit;
        at += length;
    }
    return 0;
}

/* The site's mail command gets them as an argument, or puts them in a header. */
static int read_addresses(const struct tq_value *one_entry, const char **addresses,
                          struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(one_entry, keys(TQ_RUNNING_MAIL_TO), &value, err) < 0)
        return -1;
    bool is_sound = *value->text != '-' && strlen(value->text) <= MAX_ADDRESSES_LENGTH;
    for (const char *at = value->text; *at; at++)
        is_sound &= (unsigned char)*at >= ' ';
    *addresses = value->text;
    return is_sound ? 0
                    : tq_bad_value(err, value,
                                   "mail_to \"%.64s\" is not an address, or several with commas",
                                   value->text);
}

/* It is one entry of the store, so it cannot lead out of that. */
bool tq_is_image_name(const char *name)
{
    size_t length = strspn(name, IMAGE_CHARACTERS);
    return *name != '.' && length <= MAX_IMAGE_LENGTH && !name[length];
}

static int read_image(const struct tq_value *one_entry, const char **image, struct tq_error *err)
{
    const struct tq_value *value = NULL;
    if (tq_read_text(one_entry, keys(TQ_RUNNING_IMAGE), &value, err) < 0)
        return -1;
    *image = value->text;
    if (tq_is_image_name(*image))
        return 0;
    return tq_bad_value(
        err, value,
        "image \"%.64s\" must be a name in the site's store, not a path: at most %d "
        "letters, digits and any of . _ - + : @ with no dot first",
        *image, MAX_IMAGE_LENGTH);
}

int tq_running_read(const struct tq_value *one_entry, enum tq_running_key key,
                    struct tq_arena *arena, struct tq_running *running, struct tq_error *err)
{
    const struct tq_value *value = one_entry->entries->value;
    const struct tq_number_key delay = { keys(key), TQ_NUMBER_DURATION, 0, MAX_KILL_DELAY_MS };
    struct tq_texts texts;
    size_t place = 0;
    if (value->kind == TQ_VALUE_UNSET || (value->kind == TQ_VALUE_TEXT && !*value->text)) {
        running->taken_back |= 1U << key;
        return 0;
    }
    running->given |= 1U << key;
    switch (key) {
    case TQ_RUNNING_JOIN:
        return tq_read_flag(one_entry, keys(key), &running->joins, err);
    case TQ_RUNNING_RUN_ON:
        if (tq_read_choice(one_entry, keys(key), places, &place, err) < 0)
            return -1;
        running->runs_on_all = place;
        return 0;
    case TQ_RUNNING_KILL_DELAY:
        return tq_read_number(one_entry, &delay, &running->kill_delay_ms, err);
    case TQ_RUNNING_ENVIRONMENT:
        return read_variables(value, arena, running, err);
    case TQ_RUNNING_IMAGE:
        return read_image(one_entry, &running->image, err);
    case TQ_RUNNING_HOSTS:
        return tq_read_flag(one_entry, keys(key), &running->has_hosts, err);
    case TQ_RUNNING_MOUNTS:
        return tq_mounts_read(one_entry, arena, &running->mounts, err);
    case TQ_RUNNING_MAIL_ON:
        return tq_read_texts(one_entry, keys(key), add_occasions, &running->mail_on, arena, &texts,
                             err);
    case TQ_RUNNING_MAIL_TO:
        return read_addresses(one_entry, &running->mail_to, err);
    default:
        return read_path(one_entry, keys(key), &running->paths[key], err);
    }
}

static bool inherit_variables(struct tq_running *running, const struct tq_running *lower,
                              struct tq_arena *arena)
{
    size_t count = running->variable_count;
    struct tq_variable *all = tq_arena_alloc(arena, (count + lower->variable_count) * sizeof *all);
    struct tq_names own = { 0 };
    bool is_fine = all;
    for (size_t i = 0; is_fine && i < count; i++) {
        all[i] = running->variables[i];
        is_fine = tq_names_add(&own, all[i].name) != TQ_NO_NAME;
    }
    for (size_t i = 0; is_fine && i < lower->variable_count; i++)
        if (tq_names_find(&own, lower->variables[i].name) == TQ_NO_NAME)
            all[count++] = lower->variables[i];
    tq_names_free(&own);
    running->variables = all;
    running->variable_count = count;
    return is_fine;
}

bool tq_running_inherit(const struct tq_running **upper, const struct tq_running *lower,
                        struct tq_arena *arena)
{
    if (!*upper || !lower) {
        *upper = *upper ? *upper : lower;
        return true;
    }
    struct tq_running *running = tq_arena_copy(arena, *upper, sizeof *running);
    if (!running)
        return false;
    *upper = running;
    unsigned open = ~(running->given | running->taken_back);
    for (enum tq_running_key key = 0; key < TQ_RUNNING_PATH_COUNT; key++)
        if (open >> key & 1)
            running->paths[key] = lower->paths[key];
    if (open >> TQ_RUNNING_JOIN & 1)
        running->joins = lower->joins;
    if (open >> TQ_RUNNING_RUN_ON & 1)
        running->runs_on_all = lower->runs_on_all;
    if (open >> TQ_RUNNING_KILL_DELAY & 1)
        running->kill_delay_ms = lower->kill_delay_ms;
    if (open >> TQ_RUNNING_IMAGE & 1)
        running->image = lower->image;
    if (open >> TQ_RUNNING_HOSTS & 1)
        running->has_hosts = lower->has_hosts;
    if (open >> TQ_RUNNING_MOUNTS & 1)
        running->mounts = lower->mounts;
    if (open >> TQ_RUNNING_MAIL_ON & 1)
        running->mail_on = lower->mail_on;
    if (open >> TQ_RUNNING_MAIL_TO & 1)
        running->mail_to = lower->mail_to;
    running->given |= open & lower->given;
    running->taken_back |= open & lower->taken_back;
    return !lower->variable_count || (running->taken_back >> TQ_RUNNING_ENVIRONMENT & 1) ||
           inherit_variables(running, lower, arena);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

size_t tq_running_size(const struct tq_running *running)
{
    if (!running)
        return 0;
    size_t size = sizeof *running + length_of(running->mail_to) + length_of(running->image);
    for (size_t i = 0; i < running->mounts.count; i++)
        for (enum tq_mount_key key = 0; key < TQ_MOUNT_KEY_COUNT; key++)
            size += sizeof(char *) + length_of(running->mounts.items[i].of[key]);
    for (enum tq_running_key key = 0; key < TQ_RUNNING_PATH_COUNT; key++)
        size += length_of(running->paths[key]);
    for (size_t i = 0; i < running->variable_count; i++)
        size += sizeof *running->variables + strlen(running->variables[i].name) +
                length_of(running->variables[i].value);
    return size;
}
