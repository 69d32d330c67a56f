#include "live/survey/census.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/names.h"
#include "live/node_facts.h"
#include "live/survey/scene.h"
#include "live/wire.h"

#define EVENTS_AT_A_TIME 10000
/* Where a site has no queues, jobs may name any. */
#define MOST_UNLISTED_QUEUES 100
#define OTHER_QUEUES "(other)"

struct queue_count {
    int64_t jobs[TQ_LISTED_FINISHED];
    int64_t oldest_wait_ms;
};

struct queue_counts {
    struct tq_names names;
    TQ_ARRAY(struct queue_count) of;
};

static void tally(struct tq_job_tallies *tallies, const char *kind, const char *outcome)
{
    tallies->submitted += strcmp(kind, "submitted") == 0;
    tallies->started += strcmp(kind, "started") == 0;
    for (enum tq_outcome known = 0; outcome && known < TQ_OUTCOME_COUNT; known++)
        tallies->finished[known] += strcmp(outcome, tq_outcome_name(known)) == 0;
}

void tq_job_tallies_follow(struct tq_job_tallies *tallies, struct tq_store *store, int64_t last)
{
    while (tallies->last_event < last) {
        int64_t end = tq_min(tallies->last_event + EVENTS_AT_A_TIME, last);
        sqlite3_stmt *row = tq_store_query(
            store,
            "SELECT kind, CASE kind WHEN 'finished' THEN json_extract(record, '$.outcome') END "
            "FROM events WHERE id > ? AND id <= ?",
            "ii", tallies->last_event, end);
        while (tq_store_next(store, row))
            tally(tallies, tq_column_text(row, 0), tq_column_text(row, 1));
        tallies->last_event = end;
    }
}

static void put_tallies(json_t *reply, const struct tq_job_tallies *tallies)
{
    json_t *finished = json_object();
    for (enum tq_outcome outcome = TQ_OUTCOME_COMPLETED; outcome < TQ_OUTCOME_COUNT; outcome++)
        tq_json_put_number(finished, tq_outcome_name(outcome), tallies->finished[outcome]);
    tq_json_put_number(reply, "submitted", tallies->submitted);
    tq_json_put_number(reply, "started", tallies->started);
    json_object_set_new(reply, "finished", finished);
}

/* NULL without memory. */
static struct queue_count *count_of(struct queue_counts *counts, const char *queue)
{
    size_t number = tq_names_add(&counts->names, queue);
    if (number == TQ_NO_NAME ||
        (number == counts->of.count && !TQ_PUSH(counts->of, (struct queue_count){ 0 })))
        return NULL;
    return &counts->of.items[number];
}

static bool count_jobs(struct queue_counts *counts, const struct tq_job_roster *roster,
                       const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        if (!count_of(counts, rules->queues[i].service.name))
            return false;
    if (rules->queue_count == 0 && !count_of(counts, ""))
        return false;
    size_t most = counts->of.count + MOST_UNLISTED_QUEUES;
    for (size_t i = 0; i < roster->jobs.count; i++) {
        const struct tq_listed_job *job = &roster->jobs.items[i];
        bool is_named =
            counts->of.count < most || tq_names_find(&counts->names, job->queue) != TQ_NO_NAME;
        struct queue_count *count = count_of(counts, is_named ? job->queue : OTHER_QUEUES);
        if (!count)
            return false;
        enum tq_listed_state state = tq_listed_job_state(job, roster->now_ms);
        count->jobs[state]++;
        if (state == TQ_LISTED_WAITING)
            count->oldest_wait_ms =
                tq_max(count->oldest_wait_ms,
                       roster->now_ms - tq_max(job->eligible_ms, job->held_until_ms));
    }
    return true;
}

static bool put_queues(json_t *reply, const struct tq_job_roster *roster,
                       const struct tq_rules *rules)
{
    struct queue_counts counts = { 0 };
    json_t *queues = json_object();
    bool had_memory =
        json_object_set_new(reply, "queues", queues) == 0 && count_jobs(&counts, roster, rules);
    for (size_t i = 0; had_memory && i < counts.of.count; i++) {
        json_t *jobs = json_object(), *queue = json_pack("{s:o}", "jobs", jobs);
        for (enum tq_listed_state state = 0; state < TQ_LISTED_FINISHED; state++)
            tq_json_put_number(jobs, tq_listed_state_word(state), counts.of.items[i].jobs[state]);
        tq_json_put_number(queue, "oldest_wait_ms", counts.of.items[i].oldest_wait_ms);
        json_object_set_new(queues, counts.names.texts.items[i], queue);
    }
    tq_names_free(&counts.names);
    free(counts.of.items);
    return had_memory;
}

static bool put_nodes(json_t *reply, const struct tq_site *site, const struct tq_state *state)
{
    uint32_t node_count = (uint32_t)tq_site_node_count(site);
    struct tq_node_fact *facts = tq_node_facts(site, state, 0, node_count);
    if (!facts)
        return false;
    json_t *nodes = json_array();
    for (size_t health = 0; tq_health_word(health); health++) {
        for (size_t power = 0; tq_power_word(power); power++) {
            json_int_t count = 0;
            for (uint32_t i = 0; i < node_count; i++)
                count += facts[i].health == health && facts[i].power == power;
            json_array_append_new(nodes,
                                  json_pack("{s:s, s:s, s:I}", "health", tq_health_word(health),
                                            "power", tq_power_word(power), "count", count));
        }
    }
    free(facts);
    return json_object_set_new(reply, "nodes", nodes) == 0;
}

static void put_amounts(json_t *reply, const char *key, struct tq_resources amounts)
{
    json_t *object = json_object();
    tq_json_put_resources(object, &amounts);
    json_object_set_new(reply, key, object);
}

/* As the server counts it for each node. */
static int put_held(json_t *reply, const char *state_folder, struct tq_error *err)
{
    struct tq_store *store = tq_store_open(state_folder, false, err);
    if (!store)
        return -1;
    sqlite3_stmt *sums =
        tq_store_query(store,
                       "SELECT total(json_extract(record, '$.held.millicores')) "
                       "FILTER (WHERE json_type(record, '$.suspended_since_ms') IS NULL), "
                       "total(json_extract(record, '$.held.memory_mib')), "
                       "total(json_extract(record, '$.held.disk_mib')), "
                       "total(json_extract(record, '$.held.milligpus')) "
                       "FROM attempts INDEXED BY unfinished_attempts WHERE end_ms IS NULL",
                       "");
    struct tq_resources held = { 0 };
    if (tq_store_next(store, sums))
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            held.of[r] = tq_column_number(sums, r);
    put_amounts(reply, "held", held);
    int status = tq_store_check(store, err);
    tq_store_close(store);
    return status;
}

int tq_take_census(const struct tq_job_roster *roster, const struct tq_job_tallies *tallies,
                   const char *state_folder, json_t *reply, struct tq_error *err)
{
    struct tq_scene scene = { 0 };
    int status =
        tq_scene_copy(&scene, state_folder, false, err) == 0 && tq_scene_read(&scene, err) == 0
            ? put_held(reply, state_folder, err)
            : -1;
    if (status == 0) {
        const struct tq_deployment *deployment = scene.deployment;
        put_tallies(reply, tallies);
        put_amounts(reply, "capacity", tq_site_capacity(deployment->site));
        if (!put_queues(reply, roster, deployment->policy.rules) ||
            !put_nodes(reply, deployment->site, &scene.assembly.state))
            status = tq_out_of_memory(err);
    }
    tq_scene_free(&scene);
    return status;
}
