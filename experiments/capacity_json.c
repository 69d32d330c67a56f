#include <math.h>

#include "analysis/demand.h"
#include "experiments/capacity_output.h"
#include "experiments/capacity_words.h"

static json_t *text_or_null(const char *text)
{
    return text && *text ? json_string(text) : json_null();
}

static json_t *mix_json(const struct tq_mix_space *space, const struct tq_mix *mix)
{
    json_t *object = json_object();
    for (size_t k = 0; k < space->knob_count; k++) {
        struct tq_sentence key = { "" };
        tq_sentence_add(&key, "nodes.%s.%s", space->knobs[k].class_name,
                        space->knobs[k].is_max ? "max" : "count");
        object = tq_json_set(object, key.text, tq_json_count(mix->of[k]));
    }
    return object;
}

static json_t *targets_json(const struct tq_capacity *capacity, const struct tq_scenario *scenario,
                            const struct tq_candidate *candidate)
{
    json_t *targets = json_array();
    for (size_t t = 0; t < capacity->rule.target_count; t++)
        targets = tq_json_append(
            targets,
            json_pack("{sssoso}", "target", tq_goal_name(&capacity->rule.targets[t]).text, "value",
                      tq_json_estimate(tq_capacity_mean(capacity, scenario, candidate, t)),
                      "chance",
                      tq_json_estimate(tq_capacity_chance(capacity, scenario, candidate,
                                                          candidate->hit_counts[t]))));
    return targets;
}

static json_t *candidate_json(const struct tq_capacity *capacity,
                              const struct tq_scenario *scenario,
                              const struct tq_candidate *candidate)
{
    const struct tq_capacity_site *site = &capacity->site;
    const struct tq_layout *layout = &candidate->layout;
    json_t *jobs = json_array();
    for (size_t i = 0; i < candidate->dropped_jobs.count; i++)
        jobs = tq_json_append(jobs, json_string(candidate->dropped_jobs.items[i]));
    json_t *price =
        json_pack("{sosososo}", "mix", mix_json(site->space, &layout->mix), "nodes",
                  tq_json_count(tq_layout_nodes(site, layout)), "cost_per_hour",
                  tq_json_number(tq_layout_hourly_cost(site, layout)), "cost_over_today",
                  tq_json_number(tq_layout_cost_over_today(site, layout)));
    json_t *showing = json_pack(
        "{sssosososososososo}", "verdict", tq_candidate_verdict(candidate), "replicates",
        tq_json_count(candidate->replicate_count), "passes", tq_json_count(candidate->pass_count),
        "unstable", tq_json_count(candidate->unstable_count), "chance",
        tq_json_estimate(tq_capacity_chance(capacity, scenario, candidate, candidate->pass_count)),
        "targets", targets_json(capacity, scenario, candidate), "dropped_count",
        tq_json_count(candidate->dropped_count), "dropped_jobs", jobs, "fault",
        text_or_null(candidate->fault));
    return tq_json_merge(price, showing);
}

static json_t *scenario_json(const struct tq_capacity *capacity, const struct tq_scenario *scenario)
{
    const struct tq_race *race = scenario->race;
    bool is_found = scenario->choice.is_found;
    json_t *mixes = json_array();
    for (size_t i = 0; i < scenario->tried.count; i++)
        mixes = tq_json_append(mixes, candidate_json(capacity, scenario, scenario->tried.items[i]));
    json_t *best = candidate_json(capacity, scenario, scenario->best);
    return json_pack("{sosososbsososssosososo}", "growth", tq_json_number(scenario->growth),
                     "answer", is_found ? best : json_null(), "nearest_miss",
                     is_found ? json_null() : best, "proven", scenario->choice.is_proven,
                     "mixes_searched", tq_json_count(scenario->choice.judged_count), "today",
                     candidate_json(capacity, scenario, scenario->today), "method",
                     tq_ensemble_method(race->ensemble, capacity->rule.replicate_count).text,
                     "load_error", tq_json_number(race->load_error), "distinct_replicates",
                     tq_json_count(race->distinct_count), "unscored_jobs",
                     tq_json_count(race->unscored_count), "mixes", mixes);
}

static json_t *bottleneck_json(const struct tq_capacity *capacity,
                               const struct tq_bottleneck *bottleneck)
{
    static const char *const resources[TQ_RESOURCE_COUNT] = { "cores", "memory", "disk", "gpus" };
    const struct tq_node_class *classes = capacity->site.today->site.classes;
    const struct tq_probe *helpful = bottleneck->most_helpful;
    json_t *probes = json_array();
    for (size_t i = 0; i < bottleneck->probe_count; i++) {
        const struct tq_probe *probe = &bottleneck->probes[i];
        probes = tq_json_append(probes,
                                json_pack("{sssosossso}", "class", classes[probe->class_index].name,
                                          "nodes", tq_json_count(probe->nodes), "change",
                                          tq_json_estimate(probe->contrast.difference), "finding",
                                          tq_finding_name(probe->contrast.finding), "dropped_count",
                                          tq_json_count(probe->candidate->dropped_count)));
    }
    return json_pack(
        "{sososssosssoso}", "growth", tq_json_number(bottleneck->scenario->growth), "mix",
        mix_json(capacity->site.space, &bottleneck->subject->layout.mix), "resource",
        resources[bottleneck->busiest], "use", tq_json_shares(bottleneck->use), "metric",
        tq_gauge_name(&capacity->rule.gauges[bottleneck->target]).text, "class",
        text_or_null(helpful ? classes[helpful->class_index].name : NULL), "added", probes);
}

static json_t *runway_json(const struct tq_capacity *capacity)
{
    const struct tq_runway *runway = &capacity->runway;
    json_t *rungs = json_array();
    for (size_t i = 0; i < runway->rungs.count; i++) {
        const struct tq_rung *rung = &runway->rungs.items[i];
        rungs = tq_json_append(rungs, json_pack("{sososb}", "growth", tq_json_number(rung->growth),
                                                "passes", tq_json_count(rung->pass_count), "meets",
                                                rung->meets));
    }
    return json_pack("{sosososososo}", "last_met", tq_json_number(runway->last_met), "first_miss",
                     tq_json_number(runway->first_miss), "months",
                     tq_json_number(tq_capacity_months_to(capacity, runway->first_miss)), "month",
                     text_or_null(tq_capacity_month_of(capacity, runway->first_miss).text),
                     "obstacle", text_or_null(runway->obstacle.text), "tried", rungs);
}

static json_t *anchor_json(const struct tq_capacity *capacity)
{
    json_t *mixes = json_array();
    for (size_t i = 0; i < capacity->anchor.mix_count; i++) {
        const struct tq_anchored_mix *mix = &capacity->anchor.mixes[i];
        json_t *targets = json_array();
        for (size_t t = 0; t < capacity->rule.target_count; t++) {
            double mean = tq_capacity_mean(capacity, capacity->scenarios, mix->drawn, t).mean;
            targets = tq_json_append(
                targets,
                json_pack("{sssososb}", "target", tq_goal_name(&capacity->rule.targets[t]).text,
                          "value", tq_json_number(*tq_candidate_values(mix->own, t)),
                          "replicates_mean", tq_json_number(mean), "far", mix->is_far[t]));
        }
        mixes = tq_json_append(
            mixes,
            json_pack("{sossso}", "mix", mix_json(capacity->site.space, &mix->own->layout.mix),
                      "verdict", tq_candidate_verdict(mix->own), "targets", targets));
    }
    return json_pack("{soso}", "warning", text_or_null(tq_capacity_say_doubt(capacity).text),
                     "mixes", mixes);
}

json_t *tq_capacity_to_json(const struct tq_capacity *capacity)
{
    const struct tq_capacity_site *site = &capacity->site;
    json_t *scenarios = json_array(), *bottlenecks = json_array();
    for (size_t g = 0; g < capacity->question->growth_count; g++)
        scenarios = tq_json_append(scenarios, scenario_json(capacity, &capacity->scenarios[g]));
    for (size_t i = 0; i < capacity->bottleneck_count; i++)
        bottlenecks =
            tq_json_append(bottlenecks, bottleneck_json(capacity, &capacity->bottlenecks[i]));
    return json_pack(
        "{sbsssososososososososososo}", "met", tq_capacity_is_met(capacity), "minimises",
        site->unpriced_class ? "nodes" : "cost", "replicates",
        tq_json_count(capacity->rule.replicate_count), "passes_needed",
        tq_json_count(capacity->rule.needed_count), "confidence",
        tq_json_number(capacity->question->confidence), "baseline",
        mix_json(site->space, &site->largest_mix), "mixes_in_range",
        tq_json_number(tq_mix_space_size(site->space)), "replays",
        tq_json_count(tq_capacity_replay_count(capacity)), "runs_out", runway_json(capacity),
        "bottlenecks", bottlenecks, "as_it_is", anchor_json(capacity), "model_error",
        tq_model_error_json(&capacity->model_error, tq_capacity_say_model_error(capacity).text),
        "growths", scenarios);
}
