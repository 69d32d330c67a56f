/* A comparison for programs. */
#include "experiments/compare_words.h"

static json_t *gauge_json(struct tq_corner corner, size_t gauge)
{
    const struct tq_contrast *contrast =
        tq_bout_contrast(tq_corner_bout(corner), corner.arm, gauge);
    json_t *level =
        tq_json_estimate(tq_comparison_level(corner.comparison, corner.bout, corner.arm, gauge));
    if (corner.arm == 0)
        return level;
    return tq_json_merge(level, json_pack("{so so so ss}", "difference",
                                          tq_json_estimate(contrast->difference), "change",
                                          tq_json_estimate(contrast->change), "won_share",
                                          tq_json_number(contrast->won_share), "verdict",
                                          tq_finding_name(contrast->finding)));
}

static json_t *groups_json(struct tq_corner corner)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    json_t *by_sort = json_object();
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++) {
        if (!corner.comparison->options->by[by])
            continue;
        json_t *groups = json_array();
        for (size_t i = bout->groups[by].first; i < bout->groups[by].end; i++) {
            const struct tq_gauge *gauge = &bout->gauges.items[i];
            json_t *group = json_pack("{ss ss}", "name", gauge->group, "metric",
                                      tq_metric_facts[gauge->metric].name);
            groups = tq_json_append(groups, tq_json_merge(group, gauge_json(corner, i)));
        }
        by_sort = tq_json_set(by_sort, tq_grouping_names[by], groups);
    }
    return by_sort;
}

static json_t *corner_json(struct tq_corner corner)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_contest *contest = &corner.comparison->contests.items[corner.bout];
    json_t *metrics = json_object(), *worse = json_array();
    for (size_t i = 0; i < bout->others.end; i++) {
        struct tq_caption name = tq_gauge_name(&bout->gauges.items[i]);
        metrics = tq_json_set(metrics, name.text, gauge_json(corner, i));
        if (i > 0 && tq_bout_contrast(bout, corner.arm, i)->finding == TQ_WORSE)
            worse = tq_json_append(worse, tq_json_text(name.text));
    }
    json_t *arm = json_pack("{so}", "name", tq_json_text(bout->arms.items[corner.arm]->name));
    return tq_json_merge(
        tq_json_merge(arm, gauge_json(corner, 0)),
        json_pack("{so so so so so}", "worse_metrics", worse, "unstable_replicates",
                  tq_json_count(contest->showings[corner.arm].unstable_count), "dropped_jobs",
                  tq_dropped_json(contest, &contest->showings[corner.arm]), "metrics", metrics,
                  "by", groups_json(corner)));
}

static json_t *bout_json(const struct tq_comparison *comparison, size_t index)
{
    const struct tq_bout *bout = &comparison->bouts.items[index];
    const struct tq_contest *contest = &comparison->contests.items[index];
    double load = bout->ensemble->options.drawing.load;
    json_t *arms = json_array();
    for (size_t arm = 0; arm < bout->arms.count; arm++)
        arms = tq_json_append(arms, corner_json((struct tq_corner){ comparison, index, arm }));
    return json_pack(
        "{so so so ss ss so so so so so}", "name", tq_json_text(bout->name), "load",
        load > 0 ? tq_json_number(load) : json_null(), "jobs",
        tq_json_count(bout->source->trace->jobs.count), "draw",
        tq_draw_name(bout->ensemble->options.drawing.draw), "method",
        tq_ensemble_method(bout->ensemble, contest->replicate_count).text, "distinct_replicates",
        tq_json_count(contest->distinct_count), "load_error", tq_json_number(contest->load_error),
        "unscored_jobs", tq_json_count(contest->unscored_count), "model_error",
        tq_model_error_json(&bout->model_error, tq_model_sentence(comparison, index).text), "arms",
        arms);
}

static json_t *verdicts_json(const struct tq_comparison *comparison)
{
    json_t *arms = json_array();
    for (size_t arm = 1; arm < comparison->options->arms.count; arm++)
        arms = tq_json_append(
            arms,
            json_pack("{so ss so}", "name", tq_json_text(comparison->options->arms.items[arm]),
                      "verdict", tq_finding_name(tq_comparison_verdict(comparison, arm)), "text",
                      tq_json_text(tq_verdict_sentence(comparison, arm).text)));
    return arms;
}

static json_t *breaches_json(const struct tq_comparison *comparison)
{
    const struct tq_compare_options *options = comparison->options;
    json_t *breaches = json_array();
    for (size_t i = 0; i < comparison->breaches.count; i++) {
        const struct tq_breach *breach = &comparison->breaches.items[i];
        breaches = tq_json_append(breaches,
                                  json_pack("{so so so}", "condition",
                                            tq_json_text(options->gate.items[breach->rule].text),
                                            "arm", tq_json_text(options->arms.items[breach->arm]),
                                            "message", tq_json_text(breach->why.text)));
    }
    return breaches;
}

static json_t *gate_json(const struct tq_comparison *comparison)
{
    json_t *tests = json_array();
    struct tq_gate_test test;
    for (size_t cursor = 0; tq_next_gate_test(comparison, &cursor, &test);)
        tests = tq_json_append(
            tests,
            json_pack("{so so so so so so sb}", "condition", tq_json_text(test.rule->text), "arm",
                      tq_json_text(comparison->options->arms.items[test.corner.arm]), "trace",
                      tq_json_text(tq_corner_bout(test.corner)->name), "baseline",
                      tq_json_number(test.baseline), "value", tq_json_number(test.value), "change",
                      tq_json_number(test.contrast->change.mean), "passed", !*test.failure.text));
    return tests;
}

static json_t *caveats_json(const struct tq_comparison *comparison)
{
    json_t *warnings = json_array();
    struct tq_caveat caveat;
    for (size_t cursor = 0; tq_next_caveat(comparison, &cursor, &caveat);)
        warnings = tq_json_append(warnings, json_pack("{ss so}", "code", caveat.code, "message",
                                                      tq_json_text(caveat.message.text)));
    return warnings;
}

static enum tq_finding overall_verdict(const struct tq_comparison *comparison)
{
    if (tq_comparison_best(comparison))
        return TQ_BETTER;
    for (size_t arm = 1; arm < comparison->options->arms.count; arm++)
        if (tq_comparison_verdict(comparison, arm) != TQ_WORSE)
            return TQ_INCONCLUSIVE;
    return TQ_WORSE;
}

json_t *tq_comparison_json(const void *self)
{
    const struct tq_comparison *comparison = self;
    const struct tq_compare_options *options = comparison->options;
    size_t best = tq_comparison_best(comparison);
    json_t *traces = json_array();
    for (size_t i = 0; i < comparison->bouts.count; i++)
        traces = tq_json_append(traces, bout_json(comparison, i));
    return json_pack("{ss so ss so so so so sI so so so so so}", "verdict",
                     tq_finding_name(overall_verdict(comparison)), "metric",
                     tq_json_text(tq_gauge_name(&options->primary).text), "unit",
                     tq_metric_facts[options->primary.metric].unit_name, "baseline",
                     tq_json_text(options->arms.items[0]), "best",
                     best ? tq_json_text(options->arms.items[best]) : json_null(), "confidence",
                     tq_json_number(options->confidence), "replicates",
                     tq_json_count(options->replicates), "seed",
                     (json_int_t)comparison->bouts.items[0].ensemble->options.drawing.seed, "arms",
                     verdicts_json(comparison), "failed", breaches_json(comparison), "gate",
                     gate_json(comparison), "warnings", caveats_json(comparison), "traces", traces);
}
