/* Each function that parses returns NULL, or a constant text that says what is wrong. */
#include "config/job_text.h"

#include <string.h>

#include "config/name_ranges.h"
#include "core/features.h"

#define SEPARATORS ";,"
#define SPACES " \t\n"
/* Enough to meet every bracket of a list as people write it. */
#define NODE_NAMES_TRIED 64

static const char no_memory[] = "out of memory";

struct piece {
    const char *text;
    size_t length;
};

static struct piece trimmed(const char *text, size_t length)
{
    while (length > 0 && strchr(SPACES, text[length - 1]))
        length--;
    size_t lead = length > 0 ? strspn(text, SPACES) : 0;
    return (struct piece){ text + lead, length - lead };
}

/* False if no item is left. */
static bool take_item(const char **rest, struct piece *item)
{
    *rest += strspn(*rest, SEPARATORS SPACES);
    size_t length = strcspn(*rest, SEPARATORS);
    *item = trimmed(*rest, length);
    *rest += length;
    return length > 0;
}

static size_t count_items(const char *text)
{
    size_t count = 0;
    for (struct piece item; take_item(&text, &item);)
        count++;
    return count;
}

/* Cuts `piece` at the last `mark`, other than a leading one, and gives what followed. */
static bool cut_last(struct piece *piece, char mark, struct piece *tail)
{
    const char *at = piece->length > 0 ? memrchr(piece->text + 1, mark, piece->length - 1) : NULL;
    if (!at)
        return false;
    size_t head_length = (size_t)(at - piece->text);
    *tail = trimmed(at + 1, piece->length - head_length - 1);
    *piece = trimmed(piece->text, head_length);
    return true;
}

static bool is_whole(struct piece piece, int64_t least, int64_t most, int64_t *number)
{
    return tq_parse_integer(piece.text, piece.length, number) && *number >= least &&
           *number <= most;
}

static bool is_index(struct piece piece, int64_t *index)
{
    return is_whole(piece, -TQ_MAX_SWEEP_INDEX, TQ_MAX_SWEEP_INDEX, index);
}

static const char *parse_sweep(struct tq_job_values *values, const char *text)
{
    struct piece rest = trimmed(text, strlen(text)), cap, step;
    struct tq_sweep *sweep = &values->sweep;
    int64_t most_running = 0;
    sweep->step = 1;
    if (cut_last(&rest, '%', &cap) && !is_whole(cap, 1, TQ_MAX_VNODES, &most_running))
        return "the cap after % must be a whole number from 1";
    if (cut_last(&rest, ':', &step) && !is_whole(step, 1, TQ_MAX_SWEEP_INDEX, &sweep->step))
        return "the step after : must be a whole number from 1";
    const char *dash = rest.length > 0 ? memchr(rest.text + 1, '-', rest.length - 1) : NULL;
    size_t length = dash ? (size_t)(dash - rest.text) : 0;
    if (!dash || !is_index(trimmed(rest.text, length), &sweep->first) ||
        !is_index(trimmed(dash + 1, rest.length - length - 1), &sweep->last))
        return "write a range such as 1-100, 1-100:5 for a step, or 1-100%10 for a cap";
    if (sweep->last < sweep->first)
        return "it ends before it starts";
    if ((sweep->last - sweep->first) / sweep->step >= TQ_MAX_INSTANCES)
        return "a task may have at most 1,000,000 instances";
    if (most_running && tq_job_number(values, TQ_KEY_MAX_RUNNING, most_running) != most_running)
        return "its cap differs from max_running";
    if (most_running)
        tq_job_set_number(values, TQ_KEY_MAX_RUNNING, most_running);
    return NULL;
}

static const char *parse_licences(struct tq_job_values *values, const char *text,
                                  struct tq_arena *arena)
{
    struct tq_licence_need *need = tq_arena_alloc(arena, count_items(text) * sizeof *need);
    if (!need)
        return no_memory;
    values->licences = need;
    for (struct piece name, count; take_item(&text, &name); need++) {
        need->count = 1;
        if (*name.text == ':' || (cut_last(&name, ':', &count) &&
                                  !is_whole(count, 1, TQ_MAX_LICENCE_COUNT, &need->count)))
            return "write names with counts from 1 to 1,000,000,000, as in matlab:2";
        if (!(need->name = tq_arena_copy(arena, name.text, name.length)))
            return no_memory;
    }
    values->licence_count = (size_t)(need - values->licences);
    return NULL;
}

static const char *parse_memory_steps(struct tq_job_values *values, const char *text,
                                      struct tq_arena *arena)
{
    size_t count = values->memory_step_count = count_items(text);
    struct tq_memory_step *step = tq_arena_alloc(arena, count * sizeof *step);
    if (!step)
        return no_memory;
    values->memory_use = step;
    for (struct piece time; take_item(&text, &time); step++) {
        struct piece size = time;
        bool has_time = cut_last(&time, ':', &size);
        if (!(has_time ? tq_parse_duration(time.text, time.length, &step->from_ms) : count == 1) ||
            !tq_parse_size(size.text, size.length, &step->memory_mib))
            return "write one size, or a time and a size for each step, as in 0:1G;1h:14G";
        if (step->from_ms < 0 || step->from_ms > TQ_LAST_TIME_MS || step->memory_mib < 0 ||
            step->memory_mib > TQ_MAX_AMOUNT)
            return "a time or a size is negative or too large";
        if (step != values->memory_use && step->from_ms <= step[-1].from_ms)
            return "each step must be later than the one before";
    }
    return NULL;
}

static int try_node_name(void *self, const char *name, size_t length, struct tq_error *err)
{
    (void)name, (void)length, (void)err;
    return --*(int *)self > 0 ? 0 : -1;
}

/* A term of an expression has no spaces, so the names get commas between them. */
static const char *parse_node_names(const char **text, struct tq_arena *arena)
{
    if (strpbrk(*text, "&|()"))
        return "a node's name cannot hold & | ( or )";
    char *names = tq_arena_alloc(arena, strlen(*text) + 1);
    if (!names)
        return no_memory;
    char *end = names;
    for (const char *at = *text; *(at += strspn(at, SEPARATORS SPACES));) {
        size_t length = strcspn(at, SEPARATORS SPACES);
        end = mempcpy(end == names ? end : stpcpy(end, ","), at, length);
        at += length;
    }
    *text = names;
    int tries_left = NODE_NAMES_TRIED;
    struct tq_error ignored;
    struct tq_value list = { .kind = TQ_VALUE_TEXT, .text = names };
    return *names && (tq_expand_names(&list, try_node_name, &tries_left, &ignored) == 0 ||
                      tries_left == 0)
               ? NULL
               : "write names or ranges, as in std[1-4],gpu1";
}

const char *tq_job_features_fault(const char *expression)
{
    /* No node has such a feature, so the job would only be rejected. */
    const char *at = strpbrk(expression, SEPARATORS) ? expression : "";
    for (size_t length; (at = tq_features_next_term(at, &length)); at += length) {
        bool lists_nodes = strncmp(at, TQ_NODE_TERM, strlen(TQ_NODE_TERM)) == 0;
        if (memchr(at, ';', length) || (!lists_nodes && memchr(at, ',', length)))
            return "write a&b to ask for both, or a|b for either";
    }
    return tq_features_fault(expression);
}

static const char *parse(struct tq_job_values *values, enum tq_job_key key, struct tq_arena *arena)
{
    const char **text = &values->texts[key];
    switch (tq_job_keys[key].form) {
    case TQ_FORM_FEATURES:
        return tq_job_features_fault(*text);
    case TQ_FORM_NODE_NAMES:
        return parse_node_names(text, arena);
    case TQ_FORM_SWEEP:
        return parse_sweep(values, *text);
    case TQ_FORM_LICENCES:
        return parse_licences(values, *text, arena);
    case TQ_FORM_MEMORY_STEPS:
        return parse_memory_steps(values, *text, arena);
    default:
        return NULL;
    }
}

int tq_job_parse_text(struct tq_job_values *values, enum tq_job_key key, const char *text,
                      struct tq_arena *arena, struct tq_error *err)
{
    values->texts[key] = text;
    const char *fault = parse(values, key, arena);
    if (fault == no_memory)
        return tq_out_of_memory(err);
    if (fault)
        return tq_bad_input(err, "%s \"%.64s\": %s", tq_job_keys[key].name, text, fault);
    values->given |= TQ_KEY_BIT(key);
    return 0;
}

const char *tq_task_role_name(size_t role)
{
    static const char *const names[] = { "ordinary", "prepare", "release", NULL };
    return names[role];
}

static bool add_number(tq_job_buffer *buffer, const char *before, int64_t number,
                       size_t (*format)(char *text, int64_t number))
{
    char text[TQ_NUMBER_TEXT_SIZE];
    format(text, number);
    return tq_job_buffer_add(buffer, before) && tq_job_buffer_add(buffer, text);
}

static bool add_value(const struct tq_job_values *values, enum tq_job_key key,
                      tq_job_buffer *buffer)
{
    const struct tq_sweep *sweep = &values->sweep;
    bool is_fine = true;
    switch (tq_job_keys[key].form) {
    case TQ_FORM_SWEEP:
        return add_number(buffer, "", sweep->first, tq_format_integer) &&
               add_number(buffer, "-", sweep->last, tq_format_integer) &&
               (sweep->step == 1 || add_number(buffer, ":", sweep->step, tq_format_integer));
    case TQ_FORM_LICENCES:
        for (size_t i = 0; is_fine && i < values->licence_count; i++)
            is_fine = tq_job_buffer_add(buffer, i ? ";" : "") &&
                      tq_job_buffer_add(buffer, values->licences[i].name) &&
                      add_number(buffer, ":", values->licences[i].count, tq_format_integer);
        return is_fine;
    case TQ_FORM_MEMORY_STEPS:
        for (size_t i = 0; is_fine && i < values->memory_step_count; i++)
            is_fine =
                add_number(buffer, i ? ";" : "", values->memory_use[i].from_ms, tq_format_milli) &&
                add_number(buffer, ":", values->memory_use[i].memory_mib, tq_format_size);
        return is_fine;
    case TQ_FORM_WHOLE:
        return add_number(buffer, "", values->numbers[key], tq_format_integer);
    case TQ_FORM_SIZE:
        return add_number(buffer, "", values->numbers[key], tq_format_size);
    default:
        return add_number(buffer, "", values->numbers[key], tq_format_milli);
    }
}

const char *tq_job_format(const struct tq_job_values *values, enum tq_job_key key,
                          tq_job_buffer *buffer)
{
    enum tq_key_form form = tq_job_keys[key].form;
    if (form == TQ_FORM_TEXT || form == TQ_FORM_FEATURES || form == TQ_FORM_NODE_NAMES)
        return values->texts[key];
    if (form == TQ_FORM_FLAG)
        return values->numbers[key] ? "true" : "false";
    if (form == TQ_FORM_OUTCOME)
        return tq_outcome_name((enum tq_outcome)values->numbers[key]);
    if (form == TQ_FORM_ROLE)
        return tq_task_role_name((size_t)values->numbers[key]);
    if (form == TQ_FORM_LIMIT && values->numbers[key] == TQ_UNLIMITED_MS)
        return "unlimited";
    buffer->count = 0;
    return add_value(values, key, buffer) ? buffer->items : NULL;
}
