#include "live/server/links.h"

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/slurm/spelling.h"
#include "live/wire.h"

#define STEM "slurm_job:"
#define NODES_KEY "ReqNodeList="

json_t *tq_links_load(struct tq_store *store)
{
    json_t *links = json_object();
    sqlite3_stmt *row =
        tq_store_query(store, "SELECT name, value FROM settings WHERE name GLOB '" STEM "*'", "");
    while (tq_store_next(store, row))
        json_object_set_new(links, tq_column_text(row, 0) + strlen(STEM), tq_column_json(row, 1));
    return links;
}

void tq_link_save(struct tq_store *store, const char *id, const json_t *link)
{
    if (link)
        tq_store_write(store, "REPLACE INTO settings VALUES ('" STEM "' || ?, ?)", "tj", id, link);
    else
        tq_store_write(store, "DELETE FROM settings WHERE name = '" STEM "' || ?", "t", id);
}

/* A job gets a new time of submission when it is requeued, and another once its nodes are free. */
bool tq_link_is_of(const json_t *link, const struct tq_slurm_listed_job *job)
{
    int64_t restarts = tq_json_get_number(link, "restarts", 0);
    return job->uid == tq_json_get_number(link, "uid", -1) &&
           (job->restarts ? job->restarts >= restarts
                          : job->submit_ms == tq_json_get_number(link, "submit_ms", 0));
}

bool tq_link_is_revived(const json_t *link, const struct tq_slurm_listed_job *job)
{
    return job->restarts > tq_json_get_number(link, "ended_after", job->restarts);
}

json_t *tq_link_standing(struct tq_store *store, const json_t *link)
{
    static const char *const keys[] = { "holds", "attempts", "limit_ms", "outcome", "message" };
    json_t *record = tq_store_json(store, "SELECT record FROM jobs WHERE id = ?", "i",
                                   tq_json_get_number(link, "job", 0));
    json_t *standing = json_object(), *own = json_object_get(record, "own");
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        tq_json_copy_key(standing, record, keys[i]);
    tq_json_copy_key(standing, own, "hold_cause");
    tq_json_put_flag(standing, "is_cancelled", json_object_get(own, "cancellation"));
    if (!record)
        tq_json_put_text(standing, "outcome", tq_outcome_name(TQ_OUTCOME_CANCELLED));
    json_decref(record);
    return standing;
}

enum tq_mark_state tq_link_state(const json_t *link, const json_t *standing)
{
    const char *holds = tq_json_get_text(standing, "holds", "");
    if (strchr(holds, 'o') || (strchr(holds, 's') && !json_object_get(link, "gate")))
        return TQ_MARK_HELD_BY_OPERATOR;
    return strchr(holds, 'u')                 ? TQ_MARK_HELD_BY_OWNER
           : json_object_get(link, "refusal") ? TQ_MARK_REFUSED
                                              : TQ_MARK_QUEUED;
}

bool tq_link_may_be_pinned(const json_t *link, const json_t *standing)
{
    return tq_json_get_number(standing, "attempts", 0) > tq_json_get_number(link, "unpinned", 0);
}

bool tq_link_is_pinned(const json_t *link, const struct tq_slurm_listed_job *job)
{
    const char *word = json_string_value(json_array_get(json_object_get(link, "unpin"), 0));
    return word && strcmp(word + strlen(NODES_KEY), job->required_nodes) != 0;
}

/* scontrol cannot take a greatest number of nodes away, but no job has more than it has CPUs. */
void tq_link_note_unpin(json_t *link, const struct tq_slurm_listed_job *job)
{
    const struct tq_slurm_request *request = &job->request;
    int64_t least = tq_max(tq_log_count(tq_slurm_total(request->totals, "node")), 1);
    bool is_named = job->details.names_node_count || job->stage != TQ_SLURM_WAITING;
    int64_t most = tq_max(is_named ? request->most_nodes : request->cpus, least);
    json_t *count = tq_slurm_overcommits(request)
                        ? NULL
                        : json_sprintf("NumNodes=%lld-%lld", (long long)least, (long long)most);
    json_object_set_new(link, "unpin",
                        json_pack("[s+, o*]", NODES_KEY, job->required_nodes, count));
}
