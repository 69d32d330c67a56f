"""validate, the report of a recorded history, and the model's error in compare and plan."""
import json
import random
import statistics

from harness import TwinqCase

# On 2 cores the model starts these at 0, 0, 100 and 160: waits of 0, 0, 90 and 10.
SMALL = """\
job,submit,start,runtime,cores,queue,account
1,0,0,100,1,a,x
2,0,20,100,1,a,x
3,10,200,60,2,b,=y<b>
4,150,260,40,1,b,x
"""
HOUR = 3600


def table(rows, columns="job,submit,runtime,cores,user"):
    return columns + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


class ValidateCase(TwinqCase):
    def validate(self, *arguments):
        return json.loads(self.twinq("validate", *arguments, "--json").stdout)

    def hints(self, *arguments):
        return {hint["code"]: hint["message"] for hint in self.validate(*arguments)["hints"]}

    def record(self, rows, *site):
        """A trace that records what the model itself does on that site."""
        ran = self.schedule(self.write("plain.csv", table(rows)), *site)
        return self.write("record.csv", table([(*row, ran[str(row[0])]["start"]) for row in rows],
                                              "job,submit,runtime,cores,user,start"))


class Starts(ValidateCase):
    def test_the_first_and_the_furthest_start_to_differ_are_named(self):
        self.write("small.csv", SMALL)
        self.assertEqual(self.validate("small.csv", "--cores", 2)["starts"],
                         {"same": 1, "first_different": {"job": "2", "error_s": -20},
                          "furthest": {"job": "3", "error_s": -100}})
        self.assertIn("The first to differ is job 2, 20 s too early",
                      " ".join(self.twinq("validate", "small.csv", "--cores", 2).stdout.split()))

    def test_the_models_own_schedule_has_none(self):
        record = self.record(random_rows(20, 1), "--cores", 6)
        self.assertEqual(self.validate(record, "--cores", 6)["starts"],
                         {"same": 20, "first_different": None, "furthest": None})

    def test_a_records_peaks_of_memory_draw_no_hint(self):
        self.write("record.csv", "job,submit,start,runtime,memory_use,record_extent\n"
                                 "1,0,0,9,1M,finished\n")
        self.assertNotIn("memory-use-ignored",
                         self.hints("record.csv", "--set", "nodes.std={cores: 1, memory: 1G}"))


def random_rows(count, seed):
    dice = random.Random(seed)
    return [(job, 60 * job + dice.randrange(60), dice.randrange(1, 300), dice.randrange(1, 6),
             f"u{dice.randrange(9)}") for job in range(1, count + 1)]


class Figures(ValidateCase):
    def test_a_case_worked_by_hand(self):
        found = self.validate(self.write("t.csv", SMALL), "--cores", 2, "-p", "fcfs")
        self.assertEqual(found["metrics"]["wait.mean"],
                         {"recorded": 80, "simulated": 25, "error": -55,
                          "relative_error": -0.6875})
        self.assertEqual([found["metrics"]["makespan"][side] for side in ("recorded", "simulated")],
                         [300, 200])
        self.assertAlmostEqual(found["metrics"]["use.cores"]["recorded"], 320 / 520, places=4)
        self.assertAlmostEqual(found["metrics"]["use.cores"]["simulated"], 360 / 520, places=4)
        self.assertEqual((found["start_error_s"]["mean"], found["start_error_s"]["max"]), (55, 100))
        self.assertEqual({queue["name"]: queue["wait.mean"]["error"]
                          for queue in found["by"]["queue"]}, {"a": -10, "b": -100})

    def test_a_models_own_schedule_has_no_error(self):
        found = self.validate(self.record(random_rows(300, 1), "--cores", 8), "--cores", 8)
        self.assertGreater(found["metrics"]["wait.mean"]["recorded"], 0)
        self.assertEqual({gap["error"] for gap in found["metrics"].values()}, {0})
        self.assertEqual((found["start_error_s"]["max"], found["hints"]), (0, []))
        self.assertAlmostEqual(found["correlation"], 1)

    def test_periods_equal_a_count_second_by_second(self):
        rows = random_rows(200, 2)
        trace = self.record(rows, "--cores", 8, "-p", "fcfs")
        found = self.validate(trace, "--cores", 8)
        self.assertGreater(len(found["periods"]), 10)
        for side, policy in (("recorded", "fcfs"), ("simulated", "easy")):
            ran = self.schedule(trace, "--cores", 8, "-p", policy).values()
            jobs = [[int(job[key]) for key in ("submit", "start", "end", "cores")] for job in ran]
            for period in found["periods"][:-1]:
                span = range(period["from_s"], period["from_s"] + found["period_s"])
                held = sum(cores * len(range(max(start, span.start), min(end, span.stop)))
                           for _, start, end, cores in jobs)
                self.assertAlmostEqual(period["use.cores"][side], held / 8 / len(span))
                waits = [start - submit for submit, start, _, _ in jobs if submit in span]
                if waits:
                    self.assertAlmostEqual(period["wait.mean"][side], statistics.mean(waits))

    def test_only_jobs_that_start_on_both_sides_are_compared(self):
        trace = self.write("t.csv", SMALL + "5,400,,10,1,a,x\n6,400,9000,10,3,a,x\n")
        found = self.validate(trace, "--cores", 2, "-p", "fcfs")
        self.assertEqual(found["jobs"], {"all": 6, "compared": 4, "unrecorded": 1, "unstarted": 1})
        self.assertEqual(found["metrics"]["wait.mean"]["recorded"], 80)
        self.assertEqual(found["hints"][0]["code"], "jobs-unstarted")

    def test_a_warm_up_and_dependencies(self):
        trace = self.write("t.csv", "job,submit,start,runtime,after\n1,0,0,50,\n2,10,70,50,1\n")
        found = self.validate(trace, "--cores", 2, "--warmup", 5)
        self.assertEqual((found["jobs"]["compared"], found["start_error_s"]["max"]), (1, 20))

    def test_what_an_import_left_out_is_repeated(self):
        self.write("slurm.conf", "NodeName=n1 CPUs=2\nPartitionName=a Nodes=n1 Default=YES\n"
                   "PartitionName=b Nodes=n1\nTopologyPlugin=topology/tree\n")
        self.twinq("import", "slurm.conf", "-o", "site.yaml")
        text = self.twinq("validate", self.write("t.csv", SMALL), "-c", "site.yaml").stdout
        self.assertIn("TopologyPlugin=topology/tree", text.split("Settings")[1])


class Hints(ValidateCase):
    def test_an_outage_is_named_until_the_site_has_it(self):
        rows = [(job, HOUR * job, HOUR // 2, 2, "u") for job in range(100)]
        outage = ("--set", "reservations=[{name: m, start: 40h, duration: 12h}]")
        trace = self.record(rows, "--cores", 4, *outage)
        lulls = self.validate(trace, "--cores", 4)["idle_periods"]
        self.assertEqual(len(lulls), 1)
        self.assertAlmostEqual(lulls[0]["from_s"], 40 * HOUR, delta=200)
        self.assertAlmostEqual(lulls[0]["duration_s"], 12 * HOUR, delta=400)
        self.assertEqual(self.validate(trace, "--cores", 4, *outage)["idle_periods"], [])

    def test_a_users_cap_is_named_until_the_site_has_it(self):
        rows = [(job, 0, 300 + job, 1, "ann") for job in range(60)]
        cap = ("--set", "policy.limits=[{per: user, max_jobs: 3}]")
        trace = self.record(rows, "--cores", 16, *cap)
        self.assertIn("ann never ran more than 3 jobs at once (16 in the model)",
                      self.hints(trace, "--cores", 16)["users-capped"])
        self.assertIn("never held more than 3 cores",
                      self.hints(trace, "--cores", 16)["nodes-unused"])
        self.assertEqual(self.hints(trace, "--cores", 16, *cap), {})

    def test_a_delay_and_a_queue_with_the_error(self):
        rows = [(job, 1000 * job, 1000 * job + (500 if job < 5 else 30), 10,
                 "slow" if job < 5 else "q") for job in range(30)]
        hints = self.hints(self.write("t.csv", table(rows, "job,submit,start,runtime,queue")),
                           "--cores", 1)
        self.assertIn("waited 30 s or more", hints["starts-delayed"])
        self.assertIn("batch_sched_delay", self.hints("t.csv", "--cores", 1, "--set",
                                                      "policy.backfill=slurm")["starts-delayed"])
        self.assertIn("queue slow has 17% of the jobs, and 77% of the error",
                      hints["error-concentrated"])

    def test_errors_that_cancel_blame_no_queue(self):
        waits = {"a": 100, "b": 100, "c": 0}
        rows = [(f"{queue}{i}", 1000 * i, 1000 * i + wait, 60, queue)
                for i in range(4) for queue, wait in waits.items()]
        rows += [(f"d{i}", 9000 + 100 * i, 9000 + 100 * i, 10, "d") for i in range(30)]
        trace = self.write("t.csv", table(rows, "job,submit,start,runtime,queue"))
        self.assertNotIn("error-concentrated", self.hints(trace, "--cores", 1))


class Pages(ValidateCase):
    def test_names_stay_text(self):
        trace = self.write("t.csv", SMALL)
        self.twinq("validate", trace, "--cores", 2, "--report", "v.html", "--figures", "figures")
        page = (self.folder / "v.html").read_text()
        self.assertIn("=y&lt;b&gt;", page)
        self.assertNotIn("=y<b>", page)
        self.assertIn("'=y<b>", (self.folder / "figures/account.csv").read_text())

    def test_a_history_is_reported_with_no_replay(self):
        page = self.twinq("report", self.write("t.csv", SMALL), "--cores", 4).stdout
        self.assertIn("4 jobs ran in 5 min on a machine of 4 cores, as the trace records", page)
        self.assertIn("held 30.0% of the cores", page)
        self.assertIn("The longest wait was 3.17 min", page)
        self.assertNotIn("Why jobs waited", page)

    def test_a_thin_end_is_told_from_the_covered_period(self):
        rows = [(1, 10, 10, 100, 4, "finished", 10, 110), (2, 200, 200, 10, 4, "finished", "", "")]
        trace = table(rows, "job,submit,start,runtime,cores,record_extent,record_from,record_to")
        page = self.twinq("report", self.write("t.csv", trace), "--cores", 4).stdout
        self.assertIn("With 1 more that is not scored, they held 55.0% of the cores. In the first "
                      "1.67 min, which the record fully covers, that is 100% of the cores.", page)

    def test_a_history_with_no_site_is_measured_by_its_peak(self):
        trace = self.write("t.csv", "job,submit,start,runtime,cores,after\n1,0,0,50,3,\n"
                           "2,10,30,50,2,\n3,10,90,10,1,1\n4,10,,10,1,\n")
        page = self.twinq("report", trace).stdout
        self.assertIn("3 jobs ran in 1.67 min on a machine of 5 cores", page)
        self.assertIn("It gives no start for 1 more", page)
        self.assertIn("No site is given", page)

    def test_faults_are_named(self):
        plain = self.write("p.csv", "job,submit,runtime\n1,0,5\n")
        trace = self.write("t.csv", SMALL)
        self.twinq("run", trace, "--cores", 2, "-o", "run.h5")
        for arguments, cause in [
            (("validate", plain, "--cores", 1), "does not record when any job started"),
            (("validate", trace, "--cores", 2, "--arrival-factor", 0.5), "drop --arrival-factor"),
            (("validate", trace, "--cores", 2, "--report", trace), "also an input"),
            (("report", plain), "twinq run --report"),
            (("report", trace, "-o", trace), "also an input"),
            (("report", "run.h5", "-p", "fcfs"), "has its own site"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.twinq(*arguments, status=2).stderr)
        self.assertEqual(trace.read_text(), SMALL)


class Quotes(ValidateCase):
    def test_compare_leads_with_an_error_above_the_effect(self):
        rows = random_rows(200, 3)
        for cores, is_decisive in ((8, False), (5, True)):
            trace = self.record(rows, "--cores", cores, "-p", "fcfs")
            command = ("compare", trace, "fcfs", "easy", "--cores", 8, "--metric", "wait.mean",
                       "--replicates", 3)
            error = json.loads(self.twinq(*command, "--json").stdout)["traces"][0]["model_error"]
            own = self.validate(trace, "--cores", 8, "-p", "fcfs")["metrics"]["wait.mean"]
            self.assertEqual((error["decisive"], error["error"]), (is_decisive, own["error"]))
            first, rest = self.twinq(*command).stdout.split("\n\n", 1)
            self.assertIn("\nModel ", first if is_decisive else rest)

    def test_seconds_of_error_do_not_lead_a_larger_effect_at_another_load(self):
        rows = [(job, 100 * job, 100 * job + 2, 20 + job % 70, 1 + job % 8) for job in range(200)]
        trace = self.write("t.csv", table(rows, "job,submit,start,runtime,cores"))
        found = self.twinq("compare", trace, "fcfs", "easy", "--cores", 8, "--load", 0.9,
                           "--metric", "wait.mean", "--replicates", 2, "--json")
        error = json.loads(found.stdout)["traces"][0]["model_error"]
        self.assertEqual((error["decisive"], error["error"]), (False, -2))

    def test_plan_leads_with_an_error_above_the_margin(self):
        rows = random_rows(200, 4)
        self.write("site.yaml", "nodes: {n: {count: 2, cores: 5}}\n")
        for count, is_decisive in ((2, False), (1, True)):
            trace = self.record(rows, "-c", "site.yaml", "--set", f"nodes.n.count={count}")
            text = self.twinq("plan", trace, "-c", "site.yaml", "--vary", "nodes.n.count=2..4",
                              "--target", "wait.mean<5m", "--replicates", 3,
                              "--draw", "shake").stdout
            first, rest = text.split("\n\n", 1)
            self.assertIn("\nModel ", first if is_decisive else rest)
            self.assertEqual("need more nodes" in " ".join(first.split()), is_decisive)

    def test_a_trace_with_no_starts_has_none(self):
        trace = self.write("t.csv", table(random_rows(20, 5)))
        answer = self.twinq("compare", trace, "fcfs", "easy", "--cores", 8, "--replicates", 2,
                            "--json")
        self.assertIsNone(json.loads(answer.stdout)["traces"][0]["model_error"])
