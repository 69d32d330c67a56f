"""The Slurm executor when a launch fails, a relay is killed, or the controller crashes."""
import os
import signal
import time

from cluster import SETTINGS, run
from test_executor import FAST, WAIT, ExecutorCase


class Crashes(ExecutorCase):
    settings = SETTINGS + "Prolog=/etc/slurm/prolog\n"
    files = {"prolog": "#!/bin/sh\n[ ! -e /var/tmp/broken ]\n"}

    def setUp(self):
        super().setUp()
        os.chmod("/etc/slurm/prolog", 0o755)
        self.serve(FAST)

    def save_state(self):
        self.slurm.stop_controller()
        saved = (self.slurm.folder / "ctld/job_state").read_bytes()
        self.slurm.start_controller()
        return saved

    def crash_back_to(self, saved, meanwhile=lambda: None):
        self.addCleanup(run, "scontrol", "update", "NodeName=n[1-3]", "State=RESUME", check=False)
        self.slurm.kill("slurmctld")
        (self.slurm.folder / "ctld/job_state").write_bytes(saved)
        meanwhile()
        self.slurm.start_controller()

    def test_a_launch_that_fails_and_a_killed_relay_lose_no_job(self):
        broken = self.slurm.var_tmp("n1") / "broken"
        broken.touch()
        moved = self.begin("moved", "true", cores=4)
        self.assertEqual(self.ending(moved)[0], "completed")
        self.assertEqual((self.outcomes(moved), self.starts_of("moved")),
                         (["node-failed", "completed"], 1))
        broken.unlink()
        run("scontrol", "update", "NodeName=n1", "State=RESUME")

        kill_relay = "kill -9 $(ps -o ppid= $PPID); sleep 600"
        once = self.submit(f"mkdir once || exit 0; {kill_relay}")
        always, own = self.submit(kill_relay), self.submit("kill -9 $$")
        self.assertEqual([self.ending(number) for number in (once, always, own)],
                         [("completed", 0, None)] + [("failed", None, signal.SIGKILL)] * 2)
        self.assertEqual([self.outcomes(number) for number in (once, always, own)],
                         [["node-failed", "completed"], ["node-failed", "node-failed", "failed"],
                          ["failed"]])

    def test_a_job_that_slurm_restarts_with_no_server_runs_nothing(self):
        number = self.begin("requeued", WAIT.format("go"))
        self.has_begun("requeued")
        first = self.slurm_id(number)
        self.kill_server()
        self.requeue(first)
        self.until(lambda: first in self.slurm.jobs("-t", "pending"), "it waits")
        time.sleep(1)  # slurmd refuses a launch in the second in which it ended the last
        run("scontrol", "update", f"JobId={first}", "StartTime=now")
        self.until(lambda: run("squeue", "-h", "-j", first, "-O", "RestartCnt,State").split() ==
                   ["2", "PENDING"], "it is launched, and held again")
        self.assertEqual(self.starts_of("requeued"), 1)
        self.write("go", "")
        self.serve(FAST)
        self.assertEqual(self.ending(number)[0], "completed")
        self.assertEqual(self.outcomes(number), ["preempted", "completed"])

    def test_an_end_that_the_controller_forgets_frees_the_nodes(self):
        seen = self.begin("seen", WAIT.format("first"))
        unseen = self.begin("unseen", WAIT.format("second") + "; exit 5")
        self.until(lambda: run("squeue", "-h", "-o", "%k").count("twinq1:") == 2, "both post")
        saved = self.save_state()
        self.write("first", "")
        self.reaches(seen)
        self.kill_server()
        self.write("second", "")
        self.until(lambda: not self.slurm.jobs(), "both end")
        self.crash_back_to(saved)
        self.serve(FAST + "  start_timeout: 1s\n")
        self.assertEqual(self.ending(unseen), ("failed", 5, None))
        self.until(lambda: not self.slurm.jobs(), "Slurm has them as ended")

    def test_a_start_that_the_controller_forgets_is_not_repeated(self):
        run("scontrol", "update", "PartitionName=batch", "State=DOWN")
        ended = self.begin("ended", "exit 3", on_nodes="n1")
        ending = self.begin("ending", WAIT.format("go") + "; exit 4", on_nodes="n2")
        closed = self.begin("closed", "true", on_nodes="n3")
        ids = {number: self.slurm_id(number) for number in (ended, ending, closed)}
        self.until(lambda: "0" not in run("squeue", "-h", "-o", "%Q").split(), "all are released")
        self.kill_server()
        saved = self.save_state()
        run("scontrol", "update", "PartitionName=batch", "State=UP")
        self.has_begun("ended", "ending", "closed")
        self.until(lambda: self.slurm.jobs() == [ids[ending]], "two end")
        self.crash_back_to(saved, lambda: self.write("go", ""))
        run("scontrol", "update", "NodeName=n3", "State=DRAIN", "Reason=meanwhile")
        run("scontrol", "update", "PartitionName=batch", "State=UP")
        self.until(lambda: self.slurm.jobs() == [ids[closed]], "Slurm is done with two")
        self.serve(FAST)
        self.assertEqual([self.ending(number) for number in ids],
                         [("failed", 3, None), ("failed", 4, None), ("completed", 0, None)])
        self.assertEqual([self.starts_of(name) for name in ("ended", "ending", "closed")], [1] * 3)
