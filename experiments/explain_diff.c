/* Matches the jobs of two runs, and compares their waits. */
#include "experiments/explain_diff.h"

#include <stdlib.h>
#include <string.h>

#include "experiments/explain_record.h"

/* A job under an id that means the same in both traces. */
struct keyed_job {
    int64_t id; /* as A's trace has it, or would */
    size_t row;
};

struct matching {
    size_t *row_in_a;  /* for each of B's */
    uint32_t *numbers; /* likewise: its row in A, or else a number beyond those */
    size_t alike;      /* jobs with the same run time in both */
};

static int by_id_then_row(const void *a, const void *b)
{
    const struct keyed_job *x = a, *y = b;
    if (x->id != y->id)
        return x->id < y->id ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

/* NULL without memory. */
static struct keyed_job *sort_by_id(const struct tq_trace *trace, const struct tq_trace *in_a)
{
    struct keyed_job *jobs = calloc(trace->jobs.count, sizeof *jobs);
    if (!jobs)
        return NULL;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        int64_t id = trace->jobs.items[row].id;
        if (id < 0) {
            const char *name = tq_trace_text(trace, (tq_text)-id);
            tq_text text = tq_trace_find_text(in_a, name, strlen(name));
            id = text ? -(int64_t)text : INT64_MIN;
        }
        jobs[row] = (struct keyed_job){ id, row };
    }
    qsort(jobs, trace->jobs.count, sizeof *jobs, by_id_then_row);
    return jobs;
}

static void link_rows(struct tq_diff *diff, struct matching *matching, size_t row_a, size_t row_b)
{
    const struct tq_trace *a = diff->runs[0]->trace, *b = diff->runs[1]->trace;
    const struct tq_trace_job *x = &a->jobs.items[row_a], *y = &b->jobs.items[row_b];
    diff->row_in_b[row_a] = row_b;
    matching->row_in_a[row_b] = row_a;
    matching->numbers[row_b] = (uint32_t)row_a;
    matching->alike += x->runtime_ms == y->runtime_ms;
    diff->only_in[0]--;
    diff->only_in[1]--;
    diff->changed +=
        x->submit_ms != y->submit_ms || x->runtime_ms != y->runtime_ms ||
        x->limit_ms != y->limit_ms ||
        !tq_request_equal(&a->requests.items[x->request], &b->requests.items[y->request]);
}

static void link_all(struct tq_diff *diff, struct matching *matching, const struct keyed_job *of_a,
                     const struct keyed_job *of_b)
{
    size_t count_a = diff->only_in[0] = diff->runs[0]->trace->jobs.count;
    size_t count_b = diff->only_in[1] = diff->runs[1]->trace->jobs.count;
    for (size_t row = 0; row < count_a; row++)
        diff->row_in_b[row] = TQ_NO_ROW;
    for (size_t row = 0; row < count_b; row++) {
        matching->row_in_a[row] = TQ_NO_ROW;
        matching->numbers[row] = (uint32_t)(count_a + row);
    }
    for (size_t i = 0, j = 0; i < count_a && j < count_b;) {
        int64_t id_a = of_a[i].id, id_b = of_b[j].id;
        if (id_a == id_b)
            link_rows(diff, matching, of_a[i].row, of_b[j].row);
        i += id_a <= id_b;
        j += id_a >= id_b;
    }
}

static int match_jobs(struct tq_diff *diff, struct matching *matching, struct tq_error *err)
{
    const struct tq_trace *a = diff->runs[0]->trace, *b = diff->runs[1]->trace;
    struct keyed_job *of_a = sort_by_id(a, a), *of_b = sort_by_id(b, a);
    diff->row_in_b = calloc(a->jobs.count, sizeof *diff->row_in_b);
    matching->row_in_a = calloc(b->jobs.count, sizeof *matching->row_in_a);
    matching->numbers = calloc(b->jobs.count, sizeof *matching->numbers);
    bool had_memory = of_a && of_b && diff->row_in_b && matching->row_in_a && matching->numbers;
    if (had_memory)
        link_all(diff, matching, of_a, of_b);
    free(of_a);
    free(of_b);
    if (!had_memory)
        return tq_out_of_memory(err);
    if (2 * matching->alike >= a->jobs.count || 2 * matching->alike >= b->jobs.count)
        return 0;
    return tq_bad_input(err,
                        "%s and %s are runs of different workloads: of their %s and %s jobs, %s "
                        "have the same id and run time in both",
                        diff->names[0], diff->names[1], tq_show_count(a->jobs.count).text,
                        tq_show_count(b->jobs.count).text, tq_show_count(matching->alike).text);
}

static int64_t size_of_change_ms(const struct tq_job_pair *pair)
{
    return llabs(pair->waited_ms[1] - pair->waited_ms[0]);
}

/* Of equal changes, the earlier job comes first. */
static void enlist(struct tq_job_list *list, struct tq_job_pair pair)
{
    list->change_ms += (double)(pair.waited_ms[1] - pair.waited_ms[0]);
    size_t at = (size_t)tq_min((int64_t)list->count++, TQ_MOVERS_SHOWN);
    for (; at > 0 && size_of_change_ms(&list->first[at - 1]) < size_of_change_ms(&pair); at--)
        if (at < TQ_MOVERS_SHOWN)
            list->first[at] = list->first[at - 1];
    if (at < TQ_MOVERS_SHOWN)
        list->first[at] = pair;
}

static void compare_job(struct tq_diff *diff, const struct tq_record records[TQ_SIDES], size_t row)
{
    struct tq_job_pair pair = { .rows = { row, diff->row_in_b[row] } };
    const struct tq_record_job *a = &records[0].jobs[row], *b = &records[1].jobs[pair.rows[1]];
    if (a->has_started != b->has_started)
        enlist(&diff->ran_only_in[b->has_started], pair);
    if (!a->has_started || !b->has_started)
        return;
    diff->compared++;
    diff->mean_wait_ms[0] += (double)(pair.waited_ms[0] = a->waited_ms);
    diff->mean_wait_ms[1] += (double)(pair.waited_ms[1] = b->waited_ms);
    if (a->waited_ms != b->waited_ms)
        enlist(b->waited_ms < a->waited_ms ? &diff->gainers : &diff->losers, pair);
}

static int compare(struct tq_diff *diff, struct matching *matching,
                   struct tq_record records[TQ_SIDES], struct tq_error *err)
{
    if (match_jobs(diff, matching, err) < 0)
        return -1;
    for (int side = 0; side < TQ_SIDES; side++) {
        if (tq_record_replay(&records[side], diff->runs[side], side ? matching->numbers : NULL,
                             err) < 0)
            return -1;
        diff->mismatches[side] = tq_rerun_mismatch(diff->runs[side]);
    }
    for (size_t row = 0; row < diff->runs[0]->trace->jobs.count; row++)
        if (diff->row_in_b[row] != TQ_NO_ROW)
            compare_job(diff, records, row);
    for (int side = 0; side < TQ_SIDES; side++)
        diff->mean_wait_ms[side] =
            diff->compared ? diff->mean_wait_ms[side] / (double)diff->compared : NAN;
    return tq_find_partings(diff, records, matching->row_in_a, err);
}

struct tq_diff *tq_diff_create(struct tq_rerun *const runs[TQ_SIDES],
                               const char *const names[TQ_SIDES], struct tq_error *err)
{
    struct tq_diff *diff = malloc(sizeof *diff);
    if (!diff) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    *diff = (struct tq_diff){ .runs = { runs[0], runs[1] }, .names = { names[0], names[1] } };
    struct matching matching = { 0 };
    struct tq_record records[TQ_SIDES] = { 0 };
    if (compare(diff, &matching, records, err) < 0) {
        tq_diff_destroy(diff);
        diff = NULL;
    }
    for (int side = 0; side < TQ_SIDES; side++)
        tq_record_free(&records[side]);
    free(matching.row_in_a);
    free(matching.numbers);
    return diff;
}

void tq_diff_destroy(struct tq_diff *diff)
{
    if (diff)
        free(diff->row_in_b);
    free(diff);
}
