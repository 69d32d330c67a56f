#include "tests/config/filter_support.h"

#define MANY 100000

TEST(submit_reads_the_job_with_the_sites_defaults)
{
    struct trial trial;
    begin_trial(
        &trial, "queues: {batch: {}}\nusers: {u1: {account: physics}}",
        SUBMIT("assert(job.name == 'work' and job.user == 'u1' and job.account == 'physics')\n"
               "assert(job.queue == 'batch' and job.qos == '' and job.template == '')\n"
               "assert(job.priority == -4 and job.preemptible and job.keep and not job.hold)\n"
               "assert(job.max_cores == 64 and job.min_cores == nil and job.whole_limit == nil)\n"
               "assert(job.cores == 20 and job.memory == 600 and job.gpus == 0)\n"
               "local a, b, c = table.unpack(job.tasks)\n"
               "assert(a.name == 'a' and a.cores == 1 and a.total_cores == 3 and a.vnodes == 3)\n"
               "assert(a.memory == 200 and a.limit == 1.5 and a.licences.sim == 2 and a.features "
               "== '')\n"
               "assert(b.name == '' and b.cores == 5 and b.total_cores == 20 and b.nodes == 4)\n"
               "assert(b.instances == 5 and b.retry_time_factor == 1 and b.rerunnable)\n"
               "assert(c.type == 'release' and a == job.tasks[1] and a ~= b)"));
    trial.priority = -4;
    trial.spec.task_count = 3;
    trial.spec.most_millicores = 64000;
    trial.tasks[0] = (struct tq_task_spec){ .name = "a",
                                            .request = { .each.of = { 1000, 200 }, .vnodes = 3 },
                                            .limit_ms = 1500,
                                            .licences = &(struct tq_licence_need){ "sim", 2 },
                                            .licence_count = 1 };
    trial.tasks[1].request = (struct tq_request){ .total.of = { 20000 }, .vnodes = 4 };
    trial.tasks[1].sweep = (struct tq_sweep){ 1, 9, 2 };
    trial.tasks[2].role = TQ_TASK_RELEASE;
    trial.tasks[2].request.each.of[TQ_MILLICORES] = 99000;
    CU_ASSERT(is_accepted(&trial));
    end_trial(&trial);
}

TEST(a_missing_limit_is_nil)
{
    struct trial trial;
    struct tq_ruling ruling;
    begin_trial(
        &trial, "",
        SUBMIT(
            "assert(job.limit == nil and job.tasks[1].limit == nil)\n"
            "job.whole_limit = 5 assert(job.limit == 5 and job.tasks[1].limit == 5)") " " ACTIVATE("assert(job.limit == nil and job.task.limit == nil)"));
    CU_ASSERT(is_accepted(&trial));
    CU_ASSERT(activate(&trial, &ruling) == 0);
    end_trial(&trial);
    CU_ASSERT(filter_fails(SUBMIT("return job.tasks[1].predicted"), 1, "a task has no field"));
}

TEST(submit_changes_the_job)
{
    struct trial trial;
    begin_trial(
        &trial, "",
        SUBMIT("job.queue, job.qos, job.account, job.location = 'q', 'o', 'a', 'east'\n"
               "job.priority, job.preemptible, job.keep, job.hold = 7, false, false, true\n"
               "job.hold_until, job.whole_limit = cluster.now + 1, '2h'\n"
               "job.min_cores, job.max_cores, job.min_nodes, job.max_nodes = 0.5, nil, 1, 2"));
    trial.spec.most_millicores = 1000;
    REQUIRE(is_accepted(&trial));
    const struct tq_job_spec *spec = &trial.draft.spec;
    CU_ASSERT_STRING_EQUAL(trial.draft.credentials.of[TQ_QUEUE], "q");
    CU_ASSERT_STRING_EQUAL(trial.draft.credentials.of[TQ_QOS], "o");
    CU_ASSERT_STRING_EQUAL(trial.draft.credentials.of[TQ_ACCOUNT], "a");
    CU_ASSERT_STRING_EQUAL(spec->location, "east");
    CU_ASSERT(trial.draft.priority == 7 && spec->is_not_preemptible && spec->gives_back &&
              spec->is_held);
    CU_ASSERT(spec->states == (TQ_STATES_PRIORITY | TQ_STATES_PREEMPTIBLE));
    CU_ASSERT(spec->hold_until_ms == 61000 && spec->limit_ms == 2 * TQ_HOUR_MS);
    CU_ASSERT(spec->least_millicores == 500 && spec->most_millicores == 0);
    CU_ASSERT(spec->least_nodes == 1 && spec->most_nodes == 2);
    end_trial(&trial);
}

TEST(submit_changes_tasks)
{
    struct trial trial;
    begin_trial(
        &trial, "",
        SUBMIT("local a, b, c = table.unpack(job.tasks)\n"
               "assert(job.cores == 20) b.cores = 2.5 assert(job.cores == 2.5)\n"
               "a.cores, a.memory, a.disk, a.gpus, a.nodes = 1, '1.5G', 0.2, 0.25, 2\n"
               "a.features, a.prefer, a.queue = 'std|gpu', 'gpu', 'q' a:require('ib')\n"
               "a.limit, a.retries, a.retry_memory_factor, a.max_running = math.huge, 3, 2, 4\n"
               "a.exclusive, a.fail_fast, a.rerunnable = true, true, false\n"
               "c.total_memory = size('1G') c.limit = duration('1m') / 2 c:require('ib')"));
    trial.spec.task_count = 3;
    trial.tasks[1].request = (struct tq_request){ .total.of = { 20000 } };
    REQUIRE(is_accepted(&trial));
    const struct tq_task_spec *tasks = trial.draft.tasks;
    const struct tq_request wanted[] = {
        { .each.of = { 1000, 1536, 1, 250 },
          .vnodes = 2,
          .apart = true,
          .exclusive = true,
          .features = "(std|gpu)&ib",
          .prefer = "gpu" },
        { .each.of = { 2500 }, .vnodes = 1 },
        { .each.of = { 1000 }, .total.of = { 0, 1024 }, .vnodes = 1, .features = "ib" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(wanted); i++)
        CU_ASSERT(tq_request_equal(&tasks[i].request, &wanted[i]));
    CU_ASSERT(!tasks[0].request.has_default_cores && tasks[2].request.has_default_cores);
    CU_ASSERT_STRING_EQUAL(tasks[0].queue, "q");
    CU_ASSERT(tasks[0].limit_ms == TQ_UNLIMITED_MS && !tasks[0].is_limit_missing &&
              tasks[2].limit_ms == 30000);
    CU_ASSERT(tasks[0].retries == 3 && tasks[0].retry_memory_millifactor == 2000 &&
              tasks[0].most_running == 4);
    CU_ASSERT(tasks[0].fails_job && tasks[0].is_not_rerunnable);
    CU_ASSERT(tasks[0].states == (TQ_STATES_EXCLUSIVE | TQ_STATES_RETRIES));
    end_trial(&trial);
}

TEST(a_rejection_carries_one_line_of_text)
{
    struct trial trial;
    begin_trial(&trial, "",
                SUBMIT("if job.priority == 1 then return reject(job.name:sub(1, 2)) end\n"
                       "if job.priority == 0 then return reject(job.name) end return accept()"));
    trial.spec.name = "a\nb\033";
    CU_ASSERT(is_rejected(&trial, TQ_REASON_FILTER, "a b "));
    char *name = repeat("xy", "\xC3\xA9", 5000, "");
    char *message = repeat("xy", "\xC3\xA9", 126, "");
    trial.spec.name = name;
    CU_ASSERT(is_rejected(&trial, TQ_REASON_FILTER, message));
    trial.spec.name = name + 1;
    trial.priority = 1;
    CU_ASSERT(is_rejected(&trial, TQ_REASON_FILTER, "y?"));
    trial.priority = 2;
    CU_ASSERT(is_accepted(&trial));
    free(name);
    free(message);
    end_trial(&trial);
}

TEST(slips_are_explained)
{
    static const char *const cases[][2] = {
        { "job.priorty = 1", "the job has no field \"priorty\"; the nearest is \"priority\"" },
        { "return job.features", "use that of each task in job.tasks" },
        { "job.cores = 2", "set that of each task in job.tasks" },
        { "job.user = 'u2'", "cannot set \"user\" of the job" },
        { "cluster.idle.cores = 1", "cannot set \"cores\"" },
        { "return job[1]", "have names, and this is a number" },
        { "job.tasks[1].memroy = 1", "the nearest is \"memory\"" },
        { "job.tasks[1].memory = 'lots'",
          "memory takes MiB, or a size such as \"64G\", and was given \"lots\"" },
        { "job.tasks[1].cores = 0", "cores takes at least 0.001, and was given 0" },
        { "job.tasks[1].cores = 0/0", "cores takes a number" },
        { "job.tasks[1].retries = 1.5", "retries takes a whole number" },
        { "job.tasks[1].retries = 1e300", "retries takes at most 1000" },
        { "job.tasks[1].limit = nil", "was given nil" },
        { "job.tasks[1].exclusive = 1", "takes true or false" },
        { "job.tasks[1].features = 'a b'", "names must be joined by & or |" },
        { "job.tasks[1].require('a')", "with a colon" },
        { "job.queue = {}", "queue takes a string, and was given a table" },
        { "job.queue = 'a\\0b'", "UTF-8" },
        { "job.queue = '\\xC3'", "UTF-8" },
        { "reject('no')", "write return reject(...)" },
        { "reject('no') return accept()", "write return reject(...)" },
        { "return reject()", "reject takes a message" },
        { "return accept(job)", "accept takes no argument" },
        { "return hold(5)", "accept() or reject(message), but gave hold()" },
        { "return false", "but gave a boolean" },
        { "return reject", "but gave a function" },
        { "return rejetc('no')", "did you mean reject?" },
        { "seen = job", "keeps nothing between calls" },
        { "while true do end", "1 million instructions (for a job submitted at 60 s by u1)" },
        { "while true do job.tasks[1]:require('a') end",
          "and 2000 for each task or job that it lists" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        char *lua = repeat("function submit(job, cluster)\n", cases[i][0], 1, " end");
        CU_ASSERT(filter_fails(lua, 2, cases[i][1]));
        free(lua);
    }
    CU_ASSERT(filter_fails("local n = 0\n" SUBMIT("\nn = n + 1\n"), 3, "cannot set \"n\""));
    CU_ASSERT(filter_fails(SUBMIT("table.remove(job.tasks)"), 0, "not add, remove or replace"));
    CU_ASSERT(filter_fails(SUBMIT("job.tasks[1] = {}"), 0, "not add, remove or replace"));
    CU_ASSERT(filter_fails(SUBMIT("job.min_cores, job.max_cores = 2, 1"), 0,
                           "submit left the job malformed: min_cores is more than max_cores"));
}

TEST(a_filter_must_define_one_of_its_functions)
{
    CU_ASSERT(filter_fails("local " SUBMIT(""), 1, "must define function submit(job, cluster) or"));
    CU_ASSERT(filter_fails(SUBMIT("") " function activte() end", 1, "did you mean activate?"));
    CU_ASSERT(filter_fails("submit = 1", 1, "submit must be a function"));
}

TEST(a_loop_over_many_tasks_is_within_the_limits)
{
    struct trial trial;
    begin_trial(&trial, "",
                "local never = reject('no')\n" SUBMIT(
                    "for i, task in pairs(job.tasks) do\n"
                    "  if not task.name:match('^(%a+)_%d+') or cluster:on('ib').idle.cores == 0 "
                    "then return never end\n"
                    "  task.queue = 'queue of task ' .. i task:require('ib')\n"
                    "end"));
    struct tq_task_spec *tasks = calloc(MANY, sizeof *tasks);
    REQUIRE(tasks);
    trial.tasks[0].name = "align_12345";
    for (size_t i = 0; i < MANY; i++)
        tasks[i] = trial.tasks[0];
    trial.spec = (struct tq_job_spec){ .tasks = tasks, .task_count = MANY };
    REQUIRE(is_accepted(&trial));
    CU_ASSERT_STRING_EQUAL(trial.draft.tasks[MANY - 1].queue, "queue of task 100000");
    CU_ASSERT(trial.measurements == 1 && trial.listings == 0);
    free(tasks);
    end_trial(&trial);
}
