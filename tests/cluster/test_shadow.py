"""`forecast --slurm` as a plain user, against what a real Slurm then does."""
import json
import os
import subprocess

from cluster import SETTINGS, USERS, ClusterCase, run, wait_for
from served import PATIENCE_S

FORGERY = "x|y\nJobId=1 NumNodes=1-1 ExcNodeList=n[1-3] \x1b[31m\udcff"


class ShadowCase(ClusterCase):
    settings = SETTINGS.replace("SchedulerParameters=", "SchedulerParameters=bf_interval=1,")

    def call(self, user, *words, **variables):
        done = subprocess.run([*map(str, words)], capture_output=True, text=True, cwd="/",
                              user=USERS[user], group=USERS[user], extra_groups=[],
                              env={**os.environ, **variables}, timeout=PATIENCE_S)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def sbatch(self, user, minutes, options, *more):
        return self.call(user, "sbatch", "--parsable", "-o", "/dev/null", "-t", minutes, "--wrap",
                         "exec sleep 1000", *options.split(), *more).strip()

    def await_running(self, jobs):
        wait_for(lambda: set(self.slurm.jobs("-t", "R")) == set(jobs), f"just {jobs} run")

    def forecast(self, *arguments, **variables):
        report = json.loads(self.call("ann", self.program, "forecast", "--slurm", "--json",
                                      *arguments, **variables))
        report["jobs"] = {job["slurm_id"]: job for job in report["jobs"]}
        return report

    @staticmethod
    def minutes(report):
        """Until each start, to the nearest ten, since the running jobs began a little earlier."""
        return {name: "start_ms" in job and round((job["start_ms"] - report["now_ms"]) / 6e4, -1)
                for name, job in report["jobs"].items()}


class ShadowTest(ShadowCase):
    def test_jobs_start_in_the_turns_that_were_forecast(self):
        first = [self.sbatch("bob", 100, "-w n1,n2 -n 7"),
                 self.sbatch("ann", 200, "-w n3 --mem=0"),
                 self.sbatch("bob", 300, "--gres=gpu:2 --mem=1G")]
        self.await_running(first)
        waiting = [self.sbatch("ann", 400, "-N 3 -x gpu1 --exclusive", "-J", FORGERY),
                   self.sbatch("bob", 50, "-N 2 --ntasks-per-node=2 -c 2 -x gpu1"),
                   self.sbatch("bob", 500, "--gpus=1 --cpus-per-gpu=2 --mem-per-gpu=6G"),
                   self.sbatch("ann", 150, "-n 3 -c 4 --mem-per-cpu=1G")]
        waiting.append(self.sbatch("bob", 30, f"-d afterany:{waiting[1]} -w gpu1"))
        before = run("squeue", "-o", "%i %T %Q %n %l")
        jobs = self.forecast(*first, *waiting, SQUEUE_USERS="ann", SQUEUE_FORMAT="%i", TZ="EST5",
                             SINFO_PARTITION="none", SLURM_TIME_FORMAT="relative")["jobs"]
        self.assertEqual(run("squeue", "-o", "%i %T %Q %n %l"), before)
        self.assertEqual(sorted(waiting, key=lambda job: jobs[job]["start_ms"]),
                         [waiting[n] for n in (1, 4, 0, 2, 3)])
        # Each job is ended in the turn in which it would reach its limit.
        for job in sorted(jobs, key=lambda job: jobs[job]["end_ms"]):
            run("scancel", job)
            now_ms = jobs.pop(job)["end_ms"] + 60_000
            self.await_running([name for name in jobs if jobs[name]["start_ms"] <= now_ms])

    def test_what_else_keeps_a_job_waiting(self):
        array = self.sbatch("ann", 100, "-a 1-4%2 -w gpu1")
        suspended = self.sbatch("bob", 100, "-w n2 -n 4 --mem=3G")
        self.await_running([f"{array}_1", f"{array}_2", suspended])
        run("scontrol", "suspend", suspended)
        run("scontrol", "update", "NodeName=n3", "State=DRAIN", "Reason=fan\nState=IDLE")
        self.addCleanup(run, "scontrol", "update", "NodeName=n3", "State=RESUME")
        run("scontrol", "create", "reservation", "ReservationName=course", "Nodes=n1", "Users=ann",
            "StartTime=now+60minutes", "Duration=120")
        expected = {
            f"{array}_[3-4]": 100, suspended: False,
            self.sbatch("bob", 10, f"-d afterok:{array}"): 200,
            self.sbatch("bob", 10, "--hold"): False,
            self.sbatch("bob", 10, "--begin=now+30minutes -w n2 -n 4"): 30,
            self.sbatch("bob", 10, "-w n2 --mem=2G"): False,
            self.sbatch("bob", 10, "-w n3"): False,
            self.sbatch("ann", 90, "-w n1"): 180,
            self.sbatch("ann", 10, "--reservation=course"): 60,
        }
        report = self.forecast()
        self.slurm.cancel_all()
        run("scontrol", "delete", "ReservationName=course")
        self.assertEqual(self.minutes(report), expected)
        self.assertEqual([report["jobs"][job]["cause"] for job in expected],
                         ["limit", "suspended", "dependency", "hold", "hold", "resources",
                          "nodes-down", "reservation", "hold"])
        self.assertEqual(report["left_out"], [])


class PrivateDataTest(ShadowCase):
    settings = ShadowCase.settings.replace("Default=YES", "Default=YES MaxTime=300") + \
        "PrivateData=jobs,usage\n"

    def test_hidden_jobs_hold_their_nodes_for_as_long_as_they_may(self):
        self.await_running([self.sbatch("bob", 100, "-N 4")])
        own = self.sbatch("ann", 10, "--exclusive")
        report = self.forecast()
        self.assertEqual(self.minutes(report), {own: 300})
        self.assertRegex(report["left_out"][-1]["what"], "other users' waiting jobs.*PrivateData")
