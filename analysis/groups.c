#include "analysis/groups.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workloads/kind.h"

/* Class N holds more than 2^(N-1) cores and at most 2^N. */
#define SIZE_CLASSES 64

const char *const tq_grouping_names[TQ_GROUPING_COUNT] = { "queue", "user", "account",
                                                           "size",  "kind", "qos" };

/* Each job has a key: a size class, a text, or a default kind numbered after the texts. */
struct sorter {
    const bool *is_left_out; /* by row; may be NULL */
    const struct tq_trace *trace;
    enum tq_grouping by;
    uint32_t *key_of_request; /* for sizes and default kinds */
    size_t *jobs_of_key;
    TQ_ARRAY(uint32_t) keys; /* those with jobs */
};

static void key_sizes(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->trace->requests.count; i++) {
        int64_t millicores = tq_request_amount(&sorter->trace->requests.items[i], TQ_MILLICORES);
        while (INT64_C(1) << sorter->key_of_request[i] < tq_divide_up(millicores, TQ_MILLI))
            sorter->key_of_request[i]++;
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
    default:
        return sorter->key_of_request[job->request];
    }
}

static const char *text_of_key(const struct tq_trace *trace, uint32_t key)
{
    size_t text_count = tq_trace_text_count(trace);
    return key < text_count ? tq_trace_text(trace, key) : tq_kind_name(key - text_count);
}

static const char *name_size(struct tq_groups *groups, uint32_t size_class)
{
    char *name = groups->size_names[size_class];
    uint64_t most = UINT64_C(1) << size_class;
    if (most <= 2)
        tq_format_integer(name, (int64_t)most);
    else
        snprintf(name, sizeof *groups->size_names, "%" PRIu64 "-%" PRIu64, most / 2 + 1, most);
    return name;
}

static int compare_keys(const void *left, const void *right, void *context)
{
    const struct sorter *sorter = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (sorter->by == TQ_BY_SIZE)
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
    size_t *group_of_key = sorter->jobs_of_key; /* each count is read before it is replaced */
    for (size_t i = 0; i < sorter->keys.count; i++) {
        uint32_t key = sorter->keys.items[i];
        const char *name =
            sorter->by == TQ_BY_SIZE ? name_size(groups, key) : text_of_key(trace, key);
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
    size_t key_count =
        sorter->by == TQ_BY_SIZE ? SIZE_CLASSES : tq_trace_text_count(trace) + TQ_KIND_COUNT;
    sorter->jobs_of_key = calloc(key_count, sizeof *sorter->jobs_of_key);
    sorter->key_of_request = calloc(trace->requests.count + 1, sizeof *sorter->key_of_request);
    groups->of_row = calloc(trace->jobs.count + 1, sizeof *groups->of_row);
    groups->size_names = calloc(SIZE_CLASSES, sizeof *groups->size_names);
    if (!sorter->jobs_of_key || !sorter->key_of_request || !groups->of_row || !groups->size_names)
        return false;
    if (sorter->by == TQ_BY_SIZE)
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
    free(groups->size_names);
    free(groups);
}
