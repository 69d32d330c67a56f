/* What the cluster's settings and nodes make of each job's request. */
#include <stdlib.h>

#include "config/draft_store.h"
#include "live/slurm/asking.h"
#include "live/slurm/spelling.h"

struct survey {
    struct tq_slurm_listing *listing;
    bool gives_cores, is_memory_ignored;
    struct tq_names keys; /* a partition, and the nodes that are excluded from it */
    TQ_ARRAY(struct tq_slurm_surroundings) found;
    struct tq_error *err;
};

int tq_slurm_ask_for_settings(struct tq_slurm_listing *listing, struct tq_slurm_command *command,
                              struct tq_error *err)
{
    static const char *const words[] = { "scontrol", "show", "config", NULL };
    command->mark = "";
    return tq_slurm_ask(&listing->arena, words, NULL, command, err);
}

/* The draft's `nodes`, as one host list. NULL without memory. */
static const char *fold(struct tq_site_draft *draft, struct tq_arena *arena)
{
    struct tq_draft_item *names = tq_draft_find(draft->top, "nodes");
    const char *list = "";
    if (names)
        tq_draft_fold_names(names);
    for (const struct tq_draft_item *item = names ? names->first : NULL; item && list;
         item = item->next)
        list = tq_slurm_print(&draft->arena, "%s%s%s", list, *list ? "," : "", item->key);
    return list && !draft->lacks_memory ? tq_slurm_print(arena, "%s", list) : NULL;
}

/* False without memory. */
static bool look_around(const struct survey *survey, const char *partition,
                        const struct tq_names *excluded, struct tq_slurm_surroundings *around)
{
    struct tq_slurm_listing *listing = survey->listing;
    struct tq_site_draft *draft = tq_draft_create();
    if (!draft)
        return false;
    int64_t threads = INT64_MAX;
    for (size_t at = 0; at < listing->node_count; at++) {
        const struct tq_slurm_listed_node *node = &listing->nodes[at];
        if (!tq_slurm_lists(tq_log_span(node->partitions), partition) ||
            tq_names_find(excluded, node->name) != TQ_NO_NAME)
            continue;
        threads = tq_min(threads, node->core_threads);
        tq_draft_add_name(draft->top, "nodes", node->name);
    }
    *around = (struct tq_slurm_surroundings){
        .core_threads = survey->gives_cores && threads < INT64_MAX ? threads : 0,
        .is_memory_ignored = survey->is_memory_ignored,
        .partition_nodes = fold(draft, &listing->arena),
    };
    around->permitted_nodes = excluded->texts.count > 0 ? around->partition_nodes : "";
    tq_draft_destroy(draft);
    return around->partition_nodes;
}

/* A list that cannot be read permits no nodes, and so spoils only its own job's terms. */
static int add_finding(struct survey *survey, const char *partition, const char *excluded_list)
{
    struct tq_names excluded = { 0 };
    struct tq_slurm_surroundings around;
    bool is_read = tq_slurm_add_hosts(&excluded, excluded_list, survey->err) == 0;
    bool has_memory = (is_read || survey->err->kind == TQ_ERROR_INPUT) &&
                      look_around(survey, partition, &excluded, &around);
    tq_names_free(&excluded);
    if (!is_read)
        around.permitted_nodes = "";
    return has_memory && TQ_PUSH(survey->found, around) ? 0 : tq_out_of_memory(survey->err);
}

static int surround(struct survey *survey, struct tq_slurm_listed_job *job)
{
    int length = (int)strcspn(job->partition, ",");
    char *key;
    if (asprintf(&key, "%.*s,%s", length, job->partition, job->details.excluded_nodes) < 0)
        return tq_out_of_memory(survey->err);
    size_t number = tq_names_add(&survey->keys, key);
    key[length] = '\0';
    int status = number == TQ_NO_NAME ? tq_out_of_memory(survey->err)
                 : number < survey->found.count
                     ? 0
                     : add_finding(survey, key, job->details.excluded_nodes);
    free(key);
    if (status == 0 && number < survey->found.count)
        job->surroundings = survey->found.items[number];
    return status;
}

int tq_slurm_take_settings(struct tq_slurm_listing *listing, const char *output, size_t size,
                           struct tq_error *err)
{
    struct tq_span config = { output, size };
    if (tq_slurm_shown_setting(config, "SelectType").length == 0)
        return tq_failure(err, "the output of `scontrol show config` gives no SelectType");
    struct tq_span units = tq_slurm_shown_setting(config, "SelectTypeParameters");
    struct survey survey = {
        .listing = listing,
        .gives_cores = tq_slurm_lists(units, "CR_CORE") || tq_slurm_lists(units, "CR_CORE_MEMORY"),
        .is_memory_ignored = tq_slurm_lists(units, "CR_CORE") || tq_slurm_lists(units, "CR_CPU") ||
                             tq_slurm_lists(units, "CR_SOCKET"),
        .err = err,
    };
    int status = 0;
    for (size_t at = 0; status == 0 && at < listing->job_count; at++)
        status = surround(&survey, &listing->jobs[at]);
    tq_names_free(&survey.keys);
    free(survey.found.items);
    return status;
}
