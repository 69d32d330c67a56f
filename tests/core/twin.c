/* The twin's events, and what it predicts from them. */
#include "tests/core/twin_parts.h"

static void lay_out_nodes(struct twin *twin)
{
    for (size_t i = 0; i < twin->site->class_count; i++)
        for (uint32_t n = 0; n < twin->site->classes[i].count; n++)
            twin->class_of[twin->node_count++] = &twin->site->classes[i];
    for (int node = 0; node < twin->node_count; node++) {
        const int64_t *size = twin->class_of[node]->capacity.of;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            twin->capacity.on[node][r] = size[r];
        for (int gpu = 0; gpu < size[TQ_MILLIGPUS] / 1000; gpu++)
            twin->capacity.on[node][TQ_RESOURCE_COUNT + gpu] = 1000;
    }
}

void twin_init(struct twin *twin, const struct tq_site *site, const struct tq_policy *policy)
{
    static const struct tq_rules no_rules;
    memset(twin, 0, sizeof *twin);
    twin->site = site;
    twin->policy = *policy;
    twin->rules = policy->rules ? policy->rules : &no_rules;
    lay_out_nodes(twin);
    for (size_t i = 0; i < twin->rules->reservation_count; i++)
        twin->reserved[i] = twin_nodes_in(twin, &twin->rules->reservations[i].nodes);
    REQUIRE(tq_directory_init(&twin->directory, twin->rules));
    twin_order_init(twin);
}

void twin_free(struct twin *twin)
{
    twin_order_free(twin);
    tq_directory_free(&twin->directory);
}

static int64_t predict_ms(const struct twin *twin, const struct twin_job *job, int64_t given_ms)
{
    const struct tq_prediction_settings *settings = &twin->rules->prediction;
    struct tq_history history = { 0 };
    for (int i = twin->ended_count - 1; i >= 0 && history.count < TQ_HISTORY_JOBS; i--)
        if (strcmp(twin->ended[i].user, job->who.names.of[TQ_USER]) == 0)
            history.jobs[history.count++] = twin->ended[i].job;
    struct tq_forecast_input input = { settings, &job->traits, &history, given_ms };
    int64_t predicted_ms = job->traits.limit_ms;
    struct tq_error err;
    if (settings->predictor)
        REQUIRE(settings->predictor->predict(&input, &predicted_ms, &err) == 0);
    return tq_min(tq_max(predicted_ms, 1), job->traits.limit_ms);
}

static void on_submit(struct twin *twin, const struct tq_submission *submission)
{
    struct twin_job *job = twin_submit(twin, submission);
    if (twin_note(twin, TWIN_SAW_REJECTION, job->state == TWIN_GONE)) {
        twin_decide(twin, TQ_DECISION_REJECT, job);
        return;
    }
    job->traits.planned_ms = predict_ms(twin, job, submission->predicted_ms);
    twin_join_shares(twin, job);
}

static void on_leave(struct twin *twin, struct twin_job *job)
{
    if (job->state == TWIN_RUNNING) {
        twin_bill(twin, job, TQ_GIVE);
        twin->ended[twin->ended_count].user = job->who.names.of[TQ_USER];
        twin->ended[twin->ended_count++].job =
            (struct tq_past_job){ twin->now_ms - job->start_ms, job->traits.limit_ms, twin->now_ms,
                                  job->traits.asked.of[TQ_MILLICORES] };
    }
    job->state = TWIN_GONE;
    twin->left_since_pass = true;
}

static void on_pass(struct twin *twin)
{
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        struct tq_traits *traits = &job->traits;
        if (job->state == TWIN_RUNNING && job->start_ms + traits->planned_ms <= twin->now_ms) {
            twin_note(twin, TWIN_SAW_PREDICTION_OUTLIVED, traits->planned_ms < traits->limit_ms);
            traits->planned_ms = traits->limit_ms;
        }
    }
    twin_pass(twin);
    twin->left_since_pass = false;
    twin->wake_ms = twin_wake_ms(twin);
}

void twin_step(struct twin *twin, const struct tq_event *event)
{
    struct twin_job *job = &twin->jobs[event->job];
    twin->now_ms = event->time_ms;
    twin->decision_count = 0;
    twin->wake_ms = TQ_NO_TIME;
    if (event->kind == TQ_EVENT_SUBMIT)
        on_submit(twin, &event->submission);
    else if (event->kind == TQ_EVENT_PASS)
        on_pass(twin);
    else if (event->kind == TQ_EVENT_CANCEL && job->state == TWIN_RUNNING)
        twin_decide(twin, TQ_DECISION_STOP, job);
    else
        on_leave(twin, job);
}
