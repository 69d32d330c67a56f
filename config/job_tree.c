#include "config/job_tree.h"

#include <string.h>

#include "config/job_running.h"
#include "config/time_keys.h"

int tq_job_tree_blame(const struct tq_value *source, struct tq_error *err)
{
    if (err->kind == TQ_ERROR_INPUT && !*err->file) {
        snprintf(err->file, sizeof err->file, "%s", source->file);
        err->line = source->line;
    }
    return -1;
}

/* How many of config/job_running.h's keys may stand there. */
static size_t running_keys_at(unsigned level)
{
    return level & TQ_OF_JOB ? TQ_RUNNING_KEY_COUNT : level & TQ_OF_TASK ? TQ_RUNNING_MAIL_ON : 0;
}

static const char *key_at(enum tq_key_level level, size_t index)
{
    for (enum tq_job_key key = 0; key < TQ_KEY_COUNT; key++)
        if ((tq_job_keys[key].level & level) && index-- == 0)
            return tq_job_keys[key].name;
    return index < running_keys_at(level) ? tq_running_key_name(index) : NULL;
}

static const char *job_key(size_t index)
{
    return key_at(TQ_OF_JOB, index);
}

static const char *task_key(size_t index)
{
    return key_at(TQ_OF_TASK, index);
}

static const char *file_key(size_t index)
{
    return index == 0 ? TQ_JOBS_KEY : key_at(TQ_OF_FILE, index - 1);
}

static const char *const foreign_names[] = {
    "cpus",       "cores",           "ncpus",        "cores",       "mem",        "memory",
    "walltime",   "limit",           "time",         "limit",       "duration",   "runtime",
    "array",      "sweep",           "partition",    "queue",       "depends_on", "after",
    "depend",     "after",           "needs",        "after",       "steps",      "tasks",
    "run",        "command",         "dependencies", "after",       "script",     "command",
    "depends",    "after",           "retry",        "retries",     "min_memory", "min_node_memory",
    "max_memory", "max_node_memory", "env",          "environment", "cwd",        "directory",
    "workdir",    "directory",       "output",       "stdout",      "error",      "stderr",
    "input",      "stdin",           NULL,
};

static int refuse_key(const struct tq_value *one_entry, enum tq_job_place place,
                      struct tq_error *err)
{
    static const struct tq_key_group of_job = { "in a job", job_key, foreign_names, NULL };
    static const struct tq_key_group of_task = { "in a task", task_key, foreign_names, NULL };
    static const struct tq_key_group of_file = { "at the top", file_key, NULL, NULL };
    static const struct tq_key_group *const all[] = { &of_job, &of_task, &of_file, NULL };
    (void)tq_check_keys(one_entry,
                        place == TQ_IN_TASK       ? &of_task
                        : place == TQ_BESIDE_JOBS ? &of_file
                                                  : &of_job,
                        all, err);
    /* A job has too many keys to list. */
    char *list = place == TQ_BESIDE_JOBS ? NULL : strstr(err->cause, "\" (use ");
    if (list)
        list[1] = '\0';
    return -1;
}

static const char *outcome_word(size_t index)
{
    return index + 1 < TQ_OUTCOME_COUNT ? tq_outcome_name((enum tq_outcome)(index + 1)) : NULL;
}

static int read_moment(struct tq_job_tree_reader *reader, const struct tq_value *one_entry,
                       const char *name, int64_t *time_ms)
{
    const struct tq_value *value = one_entry->entries->value;
    struct tq_moment moment = { 0 };
    if (tq_read_moment(one_entry, name, 0, &moment, reader->err) < 0) {
        /* That advice is for site files. */
        char *advice = strstr(reader->err->cause, ", or give a reservation");
        if (advice)
            *advice = '\0';
        return -1;
    }
    if (!reader->clock.first)
        reader->clock = (struct tq_job_clock){ value, moment.is_dated };
    if (reader->clock.is_dated != moment.is_dated)
        return tq_bad_value(reader->err, value,
                            "%s \"%.64s\" and line %lu mix dates with seconds; use one or the "
                            "other throughout",
                            name, value->text, reader->clock.first->line);
    *time_ms = moment.time_ms;
    return 0;
}

static int read_number(struct tq_job_tree_reader *reader, const struct tq_value *one_entry,
                       const struct tq_job_key_info *key, int64_t *number)
{
    static const enum tq_number_kind kinds[] = {
        [TQ_FORM_WHOLE] = TQ_NUMBER_WHOLE,    [TQ_FORM_MILLI] = TQ_NUMBER_MILLI,
        [TQ_FORM_SIZE] = TQ_NUMBER_SIZE,      [TQ_FORM_DURATION] = TQ_NUMBER_DURATION,
        [TQ_FORM_LIMIT] = TQ_NUMBER_DURATION,
    };
    if (key->form == TQ_FORM_MOMENT)
        return read_moment(reader, one_entry, key->name, number);
    if (key->form <= TQ_FORM_LIMIT) {
        struct tq_number_key bounds = { key->name, kinds[key->form], key->least, key->most };
        *number = TQ_UNLIMITED_MS;
        return (key->form == TQ_FORM_LIMIT ? tq_read_maximum : tq_read_number)(one_entry, &bounds,
                                                                               number, reader->err);
    }
    bool flag = false;
    size_t word = 0;
    bool is_outcome = key->form == TQ_FORM_OUTCOME;
    int status =
        key->form == TQ_FORM_FLAG
            ? tq_read_flag(one_entry, key->name, &flag, reader->err)
            : tq_read_choice(one_entry, key->name, is_outcome ? outcome_word : tq_task_role_name,
                             &word, reader->err);
    *number = key->form == TQ_FORM_FLAG ? flag : (int64_t)word + is_outcome;
    return status;
}

/* Writes a list or a map as a table's cell has it: [[0, 1G], [1h, 2G]] as "0:1G;1h:2G". */
static bool flatten(const struct tq_value *value, const char *joint, tq_job_buffer *text)
{
    bool is_fine = tq_job_buffer_add(text, value->text ? value->text : "");
    for (size_t i = 0; is_fine && i < value->count; i++) {
        const struct tq_entry *entry = &value->entries[i];
        /* JSON has an empty text for a blank. */
        bool has_value = !entry->value->text || *entry->value->text;
        is_fine = tq_job_buffer_add(text, i == 0       ? ""
                                          : entry->key ? ";"
                                                       : joint) &&
                  tq_job_buffer_add(text, entry->key ? entry->key->text : "") &&
                  tq_job_buffer_add(text, entry->key && has_value ? ":" : "") &&
                  flatten(entry->value, ":", text);
    }
    return is_fine;
}

TQ_VOCABULARY(sweep_keys, "start", "end", "step", "max_running")

static int flatten_sweep(const struct tq_value *map, tq_job_buffer *text, struct tq_error *err)
{
    static const struct tq_key_group group = { "under sweep", sweep_keys, NULL, NULL };
    static const struct tq_key_group *const all[] = { &group, NULL };
    static const char *const marks[] = { "", "-", ":", "%" };
    if (tq_check_keys(map, &group, all, err) < 0)
        return -1;
    if (!tq_value_get(map, "start") || !tq_value_get(map, "end"))
        return tq_bad_value(err, map, "a sweep needs a start and an end");
    for (size_t i = 0; i < TQ_COUNT_OF(marks); i++) {
        struct tq_number_key key = { sweep_keys(i), TQ_NUMBER_WHOLE,
                                     i < 2 ? -TQ_MAX_SWEEP_INDEX : 1, TQ_MAX_SWEEP_INDEX };
        const struct tq_value *part = tq_value_get(map, key.name);
        int64_t number;
        if (tq_read_number(map, &key, &number, err) < 0)
            return -1;
        if (part && !(tq_job_buffer_add(text, marks[i]) && tq_job_buffer_add(text, part->text)))
            return tq_out_of_memory(err);
    }
    return 0;
}

/* Of a value that may have several forms. The text may lie in the reader's buffer. */
static int text_of(struct tq_job_tree_reader *reader, const struct tq_value *one_entry,
                   const struct tq_job_key_info *key, const char **text)
{
    const struct tq_value *value = one_entry->entries->value;
    bool is_listed = key->form == TQ_FORM_NODE_NAMES || key->form == TQ_FORM_LICENCES ||
                     key->form == TQ_FORM_MEMORY_STEPS;
    reader->buffer.count = 0;
    if (key->form == TQ_FORM_SWEEP && value->kind == TQ_VALUE_MAP) {
        if (flatten_sweep(value, &reader->buffer, reader->err) < 0)
            return -1;
    } else if (!is_listed) {
        if (tq_read_text(one_entry, key->name, &value, reader->err) < 0)
            return -1;
    } else if (!flatten(value, ";", &reader->buffer)) {
        return tq_out_of_memory(reader->err);
    }
    *text = value->text ? value->text : reader->buffer.items;
    return 0;
}

static int read_key(struct tq_job_tree_reader *reader, const struct tq_value *one_entry,
                    enum tq_job_key key, struct tq_arena *arena, struct tq_job_values *values)
{
    const struct tq_job_key_info *info = &tq_job_keys[key];
    const struct tq_value *source = values->sources[key] = one_entry->entries->value;
    const char *text = "";
    if (source->kind != TQ_VALUE_UNSET && info->form == TQ_FORM_TREE) {
        values->given |= TQ_KEY_BIT(key);
        return 0;
    }
    if (source->kind != TQ_VALUE_UNSET && tq_form_is_number(info->form)) {
        values->given |= TQ_KEY_BIT(key);
        return read_number(reader, one_entry, info, &values->numbers[key]);
    }
    if (source->kind != TQ_VALUE_UNSET && text_of(reader, one_entry, info, &text) < 0)
        return -1;
    if (!*text) {
        values->taken_back |= TQ_KEY_BIT(key);
        return 0;
    }
    if (tq_job_parse_text(values, key, text, arena, reader->err) < 0)
        return tq_job_tree_blame(source, reader->err);
    return 0;
}

/* The readers of config/keys.h search a map, so each is given one that has only its key. */
static struct tq_value map_of(const struct tq_entry *entry)
{
    return (struct tq_value){ .kind = TQ_VALUE_MAP, .entries = entry, .count = 1 };
}

static bool is_passed_over(const struct tq_job_tree_reader *reader, const char *key)
{
    for (size_t i = 0; reader->passed_over && reader->passed_over(i); i++)
        if (strcmp(key, reader->passed_over(i)) == 0)
            return true;
    return false;
}

/* Returns 1 if the key is one of config/job_running.h's, and 0 if not. */
static int read_running_key(const struct tq_value *one_entry, unsigned level,
                            struct tq_arena *arena, struct tq_running **running,
                            struct tq_error *err)
{
    size_t key;
    if (!tq_find_word(tq_running_key_name, one_entry->entries->key->text, &key) ||
        key >= running_keys_at(level))
        return 0;
    if (!*running && !(*running = tq_arena_alloc(arena, sizeof **running)))
        return tq_out_of_memory(err);
    return tq_running_read(one_entry, (enum tq_running_key)key, arena, *running, err) < 0 ? -1 : 1;
}

int tq_job_tree_read(struct tq_job_tree_reader *reader, const struct tq_value *map,
                     enum tq_job_place place, struct tq_arena *arena, struct tq_job_values *values)
{
    static const unsigned levels[] = { [TQ_IN_ONLY_JOB] = TQ_OF_JOB | TQ_OF_FILE,
                                       [TQ_IN_JOB] = TQ_OF_JOB,
                                       [TQ_IN_TASK] = TQ_OF_TASK,
                                       [TQ_BESIDE_JOBS] = TQ_OF_FILE };
    if (tq_check_map(map, place == TQ_IN_TASK ? "a task" : "a job", reader->err) < 0)
        return -1;
    const struct tq_entry *entries[TQ_KEY_COUNT];
    struct tq_running *running = NULL;
    uint64_t keys = values->given = values->taken_back = 0;
    for (size_t i = 0; i < map->count; i++) {
        const struct tq_entry *entry = &map->entries[i];
        if (place == TQ_BESIDE_JOBS && strcmp(entry->key->text, TQ_JOBS_KEY) == 0)
            continue;
        enum tq_job_key key = tq_job_key_named(entry->key->text);
        if (key == TQ_KEY_COUNT && place != TQ_IN_TASK && is_passed_over(reader, entry->key->text))
            continue;
        struct tq_value one_entry = map_of(entry);
        int taken = key == TQ_KEY_COUNT
                        ? read_running_key(&one_entry, levels[place], arena, &running, reader->err)
                        : 0;
        if (taken < 0)
            return -1;
        if (taken)
            continue;
        if (key == TQ_KEY_COUNT || !(tq_job_keys[key].level & levels[place]))
            return refuse_key(&one_entry, place, reader->err);
        if (keys & TQ_KEY_BIT(key))
            return tq_bad_value(reader->err, entry->key, "%s is given twice, in two spellings",
                                tq_job_keys[key].name);
        keys |= TQ_KEY_BIT(key);
        entries[key] = entry;
    }
    values->running = running;
    for (; keys; keys &= keys - 1) {
        enum tq_job_key key = tq_first_key(keys);
        struct tq_value one_entry = map_of(entries[key]);
        if (read_key(reader, &one_entry, key, arena, values) < 0)
            return -1;
    }
    return 0;
}

struct after_walk {
    struct tq_job_tree_reader *reader;
    tq_after_visitor *visit;
    void *self;
};

/* An item of a list is one name, whatever it holds. */
static int walk_after(const struct after_walk *walk, const struct tq_value *value,
                      enum tq_after kind, bool is_item)
{
    struct tq_job_tree_reader *reader = walk->reader;
    if (value->kind == TQ_VALUE_TEXT && is_item) {
        const char *name = tq_after_skip_kind(value->text, &kind);
        return *name ? walk->visit(walk->self, kind, name, value)
                     : tq_bad_value(reader->err, value, "after \"%s\" lacks a name", value->text);
    }
    const char *rest = value->kind == TQ_VALUE_TEXT ? value->text : "";
    enum tq_after own = kind;
    for (int taken; (taken = tq_after_take(&rest, &own, &reader->buffer)); own = kind) {
        if (taken < 0)
            return tq_out_of_memory(reader->err);
        if (!*reader->buffer.items)
            return tq_bad_value(reader->err, value, "after \"%.64s\" lacks a name", value->text);
        if (walk->visit(walk->self, own, reader->buffer.items, value) < 0)
            return -1;
    }
    for (size_t i = 0; i < value->count; i++) {
        const struct tq_value *key = value->entries[i].key;
        if (key && !tq_parse_after_kind(key->text, strlen(key->text), &own))
            return tq_bad_value(reader->err, key,
                                "unknown key \"%.64s\" under after; use success, start, failure "
                                "or end",
                                key->text);
        if (walk_after(walk, value->entries[i].value, key ? own : kind, !key) < 0)
            return -1;
    }
    return 0;
}

int tq_job_tree_visit_after(struct tq_job_tree_reader *reader, const struct tq_value *after,
                            tq_after_visitor *visit, void *self)
{
    return walk_after(&(struct after_walk){ reader, visit, self }, after, TQ_AFTER_SUCCESS, false);
}
