"""The API's `queue`, `plan` and `shares`, and /metrics."""
import json
import re
import sqlite3
import threading
import time

from web import WebCase

HOUR_MS = 3600 * 1000
SITE = """
nodes:
  box: {count: 2, cores: 2, memory: 2G}
queues:
  main: {default: true}
  single: {}
policy:
  limits:
    - {name: one, queue: single, max_jobs: 1}
"""


class SurveyCase(WebCase):
    def sleeper(self, **job):
        return self.submit("sleep 600", **{"limit": "1h", "memory": "64M", **job})

    def settled(self, operation, **request):
        """A reply from surveys that began after this call."""
        since_ms = self.call("info")["now_ms"]
        return self.until(lambda: (reply := self.api(operation, **request))
                          .get("surveyed_ms", 0) >= since_ms and reply, "it is surveyed")

    def groups(self, **request):
        return [(job["id"], job["listed_as"]) for job in self.api("queue", **request)["jobs"]]

    def ids(self, **request):
        return [number for number, _ in self.groups(**request)]

    def get(self, path):
        return json.loads(self.fetch(path).text)


class Queue(SurveyCase):
    def test_groups_causes_places_and_forecasts(self):
        self.serve(SITE)
        first = self.sleeper(cores=2, queue="single")
        second = self.sleeper(cores=2, limit="2h")
        started_ms = self.reaches(first, "running")["start_ms"]
        self.reaches(second, "running")
        late = self.sleeper(cores=2)
        urgent = self.sleeper(cores=2, priority=5, limit="30m")
        limited = self.sleeper(queue="single", priority=-1)
        held = self.sleeper(hold=True)
        dependent = self.sleeper(after=second)

        reply = self.settled("queue")
        jobs = {job["id"]: job for job in reply["jobs"]}
        self.assertEqual(
            [(job["id"], job["listed_as"], job.get("place"), job.get("cause"))
             for job in reply["jobs"]],
            [(first, "running", None, None), (second, "running", None, None),
             (urgent, "waiting", 1, "resources"), (late, "waiting", 2, "resources"),
             (limited, "blocked", 3, "limit"), (held, "blocked", None, "hold"),
             (dependent, "blocked", None, "dependency")])
        self.assertEqual(reply["counts"], {"running": 2, "waiting": 2, "blocked": 3, "finished": 0})
        self.assertEqual(reply["total"], 7)
        self.assertNotIn("is_cut_short", reply)
        self.assertEqual(jobs[limited]["held_by"], 'max_jobs of limit "one"')
        self.assertEqual(jobs[first]["forecast"], {"end_ms": started_ms + HOUR_MS})
        self.assertEqual(jobs[urgent]["forecast"], {"start_ms": started_ms + HOUR_MS,
                                                    "end_ms": started_ms + HOUR_MS * 3 // 2})
        self.assertNotIn("forecast", jobs[held])
        self.assertEqual(jobs[first]["nodes"], "box1*2")

        # Each change shows in the very next reply, even those of which no event tells.
        self.call("hold", id=urgent)
        self.call("release", id=held)
        self.assertEqual(self.ids(group="waiting"), [late, held])
        self.call("cancel", id=late)
        self.assertEqual(self.groups(group="finished"), [(late, "finished")])
        self.assertEqual(self.groups(id=urgent), [(urgent, "blocked")])
        on_start = self.sleeper(after={"start": held}, cores=2)
        on_end = self.sleeper(after={"end": second}, cores=2)
        self.assertEqual(self.ids(group="blocked")[-2:], [on_start, on_end])
        self.call("cancel", id=second, kill_delay_ms=0)
        self.reaches(held, "running")
        self.assertEqual(self.ids(group="waiting"), [on_start, on_end])
        self.assertEqual(self.api("queue")["counts"],
                         {"running": 2, "waiting": 2, "blocked": 2, "finished": 3})

    def test_searching_and_paging(self):
        self.serve()
        self.call("set-nodes", nodes="box1", health="drained")
        names = ["Alpha beta", "ÉTUDE Ω", "run-1", "true", "100%", "alphabet"]
        alpha, etude, run, true, percent, alphabet = (
            self.sleeper(name=name, queue="night" if name == "true" else "day", hold=True)
            for name in names)
        user = self.call("info")["user"]
        for search, found in [("ALPHA", [alpha, alphabet]), (" beta  alp ", [alpha]),
                              ("étude ω", [etude]), ("%", [percent]), ("NIGHT", [true]),
                              (str(alphabet), [alphabet]), ("1", [alpha, run, percent]),
                              (f"{user} run-", [run]), ("nightday", [])]:
            with self.subTest(search):
                self.assertEqual(self.ids(search=search), found)
        self.assertEqual([job["id"] for job in self.get("/api/queue?search=true")["jobs"]], [true])
        self.assertEqual(self.get("/api/queue?search=100")["total"], 1)
        self.assertEqual(self.ids(user=user[:-1]), [])

        page = self.api("queue", user=user, group="blocked", offset=2, count=3)
        self.assertEqual(([job["id"] for job in page["jobs"]], page["total"]),
                         ([run, true, percent], 6))
        self.assertEqual(self.ids(offset=2 ** 63 - 1), [])
        other = self.api("queue", group="running", search="alpha")
        self.assertEqual((other["total"], other["counts"]["blocked"]), (0, 2))
        for request, words in [({"group": "held"}, "running, waiting"), ({"offset": -1}, "offset"),
                               ({"count": "many"}, "count"), ({"search": "a " * 17}, "16 words"),
                               ({"search": "a" * 5000}, "4096 bytes")]:
            self.assertIn(words, self.api("queue", 400, **request)["message"])

        self.call("modify", id=run, changes={"name": "walk"})
        self.assertEqual(self.ids(search="walk"), [run])
        self.call("release", id=run)
        job = self.settled("queue", id=run)["jobs"][0]
        self.assertEqual((job["listed_as"], job["cause"]), ("blocked", "nodes-down"))

    def test_a_hold_runs_out_with_no_event(self):
        self.serve()
        self.reaches(self.sleeper(cores=4), "running")
        job = self.sleeper(hold=True)
        self.assertEqual(self.ids(group="blocked"), [job])
        self.call("hold", id=job, until_ms=self.call("info")["now_ms"] + 300)
        self.call("release", id=job, holds="u")
        self.api("queue")
        self.reaches(job, "waiting")
        reply = self.api("queue", group="waiting")
        self.assertEqual((reply["total"], reply["counts"]["blocked"]), (1, 0))
        self.assertNotEqual(reply["jobs"][0].get("cause"), "hold")

    def test_a_deep_queue_is_surveyed_in_the_background(self):
        count = 2100
        self.serve()
        running = self.sleeper(cores=4)
        began_ms = self.reaches(running, "running")["start_ms"]
        gate = self.sleeper(hold=True)
        job = {"command": "true", "cores": 4, "limit": "1h", "after": gate}
        line = json.dumps({"op": "submit", "submission": {"job": job, "directory": "/"}}) + "\n"
        with self.connect() as connection, connection.makefile("rb") as replies:
            threading.Thread(target=connection.sendall, args=(line.encode() * count,)).start()
            last = [json.loads(replies.readline())["id"] for _ in range(count)][-1]

        self.assertEqual(self.fetch("/metrics").status, 200)
        reply = self.api("queue", offset=count + 1)
        self.assertEqual(([job["id"] for job in reply["jobs"]], reply["counts"]["blocked"]),
                         ([last], count + 1))
        self.assertNotIn("surveyed_ms", reply, "a scrape begins no survey, and this waits for none")
        self.assertEqual(len(self.ids(count=1000)), 200)
        reply = self.until(lambda: "surveyed_ms" in (got := self.api("queue", search=str(last)))
                           and got, "it is surveyed")
        self.assertEqual(reply["jobs"][0]["held_by"], f"its need for the success of job {gate}")
        self.assertEqual(self.api("plan")["load"][-1], [began_ms + HOUR_MS, 0, 0, 0])

        self.call("cancel", id=gate)
        self.assertEqual(self.api("queue")["counts"],
                         {"running": 1, "waiting": 0, "blocked": 0, "finished": 1000})

    def test_what_is_pruned_between_two_requests(self):
        self.serve("nodes:\n  box: {count: 1, cores: 1, memory: 1G}\nserver: {keep_history: 1s}\n")
        first, second, third = self.sleeper(), self.sleeper(), self.sleeper()
        self.call("cancel", id=third)
        self.reaches(first, "running")
        self.assertEqual(self.groups(), [(first, "running"), (second, "waiting")])
        self.call("cancel", id=first, kill_delay_ms=0)
        self.reaches(second, "running")
        store = sqlite3.connect(f"file:{self.state}/store.db?mode=ro", uri=True)
        self.addCleanup(store.close)
        self.until(lambda: store.execute("SELECT count(*) FROM events").fetchall() == [(0,)],
                   "all events are pruned")
        self.assertEqual(self.api("queue")["counts"],
                         {"running": 1, "waiting": 0, "blocked": 0, "finished": 0})
        self.assertEqual(self.groups(), [(second, "running")])


class Plan(SurveyCase):
    def test_bars_load_and_reservations(self):
        self.serve(SITE)
        empty = self.settled("plan")
        self.assertEqual((empty["bars"], [step[1:] for step in empty["load"]]), ([], [[0, 0, 0]]))
        self.assertEqual(empty["capacity"]["millicores"], 4000)

        wide = self.sleeper(name="wide", vnodes=2, cores=2)
        began_ms = self.reaches(wide, "running")["start_ms"]
        endless = self.submit("sleep 600", cores=1, memory="100M")
        self.call("reserve", name="later", reservation={"start": "2999-01-01T00:00", "count": 1,
                                                        "duration": "1h"})
        plan = self.settled("plan")
        self.assertEqual(
            [(bar["job"], bar["name"], bar["start_ms"], bar.get("end_ms"),
              bar.get("is_running"), bar["node_count"], bar["millicores"]) for bar in plan["bars"]],
            [(wide, "wide", began_ms, began_ms + HOUR_MS, True, 2, 4000),
             (endless, "sleep", began_ms + HOUR_MS, None, None, 1, 1000)])
        self.assertEqual(plan["bars"][0]["nodes"], "box1*2+box2*2")
        self.assertEqual(plan["load"], [[plan["surveyed_ms"], 4000, 128, 0],
                                        [began_ms + HOUR_MS, 1000, 100, 0]])
        self.assertEqual([each["name"] for each in plan["reservations"]], ["later"])

    def test_a_long_plan_is_bounded_and_keeps_its_work(self):
        self.serve()
        began_ms = self.reaches(self.sleeper(cores=4), "running")["start_ms"]
        self.submit(tasks=[{"command": "true", "cores": 1 + at % 2, "memory": "64M", "limit": "1h",
                            "name": f"t{at}", "after": [f"t{at - 1}"] if at else []}
                           for at in range(800)])
        plan = self.settled("plan")
        self.assertEqual((len(plan["bars"]), plan["bars_left_out"]), (500, 301))
        load = plan["load"]
        self.assertLessEqual(len(load), 500)
        self.assertEqual(load[-1], [began_ms + 801 * HOUR_MS, 0, 0, 0])
        work = sum(step[1] * (after[0] - step[0]) for step, after in zip(load[1:], load[2:]))
        self.assertAlmostEqual(work / HOUR_MS / 1000, 1200, delta=1)

    def test_a_suspended_job_keeps_its_memory_and_resumes(self):
        self.serve("nodes:\n  box: {count: 1, cores: 2, memory: 2G}\n"
                   "queues:\n  low: {default: true}\n  high: {tier: 1}\n"
                   "policy:\n  preemption:\n  - {mode: suspend}\n")
        low = self.sleeper(cores=2)
        self.reaches(low, "running")
        high = self.sleeper(cores=1, queue="high")
        self.reaches(low, "suspended")
        began_ms = self.reaches(high, "running")["start_ms"]
        plan = self.settled("plan")
        self.assertEqual([(bar["job"], bar["start_ms"]) for bar in plan["bars"]],
                         [(high, began_ms), (low, began_ms + HOUR_MS)])
        self.assertEqual([step[1:3] for step in plan["load"]], [[1000, 128], [2000, 64], [0, 0]])
        self.assertEqual(self.groups(), [(low, "running"), (high, "running")])
        self.assertIn("\ntwinq_held_cores 1\n", self.fetch("/metrics").text)


class Shares(SurveyCase):
    ACCOUNTS = ("nodes:\n  box: {count: 1, cores: 4, memory: 4G}\n"
                "accounts:\n  science: {shares: 3}\n  physics: {parent: science}\n"
                "  arts: {shares: 1}\n")

    def shares_with(self, policy):
        self.serve(self.ACCOUNTS + policy)
        self.reaches(self.sleeper(cores=3, account="physics"), "running")
        self.sleeper(cores=2, account="physics")
        self.user = self.call("info")["user"]
        return self.settled("shares")

    def test_without_fairshare_it_tells_who_holds_what(self):
        reply = self.shares_with("")
        now = {"millicores": 3000, "running": 1, "waiting": 1}
        self.assertFalse(reply["has_fairshare"])
        self.assertEqual(reply["shares"], [
            {"kind": "account", "name": "science", "depth": 0, **now},
            {"kind": "account", "name": "physics", "parent": "science", "depth": 1, **now},
            {"kind": "user", "name": self.user, "parent": "physics", "depth": 2, **now}])

    def test_targets_usage_and_factors(self):
        reply = self.shares_with("policy: {priority: {fairshare: 1000}}\n")
        self.assertTrue(reply["has_fairshare"])
        self.assertEqual(
            [(share["name"], share["target"], share["usage"], share["running"], "factor" in share)
             for share in reply["shares"]],
            [("arts", 0.25, 0, 0, False), ("science", 0.75, 1, 1, False),
             ("physics", 0.75, 1, 1, False), (self.user, 0.75, 1, 1, True)])

    def test_targets_under_windows(self):
        self.ACCOUNTS = self.ACCOUNTS.replace("{shares: 3}", "{target: 60}")
        reply = self.shares_with("policy: {priority: {fairshare: 1}, "
                                 "fairshare: {algorithm: windows, windows: 2, window: 3650d}}\n")
        self.assertEqual(
            [(share["name"], share.get("target"), share["usage"]) for share in reply["shares"]],
            [("arts", None, 0), ("science", 0.6, 1), ("physics", None, 1), (self.user, None, 1)])


class Metrics(SurveyCase):
    def scrape(self):
        response = self.fetch("/metrics")
        self.assertEqual(response.status, 200, response.text)
        samples, described = {}, None
        for line in response.text.splitlines():
            if line.startswith("# TYPE"):
                described = line.split()[2]
            elif not line.startswith("# HELP"):
                match = re.fullmatch(r'((\w+)(\{(\w+="([^"\\]|\\["\\n])*",?)+\})?) (\S+)', line)
                self.assertEqual(match[2], described)
                self.assertNotIn(match[1], samples)
                samples[match[1]] = float(match[6])
        return samples

    def test_gauges_and_counters(self):
        self.serve(SITE)
        self.call("set-nodes", nodes="box2", health="drained")
        self.reaches(self.submit("true"))
        self.reaches(self.submit("false"))
        self.reaches(self.sleeper(cores=1.5), "running")
        submit_ms = self.job(self.sleeper())["submit_ms"]
        self.sleeper(hold=True, queue="single")
        least_s = time.time() - submit_ms / 1000 - 0.01
        samples = self.scrape()
        for name, value in {
            'twinq_jobs{queue="main",state="running"}': 1,
            'twinq_jobs{queue="main",state="waiting"}': 1,
            'twinq_jobs{queue="single",state="held"}': 1,
            'twinq_jobs{queue="single",state="suspended"}': 0,
            'twinq_oldest_wait_seconds{queue="single"}': 0,
            'twinq_nodes{health="up",power="on"}': 1, 'twinq_nodes{health="drained",power="on"}': 1,
            "twinq_capacity_cores": 4, "twinq_capacity_memory_bytes": 4 << 30,
            "twinq_held_cores": 1.5, "twinq_held_memory_bytes": 64 << 20,
            "twinq_jobs_submitted_total": 5, "twinq_attempts_started_total": 3,
            'twinq_jobs_finished_total{outcome="completed"}': 1,
            'twinq_jobs_finished_total{outcome="failed"}': 1,
        }.items():
            self.assertEqual(samples[name], value, name)
        self.assertGreaterEqual(samples['twinq_oldest_wait_seconds{queue="main"}'], least_s)
        self.assertEqual(self.scrape()["twinq_jobs_submitted_total"], 5)

        self.stop_server()
        self.serve(SITE)
        self.assertEqual(self.scrape()["twinq_jobs_submitted_total"], 0)

    def test_queues_that_users_name_are_escaped_and_bounded(self):
        self.serve()
        self.sleeper(queue='a"b\\c', hold=True)
        for at in range(104):
            self.sleeper(queue=f"q{at}", hold=True)
        samples = self.scrape()
        self.assertEqual(samples[r'twinq_jobs{queue="a\"b\\c",state="held"}'], 1)
        self.assertEqual(samples['twinq_jobs{queue="(other)",state="held"}'], 5)
