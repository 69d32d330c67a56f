#include "live/survey/listing.h"

#include <stdlib.h>
#include <string.h>

#include "live/survey/query.h"
#include "sim/hold_text.h"

/* What one request makes of a job. */
struct mark {
    uint32_t place;
    uint8_t group;
    bool matches;
};

struct listing {
    const struct tq_job_roster *roster;
    const json_t *phrases;
    struct tq_queue_query query;
    struct mark *marks; /* one for each unfinished job */
    /* For each rank, its job's index plus one; 0 if that has left the queue since the survey. */
    TQ_ARRAY(uint32_t) line;
    int64_t counts[TQ_GROUP_COUNT], total;
    json_t *page;
};

/* NULL also if it is of a hold that has run out since. */
static const struct tq_cause_note *cause_of(const struct tq_listed_job *job, int64_t now_ms)
{
    bool is_over =
        job->cause && tq_cause_is_gate(job->cause->cause) && job->held_until_ms <= now_ms;
    return is_over ? NULL : job->cause;
}

static enum tq_job_group group_of(const struct tq_listed_job *job, int64_t now_ms)
{
    const struct tq_cause_note *cause = cause_of(job, now_ms);
    switch (tq_listed_job_state(job, now_ms)) {
    case TQ_LISTED_WAITING:
        return cause && cause->blocks ? TQ_GROUP_BLOCKED : TQ_GROUP_WAITING;
    case TQ_LISTED_HELD:
        return TQ_GROUP_BLOCKED;
    default:
        return TQ_GROUP_RUNNING;
    }
}

static bool line_up(struct listing *listing, size_t index, size_t rank)
{
    while (listing->line.count <= rank)
        if (!TQ_PUSH(listing->line, 0))
            return false;
    listing->line.items[rank] = (uint32_t)index + 1;
    return true;
}

static bool mark_jobs(struct listing *listing)
{
    const struct tq_job_roster *roster = listing->roster;
    if (!(listing->marks = calloc(roster->jobs.count + 1, sizeof *listing->marks)))
        return false;
    for (size_t i = 0; i < roster->jobs.count; i++) {
        const struct tq_listed_job *job = &roster->jobs.items[i];
        struct mark *mark = &listing->marks[i];
        mark->group = (uint8_t)group_of(job, roster->now_ms);
        mark->matches = tq_queue_query_matches(&listing->query, job);
        listing->counts[mark->group] += mark->matches;
        if (job->cause && job->cause->rank && !line_up(listing, i, job->cause->rank))
            return false;
    }
    uint32_t place = 0;
    for (size_t rank = 0; rank < listing->line.count; rank++)
        if (listing->line.items[rank])
            listing->marks[listing->line.items[rank] - 1].place = ++place;
    return true;
}

static void put_forecast(json_t *row, const struct tq_listed_job *job, int64_t now_ms)
{
    struct tq_forecast_note note = *job->forecast;
    bool is_running = job->state == TQ_LISTED_RUNNING;
    json_t *forecast = json_object();
    /* A start that is overdue can still only come. */
    if (note.start_ms != TQ_NO_TIME && note.start_ms < now_ms) {
        note.end_ms += note.end_ms == TQ_NO_TIME || is_running ? 0 : now_ms - note.start_ms;
        note.start_ms = now_ms;
    }
    if (!is_running && note.start_ms == TQ_NO_TIME && note.refusal != TQ_REASON_COUNT) {
        tq_json_put_text(forecast, "refusal", tq_reason_text(note.refusal));
    } else {
        tq_json_put_number(forecast, "start_ms", note.start_ms);
        tq_json_put_number(forecast, "end_ms", note.end_ms);
    }
    if (json_object_size(forecast) > 0)
        json_object_set(row, "forecast", forecast);
    json_decref(forecast);
}

static json_t *row_of(const struct listing *listing, const struct tq_listed_job *job,
                      struct mark mark)
{
    const struct tq_cause_note *cause = cause_of(job, listing->roster->now_ms);
    json_t *row = json_pack("{s:I, s:s}", "id", (json_int_t)job->id, "listed_as",
                            tq_job_group_word(mark.group));
    tq_json_put_number(row, "place", mark.place ? mark.place : TQ_NO_TIME);
    if (cause) {
        tq_json_put_text(row, "cause", tq_cause_key(cause->cause));
        json_object_set(row, "held_by", json_array_get(listing->phrases, cause->held_by));
    }
    if (job->forecast)
        put_forecast(row, job, listing->roster->now_ms);
    return row;
}

static void offer(struct listing *listing, const struct tq_listed_job *job, struct mark mark)
{
    const struct tq_queue_query *query = &listing->query;
    if (!mark.matches || !(query->groups >> mark.group & 1))
        return;
    int64_t at = listing->total++ - query->offset;
    if (at >= 0 && at < query->count)
        json_array_append_new(listing->page, row_of(listing, job, mark));
}

static void offer_line(struct listing *listing)
{
    for (size_t rank = 0; rank < listing->line.count; rank++) {
        size_t found = listing->line.items[rank];
        if (found && listing->marks[found - 1].group == TQ_GROUP_WAITING)
            offer(listing, &listing->roster->jobs.items[found - 1], listing->marks[found - 1]);
    }
}

static void offer_by_id(struct listing *listing, enum tq_job_group group)
{
    for (size_t i = 0; i < listing->roster->jobs.count; i++) {
        struct mark mark = listing->marks[i];
        if (mark.group == group && !(group == TQ_GROUP_WAITING && mark.place))
            offer(listing, &listing->roster->jobs.items[i], mark);
    }
}

static void offer_finished(struct listing *listing)
{
    for (size_t i = 0; i < listing->roster->finished.count; i++) {
        const struct tq_listed_job *job = &listing->roster->finished.items[i];
        struct mark mark = { 0, TQ_GROUP_FINISHED, tq_queue_query_matches(&listing->query, job) };
        listing->counts[TQ_GROUP_FINISHED] += mark.matches;
        offer(listing, job, mark);
    }
}

static void fill_reply(struct listing *listing, json_t *reply)
{
    listing->page = json_array();
    offer_by_id(listing, TQ_GROUP_RUNNING);
    offer_line(listing);
    offer_by_id(listing, TQ_GROUP_WAITING);
    offer_by_id(listing, TQ_GROUP_BLOCKED);
    offer_finished(listing);
    json_t *counts = json_object();
    for (enum tq_job_group group = 0; group < TQ_GROUP_COUNT; group++)
        tq_json_put_number(counts, tq_job_group_word(group), listing->counts[group]);
    json_object_set_new(reply, "jobs", listing->page);
    tq_json_put_number(reply, "total", listing->total);
    json_object_set_new(reply, "counts", counts);
}

int tq_list_queue(const struct tq_job_roster *roster, const json_t *phrases, const json_t *request,
                  json_t *reply, struct tq_refusal *refusal)
{
    struct listing listing = { .roster = roster, .phrases = phrases };
    int status = tq_queue_query_read(&listing.query, request, refusal);
    if (status == 0 && !mark_jobs(&listing))
        status = tq_out_of_memory(&refusal->error);
    if (status == 0)
        fill_reply(&listing, reply);
    tq_queue_query_free(&listing.query);
    free(listing.marks);
    free(listing.line.items);
    return status;
}
