#include "sim/roll.h"

#include <stdlib.h>
#include <string.h>

/* The search for the first job gives up after so many that limits hold, or else a deep queue of
 * them would be walked at every step. */
#define MOST_JOBS_SKIPPED 256

bool tq_roll_init(struct tq_roll *roll, const struct tq_trace *trace,
                  const struct tq_config *config)
{
    *roll = (struct tq_roll){ .by_row = calloc(trace->jobs.count + 1, sizeof(struct tq_rolled *)) };
    return tq_rulebook_init(&roll->book, trace, config) && roll->by_row;
}

static void destroy_job(struct tq_rolled *job)
{
    if (!job)
        return;
    free(job->ticket.tallies.items);
    free(job->runs);
    free(job);
}

void tq_roll_free(struct tq_roll *roll)
{
    for (size_t row = 0; roll->by_row && row < roll->book.trace->jobs.count; row++)
        destroy_job(roll->by_row[row]);
    free(roll->by_row);
    tq_rulebook_free(&roll->book);
}

static struct tq_rolled *job_of(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_rolled, link);
}

static bool issue_in(struct tq_roll *roll, struct tq_rolled *job, const char *queue)
{
    struct tq_credentials credentials = job->given;
    credentials.of[TQ_QUEUE] = queue;
    return tq_rulebook_issue(&roll->book, &credentials, job->given_limit_ms, &job->ticket);
}

/* Jobs on open routes are in no tally, and might be in any. */
static enum tq_answer has_room(const struct tq_roll *roll, const struct tq_rolled *job,
                               enum tq_tally_test test)
{
    bool may_be_more = roll->open_routes > 0 && job->ticket.tallies.count > 0;
    return tq_both(tq_tallies_test(&roll->book.tallies, &job->ticket, test, roll->now_ms),
                   may_be_more ? TQ_UNSURE : TQ_YES);
}

static bool follow_route(struct tq_roll *roll, struct tq_rolled *job)
{
    const struct tq_queue_rules *router = job->ticket.who.queue;
    bool is_let_through = tq_rulebook_could_run(&roll->book, &job->ticket) == TQ_YES;
    job->is_welcome = is_let_through ? TQ_NO : TQ_UNSURE;
    for (size_t i = 0; i < router->route_count && job->is_welcome == TQ_NO; i++) {
        if (!issue_in(roll, job, router->routes[i]->service.name))
            return false;
        job->is_welcome = tq_rulebook_could_run(&roll->book, &job->ticket);
    }
    job->open_route = job->is_welcome == TQ_UNSURE ? router : NULL;
    return true;
}

static void enqueue(struct tq_roll *roll, struct tq_rolled *job)
{
    struct tq_key key = { tq_rulebook_place(&roll->book, &job->ticket), (int64_t)job->ticket.row };
    job->may_be_kept_out = has_room(roll, job, TQ_WITHIN_WAITING) != TQ_YES;
    tq_tree_insert(&roll->queue, &job->link, key);
    tq_tallies_count_waiting(&roll->book.tallies, &job->ticket, 1);
}

static void dequeue(struct tq_roll *roll, struct tq_rolled *job)
{
    tq_tree_remove(&roll->queue, &job->link);
    tq_tallies_count_waiting(&roll->book.tallies, &job->ticket, -1);
}

bool tq_roll_submit(struct tq_roll *roll, size_t row, const struct tq_submission *submission)
{
    const struct tq_trace *trace = roll->book.trace;
    struct tq_rolled *job = roll->by_row[row] = calloc(1, sizeof *job);
    if (!job)
        return false;
    job->ticket.row = row;
    job->given_limit_ms = trace->jobs.items[row].limit_ms;
    /* The simulator says what stands in for a limit. */
    if (job->given_limit_ms == TQ_NO_TIME || trace->has_exact_limits)
        job->given_limit_ms = submission->limit_ms;
    if (submission->credentials)
        job->given = *submission->credentials;
    if (!issue_in(roll, job, job->given.of[TQ_QUEUE]))
        return false;
    if (!job->ticket.who.queue || job->ticket.who.queue->route_count == 0)
        job->is_welcome = tq_rulebook_could_run(&roll->book, &job->ticket);
    else if (!follow_route(roll, job))
        return false;
    if (job->open_route) {
        roll->open_routes++;
        return true;
    }
    job->is_welcome = tq_both(job->is_welcome, has_room(roll, job, TQ_WITHIN_SUBMITTED));
    enqueue(roll, job);
    return true;
}

bool tq_roll_close_route(struct tq_roll *roll, struct tq_rolled *job, const char *queue)
{
    for (size_t i = 0; i < job->open_route->route_count; i++) {
        const char *name = job->open_route->routes[i]->service.name;
        if (strcmp(name, queue) != 0)
            continue;
        if (!issue_in(roll, job, name))
            return false;
        job->open_route = NULL;
        roll->open_routes--;
        enqueue(roll, job);
        break;
    }
    return true;
}

static void expect_end(struct tq_roll *roll, struct tq_rolled *job, int64_t after_ms)
{
    tq_tree_insert(&roll->running, &job->link,
                   (struct tq_key){ job->start_ms + after_ms, (int64_t)job->ticket.row });
}

bool tq_roll_start(struct tq_roll *roll, struct tq_rolled *job, const struct tq_decision *start)
{
    job->runs = calloc(start->run_count, sizeof *job->runs);
    if (!job->runs)
        return false;
    memcpy(job->runs, start->runs, start->run_count * sizeof *job->runs);
    job->run_count = start->run_count;
    job->start_ms = roll->now_ms;
    dequeue(roll, job);
    expect_end(roll, job, roll->book.has_rules ? start->planned_ms : job->ticket.limit_ms);
    tq_tallies_count_running(&roll->book.tallies, &job->ticket, job->start_ms, 1);
    return true;
}

void tq_roll_remove(struct tq_roll *roll, struct tq_rolled *job)
{
    if (job->runs) {
        tq_ledger_give(&roll->book.ledger, job->runs, job->run_count);
        tq_tree_remove(&roll->running, &job->link);
        tq_tallies_count_running(&roll->book.tallies, &job->ticket, job->start_ms, -1);
    } else if (job->open_route) {
        roll->open_routes--;
    } else {
        dequeue(roll, job);
    }
    roll->by_row[job->ticket.row] = NULL;
    destroy_job(job);
}

void tq_roll_drop_outlived_predictions(struct tq_roll *roll)
{
    struct tq_link *next = roll->book.has_rules ? roll->running.first : NULL;
    while (next && next->key.major <= roll->now_ms) {
        struct tq_rolled *job = job_of(next);
        next = tq_link_step(next, TQ_RIGHT);
        if (job->link.key.major < job->start_ms + job->ticket.limit_ms) {
            tq_tree_remove(&roll->running, &job->link);
            expect_end(roll, job, job->ticket.limit_ms);
        }
    }
}

static enum tq_answer is_free_of_limits(const struct tq_roll *roll, const struct tq_rolled *job)
{
    return tq_both(tq_tallies_test(&roll->book.tallies, &job->ticket, TQ_WITHIN_SOFT, roll->now_ms),
                   job->may_be_kept_out ? TQ_UNSURE : TQ_YES);
}

/* The first job whose answer is at least that; NULL if none is near the front. */
static const struct tq_rolled *first_free(const struct tq_roll *roll, enum tq_answer least)
{
    const struct tq_link *link = roll->queue.first;
    for (int skipped = 0; link && skipped <= MOST_JOBS_SKIPPED; skipped++) {
        if (is_free_of_limits(roll, job_of(link)) >= least)
            return job_of(link);
        link = tq_link_step(link, TQ_RIGHT);
    }
    return NULL;
}

const struct tq_rolled *tq_roll_first(const struct tq_roll *roll)
{
    if (!tq_rulebook_knows_order(&roll->book) || roll->open_routes > 0)
        return NULL;
    const struct tq_rolled *first = first_free(roll, TQ_UNSURE);
    return first && is_free_of_limits(roll, first) == TQ_YES ? first : NULL;
}

bool tq_roll_is_behind_another(const struct tq_roll *roll, const struct tq_rolled *job)
{
    const struct tq_rolled *other = first_free(roll, TQ_YES);
    if (!other)
        return false;
    return tq_rulebook_knows_order(&roll->book) ? tq_key_before(other->link.key, job->link.key)
                                                : other->link.key.major < job->link.key.major;
}

bool tq_roll_fits_now(struct tq_roll *roll, const struct tq_rolled *job)
{
    struct tq_request request = tq_rulebook_request(&roll->book, &job->ticket);
    tq_rulebook_bar_nodes_at(&roll->book, &job->ticket, roll->now_ms);
    return tq_ledger_slots_now(&roll->book.ledger, &request) >= request.vnodes;
}

int64_t tq_roll_earliest_start_ms(struct tq_roll *roll, const struct tq_rolled *job)
{
    if (tq_rulebook_bar_nodes_at(&roll->book, &job->ticket, roll->now_ms))
        return TQ_NEVER_MS;
    struct tq_ledger *ledger = &roll->book.ledger;
    struct tq_request request = tq_rulebook_request(&roll->book, &job->ticket);
    int64_t slots = tq_ledger_slots_now(ledger, &request);
    int64_t time_ms = roll->now_ms;
    struct tq_link *unreleased = roll->running.first;
    for (; unreleased && slots < request.vnodes; unreleased = tq_link_step(unreleased, TQ_RIGHT)) {
        const struct tq_rolled *other = job_of(unreleased);
        slots += tq_ledger_suppose(ledger, &request, other->runs, other->run_count, TQ_GIVE);
        time_ms = tq_max(unreleased->key.major, roll->now_ms + 1);
    }
    for (struct tq_link *link = roll->running.first; link != unreleased;
         link = tq_link_step(link, TQ_RIGHT))
        tq_ledger_suppose(ledger, &request, job_of(link)->runs, job_of(link)->run_count, TQ_TAKE);
    return time_ms;
}
