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

static size_t gauge_of(const struct tq_bout *bout, const struct tq_gate_rule *rule)
{
    size_t gauge = 0;
    while (rule->kind == TQ_FAIL_IF_GOAL &&
           !tq_gauge_equal(&bout->gauges.items[gauge], &rule->goal.gauge))
        gauge++;
    return gauge;
}

static void test_goal(struct tq_gate_test *test)
{
    const struct tq_goal *goal = &test->rule->goal;
    const struct tq_contrast *contrast = test->contrast;
    struct tq_sentence *why = &test->failure;
    double value = test->value;
    double difference = contrast->difference.mean, change = contrast->change.mean;
    if (isnan(change)) /* from a baseline of 0 */
        change = difference == 0 ? 0 : difference * INFINITY;
    if (isnan(value))
        tq_sentence_add(why, "has no value");
    else if (tq_goal_holds(goal, goal->is_relative ? change : value))
        tq_sentence_add(why, "has %s (%s)", tq_show_metric(goal->gauge.metric, value).text,
                        tq_show_contrast(contrast, goal->gauge.metric).text);
}

static void test_rule(struct tq_gate_test *test)
{
    const struct tq_gate_rule *rule = test->rule;
    struct tq_corner corner = test->corner;
    struct tq_sentence *why = &test->failure;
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
        test_goal(test);
    else if (fails_on[finding])
        tq_sentence_add(why, "is %s", tq_finding_name(finding));
    else if (rule->kind == TQ_FAIL_IF_ANY_WORSE && *tq_worse_sentence(corner).text)
        tq_sentence_add(why, "has %.400s", tq_worse_sentence(corner).text);
}

bool tq_next_gate_test(const struct tq_comparison *comparison, size_t *cursor,
                       struct tq_gate_test *test)
{
    const struct tq_compare_options *options = comparison->options;
    size_t bouts = comparison->bouts.count, corners = bouts * (options->arms.count - 1);
    size_t at = (*cursor)++;
    if (at >= corners * options->gate.count)
        return false;
    struct tq_corner corner = { comparison, at % bouts, 1 + at % corners / bouts };
    const struct tq_bout *bout = tq_corner_bout(corner);
    const struct tq_gate_rule *rule = &options->gate.items[at / corners];
    size_t gauge = gauge_of(bout, rule);
    *test = (struct tq_gate_test){
        .rule = rule,
        .corner = corner,
        .metric = bout->gauges.items[gauge].metric,
        .baseline = tq_comparison_level(comparison, corner.bout, 0, gauge).mean,
        .value = tq_comparison_level(comparison, corner.bout, corner.arm, gauge).mean,
        .contrast = tq_bout_contrast(bout, corner.arm, gauge),
    };
    test_rule(test);
    return true;
}

bool tq_comparison_test_gate(struct tq_comparison *comparison)
{
    struct tq_gate_test test;
    for (size_t cursor = 0; tq_next_gate_test(comparison, &cursor, &test);) {
        if (!*test.failure.text)
            continue;
        struct tq_breach breach = { .rule = (size_t)(test.rule - comparison->options->gate.items),
                                    .arm = test.corner.arm };
        tq_sentence_add(&breach.why, "%s %s", tq_arm_title(comparison, breach.arm).text,
                        test.failure.text);
        if (comparison->bouts.count > 1)
            tq_sentence_add(&breach.why, " on %s",
                            tq_show_name(tq_corner_bout(test.corner)->name).text);
        if (!TQ_PUSH(comparison->breaches, breach))
            return false;
    }
    return true;
}

void tq_gate_sheet(const struct tq_comparison *comparison, bool is_brief, struct tq_sheet *sheet)
{
    bool names_arm = comparison->options->arms.count > 2, names_trace = comparison->bouts.count > 1;
    const char *const columns[] = { "Fail if",
                                    names_arm ? "Under" : NULL,
                                    names_trace ? "On" : NULL,
                                    "Baseline",
                                    "Arm",
                                    "Change",
                                    "Result" };
    for (size_t i = 0; i < TQ_COUNT_OF(columns); i++)
        if (columns[i])
            tq_sheet_column(sheet, "%s", columns[i]);
    struct tq_gate_test test;
    for (size_t cursor = 0; tq_next_gate_test(comparison, &cursor, &test);) {
        const struct tq_bout *bout = tq_corner_bout(test.corner);
        tq_sheet_text(sheet, "%s", test.rule->text);
        if (names_arm)
            tq_sheet_text(sheet, "%s", tq_arm_title(comparison, test.corner.arm).text);
        if (names_trace)
            tq_sheet_text(sheet, "%s",
                          is_brief ? tq_bout_brief_name(comparison, bout).text : bout->name);
        tq_sheet_number(sheet, test.baseline,
                        tq_show_metric_beside(test.metric, test.baseline, test.value).text);
        tq_sheet_number(sheet, test.value,
                        tq_show_metric_beside(test.metric, test.value, test.baseline).text);
        tq_sheet_number(sheet, test.contrast->change.mean,
                        tq_show_contrast(test.contrast, test.metric).text);
        tq_sheet_text(sheet, "%s", *test.failure.text ? "FAIL" : "pass");
    }
}
