/* What the text and the page of a study both say. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/study_report.h"

#define MOST_WINNERS 3
#define MOST_DROPPERS 8
#define LOAD_TOLERANCE 0.02

static void say(tq_study_listener *listen, void *self, const char *format, ...) TQ_PRINTF(3, 4);

static void say(tq_study_listener *listen, void *self, const char *format, ...)
{
    char sentence[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    listen(self, sentence);
}

struct standing {
    size_t cell, wins, tied_wins; /* in so many contests; with a tie in so many of those */
};

static size_t count_ties(const struct tq_study *study, size_t contest, size_t best)
{
    size_t ties = 0;
    for (size_t cell = 0; cell < study->cell_count; cell++)
        ties += tq_study_is_tied(study, contest * study->cell_count + cell, best);
    return ties;
}

static struct standing standing_of(const struct tq_study *study, size_t cell)
{
    struct standing standing = { .cell = cell };
    for (size_t contest = 0; contest < study->contest_count; contest++) {
        size_t point = contest * study->cell_count + cell;
        if (tq_study_best(study, contest) == point) {
            standing.wins++;
            standing.tied_wins += count_ties(study, contest, point) > 0;
        }
    }
    return standing;
}

/* The cell that wins most often, of those that are not among `told`. */
static struct standing next_winner(const struct tq_study *study, const struct standing *told,
                                   size_t told_count)
{
    size_t wins[TQ_MAX_STUDY_POINTS] = { 0 }, leader = 0;
    for (size_t contest = 0; contest < study->contest_count; contest++) {
        size_t best = tq_study_best(study, contest);
        if (best != SIZE_MAX)
            wins[best % study->cell_count]++;
    }
    for (size_t i = 0; i < told_count; i++)
        wins[told[i].cell] = 0;
    for (size_t cell = 0; cell < study->cell_count; cell++)
        leader = wins[cell] > wins[leader] ? cell : leader;
    return wins[leader] ? standing_of(study, leader) : (struct standing){ 0 };
}

static const char *name_contests(const struct tq_study *study)
{
    if (study->axes[TQ_AXIS_TRACE].count == 1)
        return "loads";
    return study->axes[TQ_AXIS_LOAD].count == 1 ? "traces" : "pairs of trace and load";
}

static struct tq_sentence describe_wins(const struct tq_study *study, struct standing winner)
{
    struct tq_sentence words = { "" };
    enum tq_metric metric = study->file.gauges.items[0].metric;
    if (study->contest_count == 1)
        tq_sentence_add(&words, ": %s",
                        tq_show_metric(metric, tq_study_estimate(study, winner.cell, 0).mean).text);
    else if (winner.wins == study->contest_count)
        tq_sentence_add(&words, " for all %zu %s", winner.wins, name_contests(study));
    else
        tq_sentence_add(&words, " for %zu of %zu %s", winner.wins, study->contest_count,
                        name_contests(study));
    if (winner.tied_wins == winner.wins)
        tq_sentence_add(&words, ", but not clearly: others are tied with it");
    else if (winner.tied_wins)
        tq_sentence_add(&words, ", and is tied with others for %zu of them", winner.tied_wins);
    return words;
}

void tq_study_tell_answer(const struct tq_study *study, tq_study_listener *listen, void *self)
{
    const struct tq_gauge *gauge = &study->file.gauges.items[0];
    const char *extreme = tq_metric_facts[gauge->metric].is_higher_better ? "highest" : "lowest";
    struct standing told[MOST_WINNERS];
    for (size_t i = 0; study->cell_count > 1 && i < MOST_WINNERS; i++) {
        told[i] = next_winner(study, told, i);
        if (told[i].wins == 0) {
            if (i == 0)
                say(listen, self, "No cell is best: each drops jobs, or has no value for %s.",
                    tq_gauge_name(gauge).text);
            return;
        }
        say(listen, self, "%s has the %s %s%s.",
            tq_study_label(study, told[i].cell, TQ_CELL_AXES).text, extreme,
            tq_gauge_name(gauge).text, describe_wins(study, told[i]).text);
    }
}

static void tell_dropped(const struct tq_study *study, tq_study_listener *listen, void *self)
{
    size_t droppers = 0;
    for (size_t point = 0; point < tq_study_point_count(study); point++)
        if (tq_study_showing(study, point)->dropped.count && droppers++ < MOST_DROPPERS)
            say(listen, self, "%s drops %s that another cell runs.",
                tq_study_label(study, point, TQ_ALL_AXES).text,
                tq_contest_dropped_text(&study->contests[point / study->cell_count],
                                        point % study->cell_count)
                    .text);
    if (droppers > MOST_DROPPERS)
        say(listen, self, "So do %zu more; --json names their jobs.", droppers - MOST_DROPPERS);
}

void tq_study_tell_warnings(const struct tq_study *study, tq_study_listener *listen, void *self)
{
    size_t unstable = 0, unscored = 0;
    double load_error = 0;
    bool has_no_variety = false;
    for (size_t point = 0; point < tq_study_point_count(study); point++) {
        const struct tq_contest *contest = &study->contests[point / study->cell_count];
        unstable += tq_study_showing(study, point)->unstable_count;
        unscored = contest->unscored_count > unscored ? contest->unscored_count : unscored;
        load_error = fmax(load_error, contest->load_error);
        has_no_variety |= contest->distinct_count < 2;
    }
    tell_dropped(study, listen, self);
    if (unscored)
        say(listen, self,
            "Cells are scored only on jobs that ran in all of them, which leaves out "
            "%s%s.",
            study->contest_count > 1 ? "up to " : "", tq_show_count(unscored).text);
    if (unstable)
        say(listen, self,
            "The queue grew without bound in %s of %s replays. Their waits measure "
            "only the length of the trace.",
            tq_show_count(unstable).text,
            tq_show_count(tq_study_point_count(study) * study->file.replicates).text);
    if (load_error > LOAD_TOLERANCE)
        say(listen, self, "A replicate's load is %s from that intended.",
            tq_show_share(load_error).text);
    if (has_no_variety)
        say(listen, self,
            "With no two replicates that differ, nothing shows whether a difference "
            "is real.");
}

void tq_study_tell_method(const struct tq_study *study, tq_study_listener *listen, void *self)
{
    const struct tq_factor *traces = &study->axes[TQ_AXIS_TRACE];
    size_t loads = study->axes[TQ_AXIS_LOAD].count;
    for (size_t trace = 0; trace < traces->count; trace++) {
        struct tq_ensemble ensemble = *study->ensembles[trace * loads];
        if (loads > 1) /* the sentence is for all of them */
            ensemble.options.drawing.load = NAN;
        say(listen, self, "%s: %s", traces->levels[trace].label,
            tq_ensemble_method(&ensemble, study->file.replicates).text);
    }
    say(listen, self, "Each value is a mean over the replicates, with its %.6g%% interval.%s",
        100 * study->file.confidence,
        study->cell_count > 1 ? " A cell is tied with the best if paired differences, corrected "
                                "for the number of cells, do not show it to be worse."
                              : "");
}

static double to_two_figures(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.2g", value);
    return strtod(text, NULL);
}

/* "2.87 ± 0.61 h": a margin is easier to judge in the unit of its mean. */
static void add_estimate(struct tq_sheet *sheet, enum tq_metric metric, struct tq_estimate estimate)
{
    struct tq_figure mean = tq_show_metric(metric, estimate.mean);
    double margin = estimate.high - estimate.mean;
    const char *unit = strrchr(mean.text, ' ');
    struct tq_sentence shown = { "" }, one = { "" };
    tq_sentence_add(&one, "1%s", unit ? unit : "");
    int64_t unit_ms = 0;
    if (isnan(margin))
        tq_sentence_add(&shown, "%s", mean.text);
    else if (unit && tq_parse_duration(one.text, strlen(one.text), &unit_ms))
        tq_sentence_add(
            &shown, "%.*s ± %s%s", (int)(unit - mean.text), mean.text,
            tq_show_number(to_two_figures(margin * TQ_SECOND_MS / (double)unit_ms)).text, unit);
    else
        tq_sentence_add(&shown, "%s ± %s", mean.text, tq_show_metric(metric, margin).text);
    tq_sheet_number(sheet, estimate.mean, shown.text);
}

static void add_remark(const struct tq_study *study, size_t point, size_t best,
                       struct tq_sheet *sheet)
{
    const struct tq_showing *showing = tq_study_showing(study, point);
    const char *place = study->cell_count == 1                 ? ""
                        : showing->dropped.count               ? "drops jobs"
                        : point == best                        ? "best"
                        : tq_study_is_tied(study, point, best) ? "tied"
                                                               : "";
    if (showing->unstable_count)
        tq_sheet_text(sheet, "%s%s%zu unstable", place, *place ? ", " : "",
                      showing->unstable_count);
    else
        tq_sheet_text(sheet, "%s", place);
}

static bool is_shown(const struct tq_study *study, size_t axis)
{
    return study->axes[axis].count > 1 || (axis == TQ_AXIS_LOAD && study->file.loads.count);
}

void tq_study_summarise(const struct tq_study *study, struct tq_study_excerpt excerpt,
                        struct tq_sheet *sheet)
{
    const struct tq_gauge *gauges = study->file.gauges.items;
    size_t end = excerpt.first_gauge + excerpt.gauge_count, best = SIZE_MAX;
    for (size_t axis = 0; axis < study->axis_count; axis++)
        if (is_shown(study, axis))
            tq_sheet_column(sheet, "%s", tq_study_axis_name(study, axis));
    for (size_t gauge = excerpt.first_gauge; gauge < end; gauge++) {
        tq_sheet_column(sheet, "%s", tq_gauge_name(&gauges[gauge]).text);
        if (gauge == 0)
            tq_sheet_column(sheet, "%s", "");
    }
    for (size_t point = 0; point < excerpt.point_count; point++) {
        if (point % study->cell_count == 0)
            best = tq_study_best(study, point / study->cell_count);
        for (size_t axis = 0; axis < study->axis_count; axis++)
            if (is_shown(study, axis))
                tq_sheet_text(
                    sheet, "%s",
                    tq_show_name(study->axes[axis].levels[tq_study_level(study, point, axis)].label)
                        .text);
        for (size_t gauge = excerpt.first_gauge; gauge < end; gauge++) {
            add_estimate(sheet, gauges[gauge].metric, tq_study_estimate(study, point, gauge));
            if (gauge == 0)
                add_remark(study, point, best, sheet);
        }
    }
}
