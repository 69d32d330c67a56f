#include "live/pbs/ids.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "core/base/units.h"
#include "core/job_spec.h"
#include "workloads/span.h"

#define MAX_RANGES 10000

static bool take(struct tq_span *rest, char wanted)
{
    bool is_there = rest->length > 0 && rest->text[0] == wanted;
    *rest = tq_span_after(*rest, is_there);
    return is_there;
}

static bool take_number(struct tq_span *rest, int64_t *number)
{
    size_t length = 0;
    while (length < rest->length && tq_is_digit(rest->text[length]))
        length++;
    bool is_there = tq_parse_integer(rest->text, length, number);
    *rest = tq_span_after(*rest, length);
    return is_there;
}

/* It fills `host` if that is still empty. */
static bool take_host(struct tq_span *rest, char *host, size_t room)
{
    size_t length = 0;
    for (const char *text = rest->text; length < rest->length; length++)
        if (!isgraph((unsigned char)text[length]) || strchr("@[]", text[length]))
            break;
    if (!host[0])
        snprintf(host, room, "%.*s", (int)(length < room ? length : room), rest->text);
    *rest = tq_span_after(*rest, length);
    return length < room;
}

bool tq_pbs_parse_id(const char *text, size_t length, struct tq_pbs_id *id)
{
    struct tq_span rest = { text, length };
    *id = (struct tq_pbs_id){ .index = TQ_PBS_NO_INDEX };
    if (!take_number(&rest, &id->job))
        return false;
    id->has_brackets = take(&rest, '[');
    if (id->has_brackets && !take(&rest, ']') &&
        !(take_number(&rest, &id->index) && take(&rest, ']')))
        return false;
    if (take(&rest, '.') && !take_host(&rest, id->host, sizeof id->host))
        return false;
    if (take(&rest, '@') && !take_host(&rest, id->host, sizeof id->host))
        return false;
    return rest.length == 0;
}

bool tq_pbs_is_this_server(const char *host, const char *server)
{
    size_t length = strlen(server);
    return strncasecmp(host, server, strlen(host)) == 0 || strcasecmp(host, "localhost") == 0 ||
           (strncasecmp(host, server, length) == 0 && strchr(".:", host[length]));
}

struct tq_pbs_text tq_pbs_format_id(int64_t job, bool is_array, int64_t index, const char *server)
{
    struct tq_pbs_text id;
    if (index != TQ_PBS_NO_INDEX)
        snprintf(id.text, sizeof id.text, "%" PRId64 "[%" PRId64 "].%s", job, index, server);
    else
        snprintf(id.text, sizeof id.text, "%" PRId64 "%s.%s", job, is_array ? "[]" : "", server);
    return id;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int check_distinct(const json_t *indices, size_t count, struct tq_error *err)
{
    int64_t *all = calloc(count, sizeof *all);
    if (!all)
        return tq_out_of_memory(err);
    size_t filled = 0;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        struct tq_pbs_range range = tq_pbs_range_at(indices, i);
        for (int64_t index = range.first; index <= range.last; index += range.step)
            all[filled++] = index;
    }
    qsort(all, count, sizeof *all, compare_numbers);
    int status = 0;
    for (size_t i = 1; status == 0 && i < count; i++)
        if (all[i] == all[i - 1])
            status = tq_bad_input(err, "the index %" PRId64 " is named twice", all[i]);
    free(all);
    return status;
}

static int misspelt(const char *text, struct tq_error *err)
{
    return tq_bad_input(err, "\"%.100s\" is not a list of indices, such as 1,10,50-100:2", text);
}

static int take_range(struct tq_span *rest, const char *whole, struct tq_pbs_range *range,
                      struct tq_error *err)
{
    range->step = 1;
    if (!take_number(rest, &range->first))
        return misspelt(whole, err);
    range->last = range->first;
    if (take(rest, '-') &&
        (!take_number(rest, &range->last) || (take(rest, ':') && !take_number(rest, &range->step))))
        return misspelt(whole, err);
    if (range->last > TQ_PBS_MAX_INDEX || range->step > TQ_PBS_MAX_INDEX)
        return tq_bad_input(err, "an index or a step may be at most %" PRId64, TQ_PBS_MAX_INDEX);
    if (range->last < range->first || range->step == 0)
        return tq_bad_input(err, "the ranges in \"%.100s\" must go upward", whole);
    range->last -= (range->last - range->first) % range->step;
    return 0;
}

static int read_indices(const char *text, json_t *indices, int64_t *most_at_once,
                        struct tq_error *err)
{
    struct tq_span rest = { text, strlen(text) };
    int64_t count = 0;
    do {
        struct tq_pbs_range range;
        if (take_range(&rest, text, &range, err) != 0)
            return -1;
        count += (range.last - range.first) / range.step + 1;
        if (count > TQ_MAX_INSTANCES || json_array_size(indices) == MAX_RANGES)
            return tq_bad_input(err, "an array may have at most %d members, in %d ranges",
                                TQ_MAX_INSTANCES, MAX_RANGES);
        json_t *triple = json_pack("[III]", (json_int_t)range.first, (json_int_t)range.last,
                                   (json_int_t)range.step);
        if (json_array_append_new(indices, triple) != 0)
            return tq_out_of_memory(err);
    } while (take(&rest, ','));
    if (most_at_once && take(&rest, '%') &&
        (!take_number(&rest, most_at_once) || *most_at_once == 0))
        return tq_bad_input(err, "the %% in \"%.100s\" needs a number above 0", text);
    if (rest.length > 0)
        return misspelt(text, err);
    return json_array_size(indices) > 1 ? check_distinct(indices, (size_t)count, err) : 0;
}

json_t *tq_pbs_parse_indices(const char *text, int64_t *most_at_once, struct tq_error *err)
{
    json_t *indices = json_array();
    if (most_at_once)
        *most_at_once = 0;
    if (read_indices(text, indices, most_at_once, err) == 0)
        return indices;
    json_decref(indices);
    return NULL;
}

struct tq_pbs_range tq_pbs_range_at(const json_t *indices, size_t position)
{
    const json_t *triple = json_array_get(indices, position);
    int64_t step = json_integer_value(json_array_get(triple, 2));
    return (struct tq_pbs_range){ json_integer_value(json_array_get(triple, 0)),
                                  json_integer_value(json_array_get(triple, 1)), step ? step : 1 };
}

char *tq_pbs_format_indices(const json_t *indices)
{
    char *text = NULL;
    size_t length;
    FILE *out = tq_text_stream_open(&text, &length);
    if (!out)
        return NULL;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        struct tq_pbs_range range = tq_pbs_range_at(indices, i);
        fprintf(out, "%s%" PRId64, i ? "," : "", range.first);
        if (range.last != range.first)
            fprintf(out, "-%" PRId64, range.last);
        if (range.last != range.first && range.step != 1)
            fprintf(out, ":%" PRId64, range.step);
    }
    fclose(out);
    return text;
}

struct tq_pbs_text tq_pbs_format_slots(int64_t first, int64_t millicores)
{
    struct tq_pbs_text slots;
    int64_t last = first + tq_divide_up(millicores, TQ_MILLI) - 1;
    if (last > first)
        snprintf(slots.text, sizeof slots.text, "%" PRId64 "-%" PRId64, first, last);
    else
        snprintf(slots.text, sizeof slots.text, "%" PRId64, first);
    return slots;
}

struct tq_pbs_text tq_pbs_format_duration(int64_t duration_ms)
{
    struct tq_pbs_text clock;
    int64_t seconds = tq_max(duration_ms, 0) / TQ_SECOND_MS;
    snprintf(clock.text, sizeof clock.text, "%02" PRId64 ":%02d:%02d", seconds / 3600,
             (int)(seconds / 60 % 60), (int)(seconds % 60));
    return clock;
}

struct tq_pbs_text tq_pbs_format_size(int64_t size_mib)
{
    struct tq_pbs_text size = { "" };
    size_t length = tq_format_size(size.text, size_mib);
    size.text[length - 1] = (char)tolower((unsigned char)size.text[length - 1]);
    size.text[length] = 'b';
    return size;
}
