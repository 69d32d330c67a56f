#include "live/survey/listed_job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "live/blocking.h"
#include "live/facts.h"
#include "live/server/store.h"

/* Of a longer name, only so many bytes are searched. */
#define MOST_NAME_SIZE 1024

enum {
    AT_SUBMIT_MS,
    AT_NAME,
    AT_USER,
    AT_ACCOUNT,
    AT_QUEUE
};

char *tq_fold_case(const char *text)
{
    size_t left = strlen(text);
    /* No letter grows by more than half. */
    char *folded = malloc(2 * left + 1), *out = folded;
    while (folded && left > 0) {
        wchar_t letter;
        size_t size = mbrtowc(&letter, text, left, &(mbstate_t){ 0 });
        if (size > left)
            break;
        out += wcrtomb(out, (wchar_t)towlower((wint_t)letter), &(mbstate_t){ 0 });
        text += size;
        left -= size;
    }
    if (folded)
        *out = '\0';
    return folded;
}

static const char *text_at(const json_t *list, size_t at)
{
    const char *text = json_string_value(json_array_get(list, at));
    return text ? text : "";
}

static bool take_names(struct tq_listed_job *job, const json_t *values)
{
    const char *user = text_at(values, AT_USER), *queue = text_at(values, AT_QUEUE);
    char *typed;
    if (asprintf(&typed, "%s\n%s\n%s\n%.*s", user, text_at(values, AT_ACCOUNT), queue,
                 MOST_NAME_SIZE, text_at(values, AT_NAME)) < 0)
        return false;
    char *folded = tq_fold_case(typed);
    bool had_memory = folded && asprintf(&job->words, "%s%c%s%c%s", folded, 0, user, 0, queue) >= 0;
    if (had_memory) {
        job->user = job->words + strlen(folded) + 1;
        job->queue = job->user + strlen(user) + 1;
    }
    free(typed);
    free(folded);
    return had_memory;
}

static void take_flow(struct tq_listed_job *job, const struct tq_flow_fact *flow)
{
    for (size_t i = 0; i < flow->instance_count && job->state != TQ_LISTED_RUNNING; i++) {
        const struct tq_instance_progress *progress = &flow->instances[i].progress;
        if (progress->phase >= TQ_PHASE_RUNNING)
            job->state = progress->is_suspended ? TQ_LISTED_SUSPENDED : TQ_LISTED_RUNNING;
    }
    job->held_until_ms =
        tq_flow_fact_is_held(flow, TQ_NEVER_MS) ? TQ_NEVER_MS : flow->progress.hold_until_ms;
    job->eligible_ms = tq_max(job->eligible_ms, flow->progress.eligible_ms);
    for (size_t i = 0; i < flow->spec->after_count && !job->awaited; i++) {
        const struct tq_dependency *after = &flow->spec->after[i];
        if (after->prospect == TQ_PROSPECT_OPEN) {
            job->awaited = (int64_t)after->on;
            job->awaits_start = after->kind == TQ_AFTER_START;
        }
    }
}

/* Takes over `facts`. */
static int take_facts(struct tq_listed_job *job, json_t *facts, struct tq_error *err)
{
    struct tq_arena arena = { 0 };
    struct tq_state piece = { 0 };
    int status = facts ? tq_state_from_json(facts, &arena, &piece, err) : 0;
    if (status == 0 && piece.flow_count > 0)
        take_flow(job, piece.flows);
    else if (status == 0 && piece.job_count > 0 && piece.jobs->is_running)
        job->state = TQ_LISTED_RUNNING;
    tq_arena_free(&arena);
    json_decref(facts);
    return status;
}

int tq_listed_job_read(struct tq_listed_job *job, sqlite3_stmt *row, struct tq_error *err)
{
    json_t *values = tq_column_json(row, 2);
    *job = (struct tq_listed_job){
        .id = tq_column_number(row, 0),
        .state = tq_column_number(row, 1) == TQ_NO_TIME ? TQ_LISTED_WAITING : TQ_LISTED_FINISHED,
        .eligible_ms = json_integer_value(json_array_get(values, AT_SUBMIT_MS)),
    };
    int status = take_facts(job, tq_column_json(row, 3), err);
    if (status == 0 && !take_names(job, values))
        status = tq_out_of_memory(err);
    json_decref(values);
    return status;
}

enum tq_listed_state tq_listed_job_state(const struct tq_listed_job *job, int64_t now_ms)
{
    return job->state == TQ_LISTED_WAITING && job->held_until_ms > now_ms ? TQ_LISTED_HELD
                                                                          : job->state;
}

const char *tq_listed_state_word(enum tq_listed_state state)
{
    static const char *const words[] = { "waiting", "held", "running", "suspended", "finished" };
    return words[state];
}
