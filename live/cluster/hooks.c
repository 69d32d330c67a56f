/* The site's prologue and epilogue, on an attempt's first node. In its note, `has_prologue_run` and
 * `has_epilogue_run` are set afterwards, so a hook that a crash cuts short is run again. */
#include <stdlib.h>
#include <string.h>

#include "live/batch/batch.h"
#include "live/batch/errands.h"
#include "live/batch/post.h"
#include "live/cluster/errands.h"

/* Besides the hook, its errand empties the job's streams or its folder, and may pause. */
#define LEEWAY_MS TQ_MINUTE_MS

static const char *first_node(const struct tq_cluster_attempt *attempt)
{
    return tq_json_get_text(attempt->note, "first_node", "");
}

static bool begin_hook(struct tq_cluster_attempt *attempt, struct tq_program_call call,
                       struct tq_error *err)
{
    struct tq_cluster *cluster = attempt->cluster;
    const struct tq_executor_listener *listener = &cluster->setting.listener;
    struct tq_launch launch;
    struct tq_arena arena = { 0 };
    char *script = listener->describe(listener->self, attempt->id, &launch, &arena, err) == 0
                       ? tq_batch_script(&launch, cluster->deployment, &call.input_size, err)
                       : NULL;
    call.input = script;
    call.id = attempt->id;
    call.limit_ms =
        2 * tq_min(tq_cluster_settings(cluster)->hook_limit_ms, TQ_UNLIMITED_MS) + LEEWAY_MS;
    attempt->is_in_hook = script && tq_cluster_send_errand(cluster, &cluster->errands.hook_runner,
                                                           first_node(attempt), call, err);
    free(script);
    tq_arena_free(&arena);
    return attempt->is_in_hook;
}

/* Passes its notice on. False if it has no report. */
static bool hear(struct tq_cluster *cluster, const struct tq_program_result *result,
                 struct tq_launcher_report *report)
{
    char line[TQ_POST_SIZE];
    const char *output = result->output;
    bool has_report = tq_errand_take_line(&output, TQ_ERRAND_POST, line, sizeof line) &&
                      tq_post_read(line, report);
    if (tq_errand_take_line(&output, TQ_ERRAND_NOTICE, line, sizeof line))
        tq_cluster_notice(cluster, "%s", line);
    return has_report;
}

static struct tq_cluster_attempt *come_back(struct tq_cluster *cluster, uint64_t id)
{
    struct tq_cluster_attempt *attempt = tq_cluster_find(cluster, id);
    if (attempt)
        attempt->is_in_hook = false;
    tq_cluster_hurry(cluster);
    return attempt;
}

static void on_prologue(void *self, const struct tq_program_result *result)
{
    struct tq_cluster_attempt *attempt = come_back(self, result->id);
    struct tq_launcher_report report;
    char cause[400];
    if (!attempt || attempt->has_ended)
        return;
    if (!hear(self, result, &report)) {
        bool will_recur = tq_errand_word_failure(result, cause, sizeof cause);
        tq_cluster_take_back(attempt, will_recur ? TQ_OUTCOME_FAILED : TQ_OUTCOME_NODE_FAILED, 0,
                             "the prologue cannot be run on %s: %s", first_node(attempt), cause);
    } else if (report.outcome != TQ_OUTCOME_UNKNOWN) {
        tq_cluster_take_back(attempt, (enum tq_outcome)report.outcome, 0, "%s", report.message);
    } else {
        tq_cluster_set_flag(attempt, "has_prologue_run", true);
    }
}

bool tq_cluster_run_prologue(struct tq_cluster_attempt *attempt)
{
    const struct tq_program_call call = { .words = (const char *[]){ "prologue", NULL },
                                          .ended = on_prologue };
    struct tq_error err;
    if (attempt->is_in_hook)
        return false;
    if (!tq_cluster_flag(attempt, "wants_prologue") || tq_cluster_flag(attempt, "has_prologue_run"))
        return true;
    if (!begin_hook(attempt, call, &err))
        tq_cluster_take_back(attempt, TQ_OUTCOME_FAILED, 0, "the prologue cannot be run: %s",
                             err.cause);
    return false;
}

static void on_epilogue(void *self, const struct tq_program_result *result)
{
    struct tq_cluster_attempt *attempt = come_back(self, result->id);
    struct tq_launcher_report report;
    char cause[400];
    if (!attempt)
        return;
    if (!hear(self, result, &report)) {
        tq_errand_word_failure(result, cause, sizeof cause);
        tq_cluster_tell(attempt, "the epilogue cannot be run on %s: %s", first_node(attempt),
                        cause);
    }
    tq_cluster_set_flag(attempt, "has_epilogue_run", true);
}

static void post_ending(char post[TQ_POST_SIZE], const struct tq_ending *ending)
{
    bool is_preempted = ending->outcome == TQ_OUTCOME_PREEMPTED;
    tq_post_write(post,
                  &(struct tq_launcher_report){
                      .outcome = (int32_t)(is_preempted ? TQ_OUTCOME_CANCELLED : ending->outcome),
                      .exit_code = ending->exit_code,
                      .signal = ending->signal,
                      .pid = ending->use.pid,
                      .use = { .ran_ms = ending->use.ran_ms, .cpu_ms = ending->use.cpu_ms },
                      .peak_memory_mib = ending->use.peak_memory_mib });
}

/* A short job may have come and gone between two listings. */
static bool was_let_run(const struct tq_cluster_attempt *attempt)
{
    const struct tq_ending *ending = &attempt->ending;
    if (tq_cluster_flag(attempt, "wants_prologue"))
        return tq_cluster_flag(attempt, "has_prologue_run");
    return tq_cluster_flag(attempt, "has_begun") || ending->use.pid || ending->exit_code > 0;
}

bool tq_cluster_run_epilogue(struct tq_cluster_attempt *attempt)
{
    char post[TQ_POST_SIZE];
    struct tq_error err;
    bool is_due = tq_cluster_settings(attempt->cluster)->epilogue && *first_node(attempt) &&
                  was_let_run(attempt) && !tq_cluster_flag(attempt, "has_epilogue_run");
    if (attempt->is_in_hook && !is_due) /* the prologue's, of one that has been stopped */
        tq_runner_interrupt(&attempt->cluster->errands.hook_runner, attempt->id,
                            TQ_ERRAND_STOP_SIGNAL);
    if (attempt->is_in_hook || !is_due)
        return !attempt->is_in_hook;
    post_ending(post, &attempt->ending);
    if (begin_hook(attempt,
                   (struct tq_program_call){ .words = (const char *[]){ "epilogue", post },
                                             .ended = on_epilogue },
                   &err))
        return false;
    tq_cluster_tell(attempt, "the epilogue cannot be run: %s", err.cause);
    return true;
}
