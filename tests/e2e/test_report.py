"""twinq report, and run --report."""
import csv
import hashlib
import html
import os
import re
import shlex
from unittest import mock
from xml.etree import ElementTree

from harness import TwinqCase

SITE = "nodes:\n  a: {count: 2, cores: 4, memory: 16G, cost: 3}\n"

# 1 fills a1. 2 needs both nodes, so a2 is idle for an hour. 3 is killed after 30 minutes.
JOBS = """job,submit,runtime,limit,nodes,cores,memory,memory_use,user,account
1,0,1h,4h,1,4,8G,2G,ann,physics
2,0,1h,2h,2,4,4G,3G,bob,biology
3,2h,1h,30m,1,2,1G,,bob,biology
"""


def without_gnuplot():
    return mock.patch.dict(os.environ, PATH="/nonexistent")


class ReportCase(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("site.yaml", SITE)
        self.write("jobs.csv", JOBS)

    def page(self, name="page.html"):
        return (self.folder / name).read_text()

    def words(self, name="page.html"):
        """The page's text, with single spaces in place of its tags."""
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.page(name))).split())

    def data(self, name):
        with open(self.folder / "figures" / f"{name}.csv", newline="") as file:
            return list(csv.reader(file))[1:]

    def report(self, *arguments, trace="jobs.csv"):
        """Makes a page with no charts, which is quick, and saves their data."""
        with without_gnuplot():
            return self.twinq("run", trace, *arguments, "--report", "page.html",
                              "--figures", "figures")

    def node_hours(self, hours):
        """By node: for how many hours it was wholly held, and for how many it is blank."""
        cells = self.data("nodes")
        step = hours / len({time for time, _, _ in cells})
        found = {}
        for _, node, percent in cells:
            held, blank = found.get(node, (0, 0))
            found[node] = held + float(percent or 0) / 100 * step, blank + (not percent) * step
        return {node: (round(held, 6), round(blank, 6)) for node, (held, blank) in found.items()}


class Figures(ReportCase):
    def test_a_small_run_worked_by_hand(self):
        self.report("-c", "site.yaml")
        words = self.words()
        for part in ("3 jobs ran in 2.5 h on 2 nodes with 8 cores", "held 65.0% of the cores",
                     "Why jobs waited: resources (100%)", "7 of 20 core-hours",
                     "may be off by about 2 points", "no demand 3 43%",
                     "1 of 13 core-hours (7.7%)", "The nodes cost 15", "Job 2 waited longest",
                     "bob 9 1.25 h 45 min 60.0% 8 6 75.0%", "ann 4 4 h 1 h 25.0% 8 2 25.0%"):
            self.assertIn(part, words)
        self.assertEqual(self.node_hours(2.5), {"a1": (2.25, 0), "a2": (1, 0)})
        self.assertEqual({float(jobs) for _, minutes, jobs in self.data("queue")
                          if float(minutes) < 60}, {1})
        self.assertIn(["1-4 h", "5-8", "3600"], self.data("wait-by-size"))
        wide = [percent for kind, _, percent in self.data("waits") if kind == "wide"]
        self.assertEqual(wide, ["0"] * (len(wide) - 1) + ["100"])
        self.assertIn(["received", "ann", str(100 * (4 / 13))], self.data("user-shares"))

    def test_suspended_jobs_hold_no_cores_and_nodes_that_are_down_are_blank(self):
        self.write("rules.yaml", "policy: {preemption: [{mode: suspend}]}\n"
                   "events: [{at: 0, down: a2, duration: 1h}, {at: 90d, down: a2}]\n")
        self.write("jobs.csv", "job,submit,runtime,cores,priority\n1,0,2h,4,0\n2,10m,30m,2,9\n")
        self.report("-c", "site.yaml", "-c", "rules.yaml")
        self.assertEqual(self.node_hours(2.5), {"a1": (2.25, 0), "a2": (0, 1)})
        self.assertIn("1 by suspend", self.words())

    def test_many_nodes_share_rows_and_a_small_class_keeps_its_own(self):
        self.report("-c", "site.yaml", "--set", "nodes.a.count=5000",
                    "--set", "nodes.z={count: 2, cores: 64}")
        rows = list(dict.fromkeys(node for _, node, _ in self.data("nodes")))
        self.assertEqual((len(rows), rows[0], rows[-2:]), (127, "a1 to a40", ["z1", "z2"]))

    def test_a_pool_is_shown_by_size_and_a_warm_up_is_left_out(self):
        self.report("--cores", 8, "--warmup", "1h")
        self.assertEqual({size for size, _, _ in self.data("pool")}, {"2-4 cores", "5-16 cores"})
        self.assertGreater(min(float(minutes) for _, minutes, _ in self.data("use")), 60)
        self.assertIn("1 job ran in 1.5 h on one pool of 8 cores", self.words())
        for absent in ("GPUs", "Cost", "ann"):
            self.assertNotIn(absent, self.words())

    def test_a_stored_run_says_how_it_was_drawn(self):
        for draw in (("--replicate", 3, "--draw-seed", 7), ("--load", 0.9, "--growth", "10%")):
            self.report("-c", "site.yaml", *draw, "-o", "run.h5")
            with without_gnuplot():
                self.twinq("report", "run.h5", "-o", "again.html")
            said = [re.search("Drawn .* of seed [0-9]+", self.words(page))[0]
                    for page in ("page.html", "again.html")]
            self.assertEqual(*said)

    def test_runs_with_nothing_to_draw(self):
        for row, said in (("1,0,10,99", "No job started, of 1. Rejected 1 job"),
                          ("1,0,0,1", "1 job ran in 0 s")):
            self.write("jobs.csv", f"job,submit,runtime,cores\n{row}\n")
            self.report("-c", "site.yaml")
            self.assertIn(said, self.words())
            self.assertNotRegex(self.words(), r"\b(nan|inf)\b")


class Page(ReportCase):
    def test_it_stands_alone_and_names_stay_text(self):
        name = "=<b>`date`&#xZ %f_'"
        self.write("jobs.csv", JOBS.replace("ann", name))
        self.twinq("run", "jobs.csv", "-c", "site.yaml", "--report", "page.html",
                   "--figures", "figures")
        page = self.page()
        self.assertNotRegex(page, r"<b>|<script|(src|href)=['\"](?!#|data:)")
        ids = re.findall(r" id=['\"]([^'\"]*)", page)
        self.assertEqual(len(ids), len(set(ids)))
        self.assertLessEqual(set(re.findall(r"href=['\"]#([^'\"]*)", page)), set(ids))
        pictures = [ElementTree.fromstring(svg) for svg in re.findall("(?s)<svg.*?</svg>", page)]
        self.assertEqual(len(pictures), len(list(self.folder.glob("figures/*.svg"))))
        self.assertTrue(any(name in picture.itertext() for picture in pictures))
        self.assertIn("'" + name, [user for _, user, _ in self.data("requests")])

    def test_a_result_file_gives_the_same_page_and_its_command_remakes_it(self):
        done = self.report("-c", "site.yaml", "-o", "my run.h5")
        self.assertIn("gnuplot", done.stderr)
        self.assertEqual(done.stdout, self.twinq("run", "jobs.csv", "-c", "site.yaml").stdout)
        with without_gnuplot():
            self.twinq("report", "my run.h5", "-o", "again.html")
            command = html.unescape(re.search("<pre>(twinq report.*)</pre>",
                                              self.page("again.html"))[1])
            self.twinq(*shlex.split(command)[1:])
        self.assertEqual(self.page("report.html"), self.page("again.html"))
        self.assertEqual(self.page().split("Checking")[0],
                         self.page("again.html").split("Checking")[0])
        self.assertIn("this chart is given as a table", self.words())
        for text in (JOBS, SITE):
            self.assertIn(hashlib.sha256(text.encode()).hexdigest(), self.page("again.html"))

    def test_figures_come_in_the_formats_asked_for(self):
        self.write("jobs.csv", "job,submit,runtime\n1,0,0\n")
        self.twinq("run", "jobs.csv", "--cores", 1, "--report", "page.html",
                   "--figures", "figures", "--figure-format", "PNG, pdf")
        self.assertEqual({path.name: path.read_bytes()[:4] for path in self.folder.glob("fig*/*")},
                         {"jobs-by-size.png": b"\x89PNG", "jobs-by-size.pdf": b"%PDF",
                          "jobs-by-size.csv": b"run_"})


class BadInput(ReportCase):
    def test_mistakes_are_named_and_leave_no_page(self):
        run = ("run", "jobs.csv", "-c", "site.yaml")
        self.twinq(*run, "-o", "run.h5")
        for arguments, said in (
                (("report",), "give a result file"),
                (("report", "jobs.csv", "-o", "page.html"), "jobs.csv"),
                (("report", "run.h5", "-o", "run.h5"), "also an input"),
                (("report", "run.h5", "-o", "jobs.csv"), "also an input"),
                (("report", "run.h5", "--figures", "f", "--figure-format", "gif"), "png or pdf"),
                (("report", "run.h5", "--figure-format", "png"), "needs --figures"),
                (("report", "run.h5", "--figures", "jobs.csv"), "not a folder"),
                ((*run, "--report", "site.yaml"), "also an input"),
                ((*run, "--report", "page.html", "--jobs", "page.html"), "the same file"),
                ((*run, "--report", "missing/page.html"), "folder does not exist"),
                ((*run, "--figures", "f"), "--report")):
            with self.subTest(arguments):
                self.assertIn(said, self.twinq(*arguments, status=2).stderr)
        self.assertFalse((self.folder / "page.html").exists())

    def test_a_figure_does_not_replace_the_trace(self):
        trace = self.write("use.csv", JOBS)
        with without_gnuplot():
            self.twinq("run", "use.csv", "--cores", 8, "--report", "page.html", "--figures", ".",
                       status=2)
        self.assertEqual(trace.read_text(), JOBS)
