/* What a core would do from its state on, if no job came, nobody stepped in, and every instance
 * succeeded after its predicted time, or else at its limit. It needs no server. */
#ifndef TQ_LIVE_FORECAST_H
#define TQ_LIVE_FORECAST_H

#include "core/base/table.h"
#include "core/state.h"

/* What a pass costs depends on the policy and the queue, so a forecast is bounded by time. */
#define TQ_FORECAST_CPU_MS (10 * TQ_SECOND_MS)

struct tq_forecast_subject {
    uint64_t job;
    bool is_one_instance;
    uint32_t task, instance;
};

enum tq_forecast_move {
    TQ_FORECAST_STARTS,
    TQ_FORECAST_SUSPENDS,
    TQ_FORECAST_RESUMES,
    TQ_FORECAST_ENDS,
};

/* What happens to an attempt. Those of the state are told first, as starts at the state's time. */
struct tq_forecast_news {
    enum tq_forecast_move move;
    int64_t time_ms;
    size_t slot; /* a small number that is the attempt's own until it ends */
    const struct tq_job_forecast *job;
    uint32_t task;
    int64_t end_ms; /* as far as is known now; beyond TQ_LAST_TIME_MS if it has none */
    /* Of a start: */
    const struct tq_run *runs; /* valid until its end */
    size_t run_count;
    int64_t since_ms; /* when it started or resumed, if it runs in the state; else TQ_NO_TIME */
};

/* False without memory. */
typedef bool tq_forecast_observer(void *self, const struct tq_forecast_news *news);

/* Zeroed, it asks about every job. */
struct tq_forecast_query {
    const struct tq_forecast_subject *subjects; /* no job twice; it ends once these have */
    size_t subject_count;
    int64_t unlimited_ms;          /* how much longer an instance with no limit runs; 0: for ever */
    int64_t most_cpu_ms;           /* after which it is cut short; 0: TQ_FORECAST_CPU_MS */
    tq_forecast_observer *observe; /* may be NULL */
    void *observer;
    /* Once the first subject has started, it goes on for no more than this; 0: to `most_cpu_ms`. */
    int64_t cpu_after_start_ms;
};

/* A time is TQ_NO_TIME if it does not come within the forecast. */
struct tq_job_forecast {
    struct tq_forecast_subject subject;
    const struct tq_credentials *credentials; /* the state's */
    int64_t running_since_ms; /* the earliest start or resumption of what runs in the state */
    int64_t start_ms;         /* the next start or resumption; preparing a node is neither */
    int64_t end_ms;
    enum tq_outcome outcome;
    /* Why it, or else the last of it, was rejected or dropped; TQ_REASON_COUNT if nothing was. */
    enum tq_reason refusal;
};

struct tq_forecast {
    struct tq_job_forecast *jobs; /* all of the state's */
    size_t job_count;
    struct tq_table by_id;
    int64_t reached_ms; /* the last time that was played */
    bool is_cut_short;
    bool has_endless; /* an instance with no limit was left running */
};

/* The policy must have rules. Returns 0, or -1 with `err` filled. Call tq_forecast_free either way.
 */
int tq_forecast_run(const struct tq_site *site, const struct tq_policy *policy,
                    const struct tq_state *state, const struct tq_forecast_query *query,
                    struct tq_forecast *forecast, struct tq_error *err);

/* NULL if the state has no such job. */
struct tq_job_forecast *tq_forecast_of(const struct tq_forecast *forecast, uint64_t job);

void tq_forecast_free(struct tq_forecast *forecast);

#endif
