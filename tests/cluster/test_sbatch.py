"""Jobs that users send with sbatch, srun and salloc: held, adopted, and followed both ways."""
import csv
import io
import re
import subprocess

from cluster import run
from sbatch import FAST, PREEMPTING, WAIT, SbatchCase


class Adopting(SbatchCase):
    def setUp(self):
        super().setUp()
        self.install_script()

    def test_the_script_holds_only_what_is_managed_and_owners_cannot_get_round_it(self):
        default, mixed = self.sbatch("a"), self.sbatch("b", "-p", "other,batch")
        held, free = self.sbatch("c", "--hold"), self.sbatch("d", "-p", "other", "--hold")
        for job in default, mixed, held:
            self.scontrol("release", job)
            self.scontrol("update", f"JobId={job}", "Partition=other", status=1)
            for change in "Priority=9", "Nice=1":
                self.scontrol("update", f"JobId={job}", change, status=1)
            self.assertEqual([self.shown(job, key) for key in ("PriorityLong", "Partition")],
                             ["0", "batch"])
        self.scontrol("hold", default, user="root")
        self.scontrol("release", default, status=1)
        self.scontrol("update", f"JobId={free}", "Partition=other,batch", status=1)
        self.scontrol("release", free)
        self.starts("d")
        for options, cause in (["-n1", ":", "-n1"], "heterogeneous"), (["-I"], "at once"):
            refused = self.command("srun", *options, "true", user="ann", status=1)
            self.assertIn(cause, refused.stderr)

    def test_jobs_run_as_asked_and_end_as_they_did(self):
        early = self.sbatch("early", "-n3", "-N2", "-t5", "--mem=300M", "-Aphysics",
                            command=WAIT.format("go") + "; exit 3")
        self.serve(FAST)
        later = self.sbatch("later", "--begin=now+1hour")
        good = self.sbatch("good", "-d", f"afternotok:{early}", command="true")
        never = self.sbatch("never", "-d", f"afterok:{early}")
        array = self.sbatch("array", "-a", "1-3%2", command=WAIT.format("go"), user="bob")
        last = self.sbatch("last", "-d", f"afterok:{array}", command="true")
        either = self.sbatch("either", "-d", f"afterok:{early}?afterany:{array}_1", command="true")
        namesake = self.sbatch("early", "-d", "singleton", command="true")
        large = self.sbatch("large", "--contiguous", "-N2")
        own = self.submit("true")
        job = self.adopted(early, "running")
        self.assertEqual([job[key] for key in ("user", "account", "queue", "limit_ms")],
                         ["ann", "physics", "batch", 300000])
        self.assertEqual((job["request"]["millicores"], job["request"]["memory_mib"]), (3000, 600))
        self.starts("early")
        nodes = run("scontrol", "show", "hostnames", self.shown(early, "NodeList")).split()
        self.assertEqual(nodes, re.findall(r"(\w+)\*", job["nodes"]))
        self.starts("array", 2)
        self.assertIn("at most 2", self.adopted(f"{array}_3", "held")["message"])
        self.assertIn("hold_until_ms", self.adopted(later, "held"))
        for dependent in good, either, namesake:
            self.adopted(dependent, "held")
        self.shows(large, "admin_comment", "refused; twinq has no way to ask for contiguous nodes")
        self.assertRegex(self.command("twinq", "status").stdout, f"Slurm {array}_3")
        self.assertRegex(self.command("twinq", "status", job["id"]).stdout, f"Slurm +job {early}\n")
        self.assertIn(f"slurm_job = {early}\n", self.command("qstat", "-f", job["id"]).stdout)

        self.kill_server()
        self.write("go", "")
        self.serve(FAST)
        self.adopted(early, outcome="failed", exit_code=3)
        for dependent in good, last, either, namesake:
            self.adopted(dependent, outcome="completed")
        self.starts("array", 3)
        self.shows(never, "admin_comment", "can never be met")
        self.scontrol("update", f"JobId={large}", "Contiguous=no")
        self.starts("large")
        self.assertEqual(self.reaches(own)["outcome"], "completed")
        self.assertEqual(len(self.call("jobs", finished_since_ms=0)["jobs"]), 12)
        rows = csv.DictReader(io.StringIO(self.command("twinq", "history", "-o", "-").stdout))
        self.assertIn(f"{array}_2", [row["slurm_job"] for row in rows])

        # One that is requeued after its end is a new job, and cannot hurry past the server.
        self.kill_server()
        self.scontrol("requeuehold", good)
        self.scontrol("requeue", last)
        self.scontrol("update", f"JobId={last}", "StartTime=now", status=1)
        self.serve(FAST)
        self.adopted(good, holds="u")
        self.assertEqual(self.shown(good, "ReqNodes"), "")
        self.until(lambda: len(self.here(last)) == 2, "it is adopted anew")
        self.audit()

    def test_srun_and_salloc_run_or_say_why_not(self):
        self.serve(FAST)
        waiting = [subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                    text=True, **self.as_user("ann"))
                   for words in (["srun", "-N2", "-n12", "--overcommit", "hostname"],
                                 ["salloc", "-n2", "srun", "id", "-un"],
                                 ["srun", "--contiguous", "-N2", "true"])]
        for process in waiting:
            self.addCleanup(process.kill)
        self.until(lambda: None not in [process.poll() for process in waiting], "they end")
        outputs = [process.communicate()[0] for process in waiting]
        self.assertEqual([process.returncode for process in waiting], [0, 0, 1], outputs)
        self.assertEqual(outputs[1].count("ann\n"), 2)
        self.assertIn("twinq refuses it: twinq has no way to ask for contiguous", outputs[2])

    def test_orders_flow_both_ways(self):
        self.serve(FAST)
        self.call("set-nodes", nodes="n[1-3],gpu1", health="drained")
        one, two, three = (self.sbatch(name, "-t9") for name in ("one", "two", "three"))
        number = self.adopted(one, "waiting")["id"]
        left = "ReservationName=twinq-01234567-1"  # as by a controller that has crashed
        run("scontrol", "create", "reservation", left, "StartTime=now+1day", "Duration=10",
            "Users=ann", "Nodes=n1")
        run("scontrol", "update", f"JobId={one}", left)
        self.shows(one, "Reservation", "(null)")
        run("scontrol", "delete", left)
        self.scontrol("hold", one)
        self.adopted(one, holds="u")
        self.command("qrls", number, user="ann")
        self.shows(one, "admin_comment", "queued")
        self.command("qhold", number, user="ann")
        self.shows(one, "admin_comment", "held by its owner")
        self.scontrol("update", f"JobId={one}", "TimeLimit=7", "NumTasks=2", "NumCPUs=2")
        self.assertEqual(self.adopted(one, limit_ms=420000)["request"]["millicores"], 2000)
        self.scontrol("release", one)
        self.adopted(one, "waiting")
        array = self.sbatch("array", "-a", "1-3", "--comment=mine")
        for words, holds in (("hold", f"{array}_2"), [None, "u", None]), (
                ("hold", array), ["u"] * 3), (("release", array), [None] * 3):
            self.scontrol(*words)
            for index, wanted in enumerate(holds, 1):
                self.adopted(f"{array}_{index}", holds=wanted)
        self.until(lambda: self.shown(array, "Comment").split() == ["mine"] * 3, "it has no mark")
        self.scontrol("update", f"JobId={array}", "ArrayTaskThrottle=1")
        self.until(lambda: len(self.call("jobs", states=["held"])["jobs"]) == 2, "it is throttled")
        self.command("scancel", array, user="ann")
        self.assertIn("scontrol update", self.ask("modify", id=number,
                                                  changes={"cores": 1})["message"])
        self.command("scancel", two, user="ann")
        self.adopted(two, outcome="cancelled", message="cancelled in Slurm")
        self.command("qdel", self.adopted(three)["id"], user="ann")
        self.shows(three, "State", "CANCELLED")

        self.call("set-nodes", nodes="n[1-3],gpu1", health="up")
        self.starts("one")
        self.scontrol("update", f"JobId={one}", "TimeLimit=20", user="root")
        self.adopted(one, "running", limit_ms=1200000)
        self.call("modify", id=number, changes={"limit": "1s"})
        self.adopted(one, outcome="timeout")
        self.assertEqual(len(self.here(three)), 1)
        self.assertIn("has its script", self.command("twinq", "copy", number, user="ann",
                                                     status=1).stderr)
        self.audit()

    def test_a_victim_is_requeued_under_its_id_or_suspended(self):
        site = PREEMPTING.replace("[batch]", "[batch, pausing]")
        self.install_script(site)
        self.serve(site)
        paused = self.sbatch("paused", "-p", "pausing", "-n4", "-N1")
        self.starts("paused")
        victim, other = self.sbatch("victim", "-n8"), self.sbatch("other", "-n4")
        self.starts("victim")
        self.starts("other")
        urgent = self.submit(WAIT.format("go"), queue="urgent", vnodes=16)
        self.shows(paused, "State", "SUSPENDED")
        self.shows(victim, "RestartCnt", "1")
        self.until(lambda: not self.shown(f"{victim},{other}", "ReqNodes"), "their pins are undone")
        self.write("go", "")
        self.assertEqual(self.reaches(urgent)["outcome"], "completed")
        self.starts("victim", 2)
        self.shows(paused, "State", "RUNNING")
        self.scontrol("update", f"JobId={victim}", "TimeLimit=9")
        job = self.adopted(victim, "running", attempts=2, limit_ms=540000)
        self.assertEqual(job["request"]["millicores"], 8000)
        self.call("cancel", id=job["id"])
        self.shows(victim, "State", "CANCELLED")
        self.audit()
