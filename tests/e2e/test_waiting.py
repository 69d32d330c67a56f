"""twinq run --waiting-at: who waits, what holds each job, and its priority."""
import json

from harness import TwinqCase

SITE = """
nodes: {a: {count: 1, cores: 4, memory: 8G}}
queues: {batch: {default: true}, debug: {priority: 10}, any: {route: [debug]}}
policy:
  limits: [{name: one-each, per: user, max_jobs: 1}]
reservations: [{name: repairs, start: 5000, duration: 100}]
"""
TRACE = """job,submit,runtime,limit,cores,memory,user,queue
runs,0,1000,1000,2,4G,u1,
wide,10,10,100,4,1G,u2,
second,20,10,100,1,1G,u1,
large,30,10,100,1,6G,u3,
long,40,10,9000,1,1G,u4,
later,50,10,2000,1,1G,u5,
routed,60,10,100,4,8G,u6,any
"""
CHANGING = """
nodes: {a: {count: 1, cores: 4}, b: {count: 1, cores: 4}}
queues: {batch: {default: true}, side: {}}
licences: {solver: 1}
policy: {preemption: [{mode: suspend}]}
events: [{at: 0, down: b1, duration: 1d}]
"""
STRUCTURED = """
jobs:
  - {job: low, submit: 0, cores: 2, runtime: 500, priority: -1}
  - {job: seat, submit: 0, cores: 2, runtime: 500, licences: {solver: 1}}
  - {job: high, submit: 10, cores: 2, runtime: 500, priority: 1}
  - {job: second-seat, submit: 20, runtime: 5, licences: {solver: 1}}
  - {job: next, submit: 20, runtime: 5, after: "end:high"}
  - {job: later, submit: 20, runtime: 5, hold_until: 300}
  - {job: far, submit: 20, runtime: 5, features: b}
  - job: flow
    submit: 20
    priority: -2
    user: u1
    tasks: [{name: "part-*", sweep: 1-9, runtime: 5}, {queue: side, runtime: 5}]
"""


class Waiting(TwinqCase):
    def run_on(self, site, trace, *options, status=0):
        return self.twinq("run", self.write("trace.csv", trace), "-c",
                          self.write("site.yaml", site), *options, status=status)

    def snapshots(self, site, trace, *times):
        options = [f"--waiting-at={time}" for time in times]
        return json.loads(self.run_on(site, trace, "--json", *options).stdout)["waiting"]

    def test_each_cause_is_named_in_the_queues_order(self):
        snapshot, = self.snapshots(SITE, TRACE, 100)
        self.assertEqual(
            [(job["job"], job["queue"], job["wait_s"], job["cause"]) for job in snapshot["jobs"]],
            [("routed", "debug", 40, "resources"), ("wide", "batch", 90, "resources"),
             ("second", "batch", 80, "limit"), ("large", "batch", 70, "resources"),
             ("long", "batch", 60, "reservation"), ("later", "batch", 50, "priority")])
        routed, wide, second, large, long, later = snapshot["jobs"]
        self.assertEqual([job["lacking"] for job in (routed, wide, large, later)],
                         [["cores", "memory"], ["cores"], ["memory"], []])
        self.assertEqual(second["limit"], {"name": "one-each", "key": "max_jobs", "soft": False})
        self.assertEqual((long["reservation"], later["job_ahead"]), ("repairs", "routed"))
        self.assertEqual(snapshot["running"], 1)

    def test_structure_preemption_and_nodes_have_their_causes(self):
        snapshot, = self.snapshots(CHANGING, STRUCTURED, 100)
        jobs = {(job["job"], job["task"]): job for job in snapshot["jobs"]}
        self.assertEqual({key: job["cause"] for key, job in jobs.items()}, {
            ("low", None): "suspended", ("second-seat", None): "licence",
            ("next", None): "dependency", ("later", None): "hold", ("far", None): "nodes-down",
            ("flow", "part-*"): "resources", ("flow", "2"): "resources"})
        self.assertEqual(jobs["next", None]["dependency"], {"job": "high", "after": "end"})
        self.assertEqual(jobs["later", None]["until_s"], 300)
        self.assertEqual(jobs["second-seat", None]["licence"], "solver")
        self.assertEqual([jobs["flow", task]["queue"] for task in ("part-*", "2")],
                         ["batch", "side"])
        text = self.run_on(CHANGING, STRUCTURED, "--waiting-at", "100").stdout
        for line in (r"6 jobs, with 2 running", r"a lack of free cores: 1 job\n",
                     r"flow +part-\* +u1 +batch", r"its need for the end of job high",
                     r"a hold, until 300 s", r'a lack of licence "solver"'):
            self.assertRegex(text, line)

    def test_a_taker_waits_for_its_victims(self):
        site = "nodes: {a: {cores: 1}}\npolicy: {preemption: [{mode: requeue, grace: 50}]}"
        trace = "job,submit,runtime,priority\nlow,0,500,0\nhigh,10,5,1\n"
        job, = self.snapshots(site, trace, 20)[0]["jobs"]
        self.assertEqual((job["job"], job["cause"], job["until_s"]), ("high", "victims", 60))

    def test_the_text_says_the_same(self):
        text = self.run_on(SITE, TRACE, "--waiting-at", "100").stdout
        for line in (r"at 100 s, 6 jobs, with 1 running",
                     r"1 +routed +u6 +debug +0:00:40 +a lack of free cores and memory\n"
                     r" +queue priority 10\n",
                     r'second .* max_jobs of limit "one-each"', r'long .* reservation "repairs"',
                     r"later .* job routed, which goes first"):
            self.assertRegex(text, line)

    def test_a_time_includes_all_that_happens_at_it(self):
        trace = "job,submit,runtime,cores\n1,10,10,4\n2,10,0,4\n3,10,5,4\n"
        snapshots = self.snapshots("nodes: {a: {count: 1, cores: 4}}", trace,
                                   20, "9.999", "1h", 10, "19.999", "10s")
        self.assertEqual(
            [(at["time_s"], at["running"], [job["job"] for job in at["jobs"]]) for at in snapshots],
            [(9.999, 0, []), (10, 1, ["2", "3"]), (19.999, 1, ["2", "3"]), (20, 1, []),
             (3600, 0, [])])

    def test_a_priority_is_given_term_by_term_as_of_that_time(self):
        site = ("nodes: {a: {count: 1, cores: 4}}\n"
                "policy: {priority: {form: raw, age: 2, cores: 10, most: 150}}")
        trace = "job,submit,runtime,cores\n1,0,9000,4\n2,0,5,3\n"
        priority = self.snapshots(site, trace, "30m")[0]["jobs"][0]["priority"]
        self.assertAlmostEqual(priority["total"], 90)
        self.assertEqual([(term["name"], round(term["value"]), round(term["points"]))
                          for term in priority["terms"]], [("age", 30, 60), ("cores", 3, 30)])
        self.assertIn("priority 150 = age 240 + cores 30 - most 120",
                      self.run_on(site, trace, "--waiting-at", "2h").stdout)

    def test_a_job_kept_out_of_the_queue_has_no_place(self):
        site = "nodes: {a: {count: 1, cores: 1}}\npolicy: {limits: [{name: w, max_waiting: 1}]}"
        trace = "job,submit,runtime\n1,0,50\n2,1,5\n3,2,5\n"
        self.assertEqual([job["ages_from_s"] for job in self.snapshots(site, trace, 9)[0]["jobs"]],
                         [1, None])
        self.assertRegex(self.run_on(site, trace, "--waiting-at", "9").stdout,
                         r'\n- +3 +0:00:07 +max_waiting of limit "w"')

    def test_a_deep_queue_is_cut_short_but_shows_every_cause(self):
        trace = TRACE.split("wide")[0] + "".join(f"w{i},1,1,1,4,1G,u2,\n" for i in range(500))
        trace += "last,2,1,1,1,1G,u1,\n"
        text = self.run_on(SITE, trace, "--waiting-at", "9").stdout
        self.assertIn("a lack of free cores: 500 jobs\n", text)
        self.assertRegex(text, r"\n501 +last .*\nand 488 more; --json has them all\n")
        self.assertEqual(len(self.snapshots(SITE, trace, 9)[0]["jobs"]), 501)

    def test_names_stay_text_within_80_columns(self):
        name = "\x1b[2J" + "é" * 300
        trace = f"job,submit,runtime,cores,user\n1,0,50,3,\n{name},0,5,4,{name}\n3,0,90,1,\n"
        site = "nodes: {a: {count: 1, cores: 4}}"
        text = self.run_on(site, trace, "--waiting-at", "9").stdout
        self.assertNotIn("\x1b", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        first, behind = self.snapshots(site, trace, 9)[0]["jobs"]
        self.assertEqual((first["user"], behind["job_ahead"]), (name, name))

    def test_a_date_needs_an_epoch(self):
        date = "2024-01-01T00:01:40Z"
        self.assertIn("sim.epoch", self.run_on(SITE, TRACE, "--waiting-at", date, status=2).stderr)
        snapshot, = self.snapshots(SITE + "sim: {epoch: 2024-01-01}", TRACE, date)
        self.assertEqual((snapshot["time_s"], snapshot["date"]), (100, date))

    def test_bad_usage_is_refused(self):
        for options, cause in ((["noon"], "is not seconds"), (["-5"], "is not seconds"),
                               (["2023-01-01", "--set", "sim.epoch=2024-01-01"], "before the"),
                               (["01/02/2024"], "day and month"), (["1e15"], "year 9999"),
                               (["5", "--jobs", "-"], "name a file")):
            self.assertIn(cause, self.run_on(SITE, TRACE, "--waiting-at", *options,
                                             status=2).stderr)

    def test_a_run_that_does_not_ask_has_no_such_key(self):
        self.assertNotIn("waiting", json.loads(self.run_on(SITE, TRACE, "--json").stdout))
