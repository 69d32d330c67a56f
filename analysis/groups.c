#include "analysis/groups.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workloads/kind.h"

/* Class N holds more than 2^(N-1) cores or GPUs, and at most 2^N. */
#define SIZE_CLASSES 64

enum {
    KEY_NO_GPU,
    KEY_PART_OF_GPU,
    KEY_ONE_GPU
};

const char *const tq_grouping_names[TQ_GROUPING_COUNT] = {
    "queue", "user", "account", "size", "kind", "qos", "gpus", "runtime", "size-runtime",
};

const struct tq_runtime_class tq_runtime_classes[TQ_RUNTIME_CLASSES] = {
    { 60, "0-1m", "< 1 min" },       { 600, "1-10m", "1-10 min" },
    { 3600, "10-60m", "10-60 min" }, { 14400, "1-4h", "1-4 h" },
    { 43200, "4-12h", "4-12 h" },    { 86400, "12-24h", "12-24 h" },
    { 259200, "1-3d", "1-3 days" },  { INT64_MAX, "3d+", "3+ days" },
};

uint32_t tq_runtime_class_of(int64_t runtime_ms)
{
    uint32_t index = 0;
    while (runtime_ms / TQ_SECOND_MS >= tq_runtime_classes[index].below_s)
        index++;
    return index;
}

/* Each job has a key: a range, a text, or a default kind numbered after the texts. */
struct sorter {
    const bool *is_left_out; /* by row; may be NULL */
    const struct tq_trace *trace;
    enum tq_grouping by;
    uint32_t *key_of_request; /* for sizes, GPUs and default kinds */
    size_t *jobs_of_key;
    TQ_ARRAY(uint32_t) keys; /* those with jobs */
};

static uint32_t size_class_of(int64_t thousandths)
{
    uint32_t size_class = 0;
    while (INT64_C(1) << size_class < tq_divide_up(thousandths, TQ_MILLI))
        size_class++;
    return size_class;
}

static uint32_t key_of_gpus(int64_t milligpus)
{
    if (milligpus < TQ_MILLI)
        return milligpus == 0 ? KEY_NO_GPU : KEY_PART_OF_GPU;
    return KEY_ONE_GPU + size_class_of(milligpus);
}

static void key_sizes(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->trace->requests.count; i++) {
        const struct tq_request *request = &sorter->trace->requests.items[i];
        sorter->key_of_request[i] = sorter->by == TQ_BY_GPUS
                                        ? key_of_gpus(tq_request_amount(request, TQ_MILLIGPUS))
                                        : size_class_of(tq_request_amount(request, TQ_MILLICORES));
    }
}

/* A default kind that the trace also names is the same group. */
static uint32_t key_of_kind(const struct tq_trace *trace, enum tq_kind kind)
{
    tq_text named = tq_trace_find_text(trace, tq_kind_name(kind), strlen(tq_kind_name(kind)));
    return named ? named : (uint32_t)tq_trace_text_count(trace) + kind;
}

/* False without memory. */
static bool key_kinds(struct sorter *sorter, const struct tq_site *site)
{
    enum tq_kind *kinds = tq_request_kinds(sorter->trace, site);
    if (!kinds)
        return false;
    uint32_t keys[TQ_KIND_COUNT];
    for (enum tq_kind kind = 0; kind < TQ_KIND_COUNT; kind++)
        keys[kind] = key_of_kind(sorter->trace, kind);
    for (size_t i = 0; i < sorter->trace->requests.count; i++)
        sorter->key_of_request[i] = keys[kinds[i]];
    free(kinds);
    return true;
}

static uint32_t key_of(const struct sorter *sorter, const struct tq_trace_job *job)
{
    switch (sorter->by) {
    case TQ_BY_QUEUE:
        return job->queue;
    case TQ_BY_USER:
        return job->user;
    case TQ_BY_ACCOUNT:
        return job->account;
    case TQ_BY_QOS:
        return sorter->trace->details.items[job->details].qos;
    case TQ_BY_KIND: {
        tq_text named = sorter->trace->details.items[job->details].kind;
        return named ? named : sorter->key_of_request[job->request];
    }
    case TQ_BY_RUNTIME:
        return tq_runtime_class_of(job->runtime_ms);
    case TQ_BY_SIZE_RUNTIME:
        return sorter->key_of_request[job->request] * TQ_RUNTIME_CLASSES +
               tq_runtime_class_of(job->runtime_ms);
    default:
        return sorter->key_of_request[job->request];
    }
}

static const char *text_of_key(const struct tq_trace *trace, uint32_t key)
{
    size_t text_count = tq_trace_text_count(trace);
    return key < text_count ? tq_trace_text(trace, key) : tq_kind_name(key - text_count);
}

static size_t name_size(char *name, uint32_t size_class)
{
    int64_t most = INT64_C(1) << size_class;
    if (most <= 2)
        tq_format_integer(name, most);
    else
        snprintf(name, (size_t)2 * TQ_NUMBER_TEXT_SIZE, "%" PRId64 "-%" PRId64, most / 2 + 1, most);
    return strlen(name);
}

/* `name` is one of the groups' `range_names`. */
static const char *name_range(char *name, enum tq_grouping by, uint32_t key)
{
    if (by == TQ_BY_RUNTIME)
        return tq_runtime_classes[key].name;
    if (by == TQ_BY_GPUS && key < KEY_ONE_GPU)
        return key == KEY_NO_GPU ? "0" : "part";
    if (by == TQ_BY_SIZE_RUNTIME)
        snprintf(name + name_size(name, key / TQ_RUNTIME_CLASSES), TQ_NUMBER_TEXT_SIZE, "/%s",
                 tq_runtime_classes[key % TQ_RUNTIME_CLASSES].name);
    else
        name_size(name, by == TQ_BY_GPUS ? key - KEY_ONE_GPU : key);
    return name;
}

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct sorter *sorter = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (tq_grouping_is_ranged(sorter->by))
        return (a > b) - (a < b);
    if (sorter->jobs_of_key[a] != sorter->jobs_of_key[b])
        return sorter->jobs_of_key[a] > sorter->jobs_of_key[b] ? -1 : 1;
    return strcmp(text_of_key(sorter->trace, a), text_of_key(sorter->trace, b));
}

static bool is_grouped(const struct sorter *sorter, size_t row)
{
    return !sorter->is_left_out || !sorter->is_left_out[row];
}

/* False without memory. */
static bool sort_rows(struct sorter *sorter, size_t first_row, struct tq_groups *groups)
{
    const struct tq_trace *trace = sorter->trace;
    for (size_t row = first_row; row < trace->jobs.count; row++) {
        if (!is_grouped(sorter, row))
            continue;
        uint32_t key = groups->of_row[row] = key_of(sorter, &trace->jobs.items[row]);
        if (sorter->jobs_of_key[key]++ == 0 && !TQ_PUSH(sorter->keys, key))
            return false;
    }
    if (sorter->keys.count > 0)
        qsort_r(sorter->keys.items, sorter->keys.count, sizeof(uint32_t), compare_keys, sorter);
    bool is_ranged = tq_grouping_is_ranged(sorter->by);
    if (is_ranged &&
        !(groups->range_names = calloc(sorter->keys.count + 1, sizeof *groups->range_names)))
        return false;
    size_t *group_of_key = sorter->jobs_of_key; /* each count is read before it is replaced */
    for (size_t i = 0; i < sorter->keys.count; i++) {
        uint32_t key = sorter->keys.items[i];
        const char *name = is_ranged ? name_range(groups->range_names[i], sorter->by, key)
                                     : text_of_key(trace, key);
        if (!TQ_PUSH(groups->list, (struct tq_group){ name, sorter->jobs_of_key[key] }))
            return false;
        group_of_key[key] = i;
    }
    for (size_t row = first_row; row < trace->jobs.count; row++)
        if (is_grouped(sorter, row))
            groups->of_row[row] = (uint32_t)group_of_key[groups->of_row[row]];
    return true;
}

/* False without memory. */
static bool fill_groups(struct sorter *sorter, const struct tq_site *site, size_t first_row,
                        struct tq_groups *groups)
{
    const struct tq_trace *trace = sorter->trace;
    size_t key_count = tq_grouping_is_ranged(sorter->by)
                           ? (size_t)SIZE_CLASSES * TQ_RUNTIME_CLASSES
                           : tq_trace_text_count(trace) + TQ_KIND_COUNT;
    sorter->jobs_of_key = calloc(key_count, sizeof *sorter->jobs_of_key);
    sorter->key_of_request = calloc(trace->requests.count + 1, sizeof *sorter->key_of_request);
    groups->of_row = calloc(trace->jobs.count + 1, sizeof *groups->of_row);
    if (!sorter->jobs_of_key || !sorter->key_of_request || !groups->of_row)
        return false;
    if (tq_grouping_is_ranged(sorter->by))
        key_sizes(sorter);
    if (sorter->by == TQ_BY_KIND && !key_kinds(sorter, site))
        return false;
    return sort_rows(sorter, first_row, groups);
}

struct tq_groups *tq_groups_create(const struct tq_trace *trace, const struct tq_site *site,
                                   enum tq_grouping by, size_t first_row, struct tq_error *err)
{
    return tq_groups_create_without(trace, site, by, first_row, NULL, err);
}

struct tq_groups *tq_groups_create_without(const struct tq_trace *trace, const struct tq_site *site,
                                           enum tq_grouping by, size_t first_row,
                                           const bool *is_left_out, struct tq_error *err)
{
    struct sorter sorter = { .trace = trace, .by = by, .is_left_out = is_left_out };
    struct tq_groups *groups = calloc(1, sizeof *groups);
    if (!groups || !fill_groups(&sorter, site, first_row, groups)) {
        (void)tq_out_of_memory(err);
        tq_groups_destroy(groups);
        groups = NULL;
    }
    free(sorter.key_of_request);
    free(sorter.jobs_of_key);
    free(sorter.keys.items);
    return groups;
}

void tq_groups_destroy(struct tq_groups *groups)
{
    if (!groups)
        return;
    free(groups->list.items);
    free(groups->of_row);
    free(groups->range_names);
    free(groups);
}
