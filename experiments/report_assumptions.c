/* What a report takes for granted, and the summary and the site that it rests on. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "experiments/report_cells.h"

#define MOST_LISTING_BYTES 100000

static void list_trace_assumptions(const struct tq_summary *summary, struct tq_page *page)
{
    const struct tq_trace *trace = summary->trace;
    tq_page_item(page, "This is one simulated replay, so its figures have no error bars. Use "
                       "“twinq compare” to tell a real difference from chance.");
    tq_page_item(page, "%s",
                 summary->config->has_feedback
                     ? "Users wait for their earlier jobs before they submit more."
                     : "Jobs are submitted when the trace says, however long earlier ones wait.");
    if (trace->draw.method && trace->draw.load != 0)
        tq_page_item(page,
                     "These are not the trace's own jobs, but a draw from it at a load of %g.",
                     trace->draw.load);
    else if (trace->draw.method)
        tq_page_item(page, "This is a replicate of the trace; the summary says how it was drawn.");
    if (trace->arrival_factor != 1)
        tq_page_item(page, "Submit times were multiplied by %g.", trace->arrival_factor);
    if (summary->warmup_ms > 0)
        tq_page_item(page, "The first %s, with %s job%s, were simulated but not scored.",
                     tq_show_briefly((double)summary->warmup_ms).text,
                     tq_show_count(summary->warmup_jobs).text, tq_plural(summary->warmup_jobs));
    else if (!trace->true_start_ms && summary->all.jobs == trace->jobs.count)
        tq_page_item(page, "The machine starts empty, and every job is scored.");
    if (trace->true_start_ms)
        tq_page_item(page, "The replay begins with the jobs that were then running and waiting, "
                           "which are not scored.");
    if (trace->is_record)
        tq_page_item(page,
                     "Jobs enter the queue when they were recorded as eligible. Those that "
                     "were cancelled while waiting, unfinished, or outside the period that the "
                     "record covers are replayed but not scored.");
    if (summary->missing_limits > 0)
        tq_page_item(
            page,
            "%s of the jobs have no time limit and are planned by their true run "
            "time, which flatters backfill.",
            tq_show_share((double)summary->missing_limits / (double)summary->all.jobs).text);
    tq_page_trace_notes(page, trace);
}

static void list_model_assumptions(const struct tq_report *report, struct tq_page *page)
{
    const struct tq_config *config = report->summary->config;
    tq_page_item(page,
                 "Jobs that share a node or a GPU do not slow each other down. A job that "
                 "reaches its time limit %s.",
                 tq_replay_overrun(report->summary->trace, config) == TQ_OVERRUN_ALLOW
                     ? "runs on"
                     : "is killed");
    if (config->happenings.failure_count > 0)
        tq_page_item(page, "Nodes fail at random, from seed %" PRIu64 ".", config->happenings.seed);
    else
        tq_page_item(page, "No node fails%s.",
                     config->happenings.event_count > 0 ? ", but for the site's events" : "");
    tq_page_item(page,
                 "A wait lasts from when a job is eligible until it first starts. Slowdown is "
                 "the mean of (wait + run time) / run time, with no job counted as shorter "
                 "than %s.",
                 tq_show_briefly(TQ_SLOWDOWN_TAU_MS).text);
    tq_page_item(page, "Use and idleness are measured until the last job ends, so they include "
                       "the time in which the machine empties.");
    if (report->causes->sample_count > 0)
        tq_page_item(page,
                     "Totals of waiting and idleness are exact. Their split by cause is "
                     "estimated from %s sample%s of the queue.",
                     tq_show_count(report->causes->sample_count).text,
                     tq_plural(report->causes->sample_count));
}

static void list_record_assumptions(const struct tq_summary *summary, struct tq_page *page)
{
    tq_page_item(page, "Nothing is simulated: these are the starts and run times that the trace "
                       "records. A record does not say why a job waited; “twinq run --report” "
                       "finds that on a model of the site.");
    tq_page_item(page, "A wait lasts from when a job was eligible until it first started. A job "
                       "that ran more than once holds the machine for its last attempt alone.");
    tq_page_item(page, "The machine is taken as one pool, with every node up throughout.");
    size_t unscored = summary->trace->jobs.count - summary->all.jobs;
    if (unscored > 0)
        tq_page_item(page,
                     "%s job%s unfinished, cancelled while waiting, or outside the period that "
                     "is scored. Those count in the queue and in use, and not in the waits.",
                     tq_show_count(unscored).text, unscored == 1 ? " was" : "s were");
    tq_page_trace_notes(page, summary->trace);
}

/* With no `trace_name` it is the site, and otherwise the summary. */
static int add_listing(const struct tq_summary *summary, const char *trace_name, const char *title,
                       struct tq_page *page, struct tq_error *err)
{
    static const char cut[] = "\n[cut short]";
    char *text = NULL;
    size_t size = 0;
    FILE *stream = tq_text_stream_open(&text, &size);
    if (!stream)
        return tq_out_of_memory(err);
    int status = 0;
    if (trace_name)
        tq_summary_write_text(summary, trace_name, stream);
    else
        status = tq_config_write(summary->config, stream, err);
    if (fclose(stream) != 0 && status == 0)
        status = tq_out_of_memory(err);
    if (status == 0 && size > MOST_LISTING_BYTES)
        memcpy(text + MOST_LISTING_BYTES - sizeof cut, cut, sizeof cut);
    if (status == 0)
        tq_page_listing(page, title, text);
    free(text);
    return status;
}

int tq_section_assumptions(const struct tq_report *report, const char *trace_name,
                           struct tq_page *page, struct tq_error *err)
{
    tq_page_heading(page, "Assumptions");
    if (tq_report_is_of_record(report)) {
        list_record_assumptions(report->summary, page);
        return 0;
    }
    list_trace_assumptions(report->summary, page);
    list_model_assumptions(report, page);
    if (add_listing(report->summary, trace_name, "The summary in full", page, err) < 0)
        return -1;
    return add_listing(report->summary, NULL, "The site and the policy, as one file", page, err);
}
