/* Sound histories of jobs with structure, each made wrong by one change to it or to its job. */
#include "tests/sim/checker_history.h"
#include "tests/support/test.h"

#define TWO_NODES "nodes: {n: {count: 2, cores: 4, memory: 8G}}\n"
#define JOB(keys) "{job: j, submit: 0, runtime: 10, " keys "}"

TEST(a_task_waits_for_what_it_depends_on)
{
    struct history chain = { TWO_NODES, "[" JOB("tasks: [{name: x}, {after: [success:x]}]") "]",
                             "0 pass; start a.0 | 10 end a.0 | 10 pass; start a.1 | "
                             "20 end a.1; finish a | 20 done" };
    SOUND(chain);
    SOUND_WITH(chain, "success:", "end:");
    WRONG_WITH(chain, "start a.0", "start a.0; start a.1", "job j, task 2: it goes before a task");
    WRONG_WITH(chain, "success:", "failure:", "before a task");
    WRONG_WITH(chain, "success:", "start:", "was not started");
    WRONG_WITH(chain, "start a.1", "drop a.1 why=dependency", "not broken");
    WRONG_WITH(chain, "end a.0", "end a.0; finish a", "an instance has not ended");
    WRONG_WITH(chain, "; finish a", " | 20 pass", "it was not finished");
    WRONG_WITH(chain, "; finish a", "", "never reached an end");
    WRONG_WITH(chain, "finish a", "finish a outcome=failed", "finished with another outcome");
    WRONG_WITH(chain, "10 end a.0", "10 end a.0 | 10 end a.0 reports=0", "without running");
}

TEST(a_broken_dependency_cancels_and_does_not_fail_the_job)
{
    struct history broken = { TWO_NODES, "[" JOB("tasks: [{name: x}, {after: [failure:x]}]") "]",
                              "0 pass; start a.0 | 10 end a.0; drop a.1 why=dependency; finish a | "
                              "10 pass | 10 done" };
    SOUND(broken);
    WRONG_WITH(broken, "; drop a.1 why=dependency; finish a", "", "was not cancelled");
    WRONG_WITH(broken, "; finish a", "; drop a.1 why=dependency", "dropped, and is not waiting");
    WRONG_WITH(broken, "why=dependency", "why=dependency count=0", "no instance");
    WRONG_WITH(broken, "why=dependency", "why=dependency attempt=2", "not numbered in order");
    WRONG_WITH(broken, "why=dependency", "why=dependency reports=0", "reported once");
    WRONG_WITH(broken, "finish a", "finish a outcome=cancelled", "another outcome");
}

TEST(a_job_waits_for_another)
{
    struct history pair = { TWO_NODES,
                            "[{job: x, submit: 0, runtime: 10}, " JOB("after: [success:x]") "]",
                            "0 pass; start a | 10 end a; finish a | 10 pass; start b" };
    SOUND(pair);
    WRONG_WITH(pair, "start a", "start a; start b", "before a job");
    WRONG_WITH(pair, "success:", "failure:", "before a job");
    WRONG_WITH(pair, "10 pass", "10 hold a", "is not there");
    WRONG_WITH(pair, "10 pass", "9 pass", "time went back");
    WRONG_WITH(pair, "start b", "drop b why=dependency", "not broken");
    WRONG_WITH(pair, "; finish a | 10 pass; start b",
               " outcome=failed; finish a outcome=failed | 10 pass", "was not cancelled");
}

TEST(a_held_job_does_not_start)
{
    struct history held = { TWO_NODES, "[" JOB("hold_until: 5") "]", "0 pass | 5 pass; start a" };
    SOUND(held);
    WRONG_WITH(held, "hold_until: 5", "hold_until: 6", "held");
    WRONG_WITH(held, "hold_until: 5", "hold: true", "held");
    WRONG_WITH(held, "0 pass", "0 hold a", "held");
    SOUND_WITH(held, "0 pass", "0 hold a | 1 release a");
    WRONG_WITH(held, "0 pass", "0 release a | 0 pass", "was not started");
    WRONG_WITH(held, "0 pass", "0 hold b", "does not exist");
}

TEST(retries_are_counted_and_grow)
{
    struct history retry = { TWO_NODES,
                             "[" JOB("limit: 5, memory: 101, retries: 2, retry_memory_factor: 1.5, "
                                     "retry_time_factor: 2") "]",
                             "0 pass; start a | 2 end a outcome=out-of-memory | 2 pass; start a "
                             "attempt=2 memory=152 | "
                             "7 end a outcome=timeout | 7 pass; start a attempt=3 limit=10 "
                             "memory=152 | 17 end a; finish a" };
    SOUND(retry);
    WRONG_WITH(retry, "retries: 2", "retries: 1", "not waiting");
    WRONG_WITH(retry, "attempt=2", "attempt=3", "not numbered in order");
    WRONG_WITH(retry, "attempt=2 memory=152", "attempt=2 memory=151", "other amounts");
    WRONG_WITH(retry, "limit=10", "limit=5", "its limit is not");
    WRONG_WITH(retry, "=timeout", "=timeout; finish a outcome=timeout", "has not ended");
    WRONG_WITH(retry, "7 end a outcome", "6 end a outcome", "nothing gave it");
    WRONG_WITH(retry, "7 end a outcome", "8 end a outcome", "past its deadline");
    WRONG_WITH(retry, "=out-of-memory", "=preempted", "nothing gave it");
    WRONG_WITH(retry, "=timeout", "=timeout; drop a attempt=3 why=memory",
               "unable to run, and could");
}

TEST(a_retry_that_cannot_run_fails_as_the_last_attempt_did)
{
    struct history retry = { TWO_NODES,
                             "[" JOB("memory: 6G, retries: 1, retry_memory_factor: 2") "]",
                             "0 pass; start a | 2 end a outcome=out-of-memory; "
                             "drop a attempt=2 why=memory; finish a outcome=out-of-memory" };
    SOUND(retry);
    WRONG_WITH(retry, "finish a outcome=out-of-memory", "finish a outcome=cancelled",
               "another outcome");
}

TEST(a_sweep_goes_in_order_and_within_its_caps)
{
    struct history sweep = {
        TWO_NODES "licences: {solver: 2}",
        "[" JOB(
            "sweep: 1-3, max_running: 2, max_cores: 2, max_nodes: 2, licences: {solver: 1}") "]",
        "0 pass; start a.0.0; start a.0.1 node=1 | 10 end a.0.0 | 10 pass; start a.0.2 why=keeps"
    };
    SOUND(sweep);
    WRONG_WITH(sweep, "start a.0.1", "start a.0.2", "instance 3: it started before an instance");
    WRONG_WITH(sweep, "start a.0.2", "start a.0.0", "not waiting");
    WRONG_WITH(sweep, "start a.0.2", "start a.0.3", "not waiting");
    WRONG_WITH(sweep, "max_running: 2", "max_running: 1", "max_running");
    WRONG_WITH(sweep, "max_cores: 2", "max_cores: 1", "max_cores");
    WRONG_WITH(sweep, "max_nodes: 2", "max_nodes: 1", "max_nodes");
    WRONG_WITH(sweep, "solver: 2", "solver: 1", "licence is over-allocated");
    WRONG_WITH(sweep, "solver: 1", "solver: 3", "should have been rejected");
    WRONG_WITH(sweep, "sweep:", "cores: 3, sweep:", "should have been rejected");
    WRONG_WITH(sweep, "sweep:", "keep: false, sweep:", "keeps nothing");
    WRONG_WITH(sweep, "node=1", "node=1 why=keeps", "keeps nothing");
    WRONG_WITH(sweep, "0 pass; start a.0.0", "0 submit a; reject a", "fits the empty cluster");
}

TEST(a_job_begins_with_its_minimum)
{
    struct history gang = { TWO_NODES "policy: {backfill: guaranteed}",
                            "[" JOB("sweep: 1-3, min_cores: 2") "]",
                            "0 pass; start a.0.0; start a.0.1" };
    SOUND(gang);
    WRONG_WITH(gang, "min_cores: 2", "min_cores: 3", "min_cores");
    WRONG_WITH(gang, "min_cores: 2", "min_nodes: 2", "min_nodes");
    SOUND_WITH(gang, "1-3, min_cores: 2", "1-2, min_cores: 3");
}

TEST(a_job_keeps_to_one_location)
{
    struct history pair = { "nodes: {n: {count: 2, cores: 4, location: east}, "
                            "m: {cores: 4, location: west}}",
                            "[" JOB("sweep: 1-2") "]", "0 pass; start a.0.0; start a.0.1 node=1" };
    SOUND(pair);
    WRONG_WITH(pair, "node=1", "node=2", "another location");
    WRONG_WITH(pair, "sweep:", "location: west, sweep:", "another location");
    WRONG_WITH(pair, "sweep:", "nodes: 3, sweep:", "should have been rejected");
}

TEST(a_failure_ends_the_job_only_with_fail_fast)
{
    struct history failing = {
        TWO_NODES, "[" JOB("sweep: 1-3, max_running: 2, fail_fast: true") "]",
        "0 pass; start a.0.0; start a.0.1 | 10 end a.0.0 outcome=failed; "
        "stop a.0.1 why=failure outcome=cancelled; drop a.0.2 why=failure | 10 pass | "
        "10 end a.0.1 outcome=cancelled; finish a outcome=failed | 10 done"
    };
    SOUND(failing);
    WRONG_WITH(failing, "fail_fast: true", "fail_fast: false", "does not fail its job");
    WRONG_WITH(failing, "; drop a.0.2 why=failure", "", "some of it goes on");
    WRONG_WITH(failing, "stop a.0.1 why=failure outcome=cancelled; ", "", "some of it goes on");
    WRONG_WITH(failing, "drop a.0.2 why=failure", "start a.0.2", "was cancelled or has failed");
    WRONG_WITH(failing, "drop a.0.2 why=failure", "drop a.0.2 why=cancel", "has not come about");
    WRONG_WITH(failing, "stop a.0.1", "stop a.0.2", "is not running");
    WRONG_WITH(failing, "failure outcome=cancelled", "failure outcome=cancelled by=11", "at once");
    WRONG_WITH(failing, "finish a outcome=failed", "finish a outcome=cancelled", "another outcome");
}

TEST(a_job_ends_at_its_own_limit)
{
    struct history late = { TWO_NODES,
                            "[" JOB("limit: 15, tasks: [{name: x, limit: 10}, {after: [x]}]") "]",
                            "0 pass; start a.0 | 10 end a.0 | 10 pass; start a.1 limit=15 | "
                            "15 pass; stop a.1 why=time outcome=timeout | "
                            "15 end a.1 outcome=timeout; finish a outcome=timeout" };
    SOUND(late);
    WRONG_WITH(late, "15 pass", "14 pass", "has not passed");
    WRONG_WITH(late, "15 pass; stop a.1 why=time outcome=timeout", "20 end a.1",
               "past its job's limit");
    WRONG_WITH(late, "10 pass; start", "15 pass; start", "goes on past");
    WRONG_WITH(late, "limit=15", "limit=10", "its limit is not");
}

TEST(a_requeue_is_asked_for_and_carried_out)
{
    struct history again = { TWO_NODES, "[" JOB("keep: false") "]",
                             "0 pass; start a | 5 requeue a; stop a why=requeue | "
                             "5 end a outcome=preempted | 5 pass; start a attempt=2" };
    SOUND(again);
    WRONG_WITH(again, "5 requeue a", "5 pass", "nobody asked");
    WRONG_WITH(again, "; stop a why=requeue", "", "runs on");
    WRONG_WITH(again, "keep:", "rerunnable: false, keep:", "not waiting");
}

TEST(nodes_are_prepared_before_and_released_after)
{
    struct history roles = {
        TWO_NODES, "[" JOB("tasks: [{name: x}, {type: prepare, retries: 1}, {type: release}]") "]",
        "0 pass; start a.1.0 | 10 end a.1.0 outcome=failed | 10 pass; start a.1.0 attempt=2 | "
        "20 end a.1.0 | 20 pass; start a.0 | 30 end a.0 | 30 pass; start a.2.0 | "
        "40 end a.2.0; finish a | 40 done"
    };
    SOUND(roles);
    SOUND_WITH(roles, "40 end", "35 cancel a | 40 end");
    WRONG_WITH(roles, "start a.1.0 attempt=2", "start a.0", "not prepared");
    WRONG_WITH(roles, "start a.0", "start a.0 node=1", "not prepared");
    WRONG_WITH(roles, "20 pass", "20 down 0 | 20 up 0 | 20 pass", "not prepared");
    WRONG_WITH(roles, "start a.0", "start a.1.0", "has not left");
    WRONG_WITH(roles, "attempt=2", "attempt=3", "not numbered in order");
    WRONG_WITH(roles, "attempt=2", "attempt=2 node=1", "not on the node");
    WRONG_WITH(roles, "retries: 1", "retries: 0", "has failed");
    WRONG_WITH(roles, "start a.0", "start a.0; start a.2.0", "still runs");
    WRONG_WITH(roles, "start a.0", "start a.2.0; start a.0", "being released");
    WRONG_WITH(roles, "start a.2.0", "start a.2.1 node=1", "has not joined");
    WRONG_WITH(roles, "start a.2.0", "start a.2.0 cores=2", "more than a core");
    WRONG_WITH(roles, "; start a.2.0", "; finish a", "not released");
    WRONG_WITH(roles, "; finish a", " outcome=failed | 40 pass; start a.2.0 attempt=2",
               "no retry left");
}

TEST(a_node_that_a_running_job_leaves_is_released_at_once)
{
    struct history left = {
        TWO_NODES, "[" JOB("tasks: [{}, {runtime: 20}, {type: release}]") "]",
        "0 pass; start a.0; start a.1 node=1 | 10 end a.0 | 10 pass; start a.2.0"
    };
    SOUND(left);
    WRONG_WITH(left, "; start a.2.0", "", "not released");
}

TEST(an_altered_job_still_waits_and_fits)
{
    struct history altered = { TWO_NODES "templates: {t: {default: true}}",
                               "[" JOB("tasks: [{name: x}, {after: [failure:x]}]") "]",
                               "0 pass; start a.0 cores=3 limit=50 | 10 end a.0 outcome=failed | "
                               "10 pass; start a.0 attempt=2 | "
                               "20 end a.0 outcome=failed | 20 pass; start a.1 | 30 end a.1; "
                               "finish a outcome=failed | 30 done" };
    SOUND(altered);
    WRONG_WITH(altered, "cores=3", "cores=5", "over-allocated");
    WRONG_WITH(altered, "attempt=2", "attempt=2; start a.1", "before a task");
    WRONG_WITH(altered, "start a.1", "start a.1; start a.0 attempt=3", "not waiting");
    WRONG_WITH(altered, "finish a outcome=failed", "finish a", "another outcome");
}

TEST(no_policy_leaves_a_job_waiting_on_an_idle_cluster)
{
    struct history idle = { TWO_NODES "policy: {priority: wfp}", "[" JOB("keep: false") "]",
                            "0 pass" };
    SOUND(idle);
    WRONG_WITH(idle, "0 pass", "0 pass wake=0", "idle cluster");
}
