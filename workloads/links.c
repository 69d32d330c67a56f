#include "workloads/links.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/job_spec_cycle.h"
#include "workloads/trace_store.h"

#define NO_ID INT64_MIN

struct stretch {
    size_t start, end;
};

struct tq_links {
    const struct tq_trace *trace;
    struct stretch *stretches; /* of `all`, for each row; NULL if no row has an `after` */
    TQ_ARRAY(struct tq_dependency) all;
    TQ_ARRAY(bool) is_by_name; /* for each: not found by `job` */
    size_t unknown_count;
    struct tq_link_faults faults;
};

/* The rows that share a `job`, or a `name`. Each is one more than the row, or 0. */
struct namesakes {
    uint32_t first, second;
    uint32_t latest; /* before the row in hand */
};

struct directory {
    struct tq_table by_key;
    TQ_ARRAY(struct namesakes) groups;
};

struct linker {
    struct tq_links *links;
    struct directory ids, names;
    size_t row; /* in hand */
    tq_job_buffer name;
};

static struct namesakes *namesakes_of(const struct directory *directory, int64_t key)
{
    size_t found = tq_table_get(&directory->by_key, (uint64_t)key);
    return found ? &directory->groups.items[found - 1] : NULL;
}

static bool enter(struct directory *directory, int64_t key, size_t row)
{
    size_t found = tq_table_get(&directory->by_key, (uint64_t)key);
    if (!found)
        return TQ_PUSH(directory->groups, (struct namesakes){ .first = (uint32_t)row + 1 }) &&
               tq_table_add(&directory->by_key, (uint64_t)key, directory->groups.count);
    assert(directory->groups.items);
    struct namesakes *group = &directory->groups.items[found - 1];
    if (!group->second)
        group->second = (uint32_t)row + 1;
    return true;
}

static void pass(const struct directory *directory, int64_t key, size_t row)
{
    struct namesakes *group = namesakes_of(directory, key);
    if (group)
        group->latest = (uint32_t)row + 1;
}

/* One more than another row that has the key, or 0. */
static size_t nearest(const struct directory *directory, int64_t key, size_t row)
{
    const struct namesakes *group = namesakes_of(directory, key);
    if (!group)
        return 0;
    if (group->latest)
        return group->latest;
    return group->first == row + 1 ? group->second : group->first;
}

static bool is_own(const struct linker *linker, int64_t id, tq_text name)
{
    const struct tq_trace *trace = linker->links->trace;
    const struct tq_trace_job *job = &trace->jobs.items[linker->row];
    return job->id == id || (name && trace->details.items[job->details].name == name);
}

static void note_unknown(const struct linker *linker, const char *name, size_t length)
{
    struct tq_link_faults *faults = &linker->links->faults;
    if (linker->links->unknown_count++ > 0)
        return;
    faults->row = linker->row;
    snprintf(faults->name, sizeof faults->name, "%.*s", (int)length, name);
}

static int link_job(void *self, enum tq_after kind, const char *name, size_t length, bool last_try)
{
    const struct linker *linker = self;
    struct tq_links *links = linker->links;
    tq_text text = tq_trace_find_text(links->trace, name, length);
    int64_t id;
    if (!tq_parse_job_number(name, length, &id))
        id = text ? -(int64_t)text : NO_ID;
    size_t by_id = nearest(&linker->ids, id, linker->row);
    size_t found = by_id ? by_id : nearest(&linker->names, text, linker->row);
    if (!found && is_own(linker, id, text))
        found = linker->row + 1;
    if (!found && last_try)
        note_unknown(linker, name, length);
    if (!found)
        return 0;
    return TQ_PUSH(links->all, (struct tq_dependency){ .on = found - 1, .kind = kind }) &&
                   TQ_PUSH(links->is_by_name, !by_id)
               ? 1
               : -1;
}

static bool link_row(struct linker *linker, size_t row)
{
    struct tq_links *links = linker->links;
    const struct tq_trace_job *job = &links->trace->jobs.items[row];
    const struct tq_trace_details *details = &links->trace->details.items[job->details];
    const char *rest = tq_trace_text(links->trace, details->after);
    size_t start = links->all.count, unknown_before = links->unknown_count;
    enum tq_after kind = TQ_AFTER_SUCCESS;
    linker->row = row;
    for (int taken; (taken = tq_after_take(&rest, &kind, &linker->name)); kind = TQ_AFTER_SUCCESS)
        if (taken < 0 || tq_after_link(linker->name.items, kind, link_job, linker) < 0)
            return false;
    links->stretches[row] = (struct stretch){ start, links->all.count };
    links->faults.rows += links->unknown_count > unknown_before;
    pass(&linker->ids, job->id, row);
    pass(&linker->names, details->name, row);
    return true;
}

static int compare_rows(const void *left, const void *right, void *trace)
{
    const struct tq_trace_job *jobs = ((const struct tq_trace *)trace)->jobs.items;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (jobs[a].submit_ms != jobs[b].submit_ms)
        return jobs[a].submit_ms < jobs[b].submit_ms ? -1 : 1;
    return (a > b) - (a < b);
}

static size_t *rows_in_order(const struct tq_trace *trace)
{
    const struct tq_trace_job *jobs = trace->jobs.items;
    size_t *order = calloc(trace->jobs.count + 1, sizeof *order);
    bool is_sorted = true;
    for (size_t row = 1; order && row < trace->jobs.count; row++) {
        order[row] = row;
        is_sorted &= jobs[row - 1].submit_ms <= jobs[row].submit_ms;
    }
    if (!is_sorted)
        qsort_r(order, trace->jobs.count, sizeof *order, compare_rows, (void *)trace);
    return order;
}

static bool link_rows(struct tq_links *links)
{
    const struct tq_trace *trace = links->trace;
    struct linker linker = { .links = links };
    size_t *order = rows_in_order(trace);
    links->stretches = calloc(trace->jobs.count + 1, sizeof *links->stretches);
    bool is_fine = order && links->stretches;
    for (size_t at = 0; is_fine && at < trace->jobs.count; at++) {
        const struct tq_trace_job *job = &trace->jobs.items[order[at]];
        tq_text name = trace->details.items[job->details].name;
        is_fine = enter(&linker.ids, job->id, order[at]) &&
                  (!name || enter(&linker.names, name, order[at]));
    }
    for (size_t at = 0; is_fine && at < trace->jobs.count; at++)
        is_fine = link_row(&linker, order[at]);
    tq_table_free(&linker.ids.by_key);
    tq_table_free(&linker.names.by_key);
    free(linker.ids.groups.items);
    free(linker.names.groups.items);
    free(linker.name.items);
    free(order);
    return is_fine;
}

static const struct tq_dependency *row_after(const void *self, size_t row, size_t *count)
{
    return tq_links_of(self, row, count);
}

static const char *row_name(const void *self, size_t row, char buffer[TQ_NUMBER_TEXT_SIZE])
{
    const struct tq_trace *trace = ((const struct tq_links *)self)->trace;
    return tq_trace_job_id(trace, &trace->jobs.items[row], buffer);
}

static int fill(struct tq_links *links, const struct tq_trace *trace, struct tq_error *err)
{
    if (!trace->store->has_after)
        return 0;
    links->trace = trace;
    if (!link_rows(links))
        return tq_out_of_memory(err);
    struct tq_waiters jobs = { "job", trace->jobs.count, links, row_after, row_name };
    return tq_refuse_cycles(&jobs, &links->faults.row, err);
}

static void empty(struct tq_links *links)
{
    free(links->stretches);
    free(links->all.items);
    free(links->is_by_name.items);
}

int tq_links_check(const struct tq_trace *trace, struct tq_link_faults *faults,
                   struct tq_error *err)
{
    struct tq_links links = { 0 };
    int status = fill(&links, trace, err);
    *faults = links.faults;
    empty(&links);
    return status;
}

struct tq_links *tq_links_create(const struct tq_trace *trace, struct tq_error *err)
{
    struct tq_links *links = calloc(1, sizeof *links);
    if ((links ? fill(links, trace, err) : tq_out_of_memory(err)) == 0)
        return links;
    tq_links_destroy(links);
    return NULL;
}

void tq_links_destroy(struct tq_links *links)
{
    if (links)
        empty(links);
    free(links);
}

const struct tq_dependency *tq_links_of(const struct tq_links *links, size_t row, size_t *count)
{
    *count = links->stretches ? links->stretches[row].end - links->stretches[row].start : 0;
    return *count ? links->all.items + links->stretches[row].start : NULL;
}

size_t tq_links_unknown_count(const struct tq_links *links)
{
    return links->unknown_count;
}

bool tq_links_write(const struct tq_links *links, const struct tq_dependency *link,
                    tq_job_buffer *text)
{
    const struct tq_trace *trace = links->trace;
    const struct tq_trace_job *job = &trace->jobs.items[link->on];
    char id[TQ_NUMBER_TEXT_SIZE];
    return tq_after_append(text, link->kind,
                           links->is_by_name.items[link - links->all.items]
                               ? tq_trace_text(trace, trace->details.items[job->details].name)
                               : tq_trace_job_id(trace, job, id));
}
