"""What the tests of jobs sent with sbatch share."""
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

    def install_script(self, site=FAST, own=None):
        """`own` is a script that loads it from {}."""
        script = self.command("twinq", "job-submit", "-c", self.write("lua.yaml", site)).stdout
        if own:
            script = own.format(self.write("twinq.lua", script))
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
