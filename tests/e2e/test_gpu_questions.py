"""What a GPU platform asks: groups by GPUs, allocation, and how often jobs are preempted."""
import json

from harness import TwinqCase

SITE = """\
nodes: {gpu: {count: 2, cores: 8, gpus: 4}}
policy: {preemption: [{mode: requeue}]}
"""
# The gang runs an hour and is preempted, twice over; then it runs whole.
JOBS = """\
job,submit,runtime,limit,nodes,gpus,priority
gang,0,2h,,2,4,0
half,1h,1h,,,0.5,1
one,3h,1h,,,1,1
late,7h,2h,1h,,2,0
none,8h,1h,,,,0
"""


class GpuQuestions(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("site.yaml", SITE)
        self.write("jobs.csv", JOBS)

    def run_jobs(self, *arguments):
        return self.twinq("run", "jobs.csv", "-c", "site.yaml", *arguments).stdout

    def gpu_hours(self, *arguments):
        groups = json.loads(self.run_jobs("--by", "gpus", "--json", *arguments))["by"]["gpus"]
        return [(row["name"], row["useful_gpu_hours"], row["lost_gpu_hours"]) for row in groups]

    def measure(self, *metrics):
        self.write("study.yaml", json.dumps({"site": "site.yaml", "trace": "jobs.csv",
                                             "draw": "none", "metrics": metrics}))
        point, = json.loads(self.twinq("sweep", "study.yaml", "--json").stdout)["points"]
        return [point["metrics"][metric]["mean"] for metric in metrics]

    def test_gpu_hours_are_useful_or_lost_in_each_group(self):
        groups = [("0", 0, 0), ("part", 0.5, 0), ("1", 1, 0), ("2", 0, 2)]
        self.assertEqual(self.gpu_hours(), groups + [("5-8", 16, 16)])
        self.assertEqual(self.gpu_hours("--set", "policy.preemption=null"),
                         groups + [("5-8", 16, 0)])
        self.assertRegex(self.run_jobs("--by", "gpus"), r"\n  5-8 +1 +16 +16 ")
        self.assertEqual(
            self.measure("lost.gpus[gpus=5-8]", "useful.gpus[gpus=part]", "useful.gpus",
                         "lost.gpus"), [16, 0.5, 17.5, 18])

    def test_preemptions_are_counted_for_each_job_and_for_the_worst(self):
        self.assertEqual(self.measure("preemptions", "preemptions.mean", "preemptions.max"),
                         [2, 0.4, 2])

    def test_a_check_that_passes_says_so(self):
        self.assertIn("every invariant held", self.run_jobs("--check"))

    def test_a_setting_reaches_into_a_list_of_rules(self):
        self.assertEqual(self.gpu_hours("--set", "policy.preemption.0.min_run=3h")[-1],
                         ("5-8", 16, 0))
        error = self.twinq("run", "jobs.csv", "-c", "site.yaml", "--set",
                           "policy.preemption.1.min_run=3h", status=2).stderr
        self.assertIn("counted from 0", error)

    def test_a_number_that_picks_no_rule_is_a_name(self):
        self.write("jobs.csv", "job,submit,runtime,user,account\n1,0,1h,0,0\n2,0,1h,1,1\n")
        self.write("site.yaml", "nodes: {std: {cores: 2}}\naccounts: {1: {users: [1]}}")
        summary = json.loads(self.run_jobs("--set", "accounts.0.shares=3", "--set",
                                           "accounts.1.users.1.shares=2", "--by", "account",
                                           "--json"))
        self.assertEqual([row["due_share"] for row in summary["by"]["account"]], [0.75, 0.25])

    def test_allocation_leaves_out_the_tail(self):
        """Half of the GPUs are held for 100 hours, and then an eighth for 300."""
        self.write("jobs.csv", "job,submit,runtime,gpus\nlong,0,400h,1\nlast,100h,0,1\n" +
                   "".join(f"{hour},{hour}h,1h,3\n" for hour in range(100)))
        summary = json.loads(self.run_jobs("--json"))
        self.assertEqual((summary["use"]["gpus"], summary["allocated"]["gpus"]), (7 / 32, 0.5))
        self.assertEqual(self.measure("allocated.gpus", "allocated.cores"), [0.5, 0.125])
        self.assertIn("Allocated cores 12.5%, GPUs 50.0% in the 360,000 s", self.run_jobs())
        self.assertIn("until the last submission, they held 12.5% of the cores and 50.0% of the",
                      self.run_jobs("--report", "-"))
        self.assertNotIn("Allocated", self.run_jobs("--to", "100h", "--from", "1"))
