#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/text.h"
#include "cli/forecast_slurm.h"
#include "cli/job_choice.h"
#include "cli/live_client.h"
#include "cli/site_options.h"

enum {
    KEY_ASSUME = 0x100,
    KEY_CPU_LIMIT,
    KEY_SLURM,
    KEY_TIMEOUT,
};

#define SLURM_TIMEOUT_MS TQ_MINUTE_MS

struct arguments {
    struct tq_site_options site;
    struct tq_job_choices choices;
    tq_forecast_subjects subjects;
    int64_t unlimited_ms, most_cpu_ms;
    bool reads_slurm, is_verbose;
    int64_t timeout_ms;
    TQ_ARRAY(const char *) slurm_ids;
};

/* A site, and what becomes of the jobs on it. */
struct future {
    struct tq_live_snapshot snapshot;
    struct tq_forecast forecast;
};

struct inquiry {
    struct arguments *arguments;
    struct tq_mirror mirror;
    struct future served, other, rough;
    struct tq_waiting waiting;
    const struct tq_why **whys; /* the first of each of the forecast's jobs, or NULL */
    struct tq_forecast_listing listing;
};

static const struct argp_option option_list[] = {
    { "assume", KEY_ASSUME, "DURATION", 0,
      "Take a job with no time limit to run for so much longer (default: for ever)", 0 },
    { "cpu-limit", KEY_CPU_LIMIT, "DURATION", 0,
      "Cut a forecast short after so much processor time (default: 10s)", 0 },
    { "slurm", KEY_SLURM, NULL, 0, "Read the Slurm of this machine instead of twinq's server", 0 },
    { "timeout", KEY_TIMEOUT, "DURATION", 0,
      "With --slurm, wait so long for each of its commands (default: 60s)", 0 },
    { "verbose", 'v', NULL, 0, "With --slurm, list the settings that are left out", 0 },
    { 0 },
};

/* Each job once. */
static error_t find_subjects(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->choices.list.count; i++) {
        struct tq_forecast_subject subject = { .job =
                                                   (uint64_t)arguments->choices.list.items[i].id };
        size_t at = 0;
        while (at < arguments->subjects.count && arguments->subjects.items[at].job != subject.job)
            at++;
        if (at == arguments->subjects.count && !TQ_PUSH(arguments->subjects, subject))
            return ENOMEM;
    }
    return 0;
}

static int64_t read_duration_ms(const char *option, const char *text, struct argp_state *state)
{
    int64_t duration_ms = 0;
    if (!tq_parse_duration(text, strlen(text), &duration_ms) || duration_ms <= 0 ||
        duration_ms > TQ_LAST_TIME_MS)
        argp_error(state, "%s \"%s\" is not a positive duration, such as 30m", option,
                   tq_show_name(text).text);
    return duration_ms;
}

static error_t add_slurm_id(struct arguments *arguments, const char *id, struct argp_state *state)
{
    if (!tq_is_slurm_id(id))
        argp_error(state, "a job is named by its id, as in 17, and a member of an array as 17_3");
    return TQ_PUSH(arguments->slurm_ids, id) ? 0 : ENOMEM;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->site;
        state->child_inputs[1] = &arguments->choices;
        return 0;
    case KEY_ASSUME:
        arguments->unlimited_ms = read_duration_ms("--assume", argument, state);
        return 0;
    case KEY_CPU_LIMIT:
        arguments->most_cpu_ms = read_duration_ms("--cpu-limit", argument, state);
        return 0;
    case KEY_SLURM:
        arguments->reads_slurm = true;
        return 0;
    case KEY_TIMEOUT:
        arguments->timeout_ms = read_duration_ms("--timeout", argument, state);
        return 0;
    case 'v':
        arguments->is_verbose = true;
        return 0;
    case ARGP_KEY_ARG:
        return arguments->reads_slurm ? add_slurm_id(arguments, argument, state) : ARGP_ERR_UNKNOWN;
    case ARGP_KEY_END:
        if (!arguments->reads_slurm && (arguments->timeout_ms || arguments->is_verbose))
            argp_error(state, "--timeout and --verbose need --slurm");
        return find_subjects(arguments);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int look_ahead(const struct arguments *arguments, struct future *future,
                      struct tq_error *err)
{
    const struct tq_deployment *deployment = future->snapshot.deployment;
    struct tq_forecast_query query = { .subjects = arguments->subjects.items,
                                       .subject_count = arguments->subjects.count,
                                       .unlimited_ms = arguments->unlimited_ms,
                                       .most_cpu_ms = arguments->most_cpu_ms };
    return tq_forecast_run(deployment->site, &deployment->policy, &future->snapshot.state, &query,
                           &future->forecast, err);
}

static int look_ahead_otherwise(struct inquiry *inquiry, struct tq_error *err)
{
    struct tq_config_sources layers = tq_site_options_layers(&inquiry->arguments->site);
    if (layers.file_count + layers.preset_count + layers.setting_count == 0)
        return 0;
    inquiry->listing.other = &inquiry->other.forecast;
    struct tq_live_snapshot *served = &inquiry->served.snapshot, *other = &inquiry->other.snapshot;
    if ((inquiry->listing.mirror ? tq_mirror_vary(&inquiry->mirror, served, &layers, other, err)
                                 : tq_live_snapshot_vary(other, served, &layers, err)) != 0)
        return -1;
    return look_ahead(inquiry->arguments, &inquiry->other, err);
}

/* Nearly all the time of Slurm's backfill goes on booking the jobs that must wait. */
static int look_ahead_roughly(struct inquiry *inquiry, struct tq_error *err)
{
    const char *setting = "policy.reservation_depth=10";
    const struct tq_config_sources layers = { .settings = &setting, .setting_count = 1 };
    const struct tq_live_snapshot *served = &inquiry->served.snapshot;
    if (!inquiry->listing.mirror || !inquiry->served.forecast.is_cut_short)
        return 0;
    inquiry->listing.rough = &inquiry->rough.forecast;
    if (tq_mirror_vary(&inquiry->mirror, served, &layers, &inquiry->rough.snapshot, err) != 0)
        return -1;
    return look_ahead(inquiry->arguments, &inquiry->rough, err);
}

static int explain(struct inquiry *inquiry, struct tq_error *err)
{
    const struct tq_live_snapshot *snapshot = &inquiry->served.snapshot;
    const struct tq_forecast *forecast = &inquiry->served.forecast;
    if (tq_explain_waiting(snapshot->deployment->site, &snapshot->deployment->policy,
                           &snapshot->state, &inquiry->waiting, err) != 0)
        return -1;
    inquiry->whys = calloc(forecast->job_count + 1, sizeof(const struct tq_why *));
    if (!inquiry->whys)
        return tq_out_of_memory(err);
    for (size_t i = inquiry->waiting.count; i-- > 0;) {
        const struct tq_why *why = &inquiry->waiting.jobs[i];
        inquiry->whys[tq_forecast_of(forecast, why->job) - forecast->jobs] = why;
    }
    return 0;
}

/* All forecasts list the same jobs in the same order. False for one that is not to be shown. */
static bool find_line(const struct inquiry *inquiry, ptrdiff_t row, struct tq_forecast_line *line)
{
    const struct tq_forecast *other = inquiry->listing.other, *rough = inquiry->listing.rough;
    *line = (struct tq_forecast_line){ inquiry->whys[row], &inquiry->served.forecast.jobs[row],
                                       .other = other ? &other->jobs[row] : NULL,
                                       .rough = rough ? &rough->jobs[row] : NULL };
    return !inquiry->listing.mirror || tq_complete_slurm_line(inquiry->listing.mirror, line);
}

static int list_subjects(struct inquiry *inquiry, struct tq_refusal *refusal)
{
    const struct tq_forecast *forecast = &inquiry->served.forecast;
    for (size_t i = 0; i < inquiry->arguments->subjects.count; i++) {
        uint64_t id = inquiry->arguments->subjects.items[i].job;
        const struct tq_job_forecast *job = tq_forecast_of(forecast, id);
        struct tq_forecast_line line;
        if (!job || !find_line(inquiry, job - forecast->jobs, &line))
            return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB,
                             "job %" PRIu64 " has finished, or is not known", id);
        if (!TQ_PUSH(inquiry->listing.lines, line))
            return tq_out_of_memory(&refusal->error);
    }
    return 0;
}

/* Slurm also keeps jobs waiting that the core has no place for. */
static bool is_news(const struct tq_forecast_line *line)
{
    if (line->listed && line->listed->stage != TQ_SLURM_RUNNING)
        return true;
    return line->other && line->served->end_ms != line->other->end_ms;
}

/* The jobs that wait, in the queue's order, and then those that run and would end otherwise. */
static int list_all(struct inquiry *inquiry, struct tq_error *err)
{
    const struct tq_forecast *forecast = &inquiry->served.forecast;
    struct tq_forecast_line line;
    for (size_t i = 0; i < inquiry->waiting.count; i++) {
        const struct tq_why *why = &inquiry->waiting.jobs[i];
        if (find_line(inquiry, tq_forecast_of(forecast, why->job) - forecast->jobs, &line) &&
            line.why == why && !TQ_PUSH(inquiry->listing.lines, line))
            return tq_out_of_memory(err);
    }
    for (size_t row = 0; row < forecast->job_count; row++)
        if (!inquiry->whys[row] && find_line(inquiry, (ptrdiff_t)row, &line) && is_news(&line) &&
            !TQ_PUSH(inquiry->listing.lines, line))
            return tq_out_of_memory(err);
    return 0;
}

static int print(const struct inquiry *inquiry, struct tq_error *err)
{
    const struct tq_mirror *mirror = inquiry->listing.mirror;
    if (inquiry->arguments->choices.json) {
        json_t *root = tq_forecast_json(&inquiry->listing);
        if (mirror)
            tq_put_gaps(mirror, root);
        tq_print_json(root);
        json_decref(root);
    } else if (tq_print_forecast(&inquiry->listing, err) != 0) {
        return -1;
    }
    fflush(stdout);
    if (mirror)
        tq_print_gaps(mirror, inquiry->arguments->is_verbose);
    return 0;
}

/* Once the first snapshot is taken. */
static int forecast(struct inquiry *inquiry, struct tq_refusal *refusal)
{
    const struct arguments *arguments = inquiry->arguments;
    struct tq_error *err = &refusal->error;
    if (look_ahead_otherwise(inquiry, err) != 0 ||
        look_ahead(arguments, &inquiry->served, err) != 0 ||
        look_ahead_roughly(inquiry, err) != 0 || explain(inquiry, err) != 0 ||
        (arguments->subjects.count ? list_subjects(inquiry, refusal) : list_all(inquiry, err)) != 0)
        return -1;
    inquiry->listing.now_ms = inquiry->served.snapshot.state.now_ms;
    inquiry->listing.served = &inquiry->served.forecast;
    return print(inquiry, err);
}

static int forecast_server(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    struct inquiry *inquiry = self;
    return tq_live_snapshot_take(&inquiry->served.snapshot, client, refusal) == 0
               ? forecast(inquiry, refusal)
               : -1;
}

/* Gives an exit status. */
static int forecast_slurm(struct inquiry *inquiry)
{
    struct arguments *arguments = inquiry->arguments;
    struct tq_refusal refusal = { 0 };
    inquiry->listing.mirror = &inquiry->mirror;
    int status = tq_mirror_take(&inquiry->mirror,
                                arguments->timeout_ms ? arguments->timeout_ms : SLURM_TIMEOUT_MS,
                                &inquiry->served.snapshot, &refusal.error);
    for (size_t i = 0; status == 0 && i < arguments->slurm_ids.count; i++)
        status = tq_add_slurm_subjects(&inquiry->mirror, arguments->slurm_ids.items[i],
                                       &arguments->subjects, &refusal);
    return status == 0 && forecast(inquiry, &refusal) == 0 ? TQ_EXIT_SUCCESS
                                                           : tq_report_refusal(&refusal);
}

static void free_future(struct future *future)
{
    tq_forecast_free(&future->forecast);
    tq_live_snapshot_free(&future->snapshot);
}

int tq_forecast_command(int argc, char **argv)
{
    static const struct argp_child children[] = {
        { &tq_site_argp, 0, "Another site, laid over the one that is served:", 1 },
        { &tq_job_choices_argp, 0, NULL, 0 },
        { 0 },
    };
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "[JOB...]",
        .doc = "Say when the server's waiting jobs, or Slurm's, are likely to start and end.\vIt "
               "plays the "
               "queue forward as if no job came, and each ran for its predicted time or else to "
               "its limit. Nothing on the server or in Slurm changes.",
        .children = children,
    };
    struct arguments arguments = { 0 };
    struct inquiry inquiry = { .arguments = &arguments };
    int status = TQ_EXIT_FAILURE;
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) == 0)
        status = arguments.reads_slurm ? forecast_slurm(&inquiry)
                                       : tq_live_run(forecast_server, &inquiry);
    free(inquiry.listing.lines.items);
    free(inquiry.whys);
    free(inquiry.waiting.jobs);
    free_future(&inquiry.served);
    free_future(&inquiry.other);
    free_future(&inquiry.rough);
    tq_mirror_free(&inquiry.mirror);
    free(arguments.slurm_ids.items);
    free(arguments.subjects.items);
    free(arguments.choices.list.items);
    tq_site_options_free(&arguments.site);
    return status;
}
