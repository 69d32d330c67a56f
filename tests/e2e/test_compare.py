"""twinq compare: verdicts, gates, and what it says."""
import csv
import hashlib
import json
import random
import statistics

from harness import TwinqCase


def busy_trace(count=300, seed=1):
    """About 85% of 8 cores."""
    draw = random.Random(seed)
    rows, submit = ["job,submit,runtime,limit,cores,user,account"], 0
    for job in range(1, count + 1):
        submit += draw.randrange(1700)
        runtime, user = draw.randrange(60, 4000), draw.randrange(12)
        rows.append(f"{job},{submit},{runtime},{2 * runtime},{draw.choice([1, 1, 2, 2, 8])},"
                    f"u{user},a{user % 3}")
    return "\n".join(rows) + "\n"


class CompareCase(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("jobs.csv", busy_trace())
        self.write("site.yaml", "nodes: {std: {count: 1, cores: 8}}")

    def compare(self, *arguments, **options):
        return self.twinq("compare", "jobs.csv", "-c", "site.yaml", "--replicates", 6, *arguments,
                          **options)

    def answer(self, *arguments, **options):
        return json.loads(self.compare(*arguments, "--json", **options).stdout)


class Verdicts(CompareCase):
    def test_backfill_is_better_and_its_absence_worse(self):
        answer = self.answer("fcfs", "easy")
        self.assertEqual((answer["verdict"], answer["best"], answer["metric"]),
                         ("better", "easy", "response"))
        self.assertEqual(answer["traces"][0]["draw"], "shake")
        self.assertEqual(self.answer("easy", "fcfs")["verdict"], "worse")
        text = self.compare("fcfs", "easy").stdout
        self.assertTrue(text.startswith("Verdict   easy is better than fcfs"))
        self.assertIn("holds for this trace", " ".join(text.split()))
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_metrics_are_those_of_a_run(self):
        answer = self.answer("fcfs", "easy", "--draw", "none", "--warmup", "5h")
        arm = answer["traces"][0]["arms"][1]
        run = json.loads(self.twinq("run", "jobs.csv", "-c", "site.yaml", "--warmup", "5h",
                                    "--json", "--by", "account,size").stdout)
        for metric, value in (("response", run["area_weighted_response_s"]),
                              ("wait.mean", run["wait_s"]["mean"]),
                              ("wait.p95", run["wait_s"]["p95"]),
                              ("wait.max", run["wait_s"]["max"]),
                              ("slowdown", run["bounded_slowdown"]),
                              ("use.cores", run["use"]["cores"])):
            self.assertAlmostEqual(arm["metrics"][metric]["mean"], value, 6, metric)
        for by in "account", "size":
            self.assertEqual({g["name"]: round(g["mean"], 3) for g in arm["by"][by]},
                             {g["name"]: round(g["area_weighted_response_s"], 3)
                              for g in run["by"][by]})

    def test_intervals_follow_from_the_replicates_and_widen_for_more_arms(self):
        two = self.answer("fcfs", "easy", "-o", "out")["traces"][0]["arms"][1]["difference"]
        with open(self.folder / "out/replicates.csv") as rows:
            values = [float(row["value"]) for row in csv.DictReader(rows)
                      if row["metric"] == "response"]
        differences = [arm - baseline for baseline, arm in zip(values[:6], values[6:])]
        error = statistics.stdev(differences) / 6 ** 0.5
        self.assertAlmostEqual(two["mean"], statistics.mean(differences), 3)
        self.assertAlmostEqual((two["high"] - two["mean"]) / error, 2.5706, 3)
        three = self.answer("fcfs", "easy", "conservative")["traces"][0]["arms"][1]["difference"]
        self.assertAlmostEqual((three["high"] - two["mean"]) / error, 3.1634, 3)

    def test_identical_replicates_give_no_verdict(self):
        for options in ("--draw", "none"), ("--replicates", 1):
            answer = self.answer("fcfs", "easy", *options)
            self.assertEqual(answer["verdict"], "inconclusive")
            self.assertIn("replicates-identical", [w["code"] for w in answer["warnings"]])

    def test_arms_meet_the_same_failures_and_replicates_do_not(self):
        self.write("site.yaml", "nodes: {std: {count: 1, cores: 8}}\n"
                                "sim: {failures: {mtbf: 10h, repair: 10m}}")
        trace = self.answer("easy", "policy.placement=first-fit", "--draw", "none")["traces"][0]
        lost = trace["arms"][1]["metrics"]["lost.cores"]
        self.assertEqual(trace["distinct_replicates"], 6)
        self.assertLess(lost["low"], lost["high"])
        self.assertEqual(lost["difference"], {"mean": 0, "low": 0, "high": 0})

    def test_an_arm_that_drops_jobs_is_never_better(self):
        self.write("narrow.yaml", "queues: {all: {default: true, max_time: 2h}}")
        with open(self.folder / "jobs.csv") as rows:
            long_jobs = [row["job"] for row in csv.DictReader(rows) if int(row["limit"]) > 7200]
        answer = self.answer("easy", "narrow.yaml", "--draw", "shake")
        arm = answer["traces"][0]["arms"][1]
        self.assertEqual(arm["dropped_jobs"], long_jobs)
        self.assertLess(arm["difference"]["high"], 0)
        self.assertEqual(answer["verdict"], "inconclusive")
        text = self.compare("easy", "narrow.yaml", "--fail-if", "wait.p95>9w", status=1).stdout
        self.assertIn(f"({long_jobs[0]}, {long_jobs[1]},", " ".join(text.split()))

    def test_an_arm_that_cuts_jobs_short_is_never_better(self):
        self.write("cut.yaml", "policy: {filter: {lua: "
                               "'function submit(job) job.tasks[1].limit = 3000 end'}}")
        with open(self.folder / "jobs.csv") as rows:
            long_jobs = [row["job"] for row in csv.DictReader(rows) if int(row["runtime"]) > 3000]
        answer = self.answer("easy", "cut.yaml", "--fail-if", "worse", status=1)
        arm = answer["traces"][0]["arms"][1]
        self.assertEqual((answer["verdict"], arm["dropped_jobs"]), ("inconclusive", long_jobs))
        self.assertLess(arm["difference"]["high"], 0)
        self.assertIn("completed", arm["worse_metrics"])  # by the same share in every replicate

    def test_only_jobs_that_the_baseline_completed_are_cut_short(self):
        self.write("jobs.csv", "job,submit,runtime,limit,cores\n1,0,900,100,8\n2,50,90,100,8\n")
        for arms, dropped in ((["policy.overrun=allow", "easy"], ["1"]),
                              (["easy", "policy.overrun=allow"], []),
                              (["fcfs", "easy"], []),
                              (["easy", "nodes.std.speed=0.5"], ["2"]),
                              (["easy", "nodes.slow={count: 1, cores: 8, speed: 0.5}"], [])):
            self.assertEqual(self.answer(*arms)["traces"][0]["arms"][1]["dropped_jobs"], dropped)

    def test_an_arm_cannot_hide_waiting_in_holds(self):
        self.write("jobs.csv", "job,submit,runtime,cores,after\n1,0,100,8,\n2,0,100,8,1\n")
        self.write("hold.yaml", "policy: {filter: {lua: "
                                "'function submit(job) job.hold_until = 500 end'}}")
        arms = self.answer("easy", "hold.yaml", "--draw", "none")["traces"][0]["arms"]
        self.assertEqual([[arm["metrics"][metric]["mean"] for metric in ("wait.mean", "response")]
                          for arm in arms], [[0, 100], [500 / 2, (600 + 100) / 2]])

    def test_the_baseline_is_scored_without_the_jobs_that_an_arm_drops(self):
        self.write("jobs.csv", "job,submit,runtime,cores\n1,0,100,4\n2,1000,900,8\n")
        arms = self.answer("easy", "nodes.std.cores=4", "--draw", "none")["traces"][0]["arms"]
        self.assertEqual([arm["mean"] for arm in arms], [100, 100])

    def test_stranded_gpus_are_idle_while_a_gpu_job_waits(self):
        self.write("site.yaml", "nodes: {gpu: {count: 1, cores: 8, gpus: 4}}")
        self.write("jobs.csv", "job,submit,runtime,limit,cores,gpus\n"
                               "1,0,3600,3600,8,1\n2,1800,9000,3600,1,2\n")
        metrics = self.answer("fcfs", "easy", "--draw", "none")["traces"][0]["arms"][0]["metrics"]
        self.assertAlmostEqual(metrics["stranded.gpus"]["mean"], 3 * 1800 / (4 * 7200))
        self.assertEqual(metrics["lost.gpus"]["mean"], 2)

    def test_other_metrics_that_got_worse_are_named(self):
        arguments = "easy", "policy.priority=smallest-area", "--metric", "wait.median"
        answer = self.answer(*arguments)
        self.assertEqual(answer["verdict"], "better")
        self.assertIn("wait.max", answer["traces"][0]["arms"][1]["worse_metrics"])
        self.compare(*arguments, "--fail-if", "worse")
        self.assertIn("wait.max +", self.compare(*arguments, "--fail-if", "any-worse",
                                                 status=1).stdout)

    def test_feedback_shows_how_far_submissions_are_put_off(self):
        arms = self.answer("fcfs", "easy", "--feedback")["traces"][0]["arms"]
        self.assertGreater(arms[0]["metrics"]["put_off"]["mean"], 0)
        self.assertNotIn("put_off", self.compare("fcfs", "easy").stdout)

    def test_feedback_is_not_claimed_for_a_trace_without_users(self):
        self.write("jobs.csv", "job,submit,runtime,cores\n1,0,100,4\n2,1000,900,8\n")
        self.assertIn("feedback does nothing",
                      self.answer("fcfs", "easy", "--feedback")["traces"][0]["method"])

    def test_a_runs_warnings_are_passed_on(self):
        warnings = self.answer("easy", "accounts.a1.shares=5")["warnings"]
        self.assertEqual([w["code"] for w in warnings], ["shares-ignored"])
        self.assertTrue(warnings[0]["message"].startswith("Under accounts.a1.shares=5"))

    def test_a_script_is_an_input_and_its_change_is_noticed(self):
        self.write("arm.yaml", "policy: {priority: {script: order.lua}}")
        means = set()
        for sign in "+", "-":
            script = f"function priority(job) return 0 {sign} job.limit end"
            self.write("order.lua", script)
            answer = self.answer("easy", "arm.yaml", "-o", "out")
            self.assertIn({"role": "script", "path": "order.lua",
                           "sha256": hashlib.sha256(script.encode()).hexdigest()}, answer["inputs"])
            means.add(answer["traces"][0]["arms"][1]["mean"])
        self.assertEqual(len(means), 2)

    def test_a_gate_sets_the_exit_status(self):
        for condition, status in (("worse", 0), ("not-better", 0), ("response<-1%", 1),
                                  ("response>+1%", 0), ("wait.max[account=a1]>1s", 1)):
            answer = self.answer("fcfs", "easy", "--fail-if", condition, status=status)
            self.assertEqual(len(answer["failed"]), status)
        self.compare("easy", "easy", "--fail-if", "inconclusive", status=1)

    def test_a_gate_lists_what_passed_beside_what_failed(self):
        gate = ("easy", "fcfs", "--fail-if", "wait.mean>+1%", "--fail-if", "preemptions.max>=10")
        answer = self.answer(*gate, status=1)
        waits = [arm["metrics"]["wait.mean"]["mean"] for arm in answer["traces"][0]["arms"]]
        self.assertEqual([(test["condition"], test["baseline"], test["value"], test["passed"])
                          for test in answer["gate"]],
                         [("wait.mean>+1%", *waits, False), ("preemptions.max>=10", 0, 0, True)])
        self.assertRegex(self.compare(*gate, status=1).stdout,
                         r"\nwait.mean>\+1% .* FAIL\npreemptions.max>=10 .* pass\n")

    def test_each_of_several_loads_is_compared_as_it_would_be_alone(self):
        both = self.answer("fcfs", "easy", "--load", "0.5,70%")["traces"]
        self.assertEqual([(trace["name"], trace["load"]) for trace in both],
                         [("jobs.csv at load 0.5", 0.5), ("jobs.csv at load 0.7", 0.7)])
        alone, = self.answer("fcfs", "easy", "--load", "0.7")["traces"]
        self.assertEqual(both[1]["arms"][1]["mean"], alone["arms"][1]["mean"])
        self.assertIn("twice", self.compare("fcfs", "easy", "--load", "0.5,50%", status=2).stderr)

    def test_growth_adds_work_and_is_named(self):
        today, grown = (self.answer("fcfs", "easy", "--load", "0.4", *growth)["traces"][0]
                        for growth in ((), ("--growth", "50%")))
        use = [trace["arms"][1]["metrics"]["use.cores"]["mean"] for trace in (today, grown)]
        self.assertAlmostEqual(use[1] / use[0], 1.5, delta=0.1)
        self.assertIn("a growth of 50%", grown["method"])
        self.compare("fcfs", "easy", "--growth", "50%", "--draw", "shake", status=2)

    def test_a_heat_map_shows_who_pays_by_size_and_run_time(self):
        answer = self.answer("fcfs", "easy", "--by", "size-runtime", "--figures", "figures")
        groups = answer["traces"][0]["arms"][1]["by"]["size-runtime"]
        self.assertEqual([group["name"] for group in groups[:4]],
                         ["1/1-10m", "1/10-60m", "1/1-4h", "2/1-10m"])
        with open(self.folder / "figures/size-runtime-1.csv") as file:
            cells = {f"{row['cores']}/{row['runtime']}": float(row["change_percent"])
                     for row in csv.DictReader(file)}
        for group in groups:
            self.assertAlmostEqual(cells[group["name"]], 100 * group["change"]["mean"])

    def test_dropped_rows_name_their_trace_where_there_are_several(self):
        self.write("other.csv", busy_trace(seed=2) + "# a comment\n")
        self.assertIn("other.csv: dropped 1 row", self.compare("other.csv", "fcfs", "easy").stderr)

    def test_several_traces_give_a_forest_plot(self):
        self.write("other.csv", busy_trace(seed=2))
        answer = self.answer("other.csv", "generate:jobs=200", "fcfs", "easy",
                             "--figures", "figures")
        self.assertEqual([trace["draw"] for trace in answer["traces"]], ["shake", "shake", "seeds"])
        self.assertIn("other.csv", (self.folder / "figures/forest.svg").read_text())

    def test_a_name_is_not_cut_unless_that_shortens_it(self):
        self.assertIn("\ngenerate:jobs=0100 ",
                      self.compare("generate:jobs=0100", "fcfs", "easy").stdout)


class BadInput(CompareCase):
    def test_faults_are_named_before_anything_runs(self):
        for arguments, cause in ((["fcfs", "easy", "--metric", "speed"], "wait.p95"),
                                 (["fcfs", "eazy"], "conservative"),
                                 (["fcfs", "policy.backfil=easy"], "backfill"),
                                 (["fcfs"], "two arms"),
                                 (["fcfs", "easy", "--metric", "wait.p95[account=b]"], "a1"),
                                 (["fcfs", "easy", "--metric", "use.gpus"], "nothing"),
                                 (["fcfs", "easy", "--fail-if", "bad"], "any-worse"),
                                 (["fcfs", "easy", "--shard", "3/2"], "I/N")):
            self.assertIn(cause, self.compare(*arguments, "-o", "out", status=2).stderr)
            self.assertFalse((self.folder / "out").exists())

    def test_an_output_never_replaces_an_input(self):
        self.write("replicates.csv", busy_trace())
        self.twinq("compare", "replicates.csv", "--cores", 8, "fcfs", "easy", "--replicates", 2,
                   "-o", ".", status=2)
        self.assertEqual((self.folder / "replicates.csv").read_text(), busy_trace())

    def test_names_stay_text(self):
        self.write("jobs.csv", busy_trace().replace(",a0", ",=1+1")
                   .replace(",a1", ",<script>`touch x`"))
        self.compare("fcfs", "easy", "-o", "out")
        self.assertNotIn("<script>", (self.folder / "out/report.html").read_text())
        self.assertIn(",'=1+1,", (self.folder / "out/differences.csv").read_text())
        self.assertFalse((self.folder / "x").exists())
