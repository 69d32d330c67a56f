/* Drives twinq's core by hand: five jobs on two nodes, under EASY backfill. See docs/embedding.md.
 *
 *   cc embed.c $(pkg-config --cflags --libs twinq) -o embed && ./embed
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/units.h"
#include "core/sched.h"
#include "policies/registry.h"

#define JOB_COUNT 5

struct job {
    const char *name;
    uint32_t nodes;
    int64_t limit_ms;
    int64_t runtime_ms; /* the core is never told this */
    int64_t end_ms;     /* TQ_NEVER_MS unless it runs */
};

/* A job is known to the core by its place in `jobs`. */
struct driver {
    struct tq_sched *sched;
    int64_t now_ms;
    struct job jobs[JOB_COUNT];
};

static void fail(const struct tq_error *err)
{
    fprintf(stderr, "embed: %s\n", err->cause);
    exit(EXIT_FAILURE);
}

static void carry_out(struct driver *driver, const struct tq_decision *decision)
{
    struct job *job = &driver->jobs[decision->job];
    printf("%3" PRId64 " min  %-7s ", driver->now_ms / TQ_MINUTE_MS, job->name);
    /* Plain jobs that nobody cancels meet no other kinds of decision. */
    if (decision->kind == TQ_DECISION_START) {
        job->end_ms = driver->now_ms + job->runtime_ms;
        printf("starts on");
        for (size_t i = 0; i < decision->run_count; i++)
            printf(" node%" PRIu32, decision->runs[i].node);
    } else if (decision->kind == TQ_DECISION_REJECT) {
        printf("is rejected");
    }
    printf(": %s\n", tq_reason_text(decision->reason));
}

static void step(struct driver *driver, struct tq_event event)
{
    struct tq_decisions decisions;
    struct tq_error err;
    event.time_ms = driver->now_ms;
    if (tq_sched_step(driver->sched, &event, &decisions, &err) != 0)
        fail(&err);
    for (size_t i = 0; i < decisions.count; i++)
        carry_out(driver, &decisions.items[i]);
}

static void submit(struct driver *driver, uint64_t id)
{
    const struct job *job = &driver->jobs[id];
    struct tq_request request = { .vnodes = job->nodes,
                                  .apart = true,
                                  .each.of[TQ_MILLICORES] = 8 * TQ_MILLI };
    step(driver, (struct tq_event){
                     .kind = TQ_EVENT_SUBMIT,
                     .job = id,
                     .submission = { .request = &request, .limit_ms = job->limit_ms },
                 });
}

/* Moves the clock to the next end, and reports all that end then. False if nothing runs. */
static bool end_next_jobs(struct driver *driver)
{
    int64_t next_ms = TQ_NEVER_MS;
    for (uint64_t id = 0; id < JOB_COUNT; id++)
        next_ms = tq_min(next_ms, driver->jobs[id].end_ms);
    if (next_ms == TQ_NEVER_MS)
        return false;
    driver->now_ms = next_ms;
    for (uint64_t id = 0; id < JOB_COUNT; id++) {
        if (driver->jobs[id].end_ms == next_ms) {
            driver->jobs[id].end_ms = TQ_NEVER_MS;
            step(driver, (struct tq_event){
                             .kind = TQ_EVENT_END, .job = id, .outcome = TQ_OUTCOME_COMPLETED });
        }
    }
    return true;
}

int main(void)
{
    struct tq_node_class nodes = { .name = "node",
                                   .count = 2,
                                   .capacity.of[TQ_MILLICORES] = 8 * TQ_MILLI };
    struct tq_site site = { .classes = &nodes, .class_count = 1 };
    struct tq_policy policy = tq_default_policy();
    struct tq_error err;
    struct driver driver = {
        .sched = tq_sched_create(&site, &policy, &err),
        .jobs = {
            { "first", 1, 60 * TQ_MINUTE_MS, 50 * TQ_MINUTE_MS, TQ_NEVER_MS },
            { "wide", 2, 60 * TQ_MINUTE_MS, 40 * TQ_MINUTE_MS, TQ_NEVER_MS },
            { "long", 1, 120 * TQ_MINUTE_MS, 100 * TQ_MINUTE_MS, TQ_NEVER_MS },
            { "short", 1, 30 * TQ_MINUTE_MS, 20 * TQ_MINUTE_MS, TQ_NEVER_MS },
            { "huge", 3, 30 * TQ_MINUTE_MS, 20 * TQ_MINUTE_MS, TQ_NEVER_MS },
        },
    };
    if (!driver.sched)
        fail(&err);

    for (uint64_t id = 0; id < JOB_COUNT; id++)
        submit(&driver, id);
    do
        step(&driver, (struct tq_event){ .kind = TQ_EVENT_PASS });
    while (end_next_jobs(&driver));

    tq_sched_destroy(driver.sched);
    return EXIT_SUCCESS;
}
