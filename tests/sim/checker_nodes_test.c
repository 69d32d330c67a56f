/* Sound histories of nodes that change and of work that is lost, each made wrong by one change. */
#include "tests/sim/checker_history.h"
#include "tests/support/test.h"

#define TWO_NODES "nodes: {n: {count: 2, cores: 4, features: old}}\n"
#define JOB(keys) "[{job: j, submit: 0, runtime: 50, limit: 60, " keys "}]"

static const struct history failure = {
    TWO_NODES "sim: {launch_delay: 2}", JOB("checkpoint_every: 20"),
    "0 pass; start a | 27 down 0; stop a why=down outcome=node-failed | "
    "27 end a outcome=node-failed launch=2 lost=5 | 27 pass; start a attempt=2 node=1 | "
    "59 end a launch=2; finish a | 59 done"
};

TEST(nothing_starts_or_stays_on_a_node_that_is_down)
{
    SOUND(failure);
    WRONG_WITH(failure, "node=1", "node=0", "node that is down");
    WRONG_WITH(failure, "27 pass", "27 drain 1 | 27 pass", "drained");
    SOUND_WITH(failure, "27 pass", "27 drain 1 | 27 up 1 | 27 pass");
    WRONG_WITH(failure, "; stop a why=down outcome=node-failed", "", "stays on a node");
    WRONG_WITH(failure, "down 0", "down 1", "not down");
    WRONG_WITH(failure, "down 0", "down 2", "no such node");
    WRONG_WITH(failure, "why=down outcome=node-failed", "why=down",
               "the outcome that its cause has");
    WRONG_WITH(failure, "; start a attempt=2 node=1", "", "was not started");
}

TEST(reports_agree_with_what_was_seen)
{
    WRONG_WITH(failure, "lost=5", "lost=5 began=1", "another start");
    WRONG_WITH(failure, "lost=5", "lost=5 attempt=2", "another attempt");
    WRONG_WITH(failure, "lost=5", "lost=5 reported=failed",
               "reported with another outcome than it");
    WRONG_WITH(failure, "lost=5", "lost=5 reports=2", "reported twice");
    WRONG_WITH(failure, "launch_delay: 2", "launch_delay: 3", "another launch time");
    WRONG_WITH(failure, "finish a", "finish a reported=failed",
               "another outcome, first start or end");
    WRONG_WITH(failure, "finish a", "finish a reports=2", "reported twice");
    WRONG_WITH(failure, "finish a", "finish a reports=0", "reported once");
    WRONG_WITH(failure, "launch=2;", "reports=0;", "reported once");
}

TEST(core_time_in_is_launches_and_useful_and_lost_work)
{
    WRONG_WITH(failure, "lost=5", "lost=5 cores=2", "core time that went in");
    WRONG_WITH(failure, "lost=5", "lost=25", "lose other work");
    WRONG_WITH(failure, "checkpoint_every: 20", "keep: false", "lose other work");
    WRONG_WITH(failure, "launch=2;", "launch=2 lost=1;", "lose other work");
    WRONG_WITH(failure, "lost=5", "lost=6", "lose other work");
    WRONG_WITH(failure, "runtime: 50", "runtime: 49", "is not its run time");
    WRONG_WITH(failure, "cores: 4", "cores: 4, speed: 1.1", "is not its run time");
}

TEST(an_elastic_node_boots_before_use_and_idles_before_release)
{
    struct history cloud = {
        "nodes: {n: {count: 1, max: 2, cores: 4, boot: 5, idle_timeout: 10}}", JOB("nodes: 2"),
        "0 pass; boot 1 | 5 booted 1 | 5 pass; start a also=1 | 55 end a; finish a | 65 pass; off 1"
    };
    SOUND(cloud);
    WRONG_WITH(cloud, "boot 1", "start a also=1", "off or booting");
    WRONG_WITH(cloud, "5 booted 1 | ", "", "off or booting");
    WRONG_WITH(cloud, "boot: 5", "boot: 6", "node n2: it came on");
    WRONG_WITH(cloud, "boot 1", "boot 0", "is not off");
    WRONG_WITH(cloud, "boot 1", "boot 2", "no such node");
    WRONG_WITH(cloud, "off 1", "off 0", "always on");
    WRONG_WITH(cloud, "65 pass", "64 pass", "idle timeout");
    WRONG_WITH(cloud, "55 end a; finish a | 65", "40", "with an attempt on it");
}

TEST(a_move_changes_where_jobs_may_run)
{
    struct history move = { TWO_NODES "events: [{at: 0, move: n1, from: old}]",
                            JOB("features: old"), "0 move | 0 pass; start a node=1" };
    SOUND(move);
    WRONG_WITH(move, "node=1", "node=0", "lacks its features");
    WRONG_WITH(move, "start a node=1", "reject a", "fits the empty cluster");
    move.steps = "0 move | 0 pass; reject a | 0 done";
    SOUND_WITH(move, "move: n1", "move: all");
}
