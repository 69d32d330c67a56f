"""Rare cases in which one of the core's shortcuts must not be taken.

Each row is a job's submit, runtime, limit and request, and then when it starts.
"""
from harness import TwinqCase


class Shortcuts(TwinqCase):
    def assert_starts(self, nodes, columns, rows, *options):
        rows = [row.split("@") for row in rows.split()]
        trace = self.write("t.csv", f"job,submit,runtime,limit,{columns}\n" + "".join(
            f"{job},{row}\n" for job, (row, _) in enumerate(rows)))
        schedule = self.schedule(trace, "--check", "--set", f"nodes={{{nodes}}}", *options)
        self.assertEqual([schedule[str(job)]["start"] for job in range(len(rows))],
                         [start for _, start in rows])

    def test_a_loose_refusal_does_not_cover_a_subtree_that_has_more_disk(self):
        self.assert_starts(
            "a: {cores: 2, memory: 2, disk: 11}, b: {count: 2, cores: 4, memory: 1, disk: 8}",
            "nodes,vnodes,cores,disk", """
            2,26,26,2,,2,3@2  2,2,5,,2,3,@28  3,39,39,,4,1,1@3
            3,14,22,,3,2,1@42  5,35,35,,4,1,2@53  8,23,26,,4,1,3@30""")

    def test_a_loose_refusal_does_not_cover_a_job_with_more_disk(self):
        self.assert_starts(
            "a: {count: 3, cores: 5, disk: 8}",
            "nodes,vnodes,cores,disk,gpus,total_cores,total_disk", """
            1,17,25,3,,,,,13,20@1  1,6,6,,4,1,4,,,@18  1,1,1,2,,,2,,10,@24
            6,7,38,,4,1,,,,@24  6,4,37,,4,1,1,,,@18""")

    def test_a_start_can_change_which_gpu_a_refused_fraction_would_take(self):
        self.assert_starts("a: {cores: 5, gpus: 3}", "vnodes,cores,gpus", """
            1,28,28,3,1,0.25@1  1,25,25,2,1,1@1  3,5,5,1,1,0.25@26  4,33,33,1,1,0.25@26
            4,18,18,2,1,1@31  7,3,25,1,1,0.25@30  8,1,1,1,2,0.75@29  13,5,5,1,1,0.25@29""")

    def test_a_loosely_refused_job_is_tried_again_at_the_next_pass(self):
        self.assert_starts(
            "a: {count: 4, cores: 3, gpus: 3}", "nodes,vnodes,cores,gpus,total_cores", """
            1,3,3,,,,,4@1  1,1,3,3,,3,0.5,@4  2,2,3,,2,1,,@3  2,2,2,,2,1,,@2
            3,12,38,3,,3,0.5,@5""")

    def test_a_job_with_uneven_memory_can_use_a_released_node_for_its_smallest_share(self):
        self.assert_starts(
            "a: {cores: 4, memory: 10}, b: {count: 3, cores: 5, memory: 5}",
            "nodes,cores,memory,total_cores,total_memory",
            "0,30,30,2,4,,,@0  1,6,6,3,,3,13,@30  2,4,4,3,,,4,15@2  3,3,4,3,,,4,16@6")

    def test_a_job_with_uneven_memory_can_reach_a_node_with_its_smallest_share(self):
        self.assert_starts(
            "a: {count: 2, cores: 6, memory: 5, gpus: 1}, b: {cores: 3, memory: 12, gpus: 2}",
            "nodes,memory,total_cores,total_memory",
            "0,20,20,,1,3,@0  0,4,5,,,3,20@20  1,12,35,1,2,5,@24",
            "-p", "conservative", "--set", "policy.placement=first-fit")

    def test_a_job_that_goes_ahead_between_polls_changes_the_plan(self):
        self.assert_starts(
            "a: {cores: 10}", "cores,priority",
            "0,100,100,6,0@0  0,10,10,8,0@250  0,200,200,4,0@20  11,150,150,5,1@100",
            "-p", "conservative", "--set", "policy.poll_interval=10s",
            "--set", "policy.polls_only=true")

    def test_a_plan_on_one_node_still_has_a_choice_of_gpus(self):
        self.assert_starts(
            "a: {cores: 8, memory: 10, gpus: 3}", "vnodes,memory,gpus",
            "0,4,4,4,,0.4@0  0,5,5,4,1,0.4@4  1,5,5,1,,0.4@1  2,14,36,1,2,0.4@4",
            "-p", "conservative")

    def test_a_release_is_not_lost_when_the_log_of_releases_wraps(self):
        self.assert_starts(
            "a: {count: 2000, cores: 1}, b: {count: 1500, cores: 2}", "nodes,features",
            "0,10,10,1,a@0  0,100,100,1999,a@0  0,10,10,1500,b@0  0,10,10,1,a@10")
