"""twinq run -o: the result file, as h5py and h5dump see it."""
import csv
import gzip
import hashlib
import io
import json
import os
import resource
import subprocess
import time

import h5py

from harness import TWINQ, TwinqCase

SITE = """\
nodes:
  std: {count: 3, cores: 4, memory: 16G, features: [ib]}
  gpu: {count: 1, cores: 8, memory: 32G, gpus: 2}
"""
TRACE = f"""\
job,submit,runtime,limit,nodes,vnodes,cores,total_cores,memory,gpus,features,exclusive,priority,name
1,0,100,200,2,,3,,4G,,ib,,,
é,0.5,50,,,3,1,,,0.5,,,,{"long " * 40}name
3,1,70,unlimited,,,,10,,,,,,
4,2,90,60,,,1,,,,,true,5,
5,3,10,10,,,99,,,,,,,
6,4,20,30,,,2,,1G,,,,-1,
"""
RULES = """\
queues:
  batch: {default: true, default_cores: 2, default_time: 500}
policy: {predictor: trace, priority: {script: order.lua}}
reservations: [{name: down, start: 2024-03-01T00:10, duration: 60}]
"""
HINTED = """\
job,submit,runtime,cores,limit,predicted,prefer
1,2024-03-01 00:00:00,100,,,50,gpu
2,2024-03-01 00:05:00,100,1,400,,
"""
EVENTFUL = """\
nodes: {std: {count: 1, max: 2, cores: 2, boot: 500, idle_timeout: 5}}
templates: {usual: {default: true, constraints: {max_retries: 3}}}
policy: {preemption: [{mode: suspend}]}
events: [{at: 150, down: std1, duration: 10}]
sim: {seed: 7, launch_delay: 1, failures: [{mtbf: 1h, repair: 1m}]}
"""
STRUCTURED = """\
jobs:
  - {job: bulk, submit: 0, tasks: [{name: "part-*", sweep: 8-11, runtime: 100}, {runtime: 5}]}
  - {job: urgent, submit: 10, priority: 5, cores: 2, runtime: 20}
  - {job: stubborn, submit: 20, retries: 9, runtime: 20}
  - {job: last, submit: 30, after: bulk, runtime: 20}
"""
UNLIMITED = 2**63 - 1


def rows(table):
    """A table's rows as dictionaries, with None for what is missing."""
    columns = {}
    for name, column in table.items():
        values = (column.asstr() if h5py.check_string_dtype(column.dtype) else column)[:].tolist()
        missing = column.attrs.get("missing")
        columns[name] = [None if value == missing else value for value in values]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def trace_row(job, request):
    row = {key: job[key] for key in ("job", "priority", "name", "user", "account", "queue", "qos")}
    for key in ("submit", "runtime", "limit", "predicted"):
        time_ms = job[f"{key}_ms"]
        row[key] = "unlimited" if time_ms == UNLIMITED else time_ms and time_ms / 1000
    count = request["vnodes"] or None
    row["nodes"], row["vnodes"] = (count, None) if request["apart"] else (None, count)
    row.update(features=request["features"], exclusive=request["exclusive"],
               prefer=request["prefer"])
    for total in ("", "total_"):
        row[f"{total}cores"] = request[f"{total}millicores"] / 1000 or None
        row[f"{total}gpus"] = request[f"{total}milligpus"] / 1000 or None
        row[f"{total}memory"] = request[f"{total}memory_mib"] or None
    if request["default_cores"]:
        row["cores"] = None
    return row


class ResultFile(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("trace.csv", TRACE)
        self.write("site.yaml", SITE)
        self.inputs = ("trace.csv", "-c", "site.yaml")

    def result(self, *arguments):
        self.twinq("run", *arguments, "-o", "out.h5")
        return self.enterContext(h5py.File(io.BytesIO((self.folder / "out.h5").read_bytes())))

    def test_it_says_what_was_run(self):
        self.write("trace.gz", gzip.compress(TRACE.encode()))
        arguments = ("trace.gz", "-c", "site.yaml", "--by", "kind")
        run = self.result(*arguments, "--jobs=mine.csv")
        self.assertEqual([run.attrs[key] for key in ("format", "format_version", "seed")],
                         ["twinq-run", 1, 0])
        self.assertEqual([row["word"] for row in rows(run["command"])],
                         ["twinq", "run", *arguments, "--jobs=jobs.csv", "-o", "run.h5"])
        self.assertEqual([(row["role"], row["sha256"]) for row in rows(run["inputs"])],
                         [("trace", hashlib.sha256(TRACE.encode()).hexdigest()),
                          ("site", hashlib.sha256(SITE.encode()).hexdigest())])
        self.assertEqual(run["summary"].asstr()[()], self.twinq("run", *arguments, "--json").stdout)
        self.assertEqual(run["attempts/start_ms"].attrs["units"], "ms")

    def test_attempts_and_allocations_agree_with_the_jobs_csv(self):
        run = self.result(*self.inputs)
        schedule = self.schedule(*self.inputs)
        attempts, nodes = rows(run["attempts"]), rows(run["nodes"])
        cores = [{} for _ in attempts]
        for part in rows(run["allocations"]):
            held, name = cores[part["attempt_row"]], nodes[part["node_row"]]["name"]
            held[name] = held.get(name, 0) + part["vnodes"] * part["vnode_millicores"] // 1000
        self.assertEqual(len(attempts), len(schedule))
        for attempt, held in zip(attempts, cores):
            row = schedule[attempt["job"]]
            self.assertEqual(attempt["outcome"], row["outcome"])
            self.assertEqual(attempt["start_ms"],
                             float(row["start"]) * 1000 if row["start"] else None)
            self.assertEqual("+".join(f"{name}*{n}" for name, n in held.items()), row["nodes"])
            self.assertEqual((attempt["task"], attempt["index"], attempt["attempt"]), ("", None, 1))

    def test_the_series_adds_up_to_the_use(self):
        run = self.result(*self.inputs)
        summary = json.loads(run["summary"][()])
        time_ms, held = run["series/time_ms"][:], run["series/held_millicores"][:]
        capacity = run["nodes/millicores"][:].sum() * summary["makespan_s"] * 1000
        self.assertAlmostEqual((held[:-1] * (time_ms[1:] - time_ms[:-1])).sum() / capacity,
                               summary["use"]["cores"])

    def assert_replays(self, *arguments):
        run = self.result(*arguments)
        requests = rows(run["workload/requests"])
        jobs = [trace_row(job, requests[job["request_row"]]) for job in rows(run["workload/jobs"])]
        with open(self.folder / "again.csv", "w", encoding="utf-8", newline="") as out:
            writer = csv.DictWriter(out, jobs[0])
            writer.writeheader()
            writer.writerows(jobs)
        self.write("again.yaml", run["site"][()])
        schedule = self.schedule(*arguments)
        (self.folder / "order.lua").unlink(missing_ok=True)
        self.assertEqual(self.schedule("again.csv", "-c", "again.yaml"), schedule)

    def test_the_file_alone_replays_the_run(self):
        for machine in (("-c", "site.yaml"), ("--cores", 10)):
            self.assert_replays("trace.csv", *machine, "-p", "conservative", "--arrival-factor", 3)

    def test_the_file_alone_replays_the_rules(self):
        """The SWF trace has a date only in its header, and a queue that the site does not list."""
        swf = "; UnixStartTime: 1709251200\n1 300 0 5 1 -1 -1 1 400 -1 1 1 1 1 7 1 -1 -1\n"
        for name, trace in (("hinted.csv", HINTED), ("t.swf", swf)):
            self.write("order.lua", "function priority(job) return 1 end\n")
            self.assert_replays(self.write(name, trace), "-c", "site.yaml",
                                "-c", self.write("rules.yaml", RULES))

    def eventful(self, trace=STRUCTURED):
        return self.write("trace", trace), "-c", self.write("eventful.yaml", EVENTFUL)

    def all_attempts(self, *arguments):
        return self.twinq("run", *arguments, "--jobs", "-").stdout

    def test_attempts_of_tasks_agree_with_the_jobs_csv(self):
        run = self.result(*self.eventful())
        messages = [row["text"] for row in rows(run["messages"])]
        table = list(csv.DictReader(self.all_attempts(*self.eventful()).splitlines()))
        for attempt, row in zip(rows(run["attempts"]), table, strict=True):
            for key in ("job", "task", "index", "attempt", "outcome", "reason", "stop_reason"):
                self.assertEqual("" if attempt[key] is None else str(attempt[key]), row[key])
            for key in ("launch", "suspended", "lost"):
                self.assertEqual(attempt[f"{key}_ms"], round(float(row[key] or 0) * 1000))
            at = attempt["message_row"]
            self.assertEqual("" if at is None else messages[at], row["message"])
        self.assertLessEqual({"part-8", "part-11", "2"}, {row["task"] for row in table})
        self.assertIn("max_retries", messages[0])

    def test_it_says_what_befell_jobs_and_nodes(self):
        run = self.result(*self.eventful())
        self.assertEqual(run.attrs["seed"], 7)
        self.assertEqual(sorted((row["job_row"], row["outcome"]) for row in rows(run["job_ends"])),
                         [(0, "completed"), (1, "completed"), (2, "rejected"), (3, "completed")])
        self.assertEqual([(row["time_ms"], row["suspended"]) for row in rows(run["suspensions"])],
                         [(10000, 1), (10000, 1), (31000, 0), (31000, 0)])
        changes = [(row["time_ms"], row["node_row"], row["health"], row["power"])
                   for row in rows(run["node_changes"])]
        self.assertLessEqual({(0, 1, "healthy", "booting"), (150000, 0, "down", "on")},
                             set(changes))
        self.assertEqual([row["elastic"] for row in rows(run["nodes"])], [0, 1])

    def test_the_series_adds_up_to_the_use_of_what_was_up(self):
        run = self.result(*self.eventful())
        summary = json.loads(run["summary"][()])
        time_ms, held = run["series/time_ms"][:], run["series/held_millicores"][:]
        self.assertAlmostEqual((held[:-1] * (time_ms[1:] - time_ms[:-1])).sum() / 3.6e9,
                               summary["use"]["cores"] * 2 * summary["nodes"]["up_hours"])

    def test_the_file_alone_replays_jobs_with_structure(self):
        table = "job,submit,runtime,retries,exit_code,after\n1,5,90,2,1,\n2,9,90,,,end:1\n"
        for trace in (STRUCTURED, table):
            arguments = (*self.eventful(trace), "--arrival-factor", 2)
            run = self.result(*arguments)
            again = (self.write("again", run["workload/trace"][()]), "-c",
                     self.write("again.yaml", run["site"][()]))
            self.assertEqual(self.all_attempts(*again), self.all_attempts(*arguments))

    def test_a_filter_may_give_a_name_of_any_length(self):
        self.write("f.lua", f"function submit(job) job.account = '{'a' * 200}' end\n")
        run = self.result(*self.inputs, "--set", "policy.filter={script: f.lua}")
        self.assertIn("a" * 200, [row["account"] for row in rows(run["attempts"])])

    def test_long_tables_cross_chunks(self):
        count = 40000
        lines = "".join(f"{i},{i},1,{'late' * (i == count - 1)}\n" for i in range(count))
        run = self.result(self.write("t.csv", "job,submit,runtime,user\n" + lines), "--cores", 1)
        self.assertEqual(run["attempts/start_ms"][:].tolist(), list(range(0, count * 1000, 1000)))
        self.assertEqual(run["workload/jobs/user"][:].tolist(), [b""] * (count - 1) + [b"late"])

    def test_a_run_with_no_starts_has_an_empty_table(self):
        run = self.result(self.write("t.csv", "job,submit,runtime,cores\n1,0,1,2\n"), "--cores", 1)
        self.assertEqual(rows(run["allocations"]), [])
        self.assertEqual([row["outcome"] for row in rows(run["attempts"])], ["rejected"])

    def test_h5dump_reads_all_of_it(self):
        self.result(*self.inputs)
        done = subprocess.run(["h5dump", self.folder / "out.h5"], capture_output=True, check=True)
        self.assertEqual(done.stderr, b"")
        self.assertIn(b'"std1"', done.stdout)

    def test_equal_runs_give_equal_bytes_wherever_they_go(self):
        self.twinq("run", *self.inputs, "-o", "first.h5")
        time.sleep(1)  # so that a time stamp would differ
        piped = subprocess.run([TWINQ, "run", *self.inputs, "-o", "-"], cwd=self.folder, check=True,
                               capture_output=True, env={**os.environ, "TMPDIR": self.folder})
        self.assertEqual(piped.stdout, (self.folder / "first.h5").read_bytes())
        self.assertEqual(sorted(os.listdir(self.folder)), ["first.h5", "site.yaml", "trace.csv"])

    def test_a_failed_write_keeps_the_old_file(self):
        self.twinq("run", *self.inputs, "-o", "out.h5")
        old = (self.folder / "out.h5").read_bytes()
        for size in (100, len(old) // 3, len(old) - 100):
            done = subprocess.run(
                [TWINQ, "run", *self.inputs, "-o", "out.h5"], cwd=self.folder, capture_output=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
            self.assertEqual((done.returncode, done.stderr),
                             (1, b"twinq: out.h5: cannot write: File too large\n"))
            self.assertEqual((self.folder / "out.h5").read_bytes(), old)
            self.assertEqual(len(os.listdir(self.folder)), 3)
