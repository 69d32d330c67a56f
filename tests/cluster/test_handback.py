"""Taking jobs over from Slurm, handing them back, and a Slurm that forgets them."""
import shutil

from cluster import SETTINGS, run
from sbatch import FAST, WAIT, SbatchCase

SITES_OWN = """\
local twinq = dofile("{}")
function slurm_job_submit(job_desc, ...)
    job_desc.admin_comment = "site"
    return twinq.submit(job_desc, ...)
end
function slurm_job_modify(...) return twinq.modify(...) end
"""


class TakingOverAndHandingBack(SbatchCase):
    def test_from_slurm_to_twinq_and_back(self):
        running = self.sbatch("running", "-wn1", "-n4", "--no-requeue")
        foreign = self.sbatch("foreign", "-p", "other", command=WAIT.format("go"))
        self.starts("running")
        self.starts("foreign")
        pending = self.sbatch("pending", "-wn1", command="true")
        held, barred = self.sbatch("held", "--hold"), self.sbatch("barred", "--hold")
        self.scontrol("hold", barred, user="root")
        self.install_script(own=SITES_OWN)
        self.serve(FAST + "queues: {batch: {default: true, default_time: 1h}}\n")
        self.adopted(running, "running", nodes="n1*4", limit_ms=None)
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

        # Jobs that Slurm cannot start stay pinned, and the server dies.
        run("scontrol", "update", "PartitionName=batch", "State=DOWN")
        pinned = self.sbatch("pinned", "-n2", command="true")
        both = pinned + "," + self.sbatch("too", command="true")
        self.until(lambda: len(self.shown(both, "ReqNodes").split()) == 2, "they are pinned")
        self.kill_server()
        unseen = self.sbatch("unseen", "-a", "1-2", command="true")
        self.assertIn("4 released", self.command("twinq", "handback").stdout)
        self.assertEqual([self.shown(both, key).split() for key in ("ReqNodes", "admin_comment")],
                         [[], ["site"] * 2])
        self.slurm.stop_controller()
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

    def test_an_id_given_out_again_is_another_job_and_a_forgotten_run_is_not(self):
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
        self.slurm.stop_controller()
        shutil.copytree(self.slurm.folder / "ctld", self.folder / "saved")
        self.slurm.start_controller()
        self.serve(FAST + "policy: {preemption: [{mode: cancel}]}\n")
        self.assertIn("no longer", self.reaches(number)["message"])
        self.adopted(first, name="second", holds="u")
        self.scontrol("release", first)
        self.starts("second")
        self.adopted(first, "running")
        taker = self.submit("true", on_nodes="n1", priority=9)
        self.assertEqual(self.reaches(taker)["outcome"], "completed")
        self.assertEqual(self.shown(first, "State"), "CANCELLED")

        # A controller that crashes comes back with the job as it was before it ran.
        self.slurm.kill("slurmctld")
        shutil.rmtree(self.slurm.folder / "ctld")
        shutil.copytree(self.folder / "saved", self.slurm.folder / "ctld")
        self.slurm.start_controller()
        self.shows(first, "State", "CANCELLED")
        self.assertEqual(len(self.here(first)), 2)
        self.audit()
