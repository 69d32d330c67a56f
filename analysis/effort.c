#include "analysis/effort.h"

#include "analysis/instance.h"

double tq_work_lost_ms(const struct tq_work *work)
{
    double lost_ms = 0;
    for (enum tq_outcome outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++)
        lost_ms += work->lost_ms[outcome];
    return lost_ms;
}

double tq_work_total_ms(const struct tq_work *work)
{
    return work->useful_ms + tq_work_lost_ms(work) + work->launch_ms;
}

size_t tq_effort_preemptions(const struct tq_effort *effort)
{
    size_t count = 0;
    for (enum tq_preemption_mode mode = 0; mode < TQ_PREEMPT_NONE; mode++)
        count += effort->preemptions[mode];
    return count;
}

const char *tq_effort_mode_name(enum tq_preemption_mode mode)
{
    static const char *const names[] = { "graceful", "requeue",    "cancel",
                                         "suspend",  "checkpoint", "none" };
    return names[mode];
}

static void add_work(struct tq_work *work, int64_t thousandths, const struct tq_attempt *attempt)
{
    double amount = (double)thousandths / TQ_MILLI;
    work->useful_ms += amount * (double)(tq_attempt_worked_ms(attempt) - attempt->lost_ms);
    work->launch_ms += amount * (double)attempt->launch_ms;
    work->lost_ms[attempt->outcome] += amount * (double)attempt->lost_ms;
    work->suspended_ms += amount * (double)attempt->suspended_ms;
}

static bool has_rule(const struct tq_rules *rules, enum tq_preemption_mode mode)
{
    for (size_t i = 0; i < rules->preemption_count; i++)
        if (rules->preemption[i].mode == mode)
            return true;
    return false;
}

/* A replay does not say which rule took a victim, but the modes differ in what becomes of it. */
static void count_mode(struct tq_effort *effort, enum tq_setback setback, bool waits_again)
{
    if (setback != TQ_SETBACK_PREEMPTED && setback != TQ_SETBACK_PREEMPTED_WITHOUT_LOSS)
        return;
    const struct tq_rules *rules = effort->rules;
    bool could_be_checkpoint =
        has_rule(rules, TQ_PREEMPT_CHECKPOINT) &&
        (setback == TQ_SETBACK_PREEMPTED_WITHOUT_LOSS || !has_rule(rules, TQ_PREEMPT_REQUEUE));
    if (!waits_again && has_rule(rules, TQ_PREEMPT_CANCEL))
        effort->preemptions[TQ_PREEMPT_CANCEL]++;
    else
        effort->preemptions[could_be_checkpoint ? TQ_PREEMPT_CHECKPOINT : TQ_PREEMPT_REQUEUE]++;
}

static void count_victim(struct tq_effort *effort, struct tq_course *course, struct tq_past *past,
                         size_t row)
{
    course->was_preempted = true;
    if (++past->preemptions > effort->most_preemptions) {
        effort->most_preemptions = past->preemptions;
        effort->most_preempted_row = row;
    }
}

void tq_effort_see_suspension(struct tq_effort *effort, struct tq_course *course,
                              struct tq_past *past, size_t row)
{
    effort->preemptions[TQ_PREEMPT_SUSPEND]++;
    count_victim(effort, course, past, row);
}

/* An event or a filter that requeues a job is no preemption, though the outcome is the same. */
static enum tq_setback setback_of(const struct tq_attempt *attempt)
{
    if (attempt->outcome == TQ_OUTCOME_PREEMPTED && attempt->stop_reason == TQ_REASON_PREEMPTED)
        return attempt->lost_ms > 0 ? TQ_SETBACK_PREEMPTED : TQ_SETBACK_PREEMPTED_WITHOUT_LOSS;
    return tq_attempt_was_interrupted(attempt) ? TQ_SETBACK_OTHER : TQ_SETBACK_NONE;
}

/* Keeps what the instance's next attempt will need to know. False without memory. */
static bool remember(struct tq_effort *effort, struct tq_course *course,
                     const struct tq_attempt *attempt)
{
    enum tq_setback setback = setback_of(attempt);
    int64_t saved_ms = tq_attempt_worked_ms(attempt) - attempt->lost_ms;
    if (attempt->outcome == TQ_OUTCOME_COMPLETED || (setback == TQ_SETBACK_NONE && saved_ms == 0))
        return true;
    struct tq_past *past = tq_course_past(course, attempt);
    if (!past)
        return false;
    past->setback = (uint8_t)setback;
    past->saved_ms += saved_ms;
    if (setback != TQ_SETBACK_NONE && setback != TQ_SETBACK_OTHER)
        count_victim(effort, course, past, attempt->row);
    return true;
}

static bool count_start(struct tq_effort *effort, const struct tq_attempt *attempt)
{
    int64_t wait_ms = attempt->start_ms - attempt->eligible_ms;
    effort->attempts++;
    effort->outcomes[attempt->outcome]++;
    effort->waited += wait_ms > 0;
    if (tq_attempt_was_stopped(attempt) && attempt->stop_reason != TQ_REASON_PREEMPTED)
        effort->stops[attempt->stop_reason]++;
    add_work(&effort->cores, tq_attempt_millicores(attempt), attempt);
    add_work(&effort->gpus, attempt->held.of[TQ_MILLIGPUS], attempt);
    return TQ_PUSH(effort->waits_ms, wait_ms);
}

bool tq_effort_see_attempt(struct tq_effort *effort, struct tq_course *course,
                           const struct tq_attempt *attempt)
{
    struct tq_past *past = tq_course_find_past(course, attempt);
    enum tq_setback before = past ? past->setback : TQ_SETBACK_NONE;
    if (past)
        past->setback = TQ_SETBACK_NONE;
    count_mode(effort, before, true);
    effort->instances += attempt->number <= 1;
    if (attempt->start_ms == TQ_NO_TIME) {
        effort->drops[attempt->reason]++;
        return true;
    }
    effort->retries += attempt->number > 1 && before == TQ_SETBACK_NONE;
    return count_start(effort, attempt) && remember(effort, course, attempt);
}

void tq_effort_see_job(struct tq_effort *effort, const struct tq_course *course)
{
    effort->preempted_jobs += course->was_preempted;
    for (size_t i = 0; i < course->pasts.count; i++)
        count_mode(effort, course->pasts.items[i].setback, false);
}

void tq_effort_finish(struct tq_effort *effort)
{
    effort->wait = tq_distribution_of(effort->waits_ms.items, effort->waits_ms.count);
}
