"""What a site sets up around its jobs: users, scratch, hooks, GPUs and MPI."""
import os
import pwd
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from running import NODES, RunningCase, python
from served import USERS, needs_root, until_exists

AWKWARD_SCRATCH = python("""import os
kept = os.path.abspath('kept')
os.chdir(os.environ['TMPDIR'])
os.symlink(kept, 'link')
os.makedirs('shut/inner'); os.mkfifo('shut/inner/fifo')
os.chmod('shut/inner', 0); os.chmod('shut', 0o100)
for _ in range(1100):
    os.mkdir('deep'); os.chdir('deep')
os.chmod(os.environ['TMPDIR'], 0)
""")
HOOK = """#!/bin/sh
printf '%s|' "${0##*/}" "$(id -u)" "$SERVERS_SECRET$MINE" "$@"; echo
case $4 in
abort) exit 1;;
again) [ -e FOLDER/seen ] || { touch FOLDER/seen; exit 2; };;
hung) [ "${0##*/}" = epilogue ] || sleep 999;;
slow) sleep 0.3;;
esac
"""
RANKS = """#include <mpi.h>
#include <stdio.h>
int main(void)
{
    int rank, size, sum;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks, sum %d\\n", size, sum);
    return MPI_Finalize();
}
"""


class Site(RunningCase):
    @needs_root
    def test_jobs_run_as_their_owners(self):
        self.share_programs()
        self.start()
        (self.folder / "kept").mkdir()
        kept, secret = self.write("kept/file", "kept"), self.write("secret", "secret", 0o600)
        first, second = USERS
        shutil.chown(kept.parent, first)
        script = self.write("script", 'id -u; id -G; stat -c "%U %a" "$TMPDIR" "$TWINQ_SCRIPT"\n'
                            f'echo "$TMPDIR" "$TWINQ_SCRIPT"; cd {self.folder}; '
                            + until_exists("gate"))
        waiting = int(self.command("qsub", "-S", "/bin/sh", "-o", "first", script, user=first)
                      .stdout.split(".")[0])
        entry = pwd.getpwnam(first)
        uid, groups, *modes, paths = self.lines("first", 5)
        self.assertEqual((int(uid), set(map(int, groups.split())), modes),
                         (entry.pw_uid, set(os.getgrouplist(first, entry.pw_gid)),
                          [f"{first} 700"] * 2))
        self.assertEqual((self.folder / "first").owner(), first)
        other = self.run_job(f"for path in {paths} {self.state}/attempts; do "
                             "[ -r $path -o -w $path ] && echo $path; done; id -un", "second",
                             user=second)
        denied = [self.run_job("cat", user=second, **{key: str(secret)})
                  for key in ("stdin", "stdout")]
        untidy = self.run_job(AWKWARD_SCRATCH, user=first)
        sharing = self.run_job("mkdir -m 0 $TMPDIR/$TWINQ_INDEX", sweep="1-4", user=second)
        for number in denied:
            self.assertIn(f"{secret}: Permission denied",
                          self.assert_ends(number, "failed")["message"])
        self.assert_ends(other, "completed")
        self.write("gate", "")
        for number in (waiting, untidy, sharing):
            self.assertEqual(self.reaches(number)["outcome"], "completed")
        self.assert_nothing_is_left()
        self.assertEqual((self.text("second"), kept.read_text(), secret.read_text()),
                         (f"{second}\n", "kept", "secret"))

    @needs_root
    def test_a_job_waits_for_room_in_scratch(self):
        self.scratch.mkdir()
        self.start_with_own_mounts(f"mount -t tmpfs -o size=64K tmpfs {self.scratch}")
        filler = Path(f"/proc/{self.server.pid}/root{self.scratch}/filler")
        filler.write_bytes(bytes(64 << 10))
        number = self.submit(f"[ ! -e {self.scratch}/filler ]")
        self.reaches(number, "running")
        time.sleep(0.1)
        filler.unlink()
        self.assert_ends(number, "completed", attempt=1)

    def test_prologue_and_epilogue(self):
        hook = HOOK.replace("FOLDER", str(self.folder))
        prologue, epilogue = (self.write(name, hook, 0o755) for name in ("prologue", "epilogue"))
        self.start(NODES + "queues: {main: {default: true}}\n",
                   f"name: head, prologue: {prologue}, epilogue: {epilogue}",
                   environment={"SERVERS_SECRET": "x"})
        self.write("plain.out", "old\n")
        number = {name: self.submit("echo job; exit 4", name=name, stdout=f"{name}.out",
                                    environment={"MINE": "x"}, limit=60)
                  for name in ("plain", "abort", "again", "hung")}
        slow = self.submit("sleep 999", name="slow", stdout="slow.out", limit="0.2s")
        self.assert_ends(number["plain"], "failed", exit_code=4)
        start = rf"\|{os.geteuid()}\|\|1\.head\|[^|]+\|[^|]+\|plain\|"
        self.assertRegex(self.text("plain.out"),
                         rf"^prologue{start}nodes=1:ppn=1,walltime=00:01:00\|main\|\|\|\njob\n"
                         rf"epilogue{start}\d+\|nodes=[^|]+\|cput=[^|]+\|main\|\|4\|\|\n$")
        self.assert_ends(number["abort"], "failed", message="the prologue exited with 1")
        self.assertEqual(len(self.lines("abort.out")), 1)
        self.assert_ends(number["again"], "failed", exit_code=4, attempt=2)
        self.assertEqual(self.attempts(number["again"])[0]["outcome"], "node-failed")
        self.assertGreaterEqual(self.assert_ends(slow, "timeout")["used"]["ran_ms"], 200)
        self.assertTrue(self.text("slow.out").endswith("|-11||\n"))
        self.lines("hung.out")
        self.call("cancel", id=number["hung"])
        self.assert_ends(number["hung"], "cancelled")
        if os.geteuid() == 0:
            prologue.chmod(0o757)
            self.assertIn("other than root can write",
                          self.assert_ends(self.submit("true"), "failed")["message"])
        self.assert_nothing_is_left()

    def test_a_hung_hook_is_ended(self):
        hook = self.write("hook", "#!/bin/sh\nsleep 999\n", 0o755)
        self.start(settings=f"epilogue: {hook}, hook_limit: 0.1s")
        self.assert_ends(self.submit("true"), "completed")
        self.until(lambda: "the epilogue ran past its time limit" in self.log.read_text(),
                   "the server says so")

    def test_carved_nodes_have_distinct_gpus(self):
        self.start("nodes:\n  small: {count: 1, cores: 2, memory: 1G, gpus: 1}\n"
                   "  big: {count: 2, cores: 4, memory: 1G, gpus: 2}\n",
                   environment={"CUDA_VISIBLE_DEVICES": "7,3,GPU-ab,0,5"})
        self.assertIn("GPU isolation is not enforced", " ".join(self.call("info")["not_enforced"]))
        show = "echo $CUDA_VISIBLE_DEVICES; cat $PBS_GPUFILE $PBS_NODEFILE"
        numbers = [
            self.run_job(show, "small", gpus=0.5, features="small"),
            self.run_job(show, "big", nodes=2, cores=2, gpus=2),
            self.run_job("echo $TWINQ_VNODE $CUDA_VISIBLE_DEVICES", "each", vnodes=5, gpus=1,
                         run_on="all"),
            self.run_job(show, "ranks", cores=4, environment={"TWINQ_RANKS_PER_VNODE": "2",
                                                              "CUDA_VISIBLE_DEVICES": "0"})]
        for number in numbers:
            self.assert_ends(number, "completed")
        self.assertEqual(self.lines("small"), ["7", "small1-gpu7", "small1"])
        self.assertEqual(self.lines("big"), ["3,GPU-ab,0,5", "big1-gpu3", "big1-gpuGPU-ab",
                                             "big2-gpu0", "big2-gpu5",
                                             "big1", "big1", "big2", "big2"])
        self.assertEqual(sorted(self.lines("each")), ["0 7", "1 3", "2 GPU-ab", "3 0", "4 5"])
        self.assertRegex(self.text("ranks"), r"^\n(big.\n)\1$")

    @unittest.skipUnless(shutil.which("mpicc") and shutil.which("mpiexec"), "needs MPI")
    def test_mpiexec_starts_a_rank_in_each_slot(self):
        self.start()
        subprocess.run(["mpicc", "-o", self.folder / "ranks", self.write("ranks.c", RANKS)],
                       check=True)
        ways = {"plain": "", "hostfile": "-np 4 -hostfile $PBS_NODEFILE"}
        numbers = [self.submit(f"mpiexec {options} ./ranks", stdout=name, nodes=2, cores=2)
                   for name, options in ways.items()]
        for number, name in zip(numbers, ways):
            self.assert_ends(number, "completed")
            self.assertEqual(self.text(name), "4 ranks, sum 6\n")
        self.assert_nothing_is_left()
