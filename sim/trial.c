#include "sim/trial.h"

#include <stdlib.h>

#include "sim/steps.h"

#define LEAST_PASSES 1000

struct tq_trial {
    TQ_ARRAY(uint32_t) booting;
    bool has_hope; /* it has started, stopped or finished something */
};

int tq_trial_note(struct tq_world *stand_in, const struct tq_decision *decisions, size_t count)
{
    struct tq_trial *trial = stand_in->trial;
    for (const struct tq_decision *decision = decisions; decision < decisions + count; decision++) {
        if (decision->kind == TQ_DECISION_BOOT && !TQ_PUSH(trial->booting, decision->node))
            return tq_out_of_memory(stand_in->err);
        trial->has_hope |= decision->kind != TQ_DECISION_BOOT &&
                           decision->kind != TQ_DECISION_RELEASE &&
                           decision->kind != TQ_DECISION_DROP;
    }
    return 0;
}

static int repair_nodes(struct tq_world *stand_in, const struct tq_nodes *nodes)
{
    for (uint32_t node = 0; node < nodes->count; node++) {
        const struct tq_node_state *state = &nodes->states[node];
        if (state->has_failed &&
            tq_step_node(stand_in, tq_node_scripted_event(state, stand_in->now.time_ms), node) != 0)
            return -1;
    }
    return 0;
}

static int play_instant(struct tq_world *stand_in)
{
    struct tq_trial *trial = stand_in->trial;
    do {
        while (trial->booting.count > 0)
            if (tq_step_node(stand_in, TQ_EVENT_NODE_BOOTED,
                             trial->booting.items[--trial->booting.count]) != 0)
                return -1;
        if (tq_step_pass(stand_in) != 0)
            return -1;
    } while (trial->booting.count > 0 && !trial->has_hope);
    return 0;
}

static int play(struct tq_world *stand_in, int64_t patient_ms)
{
    int64_t *now_ms = &stand_in->now.time_ms;
    for (int64_t passes = 0; passes < LEAST_PASSES || *now_ms < patient_ms; passes++) {
        if (stand_in->trial->has_hope || *now_ms > TQ_LAST_TIME_MS)
            return 0;
        if (play_instant(stand_in) != 0)
            return -1;
        *now_ms = stand_in->wake_ms;
    }
    return 0;
}

int tq_trial_run(const struct tq_world *world, int64_t patient_ms, bool *has_hope)
{
    struct tq_state *state = tq_sched_export(world->sched, world->err);
    if (!state)
        return -1;
    struct tq_trial trial = { .has_hope = false };
    struct tq_world stand_in = {
        .err = world->err,
        .sched = tq_sched_restore(world->groups.site, &world->policy, state, world->err),
        .trial = &trial,
        .now = world->now,
        .pass_event = world->pass_event,
    };
    tq_state_destroy(state);
    bool has_failed = !stand_in.sched || repair_nodes(&stand_in, &world->nodes) != 0 ||
                      play(&stand_in, patient_ms) != 0;
    tq_sched_destroy(stand_in.sched);
    free(trial.booting.items);
    *has_hope = trial.has_hope;
    return has_failed ? -1 : 0;
}
