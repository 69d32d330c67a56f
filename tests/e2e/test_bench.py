"""twinq bench. No test depends on how long anything really takes."""
import csv
import json

from harness import ROOT, TwinqCase

TRACE = "job,submit,runtime,limit,cores\n1,0,100,100,3\n2,1,50,50,4\n3,2,10,10,1\n"
OWN = ["jobs.csv", "--cores", 4]


class Bench(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("jobs.csv", TRACE)

    def measure(self, *arguments):
        return json.loads(self.twinq("bench", *arguments, "--json").stdout)

    def gate(self, baseline, *arguments, status):
        self.write("before.json", json.dumps(baseline))
        return self.twinq("bench", *arguments, "--against", "before.json", status=status)

    def test_the_list_has_every_group(self):
        rows = [line.split() for line in self.twinq("bench", "--list").stdout.splitlines()[1:]]
        self.assertEqual({row[1] for row in rows},
                         {"backfill", "placement", "preemption", "fairshare", "replay"})

    def test_this_build_decides_as_the_optimised_one_did(self):
        kept = json.loads((ROOT / "tests/bench/baseline.json").read_text())["cases"]
        cases = self.measure("plan", "production-deep", "--small", "--repeat", 1)["cases"]
        self.assertEqual(list(cases), ["plan", "production-deep"])
        for name, case in cases.items():
            self.assertEqual(case["decisions"], kept[name]["decisions"])
        self.assertEqual((cases["plan"]["jobs"], cases["plan"]["passes"]), (500, 1))
        self.assertGreaterEqual(cases["production-deep"]["mean_waiting"], 1000)

    def test_a_trace_is_measured_under_its_policy(self):
        easy = self.measure(*OWN, "-p", "easy")["cases"]["trace"]
        self.assertEqual((easy["jobs"], easy["passes"], len(easy["cpu_seconds"])), (3, 5, 3))
        passes = easy["pass_us"]
        self.assertTrue(0 <= passes["median"] <= passes["p99"] <= passes["max"])
        self.assertGreater(easy["peak_bytes"], 0)

    def test_a_trace_is_measured_while_its_queue_is_deep(self):
        trace = self.write("burst.csv", "job,submit,runtime\n" + "1,0,10\n" * 51)
        case = self.measure(trace, "--cores", 1, "--waiting", 41)["cases"]["trace"]
        self.assertEqual((case["passes"], case["mean_waiting"]), (10, 45.5))
        self.assertIn("never held 51 jobs",
                      self.twinq("bench", trace, "--cores", 1, "--waiting", 51, status=1).stderr)

    def test_other_decisions_fail_the_gate(self):
        baseline = self.measure(*OWN, "-p", "easy")
        baseline["cases"]["trace"]["cpu_seconds"] = [1000] * 3
        self.assertIn("faster", self.gate(baseline, *OWN, "-p", "easy", status=0).stdout)
        done = self.gate(baseline, *OWN, "-p", "fcfs", status=1)
        self.assertEqual(done.stderr, "twinq: decisions changed: trace\n")

    def test_a_slower_case_fails_only_beyond_the_noise(self):
        baseline = self.measure(*OWN)
        baseline["cases"]["trace"]["cpu_seconds"] = [1e-15] * 3
        self.assertEqual(self.gate(baseline, *OWN, status=1).stderr, "twinq: slower: trace\n")
        baseline["cases"]["trace"]["cpu_seconds"] = [1e-15, 1000, 1000]
        self.gate(baseline, *OWN, status=0)

    def test_a_baseline_that_does_not_fit_is_refused(self):
        case = {"decisions": "0" * 16, "cpu_seconds": [1, 1, 1]}
        good = {"twinq_bench": 1, "build": "", "cases": {"trace": case}}
        for change, message in [
            ({"twinq_bench": 2}, "not what `twinq bench --json` writes"),
            ({"small": True}, "another size"),
            ({"cases": {}}, "no case trace"),
            ({"cases": {"trace": case, "gone": case}}, "gone is unknown"),
            ({"cases": {"trace": 1}}, "no hash"),
            ({"cases": {"trace": {**case, "cpu_seconds": [1, "x", 1]}}}, "cpu_seconds"),
            ({"cases": {"trace": {"decisions": "0" * 16, "instructions": 1}}}, "--instructions"),
        ]:
            self.assertIn(message, self.gate({**good, **change}, *OWN, status=2).stderr)
        self.assertIn("not JSON", self.twinq("bench", "--against", "jobs.csv", status=2).stderr)

    def test_scaling_is_plotted(self):
        self.twinq("bench", "--scaling", "--small", "easy-queue-100", "easy-queue-1000",
                   "-o", "out")
        with open(self.folder / "out/job-by-queue.csv") as data:
            self.assertEqual([row["Jobs waiting"] for row in csv.DictReader(data)], ["100", "1000"])
        self.assertIn("<svg", (self.folder / "out/pass-by-queue.svg").read_text())
        self.assertEqual(len(json.loads((self.folder / "out/bench.json").read_text())["cases"]), 2)

    def test_bad_usage(self):
        self.write("bench.csv", TRACE)
        for arguments, message in [
            (["eazy"], "no case, group or file"),
            (["easy", "-p", "fcfs"], "need a trace"),
            (["easy", "--cores", 4], "name a trace"),
            (["easy", "jobs.csv"], "goes with no case"),
            (["--repeat", 1, "--against", "x"], "3 runs or more"),
            (["bench.csv", "--cores", 4, "-o", "."], "bench.csv"),
        ]:
            self.assertIn(message, self.twinq("bench", *arguments, status=2).stderr)
