/* All that a replay knows as it goes. The files of the simulator share it, and nothing else does.
 */
#ifndef TQ_SIM_WORLD_H
#define TQ_SIM_WORLD_H

#include "core/base/seldom.h"
#include "sim/agenda.h"
#include "sim/arrivals.h"
#include "sim/attempts.h"
#include "sim/checker.h"
#include "sim/credential_store.h"
#include "sim/failures.h"
#include "sim/fates.h"
#include "sim/feedback.h"
#include "sim/groups.h"
#include "sim/impasse.h"
#include "sim/nodes.h"
#include "sim/report.h"
#include "sim/speeds.h"
#include "sim/submit.h"
#include "sim/unlisted.h"

struct tq_trial;

struct tq_world {
    const struct tq_replay *replay;
    const struct tq_trace *trace;
    const struct tq_config *config;
    struct tq_error *err;
    bool is_plain, has_history;
    bool is_watched; /* by the checker or the replay's watch */
    struct tq_sched *sched;
    struct tq_checker *checker; /* NULL unless the replay is checked */
    struct tq_trial *trial;     /* NULL, but in the stand-in world of sim/trial.h */
    struct tq_hearers hearers;
    struct tq_sample now;
    int64_t submit_ms;    /* of the next row, or TQ_NEVER_MS */
    int64_t wake_ms;      /* when the core wants a pass, or TQ_NEVER_MS */
    int64_t happening_ms; /* of the next scripted event, failure, repair or boot, or TQ_NEVER_MS */
    struct tq_attempts attempts;
    struct tq_event end_event, pass_event; /* reused, as clearing one each time is slow */
    struct tq_submitter submitter;
    struct tq_speeds speeds;
    struct tq_unlisted unlisted;
    struct tq_groups groups;
    struct tq_policy policy;     /* the configuration's, but with `rules` */
    struct tq_rules rules;       /* the configuration's or the default ones, with the epoch */
    struct tq_arrivals arrivals; /* only with a history */

    /* A plain replay leaves the rest zeroed. */
    bool has_filters;
    struct tq_fates fates;
    struct tq_nodes nodes;
    struct tq_agenda agenda;
    struct tq_failures failures;
    struct tq_credential_store credentials; /* only where nodes move */
    struct tq_impasse impasse;
    struct tq_feedback *feedback; /* NULL unless the site asks for it */
};

/* Of a row that has been submitted. */
static inline int64_t tq_put_off_ms(const struct tq_world *world, size_t row)
{
    return world->feedback ? tq_feedback_put_off_ms(world->feedback, row) : 0;
}

static inline size_t tq_unfinished_count(const struct tq_world *world)
{
    return world->now.waiting + world->now.running;
}

/* Or, with feedback, all that can be until a job ends. */
static inline bool tq_all_are_submitted(const struct tq_world *world)
{
    return world->submit_ms == TQ_NEVER_MS;
}

#endif
