/* Something that takes the core's whole state to work out, and so is renewed by a child process,
 * as often as a share of the processor allows. */
#ifndef TQ_LIVE_SURVEY_SURVEY_H
#define TQ_LIVE_SURVEY_SURVEY_H

#include <stdio.h>
#include <sys/resource.h>

#include "live/survey/roster.h"
#include "live/survey/scene.h"

struct tq_survey;

struct tq_survey_kind {
    const char *name;
    /* In the child: writes its notes, and fills in the summary. Returns 0, or -1 with `err` filled.
     */
    int (*work)(const struct tq_scene *scene, const char *state_folder, FILE *notes,
                json_t *summary, struct tq_error *err);
    /* In the parent: gives the roster's jobs the survey's notes, in place of any earlier ones. */
    void (*apply)(const struct tq_survey *survey, struct tq_job_roster *roster);
};

/* Why jobs wait. Its summary has `phrases` and `shares`. */
extern const struct tq_survey_kind tq_survey_of_causes;
/* The forecast. Its summary has `plan` and `is_cut_short`. */
extern const struct tq_survey_kind tq_survey_of_future;

/* Start from zero, but for `kind`. Times are on the steady clock. */
struct tq_survey {
    const struct tq_survey_kind *kind;
    /* The last that was begun: */
    pid_t pid; /* 0 once it has ended */
    int report_fd;
    uint64_t version; /* the roster's */
    int64_t began_ms, cpu_ms;
    bool has_failed;
    int64_t due_ms; /* none begins before */
    /* The last that succeeded: */
    void *notes;
    size_t notes_size, report_size;
    json_t *summary; /* NULL if none has; else it also has `surveyed_ms` */
};

/* Begins one, if the last is out of date and its cost has been made up for. */
void tq_survey_renew(struct tq_survey *survey, const struct tq_job_roster *roster,
                     const char *state_folder);

/* Takes up the end of its process, as wait4 told of it. */
void tq_survey_conclude(struct tq_survey *survey, struct tq_job_roster *roster, int status,
                        const struct rusage *usage);

/* Frees its notes and its summary. No job may point to them afterwards. */
void tq_survey_drop_findings(struct tq_survey *survey);

/* Stops any that is under way, and forgets all but its kind. */
void tq_survey_clear(struct tq_survey *survey, struct tq_job_roster *roster);

#endif
