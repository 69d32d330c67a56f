/* From what a user calls a job to its row, and back. */
#include <string.h>

#include "analysis/context.h"
#include "experiments/explain.h"
#include "workloads/transform.h"

#define TIMES_LISTED 4

/* A job has it if its id or its name is this. */
struct sought {
    bool is_name;
    int64_t value;
};

struct matches {
    size_t count, chosen;
    size_t first[TIMES_LISTED];
};

struct tq_figure tq_show_moment(const struct tq_rerun *rerun, int64_t time_ms)
{
    /* A stored site has an epoch of 0 where its events needed one and none was known. */
    struct tq_trace clock = *rerun->trace;
    if (rerun->config->epoch_ms != 0)
        clock.epoch_ms = tq_trace_epoch_ms(rerun->trace, rerun->config->epoch_ms);
    struct tq_figure date = tq_show_date(&clock, (double)time_ms), moment;
    char time[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(time, time_ms);
    snprintf(moment.text, sizeof moment.text, *date.text ? "%s s (%.32s)" : "%s s", time,
             date.text);
    return moment;
}

static struct matches match(const struct tq_trace *trace, struct sought sought, size_t nth)
{
    struct matches matches = { 0 };
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        if ((sought.is_name ? trace->details.items[job->details].name : job->id) != sought.value)
            continue;
        if (matches.count < TIMES_LISTED)
            matches.first[matches.count] = row;
        if (++matches.count == nth)
            matches.chosen = row;
    }
    return matches;
}

static struct matches match_id(const struct tq_trace *trace, const char *word, size_t length,
                               size_t nth)
{
    struct sought sought = { .is_name = false };
    if (tq_parse_job_number(word, length, &sought.value))
        return match(trace, sought, nth);
    sought.value = -(int64_t)tq_trace_find_text(trace, word, length);
    return sought.value ? match(trace, sought, nth) : (struct matches){ 0 };
}

/* As in 12[3], 12_3 and 12.server, the start of the word may be an id. */
static int refuse_unknown(const struct tq_trace *trace, const char *word, struct tq_error *err)
{
    struct matches near = match_id(trace, word, strcspn(word, "[_."), 1);
    if (near.count > 0)
        return tq_bad_input(err, "no job has the id or the name \"%s\"; did you mean job %s?",
                            tq_show_name(word).text, tq_show_job(trace, near.chosen).text);
    return tq_bad_input(err,
                        "no job has the id or the name \"%s\"; the first submitted is job %s, and "
                        "the last job %s",
                        tq_show_name(word).text, tq_show_job(trace, 0).text,
                        tq_show_job(trace, trace->jobs.count - 1).text);
}

static int refuse_several(const struct tq_trace *trace, const char *word, bool is_name,
                          const struct matches *matches, struct tq_error *err)
{
    char list[sizeof err->cause] = "";
    for (size_t i = 0; i < matches->count && i < TIMES_LISTED; i++) {
        char time[TQ_NUMBER_TEXT_SIZE];
        tq_format_milli(time, trace->jobs.items[matches->first[i]].submit_ms);
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%sjob %s at %s s", i ? ", " : "",
                 tq_show_job(trace, matches->first[i]).text, time);
    }
    return tq_bad_input(err, "%s jobs have the %s \"%s\"; choose one with --nth 1 to %zu (%s%s)",
                        tq_show_count(matches->count).text, is_name ? "name" : "id",
                        tq_show_name(word).text, matches->count, list,
                        matches->count > TIMES_LISTED ? ", ..." : "");
}

int tq_find_job(const struct tq_trace *trace, const char *word, size_t nth, size_t *row,
                struct tq_error *err)
{
    size_t wanted = nth ? nth : 1;
    struct matches matches = match_id(trace, word, strlen(word), wanted);
    struct sought name = { matches.count == 0, tq_trace_find_text(trace, word, strlen(word)) };
    if (name.is_name && name.value)
        matches = match(trace, name, wanted);
    if (matches.count == 0)
        return refuse_unknown(trace, word, err);
    if (nth > matches.count)
        return tq_bad_input(err, "--nth is %zu, but \"%s\" stands for only %s job%s", nth,
                            tq_show_name(word).text, tq_show_count(matches.count).text,
                            tq_plural(matches.count));
    if (nth == 0 && matches.count > 1)
        return refuse_several(trace, word, name.is_name, &matches, err);
    *row = matches.chosen;
    return 0;
}
