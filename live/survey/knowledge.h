/* All that the surveyor knows of the queue, and its answers from that. */
#ifndef TQ_LIVE_SURVEY_KNOWLEDGE_H
#define TQ_LIVE_SURVEY_KNOWLEDGE_H

#include "live/survey/census.h"
#include "live/survey/survey.h"
#include "live/wire.h"

enum {
    TQ_SURVEY_CAUSES,
    TQ_SURVEY_FUTURE,
    TQ_SURVEY_COUNT
};

struct tq_knowledge {
    const char *folder;
    struct tq_job_roster roster;
    struct tq_job_tallies tallies;
    struct tq_survey surveys[TQ_SURVEY_COUNT];
};

/* One of `queue`, `plan` and `shares`. */
struct tq_question {
    const char *op;
    unsigned surveys; /* a bit for each that it reads */
    /* Returns 0, or -1 with `refusal` filled. */
    int (*answer)(const struct tq_knowledge *knowledge, const json_t *request, json_t *reply,
                  struct tq_refusal *refusal);
};

/* NULL if there is none of that name. */
const struct tq_question *tq_question_named(const char *op);

/* The tallies count from now on. */
void tq_knowledge_init(struct tq_knowledge *knowledge, const char *state_folder);

/* Brings the roster up to date. Returns 0, or -1 with `err` filled and all forgotten. */
int tq_knowledge_follow(struct tq_knowledge *knowledge, bool with_tallies, struct tq_error *err);

/* Begins the surveys that the question needs and that are due. */
void tq_knowledge_renew(struct tq_knowledge *knowledge, const struct tq_question *question);

/* Whether one of them is under way, and should take only a moment. */
bool tq_knowledge_is_imminent(const struct tq_knowledge *knowledge,
                              const struct tq_question *question);

/* As the question's own, with the keys that all three have. */
int tq_knowledge_answer(const struct tq_knowledge *knowledge, const struct tq_question *question,
                        const json_t *request, json_t *reply, struct tq_refusal *refusal);

/* The second also frees the roster. Neither touches the tallies. */
void tq_knowledge_forget_surveys(struct tq_knowledge *knowledge);
void tq_knowledge_forget(struct tq_knowledge *knowledge);

#endif
