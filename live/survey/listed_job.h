/* One job of the surveyor's roster. */
#ifndef TQ_LIVE_SURVEY_LISTED_JOB_H
#define TQ_LIVE_SURVEY_LISTED_JOB_H

#include <sqlite3.h>

#include "live/survey/notes.h"

enum tq_listed_state {
    TQ_LISTED_WAITING,
    TQ_LISTED_HELD,
    TQ_LISTED_RUNNING,
    TQ_LISTED_SUSPENDED,
    TQ_LISTED_FINISHED,
};

struct tq_listed_job {
    int64_t id;
    char *words;                /* its name, user, account and queue in lower case, a line each */
    const char *user, *queue;   /* in the same block */
    enum tq_listed_state state; /* as if no hold were on it */
    int64_t held_until_ms;      /* TQ_NEVER_MS for a dependency, or a hold with no end */
    int64_t eligible_ms;
    int64_t awaited;   /* the job of its first open dependency, or 0 */
    bool awaits_start; /* of that job */
    bool is_in_doubt;  /* it is to be read again */
    /* The roster's version when its standing last changed. Earlier surveys say nothing of it. */
    uint64_t version;
    const struct tq_cause_note *cause; /* each lies in its survey, or is NULL */
    const struct tq_forecast_note *forecast;
};

/* A query for tq_listed_job_read, less its conditions. Most jobs are plain and wait, and their
 * facts are spared the parser. */
#define TQ_LISTED_JOB_QUERY                                                                        \
    "SELECT id, end_ms, json_extract(record, '$.submit_ms', '$.name', '$.user', '$.account', "     \
    "'$.queue'), (SELECT facts FROM core_jobs WHERE core_jobs.id = jobs.id AND slice = 0 AND "     \
    "(instr(facts, '\"flows\"') OR instr(facts, '\"is_running\"'))) FROM jobs "

/* Returns 0, or -1 with `err` filled. Free `words` after success. */
int tq_listed_job_read(struct tq_listed_job *job, sqlite3_stmt *row, struct tq_error *err);

enum tq_listed_state tq_listed_job_state(const struct tq_listed_job *job, int64_t now_ms);

/* The protocol's word. */
const char *tq_listed_state_word(enum tq_listed_state state);

/* A new text, in lower case as the locale has it; or NULL without memory. */
char *tq_fold_case(const char *text);

#endif
