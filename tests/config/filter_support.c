#include "tests/config/filter_support.h"

#include <stdio.h>

#include "core/features.h"

#define NODE_MILLICORES 8000

static void measure(void *self, const char *features, struct tq_resources *idle,
                    struct tq_resources *capacity)
{
    struct trial *trial = self;
    const struct tq_site *site = &trial->config->site;
    trial->measurements++;
    *idle = *capacity = (struct tq_resources){ { 0 } };
    for (size_t i = 0; i < site->class_count; i++) {
        for (int r = 0; tq_features_match(features, &site->classes[i]) && r < TQ_RESOURCE_COUNT;
             r++) {
            capacity->of[r] += site->classes[i].count * site->classes[i].capacity.of[r];
            idle->of[r] = capacity->of[r] / 4;
        }
    }
}

static const struct tq_glance *list_jobs(void *self, size_t *count)
{
    struct trial *trial = self;
    trial->listings++;
    *count = trial->job_count;
    return trial->jobs;
}

static bool note_act(struct trial *trial, const char *act, uint64_t job, int64_t time_ms)
{
    size_t used = strlen(trial->acts);
    snprintf(trial->acts + used, sizeof trial->acts - used, "%s %d %d; ", act, (int)job,
             (int)time_ms);
    return true;
}

static bool hold(void *self, uint64_t job, int64_t duration_ms)
{
    ((struct trial *)self)->hold_count++;
    return note_act(self, "hold", job, duration_ms);
}

static bool requeue(void *self, uint64_t job, int64_t hold_ms)
{
    return note_act(self, "requeue", job, hold_ms);
}

static int64_t fewest_nodes(void *self, const struct tq_request *request)
{
    (void)self;
    return tq_divide_up(tq_request_amount(request, TQ_MILLICORES), NODE_MILLICORES);
}

static struct tq_config *load_site(const char *site, const char *lua, struct tq_error *err)
{
    char *yaml;
    char *setting = NULL;
    REQUIRE(asprintf(&yaml, FILTER_NODES "%s", site) > 0);
    REQUIRE(!lua || asprintf(&setting, "policy.filter=%s", test_text_file("filter.lua", lua)) > 0);
    struct tq_config *config =
        try_load((struct layers){ .files = { yaml }, .settings = { setting } }, err);
    free(yaml);
    free(setting);
    return config;
}

static void show(const struct tq_error *err)
{
    printf("\n%s:%lu: %s\n", err->file, err->line, err->cause);
}

static bool try_trial(struct trial *trial, const char *site, const char *lua)
{
    static const struct tq_glance no_jobs[1];
    *trial = (struct trial){
        .spec = { .name = "work", .tasks = trial->tasks, .task_count = 1 },
        .credentials.of[TQ_USER] = "u1",
        .jobs = no_jobs,
        .outlook = { .now_ms = TRIAL_NOW_MS,
                     .self = trial,
                     .measure = measure,
                     .jobs = list_jobs,
                     .hold = hold,
                     .requeue = requeue,
                     .fewest_nodes = fewest_nodes },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(trial->tasks); i++)
        trial->tasks[i] = (struct tq_task_spec){
            .request = { .each.of = { TQ_MILLI }, .vnodes = 1, .has_default_cores = true },
            .limit_ms = HIDDEN_RUNTIME_MS,
            .predicted_ms = HIDDEN_RUNTIME_MS,
            .is_limit_missing = true,
        };
    trial->config = load_site(site, lua, &trial->err);
    return trial->config && tq_directory_init(&trial->directory, &trial->config->rules);
}

void begin_trial(struct trial *trial, const char *site, const char *lua)
{
    bool has_begun = try_trial(trial, site, lua);
    if (!has_begun)
        show(&trial->err);
    REQUIRE(has_begun);
}

void end_trial(struct trial *trial)
{
    tq_draft_free(&trial->draft);
    tq_directory_free(&trial->directory);
    tq_config_destroy(trial->config);
}

int vet(struct trial *trial)
{
    tq_draft_free(&trial->draft);
    REQUIRE(tq_draft_init(&trial->draft, &trial->spec, &trial->credentials, trial->priority));
    REQUIRE(tq_job_spec_check(&trial->spec, &trial->err) == 0);
    int status =
        tq_vet(&trial->directory, &trial->outlook, &trial->draft, &trial->vetting, &trial->err);
    if (status == 0 && trial->vetting.rejection == TQ_REASON_COUNT)
        REQUIRE(tq_job_spec_check(&trial->draft.spec, &trial->err) == 0);
    return status;
}

int activate(struct trial *trial, struct tq_ruling *ruling)
{
    const struct tq_filter *filter = trial->config->rules.filter;
    struct tq_identity who = tq_directory_identify(&trial->directory, &trial->credentials);
    struct tq_activation activation = {
        .job = { .id = 9,
                 .name = "work",
                 .who = &who,
                 .priority = trial->priority,
                 .submit_ms = 5000,
                 .state = TQ_JOB_IS_RUNNING,
                 .held.of = { 3000 },
                 .asked.of = { 2000, 512 } },
        .task = trial->tasks,
        .offered.of = { 8000, 32768 },
        .node_count = 1,
        .is_growth = true,
    };
    *ruling = (struct tq_ruling){ 0 };
    return filter->activate(filter->self, &activation, &trial->outlook, ruling, &trial->err);
}

bool is_rejected(struct trial *trial, enum tq_reason reason, const char *message)
{
    if (vet(trial) != 0) {
        show(&trial->err);
        return false;
    }
    if (trial->vetting.rejection == reason && strcmp(trial->vetting.message, message) == 0)
        return true;
    printf("\nreason %d: %s\n", (int)trial->vetting.rejection, trial->vetting.message);
    return false;
}

bool is_accepted(struct trial *trial)
{
    return is_rejected(trial, TQ_REASON_COUNT, "");
}

static bool is_as_expected(const struct tq_error *err, unsigned long line, const char *cause_part)
{
    if (err->kind == TQ_ERROR_INPUT && strstr(err->file, "filter.lua") && err->line == line &&
        strstr(err->cause, cause_part))
        return true;
    show(err);
    return false;
}

bool filter_fails(const char *lua, unsigned long line, const char *cause_part)
{
    struct trial trial;
    struct tq_ruling ruling;
    if (!try_trial(&trial, "", lua))
        return is_as_expected(&trial.err, line, cause_part);
    bool has_failed = true;
    for (int call = 0; has_failed && call < 2; call++)
        has_failed =
            (trial.config->rules.filter->submit ? vet(&trial) : activate(&trial, &ruling)) != 0 &&
            is_as_expected(&trial.err, line, cause_part);
    end_trial(&trial);
    return has_failed;
}
