"""The summary of replays with structure, preemption and changing nodes, against figures by hand."""
import json

from harness import TwinqCase

TWO_CORES = "nodes: {std: {count: 1, cores: 2, memory: 8G, gpus: 1}}\n"
FLOWS = """\
jobs:
  - job: flow
    submit: 0
    user: u1
    tasks:
      - {name: fetch, runtime: 1h}
      - {name: align-*, after: [fetch], sweep: 1-3, runtime: 2h}
  - job: doomed
    submit: 0
    user: u2
    after: flow
    tasks:
      - {name: build, runtime: 1h, gpus: 1, exit_code: 1, retries: 2}
      - {after: [build], runtime: 10}
"""
URGENT = "job,submit,runtime,cores,priority\nlow,0,4h,2,0\nhigh,1h,2h,2,5\n"


class Case(TwinqCase):
    def arguments(self, site, trace):
        return "run", self.write("trace", trace), "-c", self.write("site.yaml", site), "--check"

    def summary(self, site, trace, *options):
        return json.loads(self.twinq(*self.arguments(site, trace), "--json", *options).stdout)

    def assert_says(self, site, trace, *lines):
        text = self.twinq(*self.arguments(site, trace)).stdout
        for line in lines:
            self.assertIn(" ".join(line.split()), " ".join(text.split()))
        return text

    def warnings(self, site, trace):
        return {item["code"]: item["message"] for item in self.summary(site, trace)["warnings"]}


class Workflows(Case):
    """`flow` runs from 0 to 5 h, and `doomed` then fails three times."""

    def test_jobs_instances_and_attempts_are_counted_apart(self):
        self.assert_says(TWO_CORES, FLOWS, "Jobs 2: 1 completed, 1 failed",
                         "Instances 6, of which 4 completed",
                         "Attempts 7: 4 completed, 3 failed (2 were retries)",
                         "Not run 1 instance (a dependency can no longer be met)",
                         "Work 10 core-hours = 7 useful + 3 lost",
                         "3 GPU-hours = 0 useful + 3 lost",
                         "Lost 30.0% of the core-hours: 3 failed")

    def test_a_job_waits_from_when_it_is_eligible(self):
        summary = self.summary(TWO_CORES, FLOWS, "--by", "user,kind")
        self.assertEqual((summary["wait_s"]["max"], summary["bounded_slowdown"]), (0, 1))
        self.assertEqual((summary["held"]["jobs"], summary["held"]["wait_s"]["max"]), (1, 18000))
        self.assertEqual(summary["attempts"]["wait_s"]["max"], 7200)
        self.assertEqual(summary["area_weighted_response_s"], (7 * 5 + 3 * 3) * 360)
        self.assertEqual([(group["name"], group["core_hours"], group["lost_core_hours"],
                           group["due_share"]) for group in summary["by"]["user"]],
                         [("u1", 7, 0, 0.7), ("u2", 3, 3, 0.3)])
        self.assertEqual([group["name"] for group in summary["by"]["kind"]], ["gpu", "serial"])
        self.assertEqual([item["code"] for item in summary["warnings"]], [])

    def test_a_limit_cuts_only_what_no_retry_makes_up(self):
        job = "{job: a, submit: 0, runtime: 100, limit: 40, retries: %d, retry_time_factor: 2}"
        for retries, cut in ((0, 0.6), (1, 0.2), (2, 0)):
            summary = self.summary(TWO_CORES, "jobs: [%s]" % job % retries)
            self.assertAlmostEqual(summary["work_cut_share"], cut)

    def test_a_plain_replay_says_none_of_this(self):
        summary = self.summary(TWO_CORES, URGENT)
        self.assertEqual([summary[key] for key in ("attempts", "work", "nodes")], [None] * 3)
        self.assertNotRegex(self.assert_says(TWO_CORES, URGENT), "Work|Attempts|Nodes|Cost")


class Preemption(Case):
    def site(self, rule):
        return TWO_CORES + "policy: {preemption: [{%s}]}\n" % rule

    def test_each_mode_has_its_toll(self):
        for mode, lost, useful, response_h in (("requeue", 2, 12, 7), ("checkpoint", 0, 12, 6),
                                               ("suspend", 0, 12, 6), ("cancel", 2, 4, 1)):
            with self.subTest(mode):
                summary = self.summary(self.site("mode: " + mode), URGENT)
                work = summary["work"]["core_hours"]
                self.assertEqual((work["lost_by"]["preempted"], work["useful"], work["total"]),
                                 (lost, useful, summary["core_hours"]))
                self.assertEqual(summary["preemptions"]["count"], 1)
                self.assertEqual(summary["preemptions"]["by_mode"][mode], 1)
                self.assertEqual(summary["use"]["cores"], 1)
                low_slowdown = 1 if mode == "cancel" else response_h / 4
                self.assertEqual(summary["bounded_slowdown"], (low_slowdown + 1) / 2)

    def test_the_text_gives_the_balance(self):
        self.assert_says(self.site("mode: requeue") + "sim: {launch_delay: 30m}", URGENT,
                         "Preempted 1 job, once: 1 by requeue",
                         "Work 16 core-hours = 12 useful + 1 lost + 3 launching")

    def test_rules_need_ranks_or_pools(self):
        equal = URGENT.replace(",5", ",0")
        self.assertIn("ranks-equal", self.warnings(self.site("mode: requeue"), equal))
        self.assertNotIn("ranks-equal", self.warnings(self.site("mode: requeue"), URGENT))
        pools = "pools: {a: {weight: 1}}\nqueues: {q: {pool: a}}"
        self.assertNotIn("ranks-equal", self.warnings(self.site("mode: requeue") + pools, equal))

    def test_a_job_that_is_preempted_again_and_again_is_named(self):
        for count in (9, 10):
            rows = "".join(f"{n},{100 * n + 50},10,2,5\n" for n in range(count))
            trace = "job,submit,runtime,cores,priority\nlow,0,4h,2,0\n" + rows
            message = self.warnings(self.site("mode: suspend"), trace).get("preempted-often", "")
            self.assertEqual('"low" was preempted 10 times' in message, count == 10)


class Nodes(Case):
    def test_a_failure_loses_work_and_capacity(self):
        site = ("nodes: {std: {count: 2, cores: 1, cost: 2, idle_watts: 100, busy_watts: 300}}\n"
                "events: [{at: 1h, down: std1, duration: 2h}]")
        self.assert_says(site, "job,submit,runtime\n1,0,4h\n",
                         "Stopped 1 attempt (its node went down)",
                         "Use cores 62.5% (of what was up)", "1 node-failed",
                         "Nodes 1 failure, 8 node-hours up, 2 down", "Cost 20 for 10 node-hours",
                         "Energy 1.8 kWh")

    def test_elastic_nodes_are_billed_from_boot_to_release(self):
        site = """\
nodes:
  head: {count: 1, cores: 1, cost: 0.5}
  cloud: {count: 0, max: 4, cores: 8, cost: 3, boot: 30m, idle_timeout: 45m, billing_step: 1h}
"""
        trace = "job,submit,runtime,cores\n1,0,90m,8\n"
        self.assert_says(site, trace, "5 nodes (4 off until needed)", "Nodes 1 boot",
                         "Cost 10 for 5 node-hours: head 1, cloud 9")

    def test_a_plain_replay_has_a_cost(self):
        nodes = self.summary("nodes: {a: {count: 3, cores: 2, cost: 1.5}}", URGENT)["nodes"]
        self.assertEqual((nodes["cost"], nodes["energy_kwh"], nodes["by_class"][0]["name"]),
                         (18, None, "a"))


class Refusals(Case):
    def test_a_templates_message_is_shown(self):
        site = TWO_CORES + "templates: {small: {default: true, constraints: {max_cores: 1}}}"
        self.assert_says(site, URGENT, "Rejected 2 jobs (its template does not allow it)",
                         'Messages 2 x template "small": cores 2 is over max_cores 1')

    def test_only_a_job_that_nobody_cancelled_is_stranded(self):
        trace = "jobs: [{job: a, submit: 0, runtime: 5, hold: true}]"
        self.assertIn('1 job ("a")', self.warnings(TWO_CORES, trace)["jobs-stranded"])
        self.assertEqual(self.warnings(TWO_CORES + "events: [{at: 9, cancel: a}]", trace), {})
