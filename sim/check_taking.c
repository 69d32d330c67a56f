#include "sim/check_taking.h"

/* The change in the taker's slots. */
static int64_t suppose(const struct tq_taking *taking, size_t index, enum tq_direction direction)
{
    const struct tq_stint *stint = &tq_taking_victim(taking, index)->stint;
    int64_t change = 0;
    for (size_t i = 0; i < stint->run_count; i++) {
        struct tq_run run = stint->runs[i];
        if (taking->victims[index].kind == TQ_DECISION_SUSPEND)
            run = (struct tq_run){ .node = run.node, .held = { { run.held.of[TQ_MILLICORES] } } };
        change += tq_ledger_suppose(&taking->roll->book.ledger, &taking->taker->ticket.request,
                                    &run, 1, direction);
    }
    return change;
}

/* Whether the taker would start on any nodes that hold it. */
static bool fits_anywhere(const struct tq_taking *taking)
{
    struct tq_roll *roll = taking->roll;
    const struct tq_rolled_job *job = taking->task->job;
    const struct tq_job_spec *spec = job->spec;
    return !tq_rulebook_bar_nodes_at(&roll->book, &taking->taker->ticket, roll->now_ms) &&
           !spec->least_millicores && !spec->least_nodes && !spec->most_nodes &&
           (job->location || !roll->book.has_locations);
}

const char *tq_check_need(const struct tq_taking *taking)
{
    const struct tq_rolled *taker = taking->taker;
    if (!taker || taking->had_unseen || taking->task->in_doubt > 0 ||
        !tq_ledger_can_count(&taker->ticket.request))
        return NULL;
    bool is_judged = fits_anywhere(taking);
    if (!is_judged)
        tq_ledger_allow_only(&taking->roll->book.ledger, &(struct tq_node_set){ 0 });
    int64_t vnodes = taker->ticket.request.vnodes;
    int64_t slots = tq_ledger_slots(&taking->roll->book.ledger, &taker->ticket.request, TQ_NOW);
    if (is_judged && slots >= vnodes)
        return tq_taking_blame(taking, "it preempts, and fits without");
    for (size_t i = 0; i < taking->count; i++)
        slots += suppose(taking, i, TQ_GIVE);
    if (slots < vnodes)
        return tq_taking_blame(taking, "it preempts, and cannot start even so");
    /* Several instances of a task may take one after the other. */
    is_judged &= taking->is_simple && taking->task->waiting == 1;
    for (size_t i = 0; is_judged && i < taking->count; i++) {
        if (slots + suppose(taking, i, TQ_TAKE) >= vnodes)
            return "it was preempted, and could have been spared";
        suppose(taking, i, TQ_GIVE);
    }
    for (size_t i = 0; i < taking->count; i++)
        suppose(taking, i, TQ_TAKE);
    return NULL;
}
