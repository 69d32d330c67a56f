"""twinq explain, and the reading of result files."""
import collections
import json
import random
import shutil

import h5py

from harness import ROOT, TwinqCase

SITE = "nodes: {n: {count: 2, cores: 4, memory: 8G}}\n"
# Job 3 is wide, and job 4 would delay it.
JOBS = """job,submit,runtime,nodes,cores,user,name
1,0,100,1,4,ann,first
2,0,40,1,4,bob,twin
3,10,50,2,4,cy,twin
4,20,200,1,2,di,long
5,30,10,1,1,ed,
6,30,10,9,4,ed,
"""
URGENT = "job,submit,runtime,nodes,cores,priority\nlow,0,100,2,4,0\nhigh,30,20,2,4,9\n"


class ExplainCase(TwinqCase):
    def store(self, jobs, site=SITE, *options, name="run.h5"):
        self.write("jobs", jobs)
        self.write("site.yaml", site)
        self.twinq("run", "jobs", "-c", "site.yaml", "-o", name, *options)

    def explain(self, *arguments):
        done = self.twinq("explain", *arguments, "--json")
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def text(self, *arguments):
        output = self.twinq("explain", *arguments).stdout
        self.assertLessEqual(max(map(len, output.splitlines())), 80)
        return " ".join(output.split())

    def legs(self, answer):
        return [(leg["from_s"], leg["causes"][0]["cause"]) for leg in answer["timeline"]]

    def events(self, answer):
        return [(event["time_s"], event["event"], [other["job"] for other in event["other_jobs"]])
                for event in answer["events"]]


class Timeline(ExplainCase):
    def test_causes_and_the_jobs_in_the_way(self):
        self.store(JOBS)
        answer = self.explain("run.h5", "long")
        self.assertEqual(self.legs(answer), [(20, "resources"), (40, "priority"),
                                             (100, "resources"), (150, "running")])
        first, second, third, _ = answer["timeline"]
        self.assertEqual(first["holders"], [{"job": "1", "cores": 4}, {"job": "2", "cores": 4}])
        self.assertEqual(second["ahead"], [{"job": "3"}])
        self.assertEqual(third["holders"], [{"job": "3", "cores": 8}])
        self.assertEqual(self.events(answer), [(150, "started", ["3"])])
        self.assertEqual([cause["length_s"] for cause in answer["causes"]], [70, 60])
        self.assertIn("0:00:20 held 0:01:00 by job 3, which goes first, at place 2",
                      self.text("run.h5", 4))
        self.assertIn("Waited not at all: it started", self.text("run.h5", 1))
        self.assertIn("0:00:00 rejected (", self.text("run.h5", 6))

    def test_finding_the_job(self):
        self.store(JOBS + "1,500,1,1,1,,\n")
        for word, message in ((1, '2 jobs have the id "1"'), ("twin", "job 3 at 10 s"),
                              (77, "no job has"), ("4[2]", "did you mean job 4?")):
            self.assertIn(message, self.twinq("explain", "run.h5", word, status=2).stderr)
        self.assertEqual(self.explain("run.h5", 1, "--nth", 2)["submit_s"], 500)
        self.assertEqual(self.explain("run.h5", "--job", "twin", "--nth", 2)["job"], "3")
        for words in (["run.h5"], ["run.h5", 1, "--nth", 3], ["run.h5", 4, 5]):
            self.twinq("explain", *words, status=2)

    def test_a_limit_names_the_jobs_that_count_towards_it(self):
        self.store("job,submit,runtime,user\na,0,50,u\nb,0,90,v\nc,1,5,u\n",
                   SITE + "policy: {limits: [{per: user, max_jobs: 1}]}")
        answer = self.explain("run.h5", "c")
        self.assertEqual(self.legs(answer), [(1, "limit"), (50, "running")])
        self.assertEqual(answer["timeline"][0]["holders"], [{"job": "a", "cores": 1}])

    def test_a_change_between_events_is_found_exactly(self):
        self.store("job,submit,runtime,nodes,cores\na,0,9000,2,4\nb,1,5,1,1\n",
                   SITE + "events: [{at: 1234.567, hold: b, duration: 1000}]")
        self.assertEqual(self.legs(self.explain("run.h5", "b")),
                         [(1, "resources"), (1234.567, "hold"), (2234.567, "resources"),
                          (9000, "running")])

    def test_preemption(self):
        for mode, stop, again in (("requeue", "preempted", "started"),
                                  ("suspend", "suspended", "resumed")):
            self.store(URGENT, SITE + "policy: {preemption: [{mode: %s}]}" % mode)
            answer = self.explain("run.h5", "low")
            self.assertEqual(self.events(answer),
                             [(0, "started", []), (30, stop, ["high"]), (50, again, ["high"])])
            self.assertEqual((answer["wait_s"], answer["preemptions"]), (20, 1))
        self.assertIn("when job low was preempted", self.text("run.h5", "high"))

    def test_a_preemption_with_no_wait_is_shown(self):
        self.store("job,submit,runtime,priority,features\nlow,0,100,0,\nhigh,30,20,9,a\n",
                   "nodes: {a: {cores: 1}, b: {cores: 1}}\n"
                   "policy: {preemption: [{mode: requeue}]}")
        self.assertEqual([event[:2] for event in self.events(self.explain("run.h5", "low"))],
                         [(0, "started"), (30, "preempted"), (30, "started")])

    def test_tasks_and_dependencies(self):
        self.store("""jobs:
          - {job: a, cores: 4, tasks: [{name: x, runtime: 10}, {name: y, sweep: 1-6, after: x,
                                                                runtime: 10}]}
          - {job: b, after: a, runtime: 1}""")
        answer = self.explain("run.h5", "a")
        self.assertEqual((answer["wait_s"], answer["wait_while_running_s"]), (0, 20))
        self.assertEqual(answer["timeline"][1]["causes"][0]["task"], "y")
        self.assertIn("its need for the success of job a", self.text("run.h5", "b"))

    def test_a_long_wait_stays_short_and_keeps_its_boundary(self):
        short = "".join(f"s{i},{i * 2},1,1,1,5\n" for i in range(2, 2600))
        self.store("job,submit,runtime,nodes,cores,priority\nbig,0,9000,1,4,0\nme,1,5,2,4,0\n"
                   + short, SITE + "events: [{at: 3001, hold: me, duration: 1000}]")
        answer = self.explain("run.h5", "me")
        self.assertLess(answer["samples"], 10400)
        self.assertEqual(self.legs(answer), [(1, "resources"), (3001, "hold"), (4001, "resources"),
                                             (9000, "running")])

    def test_causes_that_alternate_are_joined(self):
        short = "".join(f"s{i},{i * 4},1,1,4,\n" for i in range(1, 40))
        self.store("job,submit,runtime,nodes,cores,limit\nbig,0,200,1,4,\nwide,1,5,2,4,\n"
                   "me,2,5,1,1,999\n" + short)
        answer = self.explain("run.h5", "me")
        self.assertLessEqual(len(answer["timeline"]), 6)
        self.assertEqual(self.legs(answer)[-1], (205, "running"))
        self.assertEqual({cause["cause"]: cause["length_s"] for cause in answer["causes"]},
                         {"resources": 39 + 5, "priority": 198 - 39})

    def test_it_agrees_with_asking_every_second(self):
        draw = random.Random(5).randint
        self.store("job,submit,runtime,limit,nodes,cores,memory,user\n" + "".join(
            f"{i},{i},{draw(1, 9)},9,{draw(1, 2)},{draw(1, 4)},{draw(1, 6)}G,u{draw(1, 3)}\n"
            for i in range(30)), SITE + "policy: {limits: [{per: user, max_jobs: 1}]}")
        times = [word for second in range(270) for word in ("--waiting-at", second)]
        asked = json.loads(self.twinq("run", "jobs", "-c", "site.yaml", "--json", *times).stdout)
        for job in ("9", "17", "23", "29"):
            seconds = collections.Counter(waiter["cause"] for queue in asked["waiting"]
                                          for waiter in queue["jobs"] if waiter["job"] == job)
            found = collections.Counter()
            for cause in self.explain("run.h5", job)["causes"]:
                found[cause["cause"]] += cause["length_s"]
            self.assertGreater(len(seconds), 0)
            self.assertEqual(found, seconds)


class TwoRuns(ExplainCase):
    def test_the_first_difference_and_who_gains(self):
        self.store(JOBS, SITE, "-p", "fcfs", name="a.h5")
        self.store(JOBS, name="b.h5")
        answer = self.explain("a.h5", "b.h5", 5)
        self.assertEqual(answer["first_difference"]["time_s"], 40)
        decision, = answer["first_difference"]["decisions"]
        self.assertEqual([decision[key] for key in ("run", "job", "other_held_by", "other_time_s")],
                         ["b", "5", "job 3, which goes first", 150])
        self.assertEqual(answer["gained"]["jobs"], [{"job": "5", "wait_a_s": 120, "wait_b_s": 10}])
        self.assertEqual([answer[key]["wait_s"] for key in ("job_in_a", "job_in_b")], [120, 10])
        self.assertIn("Lost most in B", self.text("b.h5", "a.h5"))
        self.assertIn("The schedules are identical", self.text("a.h5", "a.h5"))

    def test_nodes_alone_may_differ(self):
        jobs = "job,submit,runtime\n1,0,10\n2,1,10\n"
        self.store(jobs, name="a.h5")
        self.store(jobs, SITE + "policy: {placement: spread}", name="b.h5")
        text = self.text("a.h5", "b.h5")
        self.assertIn("job 2 but its first node is n1 in A, and n2 in B", text)
        self.assertIn("Only the nodes differ", text)

    def test_workloads_that_differ(self):
        self.store(JOBS, name="a.h5")
        self.store(JOBS + "7,31,1,1,1,,\n", name="b.h5")
        text = self.text("a.h5", "b.h5", 7)
        self.assertIn("doing: 1 job only in B", text)
        self.assertIn("In run A: It does not have that job.", text)
        self.store("job,submit,runtime\n1,0,7\n2,0,7\n", name="b.h5")
        self.assertIn("different workloads", self.twinq("explain", "a.h5", "b.h5", status=2).stderr)


class ResultFiles(ExplainCase):
    def test_every_kind_of_run_replays_to_its_schedule(self):
        examples = ROOT / "examples"
        site = ["-c", examples / "site.yaml"]
        self.twinq("generate", *site, "--jobs", 150, "-o", "made.csv")
        self.write("pool.swf", "; MaxProcs: 4\n; UnixStartTime: 1000000000\n" + "".join(
            f"{i} {i} -1 {i * 7 % 20} {i % 4 + 1} -1 -1 -1 30 -1 1 {i % 3} -1 -1 -1 -1 -1 -1\n"
            for i in range(1, 20)))
        self.write("fast.yaml", "nodes: {n: {count: 1, cores: 4, speed: 0.5}}")
        self.write("order.lua", (examples / "priority.lua").read_text())
        for options in (
                ["pool.swf", "--warmup", 5, "--arrival-factor", 2, "-p", "easy++"],
                ["pool.swf", "-c", "fast.yaml", "--exact-limits"],
                ["pool.swf", "--set", "sim.feedback=true"],
                ["pool.swf", "--set", "reservations=[{name: r, start: 2001-09-09T01:47:00, "
                 "duration: 1m}]"],
                ["pool.swf", "--set", "policy.priority={script: order.lua}"],
                ["made.csv", *site, "-c", examples / "preemption.yaml", "--seed", 7],
                [examples / "workflow-job.yaml", *site],
                [examples / "workflow-job.yaml", "--cores", 16]):
            with self.subTest(options):
                self.twinq("run", *options, "-o", "run.h5")
                self.assertTrue(self.explain("run.h5", "run.h5")["a"]["matches_file"])

    def changed(self, change):
        shutil.copy(self.folder / "run.h5", self.folder / "changed.h5")
        with h5py.File(self.folder / "changed.h5", "r+") as run:
            change(run)
        return "changed.h5"

    def test_a_file_of_the_first_release_opens(self):
        def age(run):
            for path in ("jobs/predicted_ms", "requests/prefer", "requests/default_cores"):
                del run["workload/" + path]
            del run["workload/jobs/after"]
            run["workload/jobs/after"] = [b"4", b"", b"", b"", b"", b""]  # which it ignored
        self.store(JOBS)
        self.assertTrue(self.explain(self.changed(age), 4)["matches_file"])

    def test_a_changed_schedule_gets_a_warning(self):
        self.store(JOBS)
        name = self.changed(lambda run: run["workload/jobs/runtime_ms"].__setitem__(4, 11000))
        self.assertIn("differs from the stored schedule in 1 job, first in job 5",
                      self.twinq("explain", name, 4).stderr)

    def test_bad_files(self):
        def put(path, value):
            return lambda run: run[path].__setitem__(() if run[path].ndim == 0 else 0, value)

        def refusal(name):
            stderr = self.twinq("explain", name, 1, status=2).stderr
            self.assertEqual(len(stderr.splitlines()), 1, stderr)
            return stderr
        self.store(JOBS)
        self.write("cut.h5", (self.folder / "run.h5").read_bytes()[:9000])
        # The size of the first string in the heap, which HDF5 takes on trust
        heap = bytearray((self.folder / "run.h5").read_bytes())
        heap[heap.index(b"GCOL") + 16 + 8 + 3] = 0x7f
        self.write("heap.h5", bytes(heap))
        self.assertIn("heap.h5: ", refusal("heap.h5"))
        for name, message in (("none.h5", "No such file"), ("jobs", "not an HDF5 file"),
                              (".", "not a folder"), ("cut.h5", "cut short")):
            self.assertIn(message, refusal(name))
        for change, message in (
                (lambda run: run.attrs.__delitem__("format"), "is not a run"),
                (lambda run: run.attrs.modify("format_version", 2), "version 2"),
                (lambda run: run.__delitem__("attempts"), "/attempts/job_row is missing"),
                (lambda run: run["workload/jobs/user"].resize((2,)), "differ in length"),
                (put("workload/jobs/request_row", 99), "row 0 of /workload/jobs: request_row"),
                (put("workload/jobs/submit_ms", 99000), "not in the order"),
                (put("workload/requests/millicores", -5), "row 0 of /workload/requests"),
                (put("attempts/job_row", -1), "no row of /workload/jobs"),
                (put("site", "nodez: 1"), "in /site: unknown key"),
                (put("summary", "{"), "/summary is damaged")):
            self.assertIn(message, refusal(self.changed(change)))
