/* Asking an attempt's first node what Slurm has forgotten. See live/batch/logbook.h. */
#include <inttypes.h>
#include <string.h>

#include "live/batch/errands.h"
#include "live/batch/post.h"
#include "live/cluster/errands.h"

uint64_t tq_cluster_logbook_place(const struct tq_cluster_attempt *attempt)
{
    return (uint32_t)(tq_hash_text(0, attempt->cluster->mark) + attempt->id);
}

static void on_recalled(void *self, const struct tq_program_result *result)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(self, result->id);
    char post[TQ_POST_SIZE];
    struct tq_launcher_report report;
    const char *output = result->output;
    if (!attempt || attempt->has_ended)
        return;
    attempt->recall = strstr(output, TQ_ERRAND_BLANK) ? TQ_RECALL_BLANK : TQ_RECALL_ANSWERED;
    if (tq_errand_take_line(&output, TQ_ERRAND_POST, post, sizeof post) &&
        tq_post_read(post, &report)) {
        if (report.outcome == TQ_OUTCOME_UNKNOWN)
            attempt->recall = TQ_RECALL_UNENDED;
        else if (attempt->ending.outcome == TQ_OUTCOME_UNKNOWN)
            tq_cluster_take_post(attempt, post);
    }
    tq_cluster_hurry(self);
}

bool tq_cluster_has_recalled(struct tq_cluster_attempt *attempt)
{
    struct tq_cluster *cluster = attempt->cluster;
    const json_t *note = attempt->note;
    const char *node = tq_json_get_text(note, "first_node", NULL);
    const struct tq_slurm_listed_node *listed = node ? tq_cluster_node(cluster, node) : NULL;
    if (attempt->recall != TQ_RECALL_UNASKED || !node || (listed && listed->health == TQ_DOWN))
        return attempt->recall != TQ_RECALL_ASKED;
    const char *key = tq_cluster_print(
        cluster, "%" PRId64 " %" PRIu64 " %" PRId64 " %" PRId64 " %s",
        tq_json_get_number(note, "uid", 0), tq_cluster_logbook_place(attempt), attempt->slurm_id,
        tq_json_get_number(note, "sent_ms", 0), tq_json_get_text(note, "folder", ""));
    struct tq_program_call call = { .words = (const char *[]){ "recall", NULL },
                                    .input = key,
                                    .input_size = strlen(key),
                                    .limit_ms = tq_cluster_settings(cluster)->command_timeout_ms,
                                    .ended = on_recalled,
                                    .id = attempt->id };
    struct tq_error err;
    if (tq_cluster_send_errand(cluster, &cluster->errands.hook_runner, node, call, &err))
        attempt->recall = TQ_RECALL_ASKED;
    return attempt->recall != TQ_RECALL_ASKED;
}
