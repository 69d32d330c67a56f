#include "cli/forecast_output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/wait_text.h"
#include "cli/lists.h"

static int64_t start_ms_of(const struct tq_forecast_line *line, const struct tq_job_forecast *job)
{
    return line->why || job->running_since_ms == TQ_NO_TIME ? job->start_ms : job->running_since_ms;
}

static bool never_starts(const struct tq_forecast_line *line, const struct tq_job_forecast *job)
{
    return start_ms_of(line, job) == TQ_NO_TIME && job->end_ms != TQ_NO_TIME;
}

/* TQ_NO_TIME unless it starts under both. */
static int64_t change_ms_of(const struct tq_forecast_line *line)
{
    int64_t served_ms = start_ms_of(line, line->served);
    int64_t other_ms = line->other ? start_ms_of(line, line->other) : TQ_NO_TIME;
    return served_ms == TQ_NO_TIME || other_ms == TQ_NO_TIME ? TQ_NO_TIME : other_ms - served_ms;
}

/* TQ_NO_TIME unless only the rough forecast has a start. The other one has ruled out an early one.
 */
static int64_t rough_start_ms_of(const struct tq_forecast_listing *listing,
                                 const struct tq_forecast_line *line)
{
    if (!line->rough || !line->why || line->rough->start_ms == TQ_NO_TIME ||
        line->served->start_ms != TQ_NO_TIME || line->served->end_ms != TQ_NO_TIME)
        return TQ_NO_TIME;
    return tq_max(line->rough->start_ms, listing->served->reached_ms);
}

static struct tq_figure show_time(int64_t time_ms, int64_t now_ms)
{
    struct tq_figure figure = { "unknown" };
    time_t seconds = time_ms / TQ_SECOND_MS;
    struct tm local;
    if (time_ms != TQ_NO_TIME)
        strftime(figure.text, sizeof figure.text,
                 llabs(time_ms - now_ms) < 180 * TQ_DAY_MS ? "%b %d %T" : "%F %R",
                 localtime_r(&seconds, &local));
    return figure;
}

static struct tq_figure show_change(int64_t change_ms)
{
    struct tq_figure figure = { "-" };
    if (change_ms != TQ_NO_TIME)
        snprintf(figure.text, sizeof figure.text, "%s%.32s",
                 change_ms > 0   ? "+"
                 : change_ms < 0 ? "-"
                                 : "",
                 tq_show_wait(llabs(change_ms) + TQ_SECOND_MS / 2).text);
    return figure;
}

static struct tq_figure show_credential(const char *name)
{
    return tq_show_name(name && *name ? name : "-");
}

static void add_times(struct tq_sheet *sheet, const struct tq_forecast_line *line,
                      const struct tq_job_forecast *job, int64_t now_ms)
{
    bool is_never = never_starts(line, job);
    tq_sheet_text(sheet, "%s", is_never ? "never" : show_time(start_ms_of(line, job), now_ms).text);
    tq_sheet_text(sheet, "%s", is_never ? "-" : show_time(job->end_ms, now_ms).text);
}

static void add_served_times(struct tq_sheet *sheet, const struct tq_forecast_listing *listing,
                             const struct tq_forecast_line *line)
{
    int64_t now_ms = listing->now_ms, rough_ms = rough_start_ms_of(listing, line);
    bool is_rough = rough_ms != TQ_NO_TIME;
    int64_t start_ms = is_rough ? rough_ms : line->served->start_ms;
    struct tq_figure wait = { "-" };
    if (line->why && start_ms != TQ_NO_TIME)
        snprintf(wait.text, sizeof wait.text, "%s%.32s", is_rough ? "~" : "",
                 tq_show_wait(start_ms - now_ms + TQ_SECOND_MS / 2).text);
    tq_sheet_number(sheet, 0, wait.text);
    if (is_rough) {
        tq_sheet_text(sheet, "~%s", show_time(start_ms, now_ms).text);
        tq_sheet_text(sheet, "%s", show_time(TQ_NO_TIME, now_ms).text);
    } else {
        add_times(sheet, line, line->served, now_ms);
    }
}

static struct tq_phrase hold_of(const struct tq_forecast_listing *listing, const struct tq_why *why)
{
    const struct tq_mirror_job *ahead =
        listing->mirror ? tq_mirror_job_of(listing->mirror, why->job_ahead) : NULL;
    return ahead ? tq_live_hold_by(why, ahead->label) : tq_live_hold(why);
}

/* TQ_NO_TIME if Slurm has no estimate. */
static int64_t slurm_start_ms_of(const struct tq_forecast_line *line)
{
    return line->listed->stage == TQ_SLURM_WAITING ? line->listed->start_ms : TQ_NO_TIME;
}

/* A job that asks for a reservation has a user of its own in the core. */
static const char *user_of(const struct tq_forecast_line *line)
{
    return line->listed ? line->listed->user : line->served->credentials->of[TQ_USER];
}

static struct tq_phrase note_of(const struct tq_forecast_listing *listing,
                                const struct tq_forecast_line *line)
{
    struct tq_phrase note = { "(running)" };
    const struct tq_job_forecast *refused =
        line->other && never_starts(line, line->other) ? line->other : line->served;
    if (never_starts(line, refused) && refused->refusal != TQ_REASON_COUNT)
        snprintf(note.text, sizeof note.text, "(%s)", tq_reason_text(refused->refusal));
    else if (line->why && line->listed && line->why->cause == TQ_CAUSE_HOLD)
        snprintf(note.text, sizeof note.text, "%.300s (%s)", hold_of(listing, line->why).text,
                 tq_show_name(line->listed->reason).text);
    else if (line->why)
        note = hold_of(listing, line->why);
    return note;
}

static void add_row(struct tq_sheet *sheet, const struct tq_forecast_listing *listing,
                    const struct tq_forecast_line *line)
{
    int64_t now_ms = listing->now_ms;
    const struct tq_job_forecast *job = line->served;
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(id, (int64_t)job->subject.job);
    tq_sheet_number(sheet, 0, line->label ? line->label : id);
    tq_sheet_text(sheet, "%s", show_credential(user_of(line)).text);
    tq_sheet_text(sheet, "%s", show_credential(job->credentials->of[TQ_QUEUE]).text);
    add_served_times(sheet, listing, line);
    if (line->listed)
        tq_sheet_text(sheet, "%s",
                      slurm_start_ms_of(line) == TQ_NO_TIME
                          ? "-"
                          : show_time(slurm_start_ms_of(line), now_ms).text);
    if (line->other) {
        add_times(sheet, line, line->other, now_ms);
        tq_sheet_number(sheet, 0, show_change(change_ms_of(line)).text);
    }
    tq_sheet_text(sheet, "%s", note_of(listing, line).text);
}

static int print_table(const struct tq_forecast_listing *listing, struct tq_error *err)
{
    const char *columns[12] = { "JOB", "USER", "QUEUE", "STARTS IN", "START", "END" };
    size_t count = 6;
    if (listing->mirror)
        columns[count++] = "SLURM'S START";
    if (listing->other) {
        columns[count++] = "OTHER START";
        columns[count++] = "OTHER END";
        columns[count++] = "CHANGE";
    }
    columns[count] = "HELD BY";
    struct tq_sheet sheet = { 0 };
    for (size_t i = 0; i < listing->lines.count; i++)
        add_row(&sheet, listing, &listing->lines.items[i]);
    return tq_print_sheet(&sheet, columns, err);
}

/* Of the waiting jobs that start under both sites. */
struct difference {
    size_t earlier, later, same;
    int64_t mean_ms;
};

static struct difference difference_of(const struct tq_forecast_listing *listing)
{
    struct difference difference = { 0 };
    tq_wide sum_ms = 0;
    for (size_t i = 0; i < listing->lines.count; i++) {
        int64_t change_ms = change_ms_of(&listing->lines.items[i]);
        if (change_ms == TQ_NO_TIME || !listing->lines.items[i].why)
            continue;
        difference.earlier += change_ms < 0;
        difference.later += change_ms > 0;
        difference.same += change_ms == 0;
        sum_ms += change_ms;
    }
    size_t count = difference.earlier + difference.later + difference.same;
    difference.mean_ms = count ? (int64_t)(sum_ms / (int64_t)count) : 0;
    return difference;
}

static bool leaves_open(const struct tq_forecast_listing *listing)
{
    for (size_t i = 0; i < listing->lines.count; i++) {
        const struct tq_forecast_line *line = &listing->lines.items[i];
        if (line->served->end_ms == TQ_NO_TIME ||
            (line->other && line->other->end_ms == TQ_NO_TIME))
            return true;
    }
    return false;
}

static void explain_unknown(const struct tq_forecast_listing *listing)
{
    const struct tq_forecast *other = listing->other ? listing->other : listing->served;
    if (listing->served->is_cut_short || other->is_cut_short)
        fprintf(stderr, "twinq: the forecast was cut short at %s; --cpu-limit gives it longer\n",
                show_time(
                    tq_min(listing->served->is_cut_short ? listing->served->reached_ms : INT64_MAX,
                           other->is_cut_short ? other->reached_ms : INT64_MAX),
                    listing->now_ms)
                    .text);
    else if (listing->served->has_endless || other->has_endless)
        fputs("twinq: a job with no time limit is taken never to end; --assume gives it a length\n",
              stderr);
    else
        fputs("twinq: what is unknown waits for somebody to act, as on a hold or a node that is "
              "down\n",
              stderr);
    if (listing->rough)
        fputs("twinq: a later start, marked ~, is rough: it is as if backfill kept room for only "
              "the first few waiting jobs\n",
              stderr);
}

int tq_print_forecast(const struct tq_forecast_listing *listing, struct tq_error *err)
{
    if (listing->lines.count == 0) {
        fputs("twinq: no job waits\n", stderr);
        return 0;
    }
    if (print_table(listing, err) < 0)
        return -1;
    if (listing->other) {
        struct difference difference = difference_of(listing);
        printf("\nUnder the other site: %zu earlier, %zu later, %zu unchanged; %s on average\n",
               difference.earlier, difference.later, difference.same,
               show_change(difference.mean_ms).text);
    }
    fflush(stdout);
    if (leaves_open(listing))
        explain_unknown(listing);
    return 0;
}

static json_t *with_course(json_t *object, const struct tq_forecast_line *line,
                           const struct tq_job_forecast *job)
{
    tq_json_put_number(object, "start_ms", start_ms_of(line, job));
    tq_json_put_number(object, "end_ms", job->end_ms);
    tq_json_put_text(object, "outcome", tq_outcome_name(job->outcome));
    if (job->refusal != TQ_REASON_COUNT)
        tq_json_put_text(object, "refusal", tq_reason_text(job->refusal));
    return object;
}

static json_t *line_json(const struct tq_forecast_listing *listing,
                         const struct tq_forecast_line *line)
{
    const struct tq_job_forecast *job = line->served;
    json_t *object = json_object();
    tq_json_put_number(object, "id", (int64_t)job->subject.job);
    tq_json_put_text(object, "user", user_of(line));
    tq_json_put_text(object, "queue", job->credentials->of[TQ_QUEUE]);
    tq_json_put_flag(object, "is_running", job->running_since_ms != TQ_NO_TIME);
    if (line->why) {
        tq_json_put_text(object, "cause", tq_cause_key(line->why->cause));
        tq_json_put_text(object, "held_by", hold_of(listing, line->why).text);
    }
    with_course(object, line, job);
    if (line->listed) {
        tq_json_put_text(object, "slurm_id", line->label);
        tq_json_put_text(object, "slurm_reason", line->listed->reason);
        tq_json_put_number(object, "slurm_start_ms", slurm_start_ms_of(line));
        tq_json_put_number(object, "rough_start_ms", rough_start_ms_of(listing, line));
    }
    if (line->other)
        json_object_set_new(object, "other", with_course(json_object(), line, line->other));
    tq_json_put_number(object, "change_ms", change_ms_of(line));
    return object;
}

json_t *tq_forecast_json(const struct tq_forecast_listing *listing)
{
    json_t *root = json_object(), *jobs = json_array();
    tq_json_put_number(root, "now_ms", listing->now_ms);
    for (size_t i = 0; i < listing->lines.count; i++)
        json_array_append_new(jobs, line_json(listing, &listing->lines.items[i]));
    json_object_set_new(root, "jobs", jobs);
    tq_json_put_flag(root, "is_cut_short",
                     listing->served->is_cut_short ||
                         (listing->other && listing->other->is_cut_short));
    if (listing->other) {
        struct difference difference = difference_of(listing);
        json_object_set_new(
            root, "difference",
            json_pack("{s:I, s:I, s:I, s:I}", "earlier", (json_int_t)difference.earlier, "later",
                      (json_int_t)difference.later, "unchanged", (json_int_t)difference.same,
                      "mean_change_ms", (json_int_t)difference.mean_ms));
    }
    return root;
}
