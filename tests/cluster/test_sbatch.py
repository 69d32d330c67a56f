"""Jobs that users send with sbatch, srun and salloc: held, adopted, and handed back."""
import csv
import io
import re
import shutil
import subprocess

from cluster import CONFIGURATION, SETTINGS, SITE, ClusterCase, run

FAST = SITE + "  poll_interval: 0.3s\n"
WAIT = "until [ -e {} ]; do sleep 0.1; done"
PREEMPTING = FAST + """\
queues:
  batch: {default: true}
  pausing: {}
  urgent: {tier: 2}
policy:
  preemption:
    - {of: {queue: pausing}, mode: suspend}
    - {mode: requeue}
"""


class SbatchCase(ClusterCase):
    settings = SETTINGS + ("JobSubmitPlugins=lua\nPartitionName=other Nodes=n3\n"
                           "PartitionName=pausing Nodes=n[1-2]\n")
    files = {"job_submit.lua": "function slurm_job_submit() return 0 end\n"
                               "function slurm_job_modify() return 0 end\n"}

    def install_script(self, site=FAST):
        script = self.command("twinq", "job-submit", "-c", self.write("lua.yaml", site)).stdout
        (CONFIGURATION / "job_submit.lua").write_text(script)
        # Slurm reads it again once it is a whole second newer.
        SbatchCase.edition = getattr(SbatchCase, "edition", 0) + 1
        run("touch", "-d", f"{SbatchCase.edition} hours", CONFIGURATION / "job_submit.lua")

    def sbatch(self, name, *options, command="exec sleep 600", user="ann"):
        """The job adds a line to the file of its name as it begins."""
        return self.command("sbatch", "--parsable", "-J", name, "-o", "/dev/null", *options,
                            "--wrap", f"echo $SLURM_JOB_ID >>{name}; {command}",
                            user=user).stdout.strip()

    def scontrol(self, *words, user="ann", status=0):
        return self.command("scontrol", *words, user=user, status=status)

    def shown(self, job, field):
        return run("squeue", "-h", "-t", "all", "-j", job, "-O", f"{field}:400").strip()

    def shows(self, job, field, text):
        self.until(lambda: text in self.shown(job, field), f"{field} of {job} has {text}")

    def here(self, job):
        return [one for one in self.call("jobs", finished_since_ms=0)["jobs"]
                if one.get("slurm_job") == job]

    def adopted(self, job, state=None, **keys):
        wanted = {"state": state, **keys} if state else keys

        def match():
            last = (self.here(job) or [None])[-1]
            return last and all(last.get(key) == wanted[key] for key in wanted) and last
        return self.until(match, f"{job} is adopted as {wanted}")

    def starts(self, name, count=1):
        path = self.folder / name
        self.until(lambda: path.exists() and len(path.read_text().split()) == count,
                   f"{name} has begun {count} times")

    def audit(self):
        self.assertIn("The audit passes", self.command("twinq", "audit").stdout)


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
            self.scontrol("update", f"JobId={job}", "Priority=9", status=1)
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
        self.audit()

    def test_srun_and_salloc_run_or_say_why_not(self):
        self.serve(FAST)
        waiting = [subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                    text=True, **self.as_user("ann"))
                   for words in (["srun", "-N2", "hostname"],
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
        victim = self.sbatch("victim", "-n12")
        self.starts("victim")
        urgent = self.submit(WAIT.format("go"), queue="urgent", vnodes=16)
        self.shows(paused, "State", "SUSPENDED")
        self.shows(victim, "RestartCnt", "1")
        self.until(lambda: not self.shown(victim, "ReqNodes"), "its pin is undone")
        self.write("go", "")
        self.assertEqual(self.reaches(urgent)["outcome"], "completed")
        self.starts("victim", 2)
        self.shows(paused, "State", "RUNNING")
        job = self.adopted(victim, "running", attempts=2)
        self.assertEqual(job["request"]["millicores"], 12000)
        self.call("cancel", id=job["id"])
        self.shows(victim, "State", "CANCELLED")
        self.audit()


class TakingOverAndHandingBack(SbatchCase):
    def test_from_slurm_to_twinq_and_back(self):
        running = self.sbatch("running", "-wn1", "-n4", "--no-requeue")
        foreign = self.sbatch("foreign", "-p", "other", command=WAIT.format("go"))
        self.starts("running")
        self.starts("foreign")
        pending = self.sbatch("pending", "-wn1", command="true")
        held, barred = self.sbatch("held", "--hold"), self.sbatch("barred", "--hold")
        self.scontrol("hold", barred, user="root")
        self.install_script()
        self.serve(FAST)
        self.adopted(running, "running", nodes="n1*4")
        self.adopted(pending, "waiting")
        self.shows(pending, "PriorityLong", "0")
        self.adopted(held, holds="u")
        self.adopted(barred, holds="o")
        shared = self.submit("true", on_nodes="n3", cores=4)
        self.assertIn(f"job {foreign}", self.call("nodes", nodes="n3")["nodes"][0]["note"])
        self.assertEqual(self.job(shared)["state"], "waiting")
        self.write("go", "")
        self.assertEqual(self.reaches(shared)["attempts"], 1)

        # Behind the server's back, while it runs and while it is dead.
        forced, missed = (self.sbatch(name, "-wn2", "-n2", "--begin=now+1hour", command=command)
                          for name, command in (("forced", "sleep 600"), ("missed", "exit 4")))
        number = self.adopted(forced, "held")["id"]
        self.adopted(missed, "held")
        dependent = self.submit("true", after=f"start:{number}")
        self.kill_server()
        self.scontrol("update", f"JobId={forced},{missed}", "StartTime=now", user="root")
        self.scontrol("release", f"{forced},{missed}", user="root")
        self.shows(missed, "State", "FAILED")
        self.starts("forced")
        self.serve(FAST)
        self.adopted(forced, "running", id=number, nodes="n2*2")
        self.adopted(missed, outcome="failed", exit_code=4)
        self.assertEqual(self.reaches(dependent)["outcome"], "completed")
        self.audit()

        own = self.submit("true", on_nodes="n1")
        report = self.command("twinq", "handback").stdout
        self.assertRegex(report, r"1 released\n +2 left held.*\n +2 left running\n +1 from qsub")
        self.assertEqual([self.shown(job, "Reason") for job in (held, barred)],
                         ["JobHeldUser", "JobHeldAdmin"])
        self.adopted(pending, outcome="cancelled", message="handed back to Slurm")
        self.sbatch("free", command="true")
        self.starts("free")
        run("scancel", running)
        self.starts("pending")
        self.adopted(running, outcome="cancelled")
        self.assertEqual(self.job(own)["state"], "waiting")

        self.command("twinq", "handback", "--undo")
        self.assertEqual(self.reaches(own)["outcome"], "completed")
        self.adopted(held, "held", holds="u")
        self.assertEqual(len(self.here(forced)), 1)
        self.audit()

        # A job that Slurm cannot start stays pinned, and the server dies.
        run("scontrol", "update", "PartitionName=batch", "State=DOWN")
        pinned = self.sbatch("pinned", "-n2", command="true")
        self.until(lambda: self.shown(pinned, "ReqNodes"), "it is pinned")
        self.kill_server()
        unseen = self.sbatch("unseen", "-a", "1-2", command="true")
        self.assertIn("3 released", self.command("twinq", "handback").stdout)
        self.assertEqual([self.shown(pinned, key) for key in ("ReqNodes", "admin_comment")],
                         ["", ""])
        self.slurm.daemons["slurmctld"].terminate()
        self.slurm.daemons.pop("slurmctld").wait()
        self.slurm.start_controller()
        run("scontrol", "update", "PartitionName=batch", "State=UP")
        self.serve(FAST)
        self.sbatch("after", command="true")
        self.starts("after")
        self.assertNotIn("released", self.command("twinq", "handback").stdout)
        self.starts("pinned")
        self.starts("unseen", 2)
        self.adopted(pinned, "finished")
        self.assertEqual(self.here(f"{unseen}_1"), [])
        for name in "running", "forced", "missed":
            self.starts(name)
        self.audit()


class WithoutTheScript(SbatchCase):
    settings = SETTINGS

    def test_an_id_that_slurm_gives_out_again_is_another_job(self):
        self.serve(FAST + "policy: {preemption: [{mode: cancel}]}\n")
        first = self.sbatch("first", "--hold")
        number = self.adopted(first, holds="u")["id"]
        self.until(lambda: int(run("date", "+%s")) * 1000 > self.job(number)["submit_ms"],
                   "the second has passed")
        self.kill_server()
        self.slurm.kill("slurmctld")
        shutil.rmtree(self.slurm.folder / "ctld")
        self.slurm.start_controller()
        self.assertEqual(self.sbatch("second", "--hold", "-n4", "-wn1"), first)
        self.serve(FAST + "policy: {preemption: [{mode: cancel}]}\n")
        self.assertIn("no longer", self.reaches(number)["message"])
        self.adopted(first, name="second", holds="u")
        self.scontrol("release", first)
        self.starts("second")
        self.adopted(first, "running")
        taker = self.submit("true", on_nodes="n1", priority=9)
        self.assertEqual(self.reaches(taker)["outcome"], "completed")
        self.assertEqual(self.shown(first, "State"), "CANCELLED")
        self.assertEqual(len(self.here(first)), 2)
        self.audit()
