/* The survey of why jobs wait, and of the shares. */
#include <stdlib.h>

#include "core/base/names.h"
#include "live/blocking.h"
#include "live/snapshot.h"
#include "live/survey/shares.h"
#include "live/survey/survey.h"

struct writer {
    FILE *notes;
    struct tq_table written; /* by job */
    struct tq_names phrases;
    uint32_t rank;
};

static bool write_note(struct writer *writer, const struct tq_why *why)
{
    if (tq_table_get(&writer->written, why->job))
        return true;
    size_t phrase = tq_names_add(&writer->phrases, tq_live_hold(why).text);
    struct tq_cause_note note = { .job = (int64_t)why->job,
                                  .cause = why->cause,
                                  .blocks = tq_why_blocks(why),
                                  .rank = why->eligible_ms == TQ_NO_TIME ? 0 : ++writer->rank,
                                  .held_by = (uint32_t)phrase };
    fwrite(&note, sizeof note, 1, writer->notes);
    return phrase != TQ_NO_NAME && tq_table_add(&writer->written, why->job, 1);
}

static bool write_notes(const struct tq_waiting *waiting, FILE *notes, json_t *summary)
{
    struct writer writer = { .notes = notes };
    json_t *phrases = json_array(), *holder = json_object();
    bool had_memory = json_object_set_new(summary, "phrases", phrases) == 0;
    for (size_t i = 0; had_memory && i < waiting->count; i++)
        had_memory = write_note(&writer, &waiting->jobs[i]);
    /* A phrase may have been cut off within a letter. */
    for (size_t i = 0; had_memory && i < writer.phrases.texts.count; i++) {
        tq_json_put_text(holder, "text", writer.phrases.texts.items[i]);
        had_memory = json_array_append(phrases, json_object_get(holder, "text")) == 0;
    }
    json_decref(holder);
    tq_table_free(&writer.written);
    tq_names_free(&writer.phrases);
    return had_memory;
}

static int work(const struct tq_scene *scene, const char *state_folder, FILE *notes,
                json_t *summary, struct tq_error *err)
{
    (void)state_folder;
    const struct tq_deployment *deployment = scene->deployment;
    const struct tq_state *state = &scene->assembly.state;
    struct tq_waiting waiting;
    if (tq_explain_waiting(deployment->site, &deployment->policy, state, &waiting, err) != 0)
        return -1;
    bool had_memory = write_notes(&waiting, notes, summary);
    free(waiting.jobs);
    json_t *shares = json_object();
    if (json_object_set_new(summary, "shares", shares) != 0 || !had_memory)
        return tq_out_of_memory(err);
    return tq_list_shares(deployment, state, shares, err);
}

/* A filter's hold comes and goes with no event. */
static bool contradicts(const struct tq_cause_note *note, const struct tq_listed_job *job,
                        int64_t now_ms)
{
    return job->state == TQ_LISTED_WAITING &&
           tq_cause_is_gate(note->cause) != (job->held_until_ms > now_ms);
}

static void apply(const struct tq_survey *survey, struct tq_job_roster *roster)
{
    const struct tq_cause_note *notes = survey->notes;
    for (size_t i = 0; i < roster->jobs.count; i++)
        roster->jobs.items[i].cause = NULL;
    for (size_t i = 0; i < survey->notes_size / sizeof *notes; i++) {
        struct tq_listed_job *job = tq_job_roster_find(roster, notes[i].job);
        if (!job || job->version > survey->version)
            continue;
        if (contradicts(&notes[i], job, roster->now_ms))
            roster->has_doubts = job->is_in_doubt = true;
        job->cause = &notes[i];
    }
}

const struct tq_survey_kind tq_survey_of_causes = { "causes and shares", work, apply };
