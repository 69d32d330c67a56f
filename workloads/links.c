#include <stdlib.h>
#include <string.h>

#include "config/job_after.h"
#include "core/job_spec_cycle.h"
#include "workloads/structure.h"
#include "workloads/trace_store.h"

struct tq_links {
    const struct tq_trace *trace; /* only while it is made */
    size_t *ends;                 /* for each row, in `all`; NULL if no row has an `after` */
    TQ_ARRAY(struct tq_dependency) all;
    size_t unknown_count;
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
    size_t row;
    tq_after_text name;
};

static struct namesakes *namesakes_of(const struct directory *directory, int64_t key)
{
    size_t found = tq_table_get(&directory->by_key, (uint64_t)key);
    return found ? &directory->groups.items[found - 1] : NULL;
}

static bool enter(struct directory *directory, int64_t key, size_t row)
{
    struct namesakes *group = namesakes_of(directory, key);
    if (group && !group->second)
        group->second = (uint32_t)row + 1;
    return group || (TQ_PUSH(directory->groups, (struct namesakes){ .first = (uint32_t)row + 1 }) &&
                     tq_table_add(&directory->by_key, (uint64_t)key, directory->groups.count));
}

static size_t nearest(const struct directory *directory, int64_t key, size_t row)
{
    const struct namesakes *group = namesakes_of(directory, key);
    if (!group)
        return 0;
    if (group->latest)
        return group->latest;
    return group->first == row + 1 ? group->second : group->first;
}

/* One more than the row, or 0. */
static size_t find_row(const struct linker *linker, const char *name, size_t length)
{
    tq_text text = tq_trace_find_text(linker->links->trace, name, length);
    int64_t id;
    bool is_number = tq_parse_job_number(name, length, &id);
    size_t found =
        is_number || text ? nearest(&linker->ids, is_number ? id : -(int64_t)text, linker->row) : 0;
    return found || !text ? found : nearest(&linker->names, text, linker->row);
}

static bool link_to(struct tq_links *links, size_t found, enum tq_after kind)
{
    links->unknown_count += !found;
    return !found || TQ_PUSH(links->all, (struct tq_dependency){ .on = found - 1, .kind = kind });
}

/* What is no job's name may be several, as in "a b" and PBS's "afterok:1:2". */
static bool link_name(struct linker *linker, const char *name, enum tq_after kind)
{
    static const char separators[] = ": ";
    size_t found = find_row(linker, name, strlen(name));
    if (found || !strpbrk(name, separators))
        return link_to(linker->links, found, kind);
    while (*(name += strspn(name, separators))) {
        name = tq_after_skip_kind(name, &kind);
        size_t length = strcspn(name, separators);
        if (!link_to(linker->links, find_row(linker, name, length), kind))
            return false;
        name += length;
    }
    return true;
}

static bool link_row(struct linker *linker)
{
    struct tq_links *links = linker->links;
    const struct tq_trace_job *job = &links->trace->jobs.items[linker->row];
    const struct tq_trace_details *details = &links->trace->details.items[job->details];
    const char *rest = tq_trace_text(links->trace, details->after);
    enum tq_after kind;
    for (int taken; (taken = tq_after_take(&rest, &kind, &linker->name));)
        if (taken < 0 || !link_name(linker, linker->name.items, kind))
            return false;
    links->ends[linker->row] = links->all.count;
    namesakes_of(&linker->ids, job->id)->latest = (uint32_t)linker->row + 1;
    if (details->name)
        namesakes_of(&linker->names, details->name)->latest = (uint32_t)linker->row + 1;
    return true;
}

static bool link_rows(struct tq_links *links)
{
    const struct tq_trace *trace = links->trace;
    struct linker linker = { .links = links };
    bool is_fine = (links->ends = calloc(trace->jobs.count + 1, sizeof *links->ends));
    for (size_t row = 0; is_fine && row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        tq_text name = trace->details.items[job->details].name;
        is_fine = enter(&linker.ids, job->id, row) && (!name || enter(&linker.names, name, row));
    }
    for (; is_fine && linker.row < trace->jobs.count; linker.row++)
        is_fine = link_row(&linker);
    tq_table_free(&linker.ids.by_key);
    tq_table_free(&linker.names.by_key);
    free(linker.ids.groups.items);
    free(linker.names.groups.items);
    free(linker.name.items);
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
    size_t first;
    return tq_refuse_cycles(&jobs, &first, err);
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
    if (!links)
        return;
    free(links->ends);
    free(links->all.items);
    free(links);
}

const struct tq_dependency *tq_links_of(const struct tq_links *links, size_t row, size_t *count)
{
    size_t start = links->ends && row > 0 ? links->ends[row - 1] : 0;
    *count = links->ends ? links->ends[row] - start : 0;
    return *count ? links->all.items + start : NULL;
}

size_t tq_links_unknown_count(const struct tq_links *links)
{
    return links->unknown_count;
}
