"""twinq plan."""
import csv
import json
import math
import random

from harness import TwinqCase

AS_IT_IS = ("--draw", "none", "--replicates", 1)
STD = "nodes: {std: {count: 4, cores: 1, cost: 2}}"
MIXED = """
nodes:
  std: {count: 2, cores: 1, cost: 1}
  gpu: {count: 0, cores: 1, gpus: 1, cost: 5}
"""
RECIPE = "generate:jobs=120,load=0.5"


def burst(count, first=1, rest=""):
    """Jobs of 100 s that all come at once, so that N cores make the last wait a known time."""
    return "".join(f"{job},0,100{rest}\n" for job in range(first, first + count))


class PlanCase(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("site.yaml", STD)
        self.write("jobs.csv", "job,submit,runtime\n" + burst(12))

    def run_plan(self, *arguments, trace="jobs.csv", status=0):
        draw = () if trace == RECIPE else AS_IT_IS
        return self.twinq("plan", trace, "-c", "site.yaml", *draw, *arguments, status=status)

    def plan(self, *arguments, **options):
        return json.loads(self.run_plan(*arguments, "--json", **options).stdout)

    def words(self, *arguments, **options):
        text = self.run_plan(*arguments, **options).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        return " ".join(text.split())

    def answer(self, *arguments, **options):
        return list(self.plan(*arguments, **options)["growths"][0]["answer"]["mix"].values())


class Answers(PlanCase):
    def test_the_cheapest_mix_and_its_files(self):
        text = self.words("--vary", "nodes.std.count=1..32", "--target", "wait.max<=100s",
                          "-o", "out")
        self.assertTrue(text.startswith(
            "Answer With no growth, std=6 is the cheapest mix that meets the target. "
            "The cluster then costs 12 an hour, 4 more than today."), text)
        self.assertIn("Every cheaper mix was ruled out", text)
        self.assertIn("all alike", text)
        growth = json.loads((self.folder / "out/summary.json").read_text())["growths"][0]
        self.assertLess(len(growth["mixes"]), 16)
        self.assertEqual(growth["answer"]["chance"], {"mean": 1, "low": None, "high": None})
        with open(self.folder / "out/mixes.csv") as file:
            rows = {row["nodes.std.count"]: row for row in csv.DictReader(file)}
        self.assertEqual([rows["5"][key] for key in ("verdict", "wait.max<=100s mean")],
                         ["misses", "200"])
        self.assertEqual([count for count, row in rows.items() if row["is_answer"] == "1"], ["6"])
        jobs = self.schedule("jobs.csv", "-c", "site.yaml", "-c", "out/nodes.yaml")
        self.assertEqual(len({job["nodes"] for job in jobs.values()}), 6)
        self.assertIn("std=6 is the cheapest", (self.folder / "out/report.html").read_text())

    def test_nothing_in_range(self):
        text = self.words("--vary", "nodes.std.count=1..5", "--target", "wait.max<100s", status=1)
        self.assertIn("nothing in range meets the target. The nearest miss, std=4, passes in 0 "
                      "of 1 replicates, where 1 must; its wait.max is 3.33 min", text)

    def test_the_trace_as_it_is_checks_the_replicates(self):
        # Twelve users all submit in one hour of a year, which resampling spreads out.
        self.write("jobs.csv", "job,submit,runtime,user\n0,0,1,a\n99,52w,1,a\n" + "".join(
            f"{user},20w,1h,u{user}\n" for user in range(1, 13)))
        question = ("plan", "jobs.csv", "-c", "site.yaml", "--vary", "nodes.std.count=3..12",
                    "--target", "wait.max<90m", "--replicates", 4, "--chance", "50%", "--json")
        check = json.loads(self.twinq(*question).stdout)["as_it_is"]
        self.assertEqual([(mix["mix"]["nodes.std.count"], mix["targets"][0]["value"])
                          for mix in check["mixes"]], [(4, 7200), (3, 10800)])
        self.assertIn("On the trace as it is, std=3 misses wait.max<", check["warning"])
        self.assertIn("The replicates are far from the trace", check["warning"])
        self.assertIn("Beware    On the trace", self.twinq(*question[:-1]).stdout)
        shaken = json.loads(self.twinq(*question, "--draw", "shake").stdout)
        self.assertEqual(shaken["growths"][0]["answer"]["nodes"], 6)
        self.assertIsNone(shaken["as_it_is"]["warning"])

    def test_a_size_that_meets_below_one_that_misses_is_found(self):
        dice = random.Random(2)
        self.write("jobs.csv", "job,submit,runtime,vnodes\n" + "".join(
            f"{job},{job * 10},{dice.randint(10, 400)},{dice.randint(1, 8)}\n"
            for job in range(1, 21)))
        vary = ("--vary", "nodes.std.count=8..24")
        every = self.plan(*vary, "--target", "wait.max<1w", "--exhaustive")["growths"][0]
        waits = {mix["nodes"]: mix["targets"][0]["value"]["mean"] for mix in every["mixes"]}
        bumps = [count for count in range(8, 24) if waits[count + 1] > waits[count]
                 and all(waits[less] > waits[count] for less in range(8, count))]
        self.assertTrue(bumps)
        for count in bumps[:2]:
            summary = json.loads(self.twinq("run", "jobs.csv", "-c", "site.yaml", "--json", "--set",
                                            f"nodes.std.count={count}").stdout)
            self.assertEqual(summary["wait_s"]["max"], waits[count])
            self.assertEqual(self.answer(*vary, "--target", f"wait.max<={waits[count]}"), [count])

    def test_costs_ties_and_missing_costs(self):
        question = ("--vary", "nodes.a.count=0..6", "--vary", "nodes.b.count=0..3",
                    "--target", "wait.max<=100s")
        for costs, expected in (((1, 3), [6, 0]), ((1, 2), [0, 3]), ((0, 9), [6, 0])):
            self.write("site.yaml", "nodes: {a: {cores: 1, cost: %d}, b: {cores: 2, cost: %d}}"
                       % costs)
            self.assertEqual(self.answer(*question), expected)
        self.write("site.yaml", "nodes: {a: {cores: 1}, b: {cores: 2, cost: 9}}")
        text = self.words(*question)
        self.assertIn("a=0 b=3 is the smallest mix", text)
        self.assertIn("The class a has no cost, so the plan minimises nodes", text)

    def test_no_mix_wins_by_rejecting_what_today_has_no_node_for(self):
        self.write("site.yaml", MIXED)
        self.write("jobs.csv", "job,submit,runtime,gpus\n" + burst(2, 1, ",0") + burst(2, 7, ",1"))
        question = ("--vary", "nodes.gpu.count=0..3", "--target", "wait.max<1d")
        plan = self.plan(*question)
        growth = plan["growths"][0]
        self.assertEqual(growth["answer"]["mix"], {"nodes.gpu.count": 1})
        self.assertEqual(growth["today"]["dropped_jobs"], ["7", "8"])
        self.assertEqual(plan["bottlenecks"][0]["class"], "gpu")
        self.assertIn("gpu=0 meets no target, since it rejects or drops 2 jobs (7, 8)",
                      self.words(*question))

    def test_a_target_for_a_queue_and_a_bottleneck_in_another_class(self):
        self.write("site.yaml", MIXED.replace("count: 0", "count: 1") +
                   "queues: {cpu: {features: std}, gpu: {features: gpu}}")
        self.write("jobs.csv",
                   "job,submit,runtime,queue\n" + burst(12, 1, ",cpu") + burst(3, 20, ",gpu"))
        vary = ("--vary", "nodes.gpu.count=0..4")
        growth = self.plan(*vary, "--target", "wait.max[queue=gpu]<1s")["growths"][0]
        self.assertEqual(growth["answer"]["mix"], {"nodes.gpu.count": 3})
        self.assertIn('the queue "gpu" has no nodes', growth["mixes"][0]["fault"])
        plan = self.plan(*vary, "--target", "wait.max<300s", status=1)
        self.assertEqual(plan["bottlenecks"][0]["class"], "std")

    def test_an_undefined_value_meets_no_target(self):
        self.write("jobs.csv", "job,submit,runtime,gpus\n" + burst(2, 1, ",0") + burst(1, 7, ",1"))
        text = self.words("--vary", "nodes.std.count=1..2", "--target", "wait.max[kind=gpu]<1d",
                          status=1)
        self.assertIn("is undefined", text)
        self.assertIn("Even std=4 rejects or drops 1 job", text)

    def test_named_nodes_keep_their_names(self):
        self.write("site.yaml", "nodes: {std: {names: 'n[01-04]', cores: 1}}")
        for target, names in (("wait.max<=100s", {"n04", "std-new2"}), ("wait.max<=300s", {"n03"})):
            self.run_plan("--vary", "nodes.std.count=0..6", "--target", target, "-o", "out")
            jobs = self.schedule("jobs.csv", "-c", "site.yaml", "-c", "out/nodes.yaml")
            self.assertLessEqual(names, {job["nodes"].split("*")[0] for job in jobs.values()})

    def test_the_most_nodes_of_a_class_that_autoscales(self):
        self.write("site.yaml", "nodes: {std: {count: 2, max: 3, cores: 1, cost: 1, boot: 10s}}")
        self.assertEqual(self.answer("--vary", "nodes.std.max=1..8", "--target", "wait.max<150s"),
                         [6])

    def test_the_month_in_which_todays_cluster_runs_out(self):
        self.write("jobs.csv", "job,submit,runtime\n" + burst(2))
        question = ("--vary", "nodes.std.count=1..4", "--target", "wait.max<1s",
                    "--growth-rate", "50%", "--set", "sim.epoch=2026-01-01")
        runway = self.plan(*question)["runs_out"]
        months = int(12 * math.log(1 + runway["first_miss"], 1.5))
        self.assertGreater(runway["first_miss"], 1)
        self.assertEqual(runway["month"], f"{2026 + months // 12}-{months % 12 + 1:02}")
        self.assertIn(f"month {months + 1} ({runway['month']}).", self.words(*question))

    def test_huge_ranges_keep_to_the_budget(self):
        self.write("site.yaml", "nodes: {a: {cores: 1, cost: 2}, b: {cores: 1, cost: 1}}")
        text = self.words("--vary", "nodes.a.count=0..1000", "--vary", "nodes.b.count=0..1000",
                          "--target", "wait.max<1s", "--budget", 30)
        self.assertIn("is the cheapest mix found", text)
        self.assertIn("Tried by the search: 30.", text)
        self.assertIn("not every cheaper mix was ruled out", text)


class Replicates(PlanCase):
    QUESTION = ("--vary", "nodes.std.count=2..9", "--target", "wait.mean<1h", "--replicates", 4,
                "--chance", "75%")

    def setUp(self):
        super().setUp()
        self.write("site.yaml", "nodes: {std: {count: 4, cores: 8, cost: 2}}")

    def test_racing_gives_the_answer_of_trying_every_mix_in_fewer_replays(self):
        raced, every = (self.plan(*self.QUESTION, *more, trace=RECIPE)
                        for more in ((), ("--exhaustive",)))
        self.assertEqual(raced["growths"][0]["answer"], every["growths"][0]["answer"])
        self.assertLess(raced["replays"], every["replays"])
        for mix in every["growths"][0]["mixes"]:
            self.assertEqual(mix["verdict"] == "meets", mix["passes"] >= 3)

    def test_an_unstable_replicate_does_not_pass_whatever_its_waits(self):
        plan = json.loads(self.twinq(
            "plan", "generate:jobs=400,load=0.9", "-c", "site.yaml", "--replicates", 2, "--json",
            "--vary", "nodes.std.count=2", "--target", "wait.mean<100d", status=1).stdout)
        miss = plan["growths"][0]["nearest_miss"]
        self.assertEqual((miss["unstable"], miss["passes"]), (2, 0))
        self.assertLess(miss["targets"][0]["value"]["mean"], 10 * 86400)

    def test_growth_and_any_number_of_workers(self):
        question = (*self.QUESTION, "--growth", "50%,0", "--growth-rate", "20%", "--json")
        first, other = (self.run_plan(*question, "-j", workers, trace=RECIPE).stdout
                        for workers in (1, 3))
        self.assertEqual(first, other)
        plan = json.loads(first)
        now, later = plan["growths"]
        self.assertEqual((now["growth"], later["growth"]), (0, 0.5))
        self.assertGreater(later["answer"]["nodes"], now["answer"]["nodes"])
        runway = plan["runs_out"]
        self.assertLess(runway["last_met"], runway["first_miss"])
        for rung in runway["tried"]:
            if rung["growth"] <= runway["first_miss"]:
                self.assertEqual(rung["meets"], rung["growth"] < runway["first_miss"])
        self.assertAlmostEqual(runway["months"], 12 * math.log(1 + runway["first_miss"], 1.2), 3)


class BadInput(PlanCase):
    def refuse(self, cause, *arguments):
        done = self.run_plan(*arguments, "-o", "out", status=2)
        self.assertIn(cause, done.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_bad_questions(self):
        vary, target = ("--vary", "nodes.std.count=1..4"), ("--target", "wait.p95<4h")
        self.refuse("--vary", *target)
        self.refuse("--target", *vary)
        self.refuse('unknown class "gpu"; the site has std', "--vary", "nodes.gpu.count=1", *target)
        self.refuse("wait.p95", *vary, "--target", "wait.p96<4h")
        self.refuse("not a change", *vary, "--target", "wait.p95<+5%")
        self.refuse('the queue "gpu"', *vary, "--target", "wait.p95[queue=gpu]<4h")
        self.refuse("0,20%,40%", *vary, *target, "--growth", "0,20")
        self.refuse("--chance", *vary, *target, "--chance", "120%")
        self.refuse("at most 10,000", "--vary", "nodes.std.count=0..10000", *target, "--exhaustive")

    def test_a_class_that_no_queue_can_use(self):
        question = ("--vary", "nodes.gpu.count=1..4", "--target", "wait.p95<4h")
        self.write("site.yaml", MIXED + "queues: {all: {route: cpu}, cpu: {features: std}}")
        self.refuse('no queue can use the class "gpu"', *question)
        self.write("site.yaml", MIXED.replace("count: 0", "count: 1") +
                   "queues: {cpu: {features: std}, gpu: {nodes: gpu1}}")
        self.refuse('no queue can use nodes added to the class "gpu"', *question)
