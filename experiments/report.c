#include "experiments/report.h"

#include <stdlib.h>

#include "analysis/demand.h"
#include "analysis/warnings.h"
#include "experiments/report_sections.h"
#include "sim/playback.h"

/* When the last job would end if none waited. */
static int64_t earliest_end_ms(const struct tq_trace *trace)
{
    int64_t end_ms = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        end_ms =
            tq_max(end_ms, job->submit_ms + tq_min(job->runtime_ms, tq_trace_job_limit_ms(job)));
    }
    return end_ms;
}

static int start_report(struct tq_report *report, const struct tq_trace *trace,
                        const struct tq_config *config, const struct tq_site *kind_site,
                        int64_t warmup_ms, struct tq_error *err)
{
    struct tq_score_options options = {
        .warmup_ms = warmup_ms,
        .by = { [TQ_BY_KIND] = true, [TQ_BY_SIZE] = true, [TQ_BY_QUEUE] = true },
        .wants_shares = true,
        .kind_site = kind_site,
    };
    report->score = tq_score_create(trace, config, &options, err);
    if (!report->score)
        return -1;
    int64_t from_ms = tq_trace_scored_from_ms(trace, warmup_ms);
    int64_t expected_ms = tq_max(earliest_end_ms(trace) - from_ms, 0);
    bool is_ready = tq_timeline_init(&report->timeline, &config->site, from_ms, expected_ms) &&
                    tq_habits_init(&report->habits, trace, from_ms);
    return is_ready ? 0 : tq_out_of_memory(err);
}

static struct tq_report *create(const struct tq_trace *trace, const struct tq_config *config,
                                const struct tq_site *kind_site, int64_t warmup_ms,
                                struct tq_error *err)
{
    struct tq_report *report = calloc(1, sizeof *report);
    if (!report) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    if (start_report(report, trace, config, kind_site, warmup_ms, err) == 0)
        return report;
    tq_report_destroy(report);
    return NULL;
}

struct tq_report *tq_report_create(const struct tq_trace *trace, const struct tq_config *config,
                                   int64_t warmup_ms, struct tq_error *err)
{
    struct tq_report *report = create(trace, config, &config->site, warmup_ms, err);
    if (!report || (report->causes = tq_causes_create(err)))
        return report;
    tq_report_destroy(report);
    return NULL;
}

void tq_report_destroy(struct tq_report *report)
{
    if (!report)
        return;
    tq_habits_free(&report->habits);
    tq_report_timeline_free(&report->timeline);
    tq_causes_destroy(report->causes);
    tq_score_destroy(report->score);
    free(report);
}

void tq_report_observers(struct tq_report *report,
                         struct tq_observer observers[TQ_REPORT_OBSERVERS])
{
    observers[0] = tq_score_observer(report->score);
    observers[1] = report->causes ? tq_causes_observer(report->causes) : (struct tq_observer){ 0 };
    observers[2] = tq_timeline_observer(&report->timeline);
    observers[3] = tq_habits_observer(&report->habits);
}

struct tq_report_title tq_report_title(const char *trace_name)
{
    struct tq_report_title title;
    snprintf(title.text, sizeof title.text, "Replay of %s", tq_show_name(trace_name).text);
    return title;
}

static void write_warnings(const struct tq_summary *summary, const char *doubt,
                           struct tq_page *page)
{
    if (doubt)
        tq_page_warning(page, "Warning: %s", doubt);
    struct tq_warning warning;
    for (size_t cursor = 0; tq_next_warning(summary, &cursor, &warning);)
        tq_page_warning(page, "Warning: %s", warning.message);
}

static void write_sections(const struct tq_report *report, struct tq_page *page)
{
    bool is_simulated = !tq_report_is_of_record(report);
    tq_section_use(report, page);
    tq_section_waits(report, page);
    if (is_simulated) {
        tq_section_wait_causes(report, page);
        tq_section_idle_causes(report, page);
    }
    tq_section_shares(report, page);
    tq_section_requests(report, page);
    if (is_simulated) {
        tq_section_lost_work(report, page);
        tq_section_cost(report, page);
    }
}

int tq_report_write(struct tq_report *report, const struct tq_report_origin *origin,
                    struct tq_page *page, struct tq_error *err)
{
    report->summary = tq_score_finish(report->score, err);
    if (!report->summary ||
        (report->causes && tq_causes_finish(report->causes, report->summary, err) < 0))
        return -1;
    tq_timeline_finish(&report->timeline);
    tq_habits_finish(&report->habits);

    tq_section_answer(report, page);
    if (!tq_report_is_of_record(report))
        write_warnings(report->summary, origin->doubt, page);
    else if (origin->doubt)
        tq_page_warning(page, "%s", origin->doubt);
    if (report->summary->all.wait.count > 0)
        write_sections(report, page);
    if (tq_section_assumptions(report, origin->trace_name, page, err) < 0)
        return -1;
    tq_page_provenance(page, origin->provenance);
    if (origin->run_word_count > 0) {
        tq_page_paragraph(page, "The result file was made by:");
        tq_page_command(page, origin->run_command, origin->run_word_count);
    }
    return 0;
}

/* With no site, the machine is the most that the recorded jobs held at once. */
static int measure_machine(const struct tq_trace *trace, struct tq_resources *capacity,
                           struct tq_error *err)
{
    struct tq_resources *amounts = tq_request_amounts(trace);
    int status = amounts ? 0 : tq_out_of_memory(err);
    for (enum tq_resource resource = 0; status == 0 && resource < TQ_RESOURCE_COUNT; resource++) {
        double peak = 0;
        status = tq_recorded_peak(trace, amounts, resource, &peak, err);
        capacity->of[resource] = isnan(peak) ? 0 : (int64_t)fmin(peak, (double)TQ_MAX_AMOUNT);
    }
    free(amounts);
    return status;
}

int tq_report_write_record(const struct tq_trace *trace, const struct tq_config *config,
                           struct tq_report_origin origin, struct tq_page *page,
                           struct tq_error *err)
{
    struct tq_resources capacity = tq_site_capacity(&config->site);
    if (config->site.class_count == 0) {
        origin.doubt = "No site is given, so the machine is taken to be the most that jobs held at "
                       "once. It may be larger, and its use lower; give it with -c.";
        if (measure_machine(trace, &capacity, err) < 0)
            return -1;
    }
    struct tq_playback playback;
    if (tq_playback_init(&playback, trace, config, capacity, err) < 0)
        return -1;
    struct tq_report *report = create(trace, &playback.config, &config->site, 0, err);
    if (!report)
        return -1;
    struct tq_observer observers[TQ_REPORT_OBSERVERS];
    tq_report_observers(report, observers);
    bool failed = tq_play_back(&playback, observers, TQ_REPORT_OBSERVERS, err) < 0 ||
                  tq_report_write(report, &origin, page, err) < 0;
    tq_report_destroy(report);
    return failed ? -1 : 0;
}
