"""A lab's whole cluster, on the files that `twinq export slurm --whole` writes for it."""
import csv
import json
import tempfile
import time
from pathlib import Path

from buckets import ObjectStore, needs_s3
from cluster import ON_LOOPBACK, USERS, ClusterCase, run
from harness import TWINQ
from test_vnodes import MPI_PROGRAM, WithImages

SITE = """\
nodes:
  n: {count: 3, cores: 4, memory: 4G, disk: 10G}
  gpu: {count: 1, cores: 4, memory: 8G, disk: 10G, gpus: 2, gpu_model: a100, kept: true}
queues:
  batch: {default: true, memory_per_core: 500M, priority: 1}
  spare: {memory_per_core: 500M}
  urgent: {memory_per_core: 500M, priority: 2}
policy:
  backfill: easy
  preemption:
    - {of: {queue: spare}, features: gpu, mode: suspend}
    - {of: {queue: spare}, by: {queue: urgent}, mode: requeue}
server: {executor: slurm, partitions: [batch, spare, urgent], poll_interval: 0.3s}
"""

# Limits are far longer than run times, so the plan does not depend on how fast the real ones go.
JOBS = [
    dict(job="first", submit=0, runtime=60, limit="1h", nodes=2),
    dict(job="wide", submit=1, runtime=10, limit="1h", nodes=3),
    dict(job="long", submit=2, runtime=10, limit="5h"),
    dict(job="short", submit=3, runtime=20, limit="30m", queue="spare"),
    dict(job="paused", submit=4, runtime=30, limit="30m", queue="spare", gpus=1),
    dict(job="evicts", submit=5, runtime=5, limit="10m", queue="urgent"),
    dict(job="suspends", submit=6, runtime=6, limit="10m", queue="urgent", gpus=1),
]

STUDY = """\
cores: 64
trace: generate:jobs=60
arms: [fcfs, easy]
loads: [0.6, 0.9]
replicates: 3
"""


def gated(name):
    """A command that notes each of its starts, and ends when it is told to."""
    return (f"echo $SLURM_JOB_ID $SLURM_JOB_NODELIST >>{name}; "
            f"until [ -e {name}.go ]; do sleep 0.1; done")


def exported_files():
    """Without what ON_LOOPBACK sets, and with the machine's log and GPUs in the test's folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "site.yaml").write_text(SITE)
        run(TWINQ, "export", "slurm", "-c", f"{folder}/site.yaml", "--whole", f"{folder}/slurm")
        files = {path.name: path.read_text() for path in Path(folder, "slurm").iterdir()}
    replaced = {line.partition("=")[0] for line in ON_LOOPBACK.splitlines()}
    files["slurm.conf"] = "".join(
        line.replace("/var/log/slurm", "{folder}") for line in files["slurm.conf"].splitlines(True)
        if line.partition("=")[0] not in replaced)
    files["gres.conf"] = files["gres.conf"].replace("/dev/nvidia", "{folder}/gpu")
    return files


class Lab(WithImages, ClusterCase):
    @classmethod
    def setUpClass(cls):
        cls.files = exported_files()
        cls.settings = cls.files.pop("slurm.conf")
        super().setUpClass()

    def setUp(self):
        super().setUp()
        self.serve_lab()

    def serve_lab(self):
        self.serve(SITE, "--set", f"server.images={self.store}")

    def starts(self, name):
        """Slurm's id and nodes, as the job saw them each time."""
        path = self.folder / name
        return [line.split() for line in path.read_text().splitlines()] if path.exists() else []

    def sbatch(self, command, *options):
        return self.command("sbatch", "--parsable", *options, "--wrap", command,
                            user="bob").stdout.strip()

    def named(self, name):
        """Waits until the server has the job, and gives its id."""
        return self.until(lambda: self.call("jobs", name=name, finished_since_ms=0)["jobs"],
                          f"the server has {name}")[0]["id"]

    def assert_audit_passes(self):
        self.assertIn("The audit passes", self.command("twinq", "audit").stdout)

    def predict(self, jobs):
        rows = self.command("twinq", "run", self.write("jobs.yaml", json.dumps({"jobs": jobs})),
                            "-c", "site.yaml", "--check", "--jobs", "-").stdout
        return sorted(csv.DictReader(rows.splitlines()), key=lambda row: float(row["start"]))

    def play(self, jobs, predicted):
        """Submits jobs and lets them end in the replay's order. The server does the rest."""
        ends = {float(row["end"]): row["job"] for row in predicted if row["outcome"] == "completed"}
        submissions, ids = {job["submit"]: job for job in jobs}, {}
        for now in sorted([*ends, *submissions]):
            if job := submissions.get(now):
                ids[job["job"]] = int(self.command(
                    "twinq", "submit", self.write("job.yaml", json.dumps(job)), user="ann").stdout)
            else:
                self.write(f"{ends[now]}.go", "")
                self.reaches(ids[ends[now]])
            for name, number in ids.items():
                count = sum(row["job"] == name and float(row["start"]) <= now for row in predicted)
                self.until(lambda: len(self.starts(name)) >= count, f"{name} starts, at {now}")
                self.assertEqual(len(self.attempts(number)), count, f"{name}, at {now}")
            if job and job["job"] == "suspends":
                self.assertEqual(self.slurm.jobs("-t", "suspended"), [self.starts("paused")[0][0]])
        return ids

    def test_backfill_and_preemption_happen_as_the_simulator_predicted(self):
        jobs = [dict(job, cores=4, command=gated(job["job"])) for job in JOBS]
        predicted = self.predict(jobs)
        self.assertEqual([row["job"] for row in predicted], [
            "first", "short", "paused", "evicts", "suspends", "short", "wide", "long"])
        self.assertIn("backfill", predicted[1]["reason"])
        self.assertEqual(predicted[1]["outcome"], "preempted")
        self.assertEqual(float(predicted[2]["end"]), 4 + 30 + 6)

        ids = self.play(jobs, predicted)
        real = sorted(({**attempt, "name": name} for name, number in ids.items()
                       for attempt in self.attempts(number)), key=lambda attempt: attempt["id"])
        self.assertEqual([(one["name"], one["outcome"], one["reason"]) for one in real],
                         [(row["job"], row["outcome"], row["reason"]) for row in predicted])
        for row in predicted:
            nodes = self.starts(row["job"])[int(row["attempt"]) - 1][1]
            self.assertEqual(run("scontrol", "show", "hostnames", nodes).split(),
                             [part.partition("*")[0] for part in row["nodes"].split("+")])
        self.assertEqual([one["name"] for one in real if one.get("suspended_ms")], ["paused"])
        self.assert_audit_passes()

    def test_an_mpi_job_from_sbatch_spans_nodes(self):
        run("mpicc", "-o", self.folder / "ranks", self.write("ranks.c", MPI_PROGRAM))
        # Open MPI leaves the loopback out unless it is told, and these nodes have nothing else.
        self.sbatch("mpiexec --mca btl tcp,self --mca btl_tcp_if_include lo --bind-to none "
                    "--mca oob_tcp_if_include lo ./ranks",
                    "-J", "mpi", "-o", "mpi.out", "-N2", "--ntasks-per-node=2")
        number = self.named("mpi")
        lines = self.expect(("mpi", number))
        nodes = [part["node"] for part in self.attempts(number)[0]["runs"]]
        self.assertEqual(sorted(lines), [f"{rank} {nodes[rank // 2]} 6" for rank in range(4)])

    def await_saved_state(self):
        """slurmctld saves every few seconds, and a crash undoes what came after."""
        state, now = self.slurm.folder / "ctld/job_state", time.time()
        run("scontrol", "update", f"JobId={self.starts('lasts')[0][0]}", "Nice=0")
        self.until(lambda: state.exists() and state.stat().st_mtime > now, "slurmctld has saved")

    def test_slurmctld_and_the_server_are_killed_and_nothing_is_lost(self):
        ids = {name: self.submit(gated(name) + f"; touch {name}.done; exit 3", name=name, cores=4)
               for name in ("lasts", "ends")}
        self.sbatch(gated("guest"), "-J", "guest", "-c4")
        self.until(lambda: all(map(self.starts, ["lasts", "ends", "guest"])), "three run")
        ids["waits"] = self.submit(gated("waits"), name="waits", cores=4)
        self.sbatch(gated("held"), "-J", "held", "-c4")
        ids.update({name: self.named(name) for name in ("guest", "held")})
        self.await_saved_state()

        self.slurm.kill("slurmctld")
        self.write("ends.go", "")
        self.until((self.folder / "ends.done").exists, "one ends while slurmctld is away")
        ids["meanwhile"] = self.submit(gated("meanwhile"), name="meanwhile", cores=4)
        self.slurm.start_controller()
        self.until(lambda: self.starts("waits"), "the next starts")

        self.kill_server()
        self.write("guest.go", "")
        late = self.sbatch(gated("late"), "-J", "late", "-c4")
        self.until(lambda: self.starts("guest")[0][0] not in self.slurm.jobs(), "one ends")
        self.assertIn(late, self.slurm.jobs("-t", "pending"))
        self.serve_lab()
        ids["late"] = self.named("late")

        for name in ids:
            self.write(f"{name}.go", "")
        for name, number in ids.items():
            self.reaches(number)
            self.assertEqual([one["exit_code"] for one in self.attempts(number)],
                             [3 if name in ("lasts", "ends") else 0], name)
            self.assertEqual(len(self.starts(name)), 1, name)
        self.assertEqual(run("sacct", "--completion", "-nPX", "-o", "State", "-j",
                             self.starts("ends")[0][0]), "FAILED\n")
        self.assert_audit_passes()

    def test_a_sweep_under_srun_gives_what_one_machine_does(self):
        self.write("study.yaml", STUDY)
        sweep = ("twinq", "sweep", "study.yaml", "-j1", "-o")
        alone = self.command(*sweep, "alone", user="ann")
        shared = self.command("srun", "-N3", "-J", "study", *sweep, "shared", user="ann")
        # Ranks that did not share the work would each print the answer.
        self.assertEqual(shared.stdout.replace("shared", "alone"), alone.stdout)
        for name in "results.csv", "summary.json":
            self.assertEqual((self.folder / "shared" / name).read_text(),
                             (self.folder / "alone" / name).read_text())
        number = self.named("study")
        self.assertEqual(self.reaches(number)["outcome"], "completed")
        self.assertEqual(len(self.attempts(number)[0]["runs"]), 3)

    @needs_s3
    def test_three_nodes_in_an_image_share_ssh_and_a_bucket(self):
        objects = ObjectStore(self, USERS["ann"])
        (objects.folder / "data/given").write_text("read\n")
        job = self.start("three", """
            grep batch- /etc/hosts
            ssh batch-2 'echo $(hostname) $TWINQ_NODE; cat /in/given; hostname >bucket/written'
            exit 3""", image="tiny", nodes=3, on_nodes="n[1-3]", disk="8M",
                         mounts=[objects.mount(), objects.mount(path="/in", read_only=True)])
        self.assertEqual(self.expect(job, "failed"), [
            *(f"127.0.0.1{vnode + 1:<6} batch-{vnode}" for vnode in range(3)),
            "batch-2 n3", "read"])
        self.assertEqual(self.attempts(job[1])[0]["exit_code"], 3)
        self.assertEqual(self.job(job[1])["user"], "ann")
        self.assertEqual((objects.folder / "data/written").read_text(), "batch-2\n")
        self.expect_no_helpers()
