#include "tests/config/filter_support.h"

#define MANY 100000

static const struct tq_identity owner = { .names.of = { "u2", "biology", "batch", "" } };

TEST(activate_gives_each_verdict)
{
    static const struct {
        const char *lua;
        struct tq_ruling ruling;
    } cases[] = {
        { ACTIVATE(""), { .kind = TQ_RULING_YES } },
        { ACTIVATE("return start()"), { .kind = TQ_RULING_YES } },
        { ACTIVATE("return block()"), { .kind = TQ_RULING_BLOCK } },
        { ACTIVATE("return block(0)"), { TQ_RULING_BLOCK, 1000, "" } },
        { ACTIVATE("return keep(2.5)"), { TQ_RULING_KEEP, 2500, "" } },
        { ACTIVATE("return hold('10m')"), { TQ_RULING_HOLD, 600000, "" } },
        { ACTIVATE("return fail('not ' .. job.user)"), { TQ_RULING_NO, 0, "not u1" } },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(cases); i++) {
        struct trial trial;
        struct tq_ruling ruling;
        begin_trial(&trial, "", cases[i].lua);
        REQUIRE(activate(&trial, &ruling) == 0);
        CU_ASSERT(ruling.kind == cases[i].ruling.kind &&
                  ruling.delay_ms == cases[i].ruling.delay_ms);
        CU_ASSERT_STRING_EQUAL(ruling.message, cases[i].ruling.message);
        CU_ASSERT(trial.listings == 0 && trial.measurements == 0);
        end_trial(&trial);
    }
}

TEST(activate_reads_the_job_and_the_cluster)
{
    struct trial trial;
    struct tq_ruling ruling;
    begin_trial(
        &trial, "",
        ACTIVATE(
            "assert(job.id == 9 and job.name == 'work' and job.submit == 5 and job.state == "
            "'running')\n"
            "assert(job.cores == 2 and job.memory == 512 and job.using.cores == 3 and job.nodes == "
            "1)\n"
            "assert(job.offered.memory == 32768 and job.growing and not job.backfilled)\n"
            "assert(job.task.cores == 1 and not job.preemptible and cluster.now == 60)\n"
            "assert(cluster.capacity.cores == 48 and cluster.idle.cores == 12 and "
            "cluster.idle.gpus == 1)\n"
            "local large, none = cluster:on('memory>=1T'), cluster:on('ib&gpu')\n"
            "assert(large.capacity.memory == size('1T') and large.idle.cores == 2)\n"
            "assert(none.capacity.cores == 0 and cluster:on(job.task.features).idle.cores == 12)"));
    CU_ASSERT(activate(&trial, &ruling) == 0);
    CU_ASSERT(trial.measurements == 3);
    end_trial(&trial);
}

TEST(both_functions_hold_and_requeue_other_jobs)
{
    static const struct tq_glance jobs[] = {
        { .id = 4, .who = &owner, .state = TQ_JOB_IS_RUNNING, .held.of = { 8000 }, .priority = 2 },
        { .id = 5, .who = &owner, .state = TQ_JOB_IS_WAITING, .template_name = "t", .priority = 1 },
        { .id = 6, .who = &owner, .state = TQ_JOB_IS_HELD, .is_preemptible = true },
    };
    struct trial trial;
    struct tq_ruling ruling;
    begin_trial(
        &trial, "",
        SUBMIT("table.sort(cluster.jobs, function(a, b) return a.priority < b.priority end)\n"
               "local c, b, a = table.unpack(cluster.jobs)\n"
               "assert(a.using.cores == 8 and a.account == 'biology' and a.name == '')\n"
               "assert(b.template == 't' and b.state == 'waiting' and c.state == 'held' and "
               "c.preemptible)\n"
               "b:hold(30) a:requeue() a:requeue('1m')") " " ACTIVATE("cluster.jobs[1]:hold(0)"));
    trial.jobs = jobs;
    trial.job_count = TQ_COUNT_OF(jobs);
    CU_ASSERT(is_accepted(&trial));
    CU_ASSERT(activate(&trial, &ruling) == 0);
    CU_ASSERT_STRING_EQUAL(trial.acts,
                           "hold 5 30000; requeue 4 1000; requeue 4 60000; hold 4 1000; ");
    CU_ASSERT(trial.listings == 2);
    trial.jobs = NULL;
    CU_ASSERT(activate(&trial, &ruling) != 0 && trial.err.kind == TQ_ERROR_FAILURE);
    end_trial(&trial);
}

TEST(slips_in_activate_are_explained)
{
    CU_ASSERT(filter_fails(ACTIVATE("job.priority = 1"), 1, "only submit changes a job"));
    CU_ASSERT(filter_fails(ACTIVATE("job.task.cores = 1"), 1, "only submit changes a job"));
    CU_ASSERT(filter_fails(ACTIVATE("job.task:require('a')"), 1, "only submit changes a job"));
    CU_ASSERT(filter_fails(ACTIVATE("return job.features"), 1, "use that of job.task"));
    CU_ASSERT(filter_fails(ACTIVATE("return reject('no')"), 1, "fail(message), but gave reject()"));
    CU_ASSERT(filter_fails(ACTIVATE("hold(5)"), 1, "write return hold(...)"));
    CU_ASSERT(filter_fails(ACTIVATE("return hold(-1)"), 1, "hold takes at least 0"));
    CU_ASSERT(filter_fails(ACTIVATE("return block('busy')"), 1, "block takes seconds"));
    CU_ASSERT(filter_fails(ACTIVATE("return cluster:on('a&')"), 1, "a name is missing"));
    CU_ASSERT(
        filter_fails(ACTIVATE("return cluster.idle.cpus"), 1, "a set of resources has no field"));
    CU_ASSERT(
        filter_fails(ACTIVATE("return cluster.queue"), 1, "(for a job submitted at 5 s by u1)"));
}

TEST(a_loop_over_a_long_queue_is_within_the_limits)
{
    struct trial trial;
    struct tq_ruling ruling;
    begin_trial(
        &trial, "",
        ACTIVATE(
            "local found = {}\n"
            "for _, other in ipairs(cluster.jobs) do\n"
            "  found[#found + 1] = { job = other, key = other.user .. -other.id } other:hold(1)\n"
            "end\n"
            "table.sort(found, function(a, b) return a.job.id > b.job.id end)\n"
            "return fail(found[1].key)"));
    struct tq_glance *jobs = calloc(MANY, sizeof *jobs);
    REQUIRE(jobs);
    for (size_t i = 0; i < MANY; i++)
        jobs[i] = (struct tq_glance){ .id = i, .who = &owner };
    trial.jobs = jobs;
    trial.job_count = MANY;
    CU_ASSERT(activate(&trial, &ruling) == 0);
    CU_ASSERT_STRING_EQUAL(ruling.message, "u2-99999");
    CU_ASSERT(trial.hold_count == MANY);
    free(jobs);
    end_trial(&trial);
}
