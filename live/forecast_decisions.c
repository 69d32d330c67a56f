/* A forecast's attempts take the simulator's courses, with planned times for run times. */
#include "live/forecast_world.h"
#include "sim/fates.h"

static uint64_t key_of(size_t row, const struct tq_decision *decision)
{
    return tq_hash_word(tq_hash_word(1, row), (uint64_t)decision->task << 32 | decision->instance);
}

static void note_end(struct tq_forecast_world *world, size_t row, enum tq_outcome outcome)
{
    struct tq_job_forecast *job = &world->forecast->jobs[row];
    if (job->end_ms != TQ_NO_TIME)
        return;
    job->end_ms = world->now_ms;
    job->outcome = outcome;
    world->awaited_count -= world->rows[row].is_awaited;
}

static void note_start(struct tq_forecast_world *world, size_t row, const struct tq_decision *start)
{
    struct tq_job_forecast *job = &world->forecast->jobs[row];
    if (job->start_ms == TQ_NO_TIME &&
        tq_forecast_concerns(world, row, start->task, start->instance, 1))
        job->start_ms = world->now_ms;
}

/* Preparing or releasing a node is taken to be quick, unless it has a limit. */
static int64_t work_ms_of(const struct tq_forecast_world *world, size_t row,
                          const struct tq_decision *start)
{
    const struct tq_job_spec *spec = world->rows[row].spec;
    if (start->planned_ms < TQ_UNLIMITED_MS)
        return start->planned_ms;
    if (spec && spec->tasks[start->task].role != TQ_TASK_ORDINARY)
        return 0;
    return world->query->unlimited_ms ? world->query->unlimited_ms : TQ_UNLIMITED_MS;
}

/* Completes the news of that slot's attempt. */
static bool tell(const struct tq_forecast_world *world, struct tq_forecast_news news)
{
    if (!world->query->observe)
        return true;
    const struct tq_attempt *attempt = &world->attempts.slots.items[news.slot].attempt;
    news.time_ms = world->now_ms;
    news.job = &world->forecast->jobs[attempt->row];
    news.task = attempt->task;
    news.end_ms = attempt->end_ms;
    return world->query->observe(world->query->observer, &news);
}

bool tq_forecast_start(struct tq_forecast_world *world, size_t row,
                       const struct tq_decision *decision, int64_t since_ms)
{
    struct tq_attempts *attempts = &world->attempts;
    size_t number;
    if (!tq_attempts_take_slot(attempts, &number))
        return false;
    struct tq_slot *slot = &attempts->slots.items[number];
    slot->key = key_of(row, decision);
    slot->attempt = (struct tq_attempt){ .row = row,
                                         .start_ms = world->now_ms,
                                         .end_ms = TQ_NO_TIME,
                                         .task = decision->task,
                                         .instance = decision->instance };
    int64_t saved_ms = (int64_t)tq_table_get(&world->saved_ms, slot->key);
    slot->course = tq_course_begin(
        &(struct tq_outset){ .work_ms = tq_max(work_ms_of(world, row, decision) - saved_ms, 0),
                             .allowed_ms = decision->deadline_ms - world->now_ms,
                             .outgrows_ms = TQ_NEVER_MS });
    note_start(world, row, decision);
    return tq_table_add(&attempts->by_key, slot->key, number + 1) &&
           tq_attempts_reschedule(attempts, number) &&
           tell(world, (struct tq_forecast_news){ .move = TQ_FORECAST_STARTS,
                                                  .slot = number,
                                                  .runs = decision->runs,
                                                  .run_count = decision->run_count,
                                                  .since_ms = since_ms });
}

static bool steer(struct tq_forecast_world *world, size_t row, const struct tq_decision *decision)
{
    size_t found = tq_table_get(&world->attempts.by_key, key_of(row, decision));
    if (!found)
        return true;
    struct tq_slot *slot = &world->attempts.slots.items[found - 1];
    if (decision->kind == TQ_DECISION_STOP) {
        tq_course_stop(&slot->course, decision, world->now_ms);
    } else if (decision->kind == TQ_DECISION_SUSPEND) {
        slot->course.suspended_since_ms = world->now_ms;
    } else {
        tq_course_resume(&slot->course, &slot->attempt, world->now_ms);
        note_start(world, row, decision);
    }
    enum tq_forecast_move move =
        decision->kind == TQ_DECISION_SUSPEND ? TQ_FORECAST_SUSPENDS : TQ_FORECAST_RESUMES;
    return tq_attempts_reschedule(&world->attempts, found - 1) &&
           (decision->kind == TQ_DECISION_STOP ||
            tell(world, (struct tq_forecast_news){ .move = move, .slot = found - 1 }));
}

static void drop(struct tq_forecast_world *world, size_t row, const struct tq_decision *decision)
{
    struct tq_job_forecast *job = &world->forecast->jobs[row];
    if (!tq_forecast_concerns(world, row, decision->task, decision->instance, decision->count))
        return;
    job->refusal = decision->reason;
    if (job->subject.is_one_instance)
        note_end(world, row, TQ_OUTCOME_CANCELLED);
}

static bool boot(struct tq_forecast_world *world, uint32_t node)
{
    const struct tq_node_class *node_class = world->site->classes;
    for (uint32_t rest = node; rest >= node_class->count; node_class++)
        rest -= node_class->count;
    return tq_heap_push(&world->boots, (struct tq_key){ world->now_ms + node_class->boot_ms, node },
                        node);
}

bool tq_forecast_carry_out(struct tq_forecast_world *world, const struct tq_decision *decision)
{
    if (decision->kind == TQ_DECISION_BOOT || decision->kind == TQ_DECISION_RELEASE)
        return decision->kind == TQ_DECISION_RELEASE || boot(world, decision->node);
    size_t row = tq_table_get(&world->forecast->by_id, decision->job) - 1;
    switch (decision->kind) {
    case TQ_DECISION_START:
        return tq_forecast_start(world, row, decision, TQ_NO_TIME);
    case TQ_DECISION_STOP:
    case TQ_DECISION_SUSPEND:
    case TQ_DECISION_RESUME:
        return steer(world, row, decision);
    case TQ_DECISION_DROP:
        drop(world, row, decision);
        return true;
    case TQ_DECISION_REJECT:
        world->forecast->jobs[row].refusal = decision->reason;
        note_end(world, row, TQ_OUTCOME_REJECTED);
        return true;
    case TQ_DECISION_FINISH:
        note_end(world, row, decision->outcome);
        return true;
    default: /* only a modification retimes */
        return true;
    }
}

bool tq_forecast_take_end(struct tq_forecast_world *world, struct tq_event *end)
{
    struct tq_attempts *attempts = &world->attempts;
    size_t number = tq_ends_take(&attempts->ends);
    struct tq_slot *slot = &attempts->slots.items[number];
    struct tq_attempt *attempt = &slot->attempt;
    const struct tq_forecast_subject *subject = &world->forecast->jobs[attempt->row].subject;
    tq_attempts_unschedule(attempts, number);
    if (tq_course_is_suspended(&slot->course))
        tq_course_resume(&slot->course, attempt, world->now_ms);
    int64_t kept_ms = tq_course_conclude(&slot->course, attempt);
    *end = (struct tq_event){ .kind = TQ_EVENT_END,
                              .job = subject->job,
                              .task = attempt->task,
                              .instance = attempt->instance,
                              .outcome = attempt->outcome };
    bool is_completed = attempt->outcome == TQ_OUTCOME_COMPLETED;
    if (is_completed && subject->is_one_instance &&
        tq_forecast_concerns(world, attempt->row, attempt->task, attempt->instance, 1))
        note_end(world, attempt->row, TQ_OUTCOME_COMPLETED);
    if (!tell(world, (struct tq_forecast_news){ .move = TQ_FORECAST_ENDS, .slot = number }))
        return false;
    tq_table_remove(&attempts->by_key, slot->key, number + 1);
    tq_attempts_free_slot(attempts, number);
    return is_completed || tq_fates_add(&world->saved_ms, slot->key, kept_ms);
}
