#include "cli/forecast_slurm.h"

#include "cli/commands.h"
#include "config/draft_store.h"
#include "workloads/log_text.h"

struct slurm_id {
    int64_t job;
    int64_t index; /* -1 if it has none */
};

static bool parse_id(const char *text, struct slurm_id *id)
{
    struct tq_span rest = tq_log_span(text);
    *id = (struct slurm_id){ tq_log_take_digits(&rest), -1 };
    if (id->job < 1 || rest.length == 0)
        return id->job >= 1;
    int64_t number = tq_log_count(tq_span_after(rest, 1));
    if (rest.text[0] == '+')
        id->job += number;
    else
        id->index = number;
    return number >= 0 && (rest.text[0] == '+' || rest.text[0] == '_');
}

bool tq_is_slurm_id(const char *text)
{
    struct slurm_id id;
    return parse_id(text, &id);
}

/* A forecast follows one instance of a job, or all. */
static bool add_subject(tq_forecast_subjects *subjects, struct tq_forecast_subject subject)
{
    for (size_t at = subjects->count; at-- > 0;) {
        struct tq_forecast_subject *known = &subjects->items[at];
        if (known->job != subject.job)
            continue;
        known->is_one_instance &= subject.is_one_instance && known->instance == subject.instance;
        return true;
    }
    return TQ_PUSH(*subjects, subject);
}

int tq_add_slurm_subjects(const struct tq_mirror *mirror, const char *text,
                          tq_forecast_subjects *subjects, struct tq_refusal *refusal)
{
    struct slurm_id id;
    bool is_found = false;
    for (size_t row = 0; parse_id(text, &id) && row < mirror->listing.job_count; row++) {
        const struct tq_slurm_listed_job *listed = &mirror->listing.jobs[row];
        struct tq_mirror_place place = mirror->places[row];
        bool is_member = listed->array_id == id.job;
        if (!place.job || (id.index < 0 ? !is_member && listed->raw_id != id.job
                                        : !is_member || listed->array_index != id.index))
            continue;
        bool is_one = id.index >= 0 || !is_member;
        if (!add_subject(subjects, (struct tq_forecast_subject){ place.job->id, is_one,
                                                                 .instance = place.instance }))
            return tq_out_of_memory(&refusal->error);
        is_found = true;
    }
    return is_found ? 0
                    : tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB,
                                "job %.40s has finished, or Slurm does not show it", text);
}

static const struct tq_slurm_listed_job *row_of(const struct tq_mirror *mirror,
                                                const struct tq_mirror_job *job, uint32_t instance)
{
    if (job->running_count + job->waiting_count == 1)
        return job->listed;
    size_t row = 0;
    while (mirror->places[row].job != job || mirror->places[row].instance != instance)
        row++;
    return &mirror->listing.jobs[row];
}

bool tq_complete_slurm_line(const struct tq_mirror *mirror, struct tq_forecast_line *line)
{
    static const struct tq_why suspension = { .cause = TQ_CAUSE_SUSPENDED };
    const struct tq_forecast_subject *subject = &line->served->subject;
    const struct tq_mirror_job *job = tq_mirror_job_of(mirror, subject->job);
    if (!job->listed)
        return false;
    line->listed = subject->is_one_instance ? row_of(mirror, job, subject->instance) : job->listed;
    line->label = subject->is_one_instance ? line->listed->id : job->label;
    if (tq_slurm_is_set_aside(line->listed))
        line->why = &suspension;
    else if (line->listed->stage == TQ_SLURM_RUNNING)
        line->why = NULL;
    return true;
}

static const char *why_of(const struct tq_site_draft *draft, size_t omission)
{
    return draft->causes.texts.items[draft->omissions.items[omission].cause];
}

static void print_gap(const struct tq_mirror_gap *gap)
{
    fputs("twinq: left out", stderr);
    if (gap->job_count > 0)
        fprintf(stderr, " for job %s", gap->first_job);
    if (gap->job_count > 1)
        fprintf(stderr, " and %zu more", gap->job_count - 1);
    fputs(": ", stderr);
    tq_print_plainly(gap->what, stderr);
    fputc('\n', stderr);
}

void tq_print_gaps(const struct tq_mirror *mirror, bool lists_settings)
{
    const struct tq_site_draft *draft = mirror->draft;
    for (size_t at = 0; at < mirror->gaps.count; at++)
        print_gap(&mirror->gaps.items[at]);
    if (!lists_settings && draft->omissions.count > 0)
        fprintf(stderr, "twinq: left out: %zu of Slurm's settings, which --verbose lists\n",
                draft->omissions.count);
    for (size_t at = 0; lists_settings && at < draft->omissions.count; at++) {
        fputs("twinq: left out: ", stderr);
        tq_print_plainly(draft->omissions.items[at].text, stderr);
        fprintf(stderr, "\n    %s\n", why_of(draft, at));
    }
}

void tq_put_gaps(const struct tq_mirror *mirror, json_t *root)
{
    json_t *gaps = json_array(), *settings = json_array();
    for (size_t at = 0; at < mirror->gaps.count; at++) {
        const struct tq_mirror_gap *gap = &mirror->gaps.items[at];
        json_t *item = json_object();
        tq_json_put_text(item, "what", gap->what);
        if (gap->job_count > 0)
            tq_json_put_number(item, "job_count", (int64_t)gap->job_count);
        tq_json_put_text(item, "first_job", gap->first_job);
        json_array_append_new(gaps, item);
    }
    for (size_t at = 0; at < mirror->draft->omissions.count; at++) {
        json_t *item = json_object();
        tq_json_put_text(item, "setting", mirror->draft->omissions.items[at].text);
        tq_json_put_text(item, "why", why_of(mirror->draft, at));
        json_array_append_new(settings, item);
    }
    json_object_set_new(root, "left_out", gaps);
    json_object_set_new(root, "settings_left_out", settings);
}
