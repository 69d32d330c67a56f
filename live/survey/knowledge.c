#include "live/survey/knowledge.h"

#include <string.h>

#include "live/survey/clocks.h"
#include "live/survey/listing.h"

/* A queue is short if it has no more jobs, and its last survey took no longer. */
#define SHORT_QUEUE_JOBS 2000
#define SHORT_QUEUE_CPU_MS 100

static const json_t *finding(const struct tq_knowledge *knowledge, int survey, const char *key)
{
    return json_object_get(knowledge->surveys[survey].summary, key);
}

static int answer_queue(const struct tq_knowledge *knowledge, const json_t *request, json_t *reply,
                        struct tq_refusal *refusal)
{
    return tq_list_queue(&knowledge->roster, finding(knowledge, TQ_SURVEY_CAUSES, "phrases"),
                         request, reply, refusal);
}

static int answer_plan(const struct tq_knowledge *knowledge, const json_t *request, json_t *reply,
                       struct tq_refusal *refusal)
{
    (void)request, (void)refusal;
    json_object_update_new(reply,
                           json_pack("{s:[], s:i, s:[]}", "bars", "bars_left_out", 0, "load"));
    json_object_update(reply, (json_t *)finding(knowledge, TQ_SURVEY_FUTURE, "plan"));
    return 0;
}

static int answer_shares(const struct tq_knowledge *knowledge, const json_t *request, json_t *reply,
                         struct tq_refusal *refusal)
{
    (void)request, (void)refusal;
    json_object_update_new(reply, json_pack("{s:[], s:i}", "shares", "shares_left_out", 0));
    json_object_update(reply, (json_t *)finding(knowledge, TQ_SURVEY_CAUSES, "shares"));
    return 0;
}

const struct tq_question *tq_question_named(const char *op)
{
    static const struct tq_question questions[] = {
        { "queue", 1U << TQ_SURVEY_CAUSES | 1U << TQ_SURVEY_FUTURE, answer_queue },
        { "plan", 1U << TQ_SURVEY_FUTURE, answer_plan },
        { "shares", 1U << TQ_SURVEY_CAUSES, answer_shares },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(questions); i++)
        if (strcmp(op, questions[i].op) == 0)
            return &questions[i];
    return NULL;
}

void tq_knowledge_init(struct tq_knowledge *knowledge, const char *state_folder)
{
    *knowledge = (struct tq_knowledge){
        .folder = state_folder,
        .surveys = { { .kind = &tq_survey_of_causes }, { .kind = &tq_survey_of_future } },
    };
    /* A store that cannot be opened yet is a new one. */
    struct tq_error err;
    struct tq_store *store = tq_store_open(state_folder, false, &err);
    if (store)
        knowledge->tallies.last_event = tq_stored_last_event(store);
    tq_store_close(store);
}

/* The store is closed in between, since a child may be forked at any time. */
int tq_knowledge_follow(struct tq_knowledge *knowledge, bool with_tallies, struct tq_error *err)
{
    struct tq_store *store = tq_store_open(knowledge->folder, false, err);
    int status = store ? tq_job_roster_follow(&knowledge->roster, store, err) : -1;
    if (status == 0 && with_tallies)
        tq_job_tallies_follow(&knowledge->tallies, store, knowledge->roster.last_event);
    tq_store_close(store);
    if (status != 0)
        tq_knowledge_forget(knowledge);
    return status;
}

void tq_knowledge_renew(struct tq_knowledge *knowledge, const struct tq_question *question)
{
    for (int i = 0; i < TQ_SURVEY_COUNT; i++)
        if (question->surveys >> i & 1)
            tq_survey_renew(&knowledge->surveys[i], &knowledge->roster, knowledge->folder);
}

bool tq_knowledge_is_imminent(const struct tq_knowledge *knowledge,
                              const struct tq_question *question)
{
    for (int i = 0; i < TQ_SURVEY_COUNT && knowledge->roster.jobs.count <= SHORT_QUEUE_JOBS; i++) {
        const struct tq_survey *survey = &knowledge->surveys[i];
        if (question->surveys >> i & 1 && survey->pid && survey->cpu_ms <= SHORT_QUEUE_CPU_MS)
            return true;
    }
    return false;
}

int tq_knowledge_answer(const struct tq_knowledge *knowledge, const struct tq_question *question,
                        const json_t *request, json_t *reply, struct tq_refusal *refusal)
{
    int64_t surveyed_ms = TQ_NEVER_MS;
    for (int i = 0; i < TQ_SURVEY_COUNT; i++) {
        const json_t *summary = knowledge->surveys[i].summary;
        if (!(question->surveys >> i & 1))
            continue;
        surveyed_ms = tq_min(surveyed_ms, tq_json_get_number(summary, "surveyed_ms", TQ_NO_TIME));
        tq_json_put_flag(reply, "is_cut_short", tq_json_get_flag(summary, "is_cut_short"));
    }
    tq_json_put_number(reply, "surveyed_ms", surveyed_ms);
    tq_json_put_number(reply, "now_ms", tq_survey_now_ms(knowledge->roster.now_ms));
    return question->answer(knowledge, request, reply, refusal);
}

void tq_knowledge_forget_surveys(struct tq_knowledge *knowledge)
{
    for (int i = 0; i < TQ_SURVEY_COUNT; i++)
        tq_survey_clear(&knowledge->surveys[i], &knowledge->roster);
}

void tq_knowledge_forget(struct tq_knowledge *knowledge)
{
    tq_knowledge_forget_surveys(knowledge);
    tq_job_roster_free(&knowledge->roster);
}
