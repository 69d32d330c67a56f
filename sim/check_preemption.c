#include "sim/check_preemption.h"

#include "core/preemption_rule.h"
#include "policies/registry.h"
#include "sim/check_end.h"
#include "sim/check_order.h"
#include "sim/check_pools.h"
#include "sim/check_start.h"
#include "sim/check_taking.h"

static bool preempts(const struct tq_decision *decision)
{
    return decision->kind == TQ_DECISION_SUSPEND ||
           (decision->kind == TQ_DECISION_STOP && decision->reason == TQ_REASON_PREEMPTED);
}

size_t tq_check_count_victims(const struct tq_decision *decisions, size_t count)
{
    size_t victims = 0;
    while (victims < count && preempts(&decisions[victims]) &&
           decisions[victims].taker == decisions->taker &&
           decisions[victims].taker_task == decisions->taker_task)
        victims++;
    return victims;
}

static const char *find_taker(struct tq_taking *taking)
{
    struct tq_roll *roll = taking->roll;
    const struct tq_decision *first = taking->victims;
    struct tq_rolled_job *job =
        first->taker < roll->trace->jobs.count ? roll->by_row[first->taker] : NULL;
    struct tq_rolled_task *task =
        job && first->taker_task < job->spec->task_count ? &job->tasks[first->taker_task] : NULL;
    if (!task || task->waiting + task->in_doubt == 0)
        return "it was preempted for a task that is not waiting";
    taking->task = task;
    const char *fault = tq_check_may_go(roll, task);
    if (fault)
        return tq_taking_blame(taking, fault);
    const struct tq_rolled *next = tq_task_first(task);
    while (tq_rolled_holds_nodes(next))
        next = tq_rolled_next(next);
    taking->taker = next->is_open ? NULL : next;
    return NULL;
}

static const char *taker_fault(const struct tq_taking *taking)
{
    struct tq_roll *roll = taking->roll;
    const struct tq_rolled *taker = taking->taker;
    /* Else the taker may be a later instance, which asks for less. */
    if (!taker || (taker->attempts > 0 && (taking->had_unseen || taking->task->in_doubt > 0)))
        return NULL;
    if (tq_tallies_test(&roll->book.tallies, &taker->ticket, TQ_WITHIN_SOFT, roll->now_ms) == TQ_NO)
        return "it preempts, and is over a limit";
    if (roll->config->policy.backfill == &tq_fcfs && tq_check_is_behind_another(roll, taker))
        return "it preempts under fcfs, and is not the first in the queue";
    return NULL;
}

static bool is_in_all(const struct tq_audience *audience, const struct tq_identity *who)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (audience->of[c].count > 0 && !tq_audience_entry(audience, c, who))
            return false;
    return true;
}

/* A bit for each rule that may be the first to match on that node. */
static uint64_t rules_on(const struct tq_taking *taking, const struct tq_rolled *victim,
                         uint32_t node)
{
    const struct tq_rulebook *book = &taking->roll->book;
    uint64_t found = 0;
    for (size_t i = 0; i < book->rules.preemption_count; i++) {
        const struct tq_preemption_rule *rule = &book->rules.preemption[i];
        if (!is_in_all(&rule->of, &victim->ticket.who) ||
            !tq_ledger_set_has(&book->ledger, &rule->nodes, node) ||
            (taking->taker && !is_in_all(&rule->by, &taking->taker->ticket.who)))
            continue;
        found |= UINT64_C(1) << i;
        if (taking->taker || tq_audience_is_empty(&rule->by))
            break;
    }
    return found;
}

static uint64_t rules_for(struct tq_taking *taking, const struct tq_rolled *victim)
{
    uint64_t found = rules_on(taking, victim, victim->stint.runs[0].node);
    for (size_t i = 1; i < victim->stint.run_count; i++) {
        uint64_t here = rules_on(taking, victim, victim->stint.runs[i].node);
        taking->is_simple &= here == found;
        found |= here;
    }
    return found;
}

/* The rules by which one of a job's victims may bring the others with it. */
static const char *note_whole_rules(struct tq_taking *taking, size_t index)
{
    const struct tq_rules *rules = &taking->roll->book.rules;
    const struct tq_rolled *victim = tq_taking_victim(taking, index);
    if (!victim || victim->stage != TQ_STAGE_RUNNING || tq_rolled_is_stopped(victim))
        return "it was preempted, and is not running or is under notice already";
    struct tq_rolled_job *job = victim->task->job;
    if (!tq_task_is_ordinary(victim->task) || (job->spec->is_not_preemptible && !job->is_altered))
        return "it was preempted, and may not be";
    if (job->last_taking != taking->roll->taking) {
        job->last_taking = taking->roll->taking;
        job->whole_rules = 0;
    }
    for (uint64_t rest = rules_for(taking, victim); rest; rest &= rest - 1)
        if (rules->preemption[__builtin_ctzll(rest)].takes_whole_job)
            job->whole_rules |= rest & -rest;
    taking->is_simple &= job->whole_rules == 0;
    return NULL;
}

/* How far a rule goes in allowing what was done. */
enum fit {
    NO_RULE,
    OTHER_MODE,
    OTHER_GRACE,
    TOO_SOON,
    TOO_OFTEN,
    FITS
};

static bool has_mode(const struct tq_decision *decision, enum tq_preemption_mode mode)
{
    if (decision->kind == TQ_DECISION_SUSPEND)
        return mode == TQ_PREEMPT_SUSPEND;
    return decision->outcome == TQ_OUTCOME_PREEMPTED &&
           (decision->keeps_progress ? mode == TQ_PREEMPT_CHECKPOINT
                                     : mode == TQ_PREEMPT_REQUEUE || mode == TQ_PREEMPT_CANCEL);
}

static enum fit fit_of(const struct tq_preemption_rule *rule, const struct tq_rolled *victim,
                       const struct tq_decision *decision, int64_t now_ms)
{
    const struct tq_rolled_job *job = victim->task->job;
    if (!has_mode(decision, rule->mode))
        return OTHER_MODE;
    if (decision->kind == TQ_DECISION_STOP &&
        tq_max(decision->deadline_ms, now_ms) != now_ms + rule->grace_ms)
        return OTHER_GRACE;
    int64_t since_ms = rule->takes_whole_job ? job->first_start_ms : victim->stint.start_ms;
    if (now_ms - since_ms < rule->least_run_ms)
        return TOO_SOON;
    int64_t earlier = rule->takes_whole_job ? job->times_taken_whole : victim->preemptions;
    return rule->most_preemptions && earlier >= rule->most_preemptions ? TOO_OFTEN : FITS;
}

/* What the rules that fit say, taken together. */
struct verdict {
    enum fit fit;
    bool may_requeue, may_cancel, may_go_alone;
};

static struct verdict judge(struct tq_taking *taking, const struct tq_rolled *victim,
                            const struct tq_decision *decision)
{
    const struct tq_roll *roll = taking->roll;
    struct verdict verdict = { .fit = NO_RULE };
    for (uint64_t rest = rules_for(taking, victim) | victim->task->job->whole_rules; rest;
         rest &= rest - 1) {
        const struct tq_preemption_rule *rule = &roll->book.rules.preemption[__builtin_ctzll(rest)];
        enum fit fit = fit_of(rule, victim, decision, roll->now_ms);
        verdict.fit = fit > verdict.fit ? fit : verdict.fit;
        verdict.may_cancel |= fit == FITS && rule->mode == TQ_PREEMPT_CANCEL;
        verdict.may_requeue |= fit == FITS && rule->mode != TQ_PREEMPT_CANCEL;
        verdict.may_go_alone |= fit == FITS && !rule->takes_whole_job;
    }
    return verdict;
}

static bool is_of_other_pool(const struct tq_taking *taking, const struct tq_rolled *victim)
{
    return tq_roll_pool_use(taking->roll, &taking->taker->ticket) !=
           tq_roll_pool_use(taking->roll, &victim->ticket);
}

static bool may_be_outranked(const struct tq_taking *taking, const struct tq_rolled *victim)
{
    if (!taking->taker)
        return true;
    const struct tq_rulebook *book = &taking->roll->book;
    const struct tq_ticket *taker = &taking->taker->ticket;
    if (is_of_other_pool(taking, victim) &&
        tq_check_is_within_guarantee(taking->roll, taker) != TQ_NO)
        return true;
    int32_t priority = victim->task->job->is_altered ? INT32_MIN : victim->ticket.priority;
    return tq_rulebook_rank(book, &taker->who, taker->priority) <
           tq_rulebook_rank(book, &victim->ticket.who, priority);
}

static void join_calm(struct tq_roll *roll, struct tq_rolled_task *task)
{
    if (task->calm == roll->calm)
        return;
    task->calm = roll->calm;
    task->takings_before = 0;
    roll->tasks_in_calm++;
}

/* A chain in which each victim takes from the next has come round, and goes on, once it has more
 * links than there are tasks in it. */
static bool closes_loop(const struct tq_taking *taking, struct tq_rolled_task *victim)
{
    join_calm(taking->roll, taking->task);
    join_calm(taking->roll, victim);
    victim->takings_before = tq_max(victim->takings_before, taking->task->takings_before + 1);
    return victim->takings_before > taking->roll->tasks_in_calm;
}

static const char *take(struct tq_taking *taking, size_t index)
{
    static const char *const faults[] = {
        [NO_RULE] = "it was preempted, and no rule matches",
        [OTHER_MODE] = "it was preempted by another mode than its rule's",
        [OTHER_GRACE] = "it was preempted with another grace than its rule's",
        [TOO_SOON] = "it was preempted before its min_run",
        [TOO_OFTEN] = "it was preempted more often than max_preemptions",
    };
    struct tq_roll *roll = taking->roll;
    const struct tq_decision *decision = &taking->victims[index];
    struct tq_rolled *victim = tq_taking_victim(taking, index);
    if (victim->stage != TQ_STAGE_RUNNING || tq_rolled_is_stopped(victim))
        return "it was preempted twice at once";
    struct verdict verdict = judge(taking, victim, decision);
    if (verdict.fit != FITS)
        return faults[verdict.fit];
    if (!may_be_outranked(taking, victim))
        return "it was preempted, and has neither a lower rank nor lent cores";
    if (closes_loop(taking, victim->task))
        return "preemption goes round in a loop";
    if (verdict.may_go_alone)
        victim->task->job->may_be_taken_in_part = roll->taking;
    victim->preemptions++;
    if (decision->kind == TQ_DECISION_STOP) {
        tq_check_note_stop(roll, victim, decision,
                           tq_answer_of(!verdict.may_cancel, verdict.may_requeue));
        return NULL;
    }
    tq_roll_lift(roll, victim);
    victim->stage = TQ_STAGE_SUSPENDED;
    victim->stint.suspended_since_ms = roll->now_ms;
    tq_ledger_move_cores(&roll->book.ledger, victim->stint.runs, victim->stint.run_count, TQ_GIVE);
    tq_roll_place(roll, victim);
    return NULL;
}

static const char *aftermath_fault(struct tq_taking *taking, size_t index)
{
    const struct tq_rolled *victim = tq_taking_victim(taking, index);
    struct tq_rolled_job *job = victim->task->job;
    if (job->may_be_taken_in_part != taking->roll->taking) {
        if (job->active > 0)
            return "it was preempted with scope: job, and the rest of its job was not";
        job->times_taken_whole += job->last_taken_whole != taking->roll->taking;
        job->last_taken_whole = taking->roll->taking;
    }
    if (taking->taker && is_of_other_pool(taking, victim) &&
        tq_check_is_below_guarantee(taking->roll, &victim->ticket, taking->had_unseen))
        return "it was preempted, and that takes its pool below its guarantee";
    return NULL;
}

const char *tq_check_taking(struct tq_roll *roll, const struct tq_decision *victims, size_t count)
{
    struct tq_taking taking = { .roll = roll,
                                .victims = victims,
                                .count = count,
                                .had_unseen = tq_roll_may_have_unseen(roll),
                                .is_simple = true };
    roll->taking++;
    const char *fault = find_taker(&taking);
    if (!fault && (fault = taker_fault(&taking)))
        return tq_taking_blame(&taking, fault);
    for (size_t i = 0; !fault && i < count; i++)
        fault = note_whole_rules(&taking, i);
    if (!fault)
        fault = tq_check_need(&taking);
    for (size_t i = 0; !fault && i < count; i++)
        fault = take(&taking, i);
    for (size_t i = 0; !fault && i < count; i++)
        fault = aftermath_fault(&taking, i);
    return fault;
}
