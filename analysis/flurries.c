#include "analysis/flurries.h"

#include <stdlib.h>

#include "analysis/context.h"

#define FEWEST_SLOTS 14
#define FEWEST_JOBS 100
#define TIMES_THE_USUAL 5
#define MOST_SHOWN 3

struct user {
    size_t jobs;       /* in the slot in hand */
    size_t flurry;     /* one more than the index of the latest, or 0 */
    int64_t last_slot; /* of that flurry */
};

struct finder {
    const struct tq_trace *trace;
    int64_t slot_ms;
    size_t least_jobs;  /* of one user in one slot */
    struct user *users; /* by text */
    tq_flurries *flurries;
};

static int64_t slot_of(const struct finder *finder, size_t row)
{
    const struct tq_trace_job *jobs = finder->trace->jobs.items;
    return (jobs[row].submit_ms - jobs[0].submit_ms) / finder->slot_ms;
}

static size_t end_of_slot(const struct finder *finder, size_t first)
{
    const struct tq_trace_job *jobs = finder->trace->jobs.items;
    int64_t end_ms = jobs[0].submit_ms + (slot_of(finder, first) + 1) * finder->slot_ms;
    size_t end = first + 1;
    while (end < finder->trace->jobs.count && jobs[end].submit_ms < end_ms)
        end++;
    return end;
}

/* False without memory. */
static bool find_threshold(struct finder *finder)
{
    size_t count = finder->trace->jobs.count, slots = 0;
    const int64_t lengths_ms[] = { TQ_DAY_MS, TQ_HOUR_MS, TQ_MINUTE_MS };
    for (size_t at = 0; at < TQ_COUNT_OF(lengths_ms); at++) {
        finder->slot_ms = lengths_ms[at];
        if (slot_of(finder, count - 1) >= FEWEST_SLOTS)
            break;
    }
    int64_t *jobs = calloc(count, sizeof *jobs);
    if (!jobs)
        return false;
    for (size_t row = 0; row < count; row += (size_t)jobs[slots++])
        jobs[slots] = (int64_t)(end_of_slot(finder, row) - row);
    finder->least_jobs =
        (size_t)fmax(FEWEST_JOBS, ceil(TIMES_THE_USUAL * tq_distribution_of(jobs, slots).median));
    free(jobs);
    return true;
}

static bool add_job(const struct finder *finder, size_t row, struct user *user)
{
    const struct tq_trace_job *job = &finder->trace->jobs.items[row];
    tq_flurries *flurries = finder->flurries;
    if (!user->flurry || user->last_slot + 1 < slot_of(finder, row)) {
        if (!TQ_PUSH(*flurries, (struct tq_flurry){ .user = job->user, .first_row = row }))
            return false;
        user->flurry = flurries->count;
    }
    user->last_slot = slot_of(finder, row);
    struct tq_flurry *flurry = &flurries->items[user->flurry - 1];
    flurry->last_row = row;
    flurry->jobs++;
    flurry->core_ms += tq_trace_job_core_ms(finder->trace, job);
    return true;
}

static bool scan_slot(const struct finder *finder, size_t first, size_t end)
{
    const struct tq_trace_job *jobs = finder->trace->jobs.items;
    for (size_t row = first; row < end; row++)
        finder->users[jobs[row].user].jobs = 0;
    for (size_t row = first; row < end; row++)
        finder->users[jobs[row].user].jobs++;
    for (size_t row = first; row < end; row++) {
        struct user *user = &finder->users[jobs[row].user];
        if (jobs[row].user && user->jobs >= finder->least_jobs && !add_job(finder, row, user))
            return false;
    }
    return true;
}

static int compare_flurries(const void *left, const void *right)
{
    const struct tq_flurry *a = left, *b = right;
    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    return (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

bool tq_find_flurries(const struct tq_trace *trace, tq_flurries *flurries)
{
    if (trace->jobs.count < FEWEST_JOBS)
        return true;
    struct finder finder = { .trace = trace,
                             .users = calloc(tq_trace_text_count(trace), sizeof *finder.users),
                             .flurries = flurries };
    bool has_room = finder.users && find_threshold(&finder);
    for (size_t first = 0, end = 0; has_room && first < trace->jobs.count; first = end) {
        end = end_of_slot(&finder, first);
        has_room = scan_slot(&finder, first, end);
    }
    free(finder.users);
    if (flurries->count > 1)
        qsort(flurries->items, flurries->count, sizeof *flurries->items, compare_flurries);
    return has_room;
}

static double submit_ms(const struct tq_trace *trace, size_t row)
{
    return (double)trace->jobs.items[row].submit_ms;
}

void tq_write_flurries(FILE *out, const struct tq_trace *trace, const tq_flurries *flurries)
{
    if (flurries->count == 0)
        return;
    size_t jobs = 0;
    for (size_t at = 0; at < flurries->count; at++)
        jobs += flurries->items[at].jobs;
    tq_write_paragraph(out, "Flurries", "%s, with %s of the jobs%s",
                       tq_show_count(flurries->count).text,
                       tq_show_share((double)jobs / (double)trace->jobs.count).text,
                       flurries->count > MOST_SHOWN ? ". The largest:" : ":");
    for (size_t at = 0; at < flurries->count && at < MOST_SHOWN; at++) {
        const struct tq_flurry *flurry = &flurries->items[at];
        double first_ms = submit_ms(trace, flurry->first_row);
        tq_write_paragraph(out, "", "user %s: %s jobs in %s from %s",
                           tq_show_name(tq_trace_text(trace, flurry->user)).text,
                           tq_show_count(flurry->jobs).text,
                           tq_show_duration(submit_ms(trace, flurry->last_row) - first_ms).text,
                           tq_show_date_or_time(trace, first_ms).text);
    }
}

json_t *tq_json_flurries(const struct tq_trace *trace, const tq_flurries *flurries)
{
    json_t *array = json_array();
    for (size_t at = 0; array && at < flurries->count; at++) {
        const struct tq_flurry *flurry = &flurries->items[at];
        array = tq_json_append(
            array, json_pack("{ss so so so so}", "user", tq_trace_text(trace, flurry->user), "jobs",
                             tq_json_count(flurry->jobs), "core_hours",
                             tq_json_number(flurry->core_ms / TQ_HOUR_MS), "first_submit_s",
                             tq_json_seconds(submit_ms(trace, flurry->first_row)), "last_submit_s",
                             tq_json_seconds(submit_ms(trace, flurry->last_row))));
    }
    return array;
}
