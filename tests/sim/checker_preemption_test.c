/* Sound histories of preemption, each made wrong by one change to it, its jobs or its rules. */
#include "tests/sim/checker_history.h"
#include "tests/support/test.h"

#define ONE_NODE "nodes: {n: {cores: 4, memory: 8G}}\n"
#define RULES(rules) "policy: {preemption: [" rules "]}\n"
#define LOW(keys) "{job: low, submit: 0, runtime: 100, user: u1, " keys "}"
#define HIGH(keys) "{job: high, submit: 10, runtime: 20, priority: 5, " keys "}"
#define POOLS "pools: {p: {}, q: {weight: 1}}\nqueues: {qp: {pool: p}, qq: {pool: q}}\n"

TEST(a_victim_goes_by_its_rule)
{
    struct history taking = {
        ONE_NODE RULES("{mode: requeue, grace: 5}"), "[" LOW("cores: 3") ", " HIGH("cores: 2") "]",
        "0 pass; start a | 10 pass; stop a for=b by=15 | "
        "15 end a outcome=preempted | 15 pass; start b | 35 end b; finish b | "
        "35 pass; start a attempt=2 | 135 end a; finish a | 135 done"
    };
    SOUND(taking);
    WRONG_WITH(taking, "{mode:", "{of: {user: u2}, mode:", "no rule matches");
    WRONG_WITH(taking, "{mode:", "{by: {user: u1}, mode:", "no rule matches");
    WRONG_WITH(taking, "{mode:", "{of: {user: u1}, mode: none}, {mode:", "another mode");
    SOUND_WITH(taking, "{mode:", "{of: {user: u2}, mode: none}, {mode:");
    WRONG_WITH(taking, "requeue, grace: 5", "graceful", "another mode");
    WRONG_WITH(taking, "requeue", "checkpoint", "another mode");
    WRONG_WITH(taking, "requeue", "cancel", "nothing is left of it");
    WRONG_WITH(taking, "grace: 5", "grace: 6", "another grace");
    SOUND_WITH(taking, "grace: 5", "grace: 5, min_run: 10");
    WRONG_WITH(taking, "grace: 5", "grace: 5, min_run: 11", "min_run");
    WRONG_WITH(taking, "priority: 5", "priority: 0", "neither a lower rank");
    WRONG_WITH(taking, "user: u1", "preemptible: false", "may not be");
    WRONG_WITH(taking, "15 end a", "16 end a", "past its deadline");
    WRONG_WITH(taking, "15 end a", "14 end a", "nothing gave it");
    WRONG_WITH(taking, "by=15", "by=15; start b", "over-allocated");
    WRONG_WITH(taking, "by=15", "by=15 | 11 pass; stop a for=b by=16", "under notice");
}

TEST(a_taker_must_need_its_victims_and_be_free_to_start)
{
    struct history taking = { ONE_NODE RULES("{mode: requeue}"),
                              "[" LOW("sweep: 1-3") ", " HIGH("cores: 2") "]",
                              "0 pass; start a.0.0; start a.0.1; start a.0.2 | "
                              "10 pass; stop a.0.2 for=b" };
    SOUND(taking);
    WRONG_WITH(taking, "for=b", "for=b; stop a.0.1 for=b", "could have been spared");
    WRONG_WITH(taking, "cores: 2", "cores: 1", "job high: it preempts, and fits without");
    WRONG_WITH(taking, "cores: 2", "cores: 3", "cannot start even so");
    WRONG_WITH(taking, "cores: 2", "cores: 2, hold: true", "job high: it goes while");
    WRONG_WITH(taking, "for=b", "for=a", "not waiting");
    WRONG_WITH(taking, "policy: {", "policy: {limits: [{max_jobs: 3}], ", "over a limit");
    WRONG_WITH(taking, "requeue", "requeue, scope: job", "the rest of its job");
}

TEST(a_rule_holds_on_its_nodes_and_may_take_a_whole_job_from_there)
{
    struct history whole = {
        "nodes: {n: {cores: 1}, m: {cores: 1}}\n" RULES("{features: n, mode: requeue, scope: job}"),
        "[" LOW("sweep: 1-2") ", " HIGH("cores: 1") "]",
        "0 pass; start a.0.0; start a.0.1 node=1 | 10 pass; stop a.0.0 for=b; stop a.0.1 for=b"
    };
    SOUND(whole);
    WRONG_WITH(whole, "stop a.0.1", "stop a.0.0", "twice at once");
    WRONG_WITH(whole, "stop a.0.0 for=b; ", "", "no rule matches");
}

TEST(under_fcfs_only_the_first_takes)
{
    struct history second = { ONE_NODE "policy: {backfill: easy, preemption: {mode: requeue}}",
                              "[" LOW("cores: 4") ", " HIGH("cores: 2") ", " HIGH("cores: 1") "]",
                              "0 pass; start a | 10 pass; stop a for=c" };
    SOUND(second);
    WRONG_WITH(second, "easy", "fcfs", "not the first");
}

TEST(tasks_have_the_ranks_of_their_queues)
{
    struct history ranks = {
        ONE_NODE RULES("{mode: requeue}") "queues: {slow: {}, fast: {priority: 1}}",
        "[" LOW("cores: 4, priority: 9") ", " HIGH("tasks: [{queue: fast}, {}]") "]",
        "0 pass; start a | 10 pass; stop a for=b.0"
    };
    SOUND(ranks);
    WRONG_WITH(ranks, "for=b.0", "for=b.1", "neither a lower rank");
}

TEST(a_suspended_attempt_keeps_all_but_its_cores)
{
    struct history sleep = {
        ONE_NODE RULES("{mode: suspend, max_preemptions: 2}") "licences: {solver: 2}",
        "[" LOW("cores: 4, memory: 4G, licences: {solver: 1}") ", " HIGH(
            "cores: 2, memory: 3G, licences: {solver: 1}") ", {job: x, submit: 40, runtime: 10, "
                                                           "priority: 5}]",
        "0 pass; start a | 10 pass; suspend a for=b; start b | 30 end b; finish b | "
        "30 pass; resume a by=120 | 40 pass; suspend a for=c; start c | 50 end c; finish c | "
        "50 pass; resume a by=130 | 130 end a slept=30; finish a | 130 done"
    };
    SOUND(sleep);
    WRONG_WITH(sleep, "start b", "start b memory=5000", "over-allocated");
    WRONG_WITH(sleep, "memory: 3G", "memory: 5G", "cannot start even so");
    WRONG_WITH(sleep, "solver: 2", "solver: 1", "licence");
    WRONG_WITH(sleep, "start b", "start b; resume a by=100", "over-allocated");
    WRONG_WITH(sleep, "by=120", "by=100", "has not moved");
    WRONG_WITH(sleep, "by=120", "by=120; resume a by=120", "is not suspended");
    WRONG_WITH(sleep, "max_preemptions: 2", "max_preemptions: 1", "max_preemptions");
    WRONG_WITH(sleep, "max_preemptions: 2", "max_preemptions: 1, scope: job", "max_preemptions");
    WRONG_WITH(sleep, "slept=30", "slept=20", "suspended for another time");
    WRONG_WITH(sleep, "30 pass; resume a by=120", "30 end a slept=20 outcome=failed",
               "while it was suspended");
}

TEST(a_pool_takes_back_its_guarantee_and_no_more)
{
    struct history lent = { ONE_NODE POOLS RULES("{mode: requeue}"),
                            "[" LOW("sweep: 1-4, priority: 9, queue: qp") ", " HIGH(
                                "cores: 2, queue: qq") "]",
                            "0 pass; start a.0.0; start a.0.1; start a.0.2; start a.0.3 | "
                            "10 pass; stop a.0.3 for=b; stop a.0.2 for=b" };
    SOUND(lent);
    WRONG_WITH(lent, "p: {}", "p: {weight: 3}", "neither a lower rank nor lent cores");
    WRONG_WITH(lent, "queue: qq", "queue: qp", "neither a lower rank");
    struct history ranked = lent;
    ranked.jobs = "[" LOW("sweep: 1-4, queue: qp") ", " HIGH("cores: 2, queue: qq") "]";
    SOUND(ranked);
    WRONG_WITH(ranked, "p: {}", "p: {weight: 3}", "below its guarantee");
}

TEST(a_job_within_its_guarantee_goes_first)
{
    struct history order = { ONE_NODE POOLS,
                             "[" LOW("cores: 3, priority: 9, queue: qp, keep: false") ", " LOW(
                                 "cores: 2, queue: qq") "]",
                             "0 pass; start b why=first" };
    SOUND(order);
    WRONG_WITH(order, "; start b why=first", "", "was not started");
    WRONG_WITH(order, "cores: 3", "cores: 2", "and is not");
}

/* Nothing is known of the ranks of jobs that a template may have changed. */
TEST(preemption_may_not_go_round)
{
    struct history loop = {
        ONE_NODE RULES("{mode: requeue}") "templates: {t: {default: true}}",
        "[" LOW("cores: 4") ", " HIGH("cores: 4") "]",
        "0 pass; start a | 10 pass; stop a for=b | 10 end a outcome=preempted | "
        "10 pass; start b | 11 pass; stop b for=a | 11 end b outcome=preempted | "
        "11 pass; start a attempt=2 | 12 up 0 | 12 pass; stop a for=b"
    };
    SOUND(loop);
    WRONG_WITH(loop, "12 up 0 | ", "", "loop");
}
