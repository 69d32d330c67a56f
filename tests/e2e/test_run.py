"""twinq run: the summary, the warnings, --jobs, and what is refused."""
import gzip
import json
import os
import pty
import subprocess
import unittest

from harness import SHARED, TWINQ, TwinqCase, needs_shared

SITE = """\
nodes:
  std: {count: 2, cores: 4, memory: 16G}
  gpu: {count: 1, cores: 4, memory: 16G, gpus: 2}
"""
# On 4 cores: b and c wait for a, c is cut off at its limit, and d is too large.
STORY = """\
job,submit,runtime,limit,cores,user,start
a,0,100,100,4,ann,7
b,20,5,,1,bob,200
c,60,300,100,2,ann,
d,70,10,10,5,bob,
"""


def steady(jobs, gap):
    """Jobs of one core and 100 s, one every `gap` seconds."""
    return "job,submit,runtime\n" + "".join(f"{i},{i * gap},100\n" for i in range(jobs))


class RunCase(TwinqCase):
    def summary(self, *arguments):
        return json.loads(self.twinq("run", *arguments, "--json").stdout)

    def warnings(self, *arguments):
        return [warning["code"] for warning in self.summary(*arguments)["warnings"]]

    def story(self):
        return self.write("story.csv", STORY), "--cores", 4


class Summary(RunCase):
    def test_by_takes_a_list(self):
        summary = self.summary(*self.story(), "--by", "user,size", "--by", "kind")
        self.assertEqual(sorted(summary["by"]), ["kind", "size", "user"])

    def test_exact_limits_are_declared(self):
        self.assertIn("exact limits", self.twinq("run", *self.story(), "--exact-limits").stdout)
        self.assertTrue(self.summary(*self.story(), "--exact-limits")["trace"]["exact_limits"])
        self.assertFalse(self.summary(*self.story())["trace"]["exact_limits"])

    def test_json_has_the_figures(self):
        summary = self.summary(*self.story())
        self.assertEqual(summary["jobs"], 4)
        self.assertEqual({name: n for name, n in summary["outcomes"].items() if n},
                         {"completed": 2, "timeout": 1, "rejected": 1})
        self.assertEqual(summary["wait_s"],
                         {"mean": 40, "median": 40, "p95": 76, "p99": 79.2, "max": 80})
        self.assertAlmostEqual(summary["bounded_slowdown"], 10.9 / 3, places=12)
        self.assertAlmostEqual(summary["area_weighted_response_s"], 68425 / 605)
        self.assertEqual(summary["makespan_s"], 200)
        self.assertEqual(summary["use"],
                         {"cores": 0.75625, "memory": None, "disk": None, "gpus": None})
        self.assertEqual(summary["missing_limit_share"], 0.25)
        self.assertEqual([row["jobs"] for row in summary["rejections"]], [1])
        self.assertEqual(summary["recorded"]["jobs"], 2)
        self.assertEqual(summary["recorded"]["wait_s"]["mean"], 93.5)
        self.assertEqual(summary["recorded"]["simulated_wait_s"]["median"], 40)

    def test_text_has_the_figures(self):
        done = self.twinq("run", *self.story())
        self.assertEqual(done.stderr, "")
        for pattern in ("4: 2 completed, 1 timeout, 1 rejected", r"simulated +40 +40 +76",
                        "2 jobs with a recorded wait", r"recorded +93.5", "tau = 10 s",
                        "25.0% of jobs have none", "cores 75.6%", r"overrun:\s+allow"):
            self.assertRegex(done.stdout, pattern)

    def test_the_policy_is_named_with_its_depth(self):
        options = (*self.story(), "-p", "conservative", "--set", "policy.reservation_depth=3")
        self.assertIn("conservative, reservation_depth 3", self.twinq("run", *options).stdout)
        self.assertEqual(self.summary(*options)["policy"]["reservation_depth"], 3)

    def test_use_counts_what_is_held_of_each_resource(self):
        trace = self.write("t.csv", "job,submit,runtime,memory,gpus,exclusive\n"
                                    "1,0,10,1G,0,true\n2,0,10,8G,0.5,false\n")
        use = self.summary(trace, "-c", self.write("site.yaml", SITE))["use"]
        self.assertAlmostEqual(use.pop("cores"), 5 / 12)
        self.assertEqual(use, {"memory": 0.5, "disk": None, "gpus": 0.25})

    def test_warm_up_is_simulated_but_not_scored(self):
        summary = self.summary(*self.story(), "--warmup", "1m")
        self.assertEqual((summary["warmup_jobs"], summary["jobs"]), (2, 2))
        self.assertEqual((summary["wait_s"]["mean"], summary["makespan_s"]), (40, 140))
        self.assertEqual(len(self.schedule(*self.story(), "--warmup", "1m")), 4)

    def test_text_shows_the_largest_groups_and_json_all(self):
        rows = "".join(f"{i},0,1,u{min(i, 19)}\n" for i in range(25))
        options = (self.write("t.csv", "job,submit,runtime,user\n" + rows), "--cores", 25,
                   "--by", "user", "--by", "queue")
        text = self.twinq("run", *options).stdout
        self.assertRegex(text, r"By user.*\n  u19 +6 ")
        self.assertRegex(text, r"\(none\) +25 ")
        self.assertIn("and 8 more", text)
        by = self.summary(*options)["by"]
        self.assertEqual({name: len(groups) for name, groups in by.items()},
                         {"queue": 1, "user": 20})

    def test_kinds_do_not_depend_on_placement(self):
        options = (self.write("t.csv", "job,submit,runtime,vnodes\n1,0,9,3\n2,0,9,5\n"),
                   "-c", self.write("site.yaml", SITE))
        for placement in ("best-fit", "spread"):
            rows = self.schedule(*options, "--set", f"policy.placement={placement}")
            self.assertEqual([rows[job]["kind"] for job in "12"], ["high-cpu", "wide"])

    def test_undefined_figures_are_null(self):
        cases = {"1,0,10,8\n": "bounded_slowdown", "1,0,0,1\n": "area_weighted_response_s"}
        for row, undefined in cases.items():
            options = (self.write("t.csv", "job,submit,runtime,cores\n" + row), "--cores", 4,
                       "--by", "size")
            summary = self.summary(*options)
            self.assertIsNone(summary[undefined])
            self.assertIsNone(summary["use"]["cores"])
            self.assertNotRegex(self.twinq("run", *options).stdout, "nan|inf")

    def test_names_send_no_control_characters(self):
        trace = self.write("t\x1b.csv", "job,submit,runtime,user\n1,0,1,\x1b[2J\u009bx\n")
        for form in ([], ["--json"]):
            output = self.twinq("run", trace, "--cores", 1, "--by", "user", *form).stdout
            self.assertIn("[2J", output)
            self.assertNotRegex(output, "[\x1b\u009b]")


class Warnings(RunCase):
    def test_load_decides_between_growth_and_idleness(self):
        for gap, expected in ((20, ["queue-grows"]), (30, ["little-waiting"])):
            trace = self.write("t.csv", steady(1000, gap))
            self.assertEqual(self.warnings(trace, "--cores", 4), expected)

    def test_allowing_overrun_ends_the_warning_on_limits(self):
        self.assertEqual(self.warnings(*self.story()), ["jobs-rejected", "limits-cut-work"])
        self.assertEqual(self.warnings(*self.story(), "--set", "policy.overrun=allow"),
                         ["jobs-rejected"])

    def test_the_record_must_fit_the_machine(self):
        trace = self.write("t.csv", "job,submit,runtime,start\n1,0,10,0\n2,0,10,9\n")
        self.assertEqual(self.warnings(trace, "--cores", 1), ["record-exceeds-machine"])
        self.assertNotIn("record-exceeds-machine", self.warnings(trace, "--cores", 2))

    def test_only_dependencies_on_unknown_jobs_are_said_to_be_ignored(self):
        for after, is_ignored in ((1, False), (7, True)):
            trace = self.write("t.csv", f"job,submit,runtime,after\n1,0,10,\n2,0,10,{after}\n")
            self.assertEqual("dependencies-ignored" in self.warnings(trace, "--cores", 1),
                             is_ignored)

    def test_eligible_times_are_said_to_be_ignored_if_they_held_a_job(self):
        for eligible, expected in ((0, []), (4, ["eligible-ignored"])):
            trace = self.write("t.csv", f"job,submit,runtime,eligible\n1,0,9,\n2,0,9,{eligible}\n")
            self.assertEqual(self.warnings(trace, "--cores", 1), expected)

    def test_memory_use_is_said_to_be_ignored_where_memory_is_scheduled(self):
        trace = self.write("t.csv", "job,submit,runtime,memory_use\n1,0,10,1G\n2,0,10,\n")
        self.assertEqual(self.warnings(trace, "--cores", 1), [])
        self.assertEqual(self.warnings(trace, "--set", "nodes.a={cores: 1, memory: 4G}"),
                         ["memory-use-ignored"])
        steps = self.write("t.csv", "job,submit,runtime,memory_use\n1,0,10,0:1G;5:2G\n2,0,10,\n")
        self.assertNotIn("memory-use-ignored",
                         self.warnings(steps, "--set", "nodes.a={cores: 1, memory: 4G}"))


class Outputs(RunCase):
    def test_a_file_is_what_its_name_says(self):
        self.twinq("run", *self.story(), "--jobs", "jobs.csv.gz")
        self.assertEqual(gzip.decompress((self.folder / "jobs.csv.gz").read_bytes()).decode(),
                         self.twinq("run", *self.story(), "--jobs", "-").stdout)
        for option, name in (("-o", "out.csv"), ("-o", "out.h5.gz"), ("--jobs", "out.xlsx")):
            self.assertIn(name, self.twinq("run", *self.story(), option, name, status=2).stderr)
            self.assertFalse((self.folder / name).exists())

    def test_jobs_begin_with_the_fixed_columns(self):
        self.twinq("run", *self.story(), "--jobs", "jobs.csv")
        header, *rows = (self.folder / "jobs.csv").read_text().splitlines()
        self.assertRegex(header, "^job,task,index,attempt,submit,eligible,start,end,outcome,nodes,")
        self.assertRegex(sorted(rows)[2], r"^c,,,1,60,60,100,200,timeout,pool1?\*2,40,100,2,")
        rejected = self.schedule(*self.story())["d"]
        self.assertEqual((rejected["outcome"], rejected["start"], rejected["wait"]),
                         ("rejected", "", ""))
        self.assertIn("cores", rejected["reason"])

    def test_caveats_go_to_standard_error_when_jobs_replace_the_summary(self):
        trace = self.write("t.swf", "; MaxProcs: 4\n"
                                    "1 0 0 -1 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1\n"
                                    "2 0 0 5 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1\n")
        done = self.twinq("run", trace, "--jobs", "-")
        self.assertEqual(len(done.stdout.splitlines()), 2)
        self.assertIn("dropped", done.stderr)
        self.assertIn("Almost nothing waits", done.stderr)

    def test_a_full_disk_fails_the_run(self):
        done = self.twinq("run", *self.story(), "--jobs", "/dev/full", "-o", "run.h5", status=1)
        self.assertIn("No space left", done.stderr)
        self.assertEqual(os.listdir(self.folder), ["story.csv"])

    @unittest.skipUnless(os.path.exists("/dev/pts/ptmx"), "needs pseudo-terminals")
    def test_progress_shows_on_a_terminal_and_is_erased(self):
        trace = self.write("t.csv", steady(20000, 50))
        controller, terminal = pty.openpty()
        self.addCleanup(os.close, controller)
        command = [TWINQ, "run", trace, "--cores", "4", "--jobs", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
            os.close(terminal)
            process.stdout.read(1)
            with self.assertRaises(subprocess.TimeoutExpired):  # a full pipe holds the replay
                process.wait(1.1)
            process.stdout.read()
        self.assertRegex(os.read(controller, 4096).decode(), "of 20,000 jobs ended.*\r\x1b\\[K")

    def test_refusals_name_the_cause_and_leave_nothing(self):
        self.write("story.csv", STORY)
        self.write("site.yaml", SITE)
        self.write("bad.csv", STORY + "e,soon,1,1,1,ann,\n")
        cases = {
            "story.csv --jobs out": "--cores",
            "story.csv --cores 4 -c site.yaml --jobs out": "--cores",
            "story.csv --cores 4 --by colour": "size, kind",
            "story.csv --cores 4 --warmup -1": "duration",
            "story.csv --cores 4 --warmup 1h -o out": "no job to score",
            "story.csv --cores 4 --jobs ./story.csv": "input",
            "story.csv -c site.yaml -o site.yaml": "input",
            "story.csv --cores 4 --jobs out -o ./out": "same file",
            "bad.csv --cores 4 --jobs out -o nowhere/run.h5": "nowhere/run.h5",
            "bad.csv --cores 4 --jobs out -o run.h5": "bad.csv:6",
        }
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for arguments, cause in cases.items():
            with self.subTest(arguments):
                done = self.twinq("run", *arguments.split(), status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")
                self.assertEqual({p: p.read_bytes() for p in self.folder.iterdir()}, before)


@needs_shared
class ArchiveLogs(RunCase):
    def log(self, name):
        return next((SHARED / "data/swf").glob(f"{name}*.swf.gz"))

    def test_kth_fits_one_screen_with_both_waits(self):
        text = self.twinq("run", self.log("KTH")).stdout
        self.assertRegex(text, r"simulated +6,890 .*\n +recorded +15,296 ")
        self.assertLessEqual(len(text.splitlines()), 24)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_recorded_peaks(self):
        for name, peak in (("KTH", 104), ("COARE", 2688), ("theta", 5084)):
            summary = self.summary(self.log(name))
            self.assertEqual(summary["recorded_peak"]["cores"], peak)
            self.assertIn("record-exceeds-machine", [w["code"] for w in summary["warnings"]])

    def test_each_oddity_is_warned_of(self):
        traces = SHARED / "schedules/traces"
        self.assertEqual(self.warnings(traces / "CTC-SP2.swf.gz"), [])
        self.assertEqual(self.warnings(traces / "CTC-SP2-x06.swf.gz"), ["queue-grows"])
        self.assertEqual(self.warnings(self.log("NASA")), ["little-waiting"])
        self.assertIn("limits-cut-work", self.warnings(self.log("LANL")))
