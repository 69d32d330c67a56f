/* Which jobs a request of `queue` asks for. */
#ifndef TQ_LIVE_SURVEY_QUERY_H
#define TQ_LIVE_SURVEY_QUERY_H

#include "live/survey/listed_job.h"
#include "live/wire.h"

#define TQ_MOST_SEARCH_WORDS 16

enum tq_job_group {
    TQ_GROUP_RUNNING,
    TQ_GROUP_WAITING,
    TQ_GROUP_BLOCKED,
    TQ_GROUP_FINISHED,
    TQ_GROUP_COUNT
};

struct tq_search_word {
    const char *text;
    int64_t id; /* that it spells, or 0 */
};

struct tq_queue_query {
    unsigned groups; /* a bit for each */
    int64_t id;      /* -1 for any */
    int64_t offset, count;
    char *user; /* NULL for any */
    char *search;
    struct tq_search_word words[TQ_MOST_SEARCH_WORDS]; /* which lie in `search` */
    size_t word_count;
};

const char *tq_job_group_word(enum tq_job_group group);

/* Returns 0, or -1 with `refusal` filled. Call tq_queue_query_free either way. */
int tq_queue_query_read(struct tq_queue_query *query, const json_t *request,
                        struct tq_refusal *refusal);

/* In all but the group. */
bool tq_queue_query_matches(const struct tq_queue_query *query, const struct tq_listed_job *job);

void tq_queue_query_free(struct tq_queue_query *query);

#endif
