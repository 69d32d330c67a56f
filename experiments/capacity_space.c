#include "experiments/capacity_space.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "core/site.h"

#define EXAMPLE "nodes.gpu.count=4..32"

/* Part of a text. */
struct piece {
    const char *from, *to;
};

static struct piece trimmed(const char *from, const char *to)
{
    while (from < to && isspace((unsigned char)*from))
        from++;
    while (from < to && isspace((unsigned char)to[-1]))
        to--;
    return (struct piece){ from, to };
}

static size_t length_of(struct piece piece)
{
    return (size_t)(piece.to - piece.from);
}

/* Removes `word` from the start or the end of the piece, if it is there and is not all of it. */
static bool take_word(struct piece *piece, const char *word, bool is_last)
{
    size_t length = strlen(word);
    if (length_of(*piece) <= length ||
        memcmp(is_last ? piece->to - length : piece->from, word, length) != 0)
        return false;
    if (is_last)
        piece->to -= length;
    else
        piece->from += length;
    return true;
}

static bool parse_count(const char *from, const char *to, int64_t *count)
{
    struct piece piece = trimmed(from, to);
    return tq_parse_integer(piece.from, length_of(piece), count) && *count >= 0;
}

/* "8", "4..32" or "4..32:4". Sets a flag for each number that it stands for. */
static int mark_item(struct piece item, bool *is_value, const char *text, struct tq_error *err)
{
    const char *dots = memmem(item.from, length_of(item), "..", 2);
    const char *colon = dots ? memchr(dots, ':', (size_t)(item.to - dots)) : NULL;
    int64_t first = 0, last = 0, step = 1;
    if (!parse_count(item.from, dots ? dots : item.to, &first) ||
        !parse_count(dots ? dots + 2 : item.from, colon ? colon : item.to, &last) ||
        (colon && !parse_count(colon + 1, item.to, &step)) || step == 0)
        return tq_bad_input(err,
                            "--vary %.200s: write whole numbers of nodes as a range (4..32), a "
                            "range with a step (4..32:4) or a list (4,8,16)",
                            text);
    if (first > last)
        return tq_bad_input(err, "--vary %.200s: a range goes from the smaller number", text);
    if (last > TQ_MAX_NODES)
        return tq_bad_input(err, "--vary %.200s: a site has at most 1,000,000 nodes", text);
    for (int64_t value = first; value <= last; value += tq_min(step, TQ_MAX_NODES + 1))
        is_value[value] = true;
    return 0;
}

static int read_values(struct tq_knob *knob, const char *list, const char *text,
                       struct tq_error *err)
{
    bool *is_value = calloc(TQ_MAX_NODES + 1, sizeof *is_value);
    int status = is_value ? 0 : tq_out_of_memory(err);
    struct piece all = trimmed(list, list + strlen(list));
    if (take_word(&all, "[", false) && !take_word(&all, "]", true))
        all.from--;
    for (const char *from = all.from; status == 0 && from <= all.to;) {
        const char *comma = memchr(from, ',', (size_t)(all.to - from));
        const char *to = comma ? comma : all.to;
        status = mark_item((struct piece){ from, to }, is_value, text, err);
        from = to + 1;
    }
    for (uint32_t value = 0; status == 0 && value <= TQ_MAX_NODES; value++)
        if (is_value[value] && !TQ_PUSH(knob->values, value))
            status = tq_out_of_memory(err);
    free(is_value);
    return status;
}

int tq_mix_space_add(struct tq_mix_space *space, const char *text, struct tq_error *err)
{
    const char *equals = strrchr(text, '=');
    if (!equals)
        return tq_bad_input(err, "--vary %.200s: write KEY=RANGE, as in " EXAMPLE, text);
    struct piece key = trimmed(text, equals);
    bool is_max = take_word(&key, ".max", true);
    if ((!is_max && !take_word(&key, ".count", true)) || !take_word(&key, "nodes.", false))
        return tq_bad_input(err,
                            "--vary %.200s: unknown key; use nodes.CLASS.count or nodes.CLASS.max, "
                            "as in " EXAMPLE,
                            text);
    if (space->knob_count == TQ_MOST_KNOBS)
        return tq_bad_input(err, "--vary may be given at most %d times", TQ_MOST_KNOBS);
    struct tq_knob *knob = &space->knobs[space->knob_count++];
    knob->is_max = is_max;
    knob->class_name = strndup(key.from, length_of(key));
    if (!knob->class_name)
        return tq_out_of_memory(err);
    for (const struct tq_knob *other = space->knobs; other < knob; other++)
        if (other->is_max == is_max && strcmp(other->class_name, knob->class_name) == 0)
            return tq_bad_input(err, "--vary %.200s: that key is already varied", text);
    return read_values(knob, equals + 1, text, err);
}

void tq_mix_space_free(struct tq_mix_space *space)
{
    for (size_t k = 0; k < space->knob_count; k++) {
        free(space->knobs[k].class_name);
        free(space->knobs[k].values.items);
    }
    *space = (struct tq_mix_space){ 0 };
}

double tq_mix_space_size(const struct tq_mix_space *space)
{
    double size = 1;
    for (size_t k = 0; k < space->knob_count; k++)
        size *= (double)space->knobs[k].values.count;
    return size;
}

int64_t tq_knob_place(const struct tq_knob *knob, int64_t value)
{
    int64_t below = -1, above = (int64_t)knob->values.count;
    while (above - below > 1) {
        int64_t middle = (below + above) / 2;
        if (knob->values.items[middle] <= value)
            below = middle;
        else
            above = middle;
    }
    return below;
}

uint32_t tq_knob_value(const struct tq_knob *knob, int64_t place)
{
    return knob->values.items[tq_max(0, tq_min(place, (int64_t)knob->values.count - 1))];
}

bool tq_mix_space_has(const struct tq_mix_space *space, const struct tq_mix *mix)
{
    for (size_t k = 0; k < space->knob_count; k++) {
        const struct tq_knob *knob = &space->knobs[k];
        if (tq_knob_value(knob, tq_knob_place(knob, mix->of[k])) != mix->of[k])
            return false;
    }
    return true;
}

int tq_mix_compare(const struct tq_mix_space *space, const struct tq_mix *a, const struct tq_mix *b)
{
    int64_t more_millicost = 0, more_nodes = 0, first_difference = 0;
    for (size_t k = 0; k < space->knob_count; k++) {
        int64_t more = (int64_t)a->of[k] - b->of[k];
        more_millicost += more * space->knobs[k].millicost;
        more_nodes += more;
        first_difference = first_difference ? first_difference : more;
    }
    int64_t lead = more_millicost ? more_millicost : more_nodes ? more_nodes : first_difference;
    return (lead > 0) - (lead < 0);
}
