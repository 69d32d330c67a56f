#include "live/survey/query.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_COUNT 50
#define MOST_COUNT 200
#define MOST_TEXT_SIZE 4096

const char *tq_job_group_word(enum tq_job_group group)
{
    static const char *const words[] = { "running", "waiting", "blocked", "finished" };
    return words[group];
}

static int read_group(struct tq_queue_query *query, const json_t *request,
                      struct tq_refusal *refusal)
{
    const char *word =
        json_object_get(request, "group") ? tq_json_get_text(request, "group", "?") : "";
    if (!*word)
        query->groups = ~(1U << TQ_GROUP_FINISHED);
    for (enum tq_job_group group = 0; group < TQ_GROUP_COUNT; group++)
        if (strcmp(word, tq_job_group_word(group)) == 0)
            query->groups = 1U << group;
    return query->groups ? 0
                         : tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                                     "\"group\" must be running, waiting, blocked or finished");
}

static int read_number(int64_t *number, const json_t *request, const char *key,
                       struct tq_refusal *refusal)
{
    const json_t *value = json_object_get(request, key);
    if (value && (!json_is_integer(value) || json_integer_value(value) < 0))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"%s\" must be a whole number from 0",
                         key);
    *number = tq_json_get_number(request, key, *number);
    return 0;
}

/* In an address, a text such as 17 or true cannot be told from what it spells. */
static int read_text(char **text, const json_t *request, const char *key,
                     struct tq_refusal *refusal)
{
    const json_t *value = json_object_get(request, key);
    if (!value || json_is_null(value) || !*tq_json_get_text(request, key, "?"))
        return 0;
    *text = json_is_string(value)
                ? strdup(json_string_value(value))
                : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (!*text)
        return tq_out_of_memory(&refusal->error);
    if (strlen(*text) > MOST_TEXT_SIZE)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"%s\" may have at most %d bytes", key,
                         MOST_TEXT_SIZE);
    return 0;
}

static int split_search(struct tq_queue_query *query, struct tq_refusal *refusal)
{
    char *typed = query->search;
    char *rest = query->search = tq_fold_case(typed);
    free(typed);
    if (!rest)
        return tq_out_of_memory(&refusal->error);
    for (const char *word; (word = strtok_r(rest, " \t\r\n", &rest));) {
        if (query->word_count == TQ_MOST_SEARCH_WORDS)
            return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "a search may have at most %d words",
                             TQ_MOST_SEARCH_WORDS);
        char *end;
        int64_t id = strtoll(word, &end, 10);
        query->words[query->word_count++] = (struct tq_search_word){ word, *end ? 0 : id };
    }
    return 0;
}

int tq_queue_query_read(struct tq_queue_query *query, const json_t *request,
                        struct tq_refusal *refusal)
{
    *query = (struct tq_queue_query){ .id = -1, .count = USUAL_COUNT };
    if (read_group(query, request, refusal) != 0 ||
        read_number(&query->id, request, "id", refusal) != 0 ||
        read_number(&query->offset, request, "offset", refusal) != 0 ||
        read_number(&query->count, request, "count", refusal) != 0 ||
        read_text(&query->user, request, "user", refusal) != 0 ||
        read_text(&query->search, request, "search", refusal) != 0)
        return -1;
    query->count = tq_min(query->count, MOST_COUNT);
    return query->search ? split_search(query, refusal) : 0;
}

bool tq_queue_query_matches(const struct tq_queue_query *query, const struct tq_listed_job *job)
{
    if ((query->id >= 0 && job->id != query->id) ||
        (query->user && strcmp(job->user, query->user) != 0))
        return false;
    for (size_t i = 0; i < query->word_count; i++)
        if (job->id != query->words[i].id && !strstr(job->words, query->words[i].text))
            return false;
    return true;
}

void tq_queue_query_free(struct tq_queue_query *query)
{
    free(query->user);
    free(query->search);
}
