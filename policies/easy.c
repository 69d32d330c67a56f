/* EASY backfill: a later job may start if the first waiting job can still be placed at the earliest
 * time at which it could have been. */
#include <stdlib.h>

#include "core/lineup.h"
#include "core/running.h"
#include "core/shadow.h"
#include "policies/registry.h"

struct easy {
    struct tq_shadow shadow;
    struct tq_trial trial;
    bool all_firm; /* the last search's refusals were */
};

static void destroy(void *self)
{
    struct easy *easy = self;
    tq_shadow_free(&easy->shadow);
    free(easy);
}

static struct tq_verdict try_start(void *self, struct tq_job *job)
{
    struct easy *easy = self;
    struct tq_verdict verdict = tq_shadow_try_start(&easy->shadow, job);
    easy->trial.spare_millicores = easy->shadow.spare_millicores;
    return verdict;
}

static void *create(struct tq_view *view)
{
    struct easy *easy = calloc(1, sizeof *easy);
    if (!easy)
        return NULL;
    easy->trial = (struct tq_trial){ .self = easy, .try_start = try_start };
    tq_running_sort_late(view);
    if (tq_shadow_init(&easy->shadow, view))
        return easy;
    destroy(easy);
    return NULL;
}

static void job_leaving(void *self, struct tq_job *job)
{
    struct easy *easy = self;
    if (job->state == TQ_JOB_RUNNING)
        tq_shadow_job_ending(&easy->shadow, job);
    else if (job == easy->shadow.job)
        easy->shadow.job = NULL;
}

static void job_restored(void *self, struct tq_job *job)
{
    (void)job;
    struct easy *easy = self;
    easy->shadow.job = NULL;
}

static void job_seating(void *self, const struct tq_intrusion *seating)
{
    struct easy *easy = self;
    tq_shadow_job_starting(&easy->shadow, seating->job, seating->runs, seating->until_ms);
}

static void pass(void *self, struct tq_view *view)
{
    struct easy *easy = self;
    struct tq_shadow *shadow = &easy->shadow;
    for (struct tq_job *first; (first = tq_view_place_first(view));) {
        tq_shadow_job_starting(shadow, first, &view->placer.runs,
                               tq_min(view->now_ms + first->limit_ms, TQ_NEVER_MS));
        if (!tq_view_start(view, first, &view->placer.runs, TQ_REASON_FIRST_IN_QUEUE))
            return;
    }
    if (!tq_search_is_worthwhile(view))
        return;
    bool is_no_looser = tq_shadow_reserve(shadow, view->left_waiting);
    if (view->out_of_memory)
        return;
    easy->trial.spare_millicores = shadow->spare_millicores;
    easy->trial.window_ms = shadow->time_ms - view->now_ms;
    easy->all_firm = tq_search(view, &easy->trial, easy->all_firm && is_no_looser);
}

static struct tq_verdict start_if_it_fits(void *self, struct tq_job *job)
{
    struct tq_view *view = self;
    return (struct tq_verdict){
        .started = tq_view_place(view, job, NULL) &&
                   tq_view_start(view, job, &view->placer.runs, TQ_REASON_BACKFILLED),
        .limit_ms = tq_calendar_opening(&view->calendar, job, view->now_ms).too_long_ms,
        .is_firm = true,
    };
}

static void second_round(void *self, struct tq_view *view)
{
    struct easy *easy = self;
    if (!tq_search_is_worthwhile(view))
        return;
    if (!view->left_waiting) {
        easy->shadow.job = NULL;
        tq_search(view, &(struct tq_trial){ view, start_if_it_fits, INT64_MAX, INT64_MAX }, false);
    } else if (view->queued > 1) {
        easy->all_firm &= tq_search(view, &easy->trial, easy->all_firm);
    }
}

static bool tolerates(void *self, const struct tq_intrusion *intrusion)
{
    struct easy *easy = self;
    struct tq_view *view = easy->shadow.view;
    const struct tq_job *first = tq_lineup_first(view);
    if (!first || !tq_key_before(tq_job_key(first), tq_job_key(intrusion->job)))
        return true;
    easy->all_firm &= tq_shadow_reserve(&easy->shadow, first);
    return !view->out_of_memory && tq_shadow_tolerates(&easy->shadow, intrusion);
}

const struct tq_backfill tq_easy = {
    .name = "easy",
    .create = create,
    .destroy = destroy,
    .pass = pass,
    .job_restored = job_restored,
    .job_leaving = job_leaving,
    .second_round = second_round,
    .tolerates = tolerates,
    .job_seating = job_seating,
};
