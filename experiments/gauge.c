#include "experiments/gauge.h"

#include <stdlib.h>
#include <string.h>

#include "config/vocabulary.h"
#include "workloads/span.h"

#define TIME "s", TQ_UNIT_SECONDS
#define SHARE "share", TQ_UNIT_SHARE

const struct tq_metric_facts tq_metric_facts[TQ_METRIC_COUNT] = {
    [TQ_METRIC_RESPONSE] = { "response", "area-weighted response time", TIME, false },
    [TQ_METRIC_WAIT_MEAN] = { "wait.mean", "mean wait", TIME, false },
    [TQ_METRIC_WAIT_MEDIAN] = { "wait.median", "median wait", TIME, false },
    [TQ_METRIC_WAIT_P90] = { "wait.p90", "90th percentile of wait", TIME, false },
    [TQ_METRIC_WAIT_P95] = { "wait.p95", "95th percentile of wait", TIME, false },
    [TQ_METRIC_WAIT_P99] = { "wait.p99", "99th percentile of wait", TIME, false },
    [TQ_METRIC_WAIT_MAX] = { "wait.max", "longest wait", TIME, false },
    [TQ_METRIC_SLOWDOWN] = { "slowdown", "mean bounded slowdown", "", TQ_UNIT_NUMBER, false },
    [TQ_METRIC_COMPLETED] = { "completed", "share of jobs completed", SHARE, true },
    [TQ_METRIC_PUT_OFF] = { "put_off", "mean delay of submissions", TIME, false },
    [TQ_METRIC_LOST_CORES] = { "lost.cores", "lost work", "core-hours", TQ_UNIT_NUMBER, false },
    [TQ_METRIC_LOST_GPUS] = { "lost.gpus", "lost GPU work", "GPU-hours", TQ_UNIT_NUMBER, false },
    [TQ_METRIC_USEFUL_GPUS] = { "useful.gpus", "useful GPU work", "GPU-hours", TQ_UNIT_NUMBER,
                                true },
    [TQ_METRIC_PREEMPTIONS] = { "preemptions", "number of preemptions", "", TQ_UNIT_NUMBER, false },
    [TQ_METRIC_PREEMPTIONS_MEAN] = { "preemptions.mean", "number of preemptions a job", "",
                                     TQ_UNIT_NUMBER, false },
    [TQ_METRIC_PREEMPTIONS_MAX] = { "preemptions.max", "most preemptions of one instance", "",
                                    TQ_UNIT_NUMBER, false },
    [TQ_METRIC_MAKESPAN] = { "makespan", "makespan", TIME, false },
    [TQ_METRIC_THROUGHPUT] = { "throughput", "throughput", "jobs a day", TQ_UNIT_NUMBER, true },
    [TQ_METRIC_USE_CORES] = { "use.cores", "use of cores", SHARE, true },
    [TQ_METRIC_USE_MEMORY] = { "use.memory", "use of memory", SHARE, true },
    [TQ_METRIC_USE_DISK] = { "use.disk", "use of disk", SHARE, true },
    [TQ_METRIC_USE_GPUS] = { "use.gpus", "use of GPUs", SHARE, true },
    [TQ_METRIC_ALLOCATED_CORES] = { "allocated.cores", "allocation of cores", SHARE, true },
    [TQ_METRIC_ALLOCATED_GPUS] = { "allocated.gpus", "allocation of GPUs", SHARE, true },
    [TQ_METRIC_STRANDED_GPUS] = { "stranded.gpus", "GPU time idle while a GPU job waited", SHARE,
                                  false },
    [TQ_METRIC_COST] = { "cost", "cost", "", TQ_UNIT_NUMBER, false },
    [TQ_METRIC_ENERGY] = { "energy", "energy", "kWh", TQ_UNIT_NUMBER, false },
};

/* Among them are the keys of `twinq run --json`. */
static const struct {
    const char *name;
    enum tq_metric metric;
} other_names[] = {
    { "area_weighted_response", TQ_METRIC_RESPONSE },
    { "area_weighted_response_s", TQ_METRIC_RESPONSE },
    { "wait", TQ_METRIC_WAIT_MEAN },
    { "wait.p50", TQ_METRIC_WAIT_MEDIAN },
    { "bounded_slowdown", TQ_METRIC_SLOWDOWN },
    { "lost_core_hours", TQ_METRIC_LOST_CORES },
    { "makespan_s", TQ_METRIC_MAKESPAN },
};

static const char *metric_names(size_t index)
{
    return index < TQ_METRIC_COUNT ? tq_metric_facts[index].name : NULL;
}

static const char *grouping_names(size_t index)
{
    return index < TQ_GROUPING_COUNT ? tq_grouping_names[index] : NULL;
}

static struct tq_span span_between(const char *start, const char *end)
{
    return tq_span_trim((struct tq_span){ start, (size_t)(end - start) });
}

static int parse_metric(struct tq_span name, enum tq_metric *metric, struct tq_error *err)
{
    for (*metric = 0; *metric < TQ_METRIC_COUNT; ++*metric)
        if (tq_span_spells(name, tq_metric_facts[*metric].name))
            return 0;
    for (size_t i = 0; i < TQ_COUNT_OF(other_names); i++) {
        *metric = other_names[i].metric;
        if (tq_span_spells(name, other_names[i].name))
            return 0;
    }
    return tq_bad_input(err, "unknown metric \"%s\"; use %s. For a group, write wait.p95[kind=gpu]",
                        tq_span_excerpt(name).text, tq_list_words(metric_names).text);
}

/* `inside` is what the brackets hold. */
static int parse_group(struct tq_span inside, struct tq_gauge *gauge, struct tq_error *err)
{
    const char *equals = memchr(inside.text, '=', inside.length);
    while (equals && gauge->by < TQ_GROUPING_COUNT &&
           !tq_span_spells(span_between(inside.text, equals), tq_grouping_names[gauge->by]))
        gauge->by++;
    if (!equals || gauge->by == TQ_GROUPING_COUNT)
        return tq_bad_input(err, "[%s] is no group; write one as [kind=gpu], by %s",
                            tq_span_excerpt(inside).text, tq_list_words(grouping_names).text);
    struct tq_span name = span_between(equals + 1, inside.text + inside.length);
    if (name.length >= sizeof gauge->group)
        return tq_bad_input(err, "a group's name may have at most %zu bytes",
                            sizeof gauge->group - 1);
    if (!tq_metric_is_of_jobs(gauge->metric))
        return tq_bad_input(err, "%s is of the whole replay, and not of a group of jobs",
                            tq_metric_facts[gauge->metric].name);
    memcpy(gauge->group, name.text, name.length);
    gauge->has_group = true;
    return 0;
}

static int parse_gauge(struct tq_span text, struct tq_gauge *gauge, struct tq_error *err)
{
    *gauge = (struct tq_gauge){ 0 };
    const char *end = text.text + text.length, *bracket = memchr(text.text, '[', text.length);
    if (parse_metric(span_between(text.text, bracket ? bracket : end), &gauge->metric, err) < 0)
        return -1;
    if (!bracket)
        return 0;
    if (end[-1] != ']')
        return tq_bad_input(err, "\"%s\" does not end with ]", tq_span_excerpt(text).text);
    return parse_group(span_between(bracket + 1, end - 1), gauge, err);
}

int tq_gauge_parse(const char *text, struct tq_gauge *gauge, struct tq_error *err)
{
    return parse_gauge(span_between(text, text + strlen(text)), gauge, err);
}

bool tq_gauge_equal(const struct tq_gauge *a, const struct tq_gauge *b)
{
    return a->metric == b->metric && a->has_group == b->has_group &&
           (!a->has_group || (a->by == b->by && strcmp(a->group, b->group) == 0));
}

static bool parse_number(struct tq_span text, double *number)
{
    char *end;
    *number = strtod(text.text, &end);
    return text.length > 0 && end == text.text + text.length && isfinite(*number);
}

static bool parse_bound(struct tq_span text, struct tq_goal *goal)
{
    enum tq_unit unit = tq_metric_facts[goal->gauge.metric].unit;
    if (text.length > 0 && text.text[text.length - 1] == '%') {
        goal->is_relative = text.text[0] == '+' || text.text[0] == '-';
        bool is_number =
            parse_number(span_between(text.text, text.text + text.length - 1), &goal->bound);
        goal->bound /= 100;
        return is_number && (goal->is_relative || unit == TQ_UNIT_SHARE);
    }
    if (text.length == 0 || text.text[0] == '+' || text.text[0] == '-')
        return false;
    if (unit != TQ_UNIT_SECONDS)
        return parse_number(text, &goal->bound) && (unit != TQ_UNIT_SHARE || goal->bound <= 1);
    int64_t duration_ms = 0;
    bool is_duration = tq_parse_duration(text.text, text.length, &duration_ms);
    goal->bound = (double)duration_ms / TQ_SECOND_MS;
    return is_duration;
}

int tq_goal_parse(const char *text, struct tq_goal *goal, struct tq_error *err)
{
    static const char *const examples[] = { [TQ_UNIT_SECONDS] = "a duration such as 4h",
                                            [TQ_UNIT_SHARE] = "a share such as 60%",
                                            [TQ_UNIT_NUMBER] = "a number" };
    const char *bracket = strrchr(text, ']'), *sign = strpbrk(bracket ? bracket : text, "<>");
    if (!sign)
        return tq_bad_input(err, "\"%.200s\" has no < or >; write it in quotes, as 'wait.p95<4h'",
                            text);
    *goal = (struct tq_goal){ .is_upper = *sign == '<', .allows_equal = sign[1] == '=' };
    if (parse_gauge(span_between(text, sign), &goal->gauge, err) < 0)
        return -1;
    struct tq_span bound = span_between(sign + 1 + goal->allows_equal, text + strlen(text));
    if (parse_bound(bound, goal))
        return 0;
    const struct tq_metric_facts *facts = &tq_metric_facts[goal->gauge.metric];
    return tq_bad_input(err, "the bound on %s is \"%s\"; give %s, or a change such as +5%%",
                        facts->name, tq_span_excerpt(bound).text, examples[facts->unit]);
}

bool tq_goal_holds(const struct tq_goal *goal, double value)
{
    return (goal->allows_equal && value == goal->bound) ||
           (goal->is_upper ? value < goal->bound : value > goal->bound);
}

struct tq_caption tq_gauge_name(const struct tq_gauge *gauge)
{
    struct tq_caption name;
    const char *metric = tq_metric_facts[gauge->metric].name;
    if (gauge->has_group)
        snprintf(name.text, sizeof name.text, "%s[%s=%s]", metric, tq_grouping_names[gauge->by],
                 gauge->group);
    else
        snprintf(name.text, sizeof name.text, "%s", metric);
    return name;
}

static const struct time_unit {
    const char *suffix, *word, *plural;
    double seconds, shown_from_s;
} time_units[] = {
    { "d", "days", "days", 86400, 4 * 86400 },
    { "h", "h", "hours", 3600, 3600 },
    { "m", "min", "minutes", 60, 120 },
    { "s", "s", "seconds", 1, 0 },
};

static const struct time_unit *time_unit_for(double seconds)
{
    const struct time_unit *unit = time_units;
    while (fabs(seconds) < unit->shown_from_s)
        unit++;
    return unit;
}

struct tq_caption tq_goal_name(const struct tq_goal *goal)
{
    struct tq_caption name = tq_gauge_name(&goal->gauge);
    enum tq_unit unit = tq_metric_facts[goal->gauge.metric].unit;
    double number = goal->bound;
    const char *suffix = "";
    if (goal->is_relative || unit == TQ_UNIT_SHARE) {
        number *= 100;
        suffix = "%";
    } else if (unit == TQ_UNIT_SECONDS) {
        const struct time_unit *whole = time_unit_for(number);
        while (whole->seconds > 1 && fmod(number, whole->seconds) != 0)
            whole++;
        number /= whole->seconds;
        suffix = whole->suffix;
    }
    size_t length = strlen(name.text);
    snprintf(name.text + length, sizeof name.text - length, "%c%s%s%.10g%s",
             goal->is_upper ? '<' : '>', goal->allows_equal ? "=" : "",
             goal->is_relative && number >= 0 ? "+" : "", number, suffix);
    return name;
}

struct tq_figure tq_show_metric_beside(enum tq_metric metric, double value, double other)
{
    enum tq_unit unit = tq_metric_facts[metric].unit;
    if (isnan(value) || unit == TQ_UNIT_NUMBER)
        return tq_show_number(value);
    if (unit == TQ_UNIT_SHARE)
        return tq_show_share(value);
    const struct time_unit *time_unit = time_unit_for(fmin(value, other));
    if (fabs(value) >= 1000 * time_unit->seconds)
        time_unit = time_unit_for(value);
    struct tq_figure shown;
    snprintf(shown.text, sizeof shown.text, "%.40s %s",
             tq_show_number(value / time_unit->seconds).text, time_unit->word);
    return shown;
}

struct tq_figure tq_show_metric(enum tq_metric metric, double value)
{
    return tq_show_metric_beside(metric, value, value);
}

struct tq_figure tq_show_change(double change)
{
    struct tq_figure shown = { "0%" };
    double percent = 100 * fabs(change);
    char sign = change < 0 ? '-' : '+';
    int decimals = 1 + (percent < 1) + (percent < 0.01);
    if (isnan(change))
        return tq_show_number(change);
    if (percent >= 100)
        snprintf(shown.text, sizeof shown.text, "%c%.60s%%", sign, tq_show_number(percent).text);
    else if (percent >= 0.0005)
        snprintf(shown.text, sizeof shown.text, "%c%.*f%%", sign, decimals, percent);
    return shown;
}

struct tq_axis_unit tq_gauge_axis_unit(const struct tq_gauge *gauge, double largest)
{
    const struct tq_metric_facts *facts = &tq_metric_facts[gauge->metric];
    struct tq_axis_unit axis = { 1, tq_gauge_name(gauge) };
    const char *unit = facts->unit_name;
    if (facts->unit == TQ_UNIT_SECONDS) {
        const struct time_unit *time_unit = time_unit_for(isnan(largest) ? 0 : largest);
        axis.divisor = time_unit->seconds;
        unit = time_unit->plural;
    } else if (facts->unit == TQ_UNIT_SHARE) {
        axis.divisor = 0.01;
        unit = "%";
    }
    size_t length = strlen(axis.label.text);
    if (*unit)
        snprintf(axis.label.text + length, sizeof axis.label.text - length, " (%s)", unit);
    return axis;
}
