/* What Maui's commands know of the server: its state, and why its jobs wait. */
#ifndef TQ_LIVE_MAUI_SURVEY_H
#define TQ_LIVE_MAUI_SURVEY_H

#include "core/base/array.h"
#include "core/base/table.h"
#include "live/pbs/contact.h"
#include "live/snapshot.h"

/* Where an unfinished job stands in the core. */
struct tq_maui_standing {
    const struct tq_why *why; /* of its first task that waits, or NULL */
    int64_t left_ms;          /* the most that any attempt has of its limit; else TQ_NO_TIME */
    int64_t promised_ms;      /* its start, or TQ_NO_TIME */
    int64_t passed_over;
};

struct tq_maui_survey {
    struct tq_pbs_contact contact;
    struct tq_live_snapshot snapshot;
    /* After tq_maui_explain: */
    struct tq_waiting waiting;
    TQ_ARRAY(struct tq_maui_standing) standings;
    struct tq_table by_id;
};

/* Returns 0, or -1 with `refusal` filled. */
typedef int tq_maui_action(void *self, struct tq_maui_survey *survey, struct tq_refusal *refusal);

/* Connects, takes the state and acts. Tells of a failure, and returns the exit code. */
int tq_maui_run(tq_maui_action *act, void *self);

/* Returns 0, or -1 with `err` filled. */
int tq_maui_explain(struct tq_maui_survey *survey, struct tq_error *err);

/* A job that the core does not have gets one that says nothing. */
struct tq_maui_standing tq_maui_standing_of(const struct tq_maui_survey *survey, int64_t job);

/* As tq_pbs_find_job, with a refusal in Maui's words. */
json_t *tq_maui_find_job(struct tq_maui_survey *survey, const char *text, struct tq_pbs_id *id,
                         struct tq_refusal *refusal);

/* A new list of all nodes, as docs/protocol.md has them; or NULL with `refusal` filled. */
json_t *tq_maui_nodes(struct tq_maui_survey *survey, struct tq_refusal *refusal);

/* Whether a node of that list is on, and not down. */
bool tq_maui_is_up(const json_t *node);

/* "Running", "Idle", "UserHold" and so on, of a job's record. `why` may be NULL. */
const char *tq_maui_state(const json_t *job, const struct tq_why *why);

#endif
