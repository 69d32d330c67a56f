#include "sim/agenda.h"

#include <stdlib.h>

static bool is_on_jobs(const struct tq_scripted_event *event)
{
    return event->kind >= TQ_SCRIPTED_CANCEL;
}

/* What is dated before the clock reads 0 still holds then for nodes, and found no job. */
static bool add_cues(struct tq_agenda *agenda, const struct tq_scripted_event *event,
                     int64_t epoch_ms)
{
    int64_t at_ms = event->at_ms - (event->is_dated ? epoch_ms : 0);
    int64_t until_ms = at_ms + event->duration_ms;
    if (event->duration_ms == 0 || until_ms > TQ_LAST_TIME_MS)
        until_ms = TQ_NEVER_MS;
    if (until_ms <= 0 || at_ms > TQ_LAST_TIME_MS || (is_on_jobs(event) && at_ms < 0))
        return true;
    if (is_on_jobs(event))
        return TQ_PUSH(agenda->cues, (struct tq_cue){ at_ms, TQ_CUE_JOBS, event, until_ms });
    bool is_move = event->kind == TQ_SCRIPTED_MOVE;
    agenda->has_moves |= is_move;
    struct tq_cue undoing = { until_ms, is_move ? TQ_CUE_MOVE_ENDS : TQ_CUE_OUTAGE_ENDS, event,
                              until_ms };
    return TQ_PUSH(agenda->cues, (struct tq_cue){ at_ms, TQ_CUE_NODES, event, until_ms }) &&
           (until_ms == TQ_NEVER_MS || TQ_PUSH(agenda->cues, undoing));
}

static int compare_cues(const void *left, const void *right)
{
    const struct tq_cue *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->event > b->event) - (a->event < b->event);
}

static int find_rows(struct tq_agenda *agenda, const struct tq_trace *trace, struct tq_error *err)
{
    size_t job_count = agenda->jobs.texts.count;
    if (job_count == 0)
        return 0;
    if (!(agenda->rows_by_job = calloc(job_count, sizeof *agenda->rows_by_job)))
        return tq_out_of_memory(err);
    for (size_t row = 0; row < trace->jobs.count; row++) {
        char buffer[TQ_NUMBER_TEXT_SIZE];
        size_t job =
            tq_names_find(&agenda->jobs, tq_trace_job_id(trace, &trace->jobs.items[row], buffer));
        if (job != TQ_NO_NAME && !TQ_PUSH(agenda->rows_by_job[job], row))
            return tq_out_of_memory(err);
    }
    for (size_t job = 0; job < job_count; job++)
        if (agenda->rows_by_job[job].count == 0)
            return tq_bad_input(err,
                                "the site's `events` name the job \"%.64s\", which the trace does "
                                "not have",
                                agenda->jobs.texts.items[job]);
    return 0;
}

int tq_agenda_init(struct tq_agenda *agenda, const struct tq_trace *trace,
                   const struct tq_config *config, struct tq_error *err)
{
    *agenda = (struct tq_agenda){ 0 };
    for (size_t i = 0; i < config->happenings.event_count; i++) {
        const struct tq_scripted_event *event = &config->happenings.events[i];
        if (!add_cues(agenda, event, tq_replay_epoch_ms(trace, config)) ||
            (is_on_jobs(event) && tq_names_add(&agenda->jobs, event->job) == TQ_NO_NAME))
            return tq_out_of_memory(err);
    }
    if (agenda->cues.count > 0)
        qsort(agenda->cues.items, agenda->cues.count, sizeof *agenda->cues.items, compare_cues);
    for (size_t i = 0; i < agenda->cues.count; i++)
        agenda->cues.items[i].time_ms = tq_max(agenda->cues.items[i].time_ms, 0);
    return find_rows(agenda, trace, err);
}

void tq_agenda_free(struct tq_agenda *agenda)
{
    for (size_t job = 0; agenda->rows_by_job && job < agenda->jobs.texts.count; job++)
        free(agenda->rows_by_job[job].items);
    free(agenda->rows_by_job);
    tq_names_free(&agenda->jobs);
    free(agenda->cues.items);
}

const struct tq_cue *tq_agenda_take(struct tq_agenda *agenda, int64_t time_ms,
                                    enum tq_cue_kind last_kind)
{
    if (tq_agenda_next_ms(agenda) != time_ms || agenda->cues.items[agenda->played].kind > last_kind)
        return NULL;
    return &agenda->cues.items[agenda->played++];
}

const tq_rows *tq_agenda_rows(const struct tq_agenda *agenda, const struct tq_scripted_event *event)
{
    return &agenda->rows_by_job[tq_names_find(&agenda->jobs, event->job)];
}
