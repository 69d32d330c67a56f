/* Queues too deep for the twin: the order that is kept up must be the one that a sort would give.
 */
#include "core/core.h"
#include "tests/support/random.h"
#include "tests/support/story.h"
#include "tests/support/test.h"

#define MOST_RUNNING 8

struct deep_case {
    struct story story;
    struct dice dice;
    uint64_t submitted, running[MOST_RUNNING];
    size_t running_count;
};

static struct tq_decisions step(struct deep_case *deep, struct tq_event event)
{
    struct tq_decisions decisions;
    struct tq_error err;
    event.time_ms = deep->story.now_s * TQ_SECOND_MS;
    REQUIRE(tq_sched_step(deep->story.sched, &event, &decisions, &err) == 0);
    return decisions;
}

/* A burst lands at one place in the queue, and so uses up the labels there. */
static void submit_burst(struct deep_case *deep, int64_t count)
{
    static const char *const users[] = { "u1", "u2", "u3", "u4", "u5" };
    struct dice *dice = &deep->dice;
    struct tq_credentials credentials = { { [TQ_USER] = users[roll(dice, 0, 4)] } };
    struct tq_request request = story_vnodes((uint32_t)roll(dice, 1, MOST_RUNNING), 1);
    struct tq_event event = { .kind = TQ_EVENT_SUBMIT,
                              .submission = { .request = &request,
                                              .limit_ms = TQ_MINUTE_MS * roll(dice, 1, 600),
                                              .priority = (int32_t)roll(dice, 0, 3),
                                              .credentials = &credentials } };
    while (count-- > 0) {
        event.job = deep->submitted++;
        step(deep, event);
    }
}

static void assert_sorted(struct tq_view *view)
{
    size_t count = 0;
    tq_wide last_priority = 0;
    const struct tq_job *last = NULL;
    for (const struct tq_job *job = tq_queue_first(&view->queue); job; job = tq_queue_next(job)) {
        tq_wide priority = tq_ranking_ask(view, job, NULL).priority;
        REQUIRE(!last || last_priority + (last->number < job->number) > priority);
        REQUIRE(!last || tq_key_before(last->in_bucket.key, job->in_bucket.key));
        last = job;
        last_priority = priority;
        count++;
    }
    REQUIRE(count == view->queued);
}

static void keep_in_order(const char *policy)
{
    char site[512];
    snprintf(site, sizeof site, "{nodes: {n: {cores: %d}}, policy: {%s}}", MOST_RUNNING, policy);
    struct deep_case deep = { .story = story_begin(site), .dice = { 7 } };
    struct tq_view *view = &deep.story.sched->view;
    for (int instant = 0; instant < 250; instant++) {
        deep.story.now_s += roll(&deep.dice, 1, 200);
        if (deep.running_count > 0)
            step(&deep, (struct tq_event){ .kind = TQ_EVENT_END,
                                           .job = deep.running[--deep.running_count] });
        submit_burst(&deep, one_in(&deep.dice, 25) ? 120 : 1);
        struct tq_decisions starts = step(&deep, (struct tq_event){ .kind = TQ_EVENT_PASS });
        for (size_t i = 0; i < starts.count; i++)
            deep.running[deep.running_count++] = starts.items[i].job;
        tq_ranking_update(view);
        assert_sorted(view);
    }
    CU_ASSERT(view->queued > 500);
    CU_ASSERT(view->upheavals > 0);
    story_end(&deep.story);
}

TEST(a_deep_queue_stays_in_order_as_ages_reach_their_cap)
{
    keep_in_order("priority: {age: 10, max_age: 1h, job: 2}");
}

TEST(a_deep_queue_stays_in_order_as_jobs_gain_at_different_rates)
{
    keep_in_order("priority: wfp");
    keep_in_order("priority: {form: raw, xfactor: {weight: 9, cap: 3}, bypass: 1, period: 5m}");
}

TEST(a_deep_queue_stays_in_order_as_fairshare_changes)
{
    keep_in_order("priority: {fairshare: 10, age: 900}, fairshare: {half_life: 1h}");
    keep_in_order("priority: {fairshare: 10, job: 1, most: 6}, fairshare: classic");
}
