"""Lua scripts as orders and predictors, seen through a replay."""
import re

from harness import ROOT, TwinqCase

NODES = "nodes: {n: {count: 1, cores: 4}}\n"
# The first job fills the node while the others arrive.
QUEUED = """job,submit,runtime,limit,cores,user
first,0,100,100,4,u1
long,10,50,5000,4,u1
middle,20,50,500,4,u2
short,90,50,50,4,u3
"""
# The last job fits beside the second, and before the third only if it is planned as short.
HOLE = """job,submit,runtime,limit,cores,user,predicted
past,0,10,1000,1,u1,
running,20,100,100,3,u2,
wide,21,10,10,4,u2,
small,22,10,1000,1,u1,30
"""


class ScriptCase(TwinqCase):
    def site(self, key, source):
        self.write("s.lua", source)
        return self.write("site.yaml", NODES + f"policy: {{{key}: {{script: s.lua}}}}\n")

    def order(self, *arguments):
        rows = self.schedule(self.write("jobs.csv", QUEUED), *arguments)
        return " ".join(sorted(rows, key=lambda job: float(rows[job]["start"]))[1:])


class Priority(ScriptCase):
    def order_by(self, expression, *arguments):
        source = f"function priority(job) return {expression} end"
        return self.order("-c", self.site("priority", source), "--check", *arguments)

    def test_higher_goes_first_and_ties_go_to_the_earlier(self):
        self.assertEqual(self.order_by("-job.limit"), "short middle long")
        self.assertEqual(self.order_by("job.user == 'u2' and 1 or 0"), "middle long short")

    def test_a_priority_that_reads_the_time_is_asked_again(self):
        self.assertEqual(self.order_by("job.wait / job.limit"), "short middle long")
        self.assertEqual(self.order_by("job.wait / job.limit", "--set",
                                       "policy.priority.period=80"), "middle long short")

    def test_it_can_follow_fairshare(self):
        self.assertEqual(self.order_by("job.fairshare", "--set", "policy.fairshare.period=1",
                                       "--set", "policy.fairshare.algorithm=fair-tree"),
                         "middle short long")

    def test_text_in_the_site_and_a_file_from_windows_agree(self):
        source = "\ufeff-- shortest\r\nfunction priority(job)\r\n  return -job.limit\r\nend\r\n"
        inline = self.write("inline.yaml", NODES + "policy:\n  priority:\n    lua: |\n"
                            "      function priority(job) return -job.limit end\n")
        for site in self.site("priority", source), inline:
            self.assertEqual(self.order("-c", site), "short middle long")

    def test_a_script_decides_as_the_built_in_order_that_it_copies(self):
        site = ROOT / "examples/site.yaml"
        self.twinq("generate", "-c", site, "--jobs", 400, "--load", 3, "--seed", 1, "-o", "g.csv")
        by_rank = self.schedule("g.csv", "-c", site)
        for order, expression in [("smallest-area", "-job.cores * job.planned"),
                                  ("wfp", "(job.wait / job.planned) ^ 3 * job.cores")]:
            self.write("s.lua", f"function priority(job) return {expression} end")
            built_in = self.schedule("g.csv", "-c", site, "--set", f"policy.priority={order}")
            scripted = self.schedule("g.csv", "-c", site, "--set", "policy.priority.script=s.lua")
            self.assertTrue(scripted == built_in != by_rank, order)


class Prediction(ScriptCase):
    def start_of_small(self, expression):
        site = self.site("predictor", f"function predict(job) return {expression} end")
        return self.schedule(self.write("jobs.csv", HOLE), "-c", site)["small"]["start"]

    def test_plans_go_by_the_answer(self):
        self.assertEqual(self.start_of_small("nil"), "130")
        self.assertEqual(self.start_of_small("job.predicted"), "22")
        self.assertEqual(self.start_of_small("job.history[1] and job.history[1].runtime"), "22")


class Faults(ScriptCase):
    def test_each_names_the_script_and_line_and_leaves_no_result(self):
        self.write("jobs.csv", QUEUED)
        for body, cause in [("return 1 +* 2", "unexpected symbol"),
                            ("return job.limti", 'the nearest is "limit"'),
                            ("return 1 / 0", "finite number"),
                            ("calls = 1", "keeps nothing"),
                            ("os.exit(0)", "os is not defined"),
                            ("while true do end", "instructions"),
                            ("local s = 'x' while true do s = s .. s end", "memory")]:
            for key, name in ("priority", "priority"), ("predictor", "predict"):
                site = self.site(key, f"function {name}(job)\n  {body}\nend\n")
                done = self.twinq("run", "jobs.csv", "-c", site, "-o", "run.h5", status=2)
                self.assertRegex(done.stderr, rf"s\.lua:2: .*{cause}")
                self.assertFalse((self.folder / "run.h5").exists())

    def test_a_message_cannot_steer_the_terminal(self):
        site = self.site("priority", r"error('\27[2J')")
        done = self.twinq("run", self.write("jobs.csv", QUEUED), "-c", site, status=2)
        self.assertIn("[2J", done.stderr)
        self.assertNotIn("\x1b", done.stderr)


class Examples(ScriptCase):
    def test_the_priorities_in_the_manual_and_the_examples_run(self):
        manual = (ROOT / "docs/scripts.md").read_text()
        source = re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1]
        self.assertEqual(self.order("-c", self.site("priority", source)), "long middle short")
        source = (ROOT / "examples/priority.lua").read_text()
        self.assertEqual(self.order("-c", self.site("priority", source)), "middle short long")

    def test_the_predictor_learns_from_two_like_jobs(self):
        site = self.site("predictor", (ROOT / "examples/predict.lua").read_text())
        trace = HOLE.replace(",30\n", ",\n")
        for extra, start in ("", "130"), ("again,0,12,1000,1,u1,\n", "22"):
            rows = self.schedule(self.write("jobs.csv", trace + extra), "-c", site)
            self.assertEqual(rows["small"]["start"], start)
