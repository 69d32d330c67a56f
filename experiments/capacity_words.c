#include "experiments/capacity_words.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "analysis/demand.h"

#define MONTHS_A_YEAR 12
#define MONTH_MS (365.25 / MONTHS_A_YEAR * TQ_DAY_MS)

struct tq_sentence tq_knob_name(const struct tq_knob *knob)
{
    struct tq_sentence name = { "" };
    tq_sentence_add(&name, "%s%s", tq_show_name(knob->class_name).text, knob->is_max ? ".max" : "");
    return name;
}

struct tq_sentence tq_mix_name(const struct tq_mix_space *space, const struct tq_mix *mix)
{
    struct tq_sentence name = { "" };
    for (size_t k = 0; k < space->knob_count; k++)
        tq_sentence_add(&name, "%s%s=%u", k ? " " : "", tq_knob_name(&space->knobs[k]).text,
                        mix->of[k]);
    return name;
}

struct tq_sentence tq_growth_name(double growth)
{
    struct tq_sentence name = { "no growth" };
    if (growth != 0)
        snprintf(name.text, sizeof name.text, "%g%% growth", 100 * growth);
    return name;
}

const char *tq_candidate_verdict(const struct tq_candidate *candidate)
{
    if (candidate->fault)
        return "invalid";
    return candidate->dropped_count ? "drops jobs" : candidate->meets ? "meets" : "misses";
}

static struct tq_estimate unless_alike(const struct tq_scenario *scenario,
                                       struct tq_estimate estimate)
{
    if (scenario->race->distinct_count < 2)
        estimate.low = estimate.high = NAN;
    return estimate;
}

struct tq_estimate tq_capacity_mean(const struct tq_capacity *capacity,
                                    const struct tq_scenario *scenario,
                                    const struct tq_candidate *candidate, size_t gauge)
{
    if (candidate->fault)
        return (struct tq_estimate){ 0, NAN, NAN, NAN };
    struct tq_estimate mean =
        tq_estimate_mean(tq_candidate_values(candidate, gauge), candidate->replicate_count,
                         capacity->question->confidence);
    /* No metric is negative. */
    mean.low = mean.low < 0 ? 0 : mean.low;
    return unless_alike(scenario, mean);
}

struct tq_estimate tq_capacity_chance(const struct tq_capacity *capacity,
                                      const struct tq_scenario *scenario,
                                      const struct tq_candidate *candidate, size_t hits)
{
    return unless_alike(scenario, tq_estimate_chance(hits, candidate->replicate_count,
                                                     capacity->question->confidence));
}

struct tq_sentence tq_capacity_show_mean(enum tq_metric metric, struct tq_estimate mean)
{
    struct tq_sentence shown = { "" };
    tq_sentence_add(&shown, "%s", tq_show_metric(metric, mean.mean).text);
    if (!isnan(mean.low))
        tq_sentence_add(&shown, " (%s to %s)", tq_show_metric(metric, mean.low).text,
                        tq_show_metric(metric, mean.high).text);
    return shown;
}

struct tq_sentence tq_capacity_show_chance(struct tq_estimate chance)
{
    struct tq_sentence shown = { "-" };
    if (!isnan(chance.mean))
        snprintf(shown.text, sizeof shown.text, "%.0f%%", 100 * chance.mean);
    if (!isnan(chance.low))
        tq_sentence_add(&shown, " (%.0f-%.0f%%)", 100 * fabs(chance.low), 100 * chance.high);
    return shown;
}

static void add_price(struct tq_sentence *prose, const struct tq_capacity_site *site,
                      const struct tq_layout *layout)
{
    const struct tq_layout today = { .mix = site->today_mix };
    bool by_nodes = site->unpriced_class != NULL;
    double price = tq_layout_price(site, layout), more = price - tq_layout_price(site, &today);
    tq_sentence_add(
        prose, by_nodes ? " The cluster then has %s nodes" : " The cluster then costs %s an hour",
        tq_show_number(price).text);
    if (more == 0)
        tq_sentence_add(prose, ", as today.");
    else
        tq_sentence_add(prose, ", %s %s than today.", tq_show_number(fabs(more)).text,
                        more > 0   ? "more"
                        : by_nodes ? "fewer"
                                   : "less");
}

static void add_shortfall(struct tq_sentence *prose, const struct tq_capacity *capacity,
                          const struct tq_candidate *miss)
{
    size_t tightest = tq_candidate_tightest(miss, &capacity->rule);
    const struct tq_goal *target = &capacity->rule.targets[tightest];
    if (miss->fault) {
        tq_sentence_add(prose, "is no valid site: %s.", miss->fault);
    } else if (miss->dropped_count) {
        tq_sentence_add(prose, "rejects or drops %s.", miss->dropped_text.text);
    } else {
        double mean = tq_estimate_mean(tq_candidate_values(miss, tightest), miss->replicate_count,
                                       capacity->question->confidence)
                          .mean;
        tq_sentence_add(prose, "passes in %zu of %zu replicates, where %zu must; its %s is %s%s",
                        miss->pass_count, miss->replicate_count, capacity->rule.needed_count,
                        tq_gauge_name(&target->gauge).text,
                        isnan(mean) ? "undefined" : tq_show_metric(target->gauge.metric, mean).text,
                        isnan(mean) ? "" : " on average");
        if (miss->unstable_count)
            tq_sentence_add(prose, ", and it is unstable in %zu", miss->unstable_count);
        tq_sentence_add(prose, ".");
    }
}

struct tq_sentence tq_capacity_say_answer(const struct tq_capacity *capacity,
                                          const struct tq_scenario *scenario)
{
    const struct tq_mix_choice *choice = &scenario->choice;
    const struct tq_sentence mix = tq_mix_name(capacity->site.space, &choice->mix);
    const char *plural = tq_plural(capacity->rule.target_count);
    struct tq_sentence prose = { "" };
    tq_sentence_add(&prose, "With %s, ", tq_growth_name(scenario->growth).text);
    if (choice->is_found) {
        tq_sentence_add(&prose, "%s is the %s mix %sthat meets the target%s.", mix.text,
                        capacity->site.unpriced_class ? "smallest" : "cheapest",
                        choice->is_proven ? "" : "found ", plural);
        add_price(&prose, &capacity->site, &scenario->best->layout);
    } else {
        tq_sentence_add(&prose, "nothing %s meets the target%s. The nearest miss, %s, ",
                        choice->is_proven ? "in range" : "that was tried", plural, mix.text);
        add_shortfall(&prose, capacity, scenario->best);
    }
    return prose;
}

double tq_capacity_months_to(const struct tq_capacity *capacity, double growth)
{
    double yearly = capacity->question->yearly_growth;
    return yearly > 0 ? MONTHS_A_YEAR * log1p(growth) / log1p(yearly) : NAN;
}

struct tq_figure tq_capacity_month_of(const struct tq_capacity *capacity, double growth)
{
    const struct tq_trace *trace = capacity->source->trace;
    int64_t epoch_ms =
        trace->epoch_ms != TQ_NO_TIME ? trace->epoch_ms : capacity->site.today->epoch_ms;
    struct tq_figure month = { "" };
    if (epoch_ms == TQ_NO_TIME || trace->jobs.count == 0)
        return month;
    double then_ms = (double)epoch_ms + (double)trace->jobs.items[trace->jobs.count - 1].submit_ms +
                     tq_capacity_months_to(capacity, growth) * MONTH_MS;
    struct tm date;
    if (fabs(then_ms) <= (double)TQ_LAST_TIME_MS &&
        gmtime_r(&(time_t){ (time_t)(then_ms / TQ_SECOND_MS) }, &date))
        strftime(month.text, sizeof month.text, "%Y-%m", &date);
    return month;
}

static struct tq_sentence month_name(const struct tq_capacity *capacity, double growth)
{
    struct tq_figure month = tq_capacity_month_of(capacity, growth);
    struct tq_sentence name = { "" };
    tq_sentence_add(&name, "month %.0f",
                    fmax(1, ceil(tq_capacity_months_to(capacity, growth) - 1e-9)));
    if (month.text[0])
        tq_sentence_add(&name, " (%s)", month.text);
    return name;
}

static void add_months(struct tq_sentence *prose, const struct tq_capacity *capacity)
{
    const struct tq_runway *runway = &capacity->runway;
    struct tq_sentence from = month_name(capacity, runway->last_met);
    struct tq_sentence to =
        isnan(runway->first_miss) ? from : month_name(capacity, runway->first_miss);
    tq_sentence_add(prose, " At %g%% a year from the end of the trace, that is ",
                    100 * capacity->question->yearly_growth);
    if (strcmp(from.text, to.text) == 0)
        tq_sentence_add(prose, "in %s.", from.text);
    else
        tq_sentence_add(prose, "between %s and %s.", from.text, to.text);
}

struct tq_sentence tq_capacity_say_runway(const struct tq_capacity *capacity)
{
    const struct tq_runway *runway = &capacity->runway;
    const struct tq_scenario *least = &capacity->scenarios[0];
    const char *plural = tq_plural(capacity->rule.target_count);
    struct tq_sentence prose = { "" };
    tq_sentence_add(&prose, "Today's cluster, %s, ",
                    tq_mix_name(capacity->site.space, &capacity->site.today_mix).text);
    if (isnan(runway->last_met)) {
        tq_sentence_add(&prose, "%s with %s",
                        runway->first_miss == 0 ? "has already run out" : "has run out",
                        tq_growth_name(runway->first_miss).text);
        tq_sentence_add(&prose, least->growth == runway->first_miss ? ": it " : ".");
        if (least->growth == runway->first_miss)
            add_shortfall(&prose, capacity, least->today);
    } else if (isnan(runway->first_miss)) {
        tq_sentence_add(&prose, "meets the target%s with %s, the most that was tried.", plural,
                        tq_growth_name(runway->last_met).text);
    } else {
        tq_sentence_add(&prose, "meets the target%s with %s, and runs out by %g%%.", plural,
                        tq_growth_name(runway->last_met).text, 100 * runway->first_miss);
    }
    if (!isnan(runway->last_met) && capacity->question->yearly_growth > 0)
        add_months(&prose, capacity);
    if (runway->obstacle.text[0])
        tq_sentence_add(&prose, " No other growth could be tried: %s.", runway->obstacle.text);
    return prose;
}

static void add_help(struct tq_sentence *prose, const struct tq_capacity *capacity,
                     const struct tq_bottleneck *bottleneck)
{
    const struct tq_probe *probe = bottleneck->most_helpful;
    const struct tq_gauge *gauge = &capacity->rule.gauges[bottleneck->target];
    size_t dropped = bottleneck->subject->dropped_count;
    if (!probe) {
        tq_sentence_add(prose, "adding nodes to any one class does not improve %s.",
                        tq_gauge_name(gauge).text);
        return;
    }
    tq_sentence_add(prose, "a node helps most in the class %s: with %u more, ",
                    tq_show_name(capacity->site.today->site.classes[probe->class_index].name).text,
                    probe->nodes);
    if (probe->candidate->dropped_count < dropped) {
        tq_sentence_add(prose, "the jobs that are rejected or dropped go from %s to %s.",
                        tq_show_count(dropped).text,
                        tq_show_count(probe->candidate->dropped_count).text);
        return;
    }
    double before =
        tq_capacity_mean(capacity, bottleneck->scenario, bottleneck->subject, bottleneck->target)
            .mean;
    tq_sentence_add(prose, "%s goes from %s to %s%s.", tq_gauge_name(gauge).text,
                    tq_show_metric(gauge->metric, before).text,
                    tq_show_metric(gauge->metric, before + probe->contrast.difference.mean).text,
                    probe->contrast.finding == TQ_BETTER ? "" : ", though that may be chance");
}

struct tq_sentence tq_capacity_say_bottleneck(const struct tq_capacity *capacity,
                                              const struct tq_bottleneck *bottleneck)
{
    const struct tq_scenario *scenario = bottleneck->scenario;
    struct tq_sentence prose = { "" };
    tq_sentence_add(&prose, "For %s with %s, ",
                    bottleneck->subject == scenario->today
                        ? "today's cluster"
                        : tq_mix_name(capacity->site.space, &bottleneck->subject->layout.mix).text,
                    tq_growth_name(scenario->growth).text);
    add_help(&prose, capacity, bottleneck);
    tq_sentence_add(&prose, " The busiest resource is %s, at %s.",
                    tq_resource_labels[bottleneck->busiest].name,
                    tq_show_share(bottleneck->use[bottleneck->busiest]).text);
    return prose;
}
