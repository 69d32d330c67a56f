"""The twin of a live server: forecasts, its history, and Maui's commands."""
import csv
import io
import json
import re
import time

from served import USERS, ServedCase, needs_root, until_exists

HOUR_MS = 3600 * 1000
DATE = r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d"

BUSY_SITE = """
nodes:
  box: {count: 1, cores: 4, memory: 4G}
queues:
  batch: {default: true}
  polite: {priority: 1}
  urgent: {priority: 2}
  express: {priority: 3}
accounts:
  heavy: {shares: 1}
  light: {shares: 100000}
policy:
  backfill: easy
  priority: {fairshare: 1000, queue: 100000}
  fairshare: {period: 0.1s}
  preemption:
    - {by: {queue: polite}, mode: graceful}
    - {by: {queue: urgent}, mode: requeue}
    - {by: {queue: express}, mode: suspend}
"""

QUEUED_SITE = """
nodes:
  std: {count: 2, cores: 4, memory: 4G}
accounts:
  physics: {shares: 3, target: 60, usage: 3h}
  biology: {shares: 1, target: 40+, usage: 1h}
policy:
  priority: {age: 1, job: 100}
  fairshare: {algorithm: windows, windows: 2, window: 3650d, decay: 0.5}
"""


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def seen_end_ms(attempt):
    lag_ms = attempt.get("freed_ms", attempt["end_ms"]) - attempt["end_ms"]
    return attempt["end_ms"] + (lag_ms if lag_ms <= 5000 else 0)


class TwinCase(ServedCase):
    def replay(self, trace):
        """Its attempts that started, in that order."""
        done = self.command("twinq", "run", trace, "-c", "site.yaml", "--check", "--jobs", "-")
        return sorted((row for row in rows_of(done.stdout) if row["start"]),
                      key=lambda row: float(row["start"]))


class SameDecisions(TwinCase):
    def started(self):
        return [each for each in self.call("attempts")["attempts"] if "start_ms" in each]

    def pause(self):
        """A replay stops a victim at once, and so gains on the server. Each event must come later
        than the last by more than all such gains, however busy this machine is."""
        submits = [job["submit_ms"] for job in self.call("jobs", finished_since_ms=0)["jobs"]]
        gain_ms = 0
        for each in self.started():
            if "end_ms" in each:
                freed_ms = each.get("freed_ms", each["end_ms"])
                gain_ms += freed_ms - seen_end_ms(each)
                if each["outcome"] == "preempted":
                    gain_ms += freed_ms - max(t for t in submits if t <= freed_ms)
        time.sleep(0.12 + gain_ms / 1000)

    def add(self, command=None, **job):
        self.pause()
        return self.submit(command, **{"cores": 4, "limit": "1h", "account": "heavy", **job})

    def end(self, name):
        self.pause()
        self.write(name, "")

    def test_a_workload_passes_the_audit_and_its_history_replays_in_the_same_order(self):
        self.serve(BUSY_SITE)
        first = self.add(until_exists("first"), cores=3, limit="2h")
        self.reaches(first, "running")
        wide = self.add(tasks=[{"name": "one", "command": until_exists("one")},
                               {"name": "two", "command": "sleep 0.05"}], limit=None)
        long = self.add("sleep 0.05", cores=1, limit="5h")
        short = self.add("sleep 0.05", cores=1, limit="10m")
        self.reaches(short)
        favoured = self.add(until_exists("favoured"), account="light")
        self.end("first")
        self.reaches(favoured, "running")
        urgent = self.add("sleep 0.05", queue="urgent")
        self.reaches(urgent)
        self.reaches(favoured, "running")
        express = self.add("sleep 0.05", queue="express")
        self.reaches(express)
        self.reaches(favoured, "running")
        # The replay knows only its last attempt, which must last until the preemption.
        lost = self.attempts(favoured)[0]
        time.sleep((seen_end_ms(lost) - lost["start_ms"]) / 1000)
        self.end("favoured")
        self.reaches(wide, "running")
        polite = self.add("sleep 0.05", queue="polite")
        self.end("one")
        self.reaches(long)

        live = self.started()
        self.assertEqual([each["job"] for each in live], [
            first, short, favoured, urgent, favoured, express, wide, polite, wide, long])
        self.assertEqual(live[1]["reason"], "backfilled")
        self.assertEqual(live[2]["outcome"], "preempted")
        self.assertGreater(live[4]["suspended_ms"], 0)
        self.command("twinq", "audit")

        self.write("history", self.command("twinq", "history").stdout)
        replayed = self.replay("history")
        self.assertEqual([(int(row["job"]), int(row["attempt"]), row["outcome"])
                          for row in replayed],
                         [(each["job"], each["attempt"], each["outcome"]) for each in live])
        self.assertIn("tasks", self.command("twinq", "history", "-o", "h.csv", status=2).stderr)


class History(TwinCase):
    @needs_root
    def test_every_kind_of_end_is_written_for_owners_and_for_others(self):
        self.share_programs()
        self.serve()
        self.assertIn("no job", self.command("twinq", "history").stderr)
        gate = self.submit(until_exists("gate") + " # secret", cores=4, memory="1G", limit="1h",
                           name="gate", priority=3)
        follower = self.submit("true", cores=4, after=gate)
        behind = self.submit("true", cores=4)
        withdrawn = self.submit("true", cores=4)
        held = self.submit("true", hold=True)
        never = self.submit("true", after=f"failure:{gate}")
        self.reaches(gate, "running")
        self.call("cancel", id=withdrawn)
        self.write("gate", "")
        self.reaches(behind)
        self.call("release", id=held)
        self.reaches(held)
        late = self.submit("sleep 100", limit="0.1s")
        retried = self.submit("[ -e tried ] || { touch tried; exit 3; }", retries=5)
        failed = self.submit("exit 7")
        sweep = self.submit("true", sweep="10-30:10")
        for job in late, retried, failed, sweep:
            self.reaches(job)
        running = self.submit("sleep 100")
        self.reaches(running, "running")

        for user in None, USERS[0]:
            done = self.command("twinq", "history", user=user)
            self.assertNotIn("secret", done.stdout)
            self.assertIn("1 unfinished job", done.stderr)
            rows = {int(row["job"]): row for row in rows_of(done.stdout)}
            record, attempt = self.job(gate), self.attempts(gate)[0]
            for column, expected_ms in [("submit", record["submit_ms"]),
                                        ("start", record["start_ms"]), ("limit", HOUR_MS),
                                        ("runtime", seen_end_ms(attempt) - attempt["start_ms"])]:
                self.assertEqual(round(float(rows[gate][column]) * 1000), expected_ms)
            self.assertEqual([rows[gate][key] for key in ("name", "cores", "memory", "priority")],
                             ["gate", "4", "1G", "3"])
            self.assertRegex(rows[follower]["after"], rf"^(end:)?{gate}$")
            self.assertEqual(rows[withdrawn]["record_extent"], "withdrawn")
            self.assertEqual(rows[withdrawn]["eligible"], "")
            self.assertEqual(rows[never]["eligible"], rows[never]["record_withdrawn"])
            self.assertEqual(round(float(rows[held]["hold_until"]) * 1000),
                             self.job(held)["eligible_ms"])
            self.assertEqual(rows[late]["outcome"], "timeout")
            self.assertGreater(float(rows[late]["runtime"]), 0.1)
            self.assertEqual(rows[sweep]["sweep"], "10-30:10")

        self.write("history.csv", done.stdout)
        replayed = [(int(row["job"]), row["outcome"]) for row in self.replay("history.csv")]
        self.assertEqual([job for job, _ in replayed[:3]], [gate, follower, behind])
        self.assertEqual([end for job, end in replayed if job == retried], ["failed", "completed"])
        self.assertIn((failed, "failed"), replayed)
        self.command("twinq", "run", "history.csv")
        # Time under a hold or a dependency would pass for a recorded wait.
        summary = self.command("twinq", "run", "history.csv", "-c", "site.yaml").stdout
        self.assertIn("6 jobs", re.search(r"(?ms)^Wait .*?\n\n", summary)[0])
        done = self.command("twinq", "validate", "history.csv", "-c", "site.yaml", "--json")
        self.assertEqual(json.loads(done.stdout)["jobs"]["compared"], 6)

        since = time.strftime("%FT%T", time.gmtime(self.job(late)["submit_ms"] // 1000 + 86400))
        self.command("twinq", "history", "--since", since, "--unfinished", "-o", "rest.csv")
        self.assertEqual([(int(row["job"]), row["record_extent"])
                          for row in rows_of((self.folder / "rest.csv").read_text())],
                         [(running, "running")])
        self.assertIn("--since", self.command("twinq", "history", "--since", "x", status=2).stderr)


class Queue(ServedCase):
    def test_forecasts_and_mauis_commands_describe_one_queue(self):
        self.serve(QUEUED_SITE)
        self.running = self.submit("sleep 1000", vnodes=5, limit="2h", account="physics")
        self.wide = self.submit("true", vnodes=7, limit="1h", account="physics", priority=2)
        self.array = self.submit("true", cores=4, limit="3h", sweep="1-3", account="physics")
        self.held = self.submit("true", limit="26h", hold=True, account="physics")
        self.start_ms = self.reaches(self.running, "running")["start_ms"]
        for check in (self.check_forecast, self.check_showq, self.check_showstart,
                      self.check_showbf, self.check_checkjob, self.check_diagnose,
                      self.check_whole_limit, self.check_no_limit):
            with self.subTest(check.__name__):
                check()

    def forecast(self, *arguments):
        done = self.command("twinq", "forecast", "--json", *arguments)
        return {job["id"]: job for job in json.loads(done.stdout)["jobs"]}

    def hours(self, course):
        return [(course[key] - self.start_ms) / HOUR_MS for key in ("start_ms", "end_ms")]

    def check_forecast(self):
        jobs = self.forecast()
        self.assertEqual(list(jobs), [self.wide, self.array, self.held])
        self.assertEqual(self.hours(jobs[self.wide]), [2, 3])
        self.assertEqual(self.hours(jobs[self.array]), [3, 9])
        self.assertEqual([job["cause"] for job in jobs.values()],
                         ["resources", "resources", "hold"])
        self.assertNotIn("start_ms", jobs[self.held])

        self.write("other.yaml", "policy: {priority: {job: 0, time: 100000}}\n")
        wide = self.forecast(self.wide, "-c", "other.yaml")[self.wide]
        self.assertEqual((self.hours(wide), self.hours(wide["other"])), ([2, 3], [8, 9]))
        self.assertEqual(wide["change_ms"], 6 * HOUR_MS)
        text = self.command("twinq", "forecast", "-c", "other.yaml").stdout
        self.assertRegex(text, rf"(?m)^ *{self.wide} .* \+6:00:00  a lack of free cores$")
        self.assertIn("1 earlier, 1 later", text)
        self.assertIn("job 99", self.command("twinq", "forecast", 99, status=2).stderr)
        self.assertIn("backfill", self.command("twinq", "forecast", "--set", "policy.backfil=x",
                                               status=2).stderr)

    def check_showq(self):
        self.assertRegex(self.command("showq").stdout, rf"""^ACTIVE JOBS-{{20}}
JOBNAME            USERNAME      STATE  PROC   REMAINING            STARTTIME

1 +\S+    Running     5    0[12]:\d\d:\d\d  {DATE}

     1 Active Jobs       5 of    8 Processors Active \(62.50%\)
                         2 of    2 Nodes Active      \(100.00%\)

IDLE JOBS-{{22}}
JOBNAME            USERNAME      STATE  PROC     WCLIMIT            QUEUETIME

2 +\S+       Idle     7    01:00:00  {DATE}
3\[\] +\S+       Idle     4    03:00:00  {DATE}

2 Idle Jobs

BLOCKED JOBS-{{16}}
JOBNAME            USERNAME      STATE  PROC     WCLIMIT            QUEUETIME

4 +\S+   UserHold     1  1:02:00:00  {DATE}

Total Jobs: 4   Active Jobs: 1   Idle Jobs: 2   Blocked Jobs: 1
$""")
        self.assertIn("Total Jobs: 0", self.command("showq", "-u", "nobody").stdout)
        self.assertIn("'x'", self.command("showq", "-x", status=2).stderr)

    def date(self, hours):
        return time.strftime("%a %b %e %T", time.gmtime(self.start_ms // 1000 + hours * 3600))

    def check_showstart(self):
        host = self.call("info")["name"]
        text = self.command("showstart", f"3[3].{host}").stdout
        self.assertRegex(text, rf"""^job 3\[3\] requires 4 procs for 03:00:00
Earliest start in         0[56]:\d\d:\d\d on {self.date(6)}
Earliest completion in    0[89]:\d\d:\d\d on {self.date(9)}
Best Partition: DEFAULT
$""")
        self.assertIn("a hold", self.command("showstart", self.held, status=1).stderr)
        self.assertIn("cannot locate job", self.command("showstart", 99, status=1).stderr)

    def check_whole_limit(self):
        steps = self.submit("true", limit="26h", vnodes=8, priority=-1, tasks=[{}, {"after": 1}])
        after = self.submit("true", limit="1h", after=str(steps))
        jobs = self.forecast(steps, after, after)
        self.assertGreaterEqual(jobs[after]["start_ms"], jobs[steps]["end_ms"])
        for job in after, steps:
            self.call("cancel", id=job)

    def check_no_limit(self):
        self.reaches(self.submit("sleep 1000"), "running")
        behind = self.submit("true", vnodes=8, limit="1h", priority=-1)
        self.assertRegex(self.command("showstart", behind).stdout, "start in +INFINITY\n")
        self.assertIn("--assume", self.command("twinq", "forecast", behind).stderr)
        self.assertIn("start_ms", self.forecast(behind, "--assume", "1h")[behind])

    def check_showbf(self):
        text = self.command("showbf").stdout
        self.assertRegex(text, rf"""^backfill window \(user: '\S+' group: .*ALL\) {DATE}

  3 procs available for    0[12]:\d\d:\d\d
  1 procs available with no timelimit
$""")
        self.assertEqual(re.findall(r"(\d+) procs", self.command("showbf", "-d", "3:00:00").stdout),
                         ["1"])
        self.assertIn("no procs available", self.command("showbf", "-m", ">=5000").stdout)
        self.assertIn("-g", self.command("showbf", "-g", "staff", status=2).stderr)

    def check_checkjob(self):
        text = self.command("checkjob", self.running, self.wide, self.held).stdout
        running, wide, held = text.split("checking job ")[1:]
        for part in "State: Running", "account:physics", "of 02:00:00", "[std1:4][std2:1]":
            self.assertIn(part, running)
        for part in "State: Idle", "Total Tasks: 7", "available: 3 < 7", "StartPriority:  200":
            self.assertIn(part, wide)
        self.assertRegex(held, "Holds: +User")

    def check_diagnose(self):
        text = self.command("diagnose", "-p").stdout
        self.assertRegex(text, r"Job +PRIORITY\* +Serv\(QTime\) +Other\( *Job\)")
        self.assertRegex(text, r"(?m)^2 +200 +0.0\( +0.0\) +100.0\(200.0\)\n3 +0 ")
        text = self.command("diagnose", "-f").stdout
        self.assertIn("Depth: 2 intervals", text)
        self.assertRegex(text, r"physics +7[5-9]\.\d\d +60.00 +7[5-9]\.\d\d -------")
        self.assertRegex(text, r"biology +2\d\.\d\d +40.00\+")
        self.write("site.yaml", re.sub(r"target: \S+ |windows, .*0.5", "", QUEUED_SITE)
                   .replace("algorithm: ", "algorithm: classic"))
        self.command("twinq", "reload", "-c", "site.yaml")
        text = self.command("diagnose", "-f").stdout
        self.assertRegex(text, r"(?m)^physics +7[5-9]\.\d\d +75.00 +3 +3\.\d\d$")
        self.assertIn("'n'", self.command("diagnose", "-n", status=2).stderr)
