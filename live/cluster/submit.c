/* The first step of a start: a held job, sent as its owner. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "config/utf8.h"
#include "live/batch/batch.h"
#include "live/batch/post.h"
#include "live/cluster/errands.h"
#include "live/cluster/shape.h"

#define FIRST_RETRY_MS 200
#define LONGEST_RETRY_MS 10000
#define MOST_NAME_LENGTH 200
/* Fewer than the runner's width, since an owner can stop their own sbatch. */
#define MOST_OF_ONE_OWNER 4

/* Each is passed on, unless Slurm has refused it. The note has it under `option`, or then null. */
static const struct label {
    enum tq_credential credential;
    const char *option, *refusal;
} labels[] = { { TQ_ACCOUNT, "account", "Invalid account" }, { TQ_QOS, "qos", "Invalid qos" } };

/* 0 if sbatch named none. With several clusters it writes "17;name". */
static int64_t id_in(const char *output)
{
    const char *line = strchr(output, '\0');
    line -= line > output && line[-1] == '\n';
    while (line > output && line[-1] != '\n')
        line--;
    int64_t id;
    return tq_parse_integer(line, strcspn(line, ";\n"), &id) && id > 0 && id <= UINT32_MAX ? id : 0;
}

static void take_id(struct tq_cluster_attempt *attempt, int64_t id)
{
    attempt->slurm_id = id;
    attempt->first_round = attempt->cluster->round + 1;
    attempt->refusal_count = 0;
    json_object_del(attempt->note, "remark");
    tq_json_put_number(attempt->note, "slurm_id", id);
    tq_cluster_keep(attempt);
}

static void refuse(struct tq_cluster_attempt *attempt, const char *cause)
{
    const char *node = tq_cluster_newly_closed_node(attempt);
    if (node && tq_cluster_waits_again(attempt, TQ_OUTCOME_NODE_FAILED))
        tq_cluster_end(attempt, TQ_OUTCOME_NODE_FAILED, cause);
    else
        tq_cluster_end(attempt, TQ_OUTCOME_FAILED, cause);
    tq_cluster_tell(attempt, "%s", cause);
}

/* sbatch's last line is general, and a site's own filter says why in those before it. */
static void refuse_as_sbatch_did(struct tq_cluster_attempt *attempt,
                                 const struct tq_program_result *result)
{
    static const char preamble[] = "sbatch: error: ";
    char cause[700] = "Slurm refuses it";
    for (const char *line = *result->errors ? result->errors : result->failure; *line;) {
        line += strncmp(line, preamble, strlen(preamble)) == 0 ? strlen(preamble) : 0;
        size_t length = strcspn(line, "\n"), used = strlen(cause);
        snprintf(cause + used, sizeof cause - used, ": %.*s", (int)length, line);
        line += length + strspn(line + length, "\n");
    }
    refuse(attempt, cause);
}

/* Else a partition that is closed for an hour would fail the whole queue, job by job. */
static bool may_pass(const struct tq_program_result *result)
{
    static const char *const signs[] = {
        "partition not available", "SubmitJob",  "I/O error", "node not available",
        "submissions disabled",    "MaxJobCount"
    };
    for (size_t i = 0; i < TQ_COUNT_OF(signs); i++)
        if (strstr(result->errors, signs[i]))
            return true;
    return tq_cluster_is_outage(result);
}

/* True if Slurm has refused a label that the next try can do without. */
static bool drop_label(struct tq_cluster_attempt *attempt, const struct tq_program_result *result)
{
    json_t *refusals = attempt->cluster->label_refusals;
    for (size_t i = 0; i < TQ_COUNT_OF(labels); i++) {
        const char *name = tq_json_get_text(attempt->note, labels[i].option, NULL);
        if (!name || !strstr(result->errors, labels[i].refusal))
            continue;
        char text[400];
        snprintf(text, sizeof text,
                 "Slurm refuses the %s \"%.200s\" to uid %" PRId64 ", so its default is used there",
                 labels[i].option, name, tq_json_get_number(attempt->note, "uid", 0));
        if (!json_object_get(refusals, text))
            tq_cluster_notice(attempt->cluster, "%s", text);
        json_object_set_new_nocheck(refusals, text, json_true());
        json_object_set_new(attempt->note, labels[i].option, json_null());
        return true;
    }
    return false;
}

static void on_submitted(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    struct tq_cluster_attempt *attempt = tq_cluster_find(cluster, result->id);
    int64_t id = result->failure ? 0 : id_in(result->output);
    tq_cluster_submit_soon(cluster);
    if (attempt)
        attempt->is_submitting = false;
    if (!attempt || attempt->has_ended) {
        tq_cluster_hurry(cluster);
    } else if (id) {
        take_id(attempt, id);
    } else if (drop_label(attempt, result)) {
        return;
    } else if (result->failure && !may_pass(result) &&
               ++attempt->refusal_count == TQ_MOST_REFUSALS) {
        refuse_as_sbatch_did(attempt, result);
    } else {
        /* Only a listing shows whether Slurm is there, and whether it took the job after all. */
        int64_t pause_ms = (int64_t)FIRST_RETRY_MS << tq_min(attempt->failure_count++, 6);
        attempt->retry_ms = tq_steady_ms() + tq_min(pause_ms, LONGEST_RETRY_MS);
        attempt->first_round = cluster->round + 1;
        tq_cluster_wake_at(cluster, attempt->retry_ms);
        if (attempt->failure_count >= TQ_MOST_REFUSALS)
            tq_cluster_remark(attempt, "it waits until Slurm takes it: %s",
                              result->failure ? result->failure : "sbatch names no job");
    }
}

static void add_name(struct tq_slurm_words *words, const char *name)
{
    size_t length = tq_utf8_cut(name, strnlen(name, MOST_NAME_LENGTH));
    char plain[MOST_NAME_LENGTH + 1] = "";
    for (size_t i = 0; i < length; i++)
        plain[i] = (char)((unsigned char)name[i] < ' ' || name[i] == '\x7f' ? '?' : name[i]);
    tq_slurm_words_add(words, "--job-name=%s", length ? plain : "twinq");
}

static void add_labels(struct tq_cluster_attempt *attempt, const struct tq_launch *launch,
                       struct tq_slurm_words *words)
{
    for (size_t i = 0; i < TQ_COUNT_OF(labels); i++) {
        const char *name = launch->credentials.of[labels[i].credential];
        if (!*name || json_is_null(json_object_get(attempt->note, labels[i].option)))
            continue;
        tq_json_put_text(attempt->note, labels[i].option, name);
        tq_slurm_words_add(words, "--%s=%s", labels[i].option, name);
    }
}

static int list_words(struct tq_cluster_attempt *attempt, const struct tq_launch *launch,
                      struct tq_slurm_words *words, struct tq_error *err)
{
    /* Slurm cancels a job that it fails to launch, unless it may requeue it. */
    static const char *const fixed[] = { "sbatch",           "--parsable",  "--hold",
                                         "--requeue",        "--chdir=/",   "--output=/dev/null",
                                         "--propagate=NONE", "--ignore-pbs" };
    for (size_t i = 0; i < TQ_COUNT_OF(fixed); i++)
        tq_slurm_words_add(words, "%s", fixed[i]);
    /* So that a stray does not run if somebody releases all that is held. Slurm plans for a
     * year, and before 25.11.1 a start far beyond that could hang its controller. */
    tq_slurm_words_add(words, "--begin=now+300days");
    tq_slurm_words_add(words, "--comment=%s%" PRIu64, attempt->cluster->mark, attempt->id);
    add_name(words, launch->job_name);
    add_labels(attempt, launch, words);
    /* The margin is added later, since a job may have all of its partition's MaxTime. */
    if (launch->allowed_ms < TQ_LONGEST_SLURM_LIMIT_MS)
        tq_slurm_words_add(words, "--time=%" PRId64,
                           tq_max(tq_divide_up(launch->allowed_ms, TQ_MINUTE_MS), 1));
    if (tq_ask_for_hosts(attempt, launch->credentials.of[TQ_QUEUE], words, err) != 0)
        return -1;
    return words->lacks_memory ? tq_out_of_memory(err) : 0;
}

static int submit(struct tq_cluster_attempt *attempt, struct tq_slurm_words *words,
                  struct tq_error *err)
{
    struct tq_cluster *cluster = attempt->cluster;
    const struct tq_executor_listener *listener = &cluster->setting.listener;
    struct tq_launch launch;
    if (listener->describe(listener->self, attempt->id, &launch, &words->arena, err) != 0 ||
        list_words(attempt, &launch, words, err) != 0)
        return -1;
    char mark[sizeof TQ_BATCH_MARK + sizeof cluster->mark + TQ_NUMBER_TEXT_SIZE];
    char place[sizeof TQ_BATCH_PLACE + TQ_NUMBER_TEXT_SIZE];
    snprintf(place, sizeof place, TQ_BATCH_PLACE "=%" PRIu64, tq_cluster_logbook_place(attempt));
    snprintf(mark, sizeof mark, TQ_BATCH_MARK "=%s%" PRIu64 ":", cluster->mark, attempt->id);
    struct tq_program_call call = { .words = words->list.items,
                                    .variables = (const char *[]){ place, mark, NULL },
                                    .as = &launch.owner,
                                    .limit_ms = tq_cluster_settings(cluster)->command_timeout_ms,
                                    .ended = on_submitted,
                                    .self = cluster,
                                    .id = attempt->id };
    if (!tq_cluster_note_folders(attempt, &launch))
        return tq_failure(err, "cannot write in %s: %s", launch.state_folder, strerror(errno));
    char *script = tq_batch_script(&launch, cluster->deployment, &call.input_size, err);
    if (!(call.input = script))
        return -1;
    tq_json_put_number(attempt->note, "allowed_ms", launch.allowed_ms);
    attempt->is_submitting = tq_runner_add(&cluster->submit_runner, &call);
    free(script);
    return attempt->is_submitting ? 0 : tq_out_of_memory(err);
}

static bool is_due(const struct tq_cluster_attempt *attempt)
{
    return !attempt->slurm_id && !attempt->is_submitting && !attempt->has_ended &&
           attempt->stop.term_at_ms == TQ_NEVER_MS &&
           (!attempt->failure_count || (attempt->first_round <= attempt->cluster->compared_round &&
                                        attempt->retry_ms <= tq_steady_ms())) &&
           tq_runner_count_of(&attempt->cluster->submit_runner,
                              (uid_t)tq_json_get_number(attempt->note, "uid", 0)) <
               MOST_OF_ONE_OWNER;
}

static void on_due(uv_timer_t *timer)
{
    struct tq_cluster *cluster = timer->data;
    if (cluster->is_unreachable || !cluster->compared_round)
        return;
    for (struct tq_cluster_attempt *attempt = TAILQ_FIRST(&cluster->attempts);
         attempt && tq_runner_has_room(&cluster->submit_runner);
         attempt = TAILQ_NEXT(attempt, link)) {
        struct tq_slurm_words words = { 0 };
        struct tq_error err;
        if (is_due(attempt) && submit(attempt, &words, &err) != 0)
            refuse(attempt, err.cause);
        tq_slurm_words_free(&words);
    }
}

void tq_cluster_submit_soon(struct tq_cluster *cluster)
{
    uv_timer_start(&cluster->submit_timer, on_due, 0, 0);
}

bool tq_cluster_is_mark(const char *comment)
{
    size_t stem = strlen(TQ_MARK_STEM);
    return strncmp(comment, TQ_MARK_STEM, stem) == 0 &&
           strspn(comment + stem, "0123456789abcdef") == 16 && comment[stem + 16] == ':';
}

uint64_t tq_cluster_marked_attempt(const struct tq_cluster *cluster, const char *comment)
{
    size_t length = strlen(cluster->mark);
    int64_t id;
    return strncmp(comment, cluster->mark, length) == 0 &&
                   tq_parse_integer(comment + length, strcspn(comment + length, ":"), &id)
               ? (uint64_t)id
               : 0;
}

/* Anybody can write the mark, so it is never a reason to take a job for an attempt's. */
void tq_cluster_cancel_strays(struct tq_cluster *cluster)
{
    for (size_t i = 0; i < cluster->jobs.job_count; i++) {
        const struct tq_slurm_listed_job *job = &cluster->jobs.jobs[i];
        uint64_t id = tq_cluster_marked_attempt(cluster, job->comment);
        if (job->stage >= TQ_SLURM_COMPLETING || !id)
            continue;
        const struct tq_cluster_attempt *attempt = tq_cluster_find(cluster, id);
        if (attempt && !attempt->has_ended &&
            (attempt->is_submitting || attempt->slurm_id == job->raw_id))
            continue;
        /* One that is past its youth does run, so it is of a state folder that has been wiped. */
        struct tq_launcher_report post;
        if (tq_post_read(job->comment, &post) && post.use.ran_ms >= TQ_YOUTH_MS)
            continue;
        tq_cluster_order(cluster, NULL,
                         &(struct tq_cluster_order){ .rank = TQ_ORDER_FREEING,
                                                     .words = (const char *[]){ "scancel", NULL },
                                                     .list_prefix = "",
                                                     .target = job->id });
    }
}
