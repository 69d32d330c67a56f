#include "tests/analysis/stream.h"

#define HOUR_S INT64_C(3600)

static void run_job(const struct stream *stream, struct stream_attempt attempt)
{
    stream_run(stream, attempt);
    stream_end(stream, attempt.row, TQ_OUTCOME_COMPLETED, attempt.start_s, attempt.end_s);
}

TEST(a_plain_replay_has_cost_and_energy_by_class)
{
    struct stream stream = stream_on("nodes: {a: {count: 2, cores: 4, cost: 1.5, idle_watts: 100, "
                                     "busy_watts: 300}, b: {count: 1, cores: 8, cost: 10}}");
    fixture_job(stream.trace, 0, HOUR_S, 1);
    stream_begin(&stream, (struct tq_score_options){ 0 });
    stream_run(&stream,
               (struct stream_attempt){ .node = 1, .start_s = HOUR_S, .end_s = 2 * HOUR_S });
    const struct tq_summary *summary = stream_finish(&stream);
    CU_ASSERT_PTR_NULL(summary->effort);
    CU_ASSERT(tq_fleet_class(summary->fleet, 0)->cost == 6 &&
              tq_fleet_total(summary->fleet)->cost == 26);
    ASSERT_CLOSE(tq_fleet_total(summary->fleet)->kilowatt_hours, 0.4 + 0.05);
    stream_clear(&stream);
}

TEST(a_node_that_is_down_is_charged_but_draws_nothing_and_is_no_capacity)
{
    struct stream stream = stream_on("nodes: {a: {count: 2, cores: 1, cost: 1, idle_watts: 100, "
                                     "busy_watts: 100}}\nevents: [{at: 0, down: a2}]");
    fixture_job(stream.trace, 0, 4 * HOUR_S, 1);
    stream_begin(&stream, (struct tq_score_options){ 0 });
    stream_change(&stream, HOUR_S, 1, TQ_DRAINED, TQ_POWER_ON);
    stream_change(&stream, 2 * HOUR_S, 1, TQ_DOWN, TQ_POWER_ON);
    run_job(&stream, (struct stream_attempt){ .end_s = 4 * HOUR_S });
    stream_change(&stream, 5 * HOUR_S, 1, TQ_HEALTHY, TQ_POWER_ON);
    stream_change(&stream, 6 * HOUR_S, 0, TQ_DOWN, TQ_POWER_ON);
    const struct tq_summary *summary = stream_finish(&stream);
    const struct tq_node_figures *total = tq_fleet_total(summary->fleet);
    CU_ASSERT(total->failures == 1 && total->boots == 0 && total->cost == 8);
    CU_ASSERT(total->down_ms == 2 * TQ_HOUR_MS && total->drained_ms == TQ_HOUR_MS);
    ASSERT_CLOSE(total->kilowatt_hours, 0.6);
    ASSERT_CLOSE(summary->use[TQ_MILLICORES], 4 / 6.0);
    stream_clear(&stream);
}

/* Two boots of 10 minutes, at 0 and at 3 h. After each a job runs, for an hour and for 10 minutes,
 * and the node stands idle for 10 more. */
static const struct tq_node_figures *score_boots(struct stream *stream, int64_t warmup_s)
{
    *stream = stream_on("nodes: {a: {count: 0, max: 2, cores: 2, cost: 3, billing_step: 1h, "
                        "idle_watts: 60, busy_watts: 180}}");
    fixture_job(stream->trace, 0, HOUR_S, 1);
    fixture_job(stream->trace, 3 * HOUR_S, 600, 1);
    stream_begin(stream, (struct tq_score_options){ .warmup_ms = warmup_s * TQ_SECOND_MS });
    for (size_t row = 0; row < 2; row++) {
        int64_t boot_s = row ? 3 * HOUR_S : 0, end_s = boot_s + 600 + (row ? 600 : HOUR_S);
        stream_change(stream, boot_s, 0, TQ_HEALTHY, TQ_POWER_BOOTING);
        stream_change(stream, boot_s + 600, 0, TQ_HEALTHY, TQ_POWER_ON);
        run_job(stream,
                (struct stream_attempt){
                    .row = row, .eligible_s = boot_s, .start_s = boot_s + 600, .end_s = end_s });
        stream_change(stream, end_s + 600, 0, TQ_HEALTHY, TQ_POWER_OFF);
    }
    return tq_fleet_total(stream_finish(stream)->fleet);
}

TEST(an_elastic_node_is_billed_in_whole_steps_until_its_release)
{
    struct stream stream;
    const struct tq_node_figures *total = score_boots(&stream, 0);
    CU_ASSERT(total->boots == 2 && total->billed_ms == 3 * TQ_HOUR_MS && total->cost == 9);
    CU_ASSERT_EQUAL(total->up_ms, 80 * TQ_MINUTE_MS);
    ASSERT_CLOSE(total->kilowatt_hours, 0.110 + 0.070);
    stream_clear(&stream);
}

TEST(the_warm_up_is_not_billed)
{
    struct stream stream;
    const struct tq_node_figures *total = score_boots(&stream, HOUR_S / 2);
    CU_ASSERT(total->boots == 1 && total->cost == 7.5);
    ASSERT_CLOSE(total->kilowatt_hours, 0.080 + 0.050);
    stream_clear(&stream);
}
