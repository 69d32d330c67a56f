#include "experiments/validation.h"

#include <errno.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/context.h"
#include "config/draft_write.h"
#include "experiments/report_cells.h"
#include "workloads/history.h"

#define LEAST_CORRELATED_PERIODS 5

const enum tq_grouping tq_validated_groupings[] = { TQ_BY_QUEUE, TQ_BY_SIZE, TQ_BY_ACCOUNT };

struct tq_gap tq_mean_wait_s(const struct tq_wait_tally *tally)
{
    return (struct tq_gap){ { tq_ratio(tally->total_s.of[0], (double)tally->jobs),
                              tq_ratio(tally->total_s.of[1], (double)tally->jobs) } };
}

static void add_tally(struct tq_wait_tally *sum, const struct tq_wait_tally *more)
{
    sum->jobs += more->jobs;
    for (enum tq_side side = 0; side < TQ_SIDE_COUNT; side++)
        sum->total_s.of[side] += more->total_s.of[side];
}

/* Each of these is false without memory. */

static bool read_overall(struct tq_validation *validation)
{
    static const enum tq_metric metrics[] = {
        TQ_METRIC_WAIT_MEAN, TQ_METRIC_WAIT_MEDIAN, TQ_METRIC_WAIT_P95, TQ_METRIC_WAIT_MAX,
        TQ_METRIC_RESPONSE,  TQ_METRIC_SLOWDOWN,    TQ_METRIC_MAKESPAN, TQ_METRIC_USE_CORES,
        TQ_METRIC_USE_GPUS,  TQ_METRIC_USE_MEMORY,
    };
    for (size_t i = 0; i < TQ_COUNT_OF(metrics); i++) {
        struct tq_overall_gap row = { .metric = metrics[i] };
        if (!tq_fidelity_read(validation->fidelity, &(struct tq_gauge){ .metric = metrics[i] },
                              &row.gap))
            return false;
        bool is_idle = metrics[i] > TQ_METRIC_USE_CORES && !(row.gap.of[0] + row.gap.of[1] > 0);
        if (!is_idle && !TQ_PUSH(validation->overall, row))
            return false;
    }
    return true;
}

static bool measure_starts(struct tq_validation *validation)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    const struct tq_trace *trace = fidelity->trace;
    int64_t *errors_ms = calloc(fidelity->paired_count, sizeof *errors_ms);
    int64_t first_ms = INT64_MAX;
    size_t count = 0;
    for (size_t row = 0; errors_ms && row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        if (fidelity->is_unpaired[row])
            continue;
        int64_t start_ms = fidelity->sides[TQ_SIMULATED].track.stays[row].start_ms;
        int64_t recorded_ms = tq_job_entry_ms(trace, job) + tq_job_recorded_wait_ms(trace, job);
        struct tq_start_gap gap = { row, start_ms - recorded_ms };
        errors_ms[count++] = llabs(gap.error_ms);
        validation->same_starts += gap.error_ms == 0;
        if (gap.error_ms != 0 && tq_min(start_ms, recorded_ms) < first_ms) {
            first_ms = tq_min(start_ms, recorded_ms);
            validation->first_gap = gap;
        }
        if (llabs(gap.error_ms) > llabs(validation->widest_gap.error_ms))
            validation->widest_gap = gap;
    }
    validation->start_error = tq_distribution_of(errors_ms, count);
    free(errors_ms);
    return count > 0;
}

static bool tally_waits(struct tq_validation *validation)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    const struct tq_slicing *slicing = &fidelity->slicing;
    for (size_t slice = 0; slice < tq_slice_count(slicing); slice += TQ_SLICES_A_PERIOD)
        if (!TQ_PUSH(validation->periods, (struct tq_wait_tally){ 0 }))
            return false;
    const struct tq_groups *groups[TQ_VALIDATED_GROUPINGS];
    for (size_t i = 0; i < TQ_VALIDATED_GROUPINGS; i++) {
        groups[i] = fidelity->cohorts.by[tq_validated_groupings[i]];
        if (!(validation->groups[i] = calloc(groups[i]->list.count, sizeof(struct tq_wait_tally))))
            return false;
    }
    for (size_t row = 0; row < fidelity->trace->jobs.count; row++) {
        if (fidelity->is_unpaired[row])
            continue;
        struct tq_wait_tally own = { .jobs = 1 };
        for (enum tq_side side = 0; side < TQ_SIDE_COUNT; side++)
            own.total_s.of[side] = (double)tq_fidelity_wait_ms(fidelity, side, row) / TQ_SECOND_MS;
        int64_t submit_ms = tq_min(fidelity->trace->jobs.items[row].submit_ms, slicing->to_ms - 1);
        add_tally(&validation->periods.items[(submit_ms - slicing->from_ms) / slicing->slice_ms /
                                             TQ_SLICES_A_PERIOD],
                  &own);
        for (size_t i = 0; i < TQ_VALIDATED_GROUPINGS; i++)
            add_tally(&validation->groups[i][groups[i]->of_row[row]], &own);
    }
    return true;
}

static bool correlate(struct tq_validation *validation)
{
    struct tq_gap *means = calloc(validation->periods.count + 1, sizeof *means);
    if (!means)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < validation->periods.count; i++)
        if (validation->periods.items[i].jobs > 0)
            means[count++] = tq_mean_wait_s(&validation->periods.items[i]);
    validation->correlation = count < LEAST_CORRELATED_PERIODS
                                  ? NAN
                                  : gsl_stats_correlation(&means->of[0], TQ_SIDE_COUNT,
                                                          &means->of[1], TQ_SIDE_COUNT, count);
    free(means);
    return true;
}

/* The list is the indented comments under its heading. */
static bool read_omissions(struct tq_validation *validation, FILE *site)
{
    char *line = NULL;
    size_t room = 0;
    bool is_listing = false, has_memory = true;
    while (has_memory && getline(&line, &room, site) > 0) {
        line[strcspn(line, "\r\n")] = '\0';
        if (is_listing && strncmp(line, "#   ", 4) == 0) {
            char *copy = strdup(line + 4);
            if (!(has_memory = copy && TQ_PUSH(validation->omissions, copy)))
                free(copy);
        } else {
            is_listing = strcmp(line, "# " TQ_OMISSIONS_HEADING) == 0;
        }
    }
    free(line);
    return has_memory;
}

static int find_omissions(struct tq_validation *validation, struct tq_error *err)
{
    const struct tq_provenance *provenance = validation->provenance;
    for (size_t i = 0; i < provenance->inputs.count; i++) {
        const struct tq_result_input *input = &provenance->inputs.items[i];
        if (strcmp(input->role, "site") != 0)
            continue;
        FILE *site = fopen(input->path, "r");
        if (!site)
            return tq_bad_input_at(err, input->path, 0, "cannot read it again: %s",
                                   strerror(errno));
        bool has_memory = read_omissions(validation, site);
        fclose(site);
        if (!has_memory)
            return tq_out_of_memory(err);
    }
    return 0;
}

int tq_validate(struct tq_validation *validation, struct tq_error *err)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    if (fidelity->paired_count == 0)
        return tq_bad_input(err, "%s, so there is nothing to compare; `twinq run` says why",
                            fidelity->unstarted_count > 0
                                ? "none of the jobs that really ran starts on this site"
                                : "no job with a recorded start is scored");
    if (!read_overall(validation) || !measure_starts(validation) || !tally_waits(validation) ||
        !correlate(validation) || !tq_find_lulls(validation) || !tq_find_hints(validation))
        return tq_out_of_memory(err);
    return find_omissions(validation, err);
}

void tq_validation_free(struct tq_validation *validation)
{
    for (size_t i = 0; i < TQ_VALIDATED_GROUPINGS; i++)
        free(validation->groups[i]);
    for (size_t i = 0; i < validation->omissions.count; i++)
        free(validation->omissions.items[i]);
    free(validation->omissions.items);
    free(validation->overall.items);
    free(validation->periods.items);
    free(validation->lulls.items);
    free(validation->hints.items);
}

struct tq_period_gaps tq_validation_periods(const struct tq_validation *validation, size_t first,
                                            size_t count)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    size_t from = first * TQ_SLICES_A_PERIOD, to = (first + count) * TQ_SLICES_A_PERIOD;
    struct tq_period_gaps gaps = { .from_ms = tq_slice_start_ms(&fidelity->slicing, from),
                                   .cores = tq_fidelity_use(fidelity, TQ_MILLICORES, from, to),
                                   .gpus = tq_fidelity_use(fidelity, TQ_MILLIGPUS, from, to) };
    for (enum tq_side side = 0; side < TQ_SIDE_COUNT; side++)
        gaps.queue.of[side] =
            tq_track_mean(&fidelity->sides[side].track, TQ_TRACK_WAITING, from, to);
    for (size_t i = first; i < first + count && i < validation->periods.count; i++)
        add_tally(&gaps.waits, &validation->periods.items[i]);
    return gaps;
}

struct tq_figure tq_validation_time(const struct tq_validation *validation, int64_t time_ms)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    struct tq_trace trace = *fidelity->trace;
    trace.epoch_ms = tq_trace_epoch_ms(&trace, fidelity->config->epoch_ms);
    struct tq_figure date = tq_show_date(&trace, (double)time_ms), shown;
    if (!*date.text)
        return tq_show_briefly((double)(time_ms - fidelity->slicing.from_ms));
    bool is_brief = tq_validation_period_ms(validation) <= TQ_MINUTE_MS;
    snprintf(shown.text, sizeof shown.text, "%.10s %.*s", date.text, is_brief ? 8 : 5,
             date.text + sizeof "1970-01-01");
    return shown;
}
