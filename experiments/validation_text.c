/* A validation in words and tables, and for a terminal. */
#include <string.h>

#include "analysis/context.h"
#include "experiments/report_cells.h"
#include "experiments/validation_words.h"

#define MOST_TEXT_ROWS 12

struct tq_sentence tq_validation_say_waits(const struct tq_validation *validation)
{
    struct tq_gap mean = validation->overall.items[0].gap;
    double recorded = mean.of[TQ_RECORDED], simulated = mean.of[TQ_SIMULATED];
    struct tq_sentence sentence = { "" };
    tq_sentence_add(&sentence, "The model's mean wait is %s, where %s is recorded",
                    tq_show_metric_beside(TQ_METRIC_WAIT_MEAN, simulated, recorded).text,
                    tq_show_metric_beside(TQ_METRIC_WAIT_MEAN, recorded, simulated).text);
    if (simulated != recorded)
        tq_sentence_add(&sentence, ": %s too %s",
                        tq_show_metric(TQ_METRIC_WAIT_MEAN, fabs(simulated - recorded)).text,
                        simulated > recorded ? "long" : "short");
    if (simulated != recorded && recorded > 0)
        tq_sentence_add(&sentence, " (%s)", tq_show_change(tq_gap_relative_error(mean)).text);
    tq_sentence_add(&sentence, ".");
    if (!isnan(validation->correlation))
        tq_sentence_add(&sentence, " Over periods of %s, the two have a correlation of %.2f.",
                        tq_show_briefly((double)tq_validation_period_ms(validation)).text,
                        validation->correlation);
    return sentence;
}

static void add_start_gap(struct tq_sentence *sentence, const struct tq_trace *trace,
                          struct tq_start_gap gap)
{
    char buffer[TQ_NUMBER_TEXT_SIZE];
    tq_sentence_add(sentence, "job %s, %s too %s",
                    tq_show_name(tq_trace_job_id(trace, &trace->jobs.items[gap.row], buffer)).text,
                    tq_show_briefly(fabs((double)gap.error_ms)).text,
                    gap.error_ms > 0 ? "late" : "early");
}

struct tq_sentence tq_validation_say_starts(const struct tq_validation *validation)
{
    const struct tq_distribution *error = &validation->start_error;
    struct tq_sentence sentence = { "" };
    if (error->max == 0) {
        tq_sentence_add(&sentence, "Every job starts just when it did.");
        return sentence;
    }
    tq_sentence_add(
        &sentence,
        "Half of the jobs start within %s of when they did, and 95%% within %s. "
        "The mean distance is %s. Starts that are the same: %s of %s. The first to differ is ",
        tq_show_briefly(error->median).text, tq_show_briefly(error->p95).text,
        tq_show_briefly(error->mean).text, tq_show_count(validation->same_starts).text,
        tq_show_count(error->count).text);
    add_start_gap(&sentence, validation->fidelity->trace, validation->first_gap);
    tq_sentence_add(&sentence, ", and the furthest is ");
    add_start_gap(&sentence, validation->fidelity->trace, validation->widest_gap);
    tq_sentence_add(&sentence, ".");
    return sentence;
}

struct tq_sentence tq_validation_say_jobs(const struct tq_validation *validation)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    const size_t counts[] = { fidelity->unrecorded_count, fidelity->unstarted_count,
                              fidelity->held_count,
                              fidelity->trace->jobs.count - fidelity->paired_count -
                                  fidelity->unrecorded_count - fidelity->unstarted_count -
                                  fidelity->held_count };
    static const char *const causes[] = {
        "with no recorded start", "that the model never starts",
        "held until a time that is not recorded",
        "not scored (unfinished, cancelled while waiting, or outside the scored period)"
    };
    struct tq_sentence sentence = { "" };
    tq_sentence_add(&sentence, "Waits are of the %s job%s that start%s on both sides",
                    tq_show_count(fidelity->paired_count).text, tq_plural(fidelity->paired_count),
                    fidelity->paired_count == 1 ? "s" : "");
    for (size_t i = 0, said = 0; i < TQ_COUNT_OF(counts); i++)
        if (counts[i] > 0)
            tq_sentence_add(&sentence, "%s %s %s",
                            said++ ? "," : ". Left out:", tq_show_count(counts[i]).text, causes[i]);
    tq_sentence_add(
        &sentence, ". Use is of all jobs, over the %s until the last recorded start.",
        tq_show_briefly((double)(fidelity->slicing.to_ms - fidelity->slicing.from_ms)).text);
    return sentence;
}

static void add_sides(struct tq_sheet *sheet, enum tq_metric metric, struct tq_gap gap)
{
    for (enum tq_side side = 0; side < TQ_SIDE_COUNT; side++)
        tq_sheet_number(sheet, gap.of[side],
                        tq_show_metric_beside(metric, gap.of[side], gap.of[!side]).text);
}

static void add_gap(struct tq_sheet *sheet, enum tq_metric metric, struct tq_gap gap)
{
    add_sides(sheet, metric, gap);
    tq_sheet_number(sheet, tq_gap_error(gap), tq_show_error(metric, gap).text);
    tq_sheet_number(sheet, tq_gap_relative_error(gap),
                    tq_show_change(tq_gap_relative_error(gap)).text);
}

struct tq_sheet tq_validation_overall(const struct tq_validation *validation)
{
    struct tq_sheet sheet = TQ_SHEET("Metric", "Recorded", "Model", "Error", "Relative");
    for (size_t i = 0; i < validation->overall.count; i++) {
        const struct tq_overall_gap *row = &validation->overall.items[i];
        tq_sheet_text(&sheet, "%s", tq_metric_facts[row->metric].name);
        add_gap(&sheet, row->metric, row->gap);
    }
    return sheet;
}

struct tq_sheet tq_validation_over_time(const struct tq_validation *validation, size_t most_rows,
                                        bool is_brief)
{
    struct tq_sheet sheet =
        is_brief ? TQ_SHEET("From", "Mean wait", "Model", "Error", "Relative", "Use", "Model")
                 : TQ_SHEET("From", "Jobs", "Recorded wait", "Model", "Error", "Relative",
                            "Recorded use of cores", "Model", "Error", "Relative");
    size_t stride = (size_t)tq_divide_up((int64_t)validation->periods.count, (int64_t)most_rows);
    for (size_t first = 0; first < validation->periods.count; first += stride) {
        struct tq_period_gaps gaps = tq_validation_periods(validation, first, stride);
        struct tq_figure from = tq_validation_time(validation, gaps.from_ms);
        if (tq_validation_period_ms(validation) >= TQ_DAY_MS && strchr(from.text, ':'))
            from.text[strlen("1970-01-01")] = '\0';
        tq_sheet_text(&sheet, "%s", from.text);
        if (!is_brief)
            tq_sheet_count(&sheet, gaps.waits.jobs);
        add_gap(&sheet, TQ_METRIC_WAIT_MEAN, tq_mean_wait_s(&gaps.waits));
        (is_brief ? add_sides : add_gap)(&sheet, TQ_METRIC_USE_CORES, gaps.cores);
    }
    return sheet;
}

struct tq_sheet tq_validation_by_group(const struct tq_validation *validation, size_t grouping,
                                       size_t most_rows)
{
    static const char *const titles[TQ_VALIDATED_GROUPINGS] = { "Queue", "Size (cores)",
                                                                "Account" };
    const struct tq_groups *groups =
        validation->fidelity->cohorts.by[tq_validated_groupings[grouping]];
    struct tq_sheet sheet =
        TQ_SHEET(titles[grouping], "Jobs", "Mean wait", "Model", "Error", "Relative");
    if (tq_validated_groupings[grouping] == TQ_BY_SIZE)
        most_rows = SIZE_MAX; /* they are few, and the widest come last */
    for (size_t g = 0; groups->list.count > 1 && g < groups->list.count && g < most_rows; g++) {
        const struct tq_wait_tally *tally = &validation->groups[grouping][g];
        if (tally->jobs == 0)
            continue;
        tq_sheet_text(&sheet, "%s", tq_show_name(groups->list.items[g].name).text);
        tq_sheet_count(&sheet, tally->jobs);
        add_gap(&sheet, TQ_METRIC_WAIT_MEAN, tq_mean_wait_s(tally));
    }
    return sheet;
}

/* Frees the sheet. */
static int write_table(struct tq_sheet sheet, FILE *out, struct tq_error *err)
{
    int status = 0;
    if (tq_sheet_rows(&sheet) > 0 || sheet.lacks_memory) {
        fputc('\n', out);
        status = tq_sheet_write_text(&sheet, out, err);
    }
    tq_sheet_free(&sheet);
    return status;
}

int tq_validation_write_text(const struct tq_validation *validation, FILE *out,
                             struct tq_error *err)
{
    tq_write_paragraph(out, "Waits", "%s", tq_validation_say_waits(validation).text);
    tq_write_paragraph(out, "Starts", "%s", tq_validation_say_starts(validation).text);
    for (size_t i = 0; i < validation->hints.count; i++)
        tq_write_paragraph(out, "Hint", "%s", validation->hints.items[i].message.text);
    if (write_table(tq_validation_overall(validation), out, err) < 0 ||
        write_table(tq_validation_over_time(validation, MOST_TEXT_ROWS, true), out, err) < 0)
        return -1;
    for (size_t i = 0; i < TQ_VALIDATED_GROUPINGS; i++)
        if (write_table(tq_validation_by_group(validation, i, MOST_TEXT_ROWS), out, err) < 0)
            return -1;
    fputc('\n', out);
    tq_write_trace_rows(out, validation->fidelity->trace, validation->trace_name);
    tq_write_paragraph(out, "Jobs", "%s", tq_validation_say_jobs(validation).text);
    if (validation->omissions.count > 0)
        tq_write_paragraph(out, "Settings", "The import did not honour these, or not in full:");
    for (size_t i = 0; i < validation->omissions.count; i++) {
        fputs("  ", out);
        for (const char *c = validation->omissions.items[i]; *c; c++)
            fputc((unsigned char)*c < ' ' || *c == '\x7f' ? '?' : *c, out);
        fputc('\n', out);
    }
    return 0;
}
