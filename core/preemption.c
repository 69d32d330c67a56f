#include "core/preemption.h"

#include "core/attempt.h"
#include "core/heads.h"
#include "core/hunt.h"
#include "core/launch.h"
#include "core/lineup.h"
#include "core/preemption_rule.h"
#include "core/siting.h"
#include "core/turns.h"

/* What a suspended instance keeps is planned to outlast all that could resume or start now. */
#define RESIDUE_END_MS (2 * TQ_UNLIMITED_MS)

static void count_suspended(struct tq_life *life, const struct tq_job *job, int count)
{
    struct tq_view *view = life->view;
    job->task->flow->held.of[TQ_MILLICORES] -=
        count * tq_runs_held(job->runs.items, job->runs.count).of[TQ_MILLICORES];
    life->dues.suspended_count += (size_t)count;
    view->owes_cores =
        life->dues.suspended_count > 0 && life->tenants && !view->policy.backfill->keeps_promises;
}

void tq_suspension_begin(struct tq_life *life, struct tq_instance *instance,
                         void (*seat)(struct tq_life *life, struct tq_job *job))
{
    struct tq_view *view = life->view;
    struct tq_job *job = instance->job;
    struct tq_job *residue = tq_life_add_beside(life, job, job->runs.items, job->runs.count);
    if (!residue || !tq_view_had_memory(view, job->ruled || tq_jobs_begin_wait(&view->jobs, job)))
        return;
    for (size_t i = 0; i < residue->runs.count; i++)
        residue->runs.items[i].held.of[TQ_MILLICORES] = 0;
    residue->limit_ms =
        instance->progress.phase == TQ_PHASE_RUNNING ? RESIDUE_END_MS - view->now_ms : 0;
    residue->hard_limit_ms = 0;
    residue->suspended = job;
    count_suspended(life, job, 1);
    seat(life, residue);
    tq_limits_stop_clock(residue);
    tq_limits_count_suspended(job, 1);
    instance->residue = residue;
    instance->progress.is_suspended = true;
    job->key = (struct tq_key){ -(int64_t)job->priority, job->number };
    job->ruled->eligible_ms = tq_max(job->submit_ms, instance->progress.eligible_ms);
    if (instance->progress.phase == TQ_PHASE_RUNNING)
        tq_lineup_add(view, job, false);
}

void tq_suspension_end(struct tq_life *life, struct tq_instance *instance)
{
    if (instance->progress.phase == TQ_PHASE_RUNNING)
        tq_unqueue(life, instance->job);
    tq_limits_count_suspended(instance->job, -1);
    count_suspended(life, instance->job, -1);
    tq_unseat(life, instance->residue);
    tq_life_discard(life, instance->residue);
    instance->residue = NULL;
    instance->progress.is_suspended = false;
}

static void suspend(struct tq_life *life, struct tq_instance *instance, const struct tq_job *taker)
{
    struct tq_job *job = instance->job;
    int64_t ran_ms = life->view->now_ms - job->start_ms;
    tq_unseat(life, job);
    instance->progress.ran_ms += ran_ms;
    instance->progress.eligible_ms = tq_task_eligible_ms(instance->task);
    if (job->hard_limit_ms != TQ_UNLIMITED_MS)
        job->hard_limit_ms = tq_max(job->hard_limit_ms - ran_ms, 1);
    job->limit_ms = job->hard_limit_ms;
    tq_suspension_begin(life, instance, tq_seat);
    struct tq_decision decision =
        tq_decision_about(instance, TQ_DECISION_SUSPEND, TQ_REASON_PREEMPTED);
    decision.taker = taker->id;
    decision.taker_task = tq_task_number(taker->task);
    tq_view_decide(life->view, decision);
}

static void take(struct tq_life *life, const struct tq_victim *victim, const struct tq_job *taker)
{
    const struct tq_preemption_rule *rule = victim->rule;
    struct tq_flow *flow = tq_flow_adopt(life, victim->job);
    if (!flow || tq_is_under_notice(victim->job))
        return;
    struct tq_instance *instance = victim->job->instance;
    instance->progress.preemptions++;
    flow->progress.preemptions += rule->takes_whole_job && victim->leads;
    if (rule->mode == TQ_PREEMPT_SUSPEND)
        suspend(life, instance, taker);
    else
        tq_attempt_stop(life, instance,
                        &(struct tq_stop){ .reason = TQ_REASON_PREEMPTED,
                                           .outcome = TQ_OUTCOME_PREEMPTED,
                                           .grace_ms = rule->grace_ms,
                                           .is_final = rule->mode == TQ_PREEMPT_CANCEL,
                                           .keeps_progress = rule->mode == TQ_PREEMPT_CHECKPOINT,
                                           .taker = taker });
}

static void add_yield(struct tq_life *life, struct tq_run run, const struct tq_job *holder)
{
    struct tq_yield yield = { run, tq_job_end_ms(holder) };
    tq_view_had_memory(life->view, TQ_PUSH(life->victims.yields, yield));
}

/* Lends the cluster what the victims would give the taker, or takes that back. */
static void lend(struct tq_life *life, const struct tq_job *taker, enum tq_direction direction)
{
    for (size_t v = 0; v < life->victims.chosen.count; v++) {
        const struct tq_victim *victim = &life->victims.chosen.items[v];
        for (size_t i = 0; i < victim->job->runs.count; i++) {
            struct tq_run run;
            if (tq_victim_yields(life, taker, victim, i, &run))
                tq_cluster_apply(&life->view->cluster, &(tq_runs){ &run, 1, 1 }, direction);
            if (direction == TQ_GIVE)
                add_yield(life, run, victim->job);
        }
    }
}

static int64_t longest_delay_ms(const struct tq_life *life)
{
    const struct tq_victims *victims = &life->victims;
    int64_t longest_ms = 0;
    for (size_t i = 0; i < victims->chosen.count; i++)
        longest_ms = tq_max(longest_ms, tq_victim_delay_ms(life, &victims->chosen.items[i]));
    return longest_ms;
}

static bool is_sure_to_leave(const struct tq_job *job)
{
    const struct tq_flow *flow = job->task ? job->task->flow : NULL;
    /* A job with more to run may keep what it holds. */
    return tq_is_under_notice(job) ||
           (job->limit_ms >= job->hard_limit_ms &&
            (!flow || (flow->spec->task_count == 1 && flow->first->count == 1 &&
                       !job->instance->progress.is_kept)));
}

static void lend_those_leaving(struct tq_view *view, int64_t by_ms, enum tq_direction direction)
{
    for (struct tq_link *link = view->running.first; link && link->key.major <= by_ms;
         link = tq_link_step(link, TQ_RIGHT))
        if (is_sure_to_leave(tq_job_in_time(link)))
            tq_cluster_apply(&view->cluster, &tq_job_in_time(link)->runs, direction);
}

/* Whether it is the first in the queue, and would start by then without a victim. Instances behind
 * it in its task would each have to wait so in turn. */
static bool can_wait(struct tq_life *life, const struct tq_job *taker, int64_t ready_ms)
{
    struct tq_view *view = life->view;
    const struct tq_victims *victims = &life->victims;
    if (ready_ms == view->now_ms || view->policy.overrun != TQ_OVERRUN_KILL ||
        view->policy.backfill->keeps_promises ||
        tq_is_under_notice(victims->chosen.items[victims->chosen.count - 1].job) ||
        (taker->task && tq_task_backlog(taker->task) > 1) || tq_lineup_first(view) != taker)
        return false;
    lend_those_leaving(view, ready_ms, TQ_GIVE);
    bool fits =
        tq_view_place_at(view, taker, tq_calendar_opening(&view->calendar, taker, ready_ms).shape,
                         ready_ms, &(struct tq_supply){ 0 });
    lend_those_leaving(view, ready_ms, TQ_TAKE);
    return fits;
}

static bool is_tolerated(struct tq_life *life, const struct tq_job *job, const tq_runs *runs,
                         int64_t from_ms)
{
    const struct tq_victims *victims = &life->victims;
    return tq_turns_tolerate(
        life, &(struct tq_intrusion){ job, runs, from_ms, from_ms + job->limit_ms,
                                      victims->yields.items, victims->yields.count });
}

bool tq_preempt_for(struct tq_life *life, struct tq_job *taker)
{
    struct tq_view *view = life->view;
    struct tq_victims *victims = &life->victims;
    if (tq_view_gate(view, taker) != TQ_GATE_OPEN || !tq_hunt_choose(life, taker) ||
        victims->chosen.count == 0)
        return false;
    victims->yields.count = 0;
    lend(life, taker, TQ_GIVE);
    bool is_placed = tq_view_place(view, taker, NULL);
    lend(life, taker, TQ_TAKE);
    const tq_runs *runs = tq_turns_keep_runs(life);
    int64_t ready_ms = view->now_ms + longest_delay_ms(life);
    if (is_placed && can_wait(life, taker, ready_ms)) {
        tq_canvass_pass_over(life, taker);
        return false;
    }
    if (!is_placed || !tq_calendar_admits(&view->calendar, &view->cluster, taker, runs, ready_ms) ||
        !is_tolerated(life, taker, runs, ready_ms) || !tq_flow_adopt(life, taker) ||
        !tq_filtering_allows(life, taker, runs, TQ_REASON_PREEMPTS))
        return false;
    for (size_t i = 0; i < victims->chosen.count; i++)
        take(life, &victims->chosen.items[i], taker);
    tq_launch_on(life, taker, runs, TQ_REASON_PREEMPTS, ready_ms);
    return true;
}

bool tq_has_its_cores(const struct tq_life *life, const struct tq_job *job)
{
    int64_t millicores = 0;
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct tq_run *run = &job->runs.items[i];
        millicores =
            run->held.of[TQ_MILLICORES] + (i > 0 && run->node == run[-1].node ? millicores : 0);
        if (tq_unused_millicores(life, &life->view->cluster.nodes[run->node]) < millicores)
            return false;
    }
    return true;
}

/* No reservation is on a drained node, and plans cannot tell what is free there. */
static bool must_ask_policy(const struct tq_life *life, const struct tq_job *job)
{
    const struct tq_backfill *backfill = life->view->policy.backfill;
    for (size_t i = 0; i < job->runs.count; i++)
        if (!tq_node_is_open(life->nodes.states[job->runs.items[i].node]))
            return false;
    return backfill->tolerates && !backfill->keeps_promises;
}

bool tq_resume(struct tq_life *life, struct tq_job *job)
{
    struct tq_instance *instance = job->instance;
    struct tq_job *residue = instance->residue;
    life->victims.yields.count = 0;
    for (size_t i = 0; i < residue->runs.count; i++)
        add_yield(life, residue->runs.items[i], residue);
    if (must_ask_policy(life, job) && !is_tolerated(life, job, &job->runs, life->view->now_ms))
        return false;
    tq_suspension_end(life, instance);
    job->start_ms = life->view->now_ms;
    tq_seat(life, job);
    tq_victims_add(life, job);
    struct tq_decision decision =
        tq_decision_about(instance, TQ_DECISION_RESUME, TQ_REASON_CORES_RETURN);
    decision.deadline_ms = tq_instance_deadline_ms(life, instance);
    tq_view_decide(life->view, decision);
    return true;
}
