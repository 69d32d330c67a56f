"""twinq sweep: study files, the tidy table and the ready studies."""
import csv
import io
import json

import h5py

from harness import ROOT, TwinqCase

SITE = "nodes:\n  std: {count: 2, cores: 4}\n"
# Job 3 fits beside job 1, but only backfill lets it pass job 2.
JOBS = "job,submit,runtime,vnodes\n1,0,100,6\n2,10,100,8\n3,20,50,2\n"


class SweepTest(TwinqCase):
    def setUp(self):
        super().setUp()
        (self.folder / "in").mkdir()
        self.write("in/site.yaml", SITE)
        self.write("in/jobs.csv", JOBS)

    def study(self, text):
        self.write("in/study.yaml", "site: site.yaml\ntrace: jobs.csv\ndraw: none\n" + text)
        return "in/study.yaml"

    def rows(self, text, *options):
        output = self.twinq("sweep", self.study(text), "--csv", "-", *options).stdout
        return list(csv.DictReader(io.StringIO(output)))

    def waits(self, text, *options):
        rows = self.rows(text + "\nmetric: wait.mean\n", *options)
        return [float(row["wait.mean_s"]) for row in rows]

    def test_a_cell_that_is_worse_by_the_same_every_time_is_not_tied(self):
        self.write("in/jobs.csv", "job,submit,runtime\n1,0,100\n2,500,100\n3,900,100\n")
        study = self.study("grid: {sim.launch_delay: [0, 1m]}\nmetric: response\n")
        points = json.loads(self.twinq("sweep", study, "--draw", "shake", "--replicates", 3,
                                       "--json").stdout)["points"]
        self.assertEqual([(point["best"], point["tied"]) for point in points],
                         [(True, False), (False, False)])

    def test_loads_and_growth_come_from_the_command_line(self):
        self.write("in/jobs.csv", "job,submit,runtime\n" +
                   "".join(f"{job},{100 * job},100\n" for job in range(400)))
        options = ("--load", "0.2,0.4", "--growth", "50%", "--replicates", 1, "--draw", "weeks")
        rows = self.rows("metric: use.cores\n", *options)
        self.assertEqual([round(float(row["use.cores_share"]), 1) for row in rows], [0.3, 0.6])
        self.assertIn("growth resamples the trace",
                      self.twinq("sweep", self.study(""), "--growth", "9%", status=2).stderr)

    def test_a_table_of_nodes_is_a_site_as_it_is_for_an_option(self):
        self.write("in/site.yaml", "sn,cpu_milli,memory_mib,gpu,model\na,8000,1024,0,\n")
        self.assertEqual(self.waits(""), [30])
        self.assertEqual(self.waits("", "-c", "in/site.yaml"), [30])

    def test_replicates_at_other_loads_are_not_said_to_begin_with_running_jobs(self):
        self.write("in/jobs.csv", "job,submit,start,runtime\n" +
                   "".join(f"{job},{100 * job},{100 * job},150\n" for job in range(400)))
        options = (self.study(""), "--draw", "weeks", "--from", 1010, "--true-start")
        for loads, begins_full in ((), True), (("--load", "0.2,0.4"), False):
            text = " ".join(self.twinq("sweep", *options, *loads).stdout.split())
            self.assertEqual("Each begins with the jobs" in text, begins_full)
            self.assertNotIn("at a load of", text)

    def test_each_cell_is_the_replay_of_its_site(self):
        rows = self.rows("grid:\n  policy.backfill: [fcfs, easy]\n  nodes: {std: {count: 2..4:2}}\n"
                         "metrics: [wait.mean]\n")
        self.assertEqual(
            [(row["policy.backfill"], row["nodes.std.count"], row["wait.mean_s"]) for row in rows],
            [("fcfs", "2", "90"), ("fcfs", "4", "0"), ("easy", "2", "30"), ("easy", "4", "0")])

    def test_an_arm_is_a_preset_a_file_or_a_map(self):
        self.write("in/plain.yaml", "policy: {backfill: fcfs}\n")
        self.assertEqual(self.waits("arms:\n  today:\n  a: fcfs\n  b: plain.yaml\n"
                                    "  c: {policy.backfill: fcfs}\n"
                                    "  d: {preset: fcfs, nodes: {std: {count: 4}}}"),
                         [30, 90, 90, 90, 0])

    def test_options_override_the_study(self):
        text = "set: {policy.backfill: fcfs}"
        self.write("big.yaml", "nodes: {big: {cores: 8}}\n")
        self.write("two.csv", "job,submit,runtime,vnodes\n1,0,10,8\n2,0,10,8\n")
        self.assertEqual(self.waits(text, "--vary", "policy.backfill=fcfs,easy"), [90, 30])
        self.assertEqual(self.waits(text, "--set", "policy.backfill=easy"), [30])
        # With the study's nodes beside these, neither job would wait.
        self.assertEqual(self.waits(text, "-c", "big.yaml", "--trace", "two.csv"), [5])

    def test_a_number_in_a_key_picks_an_item_of_a_list(self):
        self.assertEqual(
            self.waits("set: {policy.limits: [{max_cores: 99}, {per: user, max_jobs: 9}]}\n"
                       "grid: {policy.limits.1.max_jobs: [1, 9]}"), [90, 30])

    def test_jobs_that_even_the_first_cell_drops_are_named(self):
        study = self.study("grid: {nodes.std.cores: [3, 4]}\nmetric: wait.max\n")
        self.assertIn("drops 1 job (2)", self.twinq("sweep", study).stdout)
        points = json.loads(self.twinq("sweep", study, "--json").stdout)["points"]
        self.assertEqual([(point["dropped_jobs"], point["best"]) for point in points],
                         [(["2"], False), ([], True)])
        self.assertEqual(points[1]["metrics"]["wait.max"]["mean"], 0)  # job 2 is not scored

    def test_a_cell_that_kills_jobs_which_another_completes_is_not_the_best(self):
        self.write("in/jobs.csv", "job,submit,runtime,limit,vnodes\n1,0,900,100,8\n2,9,9,9,8\n")
        study = self.study("grid: {policy.overrun: [kill, allow]}\nmetric: wait.max\n")
        points = json.loads(self.twinq("sweep", study, "--json").stdout)["points"]
        self.assertEqual([(point["dropped_jobs"], point["best"]) for point in points],
                         [(["1"], False), ([], True)])

    def test_the_files_agree_and_do_not_depend_on_the_workers(self):
        self.write("s.yaml", "cores: 16\ntraces: {'=x': 'generate:jobs=40'}\nload: [70%, 0.9]\n"
                   "grid: {policy.priority: [wfp, {age: 1, size: 2}]}\nreplicates: 2\n"
                   "metrics: wait.p95\n")
        self.twinq("sweep", "s.yaml", "-o", "a", "-j", 1)
        self.twinq("sweep", "s.yaml", "-o", "b", "-j", 3)
        for name in ("results.csv", "results.h5", "summary.json", "report.html"):
            self.assertEqual((self.folder / "a" / name).read_bytes(),
                             (self.folder / "b" / name).read_bytes(), name)
        rows = list(csv.DictReader(io.StringIO((self.folder / "a/results.csv").read_text())))
        self.assertEqual([row["load"] for row in rows], ["0.7"] * 4 + ["0.9"] * 4)
        self.assertEqual(rows[2]["policy.priority"], "{age: 1, size: 2}")
        self.assertFalse(rows[0]["trace"].startswith("="))
        with h5py.File(self.folder / "a/results.h5") as file:
            self.assertEqual(file.attrs["format"], "twinq-sweep")
            self.assertEqual(set(file["results"]), set(rows[0]))
            self.assertEqual(list(file["results/wait.p95_s"]),
                             [float(row["wait.p95_s"]) for row in rows])
            self.assertEqual(file["results/wait.p95_s"].attrs["units"], "s")
            self.assertEqual(list(file["inputs/path"]), [b"s.yaml"])

    def test_bad_input_is_refused_before_anything_runs(self):
        for text, options, cause in [
            ("lods: 1", [], 'study.yaml:4: unknown key "lods" in a study; did you mean "loads"'),
            ("grid:\n  policy.backfil: [easy]", [], 'study.yaml:5: unknown key "backfil"'),
            ("grid: {policy.backfill: [easy, esy]}", [], 'study.yaml:4: unknown backfill "esy"'),
            ("metrics: [wiat]", [], "wait.p95"),
            ("arms: [easy, other.yaml]", [], 'study.yaml:4: the arm "other.yaml"'),
            ("traces: jobs.csv", [], "given twice"),
            ("loads: [0.5]", [], "cannot go with the draw none"),
            ("grid: {a: 1..9999, b: 1..9999}", [], "at most 10,000"),
            ("grid: {policy.backfill: [easy]}", ["--set", "policy.backfill=fcfs"], "--vary"),
        ]:
            with self.subTest(text):
                done = self.twinq("sweep", self.study(text), "-o", "out", *options, status=2)
                self.assertIn(cause, done.stderr)
                self.assertFalse((self.folder / "out").exists())

    def test_the_table_never_replaces_an_input(self):
        self.twinq("sweep", self.study(""), "--csv", "in/jobs.csv", status=2)
        self.assertEqual((self.folder / "in/jobs.csv").read_text(), JOBS)

    def test_every_ready_study_runs(self):
        studies = sorted((ROOT / "experiments/studies").glob("*.yaml"))
        self.assertGreaterEqual(len(studies), 5)
        for study in studies:
            with self.subTest(study.name):
                done = self.twinq("sweep", study, "--trace", "generate:jobs=150,urgent=10%",
                                  "--load", 0.8, "--replicates", 1, "--warmup", "1s", "--json")
                points = json.loads(done.stdout)["points"]
                self.assertGreater(len(points), 1)
                for point in points:
                    self.assertNotIn(None, [value["mean"] for value in point["metrics"].values()])
