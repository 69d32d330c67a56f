#include "core/flow_sanity.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_between(int64_t value, int64_t least, int64_t most)
{
    return least <= value && value <= most;
}

static bool is_sound_seat(const struct tq_seat_fact *seat)
{
    return is_between(seat->planned_ms, 0, TQ_UNLIMITED_MS) &&
           is_between(seat->limit_ms, 0, TQ_UNLIMITED_MS) &&
           (seat->start_ms == TQ_NO_TIME ||
            (is_between(seat->start_ms, 0, TQ_NEVER_MS) && seat->run_count > 0));
}

static bool has_foothold(const struct tq_flow_fact *fact, uint32_t node)
{
    size_t low = 0;
    for (size_t high = fact->foothold_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        *(fact->footholds[middle].node < node ? &low : &high) =
            middle + (fact->footholds[middle].node < node);
    }
    return low < fact->foothold_count && fact->footholds[low].node == node;
}

static bool is_sound_instance(const struct tq_flow_fact *flow, const struct tq_instance_fact *fact)
{
    const struct tq_instance_progress *own = &fact->progress;
    if (own->task >= flow->spec->task_count || own->phase > TQ_PHASE_STOPPING ||
        own->reason >= TQ_REASON_COUNT || own->last_outcome >= TQ_OUTCOME_COUNT ||
        own->stop_outcome >= TQ_OUTCOME_COUNT || !is_between(own->attempts, 0, INT32_MAX / 2) ||
        !is_between(own->memory_mib, 0, TQ_MAX_AMOUNT) ||
        !is_between(own->limit_ms, 0, TQ_UNLIMITED_MS) ||
        !is_between(own->ran_ms, 0, TQ_LAST_TIME_MS) ||
        (own->is_suspended && own->phase < TQ_PHASE_RUNNING))
        return false;
    if (own->phase != TQ_PHASE_WAITING &&
        (!is_sound_seat(&fact->seat) || fact->seat.start_ms == TQ_NO_TIME))
        return false;
    if (flow->spec->tasks[own->task].role != TQ_TASK_ORDINARY)
        return own->phase != TQ_PHASE_WAITING && !own->is_suspended &&
               has_foothold(flow, own->number);
    if (own->number == TQ_OPENING)
        return own->phase == TQ_PHASE_DUE && flow->progress.needs_opening;
    return own->number < flow->tasks[own->task].next_fresh && !own->is_hosted;
}

/* `unfinished` comes zeroed, with a place for each task. */
static bool do_counts_agree(const struct tq_flow_fact *fact, uint32_t *unfinished)
{
    for (size_t i = 0; i < fact->instance_count; i++) {
        if (!is_sound_instance(fact, &fact->instances[i]))
            return false;
        unfinished[fact->instances[i].progress.task] +=
            fact->instances[i].progress.number != TQ_OPENING;
    }
    for (size_t t = 0; t < fact->spec->task_count; t++) {
        const struct tq_task_spec *spec = &fact->spec->tasks[t];
        const struct tq_task_progress *task = &fact->tasks[t];
        if (spec->role != TQ_TASK_ORDINARY
                ? task->next_fresh || task->finished
                : task->next_fresh > tq_task_instance_count(spec) ||
                      (uint64_t)task->finished + unfinished[t] != task->next_fresh)
            return false;
    }
    return true;
}

static bool is_sound(const struct tq_view *view, const struct tq_flow_fact *fact)
{
    const struct tq_flow_progress *progress = &fact->progress;
    for (size_t i = 0; i < fact->head_count; i++) {
        const struct tq_head_fact *head = &fact->heads[i];
        if (head->task >= fact->spec->task_count || !is_sound_seat(&head->seat) ||
            head->seat.planned_ms == 0 || !is_between(head->eligible_ms, 0, view->now_ms) ||
            !is_between(head->passed_over, 0, INT32_MAX))
            return false;
    }
    for (size_t i = 0; i < fact->foothold_count; i++)
        if (fact->footholds[i].node >= view->cluster.node_count)
            return false;
    for (size_t t = 0; t < fact->spec->task_count; t++)
        if (!is_between(fact->tasks[t].ready_ms, 0, view->now_ms))
            return false;
    return is_between(progress->submit_ms, 0, view->now_ms) &&
           is_between(progress->eligible_ms, 0, view->now_ms) &&
           is_between(progress->hold_until_ms, 0, TQ_NEVER_MS) &&
           progress->outcome < TQ_OUTCOME_COUNT &&
           (progress->first_start_ms == TQ_NO_TIME ||
            is_between(progress->first_start_ms, 0, view->now_ms));
}

int tq_flow_fact_check(const struct tq_view *view, const struct tq_flow_fact *fact,
                       struct tq_error *err)
{
    if (tq_job_spec_check(fact->spec, err) != 0)
        return -1;
    uint32_t *unfinished = calloc(fact->spec->task_count, sizeof *unfinished);
    if (!unfinished)
        return tq_out_of_memory(err);
    bool is_in_order = is_sound(view, fact) && do_counts_agree(fact, unfinished);
    free(unfinished);
    return is_in_order
               ? 0
               : tq_bad_input(err, "job %" PRIu64 ": its progress is out of range", fact->id);
}
