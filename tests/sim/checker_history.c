#include "tests/sim/checker_history.h"

#include <stdio.h>

#include "core/directory.h"
#include "sim/checker.h"
#include "sim/unlisted.h"
#include "tests/support/test.h"
#include "workloads/read.h"
#include "workloads/structure.h"

#define MOST_DECISIONS 8
#define MOST_JOBS 4
#define MOST_PARTS 4 /* tasks of a job, and instances of a task */
#define MOST_RUNS 2

static const char *const events[] = { "submit",  "end",  "cancel", "pass", "hold",   "release",
                                      "requeue", "down", "drain",  "up",   "booted", NULL };
static const char *const verdicts[] = { "start", "stop",   "reject", "suspend", "resume",
                                        "drop",  "finish", "boot",   "off",     NULL };
static const char *const reasons[TQ_REASON_COUNT] = {
    [TQ_REASON_FIRST_IN_QUEUE] = "first",  [TQ_REASON_KEEPS] = "keeps",
    [TQ_REASON_CANCELLED] = "cancel",      [TQ_REASON_NODE_DOWN] = "down",
    [TQ_REASON_REQUEUED] = "requeue",      [TQ_REASON_TASK_FAILED] = "failure",
    [TQ_REASON_JOB_TIME] = "time",         [TQ_REASON_DEPENDENCY] = "dependency",
    [TQ_REASON_TOO_MUCH_MEMORY] = "memory"
};

struct scene {
    struct tq_config *config;
    struct tq_trace *trace;
    struct tq_checker *checker;
    struct tq_directory directory;
    struct tq_site *moved_site;
    size_t submitted;
    int64_t now_ms;
    struct tq_attempt attempts[MOST_JOBS][MOST_PARTS][MOST_PARTS];
    int64_t first_start_ms[MOST_JOBS];
    struct tq_decision decisions[MOST_DECISIONS];
    struct tq_run runs[MOST_DECISIONS][MOST_RUNS];
    struct tq_credentials credentials[MOST_DECISIONS];
    int status;
    struct tq_error err;
};

/* What follows "key=" among the words, or NULL. */
static const char *value_of(const char *words, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = words; (at = strchr(at, ' '));)
        if (strncmp(++at, key, length) == 0 && at[length] == '=')
            return at + length + 1;
    return NULL;
}

static int64_t number_of(const char *words, const char *key, int64_t scale, int64_t otherwise)
{
    const char *value = value_of(words, key);
    return value ? strtol(value, NULL, 10) * scale : otherwise;
}

static bool is_word(const char *text, const char *word)
{
    return text && word && strcspn(text, " ") == strlen(word) &&
           strncmp(text, word, strlen(word)) == 0;
}

static int index_of(const char *text, const char *const *words)
{
    int index = 0;
    while (words[index] && !is_word(text, words[index]))
        index++;
    REQUIRE(words[index]);
    return index;
}

static enum tq_outcome outcome_of(const char *words, const char *key, enum tq_outcome otherwise)
{
    for (enum tq_outcome outcome = TQ_OUTCOME_COMPLETED; outcome < TQ_OUTCOME_COUNT; outcome++)
        if (is_word(value_of(words, key), tq_outcome_name(outcome)))
            return outcome;
    REQUIRE(!value_of(words, key));
    return otherwise;
}

static enum tq_reason reason_of(const char *words, enum tq_reason otherwise)
{
    for (enum tq_reason reason = 0; reason < TQ_REASON_COUNT; reason++)
        if (is_word(value_of(words, "why"), reasons[reason]))
            return reason;
    REQUIRE(!value_of(words, "why"));
    return otherwise;
}

/* Fills the job, task and instance, or the node. */
static struct tq_decision subject_of(const char *text)
{
    struct tq_decision subject = { 0 };
    char *rest = NULL;
    if (!text || *text < 'a') {
        subject.node = text ? (uint32_t)strtol(text, NULL, 10) : 0;
        return subject;
    }
    subject.job = (uint64_t)(*text - 'a');
    if (text[1] == '.')
        subject.task = (uint32_t)strtol(text + 2, &rest, 10);
    if (rest && *rest == '.')
        subject.instance = (uint32_t)strtol(rest + 1, NULL, 10);
    REQUIRE(subject.job < MOST_JOBS && subject.task < MOST_PARTS && subject.instance < MOST_PARTS);
    return subject;
}

static const char *second_word(const char *words)
{
    const char *space = strchr(words, ' ');
    return space && space[1] ? space + 1 : NULL;
}

static struct tq_task_spec task_of(const struct scene *scene, size_t row, uint32_t task)
{
    const struct tq_trace_job *job = &scene->trace->jobs.items[row];
    const struct tq_job_structure *structure = tq_trace_structure(scene->trace, job);
    return structure ? structure->spec.tasks[task]
                     : (struct tq_task_spec){ .request = scene->trace->requests.items[job->request],
                                              .limit_ms = tq_trace_job_limit_ms(job) };
}

static struct tq_credentials credentials_of(const struct scene *scene, size_t row)
{
    return tq_unlisted_credentials(&(struct tq_unlisted){ 0 }, scene->trace,
                                   &scene->trace->jobs.items[row]);
}

/* One vnode on `node`, and one on `also`. */
static void complete_start(struct scene *scene, const char *words, size_t index)
{
    struct tq_decision *start = &scene->decisions[index];
    struct tq_task_spec task = task_of(scene, start->job, start->task);
    struct tq_resources each = task.request.each;
    each.of[TQ_MILLICORES] = number_of(words, "cores", TQ_MILLI, each.of[TQ_MILLICORES]);
    each.of[TQ_MEMORY_MIB] = number_of(words, "memory", 1, each.of[TQ_MEMORY_MIB]);
    const char *const keys[MOST_RUNS] = { "node", "also" };
    for (size_t i = 0; i < MOST_RUNS; i++)
        scene->runs[index][i] = (struct tq_run){ (uint32_t)number_of(words, keys[i], 1, 0), 1,
                                                 each.of[TQ_MILLICORES], each, 0 };
    struct tq_credentials given = credentials_of(scene, start->job);
    given.of[TQ_QUEUE] = task.queue ? task.queue : given.of[TQ_QUEUE];
    scene->credentials[index] = tq_directory_identify(&scene->directory, &given).names;
    start->credentials = &scene->credentials[index];
    start->runs = scene->runs[index];
    start->run_count = value_of(words, "also") ? 2 : 1;
    start->limit_ms = start->planned_ms = number_of(words, "limit", TQ_SECOND_MS, task.limit_ms);
    start->deadline_ms = scene->now_ms + start->limit_ms;
}

static void read_decision(struct scene *scene, const char *words, size_t index)
{
    struct tq_decision *decision = &scene->decisions[index];
    struct tq_decision taker = subject_of(value_of(words, "for"));
    *decision = subject_of(second_word(words));
    decision->kind = (enum tq_decision_kind)index_of(words, verdicts);
    bool is_stop = decision->kind == TQ_DECISION_STOP;
    decision->reason = reason_of(words, is_stop ? TQ_REASON_PREEMPTED : TQ_REASON_BACKFILLED);
    decision->outcome =
        outcome_of(words, "outcome", is_stop ? TQ_OUTCOME_PREEMPTED : TQ_OUTCOME_COMPLETED);
    decision->deadline_ms = number_of(words, "by", TQ_SECOND_MS, scene->now_ms);
    decision->attempt = (int32_t)number_of(words, "attempt", 1, 1);
    decision->count = (uint32_t)number_of(words, "count", 1, 1);
    decision->keeps_progress = number_of(words, "saves", 1, 0);
    decision->taker = taker.job;
    decision->taker_task = taker.task;
    if (decision->kind == TQ_DECISION_START)
        complete_start(scene, words, index);
}

static void report_attempt(struct scene *scene, const struct tq_attempt *attempt)
{
    if (scene->status == 0)
        scene->status = tq_checker_attempt(scene->checker, attempt, &scene->err);
}

static void report_job(struct scene *scene, size_t row, enum tq_outcome outcome)
{
    struct tq_job_end end = { .row = row,
                              .outcome = outcome,
                              .first_start_ms = scene->first_start_ms[row],
                              .end_ms = scene->now_ms };
    if (scene->status == 0)
        scene->status = tq_checker_job_end(scene->checker, &end, &scene->err);
}

static void carry_out(struct scene *scene, const struct tq_decision *decision, const char *words)
{
    size_t row = decision->job;
    enum tq_decision_kind kind = decision->kind;
    if (kind == TQ_DECISION_START) {
        scene->attempts[row][decision->task][decision->instance] =
            (struct tq_attempt){ .start_ms = scene->now_ms,
                                 .held = tq_runs_held(decision->runs, decision->run_count),
                                 .number = decision->attempt };
        if (scene->first_start_ms[row] == TQ_NO_TIME)
            scene->first_start_ms[row] = scene->now_ms;
    }
    bool is_refusal = kind == TQ_DECISION_DROP || kind == TQ_DECISION_REJECT;
    for (int64_t i = 0; is_refusal && i < number_of(words, "reports", 1, decision->count); i++)
        report_attempt(scene, &(struct tq_attempt){ .row = row, .start_ms = TQ_NO_TIME });
    if (kind == TQ_DECISION_REJECT)
        report_job(scene, row, TQ_OUTCOME_REJECTED);
    for (int64_t i = 0; kind == TQ_DECISION_FINISH && i < number_of(words, "reports", 1, 1); i++)
        report_job(scene, row, outcome_of(words, "reported", decision->outcome));
}

static void report_end(struct scene *scene, const struct tq_event *end, const char *words)
{
    struct tq_attempt attempt = scene->attempts[end->job][end->task][end->instance];
    attempt.row = end->job;
    attempt.task = end->task;
    attempt.instance = end->instance;
    attempt.outcome = outcome_of(words, "reported", end->outcome);
    attempt.number = (int32_t)number_of(words, "attempt", 1, attempt.number);
    attempt.start_ms = number_of(words, "began", TQ_SECOND_MS, attempt.start_ms);
    attempt.end_ms = scene->now_ms;
    attempt.launch_ms = number_of(words, "launch", TQ_SECOND_MS, 0);
    attempt.suspended_ms = number_of(words, "slept", TQ_SECOND_MS, 0);
    int64_t *millicores = &attempt.held.of[TQ_MILLICORES];
    *millicores = number_of(words, "cores", TQ_MILLI, *millicores);
    int64_t worked_ms = scene->now_ms - attempt.start_ms - attempt.launch_ms - attempt.suspended_ms;
    attempt.lost_ms = number_of(words, "lost", TQ_SECOND_MS,
                                attempt.outcome == TQ_OUTCOME_COMPLETED ? 0 : worked_ms);
    for (int64_t i = 0; i < number_of(words, "reports", 1, 1); i++)
        report_attempt(scene, &attempt);
}

/* `answers` is the decisions' words, or NULL. Unless a pass says wake=0, it asks for another. */
static void show(struct scene *scene, struct tq_event event, const char *words, char *answers)
{
    struct tq_decisions decisions = { .items = scene->decisions };
    const char *parts[MOST_DECISIONS];
    for (char *part; (part = strsep(&answers, ";")); decisions.count++) {
        REQUIRE(decisions.count < MOST_DECISIONS);
        parts[decisions.count] = part + 1;
        read_decision(scene, part + 1, decisions.count);
    }
    decisions.wake_ms = number_of(words, "wake", 1, 1) ? scene->now_ms + 1 : TQ_NEVER_MS;
    if (scene->status == 0)
        scene->status = tq_checker_step(scene->checker, &event, &decisions, &scene->err);
    for (size_t i = 0; i < decisions.count; i++)
        carry_out(scene, &scene->decisions[i], parts[i]);
}

static void submit_next(struct scene *scene, char *answers)
{
    size_t row = scene->submitted++;
    const struct tq_trace_job *job = &scene->trace->jobs.items[row];
    const struct tq_job_structure *structure = tq_trace_structure(scene->trace, job);
    struct tq_credentials credentials = credentials_of(scene, row);
    struct tq_submission submission = { .limit_ms = tq_trace_job_limit_ms(job),
                                        .credentials = &credentials,
                                        .spec = structure ? &structure->spec : NULL,
                                        .wants_finish = true };
    show(scene,
         (struct tq_event){ .kind = TQ_EVENT_SUBMIT,
                            .time_ms = job->submit_ms,
                            .job = row,
                            .submission = submission },
         "", answers);
}

/* As the site's first event says. */
static void move_nodes(struct scene *scene)
{
    const struct tq_config *config = scene->config;
    scene->moved_site = tq_site_regroup(&config->site, &config->happenings.events[0].change, 1);
    REQUIRE(scene->moved_site);
    tq_checker_regroup(scene->checker, scene->moved_site);
}

static void play_event(struct scene *scene, const char *words, char *answers)
{
    struct tq_decision subject = subject_of(is_word(words, "pass") ? NULL : second_word(words));
    struct tq_event event = { .kind = (enum tq_event_kind)index_of(words, events),
                              .time_ms = scene->now_ms,
                              .job = subject.job,
                              .task = subject.task,
                              .instance = subject.instance,
                              .outcome = outcome_of(words, "outcome", TQ_OUTCOME_COMPLETED),
                              .node = subject.node,
                              .until_ms = number_of(words, "until", TQ_SECOND_MS, 0) };
    if (event.kind == TQ_EVENT_END)
        report_end(scene, &event, words);
    show(scene, event, words, answers);
}

static void play_step(struct scene *scene, char *step)
{
    char *answers = step, *words = strsep(&answers, ";");
    scene->now_ms = strtol(words, &words, 10) * TQ_SECOND_MS;
    words++;
    size_t end =
        is_word(words, "submit") ? subject_of(second_word(words)).job : scene->trace->jobs.count;
    while (scene->submitted < end &&
           scene->trace->jobs.items[scene->submitted].submit_ms <= scene->now_ms)
        submit_next(scene, NULL);
    if (is_word(words, "submit"))
        submit_next(scene, answers);
    else if (is_word(words, "move"))
        move_nodes(scene);
    else if (!is_word(words, "done"))
        play_event(scene, words, answers);
    else if (scene->status == 0)
        scene->status = tq_checker_finish(scene->checker, &scene->err);
}

/* Free it. */
static char *replaced(const char *prefix, const char *whole, const char *text,
                      const char *replacement, int *count)
{
    const char *at = text ? strstr(whole, text) : NULL;
    char *result = NULL;
    *count += at ? 1 + (strstr(at + 1, text) != NULL) : 0;
    REQUIRE(asprintf(&result, "%s%.*s%s%s", prefix,
                     (int)(at ? (size_t)(at - whole) : strlen(whole)), whole, at ? replacement : "",
                     at ? at + strlen(text) : "") >= 0);
    return result;
}

static void begin(struct scene *scene, const char *site_yaml, const char *trace_yaml)
{
    const char *path = test_text_file("site.yaml", site_yaml);
    scene->config =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &scene->err);
    path = test_text_file("trace.yaml", trace_yaml);
    if (scene->config)
        scene->trace = tq_trace_read(path, &(struct tq_read_options){ 0 }, &scene->err);
    if (!scene->trace)
        fprintf(stderr, "%s\n", scene->err.cause);
    REQUIRE(scene->trace && !tq_replay_is_plain(scene->trace, scene->config));
    REQUIRE(scene->checker = tq_checker_create(scene->trace, scene->config));
    REQUIRE(tq_directory_init(&scene->directory, &scene->config->rules));
    for (size_t row = 0; row < MOST_JOBS; row++)
        scene->first_start_ms[row] = TQ_NO_TIME;
}

void history_expect(const struct history *history, const char *text, const char *replacement,
                    const char *cause)
{
    static struct scene scene;
    scene = (struct scene){ 0 };
    int count = 0;
    char *site = replaced("", history->site, text, replacement, &count);
    char *trace = replaced("jobs: ", history->jobs, text, replacement, &count);
    char *steps = replaced("", history->steps, text, replacement, &count);
    begin(&scene, site, trace);
    for (char *rest = steps, *step; (step = strsep(&rest, "|"));)
        play_step(&scene, step);
    bool is_as_expected = count == (text != NULL) &&
                          (cause ? scene.status && strstr(scene.err.cause, cause) : !scene.status);
    if (!is_as_expected)
        fprintf(stderr, "%d times \"%s\" in: %s\nwanted: %s\ngot: %s\n", count, text ? text : "",
                history->steps, cause ? cause : "no breach",
                scene.status ? scene.err.cause : "no breach");
    CU_ASSERT(is_as_expected);
    tq_checker_destroy(scene.checker);
    tq_directory_free(&scene.directory);
    tq_trace_destroy(scene.trace);
    tq_config_destroy(scene.config);
    free(scene.moved_site);
    free(site);
    free(trace);
    free(steps);
}
