/* The attempts that the executor follows, and what it says of them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "live/cluster/cluster.h"

#define SENTENCE_SIZE 900

struct tq_cluster_attempt *tq_cluster_find(const struct tq_cluster *cluster, uint64_t id)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds numbers */
    return (struct tq_cluster_attempt *)tq_table_get(&cluster->by_id, id);
}

struct tq_cluster_attempt *tq_cluster_add(struct tq_cluster *cluster, uint64_t id, json_t *note)
{
    struct tq_cluster_attempt *attempt = malloc(sizeof *attempt);
    if (!note || !attempt || !tq_table_add(&cluster->by_id, id, (size_t)attempt)) {
        json_decref(note);
        free(attempt);
        return NULL;
    }
    *attempt = (struct tq_cluster_attempt){
        .cluster = cluster,
        .id = id,
        .note = note,
        .slurm_id = tq_json_get_number(note, "slurm_id", 0),
        .made_ms = tq_steady_ms(),
        .allowed_ms = tq_json_get_number(note, "allowed_ms", TQ_NEVER_MS),
        .stop = { .term_at_ms = TQ_NEVER_MS },
        .first_round = cluster->round + 1,
        .ending = { .attempt = id, .exit_code = -1 },
    };
    TAILQ_INSERT_TAIL(&cluster->attempts, attempt, link);
    return attempt;
}

void tq_cluster_drop(struct tq_cluster_attempt *attempt)
{
    tq_table_remove(&attempt->cluster->by_id, attempt->id, (size_t)attempt);
    TAILQ_REMOVE(&attempt->cluster->attempts, attempt, link);
    json_decref(attempt->note);
    json_decref(attempt->ending.samples);
    tq_arena_free(&attempt->arena);
    free(attempt->signals.items);
    free(attempt);
}

void tq_cluster_keep(struct tq_cluster_attempt *attempt)
{
    const struct tq_executor_listener *listener = &attempt->cluster->setting.listener;
    listener->keep(listener->self, attempt->id, attempt->note, ++attempt->revision);
}

bool tq_cluster_is_kept(const struct tq_cluster_attempt *attempt)
{
    return attempt->kept_revision == attempt->revision;
}

bool tq_cluster_flag(const struct tq_cluster_attempt *attempt, const char *key)
{
    return tq_json_get_flag(attempt->note, key);
}

void tq_cluster_set_flag(struct tq_cluster_attempt *attempt, const char *key, bool flag)
{
    if (tq_cluster_flag(attempt, key) == flag)
        return;
    json_object_set_new(attempt->note, key, json_boolean(flag));
    tq_cluster_keep(attempt);
}

bool tq_cluster_has_waited(struct tq_cluster_attempt *attempt, int64_t patience_ms)
{
    if (!attempt->unsettled_since_ms)
        attempt->unsettled_since_ms = tq_steady_ms();
    if (attempt->cluster->began_ms >= attempt->unsettled_since_ms + patience_ms)
        return true;
    tq_cluster_wake_at(attempt->cluster, attempt->unsettled_since_ms + patience_ms);
    return false;
}

bool tq_cluster_waits_again(const struct tq_cluster_attempt *attempt, enum tq_outcome outcome)
{
    const struct tq_executor_listener *listener = &attempt->cluster->setting.listener;
    return listener->waits_again(listener->self, attempt->id, outcome);
}

void tq_cluster_notice(struct tq_cluster *cluster, const char *format, ...)
{
    char text[SENTENCE_SIZE + 100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cluster->setting.listener.notice(cluster->setting.listener.self, text);
}

static void tell(struct tq_cluster_attempt *attempt, const char *text)
{
    int64_t job = tq_json_get_number(attempt->note, "job", 0);
    if (attempt->slurm_id)
        tq_cluster_notice(attempt->cluster, "job %" PRId64 " (%" PRId64 " in Slurm): %s", job,
                          attempt->slurm_id, text);
    else
        tq_cluster_notice(attempt->cluster, "job %" PRId64 ": %s", job, text);
}

void tq_cluster_tell(struct tq_cluster_attempt *attempt, const char *format, ...)
{
    char text[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tell(attempt, text);
}

void tq_cluster_remark(struct tq_cluster_attempt *attempt, const char *format, ...)
{
    char text[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *former = json_incref(json_object_get(attempt->note, "remark"));
    tq_json_put_text(attempt->note, "remark", text);
    if (!json_equal(former, json_object_get(attempt->note, "remark"))) {
        tell(attempt, text);
        tq_cluster_keep(attempt);
    }
    json_decref(former);
}

void tq_cluster_clear_remark(struct tq_cluster_attempt *attempt)
{
    if (json_object_del(attempt->note, "remark") == 0)
        tq_cluster_keep(attempt);
}
