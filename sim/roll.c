#include "sim/roll.h"

#include <stdlib.h>
#include <string.h>

#include "core/preemption_rule.h"
#include "core/template.h"

const char tq_check_no_memory[] = "out of memory";

static void note_filter(struct tq_roll *roll, const struct tq_filter *filter)
{
    roll->has_filters |= filter != NULL;
    roll->has_activation_filters |= filter && filter->activate;
}

bool tq_roll_init(struct tq_roll *roll, const struct tq_trace *trace,
                  const struct tq_config *config)
{
    *roll = (struct tq_roll){
        .trace = trace, .config = config, .is_plain = tq_replay_is_plain(trace, config), .calm = 1
    };
    if (!tq_rulebook_init(&roll->book, trace, config, roll->is_plain))
        return false;
    const struct tq_rules *rules = &roll->book.rules;
    note_filter(roll, rules->filter);
    for (size_t i = 0; i < rules->template_count; i++)
        note_filter(roll, rules->templates[i].filter);
    roll->by_row = calloc(trace->jobs.count + 1, sizeof(struct tq_rolled_job *));
    roll->licences_held = calloc(rules->licence_count + 1, sizeof *roll->licences_held);
    roll->pools = calloc(rules->pool_count + 1, sizeof *roll->pools);
    if (!roll->is_plain) {
        struct tq_error err; /* the simulator refuses a cycle before any step */
        roll->links = tq_links_create(trace, &err);
        roll->fates = calloc(trace->jobs.count + 1, sizeof *roll->fates);
    }
    return roll->by_row && roll->licences_held && roll->pools &&
           (roll->is_plain || (roll->links && roll->fates));
}

static void destroy_job(struct tq_rolled_job *job)
{
    if (!job)
        return;
    for (size_t t = 0; job->tasks && t < job->spec->task_count; t++) {
        for (struct tq_rolled *next = tq_task_first(&job->tasks[t]), *at; (at = next);) {
            next = tq_rolled_next(at);
            tq_roll_forget(at);
        }
        free(job->tasks[t].progress.waiters.items);
    }
    tq_table_free(&job->stays_by_node);
    free(job->stays.items);
    free(job->ticket.tallies.items);
    free(job->tasks);
    free(job->spec);
    free(job);
}

void tq_roll_free(struct tq_roll *roll)
{
    for (size_t row = 0; roll->by_row && row < roll->trace->jobs.count; row++)
        destroy_job(roll->by_row[row]);
    for (size_t row = 0; roll->fates && row < roll->trace->jobs.count; row++)
        free(roll->fates[row].progress.waiters.items);
    free(roll->by_row);
    free(roll->fates);
    free(roll->licences_held);
    free(roll->pools);
    free(roll->touched.items);
    tq_names_free(&roll->names);
    tq_links_destroy(roll->links);
    tq_rulebook_free(&roll->book);
}

const char *tq_roll_blame(struct tq_roll *roll, const struct tq_rolled *rolled, const char *fault)
{
    roll->culprit =
        (struct tq_culprit){ rolled->task->job->row, rolled->task->index, rolled->instance };
    return fault;
}

/* Its index in the rules, or their count of licences if there is none. */
static size_t licence_index(const struct tq_roll *roll, const char *name)
{
    const struct tq_rules *rules = &roll->book.rules;
    size_t index = 0;
    while (index < rules->licence_count && strcmp(rules->licences[index].name, name) != 0)
        index++;
    return index;
}

bool tq_roll_has_licences(const struct tq_roll *roll, const struct tq_rolled_task *task,
                          bool is_alone)
{
    const struct tq_rules *rules = &roll->book.rules;
    for (size_t i = 0; i < task->spec->licence_count; i++) {
        const struct tq_licence_need *need = &task->spec->licences[i];
        size_t index = licence_index(roll, need->name);
        if (index == rules->licence_count ||
            need->count + (is_alone ? 0 : roll->licences_held[index]) >
                rules->licences[index].count)
            return false;
    }
    return true;
}

struct tq_pool_use *tq_roll_pool_use(const struct tq_roll *roll, const struct tq_ticket *ticket)
{
    const struct tq_pool *pool = ticket->who.queue ? ticket->who.queue->pool : NULL;
    return pool ? &roll->pools[pool - roll->book.rules.pools] : NULL;
}

static void count_waiting(struct tq_roll *roll, const struct tq_rolled *rolled, int sign)
{
    rolled->task->waiting += sign * (int64_t)rolled->span;
    rolled->task->job->waiting += sign * (int64_t)rolled->span;
    if (rolled->is_ready && rolled->is_open)
        roll->unplaced += sign;
    else if (rolled->is_ready)
        tq_tallies_count_waiting(&roll->book.tallies, &rolled->ticket, sign);
}

static void count_active(struct tq_roll *roll, const struct tq_rolled *rolled, int sign)
{
    const struct tq_stint *stint = &rolled->stint;
    struct tq_pool_use *pool = tq_roll_pool_use(roll, &rolled->ticket);
    rolled->task->job->active += sign;
    if (!pool)
        return;
    pool->asked_millicores += sign * tq_runs_asked_millicores(stint->runs, stint->run_count);
    pool->held_millicores += sign * tq_runs_held(stint->runs, stint->run_count).of[TQ_MILLICORES];
}

static void count_running(struct tq_roll *roll, const struct tq_rolled *rolled, int sign)
{
    struct tq_rolled_task *task = rolled->task;
    const struct tq_stint *stint = &rolled->stint;
    task->running += sign;
    task->job->running += sign;
    if (!tq_task_is_ordinary(task) || tq_rolled_is_stopped(rolled)) {
        roll->awaited += sign;
        roll->has_awaited = true;
    }
    if (!tq_task_is_ordinary(task))
        return;
    task->job->asked_millicores += sign * tq_runs_asked_millicores(stint->runs, stint->run_count);
    task->job->held_millicores +=
        sign * tq_runs_held(stint->runs, stint->run_count).of[TQ_MILLICORES];
    /* Its core time runs out when it is to stop. */
    int64_t start_ms = stint->start_ms + stint->suspended_ms;
    if (tq_rolled_is_stopped(rolled))
        start_ms = tq_min(start_ms, stint->stop_ms - rolled->ticket.limit_ms);
    tq_tallies_count_running(&roll->book.tallies, &rolled->ticket, start_ms, sign);
    for (size_t i = 0; i < task->spec->licence_count; i++)
        roll->licences_held[licence_index(roll, task->spec->licences[i].name)] +=
            sign * task->spec->licences[i].count;
    if (rolled->stage == TQ_STAGE_SUSPENDED)
        roll->suspended += sign;
    else if (!tq_rolled_is_stopped(rolled))
        count_active(roll, rolled, sign);
}

static void count(struct tq_roll *roll, const struct tq_rolled *rolled, int sign)
{
    if (rolled->stage == TQ_STAGE_WAITING) {
        count_waiting(roll, rolled, sign);
    } else if (rolled->stage == TQ_STAGE_IN_DOUBT) {
        rolled->task->in_doubt += sign;
        rolled->task->job->in_doubt += sign;
        roll->unplaced += sign;
    } else {
        count_running(roll, rolled, sign);
    }
}

static bool is_in_queue(const struct tq_rolled *rolled)
{
    return rolled->stage == TQ_STAGE_WAITING && rolled->is_ready && !rolled->is_open;
}

void tq_roll_lift(struct tq_roll *roll, struct tq_rolled *rolled)
{
    count(roll, rolled, -1);
    if (tq_rolled_holds_nodes(rolled))
        tq_tree_remove(&roll->running, &rolled->link);
    else if (is_in_queue(rolled))
        tq_tree_remove(&roll->queue, &rolled->link);
}

/* Only plain jobs are sure to join the queue once, and in the order of the roll. */
static bool may_be_kept_out(const struct tq_roll *roll, const struct tq_ticket *ticket)
{
    enum tq_tally_test test =
        roll->is_plain && roll->unplaced == 0 ? TQ_WITHIN_WAITING : TQ_WITHIN_ANY_WAITING;
    return tq_tallies_test(&roll->book.tallies, ticket, test, roll->now_ms) != TQ_YES;
}

void tq_roll_place(struct tq_roll *roll, struct tq_rolled *rolled)
{
    const struct tq_stint *stint = &rolled->stint;
    int64_t serial = (int64_t)(rolled->task->serial + rolled->instance);
    rolled->is_ready = tq_task_is_ready(rolled->task);
    if (tq_rolled_holds_nodes(rolled)) {
        int64_t end_ms = stint->start_ms + stint->suspended_ms + stint->expected_ms;
        tq_tree_insert(&roll->running, &rolled->link, (struct tq_key){ end_ms, serial });
    } else if (is_in_queue(rolled)) {
        int64_t place = tq_rulebook_place(&roll->book, &rolled->ticket);
        rolled->may_be_kept_out = may_be_kept_out(roll, &rolled->ticket);
        tq_tree_insert(&roll->queue, &rolled->link, (struct tq_key){ place, serial });
    }
    count(roll, rolled, 1);
}

struct tq_rolled *tq_roll_add(struct tq_rolled_task *task, uint32_t instance, uint32_t span)
{
    struct tq_rolled *rolled = calloc(1, sizeof *rolled);
    if (!rolled)
        return NULL;
    rolled->task = task;
    rolled->instance = instance;
    rolled->span = span;
    tq_tree_insert(&task->instances, &rolled->by_index, (struct tq_key){ instance, instance });
    return rolled;
}

void tq_roll_forget(struct tq_rolled *rolled)
{
    tq_tree_remove(&rolled->task->instances, &rolled->by_index);
    free(rolled->ticket.tallies.items);
    free(rolled->stint.runs);
    free(rolled);
}

struct tq_rolled *tq_roll_find(const struct tq_rolled_task *task, uint32_t instance)
{
    struct tq_rolled *rolled =
        TQ_OWNER(tq_tree_last_up_to(&task->instances, instance), struct tq_rolled, by_index);
    return rolled && instance - rolled->instance < rolled->span ? rolled : NULL;
}

/* Returns the part from that instance on, or NULL without memory. */
static struct tq_rolled *split(struct tq_roll *roll, struct tq_rolled *stretch, uint32_t instance)
{
    struct tq_rolled *rest =
        tq_roll_add(stretch->task, instance, stretch->instance + stretch->span - instance);
    if (!rest || !tq_ticket_copy(&rest->ticket, &stretch->ticket))
        return NULL;
    rest->stage = stretch->stage;
    rest->is_open = stretch->is_open;
    rest->router = stretch->router;
    tq_roll_lift(roll, stretch);
    stretch->span -= rest->span;
    tq_roll_place(roll, stretch);
    tq_roll_place(roll, rest);
    return rest;
}

struct tq_rolled *tq_roll_single_out(struct tq_roll *roll, struct tq_rolled *stretch,
                                     uint32_t instance, uint32_t span)
{
    if (instance > stretch->instance)
        stretch = split(roll, stretch, instance);
    return !stretch || (span < stretch->span && !split(roll, stretch, instance + span)) ? NULL
                                                                                        : stretch;
}

bool tq_roll_touch(struct tq_roll *roll, struct tq_rolled_job *job)
{
    if (job->is_touched || roll->is_plain)
        return true;
    job->is_touched = true;
    return TQ_PUSH(roll->touched, job->row);
}

void tq_roll_remove(struct tq_roll *roll, struct tq_rolled_job *job)
{
    for (size_t t = 0; t < job->spec->task_count; t++)
        for (struct tq_rolled *at = tq_task_first(&job->tasks[t]); at; at = tq_rolled_next(at))
            tq_roll_lift(roll, at);
    if (job->is_counted)
        tq_tallies_count_submitted(&roll->book.tallies, &job->ticket, -1);
    else
        roll->uncounted--;
    roll->by_row[job->row] = NULL;
    destroy_job(job);
}
