#include "live/slurm/spelling.h"

#include <math.h>

#include "config/name_ranges.h"
#include "core/site.h"
#include "workloads/sacct_record.h"

#define MIB 1048576.0

/* Takes the next item off `list`, and gives it without its remark in parentheses. */
static struct tq_span cut_item(struct tq_span *list)
{
    size_t end = 0;
    for (int depth = 0; end < list->length && (depth > 0 || list->text[end] != ','); end++)
        depth += (list->text[end] == '(') - (list->text[end] == ')');
    struct tq_span item = { list->text, end };
    *list = tq_span_after(*list, end + (end < list->length));
    /* sinfo writes a missing model as "gpu:(null):2". */
    const char *remark = memrchr(item.text, '(', item.length);
    if (remark && item.text[item.length - 1] == ')')
        item.length = (size_t)(remark - item.text);
    return item;
}

/* Takes the count off the end of "a100:2", "a100=2" or "2". */
static int64_t cut_count(struct tq_span *item)
{
    size_t start = item->length;
    while (start > 0 && item->text[start - 1] != ':' && item->text[start - 1] != '=')
        start--;
    int64_t count = tq_sacct_count(tq_span_after(*item, start));
    if (count < 0)
        return 1;
    item->length = start - (start > 0);
    return tq_min(count, INT32_MAX);
}

static bool are_equal(struct tq_span a, struct tq_span b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

struct tq_slurm_gpus tq_slurm_gpus(struct tq_span list)
{
    struct tq_slurm_gpus gpus = { .model = { "", 0 }, .other = { "", 0 } };
    while (list.length > 0) {
        struct tq_span item = cut_item(&list);
        if (tq_log_starts(item, "gres:") || tq_log_starts(item, "gres/"))
            item = tq_span_after(item, strlen("gres:"));
        int64_t count = cut_count(&item);
        struct tq_span name = tq_log_cut(&item, ':'), model = tq_log_cut(&item, ':');
        if (count > 0 && tq_log_is(name, "gpu")) {
            gpus.model = gpus.count == 0 || are_equal(model, gpus.model) ? model : tq_log_span("");
            gpus.count += count;
        } else if (count > 0 && gpus.other.length == 0 && !tq_log_is(name, "cpu")) {
            gpus.other = name;
        }
    }
    return gpus;
}

struct tq_span tq_slurm_total(const char *totals, const char *key)
{
    for (struct tq_span list = tq_log_span(totals); list.length > 0;) {
        struct tq_span value = tq_log_cut(&list, ',');
        if (tq_log_is(tq_log_cut(&value, '='), key))
            return value;
    }
    return tq_log_span("");
}

int64_t tq_slurm_size_mib(struct tq_span size)
{
    double bytes = tq_sacct_bytes(size, MIB);
    return bytes > 0 ? (int64_t)ceil(fmin(bytes / MIB, (double)TQ_MAX_AMOUNT)) : 0;
}

struct tq_span tq_slurm_shown_setting(struct tq_span config, const char *key)
{
    while (config.length > 0) {
        struct tq_span value = tq_log_cut(&config, '\n');
        if (tq_log_is(tq_span_trim(tq_log_cut(&value, '=')), key))
            return tq_span_trim(value);
    }
    return tq_log_span("");
}

bool tq_slurm_lists(struct tq_span list, const char *item)
{
    while (list.length > 0)
        if (tq_log_is(tq_log_cut(&list, ','), item))
            return true;
    return false;
}

static int add_host(void *self, const char *name, size_t length, struct tq_error *err)
{
    struct tq_names *names = self;
    if (names->texts.count == TQ_MAX_NODES)
        return tq_bad_input(err, "a list of nodes has more than 1,000,000 names");
    return !length || tq_names_add(names, name) != TQ_NO_NAME ? 0 : tq_out_of_memory(err);
}

int tq_slurm_add_hosts(struct tq_names *names, const char *list, struct tq_error *err)
{
    struct tq_value value = { .kind = TQ_VALUE_TEXT, .text = list };
    return *list ? tq_expand_names(&value, add_host, names, err) : 0;
}
