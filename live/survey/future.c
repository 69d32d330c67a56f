/* The survey of when jobs will start, and of the plan. */
#include "live/survey/survey.h"
#include "live/survey/timeline.h"
#include "live/wire.h"

#define FORECAST_CPU_MS (2 * TQ_SECOND_MS)

static void write_notes(const struct tq_forecast *forecast, FILE *notes)
{
    for (size_t i = 0; i < forecast->job_count; i++) {
        const struct tq_job_forecast *job = &forecast->jobs[i];
        struct tq_forecast_note note = { (int64_t)job->subject.job, job->start_ms, job->end_ms,
                                         job->refusal };
        fwrite(&note, sizeof note, 1, notes);
    }
}

static int name_bars(const json_t *bars, const char *state_folder, struct tq_error *err)
{
    struct tq_store *store = tq_store_open(state_folder, false, err);
    if (!store)
        return -1;
    json_t *name = NULL;
    int64_t named = 0;
    for (size_t i = 0; i < json_array_size(bars); i++) {
        json_t *bar = json_array_get(bars, i);
        int64_t job = tq_json_get_number(bar, "job", 0);
        if (job != named) {
            json_decref(name);
            name =
                tq_store_json(store,
                              "SELECT json_quote(substr(json_extract(record, '$.name'), 1, 200)) "
                              "FROM jobs WHERE id = ?",
                              "i", named = job);
        }
        if (json_is_string(name))
            json_object_set(bar, "name", name);
    }
    json_decref(name);
    int status = tq_store_check(store, err);
    tq_store_close(store);
    return status;
}

static int work(const struct tq_scene *scene, const char *state_folder, FILE *notes,
                json_t *summary, struct tq_error *err)
{
    const struct tq_deployment *deployment = scene->deployment;
    const struct tq_state *state = &scene->assembly.state;
    struct tq_plan_timeline timeline = { .config = deployment->config, .now_ms = state->now_ms };
    struct tq_forecast_query query = { .most_cpu_ms = FORECAST_CPU_MS,
                                       .observe = tq_plan_timeline_observe,
                                       .observer = &timeline };
    struct tq_forecast forecast;
    int status =
        tq_forecast_run(deployment->site, &deployment->policy, state, &query, &forecast, err);
    if (status == 0) {
        json_t *plan = tq_plan_timeline_to_json(&timeline);
        write_notes(&forecast, notes);
        tq_json_put_flag(summary, "is_cut_short", forecast.is_cut_short);
        tq_json_put_number(plan, "reached_ms",
                           forecast.is_cut_short ? forecast.reached_ms : TQ_NO_TIME);
        status = json_object_set_new(summary, "plan", plan) == 0
                     ? name_bars(json_object_get(plan, "bars"), state_folder, err)
                     : tq_out_of_memory(err);
    }
    tq_plan_timeline_free(&timeline);
    tq_forecast_free(&forecast);
    return status;
}

static void apply(const struct tq_survey *survey, struct tq_job_roster *roster)
{
    const struct tq_forecast_note *notes = survey->notes;
    for (size_t i = 0; i < roster->jobs.count; i++)
        roster->jobs.items[i].forecast = NULL;
    for (size_t i = 0; i < survey->notes_size / sizeof *notes; i++) {
        struct tq_listed_job *job = tq_job_roster_find(roster, notes[i].job);
        if (job && job->version <= survey->version)
            job->forecast = &notes[i];
    }
}

const struct tq_survey_kind tq_survey_of_future = { "forecasts", work, apply };
