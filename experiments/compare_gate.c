/* The conditions under which a comparison fails. */
#include "config/vocabulary.h"
#include "experiments/compare_words.h"

TQ_VOCABULARY(kind_names, "worse", "inconclusive", "not-better", "any-worse")

int tq_gate_rule_parse(const char *text, struct tq_gate_rule *rule, struct tq_error *err)
{
    size_t kind = TQ_FAIL_IF_GOAL;
    bool is_word = tq_find_word(kind_names, text, &kind);
    *rule = (struct tq_gate_rule){ .kind = is_word ? kind : TQ_FAIL_IF_GOAL, .text = text };
    if (is_word)
        return 0;
    if (!strpbrk(text, "<>"))
        return tq_bad_input(
            err, "--fail-if takes a bound such as 'wait.p95>+10%%', or %s; not \"%.64s\"",
            tq_list_words(kind_names).text, text);
    return tq_goal_parse(text, &rule->goal, err);
}

static void test_goal(struct tq_corner corner, const struct tq_goal *goal, struct tq_sentence *why)
{
    const struct tq_bout *bout = tq_corner_bout(corner);
    size_t gauge = 0;
    while (!tq_gauge_equal(&bout->gauges.items[gauge], &goal->gauge))
        gauge++;
    const struct tq_contrast *contrast = tq_bout_contrast(bout, corner.arm, gauge);
    double value = tq_comparison_level(corner.comparison, corner.bout, corner.arm, gauge).mean;
    double difference = contrast->difference.mean, change = contrast->change.mean;
    if (isnan(change)) /* from a baseline of 0 */
        change = difference == 0 ? 0 : difference * INFINITY;
    if (isnan(value))
        tq_sentence_add(why, "has no value");
    else if (tq_goal_holds(goal, goal->is_relative ? change : value))
        tq_sentence_add(why, "has %s (%s)", tq_show_metric(goal->gauge.metric, value).text,
                        tq_show_contrast(contrast, goal->gauge.metric).text);
}

static void test_rule(struct tq_corner corner, const struct tq_gate_rule *rule,
                      struct tq_sentence *why)
{
    const struct tq_contest *contest = &corner.comparison->contests.items[corner.bout];
    enum tq_finding finding = tq_bout_contrast(tq_corner_bout(corner), corner.arm, 0)->finding;
    bool fails_on[] = {
        [TQ_INCONCLUSIVE] =
            rule->kind == TQ_FAIL_IF_INCONCLUSIVE || rule->kind == TQ_FAIL_IF_NOT_BETTER,
        [TQ_BETTER] = false,
        [TQ_WORSE] = rule->kind != TQ_FAIL_IF_INCONCLUSIVE,
    };
    if (contest->showings[corner.arm].dropped.count > 0)
        tq_sentence_add(why, "drops %s", tq_contest_dropped_text(contest, corner.arm).text);
    else if (rule->kind == TQ_FAIL_IF_GOAL)
        test_goal(corner, &rule->goal, why);
    else if (fails_on[finding])
        tq_sentence_add(why, "is %s", tq_finding_name(finding));
    else if (rule->kind == TQ_FAIL_IF_ANY_WORSE && *tq_worse_sentence(corner).text)
        tq_sentence_add(why, "has %.400s", tq_worse_sentence(corner).text);
}

/* False without memory. */
static bool test_corner(struct tq_comparison *comparison, struct tq_corner corner, size_t rule)
{
    struct tq_sentence what = { "" };
    test_rule(corner, &comparison->options->gate.items[rule], &what);
    if (!*what.text)
        return true;
    struct tq_breach breach = { .rule = rule, .arm = corner.arm };
    tq_sentence_add(&breach.why, "%s %s", tq_arm_title(comparison, corner.arm).text, what.text);
    if (comparison->bouts.count > 1)
        tq_sentence_add(&breach.why, " on %s",
                        tq_show_name(tq_corner_bout(corner)->source->name).text);
    return TQ_PUSH(comparison->breaches, breach);
}

bool tq_comparison_test_gate(struct tq_comparison *comparison)
{
    for (size_t rule = 0; rule < comparison->options->gate.count; rule++)
        for (size_t arm = 1; arm < comparison->options->arms.count; arm++)
            for (size_t bout = 0; bout < comparison->bouts.count; bout++)
                if (!test_corner(comparison, (struct tq_corner){ comparison, bout, arm }, rule))
                    return false;
    return true;
}
