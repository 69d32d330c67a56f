#include "tests/config/filter_support.h"

#define SERVICES "queues: {batch: {}, short: {}, long: {}}\nqos: {low: {default: true}, high: {}}\n"
#define ONLY(template) SERVICES "templates: {t: {default: true, " template "}}\n"
#define OUT_OF_BOUNDS(trial, message)                                                              \
    CU_ASSERT(is_rejected((trial), TQ_REASON_TEMPLATE_BOUND, "template \"t\": " message))

static void give_limit(struct tq_task_spec *task, int64_t limit_ms)
{
    task->limit_ms = limit_ms;
    task->is_limit_missing = false;
}

TEST(a_template_is_found_by_name_or_by_default)
{
    struct trial trial;
    begin_trial(&trial, "", NULL);
    trial.spec.template_name = "any";
    CU_ASSERT(is_accepted(&trial));
    end_trial(&trial);

    begin_trial(&trial, "templates: {a: {}, b: {default: true}}", NULL);
    REQUIRE(is_accepted(&trial));
    CU_ASSERT_STRING_EQUAL(trial.draft.spec.template_name, "b");
    trial.spec.template_name = "a";
    REQUIRE(is_accepted(&trial));
    CU_ASSERT_STRING_EQUAL(trial.draft.spec.template_name, "a");
    trial.spec.template_name = "c";
    CU_ASSERT(is_rejected(&trial, TQ_REASON_NO_SUCH_TEMPLATE, "the site has no template \"c\""));
    end_trial(&trial);

    begin_trial(&trial, "templates: {a: {constraints: {min_cores: 2}}}", NULL);
    CU_ASSERT(is_accepted(&trial) && !trial.draft.spec.template_name);
    end_trial(&trial);
}

TEST(a_long_name_is_cut_between_characters)
{
    struct trial trial;
    begin_trial(&trial, "templates: {a: {}}", NULL);
    char *name = repeat("x", "\xC3\xA9", 200, "");
    char *message = repeat("the site has no template \"x", "\xC3\xA9", 19, "\"");
    trial.spec.template_name = name;
    CU_ASSERT(is_rejected(&trial, TQ_REASON_NO_SUCH_TEMPLATE, message));
    free(name);
    free(message);
    end_trial(&trial);
}

TEST(access_is_by_user_or_account)
{
    struct trial trial;
    begin_trial(&trial,
                ONLY("users: [u2], accounts: [science]") "accounts: {science: {}, physics: "
                                                         "{parent: science}}\n"
                                                         "users: {u3: {account: physics}}",
                NULL);
    CU_ASSERT(is_rejected(&trial, TQ_REASON_TEMPLATE_FORBIDDEN,
                          "user \"u1\" may not use template \"t\""));
    trial.credentials.of[TQ_USER] = "u2";
    CU_ASSERT(is_accepted(&trial));
    trial.credentials.of[TQ_USER] = "u3";
    CU_ASSERT(is_accepted(&trial));
    end_trial(&trial);
}

#define ALL_DEFAULTS                                                                               \
    ONLY("defaults: {queue: short, qos: high, location: east, priority: 5, preemptible: false, "   \
         "limit: 1h, cores: 2, memory: 4G, features: ib, prefer: std, exclusive: true, "           \
         "retries: 2, retry_memory_factor: 1.5, max_running: 7, max_cores: 16, max_nodes: 3}")

TEST(defaults_fill_in_what_is_not_stated)
{
    struct trial trial;
    begin_trial(&trial, ALL_DEFAULTS, NULL);
    trial.tasks[0].sweep = (struct tq_sweep){ 1, 100, 1 };
    REQUIRE(is_accepted(&trial));
    const struct tq_draft *draft = &trial.draft;
    const struct tq_task_spec *task = draft->tasks;
    CU_ASSERT_STRING_EQUAL(draft->credentials.of[TQ_QUEUE], "short");
    CU_ASSERT_STRING_EQUAL(draft->credentials.of[TQ_QOS], "high");
    CU_ASSERT_STRING_EQUAL(draft->spec.location, "east");
    CU_ASSERT(draft->priority == 5 && draft->spec.is_not_preemptible);
    CU_ASSERT(draft->spec.most_millicores == 16000 && draft->spec.most_nodes == 3);
    CU_ASSERT(task->limit_ms == TQ_HOUR_MS && !task->is_limit_missing);
    CU_ASSERT(task->request.each.of[TQ_MILLICORES] == 2000 && !task->request.has_default_cores);
    CU_ASSERT(task->request.each.of[TQ_MEMORY_MIB] == 4096 && task->request.exclusive);
    CU_ASSERT_STRING_EQUAL(task->request.features, "ib");
    CU_ASSERT_STRING_EQUAL(task->request.prefer, "std");
    CU_ASSERT(task->retries == 2 && task->retry_memory_millifactor == 1500 &&
              task->most_running == 7);
    CU_ASSERT(trial.tasks[0].is_limit_missing && trial.tasks[0].retries == 0);
    end_trial(&trial);
}

TEST(what_is_stated_stands_even_if_it_is_zero)
{
    struct trial trial;
    begin_trial(&trial, ALL_DEFAULTS, NULL);
    trial.spec.states = TQ_STATES_PRIORITY | TQ_STATES_PREEMPTIBLE;
    trial.credentials.of[TQ_QUEUE] = "long";
    trial.tasks[0].states = TQ_STATES_EXCLUSIVE | TQ_STATES_RETRIES;
    trial.tasks[0].request = (struct tq_request){ .total.of = { 1000, 9 }, .features = "himem" };
    give_limit(trial.tasks, 5);
    REQUIRE(is_accepted(&trial));
    CU_ASSERT(trial.draft.priority == 0 && !trial.draft.spec.is_not_preemptible);
    CU_ASSERT_STRING_EQUAL(trial.draft.credentials.of[TQ_QUEUE], "long");
    CU_ASSERT(trial.draft.tasks->limit_ms == 5 && trial.draft.tasks->retries == 0);
    trial.tasks[0].request.prefer = "std";
    CU_ASSERT(tq_request_equal(&trial.draft.tasks->request, &trial.tasks[0].request));
    trial.spec.states = 0;
    trial.priority = -3;
    CU_ASSERT(is_accepted(&trial) && trial.draft.priority == -3);
    end_trial(&trial);
}

TEST(a_missing_limit_is_never_judged_by_its_stand_in)
{
    struct trial trial;
    begin_trial(&trial, ONLY("constraints: {max_time: 1m}"), NULL);
    CU_ASSERT(is_accepted(&trial) && trial.draft.tasks->limit_ms == TQ_MINUTE_MS);
    trial.spec.limit_ms = 90000;
    OUT_OF_BOUNDS(&trial, "limit 90s is over max_time 1m");
    give_limit(trial.tasks, 1000);
    CU_ASSERT(is_accepted(&trial));
    end_trial(&trial);
    begin_trial(&trial, ONLY("constraints: {min_time: 1h}"), NULL);
    CU_ASSERT(is_accepted(&trial) && trial.draft.tasks->is_limit_missing);
    end_trial(&trial);
}

TEST(each_bound_of_a_task_is_named)
{
    struct trial trial;
    begin_trial(
        &trial,
        ONLY("constraints: {min_time: 10m, max_time: 4h, min_cores: 1, max_cores: 6, max_nodes: 2, "
             "max_memory: 8G, max_gpus: 0, max_retries: 1, exclusive: false, queues: [batch, "
             "short]}"),
        NULL);
    trial.spec.task_count = 2;
    struct tq_task_spec *task = &trial.tasks[1];
    task->request.exclusive = true;
    OUT_OF_BOUNDS(&trial, "task 2: exclusive is true, and must be false");
    task->name = "b";
    task->retries = 2;
    OUT_OF_BOUNDS(&trial, "task \"b\": retries 2 is over max_retries 1");
    task->request.each.of[TQ_MILLIGPUS] = 250;
    OUT_OF_BOUNDS(&trial, "task \"b\": gpus 0.25 is over max_gpus 0");
    task->request.vnodes = 3;
    task->request.each.of[TQ_MEMORY_MIB] = 3072;
    OUT_OF_BOUNDS(&trial, "task \"b\": memory 9G is over max_memory 8G");
    task->request.apart = true;
    OUT_OF_BOUNDS(&trial, "task \"b\": nodes 3 is over max_nodes 2");
    task->request.each.of[TQ_MILLICORES] = 2001;
    OUT_OF_BOUNDS(&trial, "task \"b\": cores 6.003 is over max_cores 6");
    task->request.each.of[TQ_MILLICORES] = 100;
    OUT_OF_BOUNDS(&trial, "task \"b\": cores 0.3 is under min_cores 1");
    give_limit(task, TQ_UNLIMITED_MS);
    OUT_OF_BOUNDS(&trial, "task \"b\": limit unlimited is over max_time 4h");
    give_limit(task, 1500);
    OUT_OF_BOUNDS(&trial, "task \"b\": limit 1.5s is under min_time 10m");
    task->queue = "long";
    OUT_OF_BOUNDS(&trial, "task \"b\": queue \"long\" is not allowed; use batch or short");
    task->role = TQ_TASK_PREPARE;
    CU_ASSERT(is_accepted(&trial));
    end_trial(&trial);
}

TEST(each_bound_of_a_job_is_named_and_none_holds_against_what_is_unstated)
{
    struct trial trial;
    begin_trial(
        &trial,
        ONLY("constraints: {min_priority: 10, max_priority: 20, queues: [short], qos: [high], "
             "locations: [west], preemptible: false, exclusive: true, min_retries: 1}"),
        NULL);
    REQUIRE(is_accepted(&trial));
    CU_ASSERT(trial.draft.priority == 10 && trial.draft.spec.is_not_preemptible);
    CU_ASSERT(trial.draft.tasks->request.exclusive && trial.draft.tasks->retries == 1);
    CU_ASSERT_STRING_EQUAL(trial.draft.spec.location, "west");
    trial.spec.states = TQ_STATES_PREEMPTIBLE;
    OUT_OF_BOUNDS(&trial, "preemptible is true, and must be false");
    trial.spec.states |= TQ_STATES_PRIORITY;
    OUT_OF_BOUNDS(&trial, "priority 0 is under min_priority 10");
    trial.spec.location = "east";
    OUT_OF_BOUNDS(&trial, "location \"east\" is not allowed; use west");
    trial.credentials.of[TQ_QOS] = "low";
    OUT_OF_BOUNDS(&trial, "qos \"low\" is not allowed; use high");
    trial.credentials.of[TQ_QUEUE] = "batch";
    OUT_OF_BOUNDS(&trial, "queue \"batch\" is not allowed; use short");
    end_trial(&trial);
}

TEST(bounds_count_what_the_queue_will_give)
{
    struct trial trial;
    begin_trial(&trial,
                "queues: {batch: {default_cores: 4}}\n"
                "templates: {t: {default: true, constraints: {max_cores: 2}}}",
                NULL);
    OUT_OF_BOUNDS(&trial, "cores 4 is over max_cores 2");
    end_trial(&trial);
}

TEST(nodes_are_the_fewest_that_hold_the_request)
{
    struct trial trial;
    begin_trial(&trial, ONLY("constraints: {min_nodes: 2, max_nodes: 2}"), NULL);
    trial.tasks[0].request.vnodes = 8;
    OUT_OF_BOUNDS(&trial, "nodes 1 is under min_nodes 2");
    trial.tasks[0].request.vnodes = 16;
    CU_ASSERT(is_accepted(&trial));
    trial.tasks[0].request = (struct tq_request){ .total.of = { 17000 } };
    OUT_OF_BOUNDS(&trial, "nodes 3 is over max_nodes 2");
    end_trial(&trial);
}

TEST(max_cores_caps_a_job_of_several_instances)
{
    struct trial trial;
    begin_trial(&trial, ONLY("defaults: {max_cores: 2}, constraints: {max_cores: 8, max_nodes: 4}"),
                NULL);
    trial.tasks[0].request = (struct tq_request){ .each.of = { 3000 }, .vnodes = 1 };
    CU_ASSERT(is_accepted(&trial) && tq_job_spec_is_plain(&trial.draft.spec));
    trial.tasks[0].request.vnodes = 100;
    trial.tasks[0].is_loose = true;
    REQUIRE(is_accepted(&trial));
    CU_ASSERT(trial.draft.spec.most_millicores == 3000 && trial.draft.spec.most_nodes == 4);
    trial.spec.least_millicores = 9000;
    OUT_OF_BOUNDS(&trial, "its min_cores 9 is over max_cores 8");
    trial.spec.least_millicores = 0;
    trial.spec.most_nodes = 5;
    OUT_OF_BOUNDS(&trial, "its max_nodes 5 is over max_nodes 4");
    end_trial(&trial);
}

TEST(required_features_and_locations_are_joined)
{
    struct trial trial;
    begin_trial(&trial, ONLY("constraints: {features: ib, locations: [east, west]}"), NULL);
    trial.tasks[0].request.features = "std|gpu";
    REQUIRE(is_accepted(&trial));
    CU_ASSERT_STRING_EQUAL(trial.draft.tasks->request.features,
                           "(std|gpu)&(ib&(location=east|location=west))");
    trial.spec.location = "west";
    trial.tasks[0].request.features = NULL;
    REQUIRE(is_accepted(&trial));
    CU_ASSERT_STRING_EQUAL(trial.draft.tasks->request.features, "ib");
    char *opened = repeat("", "(", 64, "a|b");
    char *deepest = repeat(opened, ")", 64, "");
    trial.tasks[0].request.features = deepest;
    OUT_OF_BOUNDS(&trial, "with the required features, brackets are nested more than 64 deep");
    free(opened);
    free(deepest);
    end_trial(&trial);
}

TEST(the_steps_come_in_order)
{
    struct trial trial;
    begin_trial(
        &trial,
        "templates:\n  a: {default: true, users: [u9]}\n"
        "  t: {defaults: {priority: 3}, constraints: {max_priority: 5}, filter: {lua: '" SUBMIT(
            "job.priority = job.priority * 2") "'}}",
        SUBMIT("assert(job.template == 'a' and job.priority == 0) job.template = 't'"));
    OUT_OF_BOUNDS(&trial, "priority 6 is over max_priority 5");
    end_trial(&trial);
}

TEST(a_templates_filter_cannot_leave_it)
{
    struct trial trial;
    begin_trial(&trial, ONLY("filter: {lua: '" SUBMIT("job.template = nil") "'}"), NULL);
    CU_ASSERT(vet(&trial) != 0);
    ASSERT_CONTAINS(trial.err.cause, "only the cluster's filter may");
    end_trial(&trial);
}

static int ask_for_no_cores(void *self, struct tq_draft *job, const struct tq_outlook *outlook,
                            struct tq_ruling *ruling, struct tq_error *err)
{
    (void)self, (void)outlook, (void)ruling, (void)err;
    job->tasks->request.each.of[TQ_MILLICORES] = 0;
    return 0;
}

TEST(no_filter_can_pass_on_a_malformed_job)
{
    struct trial trial;
    begin_trial(&trial, "", NULL);
    trial.config->rules.filter = &(struct tq_filter){ .submit = ask_for_no_cores };
    CU_ASSERT(vet(&trial) != 0);
    CU_ASSERT_STRING_EQUAL(trial.err.cause,
                           "a filter left the job malformed: it asks for no cores");
    end_trial(&trial);
}
