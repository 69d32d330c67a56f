"""The simulator as a driver of a site's rules: speeds, unlisted queues, wake-ups and --check."""
import json
import random

from harness import TwinqCase

NODE = "nodes: {a: {count: 1, cores: 4}}\n"
QUEUES = NODE + "queues: {debug: {max_time: 10}, batch: {default: true}}\nqos: {low: {}}\n"


class SimCase(TwinqCase):
    def inputs(self, site, trace):
        return self.write("trace.csv", trace).name, "-c", self.write("site.yaml", site).name

    def column(self, name, site, trace, *options):
        rows = self.schedule(*self.inputs(site, trace), "--check", *options)
        return {job: row[name] for job, row in rows.items()}


class Speeds(SimCase):
    SITE = ("nodes: {fast: {count: 1, cores: 1, speed: 3}, plain: {count: 1, cores: 1},\n"
            "        slow: {count: 1, cores: 1, speed: 0.5}}")

    def test_the_slowest_node_sets_the_pace_and_time_is_rounded_up(self):
        trace = ("job,submit,runtime,limit,nodes,features\nf,0,10,50,1,fast\n"
                 "fp,100,10,50,2,fast|plain\nall,200,10,50,3,\nlong,300,30,50,1,slow\n")
        self.assertEqual(self.column("end", self.SITE, trace),
                         {"f": "3.334", "fp": "110", "all": "220", "long": "350"})
        self.assertEqual(self.column("outcome", self.SITE, trace)["long"], "timeout")

    def test_a_run_time_that_stands_for_a_limit_lasts_on_a_slow_node(self):
        trace = "job,submit,runtime,features\nj,0,10,slow\n"
        for site in self.SITE, self.SITE + "\nqueues: {q: {}}":
            for options in [], ["--exact-limits"]:
                self.assertEqual(self.column("end", site, trace, *options), {"j": "20"})
        site = self.SITE + "\nqueues: {q: {default_time: 15}}"
        self.assertEqual(self.column("end", site, trace), {"j": "15"})

    def test_a_slow_run_beyond_the_last_year_is_refused(self):
        inputs = self.inputs("nodes: {a: {count: 1, cores: 1, speed: 0.001}}",
                             "job,submit,runtime,limit\nj,0,250000000000,unlimited\n")
        self.assertIn("year 9999", self.twinq("run", *inputs, status=2).stderr)


class UnlistedQueues(SimCase):
    TRACE = "job,submit,runtime,queue,qos\n1,0,50,batch,\n2,0,50,bacth,low\n3,0,50,,urgent\n"

    def test_a_slip_is_refused_with_its_line_and_the_way_out(self):
        message = self.twinq("run", *self.inputs(QUEUES, self.TRACE), status=2).stderr
        self.assertIn('trace.csv:3: the site has no queue "bacth"; did you mean "batch"?', message)
        self.assertIn("sim.unknown_queues=default", message)
        inputs = self.inputs(QUEUES, self.TRACE.replace("bacth", "batch"))
        self.assertIn('trace.csv:4: the site has no QOS "urgent"; the nearest is "low"',
                      self.twinq("run", *inputs, status=2).stderr)

    def summary(self, *arguments):
        return json.loads(self.twinq("run", *arguments, "--json", "--check").stdout)

    def test_they_can_be_taken_for_the_default_and_are_counted(self):
        summary = self.summary(*self.inputs(QUEUES, self.TRACE),
                               "--set", "sim.unknown_queues=default")
        self.assertEqual(summary["outcomes"]["completed"], 3)
        self.assertEqual([(note["cause"].split()[1], note["rows"])
                          for note in summary["trace"]["mended"]], [("queue", 1), ("QOS", 1)])

    def test_they_can_be_rejected(self):
        self.assertEqual(
            self.column("outcome", QUEUES, self.TRACE, "--set", "sim.unknown_queues=reject"),
            {"1": "completed", "2": "rejected", "3": "rejected"})

    def test_the_numbered_queues_of_swf_are_taken_for_the_default(self):
        swf = self.write("log.swf", "1 0 0 50 1 -1 -1 1 60 -1 1 1 1 1 7 -1 -1 -1\n")
        site = self.write("site.yaml", QUEUES)
        summary = self.summary(swf, "-c", site)
        self.assertEqual(summary["outcomes"]["completed"], 1)
        self.assertEqual(summary["trace"]["mended"][0]["rows"], 1)
        self.twinq("run", swf, "-c", site, "--set", "sim.unknown_queues=error", status=2)

    def test_a_site_that_lists_none_takes_any(self):
        summary = self.summary(*self.inputs(NODE + "policy: {priority: wfp}", self.TRACE))
        self.assertEqual((summary["outcomes"]["completed"], summary["trace"]["mended"]), (3, []))


class Clock(SimCase):
    def test_a_pass_comes_when_the_core_asks(self):
        site = NODE + "reservations: [{name: x, start: 5, duration: 95}]"
        trace = "job,submit,runtime,limit,cores\nnone,0,0,10,4\nnext,0,10,10,4\n"
        for passes in "per-instant", "per-event":
            self.assertEqual(self.column("start", site, trace, "--set", f"sim.passes={passes}"),
                             {"none": "100", "next": "100"})

    def test_days_go_by_the_sites_epoch_or_else_the_traces_or_else_unix_time(self):
        site = NODE + "reservations: [{name: x, days: [mon], duration: 1h}]"
        job = "1 0 0 50 1 -1 -1 1 60 -1 1 1 1 1 -1 -1 -1 -1\n"
        monday = "; UnixStartTime: 1704067200\n"
        self.assertEqual(self.column("start", site, job), {"1": "0"})
        self.assertEqual(self.column("start", site, monday + job), {"1": "3600"})
        self.assertEqual(self.column("start", site, monday + job, "--set",
                                     "sim.epoch=2024-01-01T00:45"), {"1": "900"})


def some(rng, choices, share=0.3):
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < share}


def random_site(rng):
    bounds = {"max_time": [300, 900], "min_time": [20], "max_nodes": [2], "min_nodes": [2],
              "max_cores": [4, 8], "min_cores": [2], "max_memory": ["6G"], "max_gpus": [0, 1],
              "users": [["u1", "u2"]], "accounts": ["top"]}
    queue = {"priority": [-1, 5], "tier": [0, 1], "features": ["a", "a|g"],
             "nodes": [["a1", "a2", "b1"]], "default_time": [200], "default_cores": [2],
             rng.choice(["default_memory", "memory_per_core"]): ["500M", "3G"]}
    measures = {"max_jobs": [2, {"soft": 1, "hard": 3}], "max_nodes": [3, {"soft": 2}],
                "max_cores": [9, {"soft": 4}], "max_memory": ["12G"], "max_gpus": [1],
                "max_core_time": [2000, {"soft": 900}], "max_waiting": [1, 3],
                "max_submitted": [8]}
    scope = {"per": ["user", "account", ["user", "queue"]], "accounts": ["top", ["top", "x"]],
             "queues": ["q1"], "except": [{"users": "u3"}]}
    where = {"nodes": [["a2", "a3"]], "users": ["u1"], "queues": ["q2"]}
    when = [{"start": 400, "duration": 500}, {"days": "daily", "start": "00:20", "duration": 600}]
    node = {"kept": [True], "speed": [0.5, 2], "weight": [1, 2]}
    return {
        "nodes": {"a": {"count": 3, "cores": 4, "memory": "8G"},
                  "b": {"count": 1, "cores": 8, "memory": "32G", **some(rng, node, 0.5)},
                  "g": {"count": 2, "cores": 6, "memory": "6G", "gpus": 2, **some(rng, node, 0.5)}},
        "queues": {"q1": {**some(rng, queue), **some(rng, bounds, 0.1)},
                   "q2": {**some(rng, queue), **some(rng, bounds, 0.1)},
                   "any": {"route": ["q2", "q1"]}},
        "qos": {"s1": {"priority": rng.choice([-2, 3]), **some(rng, bounds, 0.1)}},
        "accounts": {"top": {}, "x": {"parent": "top"}, "y": {"parent": "top", "users": ["u1"]}},
        "reservations": [{"name": f"r{i}", **time, **some(rng, where, 0.5)}
                         for i, time in enumerate(when) if rng.random() < 0.3],
        "policy": {
            "limits": [{**some(rng, scope), **(some(rng, measures, 0.2) or {"max_jobs": 3})}
                       for _ in range(rng.randrange(3))],
            **some(rng, {
                "backfill": ["fcfs", "conservative", "guaranteed", "easy-per-queue"],
                "priority": ["wfp", "shortest", {"age": 100, "fairshare": 10, "bypass": 5}],
                "predictor": ["recent-mean", "trace"], "overrun": ["allow"],
                "backfill_order": ["shortest", "best-fit"], "backfill_depth": [2],
                "placement": ["spread", "weight", "last-available", "gpu-pack"]}, 0.4)},
        "sim": some(rng, {"passes": ["per-event"]}),
    }


def random_trace(rng):
    lines = ["job,submit,runtime,limit,predicted,user,account,queue,qos,priority,features,prefer,"
             "exclusive,gpus,nodes,vnodes,cores,memory,total_cores"]
    sizes = [",,,,", ",,1,2G,", ",,0.5,,", ",,3,,", "2,,2,1G,", ",7,1,,", ",,2,20G,", ",14,,,",
             ",,,,10", "2,,,,5"]
    for job in range(60):
        cells = [[job], range(0, 1500, 10), [0, 10, 90, 250], ["", 30, 100, 250, 800],
                 ["", 10, 90], ["u1", "u2", "u3"], ["", "x", "z"], ["", "q2", "any"], ["", "s1"],
                 [0, 0, 1], [""] * 6 + ["a|b"], ["", "", "b"], [""] * 7 + ["true"],
                 [""] * 8 + [0.5, 1], sizes]
        lines.append(",".join(str(rng.choice(values)) for values in cells))
    return "\n".join(lines) + "\n"


class Check(SimCase):
    def test_random_sites_raise_no_alarm_and_asking_why_changes_nothing(self):
        for seed in range(25):
            rng = random.Random(seed)
            inputs = self.inputs(json.dumps(random_site(rng)), random_trace(rng))
            with self.subTest(seed=seed):
                self.twinq("run", *inputs, "--check", "--jobs", "asked.csv",
                           "--waiting-at", "500", "--waiting-at", "1203")
                self.assertEqual(self.twinq("run", *inputs, "--jobs", "-").stdout,
                                 (self.folder / "asked.csv").read_text())
